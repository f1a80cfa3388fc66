//! Reports, tables and the manual.

use serde_json::{Value, json};

use crate::*;

#[test]
fn the_json_report_has_every_file_in_order() {
    let site = Site::with_shaders(2);
    site.put("in/bad.dxil", DAMAGED);
    site.run("opt in -o out --passes dce --report deep/r.json", 1);
    let report = site.json("deep/r.json");
    assert_eq!((&report["schema"], &report["options"]["passes"]), (&json!(1), &json!("dce")));
    let [bad, first, _] = report["files"].as_array().unwrap().as_slice() else { panic!("{report}") };
    assert_eq!(bad["status"], "failed");
    assert!(bad["reason"].as_str().unwrap().starts_with("byte "));
    assert_eq!(first["status"], "changed");
    assert_eq!([&first["before"]["instructions"], &first["after"]["instructions"]], [3, 2]);
    assert_eq!(first["after"]["bytes"], site.get(first["output"].as_str().unwrap()).len());
    let dce = report["summary"]["steps"].as_array().unwrap().iter().find(|step| step["name"] == "dce").unwrap();
    assert_eq!([&dce["shaders"], &dce["instructions_removed"]], [2, 2]);
}

#[cfg(unix)]
#[test]
fn names_stay_text_in_the_page() {
    let site = Site::new();
    site.put("in/</script><!--<img src=x onerror=alert(1)>.ll", shader(0));
    site.run("opt in -o out --report r.html", 0);
    let page = String::from_utf8(site.get("r.html")).unwrap();
    let data = page.split_once("application/json\">").unwrap().1.split_once('<').unwrap().0;
    let data: Value = serde_json::from_str(data).unwrap();
    assert_eq!(data["files"][0][0], "in/</script><!--<img src=x onerror=alert(1)>.ll");
}

#[cfg(unix)]
#[test]
fn the_depfile_names_lists_folders_and_files() {
    let site = Site::new();
    site.put("in/a b.ll", shader(0));
    site.put("list", "in");
    site.run("opt @list -o out --depfile d", 0);
    assert_eq!(site.get("d"), b"out: \\\n  in \\\n  in/a\\ b.ll \\\n  list\nin:\nin/a\\ b.ll:\nlist:\n");
    site.put("in/x;reboot", "");
    site.run("opt in -o out --depfile d --depfile-target stamp", 0);
    let rule = String::from_utf8(site.get("d")).unwrap();
    assert!(rule.starts_with("stamp:") && !rule.contains("reboot") && rule.contains("can-hold:\n"), "{rule}");
}

#[test]
fn stats_counts_shaders_and_duplicates() {
    let site = Site::with_shaders(3);
    site.put("in/copy.ll", shader(0));
    site.put("in/notes.txt", "notes");
    let census: Value = serde_json::from_str(&site.run("stats in --json", 0).stdout).unwrap();
    assert_eq!(census["duplicates"], json!({"files": 1, "bytes": shader(0).len()}));
    assert_eq!(
        [&census["formats"]["text"]["files"], &census["other_files"]["files"], &census["instructions"]],
        [4, 1, 12]
    );
    site.run("stats in", 0).says("12 instructions");
}

#[test]
fn bench_times_each_step() {
    let site = Site::with_shaders(3);
    let bench: Value = serde_json::from_str(&site.run("bench in --passes dce --repeat 2 --json", 0).stdout).unwrap();
    let steps: Vec<_> = bench["steps"].as_array().unwrap().iter().map(|step| step["name"].as_str().unwrap()).collect();
    assert!(["read", "dce", "write"].iter().all(|step| steps.contains(step)), "{steps:?}");
    assert_eq!([&bench["shaders"], &bench["instructions"]], [3, 9]);
    site.run("bench in", 0).says("ns/instruction");
}

#[test]
fn bench_times_archives_and_permutations() {
    let site = Site::new();
    site.put("in/fog.dxil", include_bytes!("../../corpora/uber/fog.dxil"));
    site.put("in/notes.txt", "no shader");
    for (flags, wanted) in
        [("--pack", ["pack", "load tables", "unpack"]), ("--set Steps=4", ["prepare", "dce", "sign"])]
    {
        let bench: Value =
            serde_json::from_str(&site.run(&format!("bench in {flags} --repeat 1 --json"), 0).stdout).unwrap();
        let steps =
            Vec::from_iter(bench["steps"].as_array().unwrap().iter().map(|step| step["name"].as_str().unwrap()));
        assert!(bench["shaders"] == 1 && wanted.iter().all(|step| steps.contains(step)), "{bench}");
    }
    site.run("bench in --set Stepz=4", 1).complains("Steps");
    site.run("bench in --pack --sign", 2).complains("cannot be used with");
}

#[test]
fn the_manual_and_the_completions_know_the_options() {
    let site = Site::new();
    site.run("passes", 0).says("dxil-cleanup").says("The default pipeline");
    site.run("opt --help", 0).says("Examples:");
    site.run("man", 0).says(".TH shaderkiln").says(r"\-\-cache\-size");
    for shell in ["bash", "zsh", "fish", "powershell"] {
        site.run(&format!("completions {shell}"), 0).says("convert-dxbc");
    }
}

