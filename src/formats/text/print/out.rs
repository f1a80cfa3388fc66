//! The text that is being written: numbers, strings and names.

use super::names::Label;
use crate::arena::{append, make_room};
use crate::formats::limits;
use crate::formats::text::words::{Words, is_name_byte};

pub struct Out(Vec<u8>);

impl Out {
    pub fn new(mut buffer: Vec<u8>) -> Self {
        buffer.clear();
        Self(buffer)
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.0
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether the limit is passed. Loops look at this, so that they end soon after.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.len() > limits::TEXT_BYTES
    }

    #[inline]
    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        append(&mut self.0, bytes);
        self
    }

    /// Writes an earlier part again.
    #[inline]
    pub fn repeat(&mut self, part: std::ops::Range<usize>) {
        if !self.is_full() {
            make_room(&mut self.0, part.len());
            self.0.extend_from_within(part);
        }
    }

    #[inline]
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.bytes(text.as_bytes())
    }

    /// Writes `text` if `condition` holds.
    #[inline]
    pub fn when(&mut self, condition: bool, text: &str) -> &mut Self {
        if condition { self.text(text) } else { self }
    }

    #[inline]
    pub fn number(&mut self, number: impl Into<u64>) -> &mut Self {
        self.text(itoa::Buffer::new().format(number.into()))
    }

    #[inline]
    pub fn signed(&mut self, number: i64) -> &mut Self {
        self.when(number < 0, "-").number(number.unsigned_abs())
    }

    /// The words of `words` that make up `bits`, and what is left as a number.
    pub fn bits(&mut self, mut bits: u64, prefix: &str, words: Words, separator: &str) -> &mut Self {
        let start = self.len();
        for &(word, mask) in words.iter().filter(|(_, mask)| *mask != 0) {
            if bits & mask == mask {
                self.when(self.len() > start, separator).text(prefix).text(word);
                bits &= !mask;
            }
        }
        if bits != 0 || self.len() == start { self.when(self.len() > start, separator).number(bits) } else { self }
    }

    /// `bytes`, with those that `is_plain` refuses as `\0A`.
    pub fn escaped(&mut self, bytes: &[u8], is_plain: impl Fn(u8) -> bool) -> &mut Self {
        let digit = |nibble: u8| b"0123456789ABCDEF"[usize::from(nibble)];
        for run in bytes.split_inclusive(|&byte| !is_plain(byte)) {
            match run.split_last() {
                _ if self.is_full() => break,
                Some((&last, plain)) if !is_plain(last) => {
                    self.bytes(plain).bytes(&[b'\\', digit(last >> 4), digit(last & 15)])
                }
                _ => self.bytes(run),
            };
        }
        self
    }

    pub fn string(&mut self, bytes: &[u8]) -> &mut Self {
        self.text("\"").escaped(bytes, |byte| matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\').text("\"")
    }

    /// A name, in quotes if it needs them.
    #[inline]
    pub fn name(&mut self, name: &[u8]) -> &mut Self {
        let is_bare = |&byte: &u8| is_name_byte(byte) && byte != b'$';
        match name {
            [first, ..] if !first.is_ascii_digit() && name.iter().all(is_bare) => self.bytes(name),
            _ => self.string(name),
        }
    }

    #[inline]
    pub fn label(&mut self, sigil: &str, label: Label<'_>) -> &mut Self {
        match label {
            Label::Number(number) => self.text(sigil).number(number),
            Label::Name(name) => self.text(sigil).name(name),
        }
    }

    /// `!name`, which has escapes but no quotes.
    pub fn metadata_name(&mut self, name: &[u8]) -> &mut Self {
        let (first, rest) = name.split_at(name.len().min(1));
        self.text("!").escaped(first, |byte| is_name_byte(byte) && !byte.is_ascii_digit()).escaped(rest, is_name_byte)
    }
}
