//! Bounds on floats, which show that a conversion to an integer cannot overflow.
//!
//! DXBC's `ftoi` and `ftou` clamp, and take NaN to zero. DXIL's casts do neither, so the converter guards each:
//!
//! ```text
//! %raised = FMax(%x, -2^31)      %int = fptosi %raised
//! %over = fcmp oge %x, 2^31      %nan = fcmp uno %x, %x       and a select on each
//! ```
//!
//! Where `%x` is `saturate(y) * 255`, none of that can matter. GPUs round in several ways and may reassociate, so each
//! step widens the bounds by far more than its error. The fast-math flags are not trusted to rule out NaN.

use super::{Place, Ranges};
use crate::ir::{DxOp, Math, Op, Predicate, Scalar, TypeId, Value};
use crate::semantics;

/// How many operations are looked at for one question.
const MAX_VISITS: u32 = 24;

/// The share of its size by which a bound moves outward in each inexact step.
const SLACK: f64 = 1.0 / 1024.0;

/// Arithmetic is followed only on numbers below this, so that no result can be infinite.
const MAX_MAGNITUDE: f64 = 1e18;

/// The least magnitude at which a float no longer fits a signed 32-bit integer.
const OVERFLOW: f64 = 2_147_483_648.0;

/// A float lies from `low` to `high`, unless it is NaN.
#[derive(Clone, Copy)]
struct Bounds {
    low: f64,
    high: f64,
    may_be_nan: bool,
}

impl Bounds {
    const ANY: Self = Self { low: f64::NEG_INFINITY, high: f64::INFINITY, may_be_nan: true };

    fn between(low: f64, high: f64) -> Self {
        Self { low, high, may_be_nan: false }
    }

    fn union(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
            may_be_nan: self.may_be_nan | other.may_be_nan,
        }
    }

    fn negated(self) -> Self {
        Self { low: -self.high, high: -self.low, ..self }
    }

    fn widened(self) -> Self {
        Self { low: self.low - self.low.abs() * SLACK, high: self.high + self.high.abs() * SLACK, ..self }
    }

    fn is_moderate(self) -> bool {
        -MAX_MAGNITUDE < self.low && self.high < MAX_MAGNITUDE
    }

    /// The bounds of an operation that is at its least and greatest where its operands are.
    fn combine(self, other: Self, operation: fn(f64, f64) -> f64) -> Self {
        if !self.is_moderate() || !other.is_moderate() {
            return Self::ANY;
        }
        let (left, right) = (self.widened(), other.widened());
        let corners = [(left.low, right.low), (left.low, right.high), (left.high, right.low), (left.high, right.high)];
        let [first, rest @ ..] = corners.map(|(a, b)| Self::between(operation(a, b), operation(a, b)));
        Self { may_be_nan: self.may_be_nan | other.may_be_nan, ..rest.into_iter().fold(first, Self::union) }
    }

    /// The bounds of the greater of two floats. One that is NaN loses if `is_precise`, and else may win.
    fn greater(self, other: Self, is_precise: bool) -> Self {
        let floor = |it: Self| if it.may_be_nan { f64::NEG_INFINITY } else { it.low };
        let low = floor(self).max(floor(other)).max(self.low.min(other.low));
        let may_be_nan =
            if is_precise { self.may_be_nan & other.may_be_nan } else { self.may_be_nan | other.may_be_nan };
        Self { low, high: self.high.max(other.high), may_be_nan }
    }
}

impl Ranges<'_, '_> {
    /// The answer of `value predicate other`, if that is a guard's test for NaN or overflow, and always the same.
    #[inline]
    pub(super) fn float_guard(
        &mut self,
        value: Value,
        predicate: Predicate,
        other: Value,
        place: Place,
    ) -> Option<bool> {
        let limit = match predicate {
            Predicate::F_UNO if value == other => None,
            Predicate::F_OGE => Some(self.as_float(other).filter(|&limit| limit >= OVERFLOW)?),
            _ => return None,
        };
        let bounds = self.bounds(value, place, &mut { MAX_VISITS });
        limit.map_or(!bounds.may_be_nan, |limit| bounds.high < limit).then_some(false)
    }

