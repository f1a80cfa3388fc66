//! Rules for addresses and loads.

use super::Simplifier;
use crate::analysis::is_plain_access;
use crate::ir::{Op, Value};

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
        let pointer = self.body.operand(load, 0);
        if self.last_constant_load.0 != pointer {
            self.last_constant_load = (pointer, self.constant_at(pointer)?);
        }
        Some(self.last_constant_load.1)
            .filter(|&it| self.body.ty(it) == self.body.ty(load) && is_plain_access(&self.body, load))
    }

    fn constant_at(&mut self, pointer: Value) -> Option<Value> {
        let (body, constants) = (&*self.body, &self.context.module.constants);
        let (base, indices) =
            if body.op(pointer) == Op::Gep { self.element_path(pointer)? } else { (pointer, &[][..]) };
        let mut content = self.context.effects.fixed_content(body.as_global(base)?)?;
        let mut ty = constants.ty(content);
        for &index in indices {
            ty = self.context.module.types.member(ty, body.detail(index).0)?;
            if constants.op(content) == Op::Aggregate {
                content = constants.operand(content, body.detail(index).0 as usize);
            }
        }
        let is_number = matches!(constants.op(content), Op::Scalar | Op::Zero) && ty.scalar().is_some();
        is_number.then(|| self.body.scalar(ty, constants.detail(content).0))
    }
}
