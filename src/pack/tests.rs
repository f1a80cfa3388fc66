//! Archives in memory: what goes in comes out, small, and damage is an error.

use super::index::{MAGIC, checksum};
use super::write::{self, Section, pack_bytes};
use super::{Archive, Error};

type Files = Vec<(Vec<u8>, Vec<u8>)>;

const ARCHIVE: &[u8] = include_bytes!("../../corpora/archives/version-1.kiln");
const PATCH: &[u8] = include_bytes!("../../corpora/archives/version-1.patch.kiln");

fn contents(archive: &Archive) -> Result<Files, Error> {
    let mut decoder = archive.decoder();
    archive.entries().map(|entry| Ok((entry.name().to_vec(), decoder.to_vec(entry)?))).collect()
}

fn unpack(chain: &[&[u8]]) -> Result<Files, Error> {
    contents(&Archive::with_patches(chain[0], &chain[1..])?)
}

/// Shaders of every kind, and some other files.
fn samples() -> Files {
    unpack(&[ARCHIVE]).unwrap()
}

/// Gives changed bytes a checksum that fits, so that the reader goes on to what is behind it.
fn seal(bytes: &mut [u8]) {
    let (own, covered) = bytes[MAGIC.len() + 4..].split_at_mut(16);
    own.copy_from_slice(&checksum(covered));
}

/// Every later release must pass this, with the same three files.
#[test]
fn version_1_opens_whole() {
    let list = |chain: &[&[u8]]| {
        let line = |(name, bytes): (Vec<u8>, Vec<u8>)| {
            let md5 = crate::formats::container::Message::md5(&bytes, 0).finish();
            format!("{:032x}  {}\n", u128::from_be_bytes(md5), String::from_utf8(name).unwrap())
        };
        unpack(chain).unwrap().into_iter().map(line).collect::<String>()
    };
    let expected = include_str!("../../corpora/archives/version-1.md5").replace('\r', "");
    assert_eq!(format!("{}\n{}", list(&[ARCHIVE]), list(&[ARCHIVE, PATCH])), expected);
}

#[test]
fn each_kind_of_shader_is_modelled_and_comes_back() {
    let files = samples();
    let packed = pack_bytes(&files, &[]).unwrap();
    assert_eq!(unpack(&[&packed.bytes]).unwrap(), files);
    let other: usize = files.iter().filter(|(name, _)| name.starts_with(b"other/")).map(|(_, bytes)| bytes.len()).sum();
    assert!(packed.sizes[&Section::Other].raw <= other as u64);
    for (section, least_ratio) in [(Section::Part(*b"DXIL"), 4), (Section::Part(*b"SHEX"), 2), (Section::Spirv, 6)] {
        let size = packed.sizes[&section];
        assert!(size.packed * least_ratio < size.raw, "{section}: {size:?}");
    }
    let (raw, in_archive) = packed.sizes.values().fold((0, 0), |sum, size| (sum.0 + size.raw, sum.1 + size.packed));
    assert_eq!((raw as usize, in_archive as usize), (files.iter().map(|file| file.1.len()).sum(), packed.bytes.len()));
}

#[test]
fn the_optimizer_writes_constants_in_the_order_that_need_not_be_stored() {
    let before =
        Vec::from_iter(samples().into_iter().filter(|(name, _)| name.starts_with(b"dxil/blur_") && name.len() == 16));
    let options = crate::Options { emit: crate::Emit::Bitcode, ..crate::Options::default() };
    for (_, shader) in &before {
        let bitcode = crate::Optimizer::new().optimize(shader, &options).unwrap().bytes.to_vec();
        assert_eq!(write::listed_constants(&bitcode), Some(0));
    }
    assert_eq!(before.len(), 4);
    let older_writer = samples().into_iter().find(|(name, _)| name == b"dxil/skin_vs.dxil").unwrap();
    assert!(write::listed_constants(&older_writer.1) > Some(0));
}

#[test]
fn the_bytes_depend_on_neither_the_threads_nor_the_order() {
    let on = |threads, files: &Files| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| pack_bytes(files, &[]).unwrap().bytes)
    };
    assert!(on(1, &samples()) == on(3, &samples().into_iter().rev().collect()));
}

#[test]
fn shaders_that_are_damaged_or_odd_come_back_too() {
    let (mut random, samples) = (fastrand::Rng::with_seed(1), samples());
    let small = Vec::from_iter(samples.iter().map(|file| &file.1).filter(|bytes| (100..8000).contains(&bytes.len())));
    let mutant = |number: usize| {
        let mut bytes = small[number % small.len()].clone();
        let at = random.usize(..bytes.len());
        match random.u8(..8) {
            0 => bytes.truncate(at),
            1 => bytes.extend(b"trailer"),
            2 => bytes[at] = random.u8(..),
            _ => bytes[at] ^= 1 << random.u8(..8),
        }
        (format!("{number:04}").into_bytes(), bytes)
    };
    let files = Vec::from_iter((0..400).map(mutant));
    assert_eq!(unpack(&[&pack_bytes(&files, &[]).unwrap().bytes]).unwrap(), files);
}

