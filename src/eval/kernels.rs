//! Arithmetic on whole columns, which is most of what a shader does.
//!
//! A kernel takes its meaning from `semantics`. The common ones are compiled for one operation and one type, so that
//! only the arithmetic is left. A kernel gives up on a result that is not plain, such as that of an oversized shift,
//! and the instruction is then run lane by lane.
//!
//! Kernels compute all lanes, also those that wait elsewhere. In SSA form that is harmless: if such a lane still needs
//! the result, its operands have not changed, and it gets the same result again.

use std::array;

use super::cell::{Column, LANES, Object, Taint};
use super::expression::{self, breaks_promise, is_any_nan};
use crate::ir::Scalar::{Float, Int};
use crate::ir::{DxOp, Op, Row, Scalar};
use crate::semantics;

/// The most operands that a kernel takes.
pub const MAX_OPERANDS: usize = 8;

/// One instruction, on one element of its operands.
#[derive(Clone, Copy)]
pub struct Operation {
    pub row: Row,
    /// The type of the first operand; for a DXIL operation, its overload; for an address, that of its index.
    pub from: Scalar,
    pub to: Scalar,
    /// What an operation gives that has no result.
    pub invalid: Taint,
    /// For an address: the bytes that it adds at index 0, and for each step of the index.
    pub line: [u64; 2],
    /// Positions of columns. Those of the operands are below the result's.
    pub operands: [u32; MAX_OPERANDS],
    pub result: u32,
}

/// Gives `None` if it gives up.
pub type Kernel = fn(&mut [Column], &Operation) -> Option<()>;

/// Returns `$kernel` compiled for the operation and type at hand, if they are among those listed.
macro_rules! specialize {
    ($op:expr, $from:expr, $kernel:expr, $ty:expr, $kind:ident::{$($name:ident),*}) => {
        match $op {
            $($kind::$name if $from == $ty => return Some(|columns, it| $kernel(columns, it, $kind::$name, $ty)),)*
            _ => {}
        }
    };
}

impl Operation {
    /// The kernel for an instruction with `count` operands that are no pointers, if there is one.
    pub fn kernel(&self, count: usize) -> Option<Kernel> {
        let (op, from) = (self.row.op, self.from);
        specialize!(op, from, binary, Float, Op::{FAdd, FSub, FMul, FDiv});
        specialize!(op, from, binary, Int(32), Op::{Add, Sub, Mul, Shl, LShr, AShr, And, Or, Xor});
        specialize!(op, from, binary, Int(1), Op::{And, Or, Xor});
        specialize!(op, from, compare, Float, Op::{FCmp});
        specialize!(op, from, compare, Int(32), Op::{ICmp});
        specialize!(op, from, cast, Int(32), Op::{UiToFp, SiToFp, ZExt, SExt});
        match op {
            _ if op.is_binary() => Some(|columns, it| binary(columns, it, it.row.op, it.from)),
            _ if op.is_cast() => Some(|columns, it| cast(columns, it, it.row.op, it.from)),
            Op::ICmp | Op::FCmp => Some(|columns, it| compare(columns, it, it.row.op, it.from)),
            Op::Select => Some(select),
            Op::Dx => self.dx_kernel(count),
            _ => None,
        }
    }

    fn dx_kernel(&self, count: usize) -> Option<Kernel> {
        let (op, from) = (self.row.dx_call().op, self.from);
        semantics::dx(op, from, [0; MAX_OPERANDS].get(..count)?).filter(|_| op != DxOp::FDOT)?;
        specialize!(op, from, dx::<1>, Float, DxOp::{FABS, SATURATE, SQRT, RSQRT, FRC, EXP, LOG});
        specialize!(op, from, dx::<2>, Float, DxOp::{FMAX, FMIN});
        specialize!(op, from, dx::<3>, Float, DxOp::{FMAD});
        specialize!(op, from, dx::<4>, Float, DxOp::{DOT2});
        specialize!(op, from, dx::<6>, Float, DxOp::{DOT3});
        specialize!(op, from, dx::<8>, Float, DxOp::{DOT4});
        [any_dx::<1> as Kernel, any_dx::<2>, any_dx::<3>, any_dx::<4>].get(count.checked_sub(1)?).copied()
    }

