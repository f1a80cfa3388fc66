//! What each function of a library asks of the pipeline that links it: stages, shader model and features.

use super::survey::{function_flags, is_mesh_stage};
use super::usage::{Barrier, is_wave};
use super::{Description, Entry, ShaderFlags, Stage, Survey, Version};
use crate::arena::List;
use crate::ir::{Body, DxOp, Effect, GlobalId, Module, Op, PostOrder, Stages, TypeId, Value};

/// What one function asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Requirements {
    pub flags: ShaderFlags,
    /// The stages that may call it.
    pub stages: Stages,
    /// It needs at least shader model 6.`model`.
    pub model: u8,
}

impl Requirements {
    fn merge(&mut self, other: Self) {
        self.flags |= other.flags;
        self.stages &= other.stages;
        self.model = self.model.max(other.model);
    }
}

impl<'a> Survey<'a> {
    /// The requirements of each of the module's bodies, as its validator works them out.
    pub(super) fn requirements(&self, module: &Module<'a>) -> List<'a, Requirements> {
        let Some(description) = &self.description else { return module.arena.list() };
        let entries = description.entries_by_function(module);
        let mut required = module.arena.collect(module.bodies.iter().zip(self.usages).map(|(body, usage)| {
            let flags = function_flags(module, description, entries[body.function], usage);
            let mut required = Requirements { flags, stages: Stages::all(), model: 0 };
            body.rows_of(Op::Dx)
                .for_each(|call| required.merge(operation_requirements(description.validator, body, call)));
            required
        }));
        if description.validator >= (1, 8) {
            let callees_first = self.reachable(module, module.bodies.iter().map(|body| body.function));
            for caller in callees_first.iter().filter_map(|&function| module.body_index(function)) {
                for callee in self.usages[caller].globals.iter().filter_map(|&global| module.body_index(global)) {
                    let inherited = required[callee];
                    required[caller].merge(inherited);
                }
            }
        }
        for (body, required) in module.bodies.iter().zip(&mut required) {
            add_implied(description, entries[body.function], required);
        }
        required
    }

    /// The globals that `functions` use, directly or through calls. Callees come before their callers.
    pub(super) fn reachable(
        &self,
        module: &Module<'a>,
        functions: impl Iterator<Item = GlobalId>,
    ) -> List<'a, GlobalId> {
        let mut walk = PostOrder::new(module.arena, module.globals.len());
        let mentioned = |global, n| self.usages[module.body_index(global)?].globals.get(n).copied();
        functions.for_each(|function| walk.visit(function, mentioned));
        walk.order
    }
}

fn operation_requirements(validator: Version, body: &Body<'_>, call: Value) -> Requirements {
    use DxOp as D;
    let op = body.row(call).dx_call().op;
    let (mut stages, mut model) = (op.info().stages, op.info().model);
    match op {
        D::ANNOTATE_HANDLE | D::CREATE_HANDLE_FROM_BINDING if validator == (1, 6) => {}
        // The linker can spell these in the operations of shader model 6.0.
        D::RAW_BUFFER_LOAD | D::RAW_BUFFER_STORE | D::CREATE_HANDLE_FOR_LIB | D::QUAD_VOTE => model = 0,
        D::ANNOTATE_HANDLE | D::CREATE_HANDLE_FROM_BINDING | D::BARRIER_BY_MEMORY_TYPE => model = 0,
        D::ATOMIC_BIN_OP | D::ATOMIC_COMPARE_EXCHANGE if body.ty(call) == TypeId::I64 && validator >= (1, 5) => {
            model = 6
        }
        _ => {}
    }
    if validator < (1, 8) && op.effect() == Effect::Gradient && op != D::SAMPLE_CMP_BIAS {
        stages -= Stages::COMPUTE | Stages::MESH | Stages::AMPLIFICATION;
    } else if validator < (1, 5) {
        stages = if is_wave(op) { Stages::all() } else { stages };
    } else if let Some(barrier) = Barrier::of(body, call) {
        if op == D::BARRIER_BY_MEMORY_TYPE && !barrier.has_old_form {
            model = 8;
        }
        if barrier.needs_reordering {
            (model, stages) = (9, stages & (Stages::LIBRARY | Stages::RAY_GENERATION));
        } else if barrier.needs_node {
            stages &= Stages::LIBRARY | Stages::NODE;
        } else if barrier.needs_group {
            stages &= Stages::LIBRARY | Stages::COMPUTE | Stages::MESH | Stages::AMPLIFICATION | Stages::NODE;
        }
    }
    Requirements { flags: ShaderFlags::empty(), stages, model }
}

/// Adds what follows from the function's being an entry point, and from its flags.
fn add_implied(description: &Description<'_>, entry: Option<&Entry<'_>>, required: &mut Requirements) {
    use ShaderFlags as F;
    let validator = description.validator;
    required.stages &= match entry {
        Some(entry) if entry.stage != Stage::Library => entry.stage.as_set(),
        _ if validator < (1, 5) => Stages::all() - Stages::MESH - Stages::AMPLIFICATION - Stages::NODE,
        _ if validator < (1, 8) => Stages::all() - Stages::NODE,
        _ => Stages::all(),
    };
    let flags = required.flags;
    let mut at_least =
        |model: u8, condition: bool| required.model = required.model.max(if condition { model } else { 0 });
    at_least(1, flags.intersects(F::VIEW_ID | F::BARYCENTRICS));
    at_least(2, flags.contains(F::LOW_PRECISION | F::NATIVE_LOW_PRECISION));
    if validator < (1, 8) {
        return;
    }
    let atomics = F::ATOMIC64_ON_TYPED | F::ATOMIC64_ON_GROUPSHARED | F::ATOMIC64_ON_HEAP;
    at_least(4, flags.contains(F::SHADING_RATE));
    at_least(5, flags.intersects(F::RAYTRACING_1_1 | F::SAMPLER_FEEDBACK));
    at_least(6, flags.intersects(atomics | F::RESOURCE_HEAP | F::SAMPLER_HEAP));
    at_least(7, flags.intersects(F::ADVANCED_TEXTURE_OPS | F::WRITABLE_MSAA));
    at_least(8, flags.intersects(F::SAMPLE_CMP_GRADIENT_OR_BIAS | F::EXTENDED_COMMAND_INFO));
    let Some(entry) = entry else { return };
    let (derives, is_mesh) = (flags.contains(F::USES_DERIVATIVES), is_mesh_stage(entry.stage));
    at_least(3, (Stage::RayGeneration..=Stage::Callable).contains(&entry.stage));
    at_least(5, is_mesh);
    at_least(6, entry.wave_size.is_some() || derives && (is_mesh || entry.stage == Stage::Compute));
    at_least(8, entry.stage == Stage::Node || entry.wave_size.is_some_and(|(least, most)| most > least));
    required.flags |= F::DERIVATIVES_IN_MESH_STAGES.when(derives && is_mesh);
}
