//! The work that all permutations of a shader share.

use super::interface::Interface;
use super::names::Names;
use super::{OpenShader, placeholders};
use crate::arena::Arena;
use crate::dxil::constant_buffers::{Reflected, reflect};
use crate::formats::container::{Program, set_digest, tag};
use crate::formats::{bitcode, dxbc};
use crate::ir::Module;
use crate::shader::facts::Facts;
use crate::shader::input::Input;
use crate::shader::plan::{Signing, plan};
use crate::shader::{
    Counts, Digest, Emit, Format, Optimizer, Options, Outcome, Pass, Passes, Reason, Signature, Strip,
};
use crate::{Error, ErrorKind, Result, analysis};

/// What only the file as it came can tell.
struct Source {
    signature: Option<Signature>,
    counts: Counts,
    had_debug_info: bool,
    has_placeholders: bool,
    reflected: Vec<Reflected>,
}

impl Optimizer {
    /// Reads a shader's reflection, and converts, strips and optimizes it as far as that needs no values. The options
    /// hold for all its permutations, and debug info is stripped whatever they say.
    pub fn prepare(&mut self, shader: &[u8], options: &Options) -> Result<OpenShader> {
        let source = self.open(shader, |arena, input| read_source(arena, &input, options))?;
        let written = Options { strip: options.strip | Strip::DEBUG, verify: false, ..options.clone() };
        // The passes would take a placeholder for the number that it seems to be.
        let mut prepared = if source.has_placeholders { shader.into() } else { self.optimize_open(shader, &written)? };
        let (interface, plan) = self.open(&prepared, |arena, input| {
            let signature = input.container.map(|container| container.signature());
            let (facts, module) = Facts::read(&input, signature, written.strip, arena, false)?;
            let plan = plan(&Facts { has_placeholders: false, ..facts }, &written)?;
            match (&plan.code_kept, module) {
                (None, Some(module)) => Ok((Interface::new(&module, &source.reflected), plan)),
                (reason, _) => Err(cannot_specialize(reason.as_deref().unwrap_or(&Reason::Dxbc))),
            }
        })?;
        if plan.signing != Signing::None {
            // The digest has been checked. Without one, that is not done again for each permutation.
            set_digest(&mut prepared, Digest([0; 16]));
        }
        let passes = match &options.passes {
            Passes::Default => vec![Pass::DEFAULT_WITH_UNROLLING],
            Passes::List(list) => list.clone(),
        };
        Ok(OpenShader {
            source: shader.into(),
            signature: source.signature,
            counts: source.counts,
            had_debug_info: source.had_debug_info,
            prepared,
            names: Names::of(&interface),
            interface,
            options: written,
            verifies: options.verify,
            plan,
            passes,
        })
    }

    fn open<T>(&mut self, bytes: &[u8], work: impl for<'a> FnOnce(&'a Arena, Input<'a>) -> Result<T>) -> Result<T> {
        let no_shader = || cannot_specialize("the file is no shader, or has a wrapper around it");
        self.with_input(bytes, work).map_err(never_passed_through)?.ok_or_else(no_shader)
    }

    /// Converts and strips the shader, and optimizes it unless the passes were chosen.
    fn optimize_open(&mut self, shader: &[u8], options: &Options) -> Result<Box<[u8]>> {
        let passes = if options.passes == Passes::Default { Passes::Default } else { Passes::List(Vec::new()) };
        let optimized = self.optimize(shader, &Options { passes, emit: Emit::Same, ..options.clone() })?;
        let reason = match &optimized.outcome {
            Outcome::PassedThrough(reason) => Some(reason),
            _ => optimized.statistics.code_kept.as_ref(),
        };
        match reason {
            Some(reason) if Format::of(shader) == Some(Format::Dxbc) => Err(cannot_specialize(reason)),
            _ => Ok(optimized.bytes.into()),
        }
    }
}

fn cannot_specialize(reason: &str) -> Error {
    Error::refused(format!("cannot specialize: {reason}"))
}

/// The open shader cannot stand in for a permutation, so what `opt` would pass through fails here.
pub(super) fn never_passed_through(error: Error) -> Error {
    if error.kind() == ErrorKind::Unsupported { cannot_specialize(error.cause()) } else { error }
}

fn read_source<'a>(arena: &'a Arena, input: &Input<'a>, options: &Options) -> Result<Source> {
    let signature = input.container.map(|container| container.signature());
    let (facts, module) = Facts::read(input, signature, Strip::DEBUG, arena, false)?;
    let had_debug_info = (facts.in_parts | facts.in_module).contains(Strip::DEBUG) || facts.names_pdb;
    let (module, reflected) = match (module, input.tokens()) {
        (Some(module), _) if module.is_dxil() && facts.obstacle.is_none() => {
            analysis::verify(&module)?;
            let reflected = reflection(arena, input, &module);
            (module, reflected)
        }
        (_, Some(container)) if options.convert_dxbc => {
            let converted = dxbc::convert(&container, arena, true)?;
            (converted.module, converted.reflection.as_ref().map(reflect).unwrap_or_default())
        }
        (_, Some(_)) => return Err(cannot_specialize(&Reason::Dxbc)),
        _ => return Err(cannot_specialize(facts.obstacle.as_deref().unwrap_or("LLVM IR that is not DXIL"))),
    };
    let has_placeholders = input.tokens().is_none() && !placeholders::find(&module).is_empty();
    Ok(Source { signature, counts: Counts::of(&module), had_debug_info, has_placeholders, reflected })
}

/// The buffers, from the first module that annotates one: reflection's own, the program, or that of the debug info.
fn reflection<'a>(arena: &'a Arena, input: &Input<'a>, program: &Module<'a>) -> Vec<Reflected> {
    let in_part = |tag| {
        let bitcode = Program::parse(input.container?.find(tag)?).ok()?.bitcode;
        Some(reflect(&bitcode::read_with(bitcode, arena, false).ok()?))
    };
    let annotated =
        |buffers: Option<Vec<Reflected>>| buffers.filter(|it| it.iter().any(|buffer| buffer.form.is_some()));
    annotated(in_part(tag::STATISTICS))
        .or_else(|| annotated(Some(reflect(program))))
        .or_else(|| annotated(in_part(*b"ILDB")))
        .unwrap_or_else(|| reflect(program))
}
