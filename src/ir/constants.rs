//! Constants: interned rows of a value table, so that equal constants are one value.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::{Detail, Flags, GlobalId, MdId, Op, Row, Type, TypeId, Types, Value, Values};
use crate::arena::{Arena, List, Map};

/// Finds a table's constants by their content. Each entry keeps its hash, so that growing reads no row.
#[derive(Clone)]
pub(super) struct Interner<'a> {
    by_content: HashTable<(u32, Value), &'a Arena>,
    in_order: List<'a, Value>,
}

impl<'a> Interner<'a> {
    pub fn new(arena: &'a Arena) -> Self {
        Self { by_content: HashTable::new_in(arena), in_order: arena.list() }
    }
}

#[inline]
fn hash_of(row: Row, operands: &[Value]) -> u32 {
    let state = FixedState::default();
    let head = state.hash_one((row.detail.0, u64::from(row.ty.0) << 8 | row.op as u64));
    operands.iter().fold(head, |hash, operand| state.hash_one((hash, operand.0))) as u32
}

/// The table reads both the lowest and the highest bits of a hash.
#[inline]
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Values<'_> {
    /// Makes room for `count` more constants.
    pub fn reserve_constants(&mut self, count: usize) {
        self.interner.by_content.reserve(count, |&(hash, _)| widen(hash));
        self.interner.in_order.reserve(count);
    }

    /// Every row that was made as a constant, used or not, each after its operands.
    pub fn constants(&self) -> &[Value] {
        &self.interner.in_order
    }

    #[inline]
    fn find_hashed(&self, hash: u32, row: Row, operands: &[Value]) -> Option<Value> {
        let is_match = |&(_, known): &(u32, Value)| self.row(known) == row && self.operands(known).iter().eq(operands);
        self.interner.by_content.find(widen(hash), is_match).map(|&(_, known)| known)
    }

    /// The constant with this row and these constant operands: an aggregate, a constant expression, or a leaf.
    pub fn constant(&mut self, row: Row, operands: &[Value]) -> Value {
        let (hash, row) = (hash_of(row, operands), row.flagged(Flags::CONSTANT));
        self.find_hashed(hash, row, operands).unwrap_or_else(|| {
            let value = self.add(row, operands);
            self.interner.by_content.insert_unique(widen(hash), (hash, value), |&(hash, _)| widen(hash));
            self.interner.in_order.push(value);
            value
        })
    }

    /// The integer or float with these bits. They are cut to the width of `ty` if that is one of the usual ones.
    #[inline]
    pub fn scalar(&mut self, ty: TypeId, bits: u64) -> Value {
        let bits = ty.scalar().map_or(bits, |scalar| bits & scalar.mask());
        self.constant(Row::new(Op::Scalar, ty).with(Detail(bits)), &[])
    }

    /// An `i32` constant.
    #[inline]
    pub fn int32(&mut self, number: u32) -> Value {
        self.scalar(TypeId::I32, number.into())
    }

    /// `true` or `false`.
    #[inline]
    pub fn boolean(&mut self, truth: bool) -> Value {
        self.scalar(TypeId::I1, truth.into())
    }

    /// The `undef` of `ty`.
    #[inline]
    pub fn undef(&mut self, ty: TypeId) -> Value {
        self.constant(Row::new(Op::Undef, ty), &[])
    }

    /// The zero of any type.
    pub fn zero(&mut self, types: &Types<'_>, ty: TypeId) -> Value {
        let is_scalar = types.scalar(ty).is_some() || types[ty] == Type::BFloat;
        self.constant(Row::new(if is_scalar { Op::Scalar } else { Op::Zero }, ty), &[])
    }

    /// The address of `global`, whose pointer type is `ty`.
    pub fn global(&mut self, global: GlobalId, ty: TypeId) -> Value {
        self.constant(Row::new(Op::Global, ty).with(global), &[])
    }

    /// A module's metadata, as an operand.
    pub fn metadata(&mut self, node: MdId) -> Value {
        self.constant(Row::new(Op::Metadata, TypeId::METADATA).with(node), &[])
    }

    /// This table's copy of a constant of another table.
    pub fn import(&mut self, from: &Values<'_>, constant: Value) -> Value {
        if from.operands(constant).is_empty() {
            return self.constant(from.row(constant), &[]);
        }
        self.import_shared(from, constant, &mut self.arena.map())
    }

    /// `copies` keeps a constant that is shared within the tree from being walked again and again.
    fn import_shared(&mut self, from: &Values<'_>, constant: Value, copies: &mut Map<'_, Value, Value>) -> Value {
        if from.operands(constant).is_empty() {
            return self.constant(from.row(constant), &[]);
        }
        if let Some(&copy) = copies.get(&constant) {
            return copy;
        }
        let arena = self.arena;
        let operands =
            arena.collect(from.operands(constant).iter().map(|&part| self.import_shared(from, part, copies)));
        let copy = self.constant(from.row(constant), &operands);
        copies.insert(constant, copy);
        copy
    }

    /// Member `index` of a constant aggregate, zero, `undef` or `poison`.
    pub fn constant_member(&mut self, types: &Types<'_>, constant: Value, index: u64) -> Option<Value> {
        let ty = self.ty(constant);
        let member = types.member(ty, index).filter(|_| Some(index) < types.member_count(ty))?;
        match self.op(constant) {
            Op::Aggregate => Some(self.operand(constant, index as usize)),
            Op::Zero => Some(self.zero(types, member)),
            op @ (Op::Undef | Op::Poison) => Some(self.constant(Row::new(op, member), &[])),
            _ => None,
        }
    }

    /// Whether `value` is a constant of any kind, the address of a global included.
    #[inline]
    pub fn is_constant(&self, value: Value) -> bool {
        self.flags(value).contains(Flags::CONSTANT)
    }

    /// Whether `value` is `undef` or `poison`.
    #[inline]
    pub fn is_undefined(&self, value: Value) -> bool {
        matches!(self.op(value), Op::Undef | Op::Poison)
    }

    /// The bits of `value`, if it is an integer or float constant.
    #[inline]
    pub fn bits(&self, value: Value) -> Option<u64> {
        (self.op(value) == Op::Scalar).then(|| self.detail(value).0)
    }
}
