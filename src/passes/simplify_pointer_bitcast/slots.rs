//! Stack slots that are indexed in units which their own type has no member for.

use std::iter::successors;

use super::route::{Frame, Goal, Route};
use super::visitor::Visitor;
use crate::analysis::pointee::Offset;
use crate::ir::{Align, Allocation, Op, Type, TypeId, Value};

impl Visitor<'_, '_> {
    /// Makes each such slot an array of the narrowest of those units.
    pub fn narrow_slots(&mut self) {
        for slot in self.body.arena.collect(self.body.rows_of(Op::Alloca).filter(|&slot| self.needs_type(slot))) {
            let Some(element) = self.narrower_element(slot) else { continue };
            let (Allocation { ty, align }, layout) = (self.body.row(slot).allocation(), &mut self.pointees.layout);
            let align = if align.bytes().is_some() { align } else { Align::of(layout.greatest_align(ty)) };
            let ty = self.module.types.intern(Type::Array { element, len: layout.size(ty) / layout.size(element) });
            layout.update(&self.module.types);
            self.body.set_detail(slot, Allocation { ty, align });
            self.changed = true;
        }
    }

    fn narrower_element(&self, slot: Value) -> Option<TypeId> {
        let (types, layout, ty) = (&self.module.types, &self.pointees.layout, self.body.row(slot).allocation().ty);
        Offset::stride_of(layout, ty).filter(|_| layout.is_known(ty))?;
        let innermost = |ty| successors(Some(ty), |&ty| Offset::element_of(types, layout, ty)).last();
        let own = innermost(ty).filter(|&own| own.scalar().is_some() || matches!(types[own], Type::Struct { .. }))?;
        let needs_unit = |gep, unit| match own.scalar() {
            Some(_) => !self.is_flexible(gep) || self.offset_of(gep).is_some_and(|it| !it.is_multiple_of(layout, own)),
            None => !self.is_flexible(gep) && self.cuts_across_fields(gep, ty, unit),
        };
        let geps = self.uses[slot].iter().map(|usage| usage.user).filter(|&user| self.body.op(user) == Op::Gep);
        geps.filter_map(|gep| innermost(self.natural_type(gep)?).filter(|&unit| needs_unit(gep, unit)))
            .filter(|&unit| unit.scalar().is_some() && layout.is_known(unit) && layout.size(unit) < layout.size(own))
            .filter(|&unit| layout.size(ty).is_multiple_of(layout.size(unit)))
            .min_by_key(|&unit| layout.size(unit))
    }

    /// Whether `gep` leads to no scalar of the struct `whole`, and does not just step on from its first one either.
    fn cuts_across_fields(&self, gep: Value, whole: TypeId, unit: TypeId) -> bool {
        let (types, layout, frame) = (&self.module.types, &self.pointees.layout, Frame { ty: whole, is_single: true });
        let first = successors(Some(whole), |&ty| types.member(ty, 0)).last().unwrap_or(whole);
        let has_no_route = |offset| Route::find(types, layout, frame, &offset, Goal::AnyScalar).is_none();
        layout.size(first) != layout.size(unit) && self.offset_of(gep).is_some_and(has_no_route)
    }
}
