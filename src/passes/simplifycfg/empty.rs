//! Sends jumps past blocks that hold nothing but phis and a jump.

use super::structure::{Pinned, marks_construct};
use super::{jump_target, keep_blocks};
use crate::analysis::Cfg;
use crate::arena::List;
use crate::ir::{Block, Body, Op, Table, Value};
use crate::passes::changes::Changes;
use crate::passes::function::Function;
use crate::passes::simplify::changes_by_phis;

/// A block with more phis than this stays.
const MAX_PHIS: usize = 64;

/// How many inputs the phis of a join may gain: to begin with, and for each block that is bypassed. N ways into an
/// empty block before N phis would else give N squared.
const SPARE_INPUTS: usize = 64;
const INPUTS_PER_BLOCK: usize = 8;

/// The edges into a block, and what its phis get on each.
struct Edges<'a> {
    /// Each source block, with its number of edges; 0 if it has been bypassed.
    sources: List<'a, (Block, usize)>,
    /// For each source in turn, the input of each phi.
    inputs: List<'a, Value>,
    width: usize,
    /// How many more inputs the phis may gain.
    spare_inputs: usize,
}

impl<'a> Edges<'a> {
    fn of(body: &Body<'a>, cfg: &Cfg<'_>, block: Block) -> Self {
        let phis = body.phis(block);
        let sources = body.arena.collect(cfg.predecessors(block).chunk_by(Block::eq).map(|same| (same[0], same.len())));
        let mut inputs = body.arena.filled(Value::NONE, sources.len() * phis.len());
        for (column, &phi) in phis.iter().enumerate() {
            for (from, input) in body.incoming(phi) {
                inputs[sources.partition_point(|source| source.0 < from) * phis.len() + column] = input;
            }
        }
        Self { sources, inputs, width: phis.len(), spare_inputs: SPARE_INPUTS }
    }

    fn row(&self, source: usize) -> &[Value] {
        &self.inputs[source * self.width..][..self.width]
    }
}

pub fn bypass(function: &mut Function<'_, '_>) -> Changes {
    let (cfg, body) = (function.cfg(), &*function.body);
    let has_only_phis = |&block: &Block| match *body.insts(block) {
        [ref phis @ .., last, _] => body.op(last) == Op::Phi && phis.len() < MAX_PHIS,
        _ => true,
    };
    let mut empty = body.arena.collect(body.blocks().skip(1).filter(has_only_phis));
    empty.retain(|&block| {
        jump_target(body, block).is_some()
            && body.attachments(body.terminator(block)).is_empty()
            && !cfg.is_header(block)
    });
    empty.retain(|&block| !marks_construct(function, block));
    if empty.is_empty() {
        return Changes::empty();
    }
    let (pinned, body) = (Pinned::of(function), &mut *function.body);
    let (mut is_empty, mut is_target) = (body.block_table(false), body.block_table(false));
    for &block in empty.iter().filter(|&&block| !pinned.contains(block)) {
        (is_empty[block], is_target[body.successors(block)[0]]) = (true, true);
    }
    let mut bypasser =
        Bypasser { cfg, is_empty, shortcuts: body.block_table(Block::NONE), rows: body.block_table((Block::NONE, 0)) };
    // Later blocks first, so that a chain of empty blocks is taken in at once.
    let mut joins = body.arena.list();
    for &block in cfg.order().iter().rev().filter(|&&block| is_target[block]) {
        let sources = cfg.predecessors(block);
        let is_join = sources.first() != sources.last();
        if is_join && bypasser.shortcuts[block] == Block::NONE && bypasser.gather_into(body, block) {
            joins.push(block);
        }
    }
    if joins.is_empty() {
        return Changes::empty();
    }
    let changes = changes_by_phis(body, joins.iter().flat_map(|&join| body.phis(join)).copied());
    let shortcuts = bypasser.shortcuts;
    for block in body.blocks() {
        let terminator = body.terminator(block);
        body.targets_mut(terminator).iter_mut().for_each(|to| *to = shortcuts[*to].some().unwrap_or(*to));
    }
    keep_blocks(body, |block| shortcuts[block] == Block::NONE);
    changes
}

