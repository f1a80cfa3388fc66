//! What a whole module uses, and the flags that the validator derives from that.

use std::cell::LazyCell;

use super::usage::{Surveyor, Usage};
use super::{
    Description, Entry, GROUPSHARED, ResourceClass, ResourceShape, Semantic, ShaderFlags, SignatureKind, Stage,
};
use crate::Result;
use crate::ir::{GlobalId, GlobalKind, IdSet, Layout, Module, map_bodies};

/// What the functions of a module use. It holds until their code changes.
pub struct Survey<'a> {
    /// What the metadata says, if the module names a profile.
    pub description: Option<Description<'a>>,
    /// One for each of the module's bodies.
    pub(super) usages: &'a [Usage<'a>],
}

impl<'a> Survey<'a> {
    /// Surveys `module`. This declares its operations, so no pass can run afterwards.
    pub fn of(module: &mut Module<'a>) -> Result<Self> {
        Self::with(module, false)
    }

    /// [`Self::of`]. With `parallel`, the functions of a large module are shared out among threads.
    pub fn with(module: &mut Module<'a>, parallel: bool) -> Result<Self> {
        module.declare_dx_ops()?;
        let (description, parallel) = (Description::of(module), parallel && module.is_worth_threads());
        let mut bodies = std::mem::replace(&mut module.bodies, module.arena.list());
        let start = || Surveyor::new(module, description.as_ref());
        let usages = map_bodies(module.arena, &mut bodies, parallel, start, Surveyor::survey).leak();
        module.bodies = bodies;
        Ok(Self { description, usages })
    }

    /// The globals that some instruction mentions.
    pub(super) fn used_globals(&self, module: &Module<'a>) -> IdSet<'a, GlobalId> {
        let mut used = IdSet::new(module.arena, module.globals.len());
        self.usages.iter().flat_map(|usage| usage.globals).for_each(|&global| _ = used.insert(global));
        used
    }

    /// The flags that the module should declare: its own choices, and all that follows from its code.
    pub fn flags(&self, module: &Module<'a>) -> ShaderFlags {
        use ShaderFlags as F;
        let Some(description) = &self.description else { return F::empty() };
        let entries = description.entries_by_function(module);
        let functions = module.bodies.iter().zip(self.usages);
        let mut flags: F =
            functions.map(|(body, usage)| function_flags(module, description, entries[body.function], usage)).collect();
        if flags.contains(F::USES_DERIVATIVES) {
            flags |= F::DERIVATIVES_IN_MESH_STAGES
                .when(is_mesh_stage(description.stage) || self.has_mesh_derivatives(module));
        }
        flags -= F::USES_DERIVATIVES | F::REQUIRES_GROUP;
        // Validators 1.5 to 1.7 also set this flag for some subobjects. Those are not in the module, so they accept it
        // wherever it is declared.
        let lenient = F::RAYTRACING_1_1.when(((1, 5)..(1, 8)).contains(&description.validator));
        flags | binding_flags(description) | (description.flags - (F::DERIVED - lenient))
    }

    /// The flags that follow from declarations but are not checked, and that a new module should declare too.
    pub fn unchecked_flags(&self) -> ShaderFlags {
        let mut uavs =
            self.description.iter().flat_map(|description| description.resources.of_class(ResourceClass::Uav));
        ShaderFlags::ORDERED_VIEWS.when(uavs.any(|uav| uav.is_ordered))
    }

    /// Whether a library's mesh or amplification shader takes derivatives, in its own code or through a call.
    fn has_mesh_derivatives(&self, module: &Module<'a>) -> bool {
        let is_library = self.description.is_some_and(|description| description.is_library());
        is_library
            && self
                .requirements(module)
                .iter()
                .any(|required| required.flags.contains(ShaderFlags::DERIVATIVES_IN_MESH_STAGES))
    }
}

pub(super) fn is_mesh_stage(stage: Stage) -> bool {
    matches!(stage, Stage::Mesh | Stage::Amplification)
}

/// The flags of one function, without those of its callees, as the module's validator works them out.
pub(super) fn function_flags<'a>(
    module: &Module<'a>,
    description: &Description<'a>,
    entry: Option<&Entry<'a>>,
    usage: &Usage<'_>,
) -> ShaderFlags {
    use ShaderFlags as F;
    let (validator, declared) = (description.validator, description.flags);
    let mut flags = usage.flags | (declared & F::NATIVE_LOW_PRECISION);
    if let Some(entry) = entry {
        flags |= signature_flags(module, entry, validator < (1, 4));
        let counts = is_mesh_stage(entry.stage) && (validator >= (1, 8) || is_mesh_stage(description.stage));
        flags |= F::DERIVATIVES_IN_MESH_STAGES.when(counts && flags.contains(F::USES_DERIVATIVES));
    }
    if validator < (1, 8) {
        let mut uavs = description.resources.of_class(ResourceClass::Uav).iter();
        flags |= F::UAVS_DO_NOT_ALIAS.when(description.declares_uavs());
        flags |= F::WRITABLE_MSAA.when(uavs.any(|uav| uav.properties.shape.is_multisampled()));
        flags -= F::USES_DERIVATIVES | F::REQUIRES_GROUP;
    }
    // The validator infers `-res-may-alias` from the declared flags: there are some, and this one is not among them.
    let may_alias = description.dxil < (1, 7) || !declared.is_empty() && !declared.contains(F::UAVS_DO_NOT_ALIAS);
    // DXC sets this flag from release 1.9.2607 on. Earlier releases with the same validator version do not.
    let marks_feedback = validator >= (1, 9) && declared.contains(F::SAMPLER_FEEDBACK);
    flags
        - F::UAVS_DO_NOT_ALIAS.when(may_alias)
        - F::BARYCENTRICS.when(validator < (1, 6))
        - F::SAMPLER_FEEDBACK.when(!marks_feedback)
}

