//! From DXBC to a finished DXIL container.

use super::failure::wrong_output;
use super::job::Job;
use super::plan::Plan;
use super::repack::BLANK_HASH;
use super::{Counts, Format, Outcome, Step, Strip};
use crate::dxil::{self, Description, ShaderFlags, Summary, rules};
use crate::formats::container::{Writer, set_digest, tag};
use crate::formats::{bitcode, dxbc};
use crate::{Error, Result, analysis};

impl Job<'_, '_> {
    /// Converts the input. A shader that would not be valid DXIL is unsupported.
    pub fn convert(&mut self, plan: &Plan) -> Result<Outcome> {
        let (options, container) = (self.options, self.input.tokens().expect("only DXBC is converted"));
        let keeps_reflection = plan.format == Format::Dxil && !options.strip.contains(Strip::REFLECTION);
        let dxbc::Converted { mut module, version, mut reflection, parts } =
            dxbc::convert(&container, self.arena, keeps_reflection)?;
        self.slot.statistics.before = Counts::of(&module);
        self.slot.clock.lap(Step::Read);

        self.run_passes(plan, &mut module)?;
        let optimized = Counts::of(&module);
        let mut survey = dxil::remove_unused(&mut module, self.parallel)?;
        let mut flags = survey.flags(&module) | survey.unchecked_flags();
        if options.passes.has_default() {
            flags -= ShaderFlags::DISABLE_OPTIMIZATIONS;
        }
        dxil::set_flags(&mut module, flags);
        survey.description = survey.description.map(|description| Description { flags, ..description });
        self.slot.statistics.after = Counts::of(&module);
        self.slot.clock.lap_removing(Step::Upkeep, optimized.instructions, self.slot.statistics.after.instructions);

        let verified =
            analysis::verify_with(&module, self.parallel).map_err(|fault| self.blame(wrong_output(&fault)))?;
        let declared = Summary { flags, ..Summary::default() };
        if let Err(error) = dxil::validate(&module, &verified, &survey, &declared, self.parallel) {
            // DXBC allows code that DXIL does not. Any other fault is the converter's.
            let fault = rules::faults(&module).first().map(|fault| fault.rule.text());
            let unsupported = |rule| Error::unsupported(format!("DXBC that would give {rule}"));
            return Err(fault.map_or_else(|| wrong_output(&error), unsupported));
        }
        self.slot.clock.lap(Step::Check);
        if plan.format != Format::Dxil {
            return self.write_new_code(plan, &mut module, None);
        }

        bitcode::write(&mut module, self.parallel, self.scratch)?;
        let program_size = self.scratch.len();
        if let Some(reflection) = &mut reflection {
            dxil::set_flags(reflection, flags);
            bitcode::write(reflection, false, self.scratch)?;
        }
        let (program, reflected) = self.scratch.split_at(program_size);
        let kept = parts.iter().filter(|(tag, data)| !options.strip.intersects(Strip::of_part(*tag, data)));
        let mut writer = Writer::new(self.outputs, 3 + usize::from(reflection.is_some()) + kept.clone().count());
        // The signatures are not padded, so the parts that must be aligned come first.
        writer.part(tag::FEATURES, &flags.features().to_le_bytes());
        writer.part(tag::HASH, &BLANK_HASH);
        writer.program(tag::PROGRAM, version, program);
        if reflection.is_some() {
            writer.program(tag::STATISTICS, version, reflected);
        }
        kept.for_each(|(tag, data)| writer.part(*tag, data));
        set_digest(writer.finish(), container.digest());
        self.slot.pending.shader_hash = true;
        self.finish(plan)
    }
}
