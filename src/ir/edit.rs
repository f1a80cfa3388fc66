//! The one way to replace, remove and insert instructions.
//!
//! The IR has no use lists, so changing the users of one value at once would cost a scan of the function. An
//! [`Editor`] records the edits instead, and applies them all in one scan when it ends. It borrows the body until then,
//! so nothing else can see a body with edits outstanding.

use std::ops::{Deref, DerefMut};

use super::{Body, Builder, Detail, Op, Row, Value};
use crate::arena::List;

/// A body that is being edited. It derefs to the [`Body`], in which, until the editor ends:
///
/// - an operand may still name a replaced value: see [`Values::resolve`](super::Values::resolve);
/// - a block still lists its replaced and removed instructions, and does not list its new ones.
pub struct Editor<'b, 'a> {
    body: &'b mut Body<'a>,
    has_replacements: bool,
    has_removals: bool,
    /// An instruction that stands in a block, and a new one that goes next to it.
    insertions: List<'a, (Value, (Side, Value))>,
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Before,
    After,
}

impl<'a> Body<'a> {
    /// Starts to edit. The edits take effect when the editor is finished or dropped.
    pub fn edit(&mut self) -> Editor<'_, 'a> {
        Editor { has_replacements: false, has_removals: false, insertions: self.arena.list(), body: self }
    }

    /// Gives `to` the source location of `from`.
    #[inline]
    pub fn copy_location(&mut self, from: Value, to: Value) {
        if let Some(location) = self.notes(from).and_then(|notes| notes.location) {
            self.notes_mut(to).location = Some(location);
        }
    }

    /// Debug info may still name a removed instruction: the variable's value is unknown there.
    pub(super) fn forget_removed_in_metadata(&mut self) {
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
}

impl<'b, 'a> Editor<'b, 'a> {
    /// Makes every user of `old` use `new`, and removes `old`.
    #[inline]
    pub fn replace(&mut self, old: Value, new: Value) {
        let mut new = self.resolve(new);
        if new == old {
            // Only code that never runs can be its own value.
            let ty = self.ty(old);
            new = self.undef(ty);
        }
        self.set_op(old, Op::Forward);
        self.set_detail(old, Detail(new.0.into()));
        self.has_replacements = true;
    }

    /// Removes an instruction that nothing uses, or whose users go too.
    #[inline]
    pub fn remove(&mut self, inst: Value) {
        self.set_op(inst, Op::Removed);
        self.has_removals = true;
    }

    /// Adds an instruction before `anchor`, after those that were put there earlier. It takes the anchor's source
    /// location. The anchor may be removed, or be a new instruction itself.
    pub fn insert_before(&mut self, anchor: Value, row: Row, operands: &[Value]) -> Value {
        self.insert(anchor, Side::Before, row, operands)
    }

    /// Like [`Self::insert_before`], on the other side. After a phi means after the last phi of its block.
    pub fn insert_after(&mut self, anchor: Value, row: Row, operands: &[Value]) -> Value {
        self.insert(anchor, Side::After, row, operands)
    }

    /// A builder whose instructions go before `anchor`.
    pub fn before(&mut self, anchor: Value) -> Builder<'_, 'b, 'a> {
        Builder { editor: self, anchor }
    }

    fn insert(&mut self, anchor: Value, side: Side, row: Row, operands: &[Value]) -> Value {
        let inst = self.add(row, operands);
        self.copy_location(anchor, inst);
        self.insertions.push((anchor, (side, inst)));
        inst
    }

    /// Applies the edits, and says whether anything was replaced, removed or inserted.
    pub fn finish(self) -> bool {
        self.has_replacements || self.has_removals || !self.insertions.is_empty()
    }

    fn apply(&mut self) {
        if self.has_replacements {
            self.resolve_all_operands();
        }
        if !self.insertions.is_empty() {
            place(self.body, &self.insertions);
        }
        if self.has_replacements || self.has_removals {
            self.body.drop_gone();
        }
        if self.has_removals {
            self.forget_removed_in_metadata();
        }
    }
}

impl Drop for Editor<'_, '_> {
    fn drop(&mut self) {
        // After a panic the body is thrown away, and may be in no state to be scanned.
        if !std::thread::panicking() {
            self.apply();
        }
    }
}

impl<'a> Deref for Editor<'_, 'a> {
    type Target = Body<'a>;

    #[inline]
    fn deref(&self) -> &Body<'a> {
        self.body
    }
}

impl<'a> DerefMut for Editor<'_, 'a> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Body<'a> {
        self.body
    }
}

/// Puts the new instructions in their blocks.
fn place(body: &mut Body<'_>, insertions: &[(Value, (Side, Value))]) {
    // For each anchor, a linked list of its insertions, from the last.
    let mut last = body.side_table(u32::MAX);
    let earlier =
        body.arena.collect((0..).zip(insertions).map(|(index, it)| std::mem::replace(&mut last[it.0], index)));
    let link = |index: u32| (index != u32::MAX).then_some(index as usize);
    let neighbours = |anchor: Value, side| {
        let found = std::iter::successors(link(last[anchor]), |&index| link(earlier[index]));
        found.map(|index| insertions[index].1).filter(move |it| it.0 == side).map(|it| (it.1, false))
    };
    let mut waiting = body.arena.list();
    for block in body.blocks() {
        let insts = body.insts(block);
        if insts.iter().all(|&inst| last[inst] == u32::MAX) {
            continue;
        }
        let (mut phis, mut others) = (body.arena.list_for(insts.len() + 8), body.arena.list_for(insts.len() + 8));
        let mut put = |inst| if body.op(inst) == Op::Phi { phis.push(inst) } else { others.push(inst) };
        for &inst in insts {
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
        body.blocks[block].insts = phis;
    }
}
