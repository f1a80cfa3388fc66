//! `mem2reg` and `sroa`: stack slots, or their parts at constant offsets, become SSA values.
//!
//! A slot that is never read goes too, whatever its indices.

mod transfers;

use self::transfers::Transfer;
use super::function::{Context, Function};
use super::list::PassId;
use super::placement::Variable;
use super::ssa;
use crate::analysis::is_plain_access;
use crate::analysis::pointee::Offset;
use crate::arena::List;
use crate::ir::{Body, Editor, Module, Op, Table, Type, TypeId, Value, define_id};

define_id!(Slot);

#[derive(Clone, Copy)]
struct Usage {
    ty: TypeId,
    /// Its address is used for something other than plain loads and stores.
    escapes: bool,
    /// Some access is at an unknown offset, out of bounds, or across another.
    is_irregular: bool,
    is_read: bool,
    /// It is copied or filled by a call, which must be split first.
    has_transfers: bool,
    size: u64,
    /// Whether the data layout says for certain where its members lie.
    has_known_layout: bool,
}

impl Usage {
    /// Whether the slot can go: its parts can be told apart, or nothing reads it.
    fn is_removable(&self) -> bool {
        !(self.escapes || self.is_irregular && self.is_read)
    }
}

/// A load or store of a slot. The order of the fields is the order to sort in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Access {
    slot: Slot,
    offset: u64,
    inst: Value,
    ty: TypeId,
}

/// Where a pointer leads, if that is into a slot.
#[derive(Clone, Copy)]
struct Pointer {
    slot: Slot,
    offset: Option<u32>,
    /// The member that it leads to, if it has only followed the slot's own type. That is right in any data layout.
    member: TypeId,
}

/// All that is done with the slots of a function.
struct Survey<'a> {
    slots: Table<'a, Slot, Usage>,
    pointers: Table<'a, Value, Pointer>,
    accesses: List<'a, Access>,
    /// What goes when its slot does: the `alloca`, address arithmetic and lifetime markers.
    helpers: List<'a, (Slot, Value)>,
    /// The calls that copy or fill a part of a slot, each with the part's offset.
    transfers: List<'a, (Slot, u64, Transfer)>,
}

pub fn run(function: &mut Function<'_, '_>) -> bool {
    // `mem2reg` promotes only slots that are accessed whole.
    let splits = function.context.pass.has(PassId::Sroa);
    if !has_candidate(function.body) {
        return false;
    }
    let Survey { mut slots, mut accesses, helpers, mut transfers, .. } = Survey::of(function, splits);
    let (layout, body) = (function.context.layout(), &mut *function.body);
    accesses.retain(|access| slots[access.slot].is_removable());
    accesses.sort_unstable();
    for pair in accesses.windows(2).filter(|pair| pair[0].slot == pair[1].slot) {
        let (one, next) = (pair[0], pair[1]);
        let is_same_part = one.offset == next.offset && (one.ty == next.ty || one.ty.bitcast_type() == Some(next.ty));
        let is_apart = one.offset != next.offset && one.offset + layout.size(one.ty) <= next.offset;
        slots[one.slot].is_irregular |= !is_same_part && !is_apart;
    }

    transfers.retain(|it| slots[it.0].is_removable() && !slots[it.0].is_irregular);
    if split_transfers(function.context, body, &slots, &accesses, &mut transfers) {
        // The step runs again, on plain loads and stores.
        return true;
    }

    let goes = |slot: Slot| slots[slot].is_removable() && !slots[slot].has_transfers;
    if !slots.ids().any(goes) {
        return false;
    }
    let (mut types, mut variable_of) = (Table::new(body.arena), body.side_table(Variable::NONE));
    let mut unneeded = body.arena.list();
    for part in accesses.chunk_by(|one, next| (one.slot, one.offset) == (next.slot, next.offset)) {
        if !goes(part[0].slot) {
            continue;
        }
        if !slots[part[0].slot].is_read {
            unneeded.extend(part.iter().map(|access| access.inst));
        } else {
            let variable = types.push(part[0].ty);
            part.iter().for_each(|access| variable_of[access.inst] = variable);
        }
    }
    if !types.is_empty() {
        ssa::promote(function, types, &variable_of);
    }
    let mut body = function.body.edit();
    unneeded.extend(helpers.iter().filter(|&&(slot, _)| goes(slot)).map(|&(_, helper)| helper));
    unneeded.iter().for_each(|&inst| body.remove(inst));
    remove_declarations(function.context.module, &mut body);
    body.finish()
}

