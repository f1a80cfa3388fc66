//! The last part of `sroa`: a local array that is only ever filled with constants becomes a constant global.
//!
//! It then needs no stores, and no scratch memory for each thread. An element that is read before it is written was
//! undefined, so it may as well have its constant.

use crate::analysis::{Platform, Uses, is_plain_access, underlying_object};
use crate::arena::List;
use crate::ir::{Body, GlobalKind, Module, Op, Row, Type, UnnamedAddr, Value};

/// What the uses of an array come to.
struct Filling<'a> {
    elements: List<'a, Option<u64>>,
    stores: List<'a, Value>,
}

pub fn run(module: &mut Module<'_>) -> bool {
    if !Platform::of(module).has_private_globals
        || module.bodies.iter().all(|body| body.rows_of(Op::Alloca).next().is_none())
    {
        return false;
    }
    module.with_bodies(|module, bodies| {
        bodies.iter_mut().fold(false, |changed, body| move_tables(module, body) | changed)
    })
}

fn move_tables<'a>(module: &mut Module<'a>, body: &mut Body<'a>) -> bool {
    // Most arrays are given something that varies, which shows without a list of uses.
    let mut is_candidate = body.side_table(false);
    body.rows_of(Op::Alloca).for_each(|slot| is_candidate[slot] = true);
    for store in body.rows_of(Op::Store).filter(|&store| body.op(body.operand(store, 1)) != Op::Scalar) {
        is_candidate[underlying_object(body, body.operand(store, 0))] = false;
    }
    let slots = body.arena.collect(body.rows_of(Op::Alloca).filter(|&slot| is_candidate[slot]));
    if slots.is_empty() {
        return false;
    }
    let uses = Uses::of_some(body, |value| matches!(body.op(value), Op::Alloca | Op::Gep));
    let mut body = body.edit();
    for slot in slots {
        let allocation = body.row(slot).allocation();
        let Type::Array { element, len } = module.types[allocation.ty] else { continue };
        let Some(table) = element.bitcast_type().and_then(|_| Filling::of(&body, &uses, slot, len)) else { continue };
        let members =
            body.arena.collect(table.elements.iter().map(|bits| module.constants.scalar(element, bits.unwrap_or(0))));
        let content = module.constants.constant(Row::new(Op::Aggregate, allocation.ty), &members);
        let name = body.arena.copy(format!("table.{}", module.globals.len()).as_bytes());
        let id = module.add_variable(name, 0, content);
        let global = &mut module.globals[id];
        (global.align, global.unnamed_addr) = (allocation.align, UnnamedAddr::Global);
        if let GlobalKind::Variable { is_constant, .. } = &mut global.kind {
            *is_constant = true;
        }
        table.stores.iter().for_each(|&store| body.remove(store));
        let address = body.global(id, global.pointer);
        body.replace(slot, address);
    }
    body.finish()
}

impl<'a> Filling<'a> {
    /// The content of the array `slot`, if every store gives an element one constant and the rest only read.
    fn of(body: &Body<'a>, uses: &Uses<'_>, slot: Value, len: u64) -> Option<Self> {
        // A sparse array would only grow the module.
        (len <= 2 * uses[slot].len() as u64 && body.bits(body.operand(slot, 0)) == Some(1)).then_some(())?;
        let mut table = Self { elements: body.arena.filled(None, len as usize), stores: body.arena.list() };
        for gep in uses[slot].iter().map(|it| it.user) {
            let (Op::Gep, &[_, first, index]) = (body.op(gep), body.operands(gep)) else { return None };
            (body.bits(first)? == 0).then_some(())?;
            for access in &uses[gep] {
                (matches!(body.op(access.user), Op::Load | Op::Store) && access.index == 0).then_some(())?;
                is_plain_access(body, access.user).then_some(())?;
                if let &[_, stored] = body.operands(access.user) {
                    let (bits, element) = (body.bits(stored)?, table.elements.get_mut(body.bits(index)? as usize)?);
                    (*element.get_or_insert(bits) == bits).then_some(())?;
                    table.stores.push(access.user);
                }
            }
        }
        Some(table)
    }
}
