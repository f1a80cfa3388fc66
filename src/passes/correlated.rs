//! `correlated-propagation`: replaces what branches and value ranges decide.

use super::function::Function;
use super::simplifycfg::{self, Verdict};
use crate::analysis::{Place, Range, Ranges};
use crate::arena::List;
use crate::ir::{Block, Body, Op, TypeId, Value};

/// A change that has been decided on. They wait until the end, so that the analysis sees one state of the code.
enum Edit {
    /// The instruction's result is this.
    Replace(Value, Known),
    /// This operand of the instruction is this.
    Operand(Value, usize, Known),
}

#[derive(Clone, Copy)]
enum Known {
    Number(u64),
    Same(Value),
}

pub fn run(function: &mut Function<'_, '_>) -> bool {
    let body = &*function.body;
    if body.block_count() == 1 && body.rows_of(Op::ICmp).next().is_none() {
        return false;
    }
    let (cfg, dominators, target) = (function.cfg(), function.dominators(), function.target);
    let body = &*function.body;
    let mut finder = Finder { ranges: Ranges::of(&target, body, cfg, dominators), body, edits: body.arena.list() };
    let mut verdicts = body.arena.list();
    for &block in cfg.order() {
        for &inst in body.insts(block) {
            match body.op(inst) {
                Op::Phi => finder.visit_phi(inst, block, |from| cfg.is_reachable(from)),
                Op::ICmp | Op::FCmp | Op::Select | Op::Load | Op::Store | Op::Br => finder.visit(inst, block),
                Op::And | Op::Or | Op::Xor | Op::ZExt | Op::SExt | Op::UiToFp => finder.visit_flags(inst, block),
                Op::Switch => verdicts.extend(finder.visit_switch(inst, block)),
                _ => {}
            }
        }
    }
    let Finder { edits, ranges, .. } = finder;
    drop(ranges);
    apply(function.body, &edits);
    simplifycfg::prune_edges(function, &verdicts) || !edits.is_empty()
}

fn apply(body: &mut Body<'_>, edits: &[Edit]) {
    let body = &mut body.edit();
    let value_of = |body: &mut Body<'_>, known, like: Value| match (known, body.ty(like)) {
        (Known::Number(bits), ty) => body.scalar(ty, bits),
        (Known::Same(value), _) => value,
    };
    for edit in edits {
        match *edit {
            Edit::Operand(inst, index, known) => {
                let old = body.operand(inst, index);
                body.operands_mut(inst)[index] = value_of(body, known, old);
            }
            Edit::Replace(inst, known) => {
                let new = value_of(body, known, inst);
                body.replace(inst, new);
            }
        }
    }
}

struct Finder<'r, 'a> {
    ranges: Ranges<'r, 'a>,
    body: &'r Body<'a>,
    edits: List<'a, Edit>,
}

impl Finder<'_, '_> {
    fn visit(&mut self, inst: Value, block: Block) {
        let (body, place) = (self.body, Place::In(block));
        let edit = match (body.op(inst), body.operands(inst)) {
            (Op::ICmp | Op::FCmp, _) if body.ty(inst) == TypeId::I1 => {
                self.ranges.answer(body, inst, block).map(|truth| Edit::Replace(inst, Known::Number(truth.into())))
            }
            (Op::Select, _) => self.chosen_arm(inst, place).map(|arm| Edit::Replace(inst, Known::Same(arm))),
            (Op::Load | Op::Store, &[pointer, ..]) => {
                self.ranges.constant_pointer(pointer, place).map(|known| Edit::Operand(inst, 0, Known::Same(known)))
            }
            (Op::Br, &[condition]) => self.tested(condition, place).map(|known| Edit::Operand(inst, 0, known)),
            _ => None,
        };
        self.edits.extend(edit);
    }

    /// Replaces the `i1` operands that a branch on the way here has tested.
    #[inline]
    fn visit_flags(&mut self, inst: Value, block: Block) {
        for (index, &operand) in self.body.operands(inst).iter().enumerate() {
            if self.body.ty(operand) == TypeId::I1 {
                let edit = self.tested(operand, Place::In(block)).map(|known| Edit::Operand(inst, index, known));
                self.edits.extend(edit);
            }
        }
    }

    fn tested(&self, value: Value, place: Place) -> Option<Known> {
        self.ranges.fact_at(value, place)?.single().map(Known::Number)
    }

    fn chosen_arm(&mut self, select: Value, place: Place) -> Option<Value> {
        let [condition, if_true, if_false] = self.body.first_operands(select);
        let truth = self.ranges.constant(self.body, condition, place)?;
        Some(if truth != 0 { if_true } else { if_false }).filter(|&arm| !self.body.is_undefined(arm))
    }

    fn visit_phi(&mut self, phi: Value, block: Block, is_reachable: impl Fn(Block) -> bool) {
        let body = self.body;
        let (mut common, mut agrees) = (None, true);
        for (index, (from, input)) in body.incoming(phi).enumerate() {
            let known = if is_reachable(from) { self.input_on_edge(input, Place::Edge(from, block)) } else { None };
            self.edits.extend(known.map(|known| Edit::Operand(phi, index, known)));
            let now = match known.unwrap_or(Known::Same(input)) {
                Known::Same(value) => body.bits(value).ok_or(value),
                Known::Number(bits) => Ok(bits),
            };
            agrees &= is_reachable(from) && (now == Err(phi) || *common.get_or_insert(now) == now);
        }
        match common.filter(|_| agrees) {
            Some(Ok(bits)) => self.edits.push(Edit::Replace(phi, Known::Number(bits))),
            Some(Err(value)) if !body.is_undefined(value) => self.edits.push(Edit::Replace(phi, Known::Same(value))),
            _ => {}
        }
    }

    /// Something simpler that `input` is equal to on `edge`.
    fn input_on_edge(&mut self, input: Value, edge: Place) -> Option<Known> {
        let body = self.body;
        if body.ty(input).is_float() && body.op(input) != Op::Select || body.is_constant(input) {
            return None;
        }
        let fact = self.ranges.fact_at(input, edge);
        if let Some(bits) = fact.and_then(Range::single).filter(|_| body.ty(input).scalar().is_some()) {
            return Some(Known::Number(bits));
        }
        if body.op(input) != Op::Select {
            return None;
        }
        let [_, if_true, if_false] = body.first_operands(input);
        let is_ruled_out = |arm| {
            matches!(body.op(arm), Op::Scalar | Op::Zero) && fact.is_some_and(|fact| !fact.contains(body.detail(arm).0))
        };
        let other_arm = if is_ruled_out(if_false) { Some(if_true) } else { is_ruled_out(if_true).then_some(if_false) };
        self.chosen_arm(input, edge).or(other_arm).map(Known::Same)
    }

    fn visit_switch(&mut self, switch: Value, block: Block) -> Option<Verdict> {
        let body = self.body;
        let range = self.ranges.at(body, body.operand(switch, 0), Place::In(block))?;
        let is_possible = |&case: &Value| range.contains(body.detail(case).0);
        (range.single().is_some() || !body.operands(switch)[1..].iter().all(is_possible))
            .then_some(Verdict { block, range })
    }
}