/// Splits the transfers of each slot that can be promoted once they all are. Says whether there was such a slot.
fn split_transfers<'a>(
    context: &Context<'_, 'a>,
    body: &mut Body<'a>,
    slots: &Table<'_, Slot, Usage>,
    accesses: &[Access],
    transfers: &mut [(Slot, u64, Transfer)],
) -> bool {
    transfers.sort_unstable_by_key(|&(slot, _, transfer)| (slot, transfer.call));
    let (arena, mut body) = (body.arena, body.edit());
    for same_slot in transfers.chunk_by(|one, next| one.0 == next.0) {
        let slot = same_slot[0].0;
        let own = accesses[accesses.partition_point(|it| it.slot < slot)..].iter().take_while(|it| it.slot == slot);
        let accessed = arena.collect(own.map(|it| (it.offset, it.ty)));
        let cuts = same_slot
            .iter()
            .map_while(|&(_, start, it)| Some((it, it.parts(context, slots[slot].ty, start, &accessed)?)));
        let cuts = arena.collect(cuts);
        for (transfer, parts) in cuts.iter().filter(|_| cuts.len() == same_slot.len()) {
            // A copy between two slots is listed under both.
            if !body.op(transfer.call).is_gone() {
                transfer.split(context, &mut body, parts);
            }
        }
    }
    body.finish()
}

/// Whether some slot is not plainly read at a varying index, as those that an optimizer has left all are.
fn has_candidate(body: &Body<'_>) -> bool {
    if body.rows_of(Op::Alloca).next().is_none() {
        return false;
    }
    let mut indexed = body.arena.list();
    for load in body.rows_of(Op::Load) {
        let pointer = body.operand(load, 0);
        if let (Op::Gep, &[base, .., index]) = (body.op(pointer), body.operands(pointer))
            && !body.is_constant(index)
        {
            indexed.push(base);
        }
    }
    indexed.sort_unstable();
    body.rows_of(Op::Alloca).any(|slot| indexed.binary_search(&slot).is_err())
}

/// Debug info that places a variable in a slot that is gone says nothing any more.
fn remove_declarations(module: &Module<'_>, body: &mut Editor<'_, '_>) {
    if body.rows_of(Op::MetadataValue).next().is_none() {
        return;
    }
    let names_gone_slot = |&inst: &Value| {
        let wrapper = body.operands(inst).first().filter(|&&first| body.op(first) == Op::MetadataValue);
        module.is_debug_inst(body, inst)
            && wrapper.is_some_and(|&wrapper| body.op(body.operand(wrapper, 0)) == Op::Removed)
    };
    for inst in body.arena.collect(body.all_insts().filter(names_gone_slot)) {
        body.remove(inst);
    }
}

impl<'a> Survey<'a> {
    fn of(function: &mut Function<'_, 'a>, splits: bool) -> Self {
        let (cfg, context, body) = (function.cfg(), function.context, &*function.body);
        let mut survey = Self {
            slots: Table::new(body.arena),
            pointers: body.side_table(Pointer { slot: Slot::NONE, offset: None, member: TypeId::NONE }),
            accesses: body.arena.list(),
            helpers: body.arena.list(),
            transfers: body.arena.list(),
        };
        // In this order a pointer comes before its users, but for phis and code that never runs.
        let mut late = body.arena.list();
        for &block in cfg.order() {
            for &inst in body.insts(block) {
                match body.op(inst) {
                    op if op.is_binary() || op == Op::ExtractValue => {}
                    Op::Dx if !body.row(inst).dx_call().op.info().takes_addresses => {}
                    Op::Alloca => survey.add_slot(context, body, inst),
                    Op::Phi if context.module.types.space(body.ty(inst)).is_some() => late.push(inst),
                    Op::Phi => {}
                    _ => survey.add_uses(context, body, inst, splits),
                }
            }
        }
        late.extend(body.blocks().filter(|&block| !cfg.is_reachable(block)).flat_map(|block| body.insts(block)));
        for &inst in &late {
            if matches!(body.op(inst), Op::Load | Op::Store) {
                survey.add_uses(context, body, inst, splits);
            } else {
                let used = body.operands(inst).iter().filter_map(|&operand| survey.pointers[operand].slot.some());
                used.for_each(|slot| survey.slots[slot].escapes = true);
            }
        }
        survey
    }

