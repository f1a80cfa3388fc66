//! `pack` and `unpack`, and archives as inputs.

use std::fs;

use super::{DAMAGED, Site};

/// With shaders of every kind, and other files, under `in`.
fn site() -> Site {
    let site = Site::new();
    site.put("samples.kiln", include_bytes!("../../corpora/archives/version-1.kiln"));
    site.run("unpack samples.kiln -o in", 0).says("files unpacked");
    site
}

#[test]
fn a_folder_comes_back_byte_for_byte() {
    let site = site();
    site.put("in/.hidden/d\u{e9}j\u{e0} vu", DAMAGED);
    fs::create_dir_all(site.path("in/nothing/here")).unwrap();
    site.run("pack in -o a.kiln -j 1", 0).says("files packed").says("part DXIL").says("SPIR-V");
    site.run("pack in -o b.kiln -j 3 -q", 0);
    assert!(site.get("a.kiln") == site.get("b.kiln"));
    site.run("unpack a.kiln -o out", 0);
    assert!(site.tree("out") == site.tree("in") && site.path("out/nothing/here").is_dir());
    site.run("unpack a.kiln -o some --include blur.*", 0);
    assert_eq!(site.names("some"), ["dxbc/blur.dxbc", "dxil/blur.dxil", "other/blur.hlsl", "spirv/blur.spv"]);
}

#[test]
fn patches_chain_and_one_for_another_archive_is_refused() {
    let site = site();
    site.put("in/new.txt", "one");
    site.run("pack in -o 1.kiln --patch-from samples.kiln", 0).says("1 file added, 0 changed, 0 removed");
    site.put("in/new.txt", "two");
    fs::remove_file(site.path("in/dxil/blur.dxil")).unwrap();
    site.run("pack in -o 2.kiln --patch-from 1.kiln", 1).complains("1.kiln: this is a patch");
    site.run("pack in -o 2.kiln --patch-from samples.kiln --patch-from 1.kiln", 0).says("1 changed, 1 removed");
    site.run("unpack samples.kiln 2.kiln -o out", 1).complains("2.kiln: not the next patch");
    assert!(!site.path("out").exists());
    site.run("unpack samples.kiln 1.kiln 2.kiln -o out", 0);
    assert!(site.tree("out") == site.tree("in"));
}

#[test]
fn nothing_is_written_over_an_input_or_without_one() {
    let site = site();
    site.run("pack in -o in/a.kiln", 2).complains("inside the input");
    site.run("pack in -o samples.kiln --patch-from samples.kiln", 2).complains("also an input");
    site.run("pack in missing -o a.kiln", 1).complains("missing: cannot read");
    site.run("pack in/dxil in/dxil/blur.dxil -o a.kiln", 1).complains("the same name");
    assert!(!site.path("a.kiln").exists());
    site.run("pack samples.kiln -o a.kiln", 0);
    fs::rename(site.path("a.kiln"), site.path("samples.kiln")).unwrap();
    site.run("unpack samples.kiln -o .", 2).complains("is an input");
}

#[test]
fn stats_and_check_look_inside_archives() {
    let site = site();
    assert_eq!(site.run("stats --json samples.kiln", 0).stdout, site.run("stats --json in", 0).stdout);
    site.run("check samples.kiln --include dxbc", 0);
    site.put("in/dxbc/bad.dxbc", DAMAGED);
    site.run("pack in -o patch.kiln --patch-from samples.kiln", 0);
    site.run("check samples.kiln patch.kiln --include dxbc", 1).complains("bad.dxbc: ");
    site.put("cut.kiln", &site.get("samples.kiln")[..999]);
    site.run("check cut.kiln", 1).complains("cut.kiln: the archive is damaged");
    site.run("unpack cut.kiln -o out", 1).complains("cut.kiln: the archive is damaged");
}

#[cfg(unix)]
#[test]
fn unpacking_follows_no_link_out_of_its_folder() {
    let site = site();
    site.put("elsewhere/blur.dxil", "precious");
    fs::create_dir_all(site.path("out/spirv")).unwrap();
    std::os::unix::fs::symlink(site.path("elsewhere"), site.path("out/dxil")).unwrap();
    site.run("unpack samples.kiln -o out", 2).complains("is a link");
    std::os::unix::fs::symlink(site.path("elsewhere/blur.dxil"), site.path("out/spirv/blur.spv")).unwrap();
    site.run("unpack samples.kiln -o out --include spirv", 0);
    assert_eq!(site.get("elsewhere/blur.dxil"), b"precious");
    assert!(site.get("out/spirv/blur.spv") == site.get("in/spirv/blur.spv"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_that_is_not_text_comes_back() {
    let (site, name) =
        (Site::with_shaders(1), <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"\xff\\\n"));
    fs::write(site.path("in").join(name), "odd").unwrap();
    site.run("pack in -o a.kiln", 0);
    site.run("unpack a.kiln -o out", 0);
    assert_eq!(fs::read(site.path("out").join(name)).unwrap(), b"odd");
}
