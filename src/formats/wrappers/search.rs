//! Finds containers in a file of unknown layout.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use crate::formats::container::{self, Container, Signature, tag};

static MAGIC: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new(container::MAGIC));

/// The bytes of a container's magic number, digest and version.
pub const HEADER_START: usize = 24;

/// Whether the first [`HEADER_START`] bytes of a container may stand in this piece of a file.
pub fn may_hold_container(piece: &[u8]) -> bool {
    MAGIC.find_iter(piece).any(|at| piece.get(at + HEADER_START - 4..at + HEADER_START) == Some(&[1, 0, 0, 0]))
}

/// The containers with code in `file`, each with its offset, in order. No two overlap.
///
/// One counts if its header and its table of parts are sound, and its digest is right or one of the markers for none.
/// That rules out a header that compression has left readable.
pub fn find_containers(file: &[u8]) -> impl Iterator<Item = (usize, Container<'_>)> {
    let (mut next, mut hashed_in_vain) = (0, 0);
    std::iter::from_fn(move || {
        loop {
            let start = next + MAGIC.find(&file[next..])?;
            next = start + container::MAGIC.len();
            let Some(container) = Container::parse(&file[start..]).ok().filter(has_code) else { continue };
            let len = container.bytes().len();
            if container.signature() != Signature::Wrong {
                next = start + len;
                return Some((start, Container::parse(container.bytes()).expect("it has been parsed")));
            }
            // A false header may cover true ones, so the search goes on within it, as long as that stays linear.
            hashed_in_vain += len;
            if hashed_in_vain / 4 > file.len() {
                next = start + len;
            }
        }
    })
}

/// An effect or a DXBC library has none itself, but holds containers that do.
fn has_code(container: &Container<'_>) -> bool {
    container.parts().any(|part| part.tag == tag::PROGRAM || tag::TOKENS.contains(&part.tag))
}
