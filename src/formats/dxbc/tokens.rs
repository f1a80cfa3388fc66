//! Decodes the token stream of a `SHDR` or `SHEX` part.

use super::opcode::{DATA, OPCODES, Opcode};
use crate::arena::Arena;
use crate::dxil::{Stage, Version};
use crate::formats::container::{Container, damaged, tag};
use crate::{Error, Result};

/// The most operands that an instruction has.
const MAX_OPERANDS: usize = 8;
/// An index may hold a register, whose own index may hold one more.
const MAX_INDEX_DEPTH: usize = 2;
/// The bit of an opcode or operand token that says that another follows.
const IS_EXTENDED: u32 = 1 << 31;
/// The swizzle `.xyzw`.
const IDENTITY: [u8; 4] = [0, 1, 2, 3];

/// `width` bits of `token`, from bit `first`.
#[inline]
pub fn field(token: u32, first: u32, width: u32) -> u32 {
    token >> first & ((1 << width) - 1)
}

macro_rules! register_files {
    ($($file:ident $name:literal,)*) => {
        /// What an operand names, in the order of the format's numbers.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum File {
            $($file,)*
        }

        /// Each register file with its name in a listing.
        pub const FILES: &[(File, &str)] = &[$((File::$file, $name)),*];
    };
}

register_files! {
    Temporary "r", Input "v", Output "o", Array "x", Immediate "l", ImmediateDouble "d", Sampler "s", Srv "t",
    ConstantBuffer "cb", Table "icb", Label "label", PrimitiveId "vPrim", Depth "oDepth", Null "null",
    Rasterizer "rasterizer", OutputCoverage "oMask", Stream "m", FunctionBody "fb", FunctionTable "ft", Interface "fp",
    FunctionInput "fi", FunctionOutput "fo", ControlPointId "vOutputControlPointID", ForkInstance "vForkInstanceID",
    JoinInstance "vJoinInstanceID", InputPoint "vicp", OutputPoint "vocp", PatchConstant "vpc", Domain "vDomain",
    This "this", Uav "u", Shared "g", ThreadId "vThreadID", GroupId "vThreadGroupID",
    ThreadIdInGroup "vThreadIDInGroup", Coverage "vCoverage", ThreadIndex "vThreadIDInGroupFlattened",
    GeometryInstance "vGSInstanceID", DepthGreaterEqual "oDepthGE", DepthLessEqual "oDepthLE",
    CycleCounter "vCycleCounter", StencilRef "oStencilRef", InnerCoverage "vInnerCoverage",
}

/// The least precision that a register or signature element may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    Full,
    Float16,
    Int16,
    Uint16,
}

impl Precision {
    /// DXIL has no 10-bit float, so that is a 16-bit one.
    pub fn from_code(code: u32) -> Self {
        match code {
            1 | 2 => Self::Float16,
            4 => Self::Int16,
            5 => Self::Uint16,
            _ => Self::Full,
        }
    }
}

/// How an operand names its components.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selection {
    Nothing,
    Scalar,
    Mask,
    Swizzle,
    One,
}

/// A source or a destination.
#[derive(Clone, Copy, Debug)]
pub struct Operand<'a> {
    pub file: File,
    pub selection: Selection,
    /// The components that are written, a bit each.
    pub mask: u8,
    /// The component that each lane reads.
    pub swizzle: [u8; 4],
    pub is_negated: bool,
    pub is_absolute: bool,
    pub is_non_uniform: bool,
    pub precision: Precision,
    /// The number of indices.
    pub rank: u8,
    /// The constant part of each index, or the words of an immediate.
    pub words: [u32; 4],
    /// The register that is added to each index.
    pub relative: [Option<&'a Operand<'a>>; 3],
}

impl Operand<'_> {
    /// The destination that takes nothing.
    pub const NULL: Self = Self {
        file: File::Null,
        selection: Selection::Nothing,
        mask: 0,
        swizzle: IDENTITY,
        is_negated: false,
        is_absolute: false,
        is_non_uniform: false,
        precision: Precision::Full,
        rank: 0,
        words: [0; 4],
        relative: [None; 3],
    };

    /// The position of the last index.
    #[inline]
    pub fn last(&self) -> usize {
        usize::from(self.rank.saturating_sub(1))
    }

    /// Whether the operand is negated or made absolute.
    #[inline]
    pub fn has_modifier(&self) -> bool {
        self.is_negated || self.is_absolute
    }

    /// Refuses a destination that has what only a source can have. The swizzle `.xyzw` passes for that mask.
    #[inline]
    pub fn check_destination(&self) -> Result<()> {
        if self.has_modifier() || self.selection == Selection::Swizzle && self.swizzle != IDENTITY {
            return Err(Error::damaged("a destination has a modifier or a swizzle"));
        }
        Ok(())
    }
}

/// The lanes whose bit is set in `mask`.
#[inline]
pub fn lanes(mask: u8) -> impl Iterator<Item = usize> + Clone {
    let nonzero = |bits: u8| (bits != 0).then_some(bits);
    std::iter::successors(nonzero(mask), move |bits| nonzero(bits & (bits - 1)))
        .map(|bits| bits.trailing_zeros() as usize & 3)
}

