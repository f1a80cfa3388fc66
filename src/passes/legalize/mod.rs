//! Legalization: the last step, which gives DXIL the forms that its validator and its consumers insist on.
//!
//! Those forms are no use to the other steps, which would only fold them away. So [`Legalizer::start`] takes them out,
//! the passes run on plain code, and [`Legalizer::finish`] puts in what the result needs. A second run thus finds
//! nothing to do.
//!
//! Only what cannot be mended afterwards is asked beforehand: see [`allows_flow`].

mod constants;
mod flow;
mod handles;
mod records;

use std::ops::Range;

pub use flow::allows_flow;

use self::handles::ResourceRange;
use crate::analysis::Platform;
use crate::arena::List;
use crate::dxil::Description;
use crate::dxil::rules::Limits;
use crate::ir::{Module, map_bodies};

/// What a module is owed once its passes have run.
#[derive(Clone)]
#[must_use = "the module is not right until `finish` has run"]
pub struct Legalizer<'a> {
    description: Option<Description<'a>>,
    /// One for each body; none if the module is not validated.
    debts: List<'a, Debt<'a>>,
}

#[derive(Clone, Copy)]
struct Debt<'a> {
    /// The ranges of resources whose handles have indices that count from the range's start for now.
    relative_ranges: &'a [ResourceRange],
    has_changed: bool,
    /// Whether it came with a refused constant, in a shader that no guard can make valid.
    is_invalid: bool,
}

impl<'a> Legalizer<'a> {
    /// Takes out of `module` what an earlier legalization, ours or DXC's, has put in.
    pub fn start(module: &mut Module<'a>, description: Option<Description<'a>>) -> Self {
        let mut debts = module.arena.list();
        if Platform::of(module).is_validated {
            // Microsoft's converter leaves the triple out, and the validator refuses such a shader in any case.
            let lacks_triple = description.is_some() && module.triple.is_empty();
            let resources = description.map(|description| description.resources).unwrap_or_default();
            module.with_bodies(|module, bodies| {
                let limits = std::cell::LazyCell::new(|| Limits::new(module, description.as_ref()));
                debts.extend(bodies.iter_mut().map(|body| Debt {
                    is_invalid: lacks_triple && !constants::refused(&limits, body).is_empty(),
                    has_changed: constants::has_guard(body) && constants::remove_guards(&limits, body),
                    relative_ranges: handles::make_relative(&resources, body),
                }));
            });
        }
        Self { description, debts }
    }

    /// Notes that the bodies at these positions have changed.
    pub fn note_change(&mut self, bodies: Range<usize>) {
        self.debts.get_mut(bodies).into_iter().flatten().for_each(|debt| debt.has_changed = true);
    }

    /// Makes `module` legal.
    pub fn finish(self, module: &mut Module<'a>, parallel: bool) {
        let is_settled = |debt: &Debt<'_>| !debt.has_changed && debt.relative_ranges.is_empty();
        // The passes for SPIR-V turn a module that only may have been DXIL into modern IR.
        if self.debts.iter().all(is_settled) || !Platform::of(module).is_validated {
            return;
        }
        let resources = self.description.map(|description| description.resources).unwrap_or_default();
        let functions = module.arena.collect(module.bodies.iter().map(|body| body.function));
        module.with_bodies(|module, bodies| {
            let limits = Limits::new(module, self.description.as_ref());
            map_bodies(
                module.arena,
                bodies,
                parallel,
                || (),
                |(), body| {
                    let debt = self.debts[functions.partition_point(|&function| function < body.function)];
                    handles::make_absolute(&resources, body, debt.relative_ranges);
                    if debt.has_changed && !debt.is_invalid {
                        records::separate_completions(body);
                        constants::add_guards(&limits, body);
                    }
                },
            );
        });
    }
}
