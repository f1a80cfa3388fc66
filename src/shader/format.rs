//! Knows a shader by its content.

use memchr::memmem;

use super::input::container_in;
use crate::formats::bitcode;
use crate::formats::container::{self, Container, tag};

/// The largest shader that is read, in bytes. A real one is seldom a hundredth of this.
pub const MAX_SHADER_BYTES: usize = 128 << 20;

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// How a file holds its shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Format {
    /// DXIL in a container.
    Dxil,
    /// Shader model 5 or before, in a container.
    Dxbc,
    /// Bare LLVM bitcode.
    Bitcode,
    /// LLVM's text form.
    Text,
}

impl Format {
    /// A lower-case word.
    pub fn name(self) -> &'static str {
        ["dxil", "dxbc", "bitcode", "text"][self as usize]
    }

    /// The format of a whole file. It has none if it is no shader, or a damaged container.
    pub fn of(file: &[u8]) -> Option<Self> {
        if file.starts_with(container::MAGIC) {
            Self::of_container(&Container::parse(file).ok()?)
        } else {
            Self::of_bare(file)
        }
    }

    /// The format of a container. One without code, such as a root signature, has none.
    pub(super) fn of_container(container: &Container<'_>) -> Option<Self> {
        let has = |tag| container.find(tag).is_some();
        if has(tag::PROGRAM) { Some(Self::Dxil) } else { tag::TOKENS.into_iter().any(has).then_some(Self::Dxbc) }
    }

    /// The format of a file that is no container.
    pub(super) fn of_bare(bytes: &[u8]) -> Option<Self> {
        if bytes.starts_with(&bitcode::MAGIC) || bytes.starts_with(&bitcode::WRAPPER_MAGIC) {
            Some(Self::Bitcode)
        } else {
            is_llvm_text(bytes).then_some(Self::Text)
        }
    }
}

/// Whether a file that starts with these bytes may be a shader. If not, it need not be read any further.
pub fn may_be_shader(start: &[u8]) -> bool {
    start.starts_with(container::MAGIC)
        || Format::of_bare(start).is_some()
        || first_statement(start).is_none()
        || is_wide_text(start)
}

/// Whether a file that is no shader holds a shader's debug info and sources: a PDB, of which the start will do, or the
/// container that older compilers write in its place.
pub fn is_pdb(start: &[u8]) -> bool {
    let holds_debug_info = |container: Container<'_>| container.parts().any(|part| tag::DEBUG.contains(&part.tag));
    start.starts_with(container::PDB_MAGIC) || container_in(start).is_some_and(holds_debug_info)
}

/// Whether this is LLVM's text in UTF-16, as Windows PowerShell saves what it redirects.
pub(super) fn is_wide_text(bytes: &[u8]) -> bool {
    let low_byte = match bytes {
        [0xff, 0xfe, ..] => 2,
        [0xfe, 0xff, _, ..] => 3,
        _ => return false,
    };
    is_llvm_text(&bytes[low_byte..].iter().copied().step_by(2).take(1 << 16).collect::<Vec<_>>())
}

/// Whether the first statement is one that a module can open with.
fn is_llvm_text(bytes: &[u8]) -> bool {
    let Some(line) = first_statement(bytes) else { return false };
    let has = |text: &str| memmem::find(line, text.as_bytes()).is_some();
    let mut words = line.split(|&byte| byte.is_ascii_whitespace() || byte == b'=').filter(|word| !word.is_empty());
    match (words.next().unwrap_or_default(), words.next().unwrap_or_default()) {
        (b"target", b"datalayout" | b"triple") | (b"module", b"asm") | (b"attributes", [b'#', ..]) => true,
        (b"source_filename", [b'"', ..]) => true,
        (b"define" | b"declare", _) => has("@") && has("("),
        ([b'%', ..], _) => has("= type "),
        ([b'@', ..], _) => has("=") && (has("global ") || has("constant ") || has("alias ")),
        ([b'$', ..], _) => has("= comdat "),
        ([b'!', ..], _) => has("= !") || has("= distinct !"),
        _ => false,
    }
}

/// The first line that is neither blank nor a comment.
fn first_statement(bytes: &[u8]) -> Option<&[u8]> {
    const LONGEST: usize = 4096;
    let mut rest = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes).trim_ascii_start();
    while rest.first()? == &b';' {
        rest = rest[memchr::memchr(b'\n', rest)?..].trim_ascii_start();
    }
    let rest = &rest[..rest.len().min(LONGEST)];
    Some(&rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_known_by_its_first_statement() {
        for text in [
            "\u{feff}; A listing\r\n;\r\n\r\ntarget datalayout = \"e\"\r\n",
            "define void @main() {",
            "%dx.types.Handle = type { i8* }",
            "@g = internal global i32 0",
            "source_filename = \"a.cl\"",
        ] {
            assert_eq!(Format::of_bare(text.as_bytes()), Some(Format::Text), "{text}");
        }
        for text in ["", "; settings\n[Core]\n", "@echo off", "define the terms", "%PDF-1.7", "target: all"] {
            assert_eq!(Format::of_bare(text.as_bytes()), None, "{text}");
        }
    }

    #[test]
    fn a_start_that_is_all_comment_may_still_be_a_shader() {
        assert!(may_be_shader(b"; one\n; two"));
        assert!(!may_be_shader(b"; one\nPK"));
    }
}
