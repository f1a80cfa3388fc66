//! Archives as files: packing what a walk finds, and unpacking into a folder.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::Ordering;

use hashbrown::HashMap;
use rayon::prelude::*;

use super::input::Group;
use super::output::{Access, Staging, is_staging, publish_one};
use super::paths::{is_same_file, path_key, path_under, resolve};
use super::schedule::Worker;
use super::walk::{Entry, Found, Walk};
use super::{Error, Glob, Schedule, Sources, path_text};
use crate::Optimizer;
use crate::pack::write::{self, Input, Packed};
use crate::pack::{self, Archive, MAGIC, MAX_FILE_BYTES};

/// How many files of an archive are examined before their results are handed on.
const SURVEY_BATCH: usize = 1024;

/// What a run of [`pack`] or [`unpack`] tells as it goes. Any thread may call it.
pub trait Watcher: Sync {
    /// The run has this many files to take.
    fn start(&self, _files: usize) {}

    /// It has taken this many more.
    fn advance(&self, _files: usize) {}

    /// It leaves something out that holds no data, such as a pipe.
    fn skip(&self, _path: &Path, _reason: &str) {}
}

impl Watcher for () {}

/// The bytes of an archive and of its patches.
#[derive(Debug, Default)]
pub struct ArchiveFiles(Vec<(PathBuf, Vec<u8>)>);

impl ArchiveFiles {
    /// Reads an archive, and then its patches from the oldest to the newest.
    pub fn read(paths: &[impl AsRef<Path>]) -> Result<Self, Error> {
        let read = |path: &Path| {
            let mut file = File::open(path)?;
            let mut bytes = start_of(&mut file)?;
            // What is no archive is refused by its first bytes, however large it is.
            if bytes == MAGIC {
                file.read_to_end(&mut bytes)?;
            }
            Ok((path.to_owned(), bytes))
        };
        paths
            .iter()
            .map(|path| read(path.as_ref()).map_err(Error::at(path.as_ref())))
            .collect::<Result<_, _>>()
            .map(Self)
    }

    fn bytes(&self) -> Vec<&[u8]> {
        self.0.iter().map(|(_, bytes)| bytes.as_slice()).collect()
    }

    /// Opens them. An error names the first file that does not fit.
    pub fn open(&self) -> Result<Archive<'_>, Error> {
        let all = self.bytes();
        let (archive, patches) = all.split_first().ok_or(Error::Refused("no archive was given".to_owned()))?;
        Archive::with_patches(archive, patches).map_err(|error| {
            let fails = |count: &usize| Archive::with_patches(archive, &patches[..*count]).is_err();
            self.failure((0..patches.len()).find(fails).unwrap_or(patches.len()), error)
        })
    }

    fn failure(&self, file: usize, error: pack::Error) -> Error {
        Error::Io { path: self.0[file].0.clone(), source: io::Error::new(io::ErrorKind::InvalidData, error) }
    }
}

fn start_of(file: &mut File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(MAGIC.len() as u64).read_to_end(&mut bytes).map(|_| bytes)
}

/// Whether `path` is a file that starts as an archive or a patch does.
fn is_archive(path: &Path) -> bool {
    path.is_file() && File::open(path).and_then(|mut file| start_of(&mut file)).is_ok_and(|start| start == MAGIC)
}

