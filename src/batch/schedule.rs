//! Sharing the files among threads.
//!
//! Workers take files straight from the walk, and send their results on a bounded channel, a group at a time.
//! So no thread is woken for a single file, and memory follows the number of threads, not of files.

use std::collections::VecDeque;
use std::num::NonZero;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use super::input::Group;
use super::walk::{Found, Walk};
use super::{Error, Mapping, Sources};
use crate::Optimizer;
use crate::shader::NonExhaustive;

/// A lone shader under this size is done before a thread has started.
const SMALL_SHADER: u64 = 64 << 10;

/// How a run uses the machine. The outputs do not depend on it. End a literal with `..Schedule::default()`.
#[derive(Clone, Debug, Default)]
pub struct Schedule {
    /// The number of threads. By default, one for each processor.
    pub threads: Option<NonZero<usize>>,
    /// Set this to end the run early. The files that are in hand are finished.
    pub stop: Arc<AtomicBool>,
    /// Whether large inputs are mapped into memory.
    pub mapping: Mapping,
    #[doc(hidden)]
    pub non_exhaustive: NonExhaustive,
}

/// Work on groups of files. Each thread has its own.
pub(super) trait Worker {
    type Output: Send;

    fn process(&mut self, optimizer: &mut Optimizer, group: &Group) -> Vec<Self::Output>;
}

/// The walk, read far enough ahead to see its end coming.
struct Queue<'a> {
    walk: Walk<'a>,
    ahead: VecDeque<Found<'a>>,
    lookahead: usize,
}

impl<'a> Queue<'a> {
    /// The next file, and how many are known to follow it.
    fn next(&mut self) -> Option<(Found<'a>, usize)> {
        self.ahead.extend(self.walk.by_ref().take(self.lookahead + 1 - self.ahead.len()));
        Some((self.ahead.pop_front()?, self.ahead.len()))
    }
}

impl Schedule {
    /// How many threads these sources get.
    pub(super) fn threads_for(&self, sources: &Sources) -> usize {
        let lone_size = match (sources.paths.as_slice(), &sources.bytes) {
            ([], Some(bytes)) => Some(bytes.len() as u64),
            ([path], None) => path.metadata().ok().filter(|metadata| metadata.is_file()).map(|metadata| metadata.len()),
            _ => None,
        };
        if lone_size.is_some_and(|size| size < SMALL_SHADER) { 1 } else { self.all_threads() }
    }

    pub(super) fn all_threads(&self) -> usize {
        self.threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZero::get)
    }

    /// A pool of all the threads.
    pub(super) fn pool(&self) -> Result<rayon::ThreadPool, Error> {
        pool_of(self.all_threads())
    }

    /// Takes all that `walk` finds through workers, in groups of at most `group_files`. `sink` gets the results,
    /// on this thread.
    pub(super) fn run<W: Worker>(
        &self,
        walk: Walk,
        threads: usize,
        group_files: usize,
        new_worker: impl Fn() -> W + Sync,
        sink: impl FnMut(W::Output),
    ) -> Result<(), Error> {
        // Windows cannot replace a file that is mapped.
        let mapping = if walk.is_in_place() { Mapping::default() } else { self.mapping };
        let queue = Mutex::new(Queue { walk, ahead: VecDeque::new(), lookahead: threads * group_files });
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        let groups = || {
            let (mut worker, mut optimizer, mut group) = (new_worker(), Optimizer::new(), Group::new(mapping));
            optimizer.set_parallel(threads > 1);
            std::iter::from_fn(move || {
                group.clear();
                while !group.is_full(group_files) && !self.stop.load(Ordering::Relaxed) {
                    let Some((found, left)) = next() else { break };
                    group.push(found);
                    // Groups shrink towards the end, so that the threads finish together.
                    if threads > 1 && group.inputs().len() * threads > left {
                        break;
                    }
                }
                (!group.inputs().is_empty()).then(|| worker.process(&mut optimizer, &group))
            })
        };
        if threads == 1 {
            groups().flatten().for_each(sink);
            return Ok(());
        }
        let (sender, receiver) = crossbeam_channel::bounded(2 * threads);
        // A thread that finds no more files goes back to the pool, and helps with the functions of a large module.
        pool_of(threads)?.in_place_scope(|scope| {
            scope.spawn_broadcast(move |_, _| drop(groups().try_for_each(|results| sender.send(results))));
            receiver.into_iter().flatten().for_each(sink);
        });
        Ok(())
    }
}

fn pool_of(threads: usize) -> Result<rayon::ThreadPool, Error> {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().map_err(|error| Error::Threads(error.to_string()))
}
