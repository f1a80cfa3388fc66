//! Writing files so that each appears whole or not at all.
//!
//! A file is written in a staging folder and then renamed into place. A run removes its staging folders when it
//! ends, with whatever a killed run left there. It needs no lock for that: a live run that loses a file to
//! another's sweep cannot rename it, and writes it again.

use std::ffi::OsStr;
use std::fs::{self, File, Metadata};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use super::{DISTURBED, fingerprint};

const STAGING: &str = ".shaderkiln-tmp";
/// Each other run that ends can cost one attempt.
const ATTEMPTS: usize = 100;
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
                if whole { Ok(()) } else { Err(io::Error::other(DISTURBED)) }
            }
        }
    }

    /// Whether the file at `path`, which has the same length, holds just this.
    pub fn is_in(self, path: &Path, scratch: &mut Vec<u8>) -> bool {
        File::open(path).is_ok_and(|file| self.write_to(&mut Comparison { file, scratch }).is_ok())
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

/// What a new file takes over from another.
#[derive(Clone, Copy, Default)]
pub(super) struct Lineage<'a> {
    /// The new file is as private and as executable as this one, and writable.
    pub source: Option<&'a Metadata>,
    /// It replaces its source, the only copy: it gets the very same owner and permissions, and is on disk first.
    pub replaces: bool,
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
        lineage: Lineage,
        fill: &mut dyn FnMut(&mut File) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut attempts = 1;
        loop {
            match self.attempt(path, lineage, fill) {
                Err(error) if error.kind() == io::ErrorKind::NotFound && attempts < ATTEMPTS => attempts += 1,
                // Part of the tree is another file system.
                Err(error) if error.kind() == io::ErrorKind::CrossesDevices && self.folder.ends_with(STAGING) => {
                    return Self::beside(path).publish(path, lineage, fill);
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
        lineage: Lineage,
        fill: &mut dyn FnMut(&mut File) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut options = File::options();
        options.write(true).create_new(true);
        #[cfg(unix)]
        if let Some(source) = lineage.source {
            use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
            options.mode(source.mode() & 0o777 | 0o600);
        }
        let mut temporary = tempfile::Builder::new().rand_bytes(12).make_in(&self.folder, |path| options.open(path))?;
        fill(temporary.as_file_mut())?;
        if let Lineage { source: Some(original), replaces: true } = lineage {
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                // Only the administrator may give a file away; anyone may give it to a group of their own.
                let _ = fchown(temporary.as_file(), None, Some(original.gid()));
                let _ = fchown(temporary.as_file(), Some(original.uid()), None);
            }
            temporary.as_file().set_permissions(original.permissions())?;
            temporary.as_file().sync_all()?;
        }
        Ok(temporary.into_temp_path().persist(path)?)
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        sweep(&self.folder);
    }
}

/// Removes a staging folder. What cannot be removed now is in use, and goes when its own run ends.
pub(super) fn sweep(staging: &Path) {
    let _ = fs::remove_dir_all(staging);
}

/// Writes a file of the run itself, such as a report. A link is written through, and a device is written to.
pub(super) fn publish_one(path: &Path, fill: &mut dyn FnMut(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut buffered = |file: &mut File| {
        let mut out = io::BufWriter::new(file);
        fill(&mut out)?;
        out.flush()
    };
    if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
        return buffered(&mut File::options().write(true).open(path)?);
    }
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    fs::create_dir_all(path.parent().unwrap_or(&path))?;
    Staging::beside(&path).publish(&path, Lineage::default(), &mut buffered)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_another_run_sweeps_away_is_written_again() {
        let folder = tempfile::tempdir().unwrap();
        let (path, mut writes) = (folder.path().join("a"), 0);
        let mut fill = |file: &mut File| {
            writes += 1;
            if writes < 3 {
                drop(Staging::within(folder.path()));
            }
            file.write_all(b"whole")
        };
        Staging::within(folder.path()).publish(&path, Lineage::default(), &mut fill).unwrap();
        assert_eq!((writes, fs::read(&path).unwrap()), (3, b"whole".to_vec()));
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_copy_of_a_file_that_shrank_leaves_the_old_output() {
        let folder = tempfile::tempdir().unwrap();
        let (path, input) = (folder.path().join("a"), tempfile::tempfile().unwrap());
        fs::write(&path, "old").unwrap();
        input.set_len(10).unwrap();
        let mut fill = |file: &mut File| Body::File(&input, 20).write_to(file);
        let error = Staging::beside(&path).publish(&path, Lineage::default(), &mut fill).unwrap_err();
        assert!(error.to_string().contains("changed while"));
        assert_eq!(fs::read(&path).unwrap(), b"old");
    }
}
