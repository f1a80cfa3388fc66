//! Tells the common kinds of entry in a function's block by their first bits.

use crate::formats::bitcode::codes::inst;
use crate::formats::bitstream::Encoding::{Fixed, Vbr};
use crate::formats::bitstream::{Entries, UNABBREVIATED};

/// The entries of a function begin with at most this many bits in any LLVM.
pub(super) const MAX_ID_WIDTH: u32 = 5;

/// What the bits that begin an entry say of it.
#[derive(Clone, Copy)]
pub(super) enum Form {
    Other,
    Unabbreviated,
    /// With the width of its flags.
    Binary(u8),
    /// With the width of its type.
    Load(u8),
    /// Likewise.
    Cast(u8),
}

/// The form of each kind of entry in one block.
pub(super) struct Forms([Form; 1 << MAX_ID_WIDTH]);

impl Forms {
    /// Nothing, if the block is unlike those that LLVM writes.
    pub fn of(entries: &Entries<'_>) -> Option<Self> {
        let mut forms = [Form::Other; _];
        forms[UNABBREVIATED as usize] = Form::Unabbreviated;
        for (id, code, encodings) in entries.flat_layouts().take_while(|layout| layout.0 < 1 << MAX_ID_WIDTH) {
            forms[id] = match (code, encodings) {
                (inst::BINARY, [Vbr(6), Vbr(6), Fixed(4)]) => Form::Binary(0),
                (inst::BINARY, &[Vbr(6), Vbr(6), Fixed(4), Fixed(flags @ ..=8)]) => Form::Binary(flags),
                (inst::LOAD, &[Vbr(6), Fixed(ty @ ..=20), Vbr(4), Fixed(1)]) => Form::Load(ty),
                (inst::CAST, &[Vbr(6), Fixed(ty @ ..=20), Fixed(4)]) => Form::Cast(ty),
                _ => Form::Other,
            };
        }
        (entries.id_width() <= MAX_ID_WIDTH).then_some(Self(forms))
    }

    #[inline(always)]
    pub fn of_id(&self, id: u64) -> Form {
        self.0[id as usize % self.0.len()]
    }
}
