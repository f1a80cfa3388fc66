//! DXIL containers, with all their parts. Each gets a right digest first.
#![no_main]

use shaderkiln::Passes;
use shaderkiln_fuzz::{exercise_somehow, signed};

libfuzzer_sys::fuzz_target!(|input: &[u8]| exercise_somehow(&signed(input), Passes::Default));
