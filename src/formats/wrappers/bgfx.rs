//! The `.bin` file that bgfx's `shaderc` writes: one shader, between a table of uniforms and one of attributes.
//!
//! The hashes at its head are of the names of the inputs and outputs, so they stay true when the code changes.

use super::{Contents, Entry, Fields, Wrapper};
use crate::formats::container;
use crate::{Error, Place, Result};

/// The newest version whose layout is known.
const NEWEST: u8 = 11;

pub struct Binary;

/// The version, if it is one that bgfx still loads.
fn version(start: &[u8]) -> Option<u8> {
    match *start {
        // Text can start like this, but holds no zero byte.
        [_, _, _, b'\t' | b'\n', ..] if !start.iter().take(64).any(|&byte| byte == 0) => None,
        [b'V' | b'F', b'S', b'H', version @ 5..=NEWEST, ..] | [b'C', b'S', b'H', version @ 3..=NEWEST, ..] => {
            Some(version)
        }
        _ => None,
    }
}

impl Wrapper for Binary {
    fn name(&self) -> &'static str {
        "bgfx shader"
    }

    fn may_start(&self, start: &[u8]) -> bool {
        version(start).is_some()
    }

    fn open<'a>(&self, file: &'a [u8]) -> Result<Option<Contents<'a>>> {
        let Some(version) = version(file) else { return Ok(None) };
        let since = |first, bytes| if version >= first { bytes } else { 0 };
        let mut fields = Fields { file, at: 4, kind: self.name() };
        // The hash of the inputs, and that of the outputs.
        fields.bytes(4 + since(6, 4))?;
        for _uniform in 0..fields.number(2)? {
            // The name; type, count, first register and registers; a texture's component and dimension; its format.
            let name_len = fields.number(1)?;
            fields.bytes(name_len + 6 + since(8, 2) + since(10, 2))?;
        }
        // Nothing names the API. A compute shader for Metal has the size of its thread group here, in six bytes.
        let is_source = |entry: &Entry<'_>| !entry.bytes.is_empty() && !entry.bytes.contains(&0);
        let for_metal = |error| match file[0] {
            b'C' => code(Fields { at: file.len().min(fields.at + 6), ..fields }).ok().filter(is_source).ok_or(error),
            _ => Err(error),
        };
        Ok(Some(Contents { entries: vec![code(fields).or_else(for_metal)?], ..Contents::default() }))
    }
}

fn code(mut fields: Fields<'_>) -> Result<Entry<'_>> {
    let (length_at, len) = (fields.at, fields.number(4)?);
    let entry = fields.entry(b"", len, length_at)?;
    if fields.number(1)? != 0 {
        return Err(Error::damaged("the bgfx shader does not end where its length says").at(Place::Byte(length_at)));
    }
    if entry.bytes.starts_with(container::MAGIC) {
        // The attributes, and the size of the constant buffer.
        let attributes = fields.number(1)?;
        fields.bytes(2 * attributes + 2)?;
    }
    Ok(entry)
}
