//! Finds an earlier instruction that gives the same result.
//!
//! Handles, constant buffers and read-only resources never change, so their loads are reused across anything. Other
//! reads are good until something may have written. That is tracked as LLVM's EarlyCSE does: a generation counter
//! (`now`) rises at each possible write, and an entry is good if it is no older than the last write that concerns it.
//! The walk visits every block between two others before the second, except around a loop, whose header counts as a
//! write.

use crate::analysis::{Cfg, Dominators, Memory, is_plain_access};
use crate::arena::{List, Map};
use crate::dxil::ResourceClass;
use crate::ir::{Attachment, Block, Body, Effect, Flags, Math, Module, Op, TypeId, Value};
use crate::passes::function::Context;

/// An instruction, and where and when it was seen.
#[derive(Clone, Copy)]
struct Entry {
    inst: Value,
    block: Block,
    time: u32,
    /// The position of the entry before it in its bucket, or `NO_ENTRY`.
    earlier: u32,
}

const NO_ENTRY: u32 = u32::MAX;

/// How many entries a search may pass. It keeps the time linear even if all hashes were equal.
const MAX_PROBES: usize = 64;

/// A bucket of the hash table: a linked list of entries.
#[derive(Clone, Copy)]
struct Bucket {
    latest: u32,
    /// A Bloom filter: one bit for the top five bits of each of their hashes. Most searches that would fail are
    /// skipped.
    filter: u32,
}

/// The results computed so far.
pub struct Available<'a> {
    buckets: List<'a, Bucket>,
    entries: List<'a, Entry>,
    dominators: &'a Dominators<'a>,
    block: Block,
    now: u32,
    /// When resources or other memory that threads share may last have changed.
    shared_changed: u32,
    /// When any private memory may last have changed; when some did; and when each object did.
    all_private_changed: u32,
    some_private_changed: u32,
    object_changed: Map<'a, Value, u32>,
    /// For a pointer into private memory, the last store through it.
    stores: Map<'a, Value, Entry>,
    /// When the current block began, or a lane in it may last have become a helper.
    lanes_changed: u32,
}

impl<'a> Available<'a> {
    pub fn new(body: &Body<'a>, dominators: &'a Dominators<'a>) -> Self {
        Self {
            buckets: body
                .arena
                .filled(Bucket { latest: NO_ENTRY, filter: 0 }, (body.inst_count() / 2).next_power_of_two()),
            entries: body.arena.list_for(body.inst_count()),
            dominators,
            block: Block::ENTRY,
            now: 0,
            shared_changed: 0,
            all_private_changed: 0,
            some_private_changed: 0,
            object_changed: body.arena.map(),
            stores: body.arena.map(),
            lanes_changed: 0,
        }
    }

    fn tick(&mut self) -> u32 {
        self.now += 1;
        self.now
    }

    /// Starts a block. If a way into it has not been seen yet, anything may happen on that way.
    pub fn enter(&mut self, cfg: &Cfg<'_>, block: Block) {
        (self.block, self.lanes_changed) = (block, self.tick());
        let dominators = self.dominators;
        if cfg.predecessors(block).iter().any(|&from| dominators.position(from) >= dominators.position(block)) {
            self.forget_all();
        }
    }

    fn forget_all(&mut self) {
        let now = self.tick();
        (self.shared_changed, self.all_private_changed, self.some_private_changed, self.lanes_changed) =
            (now, now, now, now);
    }

    /// A value that `inst`, which has this hash, can be replaced by. If there is none, notes `inst`.
    #[inline(always)]
    pub fn find_or_add(
        &mut self,
        context: &Context<'_, '_>,
        body: &mut Body<'a>,
        inst: Value,
        is_pure: bool,
        hash: u32,
    ) -> Option<Value> {
        let good_since = match if is_pure { Reuse::Since(0) } else { self.consider(context, body, inst) } {
            Reuse::Since(time) => time,
            Reuse::Never => return None,
            Reuse::Stored(value) => return Some(value),
        };
        let (index, bit) = (hash as usize & (self.buckets.len() - 1), 1 << (hash >> 27));
        let Bucket { latest, filter } = self.buckets[index];
        if filter & bit != 0
            && let Some(position) = self.search(context, body, inst, latest)
        {
            let known = &mut self.entries[position as usize];
            if known.time >= good_since && self.dominators.dominates(known.block, self.block) {
                merge_into(context.module, body, known.inst, inst);
                return Some(known.inst);
            }
            // An equal one that is no good here is no good in any block that is still to come.
            *known = Entry { inst, block: self.block, time: self.now, ..*known };
            return None;
        }
        self.buckets[index] = Bucket { latest: self.entries.len() as u32, filter: filter | bit };
        self.entries.push(Entry { inst, block: self.block, time: self.now, earlier: latest });
        None
    }

    /// The position of an entry that equals `inst`, in the bucket that ends at `latest`.
    #[inline(never)]
    fn search(&self, context: &Context<'_, '_>, body: &Body<'_>, inst: Value, latest: u32) -> Option<u32> {
        let earlier = |&position: &u32| Some(self.entries[position as usize].earlier).filter(|&it| it != NO_ENTRY);
        let mut bucket = std::iter::successors(Some(latest), earlier).take(MAX_PROBES);
        bucket.find(|&position| is_same(context, body, self.entries[position as usize].inst, inst))
    }

