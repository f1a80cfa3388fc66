//! Phis that have only one value, also through cycles, and phis that repeat another.

use super::Simplifier;
use super::cse::merge_into;
use crate::ir::{Block, Body, Op, Table, Value};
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
    let phis =
        body.arena.collect(cfg.order().iter().flat_map(|&block| body.phis(block).iter().map(move |&phi| (block, phi))));
    if cfg.is_all_reachable()
        && let Some(sources) = single_sources(body, &phis)
    {
        for &(_, phi) in phis.iter().filter(|&&(_, phi)| sources[phi] != phi && sources[phi] != Value::NONE) {
            let source = context.usable(body, sources[phi]);
            body.replace(phi, source);
        }
    }
    let mut sorted = body.arena.list();
    for same_block in phis.chunk_by(|one, next| one.0 == next.0).filter(|phis| phis.len() > 1) {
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
    let mut sources = body.side_table(Value::NONE);
    for _ in 0..MAX_ROUNDS {
        let mut is_settled = true;
        for &(_, phi) in phis {
            let inputs =
                body.operands(phi).iter().map(|&input| if body.op(input) == Op::Phi { sources[input] } else { input });
            let mut known = inputs.filter(|&source| source != Value::NONE && source != phi);
            let source =
                known.next().map_or(Value::NONE, |first| if known.all(|other| other == first) { first } else { phi });
            // A phi that has seen two values stays, or the rounds might not end.
            if sources[phi] != phi {
                is_settled &= std::mem::replace(&mut sources[phi], source) == source;
            }
        }
        if is_settled {
            return Some(sources);
        }
    }
    None
}
