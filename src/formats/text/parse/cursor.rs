//! Takes tokens off the text. There is no token list: the parser asks for what it expects.

use std::str::Utf8Chunk;

use memchr::{memchr, memchr2, memchr3, memmem, memrchr};

use crate::arena::Arena;
use crate::error::{Error, Place, Result};
use crate::formats::text::words::{Words, is_name_byte, number_of};
use crate::ir::Name;

/// How much of a line an error keeps.
const LONGEST_SHOWN_LINE: usize = 4096;

/// What follows `%`, `@` or `$`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Symbol<'a> {
    Number(u32),
    Name(Name<'a>),
}

impl<'a> Symbol<'a> {
    pub fn name(self) -> Name<'a> {
        match self {
            Self::Number(_) => b"",
            Self::Name(name) => name,
        }
    }
}

/// A place in the text: always the start of a token, or the end.
pub struct Cursor<'a> {
    arena: &'a Arena,
    text: &'a [u8],
    pub at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(arena: &'a Arena, text: &'a [u8]) -> Self {
        let mut cursor = Self { arena, text: text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(text), at: 0 };
        cursor.advance(0);
        cursor
    }

    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        &self.text[self.at..]
    }

    /// The next byte; 0 at the end.
    #[inline]
    pub fn peek(&self) -> u8 {
        self.peek_at(0)
    }

    #[inline]
    pub fn peek_at(&self, offset: usize) -> u8 {
        self.text.get(self.at + offset).copied().unwrap_or(0)
    }

    /// Steps over `len` bytes, and then over spaces and comments.
    #[inline(always)]
    pub fn advance(&mut self, len: usize) {
        self.at += len;
        self.at += usize::from(self.peek() == b' ');
        if matches!(self.peek(), 0..=b' ' | b';' | b'/') {
            self.skip_blanks();
        }
    }

    #[inline(never)]
    fn skip_blanks(&mut self) {
        loop {
            let rest = self.rest();
            self.at += match rest {
                [b'\n', b' ', b' ', ..] => 3,
                [b' ' | b'\n' | b'\r' | b'\t' | 0, ..] => 1,
                [b';', ..] => memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()),
                [b'/', b'*', inside @ ..] if let Some(len) = memmem::find(inside, b"*/") => len + 4,
                _ => return,
            };
        }
    }

    /// Whether the next token is the first of its line.
    pub fn starts_line(&self) -> bool {
        let before = self.text[..self.at].iter().rev().find(|byte| !matches!(byte, b' ' | b'\t'));
        matches!(before, None | Some(b'\n' | b'\r'))
    }

    /// Steps over the braces that open here, and all that they hold.
    pub fn skip_braces(&mut self) -> Result<()> {
        let (start, mut depth) = (self.at, 0usize);
        // Opening braces are rare, so the next one is looked up apart from the rest.
        let mut opening = start;
        while let Some(offset) = memchr3(b'}', b'"', b';', self.rest()) {
            let found = self.at + offset;
            while opening < found {
                depth += usize::from(opening >= self.at);
                opening = memchr(b'{', &self.text[opening + 1..]).map_or(usize::MAX, |offset| opening + 1 + offset);
            }
            self.at = found;
            match self.peek() {
                b'"' => self.at += memchr(b'"', &self.rest()[1..]).map_or(1, |len| len + 2),
                b';' => self.skip_blanks(),
                _ if depth > 1 => (self.at, depth) = (found + 1, depth - 1),
                _ => {
                    self.advance(1);
                    return Ok(());
                }
            }
        }
        Err(self.error_at(start, "this `{` is never closed"))
    }

    #[inline]
    pub fn eat(&mut self, byte: u8) -> bool {
        let is_there = self.peek() == byte;
        if is_there {
            self.advance(1);
        }
        is_there
    }

    #[inline]
    pub fn expect(&mut self, byte: u8) -> Result<()> {
        if self.eat(byte) { Ok(()) } else { Err(self.expected_token(&[byte])) }
    }

    /// After an item of a list: takes the comma and says that more follow, or takes `close`.
    #[inline]
    pub fn has_more(&mut self, close: u8) -> Result<bool> {
        if self.eat(b',') { Ok(true) } else { self.expect(close).map(|()| false) }
    }

    /// The keyword, number or bare name that starts `offset` bytes ahead; empty if there is none.
    #[inline]
    pub fn word_at(&self, offset: usize) -> &'a [u8] {
        let rest = self.text.get(self.at + offset..).unwrap_or_default();
        &rest[..rest.iter().position(|&byte| !is_name_byte(byte)).unwrap_or(rest.len())]
    }

    #[inline]
    pub fn peek_word(&self) -> &'a [u8] {
        self.word_at(0)
    }

    #[inline]
    pub fn word(&mut self) -> &'a [u8] {
        let word = self.peek_word();
        self.advance(word.len());
        word
    }

    #[inline(always)]
    pub fn is_at(&self, word: &str) -> bool {
        // Words are short and mostly differ early, which a call of `memcmp` is slow to find.
        word.bytes().enumerate().all(|(offset, byte)| self.peek_at(offset) == byte)
            && !is_name_byte(self.peek_at(word.len()))
    }

    #[inline]
    pub fn eat_word(&mut self, word: &str) -> bool {
        let is_there = self.is_at(word);
        if is_there {
            self.advance(word.len());
        }
        is_there
    }

    #[inline]
    pub fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected_token(word.as_bytes())) }
    }

    /// Takes one of `words`, and gives its number.
    #[inline]
    pub fn eat_any(&mut self, words: Words) -> Option<u64> {
        let word = self.peek_word();
        let number = number_of(words, word)?;
        self.advance(word.len());
        Some(number)
    }

    /// Takes a comma, if `word` follows it, and the word.
    #[inline]
    pub fn eat_clause(&mut self, word: &str) -> bool {
        let start = self.at;
        let is_there = self.eat(b',') && self.eat_word(word);
        if !is_there {
            self.at = start;
        }
        is_there
    }

    /// Takes a comma, unless an attachment follows it.
    #[inline]
    pub fn eat_operand_comma(&mut self) -> bool {
        let start = self.at;
        let is_there = self.eat(b',') && self.peek() != b'!';
        if !is_there {
            self.at = start;
        }
        is_there
    }

    /// A decimal number that fits `T`.
    #[inline]
    pub fn number<T: TryFrom<u64>>(&mut self) -> Result<T> {
        if let Some((number, len)) = self.short_number()
            && let Ok(number) = T::try_from(number.into())
        {
            self.advance(len);
            return Ok(number);
        }
        self.long_number()
    }

    /// The number of up to seven digits that stands here, and its length. Lengths defeat branch prediction, so all
    /// digits are found and added up within one word.
    #[inline(always)]
    fn short_number(&self) -> Option<(u32, usize)> {
        const EACH: u64 = u64::MAX / 255;
        let bytes: &[u8; 8] = self.rest().first_chunk()?;
        let digits = u64::from_le_bytes(*bytes) ^ (EACH * u64::from(b'0'));
        let len = ((digits.wrapping_add(EACH * (128 - 10)) | digits) & (EACH * 128)).trailing_zeros() as usize / 8;
        if len == 0 || is_name_byte(*bytes.get(len)?) {
            return None;
        }
        let pairs = (digits << (64 - 8 * len)).wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
        let fours = pairs.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
        Some(((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32, len))
    }

    fn long_number<T: TryFrom<u64>>(&mut self) -> Result<T> {
        let word = self.peek_word();
        let Some(number) = decimal(word).and_then(|number| T::try_from(number).ok()) else {
            return Err(self.expected(if self.peek().is_ascii_digit() { "a smaller number" } else { "a number" }));
        };
        self.advance(word.len());
        Ok(number)
    }

    /// A number that may be negative, in two's complement.
    #[inline]
    pub fn signed(&mut self) -> Result<u64> {
        if self.peek() != b'-' {
            return self.number();
        }
        self.at += 1;
        self.number().map(u64::wrapping_neg)
    }

    /// `(4)`
    pub fn number_in_parentheses<T: TryFrom<u64>>(&mut self) -> Result<T> {
        self.expect(b'(')?;
        let number = self.number()?;
        self.expect(b')')?;
        Ok(number)
    }

    /// `"text"`
    pub fn string(&mut self) -> Result<Name<'a>> {
        let [b'"', rest @ ..] = self.rest() else { return Err(self.expected("a string")) };
        let len = memchr(b'"', rest).ok_or_else(|| self.error("this string is never closed"))?;
        self.advance(len + 2);
        Ok(self.unescape(&rest[..len]))
    }

    /// The bare name of an attachment or of named metadata, after its `!`.
    pub fn metadata_name(&mut self) -> Result<Name<'a>> {
        let rest = &self.rest()[1..];
        let len = rest.iter().position(|&byte| !is_name_byte(byte) && byte != b'\\').unwrap_or(rest.len());
        if len == 0 || rest[0].is_ascii_digit() {
            return Err(self.expected("a name such as `!dbg`"));
        }
        self.advance(1 + len);
        Ok(self.unescape(&rest[..len]))
    }

    fn unescape(&self, mut rest: &'a [u8]) -> Name<'a> {
        if memchr2(b'\\', b'\r', rest).is_none() {
            return rest;
        }
        let digit = |byte: u8| char::from(byte).to_digit(16);
        let mut bytes = self.arena.list_for(rest.len());
        while let [first, after @ ..] = rest {
            let (byte, len) = match (first, after) {
                (b'\\', [b'\\', ..]) | (b'\r', [b'\n', ..]) => (after[0], 2),
                (b'\\', &[high, low, ..]) if let (Some(high), Some(low)) = (digit(high), digit(low)) => {
                    ((high << 4 | low) as u8, 3)
                }
                _ => (*first, 1),
            };
            bytes.push(byte);
            rest = &rest[len..];
        }
        bytes.leak()
    }

    /// The name or number after the sigil that is next.
    #[inline]
    pub fn symbol(&mut self) -> Result<Symbol<'a>> {
        self.at += 1;
        self.bare_symbol()
    }

    /// A name or number without a sigil, as a label has it.
    #[inline]
    pub fn bare_symbol(&mut self) -> Result<Symbol<'a>> {
        let Some((number, len)) = self.short_number() else { return self.long_symbol() };
        self.advance(len);
        Ok(Symbol::Number(number))
    }

    fn long_symbol(&mut self) -> Result<Symbol<'a>> {
        let (start, word) = (self.at, self.peek_word());
        let symbol = match decimal(word).map(u32::try_from) {
            Some(Ok(number)) => Symbol::Number(number),
            _ if !word.is_empty() => Symbol::Name(word),
            _ if self.peek() == b'"' && self.peek_at(1) != b'"' => return self.string().map(Symbol::Name),
            _ => return Err(self.error_at(start, "expected a name")),
        };
        self.advance(word.len());
        Ok(symbol)
    }

    /// The token at `at`, safe to show.
    pub fn token_at(&self, at: usize) -> String {
        let rest = &self.text[at..self.text.len().min(at + LONGEST_SHOWN_LINE)];
        let len = match rest {
            [b'%' | b'@' | b'!' | b'$', b'"', quoted @ ..] => memchr(b'"', quoted).map_or(2, |len| len + 3),
            _ => rest.iter().skip(1).position(|&byte| !is_name_byte(byte)).map_or(rest.len(), |len| len + 1),
        };
        if let Some(letter) =
            rest.utf8_chunks().next().and_then(|it| it.valid().chars().next()).filter(|it| !it.is_ascii())
        {
            return format!("U+{:04X}", u32::from(letter));
        }
        let is_word = rest.first().is_some_and(|&byte| is_name_byte(byte) || b"%@!#".contains(&byte));
        rest[..len.min(if is_word { 80 } else { 1 })].escape_ascii().to_string().replace("\\\"", "\"")
    }

    #[cold]
    pub fn place(&self, at: usize) -> Place {
        let (before, after) = self.text.split_at(at);
        let start = memrchr(b'\n', before).map_or(0, |newline| newline + 1);
        let end = at + memchr2(b'\n', b'\r', after).unwrap_or(after.len());
        let width = |chunk: Utf8Chunk<'_>| chunk.valid().chars().count() + usize::from(!chunk.invalid().is_empty());
        Place::Text {
            line: 1 + memchr::memchr_iter(b'\n', before).count(),
            column: 1 + before[start..].utf8_chunks().map(width).sum::<usize>(),
            source: String::from_utf8_lossy(&self.text[start..end.min(start + LONGEST_SHOWN_LINE)]).into_owned(),
        }
    }

    #[cold]
    pub fn error_at(&self, at: usize, cause: impl Into<String>) -> Error {
        Error::damaged(cause).at(self.place(at))
    }

    #[cold]
    pub fn error(&self, cause: impl Into<String>) -> Error {
        self.error_at(self.at, cause)
    }

    /// An error that says something of the token at `at`.
    #[cold]
    pub fn blame(&self, at: usize, fault: &str) -> Error {
        self.error_at(at, format!("`{}` {fault}", self.token_at(at)))
    }

    #[cold]
    pub fn expected(&self, what: &str) -> Error {
        match self.rest() {
            [] => self.error_at(self.text.trim_ascii_end().len(), format!("expected {what}, but the file ends")),
            _ => self.error(format!("expected {what}, found `{}`", self.token_at(self.at))),
        }
    }

    #[cold]
    fn expected_token(&self, token: &[u8]) -> Error {
        self.expected(&format!("`{}`", token.escape_ascii()))
    }

    #[cold]
    pub fn unsupported(&self, feature: impl Into<String>) -> Error {
        Error::unsupported(feature).at(self.place(self.at))
    }
}

#[inline]
pub fn decimal(digits: &[u8]) -> Option<u64> {
    let step = |number: u64, byte: &u8| {
        let digit = Some(byte.wrapping_sub(b'0')).filter(|&digit| digit < 10)?;
        number.checked_mul(10)?.checked_add(digit.into())
    };
    digits.iter().try_fold(0, step).filter(|_| !digits.is_empty())
}
