//! The C header that `dxc -Fh`, `fxc /Fh` and ShaderMake write: an array of bytes, often after a listing in `#if 0`.
//!
//! Any C text is searched for arrays that hold shaders. It is rebuilt only if it has nothing but one array, listings
//! and comments, since anything else may depend on the bytes.

mod scan;

use std::borrow::Cow;
use std::ops::Range;

use self::scan::{Array, Scan};
use super::{Contents, Entry, Wrapper};
use crate::formats::container::{self, Container};
use crate::{Error, Place, Result};

pub struct Header;

/// The byte-order marks, with the bytes of a code unit and which of them is the lowest. `dxc -encoding wide` writes
/// UTF-16 on Windows, and UTF-32 elsewhere.
const ENCODINGS: [(&[u8], usize, usize); 5] =
    [(b"\xff\xfe\0\0", 4, 0), (b"\xff\xfe", 2, 0), (b"\xfe\xff", 2, 1), (b"\xef\xbb\xbf", 1, 0), (b"", 1, 0)];

/// A file's text with one byte for each code unit. All that matters here is ASCII.
struct Text<'a> {
    narrow: Cow<'a, [u8]>,
    mark_len: usize,
    width: usize,
    lowest: usize,
}

impl<'a> Text<'a> {
    /// Nothing if the file starts as no text does.
    fn of(file: &'a [u8]) -> Option<Self> {
        let (mark, width, lowest) = ENCODINGS.into_iter().find(|(mark, ..)| file.starts_with(mark))?;
        let units = file[mark.len()..].chunks_exact(width);
        if units.clone().take(256).any(|unit| unit.iter().all(|&byte| byte == 0)) {
            return None;
        }
        let is_narrow = |unit: &[u8]| unit.iter().enumerate().all(|(at, &byte)| at == lowest || byte == 0);
        let narrow = match width {
            1 => file[mark.len()..].into(),
            _ => units.map(|unit| if is_narrow(unit) { unit[lowest] } else { b'?' }).collect(),
        };
        Some(Self { narrow, mark_len: mark.len(), width, lowest })
    }

    fn in_file(&self, range: &Range<usize>) -> Range<usize> {
        self.mark_len + range.start * self.width..self.mark_len + range.end * self.width
    }

    fn in_text(&self, range: &Range<usize>) -> Range<usize> {
        (range.start - self.mark_len) / self.width..(range.end - self.mark_len) / self.width
    }

    fn encode(&self, ascii: &[u8], out: &mut Vec<u8>) {
        if self.width == 1 {
            return out.extend_from_slice(ascii);
        }
        let start = out.len();
        out.resize(start + ascii.len() * self.width, 0);
        out[start..].chunks_exact_mut(self.width).zip(ascii).for_each(|(unit, &byte)| unit[self.lowest] = byte);
    }

    fn part(&self, range: Range<usize>) -> Cow<'a, [u8]> {
        match self.narrow {
            Cow::Borrowed(text) => text[range].into(),
            Cow::Owned(ref text) => text[range].to_vec().into(),
        }
    }

    fn damage(&self, at: usize, cause: &str) -> Error {
        let start = memchr::memrchr(b'\n', &self.narrow[..at]).map_or(0, |end| end + 1);
        let line = self.narrow[start..].split(|&byte| byte == b'\n').next().unwrap_or_default();
        Error::damaged(cause).at(Place::Text {
            line: 1 + memchr::memchr_iter(b'\n', &self.narrow[..at]).count(),
            column: 1 + at - start,
            source: String::from_utf8_lossy(line).trim_end().to_owned(),
        })
    }
}

