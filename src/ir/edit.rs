//! Editing a body. Replacements, removals and insertions are recorded, and one sweep applies them all.

use super::body::BlockData;
use super::values::Span;
use super::{Block, Body, Detail, Op, Row, TypeId, Value};
use crate::arena::{Arena, List};

/// What [`Body::commit`] has to do.
#[derive(Clone)]
pub(super) struct Edits<'a> {
    has_forwards: bool,
    has_removals: bool,
    /// Whether some instruction is gone whose block was not named.
    has_gaps_anywhere: bool,
    /// An instruction that stands in a block, and a new one that goes next to it.
    insertions: List<'a, (Value, (Side, Value))>,
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Before,
    After,
}

impl<'a> Edits<'a> {
    pub fn new(arena: &'a Arena) -> Self {
        Self { has_forwards: false, has_removals: false, has_gaps_anywhere: false, insertions: arena.list() }
    }
}

impl<'a> Body<'a> {
    /// Makes every user of `old` use `new`, and removes `old`. Until the next commit, operands may still name `old`:
    /// see [`Values::resolve`](super::Values::resolve).
    #[inline]
    pub fn replace(&mut self, old: Value, new: Value) {
        self.forward(old, new);
        self.edits.has_gaps_anywhere = true;
    }

    /// [`Self::replace`] for an instruction of `block`, which spares the next commit a search of the others.
    #[inline]
    pub fn replace_in(&mut self, block: Block, old: Value, new: Value) {
        self.forward(old, new);
        self.blocks[block].has_gaps = true;
    }

    /// [`Self::replace`] for an instruction that has been taken out of its block.
    #[inline]
    pub fn forward(&mut self, old: Value, new: Value) {
        let mut new = self.resolve(new);
        if new == old {
            // Only code that never runs can be its own value.
            let ty = self.ty(old);
            new = self.undef(ty);
        }
        self.set_op(old, Op::Forward);
        self.set_detail(old, Detail(new.0.into()));
        self.edits.has_forwards = true;
    }

    /// Removes an instruction that nothing uses, or whose users go too.
    #[inline]
    pub fn remove(&mut self, inst: Value) {
        self.discard(inst);
        self.edits.has_gaps_anywhere = true;
    }

    /// [`Self::remove`] for an instruction of `block`.
    #[inline]
    pub fn remove_in(&mut self, block: Block, inst: Value) {
        self.discard(inst);
        self.blocks[block].has_gaps = true;
    }

    /// [`Self::remove`] for an instruction that has been taken out of its block.
    #[inline]
    pub fn discard(&mut self, inst: Value) {
        self.set_op(inst, Op::Removed);
        self.edits.has_removals = true;
    }

    /// Adds an instruction that the next commit puts before `anchor`, after those that were put there earlier.
    /// It takes the anchor's source location. The anchor may be removed, or be a new instruction itself.
    pub fn insert_before(&mut self, anchor: Value, row: Row, operands: &[Value]) -> Value {
        self.insert(anchor, Side::Before, row, operands)
    }

    /// Like [`Self::insert_before`], on the other side. After a phi means after the last phi of its block.
    pub fn insert_after(&mut self, anchor: Value, row: Row, operands: &[Value]) -> Value {
        self.insert(anchor, Side::After, row, operands)
    }

    fn insert(&mut self, anchor: Value, side: Side, row: Row, operands: &[Value]) -> Value {
        let inst = self.add(row, operands);
        self.copy_location(anchor, inst);
        self.edits.insertions.push((anchor, (side, inst)));
        inst
    }

    /// Gives `to` the source location of `from`.
    #[inline]
    pub fn copy_location(&mut self, from: Value, to: Value) {
        if let Some(location) = self.notes(from).and_then(|notes| notes.location) {
            self.notes_mut(to).location = Some(location);
        }
    }

    /// Applies all recorded edits, and says whether there were any.
    pub fn commit(&mut self) -> bool {
        self.apply_edits(|body| body.resolve_all_operands())
    }

    /// [`Self::commit`], after a walk that met each value before its users and resolved their operands.
    pub fn commit_after_walk(&mut self) -> bool {
        self.apply_edits(|body| {
            for op in [Op::Phi, Op::MetadataValue, Op::MetadataList] {
                body.arena.collect(body.rows_of(op)).iter().for_each(|&early_user| body.resolve_operands(early_user));
            }
        })
    }