    /// What the conversion `cast` to an integer may take in place of its operand, if that is raised to a lower bound
    /// for no gain.
    pub fn unguarded_input(&mut self, cast: Value, place: Place) -> Option<Value> {
        let (body, raised) = (self.body, self.body.operand(cast, 0));
        (self.target.effects.math(body, raised)? == Math::MaxNum).then_some(())?;
        let &[input, floor] = body.call_arguments(raised) else { return None };
        let floor = self.as_float(floor).filter(|&floor| floor == 0.0 || floor <= -OVERFLOW)?;
        let bounds = self.bounds(input, place, &mut { MAX_VISITS });
        // The conversion cuts toward zero, so all above -1 gives what 0 does.
        (!bounds.may_be_nan && bounds.low > floor - 1.0).then_some(input)
    }

    fn as_float(&self, value: Value) -> Option<f64> {
        let bits = self.body.bits(value).filter(|_| self.body.ty(value) == TypeId::F32)?;
        Some(semantics::to_f64(Scalar::Float, bits)).filter(|number| !number.is_nan())
    }

    fn bounds(&mut self, value: Value, place: Place, visits_left: &mut u32) -> Bounds {
        if let Some(number) = self.as_float(value) {
            return Bounds::between(number, number);
        }
        if *visits_left == 0 || self.body.ty(value) != TypeId::F32 || !self.body.is_instruction(value) {
            return Bounds::ANY;
        }
        *visits_left -= 1;
        self.derive_bounds(value, place, visits_left).unwrap_or(Bounds::ANY)
    }

    fn derive_bounds(&mut self, value: Value, place: Place, visits_left: &mut u32) -> Option<Bounds> {
        let (body, target, op) = (self.body, self.target, self.body.op(value));
        match op {
            Op::UiToFp | Op::SiToFp => {
                let range = self.at(body.operand(value, 0), place)?;
                let ((low, high), (signed_low, signed_high)) = (range.unsigned(), range.signed());
                let ends =
                    if op == Op::UiToFp { [low as f64, high as f64] } else { [signed_low as f64, signed_high as f64] };
                return Some(Bounds::between(ends[0], ends[1]).widened());
            }
            Op::Phi => {
                let home =
                    self.survey.blocks[value].some().filter(|_| body.operands(value).len() <= MAX_VISITS as usize)?;
                let inputs = body.incoming(value);
                return inputs
                    .map(|(from, it)| self.bounds(it, Place::Edge(from, home), visits_left))
                    .reduce(Bounds::union);
            }
            _ => {}
        }
        let mut operand = |index| self.bounds(body.operand(value, index), place, visits_left);
        let (sum, product) = (|a: f64, b: f64| a + b, |a: f64, b: f64| a * b);
        let periodic =
            |input: Bounds, low| Bounds { low, high: 1.0, may_be_nan: input.may_be_nan || !input.is_moderate() };
        let kinds = &target.module.metadata.kinds;
        let is_precise = || body.attachments(value).iter().any(|it| kinds[it.kind] == b"dx.precise");
        Some(match op {
            Op::Select => operand(1).union(operand(2)),
            Op::FNeg => operand(0).negated(),
            Op::FAdd => operand(0).combine(operand(1), sum),
            Op::FSub => operand(0).combine(operand(1).negated(), sum),
            Op::FMul => operand(0).combine(operand(1), product),
            Op::FDiv => {
                let divisor = Some(operand(1)).filter(|it| it.low.max(-it.high) > 1.0 / MAX_MAGNITUDE)?;
                operand(0).combine(divisor, |a, b| a / b)
            }
            _ if body.dx_op(value) == Some(DxOp::FRC) => periodic(operand(0), 0.0),
            _ => match target.effects.math(body, value)? {
                Math::Saturate => Bounds::between(0.0, 1.0),
                Math::Sin | Math::Cos => periodic(operand(0), -1.0).widened(),
                Math::FMulAdd | Math::Fma => operand(0).combine(operand(1), product).combine(operand(2), sum),
                Math::MaxNum => operand(0).greater(operand(1), is_precise()),
                Math::MinNum => operand(0).negated().greater(operand(1).negated(), is_precise()).negated(),
                Math::FAbs => {
                    let input = operand(0);
                    Bounds { low: 0.0, high: input.high.max(-input.low), ..input }
                }
                Math::Floor | Math::Ceil | Math::Trunc | Math::Round | Math::RoundEven => {
                    let input = operand(0);
                    Bounds { low: input.low.floor(), high: input.high.ceil(), ..input }
                }
                _ => return None,
            },
        })
    }
}
