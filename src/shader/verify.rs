//! Judges what was written against what was read, and finds the pass to blame.

use super::input::Input;
use super::optimizer::catch;
use super::rewrite::Rewrite;
use super::{Format, Pass, Verdict};
use crate::dxil::rules;
use crate::eval::{self, Comparison};
use crate::ir::Module;
use crate::{Error, ErrorKind, Result, analysis, passes};

/// The inputs of every verification are drawn from this, so that a run can be repeated.
const SEED: u64 = 1;

impl<'a> Rewrite<'_, 'a> {
    /// Reads the output back and judges it, so that upkeep and the writer are judged too.
    pub(super) fn verify_output(&mut self) -> Result<()> {
        let before = self.input.read(self.arena)?;
        let output = Input::open(self.arena.copy(self.output()))?.ok_or_else(|| Error::internal("no output"))?;
        let judged = output.read(self.arena).and_then(|after| self.judge(&before, &after));
        let verdict = judged.map_err(|error| self.blame(Error::internal(format!("the output is wrong: {error}"))))?;
        self.slot.statistics.verdict = match verdict {
            Some(Verdict::Verified) if self.input.format == Format::Dxbc => {
                Some(Verdict::NotJudged("DXBC is not run, only what it is converted to".into()))
            }
            verdict => verdict,
        };
        Ok(())
    }

    /// Checks the IR and DXIL's rules, and then behaviour if that is asked for.
    fn judge(&self, before: &Module<'a>, after: &Module<'a>) -> Result<Option<Verdict>> {
        analysis::verify(after)?;
        if after.is_dxil()
            && let Some(fault) = rules::faults(after).first()
            && rules::faults(before).is_empty()
        {
            return Err(Error::internal(fault.describe(after)));
        }
        match self.options.verify.then(|| eval::compare(before, after, SEED)) {
            None => Ok(None),
            Some(Comparison::Same) => Ok(Some(Verdict::Verified)),
            Some(Comparison::NotJudged(reason)) => Ok(Some(Verdict::NotJudged(reason.into()))),
            Some(Comparison::Differs(how)) => Err(Error::internal(format!("behaviour differs {how}"))),
        }
    }

    /// Runs the passes again, one at a time, to name the first that goes wrong. If none does, `error` stands.
    pub(super) fn blame(&self, error: Error) -> Error {
        let (ErrorKind::Internal, Ok(before)) = (error.kind(), self.input.read(self.arena)) else { return error };
        let mut module = before.clone();
        // The default pipeline repeats its passes, and a second round shows most of what that brings.
        let twice = [Pass::DEFAULT; 2].concat();
        let culprit = self.pass_list().unwrap_or(&twice).iter().find_map(|&pass| {
            let judged = catch(|| match passes::run(&mut module, Some(&[pass]), passes::Settings::default())? {
                true => self.judge(&before, &module),
                false => Ok(None),
            });
            Some(Error::internal(format!("after the pass {}, {}", pass.name(), judged.err()?)))
        });
        culprit.unwrap_or(error)
    }
}
