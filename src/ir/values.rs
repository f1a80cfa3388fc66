//! The value table: parallel columns, with all operand lists in one pool.

use std::ops::Range;

use super::columns::Columns;
use super::constants::Interner;
use super::rows::Rows;
use super::{Detail, DxOp, Flags, GlobalId, MdId, Op, Operand, Table, TypeId, define_id};
use crate::arena::{Arena, List};

define_id! {
    /// A row of a [`Values`] table. It means nothing in any other table.
    pub Value
}

/// A value without its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Row {
    /// The kind.
    pub op: Op,
    /// The type of the result.
    pub ty: TypeId,
    /// Promises and modifiers.
    pub flags: Flags,
    /// What else the kind needs.
    pub detail: Detail,
}

impl Row {
    /// A row without flags or detail.
    #[inline]
    pub fn new(op: Op, ty: TypeId) -> Self {
        Self { op, ty, flags: Flags::empty(), detail: Detail(0) }
    }

    /// A new call of a DXIL operation.
    #[inline]
    pub fn dx(op: DxOp, ty: TypeId) -> Self {
        Self::new(Op::Dx, ty).with(op)
    }

    /// This row with `detail`.
    #[inline]
    pub fn with(self, detail: impl Into<Detail>) -> Self {
        Self { detail: detail.into(), ..self }
    }

    /// This row with `flags` added.
    #[inline]
    pub fn flagged(self, flags: Flags) -> Self {
        Self { flags: self.flags | flags, ..self }
    }
}

/// A run of a pool.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub start: u32,
    pub len: u32,
}

impl Span {
    /// Appends `items` to `pool`.
    #[inline]
    pub fn of<T: Copy>(items: &[T], pool: &mut List<'_, T>) -> Self {
        let start = pool.len() as u32;
        pool.extend_from_slice(items);
        Self { start, len: items.len() as u32 }
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

impl From<Span> for Detail {
    #[inline]
    fn from(span: Span) -> Self {
        Self::from_halves(span.start, span.len)
    }
}

impl From<Detail> for Span {
    #[inline]
    fn from(detail: Detail) -> Self {
        let (start, len) = detail.halves();
        Self { start, len }
    }
}

/// The values of one function, or the constants of a module.
#[derive(Clone)]
pub struct Values<'a> {
    /// Where the table lives; side tables go there too.
    pub arena: &'a Arena,
    columns: Columns<'a>,
    /// The kinds that a row has ever had. Most searches are for a kind that a function lacks.
    has_had: [bool; Op::ALL.len()],
    /// Likewise the DXIL operations.
    has_called: [bool; DxOp::COUNT],
    /// It never shrinks, and every span in the columns lies within it.
    pool: List<'a, Value>,
    /// For each place in the pool, the row that it was made for.
    owners: List<'a, Value>,
    /// Set whenever a row is added, or changes its kind, type or operands.
    pub(super) is_edited: bool,
    /// The rows that have been given another kind, type or operands, in that order and with repeats.
    edit_log: List<'a, Value>,
    paths: List<'a, u32>,
    pub(super) interner: Interner<'a>,
}

/// A point in the history of a [`Values`] table. The default is its start.
#[derive(Clone, Copy, Default)]
pub struct Revision {
    rows: u32,
    edits: usize,
}

/// The indices that need no room of their own in the pool of paths.
const SHORT_PATHS: [u32; 16] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

impl<'a> Values<'a> {
    /// An empty table.
    pub fn new(arena: &'a Arena) -> Self {
        Self {
            arena,
            columns: Columns::new(arena),
            has_had: [false; Op::ALL.len()],
            has_called: [false; DxOp::COUNT],
            pool: arena.list(),
            owners: arena.list(),
            is_edited: true,
            edit_log: arena.list(),
            paths: arena.list(),
            interner: Interner::new(arena),
        }
    }

    /// Makes room for about `rows` more values.
    pub fn reserve(&mut self, rows: usize) {
        self.columns.reserve(rows);
        self.pool.reserve(rows * 5 / 2);
        self.owners.reserve(rows * 5 / 2);
    }

