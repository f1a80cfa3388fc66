//! `shaderkiln specialize`.

use super::*;

const FOG: &[u8] = include_bytes!("../../corpora/uber/fog.dxil");
const SETS: &str = include_str!("../../corpora/uber/fog.json");
const COOK: &str = "specialize fog.dxil -o out --sets sets.json";

fn site() -> Site {
    let site = Site::new();
    site.put("fog.dxil", FOG);
    site.put("sets.json", SETS);
    site
}

#[test]
fn the_list_has_names_types_and_places() {
    site().run("specialize fog.dxil --list", 0).says("Options.Tint      float3     b0:space99:16\n");
}

#[test]
fn each_set_gives_the_bytes_of_the_same_values_on_the_command_line() {
    let site = site();
    let ran = site.run(&format!("{COOK} --verify --report report.json --depfile out.d"), 0);
    ran.says("4 verified").says("Options is no longer read in 4").says("the same bytes come from off, menu\n");
    assert_eq!(site.names("out"), ["high", "low", "menu", "off"].map(|set| format!("fog.{set}.dxil")));
    site.run(
        "specialize fog.dxil -o one --set Steps=8 --set Shadows=1 --set Options.Dither=true --set Tint=1,.5,.25",
        0,
    );
    assert_eq!(site.get("one"), site.get("out/fog.high.dxil"));

    let report = site.json("report.json");
    assert_eq!(
        report["summary"]["permutations"]["same"],
        serde_json::json!([{"input": "fog.dxil", "sets": ["off", "menu"]}])
    );
    assert_eq!(report["files"][2]["baked"]["buffers"]["Options"], "unread");
    let removed = report["summary"]["steps"].as_array().unwrap().iter().map(|step| &step["instructions_removed"]);
    let [before, after] = ["before", "after"].map(|side| report["summary"][side]["instructions"].as_i64().unwrap());
    assert_eq!(removed.map(|removed| removed.as_i64().unwrap()).sum::<i64>(), before - after);
    assert!(String::from_utf8(site.get("out.d")).unwrap().starts_with("out: \\\n  fog.dxil \\\n  sets.json\n"));
}

#[test]
fn the_cache_knows_the_values_and_keeps_the_summary() {
    let (site, line) = (site(), format!("{COOK} --cache cache"));
    site.run(&line, 0);
    let first = site.tree("out");
    site.run(&line, 0).says("4 from the cache").says("come from off, menu").says("no longer read in 4");
    site.put("sets.json", SETS.replace("\"Steps\": 8", "\"Steps\": 7"));
    site.run(&line, 0).says("3 from the cache");
    assert_ne!(site.get("out/fog.high.dxil"), first["fog.high.dxil"]);
    site.run(&format!("{line} --set Density=2"), 0).says("View is still read in 2");
    assert_ne!(site.get("out/fog.low.dxil"), first["fog.low.dxil"]);
}

#[test]
fn sets_as_windows_tools_save_them_read_the_same() {
    let (site, text) = (site(), format!("\u{feff}{}", SETS.replace('\n', "\r\n")));
    site.run(COOK, 0);
    for bytes in [text.clone().into_bytes(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        site.put("windows.json", bytes);
        site.run("specialize fog.dxil -o again --sets windows.json -j3", 0);
        assert_eq!(site.tree("again"), site.tree("out"));
    }
}

#[test]
fn objects_set_the_parts_that_they_name() {
    let site = Site::new();
    site.put("a.dxil", include_bytes!("../../corpora/uber/fields_cs_6_0.dxil"));
    site.put(
        "sets.json",
        r#"{"a": {"Options": {"lights": [{}, {}, {"kind": 3}]}}, "b": {"lights[2].kind": "0x3"}, "c": {}}"#,
    );
    site.run("specialize a.dxil -o out --sets sets.json", 0).says("come from a, b\n");
}

#[test]
fn one_wrong_set_stops_the_run_before_anything_is_written() {
    let site = site();
    let deep = format!(r#"{{"a": {}1{}}}"#, r#"{"x":"#.repeat(500), "}".repeat(500));
    for (sets, complaint) in [
        (
            r#"{"a": {"Steps": 1}, "b": {"Stesp": 1}}"#,
            "fog.dxil: set b: nothing is named Stesp; the nearest are Options.Steps",
        ),
        (r#"{"a": {"Steps": 1.5}}"#, "does not fit Steps"),
        (r#"{"a": {"Steps": null}}"#, "does not fit Steps"),
        (r#"{"a": {}, "a": {}}"#, "two sets are named"),
        (r#"{"../a": {}}"#, "cannot be part of a file's"),
        (r#"{"Steps": 1}"#, "not an object"),
        ("{\n\"a\": {},}", "sets.json: trailing comma at line 2"),
        ("{}", "there is no set"),
        (&deep, "nest past the limit"),
    ] {
        site.put("sets.json", sets);
        site.run(&format!("{COOK} --report report.json --cache cache"), 2).complains(complaint);
        assert_eq!(fs::read_dir(site.path("")).unwrap().count(), 2);
    }
}

#[test]
fn nothing_stands_in_for_a_shader_that_fails_and_the_others_go_on() {
    let site = site();
    [("in/fog.dxil", FOG), ("in/bad.dxil", DAMAGED.as_bytes()), ("in/notes.txt", b"notes")]
        .iter()
        .for_each(|(name, bytes)| site.put(name, bytes));
    site.run("specialize in -o out --set Steps=1", 1).complains("bad.dxil");
    assert_eq!(site.names("out"), ["fog.dxil"]);
    site.run("specialize in/notes.txt -o one --set Steps=1", 1).complains("no shader");
    assert!(!site.path("one").exists());
}
