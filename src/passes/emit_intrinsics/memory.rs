//! Stack slots and addresses, in the forms that the intrinsics can hold.

use super::refusals::refuse;
use crate::error::Result;
use crate::ir::{Align, Allocation, Editor, IdSet, Layout, Module, Op, PostOrder, Row, Type, TypeId, Value};

/// The back end reads the `i8` that holds a slot's alignment with its sign.
const MAX_SLOT_ALIGN: Align = Align::of(64);

/// What LLVM gives a slot of structs that states no alignment.
const STRUCT_SLOT_ALIGN: u64 = 8;

pub struct Memory<'a> {
    layout: Layout<'a>,
    /// The types that hold an array of no elements, which SPIR-V for OpenCL lacks.
    open_types: IdSet<'a, TypeId>,
}

impl<'a> Memory<'a> {
    pub fn of(module: &Module<'a>) -> Self {
        let types = &module.types;
        let is_empty_array = |id| matches!(types[id], Type::Array { len: 0, .. });
        let mut open_types = IdSet::new(module.arena, types.count());
        if types.ids().any(is_empty_array) {
            let mut walk = PostOrder::new(module.arena, types.count());
            types.ids().for_each(|id| walk.visit(id, |id, n| types.child(id, n)));
            for &id in &walk.order {
                if is_empty_array(id) || (0..).map_while(|n| types.child(id, n)).any(|child| open_types.contains(child))
                {
                    open_types.insert(id);
                }
            }
        }
        Self { layout: Layout::of(module), open_types }
    }

    /// States the alignment, makes a fixed number of elements one array, and aligns by hand what the intrinsic cannot.
    pub fn lower_slot(&mut self, module: &mut Module<'a>, body: &mut Editor<'_, 'a>, slot: Value) -> Result<()> {
        let (types, Allocation { mut ty, align }) = (&mut module.types, body.row(slot).allocation());
        let bytes = align.bytes().unwrap_or_else(|| {
            let mut nest = std::iter::successors(Some(ty), |&ty| types.member(ty, 0));
            let least = if nest.any(|ty| matches!(types[ty], Type::Struct { .. })) { STRUCT_SLOT_ALIGN } else { 1 };
            self.layout.greatest_align(ty).max(least)
        });
        let (align, count) = (Align::of(bytes), body.bits(body.operand(slot, 0)));
        if let Some(len @ 2..) = count {
            ty = types.intern(Type::Array { element: ty, len });
        }
        body.set_detail(slot, Allocation { ty, align });
        let one = body.int32(1);
        if count.is_some() {
            body.operands_mut(slot)[0] = one;
        }
        if align <= MAX_SLOT_ALIGN {
            return Ok(());
        }
        count.ok_or_else(|| refuse("an alloca of variable length that is aligned to more than 64 bytes"))?;
        self.layout.update(types);
        self.require_layout(ty)?;
        let ty = types.intern(Type::Array { element: TypeId::I8, len: self.layout.size(ty).saturating_add(bytes) });
        let row = body.row(slot).with(Allocation { ty, align: MAX_SLOT_ALIGN });
        let room = body.insert_before(slot, row, &[one]);
        let (zero, mut builder) = (body.scalar(TypeId::I64, 0), body.before(slot));
        let address = builder.cast(Op::PtrToInt, room, TypeId::I64);
        let negated = builder.binary(Op::Sub, zero, address);
        let gap = builder.binary_constant(Op::And, negated, bytes - 1);
        body.rewrite(slot, Row::new(Op::Gep, row.ty).with(TypeId::I8), &[room, gap]);
        Ok(())
    }

    /// Takes the steps through open types one by one, in bytes. An address without any index is its base.
    pub fn lower_gep(&self, module: &mut Module<'a>, body: &mut Editor<'_, 'a>, gep: Value) -> Result<()> {
        let (row, mut base) = (Row::new(Op::Gep, body.ty(gep)), body.operand(gep, 0));
        let mut ty = body.row(gep).source_type();
        if body.operands(gep).len() > 1 && !self.open_types.contains(ty) {
            return Ok(());
        } else if body.operands(gep)[1..].iter().any(|&index| body.bits(index) != Some(0)) {
            self.require_layout(ty)?;
        }
        let mut operands = body.arena.collect(body.operands(gep).iter().copied());
        for position in 1..operands.len() {
            let (whole, index) = (ty, operands[position]);
            let field = body.bits(index).unwrap_or(0);
            if position > 1 {
                ty = module.types.member(whole, field).unwrap_or(whole);
            }
            if position > 1 && matches!(module.types[whole], Type::Struct { .. }) {
                let offset = body.scalar(TypeId::I64, self.layout.field_offset(whole, field as usize));
                base = body.insert_before(gep, row.with(TypeId::I8), &[base, offset]);
                operands[position] = body.int32(0);
            } else if let (true, len @ 1..) = (self.open_types.contains(ty), self.layout.size(ty)) {
                let bytes = module.types.intern(Type::Array { element: TypeId::I8, len });
                base = body.insert_before(gep, row.with(bytes), &[base, index]);
            }
            if !self.open_types.contains(ty) {
                operands[position - 1] = base;
                body.rewrite(gep, row.with(ty), &operands[position - 1..]);
                return Ok(());
            }
        }
        body.replace(gep, base);
        Ok(())
    }

    fn require_layout(&self, ty: TypeId) -> Result<()> {
        let unknown = || refuse("a type that it must count in bytes, in a module with no data layout or SPIR-V triple");
        self.layout.is_known(ty).then_some(()).ok_or_else(unknown)
    }
}
