//! Phis that have only one value, also through cycles, and phis that repeat another.

use super::Simplifier;
use super::cse::merge_into;
use crate::ir::{Block, Body, Op, Table, Value};
use crate::passes::changes::Changes;
use crate::passes::function::Function;

/// Loops that nest deeper than about this keep their cycles of phis.
const MAX_ROUNDS: usize = 10;

impl Simplifier<'_, '_> {
    /// A phi of one value, itself and `undef` is that value, if the value is there on every way in.
    pub(super) fn phi(&mut self, phi: Value) -> Option<Value> {
        let body = &*self.body;
        let mut others = body.operands(phi).iter().copied().filter(|&input| input != phi);
        let mut defined = others.clone().filter(|&input| !body.is_undefined(input));
        let Some(only) = defined.next() else {
            return others.clone().find(|&it| body.op(it) == Op::Undef).or(others.next());
        };
        if defined.any(|input| input != only) {
            return None;
        }
        if others.clone().all(|input| input == only) || body.op(only) == Op::Scalar {
            return Some(only);
        }
        let is_above = !body.is_instruction(only) || {
            let home = self.parents.get_or_insert_with(|| body.parent_blocks()).get(only).and_then(|home| home.some());
            home.is_some_and(|home| home != self.block && self.dominators.dominates(home, self.block))
        };
        // Poison may become anything, but `undef` may not become poison.
        (is_above && (!self.context.platform.has_poison || others.all(|input| body.op(input) != Op::Undef)))
            .then_some(only)
    }
}

/// Whether a test of `phi` may be a phi of tests: each input is an integer constant, or may be a choice between two.
pub(super) fn may_carry_truth(body: &Body<'_>, phi: Value) -> bool {
    let may_be_choice = |&input: &Value| matches!(body.op(input), Op::Scalar | Op::Select | Op::ZExt | Op::SExt);
    !body.ty(phi).is_float() && body.operands(phi).iter().all(may_be_choice)
}

/// What it means for other steps that each of `phis` has been given other inputs.
pub fn changes_by_phis(body: &Body<'_>, phis: impl Iterator<Item = Value>) -> Changes {
    let mut is_changed = body.side_table(false);
    phis.for_each(|phi| is_changed[phi] = true);
    let mut tested = body.rows_of(Op::ICmp).flat_map(|test| body.operands(test));
    let has_work = tested.any(|&value| std::mem::take(&mut is_changed[value]) && may_carry_truth(body, value));
    Changes::PHIS | Changes::CODE.when(has_work)
}

/// Whether a phi's input was replaced after the phi had been visited, by a constant or beside an `undef`. Only a
/// back edge can bring such an input, and the phi may be simpler now.
pub(super) fn has_newly_constant_input(body: &mut Body<'_>) -> bool {
    let mut replaced = body.arena.list();
    for phi in body.rows_of(Op::Phi) {
        let (inputs, before) = (body.operands(phi), replaced.len());
        replaced.extend(inputs.iter().filter(|&&input| body.op(input) == Op::Forward));
        if replaced.len() > before && inputs.iter().any(|&input| body.is_undefined(input)) {
            return true;
        }
    }
    replaced.into_iter().any(|input| {
        let now = body.resolve(input);
        body.is_constant(now)
    })
}

pub fn remove_redundant_phis(function: &mut Function<'_, '_>) -> bool {
    if function.body.rows_of(Op::Phi).next().is_none() {
        return false;
    }
    let (cfg, context, mut editor) = (function.cfg(), function.context, function.body.edit());
    let body = &mut editor;
    let mut phis = body.arena.list();
    cfg.order().iter().for_each(|&block| phis.extend_mapped(body.phis(block), |&phi| (block, phi)));
    if cfg.is_all_reachable()
        && let Some(sources) = single_sources(body, &phis)
    {
        for &(_, phi) in phis.iter().filter(|&&(_, phi)| sources[phi] != phi && sources[phi] != Value::NONE) {
            let source = context.usable(body, sources[phi]);
            body.replace(phi, source);
        }
    }
    // Equal phis have equal hashes. Sorting is left to the few blocks in which two hashes meet.
    let (mut sorted, mut last_block) = (body.arena.list(), [Block::NONE; 1 << 10]);
    for same_block in phis.chunk_by(|one, next| one.0 == next.0).filter(|phis| phis.len() > 1) {
        let mut meets_another = |&(block, phi): &(Block, Value)| {
            let hash = body.operands(phi).iter().fold(0, |hash, input| (hash ^ input.0).wrapping_mul(0x9e37_79b9));
            std::mem::replace(&mut last_block[hash as usize >> 22], block) == block
        };
        if !same_block.iter().any(&mut meets_another) {
            continue;
        }
        sorted.clear();
        sorted.extend(same_block.iter().map(|&(_, phi)| phi).filter(|&phi| body.op(phi) == Op::Phi));
        sorted
            .sort_unstable_by(|&one, &another| body.operands(one).cmp(body.operands(another)).then(one.cmp(&another)));
        for index in (1..sorted.len()).rev() {
            let (kept, repeat) = (sorted[index - 1], sorted[index]);
            if body.incoming(kept).eq(body.incoming(repeat)) {
                merge_into(context.module, body, kept, repeat);
                body.replace(repeat, kept);
            }
        }
    }
    editor.finish()
}

/// For each phi, the one value that can reach it, or else itself. This is optimistic data-flow analysis: it
/// assumes that a back edge brings nothing new, and iterates to a fixed point.
fn single_sources<'a>(body: &Body<'a>, phis: &[(Block, Value)]) -> Option<Table<'a, Value, Value>> {
    let (mut sources, mut open) = (body.side_table(Value::NONE), body.arena.collect(phis.iter().map(|it| it.1)));
    for _ in 0..MAX_ROUNDS {
        let mut is_settled = true;
        open.retain(|&phi| {
            let inputs =
                body.operands(phi).iter().map(|&input| if body.op(input) == Op::Phi { sources[input] } else { input });
            let mut known = inputs.filter(|&source| source != Value::NONE && source != phi);
            let source =
                known.next().map_or(Value::NONE, |first| if known.all(|other| other == first) { first } else { phi });
            is_settled &= std::mem::replace(&mut sources[phi], source) == source;
            // A phi that has seen two values stays, or the rounds might not end.
            source != phi
        });
        if is_settled {
            return Some(sources);
        }
    }
    None
}