/// Takes the files in the archives that `sources` name through workers, and gives the sources that are left. A patch
/// is applied to the archive before it.
pub(super) fn survey_archives<'s, W: Worker>(
    sources: &'s Sources,
    schedule: &Schedule,
    new_worker: impl Fn() -> W + Sync,
    mut sink: impl FnMut(W::Output),
) -> Result<Cow<'s, Sources>, Error> {
    let (archives, paths): (Vec<_>, Vec<_>) = sources.paths.iter().cloned().partition(|path| is_archive(path));
    if archives.is_empty() {
        return Ok(Cow::Borrowed(sources));
    }
    let process = |(worker, optimizer): &mut (W, Optimizer), path: PathBuf, entry: Entry| {
        let mut group = Group::default();
        group.push(Found { name: path.clone(), path, entry, named: true, variant: 0 });
        worker.process(optimizer, &group)
    };
    let (pool, mut chains) = (schedule.pool()?, Vec::<ArchiveFiles>::new());
    for file in ArchiveFiles::read(&archives)?.0 {
        match chains
            .last_mut()
            .filter(|_| Archive::open(&file.1).is_err_and(|error| error == pack::Error::MissingArchive))
        {
            Some(chain) => chain.0.push(file),
            None => chains.push(ArchiveFiles(vec![file])),
        }
    }
    for chain in chains {
        let archive = match chain.open() {
            Err(Error::Io { path, source }) => {
                process(&mut (new_worker(), Optimizer::new()), path, Entry::Failed(source.to_string()))
                    .into_iter()
                    .for_each(&mut sink);
                continue;
            }
            other => other?,
        };
        let named = archive
            .entries()
            .filter(|entry| !entry.name().ends_with(b"/"))
            .map(|entry| (entry, text_path(entry.name())));
        let mut wanted = Vec::from_iter(named.filter(|(_, name)| sources.takes(name) && !sources.excludes(name)));
        wanted.sort_by_key(|(entry, _)| entry.content_number());
        let examine = |(decoder, state): &mut (pack::Decoder, _), (entry, name): &(pack::Entry, PathBuf)| {
            let bytes = decoder.to_vec(*entry);
            let entry = bytes.as_deref().map_or_else(|error| Entry::Failed(error.to_string()), Entry::Bytes);
            process(state, chain.0[0].0.join(name), entry)
        };
        for batch in wanted.chunks(SURVEY_BATCH).take_while(|_| !schedule.stop.load(Ordering::Relaxed)) {
            let start = || (archive.decoder(), (new_worker(), Optimizer::new()));
            pool.install(|| Vec::from_par_iter(batch.par_iter().map_init(start, examine)))
                .into_iter()
                .flatten()
                .for_each(&mut sink);
        }
    }
    Ok(Cow::Owned(Sources { paths, ..sources.clone() }))
}

/// An entry's name, for patterns and messages.
fn text_path(name: &[u8]) -> PathBuf {
    String::from_utf8_lossy(name).into_owned().into()
}

/// A file or an empty folder to pack.
struct Item {
    path: PathBuf,
    name: Vec<u8>,
    size: u64,
}

impl Input for Item {
    fn name(&self) -> &[u8] {
        &self.name
    }

    fn size(&self) -> u64 {
        self.size
    }

