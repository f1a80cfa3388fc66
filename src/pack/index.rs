//! The outer form of an archive or a patch: a header, a deflated index, and the bytes that the index describes.

use std::ops::Range;

use twox_hash::XxHash3_128;

use super::deflate::{MAX_RATIO, inflate};
use super::error::{Allowance, Error, Result, ensure};
use super::volume::Layer;

/// The first bytes of an archive or a patch. As in PNG, a transfer as text spoils them.
pub const MAGIC: &[u8; 8] = b"\x89KILN\r\n\x1a";
/// The version of the format that this release writes.
pub const VERSION: u32 = 1;
/// The largest file that an archive holds.
pub const MAX_FILE_BYTES: usize = 1 << 30;
/// The largest file that is stored as rows.
pub const MAX_SHADER_BYTES: usize = 1 << 24;
pub const MAX_NAME_BYTES: usize = 4096;
/// What a name and its contents are charged, besides the name's bytes.
const ENTRY_BYTES: usize = 32;

/// The checksum of an archive or a patch, by which the next patch knows it.
pub type Checksum = [u8; 16];

pub fn checksum(bytes: &[u8]) -> Checksum {
    XxHash3_128::oneshot(bytes).to_be_bytes()
}

/// The bytes of one or more files.
#[derive(Clone, Copy)]
pub struct Content<'a> {
    pub size: usize,
    pub digest: Option<&'a [u8; 16]>,
    pub place: Place<'a>,
}

#[derive(Clone, Copy)]
pub enum Place<'a> {
    Volume { volume: u32, number: u32 },
    Deflated(&'a [u8]),
}

/// A name, as a range of [`Index::names`], and the number of its content.
#[derive(Clone)]
pub struct Named {
    pub name: Range<usize>,
    pub content: usize,
}

/// What an archive and its patches hold.
#[derive(Default)]
pub struct Index<'a> {
    /// That of the last patch, or of the archive if there is none.
    pub checksum: Option<Checksum>,
    pub volumes: Vec<Vec<Layer<'a>>>,
    pub contents: Vec<Content<'a>>,
    pub names: Vec<u8>,
    /// In the order of their names' bytes.
    pub entries: Vec<Named>,
}

/// The rest of some bytes.
struct Input<'a>(&'a [u8]);

impl<'a> Input<'a> {
    fn bytes(&mut self, len: usize) -> Result<&'a [u8]> {
        self.0.split_off(..len).ok_or(Error::Damaged)
    }

    fn array<const N: usize>(&mut self) -> Result<&'a [u8; N]> {
        self.bytes(N)?.try_into().map_err(|_| Error::Damaged)
    }

    /// A number in LEB128, of at most 32 bits.
    fn number(&mut self) -> Result<usize> {
        let len = 1 + self.0.iter().take(5).position(|byte| byte & 0x80 == 0).ok_or(Error::Damaged)?;
        let number = self.bytes(len)?.iter().rev().fold(0, |number, byte| number << 7 | u64::from(byte & 0x7f));
        u32::try_from(number).map(|number| number as usize).map_err(|_| Error::Damaged)
    }
}

impl<'a> Index<'a> {
    /// Takes in an archive, or the next patch.
    pub fn add(&mut self, bytes: &'a [u8]) -> Result<()> {
        let is_cut_magic = !bytes.is_empty() && MAGIC.starts_with(bytes);
        let mut input =
            Input(bytes.strip_prefix(MAGIC).ok_or(if is_cut_magic { Error::Damaged } else { Error::NotAnArchive })?);
        match u32::from_le_bytes(*input.array()?) {
            VERSION => {}
            other => return Err(Error::Version(other)),
        }
        let own: Checksum = *input.array()?;
        ensure(checksum(input.0) == own)?;
        match (self.checksum.replace(own), Some(*input.array()?).filter(|base: &Checksum| *base != [0; 16])) {
            (None, Some(_)) => return Err(Error::MissingArchive),
            (last, base) if last != base => return Err(Error::WrongPatch),
            _ => {}
        }
        let (mut allowance, len) = (Allowance::of(bytes), input.number()?);
        allowance.charge(len, 1)?;
        let mut inflated = vec![0; len];
        ensure(inflate(&mut input.0, &mut inflated)? == len)?;
        let mut index = Input(&inflated);
        self.add_contents(&mut index, &mut input, &mut allowance)?;
        self.add_names(&mut index, &mut allowance)
    }

