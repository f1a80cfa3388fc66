//! Constant vectors: folding lane by lane, and building them.
//!
//! The rules for integers serve vectors as they stand, because a vector whose lanes are all one number, a *splat*,
//! counts as that number.

use super::Simplifier;
use crate::ir::{Op, Row, Type, TypeId, Value};
use crate::semantics;

/// Longer vectors are left alone.
const MAX_LANES: u32 = 64;

impl Simplifier<'_, '_> {
    /// The type and the number of the lanes of `ty`, if it is a short vector of numbers.
    #[inline]
    pub(super) fn lanes_of(&self, ty: TypeId) -> Option<(TypeId, u32)> {
        match self.context.module.types[ty] {
            Type::Vector { element, len } if len <= MAX_LANES && element.scalar().is_some() => Some((element, len)),
            _ => None,
        }
    }

    /// The bits of `value`, if it is a number or a splat of one.
    #[inline]
    pub(super) fn splat_bits(&self, value: Value) -> Option<u64> {
        match self.body.op(value) {
            Op::Scalar => self.body.bits(value),
            Op::Zero | Op::Aggregate => {
                self.lanes_of(self.body.ty(value))?;
                self.lane_bits(value, 0).filter(|_| self.body.operands(value).windows(2).all(|pair| pair[0] == pair[1]))
            }
            _ => None,
        }
    }

    /// The bits in one lane of a constant. A scalar stands for every lane.
    fn lane_bits(&self, constant: Value, lane: u32) -> Option<u64> {
        match self.body.op(constant) {
            Op::Zero => Some(0),
            Op::Aggregate => self.body.bits(*self.body.operands(constant).get(lane as usize)?),
            _ => self.body.bits(constant),
        }
    }

    /// The vector of type `ty` with these constant lanes.
    pub(super) fn vector_of(&mut self, ty: TypeId, lanes: &[Value]) -> Value {
        match *lanes {
            // LLVM has one spelling for each of these, which readers give back.
            _ if lanes.iter().all(|&lane| self.body.bits(lane) == Some(0)) => {
                self.body.constant(Row::new(Op::Zero, ty), &[])
            }
            [first, ..] if self.body.is_undefined(first) && lanes.iter().all(|&lane| lane == first) => {
                let op = self.body.op(first);
                self.body.constant(Row::new(op, ty), &[])
            }
            _ => self.body.constant(Row::new(Op::Aggregate, ty), lanes),
        }
    }

    /// The result of arithmetic, a cast, a comparison or a select on constant vectors.
    pub(super) fn fold_lanes(&mut self, inst: Value) -> Option<Value> {
        let (row, arena, types) = (self.body.row(inst), self.body.arena, &self.context.module.types);
        let ((element, len), arguments) = (self.lanes_of(row.ty)?, self.body.call_arguments(inst));
        let (from, _) = self.lanes_of(self.body.ty(*arguments.first()?)).filter(|&(_, own)| own == len)?;
        arguments.iter().all(|&argument| self.body.is_constant(argument)).then_some(())?;
        let (arguments, mut lanes, mut bits) = (arena.copy(arguments), arena.list(), arena.list());
        for lane in 0..len {
            bits.clear();
            for &argument in arguments {
                bits.push(self.lane_bits(argument, lane)?);
            }
            lanes.push(match (row.op, &bits[..]) {
                (Op::Dx | Op::Call, _) => self.math(inst)?.fold(self.target.exact_type(from)?, &bits)?[0],
                (Op::Select, &[condition, if_true, if_false]) => {
                    if condition != 0 {
                        if_true
                    } else {
                        if_false
                    }
                }
                (Op::FNeg, &[a]) => semantics::negate(types.scalar(from)?, a),
                _ => {
                    self.target.fold(Row { ty: element, ..row }, from, [bits[0], bits.get(1).copied().unwrap_or(0)])?
                }
            });
        }
        let lanes = arena.collect(lanes.iter().map(|&bits| self.body.scalar(element, bits)));
        Some(self.vector_of(row.ty, &lanes))
    }

    /// A constant put into a constant vector.
    pub(super) fn insert_element(&mut self, inst: Value) -> Option<Value> {
        let ([vector, element, index], ty) = (self.body.first_operands(inst), self.body.ty(inst));
        let ((_, len), index) = (self.lanes_of(ty)?, self.body.bits(index)?);
        (self.body.is_constant(vector) && self.body.op(element) == Op::Scalar && index < len.into()).then_some(())?;
        self.gather(ty, |lane| Some(if lane == index { (element, None) } else { (vector, Some(lane)) }))
    }

    /// A shuffle of constants, or one that leaves its first operand as it is.
    pub(super) fn shuffle(&mut self, inst: Value) -> Option<Value> {
        let ([first, second, mask], ty) = (self.body.first_operands(inst), self.body.ty(inst));
        let ((_, len), (_, source_len)) = (self.lanes_of(ty)?, self.lanes_of(self.body.ty(first))?);
        let picks = self.body.arena.collect((0..len).map(|lane| self.lane_bits(mask, lane)));
        if len == source_len && (0..).zip(&picks).all(|(lane, &pick)| pick == Some(lane)) {
            return Some(first);
        }
        self.gather(ty, |lane| {
            let pick = picks[lane as usize]?;
            Some(pick.checked_sub(source_len.into()).map_or((first, Some(pick)), |lane| (second, Some(lane))))
        })
    }

    /// The vector of type `ty` whose lanes are what `source` names: a constant, or a lane of one.
    fn gather(&mut self, ty: TypeId, source: impl Fn(u64) -> Option<(Value, Option<u64>)>) -> Option<Value> {
        let mut lanes = self.body.arena.list();
        for lane in 0..self.lanes_of(ty)?.1 {
            lanes.push(match source(lane.into())? {
                (vector, Some(lane)) => self.body.constant_member(&self.context.module.types, vector, lane)?,
                (number, None) => number,
            });
        }
        Some(self.vector_of(ty, &lanes))
    }
}
