//! Shows the IR between the steps of the passes.

use super::plan::{Action, plan};
use super::{Optimizer, Options, Outcome, Pass};
use crate::formats::text;
use crate::{Result, passes};

/// A module as one step of a pass has left it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Snapshot<'a> {
    /// The pass.
    pub pass: Pass,
    /// The name of the step.
    pub step: &'static str,
    /// The module, as LLVM text.
    pub text: &'a str,
}

impl Optimizer {
    /// Runs the passes that [`optimize`](Self::optimize) would, and calls `show` after each step that changes
    /// something, if it belongs to one of the passes in `after`. There is no output.
    pub fn trace(
        &mut self,
        input: &[u8],
        options: &Options,
        after: &[Pass],
        mut show: impl FnMut(Snapshot<'_>),
    ) -> Result<()> {
        let is_wanted = |pass: Pass| after.iter().flat_map(|it| it.members()).any(|it| it.name() == pass.name());
        self.run_group(&[input], options, |_, job| {
            let (facts, module) = job.read()?;
            let plan = plan(&facts, options)?;
            if matches!(plan.action, Action::Convert | Action::Optimize) {
                let mut module = module.map_or_else(|| job.input.read(job.arena), Ok)?;
                job.strip(&plan, &mut module);
                passes::run_watched(&mut module, job.pass_list(), &mut |pass, step, module| {
                    if is_wanted(pass) {
                        job.scratch.clear();
                        text::write(&mut module.clone(), job.scratch)?;
                        show(Snapshot { pass, step, text: &String::from_utf8_lossy(job.scratch) });
                    }
                    Ok(())
                })?;
            }
            Ok(Outcome::Unchanged)
        });
        self.results([input]).try_for_each(|result| result.map(drop))
    }
}
