//! Making the permutations of many shaders.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, PoisonError};

use super::permutations::Tally;
use super::survey::survey;
use super::transform::{Request, Transform};
use super::{Cook, Error, Record, Schedule, Sets, Sources, Summary, fingerprint, path_text};
use crate::{Format, OpenShader, Optimized, Optimizer, Options, Outcome, Statistics, is_pdb};

impl Cook {
    /// Makes a permutation of each source for each set. There is a record for each output, and nothing stands in for
    /// one that fails. If a name or a value does not suit some shader, the run is refused before anything is written.
    pub fn specialize(
        &self,
        sets: &Sets,
        sources: &Sources,
        schedule: &Schedule,
        mut observe: impl FnMut(&Record),
    ) -> Result<Summary, Error> {
        let start = std::time::Instant::now();
        // Each thread works on one shader at a time, and a group may end in the next.
        let capacity = 2 * schedule.all_threads().max(16);
        let transform = Specialize { sets, recent: Mutex::default(), capacity };
        transform.check_sets(sources, schedule, &self.options)?;
        let mut tally = Tally::default();
        let mut summary = self.run_with(&transform, sources, schedule, |record| {
            tally.add(record);
            observe(record);
        })?;
        (summary.permutations, summary.seconds) = (Some(tally.finish(sets.names())), start.elapsed().as_secs_f64());
        Ok(summary)
    }
}

struct Specialize<'s> {
    sets: &'s Sets,
    /// The shaders that were last prepared, by their contents. The newest is first.
    recent: Mutex<VecDeque<(u128, Arc<OpenShader>)>>,
    capacity: usize,
}

impl Specialize<'_> {
    fn prepare(&self, optimizer: &mut Optimizer, bytes: &[u8], options: &Options) -> crate::Result<Arc<OpenShader>> {
        let (key, recent) = (fingerprint(bytes), || self.recent.lock().unwrap_or_else(PoisonError::into_inner));
        if let Some((_, shader)) = recent().iter().find(|(known, _)| *known == key) {
            return Ok(shader.clone());
        }
        let shader = Arc::new(optimizer.prepare(bytes, options)?);
        let mut recent = recent();
        recent.truncate(self.capacity - 1);
        recent.push_front((key, shader.clone()));
        Ok(shader)
    }

    /// Tries every set on every shader. One that cannot be prepared is left to fail in the run itself.
    fn check_sets(&self, sources: &Sources, schedule: &Schedule, options: &Options) -> Result<(), Error> {
        let first_misfit = |optimizer: &mut Optimizer, bytes: &[u8], _: &mut Record| {
            let shader = self.prepare(optimizer, bytes, options)?;
            Ok((0..self.sets.names().len().max(1)).find_map(|set| self.sets.permutation(set, &shader).err()))
        };
        let mut misfits = Vec::new();
        survey(sources, schedule, first_misfit, |(record, misfit)| {
            misfits.extend(misfit.flatten().map(|error| format!("{}: {error}", path_text(&record.input))));
        })?;
        // The least, so that the message does not depend on the threads.
        misfits.into_iter().min().map_or(Ok(()), |misfit| Err(Error::Refused(misfit)))
    }
}

impl Transform for Specialize<'_> {
    fn variants(&self) -> &[String] {
        self.sets.names()
    }

    fn fingerprint(&self, variant: usize) -> u128 {
        self.sets.fingerprint(variant)
    }

    fn mirrors_inputs(&self) -> bool {
        false
    }

    fn apply(
        &self,
        optimizer: &mut Optimizer,
        requests: &[Request<'_>],
        options: &Options,
        each: &mut dyn FnMut(crate::Result<Optimized<'_>>),
    ) {
        for of_one_file in requests.chunk_by(|one, next| std::ptr::eq(one.bytes, next.bytes)) {
            let (bytes, sets) = (of_one_file[0].bytes, of_one_file.iter().map(|request| request.input.found.variant));
            // A folder may hold anything besides shaders. A file that is named, is damaged or wraps some must fail.
            let is_other = Format::of(bytes).is_none() && !of_one_file[0].input.found.named;
            if is_other && (is_pdb(bytes) || optimizer.check(bytes) == Ok(Outcome::NotAShader)) {
                let (outcome, statistics) = (Outcome::NotAShader, Statistics::default());
                let other = Optimized { bytes, outcome, statistics, timings: &[] };
                sets.for_each(|_| each(Ok(other.clone())));
                continue;
            }
            let shader = self.prepare(optimizer, bytes, options);
            let permutations: crate::Result<Vec<_>> = match &shader {
                Ok(shader) => sets.clone().map(|set| self.sets.permutation(set, shader)).collect(),
                Err(error) => Err(error.clone()),
            };
            match permutations {
                Ok(permutations) => (optimizer.specialize_many(&permutations).zip(sets))
                    .for_each(|(result, set)| each(result.map_err(|error| self.sets.blame(set, error)))),
                Err(error) => sets.for_each(|_| each(Err(error.clone()))),
            }
        }
    }
}
