//! Loading inputs, a group at a time.

use std::fs::{File, Metadata};
use std::io::{self, Read, Seek};
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

use super::CHANGED_WHILE_READ;
use super::mapping::{MappedFile, Mapping};
use super::output::Body;
use super::walk::{Entry, Found, unreadable};
use crate::formats::wrappers;
use crate::{MAX_SHADER_BYTES, is_pdb, may_be_shader};

/// From this size a file may be mapped. Below it, a copy into warm memory costs less than the page faults.
const LARGE_FILE: u64 = 1 << 20;
/// A group is full at this size, which keeps it in the processor's cache and the threads' shares even.
const GROUP_BYTES: u64 = 1 << 20;
/// The most that a group of files which are not large can hold.
const BUFFER_BYTES: usize = (GROUP_BYTES + LARGE_FILE) as usize;
/// Enough of a file to tell whether it is a shader.
const HEAD_BYTES: u64 = 64 << 10;
/// A file is searched in pieces of this size, which stay in the processor's cache.
const SEARCH_BYTES: u64 = 256 << 10;

/// Files that a worker takes through the optimizer together.
#[derive(Default)]
pub(super) struct Group<'a> {
    inputs: Vec<Input<'a>>,
    mapping: Mapping,
    /// The files that were read, end to end. It shrinks only after a large one, so that it is seldom zeroed.
    buffer: Vec<u8>,
    used: usize,
    bytes: u64,
}

pub(super) struct Input<'a> {
    pub found: Found<'a>,
    /// As it was when the file was opened.
    pub metadata: Option<Metadata>,
    /// The variants of one file share this.
    contents: Rc<Contents>,
}

enum Contents {
    Nothing,
    Read(Range<usize>),
    Mapped(File, MappedFile),
    /// Large, and no shader. Left on disk.
    NotAShader(File),
    /// The same, for a PDB that is too large to be a shader's.
    Pdb(File),
    TooLarge(File),
    /// The system refused the memory to read it. It can still be copied.
    NoMemory(File),
}

/// What there is of an input.
pub(super) enum View<'g> {
    Bytes(&'g [u8]),
    NotAShader,
    Pdb,
    TooLarge,
    NoMemory,
    /// The walk's entry says why.
    Nothing,
}

impl<'a> Group<'a> {
    pub fn new(mapping: Mapping) -> Self {
        Self { mapping, ..Self::default() }
    }

    pub fn clear(&mut self) {
        self.inputs.clear();
        self.buffer.truncate(BUFFER_BYTES);
        self.buffer.shrink_to(BUFFER_BYTES);
        (self.used, self.bytes) = (0, 0);
    }

    pub fn inputs(&self) -> &[Input<'a>] {
        &self.inputs
    }

    pub fn is_full(&self, files: usize) -> bool {
        self.inputs.len() >= files || self.bytes >= GROUP_BYTES
    }

    pub fn push(&mut self, mut found: Found<'a>) {
        let is_same_file =
            |last: &&Input| found.variant > 0 && last.metadata.is_some() && last.found.path == found.path;
        if let Some(last) = self.inputs.last().filter(is_same_file) {
            return self.inputs.push(Input { metadata: last.metadata.clone(), contents: last.contents.clone(), found });
        }
        let (mut metadata, mut contents) = (None, Contents::Nothing);
        if let Entry::File = found.entry {
            match self.load(&found.path) {
                Ok(loaded) => (metadata, contents) = (Some(loaded.0), loaded.1),
                Err(error) => found.entry = unreadable(&error),
            }
        }
        self.inputs.push(Input { found, metadata, contents: Rc::new(contents) });
    }

