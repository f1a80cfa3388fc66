//! Files that hold shaders as engines store them.
//!
//! A *wrapper* is a layout that is known well enough to put other shaders in. To add one, write a file with a
//! [`Wrapper`] and list it in [`WRAPPERS`]. In any other file, [`find_containers`] still finds the shaders, but nothing
//! says where their lengths and offsets are kept, so they can only be read.

mod bgfx;
mod c_header;
mod foreign;
mod search;
mod shader_make;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::Range;

pub use self::foreign::{Foreign, spirv_has_debug_info};
pub use self::search::{HEADER_START, find_containers, may_hold_container};
use crate::{Error, Place, Result};

/// The wrappers, in the order that they are tried.
const WRAPPERS: [&dyn Wrapper; 3] = [&shader_make::Blob, &bgfx::Binary, &c_header::Header];

/// One layout of a file around shaders.
pub trait Wrapper: Sync {
    /// What reports call such a file.
    fn name(&self) -> &'static str;

    /// Whether a file that starts with these bytes may be of this kind. They are its first 64 KiB, or all of it.
    fn may_start(&self, start: &[u8]) -> bool;

    /// What `file` holds, or nothing if it is of another kind. An error says that it is of this kind, and damaged.
    fn open<'a>(&self, file: &'a [u8]) -> Result<Option<Contents<'a>>>;

    /// Appends `file` to `out`, with `new[n]` in the place of entry `n`, and without its listing.
    ///
    /// As it stands, this serves any layout in which a length of 32 bits is all that depends on an entry.
    fn rebuild(&self, file: &[u8], contents: &Contents<'_>, new: &[&[u8]], out: &mut Vec<u8>) {
        let mut copied = 0;
        for (entry, new) in contents.entries.iter().zip(new) {
            out.extend_from_slice(&file[copied..entry.length.start]);
            out.extend_from_slice(&u32::try_from(new.len()).expect("a shader is far under 4 GiB").to_le_bytes());
            out.extend_from_slice(&file[entry.length.end..entry.place.start]);
            out.extend_from_slice(new);
            copied = entry.place.end;
        }
        out.extend_from_slice(&file[copied..]);
    }
}

/// What a wrapper holds.
#[derive(Debug, Default)]
pub struct Contents<'a> {
    /// The entries, in the order of the file. One may be a shader of any kind, or a wrapper itself.
    pub entries: Vec<Entry<'a>>,
    /// Text that shows the code, and may show its source.
    pub listings: Vec<Cow<'a, [u8]>>,
    /// Why the file cannot be rebuilt, if it cannot.
    pub read_only: Option<&'static str>,
}

/// One shader in a wrapper.
#[derive(Debug)]
pub struct Entry<'a> {
    /// What the file calls it, if anything.
    pub name: Cow<'a, [u8]>,
    /// The shader as it would be in a file of its own.
    pub bytes: Cow<'a, [u8]>,
    /// Where the file has it, in whatever form.
    pub place: Range<usize>,
    /// Where the file states its length, before `place`. Empty if it does not.
    pub length: Range<usize>,
}

impl<'a> Entry<'a> {
    /// Bytes that stand at `start`, with no name or length.
    pub fn unnamed(bytes: &'a [u8], start: usize) -> Self {
        Self { name: Cow::Borrowed(b""), bytes: bytes.into(), place: start..start + bytes.len(), length: start..start }
    }
}

impl AsRef<[u8]> for Entry<'_> {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

/// The wrapper that `file` is, and what it holds.
pub fn open(file: &[u8]) -> Result<Option<(&'static dyn Wrapper, Contents<'_>)>> {
    let opened = WRAPPERS.into_iter().find_map(|wrapper| Some((wrapper, wrapper.open(file).transpose()?)));
    opened.map(|(wrapper, contents)| Ok((wrapper, contents?))).transpose()
}

/// Whether a file that starts with these bytes may be a wrapper, or a [`Foreign`] file.
pub fn may_start(start: &[u8]) -> bool {
    Foreign::of(start).is_some() || WRAPPERS.iter().any(|wrapper| wrapper.may_start(start))
}

/// Reads the fields of a binary wrapper, one after another.
#[derive(Clone, Copy)]
struct Fields<'a> {
    file: &'a [u8],
    at: usize,
    /// What the file is, for errors.
    kind: &'static str,
}

impl<'a> Fields<'a> {
    fn bytes(&mut self, len: usize) -> Result<&'a [u8]> {
        let cut_short = || Error::damaged(format!("the {} is cut short", self.kind)).at(Place::Byte(self.at));
        let bytes = self.file[self.at..].get(..len).ok_or_else(cut_short)?;
        self.at += len;
        Ok(bytes)
    }

    /// A little-endian number of `len` bytes.
    fn number(&mut self, len: usize) -> Result<usize> {
        Ok(self.bytes(len)?.iter().rev().fold(0, |number, &byte| number << 8 | usize::from(byte)))
    }

    /// An entry of `len` bytes, whose length is the 32 bits at `length_at`.
    fn entry(&mut self, name: &'a [u8], len: usize, length_at: usize) -> Result<Entry<'a>> {
        let bytes = self.bytes(len)?.into();
        Ok(Entry { name: name.into(), bytes, place: self.at - len..self.at, length: length_at..length_at + 4 })
    }
}
