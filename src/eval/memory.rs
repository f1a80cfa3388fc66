//! Memory as one lane sees it, by the byte.
//!
//! Lanes do not see each other's writes until a barrier, so no result depends on which of them ran first. After a
//! barrier, what they did not write has been changed by the threads that are not simulated.

use foldhash::HashMap;

use super::cell::{Cell, Object, Taint, mix};
use super::inputs::Inputs;
use super::program::Program;
use crate::ir::{GlobalId, Scalar, Value};

/// Four aligned bytes.
#[derive(Clone, Copy)]
struct Word {
    bits: u32,
    taints: [Taint; 4],
    /// What the last pointer that was stored here points into.
    object: Object,
    /// What a shared word held before this lane wrote to it, if that is defined.
    original: Option<u32>,
}

impl Word {
    fn holding(cell: Cell, original: Option<u32>) -> Self {
        Self { bits: cell.bits as u32, taints: [cell.taint; 4], object: cell.object, original }
    }

    fn cell(&self) -> Cell {
        Cell { bits: self.bits.into(), object: self.object, taint: self.taints.into_iter().max().unwrap_or_default() }
    }
}

/// What a private object holds where it has not been written.
#[derive(Clone, Copy)]
pub enum Content {
    Undefined,
    /// One of the module's constants.
    Constant(Value),
    /// Inputs, known by this key.
    Drawn(u64),
}

#[derive(Clone, Copy)]
struct Private {
    size: u64,
    content: Content,
    /// What its words are filed under. A new number forgets them all.
    filing: u32,
}

/// A word of shared memory that a lane has changed.
#[derive(Clone, Copy)]
pub struct Change {
    /// The object and the word's address.
    pub place: (Object, u64),
    pub cell: Cell,
}

/// What fills memory that nothing has written.
pub struct Source<'s, 'm> {
    pub program: &'s Program<'m>,
    pub inputs: &'s mut Inputs<'m>,
    /// How the bytes that are asked for will be used.
    pub usage: Scalar,
}

#[derive(Default)]
pub struct Memory {
    privates: HashMap<Object, Private>,
    private_words: HashMap<(u32, u64), Word>,
    shared_words: HashMap<(Object, u64), Word>,
    filings: u32,
    /// How often other threads have had the chance to change shared memory.
    pub epoch: u64,
}

impl Memory {
    /// Makes `object` a private one of `size` bytes, and forgets what it held.
    pub fn reset(&mut self, program: &Program<'_>, object: Object, size: u64, content: Content) {
        self.filings += 1;
        let filing = program.module.globals.len() as u32 + self.filings;
        self.privates.insert(object, Private { size, content, filing });
    }

    fn private(&self, program: &Program<'_>, object: Object) -> Option<Private> {
        self.privates.get(&object).copied().or_else(|| {
            let global = program.module.globals.get(GlobalId(object.0.checked_sub(1)?))?;
            let (size, content) = (program.shapes.layout.size(global.ty), Content::Constant(global.initializer()?));
            Some(Private { size, content, filing: object.0 })
        })
    }

    /// The size of `object`, if it is private.
    pub fn size(&self, program: &Program<'_>, object: Object) -> Option<u64> {
        Some(self.private(program, object)?.size)
    }

