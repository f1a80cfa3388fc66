//! One shader's way from bytes to bytes, and the policy on what is left alone.

use std::borrow::Cow;

use super::failure::{catch, wrong_digest};
use super::input::Input;
use super::repack::{NewCode, repack};
use super::slot::Slot;
use super::upkeep::keep_up;
use super::{
    Counts, Emit, Format, Options, Outcome, Pass, Passes, Signature, Statistics, Step, Strip, Timing, Verdict,
};
use crate::arena::{Arena, append};
use crate::dxil::{self, Description, ShaderFlags, Summary};
use crate::formats::container::Container;
use crate::formats::{bitcode, text};
use crate::ir::Module;
use crate::{Error, ErrorKind, Result, analysis, passes};

const DXBC: &str = "DXBC, which is converted only with --convert-dxbc";
const DEBUG_INFO: &str = "embedded debug info";

/// Why code is left as it is.
type Reason = Cow<'static, str>;

/// The work on one shader.
pub(super) struct Rewrite<'r, 'a> {
    pub arena: &'a Arena,
    pub input: Input<'a>,
    pub options: &'r Options,
    pub parallel: bool,
    /// An empty buffer for the new module.
    pub scratch: &'r mut Vec<u8>,
    /// The outputs of the group so far, to which this one is appended.
    pub outputs: &'r mut Vec<u8>,
    pub slot: &'r mut Slot,
}

