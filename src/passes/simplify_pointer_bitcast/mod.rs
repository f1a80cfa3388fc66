//! `simplify-pointer-bitcast`: fewer places where a pointer to one type is used as a pointer to another, and no chains
//! of `getelementptr`.
//!
//! Only address arithmetic and the types of stack slots change. Every pointer keeps its base and its byte offset, for
//! all values of its indices: an address is taken apart into an [`Offset`](crate::analysis::pointee::Offset), and
//! spelled again only along a [`Route`](route::Route) that accounts for all of it.
//!
//! The work list holds each pointer once, after its base, so the pass ends, in time linear in the function.

mod arithmetic;
mod casts;
mod geps;
mod opaque;
mod options;
mod order;
mod phis;
mod route;
mod slots;
#[cfg(test)]
mod tests;
mod visitor;

pub(super) use casts::{expand_constant_expressions, fold_bitcasts};
pub(super) use opaque::make_pointers_opaque;
pub use options::Options;

use self::visitor::Visitor;
use crate::analysis::Cfg;
use crate::analysis::pointee::{Pointees, callees_first, kernel_argument_pointee};
use crate::arena::List;
use crate::error::Result;
use crate::ir::{Body, Module, Op, Type, TypeId, Value};

/// Runs the pass, and says whether it changed anything.
pub fn run(module: &mut Module<'_>, options: Options) -> Result<bool> {
    let changed = make_pointers_opaque(module, "simplify-pointer-bitcast")?;
    // An address that a wide integer does not divide is counted in a narrower one, which must be at hand.
    let widths =
        module.types.ids().filter_map(|ty| if let Type::Int(bits) = module.types[ty] { Some(bits) } else { None });
    for power in 7..widths.max().map_or(0, |bits| bits.next_power_of_two().ilog2()) {
        module.types.intern(Type::Int(1 << power));
    }
    module.with_bodies(|module, bodies| {
        let (mut pointees, order) = (Pointees::of(module), callees_first(module, bodies));
        Ok(order
            .iter()
            .fold(changed, |changed, &at| simplify(module, &mut pointees, &mut bodies[at], options) | changed))
    })
}

fn simplify<'a>(module: &mut Module<'a>, pointees: &mut Pointees<'a>, body: &mut Body<'a>, options: Options) -> bool {
    let (arena, cfg) = (module.arena, Cfg::of(body));
    let hints = arena.collect(body.arguments().map(|argument| {
        let hint = || kernel_argument_pointee(module, body.function, argument.0 as usize, options.long_vector);
        options.kernel_arg_info.then(hint).flatten()
    }));
    pointees.layout.update(&module.types);

    let mut abandoned = arena.list();
    let mut changed = expand_constant_expressions(body);
    changed |= fold_bitcasts(body, &cfg, &mut abandoned);
    changed |= remove_unused(body, &mut abandoned);

    // Phis take their types from the addresses around them, so those are merged first.
    let has_pointer_phis = body.rows_of(Op::Phi).any(|phi| module.types.space(body.ty(phi)).is_some());
    for are_phis_typed in [false, true].into_iter().take(1 + usize::from(has_pointer_phis)) {
        let mut visitor = Visitor::new(module, pointees, body, options, &hints);
        if are_phis_typed {
            visitor.type_phis();
        } else {
            visitor.narrow_slots();
        }
        visitor.visit(&cfg);
        let parameters = arena.collect(visitor.body.arguments().map(|it| visitor.pointee(it).unwrap_or(TypeId::NONE)));
        changed |= visitor.changed;
        abandoned = visitor.finish();
        pointees.set_parameters(body.function, arena.copy(&parameters));
        remove_unused(body, &mut abandoned);
    }
    changed
}

/// Removes those of `abandoned` that have lost their last user, and what only they used.
fn remove_unused(body: &mut Body<'_>, abandoned: &mut List<'_, Value>) -> bool {
    if abandoned.is_empty() {
        return false;
    }
    let mut users = body.side_table(0u32);
    body.all_insts().flat_map(|inst| body.operands(inst)).for_each(|&operand| users[operand] += 1);
    let mut body = body.edit();
    while let Some(value) = abandoned.pop() {
        if users[value] == 0 && body.is_instruction(value) && body.op(value).is_expression() {
            body.operands(value).iter().for_each(|&operand| users[operand] -= 1);
            abandoned.extend_from_slice(body.operands(value));
            body.remove(value);
        }
    }
    body.finish()
}
