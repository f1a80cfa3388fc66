//! The distance that a `getelementptr` covers, as a sum that no longer depends on its types.

use crate::arena::List;
use crate::ir::{Body, Layout, Op, Scalar, Type, TypeId, Types, Value};

/// Larger elements are left alone, so that every factor and shift fits the narrowest arithmetic, 32 bits.
const MAX_STRIDE: u64 = 1 << 30;

/// How many instructions deep the search for an index's factors of two goes.
const FACTOR_DEPTH: u32 = 4;

/// An index that is not constant, times a number of bytes.
#[derive(Clone, Copy)]
pub struct Term {
    /// A signed integer of any width.
    pub index: Value,
    /// The bytes that one step covers.
    pub scale: u64,
    /// The length of the array that the index chose from; `u64::MAX` if there was none.
    pub bound: u64,
    /// How many of the index's lowest bits are known to be zero.
    zeros: u32,
}

impl Term {
    /// The shift to the right and the factor that turn the index into a count of `unit` bytes, if nothing is lost.
    pub fn in_units_of(self, unit: u64) -> Option<(u32, u64)> {
        let shift = unit.trailing_zeros().saturating_sub(self.scale.trailing_zeros());
        (shift <= self.zeros && (self.scale << shift).is_multiple_of(unit))
            .then(|| (shift, (self.scale << shift) / unit))
    }
}

/// A number of bytes. Like all address arithmetic, it wraps at the width of a pointer.
pub struct Offset<'a> {
    /// The part that is known.
    pub constant: i64,
    /// The rest.
    pub terms: List<'a, Term>,
    /// The size of the element that the offset leads to, which is its own unit.
    pub element_size: u64,
    /// The width of a pointer.
    pub width: Scalar,
}

impl<'a> Offset<'a> {
    /// No distance from `pointer`. `None` for a vector of pointers, and for a pointer of more than 64 bits.
    pub fn zero(types: &Types<'_>, layout: &Layout<'_>, body: &Body<'a>, pointer: Value) -> Option<Self> {
        let bytes = Some(layout.pointer_size(types.space(body.ty(pointer))?)).filter(|&bytes| bytes <= 8)?;
        Some(Self { constant: 0, terms: body.arena.list(), element_size: 1, width: Scalar::Int(bytes as u8 * 8) })
    }

    /// The distance from the base of `gep` to its result.
    pub fn of(types: &Types<'_>, layout: &Layout<'_>, body: &Body<'a>, gep: Value) -> Option<Self> {
        let mut offset = Self::zero(types, layout, body, gep)?;
        offset.add_gep(types, layout, body, gep)?;
        Some(offset)
    }

    /// Goes on by the distance that `gep` covers.
    pub fn add_gep(&mut self, types: &Types<'_>, layout: &Layout<'_>, body: &Body<'a>, gep: Value) -> Option<()> {
        let mut ty = body.row(gep).source_type();
        for (position, &index) in body.operands(gep)[1..].iter().enumerate() {
            let index_type = types.scalar(body.ty(index))?;
            let mut bound = u64::MAX;
            if position > 0 {
                if let Type::Struct { fields, .. } = types[ty] {
                    let field = body.bits(index)? as usize;
                    self.advance(layout.field_offset(ty, field) as i64);
                    ty = fields[field];
                    continue;
                }
                bound = types.member_count(ty).filter(|&len| len > 1).unwrap_or(bound);
                ty = Self::element_of(types, layout, ty)?;
            }
            let scale = Some(layout.size(ty)).filter(|&size| size <= MAX_STRIDE)?;
            match body.bits(index) {
                Some(bits) => self.advance(index_type.signed(bits).wrapping_mul(scale as i64)),
                None if scale == 0 => {}
                // An index into an array stays whole, even where a part of it could go to the array around that.
                None if bound != u64::MAX => self.terms.push(Term { index, scale, bound, zeros: 0 }),
                None => self.terms.push(Term { index, scale, bound, zeros: low_zeros(body, index, FACTOR_DEPTH) }),
            }
        }
        self.element_size = layout.size(ty);
        Some(())
    }

    /// The element of an array, or of a vector whose lanes lie as they would in an array.
    pub fn element_of(types: &Types<'_>, layout: &Layout<'_>, ty: TypeId) -> Option<TypeId> {
        match types[ty] {
            Type::Array { element, .. } => Some(element),
            Type::Vector { element, .. } => {
                element.scalar().filter(|lane| u64::from(lane.bits()) == layout.size(element) * 8).map(|_| element)
            }
            _ => None,
        }
    }

    /// The size of `ty`, if offsets can be counted in it.
    pub fn stride_of(layout: &Layout<'_>, ty: TypeId) -> Option<u64> {
        Some(layout.size(ty)).filter(|size| (1..=MAX_STRIDE).contains(size))
    }

    /// Whether the offset is always a whole number of `ty`.
    pub fn is_multiple_of(&self, layout: &Layout<'_>, ty: TypeId) -> bool {
        Self::stride_of(layout, ty).is_some_and(|unit| {
            self.constant % unit as i64 == 0 && self.terms.iter().all(|term| term.in_units_of(unit).is_some())
        })
    }

    /// Whether there is no distance.
    pub fn is_zero(&self) -> bool {
        self.constant == 0 && self.terms.is_empty()
    }

    fn advance(&mut self, bytes: i64) {
        self.constant = self.width.signed(self.constant.wrapping_add(bytes) as u64);
    }
}

fn low_zeros(body: &Body<'_>, value: Value, depth: u32) -> u32 {
    let of = |operand| low_zeros(body, body.operand(value, operand), depth - 1);
    let zeros = match body.op(value) {
        Op::Scalar => body.detail(value).0.trailing_zeros(),
        _ if depth == 0 => 0,
        Op::Shl => of(0) + body.bits(body.operand(value, 1)).map_or(0, |amount| amount.min(64) as u32),
        Op::Mul => of(0) + of(1),
        Op::Add | Op::Sub | Op::Or => of(0).min(of(1)),
        Op::And => of(0).max(of(1)),
        Op::SExt | Op::ZExt => of(0),
        _ => 0,
    };
    zeros.min(MAX_STRIDE.trailing_zeros())
}