    /// The number of rows, dead ones included: the length of a side table.
    #[inline]
    pub fn count(&self) -> usize {
        self.ops().len()
    }

    /// All rows, dead ones included. The iterator does not borrow the table.
    #[inline]
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = Value> + Clone + use<> {
        (0..self.count() as u32).map(Value)
    }

    /// The kind of every row, in the order of their ids.
    #[inline]
    pub fn ops(&self) -> &[Op] {
        self.columns.ops()
    }

    /// The rows of kind `op`, in the order of their ids. This reads one byte for each row.
    #[inline]
    pub fn rows_of(&self, op: Op) -> impl Iterator<Item = Value> + Clone {
        Rows::of(if self.has_had[op as usize] { bytemuck::cast_slice(self.ops()) } else { &[] }, op as u8)
    }

    /// The calls of any of `ops`, in the order of their ids.
    #[inline]
    pub fn calls_of(&self, ops: &[DxOp]) -> impl Iterator<Item = Value> + Clone {
        let may_have_any = ops.iter().any(|op| self.has_called[op.code() as usize]);
        let calls = Rows::of(if may_have_any { bytemuck::cast_slice(self.ops()) } else { &[] }, Op::Dx as u8);
        calls.filter(|&call| ops.contains(&self.row(call).dx_call().op))
    }

    /// The table's state now.
    pub fn revision(&self) -> Revision {
        Revision { rows: self.count() as u32, edits: self.edit_log.len() }
    }

    /// The rows that have been added or edited since `revision`, some more than once. Removal is no edit.
    pub fn edited_since(&self, revision: Revision) -> impl Iterator<Item = Value> {
        self.edit_log[revision.edits..].iter().copied().chain((revision.rows..self.count() as u32).map(Value))
    }

    #[inline]
    fn note_edit(&mut self, value: Value) {
        self.is_edited = true;
        self.edit_log.push(value);
    }

    #[inline(always)]
    fn note_kind(&mut self, row: Row) {
        (self.has_had[row.op as usize], self.is_edited) = (true, true);
        if row.op == Op::Dx {
            self.has_called[row.dx_call().op.code() as usize] = true;
        }
    }

    /// A side table with `item` for every row.
    #[inline]
    pub fn side_table<T: Copy>(&self, item: T) -> Table<'a, Value, T> {
        Table::filled(self.arena, item, self.count())
    }

    /// Adds a row, which stands in no block yet. Constants are made by [`Self::constant`].
    pub fn add(&mut self, row: Row, operands: &[Value]) -> Value {
        self.add_mapped(row, operands, |&operand| operand)
    }

    /// [`Self::add`] for a reader's inner loop, with an operand for each of `sources`.
    #[inline(always)]
    pub fn add_mapped<S>(&mut self, row: Row, sources: &[S], operand_of: impl FnMut(&S) -> Value) -> Value {
        let span = Span { start: self.pool.len() as u32, len: sources.len() as u32 };
        self.pool.extend_mapped(sources, operand_of);
        self.note_kind(row);
        let value = self.columns.push(row, span);
        self.owners.extend_mapped(sources, |_| value);
        value
    }

    /// Makes `value` another instruction, in its place and with its users.
    pub fn rewrite(&mut self, value: Value, row: Row, operands: &[Value]) {
        self.set_row(value, row);
        self.set_operands(value, operands);
    }

    /// All of `value` but its operands.
    #[inline]
    pub fn row(&self, value: Value) -> Row {
        Row { op: self.op(value), ty: self.ty(value), flags: self.flags(value), detail: self.detail(value) }
    }

    /// Changes all of `value` but its operands.
    #[inline]
    pub fn set_row(&mut self, value: Value, row: Row) {
        self.note_kind(row);
        self.note_edit(value);
        *self.columns.op_mut(value) = row.op;
        *self.columns.ty_mut(value) = row.ty;
        *self.columns.flags_mut(value) = row.flags;
        *self.columns.detail_mut(value) = row.detail;
    }

    /// The kind of `value`.
    #[inline]
    pub fn op(&self, value: Value) -> Op {
        self.columns.op(value)
    }

