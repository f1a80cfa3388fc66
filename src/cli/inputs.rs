//! From the inputs on the command line to the sources of a run.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use shaderkiln::MAX_SHADER_BYTES;
use shaderkiln::batch::{Error, Sources, path_text, plain_path};

use super::args::Inputs;

impl Inputs {
    /// The sources, and the list files that named some of them. Reads standard input if that is one.
    pub fn sources(self) -> Result<(Sources, Vec<PathBuf>), Error> {
        let Self { paths, include, exclude, base, shard, follow_links } = self;
        let mut sources = Sources { include, exclude, base, shard, follow_links, ..Sources::default() };
        let (mut lists, alone) = (Vec::new(), paths.len() == 1);
        for path in paths {
            if let Some(list) = path.to_str().and_then(|text| text.strip_prefix('@')).map(PathBuf::from) {
                let refused = |error| Error::Refused(format!("cannot read the list {}: {error}", path_text(&list)));
                sources.paths.extend(read_list(&list).map_err(refused)?);
                lists.push(list);
            } else if !is_standard_stream(&path) {
                sources.paths.extend(expand_wildcards(&path).unwrap_or_else(|| vec![path]));
            } else if alone {
                sources.bytes = Some(read_standard_input()?);
            } else {
                return Err(Error::Refused("standard input must be the only input".to_owned()));
            }
        }
        Ok((sources, lists))
    }
}

/// The paths that a `*` or `?` stands for, if there are any. Windows shells leave that to the program.
fn expand_wildcards(path: &Path) -> Option<Vec<PathBuf>> {
    let path = plain_path(path);
    let text = path.to_str().filter(|text| cfg!(windows) && text.contains(['*', '?']))?;
    // A bracket is an ordinary character there.
    let options = glob::MatchOptions { case_sensitive: false, ..glob::MatchOptions::new() };
    let paths = glob::glob_with(&text.replace('[', "[[]"), options).ok()?;
    // A folder that cannot be listed stays among the inputs, and fails by name.
    let paths: Vec<_> = paths.map(|found| found.unwrap_or_else(|error| error.path().to_owned())).collect();
    (!paths.is_empty()).then_some(paths)
}

pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn read_standard_input() -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let source = match io::stdin().take(MAX_SHADER_BYTES as u64 + 1).read_to_end(&mut bytes) {
        Ok(len) if len <= MAX_SHADER_BYTES => return Ok(bytes),
        Ok(_) => io::Error::other(format!("the input is past the size limit of {} MiB", MAX_SHADER_BYTES >> 20)),
        Err(error) => error,
    };
    Err(Error::Io { path: "-".into(), source })
}

/// A file in UTF-8, or in the UTF-16 that Windows PowerShell writes.
pub fn read_text(file: &Path) -> io::Result<String> {
    let bytes = std::fs::read(file)?;
    let text = match bytes.strip_prefix(b"\xff\xfe").map(<[u8]>::as_chunks) {
        Some((units, _)) => String::from_utf16(&Vec::from_iter(units.iter().copied().map(u16::from_le_bytes))).ok(),
        None => String::from_utf8(bytes).ok().filter(|text| !text.contains('\0')),
    };
    text.ok_or_else(|| io::Error::other("it is not text in UTF-8"))
}

/// A path on each line, perhaps in double quotes.
fn read_list(list: &Path) -> io::Result<Vec<PathBuf>> {
    let text = read_text(list)?;
    let lines = text.trim_start_matches('\u{feff}').split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
    Ok(lines
        .map(|line| line.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(line).into())
        .collect())
}
