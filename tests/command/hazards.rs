//! Odd files, and a machine that fails.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};

use crate::*;

impl Site {
    fn shell(&self, script: &str) -> Ran {
        Command::new("sh").args(["-c", script, BINARY]).current_dir(self.path("")).output().unwrap().into()
    }

    fn chmod(&self, name: &str, mode: u32) {
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(mode)).unwrap();
    }

    /// Runs as someone whom permissions bind, which the administrator is not.
    fn run_unprivileged(&self, line: &str) -> Ran {
        if fs::metadata(self.path("")).unwrap().uid() != 0 {
            return self.command(line).output().unwrap().into();
        }
        self.chmod("", 0o777);
        // A copy by another process: one by this process could be open in a neighbouring test's fork.
        self.shell("cp \"$0\" binary").with_status(0);
        let mut command = Command::new(self.path("binary"));
        command.args(line.split(' ')).current_dir(self.path("")).uid(65534).gid(65534).output().unwrap().into()
    }

    /// Starts a run that cannot end by itself: it has more failures to print than its pipe holds.
    fn start_stuck(&self, line: &str) -> Child {
        let long = "x".repeat(200);
        (0..1000).for_each(|number| self.put(&format!("in/{}.{long}", name(number)), DAMAGED));
        let mut child = self.command(line).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        std::io::Read::read_exact(child.stderr.as_mut().unwrap(), &mut [0]).unwrap();
        child
    }

    /// Asserts that each shader under a folder is whole, before or after. Gives the number that are after.
    fn whole_shaders(&self, folder: &str, count: usize) -> usize {
        let is_done = |&number: &usize| match fs::read(self.path(&format!("{folder}/{}", name(number)))) {
            Ok(bytes) if bytes == optimized(number) => true,
            Ok(bytes) if bytes == shader(number).as_bytes() && folder == "in" => false,
            Err(_) if folder != "in" => false,
            other => panic!("{}: {other:?}", name(number)),
        };
        (0..count).filter(is_done).count()
    }
}

#[test]
fn a_kill_leaves_whole_files_and_the_next_run_leaves_nothing_else() {
    for (line, folder) in [("opt in -o out -j 2", "out"), ("opt in --in-place -j 2", "in")] {
        let site = Site::with_shaders(200);
        let mut child = site.start_stuck(line);
        child.kill().unwrap();
        child.wait().unwrap();
        site.whole_shaders(folder, 200);
        site.run(line, 1);
        assert_eq!((site.whole_shaders(folder, 200), site.tree(folder).len()), (200, 1200));
    }
}

#[test]
fn ctrl_c_ends_the_run_early_and_cleanly() {
    let site = Site::with_shaders(200);
    let child = site.start_stuck("opt in -o out -j 2 --report r.json");
    site.shell(&format!("kill -INT {}", child.id())).with_status(0);
    Ran::from(child.wait_with_output().unwrap()).with_status(130).complains("interrupted");
    site.whole_shaders("out", 200);
    assert!(
        site.tree("out").len() < 1200 && !site.path("out/.shaderkiln-tmp").exists() && !site.path("r.json").exists()
    );
}

#[test]
fn a_write_that_runs_out_of_room_costs_no_file() {
    let site = Site::with_shaders(1);
    let long = shader(1).replace("@f", &format!("@{}", "f".repeat(4000)));
    site.put("in/long.ll", &long);
    site.put("out/long.ll", "old");
    for flags in ["-o out", "--in-place"] {
        site.shell(&format!("trap '' XFSZ; ulimit -f 2; \"$0\" opt in {flags}")).with_status(1).complains("too large");
    }
    for (folder, kept) in [("out", "old"), ("in", &long)] {
        assert_eq!(site.tree(folder), [(name(0), optimized(0)), ("long.ll".into(), kept.into())].into());
    }
}

#[test]
fn what_cannot_be_read_or_written_is_named() {
    let site = Site::with_shaders(4);
    site.chmod("in/even/2.ll", 0);
    site.chmod("in/odd", 0);
    let ran = site.run_unprivileged("opt in -o out").with_status(1);
    site.chmod("in/odd", 0o755);
    ran.complains("in/even/2.ll: cannot read: Permission denied").complains("in/odd: cannot read: Permission denied");
    assert_eq!(site.tree("out"), cooked(1));

    fs::create_dir(site.path("locked")).unwrap();
    site.chmod("locked", 0o555);
    site.run_unprivileged("opt in/odd -o locked")
        .with_status(1)
        .complains("cannot write locked/1.ll: Permission denied");
    site.run_unprivileged("opt in/odd -o fine --cache locked").with_status(0).complains("cache could not keep");
}

