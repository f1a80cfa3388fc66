//! Judges what was written against what was read, and finds the pass to blame.

use super::failure::{catch, wrong_output};
use super::input::Input;
use super::job::Job;
use super::{Format, Pass, Verdict};
use crate::dxil::rules;
use crate::eval::{self, Comparison};
use crate::ir::Module;
use crate::{Error, ErrorKind, Result, analysis, passes};

/// The inputs of every verification are drawn from this, so that a run can be repeated.
pub(super) const SEED: u64 = 1;
pub(super) const DXBC_IS_NOT_RUN: &str = "DXBC is not run, only what it is converted to";

impl<'a> Job<'_, 'a> {
    /// Reads the output back and judges it, so that upkeep and the writer are judged too.
    pub(super) fn verify_output(&mut self) -> Result<()> {
        let before = self.input.read(self.arena)?;
        let bytes = self.arena.copy(self.output());
        // The text of an empty module is not known by its content.
        let output =
            Input::open(bytes)?.unwrap_or(Input { bytes, format: Format::Text, container: None, program: None });
        let judged = output.read(self.arena).and_then(|after| judge(&before, &after, self.options.verify));
        let verdict = judged.map_err(|error| self.blame(wrong_output(&error)))?;
        self.slot.statistics.verdict = match verdict {
            Some(Verdict::Verified) if self.input.format == Format::Dxbc => {
                Some(Verdict::NotJudged(DXBC_IS_NOT_RUN.into()))
            }
            verdict => verdict,
        };
        Ok(())
    }

    /// Names the first pass that goes wrong. If none does, `error` stands.
    pub(super) fn blame(&self, error: Error) -> Error {
        let (ErrorKind::Internal, Ok(before)) = (error.kind(), self.input.read(self.arena)) else { return error };
        let (list, interprets) = (self.pass_list(), self.options.verify);
        let mut culprit = None;
        let replayed = catch(|| {
            passes::run_watched(&mut before.clone(), list, &mut |pass, _, module| {
                judge(&before, module, interprets).map(drop).inspect_err(|_| culprit = Some(pass))
            })
        });
        match (replayed, culprit) {
            (Ok(_), _) => error,
            (Err(fault), Some(pass)) => fault_of(pass, &fault),
            // A step that panics is never shown. Two rounds of the passes, each by itself, find most of those.
            (Err(_), None) => {
                let members = list.unwrap_or(Pass::DEFAULT).iter().flat_map(|pass| pass.members());
                let run = |module: &mut Module<'a>, pass| passes::run(module, Some(&[pass]), Default::default());
                first_wrong_pass(&before, &Vec::from_iter(members).repeat(2), interprets, run).unwrap_or(error)
            }
        }
    }
}

fn fault_of(pass: Pass, fault: &Error) -> Error {
    Error::internal(format!("after the pass {}, {fault}", pass.name()))
}

/// Checks the IR and DXIL's rules, and then behaviour if it `interprets`.
fn judge<'a>(before: &Module<'a>, after: &Module<'a>, interprets: bool) -> Result<Option<Verdict>> {
    analysis::verify(after)?;
    if after.is_dxil()
        && let Some(fault) = rules::faults(after).first()
        && rules::faults(before).is_empty()
    {
        return Err(Error::internal(fault.describe(after)));
    }
    match interprets.then(|| eval::compare(before, after, SEED)) {
        None => Ok(None),
        Some(Comparison::Same) => Ok(Some(Verdict::Verified)),
        Some(Comparison::NotJudged(reason)) => Ok(Some(Verdict::NotJudged(reason.into()))),
        Some(Comparison::Differs(how)) => Err(Error::internal(format!("behaviour differs {how}"))),
    }
}

/// Has `run` apply the passes one at a time, and judges the module after each that changes it.
fn first_wrong_pass<'a>(
    before: &Module<'a>,
    list: &[Pass],
    interprets: bool,
    run: impl Fn(&mut Module<'a>, Pass) -> Result<bool>,
) -> Option<Error> {
    let mut module = before.clone();
    list.iter().find_map(|&pass| {
        let judged = catch(|| if run(&mut module, pass)? { judge(before, &module, interprets) } else { Ok(None) });
        Some(fault_of(pass, &judged.err()?))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arena::Arena;
    use crate::formats::text;
    use crate::ir::{Block, Body, TypeId, Value};

    type Harm = fn(&mut Body<'_>, Value);

    /// The complaint when the second of three passes does `harm` to a division.
    fn complaint(harm: Harm) -> Option<String> {
        let arena = Arena::default();
        let module = text::read(b"define i32 @f(i32 %a) {\n  %b = udiv i32 %a, 3\n  ret i32 %b\n}", &arena).unwrap();
        let list = ["sroa", "cse", "dce"].map(|name| name.parse().unwrap());
        let error = first_wrong_pass(&module, &list, true, |module, pass| {
            let division = module.bodies[0].insts(Block::ENTRY)[0];
            if pass == list[1] {
                harm(&mut module.bodies[0], division);
            }
            Ok(true)
        });
        error.map(|error| error.to_string())
    }

    #[test]
    fn the_pass_is_named_that_panics_breaks_the_ir_breaks_a_rule_or_changes_behaviour() {
        let cases: [(&str, Harm); 4] = [
            ("panicked: on purpose", |_, _| panic!("on purpose")),
            ("types", |body, division| body.set_ty(division, TypeId::F32)),
            ("constant zero", |body, division| body.operands_mut(division)[1] = body.int32(0)),
            ("behaviour differs in @f", |body, division| body.operands_mut(division)[1] = body.int32(4)),
        ];
        for (expected, harm) in cases {
            let complaint = complaint(harm).unwrap();
            assert!(complaint.starts_with("after the pass cse, ") && complaint.contains(expected), "{complaint}");
        }
        assert_eq!(complaint(|_, _| {}), None);
    }
}