    #[inline(never)]
    fn consider(&mut self, context: &Context<'_, '_>, body: &Body<'a>, inst: Value) -> Reuse {
        let (op, effect) = (body.op(inst), context.effects.of_inst(body, inst));
        let is_read_only = || context.resource(body, inst).is_some_and(|it| it.class == ResourceClass::Srv);
        match (op, effect) {
            (Op::Phi | Op::Alloca, _) | (_, Effect::Output) => Reuse::Never,
            (Op::Load, Effect::Reads) => self.consider_load(context, body, inst),
            (Op::Store, _) if is_plain_access(body, inst) => {
                self.note_store(context, body, inst);
                Reuse::Never
            }
            _ if effect.is_removable() && body.ty(inst) == TypeId::VOID => Reuse::Never,
            (_, Effect::Pure) => Reuse::Since(0),
            (_, Effect::Resource) if is_read_only() => Reuse::Since(0),
            (_, Effect::Resource) => Reuse::Since(self.shared_changed),
            (_, Effect::Reads) => Reuse::Since(self.shared_changed.max(self.some_private_changed)),
            (_, Effect::Gradient) => Reuse::Since(self.lanes_changed),
            // Code that relies on a wave running in step reads what other lanes wrote before such an operation.
            (_, Effect::Wave) => {
                self.shared_changed = self.tick();
                Reuse::Never
            }
            (Op::Dx, _) if !body.row(inst).dx_call().op.info().takes_addresses => {
                (self.shared_changed, self.lanes_changed) = (self.tick(), self.now);
                Reuse::Never
            }
            _ => {
                self.forget_all();
                Reuse::Never
            }
        }
    }

    fn consider_load(&self, context: &Context<'_, '_>, body: &Body<'a>, load: Value) -> Reuse {
        let pointer = body.operand(load, 0);
        let object = match context.effects.memory(body, pointer) {
            Memory::Constant(_) => return Reuse::Since(0),
            // An unknown pointer may lead to private memory too.
            Memory::Shared => return Reuse::Since(self.shared_changed.max(self.some_private_changed)),
            Memory::Private(object) => object,
        };
        let changed = self.object_changed.get(&object).map_or(0, |&time| time).max(self.all_private_changed);
        let store = self
            .stores
            .get(&pointer)
            .filter(|it| it.time >= changed && self.dominators.dominates(it.block, self.block));
        let stored = store.map(|it| body.operand(it.inst, 1)).filter(|&stored| body.ty(stored) == body.ty(load));
        stored.map_or(Reuse::Since(changed), Reuse::Stored)
    }

    fn note_store(&mut self, context: &Context<'_, '_>, body: &Body<'a>, store: Value) {
        let (pointer, time) = (body.operand(store, 0), self.tick());
        match context.effects.memory(body, pointer) {
            Memory::Private(object) => {
                self.some_private_changed = time;
                self.object_changed.insert(object, time);
                self.stores.insert(pointer, Entry { inst: store, block: self.block, time, earlier: NO_ENTRY });
            }
            _ if context.platform.has_disjoint_address_spaces
                && context.module.types.space(body.ty(pointer)) != Some(0) =>
            {
                self.shared_changed = time
            }
            _ => self.forget_all(),
        }
    }
}

/// When an equal instruction can stand for one.
enum Reuse {
    Never,
    /// If it ran at this time or later.
    Since(u32),
    /// It is a load of what was just stored.
    Stored(Value),
}

fn is_same(context: &Context<'_, '_>, body: &Body<'_>, one: Value, another: Value) -> bool {
    let (op, left, right) = (body.op(one), body.operands(one), body.operands(another));
    if op != body.op(another) || body.ty(one) != body.ty(another) {
        return false;
    }
    let is_same_detail = match op {
        // Attributes and declarations do not count.
        Op::Dx => body.dx_op(one) == body.dx_op(another),
        Op::ExtractValue | Op::InsertValue => body.path(one) == body.path(another),
        _ => body.detail(one) == body.detail(another),
    };
    let is_swapped =
        || matches!((left, right), ([a, b, rest @ ..], [c, d, other @ ..]) if a == d && b == c && rest == other);
    let may_swap = || match op {
        Op::ICmp | Op::FCmp => body.row(one).predicate() == body.row(another).predicate().swapped(),
        Op::Dx | Op::Call => is_same_detail && context.effects.math(body, one).is_some_and(Math::is_commutative),
        _ => op.is_commutative(),
    };
    (is_same_detail && left == right) || (is_swapped() && may_swap())
}

/// Makes `kept` fit to stand for `dropped`: it promises only what both did, and asks for all that either did.
pub(super) fn merge_into(module: &Module<'_>, body: &mut Body<'_>, kept: Value, dropped: Value) {
    let flags = body.flags(kept) & (body.flags(dropped) | !Flags::PROMISES);
    body.set_flags(kept, flags);
    let (own, other) = (body.attachments(kept), body.attachments(dropped));
    if own != other {
        let is_demand = |it: &&Attachment| matches!(module.metadata.kinds[it.kind], b"dx.precise" | b"dx.nonuniform");
        let missing = other.iter().filter(is_demand).filter(|it| own.iter().all(|known| known.kind != it.kind));
        let merged = own.iter().filter(|it| is_demand(it) || other.contains(it)).chain(missing);
        body.notes_mut(kept).attachments = body.arena.collect(merged.copied()).leak();
    }
}
