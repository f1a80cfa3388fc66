//! The code of one function: its values, in blocks.

use std::ops::{Deref, DerefMut};

use super::in_use::Known;
use super::notes::NoteTable;
use super::values::Span;
use super::{Attachment, Detail, GlobalId, Name, Notes, Op, Row, Table, TypeId, Value, Values, define_id};
use crate::arena::{Arena, List};

define_id! {
    /// A basic block. Blocks are numbered in the order that they are written.
    pub Block
}

impl Block {
    /// Where a function starts. Nothing jumps here.
    pub const ENTRY: Self = Self(0);
}

#[derive(Clone)]
pub(super) struct BlockData<'a> {
    pub insts: List<'a, Value>,
    pub name: Name<'a>,
}

/// The code of one function. It derefs to its [`Values`].
///
/// Readers append to it. Passes change it through an [`Editor`](super::Editor).
#[derive(Clone)]
pub struct Body<'a> {
    /// The function whose code this is.
    pub function: GlobalId,
    values: Values<'a>,
    parameter_count: u32,
    pub(super) blocks: Table<'a, Block, BlockData<'a>>,
    pub(super) target_pool: List<'a, Block>,
    notes: NoteTable<'a>,
    pub(super) flow_version: u32,
    pub(super) known: Known<'a>,
}

impl<'a> Body<'a> {
    /// A body with arguments of these types, and no block yet.
    pub fn new(arena: &'a Arena, function: GlobalId, parameters: &[TypeId]) -> Self {
        let mut values = Values::new(arena);
        for (position, &ty) in parameters.iter().enumerate() {
            values.add(Row::new(Op::Argument, ty).with(Detail(position as u64)), &[]);
        }
        Self {
            function,
            values,
            parameter_count: parameters.len() as u32,
            blocks: Table::new(arena),
            target_pool: arena.list(),
            notes: NoteTable::new(arena),
            flow_version: 0,
            known: Known::Nothing,
        }
    }

    /// The function's arguments.
    pub fn arguments(&self) -> impl ExactSizeIterator<Item = Value> + Clone + use<> {
        (0..self.parameter_count).map(Value)
    }

    /// The number of blocks.
    #[inline]
    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// All blocks. The iterator does not borrow the body.
    #[inline]
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + Clone + use<> {
        (0..self.block_count() as u32).map(Block)
    }

