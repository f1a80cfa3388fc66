//! The reusable context, and the order in which a group of shaders goes through it.

use super::clock::Clock;
use super::failure::{catch, passed_through};
use super::input::Input;
use super::rewrite::Rewrite;
use super::slot::{Pending, Slot};
use super::{Optimized, Options, Outcome, Step, Timing, signing};
use crate::arena::Arena;
use crate::{ErrorKind, Result, analysis};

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

    /// Optimizes one shader. After an error, the input is what to ship.
    pub fn optimize<'a>(&'a mut self, input: &'a [u8], options: &Options) -> Result<Optimized<'a>> {
        self.run_group(&[input], options);
        self.slots[0].result(input, &self.outputs)
    }

    /// Optimizes several shaders, and gives their results in order. Faster than one by one: their digests are
    /// computed side by side. All the outputs are held until the next call.
    pub fn optimize_many<'a, I: AsRef<[u8]>>(
        &'a mut self,
        inputs: &'a [I],
        options: &Options,
    ) -> impl Iterator<Item = Result<Optimized<'a>>> + use<'a, I> {
        self.run_group(inputs, options);
        let outputs = &self.outputs;
        self.slots.iter_mut().zip(inputs).map(move |(slot, input)| slot.result(input.as_ref(), outputs))
    }

    fn run_group(&mut self, inputs: &[impl AsRef<[u8]>], options: &Options) {
        self.slots.resize_with(inputs.len().max(self.slots.len().min(Self::GROUP)), Slot::default);
        let mut signing_clock = Clock::default();
        signing_clock.reset(self.is_timed);
        self.arena.reset();
        signing::check_digests(&self.arena, inputs, &mut self.slots);
        signing_clock.lap(Step::Sign);

        recycle(&mut self.outputs);
        // Pages that are not reached cost nothing, and growing by steps would touch twice the memory.
        let _ = self.outputs.try_reserve(RETAINED_BYTES);
        for (slot, input) in self.slots.iter_mut().zip(inputs) {
            slot.reset(self.is_timed, self.outputs.len());
            recycle(&mut self.scratch);
            let (scratch, outputs, parallel) = (&mut self.scratch, &mut self.outputs, !self.is_serial);
            let outcome = guarded(&mut self.arena, input.as_ref(), |arena, input| {
                Rewrite { arena, input, options, parallel, scratch, outputs, slot }.run()
            });
            slot.outcome = Some(outcome.map(|outcome| outcome.unwrap_or(Outcome::NotAShader)).or_else(passed_through));
            if slot.outcome != Some(Ok(Outcome::Changed)) {
                slot.pending = Pending::default();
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
    result.map(Some)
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
