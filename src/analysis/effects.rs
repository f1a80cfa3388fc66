//! What instructions do besides giving a result, and which memory they touch.

use super::Platform;
use crate::ir::{
    Attribute, AttributeKind, AttributeList, Body, Effect, FUNCTION_SLOT, Flags, GlobalId, GlobalKind, Math, Module,
    Op, Ordering, Table, Value,
};

/// DXC branches on this constant array to keep a `break` block inside its loop. No pass may see through it.
const BREAK_CONDITION: &[u8] = b"dx.break.cond";

/// How far to follow address arithmetic back to its object.
const MAX_ADDRESS_STEPS: usize = 16;

/// What is known of a function from outside.
#[derive(Clone, Copy)]
struct Callee {
    effect: Effect,
    math: Option<Math>,
}

/// Where a pointer leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    /// Into this stack slot or variable, which only this thread sees.
    Private(Value),
    /// Into this variable, which never changes.
    Constant(Value),
    /// Anywhere: other threads may see it, or it is not known.
    Shared,
}

/// The effects of a module's instructions.
pub struct Effects<'m, 'a> {
    module: &'m Module<'a>,
    has_private_globals: bool,
    callees: Table<'a, GlobalId, Callee>,
}

impl<'m, 'a> Effects<'m, 'a> {
    /// The effects in `module`.
    pub fn of(module: &'m Module<'a>) -> Self {
        let Platform { has_true_attributes, has_private_globals, .. } = Platform::of(module);
        let callees = module.globals.items().iter().map(|global| {
            let math = if has_true_attributes { Math::from_name(global.name) } else { None };
            let effect = match global.name {
                _ if math.is_some() => Effect::Pure,
                // These must stay, but change nothing that a program can read.
                name if name.starts_with(b"llvm.dbg.") || name == b"llvm.assume" => Effect::Output,
                // In DXIL, declared attributes can be wrong, and any function may hold a barrier or a wave operation.
                _ if !has_true_attributes => Effect::Sync,
                _ => declared_effect(module, global.attributes()),
            };
            Callee { effect, math }
        });
        Self { module, has_private_globals, callees: module.arena.collect(callees).into() }
    }

    /// What `inst` does. A terminator counts as [`Effect::Output`]: it must stay, and changes no memory.
    #[inline]
    pub fn of_inst(&self, body: &Body<'_>, inst: Value) -> Effect {
        match body.op(inst) {
            op if !op.may_have_effect() => Effect::Pure,
            Op::Dx => body.row(inst).dx_call().op.effect(),
            _ => self.of_other(body, inst),
        }
    }

    fn of_other(&self, body: &Body<'_>, inst: Value) -> Effect {
        match body.op(inst) {
            Op::Load if is_plain_access(body, inst) => Effect::Reads,
            Op::Load | Op::Store | Op::AtomicRmw | Op::CmpXchg | Op::Fence => Effect::Writes,
            Op::Call => {
                let effect = body.callee(inst).map_or(Effect::Sync, |callee| self.callees[callee].effect);
                // A call can say more of itself than its callee does.
                let says = |kind| self.module.attributes.has(body.row(inst).call().attributes, kind);
                match effect {
                    _ if says(AttributeKind::STRICT_FP) => Effect::Sync,
                    _ if !says(AttributeKind::CONVERGENT) && !says(AttributeKind::NO_DUPLICATE) => effect,
                    Effect::Pure | Effect::Gradient => Effect::Gradient,
                    _ => Effect::Sync,
                }
            }
            _ => Effect::Output,
        }
    }

    /// The arithmetic that `value` calls for, as a DXIL operation or as an intrinsic.
    #[inline]
    pub fn math(&self, body: &Body<'_>, value: Value) -> Option<Math> {
        match body.dx_op(value) {
            Some(op) => op.math(),
            None => self.callees[body.callee(value)?].math.filter(|_| self.of_other(body, value) == Effect::Pure),
        }
    }

    /// Whether `inst` says when a stack slot's life starts or ends.
    pub fn is_lifetime_marker(&self, body: &Body<'_>, inst: Value) -> bool {
        body.callee(inst).is_some_and(|callee| self.module.globals[callee].name.starts_with(b"llvm.lifetime."))
    }

