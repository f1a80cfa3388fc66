//! Writes a container part by part.

use super::{COUNT_AT, HEADER_SIZE, MAGIC, PART_HEADER_SIZE, ProgramVersion, SIZE_AT, Tag, VERSION_AT};
use crate::arena::{append, make_room};

/// Writes an unsigned container into a buffer.
#[derive(Debug)]
pub struct Writer<'o> {
    out: &'o mut Vec<u8>,
    /// Where in `out` the container starts.
    start: usize,
    written: usize,
    count: usize,
}

impl<'o> Writer<'o> {
    /// Starts a container of exactly `count` parts, after whatever `out` holds.
    pub fn new(out: &'o mut Vec<u8>, count: usize) -> Self {
        let start = out.len();
        make_room(out, HEADER_SIZE + 4 * count);
        out.extend_from_slice(MAGIC);
        out.resize(start + HEADER_SIZE + 4 * count, 0);
        let mut writer = Self { out, start, written: 0, count };
        writer.set_word(VERSION_AT, 1);
        writer.set_word(COUNT_AT, count);
        writer
    }

    /// Adds a part.
    pub fn part(&mut self, tag: Tag, data: &[u8]) {
        self.part_with(tag, |out| append(out, data));
    }

    /// Adds a part that holds `data` and then some zeros.
    pub fn padded_part(&mut self, tag: Tag, data: &[u8], zeros: usize) {
        self.part_with(tag, |out| {
            append(out, data);
            make_room(out, zeros);
            out.resize(out.len() + zeros, 0);
        });
    }

    /// Where the data of a part will start, in a container of `count` parts, if parts of these sizes come before it.
    pub fn start_of_part(count: usize, earlier: impl Iterator<Item = usize>) -> usize {
        HEADER_SIZE + 4 * count + earlier.map(|size| PART_HEADER_SIZE + size).sum::<usize>() + PART_HEADER_SIZE
    }

    /// Adds a part that holds a module: `DXIL`, or the `STAT` of a DXIL container.
    pub fn program(&mut self, tag: Tag, version: ProgramVersion, bitcode: &[u8]) {
        self.part_with(tag, |out| version.write(bitcode, out));
    }

    /// Adds a part whose contents `fill` appends to the buffer.
    pub fn part_with(&mut self, tag: Tag, fill: impl FnOnce(&mut Vec<u8>)) {
        assert!(self.written < self.count, "the table of parts is full");
        self.set_word(HEADER_SIZE + 4 * self.written, self.size());
        self.written += 1;
        append(self.out, [tag, [0; 4]].as_flattened());
        let data_at = self.size();
        fill(self.out);
        self.set_word(data_at - 4, self.size() - data_at);
    }

    /// Completes the header, all but its digest, and gives the container.
    pub fn finish(mut self) -> &'o mut [u8] {
        assert_eq!(self.written, self.count, "the table of parts is not full");
        self.set_word(SIZE_AT, self.size());
        &mut self.out[self.start..]
    }

    fn size(&self) -> usize {
        self.out.len() - self.start
    }

    fn set_word(&mut self, at: usize, value: usize) {
        let value = u32::try_from(value).expect("the limit on file size keeps a container under 4 GB");
        self.out[self.start + at..][..4].copy_from_slice(&value.to_le_bytes());
    }
}
