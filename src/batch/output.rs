//! Writing files so that each appears whole or not at all.
//!
//! A file is written in a staging folder and then renamed into place. A run removes its staging folders when it
//! ends, with whatever a killed run left there. It needs no lock for that: a live run that loses a file to
//! another's clean-up cannot rename it, and writes it again.

use std::ffi::OsStr;
use std::fs::{self, File, Metadata};
use std::io::{self, Read, Seek, Write};
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, fchown};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use super::{CHANGED_WHILE_READ, fingerprint, is_device};

const STAGING: &str = ".shaderkiln-tmp";
/// Each other run that ends can cost one attempt.
const ATTEMPTS: usize = 100;
/// The pauses for a file that is in use double up to this, and so add up to about a second.
const LONGEST_PAUSE: Duration = Duration::from_millis(512);
const CHUNK_BYTES: u64 = 256 << 10;

pub(super) fn is_staging(name: &OsStr) -> bool {
    match name.as_encoded_bytes().strip_prefix(STAGING.as_bytes()) {
        Some([b'-', digits @ ..]) => digits.len() == 8 && digits.iter().all(u8::is_ascii_hexdigit),
        rest => rest == Some(b""),
    }
}

/// What a file is to hold.
#[derive(Clone, Copy)]
pub(super) enum Body<'a> {
    Bytes(&'a [u8]),
    /// This many bytes from the start of an open file.
    File(&'a File, u64),
}

impl Body<'_> {
    pub fn len(self) -> u64 {
        match self {
            Self::Bytes(bytes) => bytes.len() as u64,
            Self::File(_, len) => len,
        }
    }

    pub fn write_to(self, out: &mut (impl Write + ?Sized)) -> io::Result<()> {
        match self {
            Self::Bytes(bytes) => out.write_all(bytes),
            Self::File(mut file, len) => {
                file.rewind()?;
                let whole = io::copy(&mut file.take(len), out)? == len;
                if whole { Ok(()) } else { Err(io::Error::other(CHANGED_WHILE_READ)) }
            }
        }
    }

    /// The same hash as [`fingerprint`] gives for these bytes.
    pub fn fingerprint(self) -> io::Result<u128> {
        let mut hasher = Hashing(twox_hash::XxHash3_128::new());
        self.write_to(&mut hasher)?;
        Ok(hasher.0.finish_128())
    }

    /// Whether the file at `path`, which has the same length, holds just this.
    pub fn is_in(self, path: &Path, scratch: &mut Vec<u8>) -> bool {
        File::open(path).is_ok_and(|file| self.write_to(&mut Comparison { file, scratch }).is_ok())
    }
}

struct Hashing(twox_hash::XxHash3_128);

impl Write for Hashing {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Takes only the bytes that its file holds next.
struct Comparison<'a> {
    file: File,
    scratch: &'a mut Vec<u8>,
}

