//! Comparing and spelling paths, on systems that have several spellings for one.

use std::borrow::Cow;
use std::io;
use std::path::{Component, Path, PathBuf, Prefix};

use super::fingerprint;

/// Whether file names are, as a rule, the same in upper and lower case.
pub(super) const IGNORES_CASE: bool = cfg!(any(windows, target_os = "macos"));

/// A path as text. Bytes that are not UTF-8 are spelled `\xNN`, so that such names stay apart.
pub fn path_text(path: &Path) -> String {
    let path = plain_path(path);
    let chunks = path.as_os_str().as_encoded_bytes().utf8_chunks();
    chunks.map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
}

/// A path without the `\\?\` that Windows allows before it, which few other programs understand.
pub fn plain_path(path: &Path) -> Cow<'_, Path> {
    match (prefix_of(path), path.to_str()) {
        (Some(Prefix::VerbatimDisk(_)), Some(text)) => Path::new(&text[r"\\?\".len()..]).into(),
        (Some(Prefix::VerbatimUNC(..)), Some(text)) => PathBuf::from(format!(r"\{}", &text[r"\\?\UNC".len()..])).into(),
        _ => path.into(),
    }
}

fn prefix_of(path: &Path) -> Option<Prefix<'_>> {
    match path.components().next()? {
        Component::Prefix(prefix) => Some(prefix.kind()),
        _ => None,
    }
}

/// Whether a path names a device or a pipe, such as `/dev/null` or `NUL`. That is written to, never replaced.
pub fn is_device(path: &Path) -> bool {
    // Windows gives no metadata for a device, but spells its absolute path `\\.\NUL`.
    let names_device = |path: PathBuf| matches!(prefix_of(&path), Some(Prefix::DeviceNS(name)) if name.len() != 2);
    cfg!(windows) && std::path::absolute(path).is_ok_and(names_device)
        || path.metadata().is_ok_and(|existing| !existing.is_file() && !existing.is_dir())
}

/// Where a path leads, without links or `..`. It need not exist.
pub(super) fn resolve(path: &Path) -> io::Result<PathBuf> {
    let absolute = std::path::absolute(path)?;
    let existing = |ancestor: &Path| Some((ancestor.canonicalize().ok()?, absolute.strip_prefix(ancestor).ok()?));
    let (mut resolved, rest) = absolute.ancestors().find_map(existing).unwrap_or((PathBuf::new(), &absolute));
    let mut went_up = false;
    for component in rest.components() {
        match component {
            Component::ParentDir => went_up |= resolved.pop(),
            _ => resolved.push(component),
        }
    }
    // That may have led back to what exists. It holds no `..` now, so this goes no deeper.
    if went_up { resolve(&resolved) } else { Ok(resolved) }
}

/// A hash that is equal for the spellings of one path, links aside.
pub(super) fn path_key(path: &Path) -> u128 {
    if IGNORES_CASE {
        fingerprint(path_text(path).to_lowercase().replace('\\', "/").as_bytes())
    } else {
        fingerprint(path.as_os_str().as_encoded_bytes())
    }
}

/// The rest of `path` after `folder`, if it starts with some spelling of that. Both are absolute.
pub(super) fn path_under(path: &Path, folder: &Path) -> Option<PathBuf> {
    if !IGNORES_CASE {
        return path.strip_prefix(folder).ok().map(Path::to_owned);
    }
    let (path, folder) = (plain_path(path), plain_path(folder));
    let mut rest = path.components();
    let key = |component: Component<'_>| path_key(component.as_ref());
    folder.components().all(|component| rest.next().map(key) == Some(key(component))).then(|| rest.collect())
}

/// Whether two paths lead to one file, which need not exist.
pub(super) fn is_same_file(one: &Path, other: &Path) -> bool {
    matches!((resolve(one), resolve(other)), (Ok(one), Ok(other)) if path_key(&one) == path_key(&other))
}

#[cfg(all(test, windows))]
mod tests {
    use super::*;

    #[test]
    fn windows_spellings_of_one_path_agree() {
        assert_eq!(path_text(Path::new(r"\\?\C:\in\a")), r"C:\in\a");
        assert_eq!(path_text(Path::new(r"\\?\UNC\host\share\a")), r"\\host\share\a");
        assert_eq!(path_under(Path::new(r"\\?\c:\IN\Sub\a"), Path::new("C:/in")), Some(r"Sub\a".into()));
        assert_eq!(path_under(Path::new(r"C:\inner\a"), Path::new(r"C:\in")), None);
        assert!(is_device(Path::new("nul")) && !is_device(Path::new("null")) && !is_device(Path::new(r"\\.\C:\a")));
    }
}