    #[inline]
    pub(super) fn set_op(&mut self, value: Value, op: Op) {
        *self.columns.op_mut(value) = op;
        (self.has_had[op as usize], self.is_edited) = (true, true);
    }

    /// The type of `value`.
    #[inline]
    pub fn ty(&self, value: Value) -> TypeId {
        self.columns.ty(value)
    }

    /// Changes the type of `value`.
    #[inline]
    pub fn set_ty(&mut self, value: Value, ty: TypeId) {
        self.note_edit(value);
        *self.columns.ty_mut(value) = ty;
    }

    /// The flags of `value`.
    #[inline]
    pub fn flags(&self, value: Value) -> Flags {
        self.columns.flags(value)
    }

    /// Changes the flags of `value`.
    #[inline]
    pub fn set_flags(&mut self, value: Value, flags: Flags) {
        *self.columns.flags_mut(value) = flags;
    }

    /// The detail of `value`.
    #[inline]
    pub fn detail(&self, value: Value) -> Detail {
        self.columns.detail(value)
    }

    /// Changes the detail of `value`.
    #[inline]
    pub fn set_detail(&mut self, value: Value, detail: impl Into<Detail>) {
        *self.columns.detail_mut(value) = detail.into();
        self.note_kind(self.row(value));
    }

    /// The operands of `value`.
    #[inline]
    pub fn operands(&self, value: Value) -> &[Value] {
        let range = self.columns.span(value).range();
        // SAFETY: every span lies within the pool.
        unsafe { self.pool.get_unchecked(range) }
    }

    /// The operands that `is_wanted` accepts, each as its instruction and its position there, in no set order. This
    /// reads the pool from end to end, which is far cheaper than going through the instructions.
    #[inline]
    pub fn uses_where(&self, is_wanted: impl Fn(Value) -> bool) -> impl Iterator<Item = (Value, usize)> {
        let wanted = self.pool.iter().enumerate().filter(move |&(_, &operand)| is_wanted(operand));
        wanted.filter_map(|(position, _)| {
            let (user, span) = (self.owners[position], self.columns.span(self.owners[position]));
            (span.range().contains(&position) && self.is_instruction(user))
                .then(|| (user, position - span.start as usize))
        })
    }

    /// Calls `visit` at least once for each operand of `value`. Their number defeats branch prediction, and this
    /// takes no branch on it from one to four, which is nearly all.
    #[inline(always)]
    pub fn touch_operands(&self, value: Value, mut visit: impl FnMut(Value)) {
        let operands = self.operands(value);
        let Some(last) = operands.len().checked_sub(1) else { return };
        for index in [0, last / 2, last - last / 2, last] {
            visit(operands[index]);
        }
        if last > 3 {
            operands[1..last].iter().copied().for_each(visit);
        }
    }

    /// Operand `index` of `value`.
    #[inline]
    pub fn operand(&self, value: Value, index: usize) -> Value {
        self.operands(value)[index]
    }

    /// The first `N` operands of `value`.
    #[inline]
    pub fn first_operands<const N: usize>(&self, value: Value) -> [Value; N] {
        *self.operands(value).first_chunk().expect("a value has the operands that its kind asks for")
    }

    /// The operands of `value`, to change.
    #[inline]
    pub fn operands_mut(&mut self, value: Value) -> &mut [Value] {
        self.note_edit(value);
        &mut self.pool[self.columns.span(value).range()]
    }

    /// Gives `value` other operands, and any number of them.
    pub fn set_operands(&mut self, value: Value, operands: &[Value]) {
        if operands.len() <= self.operands(value).len() {
            self.truncate_operands(value, operands.len());
            self.operands_mut(value).copy_from_slice(operands);
        } else {
            self.note_edit(value);
            *self.columns.span_mut(value) = Span::of(operands, &mut self.pool);
            self.owners.resize(self.pool.len(), value);
        }
    }

    pub(super) fn truncate_operands(&mut self, value: Value, len: usize) {
        self.columns.span_mut(value).len = self.operands_mut(value)[..len].len() as u32;
    }

