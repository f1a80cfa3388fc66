//! How large a loop would be, once it is unrolled and its constants are folded.

use super::FREE_TRIPS;
use crate::analysis::{Induction, Iteration, TripCount};
use crate::arena::List;
use crate::ir::{Block, Op, Type, Value};

/// For each instruction of the budget, how many may be copied only to be folded away.
const COPIES_PER_BUDGET: usize = 16;

pub struct Estimate<'a> {
    pub size_before: usize,
    pub size: usize,
    /// See [`Plan::decisions`](super::Plan::decisions).
    pub decisions: List<'a, Option<Block>>,
}

/// The edges that may be taken into a block in one iteration.
#[derive(Clone, Copy, Default)]
struct Entries {
    count: usize,
    /// Whether the last of them is a plain jump.
    is_jump: bool,
}

/// Runs the loop on constants, and counts what is left. Gives up once it has grown by more than `budget`.
///
/// `is_promotable` accepts the stack slots that will go if this loop's indices into them are constants. Debug info does
/// not count, so that it does not change the code.
pub fn estimate<'a>(
    induction: Induction<'_, 'a>,
    trips: TripCount,
    budget: usize,
    is_promotable: &dyn Fn(Value) -> bool,
) -> Option<Estimate<'a>> {
    let Induction { body, cfg, loops, target, id, .. } = induction;
    let code = |block| body.insts(block).iter().copied().filter(|&inst| !target.module.is_debug_inst(body, inst));
    let mut blocks = body.arena.collect(loops.members(id).iter().copied());
    let size_before: usize = blocks.iter().map(|&block| code(block).count()).sum();
    let exit_inputs: usize = loops.exits(body, id).map(|(_, to)| body.phis(to).len()).sum();
    if trips.count * (size_before + exit_inputs) > FREE_TRIPS * size_before + COPIES_PER_BUDGET * budget {
        return None;
    }
    let on_every_way = blocks.iter().copied().filter(|&block| induction.is_on_every_way(block));
    let least = on_every_way.flat_map(code).filter(|&inst| never_folds(induction, inst)).count() * (trips.count - 1);
    if least > size_before + budget {
        return None;
    }
    blocks.sort_unstable_by_key(|&block| cfg.rank(block));

    let header = induction.header();
    let mut iteration = Iteration::first(induction, body.phis(header));
    let (mut size, mut decisions) = (0, body.arena.list_for(trips.count));
    // The instructions that go with the promotable slots, and whether those do go.
    let (mut on_slots, mut are_slots_promoted) = (0, true);
    let mut entries = body.arena.map();
    let ways_in = cfg.predecessors(header).iter().filter(|&&from| !induction.contains(from));
    let is_jump = ways_in.clone().all(|&from| body.successors(from).len() == 1);
    entries.insert(header, Entries { count: ways_in.count(), is_jump });
    for count in 1..=trips.count {
        for &block in &blocks {
            let entered = entries.remove(&block).unwrap_or_default();
            let is_join = entered.count > 1
                || block != header && loops.innermost(block).is_some_and(|it| loops[it].header == block);
            let mut left = 0;
            for inst in code(block) {
                let is_phi = body.op(inst) == Op::Phi;
                let is_constant = !(is_phi && block == header) && iteration.compute(inst);
                match array_access(induction, &iteration, inst).filter(|_| entered.count > 0) {
                    Some((array, is_fixed)) if body.op(array) == Op::Alloca && is_promotable(array) => {
                        on_slots += 1;
                        are_slots_promoted &= is_fixed;
                    }
                    Some((array, true)) if body.op(array) == Op::Global && folds_on_global(induction, inst, array) => {}
                    _ => left += usize::from(!is_constant && (is_join || !is_phi)),
                }
            }
            if entered.count == 0 {
                continue;
            }
            // A block that only one jump leads to becomes part of the block before it.
            size = size + left - usize::from(entered.is_jump && !is_join);
            let decided = iteration.decision(block).map(|(_, to)| [to]);
            let targets = decided.as_ref().map_or(body.successors(block), |to| to);
            for &to in targets.iter().filter(|&&to| to == header || !cfg.is_back_edge(block, to)) {
                let entries: &mut Entries = entries.entry(to).or_default();
                *entries = Entries { count: entries.count + 1, is_jump: targets.len() == 1 };
            }
            if size > size_before + budget + 1 {
                return None;
            }
        }
        if count < trips.count {
            // Folding a switch could cut off code in all copies. That is for `simplifycfg`, which asks the validator.
            let is_branch = body.op(body.terminator(trips.test)) == Op::Br;
            decisions.push(
                iteration.decision(trips.test).map(|(_, to)| to).filter(|&to| is_branch && induction.contains(to)),
            );
        }
        iteration.advance();
    }
    let is_exit_merged = cfg.predecessors(trips.exit.1).len() == 1 && decisions.iter().all(Option::is_some);
    size = size.saturating_sub(is_exit_merged.into()) + if are_slots_promoted { 0 } else { on_slots };
    decisions.push(Some(trips.exit.1));
    Some(Estimate { size_before, size, decisions })
}

/// If `inst` addresses, loads or stores an element of an array: the array, and whether the index is a constant within
/// it.
fn array_access(induction: Induction<'_, '_>, iteration: &Iteration<'_, '_>, inst: Value) -> Option<(Value, bool)> {
    let body = induction.body;
    let address = if matches!(body.op(inst), Op::Load | Op::Store) { body.operand(inst, 0) } else { inst };
    let (&array, indices) = (body.op(address) == Op::Gep).then(|| body.operands(address).split_first())??;
    let is_fixed = match (induction.target.module.types[body.row(address).source_type()], indices) {
        (Type::Array { len, .. }, &[zero, index]) => {
            body.bits(zero) == Some(0) && iteration.bits(index).is_some_and(|index| index < len)
        }
        _ => false,
    };
    Some((array, is_fixed))
}

/// Whether `inst`, which is an address in `global` or an access there, becomes a constant once its index is one.
fn folds_on_global(induction: Induction<'_, '_>, inst: Value, global: Value) -> bool {
    let Induction { body, target, .. } = induction;
    match body.op(inst) {
        Op::Gep => target.platform.prefers_constant_addresses,
        Op::Load => body.as_global(global).and_then(|id| target.effects.fixed_content(id)).is_some(),
        _ => false,
    }
}

/// Whether it is plain at a glance that `inst` is no constant in any iteration. Most loops have enough of these to rule
/// out unrolling with no budget, and then need not be run.
fn never_folds(induction: Induction<'_, '_>, inst: Value) -> bool {
    let Induction { body, target, .. } = induction;
    let is_opaque = |value| match body.op(value) {
        Op::Dx => target.effects.math(body, value).is_none_or(|math| !math.is_exact()),
        op => op == Op::ExtractValue,
    };
    let is_strict = matches!(body.op(inst), Op::FAdd | Op::FSub | Op::FMul | Op::FDiv | Op::FCmp | Op::Dx);
    is_opaque(inst) || is_strict && body.operands(inst).iter().any(|&operand| is_opaque(operand))
}
