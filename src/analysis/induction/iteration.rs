//! Runs a loop on constants, one iteration at a time.

use super::{Induction, common};
use crate::arena::{List, Map};
use crate::ir::{Block, Op, TypeId, Value};

/// The values of a loop that are constants in one iteration.
pub struct Iteration<'r, 'a> {
    induction: Induction<'r, 'a>,
    counters: &'r [Value],
    known: Map<'a, Value, u64>,
    /// Room for the counters' next values, which must all be read before one is written.
    next: List<'a, (Value, u64)>,
}

impl<'r, 'a> Iteration<'r, 'a> {
    /// The first iteration. Of the header's phis, only `counters` are followed.
    pub fn first(induction: Induction<'r, 'a>, counters: &'r [Value]) -> Self {
        Self::with(induction, counters, |counter| induction.start(counter))
    }

    /// An iteration in which the counters have the values that `value_of` gives.
    pub(super) fn with(
        induction: Induction<'r, 'a>,
        counters: &'r [Value],
        value_of: impl Fn(Value) -> Option<u64>,
    ) -> Self {
        let mut known = induction.body.arena.map();
        known.extend(counters.iter().filter_map(|&counter| Some((counter, value_of(counter)?))));
        Self { induction, counters, known, next: induction.body.arena.list() }
    }

    /// Goes on to the next iteration, and says whether any counter is still known.
    pub fn advance(&mut self) -> bool {
        for &counter in self.counters {
            let bits = common(self.induction.inputs(counter, true).map(|input| self.bits(input)));
            self.next.extend(bits.map(|bits| (counter, bits)));
        }
        self.known.clear();
        self.known.extend(self.next.drain(..));
        !self.known.is_empty()
    }

    /// The bits of `value`, if it is a constant or has been computed.
    pub fn bits(&self, value: Value) -> Option<u64> {
        self.induction.body.bits(value).or_else(|| self.known.get(&value).copied())
    }

    /// Works out `inst`, which is no counter, from what has been computed before. Says whether it is a constant.
    pub fn compute(&mut self, inst: Value) -> bool {
        self.fold(inst).map(|bits| self.known.insert(inst, bits)).is_some()
    }

    fn fold(&self, inst: Value) -> Option<u64> {
        let Induction { body, target, .. } = self.induction;
        let (row, operands) = (body.row(inst), body.operands(inst));
        let operand = |index: usize| self.bits(operands[index]);
        let is_either = |bits| operand(0) == Some(bits) || operand(1) == Some(bits);
        match row.op {
            Op::Phi => common((0..operands.len()).map(operand)),
            Op::Select => operand(if operand(0)? != 0 { 1 } else { 2 }),
            Op::And if is_either(0) => Some(0),
            Op::Or if row.ty == TypeId::I1 && is_either(1) => Some(1),
            Op::Dx | Op::Call => {
                let (math, mut bits) = (target.effects.math(body, inst)?, [0; 3]);
                let arguments = bits.get_mut(..body.call_arguments(inst).len())?;
                for (index, argument) in arguments.iter_mut().enumerate() {
                    *argument = operand(index)?;
                }
                (body.ty(*operands.first()?) == row.ty).then_some(())?;
                Some(math.fold(target.exact_type(row.ty)?, arguments)?[0])
            }
            op if op.is_cast() => target.fold(row, body.ty(operands[0]), [operand(0)?, 0]),
            op if op.is_binary() || matches!(op, Op::ICmp | Op::FCmp) => {
                target.fold(row, body.ty(operands[0]), [operand(0)?, operand(1)?])
            }
            _ => None,
        }
    }

    /// The constant that the branch or switch of `block` tests, and where that leads.
    pub fn decision(&self, block: Block) -> Option<(u64, Block)> {
        let (body, terminator) = (self.induction.body, self.induction.body.terminator(block));
        let bits = self.bits(*body.operands(terminator).first()?)?;
        let position = match body.op(terminator) {
            Op::Br => usize::from(bits == 0),
            Op::Switch => {
                let case = body.operands(terminator)[1..].iter().position(|&case| body.bits(case) == Some(bits));
                case.map_or(0, |case| case + 1)
            }
            _ => return None,
        };
        Some((bits, body.targets(terminator)[position]))
    }
}
