//! The way from a module to bytes: check it, write it, and put it in its container. The digests are made later, for a
//! whole group at once.

use super::job::{Job, Upkept};
use super::plan::{Plan, Signing};
use super::repack::{NewCode, NewModule, Repack};
use super::{Format, Outcome, Step, Strip, upkeep};
use crate::Result;
use crate::arena::append;
use crate::formats::container::tag;
use crate::formats::{bitcode, text};
use crate::ir::Module;

impl<'a> Job<'_, 'a> {
    /// Writes a module whose code has changed, with what upkeep gave for it. Whatever described the old code
    /// goes: debug parts, the name of the PDB, and the old hash.
    pub fn write_new_code(
        &mut self,
        plan: &Plan,
        module: &mut Module<'a>,
        upkept: Option<Upkept<'a>>,
    ) -> Result<Outcome> {
        upkept.as_ref().map_or(Ok(()), |upkept| self.check_new_code(plan, module, upkept))?;
        let new_code = upkept.map(|Upkept { summary, .. }| NewCode {
            summary,
            reflection: upkeep::reflection(&self.input, &summary, self.arena),
        });
        self.write(plan, module, self.options.strip | Strip::DEBUG, new_code)?;
        self.slot.pending.shader_hash = plan.format == Format::Dxil;
        self.finish(plan)
    }

    /// Writes a module that has the input's code. Its symbols still hold, and so does the hash that leads to them.
    pub fn write_same_code(&mut self, plan: &Plan, module: &mut Module<'a>) -> Result<Outcome> {
        if plan.signing != Signing::None {
            self.check_same_code(plan, module)?;
        }
        self.write(plan, module, self.options.strip, None)?;
        self.slot.pending.shader_hash = plan.format == Format::Dxil
            && self.input.container.is_some_and(|container| {
                container.find(tag::PDB_NAME).is_none() && container.shader_hash().is_some_and(|it| !it.covers_source)
            });
        self.finish(plan)
    }

    fn write(&mut self, plan: &Plan, module: &mut Module<'a>, strip: Strip, new: Option<NewCode<'a>>) -> Result<()> {
        self.scratch.clear();
        match plan.format {
            Format::Text => text::write(module, self.scratch)?,
            _ => bitcode::write(module, self.parallel, self.scratch)?,
        }
        match self.input.container.zip(self.input.program).filter(|_| plan.format == Format::Dxil) {
            Some((container, program)) => {
                let module = Some(NewModule { version: program.version, bitcode: self.scratch, new_code: new });
                Repack { strip, module, is_pinned: false }.write(&container, self.outputs)?;
            }
            None => append(self.outputs, self.scratch),
        }
        Ok(())
    }

    /// Settles an output that holds a new module. Debug builds always read it back, short of running it.
    pub fn finish(&mut self, plan: &Plan) -> Result<Outcome> {
        self.slot.clock.lap(Step::Write);
        let follows_known_rules = plan.code_kept.as_ref().is_none_or(|reason| !reason.bars_checks());
        if (self.options.verify || cfg!(debug_assertions)) && follows_known_rules {
            self.verify_output()?;
            self.slot.clock.lap(Step::Verify);
        }
        Ok(self.settle(plan))
    }

    /// Asks for the digest of the output, and says whether that is any different from the input.
    pub fn settle(&mut self, plan: &Plan) -> Outcome {
        self.slot.pending.digest = plan.signing != Signing::None;
        let is_same = self.output() == self.input.bytes && plan.signing != Signing::First;
        if is_same { Outcome::Unchanged } else { Outcome::Changed }
    }

    /// What has been written for this shader.
    pub fn output(&self) -> &[u8] {
        &self.outputs[self.slot.output.start..]
    }
}
