//! Where outputs go, and the proof, before anything is written, that none overwrites an input or another output.

use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::Mutex;

use hashbrown::{HashMap, HashSet};

use super::walk::{Entry, Found, Walk};
use super::{Error, Sources, fingerprint, path_text, read_shader};
use crate::{Emit, Format, Options};

/// Where outputs go.
pub enum Destination {
    /// Under this folder, each by its input's name.
    Folder(PathBuf),
    /// To this file. For one input only.
    File(PathBuf),
    /// To a stream. For one input only.
    Stream(Mutex<Box<dyn Write + Send>>),
    /// Over the inputs.
    InPlace,
}

/// The extension that a shader gets in its new form, if that is not the one that it has.
pub(super) fn new_extension(name: &Path, options: &Options) -> Option<&'static str> {
    let is_dxbc = || name.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("dxbc"));
    match options.emit {
        Emit::Bitcode => Some("bc"),
        Emit::Text => Some("ll"),
        Emit::Same => (options.convert_dxbc && is_dxbc()).then_some("dxil"),
    }
}

/// Where a path leads, without links or `..`. It need not exist.
pub(super) fn resolve(path: &Path) -> io::Result<PathBuf> {
    let absolute = std::path::absolute(path)?;
    let existing = |ancestor: &Path| Some((ancestor.canonicalize().ok()?, absolute.strip_prefix(ancestor).ok()?));
    let (mut resolved, rest) = absolute.ancestors().find_map(existing).unwrap_or((PathBuf::new(), &absolute));
    let mut went_up = false;
    for component in rest.components() {
        match component {
            Component::ParentDir => went_up |= resolved.pop(),
            _ => resolved.push(component),
        }
    }
    // That may have led back to what exists. It holds no `..` now, so this goes no deeper.
    if went_up { resolve(&resolved) } else { Ok(resolved) }
}

/// The inputs and the output, without links.
pub(super) struct Layout {
    /// Empty unless the destination is a folder or a file.
    pub output: PathBuf,
    input_folders: Vec<PathBuf>,
}

impl Layout {
    /// Refuses a run that would write into an input folder, over an input, or twice to one file.
    pub fn new(sources: &Sources, destination: &Destination, options: &Options) -> Result<Self, Error> {
        let output = match destination {
            Destination::Folder(path) | Destination::File(path) => resolve(path).map_err(Error::at(path))?,
            Destination::Stream(_) | Destination::InPlace => PathBuf::new(),
        };
        let mut layout = Self { output, input_folders: Vec::new() };
        for path in &sources.paths {
            let is_folder = path.is_dir();
            let name = sources.name_of(path, is_folder)?;
            if is_folder {
                layout.add_input_folder(path, &name)?;
            }
        }
        let inputs = sources.paths.len() + usize::from(sources.bytes.is_some());
        let one_folder = inputs == 1 && layout.input_folders.len() == 1;
        match destination {
            Destination::File(_) | Destination::Stream(_) if inputs != 1 || one_folder => {
                refuse("a folder, or several inputs, need a folder as their output")
            }
            Destination::File(_)
                if sources.paths.iter().any(|path| resolve(path).is_ok_and(|at| at == layout.output)) =>
            {
                refuse("the output is the input; give --in-place to replace it")
            }
            Destination::Folder(_) | Destination::InPlace if sources.bytes.is_some() => {
                refuse("standard input has no name, so it needs a file, or `-`, as its output")
            }
            Destination::Folder(path) if path.exists() && !path.is_dir() => {
                refuse(format!("the output {} is not a folder", path_text(path)))
            }
            Destination::InPlace if options.emit != Emit::Same => refuse("--emit cannot change a file's form in place"),
            Destination::InPlace if inputs > 1 => refuse_overlap(sources),
            Destination::Folder(_) if !one_folder || options.emit != Emit::Same || options.convert_dxbc => {
                layout.refuse_collisions(sources, options)
            }
            _ => Ok(()),
        }?;
        Ok(layout)
    }

    fn add_input_folder(&mut self, path: &Path, name: &Path) -> Result<(), Error> {
        let folder = resolve(path).map_err(Error::at(path))?;
        let target = self.output.join(name);
        // With `out/a` as the input and `out` as the output, `out/a/a` would be written to `out/a`.
        let holds_its_own_name = |rest: &Path| folder.join(rest).exists();
        if self.output.starts_with(&folder)
            || (self.output.is_absolute() && folder.strip_prefix(&target).is_ok_and(holds_its_own_name))
        {
            let input = path_text(path);
            return refuse(format!("the output would be inside the input {input}; give another, or --in-place"));
        }
        self.input_folders.push(folder);
        Ok(())
    }

