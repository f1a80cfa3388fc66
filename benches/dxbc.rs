//! The stages of taking DXBC: listing it, converting it, and the whole way to a signed container.

use std::hint::black_box;

use criterion::{Criterion, Throughput};
use shaderkiln::arena::Arena;
use shaderkiln::formats::container::Container;
use shaderkiln::formats::dxbc;
use shaderkiln::{Optimizer, Options, Passes};

const SAMPLES: [&[u8]; 6] = [
    include_bytes!("../corpora/dxbc/blur_ps.dxbc"),
    include_bytes!("../corpora/dxbc/histogram_cs.dxbc"),
    include_bytes!("../corpora/dxbc/skin_vs.dxbc"),
    include_bytes!("../corpora/dxbc/sprite_gs.dxbc"),
    include_bytes!("../corpora/dxbc/terrain_ds.dxbc"),
    include_bytes!("../corpora/dxbc/terrain_hs.dxbc"),
];

fn stages(criterion: &mut Criterion) {
    let containers = SAMPLES.map(|bytes| Container::parse(bytes).unwrap());
    let mut group = criterion.benchmark_group("dxbc");
    group.throughput(Throughput::Elements(SAMPLES.len() as u64));
    let mut arena = Arena::default();
    group.bench_function("disassemble", |bencher| {
        bencher.iter(|| {
            for container in &containers {
                black_box(dxbc::disassemble(container, &arena).unwrap());
                arena.reset();
            }
        });
    });
    group.bench_function("convert", |bencher| {
        bencher.iter(|| {
            for container in &containers {
                black_box(dxbc::convert(container, &arena, true).unwrap());
                arena.reset();
            }
        });
    });
    for (name, passes) in [("clean up and sign", Passes::List(Vec::new())), ("optimize and sign", Passes::Default)] {
        let mut options = Options::default();
        (options.convert_dxbc, options.passes) = (true, passes);
        let mut optimizer = Optimizer::new();
        group.bench_function(name, |bencher| {
            bencher
                .iter(|| SAMPLES.iter().for_each(|bytes| _ = black_box(optimizer.optimize(bytes, &options).unwrap())));
        });
    }
    group.finish();
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    stages(&mut criterion);
    criterion.final_summary();
}
