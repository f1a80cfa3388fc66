//! How large a loop would be, once it is unrolled and its constants are folded.

use super::FREE_TRIPS;
use crate::analysis::{Induction, Iteration, TripCount};
use crate::arena::List;
use crate::ir::{Block, Op};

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
/// Debug info does not count, so that it does not change the code.
pub fn estimate<'a>(induction: Induction<'_, 'a>, trips: TripCount, budget: usize) -> Option<Estimate<'a>> {
    let Induction { body, cfg, loops, target, id, .. } = induction;
    let code = |block| body.insts(block).iter().copied().filter(|&inst| !target.module.is_debug_inst(body, inst));
    let mut blocks = body.arena.collect(loops.members(id).iter().copied());
    let size_before: usize = blocks.iter().map(|&block| code(block).count()).sum();
    let exit_inputs: usize = loops.exits(body, id).map(|(_, to)| body.phis(to).len()).sum();
    if trips.count * (size_before + exit_inputs) > FREE_TRIPS * size_before + COPIES_PER_BUDGET * budget {
        return None;
    }
    blocks.sort_unstable_by_key(|&block| cfg.rank(block));

    let header = induction.header();
    let mut iteration = Iteration::first(induction, body.phis(header));
    let (mut size, mut decisions) = (0, body.arena.list_for(trips.count));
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
                left += usize::from(!is_constant && (is_join || !is_phi));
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
    size = size.saturating_sub(is_exit_merged.into());
    decisions.push(Some(trips.exit.1));
    Some(Estimate { size_before, size, decisions })
}
