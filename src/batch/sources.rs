//! Which files a run takes.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use super::paths::path_under;
use super::{Error, fingerprint, path_text};
use crate::shader::NonExhaustive;

/// Which files a run takes. End a literal with `..Sources::default()`.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    /// Files and folders.
    pub paths: Vec<PathBuf>,
    /// An input that is no file. It is named `-`.
    pub bytes: Option<Vec<u8>>,
    /// Names are paths from this folder. Without it they are paths from each folder, and a file's own name.
    pub base: Option<PathBuf>,
    /// If there are any, only files that match one are taken.
    pub include: Vec<Glob>,
    /// Files and folders that match one are left out.
    pub exclude: Vec<Glob>,
    /// Takes only a share of the files.
    pub shard: Option<Shard>,
    /// Follows links that lead out of their input folder. Without this, each is a failure.
    pub follow_links: bool,
    #[doc(hidden)]
    pub non_exhaustive: NonExhaustive,
}

impl Sources {
    /// All that is in these files and folders.
    pub fn new(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { paths: paths.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    pub(super) fn takes_everything(&self) -> bool {
        self.include.is_empty() && self.exclude.is_empty() && self.shard.is_none()
    }

    pub(super) fn excludes(&self, name: &Path) -> bool {
        self.exclude.iter().any(|glob| glob.matches(name))
    }

    pub(super) fn takes(&self, name: &Path) -> bool {
        (self.include.is_empty() || self.include.iter().any(|glob| glob.matches(name)))
            && self.shard.is_none_or(|shard| shard.holds(name))
    }

    /// The name of one of `paths`: where it, or what is in it, goes under an output folder.
    pub(super) fn name_of(&self, path: &Path, is_folder: bool) -> Result<PathBuf, Error> {
        let Some(base) = &self.base else {
            return Ok(path.file_name().filter(|_| !is_folder).unwrap_or_default().into());
        };
        let absolute = |path| std::path::absolute(path).map_err(Error::at(path));
        match path_under(&absolute(path)?, &absolute(base)?) {
            Some(name) if !name.iter().any(|part| part == "..") => Ok(name),
            _ => Err(Error::Refused(format!("{} is not under the base folder {}", path_text(path), path_text(base)))),
        }
    }
}

/// A pattern for names. With a `/` it is matched against the whole name, and without against each part of it.
/// On Windows, `\` is the same as `/`.
#[derive(Clone, Debug)]
pub struct Glob {
    pattern: glob::Pattern,
    whole: bool,
}

impl FromStr for Glob {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.replace(std::path::MAIN_SEPARATOR, "/");
        let text = text.trim_end_matches('/');
        let pattern = text.trim_start_matches("./").parse::<glob::Pattern>().map_err(|error| error.msg)?;
        Ok(Self { pattern, whole: text.contains('/') })
    }
}

impl Glob {
    /// Whether the pattern fits the name, or a folder that it lies in.
    fn matches(&self, name: &Path) -> bool {
        let options = glob::MatchOptions { require_literal_separator: true, ..glob::MatchOptions::new() };
        name.ancestors()
            .filter_map(|path| path.file_name().map(|last| if self.whole { path.as_os_str() } else { last }))
            .any(|text| self.pattern.matches_with(&text.to_string_lossy(), options))
    }
}

/// One of several shares of the files. A file's share follows from its name alone, the same on every system.
///
/// Parses from `I/N`. Shard `N/N` is shard `0/N`, so a farm may count from 0 or from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: u32,
    count: u32,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once('/').map(|(index, count)| (index.parse::<u32>(), count.parse())) {
            Some((Ok(index), Ok(count @ 1..))) if index <= count => Ok(Self { index: index % count, count }),
            _ => Err("a shard is I/N, with I from 1 to N, such as 3/8"),
        }
    }
}

impl Shard {
    fn holds(self, name: &Path) -> bool {
        // Without the extension, so that files which could land on one output meet in one run, and are refused.
        let stem = name.with_extension("");
        let parts: Vec<_> = stem.iter().map(|part| part.as_encoded_bytes()).collect();
        fingerprint(&parts.join(&b'/')) % u128::from(self.count) == u128::from(self.index)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_glob_with_a_slash_is_anchored_and_one_without_is_not() {
        let matches = |glob: &str, name: &str| glob.parse::<Glob>().unwrap().matches(Path::new(name));
        assert!(matches("*.dxil", "a/b/c.dxil") && !matches("*.dxil", "a/c.dxil.txt"));
        assert!(matches("a/*.dxil", "a/c.dxil") && !matches("a/*.dxil", "a/b/c.dxil"));
        assert!(matches("**/b/*", "a/b/c.dxil") && matches("**/*.dxil", "c.dxil"));
        assert!(matches("b/", "a/b/c.dxil") && !matches("./b", "a/b/c.dxil"));
    }

    #[test]
    fn each_name_is_in_one_shard_however_they_are_counted() {
        for indices in [0..5, 1..6] {
            let shards: Vec<Shard> = indices.map(|index| format!("{index}/5").parse().unwrap()).collect();
            for file in 0..100 {
                let name = PathBuf::from(format!("level/{file}.dxil"));
                assert_eq!(shards.iter().filter(|shard| shard.holds(&name)).count(), 1);
                assert!(shards.iter().all(|shard| shard.holds(&name) == shard.holds(&name.with_extension("dxbc"))));
            }
        }
        assert!(["6/5", "0/0", "1", "a/b"].iter().all(|text| text.parse::<Shard>().is_err()));
    }
}
