//! Bitcode of LLVM 15 and later, through the default pipeline or the passes for SPIR-V.
#![no_main]

use shaderkiln_fuzz::{exercise_somehow, some_passes};

libfuzzer_sys::fuzz_target!(|input: &[u8]| exercise_somehow(input, some_passes(input)));
