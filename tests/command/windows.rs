//! What only Windows can get wrong.

use crate::*;

impl Site {
    /// The absolute path, with `\\?\` before it.
    fn verbatim(&self, name: &str) -> String {
        let path = self.path(name).canonicalize().unwrap().to_str().unwrap().to_owned();
        assert!(path.starts_with(r"\\?\"));
        path
    }

    #[track_caller]
    fn run_words(&self, words: &[&str], status: i32) -> Ran {
        Ran::from(Command::new(BINARY).args(words).current_dir(self.path("")).output().unwrap()).with_status(status)
    }
}

#[test]
fn a_large_or_read_only_file_is_replaced_in_place() {
    let site = Site::new();
    site.put("in/large.ll", shader(0) + &"\n".repeat(2 << 20));
    site.put("in/locked.ll", shader(1));
    let permissions = || fs::metadata(site.path("in/locked.ll")).unwrap().permissions();
    let mut read_only = permissions();
    read_only.set_readonly(true);
    fs::set_permissions(site.path("in/locked.ll"), read_only).unwrap();
    site.run("opt in --in-place", 0);
    assert_eq!(site.tree("in"), [("large.ll".into(), optimized(0)), ("locked.ll".into(), optimized(1))].into());
    assert!(permissions().readonly());
}

#[test]
fn a_glob_may_have_backslashes() {
    let site = Site::with_shaders(4);
    site.put("in/even/deep/secret.txt", "secret");
    site.run(r"opt in -o out --exclude even\deep\ --exclude .\odd\3.*", 0);
    assert_eq!(site.tree("out"), cooked(3));
}

#[test]
fn a_path_may_be_long() {
    let (site, name) = (Site::new(), format!("{}a.ll", format!("{}/", "n".repeat(100)).repeat(4)));
    site.put(&format!("in/{name}"), shader(0));
    site.run("opt in -o out", 0);
    site.run("opt in --in-place", 0);
    assert_eq!([site.tree("out"), site.tree("in")], [(); 2].map(|()| [(name.clone(), optimized(0))].into()));
}

#[test]
fn names_that_differ_only_in_case_collide() {
    let site = Site::new();
    site.put("one/a.ll", shader(0));
    site.put("other/A.ll", shader(1));
    site.run("opt one other -o out", 2).complains("would both land on");
}

#[test]
fn the_base_may_be_spelled_in_another_way() {
    let site = Site::with_shaders(2);
    site.run_words(&["opt", r"IN\even\0.ll", &site.verbatim("in/odd/1.ll"), "--base", "in", "-o", "out"], 0);
    assert_eq!(site.tree("out"), cooked(2));
    site.run_words(&["opt", r"in\odd", "--base", &site.verbatim("in"), "-o", "again"], 0);
    assert_eq!(site.names("again"), ["odd/1.ll"]);
    site.run(r"opt in -o IN\out", 2).complains("inside the input");
}

#[test]
fn wildcards_are_expanded() {
    let site = Site::new();
    ["[1]/a.ll", "[1]/B.LL", "[1]/c.txt"].iter().for_each(|name| site.put(name, shader(0)));
    site.run(r"opt [1]\*.ll -o out", 0);
    assert_eq!(site.names("out"), ["B.LL", "a.ll"]);
    site.run(r"opt [1]\*.dxil -o none\", 1).complains("*.dxil: cannot read");
}

#[test]
fn nul_takes_an_output_and_a_depfile() {
    let site = Site::with_shaders(1);
    site.run(r"opt in\even\0.ll -o NUL", 0);
    site.run("opt in -o out --depfile nul", 0);
    assert_eq!(site.names(""), ["in/even/0.ll", "out/even/0.ll"]);
}

#[test]
fn a_verbatim_prefix_reaches_no_depfile_or_message() {
    let site = Site::with_shaders(1);
    let input = site.verbatim("in");
    site.run_words(&["opt", &input, "-o", "out", "--depfile", "d"], 0);
    let rule = String::from_utf8(site.get("d")).unwrap();
    assert!(rule.contains("/in/even/0.ll:") && !rule.contains(".shaderkiln"), "{rule}");
    site.put("in/bad.dxil", DAMAGED);
    assert!(site.run_words(&["check", &input], 1).stderr.starts_with(&input[4..]));
}