    fn read(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(self.size as usize + 1);
        if !self.name.ends_with(b"/") {
            File::open(&self.path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        }
        Ok(bytes)
    }
}

/// Packs `sources` into the archive `output`, or into the next patch for `base`. The file appears whole, once it has
/// been decoded and compared. If any input cannot be read, nothing is written.
///
/// Gives nothing if [`Schedule::stop`] ended the run.
pub fn pack(
    sources: &Sources,
    base: &ArchiveFiles,
    output: &Path,
    schedule: &Schedule,
    watcher: &dyn Watcher,
) -> Result<Option<Packed>, Error> {
    refuse_output(sources, base, output)?;
    if !base.0.is_empty() {
        base.open()?;
    }
    let items = find_items(sources, watcher)?;
    watcher.start(items.len());
    let progress = |files| {
        watcher.advance(files);
        !schedule.stop.load(Ordering::Relaxed)
    };
    let packed = match schedule.pool()?.install(|| write::pack(&items, &base.bytes(), &progress)) {
        Ok(packed) => packed,
        Err(write::Error::Stopped) => return Ok(None),
        Err(write::Error::Input(input, source)) => return Err(Error::Io { path: items[input].path.clone(), source }),
        Err(write::Error::Base(error)) => return Err(base.failure(0, error)),
        Err(error) => return Err(Error::Io { path: output.to_owned(), source: io::Error::other(error) }),
    };
    publish_one(output, &mut |out| out.write_all(&packed.bytes)).map_err(Error::at(output))?;
    Ok(Some(packed))
}

/// Refuses an output that would replace what is read, or that the next run would pack.
fn refuse_output(sources: &Sources, base: &ArchiveFiles, output: &Path) -> Result<(), Error> {
    let resolved = resolve(output).map_err(Error::at(output))?;
    let would_take = |folder: &&PathBuf| {
        let name = resolve(folder).ok().and_then(|folder| path_under(&resolved, &folder));
        let name = name.zip(sources.name_of(folder, true).ok()).map(|(name, folder)| folder.join(name));
        name.is_some_and(|name| sources.takes(&name) && !sources.excludes(&name))
    };
    let cause = if sources.bytes.is_some() {
        "standard input has no name, so it cannot be packed".to_owned()
    } else if output.is_dir() {
        format!("the output {} is a folder; an archive is one file", path_text(output))
    } else if sources.paths.iter().chain(base.0.iter().map(|file| &file.0)).any(|path| is_same_file(path, output)) {
        format!("the output {} is also an input", path_text(output))
    } else if let Some(folder) = sources.paths.iter().find(would_take) {
        format!("the output would be inside the input {}; give another, or exclude it", path_text(folder))
    } else {
        return Ok(());
    };
    Err(Error::Refused(cause))
}

fn find_items(sources: &Sources, watcher: &dyn Watcher) -> Result<Vec<Item>, Error> {
    let (mut items, mut folders) = (Vec::new(), Vec::new());
    for Found { path, name, entry, .. } in Walk::new(sources) {
        let parts = Vec::from_iter(name.iter().map(OsStr::as_encoded_bytes));
        match entry {
            Entry::File => {
                let size = path.metadata().map_err(Error::at(&path))?.len();
                items.push(Item { name: parts.join(&b'/'), path, size });
            }
            Entry::Folder if !parts.is_empty() && sources.takes(&name) => {
                folders.push(Item { name: [parts.join(&b'/'), vec![b'/']].concat(), path, size: 0 });
            }
            Entry::Skipped(reason) => watcher.skip(&path, reason),
            Entry::Failed(cause) => return Err(Error::Io { path, source: io::Error::other(cause) }),
            _ => {}
        }
    }
    // A folder needs an entry only if nothing is in it. Then no name follows that starts with its own.
    items.append(&mut folders);
    items.sort_by(|a, b| b.name.cmp(&a.name));
    items.dedup_by(|folder, later| folder.name.ends_with(b"/") && later.name.starts_with(&folder.name));
    Ok(items)
}

/// What [`unpack`] wrote.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Unpacked {
    /// The files.
    pub files: u64,
    /// Their bytes.
    pub bytes: u64,
}

/// Writes the files of an archive under `folder`: all, or those that match one of `include`. Each appears whole. No
/// link under `folder` is followed, and if any name cannot be written there, nothing is.
///
/// If [`Schedule::stop`] ends the run, the result counts what was written until then.
pub fn unpack(
    files: &ArchiveFiles,
    folder: &Path,
    include: &[Glob],
    schedule: &Schedule,
    watcher: &dyn Watcher,
) -> Result<Unpacked, Error> {
    let (archive, filter) = (files.open()?, Sources { include: include.to_vec(), ..Sources::default() });
    let mut wanted = Vec::new();
    for entry in archive.entries() {
        let refused = || {
            Error::Refused(format!(
                "the archive has a name that no file can have here: {}",
                entry.name().escape_ascii()
            ))
        };
        if filter.takes(&text_path(entry.name())) {
            wanted.push((entry, relative_path(entry.name()).ok_or_else(refused)?));
        }
    }
    make_folders(files, folder, &wanted)?;
    wanted.retain(|(entry, _)| !entry.name().ends_with(b"/"));
    wanted.sort_by_key(|(entry, _)| entry.content_number());
    watcher.start(wanted.len());

    let staging = Staging::within(folder);
    let write = |decoder: &mut pack::Decoder, (entry, name): &(pack::Entry, PathBuf)| {
        if schedule.stop.load(Ordering::Relaxed) {
            return Ok(Unpacked::default());
        }
        let (bytes, path) = (decoder.to_vec(*entry).map_err(|error| files.failure(0, error))?, folder.join(name));
        staging.publish(&path, Access::Default, &mut |file| file.write_all(&bytes)).map_err(Error::at(&path))?;
        watcher.advance(1);
        Ok(Unpacked { files: 1, bytes: bytes.len() as u64 })
    };
    let add = |a: Unpacked, b: Unpacked| Ok(Unpacked { files: a.files + b.files, bytes: a.bytes + b.bytes });
    schedule
        .pool()?
        .install(|| wanted.par_iter().map_init(|| archive.decoder(), write).try_reduce(Unpacked::default, add))
}

