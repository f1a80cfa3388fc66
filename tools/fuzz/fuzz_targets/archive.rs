//! Archives and patches. Each gets a checksum that fits, so that the reader goes on to what is behind it.
#![no_main]

use shaderkiln::pack::Archive;
use twox_hash::XxHash3_128;

const BASE: &[u8] = include_bytes!("../../../corpora/archives/version-1.kiln");
const CHECKSUM_AT: usize = 12;
/// More files, or larger ones, would only make the runs slow.
const MAX_ENTRIES: usize = 64;
const MAX_BYTES: usize = 1 << 20;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut bytes = input.to_vec();
    if let Some((own, covered)) = bytes.get_mut(CHECKSUM_AT..).and_then(<[u8]>::split_first_chunk_mut) {
        *own = XxHash3_128::oneshot(covered).to_be_bytes();
    }
    let Ok(archive) = Archive::open(&bytes).or_else(|_| Archive::with_patches(BASE, &[&bytes])) else { return };
    let mut decoder = archive.decoder();
    for entry in archive.entries().take(MAX_ENTRIES).filter(|entry| entry.size() <= MAX_BYTES) {
        assert!(!entry.name().split(|&byte| byte == b'/').any(|part| part == b".."));
        assert_eq!(archive.find(entry.name()).map(|found| found.position()), Some(entry.position()));
        assert!(entry.digest().is_none_or(|digest| archive.find_digest(digest).is_some()));
        let _ = decoder.to_vec(entry);
    }
});
