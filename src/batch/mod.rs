//! Whole folders of shaders: finding the files, sharing them among threads, and accounting for each.
//!
//! ```
//! use shaderkiln::batch::{Cook, Destination, Schedule, Sources};
//!
//! let out = tempfile::tempdir()?;
//! let sources = Sources::new(["corpora"]);
//! let cook = Cook::new(Destination::Folder(out.path().to_owned()));
//! let summary = cook.run(&sources, &Schedule::default(), |record| {
//!     if let Some(failure) = &record.failure {
//!         eprintln!("{}: {}", record.input.display(), failure.cause);
//!     }
//! })?;
//! assert!(summary.files.total() > 0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod archive;
mod bench;
mod cache;
mod census;
mod cook;
mod delivery;
mod depfile;
mod duplicates;
mod input;
mod layout;
mod mapping;
mod output;
mod paths;
mod permutations;
mod prune;
mod record;
mod report;
mod schedule;
mod sets;
mod side_files;
mod sources;
mod specialize;
mod summary;
mod survey;
mod transform;
mod walk;

use std::io;
use std::path::{Path, PathBuf};

pub use archive::{ArchiveFiles, Unpacked, Watcher, pack, unpack};
pub use bench::{Benchmark, Job, Speed, bench, bench_job};
pub use cache::CacheFolder;
pub use census::{Census, Share};
pub use cook::Cook;
pub use depfile::write_depfile;
pub use layout::Destination;
pub use mapping::Mapping;
pub use paths::{is_device, path_text, plain_path};
pub use permutations::{Baked, Permutations, Same};
pub use record::{Facts, Failure, Origin, Record, Side, Status};
pub use report::{Report, ReportFormat};
pub use schedule::Schedule;
pub use sets::Sets;
pub use side_files::{check_side_files, mark_stale, unmark_stale};
pub use sources::{Glob, Shard, Sources};
pub use summary::{Files, StepTotal, Summary, Totals};
pub use survey::{check, read_shader, stats};

const CHANGED_WHILE_READ: &str = "the file changed while it was being read";

/// Why a whole run could not start or finish. What goes wrong with one file is a [`Failure`] instead.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// What was asked for makes no sense, or would overwrite something. Nothing was written.
    #[error("{0}")]
    Refused(String),
    /// A file of the run itself could not be used: the output folder, the cache, a report.
    #[error("{}: {source}", path_text(path))]
    Io {
        /// The file.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
    /// The system would not start the threads.
    #[error("cannot start threads: {0}")]
    Threads(String),
}

impl Error {
    fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { path: path.to_owned(), source }
    }
}

/// Identifies contents. Wide enough that two files never share one by chance.
fn fingerprint(bytes: &[u8]) -> u128 {
    twox_hash::XxHash3_128::oneshot(bytes)
}
