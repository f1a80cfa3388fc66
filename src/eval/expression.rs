//! The instructions and constant expressions whose result follows from their operands alone.

use super::cell::{Cell, Object, Taint, mix, worst};
use super::shapes::Shapes;
use crate::ir::{Flags, Op, Row, Scalar, TypeId};
use crate::semantics;

/// One operand: its type and its leaves.
pub type Operand<'c> = (TypeId, &'c [Cell]);

/// An expression, without its operands.
pub struct Expression<'e> {
    pub shapes: &'e Shapes<'e>,
    pub row: Row,
    /// The indices of an `extractvalue` or `insertvalue`.
    pub path: &'e [u32],
    /// What an operation gives that has no result: DXIL knows no poison.
    pub invalid: Taint,
}

impl Expression<'_> {
    /// Appends the result to `out`. `None` if the operands do not fit the operation.
    #[inline]
    pub fn evaluate<'c>(
        &self,
        count: usize,
        operand: impl Fn(usize) -> Operand<'c>,
        out: &mut Vec<Cell>,
    ) -> Option<()> {
        let (shapes, op) = (self.shapes, self.row.op);
        let (source, first) = operand(0);
        let (from, to) = (shapes.scalar(source), shapes.scalar(self.row.ty));
        let invalid = Cell::junk(self.invalid, to, op as u64);
        match op {
            _ if op.is_binary() => out.extend(first.iter().zip(operand(1).1).map(|(&a, &b)| self.binary(from, a, b))),
            Op::ICmp | Op::FCmp => {
                out.extend(first.iter().zip(operand(1).1).map(|(&a, &b)| self.compare(source, a, b)))
            }
            Op::Bitcast if from.bits() != to.bits() && !shapes.leaves(source)[0].is_pointer => {
                self.regroup(from, to, first, out)
            }
            _ if op.is_cast() => out.extend(first.iter().map(|&a| self.cast(from, to, a))),
            Op::FNeg => out.extend(first.iter().map(|&a| Cell { bits: semantics::negate(from, a.bits), ..a })),
            Op::Freeze => out.extend(first.iter().map(|&a| Cell { taint: a.taint.min(Taint::UNDEFINED), ..a })),
            Op::Select => {
                let arms = operand(1).1.iter().zip(operand(2).1);
                out.extend(first.iter().cycle().zip(arms).map(|(test, (if_true, if_false))| {
                    (if test.bits != 0 { if_true } else { if_false }).tainted(test.taint)
                }));
            }
            Op::Gep => {
                for element in 0..shapes.leaves(self.row.ty).len() {
                    let of = |(ty, cells): Operand<'_>| (shapes.scalar(ty), cells[element % cells.len()]);
                    out.push(self.address(to, of(operand(0)).1, (1..count).map(|index| of(operand(index))))?);
                }
            }
            Op::Aggregate => (0..count).for_each(|index| out.extend_from_slice(operand(index).1)),
            Op::ExtractValue => out.extend_from_slice(first.get(shapes.span(source, self.path)?)?),
            Op::InsertValue => {
                let span = shapes.span(source, self.path)?;
                out.extend(first.get(..span.start)?.iter().chain(operand(1).1).chain(first.get(span.end..)?));
            }
            Op::ExtractElement => {
                let index = operand(1).1.first()?;
                out.push(first.get(index.bits as usize).unwrap_or(&invalid).tainted(index.taint));
            }
            Op::InsertElement => {
                let (new, index) = (*operand(1).1.first()?, operand(2).1.first()?);
                let taint = if index.bits < first.len() as u64 { index.taint } else { self.invalid };
                out.extend(
                    (0..).zip(first).map(|(at, &old)| (if at == index.bits { new } else { old }).tainted(taint)),
                );
            }
            Op::ShuffleVector => out.extend(operand(2).1.iter().map(|index| {
                let chosen = first.iter().chain(operand(1).1).nth(index.bits as usize);
                *chosen.filter(|_| index.taint == Taint::DEFINED).unwrap_or(&invalid)
            })),
            _ => return None,
        }
        Some(())
    }

    /// A result that is `None` where the operation has none. Operands that are themselves undefined could have been
    /// others, so they are not blamed.
    #[inline]
    fn checked(&self, ty: Scalar, bits: Option<u64>, operands: Taint, salt: u64) -> Cell {
        match bits {
            Some(bits) => Cell::new(bits).tainted(operands),
            None => Cell::junk(if operands == Taint::DEFINED { self.invalid } else { operands }, ty, salt),
        }
    }

    #[inline]
    fn binary(&self, ty: Scalar, a: Cell, b: Cell) -> Cell {
        let bits = semantics::binary(self.row.op, ty, a.bits, b.bits)
            .filter(|_| !breaks_promise(self.row.op, self.row.flags, ty, a.bits, b.bits));
        let a = a.tainted(if bits.is_some_and(|bits| is_any_nan(ty, bits, self.invalid)) {
            Taint::UNDEFINED
        } else {
            Taint::DEFINED
        });
        // An address that is computed as an integer stays in its object, and the difference of two is in none.
        Cell { object: Object(a.object.0 ^ b.object.0), ..self.checked(ty, bits, a.taint.max(b.taint), a.bits) }
    }

    #[inline]
    fn compare(&self, source: TypeId, a: Cell, b: Cell) -> Cell {
        let (leaf, predicate) = (self.shapes.leaves(source)[0], self.row.predicate());
        let holds = if leaf.is_pointer && a.bits == b.bits {
            semantics::compare(predicate, leaf.ty, a.object.0.into(), b.object.0.into())
        } else {
            semantics::compare(predicate, leaf.ty, a.bits, b.bits)
        };
        let bits = (!breaks_promise(self.row.op, self.row.flags, leaf.ty, a.bits, b.bits)).then_some(holds.into());
        self.checked(Scalar::Int(1), bits, a.taint.max(b.taint), mix(a.bits, b.bits))
    }

    #[inline]
    fn cast(&self, from: Scalar, to: Scalar, a: Cell) -> Cell {
        let bits = cast(self.row.op, self.row.flags, from, to, self.invalid, a.bits);
        Cell { object: a.object, ..self.checked(to, bits, a.taint, a.bits) }
    }

    /// A bitcast that changes the number of elements.
    fn regroup(&self, from: Scalar, to: Scalar, cells: &[Cell], out: &mut Vec<Cell>) {
        let (from, to) = (from.bits() as usize, to.bits() as usize);
        for start in (0..cells.len() * from / to).map(|element| element * to) {
            let bits =
                (start..start + to).rev().fold(0, |bits, at| bits << 1 | cells[at / from].bits >> (at % from) & 1);
            out.push(Cell::new(bits).tainted(worst(cells[start / from..(start + to).div_ceil(from)].iter().copied())));
        }
    }

    /// Where a `getelementptr` leads from `at`.
    pub fn address(&self, width: Scalar, mut at: Cell, indices: impl Iterator<Item = (Scalar, Cell)>) -> Option<Cell> {
        let mut ty = self.row.source_type();
        for (position, (index_type, index)) in indices.enumerate() {
            let (number, offset);
            number = index_type.signed(index.bits) as u64;
            (ty, offset) = match position {
                0 => (ty, self.shapes.layout.size(ty).wrapping_mul(number)),
                _ => self.shapes.member(ty, number)?,
            };
            at = at.offset(offset).tainted(index.taint);
        }
        Some(Cell { bits: at.bits & width.mask(), ..at })
    }
}

