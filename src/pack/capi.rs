//! The reader's C interface. `include/shaderkiln_reader.h` is generated from this file.
//!
//! Entries are known by their position, from zero, in the order of their names.

use std::ffi::{CStr, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{ptr, slice};

use super::{Archive, Decoder, Entry, Error};

/// An archive with its patches. Threads can share it.
pub struct ShaderkilnArchive(Archive<'static>);

/// Decodes the files of one archive, and holds the memory for that. One thread may use it at a time.
pub struct ShaderkilnDecoder {
    archive: &'static Archive<'static>,
    decoder: Decoder<'static>,
}

/// The bytes of an archive or a patch.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ShaderkilnArchiveBytes {
    /// The first.
    pub data: *const u8,
    /// How many.
    pub size: usize,
}

/// A file, or an empty folder. Its pointers are good until the archive is closed.
#[repr(C)]
pub struct ShaderkilnEntry {
    /// Its position among the entries, which is what a decoder takes.
    pub position: usize,
    /// The size of the file in bytes.
    pub size: usize,
    /// Its path, with "/" between the parts, and after the last for a folder. No zero follows it.
    pub name: *const c_char,
    /// The bytes in `name`.
    pub name_size: usize,
    /// The 16 bytes of the digest in its header, or null if it is no DXIL or DXBC container.
    pub digest: *const u8,
}

/// How a call went. Failures are negative.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShaderkilnRead {
    /// It worked.
    Ok = 0,
    /// The bytes do not start as an archive does.
    NotAnArchive = -1,
    /// The archive needs a later release of the reader.
    NewerVersion = -2,
    /// The archive is damaged or cut short.
    Damaged = -3,
    /// A patch came first, or is not the next for what came before it.
    WrongPatch = -4,
    /// The buffer is shorter than the file.
    ShortBuffer = -5,
    /// A pointer is null, or no entry has that position.
    BadArgument = -6,
    /// A fault of the reader.
    Internal = -7,
}

impl From<Error> for ShaderkilnRead {
    fn from(error: Error) -> Self {
        match error {
            Error::NotAnArchive => Self::NotAnArchive,
            Error::Version(_) => Self::NewerVersion,
            Error::Damaged | Error::TooDense => Self::Damaged,
            Error::MissingArchive | Error::WrongPatch => Self::WrongPatch,
            Error::ShortBuffer => Self::ShortBuffer,
            Error::ForeignEntry => Self::BadArgument,
        }
    }
}

/// Keeps a panic from crossing the boundary.
fn guarded(work: impl FnOnce() -> Result<(), ShaderkilnRead>) -> ShaderkilnRead {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or(Err(ShaderkilnRead::Internal)).err().unwrap_or(ShaderkilnRead::Ok)
}

/// # Safety
/// Unless it is null, `data` points to `size` items that outlive `'a`.
unsafe fn items<'a, T>(data: *const T, size: usize) -> Option<&'a [T]> {
    // SAFETY: as the caller promises.
    if data.is_null() { (size == 0).then_some(&[]) } else { Some(unsafe { slice::from_raw_parts(data, size) }) }
}

/// Opens an archive, which is `files[0]`, with its patches after it from the oldest to the newest. It checks their
/// checksums and reads the names. On a failure `*archive` is null.
///
/// # Safety
/// `files` points to `count` items. Their bytes are not copied: they must stay as they are until the archive is closed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shaderkiln_archive_open(
    files: *const ShaderkilnArchiveBytes,
    count: usize,
    archive: *mut *mut ShaderkilnArchive,
) -> ShaderkilnRead {
    if archive.is_null() {
        return ShaderkilnRead::BadArgument;
    }
    // SAFETY: `archive` is not null, and the caller vouches for the rest.
    guarded(|| unsafe {
        archive.write(ptr::null_mut());
        let files: Option<Vec<_>> =
            items(files, count).and_then(|files| files.iter().map(|it| items(it.data, it.size)).collect());
        let (first, patches) = files.as_deref().and_then(<[_]>::split_first).ok_or(ShaderkilnRead::BadArgument)?;
        archive.write(Box::into_raw(Box::new(ShaderkilnArchive(Archive::with_patches(first, patches)?))));
        Ok(())
    })
}

/// Loads the tables that shaders share. Without this, the first shader that needs them does.
#[unsafe(no_mangle)]
pub extern "C" fn shaderkiln_archive_preload(archive: Option<&ShaderkilnArchive>) -> ShaderkilnRead {
    guarded(|| Ok(archive.ok_or(ShaderkilnRead::BadArgument)?.0.preload()?))
}

