//! The two passes toward SPIR-V, on their own cases or on the modules under `SHADERKILN_BENCH_INPUT`.
//!
//! `tools/time_spirv.py` sets the second beside LLVM's pass.

use std::time::Duration;
use std::{env, fs};

use criterion::{Criterion, Throughput};
use shaderkiln::arena::Arena;
use shaderkiln::formats::{bitcode, text};
use shaderkiln::passes::{self, Pass, Settings};

fn spirv_passes(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("spirv");
    for name in ["simplify-pointer-bitcast", "spirv-emit-intrinsics"] {
        let folder = env::var("SHADERKILN_BENCH_INPUT").unwrap_or_else(|_| format!("corpora/passes/{name}"));
        let files: Vec<_> =
            fs::read_dir(folder).unwrap().map(|entry| fs::read(entry.unwrap().path()).unwrap()).collect();
        let (pass, mut arena): (Pass, _) = (name.parse().unwrap(), Arena::default());
        let mut time_of = |file: &Vec<u8>| {
            arena.reset();
            let read = if file.starts_with(b"BC") { bitcode::read } else { text::read };
            let mut module = read(file, &arena).unwrap();
            let start = std::time::Instant::now();
            passes::run(&mut module, Some(&[pass]), Settings::default()).unwrap();
            start.elapsed()
        };
        group.throughput(Throughput::Elements(files.len() as u64)).bench_function(name, |bencher| {
            bencher.iter_custom(|rounds| (0..rounds).flat_map(|_| &files).map(&mut time_of).sum::<Duration>());
        });
    }
    group.finish();
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    spirv_passes(&mut criterion);
    criterion.final_summary();
}
