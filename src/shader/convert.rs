//! From DXBC to a finished DXIL container.

use super::rewrite::Rewrite;
use super::{Counts, Emit, Outcome, Passes, Step, Strip};
use crate::dxil::{self, ShaderFlags, rules};
use crate::formats::container::{Container, Writer, set_digest, tag};
use crate::formats::{bitcode, dxbc};
use crate::{Error, Result};

/// The contents of a `HASH` part whose hash is still to be made.
const BLANK_HASH: [u8; 20] = [0; 20];

impl<'a> Rewrite<'_, 'a> {
    /// Converts the shader in `container`. One that would not be valid DXIL is unsupported.
    pub(super) fn convert(&mut self, container: &Container<'a>) -> Result<Outcome> {
        let options = self.options;
        let keeps_reflection = options.emit == Emit::Same && !options.strip.contains(Strip::REFLECTION);
        let dxbc::Converted { mut module, version, mut reflection, parts } =
            dxbc::convert(container, self.arena, keeps_reflection)?;
        self.slot.statistics.before = Counts::of(&module);
        self.slot.clock.lap(Step::Read);

        self.run_passes(&mut module)?;
        if let Some(fault) = rules::faults(&module).first() {
            return Err(Error::unsupported(format!("DXBC that would give {}", fault.rule.text())));
        }
        let survey = dxil::sweep(&mut module, self.parallel)?;
        let mut flags = survey.flags(&module) | survey.unchecked_flags();
        if options.passes == Passes::Default {
            flags -= ShaderFlags::DISABLE_OPTIMIZATIONS;
        }
        dxil::set_flags(&mut module, flags);
        self.slot.statistics.after = Counts::of(&module);
        self.slot.clock.lap(Step::Upkeep);
        if options.emit != Emit::Same {
            return self.write(&mut module, dxil::Summary::default());
        }

        bitcode::write(&mut module, self.parallel, self.scratch)?;
        let program_size = self.scratch.len();
        if let Some(reflection) = &mut reflection {
            dxil::set_flags(reflection, flags);
            bitcode::write(reflection, false, self.scratch)?;
        }
        let (program, reflected) = self.scratch.split_at(program_size);
        let kept = parts.iter().filter(|(tag, _)| !options.strip.drops(*tag));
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
        self.finish()
    }
}