impl<'a> Rewrite<'_, 'a> {
    /// Fills the slot. Its output counts only if the outcome is [`Outcome::Changed`].
    pub fn run(mut self) -> Result<Outcome> {
        if self.slot.signature == Some(Signature::Wrong) && !self.options.sign {
            // The reader may be able to say where the damage lies.
            let damage = self.input.program.and_then(|_| self.input.read(self.arena).err());
            return Err(damage.filter(|error| error.kind() == ErrorKind::Damaged).unwrap_or_else(wrong_digest));
        }
        if let Some(irregularity) = self.kept_container().and_then(|container| container.irregularity()) {
            return Ok(Outcome::PassedThrough(irregularity.into()));
        }
        let Some(container) = self.input.tokens() else { return self.rewrite_module() };
        let reason = match self.options.convert_dxbc.then(|| self.convert(&container)) {
            None => DXBC.into(),
            Some(Err(error)) if error.kind() == ErrorKind::Unsupported => error.cause().to_owned().into(),
            Some(result) => return result,
        };
        self.slot.statistics = Statistics::default();
        Ok(self.keep_code(Some(reason), self.options.strip))
    }

    /// What has been written for this shader.
    pub(super) fn output(&self) -> &[u8] {
        &self.outputs[self.slot.output.start..]
    }

    /// The input's container, if the output is to be one too.
    fn kept_container(&self) -> Option<Container<'a>> {
        self.input.container.filter(|_| self.options.emit == Emit::Same)
    }

    /// The format of the output, for an input that is not DXBC.
    fn output_format(&self) -> Format {
        match self.options.emit {
            Emit::Same => self.input.format,
            Emit::Bitcode => Format::Bitcode,
            Emit::Text => Format::Text,
        }
    }

    fn rewrite_module(&mut self) -> Result<Outcome> {
        let (options, changes_form) = (self.options, self.output_format() != self.input.format);
        let mut module = match self.input.read_with(self.arena, self.parallel) {
            Err(error) if error.kind() == ErrorKind::Unsupported && !changes_form => {
                return Ok(self.keep_code(Some(error.cause().to_owned().into()), Strip::empty()));
            }
            result => result?,
        };
        let description = module.is_dxil().then(|| Description::of(&module)).flatten();
        let pinned = module.is_dxil().then(|| dxil::pinned(&module, description.as_ref())).flatten();
        // What is pinned may follow rules that are not known here.
        if !self.is_trusted() && pinned.is_none() {
            analysis::verify_with(&module, self.parallel)?;
        }
        self.slot.statistics.before = Counts::of(&module);
        self.slot.statistics.after = self.slot.statistics.before;
        let is_plain_copy = options.passes == Passes::List(Vec::new());
        let is_repack = !changes_form && (options.sign || !options.strip.is_empty());
        self.slot.clock.lap(Step::Read);

        match pinned.or(self.would_lose_debug_info(&module).then_some(DEBUG_INFO)) {
            Some(reason) if changes_form => self.slot.statistics.code_kept = Some(reason.into()),
            Some(reason) => {
                let strip = if pinned.is_some() { Strip::empty() } else { options.strip };
                return Ok(self.keep_code(Some(reason.into()), strip));
            }
            None if is_plain_copy && is_repack => return Ok(self.keep_code(None, options.strip)),
            None if is_plain_copy => {}
            None => match self.improve(&mut module, description) {
                Ok(Some(summary)) => return self.write(&mut module, summary),
                Ok(None) if changes_form => {}
                Ok(None) => return Ok(self.keep_code(None, options.strip)),
                Err(error) if error.kind() == ErrorKind::Unsupported && !changes_form => {
                    return Ok(self.keep_code(Some(error.cause().to_owned().into()), options.strip));
                }
                Err(error) => return Err(error),
            },
        }
        dxil::drop_unused_cast_declarations(&mut module)?;
        self.write(&mut module, Summary::default())
    }

    /// Whether the IR is known to be sound. Whoever signed these very bytes has validated them, and the parser of
    /// text verifies what it reads.
    fn is_trusted(&self) -> bool {
        self.slot.signature == Some(Signature::Signed) && !self.options.verify || self.input.format == Format::Text
    }

    /// Whether debug info would be left describing the old code. Passes that are asked for by name do run on a
    /// module that holds its own.
    fn would_lose_debug_info(&self, module: &Module<'_>) -> bool {
        let is_debug = |tag| Strip::DEBUG.drops(tag) && !self.options.strip.drops(tag);
        self.kept_container().is_some_and(|container| container.parts().any(|part| is_debug(part.tag)))
            || self.options.passes == Passes::Default && !module.metadata.named("llvm.dbg.cu").is_empty()
    }

    /// Runs the passes. Gives the new summary, unless the result is not worth writing.
    fn improve(
        &mut self,
        module: &mut Module<'a>,
        description: Option<Description<'a>>,
    ) -> Result<Option<Summary<'a>>> {
        // Drivers need not know register calls, so losing them is a gain even if loads and stores take their place.
        let has_registers =
            module.globals.items().iter().any(|global| {
                global.name.starts_with(b"dx.op.tempReg") || global.name.starts_with(b"dx.op.minPrecXReg")
            });
        let changed = self.run_passes(module)?;
        let is_default = self.options.passes == Passes::Default;
        let declared = description.map(|description| description.flags).unwrap_or_default();
        let cleared = declared & if is_default { ShaderFlags::DISABLE_OPTIMIZATIONS } else { ShaderFlags::empty() };
        let (before, mut after) = (self.slot.statistics.before, Counts::of(module));
        let must_gain = is_default && !has_registers && self.output_format() == self.input.format;
        let is_worth_it = |after: Counts| {
            !cleared.is_empty()
                || changed && (!must_gain || (after.instructions, after.casts) < (before.instructions, before.casts))
        };
        let mut summary = Summary::default();
        if is_worth_it(after) && module.is_dxil() {
            summary = keep_up(&self.input, module, cleared, self.parallel)?;
            after.instructions = Counts::of(module).instructions;
            self.slot.clock.lap(Step::Upkeep);
        }
        if !is_worth_it(after) {
            return Ok(None);
        }
        self.slot.statistics.after = after;
        Ok(Some(summary))
    }

    /// The passes to run; `None` for the default pipeline. Converted DXBC is no DXIL until it is cleaned up.
    pub(super) fn pass_list(&self) -> Option<&'a [Pass]> {
        let Passes::List(list) = &self.options.passes else { return None };
        let missing =
            [Pass::DXIL_CLEANUP].iter().filter(|pass| self.input.format == Format::Dxbc && !list.contains(pass));
        Some(self.arena.collect(missing.chain(list).copied()).leak())
    }

    /// Says whether the passes changed anything.
    pub(super) fn run_passes(&mut self, module: &mut Module<'a>) -> Result<bool> {
        let (list, clock) = (self.pass_list(), &mut self.slot.clock);
        let is_timed = clock.is_running();
        let mut timer =
            |passes::Sweep { pass, time, removed, .. }| clock.add(Timing { step: Step::Pass(pass), time, removed });
        let settings = passes::Settings { parallel: self.parallel, timer: is_timed.then_some(&mut timer) };
        let changed = catch(|| passes::run(module, list, settings));
        self.slot.clock.split();
        if self.kept_container().is_some() && !module.is_dxil() {
            // A module with nothing of DXIL's in it gets past the SPIR-V passes' own refusal.
            return Err(Error::refused("the passes for SPIR-V cannot take a DXIL container"));
        }
        changed.map_err(|error| self.blame(error))
    }

    pub(super) fn write(&mut self, module: &mut Module<'a>, summary: Summary<'a>) -> Result<Outcome> {
        match self.output_format() {
            Format::Text => text::write(module, self.scratch)?,
            _ => bitcode::write(module, self.parallel, self.scratch)?,
        }
        if let Some((container, program)) = self.kept_container().zip(self.input.program) {
            let code = NewCode { version: program.version, bitcode: self.scratch, summary };
            repack(&container, self.options.strip, Some(code), self.outputs);
            self.slot.pending.shader_hash = container.shader_hash().is_some_and(|hash| !hash.covers_source);
        } else {
            append(self.outputs, self.scratch);
        }
        self.finish()
    }

    /// Settles an output that holds new code. Debug builds always check that code, short of running it.
    pub(super) fn finish(&mut self) -> Result<Outcome> {
        self.slot.clock.lap(Step::Write);
        if self.options.verify || cfg!(debug_assertions) {
            self.verify_output()?;
            self.slot.clock.lap(Step::Verify);
        }
        Ok(self.settle())
    }

    /// Leaves the code as it is, and strips and signs its container if that is asked for.
    fn keep_code(&mut self, reason: Option<Reason>, strip: Strip) -> Outcome {
        if self.options.verify && reason.is_none() {
            self.slot.statistics.verdict = Some(Verdict::Verified);
        }
        let has_work =
            |container: &Container<'_>| self.must_sign() || container.parts().any(|part| strip.drops(part.tag));
        let Some(container) = self.kept_container().filter(has_work) else {
            return reason.map_or(Outcome::Unchanged, Outcome::PassedThrough);
        };
        repack(&container, strip, None, self.outputs);
        self.slot.statistics.code_kept = reason;
        self.slot.clock.lap(Step::Write);
        self.settle()
    }

    /// Whether the output is to be signed though the input is not.
    fn must_sign(&self) -> bool {
        self.options.sign && self.slot.signature != Some(Signature::Signed)
    }

    /// Decides on the digest of the output, and whether it is any different from the input.
    fn settle(&mut self) -> Outcome {
        let is_container = self.kept_container().is_some();
        self.slot.pending.digest =
            is_container && (self.options.sign || self.slot.signature == Some(Signature::Signed));
        if self.output() == self.input.bytes && !(is_container && self.must_sign()) {
            Outcome::Unchanged
        } else {
            Outcome::Changed
        }
    }
}
