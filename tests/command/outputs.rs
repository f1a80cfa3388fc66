//! What a run writes, and what it refuses to.

use crate::*;

#[test]
fn a_folder_gives_the_same_tree_on_any_number_of_threads() {
    let site = Site::with_shaders(100);
    fs::create_dir(site.path("in/empty")).unwrap();
    for threads in [1, 2, 7] {
        site.run(&format!("opt in -o {threads} -j {threads}"), 0).says("100 files: 100 changed, 0 failed");
        assert_eq!(site.tree(&threads.to_string()), cooked(100));
        assert_eq!(fs::read_dir(site.path(&threads.to_string())).unwrap().count(), 3);
    }
}

#[test]
fn a_file_gives_a_file_or_goes_into_a_folder() {
    let site = Site::with_shaders(1);
    for output in ["new/named", "slash/", "new"] {
        let ran = site.run(&format!("opt in/even/0.ll -q -o {output}"), 0);
        assert_eq!(ran.stdout + &ran.stderr, "");
    }
    assert_eq!(site.names(""), ["in/even/0.ll", "new/0.ll", "new/named", "slash/0.ll"]);
    assert_eq!(site.get("new/named"), optimized(0));
}

#[test]
fn a_damaged_file_is_one_line_and_is_copied() {
    let site = Site::with_shaders(2);
    let others = [("bad.dxil", DAMAGED), ("empty.dxil", ""), ("notes.txt", "notes")];
    others.iter().for_each(|(name, contents)| site.put(&format!("in/{name}"), contents));
    let ran = site.run("opt in -o out", 1).says("2 changed, 2 not shaders, 1 failed").complains("bad.dxil: byte ");
    assert_eq!(ran.stderr.lines().count(), 1);
    let mut expected = cooked(2);
    expected.extend(others.map(|(name, contents)| (name.into(), contents.into())));
    assert_eq!(site.tree("out"), expected);
    site.run("check in", 1).says("2 sound").complains("bad.dxil");
    site.run("check in/even", 0);
}

#[test]
fn a_fault_in_text_shows_its_line() {
    let site = Site::new();
    site.put("a.ll", "define void @f() {\n  frobnicate\n}\n");
    site.run("opt a.ll -o b.ll", 1).complains("a.ll: line 2, column 3").complains("\n      frobnicate\n      ^\n");
}

#[test]
fn only_converted_shaders_get_a_new_extension() {
    let site = Site::new();
    site.put("in/a.ll", shader(0));
    site.put("in/a.txt", "notes");
    site.put("in/bad.dxil", DAMAGED);
    site.run("opt in -o out --emit bc", 1);
    assert_eq!(site.names("out"), ["a.bc", "a.txt", "bad.dxil"]);
    assert!(site.get("out/a.bc").starts_with(b"BC"));
}

#[test]
fn collisions_and_overlaps_are_refused_before_anything_is_written() {
    let site = Site::with_shaders(2);
    site.put("other/even/0.ll", shader(5));
    site.put("other/even/0.txt", shader(6));
    site.put("flat/odd", "a file, where `in` has a folder");
    site.put("nest/a/a/x.ll", shader(7));
    let before = site.tree("");
    for (line, cause) in [
        ("in other -o out", "would both land on"),
        ("in/even/0.ll other/even/0.ll -o out", "would both land on"),
        ("other -o out --emit bc", "would both land on"),
        ("in flat -o out", "would both land on"),
        ("in -o in", "inside the input"),
        ("in -o out/../in/out", "inside the input"),
        ("nest/a -o nest", "inside the input"),
        ("in/even/0.ll -o in/even/./0.ll", "--in-place"),
        ("in/even/0.ll -o in/even", "--in-place"),
        ("in in/odd/1.ll --in-place", "overlap"),
        ("in -o flat/odd", "not a folder"),
        ("in -o out --cache in/cache", "inside an input"),
    ] {
        site.run(&format!("opt {line}"), 2).complains(cause);
    }
    assert_eq!(site.tree(""), before);
    assert!(!site.path("out").exists());
}

