//! Says whether the optimizer is built. Fingerprints the sources, so that one build never takes another's results from
//! a shared cache.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{fs, io};

fn main() -> io::Result<()> {
    let has_feature = |name| std::env::var_os(format!("CARGO_FEATURE_{name}")).is_some();
    println!("cargo::rustc-check-cfg=cfg(optimizer)");
    if has_feature("OPTIMIZER") || !has_feature("READER") {
        println!("cargo::rustc-cfg=optimizer");
    }
    let mut hasher = DefaultHasher::new();
    fingerprint(Path::new("src"), &mut hasher)?;
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rustc-env=SHADERKILN_SOURCES={:016x}", hasher.finish());
    Ok(())
}

fn fingerprint(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_file() {
        fs::read(path)?.hash(hasher);
        return Ok(());
    }
    let mut entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    entries.sort();
    entries.iter().try_for_each(|entry| fingerprint(entry, hasher))
}