    fn add_slot(&mut self, context: &Context<'_, '_>, body: &Body<'_>, alloca: Value) {
        let ty = body.row(alloca).allocation().ty;
        let (size, has_known_layout) = (context.layout().size(ty), context.layout().is_known(ty));
        let slot = self.slots.push(Usage {
            escapes: body.bits(body.operand(alloca, 0)) != Some(1),
            size,
            has_known_layout,
            ty,
            is_irregular: false,
            is_read: false,
            has_transfers: false,
        });
        self.pointers[alloca] = Pointer { slot, offset: Some(0), member: ty };
        self.helpers.push((slot, alloca));
    }

    #[inline]
    fn add_uses(&mut self, context: &Context<'_, '_>, body: &Body<'_>, inst: Value, splits: bool) {
        for (index, &operand) in body.operands(inst).iter().enumerate() {
            if self.pointers[operand].slot != Slot::NONE {
                self.add_use(context, body, inst, index, splits);
            }
        }
    }

    fn add_use(&mut self, context: &Context<'_, '_>, body: &Body<'_>, inst: Value, index: usize, splits: bool) {
        let Pointer { slot, offset, member } = self.pointers[body.operand(inst, index)];
        let usage = &mut self.slots[slot];
        let is_layout_known = |ty| usage.has_known_layout && context.layout().is_known(ty);
        match (body.op(inst), index) {
            (op @ (Op::Load | Op::Store), 0) if is_plain_access(body, inst) => {
                let ty = body.ty(if op == Op::Load { inst } else { body.operand(inst, 1) });
                let (size, start) = (context.layout().size(ty), u64::from(offset.unwrap_or(0)));
                // DXIL has no phi of an aggregate, and no aggregate constant in most places.
                let is_promotable = context.platform.has_aggregate_values
                    || !matches!(context.module.types[ty], Type::Array { .. } | Type::Struct { .. });
                usage.is_irregular |= ty != member && !is_layout_known(ty);
                usage.is_read |= op == Op::Load;
                usage.is_irregular |= offset.is_none() || start.saturating_add(size) > usage.size || !is_promotable;
                usage.escapes |= !splits && size != usage.size;
                self.accesses.push(Access { slot, offset: start, inst, ty });
            }
            (op @ (Op::Gep | Op::Bitcast), 0) if context.module.types.space(body.ty(inst)).is_some() => {
                let member = if op == Op::Gep { member_after(context, body, inst, member) } else { Some(member) };
                let step = match op {
                    Op::Gep if member.is_none() && !is_layout_known(body.row(inst).source_type()) => None,
                    Op::Gep => Offset::of(&context.module.types, context.layout(), body, inst)
                        .and_then(|it| it.terms.is_empty().then_some(it.constant)),
                    _ => Some(0),
                };
                let moved =
                    offset.zip(step).and_then(|(offset, step)| u32::try_from(step.checked_add(offset.into())?).ok());
                self.pointers[inst] = Pointer { slot, offset: moved, member: member.unwrap_or(TypeId::NONE) };
                self.helpers.push((slot, inst));
            }
            (Op::Call, _) if context.effects.is_lifetime_marker(body, inst) => self.helpers.push((slot, inst)),
            (Op::Call, 0 | 1) if splits && usage.has_known_layout => {
                let transfer = Transfer::of(context, body, inst).zip(offset.map(u64::from));
                match transfer.filter(|&(it, start)| start.saturating_add(it.len) <= usage.size) {
                    Some((transfer, start)) => self.transfers.push((slot, start, transfer)),
                    None => usage.escapes = true,
                }
                (usage.has_transfers, usage.is_read) = (true, usage.is_read || index == 1);
            }
            _ => usage.escapes = true,
        }
    }
}

/// The member of a `whole` that `gep` leads to, if it only steps into that type, by constants within bounds.
fn member_after(context: &Context<'_, '_>, body: &Body<'_>, gep: Value, whole: TypeId) -> Option<TypeId> {
    let (types, &[_, first, ref path @ ..]) = (&context.module.types, body.operands(gep)) else { return None };
    (body.row(gep).source_type() == whole && body.bits(first)? == 0).then_some(())?;
    body.member_within(types, whole, path)
}
