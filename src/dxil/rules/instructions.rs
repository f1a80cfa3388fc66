//! The rules for LLVM's own instructions.

use super::{Checker, Rule};
use crate::dxil::record::Record;
use crate::dxil::{GROUPSHARED, Stage};
use crate::ir::{Body, Effect, Op, Type, TypeId, Value};

const HINTS: &[u8] = b"dx.controlflow.hints";
const FORCE_CASE_HINT: u32 = 5;
const ATTACHMENTS: [&[u8]; 8] =
    [HINTS, b"dx.precise", b"dx.nonuniform", b"llvm.loop", b"tbaa", b"range", b"noalias", b"alias.scope"];

#[inline]
fn is_legal_scalar(ty: TypeId) -> bool {
    ty.scalar().is_some() && ty != TypeId::I8
}

/// Whether no rule can object to `value` as an operand. Nearly all are such.
#[inline]
fn is_ordinary(body: &Body<'_>, value: Value) -> bool {
    is_legal_scalar(body.ty(value)) && (!body.is_constant(value) || body.op(value) == Op::Scalar)
}

impl Checker<'_, '_> {
    pub(super) fn check_instruction(&mut self, inst: Value) {
        let body = self.body;
        self.check_attachments(inst);
        if let Some((_, rule)) = self.limits.refused(body, inst) {
            self.require(rule, inst, false);
        }
        match body.op(inst) {
            Op::Dx => return self.check_operation(inst),
            Op::Call => return self.check_call(inst),
            Op::PtrToInt | Op::IntToPtr | Op::InsertValue | Op::Fence | Op::IndirectBr => {
                self.require(Rule::Instruction, inst, false);
            }
            Op::ExtractElement | Op::InsertElement | Op::ShuffleVector => {
                self.require(Rule::Instruction, inst, self.is_lenient_profile() || self.model >= (6, 9));
            }
            Op::Alloca => self.check_memory_type(inst, body.detail(inst).allocation().ty),
            Op::Load => self.check_memory_type(inst, body.ty(inst)),
            Op::Store => self.check_memory_type(inst, body.ty(body.operand(inst, 1))),
            Op::Gep => {
                self.module.types.pointee(body.ty(inst)).into_iter().for_each(|ty| self.check_memory_type(inst, ty))
            }
            Op::Bitcast => self.check_pointer_cast(inst),
            _ => {}
        }
        if !body.operands(inst).iter().all(|&operand| is_ordinary(body, operand)) {
            self.check_operands(inst);
        }
        if !is_legal_scalar(body.ty(inst)) {
            self.check_result(inst);
        }
    }

    /// Whether the profile is one that may hold vectors, and may end a block without going on.
    fn is_lenient_profile(&self) -> bool {
        matches!(self.profile, Stage::Library | Stage::Mesh | Stage::Amplification)
    }

    /// `unreachable` may only follow an operation that ends the invocation.
    pub(super) fn check_block_end(&mut self, insts: &[Value]) {
        if let [rest @ .., last] = insts
            && self.body.op(*last) == Op::Unreachable
        {
            let exits =
                rest.last().and_then(|&inst| self.body.dx_op(inst)).is_some_and(|op| op.effect() == Effect::Exit);
            self.require(Rule::Instruction, *last, exits && self.is_lenient_profile());
        }
    }

    fn check_call(&mut self, call: Value) {
        let Some(callee) = self.body.callee(call).map(|callee| &self.module.globals[callee]) else {
            return self.require(Rule::Instruction, call, false);
        };
        let is_lifetime_marker = callee.name.starts_with(b"llvm.lifetime.") && self.model >= (6, 6);
        let is_allowed = !callee.is_declared_function() || is_lifetime_marker || self.profile == Stage::Library;
        if callee.name.starts_with(b"dx.op.") {
            self.require(Rule::Declaration, call, false);
        } else {
            self.require(Rule::ExternalCall, call, is_allowed);
        }
    }

