//! The reads that are left once nothing more becomes constant. Those of a set array at a variable index go to a table.
//!
//! An index outside the array makes the open shader read whatever else the buffer holds, so the load stays for that:
//! `index < len ? table[index] : load`. Where the passes can bound the index, it goes.

use std::ops::Range;

use super::bake::{self, Read};
use super::interface::Interface;
use crate::arena::{List, Map};
use crate::dxil::Resources;
use crate::dxil::constant_buffers::{BufferId, Contents, Origin};
use crate::ir::{
    Access, Align, Body, Editor, GlobalId, GlobalKind, Module, Op, Predicate, Row, Type, TypeId, UnnamedAddr, Value,
};

/// The most elements of a table. A larger one would cost more in the file than the load does on the GPU.
const MAX_LEN: usize = 256;
/// How many operations on an index are looked through. Compilers write two or three.
const MAX_STEPS: usize = 8;

/// An address as `base + stride * index`, which wraps at 32 bits.
#[derive(Clone, Copy)]
struct Affine {
    index: Value,
    stride: i32,
    base: i32,
    /// The operands of an `or` that was taken for the sum that DXC made it from. That holds if they share no bit.
    disjoint: Option<[Value; 2]>,
}

impl Affine {
    fn of(body: &Body<'_>, address: Value) -> Self {
        let whole = Self { index: address, stride: 1, base: 0, disjoint: None };
        let steps = std::iter::successors(Some(whole), |affine| affine.step(body).filter(|next| next.stride != 0));
        steps.take(MAX_STEPS).last().unwrap_or(whole)
    }

    /// The same address, in terms of an operand of the index.
    fn step(self, body: &Body<'_>) -> Option<Self> {
        let &[left, right] = body.operands(self.index) else { return None };
        let constant = |value| body.bits(value).map(|bits| bits as i32);
        // Without optimization, DXC writes the constant of a sum first.
        let op = body.op(self.index);
        let is_swapped = matches!(op, Op::Add | Op::Or | Op::Mul) && constant(left).is_some();
        let (left, right) = if is_swapped { (right, left) } else { (left, right) };
        let (index, factor, addend) = match (op, constant(left), constant(right)) {
            (Op::Add, None, Some(addend)) => (left, 1, addend),
            (Op::Or, None, Some(addend)) if self.disjoint.is_none() => (left, 1, addend),
            (Op::Sub, None, Some(amount)) => (left, 1, amount.wrapping_neg()),
            (Op::Sub, Some(minuend), None) => (right, -1, minuend),
            (Op::Mul, None, Some(factor)) => (left, factor, 0),
            (Op::Shl, None, Some(amount @ 0..31)) => (left, 1 << amount, 0),
            _ => return None,
        };
        let base = self.base.wrapping_add(self.stride.wrapping_mul(addend));
        let disjoint = self.disjoint.or((op == Op::Or).then_some([left, right]));
        Some(Self { index, stride: self.stride.checked_mul(factor)?, base, disjoint })
    }
}

/// What a read at a variable address finds in the array that it is meant for.
enum Elements<'a> {
    /// None of them is set.
    Open,
    /// Some are set, but they make no table.
    Partial,
    /// The bits of each, from the one at index `first`.
    Whole { first: i32, bits: List<'a, u64> },
}

/// Rewrites the reads that are left. A second run would rewrite its own loads.
pub(super) struct Tables<'t, 'a> {
    interface: &'t Interface,
    contents: &'t Contents,
    /// The global for each constant array.
    globals: Map<'a, Value, GlobalId>,
    /// For each range of buffers, whether something that is set is still read from it.
    needs_values: Vec<bool>,
}

impl<'t, 'a> Tables<'t, 'a> {
    /// Says whether the code changed, and for each range of buffers whether a read that is meant for set values
    /// is left.
    pub fn run(
        module: &mut Module<'a>,
        resources: &Resources<'_>,
        interface: &'t Interface,
        contents: &'t Contents,
    ) -> (bool, Vec<bool>) {
        let needs_values = vec![false; interface.buffers.len()];
        let mut tables = Self { interface, contents, globals: module.arena.map(), needs_values };
        let changed = module.with_bodies(|module, bodies| {
            bodies.iter_mut().fold(false, |changed, body| tables.run_on(module, resources, body) | changed)
        });
        (changed, tables.needs_values)
    }

    fn run_on(&mut self, module: &mut Module<'a>, resources: &Resources<'_>, body: &mut Body<'a>) -> bool {
        // What another function reads through a handle that it is given cannot be traced.
        for &argument in body.rows_of(Op::Call).flat_map(|call| body.call_arguments(call)) {
            Origin::of(resources, body, argument)
                .into_iter()
                .for_each(|it| self.needs_values[it.range as usize] = true);
        }
        let (reads, mut body) = (bake::reads(module, resources, body), body.edit());
        for read in reads.into_iter().filter(|read| self.contents.touches(read.load.origin.range)) {
            let is_settled = match (read.buffer(&body), read.place(&body)) {
                (None, _) => false,
                (_, Some((buffer, start))) => {
                    let known = self.contents.read(buffer, start, read.load.width());
                    known.mask == 0 || bake::merge_bit_fields(&mut body, read, known.bits, known.mask)
                }
                (Some(buffer), None) => {
                    let affine = Affine::of(&body, read.load.address);
                    match self.elements(module, buffer, read, affine) {
                        Elements::Open => true,
                        Elements::Partial => false,
                        Elements::Whole { first, bits } => {
                            self.look_up(module, &mut body, read, (affine, first), &bits);
                            true
                        }
                    }
                }
            };
            self.needs_values[read.load.origin.range as usize] |= !is_settled;
        }
        body.finish()
    }

