//! Property tests. `tools/synth hunt` runs the same trials on as many seeds as there is time for.

use super::{Mutation, Recipe, Shape, Trial, reduce};
use crate::analysis::verify;
use crate::arena::Arena;
use crate::dxil::rules;
use crate::eval::{Comparison, Effort, compare_with};
use crate::formats::text;
use crate::ir::{DxOp, Module, Op};
use crate::passes::{self, Settings};

/// Tries `trial(seed)` on the program of each seed. Most must be judged, or the test would show nothing.
fn hold(seeds: std::ops::Range<u64>, trial: impl Fn(u64) -> Trial) {
    let is_judged = |&seed: &u64| {
        let arena = Arena::default();
        trial(seed).run(&Recipe::random(seed).module(&arena)).unwrap_or_else(|case| panic!("seed {seed}\n{case}"))
    };
    let judged = seeds.clone().filter(is_judged).count();
    assert!(judged * 10 >= seeds.count() * 8, "only {judged} programs ran to their end");
}

#[test]
fn generated_programs_are_valid_and_repeatable() {
    for recipe in (0..150).map(Recipe::random).chain([Recipe::engine(0, 1000)]) {
        let arena = Arena::default();
        let [mut module, mut again] = [(); 2].map(|()| recipe.finished(&arena).unwrap());
        verify(&module).unwrap();
        let (mut first, mut second) = (Vec::new(), Vec::new());
        text::write(&mut module, &mut first).and_then(|()| text::write(&mut again, &mut second)).unwrap();
        assert!(first == second, "{recipe:?}");
        if module.is_dxil() {
            assert_eq!(rules::faults(&module).first().map(|fault| fault.describe(&module)), None, "{recipe:?}");
        }
    }
}

#[test]
fn programs_survive_bitcode_and_text() {
    hold(0..40, |seed| Trial::quick(Some(Vec::new()), seed));
}

#[test]
fn each_pass_keeps_behaviour_and_rules() {
    let passes = Trial::passes();
    hold(1000..1200, |seed| Trial::quick(Some(vec![passes[seed as usize % passes.len()]]), seed));
}

#[test]
fn passes_in_any_order_keep_behaviour_and_rules() {
    hold(2000..2200, Trial::random);
}

#[test]
fn the_default_pipeline_keeps_behaviour_and_leaves_no_work() {
    hold(3000..3150, |seed| Trial::quick(None, seed));
}

#[test]
fn known_hard_cases_leave_no_work_for_a_second_run() {
    let cases = [
        include_str!("../../corpora/second-run/both-types.ll"),
        include_str!("../../corpora/second-run/chain-of-casts.ll"),
        include_str!("../../corpora/second-run/dead-constant.ll"),
        include_str!("../../corpora/second-run/late-phi-input.ll"),
    ];
    for source in cases {
        let outcome = Trial::quick(None, 0).run(&text::read(source.as_bytes(), &Arena::default()).unwrap());
        assert_eq!(outcome.err(), None);
    }
}

#[test]
fn awkward_shapes_keep_behaviour() {
    for shape in Shape::ALL {
        let (arena, source) = (Arena::default(), shape.text(5));
        let outcome = Trial::quick(None, 0).run(&text::read(source.as_bytes(), &arena).unwrap());
        assert_eq!(outcome, Ok(true), "{shape:?}");
    }
}

#[test]
fn a_hundred_thousand_chained_phis_fit_a_small_stack() {
    let optimize = || {
        let (arena, source) = (Arena::default(), Shape::PhiChain.text(100_000));
        let mut module = text::read(source.as_bytes(), &arena).unwrap();
        passes::run(&mut module, Some(&["dxil-cleanup".parse().unwrap()]), Settings::default()).unwrap();
        [Op::Phi, Op::Bitcast].map(|op| module.bodies[0].rows_of(op).count())
    };
    let counts = std::thread::Builder::new().stack_size(1 << 20).spawn(optimize).unwrap().join().unwrap();
    assert_eq!(counts, [100_000, 0]);
}

#[test]
fn a_failure_shrinks_to_a_few_instructions() {
    let arena = Arena::default();
    let module = Recipe::engine(1, 300).module(&arena);
    let samples = |module: &Module<'_>| {
        let body = &module.bodies[0];
        body.all_insts().any(|inst| body.dx_op(inst) == Some(DxOp::SAMPLE))
    };
    let small = reduce(&module, samples);
    assert!(samples(&small) && small.bodies[0].inst_count() <= 10, "{}", small.bodies[0].inst_count());
}

#[test]
fn most_planted_faults_are_caught() {
    let (arena, mut random) = (Arena::default(), fastrand::Rng::with_seed(0));
    let mut outcomes = Vec::new();
    for seed in 0..6 {
        let mut module = Recipe::engine(seed, 600).module(&arena);
        // In dead code a fault changes nothing.
        passes::run(&mut module, None, Settings::default()).unwrap();
        let mutants = Mutation::ALL.iter().filter_map(|mutation| mutation.plant(&module, &mut random));
        outcomes.extend(mutants.map(|(mutant, _)| compare_with(&module, &mutant, 0, Effort::QUICK)));
    }
    let caught = outcomes.iter().filter(|outcome| matches!(outcome, Comparison::Differs(_))).count();
    assert!(caught >= 20 && caught * 2 > outcomes.len(), "{caught} of {}", outcomes.len());
}

#[test]
fn no_shape_grows_under_the_default_pipeline() {
    let size = |module: &Module<'_>| -> usize {
        module.bodies.iter().flat_map(|body| body.all_insts().map(|inst| 1 + body.operands(inst).len())).sum()
    };
    for &shape in Shape::ALL {
        let (arena, source) = (Arena::default(), shape.text(120));
        let mut module = text::read(source.as_bytes(), &arena).unwrap();
        let before = size(&module);
        passes::run(&mut module, None, Settings::default()).unwrap();
        // Registers that are live through deep loops need that many phis.
        let factor = if shape == Shape::DenseRegisters { 5 } else { 2 };
        assert!(size(&module) <= factor * before, "{shape:?}: {before} became {}", size(&module));
    }
}

#[test]
fn a_watcher_sees_each_change_and_alters_none() {
    let arena = Arena::default();
    let mut plain = Recipe::engine(2, 300).module(&arena);
    let (mut watched, mut sizes) = (plain.clone(), Vec::new());
    passes::run(&mut plain, None, Settings::default()).unwrap();
    passes::run_watched(&mut watched, None, &mut |_, _, module| {
        sizes.push(module.bodies[0].inst_count());
        crate::analysis::verify(module)
    })
    .unwrap();
    assert!(sizes.len() > 2);
    assert_eq!([watched.bodies[0].inst_count(), sizes[sizes.len() - 1]], [plain.bodies[0].inst_count(); 2]);
}

#[test]
fn the_timer_credits_every_pass_and_its_counts_add_up() {
    let arena = Arena::default();
    let mut module = Recipe::engine(2, 600).module(&arena);
    let (before, mut names, mut removed) = (module.bodies[0].inst_count(), std::collections::BTreeSet::new(), 0);
    let mut timer = |run: passes::StepTime| {
        names.insert(run.pass.name());
        removed += run.removed;
    };
    passes::run(&mut module, None, Settings { parallel: false, timer: Some(&mut timer) }).unwrap();
    assert_eq!(names, passes::Pass::DEFAULT[0].members().map(passes::Pass::name).collect());
    assert_eq!(removed, before as i64 - module.bodies[0].inst_count() as i64);
}