    /// The detail of an `extractvalue` or `insertvalue` at `path`. Its low half is the same for equal paths.
    #[inline]
    pub fn add_path(&mut self, path: &[u32]) -> Detail {
        match *path {
            [index] if index < SHORT_PATHS.len() as u32 => Detail(index.into()),
            _ => Detail::from_halves((SHORT_PATHS.len() + path.len()) as u32, Span::of(path, &mut self.paths).start),
        }
    }

    /// The indices of an `extractvalue` or `insertvalue`.
    #[inline]
    pub fn path(&self, value: Value) -> &[u32] {
        let (code, start) = self.detail(value).halves();
        match (code as usize).checked_sub(SHORT_PATHS.len()) {
            None => &SHORT_PATHS[code as usize..][..1],
            Some(len) => &self.paths[start as usize..][..len],
        }
    }

    /// The operation that `value` calls, if it is a call of a known DXIL operation.
    #[inline]
    pub fn dx_op(&self, value: Value) -> Option<DxOp> {
        (self.op(value) == Op::Dx).then(|| self.row(value).dx_call().op)
    }

    /// The operand with this name, if `value` calls a DXIL operation that has one.
    #[inline]
    pub fn dx_operand(&self, value: Value, name: Operand) -> Option<Value> {
        Some(self.operand(value, self.dx_op(value)?.positions(name).next()?))
    }

    /// The global whose address `value` is.
    #[inline]
    pub fn as_global(&self, value: Value) -> Option<GlobalId> {
        (self.op(value) == Op::Global).then(|| GlobalId(self.detail(value).0 as u32))
    }

    /// The module's metadata that `value` stands for.
    #[inline]
    pub fn as_metadata(&self, value: Value) -> Option<MdId> {
        (self.op(value) == Op::Metadata).then(|| MdId(self.detail(value).0 as u32))
    }

    /// The function that `value` calls, if it is a direct call that is no [`Op::Dx`].
    #[inline]
    pub fn callee(&self, value: Value) -> Option<GlobalId> {
        if self.op(value) != Op::Call {
            return None;
        }
        self.as_global(*self.operands(value).last()?)
    }

    /// The arguments of a call, without its callee or DXIL opcode.
    #[inline]
    pub fn call_arguments(&self, call: Value) -> &[Value] {
        let operands = self.operands(call);
        &operands[..operands.len() - usize::from(self.op(call) == Op::Call)]
    }

    /// Whether `value` is a live instruction, and not a constant expression.
    #[inline]
    pub fn is_instruction(&self, value: Value) -> bool {
        self.op(value).is_instruction() && !self.is_constant(value)
    }

    /// What `value` has been replaced by, or else `value` itself.
    #[inline]
    pub fn resolve(&mut self, value: Value) -> Value {
        if self.op(value) == Op::Forward { self.follow(value) } else { value }
    }

    /// Follows forwards to their end, and shortens the way for the next time.
    fn follow(&mut self, start: Value) -> Value {
        let mut end = start;
        while self.op(end) == Op::Forward {
            end = Value(self.detail(end).0 as u32);
        }
        let mut step = start;
        while step != end {
            step = Value(std::mem::replace(self.columns.detail_mut(step), Detail(end.0.into())).0 as u32);
        }
        end
    }

    /// Brings the operands of `value` up to date with all replacements so far.
    #[inline]
    pub fn resolve_operands(&mut self, value: Value) {
        self.resolve_pool(self.columns.span(value).range());
    }

    pub(super) fn resolve_all_operands(&mut self) {
        self.resolve_pool(0..self.pool.len());
    }

    #[inline]
    fn resolve_pool(&mut self, mut range: Range<usize>) {
        loop {
            let ops = self.ops();
            let is_replaced = |operand: &Value| ops[operand.0 as usize] == Op::Forward;
            let Some(offset) = self.pool[range.clone()].iter().position(is_replaced) else { return };
            range.start += offset;
            self.pool[range.start] = self.follow(self.pool[range.start]);
            self.note_edit(self.owners[range.start]);
            range.start += 1;
        }
    }
}