    fn apply_edits(&mut self, resolve: fn(&mut Self)) -> bool {
        let none = Edits::new(self.arena);
        let Edits { has_forwards, has_removals, has_gaps_anywhere, insertions } =
            std::mem::replace(&mut self.edits, none);
        if has_forwards {
            resolve(self);
        }
        let has_insertions = !insertions.is_empty();
        if has_insertions {
            self.place(insertions);
        }
        if has_forwards || has_removals {
            for block in self.blocks() {
                if std::mem::take(&mut self.blocks[block].has_gaps) || has_gaps_anywhere {
                    self.drop_gone(block);
                }
            }
        }
        if has_removals {
            self.forget_removed_in_metadata();
        }
        has_forwards || has_removals || has_insertions
    }

    fn drop_gone(&mut self, block: Block) {
        let (mut insts, mut kept) = (self.take_insts(block), 0);
        let (slots, ops) = (&mut insts[..], self.ops());
        // Which go is hard to predict, so each is copied, and counted or not.
        for index in 0..slots.len() {
            let inst = slots[index];
            slots[kept] = inst;
            kept += usize::from(!ops[inst.0 as usize].is_gone());
        }
        insts.truncate(kept);
        *self.insts_mut(block) = insts;
    }

    /// Puts the new instructions in their blocks.
    fn place(&mut self, insertions: List<'a, (Value, (Side, Value))>) {
        // For each anchor, a chain through its insertions, from the last.
        let mut last = self.side_table(u32::MAX);
        let earlier =
            self.arena.collect((0..).zip(&insertions).map(|(index, it)| std::mem::replace(&mut last[it.0], index)));
        let chain = |index: u32| (index != u32::MAX).then_some(index as usize);
        let neighbours = |anchor: Value, side| {
            let found = std::iter::successors(chain(last[anchor]), |&index| chain(earlier[index]))
                .map(|index| insertions[index].1);
            found.filter(move |it| it.0 == side).map(|it| (it.1, false))
        };
        let mut waiting = self.arena.list();
        for block in self.blocks() {
            if self.insts(block).iter().all(|&inst| last[inst] == u32::MAX) {
                continue;
            }
            let (insts, mut others) = (self.take_insts(block), self.arena.list());
            let mut phis = self.arena.list_for(insts.len() + 8);
            others.reserve(insts.len() + 8);
            let mut put = |inst| if self.op(inst) == Op::Phi { phis.push(inst) } else { others.push(inst) };
            for &inst in &insts {
                if last[inst] == u32::MAX {
                    put(inst);
                    continue;
                }
                waiting.push((inst, false));
                while let Some((inst, is_due)) = waiting.pop() {
                    if is_due || last[inst] == u32::MAX {
                        put(inst);
                    } else {
                        let (after, before) = (neighbours(inst, Side::After), neighbours(inst, Side::Before));
                        waiting.extend(after.chain([(inst, true)]).chain(before));
                    }
                }
            }
            phis.extend_from_slice(&others);
            *self.insts_mut(block) = phis;
        }
    }

    /// Debug info may still name a removed instruction: the variable's value is unknown there.
    fn forget_removed_in_metadata(&mut self) {
        for wrapper in self.arena.collect(self.rows_of(Op::MetadataValue).chain(self.rows_of(Op::MetadataList))) {
            for index in 0..self.operands(wrapper).len() {
                let operand = self.operand(wrapper, index);
                if self.op(operand) == Op::Removed {
                    let ty = self.ty(operand);
                    self.operands_mut(wrapper)[index] = self.undef(ty);
                }
            }
        }
    }

    /// Makes `terminator` a plain jump. The phis that lose an edge by it are the caller's to mend.
    pub fn make_jump(&mut self, terminator: Value, target: Block) {
        let targets = self.add_targets(&[target]);
        self.rewrite(terminator, Row::new(Op::Br, TypeId::VOID).with(targets), &[]);
    }

    /// Gives a phi or terminator other operands and targets, and any number of them.
    pub fn set_edges(&mut self, inst: Value, operands: &[Value], targets: &[Block]) {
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

    /// Keeps only the blocks in `order`, renumbered in that order. No block that stays may name one that goes.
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
                    self.discard(inst);
                }
            }
        }
        self.blocks = blocks.into();
        for target in &mut self.target_pool {
            *target = numbers.get(*target).copied().unwrap_or(Block::NONE);
        }
    }
}
