//! Seeded compute shaders that are dense in control flow.
//!
//! A program computes on integers only. Each of its 16 threads has 64 words of the buffer at `u0` to itself: 32 that
//! it loads and stores at will, and three that its variables start from and end in. Every loop ends within four trips.

mod dxbc;
mod hlsl;
mod interpret;
mod program;

use std::fs;
use std::path::Path;

use anyhow::Result;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Kind {
    /// HLSL, for `dxc -T cs_6_0`.
    Hlsl,
    /// The same, with WaveActiveSum.
    Wave,
    /// Unsigned DXBC of shader model 5.0, in the shapes that FXC writes.
    Dxbc,
}

const THREADS: u32 = 16;
const WORDS_PER_THREAD: u32 = 64;
/// The words that a thread loads and stores at will. Those of its variables follow.
const SCRATCH_WORDS: u32 = 32;
const VARIABLES: u32 = 3;

/// Writes the program that `seed` names, and the buffers that it must leave as `SEED.expected`.
pub fn write(kind: Kind, seed: u64, returns: u32, folder: &Path) -> Result<()> {
    let program = program::random(seed, kind == Kind::Wave, returns);
    let path = folder.join(format!("{seed:06}"));
    match kind {
        Kind::Hlsl | Kind::Wave => fs::write(path.with_extension("hlsl"), hlsl::source(&program))?,
        Kind::Dxbc => fs::write(path.with_extension("dxbc"), bytemuck::cast_slice(&dxbc::container(&program)))?,
    }
    // What a wave operation gives depends on the driver's wave size.
    if kind != Kind::Wave {
        fs::write(path.with_extension("expected"), bytemuck::cast_slice(&interpret::buffers(&program)))?;
    }
    Ok(())
}
