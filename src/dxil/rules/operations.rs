//! The rules for calls of DXIL's operations, and the table that says which apply to each.

use std::sync::LazyLock;

use super::handles::ResourceUse;
use super::signatures::{needs_entry, side_of};
use super::{Checker, Rule};
use crate::dxil::Stage;
use crate::ir::{DxInfo, DxOp, GlobalId, Op, Type, TypeId, Value};

/// What there is to check in a call of one operation. In each mask, bit `n` stands for argument `n`.
#[derive(Clone, Copy, Default)]
struct Checks {
    /// The arguments that must be constants.
    immediates: u32,
    /// The arguments that must not be `undef`.
    defined: u32,
    /// The handles that must lead to a resource.
    handles: u32,
    /// What it does with the resource that is its first argument.
    resource: Option<ResourceUse>,
    /// Whether it reads or writes the inputs and outputs of an entry point.
    needs_entry: bool,
    /// Whether any of the above applies, or a rule of its own.
    has_rules: bool,
}

static CHECKS: LazyLock<[Checks; DxOp::COUNT]> =
    LazyLock::new(|| std::array::from_fn(|code| DxOp::from_code(code as u64).map(Checks::of).unwrap_or_default()));

impl Checks {
    fn of(op: DxOp) -> Self {
        use DxOp as D;
        let info = op.info();
        let arguments =
            |wanted| (0..).zip(info.letters().skip(1)).fold(0, |mask, (n, it)| mask | u32::from(it == wanted) << n);
        let is_annotation = matches!(op, D::ANNOTATE_HANDLE | D::ANNOTATE_NODE_HANDLE | D::ANNOTATE_NODE_RECORD_HANDLE);
        let defined = match op {
            _ if is_annotation => 0,
            D::HIT_OBJECT_MAKE_MISS | D::HIT_OBJECT_INVOKE => 0b11,
            D::HIT_OBJECT_SET_SHADER_TABLE_INDEX | D::HIT_OBJECT_LOAD_LOCAL_ROOT_TABLE_CONSTANT => 0b11,
            D::MAYBE_REORDER_THREAD => 0b101,
            D::HIT_OBJECT_TRACE_RAY | D::HIT_OBJECT_FROM_RAY_QUERY | D::HIT_OBJECT_FROM_RAY_QUERY_WITH_ATTRS => {
                (1 << (info.letters().count() - 1)) - 1
            }
            D::RAW_BUFFER_VECTOR_STORE => 0b1000,
            // Node handles and hit objects.
            _ => arguments(b'x'),
        };
        let handles = if is_annotation { 0 } else { arguments(b'H') };
        let has_own_rule = matches!(op, D::LOG | D::ASIN | D::ACOS | D::CHECK_ACCESS_FULLY_MAPPED)
            || matches!(op, D::SET_MESH_OUTPUT_COUNTS | D::GET_MESH_PAYLOAD | D::DISPATCH_MESH)
            || (D::DERIV_COARSE_X..=D::DERIV_FINE_Y).contains(&op);
        let (immediates, needs_entry) = (info.immediates, needs_entry(op));
        let has_rules = has_own_rule || needs_entry || immediates | defined | handles != 0;
        Self { immediates, defined, handles, resource: ResourceUse::of(op), needs_entry, has_rules }
    }
}

/// The arguments that `mask` names.
#[inline]
fn selected(arguments: &[Value], mut mask: u32) -> impl Iterator<Item = Value> {
    std::iter::from_fn(move || {
        let index = std::num::NonZero::new(mask)?.trailing_zeros();
        mask &= mask - 1;
        Some(arguments[index as usize])
    })
}

/// The calls that the rules for control flow ask about.
#[derive(Default)]
pub(super) struct Found {
    pub mesh_counts: Option<Value>,
    pub dispatch_mesh: Option<Value>,
    mesh_payload: Option<Value>,
    pub completes_records: bool,
}

impl Checker<'_, '_> {
    pub(super) fn check_operations(&mut self) -> Found {
        let (body, table) = (self.body, &*CHECKS);
        let (mut found, mut stored) = (Found::default(), self.no_stores());
        // Calls of one operation through one declaration have the same types. This is a direct-mapped cache of those
        // whose form has been checked.
        let mut checked = [(DxOp::TEMP_REG_LOAD, GlobalId::NONE); 128];
        for call in body.rows_of(Op::Dx) {
            let dx = body.row(call).dx_call();
            let slot = &mut checked[dx.declaration.0.wrapping_mul(13).wrapping_add(dx.op.code()) as usize % 128];
            if *slot != (dx.op, dx.declaration) || dx.declaration == GlobalId::NONE {
                *slot = (dx.op, dx.declaration);
                self.check_form(call, dx.op);
            }
            let checks = &table[dx.op.code() as usize];
            if checks.has_rules {
                self.check_arguments(call, checks);
                self.check_own_rule(call, dx.op, &mut found);
                if checks.needs_entry {
                    self.check_signature_access(call, side_of(dx.op), &mut stored);
                }
            }
        }
        self.check_outputs_are_written(&stored);
        found
    }

