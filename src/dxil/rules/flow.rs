//! The rules for control flow.

use super::{Checker, Rule};
use crate::analysis::{Cfg, Dominators, Loops};
use crate::dxil::Stage;
use crate::ir::{Block, DxOp, IdSet, Op, Value};

impl<'a> Checker<'_, 'a> {
    pub(super) fn check_flow(&mut self, is_entry: bool) {
        let body = self.body;
        body.blocks().for_each(|block| self.check_block_end(body.insts(block)));
        if body.block_count() == 1 && !matches!(self.stage, Stage::Mesh | Stage::Amplification) {
            return;
        }
        let cfg = Cfg::of(body);
        let dominators = Dominators::of(body, &cfg);
        self.check_loops(&cfg, &dominators);
        match self.stage {
            Stage::Mesh if is_entry => self.check_mesh_counts(&cfg, &dominators),
            Stage::Amplification if is_entry => self.check_dispatch(),
            _ => {}
        }
    }

    fn check_loops(&mut self, cfg: &Cfg<'a>, dominators: &Dominators<'a>) {
        let body = self.body;
        let latches = |header| {
            let sources = cfg.predecessors(header).iter().copied();
            sources.filter(move |&from| cfg.is_reachable(from) && cfg.is_back_edge(from, header))
        };
        let has_side_entry = |&header: &Block| latches(header).any(|latch| !dominators.dominates(header, latch));
        if let Some(header) = cfg.order().iter().copied().find(has_side_entry) {
            return self.require(Rule::Irreducible, body.insts(header)[0], false);
        }
        let loops = Loops::of(body, cfg, dominators);
        for id in loops.ids().rev().filter(|&id| loops[id].depth == 1) {
            let mut targets = loops.members(id).iter().flat_map(|&block| body.successors(block));
            let has_exit = targets.any(|&to| !loops.contains(id, to));
            self.require(Rule::EndlessLoop, body.insts(loops[id].header)[0], has_exit);
        }
    }

    /// The calls of any of `ops`, in order and with their blocks.
    fn calls(&self, ops: &[DxOp]) -> &'a [(Block, Value)] {
        let body = self.body;
        let insts = body.blocks().flat_map(|block| body.insts(block).iter().map(move |&inst| (block, inst)));
        body.arena.collect(insts.filter(|&(_, inst)| body.dx_op(inst).is_some_and(|op| ops.contains(&op)))).leak()
    }

    fn check_mesh_counts(&mut self, cfg: &Cfg<'a>, dominators: &Dominators<'a>) {
        let counts = self.calls(&[DxOp::SET_MESH_OUTPUT_COUNTS]);
        if let Some(&(_, second)) = counts.get(1) {
            self.require(Rule::MeshCounts, second, false);
        }
        for &(block, write) in
            self.calls(&[DxOp::STORE_VERTEX_OUTPUT, DxOp::STORE_PRIMITIVE_OUTPUT, DxOp::EMIT_INDICES])
        {
            let covers = |&(home, _): &(Block, Value)| !cfg.is_reachable(block) || dominators.dominates(home, block);
            self.require(Rule::MeshCounts, write, counts.first().is_some_and(covers));
        }
    }

    /// No path may return without passing the one `dispatchMesh`.
    fn check_dispatch(&mut self) {
        let body = self.body;
        let &[(home, call)] = self.calls(&[DxOp::DISPATCH_MESH]) else {
            return self.require(Rule::DispatchMesh, body.insts(Block::ENTRY)[0], false);
        };
        let mut seen = IdSet::new(body.arena, body.block_count());
        let mut waiting = body.arena.collect([Block::ENTRY]);
        while let Some(block) = waiting.pop() {
            if block != home && seen.insert(block) {
                self.require(Rule::DispatchMesh, call, body.op(body.terminator(block)) != Op::Ret);
                waiting.extend_from_slice(body.successors(block));
            }
        }
    }
}
