//! Chooses int or float for the values that can be either, so that the fewest bitcasts are left.
//!
//! An `fadd` needs floats and an `and` needs integers. But a phi or a select only passes bits on, and so do the loads
//! and stores of constant, raw and structured buffers and of local arrays. Each of those is a *choice*:
//!
//! ```text
//! %a = fadd float ...                          %a = fadd float ...
//! %b = fmul float ...                          %b = fmul float ...
//! %i = bitcast float %a to i32
//! %j = bitcast float %b to i32         =>
//! %s = select i1 %c, i32 %i, i32 %j            %s = select i1 %c, float %a, float %b
//! %f = bitcast i32 %s to float
//! %r = fsub float %f, 1.0                      %r = fsub float %s, 1.0
//! ```
//!
//! [`web`] finds the choices and the values between them, [`solver`] decides them, and this file rewrites the code: it
//! drops every cast of the web, changes the types, and casts each value at most once for all users that need the other
//! type. [`super::integers`] says where an integer must stay one.

mod bound;
mod cut;
mod partition;
mod solver;
mod web;

use self::web::Web;
use super::function::{Context, Function};
use super::integers::is_unsafe_as_float;
use super::ssa::without_cast;
use crate::ir::{Allocation, Attachment, Block, Body, DxCall, GlobalId, Op, Row, Value};

pub fn run(function: &mut Function<'_, '_>) -> bool {
    let has_chain =
        |body: &Body<'_>| body.rows_of(Op::Bitcast).any(|cast| body.op(body.operand(cast, 0)) == Op::Bitcast);
    let (had_chain, has_changed) = (has_chain(function.body), choose_types(function));
    // The outer cast of a chain had no say. If the inner one has gone, it has now.
    if has_changed && had_chain {
        choose_types(function);
    }
    has_changed
}

fn choose_types(function: &mut Function<'_, '_>) -> bool {
    let body = &*function.body;
    let casts = body.arena.collect(body.rows_of(Op::Bitcast).filter(|&cast| is_web_cast(body, cast)));
    let is_of_constant = |&cast: &Value| !body.is_constant(cast) && is_unsafe_as_float(body, body.operand(cast, 0));
    let constant_casts = body.arena.collect(body.rows_of(Op::Bitcast).filter(is_of_constant));
    let may_have_spare = !casts.is_empty() && bound::fewest_casts(function.context, body, &casts) < casts.len();
    if constant_casts.is_empty() && !may_have_spare {
        return false;
    }
    let Some((web, problem)) = Web::of(function, &casts, &constant_casts) else { return false };
    let domains = solver::solve(&problem);
    let is_forced = web.current.items() != problem.current.items();
    if problem.cast_count(&domains) >= casts.len() && !is_forced {
        return false;
    }
    let (context, mut editor) = (function.context, function.body.edit());
    let body = &mut editor;
    let is_flipped = |value| web.choice_of(value).is_some_and(|choice| domains[choice] != web.current[choice]);

    // What an operand should be is decided from the old types, so before any changes.
    let mut changes = body.arena.list();
    let flipped = body.arena.collect(web.choosers.iter().copied().filter(|&inst| is_flipped(inst)));
    for (inst, index) in flipped.iter().flat_map(|&inst| web::data_operands(body, inst).map(move |index| (inst, index)))
    {
        let operand = body.operand(inst, index);
        changes
            .extend(body.ty(operand).bitcast_type().map(|wanted| (inst, index, web::source_of(body, operand), wanted)));
    }
    for (inst, index) in web.uses.iter().map(|it| (it.user, it.index as usize)) {
        let operand = body.operand(inst, index);
        let loses_its_type =
            is_web_cast(body, operand) || (is_flipped(operand) && body.ty(operand).bitcast_type().is_some());
        if loses_its_type
            && !is_web_cast(body, inst)
            && !(is_flipped(inst) && web::data_operands(body, inst).contains(&index))
        {
            changes.push((inst, index, web::source_of(body, operand), body.ty(operand)));
        }
    }
    flipped.iter().for_each(|&inst| flip(context, body, inst));
    casts.iter().for_each(|&cast| body.remove(cast));
    let (mut cast_of, first) = (body.side_table(Value::NONE), body.insts(Block::ENTRY)[0]);
    for (inst, index, source, wanted) in changes {
        body.operands_mut(inst)[index] = without_cast(body, source, wanted).unwrap_or_else(|| {
            if cast_of[source] == Value::NONE {
                let row = Row::new(Op::Bitcast, wanted);
                cast_of[source] = match body.is_instruction(source) {
                    true => body.insert_after(source, row, &[source]),
                    false => body.insert_before(first, row, &[source]),
                };
            }
            cast_of[source]
        });
    }
    editor.finish()
}

/// Whether `value` casts between an integer and a float. A cast of a cast or of a constant is left to `simplify`.
#[inline]
fn is_web_cast(body: &Body<'_>, value: Value) -> bool {
    body.op(value) == Op::Bitcast && {
        let source = body.operand(value, 0);
        body.ty(source).bitcast_type() == Some(body.ty(value))
            && body.op(source) != Op::Bitcast
            && !body.is_constant(source)
    }
}

/// Gives `value` the counterpart of its type, and of the type in its detail.
fn flip(context: &Context<'_, '_>, body: &mut Body<'_>, value: Value) {
    let row = body.row(value);
    let counterpart = |ty| context.bitcast_types.of(ty).unwrap_or(ty);
    body.set_ty(value, counterpart(row.ty));
    match body.op(value) {
        Op::Alloca => body.set_detail(value, Allocation { ty: counterpart(row.allocation().ty), ..row.allocation() }),
        Op::Gep => body.set_detail(value, counterpart(row.source_type())),
        Op::Dx => body.set_detail(value, DxCall { declaration: GlobalId::NONE, ..row.dx_call() }),
        // Fast-math flags on a phi or select would promise something of an integer's bits.
        Op::Phi | Op::Select => body.set_flags(value, Default::default()),
        _ => {}
    }
    // Most metadata, such as `!range` or `!tbaa`, speaks of the type. What is not known to do otherwise goes.
    let minds_no_type = |it: &Attachment| {
        matches!(
            context.module.metadata.kinds[it.kind],
            b"dx.precise" | b"dx.nonuniform" | b"prof" | b"unpredictable" | b"nontemporal"
        )
    };
    if !body.attachments(value).iter().all(minds_no_type) {
        body.notes_mut(value).attachments =
            body.arena.collect(body.attachments(value).iter().copied().filter(minds_no_type)).leak();
    }
}
