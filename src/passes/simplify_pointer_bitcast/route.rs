//! Index rebuilding: the way through a type that covers a given offset.

use std::ops::Range;

use super::arithmetic::Arithmetic;
use crate::analysis::pointee::{Offset, Term, is_aggregate};
use crate::arena::List;
use crate::ir::{Layout, Type, TypeId, Types, Value};

/// Where a route may end.
#[derive(Clone, Copy)]
pub enum Goal {
    /// At this type.
    Exact(TypeId),
    /// At a scalar or vector of this type's size.
    Loose(TypeId),
    /// At whichever scalar starts there.
    AnyScalar,
}

/// The source type of a `getelementptr`.
#[derive(Clone, Copy)]
pub struct Frame {
    pub ty: TypeId,
    /// Whether there is just one of it, so that the first index is zero.
    pub is_single: bool,
}

/// One index.
#[derive(Clone, Copy)]
struct Step {
    /// The bytes between elements; 0 for an index that must be constant.
    stride: u64,
    /// The number of elements.
    len: u64,
    /// The constant part of the index.
    digit: i64,
}

/// The indices of a `getelementptr`, found but not yet written.
pub struct Route<'a> {
    pub frame: TypeId,
    steps: List<'a, Step>,
    /// The offset's terms, each with the position of the step that takes it.
    terms: List<'a, (usize, Term)>,
    /// The bytes that no step has taken yet.
    rest: i64,
}

const UNPLACED: usize = usize::MAX;

impl<'a> Route<'a> {
    /// The route through `frame` that covers exactly `offset`, and ends at `goal`.
    pub fn find(types: &Types<'_>, layout: &Layout<'_>, frame: Frame, offset: &Offset<'a>, goal: Goal) -> Option<Self> {
        (layout.is_known(frame.ty) || offset.is_zero()).then_some(())?;
        let arena = *offset.terms.allocator();
        let terms = arena.collect(offset.terms.iter().map(|&term| (UNPLACED, term)));
        let mut route = Self { frame: frame.ty, steps: arena.list_for(8), terms, rest: offset.constant };
        let mut ty = frame.ty;
        if frame.is_single {
            route.steps.push(Step { stride: 0, len: 1, digit: 0 });
        } else {
            route.step_over(Offset::stride_of(layout, ty)?, u64::MAX);
        }
        loop {
            let is_goal = match goal {
                Goal::Exact(wanted) => ty == wanted,
                Goal::Loose(wanted) => !is_aggregate(types, ty) && layout.size(ty) == layout.size(wanted),
                Goal::AnyScalar => types.member_count(ty).is_none(),
            };
            if is_goal && route.rest == 0 && route.terms.iter().all(|&(step, _)| step != UNPLACED) {
                return Some(route);
            }
            if let Type::Struct { fields, .. } = types[ty] {
                let field = layout.field_at(ty, fields.len(), u64::try_from(route.rest).ok()?)?;
                route.rest -= layout.field_offset(ty, field) as i64;
                route.steps.push(Step { stride: 0, len: 1, digit: field as i64 });
                ty = fields[field];
            } else {
                let len = types.member_count(ty)?;
                ty = Offset::element_of(types, layout, ty)?;
                let is_outermost = frame.is_single && route.steps.len() == 1;
                let digit = route.step_over(Offset::stride_of(layout, ty)?, len);
                let is_padding = !is_outermost && len > 1 && digit as u64 >= len;
                if is_padding {
                    return None;
                }
            }
        }
    }

    /// Adds a step that takes all that `stride` divides, and returns its digit.
    fn step_over(&mut self, stride: u64, len: u64) -> i64 {
        for (step, term) in &mut self.terms {
            if *step == UNPLACED && term.in_units_of(stride).is_some() {
                *step = self.steps.len();
            }
        }
        let digit = self.rest.div_euclid(stride as i64);
        self.rest = self.rest.rem_euclid(stride as i64);
        self.steps.push(Step { stride, len, digit });
        digit
    }

    /// Whether the route goes into its frame.
    pub fn descends(&self) -> bool {
        self.steps.len() > 1
    }

    /// Computes the indices, and appends them to `indices`.
    pub fn write(&self, arithmetic: &mut Arithmetic<'_, '_, '_>, indices: &mut List<'_, Value>) {
        let mut position = 0;
        for nest in self.steps.chunk_by(|outer, inner| outer.stride > 0 && inner.stride > 0) {
            let end = position + nest.len();
            let carried = self.carried(position..end);
            self.write_together(position..carried, arithmetic, indices);
            (carried..end).for_each(|step| self.write_together(step..step + 1, arithmetic, indices));
            position = end;
        }
    }

    fn terms_of(&self, steps: Range<usize>) -> impl Iterator<Item = Term> + Clone {
        self.terms.iter().filter(move |(step, _)| steps.contains(step)).map(|&(_, term)| term)
    }

    /// The end of those steps through directly nested arrays that are computed together, so that an index that runs
    /// past its array is carried into the one around it. Logical addressing needs that.
    fn carried(&self, nest: Range<usize>) -> usize {
        let is_constant = |step: usize| self.terms_of(step..step + 1).next().is_none();
        let is_known_in_range = |position: usize| {
            let (step, mut terms) = (self.steps[position], self.terms_of(position..position + 1));
            let is_as_found = terms.next().is_some_and(|term| term.scale == step.stride && term.bound <= step.len);
            is_as_found && terms.next().is_none() && step.digit == 0
        };
        let inner = nest.start + 1..nest.end;
        if inner.clone().all(|step| is_constant(step) || is_known_in_range(step)) {
            return inner.start;
        }
        let mut steps = inner.rev().skip_while(|&step| is_constant(step));
        steps.find(|&step| !is_known_in_range(step)).map_or(nest.end, |step| step + 1)
    }

    /// Counts the innermost elements that `range` covers, and splits that number among its steps.
    fn write_together(
        &self,
        range: Range<usize>,
        arithmetic: &mut Arithmetic<'_, '_, '_>,
        indices: &mut List<'_, Value>,
    ) {
        let (outer, last) = (&self.steps[range.start..range.end - 1], self.steps[range.end - 1]);
        if last.stride == 0 {
            return indices.push(arithmetic.index(last.digit));
        }
        let weight = |step: &Step| step.stride / last.stride;
        let constant =
            outer.iter().fold(last.digit, |sum, it| sum.wrapping_add(it.digit.wrapping_mul(weight(it) as i64)));
        let mut count = arithmetic.count(self.terms_of(range), last.stride, constant);
        for step in outer {
            indices.push(arithmetic.quotient(count, weight(step)));
            count = arithmetic.remainder(count, weight(step));
        }
        indices.push(count);
    }
}