    /// Checks that the profile has the operation, and the operation the overload.
    fn check_form(&mut self, call: Value, op: DxOp) {
        use DxOp as D;
        let (context, body, info) = (self.context, self.body, op.info());
        let is_in_stage = self.stage == Stage::Library || info.stages.contains(self.stage.as_set());
        let is_in_profile = match op {
            D::CREATE_HANDLE => context.profile != Stage::Library || context.is_fragment,
            D::CREATE_HANDLE_FOR_LIB => context.profile == Stage::Library,
            _ => true,
        };
        self.require(Rule::Profile, call, is_in_stage && is_in_profile && context.model >= (6, info.model.into()));

        let types = std::iter::once(&call).chain(body.operands(call)).map(|&value| body.ty(value));
        let overload = info.overload(&context.module.types, types);
        let is_listed = |letter| DxInfo::type_of_letter(letter) == Some(overload);
        let since = match (op, overload) {
            (D::RAW_BUFFER_LOAD | D::RAW_BUFFER_STORE, TypeId::I64 | TypeId::F64) => 3,
            (D::ATOMIC_BIN_OP | D::ATOMIC_COMPARE_EXCHANGE, TypeId::I64) => 6,
            (D::IS_NAN | D::IS_INF | D::IS_FINITE | D::IS_NORMAL, TypeId::F16) if context.validator >= (1, 9) => 9,
            _ => 0,
        };
        let has_overload = overload.scalar().is_none() || info.overloads.bytes().any(is_listed);
        self.require(Rule::Overload, call, has_overload && context.model >= (6, since));
    }

    #[inline]
    fn check_arguments(&mut self, call: Value, checks: &Checks) {
        let (context, body) = (self.context, self.body);
        let arguments = body.operands(call);
        self.require(Rule::Immediate, call, selected(arguments, checks.immediates).all(|it| body.is_constant(it)));
        for argument in selected(arguments, checks.defined) {
            let is_null_handle = body.op(argument) == Op::Zero
                && context.types.dxil_name(body.ty(argument)).is_some_and(|name| name.starts_with(b"Node"));
            self.require(Rule::UndefOperand, call, !body.is_undefined(argument) && !is_null_handle);
        }
        let mut resource_use = checks.resource;
        for handle in selected(arguments, checks.handles) {
            match (context.limits.resources.traced(body, handle), resource_use.take()) {
                (Some(resource), Some(resource_use)) => self.check_resource_use(call, resource_use, resource),
                (Some(_), None) => {}
                // A fragment declares no resources.
                (None, _) => {
                    let is_merged = matches!(body.op(handle), Op::Phi | Op::Select);
                    self.require(Rule::Handle, call, context.is_fragment && !is_merged);
                }
            }
        }
        if let Some((_, rule)) = context.limits.refused_argument(body, call) {
            self.report(rule, call);
        }
    }

    #[inline]
    fn check_own_rule(&mut self, call: Value, op: DxOp, found: &mut Found) {
        use DxOp as D;
        let (context, body) = (self.context, self.body);
        match op {
            D::CHECK_ACCESS_FULLY_MAPPED => self.require(Rule::Status, call, self.is_status(body.operand(call, 0))),
            D::CREATE_HANDLE if !context.is_fragment => {
                let is_constant = body.op(body.operand(call, 2)) == Op::Scalar;
                let range = context.limits.resources.created_by(body, call);
                self.require(Rule::HandleIndex, call, range.is_some_and(|range| range.is_array || is_constant));
            }
            D::SET_MESH_OUTPUT_COUNTS => {
                self.require(Rule::MeshCounts, call, found.mesh_counts.replace(call).is_none())
            }
            D::GET_MESH_PAYLOAD => self.require(Rule::MeshPayload, call, found.mesh_payload.replace(call).is_none()),
            D::DISPATCH_MESH => self.require(Rule::DispatchMesh, call, found.dispatch_mesh.replace(call).is_none()),
            D::OUTPUT_COMPLETE => found.completes_records = true,
            _ => {}
        }
    }

    /// Whether `value` is the last member of what a load or sample gave.
    fn is_status(&self, value: Value) -> bool {
        let body = self.body;
        body.op(value) == Op::ExtractValue
            && matches!(
                self.context.module.types[body.ty(body.operand(value, 0))],
                Type::Struct { name: Some(name), fields, .. }
                    if name.starts_with(b"dx.types.ResRet") && body.path(value)[0] as usize + 1 == fields.len()
            )
    }
}