/// The flags that follow from system values. Validators before 1.4 `overlook_patch_inputs`: they set no flag when a
/// hull or domain shader reads a viewport or render-target index.
fn signature_flags<'a>(module: &Module<'a>, entry: &Entry<'a>, overlook_patch_inputs: bool) -> ShaderFlags {
    use ShaderFlags as F;
    let is_patch_stage = matches!(entry.stage, Stage::Hull | Stage::Domain);
    let flags_of = |side, semantic| match (side, semantic) {
        (_, Semantic::RENDER_TARGET_ARRAY_INDEX | Semantic::VIEWPORT_ARRAY_INDEX) => F::ARRAY_INDEX_FROM_ANY_STAGE
            .when(match side {
                SignatureKind::Input => entry.stage == Stage::Geometry || is_patch_stage && !overlook_patch_inputs,
                _ => entry.stage == Stage::Vertex || is_patch_stage,
            }),
        (_, Semantic::SHADING_RATE) => F::SHADING_RATE,
        (SignatureKind::Input, Semantic::BARYCENTRICS) => F::BARYCENTRICS,
        (SignatureKind::Output, Semantic::STENCIL_REF) => F::STENCIL_REF.when(entry.stage == Stage::Pixel),
        (SignatureKind::Output, Semantic::INNER_COVERAGE) => F::INNER_COVERAGE.when(entry.stage == Stage::Pixel),
        _ => F::empty(),
    };
    let of_side = |side| entry.signature(module, side).iter().map(move |element| flags_of(side, element.semantic));
    of_side(SignatureKind::Input).chain(of_side(SignatureKind::Output)).collect()
}

/// The flags that follow from the declared resources.
fn binding_flags(description: &Description<'_>) -> ShaderFlags {
    const FEW_UAVS: u64 = 8;
    let [srvs, uavs] = [ResourceClass::Srv, ResourceClass::Uav].map(|class| description.resources.of_class(class));
    let slots: u64 = uavs.iter().map(|uav| u64::from(uav.count)).sum();
    let counted = if description.validator < (1, 6) { uavs.len() as u64 } else { slots };
    let is_unusual_stage = match description.stage {
        Stage::Vertex | Stage::Hull | Stage::Domain | Stage::Geometry => true,
        Stage::Pixel | Stage::Compute => false,
        _ => description.validator < (1, 8),
    };
    let mut shapes = srvs.iter().chain(uavs).map(|resource| resource.properties.shape);
    ShaderFlags::MANY_UAVS.when(counted > FEW_UAVS)
        | ShaderFlags::UAVS_AT_EVERY_STAGE.when(slots > 0 && is_unusual_stage)
        | ShaderFlags::RAW_AND_STRUCTURED_BUFFERS
            .when(shapes.any(|shape| matches!(shape, ResourceShape::RAW_BUFFER | ResourceShape::STRUCTURED_BUFFER)))
}

/// The bytes of groupshared memory among `globals`. Most shaders have none, and need no layout.
pub(super) fn groupshared_bytes<'a>(
    module: &Module<'_>,
    layout: &LazyCell<Layout<'a>, impl FnOnce() -> Layout<'a>>,
    globals: impl Iterator<Item = GlobalId>,
) -> u32 {
    let shared = globals
        .map(|global| &module.globals[global])
        .filter(|global| global.kind != GlobalKind::Removed && module.types.space(global.pointer) == Some(GROUPSHARED));
    shared.fold(0, |bytes, global| bytes.wrapping_add(layout.size(global.ty) as u32))
}
