//! Takes the inputs through the front ends into layers, and checks the result.

use std::io;

use hashbrown::HashMap;
use rayon::prelude::*;

use super::front::{self, Shader};
use super::index::{Facts, Outline};
use super::layer::{Filling, Written};
use super::sizes::{Account, Section};
use super::{Error, Input, Packed};
use crate::pack::deflate::deflate;
use crate::pack::index::{Checksum, MAX_FILE_BYTES, MAX_NAME_BYTES, Place, checksum, is_name};
use crate::pack::{self, Archive};

/// Inputs are read and converted in batches of at most this many, or about this many bytes.
const BATCH_FILES: usize = 256;
const BATCH_BYTES: u64 = 16 << 20;

/// Where a content is, before all have their numbers.
#[derive(Clone, Copy, PartialEq)]
enum Stored {
    Base(usize),
    /// The index of its layer among those written, and its own among that layer's files as they were added.
    Shader(usize, usize),
    Deflated(usize),
}

enum Converted {
    Shader(Shader),
    Deflated(Vec<u8>),
}

struct Packer<'a> {
    base: Option<&'a Archive<'a>>,
    contents: HashMap<Checksum, Stored>,
    /// The layer that is being filled, and the number of its volume.
    filling: Option<(usize, Filling)>,
    /// The lowest volume of the base that has no layer yet, and the number of the next new one.
    next_old_volume: usize,
    next_new_volume: usize,
    layers: Vec<(usize, Written)>,
    /// For the files of each layer, as they were added.
    shader_facts: Vec<Vec<Facts>>,
    deflated: Vec<Vec<u8>>,
    deflated_facts: Vec<Facts>,
    account: Account,
}

/// Packs `inputs` into an archive. If `base` has an archive, and any of its patches after it, it gives the next patch.
///
/// It uses the threads of the current rayon pool, and gives the same bytes with any number of them, and for any order
/// of the inputs. Now and then it tells `progress` how many more inputs it has taken, and stops if that says `false`.
pub fn pack(inputs: &[impl Input], base: &[&[u8]], progress: &(dyn Fn(usize) -> bool + Sync)) -> Result<Packed, Error> {
    let order = sorted(inputs)?;
    let old = base.split_first().map(|(archive, patches)| Archive::with_patches(archive, patches)).transpose()?;
    let mut packer = Packer::new(old.as_ref())?;
    let (mut checksums, mut rest) = (Vec::new(), order.as_slice());
    while !rest.is_empty() {
        let mut room = BATCH_BYTES;
        let fits = |&&input: &&usize| {
            std::mem::replace(&mut room, 0).checked_sub(inputs[input].size()).map(|left| room = left).is_some()
        };
        let batch;
        (batch, rest) = rest.split_at(rest.iter().take(BATCH_FILES).take_while(fits).count().max(1));
        checksums.extend(packer.add(inputs, batch)?);
        progress(batch.len()).then_some(()).ok_or(Error::Stopped)?;
    }
    packer.write_layer()?;
    let files = Vec::from_iter(order.iter().map(|&input| inputs[input].name()).zip(checksums));
    let packed = packer.finish(&files, base)?;
    progress(0).then_some(packed).ok_or(Error::Stopped)
}

/// The indices of `inputs` in the order of their names, once it is clear that an archive can have those.
fn sorted(inputs: &[impl Input]) -> Result<Vec<usize>, Error> {
    let mut order = Vec::from_iter(0..inputs.len());
    order.sort_by_key(|&input| inputs[input].name());
    let refuse = |input, cause: &str| Err(Error::Input(input, io::Error::other(cause)));
    for (turn, &input) in order.iter().enumerate() {
        let name = inputs[input].name();
        let is_file = |folder: &[u8]| order.binary_search_by_key(&folder, |&input| inputs[input].name()).is_ok();
        if !is_name(name) {
            return refuse(input, &format!("its name is no relative path of at most {MAX_NAME_BYTES} bytes"));
        } else if turn > 0 && inputs[order[turn - 1]].name() == name {
            return refuse(input, "another input has the same name");
        } else if (0..name.len()).any(|end| name[end] == b'/' && is_file(&name[..end])) {
            return refuse(input, "another input has the name of its folder");
        } else if inputs[input].size() > MAX_FILE_BYTES as u64 {
            return Err(too_large(input));
        }
    }
    Ok(order)
}

fn too_large(input: usize) -> Error {
    Error::Input(input, io::Error::other(format!("it is past the size limit of {} MiB", MAX_FILE_BYTES >> 20)))
}

