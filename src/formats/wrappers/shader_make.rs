//! ShaderMake's blob of permutations, which Donut, NRD and RTXDI load.
//!
//! After `NVSP`, each permutation is the length of its key and that of its shader, in 32 bits each, then the key and
//! the shader. The key is its defines, as in `A=1 B=0`. Nothing is aligned. A shader of no bytes ends the list.

use super::{Contents, Fields, Wrapper};
use crate::Result;

const MAGIC: &[u8] = b"NVSP";

pub struct Blob;

impl Wrapper for Blob {
    fn name(&self) -> &'static str {
        "ShaderMake blob"
    }

    /// No key is 16 MiB long, so the top byte of the first length tells a blob from text that starts alike.
    fn may_start(&self, start: &[u8]) -> bool {
        start.starts_with(MAGIC) && start.get(MAGIC.len() + 3).is_none_or(|&byte| byte == 0)
    }

    fn open<'a>(&self, file: &'a [u8]) -> Result<Option<Contents<'a>>> {
        if !self.may_start(file) {
            return Ok(None);
        }
        let (mut fields, mut contents) = (Fields { file, at: MAGIC.len(), kind: self.name() }, Contents::default());
        while fields.at < file.len() {
            let (key_len, length_at, len) = (fields.number(4)?, fields.at, fields.number(4)?);
            if len == 0 {
                break;
            }
            let key = fields.bytes(key_len)?;
            contents.entries.push(fields.entry(key, len, length_at)?);
        }
        Ok(Some(contents))
    }
}
