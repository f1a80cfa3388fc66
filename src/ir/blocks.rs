//! Changes to edges and whole blocks. They take effect at once, and each raises [`Body::flow_version`].

use super::body::BlockData;
use super::values::Span;
use super::{Block, Body, Op, Row, TypeId, Value};
use crate::arena::{Arena, Map};

/// What the values and blocks of an original stand for in its copy: see [`Body::clone_blocks`].
pub struct CloneMap<'a> {
    /// A value that is not listed stands for itself.
    pub values: Map<'a, Value, Value>,
    /// A block that is not listed stands for itself.
    pub blocks: Map<'a, Block, Block>,
}

impl<'a> CloneMap<'a> {
    /// A map in which everything stands for itself.
    pub fn new(arena: &'a Arena) -> Self {
        Self { values: arena.map(), blocks: arena.map() }
    }

    /// What `value` stands for.
    pub fn value(&self, value: Value) -> Value {
        self.values.get(&value).copied().unwrap_or(value)
    }

    /// What `block` stands for.
    pub fn block(&self, block: Block) -> Block {
        self.blocks.get(&block).copied().unwrap_or(block)
    }
}

impl<'a> Body<'a> {
    /// Makes `terminator` a plain jump. The phis that lose an edge by it are the caller's to mend.
    pub fn make_jump(&mut self, terminator: Value, target: Block) {
        self.set_terminator(terminator, Op::Br, &[], &[target]);
    }

    /// Makes `terminator` another one. The phis whose edges change by it are the caller's to mend.
    pub fn set_terminator(&mut self, terminator: Value, op: Op, operands: &[Value], targets: &[Block]) {
        self.set_row(terminator, Row::new(op, TypeId::VOID));
        self.set_edges(terminator, operands, targets);
    }

    /// Removes the last instruction of `block`. The phis that lose an edge by it are the caller's to mend.
    pub fn remove_terminator(&mut self, block: Block) {
        if let Some(terminator) = self.insts_mut(block).pop() {
            self.set_op(terminator, Op::Removed);
        }
    }

    /// Gives a phi or terminator other operands and targets, and any number of them.
    pub fn set_edges(&mut self, inst: Value, operands: &[Value], targets: &[Block]) {
        self.flow_version += u32::from(self.op(inst).is_terminator());
        let targets = self.add_targets(targets);
        self.set_detail(inst, targets);
        self.set_operands(inst, operands);
    }

    /// Keeps the edges of `phi` that come from a block that `keep` accepts.
    pub fn retain_incoming(&mut self, phi: Value, mut keep: impl FnMut(Block) -> bool) {
        let mut kept = 0;
        for index in 0..self.operands(phi).len() {
            if keep(self.targets(phi)[index]) {
                self.targets_mut(phi).swap(kept, index);
                self.operands_mut(phi).swap(kept, index);
                kept += 1;
            }
        }
        self.truncate_operands(phi, kept);
        let targets = Span { len: kept as u32, ..self.detail(phi).into() };
        self.set_detail(phi, targets);
    }

    /// Makes the phis of `block` name `new` where they name `old`.
    pub fn rename_predecessor(&mut self, block: Block, old: Block, new: Block) {
        for index in 0..self.phis(block).len() {
            let phi = self.insts(block)[index];
            self.targets_mut(phi).iter_mut().filter(|from| **from == old).for_each(|from| *from = new);
        }
    }

    /// Moves the instructions of `block` from `position` on to a new block, which `block` then jumps to.
    #[cfg_attr(
        not(feature = "internals"),
        allow(dead_code, reason = "a part of the kit for passes, which tests/files/editing.rs covers")
    )]
    pub fn split_block(&mut self, block: Block, position: usize) -> Block {
        debug_assert!(position >= self.phis(block).len());
        let (rest, moved) = (self.add_block(), self.insts_mut(block).split_off(position));
        self.insts_mut(rest).extend_from_slice(&moved);
        self.append_jump(block, rest);
        let mut successors = self.arena.collect(self.successors(rest).iter().copied());
        successors.sort_unstable();
        successors.dedup();
        successors.iter().for_each(|&next| self.rename_predecessor(next, block, rest));
        rest
    }

    /// Adds a copy of each of `blocks` at the end, and enters the copies in `map`. An instruction that `map` already
    /// has is not copied: its users get what it stands for. Edges that leave `blocks` keep their targets, whose phis
    /// are the caller's to mend. Copies have no names.
    pub fn clone_blocks(&mut self, blocks: &[Block], map: &mut CloneMap<'a>) {
        let (first, mut operands, mut targets) = (self.count() as u32, self.arena.list(), self.arena.list());
        blocks.iter().for_each(|&block| _ = map.blocks.insert(block, self.add_block()));
        for &block in blocks {
            for index in 0..self.insts(block).len() {
                let inst = self.insts(block)[index];
                if map.values.contains_key(&inst) {
                    continue;
                }
                let mut row = self.row(inst);
                if row.op == Op::Phi || row.op.is_terminator() && !matches!(row.op, Op::Ret | Op::Unreachable) {
                    targets.clear();
                    targets.extend_mapped(self.targets(inst), |&target| map.block(target));
                    row.detail = self.add_targets(&targets);
                }
                operands.clear();
                operands.extend_from_slice(self.operands(inst));
                for wrapper in operands.iter_mut() {
                    // Debug info names a value through a row of its own, which the copy must not share.
                    if matches!(self.op(*wrapper), Op::MetadataValue | Op::MetadataList) {
                        let (row, wrapped) = (self.row(*wrapper), self.arena.copy(self.operands(*wrapper)));
                        *wrapper = self.add(row, wrapped);
                    }
                }
                let copy = self.append(map.block(block), row, &operands);
                if let Some(&notes) = self.notes(inst) {
                    *self.notes_mut(copy) = super::Notes { name: b"", ..notes };
                }
                map.values.insert(inst, copy);
            }
        }
        // Only now does every operand have its copy, since a phi may name a later instruction.
        for copy in (first..self.count() as u32).map(Value) {
            self.operands_mut(copy).iter_mut().for_each(|operand| *operand = map.value(*operand));
        }
    }

    /// Keeps only the blocks in `order`, renumbered in that order. No block that stays may name one that goes, or use
    /// its values.
    pub fn reorder_blocks(&mut self, order: &[Block]) {
        let mut numbers = self.block_table(Block::NONE);
        let mut blocks = self.arena.list_for(order.len());
        for (number, &block) in order.iter().enumerate() {
            numbers[block] = Block(number as u32);
            blocks.push(BlockData { insts: self.take_insts(block), ..self.blocks[block] });
        }
        for block in self.blocks() {
            for inst in self.take_insts(block) {
                if !self.op(inst).is_gone() {
                    self.set_op(inst, Op::Removed);
                }
            }
        }
        self.blocks = blocks.into();
        for target in &mut self.target_pool {
            *target = numbers.get(*target).copied().unwrap_or(Block::NONE);
        }
        self.forget_removed_in_metadata();
    }
}