/// Decodes each content that has a name, and gives its number and its checksum.
fn checksums_of(archive: &Archive) -> pack::Result<Vec<(usize, Checksum)>> {
    let mut entries = Vec::from_iter(archive.entries());
    entries.sort_by_key(|entry| entry.content_number());
    entries.dedup_by_key(|entry| entry.content_number());
    let volume_of = |entry: &pack::Entry| {
        if let Place::Volume { volume, .. } = entry.content().place { Some(volume) } else { None }
    };
    let mut checksums = Vec::new();
    for entries in entries.chunk_by(|a, b| volume_of(a) == volume_of(b)) {
        // One volume at a time is kept loaded.
        let view = archive.unloaded();
        let decode = |decoder: &mut pack::Decoder, entry: &pack::Entry| {
            Ok((entry.content_number(), checksum(&decoder.to_vec(*entry)?)))
        };
        checksums.extend(entries.par_iter().map_init(|| view.decoder(), decode).collect::<pack::Result<Vec<_>>>()?);
    }
    Ok(checksums)
}

impl<'a> Packer<'a> {
    fn new(base: Option<&'a Archive<'a>>) -> Result<Self, Error> {
        let old = base.map(checksums_of).transpose()?.unwrap_or_default();
        Ok(Self {
            base,
            contents: old.into_iter().map(|(number, checksum)| (checksum, Stored::Base(number))).collect(),
            filling: None,
            next_old_volume: 0,
            next_new_volume: base.map_or(0, |base| base.index.volumes.len()),
            layers: Vec::new(),
            shader_facts: Vec::new(),
            deflated: Vec::new(),
            deflated_facts: Vec::new(),
            account: Account::default(),
        })
    }

    /// Stores those of a batch of inputs that are new, and gives the checksums of all.
    fn add(&mut self, inputs: &[impl Input], batch: &[usize]) -> Result<Vec<Checksum>, Error> {
        let read = |&input: &usize| match inputs[input].read() {
            Ok(bytes) if bytes.len() <= MAX_FILE_BYTES => Ok((checksum(&bytes), bytes)),
            Ok(_) => Err(too_large(input)),
            Err(error) => Err(Error::Input(input, error)),
        };
        // The first failure in the order of names is the one that is told.
        let files = Vec::from_par_iter(batch.par_iter().map(read)).into_iter().collect::<Result<Vec<_>, _>>()?;
        let mut new = Vec::new();
        for (turn, (checksum, bytes)) in files.iter().enumerate() {
            match self.contents.get(checksum) {
                Some(Stored::Base(_)) => self.account.add(Section::Unchanged, bytes.len(), 0),
                None if files[..turn].iter().all(|(other, _)| other != checksum) => new.push(turn),
                _ => self.account.add(Section::Duplicates, bytes.len(), 0),
            }
        }
        let convert =
            |bytes: &[u8]| front::convert(bytes).map_or_else(|| Converted::Deflated(deflate(bytes)), Converted::Shader);
        let converted = Vec::from_par_iter(new.par_iter().map(|&turn| convert(&files[turn].1)));
        for (turn, converted) in new.into_iter().zip(converted) {
            let (checksum, bytes) = &files[turn];
            let facts = Facts { size: bytes.len(), digest: front::digest_of(bytes) };
            let digest_len = facts.digest.map_or(0, |digest| digest.len());
            let stored = match converted {
                Converted::Shader(shader) => {
                    self.account.add(shader.spans[0].section, 0, digest_len);
                    self.add_shader(inputs[batch[turn]].name(), shader, facts)?
                }
                Converted::Deflated(deflated) => {
                    self.account.add(Section::Other, bytes.len(), deflated.len() + digest_len);
                    self.deflated.push(deflated);
                    self.deflated_facts.push(facts);
                    Stored::Deflated(self.deflated.len() - 1)
                }
            };
            self.contents.insert(*checksum, stored);
        }
        Ok(files.into_iter().map(|(checksum, _)| checksum).collect())
    }

    /// The volume of the base that has the shader of this name, or one with a name next to it.
    fn old_volume_for(&self, name: &[u8]) -> Option<usize> {
        let index = &self.base?.index;
        let at = index.entries.partition_point(|entry| &index.names[entry.name.clone()] < name);
        let mut near = index.entries[at..].iter().take(64).chain(index.entries[..at].iter().rev().take(64));
        near.find_map(|entry| match index.contents[entry.content].place {
            Place::Volume { volume, .. } => Some(volume as usize),
            Place::Deflated(_) => None,
        })
    }

