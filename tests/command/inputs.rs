//! Which files a run takes.

use std::fs::File;

use crate::*;

#[test]
fn lists_are_read_as_windows_saves_them() {
    let site = Site::new();
    site.put("a b/one é.ll", shader(1));
    site.put("two.ll", shader(2));
    let list = "\u{feff}a b/one é.ll\r\n\r\n  \r\n\"two.ll\" \r\n";
    site.put("utf8.txt", list);
    site.put("utf16.txt", list.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    for list in ["utf8", "utf16"] {
        site.run(&format!("opt @{list}.txt -o {list}"), 0);
        assert_eq!(site.tree(list), [("one é.ll".into(), optimized(1)), ("two.ll".into(), optimized(2))].into());
    }
    site.run("opt @utf8.txt --base . -o based", 0);
    assert_eq!(site.names("based"), ["a b/one é.ll", "two.ll"]);
    site.run("opt two.ll --base based -o none", 2).complains("not under the base");
    site.put("latin1.txt", b"one \xe9.ll");
    site.run("opt @latin1.txt -o none", 2).complains("UTF-8");
}

#[test]
fn globs_choose_files() {
    let site = Site::with_shaders(4);
    site.put("in/even/notes.txt", "notes");
    site.run("opt in -o a --include *.ll --exclude odd --exclude even/2.*", 0);
    assert_eq!(site.names("a"), ["even/0.ll"]);
    assert!(!site.path("a/odd").exists());
}

#[test]
fn shards_split_a_cache_and_add_up_to_it() {
    let site = Site::with_shaders(40);
    let mut all = Vec::new();
    for shard in 1..=3 {
        site.run(&format!("opt in -o {shard} --shard {shard}/3"), 0);
        assert!(!site.tree(&shard.to_string()).is_empty());
        all.extend(site.tree(&shard.to_string()));
    }
    all.sort();
    assert_eq!(all, Vec::from_iter(cooked(40)));
}

#[test]
fn standard_input_goes_to_standard_output() {
    let site = Site::with_shaders(1);
    let run =
        |line| Ran::from(site.command(line).stdin(File::open(site.path("in/even/0.ll")).unwrap()).output().unwrap());
    assert_eq!(run("opt - -o -").with_status(0).complains("1 changed").stdout.as_bytes(), optimized(0));
    run("dis -").with_status(0).says("mul i32");
    run("opt - --in-place").with_status(2);
}

#[test]
fn a_missing_input_fails_and_the_others_go_on() {
    let site = Site::with_shaders(2);
    site.run("opt gone.ll in -o out", 1).complains("gone.ll: cannot read");
    assert_eq!(site.tree("out"), cooked(2));
}

#[test]
fn a_shader_past_the_size_limit_is_refused_by_name() {
    let site = Site::new();
    site.put("huge.dxil", "DXBC");
    let file = File::options().write(true).open(site.path("huge.dxil")).unwrap();
    file.set_len(shaderkiln::MAX_SHADER_BYTES as u64 + 1).unwrap();
    for line in ["check huge.dxil", "dis huge.dxil", "stats huge.dxil", "opt huge.dxil --in-place"] {
        site.run(line, 1).complains("past the size limit");
    }
}

#[test]
fn large_files_are_optimized_or_copied_like_small_ones() {
    let site = Site::new();
    let video: Vec<u8> = (0..3_000_000_u32).map(|n| (n % 251) as u8 + 1).collect();
    site.put("in/video.bin", &video);
    site.put("in/padded.ll", shader(0) + &"\n".repeat(2 << 20));
    site.run("opt in -o out", 0).says("1 changed, 1 not a shader");
    assert!(site.get("out/video.bin") == video && site.get("out/padded.ll") == optimized(0));
    site.put("out/video.bin", [&video[..video.len() - 1], &[0]].concat());
    site.run("opt in -o out", 0).says("1 not rewritten");
    assert!(site.get("out/video.bin") == video);
}

#[test]
fn wrong_usage_has_status_2() {
    let site = Site::with_shaders(1);
    for flags in ["", " -o o --in-place", " -o o --passes nonsense", " -o o -j 0", " -o o --shard 4/3", " -o -"] {
        site.run(&format!("opt in{flags}"), 2);
    }
    for flags in ["-o o --report r.txt", "--in-place --emit bc", "-o o --strip all", "-o o --include a**b"] {
        site.run(&format!("opt in {flags}"), 2);
    }
    assert_eq!(site.names(""), ["in/even/0.ll"]);
}

#[test]
fn a_run_that_finds_nothing_says_so() {
    let site = Site::with_shaders(1);
    for line in ["opt in -o out -q --include *.dxil", "check in --include *.dxil", "stats in --exclude even"] {
        site.run(line, 0).complains("no input files were found");
    }
    assert_eq!(site.run("opt in -o out", 0).stderr, "");
}
