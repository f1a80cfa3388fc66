//! All that a shader declares, gathered in one pass before any code is converted.

use super::opcode::{Action, Addressing, Declaration, Section};
use super::resources::Bindings;
use super::signature::{self, IndexRange, ROWS, STREAMS, SemanticKind, Signature};
use super::tokens::{Encoded, File, Instruction, Operand, Tokens, Words};
use crate::arena::{Arena, List, Map};
use crate::dxil::{ShaderFlags, SignatureKind, Stage, vertices_of};
use crate::formats::container::Container;
use crate::{Error, Result};

/// The most registers of four components that a shader has, and the most that one array has.
pub const MAX_REGISTERS: u32 = 4096;
const MAX_SHARED_BYTES: u64 = 32 << 10;
const MAX_INDEX_RANGES: usize = 1024;
const POINT_LIST: u32 = 1;
const MAX_TESS_FACTOR: f32 = 64.0;

/// The tessellator's domains. DXBC and DXIL number these, and all of a [`Pipeline`], alike.
pub const ISOLINE: u32 = 1;
pub const TRIANGLE: u32 = 2;
const QUAD: u32 = 3;

/// The state of the fixed-function stages around a shader.
#[derive(Clone, Copy, Default)]
pub struct Pipeline {
    pub threads: [u32; 3],
    pub primitive: u32,
    pub topology: u32,
    pub max_vertices: u32,
    pub instances: u32,
    /// A bit for each stream that is written.
    pub streams: u32,
    pub input_points: u32,
    pub output_points: u32,
    pub domain: u32,
    pub partitioning: u32,
    pub tessellator_output: u32,
    pub max_tess_factor: f32,
}

/// A groupshared array.
#[derive(Clone, Copy)]
pub struct Shared {
    /// How many were declared before it.
    pub id: usize,
    pub words: u32,
    /// The words of an element, if it is structured.
    pub stride: Option<u32>,
}

/// A fork or join phase of a hull shader.
#[derive(Clone, Copy)]
pub struct Phase {
    pub start: usize,
    pub instances: u32,
}

/// What the declarations, the signatures and the layout of the code say.
pub struct Interface<'a> {
    pub tokens: Tokens<'a>,
    /// The flags that do not follow from the code.
    pub flags: ShaderFlags,
    pub pipeline: Pipeline,
    /// By [`SignatureKind`].
    pub signatures: [Signature<'a>; 3],
    pub bindings: Bindings<'a>,
    pub shared: Map<'a, u32, Shared>,
    pub temporaries: u32,
    /// The immediate constant buffer.
    pub table: Words<'a>,
    pub has_atomics: bool,
    /// Where the entry point starts. A hull shader that only passes its control points on has none.
    pub main: Option<usize>,
    pub phases: List<'a, Phase>,
    /// Where each subroutine starts.
    pub labels: Map<'a, u32, usize>,
    interpolation: [u8; ROWS],
}

