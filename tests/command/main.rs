//! Runs the real command in temporary folders.

mod c_reader;
mod cache;
#[cfg(unix)]
mod hazards;
mod inputs;
mod outputs;
mod pack;
mod prune;
mod reports;
mod secrets;
mod specialize;
#[cfg(windows)]
mod windows;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use shaderkiln::{Optimizer, Options};

const BINARY: &str = env!("CARGO_BIN_EXE_shaderkiln");
const DAMAGED: &str = "DXBC, and then nothing that a container needs";

/// A shader with one dead instruction. Each number gives another.
fn shader(number: usize) -> String {
    format!("define i32 @f(i32 %a) {{\n  %dead = mul i32 %a, %a\n  %b = add i32 %a, {}\n  ret i32 %b\n}}\n", number + 1)
}

/// What the library makes of that shader.
fn optimized(number: usize) -> Vec<u8> {
    let output = Optimizer::new().optimize(shader(number).as_bytes(), &Options::default()).unwrap().bytes.to_vec();
    assert_ne!(output, shader(number).as_bytes());
    output
}

/// A temporary folder to run in.
struct Site(tempfile::TempDir);

struct Ran {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Site {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With `count` shaders in two folders under `in`.
    fn with_shaders(count: usize) -> Self {
        let site = Self::new();
        (0..count).for_each(|number| site.put(&format!("in/{}", name(number)), shader(number)));
        site
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn put(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    fn get(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_slice(&self.get(name)).unwrap()
    }

    /// Every file under a folder, by its name there.
    fn tree(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let root = self.path(folder);
        let files = walkdir::WalkDir::new(&root).into_iter().flatten().filter(|entry| entry.file_type().is_file());
        let name = |path: &std::path::Path| path.strip_prefix(&root).unwrap().to_string_lossy().replace('\\', "/");
        files.map(|file| (name(file.path()), fs::read(file.path()).unwrap())).collect()
    }

    fn names(&self, folder: &str) -> Vec<String> {
        self.tree(folder).into_keys().collect()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.args(line.split(' ')).current_dir(self.0.path());
        command
    }

    #[track_caller]
    fn run(&self, line: &str, status: i32) -> Ran {
        Ran::from(self.command(line).output().unwrap()).with_status(status)
    }
}

fn name(number: usize) -> String {
    format!("{}/{number}.ll", ["even", "odd"][number % 2])
}

/// The tree that `Site::with_shaders` is to give.
fn cooked(count: usize) -> BTreeMap<String, Vec<u8>> {
    (0..count).map(|number| (name(number), optimized(number))).collect()
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Ran {
    #[track_caller]
    fn with_status(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    fn says(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no {text:?} in {:?}", self.stdout);
        self
    }

    #[track_caller]
    fn complains(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} in {:?}", self.stderr);
        self
    }
}
