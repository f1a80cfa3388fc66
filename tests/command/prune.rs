//! `--prune`.

use crate::*;

const MANIFEST: &str = ".shaderkiln-outputs";

#[test]
fn only_our_own_outputs_go_and_only_with_their_input() {
    let site = Site::with_shaders(5);
    site.put("other/x.ll", shader(9));
    site.put("out/even/mine.txt", "not an output");
    site.run("opt in -o out --prune", 0);
    site.run("opt other -o out --prune", 0);
    site.put("out/even/2.ll", "edited since");
    fs::remove_dir_all(site.path("in/odd")).unwrap();
    fs::remove_file(site.path("in/even/2.ll")).unwrap();

    site.run("opt in -o out", 0);
    assert!(site.path("out/odd/1.ll").exists());
    site.run("opt in -o out --prune --exclude 4.ll", 0).says("2 old outputs pruned");
    assert_eq!(site.names("out"), [MANIFEST, "even/0.ll", "even/2.ll", "even/4.ll", "even/mine.txt", "x.ll"]);
    assert!(!site.path("out/odd").exists());
    // The manifest belongs to its folder, and is no input.
    site.run("opt out -o again", 0);
    assert!(!site.path("again").join(MANIFEST).exists());
}

#[test]
fn shards_share_a_manifest_that_survives_a_move() {
    let site = Site::new();
    (0..20).for_each(|number| site.put(&format!("old/in/{}", name(number)), shader(number)));
    let start = |shard| site.command(&format!("opt old/in -q -o old/out --prune --shard {shard}/3")).spawn().unwrap();
    assert_eq!([1, 2, 3].map(start).map(|mut run| run.wait().unwrap().success()), [true; 3]);
    fs::rename(site.path("old"), site.path("new")).unwrap();
    fs::remove_file(site.path("new/in/odd/19.ll")).unwrap();
    site.run("opt new/in -o new/out --prune --shard 1/3", 0).says("1 old output pruned");
    fs::remove_file(site.path("new/out").join(MANIFEST)).unwrap();
    assert_eq!(site.tree("new/out"), cooked(19));
}

#[test]
fn a_manifest_cannot_lead_out_of_its_folder() {
    let site = Site::with_shaders(1);
    site.run("opt in -o out --prune", 0);
    site.put("kept.ll", optimized(0));
    let manifest = String::from_utf8(site.get(&format!("out/{MANIFEST}"))).unwrap();
    let mut line: serde_json::Value = serde_json::from_str(&manifest).unwrap();
    (line["output"], line["input"]) = ("../kept.ll".into(), "gone".into());
    site.put(&format!("out/{MANIFEST}"), format!("{line}\nhalf a li"));
    site.run("opt in -o out --prune", 0);
    assert!(site.path("kept.ll").exists());
}