impl<'a> Interface<'a> {
    pub fn read(container: &Container<'a>, arena: &'a Arena) -> Result<Self> {
        let tokens = Tokens::of(container)?;
        if !((4, 0)..=(5, 1)).contains(&tokens.model) {
            return Err(Error::unsupported("DXBC of a shader model other than 4.0 to 5.1"));
        }
        let mut interface = Self {
            tokens,
            flags: ShaderFlags::DISABLE_MATH_REFACTORING,
            pipeline: Pipeline { topology: POINT_LIST, instances: 1, ..Pipeline::default() },
            signatures: std::array::from_fn(|_| Signature::new(arena)),
            bindings: Bindings::new(arena),
            shared: arena.map(),
            temporaries: 0,
            table: Words::default(),
            has_atomics: false,
            main: (tokens.stage != Stage::Hull).then_some(Tokens::FIRST),
            phases: arena.list(),
            labels: arena.map(),
            interpolation: [0; ROWS],
        };
        interface.pipeline.max_tess_factor = MAX_TESS_FACTOR;
        let mut instruction = Instruction::blank();
        tokens.each(|encoded| interface.note(encoded, &mut instruction, arena))?;

        let has_patches = matches!(tokens.stage, Stage::Hull | Stage::Domain);
        for side in [SignatureKind::Input, SignatureKind::Output, SignatureKind::Patch]
            .into_iter()
            .take(2 + usize::from(has_patches))
        {
            let is_interpolated = (tokens.stage, side) == (Stage::Pixel, SignatureKind::Input);
            let modes = if is_interpolated { &interface.interpolation } else { &[0; ROWS] };
            let entries = signature::entries(container, side, arena)?;
            interface.signatures[side as usize].fill(&entries, tokens.stage, side, modes)?;
        }
        if tokens.stage != Stage::Pixel {
            // DXC would read this flag into the state of the other stage.
            interface.flags -= ShaderFlags::EARLY_DEPTH_STENCIL;
        }
        interface.pipeline.streams = interface.pipeline.streams.max(1);
        interface.check().map_err(Error::unsupported)?;
        Ok(interface)
    }

