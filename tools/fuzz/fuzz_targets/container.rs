//! DXIL containers, with all their parts. Each gets a right digest first, so its IR is verified only on the way
//! out. Broken IR may make a pass panic, which the library must catch and lay at the file's door.
#![no_main]

use shaderkiln::Passes;
use shaderkiln_fuzz::{exercise_somehow, signed};

libfuzzer_sys::fuzz_target!(
    // The fuzzer's own hook would abort on a panic that is about to be caught.
    init: drop(std::panic::take_hook()),
    |input: &[u8]| exercise_somehow(&signed(input), Passes::Default)
);
