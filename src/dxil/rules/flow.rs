//! The rules for control flow.

use super::operations::Found;
use super::{Checker, Rule};
use crate::analysis::{Cfg, Dominators, Loops};
use crate::dxil::Stage;
use crate::ir::{Block, DxOp, Effect, IdSet, Op, Value};

impl<'a> Checker<'_, 'a> {
    pub(super) fn check_flow(&mut self, found: &Found, cfg: &Cfg<'a>, dominators: &Dominators<'a>) {
        let body = self.body;
        if body.rows_of(Op::Unreachable).next().is_some() {
            body.blocks().for_each(|block| self.check_block_end(body.insts(block)));
        }
        let entry_stage = self.interface.map(|_| self.stage);
        if entry_stage == Some(Stage::Amplification) {
            self.check_dispatch(found.dispatch_mesh);
        }
        // Every cycle has an edge that goes back in the order of the blocks.
        if body.blocks().any(|block| body.successors(block).iter().any(|&target| target <= block)) {
            self.check_loops(cfg, dominators);
        }
        if entry_stage == Some(Stage::Mesh) {
            self.check_mesh_counts(found.mesh_counts, cfg, dominators);
        }
        if found.completes_records {
            self.check_completed_records(cfg, dominators);
        }
    }

    /// `unreachable` may only follow an operation that ends the invocation.
    fn check_block_end(&mut self, insts: &[Value]) {
        let (module, body) = (self.context.module, self.body);
        let mut code = insts.iter().copied().rev().filter(|&inst| !module.is_debug_inst(body, inst));
        if let Some(last) = code.next().filter(|&last| body.op(last) == Op::Unreachable) {
            let exits = code.next().and_then(|inst| body.dx_op(inst)).is_some_and(|op| op.effect() == Effect::Exit);
            self.require(Rule::Instruction, last, exits && self.is_lenient_profile());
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
            return self.report(Rule::Irreducible, body.insts(header)[0]);
        }
        let loops = Loops::of(body, cfg, dominators);
        for id in loops.ids().rev().filter(|&id| loops[id].depth == 1) {
            let mut targets = loops.members(id).iter().flat_map(|&block| body.successors(block));
            let has_exit = targets.any(|&to| !loops.contains(id, to));
            self.require(Rule::EndlessLoop, body.insts(loops[id].header)[0], has_exit);
        }
    }

    fn block_of(&self, inst: Value) -> Option<Block> {
        self.body.blocks().find(|&block| self.body.insts(block).contains(&inst))
    }

    fn check_mesh_counts(&mut self, counts: Option<Value>, cfg: &Cfg<'a>, dominators: &Dominators<'a>) {
        use DxOp as D;
        let (body, counted_in) = (self.body, counts.and_then(|counts| self.block_of(counts)));
        let is_covered =
            |block| counted_in.is_some_and(|it| !cfg.is_reachable(block) || dominators.dominates(it, block));
        let is_write = |inst: &&Value| {
            matches!(body.dx_op(**inst), Some(D::STORE_VERTEX_OUTPUT | D::STORE_PRIMITIVE_OUTPUT | D::EMIT_INDICES))
        };
        let mut uncovered = body.blocks().filter(|&block| !is_covered(block)).flat_map(|block| body.insts(block));
        if let Some(&write) = uncovered.find(is_write) {
            self.report(Rule::MeshCounts, write);
        }
    }

    /// No path may return without passing `dispatchMesh`.
    fn check_dispatch(&mut self, dispatch: Option<Value>) {
        let body = self.body;
        let dispatched_in = dispatch.and_then(|call| self.block_of(call));
        self.require(Rule::DispatchMesh, body.insts(Block::ENTRY)[0], dispatched_in.is_some());
        let mut seen = IdSet::new(body.arena, body.block_count());
        let mut waiting = body.arena.collect([Block::ENTRY]);
        while let Some(block) = waiting.pop() {
            if Some(block) != dispatched_in && seen.insert(block) {
                let terminator = body.terminator(block);
                self.require(Rule::DispatchMesh, terminator, body.op(terminator) != Op::Ret);
                waiting.extend_from_slice(body.successors(block));
            }
        }
    }

    /// No use of a record's handle may be dominated by an `outputComplete` of that handle.
    ///
    /// In the dominator tree's preorder, what a block dominates follows it without a gap. So for each handle it is
    /// enough to remember the last call. To LLVM, anything dominates an unreachable block, so those come last.
    fn check_completed_records(&mut self, cfg: &Cfg<'a>, dominators: &Dominators<'a>) {
        let body = self.body;
        let mut completed_in = body.side_table(None);
        let unreachable = body.blocks().filter(|&block| !cfg.is_reachable(block));
        for block in dominators.preorder().iter().copied().chain(unreachable) {
            let covers = |earlier| !cfg.is_reachable(block) || dominators.dominates(earlier, block);
            for &inst in body.insts(block) {
                let is_stale = body.operands(inst).iter().any(|&operand| completed_in[operand].is_some_and(covers));
                self.require(Rule::CompletedRecord, inst, !is_stale);
                if body.dx_op(inst) == Some(DxOp::OUTPUT_COMPLETE) {
                    completed_in[body.operand(inst, 0)] = Some(block);
                }
            }
        }
    }
}
