//! The DXIL operations of shader models 6.0 to 6.9. The facts are those of the DXIL specification.
//!
//! Each row: opcode, name, class, signature, overloads, effect, declared attribute, first minor model, stages. Then,
//! where they apply: `= NAME` for the [`Math`] that it is; `+ exact` if it is none, but every GPU gives the same bits;
//! and in brackets the names of its first operands, for those that passes take apart.
//!
//! A signature is the result, a colon, and the arguments after the opcode; `!` marks one that must stay a constant.
//!
//! | Letter | Type |
//! |---|---|
//! | `v` `1` `8` `w` `i` `l` `h` `f` `d` | `void` `i1` `i8` `i16` `i32` `i64` `half` `float` `double` |
//! | `o`, `e` | the overload, and its element if it is a vector |
//! | `b`, `n` | `i1` and `i32`, or a vector of them if the overload is one |
//! | `R`, `C`, `V` | the overload's `ResRet`, `CBufRet` and four-member struct |
//! | `H` `D` `P` `T` `K` `S` `F` | `Handle` `Dimensions` `SamplePos` `twoi32` `i32c` `splitdouble` `fouri32` |
//! | `x` | some other struct or pointer |
//!
//! Among the overloads, `u` is a pointer to a user's struct, `o` a resource struct, and `<` starts the vector lanes.

use super::{Declared, DxInfo, DxOp, Effect, Operand, Stages};
use crate::ir::Math;

