//! Bare LLVM 3.7 bitcode.
#![no_main]

use shaderkiln_fuzz::{exercise_somehow, some_passes};

libfuzzer_sys::fuzz_target!(|input: &[u8]| exercise_somehow(input, some_passes(input)));