/// The path for an entry's name, unless this system would take a part of it for something else.
fn relative_path(name: &[u8]) -> Option<PathBuf> {
    let name = name.strip_suffix(b"/").unwrap_or(name);
    #[cfg(unix)]
    let parts = name.split(|&byte| byte == b'/').map(<OsStr as std::os::unix::ffi::OsStrExt>::from_bytes);
    #[cfg(not(unix))]
    let parts = str::from_utf8(name).ok()?.split('/').map(OsStr::new);
    let is_plain = |part: &OsStr| {
        let is_one_name = Path::new(part).components().eq([Component::Normal(part)]);
        is_one_name && !is_staging(part) && (!cfg!(windows) || is_plain_on_windows(part.as_encoded_bytes()))
    };
    parts.map(|part| is_plain(part).then_some(part)).collect()
}

/// Windows drops dots and spaces at the end of a name, takes a colon for a stream, and has devices in every folder.
fn is_plain_on_windows(name: &[u8]) -> bool {
    let stem = name.split(|&byte| byte == b'.').next().unwrap_or_default().trim_ascii_end().to_ascii_uppercase();
    let is_device = match stem.split_at_checked(3) {
        Some((b"COM" | b"LPT", [b'0'..=b'9'] | [0xc2, 0xb2 | 0xb3 | 0xb9])) => true,
        _ => matches!(&stem[..], b"CON" | b"PRN" | b"AUX" | b"NUL" | b"CONIN$" | b"CONOUT$"),
    };
    !is_device
        && !matches!(name.last(), Some(b'.' | b' '))
        && !name.iter().any(|byte| *byte < b' ' || br#"\:*?"<>|"#.contains(byte))
}

/// Makes the folders that `wanted` needs, once it is clear that no two names clash and none leads through a link.
fn make_folders(files: &ArchiveFiles, root: &Path, wanted: &[(pack::Entry, PathBuf)]) -> Result<(), Error> {
    let (mut claims, mut folders) = (HashMap::new(), BTreeSet::new());
    let inputs =
        Vec::from_iter(files.0.iter().filter_map(|(path, _)| path_under(&resolve(path).ok()?, &resolve(root).ok()?)));
    let refuse = |path: &Path, cause| Err(Error::Refused(format!("{} {cause}", path_text(&root.join(path)))));
    for (entry, name) in wanted {
        for (level, path) in name.ancestors().filter(|path| !path.as_os_str().is_empty()).enumerate() {
            let is_folder = level > 0 || entry.name().ends_with(b"/");
            match claims.insert(path_key(path), is_folder) {
                Some(true) if is_folder => break,
                Some(_) => return refuse(path, "would be written for two names of the archive"),
                None if inputs.iter().any(|input| path_key(input) == path_key(path)) => {
                    return refuse(path, "is an input");
                }
                None => folders.extend(is_folder.then_some(path)),
            }
        }
    }
    if let Some(link) = folders.iter().find(|folder| root.join(folder).is_symlink()) {
        return refuse(link, "is a link, which is not followed");
    }
    fs::create_dir_all(root).map_err(Error::at(root))?;
    folders
        .into_iter()
        .map(|folder| root.join(folder))
        .try_for_each(|path| fs::create_dir_all(&path).map_err(Error::at(&path)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_windows_would_take_for_something_else_are_known() {
        let odd = ["..\\a", "c:a", "a:stream", "a.", ".. ", "nul", "NUL.dxil", "com1 .txt", "lpt\u{b2}", "a\n"];
        assert_eq!(odd.into_iter().find(|name| is_plain_on_windows(name.as_bytes())), None);
        assert!(["null", "com10", ".a", "a b.dxil", "\u{e9}"].iter().all(|name| is_plain_on_windows(name.as_bytes())));
    }
}
