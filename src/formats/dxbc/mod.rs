//! Shader models 4.0 to 5.1: the token format of Direct3D 10 and 11, and its conversion to DXIL.

mod disassemble;
mod interface;
mod lower;
mod metadata;
mod opcode;
mod parts;
pub(super) mod record;
mod reflection;
mod resources;
mod root_signature;
mod signature;
#[cfg(test)]
mod tests;
mod tokens;

pub use disassemble::disassemble;

use self::interface::Interface;
use self::metadata::Describer;
use self::opcode::Action;
use self::tokens::Tokens;
use super::container::{Container, ProgramVersion, Tag, tag};
use crate::Result;
use crate::arena::{Arena, List};
use crate::dxil::{SignatureKind, Stage, Version};
use crate::ir::Module;

/// A converted shader.
pub struct Converted<'a> {
    /// The program, in register form. Of its flags it has only those that do not follow from its code.
    pub module: Module<'a>,
    /// What the header of the program says.
    pub version: ProgramVersion,
    /// The module of the `STAT` part, whose flags must become those of the program.
    pub reflection: Option<Module<'a>>,
    /// The parts that no pass changes.
    pub parts: List<'a, (Tag, &'a [u8])>,
}

/// Converts the shader in `container` to shader model 6.0. One that has no valid form there is unsupported.
pub fn convert<'a>(container: &Container<'a>, arena: &'a Arena, keeps_reflection: bool) -> Result<Converted<'a>> {
    let mut interface = Interface::read(container, arena)?;
    let stage = interface.tokens.stage;
    let mut module = lower::lower(container, &mut interface, arena)?;
    interface.bindings.check(stage, arena)?;
    Describer::new(&mut module).shader(&interface, &interface.bindings.classes);
    let definitions = container.find(*b"RDEF").filter(|_| keeps_reflection);
    let reflection = definitions.map(|part| reflection::reflect(part, &interface, arena)).transpose()?;

    let mut parts = arena.list_for(6);
    parts.push((tag::PIPELINE_STATE, parts::pipeline_state(&interface, arena)));
    if let Some(part) = container.find(tag::ROOT_SIGNATURE) {
        root_signature::check(part, &interface, arena)?;
        parts.push((part.tag, part.data));
    }
    for (tag, side) in
        [(*b"ISG1", SignatureKind::Input), (*b"OSG1", SignatureKind::Output), (*b"PSG1", SignatureKind::Patch)]
    {
        if side != SignatureKind::Patch || !interface.signature(side).elements.is_empty() {
            parts.push((tag, parts::signature(&interface, side, arena)));
        }
    }
    parts.extend(container.find(tag::PRIVATE).map(|part| (part.tag, part.data)));
    let version = ProgramVersion { stage: stage as u32, model: metadata::MODEL, dxil: metadata::DXIL };
    Ok(Converted { module, version, reflection, parts })
}

/// What can be said of a shader without converting it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Facts {
    /// Its stage.
    pub stage: Stage,
    /// Its shader model.
    pub model: Version,
    /// Its instructions, without declarations.
    pub instructions: usize,
}

/// The facts of the shader in `container`.
pub fn facts(container: &Container<'_>) -> Result<Facts> {
    let tokens = Tokens::of(container)?;
    let mut instructions = 0;
    tokens.each(|encoded| {
        instructions += usize::from(!matches!(encoded.opcode.action, Action::Declare(_) | Action::Start(_)));
        Ok(())
    })?;
    Ok(Facts { stage: tokens.stage, model: tokens.model, instructions })
}