    pub fn signature(&self, side: SignatureKind) -> &Signature<'a> {
        &self.signatures[side as usize]
    }

    /// How many vertices or control points the shader reads from; 0 if its inputs have no such index.
    pub fn input_vertices(&self) -> u32 {
        match (self.tokens.stage, self.pipeline.primitive) {
            (Stage::Geometry, primitive @ ..40) => vertices_of(primitive),
            (Stage::Hull | Stage::Domain, _) => self.pipeline.input_points,
            _ => 0,
        }
    }

    #[inline]
    fn note(&mut self, encoded: Encoded<'a>, instruction: &mut Instruction<'a>, arena: &'a Arena) -> Result<()> {
        match encoded.opcode.action {
            Action::Declare(Declaration::Varying | Declaration::Array) => {}
            Action::Declare(what) => {
                instruction.decode(encoded, arena)?;
                self.declare(what, instruction)?;
            }
            Action::Start(Section::Label) => {
                instruction.decode(encoded, arena)?;
                self.labels.insert(instruction.operands[0].words[0], encoded.next);
            }
            Action::Start(_) if self.tokens.stage != Stage::Hull => {
                return Err(Error::damaged("a phase outside a hull shader"));
            }
            Action::Start(Section::ControlPoints) => self.main = Some(encoded.next),
            Action::Start(Section::PatchConstants) => self.phases.push(Phase { start: encoded.next, instances: 1 }),
            Action::Atomic(_) => self.has_atomics = true,
            Action::Lacking(feature) => return Err(Error::unsupported(feature)),
            _ => {}
        }
        Ok(())
    }

    fn declare(&mut self, what: Declaration, instruction: &Instruction<'a>) -> Result<()> {
        const CONSTANT_TABLE: u32 = 3;
        let (operand, number, pipeline) = (&instruction.operands[0], instruction.rest.get(0), &mut self.pipeline);
        if instruction.operands().iter().any(|operand| operand.relative.iter().any(Option::is_some)) {
            return Err(Error::damaged("a declaration has a variable index"));
        }
        match what {
            Declaration::View(_) | Declaration::ConstantBuffer | Declaration::Sampler => {
                self.bindings.declare(&self.tokens, what, instruction)?;
            }
            Declaration::Shared(addressing) => {
                let stride = (addressing == Addressing::Structured).then_some(number / 4);
                let words = stride.map_or(number / 4, |stride| stride.saturating_mul(instruction.rest.get(1)));
                if words == 0 || !number.is_multiple_of(4) {
                    return Err(Error::damaged("a groupshared size is no positive multiple of 4"));
                }
                if self.shared.insert(operand.words[0], Shared { id: self.shared.len(), words, stride }).is_some() {
                    return Err(Error::damaged("a groupshared array is declared twice"));
                }
            }
            Declaration::IndexRange => self.declare_range(operand, number)?,
            Declaration::PixelInput => {
                let mode = instruction.controls(3) as u8;
                if let (File::Input, Some(known)) =
                    (operand.file, self.interpolation.get_mut(operand.words[0] as usize))
                {
                    if *known != 0 && mode != 0 && *known != mode {
                        return Err(Error::unsupported("two interpolation modes in one register"));
                    }
                    *known = mode.max(*known);
                }
            }
            Declaration::Temporaries if number > MAX_REGISTERS => {
                return Err(Error::damaged("more registers than the limit of 4,096"));
            }
            Declaration::Temporaries => self.temporaries = self.temporaries.max(number),
            Declaration::Data if instruction.controls(20) == CONSTANT_TABLE => self.table = instruction.rest,
            Declaration::Flags => self.flags = declared_flags(instruction.controls(13)),
            Declaration::Stream if operand.words[0] as usize >= STREAMS => {
                return Err(Error::damaged("a stream past the fourth"));
            }
            Declaration::Stream => pipeline.streams |= 1 << operand.words[0],
            // A shader that emits nothing may name no topology, but DXIL needs one.
            Declaration::Topology => pipeline.topology = instruction.controls(6).max(POINT_LIST),
            Declaration::Primitive => pipeline.primitive = instruction.controls(6),
            Declaration::MaxVertices => pipeline.max_vertices = number,
            Declaration::GeometryInstances => pipeline.instances = number,
            Declaration::InputPoints => pipeline.input_points = instruction.controls(6),
            Declaration::OutputPoints => pipeline.output_points = instruction.controls(6),
            Declaration::TessellatorDomain => pipeline.domain = instruction.controls(2),
            Declaration::Partitioning => pipeline.partitioning = instruction.controls(3),
            Declaration::TessellatorOutput => pipeline.tessellator_output = instruction.controls(3),
            Declaration::MaxTessFactor => pipeline.max_tess_factor = f32::from_bits(number),
            Declaration::PhaseInstances => {
                self.phases
                    .last_mut()
                    .ok_or_else(|| Error::damaged("a count of instances outside a phase"))?
                    .instances = number;
            }
            Declaration::Threads => pipeline.threads = [0, 1, 2].map(|axis| instruction.rest.get(axis)),
            Declaration::Varying | Declaration::Array | Declaration::Data => {}
        }
        Ok(())
    }

    fn declare_range(&mut self, operand: &Operand<'_>, count: u32) -> Result<()> {
        let side = match operand.file {
            File::Input | File::InputPoint => SignatureKind::Input,
            File::Output if !self.phases.is_empty() => SignatureKind::Patch,
            File::Output | File::OutputPoint => SignatureKind::Output,
            File::PatchConstant => SignatureKind::Patch,
            _ => return Err(Error::damaged("an index range of what is no input or output")),
        };
        let ranges = &mut self.signatures[side as usize].ranges;
        if ranges.len() == MAX_INDEX_RANGES {
            return Err(Error::damaged("more index ranges than the limit of 1,024"));
        }
        ranges.push(IndexRange { first: operand.words[operand.last()], count, mask: operand.mask });
        Ok(())
    }

    /// Names what the validator would refuse in the state of the stage.
    fn check(&self) -> std::result::Result<(), &'static str> {
        let Pipeline { threads: [x, y, z], domain, .. } = self.pipeline;
        let (pipeline, stage, inputs, outputs) = (
            &self.pipeline,
            self.tokens.stage,
            self.signature(SignatureKind::Input),
            self.signature(SignatureKind::Output),
        );
        let require = |holds: bool, fault| if holds { Ok(()) } else { Err(fault) };
        let shared_bytes: u64 = self.shared.values().map(|shared| 4 * u64::from(shared.words)).sum();
        let shared_limit = if stage == Stage::Compute { MAX_SHARED_BYTES } else { 0 };
        require(shared_bytes <= shared_limit, "more groupshared memory than the stage has")?;
        match stage {
            Stage::Compute => {
                let fits = z <= 64 && (1..=1024).contains(&x.saturating_mul(y).saturating_mul(z));
                require(fits, "a thread group of a size that DXIL does not allow")
            }
            Stage::Geometry => {
                let scalars: u32 = outputs.elements.iter().map(|it| it.rows() * u32::from(it.columns)).sum();
                let is_single = pipeline.streams == 1 && outputs.elements.iter().all(|element| element.stream == 0);
                require(
                    pipeline.max_vertices.saturating_mul(scalars.max(1)) <= 1024
                        && (1..=32).contains(&pipeline.instances)
                        && self.input_vertices() > 0
                        && (pipeline.topology == POINT_LIST || is_single && matches!(pipeline.topology, 3 | 5)),
                    "a geometry shader state that DXIL does not allow",
                )
            }
            Stage::Hull | Stage::Domain => {
                let (edges, insides) = match domain {
                    ISOLINE => (2, 0),
                    TRIANGLE => (3, 1),
                    QUAD => (4, 2),
                    _ => return Err("a tessellation shader without a domain"),
                };
                let is_complete = |(kind, rows)| {
                    let found =
                        self.signature(SignatureKind::Patch).elements.iter().find(|element| element.kind == kind);
                    found.map_or(rows == 0 || stage == Stage::Domain, |element| element.rows() == rows)
                };
                let factors = [(SemanticKind::TessFactor, edges), (SemanticKind::InsideTessFactor, insides)];
                require(factors.into_iter().all(is_complete), "tessellation factors that do not fit the domain")?;
                let is_output_known = match pipeline.tessellator_output {
                    1 => true,
                    2 => domain == ISOLINE,
                    3 | 4 => domain != ISOLINE,
                    _ => false,
                };
                let is_hull_sound = is_output_known
                    && (1..=4).contains(&pipeline.partitioning)
                    && (1..=32).contains(&pipeline.output_points)
                    && (1.0..=MAX_TESS_FACTOR).contains(&pipeline.max_tess_factor)
                    && (pipeline.input_points > 0 || inputs.elements.is_empty());
                let is_sound = pipeline.input_points <= 32 && (stage == Stage::Domain || is_hull_sound);
                require(is_sound, "a tessellator state that DXIL does not allow")
            }
            _ => {
                let is_conservative = outputs.has(|kind| kind.is_depth() && kind != SemanticKind::Depth);
                let is_at_center = |element: &signature::Element<'_>| {
                    element.kind == SemanticKind::Position && !matches!(element.interpolation, 0 | 5 | 7)
                };
                let is_sound = !is_conservative || self.runs_per_sample() || !inputs.elements.iter().any(is_at_center);
                require(is_sound, "conservative depth with a position at the pixel's center")
            }
        }
    }

    /// Whether this is a pixel shader that runs once for each sample.
    pub fn runs_per_sample(&self) -> bool {
        let inputs = &self.signature(SignatureKind::Input).elements;
        inputs.iter().any(|element| element.kind == SemanticKind::SampleIndex || matches!(element.interpolation, 6 | 7))
    }
}

fn declared_flags(bits: u32) -> ShaderFlags {
    const CARRIED: [(u32, ShaderFlags); 4] = [
        (0, ShaderFlags::DISABLE_MATH_REFACTORING),
        (2, ShaderFlags::EARLY_DEPTH_STENCIL),
        (4, ShaderFlags::DISABLE_OPTIMIZATIONS),
        (8, ShaderFlags::ALL_RESOURCES_BOUND),
    ];
    let flags: ShaderFlags = CARRIED.iter().filter(|(bit, _)| bits >> bit & 1 != 0).map(|&(_, flag)| flag).collect();
    // DXBC's bit allows what DXIL's forbids.
    flags ^ ShaderFlags::DISABLE_MATH_REFACTORING
}
