//! Generated programs through random lists of passes, against the interpreter.
#![no_main]

use shaderkiln::arena::Arena;
use shaderkiln::synth::{Recipe, Trial};

libfuzzer_sys::fuzz_target!(|seeds: (u64, u64)| {
    let arena = Arena::default();
    if let Err(case) = Trial::random(seeds.1).run(&Recipe::random(seeds.0).module(&arena)) {
        panic!("{case}");
    }
});
