//! Turns an if whose arms hold only a few cheap instructions into selects.

use super::structure::Pinned;
use super::{jump_target, keep_blocks};
use crate::analysis::Cfg;
use crate::ir::{Block, Body, Flags, Op, Row, Value};
use crate::passes::function::{Context, Function};

/// The most instructions of one arm that may come to run where they did not, and the most selects of one if.
const MAX_ARM_LEN: usize = 4;
const MAX_SELECTS: usize = 8;

/// A block with more edges than this is not searched for an if's two.
const MAX_JOIN_EDGES: usize = 16;

/// An if: the last block before `join` on the true side and on the false side. One may be the head itself.
struct Diamond {
    sides: [Block; 2],
    join: Block,
}

pub fn run(function: &mut Function<'_, '_>) -> bool {
    let (cfg, context) = (function.cfg(), function.context);
    let is_tiny = |&head: &Block| find(context, function.body, cfg, head, |_| false).is_some();
    let Some(last) = cfg.order().iter().rposition(is_tiny) else { return false };
    let (pinned, body) = (Pinned::of(function), &mut *function.body);
    // The graph no longer describes a block that has been touched; an arm that is gone has no instructions.
    let mut is_touched = body.block_table(false);
    for &head in cfg.order()[..=last].iter().rev().filter(|&&head| !pinned.contains(head)) {
        if let Some(diamond) = find(context, body, cfg, head, |block| is_touched[block]) {
            flatten(context, body, head, &diamond);
            [head, diamond.join, diamond.sides[0], diamond.sides[1]]
                .into_iter()
                .for_each(|block| is_touched[block] = true);
        }
    }
    if !is_touched.items().contains(&true) {
        return false;
    }
    let stays = body.arena.collect(body.blocks().map(|block| !body.insts(block).is_empty()));
    keep_blocks(body, |block| stays[block.0 as usize]);
    true
}

fn find(
    context: &Context<'_, '_>,
    body: &Body<'_>,
    cfg: &Cfg<'_>,
    head: Block,
    is_touched: impl Fn(Block) -> bool,
) -> Option<Diamond> {
    let branch = body.terminator(head);
    let (Op::Br, &[if_true, if_false]) = (body.op(branch), body.targets(branch)) else { return None };
    let end_of = |arm: Block| {
        let (_, work) = body.insts(arm).split_last()?;
        let is_tiny = work.len() <= MAX_ARM_LEN && cfg.predecessors(arm).len() == 1 && !is_touched(arm);
        let is_free = || work.iter().all(|&inst| context.effects.is_speculatable(body, inst));
        (is_tiny && is_free() && body.attachments(body.terminator(arm)).is_empty()).then(|| jump_target(body, arm))?
    };
    let diamond = match (end_of(if_true), end_of(if_false)) {
        (Some(join), Some(same)) if join == same => Diamond { sides: [if_true, if_false], join },
        (Some(join), _) if join == if_false => Diamond { sides: [if_true, head], join },
        (_, Some(join)) if join == if_true => Diamond { sides: [head, if_false], join },
        _ => return None,
    };
    // A `[branch]` hint asks for the branch to stay.
    let sources = cfg.predecessors(diamond.join);
    if !body.attachments(branch).is_empty() || sources.len() > MAX_JOIN_EDGES || cfg.is_back_edge(head, diamond.join) {
        return None;
    }
    let differing = body.phis(diamond.join).iter().filter(|&&phi| {
        let [one, another] = inputs_of(body, phi, diamond.sides);
        one != another
    });
    // Where the phis stay for other edges, each select is an instruction more.
    let limit =
        if sources.len() == 2 { MAX_SELECTS } else { diamond.sides.iter().filter(|&&side| side != head).count() };
    let can_select = |&phi: &Value| context.module.types.scalar(context.module.types.lane(body.ty(phi))).is_some();
    (differing.clone().all(can_select) && differing.count() <= limit).then_some(diamond)
}

fn inputs_of(body: &Body<'_>, phi: Value, sides: [Block; 2]) -> [Value; 2] {
    sides.map(|side| body.incoming(phi).find(|&(from, _)| from == side).map_or(Value::NONE, |(_, input)| input))
}

fn flatten(context: &Context<'_, '_>, body: &mut Body<'_>, head: Block, &Diamond { sides, join }: &Diamond) {
    let Some(branch) = body.insts_mut(head).pop() else { return };
    for arm in sides.into_iter().filter(|&side| side != head) {
        body.remove_terminator(arm);
        let insts = body.take_insts(arm);
        body.insts_mut(head).extend_from_slice(&insts);
    }
    let condition = body.operand(branch, 0);
    for index in 0..body.phis(join).len() {
        let phi = body.insts(join)[index];
        let chosen = match inputs_of(body, phi, sides) {
            [one, another] if one == another => one,
            [value, undef] | [undef, value] if !context.platform.has_poison && body.is_undefined(undef) => value,
            [if_true, if_false] => {
                let row = Row::new(Op::Select, body.ty(phi)).flagged(body.flags(phi) & Flags::FAST_MATH);
                let select = body.append(head, row, &[condition, if_true, if_false]);
                body.copy_location(branch, select);
                select
            }
        };
        body.retain_incoming(phi, |from| from != sides[1]);
        if let Some(edge) = body.targets(phi).iter().position(|&from| from == sides[0]) {
            (body.targets_mut(phi)[edge], body.operands_mut(phi)[edge]) = (head, chosen);
        }
    }
    body.make_jump(branch, join);
    body.insts_mut(head).push(branch);
}
