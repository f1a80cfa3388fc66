//! The C reader of archives, called from Rust so that the sanitizer's run reaches it.

use std::mem::MaybeUninit;
use std::ptr;

use shaderkiln::pack::capi::*;

use crate::*;

#[test]
fn a_packed_shader_is_found_in_each_way_and_decoded() {
    let (site, shader) = (Site::new(), include_bytes!("../../corpora/secrets/named.dxil"));
    site.put("in/a.dxil", shader);
    site.run("pack in -o archive", 0);
    let bytes = site.get("archive");
    let (file, mut archive) = (ShaderkilnArchiveBytes { data: bytes.as_ptr(), size: bytes.len() }, ptr::null_mut());
    let (mut entry, mut decoded) = (MaybeUninit::uninit(), Vec::with_capacity(shader.len()));
    // SAFETY: each pointer is to as much as its function asks, and the archive outlives its decoder.
    unsafe {
        assert_eq!(shaderkiln_archive_open(&file, 1, &mut archive), ShaderkilnRead::Ok);
        assert!(shaderkiln_archive_entry(archive.as_ref(), 0, entry.as_mut_ptr()));
        assert!(shaderkiln_archive_find(archive.as_ref(), c"a.dxil".as_ptr(), entry.as_mut_ptr()));
        assert!(shaderkiln_archive_find_digest(archive.as_ref(), shader[4..].as_ptr(), entry.as_mut_ptr()));
        let (ShaderkilnEntry { position, size, .. }, mut decoder) =
            (entry.assume_init(), shaderkiln_decoder_new(archive));
        assert_eq!(size, shader.len());
        assert_eq!(shaderkiln_decode(decoder.as_deref_mut(), position, decoded.as_mut_ptr(), size), ShaderkilnRead::Ok);
        decoded.set_len(size);
        shaderkiln_decoder_free(decoder);
        shaderkiln_archive_close(Some(Box::from_raw(archive)));
    }
    assert_eq!(decoded, shader);
}
