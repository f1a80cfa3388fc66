//! Finding the files, one at a time, so that memory does not follow their number.

use std::path::{Path, PathBuf};
use std::{fs, io, slice};

use walkdir::{DirEntry, WalkDir};

use super::Sources;
use super::output::is_staging;
use super::prune::MANIFEST;

/// Something that a walk came upon.
#[derive(Clone, Debug)]
pub(super) struct Found<'a> {
    pub path: PathBuf,
    /// Its path under an output folder.
    pub name: PathBuf,
    pub entry: Entry<'a>,
    /// Whether it is itself one of the sources' paths.
    pub named: bool,
    /// Which of its outputs this stands for.
    pub variant: usize,
}

#[derive(Clone, Debug)]
pub(super) enum Entry<'a> {
    File,
    Bytes(&'a [u8]),
    Folder,
    /// The staging folder of a run that was killed, or is still going.
    Leftover,
    /// Holds no data that an output could lack.
    Skipped(&'static str),
    Failed(String),
}

pub(super) struct Walk<'a> {
    sources: &'a Sources,
    in_place: bool,
    /// Links are not followed into this folder, which is growing.
    output: Option<PathBuf>,
    bytes: Option<&'a [u8]>,
    paths: slice::Iter<'a, PathBuf>,
    tree: Option<Tree<'a>>,
    variants: &'a [String],
    /// The file whose variants are being given, at the next of them.
    expanding: Option<Found<'a>>,
}

/// The walk of one input folder.
struct Tree<'a> {
    root: &'a Path,
    name: PathBuf,
    entries: walkdir::IntoIter,
    /// The depth of the link through which the walk came here, if any.
    link_depth: Option<usize>,
}