    fn load(&mut self, path: &Path) -> io::Result<(Metadata, Contents)> {
        let mut file = File::open(path)?;
        let metadata = file.metadata()?;
        let len = metadata.len();
        self.bytes += len;
        if len >= LARGE_FILE {
            let mut head = Vec::with_capacity(HEAD_BYTES as usize);
            (&file).take(HEAD_BYTES).read_to_end(&mut head)?;
            let (is_shader, is_huge) = (may_be_shader(&head), len > MAX_SHADER_BYTES as u64);
            if is_huge && (is_shader || is_pdb(&head)) {
                return Ok((metadata, if is_shader { Contents::TooLarge(file) } else { Contents::Pdb(file) }));
            }
            if !is_shader && !wrappers::may_start(&head) && !self.may_hold_container(&file, len)? {
                return Ok((metadata, Contents::NotAShader(file)));
            }
            if let Some(mapped) = self.mapping.map(&file, len as usize) {
                return Ok((metadata, Contents::Mapped(file, mapped)));
            }
            file.rewind()?;
        }
        let range = self.used..self.used + len as usize;
        if self.buffer.len() < range.end {
            // Room for the fullest group, so that it never moves. Pages that are not reached cost nothing.
            match self.buffer.try_reserve_exact(BUFFER_BYTES.max(range.end) - self.buffer.len()) {
                Err(_) if len > MAX_SHADER_BYTES as u64 => return Ok((metadata, Contents::TooLarge(file))),
                Err(_) => return Ok((metadata, Contents::NoMemory(file))),
                Ok(()) => {}
            }
            self.buffer.resize(range.end, 0);
        }
        file.read_exact(&mut self.buffer[range.clone()]).map_err(shrunk)?;
        self.used = range.end;
        Ok((metadata, Contents::Read(range)))
    }

    /// Searches a large file without holding all of it in memory.
    fn may_hold_container(&self, mut file: &File, len: u64) -> io::Result<bool> {
        if let Some(mapped) = self.mapping.map(file, len as usize) {
            return Ok(wrappers::may_hold_container(&mapped));
        }
        file.rewind()?;
        let mut piece = Vec::with_capacity(wrappers::HEADER_START + SEARCH_BYTES as usize);
        while file.take(SEARCH_BYTES).read_to_end(&mut piece)? > 0 {
            if wrappers::may_hold_container(&piece) {
                return Ok(true);
            }
            piece.drain(..piece.len().saturating_sub(wrappers::HEADER_START));
        }
        Ok(false)
    }

    pub fn view<'g>(&'g self, input: &'g Input) -> View<'g> {
        match (&*input.contents, &input.found.entry) {
            (Contents::Read(range), _) => View::Bytes(&self.buffer[range.clone()]),
            (Contents::Mapped(_, mapping), _) => View::Bytes(mapping),
            (Contents::NotAShader(_), _) => View::NotAShader,
            (Contents::Pdb(_), _) => View::Pdb,
            (Contents::TooLarge(_), _) => View::TooLarge,
            (Contents::NoMemory(_), _) => View::NoMemory,
            (Contents::Nothing, Entry::Bytes(bytes)) => View::Bytes(bytes),
            (Contents::Nothing, _) => View::Nothing,
        }
    }

    /// The input as it came, to be copied.
    pub fn original<'g>(&'g self, input: &'g Input) -> Option<Body<'g>> {
        match (&*input.contents, self.view(input)) {
            (
                Contents::Mapped(file, _)
                | Contents::NotAShader(file)
                | Contents::Pdb(file)
                | Contents::TooLarge(file)
                | Contents::NoMemory(file),
                _,
            ) => Some(Body::File(file, input.len())),
            (_, View::Bytes(bytes)) => Some(Body::Bytes(bytes)),
            _ => None,
        }
    }
}

impl Input<'_> {
    pub fn len(&self) -> u64 {
        match self.found.entry {
            Entry::Bytes(bytes) => bytes.len() as u64,
            _ => self.metadata.as_ref().map_or(0, Metadata::len),
        }
    }

    /// Whether its bytes may have changed while they were in use. What was made from them is then worthless.
    pub fn has_changed(&self) -> bool {
        let Contents::Mapped(file, mapping) = &*self.contents else { return false };
        mapping.lost_pages() || !file.metadata().is_ok_and(|now| self.is_still(&now))
    }

    pub fn is_still(&self, now: &Metadata) -> bool {
        self.metadata
            .as_ref()
            .is_some_and(|then| then.len() == now.len() && then.modified().ok() == now.modified().ok())
    }
}

/// Names the cause of an early end of file.
fn shrunk(error: io::Error) -> io::Error {
    if error.kind() == io::ErrorKind::UnexpectedEof { io::Error::other(CHANGED_WHILE_READ) } else { error }
}
