//! What the code of one function uses: globals, and features of the hardware.

use super::resources::{Properties, ResourceClass};
use super::{Description, GROUPSHARED, ShaderFlags};
use crate::arena::List;
use crate::ir::{Body, DxOp, Effect, GlobalId, Module, Op, Table, TypeId, Value};

/// What the code of one function uses.
#[derive(Clone, Copy, Debug)]
pub(super) struct Usage<'a> {
    /// The flags that follow from its own instructions, as the newest validator sees them.
    pub flags: ShaderFlags,
    /// The globals that it mentions, declarations of operations included. Each is listed once.
    pub globals: &'a [GlobalId],
}

/// Finds the [`Usage`] of each function of a module whose operations are all declared.
pub(super) struct Surveyor<'m, 'a> {
    module: &'m Module<'a>,
    description: Option<&'m Description<'a>>,
    type_flags: Table<'a, TypeId, ShaderFlags>,
    /// The last function that listed each global.
    listed_by: Table<'a, GlobalId, GlobalId>,
}

impl<'m, 'a> Surveyor<'m, 'a> {
    pub fn new(module: &'m Module<'a>, description: Option<&'m Description<'a>>) -> Self {
        let type_flags = module.arena.collect(module.types.ids().map(|ty| match ty {
            TypeId::F64 => ShaderFlags::DOUBLES,
            TypeId::I64 => ShaderFlags::INT64,
            TypeId::F16 | TypeId::I16 => ShaderFlags::LOW_PRECISION,
            _ => ShaderFlags::REQUIRES_GROUP.when(module.types.space(ty) == Some(GROUPSHARED)),
        }));
        let listed_by = Table::filled(module.arena, GlobalId::NONE, module.globals.len());
        Self { module, description, type_flags: type_flags.into(), listed_by }
    }

