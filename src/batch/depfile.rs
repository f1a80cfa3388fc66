//! The depfile: what a run read, as a rule that Make and Ninja both take.

use std::path::{Path, PathBuf};

use super::output::publish_one;
use super::walk::{Entry, Walk};
use super::{Error, Sources, path_text, plain_path};

/// Stands for the inputs whose names a depfile cannot hold. It never exists, so the step always runs.
const UNSPELLABLE: &str = ".shaderkiln-an-input-has-a-name-that-no-depfile-can-hold";

/// Writes a rule by which `target` depends on the sources and on `others`. Folders are among the dependencies, so
/// that a new file is noticed. Each dependency also gets an empty rule, so that if it is missing the step runs, where
/// Make would otherwise stop.
pub fn write_depfile(path: &Path, target: &Path, sources: &Sources, others: &[PathBuf]) -> Result<(), Error> {
    let Some(target) = spell(target) else {
        let name = path_text(target);
        return Err(Error::Refused(format!("a depfile cannot hold the name {name}; give --depfile-target")));
    };
    let inputs = Walk::new(sources).filter(|found| matches!(found.entry, Entry::File | Entry::Folder));
    let paths = others.iter().cloned().chain(inputs.map(|found| found.path));
    let mut names: Vec<_> = paths.map(|path| spell(&path).unwrap_or_else(|| UNSPELLABLE.to_owned())).collect();
    names.sort_unstable();
    names.dedup();
    publish_one(path, &mut |out| {
        write!(out, "{target}:")?;
        names.iter().try_for_each(|name| write!(out, " \\\n  {name}"))?;
        writeln!(out)?;
        names.iter().try_for_each(|name| writeln!(out, "{name}:"))
    })
    .map_err(Error::at(path))
}

/// Whether a file that starts with these bytes is a depfile for `target`.
pub(super) fn is_rule_for(target: &Path, start: &[u8]) -> bool {
    spell(target).is_some_and(|target| start.starts_with(format!("{target}: \\\n  ").as_bytes()))
}

/// A path as both tools read it, if there is such a spelling. Make would run what follows a `;`, for one.
fn spell(path: &Path) -> Option<String> {
    let path = plain_path(path);
    let text = path.to_str().filter(|text| !text.starts_with('~') && !text.ends_with([')', ' ', ':']))?;
    let mut spelled = String::with_capacity(text.len());
    for (index, character) in text.char_indices() {
        match character {
            '\\' if cfg!(windows) => spelled.push('/'),
            ':' if cfg!(windows) && index == 1 => spelled.push(':'),
            ' ' | '#' | ':' => spelled.extend(['\\', character]),
            '$' => spelled.push_str("$$"),
            _ if character.is_ascii_alphanumeric() || "+,-./_~(){}@!".contains(character) => spelled.push(character),
            _ if !character.is_ascii() => spelled.push(character),
            _ => return None,
        }
    }
    Some(spelled)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_escaped_or_left_out() {
        assert_eq!(spell(Path::new("a b/#1 $x:é.dxil")).unwrap(), r"a\ b/\#1\ $$x\:é.dxil");
        for name in ["a;touch b", "a\nb", "a=b", "a%b", "a|b", "*.dxil", "lib(member)", "`a`"] {
            assert_eq!(spell(Path::new(name)), None, "{name:?}");
        }
    }
}