#[test]
fn the_reports_figures_add_up_and_name_duplicates() {
    let site = Site::with_shaders(3);
    site.put("in/a-copy.ll", shader(1));
    site.put("in/bad.dxil", DAMAGED);
    site.put("in/blur.dxbc", include_bytes!("../../corpora/dxbc/blur_ps.dxbc"));
    site.put("in/debug.dxil", include_bytes!("../../corpora/secrets/padded.dxil"));
    for flags in ["", " --no-dedup", " --cache cache", " --cache cache"] {
        site.run(&format!("opt in -o out --convert-dxbc --strip debug --report r.json{flags}"), 1);
        let report = site.json("r.json");
        let (summary, files) = (&report["summary"], report["files"].as_array().unwrap());
        let shaders = || files.iter().filter(|file| file["status"] != "failed");
        let total = |side: &str, what: &str| shaders().map(|file| file[side][what].as_i64().unwrap()).sum::<i64>();
        for (side, what) in [("before", "bytes"), ("after", "bytes"), ("before", "casts"), ("after", "instructions")] {
            assert_eq!(summary[side][what], total(side, what));
        }
        let steps = summary["steps"].as_array().unwrap().iter();
        let removed: i64 = steps.map(|step| step["instructions_removed"].as_i64().unwrap()).sum();
        assert_eq!(removed, total("before", "instructions") - total("after", "instructions"), "{flags}");
        let copies: Vec<_> = files.iter().filter(|file| !file["duplicate_of"].is_null()).collect();
        assert_eq!((copies.len(), &copies[0]["duplicate_of"]), (1, &files[0]["input"]));
    }
}

#[test]
fn no_report_or_depfile_overwrites_what_the_run_needs() {
    let site = Site::with_shaders(1);
    site.put("in/settings.json", "{}");
    site.put("list.json", "in");
    let before = site.tree("");
    for (line, victim) in [
        ("in -o out --report in/settings.json", "an input"),
        ("in --in-place --report in/../in/settings.json", "an input"),
        ("in/even/0.ll -o out --depfile in/even/0.ll", "an input"),
        ("@list.json -o out --report list.json", "a list"),
        ("in/even/0.ll -o out --depfile out", "the output"),
        ("in -o out --report out/settings.json", "the output of"),
        ("in -o out --report r.json --depfile r.json", "another file"),
    ] {
        site.run(&format!("opt {line}"), 2).complains(&format!("would overwrite {victim}"));
    }
    assert_eq!(site.tree(""), before);
    for _ in 0..2 {
        site.run("opt in -o out --report in/r.json --report in/r.html --depfile in/d", 0);
    }
}

#[test]
fn a_failed_run_leaves_no_fresh_stamp() {
    let site = Site::new();
    site.put("bad.dxil", DAMAGED);
    site.run("opt bad.dxil -o out.dxil --report r.json --depfile d", 1);
    let time = |name| fs::metadata(site.path(name)).unwrap().modified().unwrap();
    assert!(time("out.dxil") < time("bad.dxil") && time("r.json") < time("bad.dxil"));
    assert!(String::from_utf8(site.get("d")).unwrap().contains("\n.shaderkiln-the-last-run-failed:\n"));

    site.put("in/good.ll", shader(0));
    site.run("opt in bad.dxil -o out", 1);
    assert!(time("out") < time("bad.dxil"));
    site.run("opt in -o out", 0).says("1 not rewritten");
    assert!(time("out") >= time("bad.dxil"));
}

#[test]
fn the_ir_is_printed_after_the_steps_that_are_asked_for() {
    let site = Site::new();
    site.put("a.ll", shader(0).replace("%a, 1", "%a, 0"));
    let printed =
        |passes| site.run(&format!("opt a.ll -q -o b.ll --passes dce,instcombine --print-after {passes}"), 0).stderr;
    let (all, after_dce) = (printed("all"), printed("dce"));
    assert!(after_dce.starts_with("; a.ll after dce (") && after_dce.contains("add i32") && !after_dce.contains("mul"));
    assert!(all.starts_with(&after_dce) && all.contains("; a.ll after instcombine (") && all.contains("ret i32 %a"));
    assert_eq!(printed("sroa"), "");
}

#[test]
fn the_pipeline_that_is_printed_is_the_default() {
    let site = Site::new();
    site.put("a.dxil", include_bytes!("../../corpora/secrets/padded.dxil"));
    let listing = site.run("passes", 0).stdout;
    let outputs = ["default", listing.trim_end().rsplit_once(' ').unwrap().1, "default,dce"]
        .map(|passes| site.run(&format!("opt a.dxil -o - --emit ll --passes {passes}"), 0).stdout);
    assert!(outputs.iter().all(|output| *output == outputs[0]));
}
