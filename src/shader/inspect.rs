//! Looking at a shader without changing it.

use super::facts::Facts;
use super::input::Input;
use super::{Counts, Format, Optimizer, Options, Passes, Signature, Stage, Strip};
use crate::arena::Arena;
use crate::dxil::Description;
use crate::formats::container::{Part as RawPart, Program, tag};
use crate::formats::{bitcode, dxbc, interface_tables, text};
use crate::{ErrorKind, Result};

/// What a file holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Info {
    /// How the file holds its shader.
    pub format: Format,
    /// The stage, if the shader names one.
    pub stage: Option<Stage>,
    /// The shader model, major and minor, if the shader names one.
    pub model: Option<(u32, u32)>,
    /// What the digest says, if the file is a container.
    pub signature: Option<Signature>,
    /// Instructions, casts and bytes.
    pub counts: Counts,
    /// The parts, if the file is a container.
    pub parts: Vec<Part>,
    /// The bytes that each choice of [`Strip`] saves, with no pass run. One that saves none, or would fail, is left
    /// out.
    pub savings: Vec<(Strip, u64)>,
}

/// A part of a container.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Part {
    /// Its tag, with bytes outside printable ASCII escaped.
    pub tag: String,
    /// Its bytes, with its header and table entry.
    pub bytes: u64,
    /// The choices that drop it. Empty if none does.
    pub stripped_by: Strip,
}

impl Optimizer {
    /// The shader as text: LLVM's form, or for DXBC its own assembly. That of a container opens with a comment that
    /// lists its signatures and bindings. A file that holds several shaders gives one after another.
    pub fn disassemble(&mut self, input: &[u8]) -> Result<String> {
        self.with_input(input, disassemble)?.map_or_else(|| self.disassemble_within(input), Ok)
    }

    /// What the input holds, or nothing if it is no shader.
    pub fn inspect(&mut self, input: &[u8]) -> Result<Option<Info>> {
        let Some((mut info, held)) = self.inspect_shader(input)? else { return Ok(None) };
        for strip in held {
            // Only doing it shows what it saves: pinned bitcode needs padding, and a module may be written anew.
            let options = Options { strip, passes: Passes::List(Vec::new()), ..Options::default() };
            let saved = self.optimize(input, &options).map_or(0, |it| input.len().saturating_sub(it.bytes.len()));
            info.savings.extend((saved > 0).then_some((strip, saved as u64)));
        }
        Ok(Some(info))
    }

    /// All but the savings, and what there is to strip.
    pub(super) fn inspect_shader(&mut self, input: &[u8]) -> Result<Option<(Info, Strip)>> {
        self.with_input(input, inspect)
    }
}

fn disassemble<'a>(arena: &'a Arena, input: Input<'a>) -> Result<String> {
    if let Some(container) = input.tokens() {
        return Ok(interface_tables::of_dxbc(&container) + &dxbc::disassemble(&container, arena)?);
    }
    let (mut module, mut listing) = (input.read(arena)?, Vec::new());
    let tables = input.container.map_or_else(String::new, |container| {
        let reflection = container.find(tag::STATISTICS).and_then(|part| Program::parse(part).ok());
        let reflection = reflection.and_then(|program| bitcode::read(program.bitcode, arena).ok());
        interface_tables::of_dxil(&container, reflection.as_ref().unwrap_or(&module))
    });
    text::write(&mut module, &mut listing)?;
    Ok(tables + str::from_utf8(&listing).expect("text is written in ASCII"))
}

fn inspect<'a>(arena: &'a Arena, input: Input<'a>) -> Result<(Info, Strip)> {
    let describe = |part: RawPart<'_>| Part {
        tag: part.tag.escape_ascii().to_string(),
        bytes: part.footprint() as u64,
        stripped_by: Strip::of_part(part.tag, part.data),
    };
    let mut info = Info {
        format: input.format,
        stage: input.program.and_then(|program| Stage::from_code(program.version.stage)),
        model: input.program.map(|program| program.version.model),
        signature: input.container.map(|container| container.signature()),
        counts: Counts::default(),
        parts: input.container.iter().flat_map(|container| container.parts()).map(describe).collect(),
        savings: Vec::new(),
    };
    let (facts, module) = Facts::read(&input, info.signature, Strip::all(), arena, false)?;
    if let Some(module) = module {
        let description = Description::of(&module);
        info.stage = info.stage.or(description.map(|description| description.stage));
        info.model = info.model.or(description.map(|description| description.model));
        info.counts = Counts::of(&module);
    }
    match input.tokens().map(|container| dxbc::facts(&container)) {
        Some(Ok(facts)) => {
            (info.stage, info.model) = (Some(facts.stage), Some(facts.model));
            info.counts.instructions = facts.instructions as u64;
        }
        Some(Err(error)) if error.kind() != ErrorKind::Unsupported => return Err(error),
        _ => {}
    }
    info.counts.bytes = input.bytes.len() as u64;
    Ok((info, facts.in_parts | facts.in_module))
}
