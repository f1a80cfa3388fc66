//! The work on one permutation.

use super::prepare::never_passed_through;
use super::tables::Tables;
use super::{BufferUse, Permutation, Specialized, bake, placeholders};
use crate::dxil::Resources;
use crate::dxil::constant_buffers::Origin;
use crate::eval::{self, Comparison};
use crate::ir::{Module, Op};
use crate::shader::input::Input;
use crate::shader::job::{Job, instruction_count};
use crate::shader::{Counts, Format, Optimized, Optimizer, Options, Outcome, Step, Verdict, verify};
use crate::{Error, Result, passes};

/// How often the passes may bring new constant offsets to light, as when an option is the index of another. What is
/// left after that goes to tables. The bound keeps the time linear.
const MAX_ROUNDS: usize = 8;

impl Optimizer {
    /// Makes one permutation. It computes the same bits as the open shader does with those values in its buffers, and
    /// has the same bindings. The outcome is always [`Outcome::Changed`].
    pub fn specialize<'a>(&'a mut self, permutation: &Permutation<'a>) -> Result<Optimized<'a>> {
        self.specialize_many(std::slice::from_ref(permutation)).next().expect("there is a result for each permutation")
    }

    /// Makes several permutations, of any shaders, and gives their results in order. Faster than one by one: their
    /// digests are computed side by side. All the outputs are held until the next call.
    pub fn specialize_many<'a>(
        &'a mut self,
        permutations: &[Permutation<'a>],
    ) -> impl Iterator<Item = Result<Optimized<'a>>> + use<'a> {
        let prepared = Vec::from_iter(permutations.iter().map(|permutation| &*permutation.shader.prepared));
        self.run_group(&prepared, &Options::default(), |index, job| {
            let (permutation, &mut Job { arena, input, parallel, .. }) = (&permutations[index], &mut *job);
            let (options, Job { scratch, outputs, slot, .. }) = (&permutation.shader.options, job);
            Job { arena, input, options, parallel, scratch, outputs, slot }
                .make(permutation)
                .map_err(never_passed_through)
        });
        self.results(Vec::from_iter(permutations.iter().map(|permutation| &*permutation.shader.source)))
    }
}

impl<'a> Job<'_, 'a> {
    fn make(&mut self, permutation: &Permutation<'_>) -> Result<Outcome> {
        let Permutation { shader, values } = permutation;
        require_placeholders(permutation)?;
        let mut module = self.input.read_with(self.arena, self.parallel)?;
        (self.slot.signature, self.slot.statistics.before) = (shader.signature, shader.counts);
        self.slot.clock.lap(Step::Read);
        self.strip(&shader.plan, &mut module);
        let counted = if shader.plan.strip_module.is_empty() { shader.counts } else { self.slot.statistics.after };
        let (cleared, resources) = (self.flags_to_clear(&module), Resources::of(&module));

        placeholders::replace(&mut module, &values.placeholders);
        bake::replace_known(&mut module, &resources, &values.contents);
        let left = self.settle_code(permutation, &mut module, &resources, counted.instructions)?;
        let (has_changed, needs_values) = Tables::run(&mut module, &resources, &shader.interface, &values.contents);
        if has_changed {
            self.settle_code(permutation, &mut module, &resources, left)?;
        }

        let upkept = self.keep_up(&mut module, cleared)?;
        self.slot.statistics.after = Counts::of(&module);
        self.slot.statistics.specialized = Some(describe(permutation, &module, &resources, &needs_values));
        self.write_new_code(&shader.plan, &mut module, upkept)?;
        if shader.verifies {
            self.slot.statistics.verdict = Some(self.compare_with_open(permutation)?);
            self.slot.clock.lap(Step::Verify);
        }
        Ok(Outcome::Changed)
    }

    /// Runs the passes on code that has been edited, and bakes what they make constant, until that is nothing. The
    /// timings have accounted for `counted` instructions so far; gives that number for the end.
    fn settle_code(
        &mut self,
        permutation: &Permutation<'_>,
        module: &mut Module<'a>,
        resources: &Resources<'a>,
        mut counted: u64,
    ) -> Result<u64> {
        for round in 1.. {
            self.slot.clock.lap_removing(Step::Specialize, counted, instruction_count(module));
            self.time_passes(|settings| passes::run_edited(module, &permutation.shader.passes, settings))?;
            counted = instruction_count(module);
            if round == MAX_ROUNDS || !bake::replace_known(module, resources, &permutation.values.contents) {
                break;
            }
        }
        Ok(counted)
    }

    /// Runs the output and the shader as it came, both with the values in their buffers.
    fn compare_with_open(&self, Permutation { shader, values }: &Permutation<'_>) -> Result<Verdict> {
        let read = |bytes| {
            let input =
                Input::open(self.arena.copy(bytes))?.ok_or_else(|| Error::internal("the output is no shader"))?;
            Ok::<_, Error>((input.read(self.arena)?, input.format))
        };
        let ((mut open, format), (baked, _)) = (read(&shader.source)?, read(self.output())?);
        placeholders::replace(&mut open, &values.placeholders);
        match eval::compare_given(&open, &baked, verify::SEED, &values.contents) {
            Comparison::Same if format == Format::Dxbc => Ok(Verdict::NotJudged(verify::DXBC_IS_NOT_RUN.into())),
            Comparison::Same => Ok(Verdict::Verified),
            Comparison::NotJudged(reason) => Ok(Verdict::NotJudged(reason.into())),
            Comparison::Differs(how) => Err(Error::internal(format!("the permutation behaves differently {how}"))),
        }
    }
}

fn require_placeholders(Permutation { shader, values }: &Permutation<'_>) -> Result<()> {
    let mut given = Vec::from_iter(values.placeholders.iter().map(|&(id, _)| id));
    given.sort_unstable();
    let unset = shader.interface.placeholders.iter().filter(|id| given.binary_search(id).is_err());
    match Vec::from_iter(unset.map(|id| format!("id:{id}"))).join(", ") {
        unset if unset.is_empty() => Ok(()),
        unset => Err(Error::refused(format!(
            "every placeholder must be set, since the engine's offsets do not hold for new code; not set: {unset}"
        ))),
    }
}

/// A buffer counts as read while the code makes a handle of it.
fn describe(
    Permutation { shader, values }: &Permutation<'_>,
    module: &Module<'_>,
    resources: &Resources<'_>,
    needs_values: &[bool],
) -> Specialized {
    let mut uses = vec![BufferUse::Unread; needs_values.len()];
    for body in &module.bodies {
        for Origin { range, .. } in body.rows_of(Op::Dx).filter_map(|call| Origin::of(resources, body, call)) {
            uses[range as usize] =
                if needs_values[range as usize] { BufferUse::ReadForSetValues } else { BufferUse::Read };
        }
    }
    let touched = (0..).zip(&shader.interface.buffers).filter(|&(range, _)| values.contents.touches(range));
    let buffers = touched.map(|(range, buffer)| (buffer.name.clone(), uses[range as usize])).collect();
    Specialized { buffers, dropped_debug_info: shader.had_debug_info }
}