    /// A side table with `item` for every block.
    #[inline]
    pub fn block_table<T: Copy>(&self, item: T) -> Table<'a, Block, T> {
        Table::filled(self.arena, item, self.block_count())
    }

    /// Adds an empty block at the end.
    pub fn add_block(&mut self) -> Block {
        self.flow_version += 1;
        self.blocks.push(BlockData { insts: self.values.arena.list(), name: b"" })
    }

    /// A number that changes whenever blocks or edges may have. An analysis of the control flow holds while it stays.
    #[inline]
    pub fn flow_version(&self) -> u32 {
        self.flow_version
    }

    /// The name of `block`.
    pub fn block_name(&self, block: Block) -> Name<'a> {
        self.blocks[block].name
    }

    /// Names `block`.
    pub fn set_block_name(&mut self, block: Block, name: Name<'a>) {
        self.blocks[block].name = name;
    }

    /// The instructions of `block`: phis first, and the terminator last.
    #[inline]
    pub fn insts(&self, block: Block) -> &[Value] {
        &self.blocks[block].insts
    }

    /// The instructions of `block`, for readers and for moving code between blocks.
    #[inline]
    pub fn insts_mut(&mut self, block: Block) -> &mut List<'a, Value> {
        self.values.is_edited = true;
        self.flow_version += 1;
        &mut self.blocks[block].insts
    }

    /// Puts `insts`, which stand in no block and are no terminators, at the start of `block`.
    pub fn prepend(&mut self, block: Block, insts: impl IntoIterator<Item = Value>) {
        self.values.is_edited = true;
        self.blocks[block].insts.splice(..0, insts);
    }

    /// Takes the replaced and removed instructions out of their blocks.
    pub(super) fn drop_gone(&mut self) {
        let ops = self.values.ops();
        for BlockData { insts, .. } in self.blocks.items_mut() {
            insts.retain_unpredictable(|inst| !ops[inst.0 as usize].is_gone());
        }
    }

    /// Empties `block`, and returns what it held.
    #[inline]
    pub fn take_insts(&mut self, block: Block) -> List<'a, Value> {
        let none = self.arena.list();
        std::mem::replace(self.insts_mut(block), none)
    }

    /// The instructions of all blocks, in order.
    #[inline]
    pub fn all_insts(&self) -> impl DoubleEndedIterator<Item = Value> + Clone {
        self.blocks.items().iter().flat_map(|block| block.insts.iter().copied())
    }

    /// The number of instructions.
    pub fn inst_count(&self) -> usize {
        self.blocks.items().iter().map(|block| block.insts.len()).sum()
    }

    /// The constants that instructions use, directly or not. A constant's row stays when its last user goes.
    pub fn used_constants(&self) -> impl Iterator<Item = Value> {
        let mut is_used = self.side_table(false);
        self.all_insts().flat_map(|inst| self.operands(inst)).for_each(|&operand| is_used[operand] = true);
        for &constant in self.constants().iter().rev() {
            if is_used[constant] {
                self.operands(constant).iter().for_each(|&part| is_used[part] = true);
            }
        }
        self.constants().iter().copied().filter(move |&constant| is_used[constant])
    }

    /// The phis of `block`.
    #[inline]
    pub fn phis(&self, block: Block) -> &[Value] {
        let insts = self.insts(block);
        &insts[..insts.iter().take_while(|&&inst| self.op(inst) == Op::Phi).count()]
    }

    /// The last instruction of `block`.
    #[inline]
    pub fn terminator(&self, block: Block) -> Value {
        let insts = self.insts(block);
        insts[insts.len() - 1]
    }

    /// Where `block` can jump, once for each edge.
    #[inline]
    pub fn successors(&self, block: Block) -> &[Block] {
        self.targets(self.terminator(block))
    }

    /// The block of every instruction; `NONE` for other values.
    pub fn parent_blocks(&self) -> Table<'a, Value, Block> {
        let mut parents = self.side_table(Block::NONE);
        for block in self.blocks() {
            self.insts(block).iter().for_each(|&inst| parents[inst] = block);
        }
        parents
    }

    /// Adds an instruction at the end of `block`.
    #[inline]
    pub fn append(&mut self, block: Block, row: Row, operands: &[Value]) -> Value {
        let inst = self.add(row, operands);
        self.insts_mut(block).push(inst);
        inst
    }

    /// Ends `block` with a jump to `target`.
    pub fn append_jump(&mut self, block: Block, target: Block) -> Value {
        let targets = self.add_targets(&[target]);
        self.append(block, Row::new(Op::Br, TypeId::VOID).with(targets), &[])
    }

    /// Ends `block` with a branch on `condition`.
    pub fn append_branch(&mut self, block: Block, condition: Value, if_true: Block, if_false: Block) -> Value {
        let targets = self.add_targets(&[if_true, if_false]);
        self.append(block, Row::new(Op::Br, TypeId::VOID).with(targets), &[condition])
    }

    /// The detail of a terminator, phi or block address that names these blocks.
    #[inline]
    pub fn add_targets(&mut self, targets: &[Block]) -> Detail {
        Span::of(targets, &mut self.target_pool).into()
    }

    /// The blocks that a terminator, phi or block address names.
    #[inline]
    pub fn targets(&self, value: Value) -> &[Block] {
        &self.target_pool[Span::from(self.detail(value)).range()]
    }

    /// The blocks that a terminator, phi or block address names, to change.
    #[inline]
    pub fn targets_mut(&mut self, value: Value) -> &mut [Block] {
        self.flow_version += u32::from(self.op(value).is_terminator());
        let range = Span::from(self.detail(value)).range();
        &mut self.target_pool[range]
    }

    /// The edges of `phi`: where each comes from, and what it brings.
    #[inline]
    pub fn incoming(&self, phi: Value) -> impl Iterator<Item = (Block, Value)> + Clone {
        self.targets(phi).iter().copied().zip(self.operands(phi).iter().copied())
    }

    /// The name, location and attachments of `value`, if it has any.
    #[inline]
    pub fn notes(&self, value: Value) -> Option<&Notes<'a>> {
        self.notes.get(value)
    }

    /// The name, location and attachments of `value`, to change.
    pub fn notes_mut(&mut self, value: Value) -> &mut Notes<'a> {
        self.notes.get_mut(value)
    }

    /// The values that have notes, dead ones included, in the order that they got them.
    pub fn noted(&self) -> impl Iterator<Item = (Value, &Notes<'a>)> {
        self.notes.owners().iter().copied().zip(self.notes.all())
    }

    /// The notes of all values that have any, dead ones included.
    pub fn all_notes(&self) -> &[Notes<'a>] {
        self.notes.all()
    }

    /// The name of `value`.
    pub fn name(&self, value: Value) -> Name<'a> {
        self.notes(value).map_or(b"", |notes| notes.name)
    }

    /// The metadata attached to `value`, but for its location.
    #[inline]
    pub fn attachments(&self, value: Value) -> &'a [Attachment] {
        self.notes(value).map_or(&[], |notes| notes.attachments)
    }
}

impl<'a> Deref for Body<'a> {
    type Target = Values<'a>;

    #[inline]
    fn deref(&self) -> &Values<'a> {
        &self.values
    }
}

impl<'a> DerefMut for Body<'a> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Values<'a> {
        &mut self.values
    }
}