    fn add_contents(&mut self, index: &mut Input, input: &mut Input<'a>, allowance: &mut Allowance) -> Result<()> {
        let first = self.contents.len();
        let mut add = |place| {
            allowance.charge(1, ENTRY_BYTES)?;
            self.contents.push(Content { size: 0, digest: None, place });
            Ok(())
        };
        let mut next_volume = 0;
        for _ in 0..index.number()? {
            let (volume, size_bits, file_count) = (index.number()?, index.number()? as u32, index.number()?);
            let (tables, files) = (input.bytes(index.number()?)?, input.bytes(index.number()?)?);
            ensure((next_volume..=self.volumes.len()).contains(&volume) && !tables.is_empty())?;
            next_volume = volume + 1;
            self.volumes.resize(self.volumes.len().max(next_volume), Vec::new());
            let earlier: usize = self.volumes[volume].iter().map(|layer| layer.file_count).sum();
            (earlier..)
                .take(file_count)
                .try_for_each(|number| add(Place::Volume { volume: volume as u32, number: number as u32 }))?;
            self.volumes[volume].push(Layer { size_bits, file_count, tables, files });
        }
        for _ in 0..index.number()? {
            add(Place::Deflated(input.bytes(index.number()?)?))?;
        }
        for content in &mut self.contents[first..] {
            let number = index.number()?;
            (content.size, content.digest) = (number / 2, (number % 2 == 1).then(|| input.array()).transpose()?);
            ensure(match content.place {
                Place::Volume { .. } => content.size <= MAX_SHADER_BYTES,
                Place::Deflated(bytes) => content.size <= bytes.len().saturating_mul(MAX_RATIO).min(MAX_FILE_BYTES),
            })?;
        }
        Ok(())
    }

    /// Merges the names, each of which is new, changed or removed, with those so far.
    fn add_names(&mut self, index: &mut Input, allowance: &mut Allowance) -> Result<()> {
        let count = index.number()?;
        allowance.charge(count, ENTRY_BYTES)?;
        let (mut changes, mut last) = (Vec::with_capacity(count), 0..0);
        for _ in 0..count {
            let shared = index.number()?;
            let suffix = index.0.iter().position(|&byte| byte == 0).ok_or(Error::Damaged)?;
            ensure(shared <= last.len())?;
            allowance.charge(shared + suffix, 1)?;
            let name = self.names.len()..self.names.len() + shared + suffix;
            self.names.extend_from_within(last.start..last.start + shared);
            self.names.extend_from_slice(&index.bytes(suffix + 1)?[..suffix]);
            ensure(is_name(&self.names[name.clone()]) && self.names[last] < self.names[name.clone()])?;
            changes.push(name.clone());
            last = name;
        }
        let mut older = std::mem::take(&mut self.entries).into_iter().peekable();
        let mut content = 0_usize;
        for name in changes {
            let order = |old: &Named| self.names[old.name.clone()].cmp(&self.names[name.clone()]);
            self.entries.extend(std::iter::from_fn(|| older.next_if(|old| order(old).is_lt())));
            older.next_if(|old| order(old).is_eq());
            // Zero removes the name. Otherwise it is one more than the step from the last content, with a low sign bit.
            if let Some(step) = index.number()?.checked_sub(1) {
                content = content.wrapping_add(if step % 2 == 0 { step / 2 } else { !(step / 2) });
                ensure(content < self.contents.len())?;
                self.entries.push(Named { name, content });
            }
        }
        self.entries.extend(older);
        Ok(())
    }
}

/// Whether `name` is a relative path that stays inside its folder. That of an empty folder ends in a slash.
pub fn is_name(name: &[u8]) -> bool {
    let mut parts = name.strip_suffix(b"/").unwrap_or(name).split(|&byte| byte == b'/');
    name.len() <= MAX_NAME_BYTES && !name.contains(&0) && parts.all(|part| !matches!(part, b"" | b"." | b".."))
}
