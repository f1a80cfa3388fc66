//! LLVM's text form, in both dialects.
#![no_main]

use shaderkiln::Passes;
use shaderkiln_fuzz::exercise_somehow;

libfuzzer_sys::fuzz_target!(|input: &[u8]| exercise_somehow(input, Passes::Default));
