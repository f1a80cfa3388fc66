//! What a cache holds, and where its bytes go.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Record, Status};
use crate::{Info, Strip};

/// Part tags come from the files, so a folder of junk could hold any number. Past this many they share a row.
const MAX_KINDS: usize = 64;

/// What a cache holds, and where its bytes go.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Census {
    /// The shaders that could be read. One inside another file counts as a file.
    pub shaders: Share,
    /// Those of them that repeat another, byte for byte.
    pub duplicates: Share,
    /// Files that are no shaders, hold none, and are of no known kind.
    pub other_files: Share,
    /// Files that are damaged or could not be read.
    pub failed: Share,
    /// The shaders' instructions.
    pub instructions: u64,
    /// The shaders' casts that keep every bit.
    pub casts: u64,
    /// Wrappers and other files that hold shaders, and compilers' other outputs, by kind.
    pub kinds: BTreeMap<String, Share>,
    /// By format.
    pub formats: BTreeMap<String, Share>,
    /// By stage.
    pub stages: BTreeMap<String, Share>,
    /// By shader model.
    pub models: BTreeMap<String, Share>,
    /// By what the container's digest says.
    pub signatures: BTreeMap<String, Share>,
    /// The containers' parts, by tag.
    pub parts: BTreeMap<String, Share>,
    /// What each choice of `--strip` would save.
    pub strippable: BTreeMap<String, Share>,
}

/// Some files, or a part of each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Share {
    /// How many files.
    pub files: u64,
    /// Their bytes.
    pub bytes: u64,
}

impl Share {
    pub(super) fn add(&mut self, bytes: u64) {
        self.files += 1;
        self.bytes += bytes;
    }
}

impl Census {
    /// Counts all but whether the file is a duplicate, and what it holds if it is no shader itself.
    pub(super) fn add(&mut self, record: &Record) {
        match record.facts.status {
            Status::Failed => self.failed.add(record.facts.before.bytes),
            Status::NotAShader => self.other_files.add(record.facts.before.bytes),
            _ => record.info.iter().for_each(|info| self.add_shader(info)),
        }
    }

    pub(super) fn add_kind(&mut self, name: &str, bytes: u64) {
        tally(&mut self.kinds, name, bytes);
    }

    pub(super) fn add_shader(&mut self, info: &Info) {
        let bytes = info.counts.bytes;
        self.shaders.add(bytes);
        self.instructions += info.counts.instructions;
        self.casts += info.counts.casts;
        tally(&mut self.formats, info.format.name(), bytes);
        tally(&mut self.stages, info.stage.map_or("none", |stage| stage.name()), bytes);
        tally(&mut self.models, &info.model.map_or("none".into(), |(major, minor)| format!("{major}.{minor}")), bytes);
        tally(&mut self.signatures, info.signature.map_or("no container", |signature| signature.name()), bytes);
        for part in &info.parts {
            tally(&mut self.parts, &part.tag, part.bytes);
        }
        for (name, kind) in Strip::NAMED {
            if let Some(&(_, saved)) = info.savings.iter().find(|saving| saving.0 == kind) {
                tally(&mut self.strippable, name, saved);
            }
        }
    }
}

fn tally(shares: &mut BTreeMap<String, Share>, kind: &str, bytes: u64) {
    let full = shares.len() >= MAX_KINDS;
    match shares.get_mut(kind) {
        Some(share) => share.add(bytes),
        None => shares.entry(if full { "others" } else { kind }.to_owned()).or_default().add(bytes),
    }
}
