//! The rules for LLVM's own instructions.

use super::{Checker, Rule};
use crate::dxil::unused::is_internal;
use crate::dxil::{GROUPSHARED, Stage};
use crate::ir::{Body, Op, Table, Type, TypeId, Value};

const GENERIC: u32 = 4;
const NODE_RECORD: u32 = 6;

/// The instructions of kind `op`, without constant expressions.
fn instructions(body: &Body<'_>, op: Op) -> impl Iterator<Item = Value> {
    body.rows_of(op).filter(|&row| !body.is_constant(row))
}

/// The rules for operands and results leave calls alone.
fn is_call(body: &Body<'_>, inst: Value) -> bool {
    matches!(body.op(inst), Op::Call | Op::Dx)
}

impl<'a> Checker<'_, 'a> {
    pub(super) fn check_instructions(&mut self) {
        let (context, body) = (self.context, self.body);
        let is_unusual = self.check_results();
        for (inst, index) in body.uses_where(|operand| is_unusual[operand]) {
            if body.op(inst) != Op::Dx {
                self.check_operand(inst, index);
            }
        }

        for op in [Op::PtrToInt, Op::IntToPtr, Op::InsertValue, Op::Fence, Op::IndirectBr] {
            self.require_of_each(op, Rule::Instruction, |_| false);
        }
        if !self.is_lenient_profile() && context.model < (6, 9) {
            for op in [Op::ExtractElement, Op::InsertElement, Op::ShuffleVector] {
                self.require_of_each(op, Rule::Instruction, |_| false);
            }
        }
        for op in [Op::UDiv, Op::SDiv, Op::Gep] {
            for inst in instructions(body, op) {
                context.limits.refused(body, inst).into_iter().for_each(|(_, rule)| self.report(rule, inst));
            }
        }
        instructions(body, Op::Call).for_each(|call| self.check_call(call));
        self.check_memory();
    }

    /// Notes that an instruction of kind `op` breaks `rule`, unless it `holds` for all of them.
    fn require_of_each(&mut self, op: Op, rule: Rule, holds: impl Fn(Value) -> bool) {
        if let Some(inst) = instructions(self.body, op).find(|&inst| !holds(inst)) {
            self.report(rule, inst);
        }
    }

    /// Whether the profile is one that may work on vectors, and may end a block with `unreachable`.
    pub(super) fn is_lenient_profile(&self) -> bool {
        matches!(self.context.profile, Stage::Library | Stage::Mesh | Stage::Amplification)
    }

    /// Checks the results of unusual types, and marks the values to which a rule could object as an operand.
    fn check_results(&mut self) -> Table<'a, Value, bool> {
        let (context, body) = (self.context, self.body);
        let mut is_unusual = body.side_table(false);
        for row in body.ids() {
            if context.types.is_unusual[body.ty(row)] && !body.op(row).is_gone() {
                is_unusual[row] = true;
                self.check_result(row);
            }
        }
        body.constants().iter().for_each(|&constant| is_unusual[constant] |= body.op(constant) != Op::Scalar);
        if context.profile == Stage::Library {
            for row in body.rows_of(Op::Gep).chain(body.rows_of(Op::Load)) {
                is_unusual[row] |= context.limits.resources.source_of(body, row).is_some();
            }
        }
        is_unusual
    }

    fn check_result(&mut self, row: Value) {
        let (body, types) = (self.body, &self.context.types);
        if !body.is_instruction(row) || is_call(body, row) {
            return;
        }
        let ty = body.ty(row);
        self.require(Rule::IntegerWidth, row, types.has_legal_width(types.innermost(ty)) || self.is_lifetime_cast(row));
        if self.context.module.types.space(ty) == Some(GROUPSHARED) {
            // Checking one step is enough, since the instruction before it is checked too.
            let is_step = |value| matches!(body.op(value), Op::Gep | Op::Bitcast);
            let leads_on = |base| is_step(base) || body.op(base) == Op::Global;
            self.require(Rule::GroupsharedPointer, row, is_step(row) && leads_on(body.operand(row, 0)));
        }
    }

    fn check_operand(&mut self, inst: Value, index: usize) {
        let (context, body, module) = (self.context, self.body, self.context.module);
        let (op, operand) = (body.op(inst), body.operand(inst, index));
        let is_resource =
            context.profile == Stage::Library && context.limits.resources.source_of(body, operand).is_some();
        if is_resource {
            self.require(Rule::ResourceUse, inst, matches!(op, Op::Gep | Op::Load | Op::Call));
        } else if let Some(global) = body.as_global(operand).map(|global| &module.globals[global]) {
            let is_usable = !global.is_variable() || is_internal(module, global) || context.is_fragment;
            self.require(Rule::ExternalGlobal, inst, is_usable);
        }
        if is_call(body, inst) {
            return;
        }

        let may_be_undef =
            matches!((op, index), (Op::Phi, _) | (Op::Store | Op::ShuffleVector, 1) | (Op::InsertElement, 0));
        let is_expression = body.is_constant(operand) && body.op(operand).is_instruction();
        let hides_undef = is_expression && body.operands(operand).iter().any(|&part| body.is_undefined(part));
        self.require(Rule::UndefOperand, inst, !hides_undef && (may_be_undef || !body.is_undefined(operand)));
        self.require(Rule::IntegerWidth, inst, context.types.has_legal_width(body.ty(operand)));
        match context.types.dxil_name(body.ty(operand)) {
            Some(b"Dimensions") => self.check_dimensions_use(inst, operand),
            None if op == Op::ExtractValue => {
                self.require(Rule::ExtractValue, inst, body.op(operand) == Op::CmpXchg || context.is_fragment)
            }
            _ => {}
        }
    }

    fn check_call(&mut self, call: Value) {
        let context = self.context;
        let Some(callee) = self.body.callee(call).map(|callee| &context.module.globals[callee]) else {
            return self.report(Rule::Instruction, call);
        };
        let is_allowed = !callee.is_declared_function()
            || context.profile == Stage::Library
            || callee.name.starts_with(b"llvm.lifetime.") && context.model >= (6, 6)
            // These go with `llvm.dbg.cu`, which has its own rule.
            || callee.name.starts_with(b"llvm.dbg.") && !context.module.metadata.named("llvm.dbg.cu").is_empty();
        self.require(Rule::Declaration, call, !callee.name.starts_with(b"dx.op."));
        self.require(Rule::ExternalCall, call, is_allowed);
    }

    fn check_memory(&mut self) {
        let (context, body, types) = (self.context, self.body, &self.context.module.types);
        let is_storable = |ty| context.types.is_storable(ty);
        self.require_of_each(Op::Alloca, Rule::MemoryType, |inst| is_storable(body.row(inst).allocation().ty));
        self.require_of_each(Op::Load, Rule::MemoryType, |inst| is_storable(body.ty(inst)));
        self.require_of_each(Op::Store, Rule::MemoryType, |inst| is_storable(body.ty(body.operand(inst, 1))));
        self.require_of_each(Op::Gep, Rule::MemoryType, |inst| types.pointee(body.ty(inst)).is_none_or(is_storable));

        let space = |value| types.space(body.ty(value)).unwrap_or(0);
        for op in [Op::AtomicRmw, Op::CmpXchg] {
            let is_shared = |inst| matches!(space(body.operand(inst, 0)), GROUPSHARED | NODE_RECORD);
            self.require_of_each(op, Rule::AtomicPointer, |inst| is_shared(inst) || context.is_fragment);
        }
        let is_generic = |cast| space(cast) == GENERIC || space(body.operand(cast, 0)) == GENERIC;
        self.require_of_each(Op::AddrSpaceCast, Rule::PointerCast, is_generic);
        for cast in instructions(body, Op::Bitcast).filter(|&cast| body.ty(cast).scalar().is_none()) {
            self.check_pointer_cast(cast);
        }
    }

    /// Lifetime markers take an `i8*`.
    fn is_lifetime_cast(&self, inst: Value) -> bool {
        let is_to_bytes = self.context.module.types.pointee(self.body.ty(inst)) == Some(TypeId::I8);
        self.body.op(inst) == Op::Bitcast && is_to_bytes && self.context.model >= (6, 6)
    }

    fn check_pointer_cast(&mut self, cast: Value) {
        let (context, body, types) = (self.context, self.body, &self.context.module.types);
        let pointers = [body.ty(body.operand(cast, 0)), body.ty(cast)];
        let [Some(from), Some(to)] = pointers.map(|pointer| types.pointee(pointer)) else { return };
        let is_castable = |pointer| match types[context.types.innermost(pointer)] {
            Type::Struct { .. } => context.profile == Stage::Library,
            Type::Half | Type::Int(..32) => !context.has_min_precision(),
            _ => true,
        };
        let is_sound = || {
            context.limits.layout().size(from) == context.limits.layout().size(to)
                && pointers.into_iter().all(is_castable)
        };
        self.require(Rule::PointerCast, cast, self.is_lifetime_cast(cast) || is_sound());
    }
}
