//! `correlated-propagation`: replaces what branches and value ranges decide.

use super::changes::Changes;
use super::function::{Context, Function};
use super::list::PassId;
use super::simplify::changes_by_phis;
use super::simplifycfg::{self, Verdict};
use crate::analysis::{Cfg, Dominators, Place, Range, Ranges, Survey};
use crate::arena::List;
use crate::ir::{Block, Body, Op, Table, TypeId, Value};

/// A change that has been decided on. They wait until the end, so that the analysis sees one state of the code.
enum Edit {
    /// The instruction's result is this.
    Replace(Value, Known),
    /// This operand of the instruction is this.
    Operand(Value, usize, Known),
}

#[derive(Clone, Copy, PartialEq)]
enum Known {
    Number(u64),
    Same(Value),
}

pub fn run(function: &mut Function<'_, '_>) -> Changes {
    let body = &*function.body;
    if body.block_count() == 1 && [Op::ICmp, Op::FpToUi, Op::FpToSi].iter().all(|&op| body.rows_of(op).next().is_none())
    {
        return Changes::empty();
    }
    let (edits, verdicts) = find(function);
    apply(function.body, &edits);
    let body = &*function.body;
    let phi_of = |edit: &Edit| match *edit {
        Edit::Operand(inst, _, Known::Number(_)) if body.op(inst) == Op::Phi => Some(inst),
        _ => None,
    };
    let changes = match edits.iter().all(|edit| phi_of(edit).is_some()) {
        _ if edits.is_empty() => Changes::empty(),
        true => changes_by_phis(body, edits.iter().filter_map(phi_of)) | Changes::USES,
        false => Changes::CODE,
    };
    changes | Changes::CODE.when(simplifycfg::prune_edges(function, &verdicts))
}

fn find<'a>(function: &mut Function<'_, 'a>) -> (List<'a, Edit>, List<'a, Verdict<'a>>) {
    let (cfg, dominators) = (function.cfg(), function.dominators());
    let (context, body) = (function.context, &*function.body);
    let survey = &Survey::of(&function.target, body, cfg);
    let ranges = Ranges::of(&function.target, body, cfg, dominators, survey);
    let mut finder = Finder { context, body, cfg, dominators, survey, ranges, parents: None, edits: body.arena.list() };
    let mut verdicts = body.arena.list();
    for &(block, inst) in &survey.insts {
        match body.op(inst) {
            Op::Phi => finder.visit_phi(inst, block),
            Op::Switch => verdicts.extend(finder.visit_switch(inst, block)),
            Op::Call => finder.ranges.step_over(inst, block),
            Op::ICmp | Op::FCmp | Op::Select | Op::FpToUi | Op::FpToSi => finder.visit(inst, block),
            _ => finder.visit_flags(inst, block),
        }
    }
    if finder.ranges.has_pointer_tests() {
        finder.visit_accesses();
    }
    (finder.edits, verdicts)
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
    context: &'r Context<'r, 'a>,
    body: &'r Body<'a>,
    cfg: &'r Cfg<'a>,
    dominators: &'r Dominators<'a>,
    survey: &'r Survey<'a>,
    ranges: Ranges<'r, 'a>,
    /// The block of each instruction, once a phi has needed that.
    parents: Option<Table<'a, Value, Block>>,
    edits: List<'a, Edit>,
}

