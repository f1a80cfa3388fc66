//! Where outputs go, and the proof, before anything is written, that none overwrites an input or another output.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use hashbrown::{HashMap, HashSet};

use super::paths::{IGNORES_CASE, is_same_file, path_key, path_under, resolve};
use super::walk::{Entry, Found, Walk};
use super::{Error, Sources, path_text, read_shader};
use crate::{Emit, Format, Options};

/// Where outputs go.
#[non_exhaustive]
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
        Emit::Same => (options.convert_dxbc && is_dxbc()).then_some("dxil"),
        form => Some(form.name()),
    }
}

/// The inputs and the output, without links.
pub(super) struct Layout {
    /// Empty unless the destination is a folder or a file.
    pub output: PathBuf,
    input_folders: Vec<PathBuf>,
    /// The keys of the names under the output folder that more than one input may want.
    contested: HashSet<u64>,
}

impl Layout {
    /// Refuses a run that would write into an input folder, over an input, or twice to one file.
    pub fn new(
        sources: &Sources,
        variants: &[String],
        destination: &Destination,
        options: &Options,
    ) -> Result<Self, Error> {
        let output = match destination {
            Destination::Folder(path) | Destination::File(path) => resolve(path).map_err(Error::at(path))?,
            Destination::Stream(_) | Destination::InPlace => PathBuf::new(),
        };
        let mut layout = Self { output, input_folders: Vec::new(), contested: HashSet::new() };
        for path in &sources.paths {
            let is_folder = path.is_dir();
            let name = sources.name_of(path, is_folder)?;
            if is_folder {
                layout.add_input_folder(path, &name)?;
            }
        }
        let inputs = sources.paths.len() + usize::from(sources.bytes.is_some());
        let one_folder = inputs == 1 && layout.input_folders.len() == 1;
        // The names in one folder differ. But a folder can tell upper case from lower where the output does not.
        let changes_names = options.emit != Emit::Same || options.convert_dxbc || !variants.is_empty();
        match destination {
            Destination::File(_) | Destination::Stream(_) if inputs != 1 || one_folder => {
                refuse("a folder, or several inputs, need a folder as their output")
            }
            Destination::File(_) | Destination::Stream(_) | Destination::InPlace if variants.len() > 1 => {
                refuse("several outputs for one input need a folder")
            }
            Destination::File(output) if sources.paths.iter().any(|path| is_same_file(path, output)) => {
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
            Destination::Folder(_) if !one_folder || changes_names || IGNORES_CASE => {
                layout.refuse_collisions(sources, variants, options)
            }
            _ => Ok(()),
        }?;
        Ok(layout)
    }

    fn add_input_folder(&mut self, path: &Path, name: &Path) -> Result<(), Error> {
        let folder = resolve(path).map_err(Error::at(path))?;
        let target = self.output.join(name);
        // With `out/a` as the input and `out` as the output, `out/a/a` would be written to `out/a`.
        let holds_its_own_name = |rest: PathBuf| folder.join(rest).exists();
        if path_under(&self.output, &folder).is_some()
            || (self.output.is_absolute() && path_under(&folder, &target).is_some_and(holds_its_own_name))
        {
            let input = path_text(path);
            return refuse(format!("the output would be inside the input {input}; give another, or --in-place"));
        }
        self.input_folders.push(folder);
        Ok(())
    }

    /// Whether a path without links lies in an input folder.
    pub fn is_in_an_input(&self, resolved: &Path) -> bool {
        self.input_folders.iter().any(|folder| path_under(resolved, folder).is_some())
    }

    /// Whether more than one input may want this name under the output folder.
    pub fn is_contested(&self, name: &Path) -> bool {
        self.contested.contains(&(path_key(name) as u64))
    }

    /// Walks twice. The first walk keeps only a hash of each name and reads no file, so it may see a clash where
    /// there is none. The second looks closely at those.
    fn refuse_collisions(&mut self, sources: &Sources, variants: &[String], options: &Options) -> Result<(), Error> {
        let walk = || Walk::new(sources).with_variants(variants).filter(|found| matches!(found.entry, Entry::File));
        let (mut files, mut folders) = (HashSet::new(), HashSet::new());
        for found in walk() {
            for key in self.claims(&found, options, false)?.iter().map(|name| path_key(name) as u64) {
                if !files.insert(key) {
                    self.contested.insert(key);
                }
            }
            // A folder that is known has all its parents known.
            found.name.ancestors().skip(1).all(|folder| folders.insert(path_key(folder) as u64));
        }
        self.contested.extend(files.intersection(&folders));
        if self.contested.is_empty() {
            return Ok(());
        }
        let mut owners: HashMap<u128, (PathBuf, bool)> = HashMap::new();
        for found in walk() {
            let closely = self.claims(&found, options, false)?.iter().any(|name| self.is_contested(name));
            let claims = self.claims(&found, options, closely)?;
            let as_file = claims.iter().map(|name| (name.as_path(), false));
            let as_folder = found.name.ancestors().skip(1).map(|name| (name, true));
            for (name, is_folder) in as_file.chain(as_folder).filter(|claim| self.is_contested(claim.0)) {
                if let Some((owner, was_folder)) = owners.insert(path_key(name), (found.path.clone(), is_folder))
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
        if let Some(name) = lies_at.as_ref().and_then(|path| path_under(path, &self.output)) {
            if path_key(&name) == path_key(&claims[0]) {
                let input = path_text(&found.path);
                return refuse(format!("the output of {input} is that file itself; give --in-place to replace it"));
            }
            claims.push(name);
        }
        claims.sort_by_key(|name| path_key(name));
        claims.dedup_by_key(|name| path_key(name));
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

fn refuse<T>(cause: impl Into<String>) -> Result<T, Error> {
    Err(Error::Refused(cause.into()))
}