    /// Whether `inst` is cheap, and may run where it did not: it has no effect, and no operands make it undefined.
    pub fn is_speculatable(&self, body: &Body<'_>, inst: Value) -> bool {
        match body.op(inst) {
            // An attribute such as `noundef` would turn a poison result into undefined behaviour.
            Op::Call if body.row(inst).call().attributes != AttributeList::EMPTY => false,
            Op::Dx | Op::Call => self.math(body, inst).is_some_and(Math::is_cheap),
            op => op.is_expression() && !op.is_division() && op != Op::FRem,
        }
    }

    /// Where `pointer` leads.
    pub fn memory(&self, body: &Body<'_>, pointer: Value) -> Memory {
        let object = underlying_object(body, pointer);
        let Some(global) = body.as_global(object).map(|global| &self.module.globals[global]) else {
            return if body.op(object) == Op::Alloca { Memory::Private(object) } else { Memory::Shared };
        };
        let is_thread_local = self.has_private_globals && self.module.types.space(global.pointer) == Some(0);
        match global.kind {
            GlobalKind::Variable { is_constant: true, .. } => Memory::Constant(object),
            GlobalKind::Variable { .. } if is_thread_local && global.linkage.is_local() => Memory::Private(object),
            _ => Memory::Shared,
        }
    }

    /// The value that a variable has for good, as a row of the module's constants, if passes may rely on it.
    pub fn fixed_content(&self, variable: GlobalId) -> Option<Value> {
        let global = &self.module.globals[variable];
        let is_final = global.linkage.is_local() || global.linkage == crate::ir::Linkage::EXTERNAL;
        match global.kind {
            GlobalKind::Variable { initializer, is_constant: true, is_externally_initialized: false, .. } => {
                initializer.filter(|_| is_final && !global.name.starts_with(BREAK_CONDITION))
            }
            _ => None,
        }
    }

    /// Whether `value` is the load that DXC's `break` branches test.
    pub fn is_break_condition(&self, body: &Body<'_>, value: Value) -> bool {
        let variable = || body.as_global(underlying_object(body, body.operand(value, 0)));
        body.op(value) == Op::Load
            && variable().is_some_and(|id| self.module.globals[id].name.starts_with(BREAK_CONDITION))
    }
}

/// Whether a load or store is neither volatile nor atomic.
#[inline]
pub fn is_plain_access(body: &Body<'_>, access: Value) -> bool {
    !body.flags(access).contains(Flags::VOLATILE) && body.row(access).access().ordering == Ordering::NOT_ATOMIC
}

/// What `pointer` is derived from by address arithmetic, as far as a few steps show.
pub fn underlying_object(body: &Body<'_>, mut pointer: Value) -> Value {
    for _ in 0..MAX_ADDRESS_STEPS {
        match body.op(pointer) {
            Op::Gep | Op::Bitcast | Op::AddrSpaceCast => pointer = body.operand(pointer, 0),
            _ => break,
        }
    }
    pointer
}

/// What a modern function's attributes promise.
fn declared_effect(module: &Module<'_>, attributes: AttributeList) -> Effect {
    // `memory` has two bits for each place, read and write, below a version in its top byte.
    const READS: u64 = 0x0055_5555_5555_5555;
    let has = |kind| module.attributes.has(attributes, kind);
    let access = match module.attributes.find(attributes, FUNCTION_SLOT, AttributeKind::MEMORY) {
        Some(Attribute::Number(_, bits)) => bits & (READS * 3),
        _ if has(AttributeKind::READ_NONE) => 0,
        _ if has(AttributeKind::READ_ONLY) => READS,
        _ => READS * 3,
    };
    let always_returns = has(AttributeKind::WILL_RETURN) && has(AttributeKind::NO_UNWIND);
    match (access, has(AttributeKind::CONVERGENT)) {
        (0, false) if always_returns => Effect::Pure,
        (0, true) if always_returns => Effect::Gradient,
        (_, false) if always_returns && access & !READS == 0 => Effect::Reads,
        (_, false) => Effect::Writes,
        (_, true) => Effect::Sync,
    }
}
