//! The files that a run writes besides its outputs: reports and the depfile.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::paths::{is_device, is_same_file, path_key, path_under, resolve};
use super::walk::{Entry, Walk};
use super::{Destination, Error, Sources, depfile, path_text, report};

/// Refuses reports or a depfile that would overwrite an input, one of the `lists`, an output or one another. `target`
/// is that of the depfile's rule.
pub fn check_side_files(
    files: &[&Path],
    target: Option<&Path>,
    sources: &Sources,
    lists: &[PathBuf],
    destination: &Destination,
) -> Result<(), Error> {
    for (index, &file) in files.iter().enumerate().filter(|(_, file)| !is_device(file)) {
        let refuse = |what: &str| Err(Error::Refused(format!("{} would overwrite {what}", path_text(file))));
        let name = match destination {
            Destination::File(output) | Destination::Folder(output) if is_same_file(file, output) => {
                return refuse("the output");
            }
            Destination::Folder(folder) => resolve(file).ok().zip(resolve(folder).ok()),
            _ => None,
        };
        let name = name.and_then(|(file, folder)| path_under(&file, &folder)).map(|name| path_key(&name));
        if files[..index].iter().any(|other| is_same_file(file, other)) {
            return refuse("another file of this run");
        }
        if lists.iter().any(|list| is_same_file(file, list)) {
            return refuse("a list of inputs");
        }
        // An earlier run's own file may lie among the inputs, and is there to be replaced.
        let existing = fs::metadata(file).ok().filter(|_| !is_ours(file, target));
        if existing.is_none() && name.is_none() {
            continue;
        }
        for found in Walk::new(sources).filter(|found| matches!(found.entry, Entry::File)) {
            let has_size = |size| fs::metadata(&found.path).is_ok_and(|input| input.len() == size);
            if existing.as_ref().is_some_and(|it| has_size(it.len())) && is_same_file(file, &found.path) {
                return refuse("an input");
            }
            if name == Some(path_key(&found.name)) {
                return refuse(&format!("the output of {}", path_text(&found.path)));
            }
        }
    }
    Ok(())
}

fn is_ours(file: &Path, target: Option<&Path>) -> bool {
    let mut start = Vec::new();
    File::open(file).and_then(|file| file.take(4096).read_to_end(&mut start)).is_ok()
        && (report::is_report(&start) || target.is_some_and(|target| depfile::is_rule_for(target, &start)))
}

/// Early in 1980: no earlier time can be stored on FAT, or in a ZIP file.
const LONG_AGO: Duration = Duration::from_secs(315_700_000);

/// Makes a file or folder older than any input, so that Make does not take what a failed run left for up to date.
pub fn mark_stale(path: &Path) {
    set_time(path, SystemTime::UNIX_EPOCH + LONG_AGO);
}

/// Undoes [`mark_stale`] after a run that succeeded, which may have had nothing to write.
pub fn unmark_stale(path: &Path) {
    if fs::metadata(path).and_then(|it| it.modified()).is_ok_and(|time| time == SystemTime::UNIX_EPOCH + LONG_AGO) {
        set_time(path, SystemTime::now());
    }
}

/// A time that cannot be set is no failure: the depfile says the same.
fn set_time(path: &Path, time: SystemTime) {
    let mut options = File::options();
    #[cfg(windows)]
    {
        use std::os::windows::fs::OpenOptionsExt;
        const FILE_WRITE_ATTRIBUTES: u32 = 0x100;
        // Without this, a folder cannot be opened.
        const FILE_FLAG_BACKUP_SEMANTICS: u32 = 0x0200_0000;
        options.access_mode(FILE_WRITE_ATTRIBUTES).custom_flags(FILE_FLAG_BACKUP_SEMANTICS);
    }
    if !is_device(path) {
        let _ = options.read(true).open(path).and_then(|file| file.set_modified(time));
    }
}
