//! The stages around the passes: reading, writing, upkeep, checking, interpreting, signing, and the text form.

use std::hint::black_box;
use std::time::Instant;

use criterion::{BatchSize, Bencher, Criterion, Throughput};
use shaderkiln::arena::Arena;
use shaderkiln::dxil::{self, rules};
use shaderkiln::formats::container::{Variant, finish_all};
use shaderkiln::formats::{bitcode, text};
use shaderkiln::ir::Module;
use shaderkiln::synth::Recipe;
use shaderkiln::{Optimizer, analysis, eval, passes};

/// Times `work` on a fresh copy of the module in `code`, which is read outside the timing.
fn on_module<T>(code: &[u8], mut work: impl FnMut(&mut Module<'_>) -> T) -> impl FnMut(&mut Bencher<'_>) {
    move |bencher| {
        let mut arena = Arena::default();
        bencher.iter_custom(|rounds| {
            let mut round = || {
                arena.reset();
                let mut module = bitcode::read(code, &arena).unwrap();
                let start = Instant::now();
                black_box(work(&mut module));
                start.elapsed()
            };
            (0..rounds).map(|_| round()).sum()
        });
    }
}

fn modules(criterion: &mut Criterion) {
    let (home, mut code, mut listing) = (Arena::default(), Vec::new(), Vec::new());
    let mut module = Recipe::engine(1, 3000).module(&home);
    passes::run(&mut module, None, passes::Settings::default()).unwrap();
    dxil::remove_unused(&mut module, false).unwrap();
    bitcode::write(&mut module, false, &mut code).unwrap();
    text::write(&mut module, &mut listing).unwrap();

    let mut group = criterion.benchmark_group("stage");
    group.throughput(Throughput::Elements(module.bodies.iter().map(|body| body.inst_count() as u64).sum()));
    let (mut arena, mut out) = (Arena::default(), Vec::new());
    type Reader = for<'a> fn(&'a [u8], &'a Arena) -> shaderkiln::Result<Module<'a>>;
    for (name, read, input) in [("read", bitcode::read as Reader, &code), ("parse text", text::read, &listing)] {
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                arena.reset();
                black_box(read(input, &arena).unwrap().bodies.len())
            });
        });
    }
    let write = |module: &mut Module<'_>| {
        out.clear();
        bitcode::write(module, false, &mut out).unwrap();
    };
    group.bench_function("write", on_module(&code, write));
    let print = |module: &mut Module<'_>| {
        out.clear();
        text::write(module, &mut out).unwrap();
    };
    group.bench_function("print text", on_module(&code, print));
    group
        .bench_function("upkeep", on_module(&code, |module| dxil::remove_unused(module, false).unwrap().flags(module)));
    group.bench_function("verify the IR", on_module(&code, |module| analysis::verify(module).unwrap()));
    group.bench_function("check the rules", on_module(&code, |module| rules::faults(module).len()));
    group.bench_function("interpret", on_module(&code, |module| eval::compare(module, module, 0)));
}

fn signing(criterion: &mut Criterion) {
    // The digest does not look at what it covers, so only the sizes are like those of real containers.
    let containers: Vec<_> = (0..Optimizer::GROUP).map(|index| vec![7; 4000 + 750 * index]).collect();
    let messages = || containers.iter().map(|bytes| Variant::Retail.message(bytes, 0)).collect::<Vec<_>>();
    let mut group = criterion.benchmark_group("sign");
    group.throughput(Throughput::Bytes(containers.iter().map(|bytes| bytes.len() as u64).sum()));
    for (name, in_lanes) in [("one by one", false), ("side by side", true)] {
        let sign = |messages: &mut Vec<_>| {
            if in_lanes {
                finish_all(messages);
            }
            messages.iter_mut().for_each(|message| _ = black_box(message.finish()));
        };
        group.bench_function(name, |bencher| bencher.iter_batched_ref(messages, sign, BatchSize::SmallInput));
    }
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    modules(&mut criterion);
    signing(&mut criterion);
    criterion.final_summary();
}
