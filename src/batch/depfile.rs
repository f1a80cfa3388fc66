//! The depfile: what a run read, as a rule that Make and Ninja both take.

use std::path::{Path, PathBuf};

use super::output::publish_one;
use super::walk::{Entry, Walk};
use super::{Error, Sources};

/// Stands for the inputs whose names a depfile cannot hold. It never exists, so the step always runs.
const UNSPELLABLE: &str = ".shaderkiln-an-input-has-a-name-that-no-depfile-can-hold";

/// Writes a rule by which `target` depends on the sources and on `others`. Folders are among the dependencies, so
/// that a new file is noticed.
pub fn write_depfile(path: &Path, target: &Path, sources: &Sources, others: &[PathBuf]) -> Result<(), Error> {
    let Some(target) = spell(target).filter(|target| !target.contains('%')) else {
        return Err(Error::Refused(format!("a depfile cannot hold the name {target:?}; give --depfile-target")));
    };
    publish_one(path, &mut |out| {
        let inputs = Walk::new(sources).filter(|found| matches!(found.entry, Entry::File | Entry::Folder));
        let mut all_spelled = true;
        write!(out, "{target}:")?;
        for path in others.iter().cloned().chain(inputs.map(|found| found.path)) {
            match spell(&path) {
                Some(name) => write!(out, " \\\n  {name}")?,
                None => all_spelled = false,
            }
        }
        if all_spelled { writeln!(out) } else { writeln!(out, " \\\n  {UNSPELLABLE}\n{UNSPELLABLE}:") }
    })
    .map_err(Error::at(path))
}

/// A path as both tools read it, if there is such a spelling. Make would run what follows a `;`, for one.
fn spell(path: &Path) -> Option<String> {
    let text = path.to_str().filter(|text| !text.starts_with('~') && !text.ends_with([')', ' ', ':']))?;
    let mut spelled = String::with_capacity(text.len());
    for (index, character) in text.char_indices() {
        match character {
            '\\' if cfg!(windows) => spelled.push('/'),
            ':' if cfg!(windows) && index == 1 => spelled.push(':'),
            ' ' | '#' | ':' => spelled.extend(['\\', character]),
            '$' => spelled.push_str("$$"),
            _ if character.is_ascii_alphanumeric() || "+,-./_~(){}%@!".contains(character) => spelled.push(character),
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
        for name in ["a;touch b", "a\nb", "a=b", "a|b", "*.dxil", "lib(member)", "`a`"] {
            assert_eq!(spell(Path::new(name)), None, "{name:?}");
        }
    }
}