/// A run of little-endian words, which may lie at any address.
#[derive(Clone, Copy, Debug, Default)]
pub struct Words<'a>(&'a [[u8; 4]]);

impl<'a> Words<'a> {
    #[inline]
    fn take(&mut self) -> Result<u32> {
        let (word, rest) = self.0.split_first().ok_or_else(|| Error::damaged("an instruction is cut short"))?;
        self.0 = rest;
        Ok(u32::from_le_bytes(*word))
    }

    /// Word `index`, or zero if there are fewer.
    pub fn get(self, index: usize) -> u32 {
        self.0.get(index).map_or(0, |word| u32::from_le_bytes(*word))
    }

    pub fn iter(self) -> impl ExactSizeIterator<Item = u32> + Clone + use<'a> {
        self.0.iter().map(|word| u32::from_le_bytes(*word))
    }
}

/// An instruction whose length is known, and whose operands are not decoded yet.
#[derive(Clone, Copy, Debug)]
pub struct Encoded<'a> {
    pub opcode: &'static Opcode,
    /// The first token, whose bits 11 to 23 mean something else for each opcode.
    pub token: u32,
    /// The position of the next instruction.
    pub next: usize,
    body: Words<'a>,
}

/// A decoded instruction.
#[derive(Clone, Debug)]
pub struct Instruction<'a> {
    pub opcode: &'static Opcode,
    pub token: u32,
    /// The texel offsets.
    pub offsets: [i8; 3],
    /// What follows the operands of a declaration.
    pub rest: Words<'a>,
    /// Only as many as the opcode has mean something.
    pub operands: [Operand<'a>; MAX_OPERANDS],
}

impl<'a> Instruction<'a> {
    /// Room to decode into.
    pub fn blank() -> Self {
        let opcode = OPCODES[DATA].as_ref().expect("the table has a row for data");
        Self { opcode, token: 0, offsets: [0; 3], rest: Words::default(), operands: [Operand::NULL; MAX_OPERANDS] }
    }

    /// Becomes `encoded`.
    pub fn decode(&mut self, encoded: Encoded<'a>, arena: &'a Arena) -> Result<()> {
        const TEXEL_OFFSETS: u32 = 1;
        let Encoded { opcode, token, mut body, .. } = encoded;
        (self.opcode, self.token, self.offsets) = (opcode, token, [0; 3]);
        let mut extension = token;
        while extension & IS_EXTENDED != 0 {
            extension = body.take()?;
            if field(extension, 0, 6) == TEXEL_OFFSETS {
                self.offsets = [9, 13, 17].map(|first| (field(extension, first, 4) << 4) as i8 >> 4);
            }
        }
        for operand in &mut self.operands[..opcode.operands.into()] {
            decode_operand(operand, &mut body, arena, 0)?;
        }
        self.rest = body;
        Ok(())
    }

    /// The operands that the opcode has.
    #[inline]
    pub fn operands(&self) -> &[Operand<'a>] {
        &self.operands[..self.opcode.operands.into()]
    }

    /// The lowest `width` bits of those whose meaning depends on the opcode.
    #[inline]
    pub fn controls(&self, width: u32) -> u32 {
        field(self.token, 11, width)
    }

    /// Whether a float result is limited to the range from 0 to 1.
    #[inline]
    pub fn saturates(&self) -> bool {
        field(self.token, 13, 1) != 0
    }

    /// Whether a condition holds if it is not zero, rather than if it is.
    #[inline]
    pub fn tests_nonzero(&self) -> bool {
        field(self.token, 18, 1) != 0
    }

    /// The components that must be computed exactly as written.
    #[inline]
    pub fn precise_mask(&self) -> u8 {
        field(self.token, 19, 4) as u8
    }
}

