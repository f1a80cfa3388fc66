//! Puts constants in the place of what is read from constant buffers at constant offsets.

use crate::arena::{List, Map};
use crate::dxil::Resources;
use crate::dxil::constant_buffers::{BufferId, Contents, Load};
use crate::ir::{Body, DxOp, Editor, Module, Op, Row, Scalar, TypeId, Value};
use crate::semantics;

/// One scalar that is read from a constant buffer.
#[derive(Clone, Copy)]
pub(super) struct Read {
    /// The instruction that gives it: an `extractvalue` of a row, or a load of a single scalar.
    pub value: Value,
    pub load: Load,
    /// Its position in the row.
    pub member: u32,
}

impl Read {
    pub fn buffer(self, body: &Body<'_>) -> Option<BufferId> {
        self.load.origin.buffer(|index| body.bits(index))
    }

    /// The buffer and the bit at which it starts, if both are constant.
    pub fn place(self, body: &Body<'_>) -> Option<(BufferId, u64)> {
        Some((self.buffer(body)?, self.load.start(body.bits(self.load.address)? as u32, self.member)))
    }

    /// Whether it gives the bits of the buffer as they are, as an integer.
    fn is_plain_integer(self) -> bool {
        !self.load.ty.is_float() && self.load.ty == self.load.stored_ty
    }

    /// A new instruction that reads the same, so that the old one can be rewritten into something that uses it.
    pub fn repeat(self, body: &mut Editor<'_, '_>) -> Value {
        let (row, operands) = (body.row(self.value), body.arena.copy(body.operands(self.value)));
        body.insert_before(self.value, row, operands)
    }

    /// The type in which constants with these bits can stand in the code. A driver may flush or quieten a float
    /// constant that is a denormal or a NaN, and what is read as a float may be an integer, so those stay integers.
    pub fn constant_type(self, mut bits: impl Iterator<Item = u64>) -> TypeId {
        let plain_nan = semantics::from_f64(Scalar::Float, f64::NAN);
        let is_safe = |bits| bits == plain_nan || semantics::is_portable(Scalar::Float, bits);
        if self.load.stored_ty == TypeId::F32 && !bits.all(is_safe) { TypeId::I32 } else { self.load.stored_ty }
    }

    /// Converts `stored`, which has the [`Self::constant_type`], as the load would have. A minimum-precision value may
    /// keep all its 32 bits on some GPUs, so whether it can be narrowed at once is for the passes to say.
    pub fn convert(self, body: &mut Editor<'_, '_>, mut stored: Value) -> Value {
        let Load { ty, stored_ty, .. } = self.load;
        if body.ty(stored) != stored_ty {
            stored = body.before(self.value).cast(Op::Bitcast, stored, stored_ty);
        }
        let narrowing = if ty.is_float() { Op::FpTrunc } else { Op::Trunc };
        if ty == stored_ty { stored } else { body.before(self.value).cast(narrowing, stored, ty) }
    }
}

/// All that `body` reads from declared constant buffers.
pub(super) fn reads<'a>(module: &Module<'_>, resources: &Resources<'_>, body: &Body<'a>) -> List<'a, Read> {
    let read = |value, call, member| Some(Read { value, load: Load::of(module, resources, body, call)?, member });
    let of_rows = body.rows_of(Op::ExtractValue).filter_map(|it| read(it, body.operand(it, 0), body.path(it)[0]));
    let single = body.calls_of(&[DxOp::CBUFFER_LOAD]);
    body.arena.collect(of_rows.chain(single.filter_map(|call| read(call, call, 0))))
}

/// Replaces each read, and each bit field of one, whose bits are all known. Says whether there was one.
pub(super) fn replace_known(module: &mut Module<'_>, resources: &Resources<'_>, contents: &Contents) -> bool {
    module.with_bodies(|module, bodies| {
        bodies.iter_mut().fold(false, |changed, body| {
            let (reads, mut partial, mut body) = (reads(module, resources, body), body.arena.map(), body.edit());
            for read in reads {
                let Some((buffer, start)) = read.place(&body) else { continue };
                let known = contents.read(buffer, start, read.load.width());
                if known.is_whole {
                    let constant = body.scalar(read.constant_type([known.bits].into_iter()), known.bits);
                    let value = read.convert(&mut body, constant);
                    body.replace(read.value, value);
                } else if known.mask != 0 && read.is_plain_integer() {
                    partial.insert(read.value, [known.bits, !known.mask & u64::MAX >> (64 - read.load.width())]);
                }
            }
            if !partial.is_empty() {
                replace_bit_fields(&mut body, partial);
            }
            body.finish() | changed
        })
    })
}

/// Follows the shifts and masks that take a bit field out of its word. `partial` has the bits of each word, and which
/// of them are open: an open bit moves through these operations just as a set bit does.
fn replace_bit_fields<'a>(body: &mut Editor<'_, 'a>, mut partial: Map<'a, Value, [u64; 2]>) {
    for inst in body.arena.collect(body.all_insts()) {
        let (op @ (Op::And | Op::Shl | Op::LShr | Op::AShr), ty) = (body.op(inst), body.ty(inst)) else { continue };
        let [word, amount] = body.first_operands(inst);
        let apply = |bits| semantics::binary(op, ty.scalar()?, bits, body.bits(amount)?);
        match partial.get(&word).map(|known| known.map(apply)) {
            Some([Some(bits), Some(0)]) => {
                let constant = body.scalar(ty, bits);
                body.replace(inst, constant);
            }
            Some([Some(bits), Some(open)]) => _ = partial.insert(inst, [bits, open]),
            _ => {}
        }
    }
}

/// If `read` is of a word in which only some bit fields are set, puts those over what is read. Says whether the set
/// bits now come from the code.
pub(super) fn merge_bit_fields(body: &mut Editor<'_, '_>, read: Read, bits: u64, mask: u64) -> bool {
    if !read.is_plain_integer() {
        return false;
    }
    let ty = read.load.ty;
    let (word, bits) = (read.repeat(body), body.scalar(ty, bits));
    let open = body.before(read.value).binary_constant(Op::And, word, !mask);
    body.rewrite(read.value, Row::new(Op::Or, ty), &[open, bits]);
    true
}
