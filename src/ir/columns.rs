//! The columns of a value table. They share one length, so one check of an id serves them all.

use std::mem::MaybeUninit;

use super::values::Span;
use super::{Detail, Flags, Id, Op, Row, TypeId, Value};
use crate::arena::{Arena, List};

type Column<'a, T> = List<'a, MaybeUninit<T>>;

/// Every column is as long as `ops`, and the first `len` entries of each have been written.
#[derive(Clone)]
pub(super) struct Columns<'a> {
    len: usize,
    ops: Column<'a, Op>,
    types: Column<'a, TypeId>,
    flags: Column<'a, Flags>,
    details: Column<'a, Detail>,
    spans: Column<'a, Span>,
}

macro_rules! accessors {
    ($($column:ident: $ty:ty => $get:ident, $get_mut:ident;)*) => {
        $(
            #[inline(always)]
            pub fn $get(&self, value: Value) -> $ty {
                let index = self.checked(value);
                // SAFETY: the index is below `len`.
                unsafe { self.$column.get_unchecked(index).assume_init() }
            }

            #[inline(always)]
            pub fn $get_mut(&mut self, value: Value) -> &mut $ty {
                let index = self.checked(value);
                // SAFETY: the index is below `len`.
                unsafe { self.$column.get_unchecked_mut(index).assume_init_mut() }
            }
        )*

        pub fn new(arena: &'a Arena) -> Self {
            Self { len: 0, $($column: arena.list()),* }
        }

        #[cold]
        fn grow(&mut self, more: usize) {
            let room = (self.len + more).max(2 * self.len).max(8);
            // `ops` is last, so that running out of memory leaves no column shorter.
            $(self.$column.resize(room.max(self.$column.len()), MaybeUninit::uninit());)*
        }
    };
}

impl<'a> Columns<'a> {
    accessors! {
        types: TypeId => ty, ty_mut;
        flags: Flags => flags, flags_mut;
        details: Detail => detail, detail_mut;
        spans: Span => span, span_mut;
        ops: Op => op, op_mut;
    }

    #[inline(always)]
    fn checked(&self, value: Value) -> usize {
        assert!(value.index() < self.len, "a value is not in its table");
        value.index()
    }

    /// The kind of every row.
    #[inline(always)]
    pub fn ops(&self) -> &[Op] {
        // SAFETY: the first `len` entries are there, and have been written.
        unsafe { self.ops.get_unchecked(..self.len).assume_init_ref() }
    }

    /// Makes room for `more` rows.
    #[inline(always)]
    pub fn reserve(&mut self, more: usize) {
        if self.ops.len() - self.len < more {
            self.grow(more);
        }
    }

    #[inline(always)]
    pub fn push(&mut self, row: Row, span: Span) -> Value {
        self.reserve(1);
        let index = self.len;
        // SAFETY: every column has room for one more.
        unsafe {
            self.ops.get_unchecked_mut(index).write(row.op);
            self.types.get_unchecked_mut(index).write(row.ty);
            self.flags.get_unchecked_mut(index).write(row.flags);
            self.details.get_unchecked_mut(index).write(row.detail);
            self.spans.get_unchecked_mut(index).write(span);
        }
        self.len = index + 1;
        Value::new(index)
    }
}
