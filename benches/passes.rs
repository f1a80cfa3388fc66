//! Each step of `dxil-cleanup`, each pass, and the default pipeline, on generated shaders of two sizes.

use std::time::{Duration, Instant};

use criterion::{BenchmarkId, Criterion, Throughput};
use shaderkiln::Pass;
use shaderkiln::arena::Arena;
use shaderkiln::passes::{self, Settings, StepTime};
use shaderkiln::synth::{Form, Recipe};

/// Times `passes` on a shader in `form`; or, if `step` is given, only the step of that name.
fn bench(criterion: &mut Criterion, name: &str, passes: Option<&[Pass]>, form: Form, step: Option<&str>) {
    let mut group = criterion.benchmark_group(name);
    for size in [1_000, 10_000] {
        let (recipe, mut arena) = (Recipe { form, ..Recipe::engine(1, size) }, Arena::default());
        group.throughput(Throughput::Elements(size as u64));
        group.bench_function(BenchmarkId::from_parameter(size), |bencher| {
            let mut once = || {
                arena.reset();
                let (mut module, mut in_step) = (recipe.module(&arena), Duration::ZERO);
                let mut timer = |run: StepTime| in_step += run.time * u32::from(Some(run.step) == step);
                let (settings, start) =
                    (Settings { parallel: false, timer: step.map(|_| &mut timer as _) }, Instant::now());
                passes::run(&mut module, passes, settings).unwrap();
                if step.is_some() { in_step } else { start.elapsed() }
            };
            bencher.iter_custom(|count| (0..count).map(|_| once()).sum());
        });
    }
    group.finish();
}

fn all(criterion: &mut Criterion) {
    let named = |name: &str| [name.parse::<Pass>().unwrap()];
    bench(criterion, "default", None, Form::Slots, None);
    bench(criterion, "dxil-cleanup", Some(&named("dxil-cleanup")), Form::Registers, None);
    for step in ["globals", "registers", "phis", "simplify", "dce", "retype"] {
        bench(criterion, &format!("dxil-cleanup {step}"), Some(&named("dxil-cleanup")), Form::Registers, Some(step));
    }
    for &pass in Pass::ALL.iter().filter(|pass| !pass.is_for_spirv() && pass.name() != "dxil-cleanup") {
        let form = if matches!(pass.name(), "mem2reg" | "sroa") { Form::Slots } else { Form::Ssa };
        bench(criterion, pass.name(), Some(&[pass]), form, None);
    }
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    all(&mut criterion);
    criterion.final_summary();
}
