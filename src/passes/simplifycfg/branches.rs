//! Removes the edges that are never taken, and the blocks that only they lead to.

use super::keep_blocks;
use super::structure::Pinned;
use crate::analysis::{Cfg, Loops, Range};
use crate::ir::{Block, Body, Op, Scalar, Value};
use crate::passes::function::Function;
use crate::passes::legalize::allows_flow;

/// How many sets of verdicts are tried at most, when some are refused. Each try analyzes the whole function.
const MAX_TRIES: usize = 16;

/// What the branch or switch that ends `block` is known to test.
#[derive(Clone, Copy)]
pub struct Verdict<'a> {
    pub block: Block,
    pub range: Range,
    /// Cases of a switch that cannot be taken even if they lie in `range`, sorted.
    pub dead_cases: &'a [Value],
}

impl Verdict<'_> {
    pub fn within(block: Block, range: Range) -> Self {
        Self { block, range, dead_cases: &[] }
    }
}

/// A terminator as it was.
struct Saved<'a> {
    terminator: Value,
    op: Op,
    operands: &'a [Value],
    targets: &'a [Block],
}

/// Folds branches on constants, and drops edges that lead where another does anyway.
pub fn fold(function: &mut Function<'_, '_>) -> bool {
    let body = &mut *function.body;
    let mut verdicts = body.arena.list();
    let mut has_flipped = false;
    for block in body.blocks() {
        let terminator = body.terminator(block);
        let (Op::Br | Op::Switch, Some(&tested)) = (body.op(terminator), body.operands(terminator).first()) else {
            continue;
        };
        let Some(ty) = function.context.module.types.scalar(body.ty(tested)) else { continue };
        let targets = body.targets(terminator);
        if let Some(bits) = body.bits(tested) {
            verdicts.push(Verdict::within(block, Range::exactly(ty, bits)));
        } else if targets.len() == 1 || targets[1..].contains(&targets[0]) {
            verdicts.push(Verdict::within(block, Range::full(ty)));
        } else if body.op(terminator) == Op::Br
            && body.op(tested) == Op::Xor
            && body.bits(body.operand(tested, 1)) == Some(1)
        {
            has_flipped |= flip(body, terminator, tested);
        }
    }
    let is_all_reachable = function.cfg().is_all_reachable();
    let has_pruned = (!verdicts.is_empty() || !is_all_reachable) && prune(function, &verdicts);
    has_pruned || has_flipped
}

/// Makes a branch on `not x` a branch on `x`, unless metadata such as weights depends on the order of its targets.
fn flip(body: &mut Body<'_>, branch: Value, negation: Value) -> bool {
    let condition = body.operand(negation, 0);
    let can_flip = body.attachments(branch).is_empty() && condition != negation && !body.is_constant(negation);
    if can_flip {
        body.operands_mut(branch)[0] = condition;
        body.targets_mut(branch).swap(0, 1);
    }
    can_flip
}

