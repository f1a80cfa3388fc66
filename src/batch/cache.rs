//! Results kept between runs, in a folder that several processes may share.
//!
//! An entry is a file named by its key. It holds a checksum, the key, a line of JSON with the facts, and the
//! output if that differs from the input. Entries appear by rename, so readers need no lock. One more file
//! keeps a running total, so that the entries are listed only when some have to go.

use std::fs::{self, File, Metadata};
use std::hash::{Hash, Hasher};
use std::io::{self, Read, Seek, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use walkdir::WalkDir;

use super::output::{Access, Staging};
use super::{Facts, fingerprint};
use crate::{MAX_SHADER_BYTES, Options};

const EXTENSION: &str = "kiln";
/// The file with the total of the entries' bytes.
const USAGE: &str = ".shaderkiln-usage";
/// An entry's time is that of its last use, to within this.
const USE_PRECISION: Duration = Duration::from_secs(3600);

/// A folder that keeps results between runs.
#[derive(Clone, Debug)]
pub struct CacheFolder {
    /// The folder. It is made if need be.
    pub path: PathBuf,
    /// When the entries hold more bytes than this, those that were used longest ago go.
    pub max_bytes: u64,
}

pub(super) struct Cache<'a> {
    folder: &'a CacheFolder,
    staging: Staging,
    /// Stands for the options and the build.
    salt: u128,
    /// Bytes written, and not yet added to the total.
    unaccounted: AtomicU64,
    first_error: OnceLock<io::Error>,
}

impl<'a> Cache<'a> {
    pub fn open(folder: &'a CacheFolder, options: &Options) -> io::Result<Self> {
        fs::create_dir_all(&folder.path)?;
        let mut salt = HashInput::default();
        (env!("CARGO_PKG_VERSION"), env!("SHADERKILN_SOURCES"), options).hash(&mut salt);
        let (staging, salt) = (Staging::within(&folder.path), fingerprint(&salt.0));
        Ok(Self { folder, staging, salt, unaccounted: AtomicU64::new(0), first_error: OnceLock::new() })
    }

    /// The key and the path of the entry for an input.
    fn entry(&self, contents: u128) -> (u128, PathBuf) {
        let key = fingerprint([self.salt.to_le_bytes(), contents.to_le_bytes()].as_flattened());
        (key, self.folder.path.join(format!("{:02x}/{key:032x}.{EXTENSION}", key >> 120)))
    }

    /// The facts for an input, and where in `buffer` its output is. An entry that is not whole and right is a miss.
    pub fn get(&self, contents: u128, buffer: &mut Vec<u8>) -> Option<(Facts, Range<usize>)> {
        let (key, path) = self.entry(contents);
        let mut file = File::open(&path).ok()?;
        let metadata = file.metadata().ok()?;
        let len = usize::try_from(metadata.len()).ok().filter(|&len| len <= MAX_SHADER_BYTES)?;
        if buffer.len() < len {
            buffer.resize(len, 0);
        }
        file.read_exact(&mut buffer[..len]).ok()?;
        let (checksum, checked) = buffer[..len].split_first_chunk()?;
        let rest =
            checked.strip_prefix(&key.to_le_bytes()).filter(|_| fingerprint(checked).to_le_bytes() == *checksum)?;
        let (line, output) = rest.split_at(memchr::memchr(b'\n', rest)? + 1);
        if metadata.modified().is_ok_and(|used| used.elapsed().is_ok_and(|age| age > USE_PRECISION)) {
            // A cache that is read-only still serves.
            let _ = File::options().write(true).open(&path).and_then(|file| file.set_modified(SystemTime::now()));
        }
        Some((serde_json::from_slice(line).ok()?, len - output.len()..len))
    }

    /// Keeps a result, in a file as private as its `input`. If that fails the run goes on, and [`Self::close`] tells
    /// why.
    pub fn put(&self, contents: u128, facts: &Facts, output: &[u8], input: Option<&Metadata>) {
        if let Err(error) = self.store(contents, facts, output, input.map_or(Access::Default, Access::Like)) {
            self.first_error.get_or_init(|| error);
        }
    }

    fn store(&self, contents: u128, facts: &Facts, output: &[u8], access: Access) -> io::Result<()> {
        let (key, path) = self.entry(contents);
        let mut entry = [&[0; 16], &key.to_le_bytes(), &serde_json::to_vec(facts)?[..], b"\n", output].concat();
        let checksum = fingerprint(&entry[16..]);
        entry[..16].copy_from_slice(&checksum.to_le_bytes());
        fs::create_dir_all(path.parent().unwrap_or(&path))?;
        self.staging.publish(&path, access, &mut |file| file.write_all(&entry))?;
        let len = entry.len() as u64;
        if self.unaccounted.fetch_add(len, Ordering::Relaxed) + len > self.folder.max_bytes / 16 {
            self.account()?;
        }
        Ok(())
    }

    /// Brings the cache under its cap. Gives the first error of the run.
    pub fn close(self) -> io::Result<()> {
        let noted = || fs::read_to_string(self.folder.path.join(USAGE)).ok()?.parse::<u64>().ok();
        if self.unaccounted.load(Ordering::Relaxed) > 0 || noted().is_some_and(|bytes| bytes > self.folder.max_bytes) {
            self.account()?;
        }
        self.first_error.into_inner().map_or(Ok(()), Err)
    }

    fn account(&self) -> io::Result<()> {
        let path = self.folder.path.join(USAGE);
        let mut usage = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        usage.lock()?;
        let added = self.unaccounted.swap(0, Ordering::Relaxed);
        let noted = io::read_to_string(&usage).ok().and_then(|text| text.parse::<u64>().ok());
        let total = noted.map(|noted| noted.saturating_add(added)).filter(|&total| total <= self.folder.max_bytes);
        let total = total.unwrap_or_else(|| self.trim());
        usage.set_len(0)?;
        usage.rewind()?;
        usage.write_all(total.to_string().as_bytes())
    }

    /// Counts the entries' bytes. Past the cap, removes the oldest down to four fifths of it. Gives what is left.
    fn trim(&self) -> u64 {
        let mut entries: Vec<_> = WalkDir::new(&self.folder.path)
            .min_depth(2)
            .max_depth(2)
            .into_iter()
            .flatten()
            .filter(|entry| is_entry_name(entry.file_name().as_encoded_bytes()))
            .filter_map(|entry| {
                let metadata = entry.metadata().ok()?;
                Some((metadata.modified().ok()?, metadata.len(), entry.into_path()))
            })
            .collect();
        let mut total: u64 = entries.iter().map(|entry| entry.1).sum();
        if total > self.folder.max_bytes {
            entries.sort_unstable();
            for (_, len, path) in entries {
                if total > self.folder.max_bytes / 5 * 4 && fs::remove_file(path).is_ok() {
                    total -= len;
                }
            }
        }
        total
    }
}

/// Nothing else is ever removed, whatever folder was given as the cache.
fn is_entry_name(name: &[u8]) -> bool {
    let key = name.strip_suffix(EXTENSION.as_bytes()).and_then(|name| name.strip_suffix(b"."));
    key.is_some_and(|key| key.len() == 32 && key.iter().all(u8::is_ascii_hexdigit))
}

/// Collects what a value feeds to a hasher, for a wider hash than [`Hasher`] gives.
#[derive(Default)]
struct HashInput(Vec<u8>);

impl Hasher for HashInput {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        fingerprint(&self.0) as u64
    }
}
