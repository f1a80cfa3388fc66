//! The general compressor, for the index and for whatever is no shader.

use miniz_oxide::inflate::TINFLStatus;
use miniz_oxide::inflate::core::inflate_flags::TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF;
use miniz_oxide::inflate::core::{DecompressorOxide, decompress};

use super::error::{Result, ensure};

/// No stream inflates to more than this many times its size.
pub const MAX_RATIO: usize = 1032;

/// Takes one stream from the front of `input`, inflates it into `out`, and gives its size there.
pub fn inflate(input: &mut &[u8], out: &mut [u8]) -> Result<usize> {
    let mut state = Box::<DecompressorOxide>::default();
    let (status, taken, written) = decompress(&mut state, input, out, 0, TINFL_FLAG_USING_NON_WRAPPING_OUTPUT_BUF);
    *input = &input[taken..];
    ensure(status == TINFLStatus::Done).map(|()| written)
}

#[cfg(feature = "batch")]
pub fn deflate(bytes: &[u8]) -> Vec<u8> {
    miniz_oxide::deflate::compress_to_vec(bytes, 8)
}
