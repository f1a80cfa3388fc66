//! Puts an archive or a patch together from its layers, its deflated files and its names.

use crate::pack::deflate::deflate;
use crate::pack::index::{Checksum, MAGIC, VERSION, checksum};

use super::layer::Written;

/// What the index says of a content.
#[derive(Clone, Copy)]
pub struct Facts {
    pub size: usize,
    pub digest: Option<[u8; 16]>,
}

pub struct Outline<'a> {
    /// What a patch applies to.
    pub base: Option<Checksum>,
    /// In rising order of their volumes' numbers.
    pub layers: &'a [(usize, Written)],
    pub deflated: &'a [Vec<u8>],
    /// For the files of each layer, and then for the deflated ones.
    pub facts: &'a [Facts],
    /// In rising order, each with the number of its content, unless it is removed.
    pub names: &'a [(&'a [u8], Option<usize>)],
}

fn put(out: &mut Vec<u8>, mut number: usize) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

impl Outline<'_> {
    fn index(&self) -> Vec<u8> {
        let mut index = Vec::new();
        put(&mut index, self.layers.len());
        for (volume, layer) in self.layers {
            let numbers = [*volume, layer.size_bits as usize, layer.order.len(), layer.tables.len(), layer.files.len()];
            numbers.into_iter().for_each(|number| put(&mut index, number));
        }
        put(&mut index, self.deflated.len());
        self.deflated.iter().for_each(|bytes| put(&mut index, bytes.len()));
        self.facts.iter().for_each(|facts| put(&mut index, 2 * facts.size + usize::from(facts.digest.is_some())));

        put(&mut index, self.names.len());
        let mut last: &[u8] = &[];
        for &(name, _) in self.names {
            let shared = name.iter().zip(last).take_while(|(own, other)| own == other).count();
            put(&mut index, shared);
            index.extend(name[shared..].iter().chain(&[0]));
            last = name;
        }
        let mut last = 0;
        for &(_, content) in self.names {
            let step = content.map(|content| content.wrapping_sub(std::mem::replace(&mut last, content)).cast_signed());
            put(&mut index, step.map_or(0, |step| 1 + (step << 1 ^ step >> (isize::BITS - 1)).cast_unsigned()));
        }
        index
    }

    /// The bytes, with zeros after them up to `min_len`.
    pub fn assemble(&self, min_len: usize) -> Vec<u8> {
        let mut bytes = [&MAGIC[..], &VERSION.to_le_bytes(), &[0; 16]].concat();
        let (covered, index) = (bytes.len(), self.index());
        bytes.extend(self.base.unwrap_or_default());
        put(&mut bytes, index.len());
        bytes.extend(deflate(&index));
        self.layers
            .iter()
            .flat_map(|(_, layer)| [&layer.tables, &layer.files])
            .chain(self.deflated)
            .for_each(|it| bytes.extend(it));
        bytes.extend(self.facts.iter().filter_map(|facts| facts.digest).flatten());
        bytes.resize(bytes.len().max(min_len), 0);
        let own = checksum(&bytes[covered..]);
        bytes[covered - own.len()..covered].copy_from_slice(&own);
        bytes
    }
}
