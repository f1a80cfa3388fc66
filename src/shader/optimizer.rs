//! The reusable context, and the order in which a group of shaders goes through it.

use super::clock::Clock;
use super::failure::{catch, out_of_memory};
use super::input::Input;
use super::job::Job;
use super::slot::{Pending, Slot};
use super::{Optimized, Options, Outcome, Reason, Step, Strip, Timing, is_pdb, signing};
use crate::arena::Arena;
use crate::{Error, ErrorKind, Result, analysis};

/// A buffer that has grown past this is freed rather than reused, so one huge shader does not pin its memory.
const RETAINED_BYTES: usize = 4 << 20;

/// Optimizes shaders. Keep one for each thread: it reuses its memory from one shader to the next.
#[derive(Default)]
pub struct Optimizer {
    arena: Arena,
    slots: Vec<Slot>,
    /// The outputs of the last group, one after another.
    outputs: Vec<u8>,
    scratch: Vec<u8>,
    is_timed: bool,
    is_serial: bool,
    /// Takes the shaders inside a wrapper, while this one holds the results of the wrapper's group.
    inner: Option<Box<Self>>,
    /// How many wrappers lie around the inputs of this one.
    pub(super) depth: usize,
}

impl Optimizer {
    /// How many shaders [`optimize_many`](Self::optimize_many) needs at once to be at its fastest.
    pub const GROUP: usize = 64;

    /// An optimizer that has not been used yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets whether [`Optimized::timings`] is filled.
    pub fn set_timed(&mut self, timed: bool) {
        self.is_timed = timed;
    }

    /// Sets whether the functions of a large module are spread over the current rayon pool. They are by default.
    pub fn set_parallel(&mut self, parallel: bool) {
        self.is_serial = !parallel;
    }

    /// Optimizes one shader. After an error the input is what to ship, if [`Options::may_ship_input`] says so.
    pub fn optimize<'a>(&'a mut self, input: &'a [u8], options: &Options) -> Result<Optimized<'a>> {
        self.run_group(&[input], options, |_, job| job.run());
        self.run_wrappers(&[input], options);
        self.slots[0].result(input, &self.outputs)
    }

    /// Optimizes several shaders, and gives their results in order. Faster than one by one: their digests are
    /// computed side by side. All the outputs are held until the next call.
    pub fn optimize_many<'a, I: AsRef<[u8]>>(
        &'a mut self,
        inputs: &'a [I],
        options: &Options,
    ) -> impl Iterator<Item = Result<Optimized<'a>>> + use<'a, I> {
        self.run_group(inputs, options, |_, job| job.run());
        self.run_wrappers(inputs, options);
        self.results(inputs.iter().map(AsRef::as_ref))
    }

    /// Looks for shaders inside those inputs of the last group that were none.
    fn run_wrappers(&mut self, inputs: &[impl AsRef<[u8]>], options: &Options) {
        let (mut slots, mut outputs) = (std::mem::take(&mut self.slots), std::mem::take(&mut self.outputs));
        for (slot, input) in
            slots.iter_mut().zip(inputs).filter(|(slot, _)| slot.outcome == Some(Ok(Outcome::NotAShader)))
        {
            let start = outputs.len();
            slot.outcome = Some(catch(|| self.optimize_within(input.as_ref(), options, slot, &mut outputs)));
            slot.output = start..outputs.len();
        }
        (self.slots, self.outputs) = (slots, outputs);
    }

    pub(super) fn inner(&mut self) -> &mut Self {
        let inner = self.inner.get_or_insert_default();
        (inner.is_timed, inner.is_serial, inner.depth) = (self.is_timed, self.is_serial, self.depth + 1);
        inner
    }

    /// The results of the last group, whose inputs were these.
    pub(super) fn results<'a, I: IntoIterator<Item = &'a [u8]>>(
        &'a mut self,
        inputs: I,
    ) -> impl Iterator<Item = Result<Optimized<'a>>> + use<'a, I> {
        let outputs = &self.outputs;
        self.slots.iter_mut().zip(inputs).map(move |(slot, input)| slot.result(input, outputs))
    }

    /// Makes one output for each of `inputs`, by calling `work` with its index and its job. Checks the digests before
    /// that, and makes the new ones after. To give one shader several outputs, list it once for each.
    pub(super) fn run_group(
        &mut self,
        inputs: &[impl AsRef<[u8]>],
        options: &Options,
        mut work: impl FnMut(usize, &mut Job<'_, '_>) -> Result<Outcome>,
    ) {
        self.slots.resize_with(inputs.len().max(self.slots.len().min(Self::GROUP)), Slot::default);
        let mut signing_clock = Clock::default();
        signing_clock.reset(self.is_timed);
        self.arena.reset();
        signing::check_digests(&self.arena, inputs, &mut self.slots);
        signing_clock.lap(Step::Sign);

        recycle(&mut self.outputs);
        // Pages that are not reached cost nothing, and growing by steps would touch twice the memory.
        let _ = self.outputs.try_reserve(RETAINED_BYTES);
        for (index, (slot, input)) in self.slots.iter_mut().zip(inputs).enumerate() {
            slot.reset(self.is_timed, self.outputs.len());
            recycle(&mut self.scratch);
            let (scratch, outputs, parallel) = (&mut self.scratch, &mut self.outputs, !self.is_serial);
            let outcome = guarded(&mut self.arena, input.as_ref(), |arena, input| {
                work(index, &mut Job { arena, input, options, parallel, scratch, outputs, slot })
            });
            slot.outcome = Some(match outcome {
                Ok(outcome) => Ok(outcome.unwrap_or_else(|| of_other_file(input.as_ref(), options))),
                Err(error) => of_error(error, options),
            });
            if slot.outcome != Some(Ok(Outcome::Changed)) {
                slot.pending = Pending::default();
                slot.clock.forget_gains();
                self.outputs.truncate(slot.output.start);
            }
            slot.output.end = self.outputs.len();
        }

        signing_clock.split();
        self.arena.reset();
        signing::seal(&self.arena, &self.slots[..inputs.len()], &mut self.outputs);
        signing_clock.lap(Step::Sign);
        if let Some(&timing) = signing_clock.timings.first() {
            self.share_out(timing, inputs);
        }
    }

    /// Charges the time that a group spent on its digests to its containers, by their size.
    fn share_out(&mut self, timing: Timing, inputs: &[impl AsRef<[u8]>]) {
        let sizes = inputs.iter().map(|input| input.as_ref().len() as f64);
        let total: f64 = sizes.clone().zip(&self.slots).filter_map(|(size, slot)| slot.signature.and(Some(size))).sum();
        for (size, slot) in sizes.zip(&mut self.slots).filter(|(_, slot)| slot.signature.is_some()) {
            slot.clock.add(Timing { time: timing.time.mul_f64(size / total), ..timing });
        }
    }

    /// Does `work` on the shader in `bytes`, if there is one.
    pub(super) fn with_input<T>(
        &mut self,
        bytes: &[u8],
        work: impl for<'a> FnOnce(&'a Arena, Input<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        guarded(&mut self.arena, bytes, work)
    }
}