#[test]
fn permissions_carry_over() {
    let site = Site::with_shaders(2);
    site.chmod("in/even/0.ll", 0o600);
    site.chmod("in/odd/1.ll", 0o444);
    site.run("opt in -o out", 0);
    site.run("opt in --in-place", 0);
    let mode = |name| fs::metadata(site.path(name)).unwrap().mode() & 0o777;
    assert_eq!(["out/even/0.ll", "in/even/0.ll", "in/odd/1.ll"].map(mode), [0o600, 0o600, 0o444]);
}

#[test]
fn what_is_made_of_a_private_input_is_private() {
    let site = Site::with_shaders(1);
    site.run("opt in -o out", 0);
    site.chmod("in/even/0.ll", 0o600);
    site.run("opt in -o out --cache cache", 0);
    let entry = site.names("cache").into_iter().find(|name| name.ends_with(".kiln")).unwrap();
    for name in ["out/even/0.ll", &format!("cache/{entry}")] {
        assert_eq!(fs::metadata(site.path(name)).unwrap().mode() & 0o777, 0o600);
    }
}

#[test]
fn links_are_followed_inside_the_tree_and_never_in_place() {
    let site = Site::with_shaders(1);
    site.put("outside.ll", shader(1));
    let links = [
        ("even/0.ll", "alias.ll"),
        ("even", "twin"),
        (".", "loop"),
        ("..", "up"),
        ("self", "self"),
        ("gone", "dangling"),
    ];
    links.iter().for_each(|(target, link)| symlink(target, site.path("in").join(link)).unwrap());
    site.run("opt in -o a", 0).says("3 changed, 4 skipped").complains("in/loop: skipped: a link that loops");
    assert_eq!(site.names("a"), ["alias.ll", "even/0.ll", "twin/0.ll"]);

    symlink("../outside.ll", site.path("in/away.ll")).unwrap();
    site.run("opt in -o b", 1).complains("in/away.ll: a link that leads out");
    assert_eq!(site.tree("b"), site.tree("a"));
    site.run("opt in -o c --follow-links", 0);
    assert_eq!(site.get("c/away.ll"), optimized(1));

    site.run("opt in --in-place", 0).says("1 changed, 7 skipped");
    assert!(site.get("outside.ll") == shader(1).as_bytes() && site.path("in/alias.ll").is_symlink());
}

#[test]
fn links_that_multiply_or_lead_between_input_and_output_fail() {
    let site = Site::with_shaders(2);
    site.shell("mkdir out && ln -s ../in/even out/even && ln -s ../out in/fed").with_status(0);
    site.run("opt in -o out --follow-links", 1).complains("leads into an input").complains("leads to the output");
    assert_eq!(site.get("in/even/0.ll"), shader(0).as_bytes());

    site.shell("for n in $(seq 30); do mkdir -p web/$n; ln -s ../$((n+1)) web/$n/a; ln -s ../$((n+1)) web/$n/b; done");
    site.run("check web", 1).complains("inside another link");
}

#[test]
fn pipes_are_never_read_or_replaced() {
    let site = Site::with_shaders(1);
    site.shell("mkfifo in/pipe sink").with_status(0);
    site.run("opt in -o out", 0).complains("in/pipe: skipped");
    site.run("opt in/pipe -o x", 1).complains("not a regular file");
    site.shell("cat sink > got & \"$0\" opt in/even/0.ll -o sink && wait").with_status(0);
    assert!(site.get("got") == optimized(0) && fs::metadata(site.path("sink")).unwrap().file_type().is_fifo());
}

#[cfg(target_os = "linux")]
#[test]
fn odd_names_are_kept_and_printed_as_text() {
    let site = Site::with_shaders(1);
    let longest = [b'n'; 255];
    let names = [OsStr::from_bytes(b"caf\xe9\n\x1b[2J.dxil"), OsStr::from_bytes(&longest)];
    fs::write(site.path("in").join(names[0]), DAMAGED).unwrap();
    fs::write(site.path("in").join(names[1]), shader(0)).unwrap();
    let ran = site.run("opt in -o out --report r.json", 1).complains(r"in/caf\xe9\n\u{1b}[2J.dxil: ");
    assert_eq!(ran.stderr.lines().count(), 1);
    assert_eq!(names.map(|name| fs::read(site.path("out").join(name)).unwrap()), [DAMAGED.into(), optimized(0)]);
    assert_eq!(site.json("r.json")["files"][0]["input"], "in/caf\\xe9\n\u{1b}[2J.dxil");
}