impl<'a> Walk<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        let (bytes, paths) = (sources.bytes.as_deref(), sources.paths.iter());
        Self { sources, in_place: false, output: None, bytes, paths, tree: None, variants: &[], expanding: None }
    }

    /// Gives each file once for each of `variants`, which goes into its name before the extension.
    pub fn with_variants(self, variants: &'a [String]) -> Self {
        Self { variants, ..self }
    }

    pub fn is_in_place(&self) -> bool {
        self.in_place
    }

    /// For a run that replaces the files. It follows no link in a folder, and lists each folder whole before it
    /// gives the first file: a listing that is still open may show a replaced file twice.
    pub fn in_place(self) -> Self {
        Self { in_place: true, ..self }
    }

    /// For a run that writes under `output`, a path without links.
    pub fn writing_under(self, output: PathBuf) -> Self {
        Self { output: Some(output), ..self }
    }

    /// Takes up one of the sources' paths. A folder's entries come from later calls.
    fn start(&mut self, path: &'a Path) -> Option<Found<'a>> {
        let metadata = fs::metadata(path);
        let is_folder = metadata.as_ref().is_ok_and(fs::Metadata::is_dir);
        let (name, entry) = match (self.sources.name_of(path, is_folder), metadata) {
            (Err(error), _) => (PathBuf::new(), Entry::Failed(error.to_string())),
            (Ok(name), _) if is_folder => {
                let walk = WalkDir::new(path).follow_links(!self.in_place);
                let entries = if self.in_place { walk.sort_by_file_name() } else { walk }.into_iter();
                self.tree = Some(Tree { root: path, name, entries, link_depth: None });
                return None;
            }
            (Ok(name), _) if self.sources.excludes(&name) || !self.sources.takes(&name) => return None,
            (Ok(name), Ok(metadata)) if metadata.is_file() => (name, Entry::File),
            (Ok(name), Ok(_)) => (name, Entry::Failed("not a regular file; give a stream as `-`".to_owned())),
            (Ok(name), Err(error)) => (name, unreadable(&error)),
        };
        Some(Found { path: path.to_owned(), name, entry, named: true, variant: 0 })
    }

    /// What an item of a folder's walk is, unless it is left out.
    fn classify(&self, tree: &mut Tree<'a>, item: walkdir::Result<DirEntry>) -> Option<Found<'a>> {
        let path = match &item {
            Ok(entry) => entry.path(),
            Err(error) => error.path().unwrap_or(tree.root),
        };
        let name = tree.name.join(path.strip_prefix(tree.root).unwrap_or(path));
        let excluded = self.sources.excludes(&name) || name.file_name().is_some_and(|last| last == MANIFEST);
        let (path, entry, is_folder) = match item {
            Ok(found) => {
                let (entry, is_folder) = (self.entry_of(tree, &found), found.file_type().is_dir());
                if is_folder && (excluded || !matches!(entry, Entry::Folder)) {
                    tree.entries.skip_current_dir();
                }
                (found.into_path(), entry, is_folder)
            }
            Err(ref error) => match error.io_error() {
                None => (path.to_owned(), Entry::Skipped("a link that loops"), false),
                Some(cause) if cause.kind() != io::ErrorKind::PermissionDenied && path.is_symlink() => {
                    (path.to_owned(), Entry::Skipped("a link that leads nowhere"), false)
                }
                Some(cause) => (path.to_owned(), unreadable(cause), true),
            },
        };
        // Any shard may have files in a folder, so each hears of one that cannot be read.
        let taken = (is_folder && !matches!(entry, Entry::Skipped(_))) || self.sources.takes(&name);
        (taken && !excluded).then_some(Found { path, name, entry, named: false, variant: 0 })
    }

    fn entry_of(&self, tree: &mut Tree<'a>, found: &DirEntry) -> Entry<'a> {
        tree.link_depth = tree.link_depth.filter(|&depth| depth < found.depth());
        let kind = found.file_type();
        if found.depth() == 0 {
            Entry::Folder
        } else if found.path_is_symlink()
            && let Some(entry) = self.refuse_link(tree, found)
        {
            entry
        } else if kind.is_file() {
            Entry::File
        } else if !kind.is_dir() {
            Entry::Skipped("a pipe, socket or device")
        } else if is_staging(found.file_name()) {
            Entry::Leftover
        } else {
            Entry::Folder
        }
    }

    /// Why a link is not followed, if it is not.
    fn refuse_link(&self, tree: &mut Tree<'a>, link: &DirEntry) -> Option<Entry<'a>> {
        if self.in_place {
            return Some(Entry::Skipped("a link, which is not followed in place"));
        }
        let (target, root) = match (link.path().canonicalize(), tree.root.canonicalize()) {
            (Ok(target), Ok(root)) => (target, root),
            (Err(error), _) | (_, Err(error)) => return Some(unreadable(&error)),
        };
        let cause = if root.starts_with(&target) {
            return Some(Entry::Skipped("a link that loops"));
        } else if !self.sources.follow_links && !target.starts_with(&root) {
            "a link that leads out of the input folder; give --follow-links to take it, or exclude it"
        } else if self.output.as_ref().is_some_and(|out| out.starts_with(&target) || target.starts_with(out)) {
            "a link that leads to the output folder"
        } else if !link.file_type().is_dir() {
            return None;
        } else if tree.link_depth.is_some() {
            // A few dozen of these can spell more paths than any disk holds.
            "a link to a folder, inside another link to a folder"
        } else {
            tree.link_depth = Some(link.depth());
            return None;
        };
        Some(Entry::Failed(cause.to_owned()))
    }
}

pub(super) fn unreadable(error: &io::Error) -> Entry<'static> {
    Entry::Failed(format!("cannot read: {error}"))
}

impl<'a> Iterator for Walk<'a> {
    type Item = Found<'a>;

    fn next(&mut self) -> Option<Found<'a>> {
        let mut found = self.expanding.take().or_else(|| self.next_entry())?;
        if let (Entry::File, Some(variant)) = (&found.entry, self.variants.get(found.variant)) {
            let next = found.variant + 1;
            self.expanding = (next < self.variants.len()).then(|| Found { variant: next, ..found.clone() });
            let parts = [found.name.file_stem(), Some(variant.as_ref()), found.name.extension()];
            found.name = found.name.with_file_name(Vec::from_iter(parts.into_iter().flatten()).join(".".as_ref()));
        }
        Some(found)
    }
}

impl<'a> Walk<'a> {
    fn next_entry(&mut self) -> Option<Found<'a>> {
        if let Some(bytes) = self.bytes.take() {
            return Some(Found {
                path: "-".into(),
                name: "-".into(),
                entry: Entry::Bytes(bytes),
                named: true,
                variant: 0,
            });
        }
        loop {
            let found = if let Some(mut tree) = self.tree.take() {
                let Some(item) = tree.entries.next() else { continue };
                let found = self.classify(&mut tree, item);
                self.tree = Some(tree);
                found
            } else {
                let path = self.paths.next()?;
                self.start(path)
            };
            if found.is_some() {
                return found;
            }
        }
    }
}