fn of_other_file(bytes: &[u8], options: &Options) -> Outcome {
    if options.strip.contains(Strip::DEBUG) && is_pdb(bytes) { Outcome::LeftOut } else { Outcome::NotAShader }
}

/// A container that cannot even be opened is passed through, unless something had to be done to it.
fn of_error(error: Error, options: &Options) -> Result<Outcome> {
    match error.kind() {
        ErrorKind::Unsupported if options.may_ship_input() && !options.sign => {
            Ok(Outcome::PassedThrough(Reason::unreadable(&error)))
        }
        ErrorKind::Unsupported => Err(Error::refused(format!("cannot rewrite {}", error.cause()))),
        _ => Err(error),
    }
}

fn recycle(buffer: &mut Vec<u8>) {
    buffer.clear();
    buffer.shrink_to(RETAINED_BYTES);
}

/// Does `work` on the shader in `bytes`, in an empty arena, and turns a panic into an error.
fn guarded<T>(
    arena: &mut Arena,
    bytes: &[u8],
    work: impl for<'a> FnOnce(&'a Arena, Input<'a>) -> Result<T>,
) -> Result<Option<T>> {
    arena.reset();
    let Some(input) = Input::open(bytes)? else { return Ok(None) };
    let result = catch(|| work(arena, input));
    if result.as_ref().is_err_and(|error| error.kind() == ErrorKind::Internal) {
        // Passes trust the IR. If it was broken to begin with, the fault is the file's.
        catch(|| analysis::verify(&input.read(arena)?))?;
    }
    if arena.is_over_limit() { Err(out_of_memory()) } else { result.map(Some) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arena::MAX_BYTES;

    #[test]
    fn running_out_of_memory_fails_one_shader_and_names_the_limit() {
        let mut optimizer = Optimizer::new();
        let mut ask_for =
            |bytes| optimizer.with_input(b"declare void @f()", |arena, _| Ok(arena.list_for::<u8>(bytes).len()));
        assert_eq!(ask_for(64), Ok(Some(0)));
        assert!(ask_for(MAX_BYTES + 1).unwrap_err().cause().ends_with("the limit of 768 MiB"));
        assert_eq!(ask_for(64), Ok(Some(0)));
    }
}