    #[inline(always)]
    fn columns<'c, const N: usize>(&self, columns: &'c mut [Column]) -> ([&'c Column; N], &'c mut Column) {
        let (earlier, rest) = columns.split_at_mut(self.result as usize);
        let earlier = &*earlier;
        (array::from_fn(|index| &earlier[self.operands[index] as usize]), &mut rest[0])
    }
}

/// Gives each lane of `result` the bits of `function`, and the worst taint of its operands.
#[inline(always)]
fn map<const N: usize>(
    operands: [&Column; N],
    result: &mut Column,
    function: impl Fn([u64; N]) -> Option<u64>,
) -> Option<()> {
    for lane in 0..LANES {
        let mut args = [0; N];
        for index in 0..N {
            args[index] = operands[index].bits[lane];
        }
        result.bits[lane] = function(args)?;
    }
    result.copy_taints(operands[0]);
    for operand in &operands[1..] {
        result.taint_with(operand);
    }
    Some(())
}

#[inline(always)]
fn binary(columns: &mut [Column], it: &Operation, op: Op, ty: Scalar) -> Option<()> {
    let ([left, right], result) = it.columns(columns);
    if op.is_division() && !right.is_defined() {
        return None;
    }
    let (flags, invalid) = (it.row.flags, it.invalid);
    map(
        [left, right],
        result,
        #[inline(always)]
        |[a, b]| {
            let bits = semantics::binary(op, ty, a, b)?;
            (!breaks_promise(op, flags, ty, a, b) && !is_any_nan(ty, bits, invalid)).then_some(bits)
        },
    )?;
    for lane in 0..LANES {
        result.objects[lane] = Object(left.objects[lane].0 ^ right.objects[lane].0);
    }
    Some(())
}

#[inline(always)]
fn compare(columns: &mut [Column], it: &Operation, op: Op, ty: Scalar) -> Option<()> {
    let ((operands, result), predicate) = (it.columns(columns), it.row.predicate());
    map(
        operands,
        result,
        #[inline(always)]
        |[a, b]| {
            (!breaks_promise(op, it.row.flags, ty, a, b)).then_some(semantics::compare(predicate, ty, a, b).into())
        },
    )
}

#[inline(always)]
fn cast(columns: &mut [Column], it: &Operation, op: Op, from: Scalar) -> Option<()> {
    let ([source], result) = it.columns(columns);
    result.objects = source.objects;
    map(
        [source],
        result,
        #[inline(always)]
        |[a]| expression::cast(op, it.row.flags, from, it.to, it.invalid, a),
    )
}

fn select(columns: &mut [Column], it: &Operation) -> Option<()> {
    let ([test, if_true, if_false], result) = it.columns(columns);
    for lane in 0..LANES {
        result.set(lane, std::hint::select_unpredictable(test.bits[lane] != 0, if_true, if_false).get(lane));
    }
    result.taint_with(test);
    Some(())
}

/// A `getelementptr` with a base and one index that varies.
pub fn address(columns: &mut [Column], it: &Operation) -> Option<()> {
    let ([base, index], result) = it.columns(columns);
    let [offset, stride] = it.line;
    result.objects = base.objects;
    map([base, index], result, |[base, index]| {
        Some(base.wrapping_add(offset).wrapping_add(stride.wrapping_mul(it.from.signed(index) as u64)) & it.to.mask())
    })
}

#[inline(always)]
fn dx<const N: usize>(columns: &mut [Column], it: &Operation, op: DxOp, overload: Scalar) -> Option<()> {
    let (operands, result) = it.columns::<N>(columns);
    map(
        operands,
        result,
        #[inline(always)]
        |args| semantics::dx_scalar_inline(op, overload, &args),
    )
}

fn any_dx<const N: usize>(columns: &mut [Column], it: &Operation) -> Option<()> {
    let (operands, result) = it.columns::<N>(columns);
    map(operands, result, |args| Some(semantics::dx(it.row.dx_call().op, it.from, &args)?[0]))
}
