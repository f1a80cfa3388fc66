//! Optimizing many files.

use std::fs;
use std::time::{Duration, Instant};

use super::cache::Cache;
use super::delivery::{Delivery, OutputWriter};
use super::duplicates::{Duplicates, Earlier};
use super::input::{Group, Input, View};
use super::layout::Layout;
use super::paths::resolve;
use super::prune::Manifest;
use super::schedule::Worker;
use super::transform::{Optimize, Request, Transform};
use super::walk::Walk;
use super::{CacheFolder, Destination, Error, Origin, Record, Schedule, Sources, Status, Summary, fingerprint};
use crate::{Optimized, Optimizer, Options, Strip, Timing};

/// A run of the optimizer over many files.
#[non_exhaustive]
pub struct Cook {
    /// Where the outputs go.
    pub destination: Destination,
    /// What to do to each shader.
    pub options: Options,
    /// Keeps results between runs.
    pub cache: Option<CacheFolder>,
    /// Optimizes identical shaders once. On by default.
    pub deduplicate: bool,
    /// Fills [`Record::timings`] and [`Summary::steps`], and lets a report name duplicates.
    pub timed: bool,
    /// Fills [`Record::info`], which reads each shader once more.
    pub inspect: bool,
    /// Removes from the output folder what an earlier run with this set wrote there, if its input has gone.
    pub prune: bool,
}

impl Cook {
    /// A run with the default options and no cache.
    pub fn new(destination: Destination) -> Self {
        let options = Options::default();
        Self { destination, options, cache: None, deduplicate: true, timed: false, inspect: false, prune: false }
    }

    /// Optimizes the sources. `observe` gets each file's record, on this thread and in no fixed order.
    /// If a file fails the others go on, and it is copied unless it was to be stripped.
    pub fn run(&self, sources: &Sources, schedule: &Schedule, observe: impl FnMut(&Record)) -> Result<Summary, Error> {
        self.run_with(&Optimize, sources, schedule, observe)
    }

    /// [`Self::run`], with any transform. There is a record for each output.
    pub(super) fn run_with(
        &self,
        transform: &dyn Transform,
        sources: &Sources,
        schedule: &Schedule,
        mut observe: impl FnMut(&Record),
    ) -> Result<Summary, Error> {
        let (start, variants) = (Instant::now(), transform.variants());
        let layout = Layout::new(sources, variants, &self.destination, &self.options)?;
        let mut manifest = match (&self.destination, self.prune) {
            (_, false) => None,
            (Destination::Folder(folder), true) => Some(Manifest::new(folder, &layout)),
            _ => return Err(Error::Refused("only an output folder can be pruned".to_owned())),
        };
        let cache = self.cache.as_ref().map(|folder| self.open_cache(folder, &layout)).transpose()?;
        let duplicates = self.deduplicate.then(Duplicates::default);
        let delivery = Delivery::new(self, &layout, sources, transform.mirrors_inputs())?;
        let walk = match self.destination {
            Destination::InPlace => Walk::new(sources).in_place(),
            Destination::Folder(_) => Walk::new(sources).with_variants(variants).writing_under(layout.output.clone()),
            _ => Walk::new(sources),
        };
        let new_worker = || CookWorker {
            cook: self,
            transform,
            cache: cache.as_ref(),
            duplicates: duplicates.as_ref(),
            writer: OutputWriter::new(&delivery),
            recalled: Vec::new(),
        };
        let threads = if variants.len() > 1 { schedule.all_threads() } else { schedule.threads_for(sources) };
        let mut summary = Summary { threads, ..Summary::default() };
        // Verification is slow enough that an even share matters more than signing side by side.
        let group_files = if self.options.verify { 1 } else { Optimizer::GROUP };
        schedule.run(walk, threads, group_files, new_worker, |record| {
            summary.add(&record);
            manifest.iter_mut().for_each(|manifest| manifest.add(&record));
            observe(&record);
        })?;
        if self.timed && summary.cache_hits > 0 {
            summary.credit_cache();
        }
        summary.cache_error = cache.and_then(|cache| cache.close().err()).map(|error| error.to_string());
        summary.pruned = manifest.map_or(Ok(0), Manifest::prune).map_err(Error::at(&layout.output))?;
        summary.seconds = start.elapsed().as_secs_f64();
        Ok(summary)
    }

    fn open_cache<'a>(&self, folder: &'a CacheFolder, layout: &Layout) -> Result<Cache<'a>, Error> {
        if layout.is_in_an_input(&resolve(&folder.path).map_err(Error::at(&folder.path))?) {
            return Err(Error::Refused("the cache is inside an input folder".to_owned()));
        }
        Cache::open(folder, &self.options).map_err(Error::at(&folder.path))
    }
}

/// One thread's part in a cook.
struct CookWorker<'a> {
    cook: &'a Cook,
    transform: &'a dyn Transform,
    cache: Option<&'a Cache<'a>>,
    duplicates: Option<&'a Duplicates>,
    writer: OutputWriter<'a>,
    /// Holds an output that was read back.
    recalled: Vec<u8>,
}

/// Who waits for the result of a request.
struct Waiting<'g> {
    /// Equal for requests that give the same result.
    key: u128,
    /// The other inputs of the group with that key.
    duplicates: Vec<&'g Input<'g>>,
}

