//! Any file at all must go into an archive, and come back.
#![no_main]

use shaderkiln::pack::{Archive, write};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let packed = write::pack_bytes(&[("file", input)], &[]).unwrap();
    let archive = Archive::open(&packed.bytes).unwrap();
    assert!(archive.decoder().to_vec(archive.find("file").unwrap()).unwrap() == input);
});
