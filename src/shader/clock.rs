//! Times the steps of one shader.

use std::time::{Duration, Instant};

use super::{Step, Timing};

/// Times the steps of one shader, if it is running.
#[derive(Default)]
pub(super) struct Clock {
    lap_start: Option<Instant>,
    pub timings: Vec<Timing>,
}

impl Clock {
    /// Forgets the last shader.
    pub fn reset(&mut self, is_running: bool) {
        self.timings.clear();
        self.lap_start = is_running.then(Instant::now);
    }

    pub fn is_running(&self) -> bool {
        self.lap_start.is_some()
    }

    /// Ends the lap, and gives its length.
    pub fn split(&mut self) -> Duration {
        self.lap_start.as_mut().map_or(Duration::ZERO, |start| {
            let now = Instant::now();
            now - std::mem::replace(start, now)
        })
    }

    /// Ends the lap, and charges it to `step`.
    pub fn lap(&mut self, step: Step) {
        self.lap_removing(step, 0, 0);
    }

    /// The same for a step that took the number of instructions from `before` to `after`.
    pub fn lap_removing(&mut self, step: Step, before: u64, after: u64) {
        let time = self.split();
        self.add(Timing { step, time, removed: before as i64 - after as i64 });
    }

    /// Takes back what the steps so far have removed, since their result is not used.
    pub fn forget_gains(&mut self) {
        self.timings.iter_mut().for_each(|timing| timing.removed = 0);
    }

    pub fn add(&mut self, timing: Timing) {
        if let Some(known) = self.timings.iter_mut().find(|known| known.step == timing.step) {
            known.time += timing.time;
            known.removed += timing.removed;
        } else if self.is_running() {
            self.timings.push(timing);
        }
    }
}