    fn check_attachments(&mut self, inst: Value) {
        let (module, op) = (self.module, self.body.op(inst));
        for attachment in self.body.attachments(inst) {
            let kind = module.metadata.kinds[attachment.kind];
            self.require(Rule::Attachment, inst, ATTACHMENTS.contains(&kind));
            if kind == HINTS {
                let hints = Record { module, items: module.metadata.items(attachment.node) };
                let forces_case = (2..hints.items.len()).any(|index| hints.number(index) == FORCE_CASE_HINT);
                self.require(Rule::Hint, inst, if forces_case { op == Op::Switch } else { op.is_terminator() });
            }
        }
    }

    fn check_operands(&mut self, inst: Value) {
        let (body, op) = (self.body, self.body.op(inst));
        for (index, &operand) in body.operands(inst).iter().enumerate() {
            let may_be_undef =
                matches!((op, index), (Op::Phi, _) | (Op::Store | Op::ShuffleVector, 1) | (Op::InsertElement, 0));
            let hides_undef = body.is_constant(operand)
                && body.op(operand).is_instruction()
                && body.operands(operand).iter().any(|&part| body.is_undefined(part));
            self.require(Rule::UndefOperand, inst, !hides_undef && (may_be_undef || !body.is_undefined(operand)));
            self.require(Rule::IntegerWidth, inst, self.has_legal_width(body.ty(operand)));
        }
    }

    fn check_result(&mut self, inst: Value) {
        let (body, types) = (self.body, &self.module.types);
        let (op, ty) = (body.op(inst), body.ty(inst));
        let element = self.innermost(types.pointee(ty).unwrap_or(ty));
        self.require(Rule::IntegerWidth, inst, self.has_legal_width(element) || self.is_lifetime_cast(inst));
        if types.space(ty) == Some(GROUPSHARED) {
            // An instruction among the bases is checked in its own turn.
            let leads_on = |value| matches!(body.op(value), Op::Gep | Op::Bitcast | Op::Global);
            let is_traceable = matches!(op, Op::Gep | Op::Bitcast) && leads_on(body.operand(inst, 0));
            self.require(Rule::GroupsharedPointer, inst, is_traceable);
        }
    }

    fn has_legal_width(&self, ty: TypeId) -> bool {
        !matches!(self.module.types[ty], Type::Int(bits) if ![1, 16, 32, 64].contains(&bits))
    }

    /// The type within any number of arrays.
    fn innermost(&self, mut ty: TypeId) -> TypeId {
        while let Type::Array { element, .. } = self.module.types[ty] {
            ty = element;
        }
        ty
    }

    /// Lifetime markers take an `i8*`.
    fn is_lifetime_cast(&self, inst: Value) -> bool {
        let is_to_bytes = self.module.types.pointee(self.body.ty(inst)) == Some(TypeId::I8);
        self.body.op(inst) == Op::Bitcast && is_to_bytes && self.model >= (6, 6)
    }

    fn check_memory_type(&mut self, inst: Value, ty: TypeId) {
        let types = &self.module.types;
        let is_allowed = match (types[ty], types[self.innermost(ty)]) {
            (Type::Array { element, .. }, _) if matches!(types[element], Type::Array { .. }) => false,
            (_, Type::Pointer { pointee, .. }) => pointee.is_some_and(|pointee| types.space(pointee).is_none()),
            (_, Type::Vector { .. }) => self.profile == Stage::Library || self.model >= (6, 9),
            _ => true,
        };
        self.require(Rule::MemoryType, inst, is_allowed);
    }

    fn check_pointer_cast(&mut self, cast: Value) {
        let (body, types) = (self.body, &self.module.types);
        let (Some(from), Some(to)) = (types.pointee(body.ty(body.operand(cast, 0))), types.pointee(body.ty(cast)))
        else {
            return;
        };
        let is_castable = |ty| match types[ty] {
            Type::Struct { .. } => self.profile == Stage::Library,
            Type::Half | Type::Int(..32) => !self.has_min_precision,
            _ => true,
        };
        let is_sound = self.limits.layout().size(from) == self.limits.layout().size(to)
            && [from, to].into_iter().all(|ty| is_castable(self.innermost(ty)));
        self.require(Rule::PointerCast, cast, is_sound || self.is_lifetime_cast(cast));
    }
}