impl Write for Comparison<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let len = bytes.len().min(CHUNK_BYTES as usize);
        if self.scratch.len() < len {
            self.scratch.resize(len, 0);
        }
        self.file.read_exact(&mut self.scratch[..len])?;
        if self.scratch[..len] == bytes[..len] { Ok(len) } else { Err(io::ErrorKind::InvalidData.into()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Who may use a new file.
#[derive(Clone, Copy)]
pub(super) enum Access<'a> {
    /// Whom the system's defaults allow.
    Default,
    /// It is as private and as executable as this file, and writable.
    Like(#[cfg_attr(not(unix), expect(dead_code))] &'a Metadata),
    /// It replaces this file, the only copy: it gets the very same owner and permissions, and is on disk first.
    Replacing(&'a Metadata),
}

impl Access<'_> {
    /// The most that a new file's mode may allow.
    #[cfg(unix)]
    fn mode(self) -> u32 {
        match self {
            Self::Default => 0o666,
            Self::Like(source) | Self::Replacing(source) => source.mode() & 0o777 | 0o600,
        }
    }

    /// Whether a file that exists is private enough.
    #[cfg_attr(not(unix), expect(unused_variables))]
    pub fn allows(self, existing: &Metadata) -> bool {
        // A file system without modes, such as FAT, shows every file as executable, and cannot do better.
        #[cfg(unix)]
        return existing.mode() & 0o044 & !self.mode() == 0 || existing.mode() & 0o111 & !self.mode() != 0;
        #[cfg(not(unix))]
        true
    }
}

/// A folder for files that are being written. It is made on first use, and removed on drop.
pub(super) struct Staging {
    folder: PathBuf,
}

impl Staging {
    /// For any file under `folder`.
    pub fn within(folder: &Path) -> Self {
        Self::at(folder.join(STAGING))
    }

    /// For one file. Runs that write its neighbours, perhaps as other users, do not meet this one.
    pub fn beside(file: &Path) -> Self {
        let name = fingerprint(file.file_name().unwrap_or_default().as_encoded_bytes()) as u32;
        Self::at(file.with_file_name(format!("{STAGING}-{name:08x}")))
    }

    fn at(folder: PathBuf) -> Self {
        Self { folder: std::path::absolute(&folder).unwrap_or(folder) }
    }

    /// Puts a file at `path`, with what `fill` writes. `fill` may be called again, on a new file.
    pub fn publish(
        &self,
        path: &Path,
        access: Access,
        fill: &mut dyn FnMut(&mut File) -> io::Result<()>,
    ) -> io::Result<()> {
        let (mut attempts, mut pause) = (1, Duration::from_millis(1));
        loop {
            match self.attempt(path, access, fill) {
                Err(error) if error.kind() == io::ErrorKind::NotFound && attempts < ATTEMPTS => attempts += 1,
                Err(error) if may_be_in_use(&error) && pause <= LONGEST_PAUSE => {
                    thread::sleep(pause);
                    pause *= 2;
                    continue;
                }
                // Part of the tree is another file system.
                Err(error) if error.kind() == io::ErrorKind::CrossesDevices && self.folder.ends_with(STAGING) => {
                    return Self::beside(path).publish(path, access, fill);
                }
                result => return result,
            }
            match fs::create_dir(&self.folder) {
                Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error),
                _ => {}
            }
        }
    }

    fn attempt(
        &self,
        path: &Path,
        access: Access,
        fill: &mut dyn FnMut(&mut File) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut options = File::options();
        options.write(true).create_new(true);
        #[cfg(unix)]
        options.mode(access.mode());
        let mut temporary = tempfile::Builder::new().rand_bytes(12).make_in(&self.folder, |path| options.open(path))?;
        fill(temporary.as_file_mut())?;
        if let Access::Replacing(original) = access {
            #[cfg(unix)]
            {
                // Only the administrator may give a file away; anyone may give it to a group of their own.
                let _ = fchown(temporary.as_file(), None, Some(original.gid()));
                let _ = fchown(temporary.as_file(), Some(original.uid()), None);
            }
            temporary.as_file().set_permissions(original.permissions())?;
            temporary.as_file().sync_all()?;
        }
        let mut temporary = temporary.into_temp_path();
        rename(&temporary, path)?;
        temporary.disable_cleanup(true);
        Ok(())
    }
}

/// Windows refuses to move or replace a file while another run, or a virus scanner, has it open. It often reports
/// that as a lack of permission.
fn may_be_in_use(error: &io::Error) -> bool {
    const ERROR_SHARING_VIOLATION: i32 = 32;
    let is_refused = error.kind() == io::ErrorKind::PermissionDenied;
    cfg!(windows) && (is_refused || error.raw_os_error() == Some(ERROR_SHARING_VIOLATION))
}

/// Moves a file over another, which may be read-only. On Windows the standard library's rename, unlike `tempfile`'s,
/// takes long paths and keeps the file's attributes.
fn rename(from: &Path, to: &Path) -> io::Result<()> {
    let Err(error) = fs::rename(from, to) else { return Ok(()) };
    let is_refused = cfg!(windows) && error.kind() == io::ErrorKind::PermissionDenied;
    let old = is_refused.then(|| fs::metadata(to).ok()).flatten().map(|old| old.permissions());
    let Some(read_only) = old.filter(|old| old.readonly()) else { return Err(error) };
    let mut writable = read_only.clone();
    #[expect(clippy::permissions_set_readonly_false, reason = "only Windows gets here, where this is one attribute")]
    writable.set_readonly(false);
    fs::set_permissions(to, writable)?;
    fs::rename(from, to).inspect_err(|_| drop(fs::set_permissions(to, read_only)))
}

impl Drop for Staging {
    fn drop(&mut self) {
        remove_staging(&self.folder);
    }
}

/// Removes a staging folder. What cannot be removed now is in use, and goes when its own run ends.
pub(super) fn remove_staging(staging: &Path) {
    let _ = fs::remove_dir_all(staging);
}

/// Writes a file of the run itself, such as a report. A link is written through, and a device is written to.
pub(super) fn publish_one(path: &Path, fill: &mut dyn FnMut(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut buffered = |file: &mut File| {
        let mut out = io::BufWriter::new(file);
        fill(&mut out)?;
        out.flush()
    };
    if is_device(path) {
        return buffered(&mut File::options().write(true).open(path)?);
    }
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    fs::create_dir_all(path.parent().unwrap_or(&path))?;
    Staging::beside(&path).publish(&path, Access::Default, &mut buffered)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_another_run_removes_is_written_again() {
        let folder = tempfile::tempdir().unwrap();
        let (path, mut writes) = (folder.path().join("a"), 0);
        let mut fill = |file: &mut File| {
            writes += 1;
            if writes < 3 {
                drop(Staging::within(folder.path()));
            }
            file.write_all(b"whole")
        };
        Staging::within(folder.path()).publish(&path, Access::Default, &mut fill).unwrap();
        assert_eq!((writes, fs::read(&path).unwrap()), (3, b"whole".to_vec()));
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    #[cfg(windows)]
    fn a_file_that_is_open_is_waited_for_but_not_forever() {
        use std::os::windows::fs::OpenOptionsExt;
        const FILE_SHARE_READ: u32 = 1;
        for (closed_at, expected) in [(3, "new"), (usize::MAX, "old")] {
            let folder = tempfile::tempdir().unwrap();
            let (path, mut writes) = (folder.path().join("a"), 0);
            fs::write(&path, "old").unwrap();
            let mut reader = Some(File::options().read(true).share_mode(FILE_SHARE_READ).open(&path).unwrap());
            let mut fill = |file: &mut File| {
                writes += 1;
                reader.take_if(|_| writes == closed_at);
                file.write_all(b"new")
            };
            let result = Staging::within(folder.path()).publish(&path, Access::Default, &mut fill);
            assert_eq!(result.is_ok(), expected == "new", "{result:?}");
            assert_eq!(fs::read_to_string(&path).unwrap(), expected);
        }
    }

    #[test]
    fn a_copy_of_a_file_that_shrank_leaves_the_old_output() {
        let folder = tempfile::tempdir().unwrap();
        let (path, input) = (folder.path().join("a"), tempfile::tempfile().unwrap());
        fs::write(&path, "old").unwrap();
        input.set_len(10).unwrap();
        let mut fill = |file: &mut File| Body::File(&input, 20).write_to(file);
        let error = Staging::beside(&path).publish(&path, Access::Default, &mut fill).unwrap_err();
        assert!(error.to_string().contains("changed while"));
        assert_eq!(fs::read(&path).unwrap(), b"old");
    }
}
