//! Removes the outputs whose input has gone.
//!
//! A manifest in the output folder lists what earlier runs put there, with a line of JSON for each output: its name,
//! the path from there to its input, and a hash of its contents. A file goes only if it is listed and still has those
//! contents. Runs that share the folder take turns at the manifest, and each keeps the others' lines.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Record;
use super::layout::Layout;
use super::output::Body;
use super::paths::{plain_path, resolve};

pub(super) const MANIFEST: &str = ".shaderkiln-outputs";

#[derive(Serialize, Deserialize)]
struct Line {
    output: Name,
    input: Name,
    contents: String,
}

/// A path, which is text in JSON if it can be.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Name {
    Text(String),
    Raw(OsString),
}

impl Name {
    fn of(path: PathBuf) -> Self {
        path.into_os_string().into_string().map_or_else(Self::Raw, Self::Text)
    }

    fn path(&self) -> &Path {
        match self {
            Self::Text(text) => text.as_ref(),
            Self::Raw(raw) => raw.as_ref(),
        }
    }
}

/// The outputs of this run.
pub(super) struct Manifest<'a> {
    /// The output folder, as the records spell it.
    folder: &'a Path,
    layout: &'a Layout,
    lines: Vec<Line>,
}

impl<'a> Manifest<'a> {
    pub fn new(folder: &'a Path, layout: &'a Layout) -> Self {
        Self { folder, layout, lines: Vec::new() }
    }

    pub fn add(&mut self, record: &Record) {
        if let Some(name) = record.output.as_ref().and_then(|output| output.strip_prefix(self.folder).ok())
            && let (Some(contents), Ok(input)) = (record.output_fingerprint, std::path::absolute(&record.input))
        {
            let input = Name::of(relative(&plain_path(&self.layout.output), &plain_path(&input)));
            self.lines.push(Line { output: Name::of(name.to_owned()), input, contents: format!("{contents:032x}") });
        }
    }

    /// Removes what is stale, and notes this run's outputs. Gives the number of files removed.
    pub fn prune(mut self) -> io::Result<u64> {
        let path = self.layout.output.join(MANIFEST);
        let mut file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        file.lock()?;
        let old_text = io::read_to_string(&file).unwrap_or_default();
        let by_name = |line: Line| (line.output.path().to_owned(), line);
        let mut lines: BTreeMap<_, _> = self.lines.drain(..).map(by_name).collect();
        let (mut removed, mut first_error) = (0, None);
        for (name, line) in old_text.lines().filter_map(|line| serde_json::from_str(line).ok()).map(by_name) {
            if lines.contains_key(&name) {
                continue;
            }
            if self.has_gone(line.input.path()) {
                match self.remove(&line) {
                    Ok(was_there) => {
                        removed += u64::from(was_there);
                        continue;
                    }
                    Err(error) => first_error = first_error.or(Some(error)),
                }
            }
            lines.insert(name, line);
        }
        let text =
            lines.values().map(|line| Ok(serde_json::to_string(line)? + "\n")).collect::<io::Result<String>>()?;
        if text != old_text {
            file.rewind()?;
            file.write_all(text.as_bytes())?;
            file.set_len(text.len() as u64)?;
        }
        first_error.map_or(Ok(removed), Err)
    }

    /// An input that only cannot be looked at has not gone.
    fn has_gone(&self, input: &Path) -> bool {
        let metadata = fs::metadata(plain_path(&self.layout.output).join(input));
        metadata.is_err_and(|error| matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory))
    }

    /// Removes an output, unless it has changed since it was written. Says whether it did.
    fn remove(&self, line: &Line) -> io::Result<bool> {
        let (name, folder) = (line.output.path(), &self.layout.output);
        let path = folder.join(name);
        let Some(metadata) = fs::symlink_metadata(&path).ok().filter(fs::Metadata::is_file) else { return Ok(false) };
        let resolved = resolve(&path)?;
        if !resolved.starts_with(folder)
            || self.layout.is_in_an_input(&resolved)
            || format!("{:032x}", Body::File(&File::open(&path)?, metadata.len()).fingerprint()?) != line.contents
        {
            return Ok(false);
        }
        fs::remove_file(&path)?;
        // A folder goes with its last file, if the input's folder has gone too.
        let folders = name.ancestors().zip(line.input.path().ancestors()).skip(1);
        let _ = folders
            .take_while(|(name, input)| name.file_name().is_some() && self.has_gone(input))
            .try_for_each(|(name, _)| fs::remove_dir(folder.join(name)));
        Ok(true)
    }
}

/// The path from `folder`, which has no links, to `path`. It holds when a whole workspace is moved.
fn relative(folder: &Path, path: &Path) -> PathBuf {
    let shared = folder.components().zip(path.components()).take_while(|(one, other)| one == other).count();
    if shared == 0 {
        return path.to_owned();
    }
    folder.components().skip(shared).map(|_| Component::ParentDir).chain(path.components().skip(shared)).collect()
}
