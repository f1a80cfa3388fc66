//! Shader flags, and the feature bits that repeat them in the `SFI0` and `RDAT` parts.

bitflags::bitflags! {
    /// What a shader needs and asks for, as its first entry point declares it.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct ShaderFlags: u64 {
        const DISABLE_OPTIMIZATIONS = 1;
        const DISABLE_MATH_REFACTORING = 1 << 1;
        const DOUBLES = 1 << 2;
        const EARLY_DEPTH_STENCIL = 1 << 3;
        const RAW_AND_STRUCTURED_BUFFERS = 1 << 4;
        const LOW_PRECISION = 1 << 5;
        const DOUBLE_EXTENSIONS = 1 << 6;
        const MSAD = 1 << 7;
        const ALL_RESOURCES_BOUND = 1 << 8;
        const ARRAY_INDEX_FROM_ANY_STAGE = 1 << 9;
        const INNER_COVERAGE = 1 << 10;
        const STENCIL_REF = 1 << 11;
        const TILED_RESOURCES = 1 << 12;
        const TYPED_UAV_LOAD_FORMATS = 1 << 13;
        const LEVEL_9_COMPARISON_FILTERING = 1 << 14;
        const MANY_UAVS = 1 << 15;
        const UAVS_AT_EVERY_STAGE = 1 << 16;
        const MODEL_4_COMPUTE_BUFFERS = 1 << 17;
        const ORDERED_VIEWS = 1 << 18;
        const WAVE_OPS = 1 << 19;
        const INT64 = 1 << 20;
        const VIEW_ID = 1 << 21;
        const BARYCENTRICS = 1 << 22;
        const NATIVE_LOW_PRECISION = 1 << 23;
        const SHADING_RATE = 1 << 24;
        const RAYTRACING_1_1 = 1 << 25;
        const SAMPLER_FEEDBACK = 1 << 26;
        const ATOMIC64_ON_TYPED = 1 << 27;
        const ATOMIC64_ON_GROUPSHARED = 1 << 28;
        const DERIVATIVES_IN_MESH_STAGES = 1 << 29;
        const RESOURCE_HEAP = 1 << 30;
        const SAMPLER_HEAP = 1 << 31;
        const ATOMIC64_ON_HEAP = 1 << 32;
        const UAVS_DO_NOT_ALIAS = 1 << 33;
        const ADVANCED_TEXTURE_OPS = 1 << 34;
        const WRITABLE_MSAA = 1 << 35;
        const SAMPLE_CMP_GRADIENT_OR_BIAS = 1 << 37;
        const EXTENDED_COMMAND_INFO = 1 << 38;
        const USES_DERIVATIVES = 1 << 39;
        const REQUIRES_GROUP = 1 << 40;
    }
}

/// Each flag with the position of its feature bit. Low precision has two, and is not here.
const FEATURES: [(ShaderFlags, u32); 32] = [
    (ShaderFlags::DOUBLES, 0),
    (ShaderFlags::MODEL_4_COMPUTE_BUFFERS, 1),
    (ShaderFlags::UAVS_AT_EVERY_STAGE, 2),
    (ShaderFlags::MANY_UAVS, 3),
    (ShaderFlags::DOUBLE_EXTENSIONS, 5),
    (ShaderFlags::MSAD, 6),
    (ShaderFlags::LEVEL_9_COMPARISON_FILTERING, 7),
    (ShaderFlags::TILED_RESOURCES, 8),
    (ShaderFlags::STENCIL_REF, 9),
    (ShaderFlags::INNER_COVERAGE, 10),
    (ShaderFlags::TYPED_UAV_LOAD_FORMATS, 11),
    (ShaderFlags::ORDERED_VIEWS, 12),
    (ShaderFlags::ARRAY_INDEX_FROM_ANY_STAGE, 13),
    (ShaderFlags::WAVE_OPS, 14),
    (ShaderFlags::INT64, 15),
    (ShaderFlags::VIEW_ID, 16),
    (ShaderFlags::BARYCENTRICS, 17),
    (ShaderFlags::SHADING_RATE, 19),
    (ShaderFlags::RAYTRACING_1_1, 20),
    (ShaderFlags::SAMPLER_FEEDBACK, 21),
    (ShaderFlags::ATOMIC64_ON_TYPED, 22),
    (ShaderFlags::ATOMIC64_ON_GROUPSHARED, 23),
    (ShaderFlags::DERIVATIVES_IN_MESH_STAGES, 24),
    (ShaderFlags::RESOURCE_HEAP, 25),
    (ShaderFlags::SAMPLER_HEAP, 26),
    (ShaderFlags::ATOMIC64_ON_HEAP, 28),
    (ShaderFlags::ADVANCED_TEXTURE_OPS, 29),
    (ShaderFlags::WRITABLE_MSAA, 30),
    (ShaderFlags::SAMPLE_CMP_GRADIENT_OR_BIAS, 31),
    (ShaderFlags::EXTENDED_COMMAND_INFO, 32),
    (ShaderFlags::USES_DERIVATIVES, 40),
    (ShaderFlags::REQUIRES_GROUP, 41),
];
const MIN_PRECISION_FEATURE: u32 = 4;
const NATIVE_LOW_PRECISION_FEATURE: u32 = 18;

impl ShaderFlags {
    /// The flags that the validator works out for itself, and wants declared exactly so. The others are choices.
    pub const DERIVED: Self = Self::all().difference(
        Self::DISABLE_OPTIMIZATIONS
            .union(Self::DISABLE_MATH_REFACTORING)
            .union(Self::EARLY_DEPTH_STENCIL)
            .union(Self::ALL_RESOURCES_BOUND)
            .union(Self::LEVEL_9_COMPARISON_FILTERING)
            .union(Self::ORDERED_VIEWS)
            .union(Self::NATIVE_LOW_PRECISION),
    );

    /// The feature bits that these flags amount to.
    pub fn features(self) -> u64 {
        let is_native = self.contains(Self::NATIVE_LOW_PRECISION);
        let low_precision =
            (Self::LOW_PRECISION, if is_native { NATIVE_LOW_PRECISION_FEATURE } else { MIN_PRECISION_FEATURE });
        FEATURES
            .into_iter()
            .chain([low_precision])
            .fold(0, |bits, (flag, at)| bits | u64::from(self.contains(flag)) << at)
    }

    /// These flags if `condition` holds, else none.
    #[inline]
    pub(super) fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::empty() }
    }
}
