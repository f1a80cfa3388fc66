//! Optimizing many files.

use std::fs;
use std::time::Instant;

use super::cache::Cache;
use super::delivery::{Courier, Delivery};
use super::duplicates::{Duplicates, Earlier};
use super::input::{Group, Input, View};
use super::layout::{Layout, resolve};
use super::schedule::Worker;
use super::walk::Walk;
use super::{CacheFolder, Destination, Error, Origin, Record, Schedule, Sources, Status, Summary, fingerprint};
use crate::{Optimizer, Options};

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
    /// Fills [`Record::timings`] and [`Summary::steps`].
    pub timed: bool,
    /// Fills [`Record::info`], which reads each shader once more.
    pub inspect: bool,
}

impl Cook {
    /// A run with the default options and no cache.
    pub fn new(destination: Destination) -> Self {
        Self { destination, options: Options::default(), cache: None, deduplicate: true, timed: false, inspect: false }
    }

    /// Optimizes the sources. `observe` gets each file's record, on this thread and in no fixed order.
    /// A file that fails is copied as it is, and the others go on.
    pub fn run(
        &self,
        sources: &Sources,
        schedule: &Schedule,
        mut observe: impl FnMut(&Record),
    ) -> Result<Summary, Error> {
        let start = Instant::now();
        let layout = Layout::new(sources, &self.destination, &self.options)?;
        let cache = self.cache.as_ref().map(|folder| self.open_cache(folder, &layout)).transpose()?;
        let duplicates = self.deduplicate.then(Duplicates::default);
        let delivery = Delivery::new(&self.destination, &layout, sources)?;
        let walk = match self.destination {
            Destination::InPlace => Walk::new(sources).in_place(),
            Destination::Folder(_) => Walk::new(sources).writing_under(layout.output.clone()),
            _ => Walk::new(sources),
        };
        let new_worker = || CookWorker {
            cook: self,
            cache: cache.as_ref(),
            duplicates: duplicates.as_ref(),
            courier: Courier::new(&delivery, &self.options),
            recalled: Vec::new(),
        };
        let mut summary = Summary { threads: schedule.threads_for(sources), ..Summary::default() };
        // Verification is slow enough that an even share matters more than signing side by side.
        let group_files = if self.options.verify { 1 } else { Optimizer::GROUP };
        schedule.run(walk, summary.threads, group_files, new_worker, |record| {
            summary.add(&record);
            observe(&record);
        })?;
        summary.cache_error = cache.and_then(|cache| cache.close().err()).map(|error| error.to_string());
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
    cache: Option<&'a Cache<'a>>,
    duplicates: Option<&'a Duplicates>,
    courier: Courier<'a>,
    /// Holds an output that was read back.
    recalled: Vec<u8>,
}

/// A shader that has to be optimized.
struct Order<'g> {
    bytes: &'g [u8],
    contents: u128,
    input: &'g Input<'g>,
    /// Other inputs of the group with the same contents.
    twins: Vec<&'g Input<'g>>,
}

impl AsRef<[u8]> for Order<'_> {
    fn as_ref(&self) -> &[u8] {
        self.bytes
    }
}

impl Worker for CookWorker<'_> {
    type Output = Record;

    fn process(&mut self, optimizer: &mut Optimizer, group: &Group) -> Vec<Record> {
        let mut done: Vec<(Record, &Input)> = Vec::with_capacity(group.inputs().len());
        let mut orders: Vec<Order> = Vec::with_capacity(group.inputs().len());
        for input in group.inputs() {
            let view = group.view(input);
            let View::Bytes(bytes) = view else {
                let record = match Record::of_unread(input, &view) {
                    Some(record) => Some(self.courier.deliver(record, group, input, &[])),
                    None => self.courier.visit_folder(input),
                };
                done.extend(record.map(|record| (record, input)));
                continue;
            };
            let contents = if self.cache.is_some() || self.duplicates.is_some() { fingerprint(bytes) } else { 0 };
            if let Some(first) = self.duplicates.and(orders.iter_mut().find(|order| order.contents == contents)) {
                first.twins.push(input);
            } else if let Some(record) = self.recall(group, input, contents) {
                done.push((record, input));
            } else {
                orders.push(Order { bytes, contents, input, twins: Vec::new() });
            }
        }
        optimizer.set_timed(self.cook.timed);
        for (order, result) in orders.iter().zip(optimizer.optimize_many(&orders, &self.cook.options)) {
            for (index, &input) in [&order.input].into_iter().chain(&order.twins).enumerate() {
                let mut record = Record::new(input);
                match &result {
                    Ok(optimized) => record.facts.set_optimized(optimized),
                    Err(error) => record.fail(error.clone()),
                }
                let output = result.as_ref().map_or(&[][..], |optimized| optimized.bytes);
                let mut record = self.courier.deliver(record, group, input, output);
                if index > 0 {
                    record.origin = Origin::Duplicate;
                } else if let Ok(optimized) = &result {
                    record.timings = optimized.timings.to_vec();
                    self.remember(&record, order.contents, output);
                }
                done.push((record, input));
            }
        }
        let finish = |(mut record, input): (Record, &Input)| {
            if let (true, View::Bytes(bytes)) = (self.cook.inspect, group.view(input)) {
                record.info = optimizer.inspect(bytes).ok().flatten().map(Box::new);
            }
            record
        };
        done.into_iter().map(finish).collect()
    }
}

impl CookWorker<'_> {
    /// Serves an input from an earlier result, if there is one.
    fn recall(&mut self, group: &Group, input: &Input, contents: u128) -> Option<Record> {
        let buffer = &mut self.recalled;
        let duplicate = self.duplicates.and_then(|duplicates| duplicates.get(contents)).and_then(|earlier| {
            if let Some((path, print)) = &earlier.output {
                // Someone may have touched the output since.
                *buffer = fs::read(path).ok().filter(|bytes| fingerprint(bytes) == *print)?;
            }
            Some((earlier.facts.clone(), 0..buffer.len()))
        });
        let origin = if duplicate.is_some() { Origin::Duplicate } else { Origin::Cache };
        let (facts, output) = duplicate.or_else(|| self.cache?.get(contents, buffer))?;
        Some(self.courier.deliver(Record { facts, origin, ..Record::new(input) }, group, input, &buffer[output]))
    }

    fn remember(&self, record: &Record, contents: u128, output: &[u8]) {
        let changed = match record.facts.status {
            Status::Changed => true,
            Status::Unchanged | Status::PassedThrough => false,
            Status::NotAShader | Status::Skipped | Status::Failed => return,
        };
        if let Some(cache) = self.cache {
            cache.put(contents, &record.facts, if changed { output } else { &[] });
        }
        if let (Some(duplicates), Some(path)) = (self.duplicates, &record.output) {
            let output = changed.then(|| (path.clone(), fingerprint(output)));
            duplicates.insert(contents, Earlier { facts: record.facts.clone(), output });
        }
    }
}