/// Closes an archive. Null does nothing.
///
/// # Safety
/// Its decoders have been freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shaderkiln_archive_close(archive: Option<Box<ShaderkilnArchive>>) {
    drop(archive);
}

/// How many entries an archive has.
#[unsafe(no_mangle)]
pub extern "C" fn shaderkiln_archive_count(archive: Option<&ShaderkilnArchive>) -> usize {
    archive.map_or(0, |archive| archive.0.entries().len())
}

/// # Safety
/// `out` is null, or has room for an entry.
unsafe fn hand_out(entry: Option<Entry>, out: *mut ShaderkilnEntry) -> bool {
    if let Some(entry) = entry.filter(|_| !out.is_null()) {
        let (name, digest) = (entry.name(), entry.digest().map_or(ptr::null(), |digest| digest.as_ptr()));
        let (position, size) = (entry.position(), entry.size());
        // SAFETY: as the caller promises.
        unsafe {
            out.write(ShaderkilnEntry { position, size, name: name.as_ptr().cast(), name_size: name.len(), digest })
        };
    }
    entry.is_some()
}

/// Says whether there is an entry at `position`, and if so fills in `entry`.
///
/// # Safety
/// `entry` is null, or has room for one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shaderkiln_archive_entry(
    archive: Option<&ShaderkilnArchive>,
    position: usize,
    entry: *mut ShaderkilnEntry,
) -> bool {
    // SAFETY: as the caller promises.
    unsafe { hand_out(archive.and_then(|archive| archive.0.entry(position)), entry) }
}

/// Says whether there is an entry with this name, and if so fills in `entry`.
///
/// # Safety
/// `name` ends with a zero. `entry` is null, or has room for one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shaderkiln_archive_find(
    archive: Option<&ShaderkilnArchive>,
    name: *const c_char,
    entry: *mut ShaderkilnEntry,
) -> bool {
    // SAFETY: as the caller promises.
    !name.is_null()
        && unsafe { hand_out(archive.and_then(|archive| archive.0.find(CStr::from_ptr(name).to_bytes())), entry) }
}

/// Says whether a container has this digest in its header, and if so fills in `entry` for the first.
///
/// # Safety
/// `digest` points to 16 bytes. `entry` is null, or has room for one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shaderkiln_archive_find_digest(
    archive: Option<&ShaderkilnArchive>,
    digest: *const u8,
    entry: *mut ShaderkilnEntry,
) -> bool {
    // SAFETY: as the caller promises.
    unsafe {
        hand_out(
            archive.zip(digest.cast::<[u8; 16]>().as_ref()).and_then(|(archive, digest)| archive.0.find_digest(digest)),
            entry,
        )
    }
}

/// Makes a decoder. It is null if `archive` is.
///
/// # Safety
/// The archive stays open until the decoder is freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shaderkiln_decoder_new(archive: *const ShaderkilnArchive) -> Option<Box<ShaderkilnDecoder>> {
    // SAFETY: as the caller promises.
    let archive = &unsafe { archive.as_ref() }?.0;
    Some(Box::new(ShaderkilnDecoder { archive, decoder: archive.decoder() }))
}

/// Frees a decoder. Null does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn shaderkiln_decoder_free(decoder: Option<Box<ShaderkilnDecoder>>) {
    drop(decoder);
}

/// Decodes the entry at `position` into the start of `buffer`. No byte after the entry's size is touched.
///
/// # Safety
/// `buffer` has room for `size` bytes. It may be null if that is zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shaderkiln_decode(
    decoder: Option<&mut ShaderkilnDecoder>,
    position: usize,
    buffer: *mut u8,
    size: usize,
) -> ShaderkilnRead {
    guarded(|| {
        let ShaderkilnDecoder { archive, decoder } = decoder.ok_or(ShaderkilnRead::BadArgument)?;
        let entry =
            archive.entry(position).filter(|_| !buffer.is_null() || size == 0).ok_or(ShaderkilnRead::BadArgument)?;
        let buffer = match size.min(entry.size()) {
            0 => &mut [],
            // SAFETY: the buffer has this room. C may hand in memory that holds nothing yet, which a slice must not.
            len => unsafe {
                buffer.write_bytes(0, len);
                slice::from_raw_parts_mut(buffer, len)
            },
        };
        Ok(decoder.decode(entry, buffer)?)
    })
}