impl Worker for CookWorker<'_> {
    type Output = Record;

    fn process(&mut self, optimizer: &mut Optimizer, group: &Group) -> Vec<Record> {
        let mut done: Vec<(Record, &Input)> = Vec::with_capacity(group.inputs().len());
        let (mut requests, mut waiting) = (Vec::new(), Vec::<Waiting>::new());
        for input in group.inputs() {
            let View::Bytes(bytes) = group.view(input) else {
                done.extend(self.deliver_unread(group, input).map(|record| (record, input)));
                continue;
            };
            let key = if self.needs_keys() {
                fingerprint(bytes) ^ self.transform.fingerprint(input.found.variant)
            } else {
                0
            };
            if let Some(first) = self.duplicates.and(waiting.iter_mut().find(|first| first.key == key)) {
                first.duplicates.push(input);
            } else if let Some(record) = self.recall(group, input, key) {
                done.push((record, input));
            } else {
                requests.push(Request { bytes, input });
                waiting.push(Waiting { key, duplicates: Vec::new() });
            }
        }

        optimizer.set_timed(self.cook.timed);
        let mut in_order = requests.iter().zip(&waiting);
        self.transform.apply(optimizer, &requests, &self.cook.options, &mut |result| {
            let (request, Waiting { key, duplicates }) = in_order.next().expect("there is a result for each request");
            done.push((self.deliver_result(group, request.input, *key, &result, Origin::Computed), request.input));
            for &input in duplicates {
                done.push((self.deliver_result(group, input, *key, &result, Origin::Duplicate), input));
            }
        });

        done.retain(|(record, input)| input.found.variant == 0 || record.is_of_a_shader());
        let finish = |(mut record, input): (Record, &Input)| {
            if let (true, 0, View::Bytes(bytes)) = (self.cook.inspect, input.found.variant, group.view(input)) {
                record.info = optimizer.inspect(bytes).ok().flatten().map(Box::new);
            }
            record
        };
        done.into_iter().map(finish).collect()
    }
}

impl CookWorker<'_> {
    fn needs_keys(&self) -> bool {
        self.cache.is_some() || self.duplicates.is_some() || self.cook.timed
    }

    /// Deals with what has no bytes in memory. Gives no record for a folder.
    fn deliver_unread(&mut self, group: &Group, input: &Input) -> Option<Record> {
        let view = group.view(input);
        let Some(mut record) = Record::of_unread(input, &view) else { return self.writer.visit_folder(input) };
        if matches!(view, View::Pdb) && self.cook.options.strip.contains(Strip::DEBUG) {
            record.facts.leave_out();
        }
        Some(self.writer.deliver(record, group, input, &[]))
    }

    fn deliver_result(
        &mut self,
        group: &Group,
        input: &Input,
        key: u128,
        result: &crate::Result<Optimized>,
        origin: Origin,
    ) -> Record {
        let mut record = Record { origin, key: self.needs_keys().then_some(key), ..Record::new(input) };
        let Ok(optimized) = result.as_ref().map_err(|error| record.fail(error.clone())) else {
            return self.writer.deliver(record, group, input, &[]);
        };
        record.facts.set_optimized(optimized);
        let is_computed = origin == Origin::Computed;
        record.timings = if is_computed { optimized.timings.to_vec() } else { gains_of(optimized.timings) };
        let record = self.writer.deliver(record, group, input, optimized.bytes);
        if is_computed {
            self.remember(&record, input, key, optimized.bytes);
        }
        record
    }

    /// Serves an input from an earlier result, if there is one.
    fn recall(&mut self, group: &Group, input: &Input, key: u128) -> Option<Record> {
        let buffer = &mut self.recalled;
        let duplicate = self.duplicates.and_then(|duplicates| duplicates.get(key)).and_then(|earlier| {
            if let Some((path, contents)) = &earlier.output {
                // Someone may have touched the output since.
                *buffer = fs::read(path).ok().filter(|bytes| fingerprint(bytes) == *contents)?;
            }
            Some((earlier.facts.clone(), earlier.gains.clone(), Origin::Duplicate, 0..buffer.len()))
        });
        let cached = || self.cache?.get(key, buffer).map(|(facts, output)| (facts, Vec::new(), Origin::Cache, output));
        let (facts, timings, origin, output) = duplicate.or_else(cached)?;
        let record = Record { facts, timings, origin, key: Some(key), ..Record::new(input) };
        Some(self.writer.deliver(record, group, input, &buffer[output]))
    }

    fn remember(&self, record: &Record, input: &Input, key: u128, output: &[u8]) {
        let changed = match record.facts.status {
            Status::Changed => true,
            Status::Unchanged | Status::PassedThrough => false,
            Status::NotAShader | Status::Skipped | Status::Failed => return,
        };
        if let Some(cache) = self.cache {
            cache.put(key, &record.facts, if changed { output } else { &[] }, input.metadata.as_ref());
        }
        if let (Some(duplicates), Some(path)) = (self.duplicates, &record.output) {
            let output = changed.then(|| (path.clone(), fingerprint(output)));
            duplicates.insert(key, Earlier { facts: record.facts.clone(), gains: gains_of(&record.timings), output });
        }
    }
}

/// The timings of a duplicate: the same steps have removed the same instructions, in no time.
fn gains_of(timings: &[Timing]) -> Vec<Timing> {
    timings
        .iter()
        .filter(|timing| timing.removed != 0)
        .map(|&timing| Timing { time: Duration::ZERO, ..timing })
        .collect()
}
