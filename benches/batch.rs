//! Whole runs over a folder, and the C interface beside the Rust one.
//!
//! The shaders are the samples, or those under `SHADERKILN_BENCH_INPUT`. Set `TMPDIR` to a RAM disk.

use std::hint::black_box;
use std::num::NonZero;
use std::path::PathBuf;
use std::{env, fs};

use criterion::{BatchSize, Criterion, Throughput};
use shaderkiln::batch::{CacheFolder, Cook, Destination, Schedule, Sources};
use shaderkiln::capi::{shaderkiln_context_new, shaderkiln_optimize};
use shaderkiln::{Optimizer, Options};
use tempfile::{TempDir, tempdir};

fn shaders() -> Vec<Vec<u8>> {
    let folder = env::var_os("SHADERKILN_BENCH_INPUT").map_or("corpora/samples".into(), PathBuf::from);
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    entries.filter(|entry| entry.file_type().is_file()).map(|entry| fs::read(entry.path()).unwrap()).collect()
}

fn whole_runs(criterion: &mut Criterion) {
    let (input, cache, shaders) = (tempdir().unwrap(), tempdir().unwrap(), shaders());
    let files = shaders.len().max(1000);
    for (number, shader) in shaders.iter().cycle().take(files).enumerate() {
        fs::write(input.path().join(number.to_string()), shader).unwrap();
    }
    let sources = Sources::new([input.path()]);
    let cache = CacheFolder { path: cache.path().to_owned(), max_bytes: u64::MAX };

    let mut group = criterion.benchmark_group("batch");
    group.throughput(Throughput::Elements(files as u64)).sample_size(10);
    for (name, threads, deduplicate, cache) in [
        ("one thread", 1, false, None),
        ("two threads", 2, false, None),
        ("duplicates once", 1, true, None),
        ("warm cache", 1, false, Some(cache)),
    ] {
        let schedule = Schedule { threads: NonZero::new(threads), ..Schedule::default() };
        let run = |out: &mut TempDir| {
            let mut cook = Cook::new(Destination::Folder(out.path().join("out")));
            (cook.deduplicate, cook.cache) = (deduplicate, cache.clone());
            assert_eq!(cook.run(&sources, &schedule, |_| {}).unwrap().files.failed, 0);
        };
        group.bench_function(name, |bencher| {
            bencher.iter_batched_ref(|| tempdir().unwrap(), run, BatchSize::PerIteration)
        });
    }
}

fn interfaces(criterion: &mut Criterion) {
    let (shaders, options) = (shaders(), Options::default());
    let (mut optimizer, mut context) = (Optimizer::new(), shaderkiln_context_new());
    optimizer.set_parallel(false);
    let mut group = criterion.benchmark_group("interface");
    group.throughput(Throughput::Elements(shaders.len() as u64));
    group.bench_function("rust", |bencher| {
        bencher.iter(|| shaders.iter().for_each(|shader| drop(black_box(optimizer.optimize(shader, &options)))));
    });
    group.bench_function("c", |bencher| {
        bencher.iter(|| {
            for shader in &shaders {
                // SAFETY: the pointer and the size are those of a slice.
                black_box(unsafe { shaderkiln_optimize(Some(&mut context), shader.as_ptr(), shader.len()) });
            }
        });
    });
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    whole_runs(&mut criterion);
    interfaces(&mut criterion);
    criterion.final_summary();
}