struct Bypasser<'r, 'a> {
    cfg: &'r Cfg<'a>,
    is_empty: Table<'a, Block, bool>,
    /// Where jumps to a bypassed block go instead.
    shortcuts: Table<'a, Block, Block>,
    /// The join that a block was last a source of, and its position among that join's sources.
    rows: Table<'a, Block, (Block, usize)>,
}

impl<'a> Bypasser<'_, 'a> {
    /// Bypasses the empty blocks that lead to `join`. Since other blocks lead there too, an empty block dominates
    /// nothing, and only the phis of `join` can use its phis. Says whether any could be bypassed.
    fn gather_into(&mut self, body: &mut Body<'a>, join: Block) -> bool {
        let is_loop = self.cfg.is_header(join);
        let mut edges = Edges::of(body, self.cfg, join);
        edges.sources.iter().enumerate().for_each(|(row, &(from, _))| self.rows[from] = (join, row));
        let (mut row, mut has_changed) = (0, false);
        while let Some(&(from, _)) = edges.sources.get(row) {
            // A loop keeps the number of its ways in and back, which is where its lanes meet again.
            let is_kept = is_loop && (self.cfg.predecessors(from).len() > 1 || !body.phis(from).is_empty());
            if self.is_empty[from] && !is_kept && self.take_in(body, &mut edges, row, join) {
                (self.shortcuts[from], edges.sources[row].1, has_changed) = (join, 0, true);
            }
            row += 1;
        }
        if !has_changed {
            return false;
        }
        // The graph no longer describes this block's edges.
        self.is_empty[join] = false;
        let rows = || edges.sources.iter().enumerate().flat_map(|(row, &(_, count))| std::iter::repeat_n(row, count));
        let sources = body.arena.collect(rows().map(|row| edges.sources[row].0));
        for column in 0..edges.width {
            let inputs = body.arena.collect(rows().map(|row| edges.row(row)[column]));
            body.set_edges(body.insts(join)[column], &inputs, &sources);
        }
        true
    }

    /// Adds the edges into the empty source at `row` to `edges`, unless a block would then bring a phi two values, or
    /// the phis would grow too much.
    fn take_in(&mut self, body: &Body<'a>, edges: &mut Edges<'a>, row: usize, join: Block) -> bool {
        let empty = edges.sources[row].0;
        let own = Edges::of(body, self.cfg, empty);
        let passed = body.arena.collect(
            edges.row(row).iter().map(|&input| (input, body.phis(empty).iter().position(|&phi| phi == input))),
        );
        let inputs_from = |source| {
            let own = own.row(source);
            passed.iter().map(move |&(input, column)| column.map_or(input, |column| own[column]))
        };
        let conflicts = |(source, &(from, _)): (usize, &(Block, usize))| {
            let (last_join, row) = self.rows[from];
            last_join == join && !inputs_from(source).eq(edges.row(row).iter().copied())
        };
        let edge_count = self.cfg.predecessors(empty).len();
        let allowed = edges.spare_inputs + INPUTS_PER_BLOCK + edge_count * own.width;
        let Some(left) = allowed.checked_sub((edge_count - 1) * edges.width) else { return false };
        if own.sources.iter().enumerate().any(conflicts) {
            return false;
        }
        edges.spare_inputs = left;
        for (source, &(from, count)) in own.sources.iter().enumerate() {
            match self.rows[from] {
                (last_join, row) if last_join == join => edges.sources[row].1 += count,
                _ => {
                    self.rows[from] = (join, edges.sources.len());
                    edges.sources.push((from, count));
                    edges.inputs.extend(inputs_from(source));
                }
            }
        }
        true
    }
}