    pub fn survey(&mut self, body: &mut Body<'a>) -> Usage<'a> {
        let (in_use, body) = (body.in_use(), &*body);
        let mut globals = self.module.arena.list_for(32);
        let mut flags = ShaderFlags::empty();
        debug_assert_eq!(body.rows_of(Op::Dx).count(), body.all_insts().filter_map(|inst| body.dx_op(inst)).count());
        for call in body.rows_of(Op::Dx) {
            let dx = body.row(call).dx_call();
            self.list(dx.declaration, body, &mut globals);
            if let Some(description) = self.description {
                flags |= operation_flags(description, body, call, dx.op);
            }
        }
        flags |= self.flags_of_types(body, in_use.types);
        if body.rows_of(Op::Global).next().is_some() {
            let mut marks = in_use.marks(body);
            mark_within_constants(body, &mut marks);
            let used = body.rows_of(Op::Global).filter(|&address| marks[address]);
            used.filter_map(|address| body.as_global(address)).for_each(|global| self.list(global, body, &mut globals));
        }
        if flags.intersects(ShaderFlags::DOUBLES | ShaderFlags::INT64) {
            flags |= wide_flags(body);
        }
        if flags.contains(ShaderFlags::SAMPLE_CMP_GRADIENT_OR_BIAS) {
            // The validator lets each sample with a clamp overwrite this flag, so the last one decides.
            let last = body.all_insts().rev().find_map(|inst| body.dx_op(inst).filter(|&op| has_clamp(op)));
            let is_set = matches!(last, Some(DxOp::SAMPLE_CMP_GRAD | DxOp::SAMPLE_CMP_BIAS));
            flags.set(ShaderFlags::SAMPLE_CMP_GRADIENT_OR_BIAS, is_set);
        }
        Usage { flags, globals: globals.leak() }
    }

    /// The flags that follow from the types in `body`, which `all` lists. The validator does not look at the types in
    /// calls of the shader's own functions, `extractelement` or `insertelement`.
    fn flags_of_types(&self, body: &Body<'a>, all: &[TypeId]) -> ShaderFlags {
        const OVERLOOKED: [Op; 3] = [Op::ExtractElement, Op::InsertElement, Op::Call];
        let wanted: ShaderFlags = all.iter().map(|&ty| self.type_flags[ty]).collect();
        let flags_of = |inst| {
            let values = std::iter::once(&inst).chain(body.operands(inst));
            values.map(|&value| self.type_flags[body.ty(value)]).collect::<ShaderFlags>()
        };
        let is_overlooked = |inst: &Value| OVERLOOKED.contains(&body.op(*inst)) && !self.calls_operation(body, *inst);
        let overlooked = OVERLOOKED.iter().flat_map(|&op| body.rows_of(op)).filter(is_overlooked);
        // These stay only if some other instruction has them too, which nearly always shows early.
        let mut doubtful = if wanted.is_empty() { wanted } else { wanted & overlooked.map(flags_of).collect() };
        for inst in body.all_insts().filter(|inst| !is_overlooked(inst)) {
            if doubtful.is_empty() {
                break;
            }
            doubtful -= flags_of(inst);
        }
        wanted - doubtful
    }

    fn calls_operation(&self, body: &Body<'_>, call: Value) -> bool {
        body.callee(call).is_some_and(|callee| self.module.globals[callee].name.starts_with(b"dx.op."))
    }

    fn list(&mut self, global: GlobalId, body: &Body<'_>, globals: &mut List<'a, GlobalId>) {
        if std::mem::replace(&mut self.listed_by[global], body.function) != body.function {
            globals.push(global);
        }
    }
}

/// Marks the operands of each marked constant, and theirs in turn.
fn mark_within_constants(body: &Body<'_>, marks: &mut Table<'_, Value, bool>) {
    for value in body.rows_of(Op::MetadataValue).chain(body.constants().iter().rev().copied()) {
        if marks[value] {
            body.operands(value).iter().for_each(|&part| marks[part] = true);
        }
    }
}

/// The flags that follow from instructions that work on 64 bits.
fn wide_flags(body: &Body<'_>) -> ShaderFlags {
    let has = |ops: &[Op], ty| {
        let involves = |inst| body.ty(inst) == ty || body.operands(inst).iter().any(|&operand| body.ty(operand) == ty);
        ops.iter().any(|&op| body.rows_of(op).any(|row| !body.is_constant(row) && involves(row)))
    };
    ShaderFlags::DOUBLE_EXTENSIONS.when(has(&[Op::FDiv, Op::UiToFp, Op::SiToFp, Op::FpToUi, Op::FpToSi], TypeId::F64))
        | ShaderFlags::ATOMIC64_ON_GROUPSHARED.when(has(&[Op::AtomicRmw, Op::CmpXchg], TypeId::I64))
}

/// Whether `op` is a sample whose last argument is a clamp on the level of detail.
fn has_clamp(op: DxOp) -> bool {
    use DxOp as D;
    matches!(op, D::SAMPLE | D::SAMPLE_BIAS | D::SAMPLE_GRAD | D::SAMPLE_CMP | D::SAMPLE_CMP_GRAD | D::SAMPLE_CMP_BIAS)
}

/// Whether `op` is one of the wave and quad operations.
pub(super) fn is_wave(op: DxOp) -> bool {
    op.effect() == Effect::Wave || matches!(op, DxOp::WAVE_GET_LANE_INDEX | DxOp::WAVE_GET_LANE_COUNT)
}

fn operation_flags(description: &Description<'_>, body: &Body<'_>, call: Value, op: DxOp) -> ShaderFlags {
    use {DxOp as D, ShaderFlags as F};
    let arguments = body.operands(call);
    let resource = |handle| description.resources.behind(body, through_merges(body, handle));
    let uav = |handle| resource(handle).filter(|properties| properties.class == ResourceClass::Uav);
    let offsets = |first: usize| {
        F::ADVANCED_TEXTURE_OPS.when(!arguments[first..first + 3].iter().all(|&offset| body.is_constant(offset)))
    };
    let typed_load = || {
        let is_wide = |uav: Properties| description.validator == (1, 0) || uav.shape.is_typed() && uav.size > 1;
        F::TYPED_UAV_LOAD_FORMATS.when(uav(arguments[0]).is_some_and(is_wide))
    };
    let is_new_validator = description.validator >= (1, 8);
    match op {
        D::CHECK_ACCESS_FULLY_MAPPED => F::TILED_RESOURCES,
        D::MSAD => F::MSAD,
        D::FMA => F::DOUBLE_EXTENSIONS.when(body.ty(call) == TypeId::F64),
        D::INNER_COVERAGE => F::INNER_COVERAGE,
        D::VIEW_ID => F::VIEW_ID,
        D::ATTRIBUTE_AT_VERTEX => F::BARYCENTRICS,
        D::ALLOCATE_RAY_QUERY | D::ALLOCATE_RAY_QUERY2 | D::GEOMETRY_INDEX => F::RAYTRACING_1_1,
        D::START_VERTEX_LOCATION | D::START_INSTANCE_LOCATION => F::EXTENDED_COMMAND_INFO,
        D::BUFFER_LOAD => typed_load(),
        D::TEXTURE_LOAD => typed_load() | offsets(5),
        D::SAMPLE_LEVEL | D::SAMPLE_CMP_LEVEL_ZERO => offsets(6),
        D::SAMPLE_CMP_LEVEL | D::TEXTURE_GATHER_RAW => F::ADVANCED_TEXTURE_OPS,
        D::TEXTURE_STORE_SAMPLE => F::ADVANCED_TEXTURE_OPS | F::WRITABLE_MSAA,
        D::CREATE_HANDLE_FROM_HEAP if body.bits(arguments[1]) == Some(0) => F::RESOURCE_HEAP,
        D::CREATE_HANDLE_FROM_HEAP => F::SAMPLER_HEAP,
        D::CREATE_HANDLE | D::CREATE_HANDLE_FOR_LIB | D::ANNOTATE_HANDLE => uav(call).map_or(F::empty(), |uav| {
            F::UAVS_DO_NOT_ALIAS | F::WRITABLE_MSAA.when(is_new_validator && uav.shape.is_multisampled())
        }),
        D::ATOMIC_BIN_OP | D::ATOMIC_COMPARE_EXCHANGE if body.ty(call) == TypeId::I64 => {
            F::ATOMIC64_ON_TYPED.when(resource(arguments[0]).is_some_and(|properties| properties.shape.is_typed()))
                | F::ATOMIC64_ON_HEAP.when(!is_bound(description, body, arguments[0]))
        }
        D::BARRIER | D::BARRIER_BY_MEMORY_TYPE | D::BARRIER_BY_MEMORY_HANDLE | D::BARRIER_BY_NODE_RECORD_HANDLE => {
            F::REQUIRES_GROUP.when(Barrier::of(body, call).is_some_and(|barrier| barrier.needs_group))
        }
        _ if has_clamp(op) => {
            let clamp = arguments[arguments.len() - 1];
            let is_clamped = !body.is_undefined(clamp) && body.bits(clamp).is_none_or(|bits| bits << 33 != 0);
            offsets(6)
                | F::TILED_RESOURCES.when(is_clamped && is_new_validator)
                | F::SAMPLE_CMP_GRADIENT_OR_BIAS.when(matches!(op, D::SAMPLE_CMP_GRAD | D::SAMPLE_CMP_BIAS))
                | F::USES_DERIVATIVES.when(op.effect() == Effect::Gradient)
        }
        _ if (D::WRITE_SAMPLER_FEEDBACK..=D::WRITE_SAMPLER_FEEDBACK_GRAD).contains(&op) => F::SAMPLER_FEEDBACK,
        _ => F::WAVE_OPS.when(is_wave(op)) | F::USES_DERIVATIVES.when(op.effect() == Effect::Gradient),
    }
}

/// One of the handles that `handle` may be. Only libraries for offline linking merge handles.
fn through_merges(body: &Body<'_>, handle: Value) -> Value {
    const DEEPEST: usize = 64;
    let first_input = |&value: &Value| match body.op(value) {
        Op::Phi => body.operands(value).first().copied(),
        Op::Select => Some(body.operand(value, 1)),
        _ => None,
    };
    std::iter::successors(Some(handle), first_input).take(DEEPEST).last().unwrap_or(handle)
}

/// Whether the validator can trace `handle` to a declared UAV. If not, it takes it to come from the heap.
fn is_bound(description: &Description<'_>, body: &Body<'_>, handle: Value) -> bool {
    if body.dx_op(handle) != Some(DxOp::ANNOTATE_HANDLE) {
        return false;
    }
    let source = body.operand(handle, 0);
    match body.dx_op(source) {
        Some(DxOp::CREATE_HANDLE_FROM_BINDING) => true,
        Some(DxOp::CREATE_HANDLE_FOR_LIB) => description.resources.loaded_by(body, source).is_some(),
        _ => false,
    }
}

/// What a barrier asks of its shader.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Barrier {
    pub needs_group: bool,
    pub needs_node: bool,
    pub needs_reordering: bool,
    /// Whether the `barrier` of shader model 6.0 can say the same.
    pub has_old_form: bool,
}

