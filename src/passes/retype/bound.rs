//! A lower bound on the casts that a function needs. In optimized code it is most often the number that there are, and
//! then the webs need not be found.

use super::solver::{Domain, DomainSet};
use super::web::{data_operands, source_of, untyped_access};
use crate::ir::{Body, Op, Value};
use crate::passes::function::Context;

/// The casts that are needed whatever the choices are, for users that have no choice. Only the sources of `casts`
/// count, and the other members of the buffer loads that they come from.
pub fn fewest_casts(context: &Context<'_, '_>, body: &Body<'_>, casts: &[Value]) -> usize {
    // The instruction that has the say over the type of `value`: a buffer load for its members, or else the value's
    // own.
    let chooser_of = |value| match body.op(value) {
        Op::ExtractValue if body.path(value)[0] < 4 => body.operand(value, 0),
        _ => value,
    };
    let (mut is_involved, mut is_chooser) = (body.side_table(false), body.side_table(false));
    let mut values = body.arena.list();
    for &cast in casts {
        let source = body.operand(cast, 0);
        (is_involved[cast], is_chooser[chooser_of(source)]) = (true, true);
        values.push(source);
    }
    if values.iter().any(|&source| chooser_of(source) != source) {
        values.extend(body.rows_of(Op::ExtractValue).filter(|&member| is_chooser[body.operand(member, 0)]));
    }
    values.retain(|&value| !std::mem::replace(&mut is_involved[value], true));

    let mut wanted = body.side_table(DomainSet::empty());
    for (user, index) in body.uses_where(|operand| is_involved[operand]) {
        if body.op(user) != Op::Bitcast && !data_operands(body, user).contains(&index) {
            let operand = body.operand(user, index);
            wanted[source_of(body, operand)] |= Domain::of(body.ty(operand)).as_set();
        }
    }

    values.sort_unstable_by_key(|&value| chooser_of(value));
    let fewest_of = |group: &[Value]| {
        let casts_as = |domain: Domain| group.iter().filter(|&&it| (wanted[it] | domain.as_set()).is_all()).count();
        let chooser = chooser_of(group[0]);
        let may_choose = match body.op(chooser) {
            Op::Dx => untyped_access(context, body, chooser).is_some(),
            op => matches!(op, Op::Phi | Op::Select | Op::Load),
        };
        match may_choose {
            true => casts_as(Domain::Int).min(casts_as(Domain::Float)),
            false => group.iter().filter(|&&it| (wanted[it] | Domain::of(body.ty(it)).as_set()).is_all()).count(),
        }
    };
    values.chunk_by(|&one, &next| chooser_of(one) == chooser_of(next)).map(fewest_of).sum()
}