/// Drops the edges that `verdicts` rule out. Says whether it dropped any: it leaves those without which the shader
/// would not be valid, not be the same, or be a risk to a structurizer.
pub fn prune_edges(function: &mut Function<'_, '_>, verdicts: &[Verdict<'_>]) -> bool {
    !verdicts.is_empty() && prune(function, verdicts)
}

fn prune(function: &mut Function<'_, '_>, verdicts: &[Verdict<'_>]) -> bool {
    let arena = function.body.arena;
    let (mut saved, mut waiting) = (arena.list(), arena.collect([arena.copy(verdicts)]));
    let mut is_accepted = false;
    // A set that is refused is tried in halves, so that one verdict does not hold up all the others.
    for _ in 0..MAX_TRIES {
        let Some(set) = waiting.pop() else { break };
        let (loops_before, pinned_before, count) = (function.loops(), Pinned::of(function), saved.len());
        saved.extend(set.iter().map(|verdict| narrow(function.body, verdict)));
        let is_allowed = allows_flow(function) && keeps_lanes(function, loops_before);
        let pinned = Pinned::of(function);
        // A branch that jumps past such a switch is only pinned while it does, so the old shape counts too.
        let stays = |block| pinned.contains(block) || (!pinned.is_empty() && pinned_before.contains(block));
        let free = arena.collect(set.iter().copied().filter(|verdict| !stays(verdict.block))).leak();
        if is_allowed && free.len() == set.len() {
            is_accepted = true;
            continue;
        }
        saved.drain(count..).for_each(|it| function.body.set_terminator(it.terminator, it.op, it.operands, it.targets));
        if free.len() < set.len() {
            waiting.extend((!free.is_empty()).then_some(&*free));
        } else if set.len() > 1 {
            let (first, second) = set.split_at(set.len() / 2);
            waiting.extend([second, first]);
        }
    }
    if !is_accepted {
        return false;
    }

    let cfg = function.cfg();
    let (module, body) = (function.context.module, &mut *function.body);
    for Saved { terminator, .. } in saved {
        // Hints and weights speak of a choice that is no longer the same.
        let kinds = &module.metadata.kinds;
        let is_still_true = |kind| match kinds[kind] {
            b"llvm.loop" => true,
            name => name == b"dx.controlflow.hints" && !body.operands(terminator).is_empty(),
        };
        if !body.attachments(terminator).is_empty() {
            let kept =
                body.arena.collect(body.attachments(terminator).iter().copied().filter(|it| is_still_true(it.kind)));
            body.notes_mut(terminator).attachments = kept.leak();
        }
    }
    drop_stale_inputs(body, cfg);
    keep_blocks(body, |block| cfg.is_reachable(block));
    true
}

/// Rewrites one terminator, and returns what it was.
fn narrow<'a>(body: &mut Body<'a>, &Verdict { block, range, dead_cases }: &Verdict<'_>) -> Saved<'a> {
    let (terminator, arena) = (body.terminator(block), body.arena);
    let (operands, targets) = (arena.copy(body.operands(terminator)), arena.copy(body.targets(terminator)));
    let saved = Saved { terminator, op: body.op(terminator), operands, targets };
    let first = body.targets(terminator)[0];
    if body.op(terminator) == Op::Br {
        let is_false = range == Range::exactly(Scalar::Int(1), 0);
        body.make_jump(terminator, body.targets(terminator)[usize::from(is_false)]);
        return saved;
    }
    let is_possible = |&(to, case): &(Block, Value)| {
        to != first && range.contains(body.detail(case).0) && dead_cases.binary_search(&case).is_err()
    };
    let cases = body.incoming(terminator).skip(1).filter(is_possible);
    let (mut targets, mut operands) = (arena.collect([first]), arena.collect([saved.operands[0]]));
    targets.extend(cases.clone().map(|(to, _)| to));
    operands.extend(cases.map(|(_, case)| case));
    if targets.len() == 1 || range.single().is_some() {
        body.make_jump(terminator, targets[targets.len() - 1]);
    } else {
        body.set_edges(terminator, &operands, &targets);
    }
    saved
}

/// Leaves each phi one input for each edge that is left.
pub fn drop_stale_inputs(body: &mut Body<'_>, cfg: &Cfg<'_>) {
    let mut edges_left = body.block_table(0u32);
    for &block in cfg.order() {
        let sources = cfg.predecessors(block).iter().filter(|&&from| cfg.is_reachable(from));
        for index in 0..body.phis(block).len() {
            let phi = body.insts(block)[index];
            sources.clone().for_each(|&from| edges_left[from] += 1);
            body.retain_incoming(phi, |from| {
                edges_left[from].checked_sub(1).map(|left| edges_left[from] = left).is_some()
            });
        }
    }
}

/// Whether no operation that depends on other lanes has left a loop that still exists.
fn keeps_lanes(function: &mut Function<'_, '_>, before: &Loops<'_>) -> bool {
    if before.ids().len() == 0 {
        return true;
    }
    let (cfg, after, context, body) = (function.cfg(), function.loops(), function.context, &*function.body);
    // For each old loop, how many of it and those around it are loops still.
    let mut depths = body.arena.filled(0, before.ids().len());
    for id in before.ids().rev() {
        let header = before[id].header;
        let survives = after.innermost(header).is_some_and(|now| after[now].header == header);
        depths[id.0 as usize] =
            u32::from(survives) + before[id].parent.some().map_or(0, |parent| depths[parent.0 as usize]);
    }
    cfg.order().iter().all(|&block| {
        before.innermost(block).is_none_or(|id| depths[id.0 as usize] == after.depth(block))
            || !body.insts(block).iter().any(|&inst| context.is_convergent(body, inst))
    })
}
