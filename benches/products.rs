//! Archives, permutations and wrappers, through the Rust interface, on the repository's own shaders.

use std::hint::black_box;

use criterion::{Criterion, Throughput};
use shaderkiln::pack::{Archive, write};
use shaderkiln::{Optimizer, Options};

const FOG: &[u8] = include_bytes!("../corpora/uber/fog.dxil");

/// A small cache of the kind that archives are for: each permutation of one shader, by its name.
fn permutations() -> Vec<(String, Vec<u8>)> {
    let mut optimizer = Optimizer::new();
    let shader = optimizer.prepare(FOG, &Options::default()).unwrap();
    let bake = |number: usize| {
        let mut permutation = shader.permutation();
        permutation.set("Steps", number / 4).unwrap().set("Shadows", number & 1).unwrap();
        permutation.set("Dither", number >> 1 & 1).unwrap();
        (format!("fog_{number}"), optimizer.specialize(&permutation).unwrap().bytes.to_vec())
    };
    (0..64).map(bake).collect()
}

fn archives(criterion: &mut Criterion, files: &[(String, Vec<u8>)]) {
    let mut group = criterion.benchmark_group("archive");
    group.throughput(Throughput::Bytes(files.iter().map(|file| file.1.len() as u64).sum()));
    group.bench_function("pack", |bencher| bencher.iter(|| write::pack_bytes(files, &[]).unwrap()));
    let packed = write::pack_bytes(files, &[]).unwrap();
    let archive = Archive::open(&packed.bytes).unwrap();
    group.bench_function("load tables", |bencher| bencher.iter(|| archive.unloaded().preload().unwrap()));
    let (mut decoder, mut buffer) = (archive.decoder(), vec![0; 1 << 20]);
    group.bench_function("unpack", |bencher| {
        bencher.iter(|| archive.entries().for_each(|entry| decoder.decode(entry, &mut buffer).unwrap()));
    });
}

fn specializing(criterion: &mut Criterion) {
    let (mut group, mut optimizer) = (criterion.benchmark_group("specialize"), Optimizer::new());
    group.bench_function("prepare", |bencher| bencher.iter(|| optimizer.prepare(FOG, &Options::default()).unwrap()));
    let shader = optimizer.prepare(FOG, &Options::default()).unwrap();
    for steps in [0, 8] {
        let mut permutation = shader.permutation();
        permutation.set("Steps", steps).unwrap();
        group.bench_function(format!("{steps} steps"), |bencher| {
            bencher.iter(|| black_box(optimizer.specialize(&permutation).unwrap().bytes.len()));
        });
    }
}

fn wrappers(criterion: &mut Criterion, files: &[(String, Vec<u8>)]) {
    let mut blob = b"NVSP".to_vec();
    for (key, shader) in files {
        blob.extend([key.len(), shader.len()].into_iter().flat_map(|len| (len as u32).to_le_bytes()));
        blob.extend(key.bytes().chain(shader.iter().copied()));
    }
    let numbers = Vec::from_iter(FOG.iter().map(|byte| format!("{byte:#04x}")));
    let header = format!("const unsigned char g_main[] = {{\n{}\n}};\n", numbers.join(", ")).into_bytes();
    let mut other = vec![0; 1 << 20];
    fastrand::Rng::with_seed(1).fill(&mut other);

    let (mut group, mut optimizer, options) =
        (criterion.benchmark_group("wrapper"), Optimizer::new(), Options::default());
    for (name, file) in [("ShaderMake blob", blob), ("C header", header), ("search", other)] {
        group.throughput(Throughput::Bytes(file.len() as u64)).bench_function(name, |bencher| {
            bencher.iter(|| black_box(optimizer.optimize(&file, &options).unwrap().bytes.len()));
        });
    }
}

fn main() {
    let (mut criterion, files) = (Criterion::default().configure_from_args(), permutations());
    archives(&mut criterion, &files);
    specializing(&mut criterion);
    wrappers(&mut criterion, &files);
    criterion.final_summary();
}
