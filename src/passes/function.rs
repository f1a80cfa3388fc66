//! What a function pass works on: one body, and a module that it only reads.

use super::twins::Twins;
use crate::analysis::{Cfg, Dominators, Effects, Loops, Target};
use crate::dxil::rules::Limits;
use crate::dxil::{Description, Properties};
use crate::ir::{Body, GlobalId, Layout, Module, Table, Value};

/// What the passes on all functions of a module share.
pub struct Context<'m, 'a> {
    pub module: &'m Module<'a>,
    pub effects: Effects<'m, 'a>,
    pub description: Option<Description<'a>>,
    pub twins: Twins<'a>,
    pub limits: Limits<'m, 'a>,
    has_min_precision: bool,
    threads: Table<'a, GlobalId, Option<[u32; 3]>>,
}

impl<'m, 'a> Context<'m, 'a> {
    pub fn new(module: &'m Module<'a>, twins: Twins<'a>) -> Self {
        let description = Description::of(module);
        let mut threads = Table::filled(module.arena, None, module.globals.len());
        for entry in description.iter().flat_map(|description| description.entries) {
            threads[entry.function] = entry.threads;
        }
        let limits = Limits::new(module, description.as_ref());
        let (effects, has_min_precision) = (Effects::of(module), module.has_min_precision());
        Self { module, effects, description, twins, has_min_precision, threads, limits }
    }

    pub fn layout(&self) -> &Layout<'a> {
        self.limits.layout()
    }

    /// `value`, in a form that any instruction may use. DXIL allows `undef` in few places, and in some it means that
    /// an argument is left out, so there it becomes zero.
    pub fn usable(&self, body: &mut Body<'_>, value: Value) -> Value {
        let (value, module) = (body.resolve(value), self.module);
        let ty = body.ty(value);
        if module.is_dxil() && body.is_undefined(value) { body.zero(&module.types, ty) } else { value }
    }

    /// What is known of the resource behind `handle`.
    pub fn resource(&self, body: &Body<'_>, handle: Value) -> Option<Properties> {
        self.description.as_ref()?.resources.behind(body, handle)
    }
}

/// A body, with the analyses of its control flow that are still true.
pub struct Function<'m, 'a> {
    pub body: &'m mut Body<'a>,
    pub context: &'m Context<'m, 'a>,
    pub target: Target<'m, 'a>,
    cfg: Option<&'a Cfg<'a>>,
    dominators: Option<&'a Dominators<'a>>,
    loops: Option<&'a Loops<'a>>,
}

impl<'m, 'a> Function<'m, 'a> {
    pub fn new(context: &'m Context<'m, 'a>, body: &'m mut Body<'a>) -> Self {
        let target = Target {
            module: context.module,
            effects: &context.effects,
            has_min_precision: context.has_min_precision,
            threads: context.threads[body.function],
            bounds_ids: false,
        };
        Self { body, context, target, cfg: None, dominators: None, loops: None }
    }

    pub fn cfg(&mut self) -> &'a Cfg<'a> {
        self.cfg.get_or_insert_with(|| self.body.arena.keep(Cfg::of(self.body)))
    }

    pub fn dominators(&mut self) -> &'a Dominators<'a> {
        let cfg = self.cfg();
        self.dominators.get_or_insert_with(|| self.body.arena.keep(Dominators::of(self.body, cfg)))
    }

    pub fn loops(&mut self) -> &'a Loops<'a> {
        let (cfg, dominators) = (self.cfg(), self.dominators());
        self.loops.get_or_insert_with(|| self.body.arena.keep(Loops::of(self.body, cfg, dominators)))
    }

    /// To be called when edges or blocks have changed.
    pub fn forget_flow(&mut self) {
        (self.cfg, self.dominators, self.loops) = (None, None, None);
    }
}
