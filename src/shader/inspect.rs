//! Looking at a shader without changing it.

use super::failure::{passed_through, wrong_digest};
use super::input::Input;
use super::{Counts, Format, Optimizer, Outcome, Signature, Stage, Strip};
use crate::arena::Arena;
use crate::dxil::{self, Description, rules};
use crate::formats::container::Part as RawPart;
use crate::formats::{dxbc, text};
use crate::{Error, ErrorKind, Result, analysis};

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
}

/// A part of a container.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Part {
    /// Its tag, with bytes outside printable ASCII escaped.
    pub tag: String,
    /// Its bytes with its header and table entry: what dropping it saves.
    pub bytes: u64,
    /// The choice that drops it. Empty if none does.
    pub stripped_by: Strip,
}

impl Optimizer {
    /// The shader as text: LLVM's form, or for DXBC its own assembly.
    pub fn disassemble(&mut self, input: &[u8]) -> Result<String> {
        self.with_input(input, disassemble)?.ok_or_else(|| Error::refused("the file is no shader"))
    }

    /// Checks the digest, the IR and DXIL's rules. A fault is an error. What is sound gives
    /// [`Outcome::Unchanged`]; what cannot be checked in full, [`Outcome::PassedThrough`].
    pub fn check(&mut self, input: &[u8]) -> Result<Outcome> {
        let checked = self.with_input(input, check);
        checked.map(|found| found.map_or(Outcome::NotAShader, |()| Outcome::Unchanged)).or_else(passed_through)
    }

    /// What the input holds, or nothing if it is no shader.
    pub fn inspect(&mut self, input: &[u8]) -> Result<Option<Info>> {
        self.with_input(input, inspect)
    }
}

fn disassemble<'a>(arena: &'a Arena, input: Input<'a>) -> Result<String> {
    if let Some(container) = input.tokens() {
        return dxbc::disassemble(&container, arena);
    }
    let mut listing = Vec::new();
    text::write(&mut input.read(arena)?, &mut listing)?;
    Ok(String::from_utf8(listing).expect("text is written in ASCII"))
}

fn check<'a>(arena: &'a Arena, input: Input<'a>) -> Result<()> {
    if input.container.is_some_and(|container| container.signature() == Signature::Wrong) {
        return Err(wrong_digest());
    }
    if let Some(container) = input.tokens() {
        dxbc::facts(&container)?;
        return Err(Error::unsupported("DXBC, to which DXIL's rules do not apply"));
    }
    let mut module = input.read(arena)?;
    if let Some(reason) = Description::of(&module).and_then(|description| dxil::newer_version(&description)) {
        return Err(Error::unsupported(reason));
    }
    analysis::verify(&module)?;
    if !module.is_dxil() {
        return Ok(());
    }
    let survey = rules::check(&mut module)?;
    if let Some(declared) = survey.description.map(|description| input.summary(&description))
        && let Some(what) = declared.updated(&module, &survey)?.difference(&declared)
    {
        return Err(Error::damaged(format!("the {what} do not follow from the code")));
    }
    Ok(())
}

fn inspect<'a>(arena: &'a Arena, input: Input<'a>) -> Result<Info> {
    let describe = |part: RawPart<'_>| Part {
        tag: part.tag.escape_ascii().to_string(),
        bytes: part.footprint() as u64,
        stripped_by: Strip::of_tag(part.tag),
    };
    let mut info = Info {
        format: input.format,
        stage: input.program.and_then(|program| Stage::from_code(program.version.stage)),
        model: input.program.map(|program| program.version.model),
        signature: input.container.map(|container| container.signature()),
        counts: Counts::default(),
        parts: input.container.iter().flat_map(|container| container.parts()).map(describe).collect(),
    };
    if let Err(error) = info.read_code(arena, &input)
        && error.kind() != ErrorKind::Unsupported
    {
        return Err(error);
    }
    info.counts.bytes = input.bytes.len() as u64;
    Ok(info)
}

impl Info {
    /// Fills in what only the code can say.
    fn read_code<'a>(&mut self, arena: &'a Arena, input: &Input<'a>) -> Result<()> {
        if let Some(container) = input.tokens() {
            let facts = dxbc::facts(&container)?;
            (self.stage, self.model) = (Some(facts.stage), Some(facts.model));
            self.counts.instructions = facts.instructions as u64;
            return Ok(());
        }
        let module = input.read(arena)?;
        let description = Description::of(&module);
        self.stage = self.stage.or(description.map(|description| description.stage));
        self.model = self.model.or(description.map(|description| description.model));
        self.counts = Counts::of(&module);
        Ok(())
    }
}
