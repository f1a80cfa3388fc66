//! Does one thing to each body of a module, in turn or on several threads.

use rayon::prelude::*;

use super::Body;
use crate::arena::{Arena, List};

/// What `work` gives for each of `bodies`, in order. `start` makes the tables that `work` reuses from one body to the
/// next: once, or with `parallel` once for each share of the bodies.
pub fn map_bodies<'a, Tables, T: Send>(
    arena: &'a Arena,
    bodies: &mut [Body<'a>],
    parallel: bool,
    start: impl Fn() -> Tables + Send + Sync,
    work: impl Fn(&mut Tables, &mut Body<'a>) -> T + Send + Sync,
) -> List<'a, T> {
    if parallel {
        // A bound on the shares is a bound on the tables, which may be as large as the module.
        let share_len = bodies.len() / (8 * rayon::current_num_threads());
        return arena.collect(bodies.par_iter_mut().with_min_len(share_len).map_init(start, work).collect::<Vec<_>>());
    }
    let mut tables = start();
    arena.collect(bodies.iter_mut().map(|body| work(&mut tables, body)))
}
