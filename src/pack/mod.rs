//! Archives: a whole shader cache in one file, with random access and small patches.
//!
//! `shaderkiln pack` writes them. A game opens one from memory, finds a shader by name or by digest, and decodes it
//! into a buffer of its own, on any thread. The feature `reader` gives that alone: it starts no threads and opens no
//! files. `docs/archive-format.md` has the format.
//!
//! ```
//! use shaderkiln::pack::Archive;
//!
//! let bytes = include_bytes!("../../corpora/archives/version-1.kiln");
//! let archive = Archive::open(bytes)?;
//! let entry = archive.find("dxil/blur.dxil").expect("the archive has that shader");
//! let mut shader = vec![0; entry.size()];
//! archive.decoder().decode(entry, &mut shader)?;
//! assert!(shader.starts_with(b"DXBC"));
//! # Ok::<(), shaderkiln::pack::Error>(())
//! ```

// A front end in `write` turns each shader into rows of `template`s. `table` stores the templates once for many files,
// and `rows` stores each file mostly as copies from others, both through `coding`. `emit` turns rows into bytes again.
// `volume` and `index` say where all that lies in an archive.
mod archive;
pub mod capi;
mod catalog;
mod coding;
mod deflate;
mod emit;
mod error;
mod index;
mod rows;
mod sort;
mod table;
mod template;
#[cfg(all(test, feature = "batch"))]
mod tests;
mod volume;
#[cfg(feature = "batch")]
pub mod write;

pub use archive::{Archive, Decoder, Entry};
pub use error::{Error, Result};
pub use index::{MAGIC, MAX_FILE_BYTES};