macro_rules! operations {
    ($($code:literal $name:ident $class:literal $signature:literal $overloads:literal
       $effect:ident $declared:ident $model:literal $stages:ident
       $(= $math:ident)? $(+ $exact:ident)? $([$($operand:ident)*])?;)*) => {
        #[allow(dead_code, reason = "every operation has its name, used or not")]
        impl DxOp {
            $(#[doc = concat!("`dx.op.", $class, "` with opcode ", $code)] pub const $name: Self = Self($code);)*

            /// The arithmetic that this is, if LLVM has it too or rules work on it.
            #[inline(always)]
            pub fn math(self) -> Option<Math> {
                match self {
                    $($(Self::$name => Some(Math::$math),)?)*
                    _ => None,
                }
            }
        }

        pub(super) static TABLE: [Option<DxInfo>; DxOp::COUNT] = {
            let mut table = [None; DxOp::COUNT];
            $(table[$code] = Some(DxInfo {
                name: stringify!($name),
                class: $class,
                signature: $signature,
                overloads: $overloads,
                immediates: immediates_of($signature),
                takes_addresses: has_letter($signature, b'x') || has_letter($overloads, b'u'),
                effect: Effect::$effect,
                declared: Declared::$declared,
                model: $model,
                stages: Stages::$stages,
                is_exact: !stringify!($($exact)?).is_empty(),
                operands: &[$($(Operand::$operand),*)?],
            });)*
            table
        };
    };
}

const fn has_letter(text: &str, letter: u8) -> bool {
    let mut at = 0;
    while at < text.len() && text.as_bytes()[at] != letter {
        at += 1;
    }
    at < text.len()
}

const fn immediates_of(signature: &str) -> u32 {
    let (letters, mut at, mut arguments, mut immediates) = (signature.as_bytes(), 2, 0, 0);
    while at < letters.len() {
        if letters[at] == b'!' {
            immediates |= 1 << (arguments - 1);
        } else {
            arguments += 1;
        }
        at += 1;
    }
    immediates
}

operations! {
    0 TEMP_REG_LOAD "tempRegLoad" "o:i!" "hfwi" Reads ReadOnly 0 ALL [Index];
    1 TEMP_REG_STORE "tempRegStore" "v:i!o" "hfwi" Writes Plain 0 ALL [Index Value];
    2 MIN_PREC_X_REG_LOAD "minPrecXRegLoad" "o:xi8!" "hw" Reads ReadOnly 0 ALL;
    3 MIN_PREC_X_REG_STORE "minPrecXRegStore" "v:xi8!o" "hw" Writes Plain 0 ALL;
    4 LOAD_INPUT "loadInput" "o:i!i8!i" "hfwi" Pure ReadNone 0 ALL [Element Row Column Vertex];
    5 STORE_OUTPUT "storeOutput" "v:i!i8!o" "hfwi" Output Plain 0 ALL [Element Row Column Value];
    6 FABS "unary" "o:o" "hfd<hfd" Pure ReadNone 0 ALL = FAbs;
    7 SATURATE "unary" "o:o" "hfd<hfd" Pure ReadNone 0 ALL = Saturate;
    8 IS_NAN "isSpecialFloat" "b:o" "hf<hf" Pure ReadNone 0 ALL + exact;
    9 IS_INF "isSpecialFloat" "b:o" "hf<hf" Pure ReadNone 0 ALL + exact;
    10 IS_FINITE "isSpecialFloat" "b:o" "hf<hf" Pure ReadNone 0 ALL + exact;
    11 IS_NORMAL "isSpecialFloat" "b:o" "hf<hf" Pure ReadNone 0 ALL + exact;
    12 COS "unary" "o:o" "hf<hf" Pure ReadNone 0 ALL = Cos;
    13 SIN "unary" "o:o" "hf<hf" Pure ReadNone 0 ALL = Sin;
    14 TAN "unary" "o:o" "hf<hf" Pure ReadNone 0 ALL = Tan;
    15 ACOS "unary" "o:o" "hf<hf" Pure ReadNone 0 ALL = Acos;
    16 ASIN "unary" "o:o" "hf<hf" Pure ReadNone 0 ALL = Asin;
    17 ATAN "unary" "o:o" "hf<hf" Pure ReadNone 0 ALL = Atan;
    18 HCOS "unary" "o:o" "hf<hf" Pure ReadNone 0 ALL = Cosh;
    19 HSIN "unary" "o:o" "hf<hf" Pure ReadNone 0 ALL = Sinh;
    20 HTAN "unary" "o:o" "hf<hf" Pure ReadNone 0 ALL = Tanh;
    21 EXP "unary" "o:o" "hf<hf" Pure ReadNone 0 ALL = Exp2;
    22 FRC "unary" "o:o" "hf<hf" Pure ReadNone 0 ALL;
    23 LOG "unary" "o:o" "hf<hf" Pure ReadNone 0 ALL = Log2;
    24 SQRT "unary" "o:o" "hf<hf" Pure ReadNone 0 ALL = Sqrt;
    25 RSQRT "unary" "o:o" "hf<hf" Pure ReadNone 0 ALL;
    26 ROUND_NEAREST "unary" "o:o" "hf<hf" Pure ReadNone 0 ALL = RoundEven;
    27 ROUND_DOWN "unary" "o:o" "hf<hf" Pure ReadNone 0 ALL = Floor;
    28 ROUND_UP "unary" "o:o" "hf<hf" Pure ReadNone 0 ALL = Ceil;
    29 ROUND_TOWARD_ZERO "unary" "o:o" "hf<hf" Pure ReadNone 0 ALL = Trunc;
    30 BFREV "unary" "o:o" "wil<wil" Pure ReadNone 0 ALL = BitReverse;
    31 COUNTBITS "unaryBits" "n:o" "wil<wil" Pure ReadNone 0 ALL = CountOnes;
    32 FIRSTBIT_LO "unaryBits" "n:o" "wil<wil" Pure ReadNone 0 ALL + exact;
    33 FIRSTBIT_HI "unaryBits" "n:o" "wil<wil" Pure ReadNone 0 ALL + exact;
    34 FIRSTBIT_SIGNED_HI "unaryBits" "n:o" "wil<wil" Pure ReadNone 0 ALL + exact;
    35 FMAX "binary" "o:oo" "hfd<hfd" Pure ReadNone 0 ALL = MaxNum;
    36 FMIN "binary" "o:oo" "hfd<hfd" Pure ReadNone 0 ALL = MinNum;
    37 IMAX "binary" "o:oo" "wil<wil" Pure ReadNone 0 ALL = SMax;
    38 IMIN "binary" "o:oo" "wil<wil" Pure ReadNone 0 ALL = SMin;
    39 UMAX "binary" "o:oo" "wil<wil" Pure ReadNone 0 ALL = UMax;
    40 UMIN "binary" "o:oo" "wil<wil" Pure ReadNone 0 ALL = UMin;
    41 IMUL "binaryWithTwoOuts" "T:oo" "i" Pure ReadNone 0 ALL + exact;
    42 UMUL "binaryWithTwoOuts" "T:oo" "i" Pure ReadNone 0 ALL + exact;
    43 UDIV "binaryWithTwoOuts" "T:oo" "i" Pure ReadNone 0 ALL + exact;
    44 UADDC "binaryWithCarryOrBorrow" "K:oo" "i" Pure ReadNone 0 ALL + exact;
    45 USUBB "binaryWithCarryOrBorrow" "K:oo" "i" Pure ReadNone 0 ALL + exact;
    46 FMAD "tertiary" "o:ooo" "hfd<hfd" Pure ReadNone 0 ALL = FMulAdd;
    47 FMA "tertiary" "o:ooo" "d<d" Pure ReadNone 0 ALL = Fma;
    48 IMAD "tertiary" "o:ooo" "wil<wil" Pure ReadNone 0 ALL = MulAdd;
    49 UMAD "tertiary" "o:ooo" "wil<wil" Pure ReadNone 0 ALL = MulAdd;
    50 MSAD "tertiary" "o:ooo" "i" Pure ReadNone 0 ALL + exact;
    51 IBFE "tertiary" "o:ooo" "i" Pure ReadNone 0 ALL + exact [Width Offset Value];
    52 UBFE "tertiary" "o:ooo" "i" Pure ReadNone 0 ALL + exact [Width Offset Value];
    53 BFI "quaternary" "o:oooo" "i" Pure ReadNone 0 ALL + exact;
    54 DOT2 "dot2" "o:oooo" "hf" Pure ReadNone 0 ALL;
    55 DOT3 "dot3" "o:oooooo" "hf" Pure ReadNone 0 ALL;
    56 DOT4 "dot4" "o:oooooooo" "hf" Pure ReadNone 0 ALL;
    57 CREATE_HANDLE "createHandle" "H:8!i!i1!" "" Pure ReadOnly 0 ALL [Class Range Index NonUniform];
    58 CBUFFER_LOAD "cbufferLoad" "o:Hii!" "hfd8wil" Pure ReadOnly 0 ALL [Handle Offset Alignment];
    59 CBUFFER_LOAD_LEGACY "cbufferLoadLegacy" "C:Hi" "hfdwil" Pure ReadOnly 0 ALL [Handle Row];
    60 SAMPLE "sample" "R:HHffffiiif" "hfwi" Gradient ReadOnly 0 QUADS;
    61 SAMPLE_BIAS "sampleBias" "R:HHffffiiiff" "hfwi" Gradient ReadOnly 0 QUADS;
    62 SAMPLE_LEVEL "sampleLevel" "R:HHffffiiif" "hfwi" Pure ReadOnly 0 ALL;
    63 SAMPLE_GRAD "sampleGrad" "R:HHffffiiifffffff" "hfwi" Pure ReadOnly 0 ALL;
    64 SAMPLE_CMP "sampleCmp" "R:HHffffiiiff" "hf" Gradient ReadOnly 0 QUADS;
    65 SAMPLE_CMP_LEVEL_ZERO "sampleCmpLevelZero" "R:HHffffiiif" "hf" Pure ReadOnly 0 ALL;
    66 TEXTURE_LOAD "textureLoad" "R:Hiiiiiii" "hfwi" Resource ReadOnly 0 ALL [Handle];
    67 TEXTURE_STORE "textureStore" "v:Hiiioooo8!" "hfwi" Writes Plain 0 ALL;
    68 BUFFER_LOAD "bufferLoad" "R:Hii" "hfwi" Resource ReadOnly 0 ALL [Handle Index Offset];
    69 BUFFER_STORE "bufferStore" "v:Hiioooo8!" "hfwi" Writes Plain 0 ALL
        [Handle Index Offset Value Value Value Value Mask];
    70 BUFFER_UPDATE_COUNTER "bufferUpdateCounter" "i:H8!" "" Writes Plain 0 ALL;
    71 CHECK_ACCESS_FULLY_MAPPED "checkAccessFullyMapped" "1:o" "i" Pure ReadOnly 0 ALL;
    72 GET_DIMENSIONS "getDimensions" "D:Hi" "" Pure ReadOnly 0 ALL;
    73 TEXTURE_GATHER "textureGather" "R:HHffffiii!" "hfwi" Pure ReadOnly 0 ALL;
    74 TEXTURE_GATHER_CMP "textureGatherCmp" "R:HHffffiii!f" "hfwi" Pure ReadOnly 0 ALL;
    75 TEXTURE_2D_MS_GET_SAMPLE_POSITION "texture2DMSGetSamplePosition" "P:Hi" "" Pure ReadOnly 0 ALL;
    76 RENDER_TARGET_GET_SAMPLE_POSITION "renderTargetGetSamplePosition" "P:i" "" Pure ReadOnly 0 PIXEL;
    77 RENDER_TARGET_GET_SAMPLE_COUNT "renderTargetGetSampleCount" "i:" "" Pure ReadOnly 0 PIXEL;
    78 ATOMIC_BIN_OP "atomicBinOp" "o:Hi!iiio" "li" Writes Plain 0 ALL;
    79 ATOMIC_COMPARE_EXCHANGE "atomicCompareExchange" "o:Hiiioo" "li" Writes Plain 0 ALL;
    80 BARRIER "barrier" "v:i!" "" Sync NoDuplicate 0 ALL;
    81 CALCULATE_LOD "calculateLOD" "f:HHooo1!" "f" Gradient ReadOnly 0 QUADS;
    82 DISCARD "discard" "v:1" "" Writes Plain 0 PIXEL;
    83 DERIV_COARSE_X "unary" "o:o" "hf<hf" Gradient ReadNone 0 QUADS;
    84 DERIV_COARSE_Y "unary" "o:o" "hf<hf" Gradient ReadNone 0 QUADS;
    85 DERIV_FINE_X "unary" "o:o" "hf<hf" Gradient ReadNone 0 QUADS;
    86 DERIV_FINE_Y "unary" "o:o" "hf<hf" Gradient ReadNone 0 QUADS;
    87 EVAL_SNAPPED "evalSnapped" "o:i!i8!ii" "hf" Pure ReadNone 0 PIXEL;
    88 EVAL_SAMPLE_INDEX "evalSampleIndex" "o:i!i8!i" "hf" Pure ReadNone 0 PIXEL;
    89 EVAL_CENTROID "evalCentroid" "o:i!i8!" "hf" Pure ReadNone 0 PIXEL;
    90 SAMPLE_INDEX "sampleIndex" "o:" "i" Pure ReadNone 0 PIXEL;
    91 COVERAGE "coverage" "o:" "i" Pure ReadNone 0 PIXEL;
    92 INNER_COVERAGE "innerCoverage" "o:" "i" Pure ReadNone 0 PIXEL;
    93 THREAD_ID "threadId" "o:i!" "i" Pure ReadNone 0 GROUPS;
    94 GROUP_ID "groupId" "o:i!" "i" Pure ReadNone 0 GROUPS;
    95 THREAD_ID_IN_GROUP "threadIdInGroup" "o:i!" "i" Pure ReadNone 0 GROUPS [Column];
    96 FLATTENED_THREAD_ID_IN_GROUP "flattenedThreadIdInGroup" "o:" "i" Pure ReadNone 0 GROUPS;
    97 EMIT_STREAM "emitStream" "v:8!" "" Writes Plain 0 GEOMETRY;
    98 CUT_STREAM "cutStream" "v:8!" "" Writes Plain 0 GEOMETRY;
    99 EMIT_THEN_CUT_STREAM "emitThenCutStream" "v:8!" "" Writes Plain 0 GEOMETRY;
    100 GS_INSTANCE_ID "gsInstanceID" "o:" "i" Pure ReadNone 0 GEOMETRY;
    101 MAKE_DOUBLE "makeDouble" "o:ii" "d" Pure ReadNone 0 ALL + exact;
    102 SPLIT_DOUBLE "splitDouble" "S:o" "d" Pure ReadNone 0 ALL + exact;
    103 LOAD_OUTPUT_CONTROL_POINT "loadOutputControlPoint" "o:i!i8!i" "hfwi" Pure ReadNone 0 PATCHES;
    104 LOAD_PATCH_CONSTANT "loadPatchConstant" "o:i!i8!" "hfwi" Reads ReadNone 0 PATCHES;
    105 DOMAIN_LOCATION "domainLocation" "o:8!" "f" Pure ReadNone 0 DOMAIN;
    106 STORE_PATCH_CONSTANT "storePatchConstant" "v:i!i8!o" "hfwi" Writes Plain 0 HULL [Element Row Column Value];
    107 OUTPUT_CONTROL_POINT_ID "outputControlPointID" "o:" "i" Pure ReadNone 0 HULL;
    108 PRIMITIVE_ID "primitiveID" "o:" "i" Pure ReadNone 0 PRIMITIVES;
    109 CYCLE_COUNTER_LEGACY "cycleCounterLegacy" "T:" "" Writes Plain 0 ALL;
    110 WAVE_IS_FIRST_LANE "waveIsFirstLane" "1:" "" Wave Plain 0 ALL;
    111 WAVE_GET_LANE_INDEX "waveGetLaneIndex" "i:" "" Reads ReadOnly 0 ALL;
    112 WAVE_GET_LANE_COUNT "waveGetLaneCount" "i:" "" Pure ReadNone 0 ALL;
    113 WAVE_ANY_TRUE "waveAnyTrue" "1:1" "" Wave Plain 0 ALL;
    114 WAVE_ALL_TRUE "waveAllTrue" "1:1" "" Wave Plain 0 ALL;
    115 WAVE_ACTIVE_ALL_EQUAL "waveActiveAllEqual" "b:o" "hfd18wil<hfd18wil" Wave Plain 0 ALL;
    116 WAVE_ACTIVE_BALLOT "waveActiveBallot" "F:1" "" Wave Plain 0 ALL;
    117 WAVE_READ_LANE_AT "waveReadLaneAt" "o:oi" "hfd18wil<hfd18wil" Wave Plain 0 ALL;
    118 WAVE_READ_LANE_FIRST "waveReadLaneFirst" "o:o" "hfd18wil<hfd18wil" Wave Plain 0 ALL;
    119 WAVE_ACTIVE_OP "waveActiveOp" "o:o8!8!" "hfd18wil<hfd18wil" Wave Plain 0 ALL;
    120 WAVE_ACTIVE_BIT "waveActiveBit" "o:o8!" "8wil<8wil" Wave Plain 0 ALL;
    121 WAVE_PREFIX_OP "wavePrefixOp" "o:o8!8!" "hfd8wil<hfd8wil" Wave Plain 0 ALL;
    122 QUAD_READ_LANE_AT "quadReadLaneAt" "o:oi" "hfd18wil<hfd18wil" Wave Plain 0 QUADS;
    123 QUAD_OP "quadOp" "o:o8!" "hfd8wil<hfd8wil" Wave Plain 0 QUADS;
    124 BITCAST_I16_TO_F16 "bitcastI16toF16" "h:w" "" Pure ReadNone 0 ALL;
    125 BITCAST_F16_TO_I16 "bitcastF16toI16" "w:h" "" Pure ReadNone 0 ALL;
    126 BITCAST_I32_TO_F32 "bitcastI32toF32" "f:i" "" Pure ReadNone 0 ALL;
    127 BITCAST_F32_TO_I32 "bitcastF32toI32" "i:f" "" Pure ReadNone 0 ALL;
    128 BITCAST_I64_TO_F64 "bitcastI64toF64" "d:l" "" Pure ReadNone 0 ALL;
    129 BITCAST_F64_TO_I64 "bitcastF64toI64" "l:d" "" Pure ReadNone 0 ALL;
    130 LEGACY_F32_TO_F16 "legacyF32ToF16" "i:f" "" Pure ReadNone 0 ALL + exact;
    131 LEGACY_F16_TO_F32 "legacyF16ToF32" "f:i" "" Pure ReadNone 0 ALL + exact;
    132 LEGACY_DOUBLE_TO_FLOAT "legacyDoubleToFloat" "f:d" "" Pure ReadNone 0 ALL;
    133 LEGACY_DOUBLE_TO_SINT32 "legacyDoubleToSInt32" "i:d" "" Pure ReadNone 0 ALL;
    134 LEGACY_DOUBLE_TO_UINT32 "legacyDoubleToUInt32" "i:d" "" Pure ReadNone 0 ALL;
    135 WAVE_ALL_BIT_COUNT "waveAllOp" "i:1" "" Wave Plain 0 ALL;
    136 WAVE_PREFIX_BIT_COUNT "wavePrefixOp" "i:1" "" Wave Plain 0 ALL;
    137 ATTRIBUTE_AT_VERTEX "attributeAtVertex" "o:i!i8!8!" "hfiw" Pure ReadNone 1 PIXEL;
    138 VIEW_ID "viewID" "o:" "i" Pure ReadNone 1 VIEWS;
    139 RAW_BUFFER_LOAD "rawBufferLoad" "R:Hii8!i!" "hfwidl" Resource ReadOnly 2 ALL
        [Handle Index Offset Mask Alignment];
    140 RAW_BUFFER_STORE "rawBufferStore" "v:Hiioooo8!i!" "hfwidl" Writes Plain 2 ALL
        [Handle Index Offset Value Value Value Value Mask Alignment];
    141 INSTANCE_ID "instanceID" "o:" "i" Pure ReadNone 3 HITS;
    142 INSTANCE_INDEX "instanceIndex" "o:" "i" Pure ReadNone 3 HITS;
    143 HIT_KIND "hitKind" "o:" "i" Pure ReadNone 3 HITS;
    144 RAY_FLAGS "rayFlags" "o:" "i" Pure ReadNone 3 RAYS;
    145 DISPATCH_RAYS_INDEX "dispatchRaysIndex" "o:8!" "i" Pure ReadNone 3 RAY_STAGES;
    146 DISPATCH_RAYS_DIMENSIONS "dispatchRaysDimensions" "o:8!" "i" Pure ReadNone 3 RAY_STAGES;
    147 WORLD_RAY_ORIGIN "worldRayOrigin" "o:8!" "f" Pure ReadNone 3 RAYS;
    148 WORLD_RAY_DIRECTION "worldRayDirection" "o:8!" "f" Pure ReadNone 3 RAYS;
    149 OBJECT_RAY_ORIGIN "objectRayOrigin" "o:8!" "f" Pure ReadNone 3 HITS;
    150 OBJECT_RAY_DIRECTION "objectRayDirection" "o:8!" "f" Pure ReadNone 3 HITS;
    151 OBJECT_TO_WORLD "objectToWorld" "o:i8!" "f" Pure ReadNone 3 HITS;
    152 WORLD_TO_OBJECT "worldToObject" "o:i8!" "f" Pure ReadNone 3 HITS;
    153 RAY_T_MIN "rayTMin" "o:" "f" Pure ReadNone 3 RAYS;
    154 RAY_T_CURRENT "rayTCurrent" "o:" "f" Reads ReadOnly 3 RAYS;
    155 IGNORE_HIT "ignoreHit" "v:" "" Exit NoReturn 3 ANY_HIT;
    156 ACCEPT_HIT_AND_END_SEARCH "acceptHitAndEndSearch" "v:" "" Exit NoReturn 3 ANY_HIT;
    157 TRACE_RAY "traceRay" "v:Hiiiiiffffffffo" "u" Writes Plain 3 TRACERS;
    158 REPORT_HIT "reportHit" "1:fio" "u" Writes Plain 3 INTERSECTORS;
    159 CALL_SHADER "callShader" "v:io" "u" Writes Plain 3 CALLERS;
    160 CREATE_HANDLE_FOR_LIB "createHandleForLib" "H:o" "o" Pure ReadOnly 3 ALL;
    161 PRIMITIVE_INDEX "primitiveIndex" "o:" "i" Pure ReadNone 3 HITS;
    162 DOT2_ADD_HALF "dot2AddHalf" "o:ohhhh" "f" Pure ReadNone 4 ALL;
    163 DOT4_ADD_I8_PACKED "dot4AddPacked" "o:oii" "i" Pure ReadNone 4 ALL + exact;
    164 DOT4_ADD_U8_PACKED "dot4AddPacked" "o:oii" "i" Pure ReadNone 4 ALL + exact;
    165 WAVE_MATCH "waveMatch" "F:o" "hfd8wil<hfd8wil" Wave Plain 5 ALL;
    166 WAVE_MULTI_PREFIX_OP "waveMultiPrefixOp" "o:oiiii8!8!" "hfd8wil<hfd8wil" Wave Plain 5 ALL;
    167 WAVE_MULTI_PREFIX_BIT_COUNT "waveMultiPrefixBitCount" "i:1iiii" "" Wave Plain 5 ALL;
    168 SET_MESH_OUTPUT_COUNTS "setMeshOutputCounts" "v:ii" "" Sync Plain 5 MESH;
    169 EMIT_INDICES "emitIndices" "v:iiii" "" Output Plain 5 MESH;
    170 GET_MESH_PAYLOAD "getMeshPayload" "o:" "u" Pure ReadOnly 5 MESH;
    171 STORE_VERTEX_OUTPUT "storeVertexOutput" "v:i!i8!oi" "hfwi" Output Plain 5 MESH
        [Element Row Column Value Vertex];
    172 STORE_PRIMITIVE_OUTPUT "storePrimitiveOutput" "v:i!i8!oi" "hfwi" Output Plain 5 MESH
        [Element Row Column Value Vertex];
    173 DISPATCH_MESH "dispatchMesh" "v:iiio" "u" Sync Plain 5 AMPLIFICATION;
    174 WRITE_SAMPLER_FEEDBACK "writeSamplerFeedback" "v:HHHfffff" "" Sync Plain 5 FEEDBACK;
    175 WRITE_SAMPLER_FEEDBACK_BIAS "writeSamplerFeedbackBias" "v:HHHffffff" "" Sync Plain 5 FEEDBACK;
    176 WRITE_SAMPLER_FEEDBACK_LEVEL "writeSamplerFeedbackLevel" "v:HHHfffff" "" Writes Plain 5 ALL;
    177 WRITE_SAMPLER_FEEDBACK_GRAD "writeSamplerFeedbackGrad" "v:HHHfffffffffff" "" Writes Plain 5 ALL;
    178 ALLOCATE_RAY_QUERY "allocateRayQuery" "i:i!" "" Writes Plain 5 ALL;
    179 RAY_QUERY_TRACE_RAY_INLINE "rayQuery_TraceRayInline" "v:iHiiffffffff" "" Writes Plain 5 ALL;
    180 RAY_QUERY_PROCEED "rayQuery_Proceed" "o:i" "1" Writes Plain 5 ALL;
    181 RAY_QUERY_ABORT "rayQuery_Abort" "v:i" "" Writes Plain 5 ALL;
    182 RAY_QUERY_COMMIT_NON_OPAQUE_TRIANGLE_HIT "rayQuery_CommitNonOpaqueTriangleHit" "v:i" "" Writes Plain 5 ALL;
    183 RAY_QUERY_COMMIT_PROCEDURAL_PRIMITIVE_HIT "rayQuery_CommitProceduralPrimitiveHit" "v:if" "" Writes Plain 5 ALL;
    184 RAY_QUERY_COMMITTED_STATUS "rayQuery_StateScalar" "o:i" "i" Reads ReadOnly 5 ALL;
    185 RAY_QUERY_CANDIDATE_TYPE "rayQuery_StateScalar" "o:i" "i" Reads ReadOnly 5 ALL;
    186 RAY_QUERY_CANDIDATE_OBJECT_TO_WORLD_3X4 "rayQuery_StateMatrix" "o:ii8!" "f" Reads ReadOnly 5 ALL;
    187 RAY_QUERY_CANDIDATE_WORLD_TO_OBJECT_3X4 "rayQuery_StateMatrix" "o:ii8!" "f" Reads ReadOnly 5 ALL;
    188 RAY_QUERY_COMMITTED_OBJECT_TO_WORLD_3X4 "rayQuery_StateMatrix" "o:ii8!" "f" Reads ReadOnly 5 ALL;
    189 RAY_QUERY_COMMITTED_WORLD_TO_OBJECT_3X4 "rayQuery_StateMatrix" "o:ii8!" "f" Reads ReadOnly 5 ALL;
    190 RAY_QUERY_CANDIDATE_PROCEDURAL_PRIMITIVE_NON_OPAQUE "rayQuery_StateScalar" "o:i" "1" Reads ReadOnly 5 ALL;
    191 RAY_QUERY_CANDIDATE_TRIANGLE_FRONT_FACE "rayQuery_StateScalar" "o:i" "1" Reads ReadOnly 5 ALL;
    192 RAY_QUERY_COMMITTED_TRIANGLE_FRONT_FACE "rayQuery_StateScalar" "o:i" "1" Reads ReadOnly 5 ALL;
    193 RAY_QUERY_CANDIDATE_TRIANGLE_BARYCENTRICS "rayQuery_StateVector" "o:i8!" "f" Reads ReadOnly 5 ALL;
    194 RAY_QUERY_COMMITTED_TRIANGLE_BARYCENTRICS "rayQuery_StateVector" "o:i8!" "f" Reads ReadOnly 5 ALL;
    195 RAY_QUERY_RAY_FLAGS "rayQuery_StateScalar" "o:i" "i" Reads ReadOnly 5 ALL;
    196 RAY_QUERY_WORLD_RAY_ORIGIN "rayQuery_StateVector" "o:i8!" "f" Reads ReadOnly 5 ALL;
    197 RAY_QUERY_WORLD_RAY_DIRECTION "rayQuery_StateVector" "o:i8!" "f" Reads ReadOnly 5 ALL;
    198 RAY_QUERY_RAY_T_MIN "rayQuery_StateScalar" "o:i" "f" Reads ReadOnly 5 ALL;
    199 RAY_QUERY_CANDIDATE_TRIANGLE_RAY_T "rayQuery_StateScalar" "o:i" "f" Reads ReadOnly 5 ALL;
    200 RAY_QUERY_COMMITTED_RAY_T "rayQuery_StateScalar" "o:i" "f" Reads ReadOnly 5 ALL;
    201 RAY_QUERY_CANDIDATE_INSTANCE_INDEX "rayQuery_StateScalar" "o:i" "i" Reads ReadOnly 5 ALL;
    202 RAY_QUERY_CANDIDATE_INSTANCE_ID "rayQuery_StateScalar" "o:i" "i" Reads ReadOnly 5 ALL;
    203 RAY_QUERY_CANDIDATE_GEOMETRY_INDEX "rayQuery_StateScalar" "o:i" "i" Reads ReadOnly 5 ALL;
    204 RAY_QUERY_CANDIDATE_PRIMITIVE_INDEX "rayQuery_StateScalar" "o:i" "i" Reads ReadOnly 5 ALL;
    205 RAY_QUERY_CANDIDATE_OBJECT_RAY_ORIGIN "rayQuery_StateVector" "o:i8!" "f" Reads ReadOnly 5 ALL;
    206 RAY_QUERY_CANDIDATE_OBJECT_RAY_DIRECTION "rayQuery_StateVector" "o:i8!" "f" Reads ReadOnly 5 ALL;
    207 RAY_QUERY_COMMITTED_INSTANCE_INDEX "rayQuery_StateScalar" "o:i" "i" Reads ReadOnly 5 ALL;
    208 RAY_QUERY_COMMITTED_INSTANCE_ID "rayQuery_StateScalar" "o:i" "i" Reads ReadOnly 5 ALL;
    209 RAY_QUERY_COMMITTED_GEOMETRY_INDEX "rayQuery_StateScalar" "o:i" "i" Reads ReadOnly 5 ALL;
    210 RAY_QUERY_COMMITTED_PRIMITIVE_INDEX "rayQuery_StateScalar" "o:i" "i" Reads ReadOnly 5 ALL;
    211 RAY_QUERY_COMMITTED_OBJECT_RAY_ORIGIN "rayQuery_StateVector" "o:i8!" "f" Reads ReadOnly 5 ALL;
    212 RAY_QUERY_COMMITTED_OBJECT_RAY_DIRECTION "rayQuery_StateVector" "o:i8!" "f" Reads ReadOnly 5 ALL;
    213 GEOMETRY_INDEX "geometryIndex" "o:" "i" Pure ReadNone 5 HITS;
    214 RAY_QUERY_CANDIDATE_INSTANCE_CONTRIBUTION_TO_HIT_GROUP_INDEX "rayQuery_StateScalar" "o:i" "i" Reads ReadOnly 5 ALL;
    215 RAY_QUERY_COMMITTED_INSTANCE_CONTRIBUTION_TO_HIT_GROUP_INDEX "rayQuery_StateScalar" "o:i" "i" Reads ReadOnly 5 ALL;
    216 ANNOTATE_HANDLE "annotateHandle" "H:Hx!" "" Pure ReadNone 6 ALL;
    217 CREATE_HANDLE_FROM_BINDING "createHandleFromBinding" "H:x!i1!" "" Pure ReadNone 6 ALL [Range Index NonUniform];
    218 CREATE_HANDLE_FROM_HEAP "createHandleFromHeap" "H:i1!1!" "" Pure ReadNone 6 ALL;
    219 UNPACK_4X8 "unpack4x8" "V:8!i" "iw" Pure ReadNone 6 ALL + exact;
    220 PACK_4X8 "pack4x8" "i:8!oooo" "iw" Pure ReadNone 6 ALL + exact;
    221 IS_HELPER_LANE "isHelperLane" "o:" "1" Reads ReadOnly 6 ALL;
    222 QUAD_VOTE "quadVote" "b:18!" "1" Wave Plain 7 QUADS;
    223 TEXTURE_GATHER_RAW "textureGatherRaw" "R:HHffffii" "wil" Pure ReadOnly 7 ALL;
    224 SAMPLE_CMP_LEVEL "sampleCmpLevel" "R:HHffffiiiff" "hf" Pure ReadOnly 7 ALL;
    225 TEXTURE_STORE_SAMPLE "textureStoreSample" "v:Hiiioooo8!i" "hfwi" Writes Plain 7 ALL;
    238 ALLOCATE_NODE_OUTPUT_RECORDS "allocateNodeOutputRecords" "x:xi1!" "" Sync Plain 8 NODE;
    239 GET_NODE_RECORD_PTR "getNodeRecordPtr" "o:xi" "u" Reads ReadNone 8 NODE;
    240 INCREMENT_OUTPUT_COUNT "incrementOutputCount" "v:xi1!" "" Sync Plain 8 NODE;
    241 OUTPUT_COMPLETE "outputComplete" "v:x" "" Sync Plain 8 NODE [Handle];
    242 GET_INPUT_RECORD_COUNT "getInputRecordCount" "i:x" "" Reads ReadOnly 8 NODE;
    243 FINISHED_CROSS_GROUP_SHARING "finishedCrossGroupSharing" "1:x" "" Sync Plain 8 NODE;
    244 BARRIER_BY_MEMORY_TYPE "barrierByMemoryType" "v:i!i!" "" Sync NoDuplicate 8 ALL;
    245 BARRIER_BY_MEMORY_HANDLE "barrierByMemoryHandle" "v:Hi!" "" Sync NoDuplicate 8 ALL;
    246 BARRIER_BY_NODE_RECORD_HANDLE "barrierByNodeRecordHandle" "v:xi!" "" Sync NoDuplicate 8 NODE;
    247 CREATE_NODE_OUTPUT_HANDLE "createNodeOutputHandle" "x:i!" "" Pure ReadNone 8 NODE;
    248 INDEX_NODE_HANDLE "indexNodeHandle" "x:xi" "" Pure ReadNone 8 NODE;
    249 ANNOTATE_NODE_HANDLE "annotateNodeHandle" "x:xx!" "" Pure ReadNone 8 NODE;
    250 CREATE_NODE_INPUT_RECORD_HANDLE "createNodeInputRecordHandle" "x:i!" "" Pure ReadNone 8 NODE;
    251 ANNOTATE_NODE_RECORD_HANDLE "annotateNodeRecordHandle" "x:xx!" "" Pure ReadNone 8 NODE;
    252 NODE_OUTPUT_IS_VALID "nodeOutputIsValid" "1:x" "" Reads ReadOnly 8 NODE;
    253 GET_REMAINING_RECURSION_LEVELS "getRemainingRecursionLevels" "i:" "" Reads ReadOnly 8 NODE;
    254 SAMPLE_CMP_GRAD "sampleCmpGrad" "R:HHffffiiiffffffff" "hf" Pure ReadOnly 8 ALL;
    255 SAMPLE_CMP_BIAS "sampleCmpBias" "R:HHffffiiifff" "hf" Gradient ReadOnly 8 QUADS;
    256 START_VERTEX_LOCATION "startVertexLocation" "o:" "i" Pure ReadNone 8 VERTEX;
    257 START_INSTANCE_LOCATION "startInstanceLocation" "o:" "i" Pure ReadNone 8 VERTEX;
    258 ALLOCATE_RAY_QUERY2 "allocateRayQuery2" "i:i!i!" "" Writes Plain 9 ALL;
    262 HIT_OBJECT_TRACE_RAY "hitObject_TraceRay" "x:Hiiiiiffffffffo" "u" Writes Plain 9 TRACERS;
    263 HIT_OBJECT_FROM_RAY_QUERY "hitObject_FromRayQuery" "x:i" "" Reads ReadOnly 9 TRACERS;
    264 HIT_OBJECT_FROM_RAY_QUERY_WITH_ATTRS "hitObject_FromRayQueryWithAttrs" "x:iio" "u" Reads ReadOnly 9 TRACERS;
    265 HIT_OBJECT_MAKE_MISS "hitObject_MakeMiss" "x:iiffffffff" "" Pure ReadNone 9 TRACERS;
    266 HIT_OBJECT_MAKE_NOP "hitObject_MakeNop" "x:" "" Pure ReadNone 9 TRACERS;
    267 HIT_OBJECT_INVOKE "hitObject_Invoke" "v:xo" "u" Writes Plain 9 TRACERS;
    268 MAYBE_REORDER_THREAD "maybeReorderThread" "v:xii" "" Sync Plain 9 REORDERERS;
    269 HIT_OBJECT_IS_MISS "hitObject_StateScalar" "o:x" "1" Pure ReadNone 9 TRACERS;
    270 HIT_OBJECT_IS_HIT "hitObject_StateScalar" "o:x" "1" Pure ReadNone 9 TRACERS;
    271 HIT_OBJECT_IS_NOP "hitObject_StateScalar" "o:x" "1" Pure ReadNone 9 TRACERS;
    272 HIT_OBJECT_RAY_FLAGS "hitObject_StateScalar" "o:x" "i" Pure ReadNone 9 TRACERS;
    273 HIT_OBJECT_RAY_T_MIN "hitObject_StateScalar" "o:x" "f" Pure ReadNone 9 TRACERS;
    274 HIT_OBJECT_RAY_T_CURRENT "hitObject_StateScalar" "o:x" "f" Pure ReadNone 9 TRACERS;
    275 HIT_OBJECT_WORLD_RAY_ORIGIN "hitObject_StateVector" "o:xi!" "f" Pure ReadNone 9 TRACERS;
    276 HIT_OBJECT_WORLD_RAY_DIRECTION "hitObject_StateVector" "o:xi!" "f" Pure ReadNone 9 TRACERS;
    277 HIT_OBJECT_OBJECT_RAY_ORIGIN "hitObject_StateVector" "o:xi!" "f" Pure ReadNone 9 TRACERS;
    278 HIT_OBJECT_OBJECT_RAY_DIRECTION "hitObject_StateVector" "o:xi!" "f" Pure ReadNone 9 TRACERS;
    279 HIT_OBJECT_OBJECT_TO_WORLD_3X4 "hitObject_StateMatrix" "o:xi!i!" "f" Pure ReadNone 9 TRACERS;
    280 HIT_OBJECT_WORLD_TO_OBJECT_3X4 "hitObject_StateMatrix" "o:xi!i!" "f" Pure ReadNone 9 TRACERS;
    281 HIT_OBJECT_GEOMETRY_INDEX "hitObject_StateScalar" "o:x" "i" Pure ReadNone 9 TRACERS;
    282 HIT_OBJECT_INSTANCE_INDEX "hitObject_StateScalar" "o:x" "i" Pure ReadNone 9 TRACERS;
    283 HIT_OBJECT_INSTANCE_ID "hitObject_StateScalar" "o:x" "i" Pure ReadNone 9 TRACERS;
    284 HIT_OBJECT_PRIMITIVE_INDEX "hitObject_StateScalar" "o:x" "i" Pure ReadNone 9 TRACERS;
    285 HIT_OBJECT_HIT_KIND "hitObject_StateScalar" "o:x" "i" Pure ReadNone 9 TRACERS;
    286 HIT_OBJECT_SHADER_TABLE_INDEX "hitObject_StateScalar" "o:x" "i" Pure ReadNone 9 TRACERS;
    287 HIT_OBJECT_SET_SHADER_TABLE_INDEX "hitObject_SetShaderTableIndex" "x:xi" "" Pure ReadNone 9 TRACERS;
    288 HIT_OBJECT_LOAD_LOCAL_ROOT_TABLE_CONSTANT "hitObject_LoadLocalRootTableConstant" "i:xi" "" Reads ReadOnly 9 TRACERS;
    289 HIT_OBJECT_ATTRIBUTES "hitObject_Attributes" "v:xo" "u" Writes ArgMemOnly 9 TRACERS;
    303 RAW_BUFFER_VECTOR_LOAD "rawBufferVectorLoad" "R:Hiii!" "hfwidl<hfwidl" Resource ReadOnly 9 ALL
        [Handle Index Offset Alignment];
    304 RAW_BUFFER_VECTOR_STORE "rawBufferVectorStore" "v:Hiioi!" "hfwidl<hfwidl" Writes Plain 9 ALL;
    309 VECTOR_REDUCE_AND "vectorReduce" "e:o" "<18wil" Pure ReadNone 0 ALL;
    310 VECTOR_REDUCE_OR "vectorReduce" "e:o" "<18wil" Pure ReadNone 0 ALL;
    311 FDOT "dot" "e:oo" "<hf" Pure ReadNone 0 ALL;
}
