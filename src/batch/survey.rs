//! Runs that only read.

use std::path::Path;
use std::time::Instant;

use hashbrown::HashSet;

use super::archive::survey_archives;
use super::input::{Group, View};
use super::schedule::Worker;
use super::walk::{Entry, Walk};
use super::{Census, Error, Failure, Record, Schedule, Sources, Status, Summary, fingerprint};
use crate::{Found, Optimizer};

/// Checks each shader's digest, IR and DXIL rules. A shader that is sound has [`Status::Unchanged`].
pub fn check(sources: &Sources, schedule: &Schedule, mut observe: impl FnMut(&Record)) -> Result<Summary, Error> {
    let start = Instant::now();
    let mut summary = Summary { threads: schedule.threads_for(sources), ..Summary::default() };
    let examine = |optimizer: &mut Optimizer, bytes: &[u8], record: &mut Record| {
        record.facts.set_outcome(&optimizer.check(bytes)?);
        Ok(())
    };
    survey(sources, schedule, examine, |(record, _)| {
        summary.add(&record);
        observe(&record);
    })?;
    summary.seconds = start.elapsed().as_secs_f64();
    Ok(summary)
}

/// Counts what the sources hold.
pub fn stats(sources: &Sources, schedule: &Schedule, mut observe: impl FnMut(&Record)) -> Result<Census, Error> {
    let (mut census, mut seen) = (Census::default(), HashSet::new());
    let examine = |optimizer: &mut Optimizer, bytes: &[u8], record: &mut Record| {
        let mut all = Vec::new();
        optimizer.inspect_all(bytes, |bytes, found| all.push((found, bytes.len() as u64, fingerprint(bytes))))?;
        record.facts.status = if all.is_empty() { Status::NotAShader } else { Status::Unchanged };
        if let [(Found::Shader(info), ..)] = &all[..] {
            record.info = Some(Box::new(info.clone()));
        }
        Ok(all)
    };
    survey(sources, schedule, examine, |(record, all)| {
        census.add(&record);
        for (found, bytes, contents) in all.into_iter().flatten() {
            match found {
                Found::File(name) => census.add_kind(name, bytes),
                Found::Shader(info) => {
                    if record.info.is_none() {
                        census.add_shader(&info);
                    }
                    if !seen.insert(contents) {
                        census.duplicates.add(bytes);
                    }
                }
            }
        }
        observe(&record);
    })?;
    Ok(census)
}

impl Sources {
    /// How many records a run will give. Reads the folders, but no file.
    pub fn count(&self) -> usize {
        Walk::new(self).filter(|found| !matches!(found.entry, Entry::Folder | Entry::Leftover)).count()
    }
}

/// Reads one shader into memory, within the size limit.
pub fn read_shader(path: &Path) -> Result<Vec<u8>, Failure> {
    let (sources, mut group) = (Sources::new([path]), Group::default());
    Walk::new(&sources).take(1).for_each(|found| group.push(found));
    let input = &group.inputs()[0];
    match group.view(input) {
        View::Bytes(bytes) => Ok(bytes.to_vec()),
        _ if matches!(input.found.entry, Entry::Folder) => Err("a folder, not a shader".to_owned().into()),
        view => {
            let failure = Record::of_unread(input, &view).and_then(|record| record.failure);
            Err(failure.map_or("not a shader".to_owned().into(), |failure| *failure))
        }
    }
}

/// Calls `examine` on the bytes of each input, on many threads. `sink` gets each record, and what `examine` gave.
pub(super) fn survey<T: Send>(
    sources: &Sources,
    schedule: &Schedule,
    examine: impl Fn(&mut Optimizer, &[u8], &mut Record) -> crate::Result<T> + Sync,
    mut sink: impl FnMut((Record, Option<T>)),
) -> Result<(), Error> {
    let sources = &*survey_archives(sources, schedule, || Surveyor(&examine), &mut sink)?;
    let threads = schedule.threads_for(sources);
    schedule.run(Walk::new(sources), threads, Optimizer::GROUP, || Surveyor(&examine), sink)
}

struct Surveyor<F>(F);

impl<T: Send, F: Fn(&mut Optimizer, &[u8], &mut Record) -> crate::Result<T>> Worker for Surveyor<F> {
    type Output = (Record, Option<T>);

    fn process(&mut self, optimizer: &mut Optimizer, group: &Group) -> Vec<Self::Output> {
        let examined = group.inputs().iter().filter_map(|input| match group.view(input) {
            View::Bytes(bytes) => {
                let mut record = Record::new(input);
                let finding = self.0(optimizer, bytes, &mut record).map_err(|error| record.fail(error)).ok();
                let finding = if record.fail_if_changed(input) { None } else { finding };
                Some((record, finding))
            }
            view => Record::of_unread(input, &view).map(|record| (record, None)),
        });
        examined.collect()
    }
}