#[test]
fn entries_are_found_by_name_and_by_digest() {
    let archive = Archive::open(ARCHIVE).unwrap();
    let (entry, mut decoder) = (archive.find("dxil/blur.dxil").unwrap(), archive.decoder());
    let mut buffer = vec![7; entry.size() + 9];
    assert_eq!(decoder.decode(entry, &mut buffer[10..]), Err(Error::ShortBuffer));
    decoder.decode(entry, &mut buffer).unwrap();
    assert_eq!(buffer[entry.size()..], [7; 9]);
    assert_eq!(archive.find_digest(buffer[4..].first_chunk().unwrap()).unwrap().name(), entry.name());
    assert!(archive.find("dxil/blur").is_none() && archive.find_digest(&[9; 16]).is_none());
    assert_eq!(Archive::open(ARCHIVE).unwrap().decoder().to_vec(entry), Err(Error::ForeignEntry));
}

#[test]
fn patches_add_change_and_remove_and_must_come_in_order() {
    let mut files = samples();
    let held_back = files.split_off(files.len() / 2);
    let mut chain = vec![pack_bytes(&files, &[]).unwrap().bytes];
    // More changes to one shader than it may have ancestors.
    let shader = files.iter().position(|(name, _)| name == b"dxil/blur.dxil").unwrap();
    for (turn, added) in held_back[..9].iter().enumerate() {
        let removed = usize::from(turn == 1);
        files.truncate(files.len() - removed);
        files.push(added.clone());
        let at = files[shader].1.len() - 200 - 40 * turn;
        files[shader].1[at] ^= 4;
        let patch = pack_bytes(&files, &Vec::from_iter(chain.iter().map(Vec::as_slice))).unwrap();
        assert_eq!((patch.added, patch.changed, patch.removed), (1, 1, removed));
        chain.push(patch.bytes);
    }
    let chain = Vec::from_iter(chain.iter().map(Vec::as_slice));
    assert_eq!(unpack(&chain).unwrap(), files);
    assert!(pack_bytes(&files, &chain).unwrap().bytes.len() < 60);
    assert_eq!(unpack(&[chain[1]]), Err(Error::MissingArchive));
    for wrong in
        [&[chain[0], chain[2]][..], &[chain[0], chain[1], chain[1]], &[ARCHIVE, chain[1]], &[chain[0], ARCHIVE]]
    {
        assert_eq!(unpack(wrong), Err(Error::WrongPatch));
    }
}

#[test]
fn a_renamed_or_repeated_file_is_not_stored_again() {
    let renamed = Vec::from_iter(samples().into_iter().map(|(name, bytes)| ([b"new/", &name[..]].concat(), bytes)));
    let patch = pack_bytes(&renamed, &[ARCHIVE]).unwrap();
    assert_eq!(Vec::from_iter(patch.sizes.keys()), [&Section::Unchanged, &Section::Index]);
    // These names compress to less than a reader allows for, so the archive must be padded.
    let same = Vec::from_iter((0..30_000).map(|number| (format!("{}/{number:05}", "long".repeat(40)), "same")));
    assert_eq!(Archive::open(&pack_bytes(&same, &[]).unwrap().bytes).unwrap().entries().len(), same.len());
}

#[test]
fn names_that_leave_their_folder_or_clash_are_refused() {
    for names in [&["../a"][..], &["/a"], &["a//b"], &["a/./b"], &[""], &["a\0"], &["a", "a"], &["a", "a.b", "a/b"]] {
        let result = pack_bytes(&Vec::from_iter(names.iter().map(|name| (name, ""))), &[]);
        assert!(matches!(result, Err(write::Error::Input(..))), "{names:?}");
    }
    // The reader refuses them too. With no repeats, the index is stored as it is.
    let mut bytes = pack_bytes(&[("xy/z", "")], &[]).unwrap().bytes;
    let outline = |name: &[u8]| [&[0, 1, 2, 0, 1, 0], name, &[0, 1]].concat();
    for (name, is_taken) in [(b"xy/z", true), (b"../z", false)] {
        bytes.truncate(44);
        bytes.extend(
            [outline(name).len() as u8].into_iter().chain(super::deflate::deflate(&outline(name))).chain([3, 0]),
        );
        seal(&mut bytes);
        assert_eq!(Archive::open(&bytes).is_ok(), is_taken);
    }
}

#[test]
fn any_cut_or_changed_byte_is_an_error() {
    let bytes = pack_bytes(&samples()[..2], &[]).unwrap().bytes;
    for at in 1..bytes.len() {
        assert_eq!(unpack(&[&bytes[..at]]), Err(Error::Damaged));
        let mut changed = bytes.clone();
        changed[at] ^= 0x10;
        assert!(Archive::open(&changed).is_err());
    }
    assert_eq!(unpack(&[&[&MAGIC[..], &[2, 0, 0, 0]].concat()]), Err(Error::Version(2)));
    assert_eq!(unpack(&[b"DXBC"]), Err(Error::NotAnArchive));
}

#[test]
fn damage_behind_a_right_checksum_causes_no_panic() {
    let (mut random, samples) = (fastrand::Rng::with_seed(2), samples());
    let mut errors = 0;
    for files in samples.chunks(3) {
        let original = pack_bytes(files, &[]).unwrap().bytes;
        for _ in 0..15 {
            let mut bytes = original.clone();
            bytes[random.usize(44..original.len())] ^= 1 << random.u8(..8);
            seal(&mut bytes);
            errors += usize::from(unpack(&[&bytes]).is_err());
        }
    }
    assert!(errors > samples.len());
}