#[test]
fn an_output_that_is_right_is_not_rewritten() {
    let site = Site::with_shaders(3);
    site.run("opt in -o out", 0);
    let time = |name| fs::metadata(site.path(name)).unwrap().modified().unwrap();
    let long_ago = std::time::UNIX_EPOCH + std::time::Duration::from_secs(1 << 30);
    fs::File::options().write(true).open(site.path("out/even/0.ll")).unwrap().set_modified(long_ago).unwrap();
    site.put("out/odd/1.ll", optimized(2));
    site.run("opt in -o out", 0).says("2 not rewritten");
    assert_eq!((site.tree("out"), time("out/even/0.ll")), (cooked(3), long_ago));
}

#[test]
fn in_place_replaces_each_shader_once() {
    let site = Site::with_shaders(70);
    site.put("in/bad.dxil", DAMAGED);
    site.run("opt in --in-place", 1).says("71 files: 70 changed, 1 failed");
    let mut expected = cooked(70);
    expected.insert("bad.dxil".into(), DAMAGED.into());
    assert_eq!(site.tree("in"), expected);
}

#[test]
fn what_a_killed_run_left_goes_with_the_next() {
    let site = Site::with_shaders(2);
    site.put("out/.shaderkiln-tmp/.tmpXYZ", "half");
    site.put("in/odd/.shaderkiln-tmp-0badf00d/.tmpXYZ", "half");
    site.put("in/.shaderkiln-tmp-mine/notes", "notes");
    site.run("opt in -o out", 0);
    site.run("opt in --in-place", 0);
    let mut expected = cooked(2);
    expected.insert(".shaderkiln-tmp-mine/notes".into(), "notes".into());
    assert_eq!([&site.tree("out"), &site.tree("in")], [&expected; 2]);
}

#[test]
fn runs_may_share_an_output_and_a_cache() {
    let site = Site::with_shaders(300);
    let start = |shard| site.command(&format!("opt in -q -o out --cache cache --shard {shard}")).spawn().unwrap();
    for mut run in ["1/1", "1/1", "1/9", "2/9", "3/9", "1/1"].map(start) {
        assert!(run.wait().unwrap().success());
    }
    assert_eq!(site.tree("out"), cooked(300));
    site.run("opt in -o again --cache cache", 0).says("300 from the cache");
    assert_eq!(site.tree("again"), cooked(300));
}

#[test]
fn emit_never_writes_the_other_form() {
    let site = Site::new();
    site.put("in/old.dxbc", include_bytes!("../../corpora/dxbc/blur_ps.dxbc"));
    site.put("in/bad.ll", DAMAGED);
    site.put("out.ll", "from an earlier run");
    for input in ["in/old.dxbc", "in/bad.ll"] {
        site.run(&format!("opt {input} -o out.ll --emit ll"), 1).complains(&input[3..]);
        assert_eq!(site.run(&format!("opt {input} -o - --emit ll"), 1).stdout, "");
    }
    site.run("opt in -o out --emit ll", 1);
    assert_eq!(site.names(""), ["in/bad.ll", "in/old.dxbc", "out/old.dxbc"]);
}

#[test]
fn a_shader_that_stops_converting_leaves_no_old_dxil() {
    let site = Site::new();
    for name in ["a", "b"] {
        site.put(&format!("in/{name}.dxbc"), include_bytes!("../../corpora/dxbc/blur_ps.dxbc"));
    }
    site.run("opt in -o out --convert-dxbc", 0);
    assert_eq!(site.names("out"), ["a.dxil", "b.dxil"]);
    site.put("in/a.dxbc", DAMAGED);
    site.put("in/b.dxbc", DAMAGED);
    // This one is another input's output, and stays.
    site.put("in/b.dxil", shader(0));
    site.run("opt in -o out --convert-dxbc", 1);
    assert_eq!(site.names("out"), ["a.dxbc", "b.dxbc", "b.dxil"]);
}