    /// The word that holds `address`, if the `len` bytes from there are within `object`.
    fn word(&mut self, source: &mut Source<'_, '_>, object: Object, address: u64, len: u64) -> Option<&mut Word> {
        let (Source { program, inputs, usage }, start) = (source, address & !3);
        let mut drawn = |key| inputs.word(mix(key, start), *usage, start & 4 != 0);
        if !object.is_private() {
            let epoch = if object.is_read_only() { 0 } else { self.epoch };
            return Some(self.shared_words.entry((object, start)).or_insert_with(|| {
                let bits = drawn(mix(object.0.into(), epoch));
                Word::holding(Cell::new(bits.into()), Some(bits))
            }));
        }
        let Private { size, content, filing } = self.private(program, object)?;
        let offset = address.checked_sub(object.base()).filter(|offset| offset.saturating_add(len) <= size)? & !3;
        Some(self.private_words.entry((filing, offset)).or_insert_with(|| match content {
            Content::Undefined => Word::holding(Cell::junk(Taint::UNDEFINED, Scalar::Float, offset), None),
            Content::Drawn(key) => Word::holding(Cell::new(drawn(key).into()), None),
            Content::Constant(constant) => {
                let bytes = [0, 1, 2, 3].map(|at| program.constant_byte(constant, offset + at).unwrap_or_default());
                let bits = u32::from_le_bytes(bytes.map(|byte| byte.bits as u8));
                Word { bits, taints: bytes.map(|byte| byte.taint), object: bytes[0].object, original: None }
            }
        }))
    }

    /// Calls `visit` with each word of an access, which of its bytes are meant, and how many came before them.
    fn each_word(
        &mut self,
        source: &mut Source<'_, '_>,
        pointer: Cell,
        ty: Scalar,
        mut visit: impl FnMut(&mut Word, std::ops::Range<usize>, usize),
    ) -> Option<()> {
        let (len, mut done) = (ty.bits().div_ceil(8) as usize, 0);
        while done < len {
            let address = pointer.bits.wrapping_add(done as u64);
            let first = address as usize % 4;
            let bytes = first..(first + len - done).min(4);
            visit(self.word(source, pointer.object, address, (len - done) as u64)?, bytes.clone(), done);
            done += bytes.len();
        }
        Some(())
    }

    /// The `ty` at `pointer`, unless that is outside its object.
    pub fn load(&mut self, source: &mut Source<'_, '_>, pointer: Cell, ty: Scalar) -> Option<Cell> {
        let mut cell = Cell::default();
        self.each_word(source, pointer, ty, |word, bytes, done| {
            cell.bits |= u64::from(word.bits >> (8 * bytes.start)) << (8 * done);
            cell.taint = word.taints[bytes].iter().copied().fold(cell.taint, Taint::max);
            cell.object = word.object;
        })?;
        Some(Cell { bits: cell.bits & ty.mask(), ..cell })
    }

    /// Writes a `ty` at `pointer`, unless that is outside its object.
    pub fn store(&mut self, source: &mut Source<'_, '_>, pointer: Cell, ty: Scalar, cell: Cell) -> Option<()> {
        self.each_word(source, pointer, ty, |word, bytes, done| {
            let mask = u32::MAX >> (32 - 8 * bytes.len()) << (8 * bytes.start);
            word.bits = word.bits & !mask | ((cell.bits >> (8 * done)) as u32) << (8 * bytes.start) & mask;
            word.taints[bytes].fill(cell.taint);
            word.object = cell.object;
        })
    }

    /// Lets other threads at shared memory, and returns what this lane had changed there, in order. A word is given
    /// as undefined if it cannot be said whether it has changed.
    pub fn release(&mut self, tolerated: Taint) -> Vec<Change> {
        self.epoch += 1;
        let changed = self.shared_words.drain().filter_map(|(place, word)| match (word.cell(), word.original) {
            (cell, None) => Some(Change { place, cell: cell.tainted(Taint::UNDEFINED) }),
            (cell, Some(bits)) => (bits != word.bits || cell.taint > tolerated).then_some(Change { place, cell }),
        });
        let mut changes: Vec<Change> = changed.collect();
        changes.sort_unstable_by_key(|change| change.place);
        changes
    }

    /// Takes in what some lanes changed before a barrier. Of two writes to one word, the later stays.
    pub fn acquire(&mut self, changes: &[Change], tolerated: Taint) {
        for &Change { place, cell } in changes {
            let cell = cell.tainted(self.shared_words.get(&place).map_or(Taint::DEFINED, |word| word.cell().taint));
            self.shared_words.insert(place, Word::holding(cell, (cell.taint <= tolerated).then_some(cell.bits as u32)));
        }
    }
}