/// Fast-math flags are not taken at their word: the passes promise the same bits even with them.
#[inline(always)]
pub fn breaks_promise(op: Op, flags: Flags, ty: Scalar, a: u64, b: u64) -> bool {
    matches!(ty, Scalar::Int(_)) && !flags.is_empty() && semantics::breaks_promise(op, flags, ty, a, b)
}

/// Modern LLVM leaves open which NaN arithmetic gives, and `fneg` can tell them apart.
#[inline(always)]
pub fn is_any_nan(ty: Scalar, result: u64, invalid: Taint) -> bool {
    invalid == Taint::POISON && semantics::is_nan(ty, result)
}

/// The bits that a cast gives, if it has a result.
#[inline(always)]
pub fn cast(op: Op, flags: Flags, from: Scalar, to: Scalar, invalid: Taint, a: u64) -> Option<u64> {
    match op {
        Op::PtrToInt | Op::IntToPtr | Op::AddrSpaceCast => Some(a & to.mask()),
        Op::FpToUi | Op::FpToSi if invalid != Taint::POISON => {
            Some(semantics::saturating_cast(from, to, op == Op::FpToSi, a))
        }
        _ if semantics::cast_breaks_promise(op, flags, from, to, a) => None,
        _ => semantics::cast(op, from, to, a),
    }
}