fn decode_operand<'a>(operand: &mut Operand<'a>, body: &mut Words<'_>, arena: &'a Arena, depth: usize) -> Result<()> {
    const EMPTY: u32 = 0;
    const MODIFIERS: u32 = 1;
    let token = body.take()?;
    let &(file, _) =
        FILES.get(field(token, 12, 8) as usize).ok_or_else(|| Error::damaged("an unknown register file"))?;
    let (bits, first) = (field(token, 4, 8) as u8, field(token, 4, 2) as u8);
    let (selection, mask, swizzle) = match (field(token, 0, 2), field(token, 2, 2)) {
        (0, _) => (Selection::Nothing, 1, [0; 4]),
        (1, _) => (Selection::Scalar, 1, [0; 4]),
        (2, 0) => (Selection::Mask, bits & 15, IDENTITY),
        (2, 1) => (Selection::Swizzle, 15, [0, 2, 4, 6].map(|shift| bits >> shift & 3)),
        (2, 2) => (Selection::One, 1 << first, [first; 4]),
        _ => return Err(Error::damaged("an operand selects components in an unknown way")),
    };
    let mask = if file == File::Null { 0 } else { mask };
    *operand = Operand { file, selection, mask, swizzle, rank: field(token, 20, 2) as u8, ..Operand::NULL };

    let mut extension = token;
    while extension & IS_EXTENDED != 0 {
        extension = body.take()?;
        match (field(extension, 0, 6), field(extension, 6, 8)) {
            (EMPTY, _) => {}
            (MODIFIERS, modifier @ 0..4) => {
                operand.is_negated = modifier & 1 != 0;
                operand.is_absolute = modifier & 2 != 0;
                operand.precision = Precision::from_code(field(extension, 14, 3));
                operand.is_non_uniform = field(extension, 17, 1) != 0;
            }
            _ => return Err(Error::damaged("an operand has an unknown modifier")),
        }
    }

    if matches!(file, File::Immediate | File::ImmediateDouble) {
        let count = match (selection, file) {
            (Selection::Scalar, File::Immediate) => 1,
            (Selection::Scalar, _) => 2,
            _ => 4,
        };
        for lane in 0..4 {
            operand.words[lane] = if lane < count { body.take()? } else { operand.words[lane - count] };
        }
        if operand.rank != 0 {
            return Err(Error::damaged("a literal has an index"));
        }
        if matches!(selection, Selection::Swizzle | Selection::One) {
            operand.words = swizzle.map(|component| operand.words[usize::from(component)]);
        }
        operand.swizzle = IDENTITY;
    }
    for index in 0..usize::from(operand.rank) {
        let (has_constant, has_register) = match field(token, 22 + 3 * index as u32, 3) {
            0 => (true, false),
            2 => (false, true),
            3 => (true, true),
            _ => return Err(Error::damaged("an index that is no 32-bit number")),
        };
        if has_constant {
            operand.words[index] = body.take()?;
        }
        if has_register {
            if depth == MAX_INDEX_DEPTH {
                return Err(Error::damaged(format!("indices nest past the limit of {MAX_INDEX_DEPTH}")));
            }
            let mut register = Operand::NULL;
            decode_operand(&mut register, body, arena, depth + 1)?;
            operand.relative[index] = arena.copy(&[register]).first();
        }
    }
    Ok(())
}

/// The code of a shader.
#[derive(Clone, Copy, Debug)]
pub struct Tokens<'a> {
    pub stage: Stage,
    pub model: Version,
    words: &'a [[u8; 4]],
    /// Where the words start in the file.
    start: usize,
}

impl<'a> Tokens<'a> {
    /// The position of the first instruction.
    pub const FIRST: usize = 2;

    /// Finds the code of `container`, and checks its header.
    pub fn of(container: &Container<'a>) -> Result<Self> {
        let part = tag::TOKENS.into_iter().rev().find_map(|tag| container.find(tag));
        let part = part.ok_or_else(|| Error::damaged("the container has no code"))?;
        let all = Words(part.data.as_chunks().0);
        let (version, length) = (all.get(0), all.get(1) as usize);
        let words = all.0.get(..length).filter(|words| words.len() >= Self::FIRST);
        let words = words.ok_or_else(|| damaged(part.start, "the code's length does not fit its part"))?;
        let stage = Stage::from_code(version >> 16).filter(|&stage| stage <= Stage::Compute);
        let stage = stage.ok_or_else(|| Error::unsupported("a DXBC library"))?;
        Ok(Self { stage, model: (field(version, 4, 4), field(version, 0, 4)), words, start: part.start })
    }

    /// The length in words.
    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// Whether a resource operand names a declared range and then a register, as it does from shader model 5.1.
    pub fn has_ranges(&self) -> bool {
        self.model >= (5, 1)
    }

    /// Gives `error` the place of the instruction at `position`.
    #[cold]
    pub fn locate(&self, position: usize, error: Error) -> Error {
        match error.kind() {
            crate::ErrorKind::Damaged => error.at(crate::Place::Byte(self.start + 4 * position)),
            _ => error,
        }
    }

    /// The instruction at `position`, unless the code ends there.
    #[inline]
    pub fn at(&self, position: usize) -> Result<Option<Encoded<'a>>> {
        let Some((token, after)) = self.words.get(position..).and_then(<[_]>::split_first) else { return Ok(None) };
        let fault = |cause| self.locate(position, Error::damaged(cause));
        let token = u32::from_le_bytes(*token);
        let code = field(token, 0, 11) as usize;
        let opcode = OPCODES.get(code).and_then(Option::as_ref).ok_or_else(|| fault("an unknown opcode"))?;
        let (token, header, length) = match code {
            DATA => (token & !IS_EXTENDED, 2, Words(after).get(0) as usize),
            _ => (token, 1, field(token, 24, 7) as usize),
        };
        let body = self.words[position..].get(header..length);
        let body = Words(body.ok_or_else(|| fault("an instruction's length does not fit the code"))?);
        Ok(Some(Encoded { opcode, token, next: position + length, body }))
    }

    /// Calls `visit` with each instruction in turn, and gives its error that instruction's place.
    #[inline]
    pub fn each(&self, mut visit: impl FnMut(Encoded<'a>) -> Result<()>) -> Result<()> {
        let mut position = Self::FIRST;
        while let Some(encoded) = self.at(position)? {
            visit(encoded).map_err(|error| self.locate(position, error))?;
            position = encoded.next;
        }
        Ok(())
    }
}
