//! The instruction set: each opcode's name, number of operands and meaning.

use crate::ir::{DxOp, Op, Predicate, RmwOp, TypeId};

/// What an instruction computes in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    /// `float`, or `half` under minimum precision.
    Float,
    /// `i32`, or `i16` under minimum precision.
    Int,
    /// Always `i32`: the result depends on the width.
    Word,
    /// `double`, in a pair of components.
    Double,
}

/// An operation on each component that the destination names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lanewise {
    Binary(Op),
    Call(DxOp),
    Shift(Op),
    Copy,
    Negate,
    Not,
    Reciprocal,
}

/// A change of representation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conversion {
    Cast(Op),
    Call(DxOp),
    /// To an integer, with limits.
    Clamp {
        is_signed: bool,
    },
}

/// Structured control flow. `true` marks the form with a condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    If,
    Else,
    EndIf,
    Loop,
    EndLoop,
    Switch,
    Case,
    Default,
    EndSwitch,
    Break(bool),
    Continue(bool),
    Call(bool),
    Return(bool),
}

/// What starts a run of code, and so ends the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    Label,
    ControlPoints,
    PatchConstants,
}

/// How a buffer or groupshared array is addressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Addressing {
    Typed,
    Raw,
    Structured,
}

/// What a declaration declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Declaration {
    View(Addressing),
    ConstantBuffer,
    Sampler,
    Shared(Addressing),
    IndexRange,
    /// An input or output, which the signatures describe as well.
    Varying,
    PixelInput,
    Temporaries,
    Array,
    Data,
    Flags,
    Stream,
    Topology,
    Primitive,
    MaxVertices,
    GeometryInstances,
    InputPoints,
    OutputPoints,
    TessellatorDomain,
    Partitioning,
    TessellatorOutput,
    MaxTessFactor,
    PhaseInstances,
    Threads,
}

/// The meaning of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Each(Lanewise, Domain),
    Compare(Predicate, Domain),
    Convert(Conversion, TypeId, TypeId),
    /// One operation with two results.
    Pair(DxOp),
    Dot(DxOp, u8),
    SinCos,
    Move,
    MoveIf,
    MoveDoubleIf,
    SwapIf,
    /// `true` if the texel offsets are an operand.
    Gather(DxOp, bool),
    Sample(DxOp),
    LevelOfDetail,
    TextureSize,
    BufferSize,
    SampleCount,
    SamplePosition,
    IsMapped,
    Load(Addressing),
    Store(Addressing),
    /// `None` is compare and exchange.
    Atomic(Option<RmwOp>),
    Counter(i8),
    Barrier,
    Discard,
    Interpolate(DxOp),
    Emit(DxOp),
    Control(Flow),
    Start(Section),
    Declare(Declaration),
    Nothing,
    /// DXIL has no form for this feature.
    Lacking(&'static str),
}

/// One row of the table.
#[derive(Debug)]
pub struct Opcode {
    pub name: &'static str,
    pub operands: u8,
    pub action: Action,
    /// Whether the second operand takes the status of a tiled resource.
    pub has_status: bool,
}

/// The opcode of a block of data, whose length is a word of its own.
pub const DATA: usize = 53;

const CLASS_LINKAGE: &str = "class linkage (interfaces), which Direct3D 12 does not have";

macro_rules! opcodes {
    ($($code:literal $name:literal $operands:literal $action:expr;)*) => {
        /// The rows, by opcode.
        pub static OPCODES: [Option<Opcode>; 235] = {
            use {Action::*, Addressing::*, Declaration::*, Domain::*, Lanewise::*};
            const F32: TypeId = TypeId::F32;
            const F64: TypeId = TypeId::F64;
            const I32: TypeId = TypeId::I32;
            let mut table = [const { None }; 235];
            $(table[$code] =
                Some(Opcode { name: $name, operands: $operands, action: $action, has_status: matches!($code, 219..234) });)*
            table
        };
    };
}