impl Wrapper for Header {
    fn name(&self) -> &'static str {
        "C header"
    }

    fn may_start(&self, start: &[u8]) -> bool {
        Text::of(start).is_some_and(|text| scan::has_listing(&text.narrow) || scan::has_array(&text.narrow))
    }

    fn open<'a>(&self, file: &'a [u8]) -> Result<Option<Contents<'a>>> {
        let Some(text) = Text::of(file) else { return Ok(None) };
        let is_compilers = scan::is_compilers_listing(&text.narrow);
        if !is_compilers && !scan::has_array(&text.narrow) {
            return Ok(None);
        }
        let Scan { mut arrays, listings, has_other_code, is_cut_short } = Scan::of(&text.narrow);
        if is_compilers && is_cut_short && arrays.is_empty() {
            return Err(text.damage(text.narrow.len(), "the header ends before its array does"));
        }
        let is_alone = arrays.len() == 1 && !has_other_code;
        if let (true, Some((at, cause))) = (is_alone, arrays.first().and_then(|array| array.fault)) {
            return Err(text.damage(at, cause));
        }
        // Among other code, what only starts like a shader is somebody's magic number or test data.
        arrays.retain(|array| array.fault.is_none() && (is_alone || is_sound(&array.bytes)));
        let entry = |array: Array| Entry {
            name: text.part(array.name),
            bytes: array.bytes.into(),
            place: text.in_file(&array.body),
            length: text.in_file(&array.length),
        };
        Ok((is_compilers || !arrays.is_empty()).then(|| Contents {
            entries: arrays.into_iter().map(entry).collect(),
            listings: listings.into_iter().map(|listing| text.part(listing)).collect(),
            read_only: (!is_alone).then_some("a C header that is not just one shader's array"),
        }))
    }

    fn rebuild(&self, file: &[u8], contents: &Contents<'_>, new: &[&[u8]], out: &mut Vec<u8>) {
        let (text, bytes) = (Text::of(file).expect("the file has been opened"), new[0]);
        let [body, length] = [&contents.entries[0].place, &contents.entries[0].length].map(|range| text.in_text(range));
        let listings_in = |part: Range<usize>| {
            let listings = Scan::of(&text.narrow[part.clone()]).listings.into_iter();
            listings.map(move |listing| (part.start + listing.start..part.start + listing.end, Vec::new()))
        };
        let mut edits: Vec<_> = listings_in(0..body.start).chain(listings_in(body.end..text.narrow.len())).collect();
        if !length.is_empty() {
            edits.push((length, bytes.len().to_string().into_bytes()));
        }
        edits.push((body.clone(), spell(bytes, &text.narrow[body])));
        edits.sort_by_key(|(range, _)| range.start);
        let mut copied = 0;
        for (range, replacement) in edits {
            let range = text.in_file(&range);
            out.extend_from_slice(&file[copied..range.start]);
            text.encode(&replacement, out);
            copied = range.end;
        }
        out.extend_from_slice(&file[copied..]);
    }
}

fn is_sound(bytes: &[u8]) -> bool {
    match bytes.starts_with(container::MAGIC) {
        true => Container::parse(bytes).is_ok(),
        false => super::open(bytes).is_ok(),
    }
}

/// What stands between the braces for `bytes`, in the manner of the tool that wrote `old`.
fn spell(bytes: &[u8], old: &[u8]) -> Vec<u8> {
    let newline = if old.contains(&b'\r') { "\r\n" } else { "\n" };
    let is_hex = old.trim_ascii_start().get(1).is_some_and(|byte| byte.eq_ignore_ascii_case(&b'x'));
    let is_padded = old.split(|&byte| byte == b',').nth(1).is_some_and(|second| second.starts_with(b" "));
    // Those of dxc, fxc and ShaderMake.
    let (per_line, indent) = [(is_hex, (12, " ")), (is_padded, (6, "   "))]
        .into_iter()
        .find_map(|(is_it, manner)| is_it.then_some(manner))
        .unwrap_or((32, "    "));
    let spelled = |byte: usize| match (is_hex, is_padded) {
        (true, _) => format!(" {byte:#04x},"),
        (false, true) => format!("{byte:4},"),
        (false, false) => format!("{byte},"),
    };
    let (spellings, mut text): ([_; 256], _) = (std::array::from_fn(spelled), Vec::with_capacity(bytes.len() * 7));
    for line in bytes.chunks(per_line) {
        text.extend_from_slice(newline.as_bytes());
        text.extend_from_slice(indent.as_bytes());
        line.iter().for_each(|&byte| text.extend_from_slice(spellings[usize::from(byte)].as_bytes()));
    }
    // The last number has no comma.
    text.pop();
    text.extend_from_slice(newline.as_bytes());
    text
}
