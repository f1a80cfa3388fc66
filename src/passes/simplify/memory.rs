//! Rules for addresses and loads.

use super::Simplifier;
use crate::analysis::is_plain_access;
use crate::analysis::pointee::Offset;
use crate::ir::{Op, TypeId, Value};

impl Simplifier<'_, '_> {
    pub(super) fn address(&mut self, gep: Value) -> Option<Value> {
        let (&base, indices) = self.body.operands(gep).split_first()?;
        if self.body.ty(base) == self.body.ty(gep) && indices.iter().all(|&index| self.body.bits(index) == Some(0)) {
            return Some(base);
        }
        self.element_path(gep)?;
        self.constant_address(gep)
    }

    /// In DXIL, the constant expression for a cast or `getelementptr` of a constant. SPIR-V's tools would only turn
    /// it into instructions again.
    pub(super) fn constant_address(&mut self, inst: Value) -> Option<Value> {
        let is_constant = self.body.operands(inst).iter().all(|&operand| self.body.is_constant(operand));
        (is_constant && self.context.platform.prefers_constant_addresses).then(|| {
            let (row, operands) = (self.body.row(inst), self.body.arena.copy(self.body.operands(inst)));
            self.body.constant(row, operands)
        })
    }

    /// The global and the indices after the first, if `gep` names a member of a global by constants within bounds.
    fn element_path(&self, gep: Value) -> Option<(Value, &[Value])> {
        let (body, module) = (&*self.body, self.context.module);
        let &[base, first, ref indices @ ..] = body.operands(gep) else { return None };
        let ty = module.globals[body.as_global(base)?].ty;
        (body.row(gep).source_type() == ty && body.bits(first)? == 0).then_some(())?;
        body.member_within(&module.types, ty, indices).map(|_| (base, indices))
    }

    /// A load of a number from a constant global.
    pub(super) fn load(&mut self, load: Value) -> Option<Value> {
        let (pointer, ty) = (self.body.operand(load, 0), self.body.ty(load));
        if self.last_constant_load.0 != pointer {
            let content = self.content_by_path(pointer, ty).or_else(|| self.content_by_offset(pointer, ty))?;
            let constants = &self.context.module.constants;
            (matches!(constants.op(content), Op::Scalar | Op::Zero) && ty.scalar().is_some()).then_some(())?;
            self.last_constant_load = (pointer, self.body.scalar(ty, constants.bits(content).unwrap_or(0)));
        }
        Some(self.last_constant_load.1).filter(|&it| self.body.ty(it) == ty && is_plain_access(&self.body, load))
    }

    /// The row of the module's constants that holds the `wanted` that `pointer` names by its indices.
    fn content_by_path(&self, pointer: Value, wanted: TypeId) -> Option<Value> {
        let (body, module) = (&*self.body, self.context.module);
        let (base, indices) =
            if body.op(pointer) == Op::Gep { self.element_path(pointer)? } else { (pointer, &[][..]) };
        let whole = self.context.effects.fixed_content(body.as_global(base)?)?;
        (body.member_within(&module.types, module.constants.ty(whole), indices)? == wanted).then_some(())?;
        Some(
            indices
                .iter()
                .filter_map(|&index| body.bits(index))
                .fold(whole, |whole, index| self.member_of(whole, index)),
        )
    }

    /// The same for an opaque pointer, which may count bytes, or leave out the steps to a first member.
    fn content_by_offset(&self, pointer: Value, wanted: TypeId) -> Option<Value> {
        let (body, module) = (&*self.body, self.context.module);
        let base = if body.op(pointer) == Op::Gep { body.operand(pointer, 0) } else { pointer };
        let mut content =
            self.context.effects.fixed_content(body.as_global(base)?).filter(|_| !module.has_typed_pointers)?;
        let (layout, mut ty, mut offset) = (self.context.layout(), module.constants.ty(content), 0);
        if pointer != base && layout.is_known(body.row(pointer).source_type()) {
            offset = Offset::of(&module.types, layout, body, pointer)
                .filter(|it| it.terms.is_empty())?
                .constant
                .try_into()
                .ok()?;
        } else if pointer != base {
            return None;
        }
        while (ty, offset) != (wanted, 0) {
            let index;
            (index, ty, offset) = layout.member_at(&module.types, ty, offset).filter(|_| layout.is_known(ty))?;
            content = self.member_of(content, index);
        }
        Some(content)
    }

    /// A member of one of the module's constants. Zero and `undef` stand for their own members.
    fn member_of(&self, whole: Value, index: u64) -> Value {
        let constants = &self.context.module.constants;
        if constants.op(whole) == Op::Aggregate { constants.operand(whole, index as usize) } else { whole }
    }
}
