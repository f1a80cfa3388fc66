//! Tests that are small text files under `corpora/`. `SHADERKILN_BLESS=1` rewrites their expected output.
//!
//! `SHADERKILN_CASE=text` runs only the files whose path holds that text.

mod editing;
mod formats;
mod passes;

use std::path::{Path, PathBuf};

use shaderkiln::{Emit, Optimizer, Options, Passes};

/// What is wrong with a case.
type Checked<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// Runs `check` on the path and text of each `.ll` file under `corpora/folder`, and reports all that fail.
fn for_each_case(folder: &str, check: impl Fn(&Path, &str) -> Checked) {
    let (root, filter) = (Path::new(env!("CARGO_MANIFEST_DIR")), std::env::var("SHADERKILN_CASE").unwrap_or_default());
    let pattern = format!("{}/corpora/{folder}/**/*.ll", glob::Pattern::escape(&root.to_string_lossy()));
    let cases: Vec<PathBuf> = glob::glob(&pattern).unwrap().map(Result::unwrap).collect();
    assert!(!cases.is_empty(), "no case under corpora/{folder}");
    let failures = cases.iter().filter(|path| path.to_string_lossy().contains(&filter)).filter_map(|path| {
        let text = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
        check(path, &text).err().map(|fault| format!("{}: {fault}", path.strip_prefix(root).unwrap().display()))
    });
    let failures: Vec<_> = failures.collect();
    assert!(failures.is_empty(), "{} cases fail:\n\n{}", failures.len(), failures.join("\n\n"));
}

fn is_blessing() -> bool {
    std::env::var_os("SHADERKILN_BLESS").is_some()
}

fn convert(input: &[u8], passes: Passes, emit: Emit) -> shaderkiln::Result<Vec<u8>> {
    Ok(Optimizer::new().optimize(input, &Options { passes, emit, ..Options::default() })?.bytes.to_vec())
}

/// The text of `input` as shaderkiln prints it.
fn listing(input: &[u8]) -> shaderkiln::Result<String> {
    Optimizer::new().disassemble(input)
}

/// Fails with the first line that differs.
fn require_same(expected: &str, actual: &str) -> Checked {
    let lines = |text| str::lines(text).chain(["(the end)"]);
    match lines(expected).zip(lines(actual)).find(|(expected, actual)| expected != actual) {
        Some((expected, found)) => Err(format!("expected: {expected}\n   found: {found}\nin:\n{actual}").into()),
        None => Ok(()),
    }
}