impl<'a> Finder<'_, 'a> {
    fn visit(&mut self, inst: Value, block: Block) {
        let (body, place) = (self.body, Place::In(block));
        let edit = match body.op(inst) {
            Op::ICmp | Op::FCmp if body.ty(inst) == TypeId::I1 => {
                self.ranges.answer(inst, block).map(|truth| Edit::Replace(inst, Known::Number(truth.into())))
            }
            // A comparison in this block has just been asked about. If it is decided, the next run finds it constant.
            Op::Select if !self.is_compared_in(body.operand(inst, 0), block) => {
                self.chosen_arm(inst, place).map(|arm| Edit::Replace(inst, Known::Same(arm)))
            }
            Op::FpToUi | Op::FpToSi => {
                self.ranges.unguarded_input(inst, place).map(|input| Edit::Operand(inst, 0, Known::Same(input)))
            }
            _ => None,
        };
        self.edits.extend(edit);
    }

    fn is_compared_in(&self, condition: Value, block: Block) -> bool {
        matches!(self.body.op(condition), Op::ICmp | Op::FCmp) && self.survey.blocks[condition] == block
    }

    /// Replaces the `i1` operands that a branch on the way here has tested.
    #[inline]
    fn visit_flags(&mut self, inst: Value, block: Block) {
        for (index, &operand) in self.body.operands(inst).iter().enumerate() {
            if self.body.ty(operand) == TypeId::I1
                && let Some(truth) = self.ranges.fact_at(operand, Place::In(block)).and_then(Range::single)
            {
                self.edits.push(Edit::Operand(inst, index, Known::Number(truth)));
            }
        }
    }

    /// Replaces the addresses of loads and stores that a branch has found to be constants.
    fn visit_accesses(&mut self) {
        let body = self.body;
        self.ranges.leave_block();
        for &block in self.cfg.order() {
            for &access in body.insts(block).iter().filter(|&&inst| matches!(body.op(inst), Op::Load | Op::Store)) {
                let known = self.ranges.constant_pointer(body.operand(access, 0), Place::In(block));
                self.edits.extend(known.map(|known| Edit::Operand(access, 0, Known::Same(known))));
            }
        }
    }

    fn chosen_arm(&mut self, select: Value, place: Place) -> Option<Value> {
        let [condition, if_true, if_false] = self.body.first_operands(select);
        let truth = self.ranges.constant(condition, place)?;
        Some(if truth != 0 { if_true } else { if_false }).filter(|&arm| !self.body.is_undefined(arm))
    }

    fn visit_phi(&mut self, phi: Value, block: Block) {
        let (body, is_float) = (self.body, self.body.ty(phi).is_float());
        // No fact speaks of a float, and `instcombine` has seen to the phis that need none.
        if is_float
            && self.context.pass.has(PassId::InstCombine)
            && body.operands(phi).iter().all(|&input| body.op(input) != Op::Select)
        {
            return;
        }
        // Inputs that agree already must not be told apart by what their edges know.
        let is_uniform = body.operands(phi).windows(2).all(|pair| pair[0] == pair[1]);
        let (mut common, mut agrees, mut has_undef) = (None, true, false);
        for (index, (from, input)) in body.incoming(phi).enumerate() {
            let is_reachable = self.cfg.is_reachable(from);
            let known =
                if is_reachable && !is_uniform { self.input_on_edge(input, Place::Edge(from, block)) } else { None };
            self.edits.extend(known.map(|known| Edit::Operand(phi, index, known)));
            let now = match known.unwrap_or(Known::Same(input)) {
                Known::Same(value) => body.bits(value).map_or(Known::Same(value), Known::Number),
                number => number,
            };
            match now {
                _ if !is_reachable => agrees = false,
                Known::Same(value) if body.is_undefined(value) => has_undef = true,
                _ => agrees &= now == Known::Same(phi) || *common.get_or_insert(now) == now,
            }
        }
        if let Some(known) = common.filter(|&known| agrees && (!has_undef || self.can_stand_for_undef(known, block))) {
            self.edits.push(Edit::Replace(phi, known));
        }
    }

    /// Whether `known` is there on the ways into `block` that bring `undef`, and is no worse than that.
    fn can_stand_for_undef(&mut self, known: Known, block: Block) -> bool {
        let (body, Known::Same(value)) = (self.body, known) else { return true };
        // `instcombine` has this rule too. Beside it, the scan for `parents` would be wasted.
        !self.context.platform.has_poison
            && !self.context.pass.has(PassId::InstCombine)
            && self.parents.get_or_insert_with(|| body.parent_blocks())[value]
                .some()
                .is_none_or(|home| home != block && self.dominators.dominates(home, block))
    }

    /// Something simpler that `input` is equal to on `edge`.
    #[inline]
    fn input_on_edge(&mut self, input: Value, edge: Place) -> Option<Known> {
        let (body, op) = (self.body, self.body.op(input));
        if body.is_constant(input) {
            return None;
        }
        if body.ty(input).scalar().is_none() {
            // Only a whole object will do: a pointer may be equal to the end of one, and still lead into the next.
            let known =
                self.ranges.constant_pointer(input, edge).filter(|&it| matches!(body.op(it), Op::Global | Op::Zero));
            return known.or_else(|| (op == Op::Select).then(|| self.arm_on_edge(input, edge))?).map(Known::Same);
        }
        let follows_a_fact = || {
            (op.is_integer_binary() || op.is_cast() || op == Op::ICmp) && self.ranges.has_facts(body.operand(input, 0))
        };
        let range = if follows_a_fact() { self.ranges.at(input, edge) } else { self.ranges.fact_at(input, edge) };
        match range.and_then(Range::single) {
            Some(bits) => Some(Known::Number(bits)),
            None if op == Op::Select => self.arm_on_edge(input, edge).map(Known::Same),
            None => None,
        }
    }

    /// The arm that `select` has taken, if `edge` decides its condition or rules out its other arm.
    fn arm_on_edge(&mut self, select: Value, edge: Place) -> Option<Value> {
        let (body, fact) = (self.body, self.ranges.fact_at(select, edge));
        let [_, if_true, if_false] = body.first_operands(select);
        let is_ruled_out = |arm| {
            matches!(body.op(arm), Op::Scalar | Op::Zero) && fact.is_some_and(|fact| !fact.contains(body.detail(arm).0))
        };
        let other_arm = if is_ruled_out(if_false) { Some(if_true) } else { is_ruled_out(if_true).then_some(if_false) };
        self.chosen_arm(select, edge).or(other_arm)
    }

    fn visit_switch(&mut self, switch: Value, block: Block) -> Option<Verdict<'a>> {
        let body = self.body;
        let (&selector, cases) = body.operands(switch).split_first()?;
        let (range, ways) = (self.ranges.at(selector, Place::In(block))?, self.ranges.on_each_way(selector, block));
        let is_possible = |number| {
            range.contains(number) && ways.as_ref().is_none_or(|ways| ways.iter().any(|way| way.contains(number)))
        };
        let mut dead_cases = body.arena.collect(cases.iter().copied().filter(|&it| !is_possible(body.detail(it).0)));
        dead_cases.sort_unstable();
        (range.single().is_some() || !dead_cases.is_empty()).then(|| Verdict {
            block,
            range,
            dead_cases: dead_cases.leak(),
        })
    }
}