opcodes! {
    0 "add" 3 Each(Binary(Op::FAdd), Float);
    1 "and" 3 Each(Binary(Op::And), Int);
    2 "break" 0 Control(Flow::Break(false));
    3 "breakc" 1 Control(Flow::Break(true));
    4 "call" 1 Control(Flow::Call(false));
    5 "callc" 2 Control(Flow::Call(true));
    6 "case" 1 Control(Flow::Case);
    7 "continue" 0 Control(Flow::Continue(false));
    8 "continuec" 1 Control(Flow::Continue(true));
    9 "cut" 0 Emit(DxOp::CUT_STREAM);
    10 "default" 0 Control(Flow::Default);
    11 "deriv_rtx" 2 Each(Call(DxOp::DERIV_COARSE_X), Float);
    12 "deriv_rty" 2 Each(Call(DxOp::DERIV_COARSE_Y), Float);
    13 "discard" 1 Discard;
    14 "div" 3 Each(Binary(Op::FDiv), Float);
    15 "dp2" 3 Dot(DxOp::DOT2, 2);
    16 "dp3" 3 Dot(DxOp::DOT3, 3);
    17 "dp4" 3 Dot(DxOp::DOT4, 4);
    18 "else" 0 Control(Flow::Else);
    19 "emit" 0 Emit(DxOp::EMIT_STREAM);
    20 "emit_then_cut" 0 Emit(DxOp::EMIT_THEN_CUT_STREAM);
    21 "endif" 0 Control(Flow::EndIf);
    22 "endloop" 0 Control(Flow::EndLoop);
    23 "endswitch" 0 Control(Flow::EndSwitch);
    24 "eq" 3 Compare(Predicate::F_OEQ, Float);
    25 "exp" 2 Each(Call(DxOp::EXP), Float);
    26 "frc" 2 Each(Call(DxOp::FRC), Float);
    27 "ftoi" 2 Convert(Conversion::Clamp { is_signed: true }, F32, I32);
    28 "ftou" 2 Convert(Conversion::Clamp { is_signed: false }, F32, I32);
    29 "ge" 3 Compare(Predicate::F_OGE, Float);
    30 "iadd" 3 Each(Binary(Op::Add), Int);
    31 "if" 1 Control(Flow::If);
    32 "ieq" 3 Compare(Predicate::EQ, Int);
    33 "ige" 3 Compare(Predicate::SGE, Int);
    34 "ilt" 3 Compare(Predicate::SLT, Int);
    35 "imad" 4 Each(Call(DxOp::IMAD), Int);
    36 "imax" 3 Each(Call(DxOp::IMAX), Int);
    37 "imin" 3 Each(Call(DxOp::IMIN), Int);
    38 "imul" 4 Pair(DxOp::IMUL);
    39 "ine" 3 Compare(Predicate::NE, Int);
    40 "ineg" 2 Each(Negate, Int);
    41 "ishl" 3 Each(Shift(Op::Shl), Word);
    42 "ishr" 3 Each(Shift(Op::AShr), Word);
    43 "itof" 2 Convert(Conversion::Cast(Op::SiToFp), I32, F32);
    44 "label" 1 Start(Section::Label);
    45 "ld" 3 Load(Typed);
    46 "ldms" 4 Load(Typed);
    47 "log" 2 Each(Call(DxOp::LOG), Float);
    48 "loop" 0 Control(Flow::Loop);
    49 "lt" 3 Compare(Predicate::F_OLT, Float);
    50 "mad" 4 Each(Call(DxOp::FMAD), Float);
    51 "min" 3 Each(Call(DxOp::FMIN), Float);
    52 "max" 3 Each(Call(DxOp::FMAX), Float);
    53 "dcl_data" 0 Declare(Data);
    54 "mov" 2 Move;
    55 "movc" 4 MoveIf;
    56 "mul" 3 Each(Binary(Op::FMul), Float);
    57 "ne" 3 Compare(Predicate::F_UNE, Float);
    58 "nop" 0 Nothing;
    59 "not" 2 Each(Not, Int);
    60 "or" 3 Each(Binary(Op::Or), Int);
    61 "resinfo" 3 TextureSize;
    62 "ret" 0 Control(Flow::Return(false));
    63 "retc" 1 Control(Flow::Return(true));
    64 "round_ne" 2 Each(Call(DxOp::ROUND_NEAREST), Float);
    65 "round_ni" 2 Each(Call(DxOp::ROUND_DOWN), Float);
    66 "round_pi" 2 Each(Call(DxOp::ROUND_UP), Float);
    67 "round_z" 2 Each(Call(DxOp::ROUND_TOWARD_ZERO), Float);
    68 "rsq" 2 Each(Call(DxOp::RSQRT), Float);
    69 "sample" 4 Sample(DxOp::SAMPLE);
    70 "sample_c" 5 Sample(DxOp::SAMPLE_CMP);
    71 "sample_c_lz" 5 Sample(DxOp::SAMPLE_CMP_LEVEL_ZERO);
    72 "sample_l" 5 Sample(DxOp::SAMPLE_LEVEL);
    73 "sample_d" 6 Sample(DxOp::SAMPLE_GRAD);
    74 "sample_b" 5 Sample(DxOp::SAMPLE_BIAS);
    75 "sqrt" 2 Each(Call(DxOp::SQRT), Float);
    76 "switch" 1 Control(Flow::Switch);
    77 "sincos" 3 SinCos;
    78 "udiv" 4 Pair(DxOp::UDIV);
    79 "ult" 3 Compare(Predicate::ULT, Int);
    80 "uge" 3 Compare(Predicate::UGE, Int);
    81 "umul" 4 Pair(DxOp::UMUL);
    82 "umad" 4 Each(Call(DxOp::UMAD), Int);
    83 "umax" 3 Each(Call(DxOp::UMAX), Int);
    84 "umin" 3 Each(Call(DxOp::UMIN), Int);
    85 "ushr" 3 Each(Shift(Op::LShr), Word);
    86 "utof" 2 Convert(Conversion::Cast(Op::UiToFp), I32, F32);
    87 "xor" 3 Each(Binary(Op::Xor), Int);
    88 "dcl_resource" 1 Declare(View(Typed));
    89 "dcl_constantbuffer" 1 Declare(ConstantBuffer);
    90 "dcl_sampler" 1 Declare(Sampler);
    91 "dcl_indexrange" 1 Declare(IndexRange);
    92 "dcl_outputtopology" 0 Declare(Topology);
    93 "dcl_inputprimitive" 0 Declare(Primitive);
    94 "dcl_maxout" 0 Declare(MaxVertices);
    95 "dcl_input" 1 Declare(Varying);
    96 "dcl_input_sgv" 1 Declare(Varying);
    97 "dcl_input_siv" 1 Declare(Varying);
    98 "dcl_input_ps" 1 Declare(PixelInput);
    99 "dcl_input_ps_sgv" 1 Declare(PixelInput);
    100 "dcl_input_ps_siv" 1 Declare(PixelInput);
    101 "dcl_output" 1 Declare(Varying);
    102 "dcl_output_sgv" 1 Declare(Varying);
    103 "dcl_output_siv" 1 Declare(Varying);
    104 "dcl_temps" 0 Declare(Temporaries);
    105 "dcl_indexableTemp" 0 Declare(Array);
    106 "dcl_globalFlags" 0 Declare(Flags);
    108 "lod" 4 LevelOfDetail;
    109 "gather4" 4 Gather(DxOp::TEXTURE_GATHER, false);
    110 "samplepos" 3 SamplePosition;
    111 "sampleinfo" 2 SampleCount;
    113 "hs_decls" 0 Nothing;
    114 "hs_control_point_phase" 0 Start(Section::ControlPoints);
    115 "hs_fork_phase" 0 Start(Section::PatchConstants);
    116 "hs_join_phase" 0 Start(Section::PatchConstants);
    117 "emit_stream" 1 Emit(DxOp::EMIT_STREAM);
    118 "cut_stream" 1 Emit(DxOp::CUT_STREAM);
    119 "emit_then_cut_stream" 1 Emit(DxOp::EMIT_THEN_CUT_STREAM);
    120 "fcall" 0 Lacking(CLASS_LINKAGE);
    121 "bufinfo" 2 BufferSize;
    122 "deriv_rtx_coarse" 2 Each(Call(DxOp::DERIV_COARSE_X), Float);
    123 "deriv_rtx_fine" 2 Each(Call(DxOp::DERIV_FINE_X), Float);
    124 "deriv_rty_coarse" 2 Each(Call(DxOp::DERIV_COARSE_Y), Float);
    125 "deriv_rty_fine" 2 Each(Call(DxOp::DERIV_FINE_Y), Float);
    126 "gather4_c" 5 Gather(DxOp::TEXTURE_GATHER_CMP, false);
    127 "gather4_po" 5 Gather(DxOp::TEXTURE_GATHER, true);
    128 "gather4_po_c" 6 Gather(DxOp::TEXTURE_GATHER_CMP, true);
    129 "rcp" 2 Each(Reciprocal, Float);
    130 "f32tof16" 2 Convert(Conversion::Call(DxOp::LEGACY_F32_TO_F16), F32, I32);
    131 "f16tof32" 2 Convert(Conversion::Call(DxOp::LEGACY_F16_TO_F32), I32, F32);
    132 "uaddc" 4 Pair(DxOp::UADDC);
    133 "usubb" 4 Pair(DxOp::USUBB);
    134 "countbits" 2 Each(Call(DxOp::COUNTBITS), Word);
    135 "firstbit_hi" 2 Each(Call(DxOp::FIRSTBIT_HI), Word);
    136 "firstbit_lo" 2 Each(Call(DxOp::FIRSTBIT_LO), Word);
    137 "firstbit_shi" 2 Each(Call(DxOp::FIRSTBIT_SIGNED_HI), Word);
    138 "ubfe" 4 Each(Call(DxOp::UBFE), Word);
    139 "ibfe" 4 Each(Call(DxOp::IBFE), Word);
    140 "bfi" 5 Each(Call(DxOp::BFI), Word);
    141 "bfrev" 2 Each(Call(DxOp::BFREV), Word);
    142 "swapc" 5 SwapIf;
    143 "dcl_stream" 1 Declare(Stream);
    144 "dcl_function_body" 0 Lacking(CLASS_LINKAGE);
    145 "dcl_function_table" 0 Lacking(CLASS_LINKAGE);
    146 "dcl_interface" 0 Lacking(CLASS_LINKAGE);
    147 "dcl_input_control_point_count" 0 Declare(InputPoints);
    148 "dcl_output_control_point_count" 0 Declare(OutputPoints);
    149 "dcl_tessellator_domain" 0 Declare(TessellatorDomain);
    150 "dcl_tessellator_partitioning" 0 Declare(Partitioning);
    151 "dcl_tessellator_output_primitive" 0 Declare(TessellatorOutput);
    152 "dcl_hs_max_tessfactor" 0 Declare(MaxTessFactor);
    153 "dcl_hs_fork_phase_instance_count" 0 Declare(PhaseInstances);
    154 "dcl_hs_join_phase_instance_count" 0 Declare(PhaseInstances);
    155 "dcl_thread_group" 0 Declare(Threads);
    156 "dcl_uav_typed" 1 Declare(View(Typed));
    157 "dcl_uav_raw" 1 Declare(View(Raw));
    158 "dcl_uav_structured" 1 Declare(View(Structured));
    159 "dcl_tgsm_raw" 1 Declare(Shared(Raw));
    160 "dcl_tgsm_structured" 1 Declare(Shared(Structured));
    161 "dcl_resource_raw" 1 Declare(View(Raw));
    162 "dcl_resource_structured" 1 Declare(View(Structured));
    163 "ld_uav_typed" 3 Load(Typed);
    164 "store_uav_typed" 3 Store(Typed);
    165 "ld_raw" 3 Load(Raw);
    166 "store_raw" 3 Store(Raw);
    167 "ld_structured" 4 Load(Structured);
    168 "store_structured" 4 Store(Structured);
    169 "atomic_and" 3 Atomic(Some(RmwOp::AND));
    170 "atomic_or" 3 Atomic(Some(RmwOp::OR));
    171 "atomic_xor" 3 Atomic(Some(RmwOp::XOR));
    172 "atomic_cmp_store" 4 Atomic(None);
    173 "atomic_iadd" 3 Atomic(Some(RmwOp::ADD));
    174 "atomic_imax" 3 Atomic(Some(RmwOp::MAX));
    175 "atomic_imin" 3 Atomic(Some(RmwOp::MIN));
    176 "atomic_umax" 3 Atomic(Some(RmwOp::UMAX));
    177 "atomic_umin" 3 Atomic(Some(RmwOp::UMIN));
    178 "imm_atomic_alloc" 2 Counter(1);
    179 "imm_atomic_consume" 2 Counter(-1);
    180 "imm_atomic_iadd" 4 Atomic(Some(RmwOp::ADD));
    181 "imm_atomic_and" 4 Atomic(Some(RmwOp::AND));
    182 "imm_atomic_or" 4 Atomic(Some(RmwOp::OR));
    183 "imm_atomic_xor" 4 Atomic(Some(RmwOp::XOR));
    184 "imm_atomic_exch" 4 Atomic(Some(RmwOp::XCHG));
    185 "imm_atomic_cmp_exch" 5 Atomic(None);
    186 "imm_atomic_imax" 4 Atomic(Some(RmwOp::MAX));
    187 "imm_atomic_imin" 4 Atomic(Some(RmwOp::MIN));
    188 "imm_atomic_umax" 4 Atomic(Some(RmwOp::UMAX));
    189 "imm_atomic_umin" 4 Atomic(Some(RmwOp::UMIN));
    190 "sync" 0 Barrier;
    191 "dadd" 3 Each(Binary(Op::FAdd), Double);
    192 "dmax" 3 Each(Call(DxOp::FMAX), Double);
    193 "dmin" 3 Each(Call(DxOp::FMIN), Double);
    194 "dmul" 3 Each(Binary(Op::FMul), Double);
    195 "deq" 3 Compare(Predicate::F_OEQ, Double);
    196 "dge" 3 Compare(Predicate::F_OGE, Double);
    197 "dlt" 3 Compare(Predicate::F_OLT, Double);
    198 "dne" 3 Compare(Predicate::F_UNE, Double);
    199 "dmov" 2 Each(Copy, Double);
    200 "dmovc" 4 MoveDoubleIf;
    201 "dtof" 2 Convert(Conversion::Call(DxOp::LEGACY_DOUBLE_TO_FLOAT), F64, F32);
    202 "ftod" 2 Convert(Conversion::Cast(Op::FpExt), F32, F64);
    203 "eval_snapped" 3 Interpolate(DxOp::EVAL_SNAPPED);
    204 "eval_sample_index" 3 Interpolate(DxOp::EVAL_SAMPLE_INDEX);
    205 "eval_centroid" 2 Interpolate(DxOp::EVAL_CENTROID);
    206 "dcl_gsinstances" 0 Declare(GeometryInstances);
    207 "abort" 0 Lacking("the abort instruction");
    208 "debug_break" 0 Nothing;
    210 "ddiv" 3 Each(Binary(Op::FDiv), Double);
    211 "dfma" 4 Each(Call(DxOp::FMA), Double);
    212 "drcp" 2 Each(Reciprocal, Double);
    213 "msad" 4 Each(Call(DxOp::MSAD), Word);
    214 "dtoi" 2 Convert(Conversion::Call(DxOp::LEGACY_DOUBLE_TO_SINT32), F64, I32);
    215 "dtou" 2 Convert(Conversion::Call(DxOp::LEGACY_DOUBLE_TO_UINT32), F64, I32);
    216 "itod" 2 Convert(Conversion::Cast(Op::SiToFp), I32, F64);
    217 "utod" 2 Convert(Conversion::Cast(Op::UiToFp), I32, F64);
    219 "gather4_s" 5 Gather(DxOp::TEXTURE_GATHER, false);
    220 "gather4_c_s" 6 Gather(DxOp::TEXTURE_GATHER_CMP, false);
    221 "gather4_po_s" 6 Gather(DxOp::TEXTURE_GATHER, true);
    222 "gather4_po_c_s" 7 Gather(DxOp::TEXTURE_GATHER_CMP, true);
    223 "ld_s" 4 Load(Typed);
    224 "ldms_s" 5 Load(Typed);
    225 "ld_uav_typed_s" 4 Load(Typed);
    226 "ld_raw_s" 4 Load(Raw);
    227 "ld_structured_s" 5 Load(Structured);
    228 "sample_l_s" 6 Sample(DxOp::SAMPLE_LEVEL);
    229 "sample_c_lz_s" 6 Sample(DxOp::SAMPLE_CMP_LEVEL_ZERO);
    230 "sample_cl_s" 6 Sample(DxOp::SAMPLE);
    231 "sample_b_cl_s" 7 Sample(DxOp::SAMPLE_BIAS);
    232 "sample_d_cl_s" 8 Sample(DxOp::SAMPLE_GRAD);
    233 "sample_c_cl_s" 7 Sample(DxOp::SAMPLE_CMP);
    234 "check_access_fully_mapped" 2 IsMapped;
}
