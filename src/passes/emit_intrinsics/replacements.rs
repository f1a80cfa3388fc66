//! The instructions that become calls, because selection would take them apart or fold them away.

use super::emit::{Emitter, Place};
use super::intrinsics::Intrinsic;

use super::signatures::with_handles;
use crate::analysis::pointee::is_aggregate;
use crate::ir::{Align, CallInfo, Flags, Op, Ordering, Row, Type, TypeId, Value};

/// The bits of LLVM's `MachineMemOperand::Flags`.
const LOAD: u64 = 1;
const STORE: u64 = 2;
const VOLATILE: u64 = 4;
const NONTEMPORAL: u64 = 8;
const INVARIANT: u64 = 32;

impl Emitter<'_, '_> {
    /// Makes `inst`, whose operands are ready, the call that stands for it, if it needs one.
    pub fn replace(&mut self, inst: Value) {
        let (types, row) = (&self.module.types, self.body.row(inst));
        // The back end takes a vector of one lane for a scalar.
        let is_vector = |ty| matches!(types[ty], Type::Vector { len: 2.., .. });
        let accessed = || self.pointee(self.body.operand(inst, 0));
        let intrinsic = match self.body.op(inst) {
            Op::Gep => Intrinsic::Gep,
            Op::Alloca if self.body.bits(self.body.operand(inst, 0)).is_some() => Intrinsic::Alloca,
            Op::Alloca => Intrinsic::AllocaArray,
            Op::Bitcast => Intrinsic::Bitcast,
            Op::ExtractElement if is_vector(self.body.ty(self.body.operand(inst, 0))) => Intrinsic::ExtractElement,
            Op::InsertElement if is_vector(self.body.ty(inst)) => Intrinsic::InsertElement,
            Op::ExtractValue => Intrinsic::ExtractValue,
            Op::InsertValue => Intrinsic::InsertValue,
            Op::Load if is_aggregate(types, accessed()) => Intrinsic::Load,
            Op::Store if is_aggregate(types, accessed()) || is_vector(accessed()) => Intrinsic::Store,
            Op::CmpXchg => Intrinsic::CmpXchg,
            Op::Switch => return self.replace_switch(inst),
            Op::Unreachable => {
                self.call(Place::Near(inst), Intrinsic::Unreachable, TypeId::VOID, &[]);
                return;
            }
            Op::Call => {
                let signature = with_handles(self.module, row.call().signature);
                return self.body.set_detail(inst, CallInfo { signature, ..row.call() });
            }
            _ => return,
        };
        let mut arguments = self.body.arena.list_for(self.body.operands(inst).len() + 4);
        arguments.extend_from_slice(self.body.operands(inst));
        match intrinsic {
            Intrinsic::Gep => {
                let is_in_bounds = self.body.flags(inst).contains(Flags::IN_BOUNDS);
                arguments.insert(0, self.body.boolean(is_in_bounds));
            }
            Intrinsic::Alloca => arguments[0] = self.alignment(row.allocation().align, inst),
            Intrinsic::AllocaArray => arguments.push(self.alignment(row.allocation().align, inst)),
            Intrinsic::ExtractValue | Intrinsic::InsertValue => {
                for position in 0..self.body.path(inst).len() {
                    let index = self.body.path(inst)[position];
                    arguments.push(self.body.int32(index));
                }
            }
            Intrinsic::Load | Intrinsic::Store => {
                let align = self.alignment(row.access().align, arguments[0]);
                arguments.reverse();
                arguments.extend([self.memory_flags(inst), align]);
            }
            Intrinsic::CmpXchg => {
                let access = row.access();
                let numbers = [self.scope(access.scope), semantics(access.ordering), semantics(access.failure)];
                arguments.extend(numbers.map(|number| self.body.int32(number)));
            }
            _ => {}
        }
        self.turn_into(inst, intrinsic, &arguments);
    }

    /// The cases go into a call. An `indirectbr` keeps the edges, and gives selection nothing to rearrange.
    fn replace_switch(&mut self, switch: Value) {
        let (function, arena) = (self.body.function, self.body.arena);
        let pointer = self.module.globals[function].pointer;
        let function = self.body.global(function, pointer);
        let mut arguments = arena.list_for(self.body.operands(switch).len() * 2);
        for edge in 0..self.body.operands(switch).len() {
            let (selector_or_case, target) = (self.body.operand(switch, edge), self.body.targets(switch)[edge]);
            let row = Row::new(Op::BlockAddress, pointer).with(self.body.add_targets(&[target]));
            arguments.extend([selector_or_case, self.body.constant(row, &[function])]);
        }
        self.call(Place::Near(switch), Intrinsic::Switch, TypeId::VOID, &arguments);
        let (null, row) = (self.body.zero(&self.module.types, pointer), self.body.row(switch));
        self.body.rewrite(switch, Row { op: Op::IndirectBr, ..row }, &[null]);
        if !self.body.attachments(switch).is_empty() {
            self.body.notes_mut(switch).attachments = &[];
        }
    }

    /// `align` as an `i8`, or else the natural alignment of what `pointer` points to. To promise less is always right.
    fn alignment(&mut self, align: Align, pointer: Value) -> Value {
        let bytes = align.bytes().unwrap_or_else(|| self.pointees.layout.align(self.pointee(pointer)));
        self.body.scalar(TypeId::I8, bytes.min(128))
    }

    fn memory_flags(&mut self, access: Value) -> Value {
        let has = |kind| self.body.attachments(access).iter().any(|attachment| Some(attachment.kind) == kind);
        let flags = [
            (self.body.op(access) == Op::Load, LOAD),
            (self.body.op(access) == Op::Store, STORE),
            (self.body.flags(access).contains(Flags::VOLATILE), VOLATILE),
            (has(self.nontemporal_kind), NONTEMPORAL),
            (has(self.invariant_kind), INVARIANT),
        ];
        self.body.scalar(TypeId::I16, flags.iter().filter(|flag| flag.0).map(|flag| flag.1).sum())
    }

    /// SPIR-V's number for a synchronization scope. One that it lacks is taken to be the widest.
    fn scope(&self, scope: u8) -> u32 {
        match self.module.sync_scopes.get(usize::from(scope)).copied().unwrap_or_default() {
            b"singlethread" => 4,
            b"subgroup" => 3,
            b"workgroup" => 2,
            b"device" => 1,
            _ => 0,
        }
    }
}

/// SPIR-V's memory semantics for an ordering.
fn semantics(ordering: Ordering) -> u32 {
    match ordering {
        Ordering::ACQUIRE => 2,
        Ordering::RELEASE => 4,
        Ordering::ACQUIRE_RELEASE => 8,
        Ordering::SEQUENTIAL => 16,
        _ => 0,
    }
}
