//! Finding files in an archive, and decoding them.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::deflate::inflate;
use super::emit::{Emitter, Rows};
use super::error::{Error, Result, ensure};
use super::index::{Content, Index, Place};
use super::sort::sort_by_key;
use super::volume::{Ancestors, Volume};

/// An archive with its patches, over bytes that the caller keeps. Threads can share it.
pub struct Archive<'a> {
    pub(super) index: Arc<Index<'a>>,
    volumes: Vec<OnceLock<Result<Volume>>>,
    /// The entries that have a digest, in the order of its first half.
    by_digest: OnceLock<Vec<u32>>,
}

/// A file in an [`Archive`], or an empty folder.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    index: &'a Index<'a>,
    position: usize,
}

/// Decodes files. It holds the memory for that, so each thread needs its own.
pub struct Decoder<'a> {
    archive: &'a Archive<'a>,
    /// Which volume the ancestors is of.
    volume: u32,
    ancestors: Ancestors,
    emitter: Emitter,
}

impl<'a> Archive<'a> {
    /// Checks an archive against its checksum, and reads its names.
    pub fn open(archive: &'a [u8]) -> Result<Self> {
        Self::with_patches(archive, &[])
    }

    /// The same for an archive and its patches, from the oldest to the newest.
    pub fn with_patches(archive: &'a [u8], patches: &[&'a [u8]]) -> Result<Self> {
        let mut index = Index::default();
        [archive].iter().chain(patches).try_for_each(|bytes| index.add(bytes))?;
        Ok(Self::of(Arc::new(index)))
    }

    fn of(index: Arc<Index<'a>>) -> Self {
        Self { volumes: index.volumes.iter().map(|_| OnceLock::new()).collect(), index, by_digest: OnceLock::new() }
    }

    /// The same archive, with none of its tables loaded. Entries of either serve the other.
    ///
    /// Tables stay loaded until their archive is dropped, so this is the way to give their memory back.
    pub fn unloaded(&self) -> Self {
        Self::of(self.index.clone())
    }

    /// Loads the tables that shaders share. Without this, the first shader that needs them does.
    pub fn preload(&self) -> Result<()> {
        (0..self.volumes.len()).try_for_each(|volume| self.volume(volume).map(|_| ()))
    }

    fn volume(&self, number: usize) -> Result<&Volume> {
        let load = || Volume::load(&self.index.volumes[number]).map(|(volume, _)| volume);
        self.volumes[number].get_or_init(load).as_ref().map_err(|error| *error)
    }

    /// All entries, in the order of their names' bytes.
    pub fn entries(&self) -> impl ExactSizeIterator<Item = Entry<'_>> + DoubleEndedIterator {
        (0..self.index.entries.len()).map(|position| Entry { index: &self.index, position })
    }

    /// The entry at this position among [`Self::entries`].
    pub fn entry(&self, position: usize) -> Option<Entry<'_>> {
        (position < self.index.entries.len()).then_some(Entry { index: &self.index, position })
    }

    /// The entry with this name: its path in the packed folder, with `/` between the parts.
    pub fn find(&self, name: impl AsRef<[u8]>) -> Option<Entry<'_>> {
        let Index { entries, names, .. } = &*self.index;
        self.entry(entries.binary_search_by(|entry| names[entry.name.clone()].cmp(name.as_ref())).ok()?)
    }

    /// The first entry that is a DXIL or DXBC container with this digest in its header.
    pub fn find_digest(&self, digest: &[u8; 16]) -> Option<Entry<'_>> {
        let entry_at = |position: &u32| Entry { index: &self.index, position: *position as usize };
        let key_of = |digest: &[u8; 16]| u128::from_le_bytes(*digest) as u64;
        let key = |position: &u32| entry_at(position).digest().map_or(0, key_of);
        let sorted = self.by_digest.get_or_init(|| {
            let mut positions = Vec::from_iter(0..self.entries().len() as u32);
            positions.retain(|position| entry_at(position).digest().is_some());
            sort_by_key(&mut positions, key);
            positions
        });
        let from_first = &sorted[sorted.partition_point(|position| key(position) < key_of(digest))..];
        let alike = from_first.iter().take_while(|position| key(position) == key_of(digest));
        alike.map(entry_at).find(|entry| entry.digest() == Some(digest))
    }

    /// A decoder for this archive.
    pub fn decoder(&self) -> Decoder<'_> {
        Decoder { archive: self, volume: 0, ancestors: Ancestors::default(), emitter: Emitter::default() }
    }
}

impl<'a> Entry<'a> {
    pub(super) fn content(self) -> &'a Content<'a> {
        &self.index.contents[self.content_number()]
    }

    /// Its path in the packed folder, with `/` between the parts, and after the last for an empty folder. No part is
    /// empty, `.` or `..`. It is UTF-8, unless the file's name was not.
    pub fn name(self) -> &'a [u8] {
        &self.index.names[self.index.entries[self.position].name.clone()]
    }

    /// The size of the file in bytes.
    pub fn size(self) -> usize {
        self.content().size
    }

    /// The digest in its header, if it is a DXIL or DXBC container. That of an unsigned one is all zeros.
    pub fn digest(self) -> Option<&'a [u8; 16]> {
        self.content().digest
    }

    /// Its position among [`Archive::entries`].
    pub fn position(self) -> usize {
        self.position
    }

    /// Equal for entries that are stored as one. Many files decode fastest in the order of this number.
    pub fn content_number(self) -> usize {
        self.index.entries[self.position].content
    }
}

impl Decoder<'_> {
    /// Decodes `entry` into the first [`Entry::size`] bytes of `buffer`.
    pub fn decode(&mut self, entry: Entry, buffer: &mut [u8]) -> Result<()> {
        if !std::ptr::addr_eq(entry.index, &*self.archive.index) {
            return Err(Error::ForeignEntry);
        }
        let Content { size, digest, place } = *entry.content();
        let out = buffer.get_mut(..size).ok_or(Error::ShortBuffer)?;
        match place {
            Place::Deflated(mut bytes) => ensure(inflate(&mut bytes, out)? == size),
            Place::Volume { volume, number } => {
                if std::mem::replace(&mut self.volume, volume) != volume {
                    self.ancestors.clear();
                }
                let (layers, number) = (&self.archive.index.volumes[volume as usize], number as usize);
                let volume = self.archive.volume(volume as usize)?;
                let (tokens, own_bytes) =
                    (volume.tokens(layers, number, &mut self.ancestors)?, volume.own_bytes(layers, number));
                self.emitter.emit(&volume.programs, Rows { tokens, digest, own_bytes }, out)
            }
        }
    }

    /// Decodes `entry` into a new vector.
    pub fn to_vec(&mut self, entry: Entry) -> Result<Vec<u8>> {
        let mut bytes = vec![0; entry.size()];
        self.decode(entry, &mut bytes).map(|()| bytes)
    }
}

impl fmt::Debug for Archive<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Archive").field("entries", &self.entries().len()).finish_non_exhaustive()
    }
}

impl fmt::Debug for Entry<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({} bytes)", self.name().escape_ascii(), self.size())
    }
}
