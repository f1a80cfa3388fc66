//! What a function pass works on: one body, and a module that it only reads.

use std::sync::OnceLock;

use super::bitcast_types::BitcastTypes;
use super::integers;
use super::list::Pass;
use crate::analysis::{Cfg, Dominators, Effects, Loops, Platform, Target};
use crate::dxil::{Description, Properties, Resources};
use crate::ir::{Body, Effect, GlobalId, Layout, Module, Operand, Revision, Table, Value};

/// What the passes on all functions of a module share.
pub struct Context<'m, 'a> {
    pub module: &'m Module<'a>,
    /// The pass or group that is running, with its options.
    pub pass: Pass,
    pub platform: Platform,
    pub effects: Effects<'m, 'a>,
    pub description: Option<Description<'a>>,
    pub bitcast_types: BitcastTypes<'a>,
    /// See [`integers::has_vendor_extension`].
    pub has_vendor_extension: bool,
    layout: OnceLock<Layout<'a>>,
    threads: Table<'a, GlobalId, Option<[u32; 3]>>,
}

impl<'m, 'a> Context<'m, 'a> {
    pub fn new(
        module: &'m Module<'a>,
        description: Option<Description<'a>>,
        pass: Pass,
        bitcast_types: BitcastTypes<'a>,
    ) -> Self {
        let mut threads = Table::filled(module.arena, None, module.globals.len());
        for entry in description.iter().flat_map(|description| description.entries) {
            threads[entry.function] = entry.threads;
        }
        let resources = description.map_or_else(|| Resources::of(module), |description| description.resources);
        let (has_vendor_extension, layout) = (integers::has_vendor_extension(&resources), OnceLock::new());
        let (platform, effects) = (Platform::of(module), Effects::of(module));
        Self { module, pass, platform, effects, description, bitcast_types, has_vendor_extension, layout, threads }
    }

    pub fn layout(&self) -> &Layout<'a> {
        self.layout.get_or_init(|| Layout::of(self.module))
    }

    /// Whether what `inst` does depends on which lanes run together.
    pub fn is_convergent(&self, body: &Body<'_>, inst: Value) -> bool {
        let effect = self.effects.of_inst(body, inst);
        effect.is_convergent() || self.has_vendor_extension && effect == Effect::Writes
    }

    /// `value`, in a form that any instruction may use. DXIL allows `undef` in few places, and in some it means that
    /// an argument is left out, so there it becomes zero.
    pub fn usable(&self, body: &mut Body<'_>, value: Value) -> Value {
        let value = body.resolve(value);
        let ty = body.ty(value);
        if self.platform.restricts_undef && body.is_undefined(value) {
            body.zero(&self.module.types, ty)
        } else {
            value
        }
    }

    /// What is known of the resource that the DXIL operation `call` accesses.
    pub fn resource(&self, body: &Body<'_>, call: Value) -> Option<Properties> {
        self.description.as_ref()?.resources.behind(body, body.dx_operand(call, Operand::Handle)?)
    }
}

/// A body, with the analyses of its control flow. Each is made when it is first asked for, and again once blocks or
/// edges have changed.
pub struct Function<'m, 'a> {
    pub body: &'m mut Body<'a>,
    pub context: &'m Context<'m, 'a>,
    pub target: Target<'m, 'a>,
    /// Whether every instruction is known to be needed for some effect.
    pub is_dead_code_gone: bool,
    /// The instructions that unrolling has added so far.
    pub unrolled: usize,
    /// What `simplify` has left for its next run.
    pub simplified: Option<Simplified<'a>>,
    flow: Option<Flow<'a>>,
}

/// A state of the code in which no rule of `simplify` applied, and what was known of its values.
pub struct Simplified<'a> {
    pub revision: Revision,
    /// For each integer, the bits that are sure to be clear.
    pub impossible_bits: Table<'a, Value, u64>,
}

/// The analyses of one [`Body::flow_version`].
struct Flow<'a> {
    version: u32,
    cfg: &'a Cfg<'a>,
    dominators: Option<&'a Dominators<'a>>,
    loops: Option<&'a Loops<'a>>,
}

impl<'m, 'a> Function<'m, 'a> {
    pub fn new(context: &'m Context<'m, 'a>, body: &'m mut Body<'a>) -> Self {
        let target = Target {
            module: context.module,
            effects: &context.effects,
            platform: context.platform,
            threads: context.threads[body.function],
        };
        Self { body, context, target, is_dead_code_gone: false, unrolled: 0, simplified: None, flow: None }
    }

    /// Whether no integer may be held as a float.
    pub fn must_keep_integers(&self) -> bool {
        integers::must_keep_integers(self.context.module, self.context.has_vendor_extension, self.body.function)
    }

    pub fn cfg(&mut self) -> &'a Cfg<'a> {
        let (body, version) = (&*self.body, self.body.flow_version());
        self.flow.take_if(|flow| flow.version != version);
        let analyse = || Flow { version, cfg: body.arena.keep(Cfg::of(body)), dominators: None, loops: None };
        let cfg = self.flow.get_or_insert_with(analyse).cfg;
        debug_assert!(cfg.describes(body), "an edge changed behind the back of `Body::flow_version`");
        cfg
    }

    pub fn dominators(&mut self) -> &'a Dominators<'a> {
        let (cfg, body) = (self.cfg(), &*self.body);
        let flow = self.flow.as_mut().expect("`cfg` has made it");
        flow.dominators.get_or_insert_with(|| body.arena.keep(Dominators::of(body, cfg)))
    }

    pub fn loops(&mut self) -> &'a Loops<'a> {
        let (dominators, body) = (self.dominators(), &*self.body);
        let flow = self.flow.as_mut().expect("`dominators` has made it");
        flow.loops.get_or_insert_with(|| body.arena.keep(Loops::of(body, flow.cfg, dominators)))
    }
}
