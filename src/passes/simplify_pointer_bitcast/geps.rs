//! Spells one address anew: merged with the one that it builds on, from the type of its base to that of its users.

use super::arithmetic::Arithmetic;
use super::route::{Frame, Goal, Route};
use super::visitor::Visitor;
use crate::analysis::pointee::{Offset, is_aggregate, object_type};
use crate::arena::List;
use crate::ir::{Flags, Op, Row, Type, TypeId, Value};

/// What the last index of a `getelementptr` chooses among.
#[derive(Clone, Copy, PartialEq)]
enum LastIndex {
    /// It is the first too, so it has no bound.
    Unbounded,
    /// The fields of a struct.
    Field,
    /// The elements of an array that is a field, so there is nothing to carry into.
    FieldElement,
    /// The elements of an array within an array.
    InnerElement,
}

/// An address, taken apart.
struct Address<'a> {
    root: Value,
    offset: Offset<'a>,
    /// The source types to try, best first.
    frames: [Option<TypeId>; 2],
}

impl<'a> Visitor<'_, 'a> {
    pub fn simplify_gep(&mut self, gep: Value) {
        let phi_type = self.type_of_phi_user(gep);
        let wanted = phi_type.or_else(|| self.accessed_type(gep));
        if self.parent_of(gep).is_some() && !self.changes_to_or_from_three_lanes(gep) {
            self.merge_indices(gep, wanted);
        }
        if self.changes_to_or_from_three_lanes(gep) {
            return;
        }
        let (base, source, result) =
            (self.body.operand(gep, 0), self.body.row(gep).source_type(), self.result_type(gep));
        let parent = self.parent_of(gep);
        if parent.is_none() {
            let is_too_early = self.body.op(base) == Op::Phi && !self.are_phis_typed;
            let fits_base = self.pointee(base).is_none_or(|pointee| pointee == source);
            if is_too_early || fits_base && wanted.is_none_or(|wanted| wanted == result) {
                return;
            }
        }
        let Some(address) = self.take_apart(gep, parent) else { return };
        let aim = wanted.unwrap_or(result);
        let route = match phi_type {
            Some(_) => self.route(&address, &[Goal::Exact(aim)]).or_else(|| self.flat_route(&address, aim)),
            None => {
                // Bytes that nothing accesses are best counted in what the base points to.
                let scalar = self
                    .pointee(address.root)
                    .filter(|pointee| pointee.scalar().is_some() && wanted.is_none() && result == TypeId::I8);
                scalar
                    .and_then(|unit| self.flat_route(&address, unit))
                    .or_else(|| self.route(&address, &[Goal::Exact(aim), Goal::Loose(aim)]))
            }
        };
        if let Some(route) = route.or_else(|| self.fallback_route(gep, &address, wanted)) {
            let operands = self.operands_for(&address, &route, gep);
            self.respell(gep, route.frame, &operands, Flags::empty());
        }
    }

    /// The route for an address whose frames hold nothing like what its users want.
    fn fallback_route(&self, gep: Value, address: &Address<'a>, wanted: Option<TypeId>) -> Option<Route<'a>> {
        let (types, source, result) = (&self.module.types, self.body.row(gep).source_type(), self.result_type(gep));
        let parent = self.parent_of(gep);
        let is_cast = address.offset.is_zero() && wanted == Some(result);
        let only_casts = |parent| wanted.is_none() && self.offset_of(parent).is_some_and(|offset| offset.is_zero());
        let keeps_structure = |&frame: &TypeId| match parent {
            Some(parent) => is_aggregate(types, frame) && !only_casts(parent),
            None => is_aggregate(types, frame) && frame != source && !is_cast,
        };
        let mut frames = address.frames.into_iter().flatten().filter(keeps_structure);
        if let Some(route) = frames.find_map(|frame| self.route_through(frame, address, Goal::AnyScalar)) {
            return Some(route);
        }
        let may_flatten = match parent {
            Some(parent) => self.last_index(parent) != LastIndex::Field || self.result_type(parent) != source,
            None => wanted.is_some() && !is_aggregate(types, source) && self.body.operands(gep).len() == 2,
        };
        let unit = self.unit_for(&address.offset, wanted.unwrap_or(result), result);
        self.flat_route(address, unit).filter(|_| may_flatten)
    }

    /// A new address, before `anchor`, that equals `pointer` and points to `goal`.
    pub fn spell_out(&mut self, pointer: Value, goal: Goal, anchor: Value) -> Option<Value> {
        let is_gep = self.body.op(pointer) == Op::Gep;
        let address = if is_gep {
            self.take_apart(pointer, None)?
        } else {
            let offset = Offset::zero(&self.module.types, &self.pointees.layout, &self.body, pointer)?;
            Address { root: pointer, offset, frames: [self.pointee(pointer), None] }
        };
        let route = self.route(&address, &[goal]).filter(|route| is_gep || route.descends())?;
        let (operands, row) = (self.operands_for(&address, &route, anchor), Row::new(Op::Gep, self.body.ty(pointer)));
        Some(self.body.insert_before(anchor, row.with(route.frame), &operands))
    }

    fn parent_of(&self, gep: Value) -> Option<Value> {
        Some(self.body.operand(gep, 0)).filter(|&base| self.body.op(base) == Op::Gep)
    }

    /// Whether `gep` takes the vector that its parent points to for another, and one of the two has three lanes. clspv
    /// has by now widened such vectors on purpose, and merging the two addresses would undo that.
    fn changes_to_or_from_three_lanes(&self, gep: Value) -> bool {
        let (types, source) = (&self.module.types, self.body.row(gep).source_type());
        self.parent_of(gep).map(|parent| self.result_type(parent)).is_some_and(|given| {
            match (types[given], types[source]) {
                (Type::Vector { len: from, .. }, Type::Vector { len: to, .. }) => {
                    given != source && (from == 3 || to == 3)
                }
                _ => false,
            }
        })
    }

    fn take_apart(&mut self, gep: Value, parent: Option<Value>) -> Option<Address<'a>> {
        let first = parent.unwrap_or(gep);
        let (root, source) = (self.body.operand(first, 0), Some(self.body.row(first).source_type()));
        let mut offset = self.offset_of(first)?;
        let pointee = self.pointee(root).filter(|&pointee| Some(pointee) != source);
        if parent.is_none() {
            return Some(Address { root, offset, frames: [pointee, source] });
        }
        self.has_known_offset(gep).then_some(())?;
        // The parent has had its turn, and is in the root's type if it can be.
        offset.add_gep(&self.module.types, &self.pointees.layout, &self.body, gep)?;
        Some(Address { root, offset, frames: [source, pointee] })
    }

    fn route(&self, address: &Address<'a>, goals: &[Goal]) -> Option<Route<'a>> {
        let mut frames = address.frames.into_iter().flatten();
        frames.find_map(|frame| goals.iter().find_map(|&goal| self.route_through(frame, address, goal)))
    }

    fn route_through(&self, ty: TypeId, address: &Address<'a>, goal: Goal) -> Option<Route<'a>> {
        let (types, layout) = (&self.module.types, &self.pointees.layout);
        // An array of no element or of one is C's way to leave its length open.
        let is_open = layout.size(ty) == 0 || matches!(types[ty], Type::Array { len: 1, .. });
        let is_object =
            types.member_count(ty).is_some() && object_type(self.module, &self.body, address.root) == Some(ty);
        Route::find(types, layout, Frame { ty, is_single: is_open || is_object }, &address.offset, goal)
    }

    /// The route of one index, which counts in `unit`.
    fn flat_route(&self, address: &Address<'a>, unit: TypeId) -> Option<Route<'a>> {
        let frame = Frame { ty: unit, is_single: false };
        Route::find(&self.module.types, &self.pointees.layout, frame, &address.offset, Goal::Exact(unit))
    }

    fn operands_for(&mut self, address: &Address<'a>, route: &Route<'a>, anchor: Value) -> List<'a, Value> {
        let mut operands = self.body.arena.collect([address.root]);
        route.write(&mut Arithmetic::new(&mut self.body, &self.module.types, anchor, &address.offset), &mut operands);
        operands
    }

    fn last_index(&self, gep: Value) -> LastIndex {
        let (types, indices) = (&self.module.types, &self.body.operands(gep)[1..]);
        let is_struct_before = |last: usize| {
            let ty = self.body.indexed_type(types, self.body.row(gep).source_type(), &indices[..indices.len() - last]);
            ty.is_some_and(|ty| matches!(types[ty], Type::Struct { .. }))
        };
        match indices.len() {
            0 | 1 => LastIndex::Unbounded,
            _ if is_struct_before(1) => LastIndex::Field,
            3.. if is_struct_before(2) => LastIndex::FieldElement,
            _ => LastIndex::InnerElement,
        }
    }

    /// Joins `gep` to its parent if it only goes on where that stopped, so that the other indices stay as they are.
    fn merge_indices(&mut self, gep: Value, wanted: Option<TypeId>) -> Option<()> {
        let parent = self.parent_of(gep)?;
        let (element, last_index) = (self.result_type(parent), self.last_index(parent));
        // Indices of one type add up in any layout, so these offsets only say how wide the arithmetic is.
        let mut both = Offset::of(&self.module.types, &self.pointees.layout, &self.body, parent)?;
        both.add_gep(&self.module.types, &self.pointees.layout, &self.body, gep)?;
        let mut operands = self.body.arena.collect(self.body.operands(parent).iter().copied());
        let own = self.body.arena.collect(self.body.operands(gep)[1..].iter().copied());
        let (&last, &first) = (operands[1..].last()?, own.first()?);

        let is_same_type = self.body.row(gep).source_type() == element;
        let may_add = match last_index {
            LastIndex::Unbounded => is_same_type,
            LastIndex::FieldElement => {
                self.body.bits(last).is_none() || is_same_type && self.body.bits(first).is_none()
            }
            LastIndex::Field | LastIndex::InnerElement => false,
        };
        let mut flags = self.body.flags(gep) & self.body.flags(parent) & (Flags::IN_BOUNDS | Flags::NSW);
        if !flags.contains(Flags::IN_BOUNDS) || !is_same_type {
            flags = Flags::empty();
        }
        if !is_same_type {
            let offset = self.offset_of(gep).filter(|_| may_add && wanted == Some(element))?;
            self.pointees.layout.is_known(element).then_some(())?;
            let unit = Offset::stride_of(&self.pointees.layout, element)?;
            offset.is_multiple_of(&self.pointees.layout, element).then_some(())?;
            let mut arithmetic = Arithmetic::new(&mut self.body, &self.module.types, gep, &both);
            let steps = arithmetic.count(offset.terms.iter().copied(), unit, offset.constant / unit as i64);
            *operands.last_mut()? = arithmetic.add(steps, last);
        } else {
            if self.body.bits(first) != Some(0) {
                may_add.then_some(())?;
                *operands.last_mut()? =
                    Arithmetic::new(&mut self.body, &self.module.types, gep, &both).add(first, last);
            }
            operands.extend_from_slice(&own[1..]);
        }
        self.respell(gep, self.body.row(parent).source_type(), &operands, flags);
        Some(())
    }

    /// Gives `gep` another spelling, unless it has that one already.
    fn respell(&mut self, gep: Value, source: TypeId, operands: &[Value], flags: Flags) {
        let body = &mut *self.body;
        let number = |index| Some(self.module.types.scalar(body.ty(index))?.signed(body.bits(index)?));
        let is_same =
            |(&old, &new): (&Value, &Value)| old == new || number(old).is_some() && number(old) == number(new);
        let old = body.operands(gep);
        if body.row(gep).source_type() == source && old.len() == operands.len() && old.iter().zip(operands).all(is_same)
        {
            return;
        }
        self.abandoned.extend_from_slice(old);
        let row = Row::new(Op::Gep, body.ty(gep)).with(source).flagged(flags);
        body.rewrite(gep, row, operands);
        if !body.name(gep).is_empty() {
            body.notes_mut(gep).name = b"";
        }
        self.changed = true;
    }
}