impl Barrier {
    /// What `call` asks, if it is a barrier with constant arguments.
    pub fn of(body: &Body<'_>, call: Value) -> Option<Self> {
        const GLOBAL_UAV_FENCE: u64 = 2;
        let (uav, groupshared, node, all) = (1, 2, 4 | 8, 0xf);
        let (group_sync, group_scope, device_scope, reorder) = (1, 2, 4, 8);
        let argument = |index| body.bits(body.operand(call, index));
        let op = body.dx_op(call)?;
        let (memory, semantics) = match op {
            DxOp::BARRIER => return Some(Self { needs_group: argument(0)? != GLOBAL_UAV_FENCE, ..Self::default() }),
            DxOp::BARRIER_BY_MEMORY_TYPE => (argument(0)?, argument(1)?),
            DxOp::BARRIER_BY_MEMORY_HANDLE | DxOp::BARRIER_BY_NODE_RECORD_HANDLE => (0, argument(1)?),
            _ => return None,
        };
        // "All memory" means whichever kinds the stage has.
        let names = |kind| memory != all && memory & kind != 0;
        let does_something = memory & groupshared != 0
            || semantics & group_sync != 0
            || memory & uav != 0 && semantics & (group_scope | device_scope) != 0;
        let on_record = op == DxOp::BARRIER_BY_NODE_RECORD_HANDLE;
        Some(Self {
            needs_group: names(groupshared) || semantics & (group_sync | group_scope) != 0,
            needs_node: names(node) || on_record,
            needs_reordering: semantics & reorder != 0 && !on_record,
            has_old_form: does_something && semantics < reorder && !names(!(uav | groupshared)),
        })
    }
}