    /// Whether a path without links lies in an input folder.
    pub fn is_in_an_input(&self, resolved: &Path) -> bool {
        self.input_folders.iter().any(|folder| resolved.starts_with(folder))
    }

    /// Walks twice. The first walk keeps only a hash of each name and reads no file, so it may see a clash where
    /// there is none. The second looks closely at those.
    fn refuse_collisions(&self, sources: &Sources, options: &Options) -> Result<(), Error> {
        let walk = || Walk::new(sources).filter(|found| matches!(found.entry, Entry::File));
        let (mut files, mut folders, mut suspects) = (HashSet::new(), HashSet::new(), HashSet::new());
        for found in walk() {
            for key in self.claims(&found, options, false)?.iter().map(|name| key(name) as u64) {
                if !files.insert(key) {
                    suspects.insert(key);
                }
            }
            folders.extend(found.name.ancestors().skip(1).map(|folder| key(folder) as u64));
        }
        suspects.extend(files.intersection(&folders));
        if suspects.is_empty() {
            return Ok(());
        }
        let is_suspect = |name: &Path| suspects.contains(&(key(name) as u64));
        let mut owners: HashMap<u128, (PathBuf, bool)> = HashMap::new();
        for found in walk() {
            let closely = self.claims(&found, options, false)?.iter().any(|name| is_suspect(name));
            let claims = self.claims(&found, options, closely)?;
            let as_file = claims.iter().map(|name| (name.as_path(), false));
            let as_folder = found.name.ancestors().skip(1).map(|name| (name, true));
            for (name, is_folder) in as_file.chain(as_folder).filter(|claim| is_suspect(claim.0)) {
                if let Some((owner, was_folder)) = owners.insert(key(name), (found.path.clone(), is_folder))
                    && !(is_folder && was_folder)
                {
                    let [first, second, output] = [&owner, &found.path, &self.output.join(name)].map(|p| path_text(p));
                    return refuse(format!("{first} and {second} would both land on {output}"));
                }
            }
        }
        Ok(())
    }

    /// The names under the output folder that an input needs for itself: those that its output may get, and its
    /// own if it lies there. A shader that cannot be converted keeps its name, so it claims that too.
    fn claims(&self, found: &Found, options: &Options, read: bool) -> Result<Vec<PathBuf>, Error> {
        let changes_form = || match read_shader(&found.path).map(|bytes| Format::of(&bytes)) {
            Ok(Some(format)) => options.emit != Emit::Same || format == Format::Dxbc,
            _ => false,
        };
        let extension = new_extension(&found.name, options).filter(|_| !read || changes_form());
        let mut claims = Vec::from_iter(extension.map(|extension| found.name.with_extension(extension)));
        claims.push(found.name.clone());
        let lies_at = found.named.then(|| found.path.canonicalize().ok()).flatten();
        if let Some(name) = lies_at.as_ref().and_then(|path| path.strip_prefix(&self.output).ok()) {
            if name == claims[0] {
                let input = path_text(&found.path);
                return refuse(format!("the output of {input} is that file itself; give --in-place to replace it"));
            }
            claims.push(name.to_owned());
        }
        claims.sort();
        claims.dedup_by_key(|name| key(name));
        Ok(claims)
    }
}

/// In place, a file that is reached twice would be optimized twice.
fn refuse_overlap(sources: &Sources) -> Result<(), Error> {
    let mut resolved: Vec<_> =
        sources.paths.iter().filter_map(|path| Some((path.canonicalize().ok()?, path))).collect();
    resolved.sort();
    match resolved.array_windows().find(|[outer, inner]| inner.0.starts_with(&outer.0)) {
        Some([outer, inner]) => refuse(format!("the inputs {} and {} overlap", path_text(outer.1), path_text(inner.1))),
        None => Ok(()),
    }
}

/// Equal for names of one file. Windows and macOS do not tell upper case from lower.
fn key(name: &Path) -> u128 {
    if cfg!(any(windows, target_os = "macos")) {
        fingerprint(path_text(name).to_lowercase().replace('\\', "/").as_bytes())
    } else {
        fingerprint(name.as_os_str().as_encoded_bytes())
    }
}

fn refuse<T>(cause: impl Into<String>) -> Result<T, Error> {
    Err(Error::Refused(cause.into()))
}
