//! Reads as much of C as it takes to find arrays of bytes, and to see whether a file holds anything else.

use std::ops::Range;

use memchr::{memchr, memchr_iter, memmem};

use crate::formats::container;

/// No shader is shorter than a container's header. A shorter array is just a magic number.
const SHORTEST: usize = 32;

/// An array that starts as a shader or a wrapper does.
pub struct Array {
    pub name: Range<usize>,
    /// The number between the brackets; empty if there is none.
    pub length: Range<usize>,
    /// What is between the braces.
    pub body: Range<usize>,
    pub bytes: Vec<u8>,
    /// Where and why it cannot be read.
    pub fault: Option<(usize, &'static str)>,
}

/// What a text holds.
#[derive(Default)]
pub struct Scan {
    pub arrays: Vec<Array>,
    /// Each `#if 0` up to its `#endif`, and the blank lines after that.
    pub listings: Vec<Range<usize>>,
    /// Whether there is anything but those and comments.
    pub has_other_code: bool,
    /// Whether the text ends within a listing, or before any declaration is complete.
    pub is_cut_short: bool,
}

impl Scan {
    pub fn of(text: &[u8]) -> Self {
        let (mut scan, mut tokens) = (Self { is_cut_short: true, ..Self::default() }, Tokens { text, at: 0 });
        // The tokens since the last declaration.
        let mut pending: Vec<Range<usize>> = Vec::new();
        while let Some(token) = tokens.next() {
            match &text[token.clone()] {
                b"#" if let Some(end) = listing_end(text, token.start) => {
                    tokens.at = end;
                    scan.listings.push(token.start..end);
                }
                b"{" if starts_shader(tokens) => {
                    let (name, length) = declarator(text, &pending).unwrap_or_else(|| {
                        scan.has_other_code = true;
                        (0..0, 0..0)
                    });
                    scan.arrays.push(Array::read(&mut tokens, name, length));
                    pending.clear();
                    if scan.arrays.last().is_some_and(|array| array.fault.is_some()) && !scan.has_other_code {
                        // What follows the fault is the rest of the array, and no other code.
                        tokens.at += memchr(b';', &text[tokens.at..]).unwrap_or(text.len() - tokens.at);
                    }
                }
                b";" => {
                    scan.has_other_code |= !pending.is_empty();
                    scan.is_cut_short = false;
                    pending.clear();
                }
                _ => pending.push(token),
            }
        }
        scan.has_other_code |= !pending.is_empty();
        scan
    }
}

impl Array {
    /// Reads what follows `{`.
    fn read(tokens: &mut Tokens<'_>, name: Range<usize>, length: Range<usize>) -> Self {
        let (text, start, mut bytes, mut wants_number) = (tokens.text, tokens.at, Vec::new(), true);
        let (end, fault) = loop {
            // Nearly all of dxc's numbers stand as ` 0x1f,`, and need no search for their ends.
            while wants_number
                && let Some(&[b' ', b'0', b'x', high, low, b',']) = text[tokens.at..].first_chunk()
                && let Some(byte) = hex_pair(high, low)
            {
                bytes.push(byte);
                tokens.at += 6;
            }
            let Some(token) = tokens.next() else { break (text.len(), Some("the header ends before its array does")) };
            match (&text[token.clone()], wants_number) {
                (b"}", _) => break (token.start, None),
                (b",", false) => {}
                (word, true) if let Some(byte) = number(word) => bytes.push(byte),
                _ => break (token.start, Some("the array holds something that is no byte")),
            }
            wants_number = !wants_number;
        };
        let is_whole = length.is_empty() || number(&text[length.clone()]) == Some(bytes.len());
        let fault = fault.or((!is_whole).then_some("the array does not have the length that it states"));
        Self { name, length, body: start..end, bytes, fault: fault.map(|cause| (end, cause)) }
    }
}

/// The name and the length in `const unsigned char name[length] =`, if `tokens` are no more than that.
fn declarator(text: &[u8], tokens: &[Range<usize>]) -> Option<(Range<usize>, Range<usize>)> {
    let is = |token: &Range<usize>, word: &[u8]| &text[token.clone()] == word;
    let [before @ .., close, equals] = tokens else { return None };
    let (before, length) = match before {
        [before @ .., length] if number::<usize>(&text[length.clone()]).is_some() => (before, length.clone()),
        _ => (before, close.start..close.start),
    };
    let [ty @ .., name, open] = before else { return None };
    let is_type = ty.iter().all(|token| is_word_byte(text[token.start]) || is(token, b":"));
    (is_type && is(open, b"[") && is(close, b"]") && is(equals, b"=")).then(|| (name.clone(), length))
}

/// Whether some brace in `text` opens an array of a shader. This is far quicker than a [`Scan`].
pub fn has_array(text: &[u8]) -> bool {
    // The limit keeps many braces before one long comment from taking quadratic time.
    let near = |at: usize| Tokens { text: &text[..text.len().min(at + 1024)], at: at + 1 };
    memchr_iter(b'{', text).any(|at| starts_shader(near(at)))
}

/// Whether `text` starts with `#if 0`.
pub fn has_listing(text: &[u8]) -> bool {
    listing_end(text, text.len() - text.trim_ascii_start().len()).is_some()
}

/// Whether `text` starts with a listing as dxc and fxc write it.
pub fn is_compilers_listing(text: &[u8]) -> bool {
    let has = |words: &str| memmem::find(&text[..text.len().min(4096)], words.as_bytes()).is_some();
    has_listing(text)
        && (has("// Generated by Microsoft (R) HLSL") || has("; Input signature:") || has("; shader hash:"))
}

/// Whether the numbers after a brace start as a container, a wrapper or SPIR-V does.
fn starts_shader(tokens: Tokens<'_>) -> bool {
    let (text, mut start, mut len) = (tokens.text, [0; SHORTEST], 0);
    let words = tokens.step_by(2).map_while(|token| number(&text[token]));
    for (place, byte) in start.iter_mut().zip(words) {
        (*place, len) = (byte, len + 1);
    }
    len == SHORTEST && (start.starts_with(container::MAGIC) || super::super::may_start(&start))
}

/// Where the `#if 0` at `start` ends, if there is one and it has no `#else`. One without an end takes all the rest.
fn listing_end(text: &[u8], start: usize) -> Option<usize> {
    // C asks a compiler for no more, and with no limit nested directives would take quadratic time.
    const MAX_DEPTH: usize = 63;
    let rest = text[start..].strip_prefix(b"#if 0").filter(|rest| matches!(rest, [b'\r' | b'\n', ..]))?;
    let (mut end, mut depth) = (text.len() - rest.len(), 1);
    for line in rest.split_inclusive(|&byte| byte == b'\n') {
        match line.trim_ascii_start() {
            [] => {}
            _ if depth == 0 => break,
            _ if depth > MAX_DEPTH => return None,
            [b'#', b'i', b'f', ..] => depth += 1,
            [b'#', b'e', b'l', ..] if depth == 1 => return None,
            [b'#', b'e', b'n', b'd', b'i', b'f', ..] => depth -= 1,
            _ => {}
        }
        end += line.len();
    }
    Some(end)
}

/// An integer as C writes it, without a suffix.
fn number<T: TryFrom<usize>>(word: &[u8]) -> Option<T> {
    let (digits, radix) = match word {
        [b'0', b'x' | b'X', digits @ ..] if !digits.is_empty() => (digits, 16),
        [b'0', digits @ ..] => (digits, 8),
        _ => (word, 10),
    };
    let add_digit = |number: usize, &digit: &u8| {
        number.checked_mul(radix as usize)?.checked_add(char::from(digit).to_digit(radix)? as usize)
    };
    digits.iter().try_fold(0, add_digit)?.try_into().ok()
}

/// The byte that two hexadecimal digits spell. A table, since digits and letters come in no order that can be
/// predicted.
fn hex_pair(high: u8, low: u8) -> Option<u8> {
    const VALUES: [u16; 256] = {
        let (mut values, mut byte) = ([0x100; 256], 0);
        while byte < 256 {
            if let Some(value) = (byte as u8 as char).to_digit(16) {
                values[byte] = value as u16;
            }
            byte += 1;
        }
        values
    };
    (VALUES[usize::from(high)] << 4 | VALUES[usize::from(low)]).try_into().ok()
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Words and single marks, without the comments between them.
#[derive(Clone, Copy)]
struct Tokens<'t> {
    text: &'t [u8],
    at: usize,
}

impl Iterator for Tokens<'_> {
    type Item = Range<usize>;

    fn next(&mut self) -> Option<Range<usize>> {
        loop {
            let rest = self.text[self.at..].trim_ascii_start();
            let start = self.text.len() - rest.len();
            let (len, is_comment) = match rest {
                [] => return None,
                [b'/', b'/', ..] => (memchr(b'\n', rest).unwrap_or(rest.len()), true),
                [b'/', b'*', inside @ ..] => (memmem::find(inside, b"*/").map_or(rest.len(), |end| end + 4), true),
                _ => (rest.iter().take_while(|&&byte| is_word_byte(byte)).count().max(1), false),
            };
            self.at = start + len;
            if !is_comment {
                return Some(start..self.at);
            }
        }
    }
}