    /// Which array is meant is a guess, from where index 0 leads. A wrong guess makes a table that is never used.
    fn elements(&self, module: &Module<'a>, buffer: BufferId, read: Read, affine: Affine) -> Elements<'a> {
        let (declared, unit) = (&self.interface.buffers[buffer.range as usize], read.load.start(1, 0) as i64);
        let (zero, step) =
            (i64::from(affine.base) * unit + read.load.start(0, read.member) as i64, i64::from(affine.stride) * unit);
        let known = |index: i64| self.contents.read(buffer, (zero + index * step) as u64, read.load.width());
        // The indices that lead into `bits`.
        let indices = |bits: &Range<u64>| {
            let (low, high) = (bits.start as i64 - zero, bits.end as i64 - 1 - zero);
            let (low, high) = if step > 0 { (low, high) } else { (-high, -low) };
            -(-low).div_euclid(step.abs())..high.div_euclid(step.abs()) + 1
        };
        let distance = |bits: &&Range<u64>| (bits.start as i64 - zero).max(zero + 1 - bits.end as i64).max(0);
        let wanted = match declared.arrays.iter().min_by_key(distance) {
            Some(array) => indices(array),
            // Without reflection, the array is taken to reach as far as the words are set.
            None => {
                let all = indices(&(0..8 * u64::from(declared.bytes)));
                let first = all.start.max(0);
                let len = (first..all.end).take(MAX_LEN + 1).take_while(|&index| known(index).is_whole).count();
                if len < 2 { all } else { first..first + len as i64 }
            }
        };
        let (first, len) = (wanted.start as i32, wanted.clone().count());
        if (1..=MAX_LEN).contains(&len) && wanted.clone().all(|index| known(index).is_whole) {
            Elements::Whole { first, bits: module.arena.collect(wanted.map(|index| known(index).bits)) }
        } else if wanted.take(1 << 12).any(|index| known(index).mask != 0) {
            Elements::Partial
        } else {
            Elements::Open
        }
    }

    fn look_up(
        &mut self,
        module: &mut Module<'a>,
        body: &mut Editor<'_, 'a>,
        read: Read,
        (affine, first): (Affine, i32),
        bits: &[u64],
    ) {
        let element = read.constant_type(bits.iter().copied());
        let (id, pointer) = (self.global(module, element, bits), module.pointer_type(element, 0));
        let global = module.globals[id];
        let (table, zero, len) = (body.global(id, global.pointer), body.int32(0), body.int32(bits.len() as u32));
        let (loaded, mut code) = (read.repeat(body), body.before(read.value));
        let position = code.binary_constant(Op::Add, affine.index, first.wrapping_neg() as u64);
        let mut is_inside = code.compare(Predicate::ULT, position, len);
        if let Some([left, right]) = affine.disjoint {
            let shared = code.binary(Op::And, left, right);
            let is_sum = code.compare(Predicate::EQ, shared, zero);
            is_inside = code.binary(Op::And, is_inside, is_sum);
        }
        let position = code.select(is_inside, position, zero);
        let address = code.inst(Row::new(Op::Gep, pointer).with(global.ty), &[table, zero, position]);
        let stored = code.inst(Row::new(Op::Load, element).with(Access::plain(global.align)), &[address]);
        let baked = read.convert(body, stored);
        body.rewrite(read.value, Row::new(Op::Select, read.load.ty), &[is_inside, baked, loaded]);
    }

    /// The one form of table that every consumer takes: internal, in address space 0, and a flat array of scalars.
    fn global(&mut self, module: &mut Module<'a>, element: TypeId, bits: &[u64]) -> GlobalId {
        let ty = module.types.intern(Type::Array { element, len: bits.len() as u64 });
        let members = module.arena.collect(bits.iter().map(|&bits| module.constants.scalar(element, bits)));
        let content = module.constants.constant(Row::new(Op::Aggregate, ty), &members);
        *self.globals.entry(content).or_insert_with(|| {
            let mut names = (module.globals.len()..).map(|number| format!("baked.{number}"));
            let name = names.find(|name| module.find_global(name.as_bytes()).is_none()).unwrap_or_default();
            let id = module.add_variable(module.arena.copy(name.as_bytes()), 0, content);
            let (global, bytes) = (&mut module.globals[id], element.bitcast_width().unwrap_or(32) / 8);
            (global.align, global.unnamed_addr) = (Align::of(bytes.into()), UnnamedAddr::Global);
            if let GlobalKind::Variable { is_constant, .. } = &mut global.kind {
                *is_constant = true;
            }
            id
        })
    }
}
