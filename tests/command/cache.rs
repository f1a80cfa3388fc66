//! Work that is not done twice.

use crate::*;

#[test]
fn identical_shaders_are_optimized_once() {
    let site = Site::new();
    (0..200).for_each(|copy| site.put(&format!("in/{copy}.ll"), shader(copy % 50)));
    site.run("opt in -o once -j 1 --report r.json", 0).says("150 from duplicates");
    assert_eq!(site.json("r.json")["summary"]["steps"][0]["shaders"], 50);
    assert!(!site.run("opt in -o each --no-dedup", 0).stdout.contains("duplicates"));
    assert_eq!(site.tree("once"), site.tree("each"));
}

#[test]
fn the_cache_is_keyed_by_contents_and_options() {
    let site = Site::with_shaders(6);
    let hits = |flags: &str| {
        site.run(&format!("opt in -o out --cache cache --report r.json{flags}"), 0);
        site.json("r.json")["summary"]["cache_hits"].as_u64().unwrap()
    };
    assert_eq!(
        [hits(""), hits(" --passes none"), hits(" --passes dce"), hits(" --passes none"), hits("")],
        [0, 0, 0, 6, 6]
    );
    assert_eq!(site.tree("out"), cooked(6));
    site.put("in/even/0.ll", shader(9));
    assert_eq!((hits(""), site.get("out/even/0.ll")), (5, optimized(9)));
}

#[test]
fn a_damaged_entry_is_a_miss_and_is_mended() {
    let site = Site::with_shaders(5);
    site.run("opt in -o cold --cache cache", 0);
    let mut entries = Vec::from_iter(site.tree("cache").into_iter().filter(|entry| entry.0.ends_with(".kiln")));
    *entries[0].1.last_mut().unwrap() ^= 1;
    entries[1].1.truncate(40);
    entries[2].1.clear();
    entries[3].1 = entries[4].1.clone();
    entries.iter().for_each(|(name, contents)| site.put(&format!("cache/{name}"), contents));
    site.put("cache/.shaderkiln-usage", "junk");
    site.run("opt in -o warm --cache cache", 0).says("; 1 from the cache");
    assert_eq!(site.tree("warm"), cooked(5));
    site.run("opt in -o warm --cache cache", 0).says("; 5 from the cache");
}

#[test]
fn the_cache_keeps_under_its_cap_and_removes_only_its_own() {
    let site = Site::with_shaders(200);
    site.put("cache/ab/thesis.kiln", "mine");
    let bytes = || site.tree("cache").values().map(Vec::len).sum::<usize>();
    site.run("opt in -o out --cache cache --cache-size 20kB", 0);
    assert!((10_000..20_100).contains(&bytes()), "{}", bytes());
    site.run("opt in/even/0.ll -o out --cache cache --cache-size 5kB", 0);
    assert!(bytes() < 5100);
    assert_eq!((site.tree("out").len(), site.get("cache/ab/thesis.kiln")), (201, b"mine".into()));
}