    fn add_shader(&mut self, name: &[u8], shader: Shader, facts: Facts) -> Result<Stored, Error> {
        // Volumes are ranges of names, so a patch meets them in order.
        if let Some((base, volume)) = self.base.zip(self.old_volume_for(name)).filter(|it| it.1 >= self.next_old_volume)
        {
            self.write_layer()?;
            self.next_old_volume = volume + 1;
            self.filling = Some((volume, Filling::after(&base.index.volumes[volume])?));
        }
        if self.filling.as_ref().is_some_and(|(_, filling)| filling.is_full()) {
            self.write_layer()?;
        }
        let (_, filling) = self.filling.get_or_insert_with(|| {
            self.next_new_volume += 1;
            (self.next_new_volume - 1, Filling::default())
        });
        filling.add(shader);
        self.shader_facts.resize(self.layers.len() + 1, Vec::new());
        self.shader_facts[self.layers.len()].push(facts);
        Ok(Stored::Shader(self.layers.len(), filling.len() - 1))
    }

    fn write_layer(&mut self) -> Result<(), Error> {
        if let Some((volume, filling)) = self.filling.take().filter(|(_, filling)| filling.len() > 0) {
            let written = filling.write(&mut self.account).map_err(|_| Error::Internal("its tables".to_owned()))?;
            self.layers.push((volume, written));
        }
        Ok(())
    }

    /// Numbers the contents, puts the bytes together, and checks that they give `files`: names and checksums.
    fn finish(mut self, files: &[(&[u8], Checksum)], base: &[&[u8]]) -> Result<Packed, Error> {
        let first = self.base.map_or(0, |base| base.index.contents.len());
        let mut by_volume = Vec::from_iter(0..self.layers.len());
        by_volume.sort_by_key(|&layer| self.layers[layer].0);
        let (mut numbers, mut facts) =
            (Vec::from_iter(self.shader_facts.iter().map(|files| vec![0; files.len()])), Vec::new());
        for layer in by_volume {
            for &file in &self.layers[layer].1.order {
                numbers[layer][file] = first + facts.len();
                facts.push(self.shader_facts[layer][file]);
            }
        }
        self.layers.sort_by_key(|layer| layer.0);
        let first_deflated = first + facts.len();
        facts.extend(self.deflated_facts);
        let number_of = |checksum| match self.contents[checksum] {
            Stored::Base(number) => number,
            Stored::Shader(layer, file) => numbers[layer][file],
            Stored::Deflated(index) => first_deflated + index,
        };

        let old_number = |name: &[u8]| Some(self.base?.find(name)?.content_number());
        let mut names = Vec::from_iter(files.iter().map(|(name, checksum)| (*name, Some(number_of(checksum)))));
        names.retain(|&(name, number)| old_number(name) != number);
        let (added, kept) = (names.iter().filter(|(name, _)| old_number(name).is_none()).count(), names.len());
        let old_names = self.base.into_iter().flat_map(Archive::entries).map(pack::Entry::name);
        names.extend(
            old_names.filter(|name| files.binary_search_by_key(name, |file| file.0).is_err()).map(|name| (name, None)),
        );
        names.sort();

        let base_checksum = self.base.and_then(|base| base.index.checksum);
        let outline = Outline {
            base: base_checksum,
            layers: &self.layers,
            deflated: &self.deflated,
            facts: &facts,
            names: &names,
        };
        let mut bytes = outline.assemble(0);
        // An index of very many like names can compress beyond what a reader allows for.
        while matches!(open(base, &bytes), Err(pack::Error::TooDense)) {
            bytes = outline.assemble(2 * bytes.len());
        }
        verify(open(base, &bytes), files)?;
        Ok(Packed {
            sizes: self.account.finish(bytes.len()),
            bytes,
            added,
            changed: kept - added,
            removed: names.len() - kept,
        })
    }
}

fn open<'a>(base: &[&'a [u8]], new: &'a [u8]) -> pack::Result<Archive<'a>> {
    let all = [base, &[new]].concat();
    Archive::with_patches(all[0], &all[1..])
}

/// Checks that `archive` has just the names of `files`, and that each decodes to bytes with its checksum.
fn verify(archive: pack::Result<Archive>, files: &[(&[u8], Checksum)]) -> Result<(), Error> {
    let failure = |_| Error::Internal("its files".to_owned());
    let archive = archive.map_err(failure)?;
    let decoded: HashMap<_, _> = checksums_of(&archive).map_err(failure)?.into_iter().collect();
    let mut found = archive.entries().map(|entry| (entry.name(), decoded[&entry.content_number()]));
    match files.iter().find(|&&file| found.next() != Some(file)).map(|file| file.0).or_else(|| Some(found.next()?.0)) {
        Some(name) => Err(Error::Internal(name.escape_ascii().to_string())),
        None => Ok(()),
    }
}
