//! What `--strip` and `--sign` promise, on shaders that DXC has compiled.

use crate::*;

/// With the builds of `corpora/secrets/secret.hlsl` under `in`.
fn site() -> Site {
    let site = Site::new();
    for entry in fs::read_dir("corpora/secrets").unwrap().map(Result::unwrap) {
        if entry.path().extension().is_some_and(|extension| extension != "hlsl") {
            site.put(&format!("in/{}", entry.file_name().display()), fs::read(entry.path()).unwrap());
        }
    }
    site
}

/// The files of a folder that hold `text`, in their bytes or in a module. Bitcode does not keep text on byte
/// boundaries.
fn files_with(site: &Site, folder: &str, text: &str) -> Vec<String> {
    let holds = |bytes: &[u8]| {
        let shifted =
            |by| bytes.array_windows().map(|&pair| (u16::from_le_bytes(pair) >> by) as u8).collect::<Vec<_>>();
        let listing = Optimizer::new().disassemble(bytes).unwrap_or_default();
        listing.contains(text) || (0..8).any(|by| memchr::memmem::find(&shifted(by), text.as_bytes()).is_some())
    };
    site.tree(folder).into_iter().filter(|(_, bytes)| holds(bytes)).map(|(name, _)| name).collect()
}

#[test]
fn no_source_is_left_after_strip_debug() {
    let site = site();
    site.put("in/large.pdb", [site.get("in/named.pdb"), vec![0; 1 << 20]].concat());
    site.run("opt in -o out", 0).says("To have it optimized, give --strip debug");
    assert_eq!(files_with(&site, "out", "secretLocal").len(), 6);
    site.run("opt in -o out --strip debug", 0).says("2 PDBs left out");
    assert_eq!((files_with(&site, "out", "secretLocal"), site.names("out").len()), (vec![], 6));
    site.run("check out", 0);

    site.run("opt in --in-place -q --strip debug", 0).complains("named.pdb: a PDB, which stays");
    assert_eq!(files_with(&site, "in", "secretLocal"), ["large.pdb", "named.pdb"]);
}

#[test]
fn no_field_name_is_left_after_strip_reflection() {
    let site = site();
    site.run("opt in -o out --strip debug", 0);
    assert_eq!(files_with(&site, "out", "secretField").len(), 6);
    site.run("opt in -o out --strip debug,reflection", 0);
    assert_eq!((files_with(&site, "out", "secretField"), site.names("out").len()), (vec![], 6));
}

#[test]
fn stats_promises_what_opt_saves() {
    let site = site();
    fs::remove_file(site.path("in/named.pdb")).unwrap();
    let census: serde_json::Value = serde_json::from_str(&site.run("stats in --json", 0).stdout).unwrap();
    let size = |folder| site.tree(folder).values().map(Vec::len).sum::<usize>();
    for strip in ["debug", "reflection", "private"] {
        site.run(&format!("opt in -o {strip} --passes none --strip {strip}"), 0);
        assert_eq!(census["strippable"][strip]["bytes"], size("in") - size(strip), "{strip}");
    }
}

#[test]
fn what_cannot_be_stripped_is_not_copied() {
    let site = Site::new();
    let whole = include_bytes!("../../corpora/secrets/placeholder.dxil");
    site.put("in/cut.dxil", &whole[..whole.len() - 1]);
    site.put("in/twice.dxil", whole.repeat(2));
    site.run("opt in -o out", 1);
    site.run("opt in -o out --strip debug -q", 1).complains("cut.dxil: ").complains("twice.dxil: cannot rewrite");
    assert_eq!(site.names("out"), [""; 0]);
}

#[test]
fn sign_names_each_wrong_digest() {
    let site = Site::new();
    let right = include_bytes!("../../corpora/secrets/named.dxil");
    site.put("in/right.dxil", right);
    site.put("in/wrong.dxil", [&right[..4], &[7; 16], &right[20..]].concat());
    for _ in 0..2 {
        let ran = site.run("opt in -o out --sign -q --cache cache", 0).complains("wrong.dxil: the digest was wrong");
        assert_eq!((ran.stderr.lines().count(), site.get("out/wrong.dxil")), (1, right.to_vec()));
    }
}
