//! Compares the analysis with brute force, on loops over four bits.

use super::Induction;
use crate::analysis::{Cfg, Dominators, Effects, LoopId, Loops, Platform, Target};
use crate::arena::Arena;
use crate::formats::text;
use crate::ir::{Op, Predicate, Scalar};
use crate::semantics;

const TY: Scalar = Scalar::Int(4);

/// `i = start; do { next = i OP step } while (next SCALE factor PREDICATE bound)`. An unknown is an argument.
#[derive(Clone, Copy, Debug)]
struct Shape {
    start: Option<u64>,
    step: (Op, u64),
    scale: (Op, u64),
    /// With none, the loop ends in a switch on `bound`, which is left by that case or else by the default.
    predicate: Result<Predicate, bool>,
    bound: Option<u64>,
}

impl Shape {
    fn random(random: &mut fastrand::Rng) -> Self {
        use Op::*;
        let mut operation = |ops: &[Op]| match ops[random.usize(..ops.len())] {
            op @ (Shl | LShr | AShr) => (op, random.u64(..4)),
            op @ (UDiv | SDiv) => (op, random.u64(1..15)),
            op => (op, random.u64(..16)),
        };
        let step = operation(&[Add, Add, Add, Sub, Mul, Shl, LShr, AShr, UDiv, SDiv, Xor]);
        let scale = operation(&[Add, Add, Sub, Mul, Shl, And, LShr]);
        let predicates: Vec<_> = Predicate::ALL.iter().filter(|it| !it.is_float()).map(|&it| Ok(it)).collect();
        let predicate = random.choice([predicates, vec![Err(true), Err(false)]].concat()).unwrap();
        let mut number = |is_needed| (random.u8(..3) > 0 || is_needed).then(|| random.u64(..16));
        Self { start: number(false), step, scale, predicate, bound: number(predicate.is_err()) }
    }

    fn text(self) -> String {
        let spelled = |number: Option<u64>, name: &str| number.map_or(name.into(), |it| TY.signed(it).to_string());
        let (start, bound) = (spelled(self.start, "%start"), spelled(self.bound, "%bound"));
        let [step, scale] = [(self.step, "%i"), (self.scale, "%next")]
            .map(|((op, number), left)| format!("{} i4 {left}, {}", op.name(), TY.signed(number)));
        let test = match self.predicate {
            Ok(it) => format!("%more = icmp {} i4 %tested, {bound}\n br i1 %more, label %head, label %exit", it.name()),
            Err(true) => format!("switch i4 %tested, label %head [ i4 {bound}, label %exit ]"),
            Err(false) => format!("switch i4 %tested, label %exit [ i4 {bound}, label %head ]"),
        };
        let back = "[ %next, %head ]";
        format!(
            "define void @f(i4 %start, i4 %bound) {{\nentry:\n br label %head\nhead:\n\
             %i = phi i4 [ {start}, %entry ], {back}\n %next = {step}\n %tested = {scale}\n {test}\nexit:\n ret void\n}}"
        )
    }

    /// The trip count, or none if the loop is endless: after 16 iterations the counter must have repeated itself.
    fn run(self, mut counter: u64, bound: u64) -> Option<usize> {
        let stays = self.predicate.unwrap_or_else(|by_case| if by_case { Predicate::NE } else { Predicate::EQ });
        (1..=17).find(|_| {
            counter = semantics::binary(self.step.0, TY, counter, self.step.1).unwrap();
            !semantics::compare(stays, TY, semantics::binary(self.scale.0, TY, counter, self.scale.1).unwrap(), bound)
        })
    }

    /// The trip count that the analysis finds, and whether it finds that the loop must end.
    fn analyse(self, arena: &Arena) -> (Option<usize>, bool) {
        let module = &text::read(arena.copy(self.text().as_bytes()), arena).unwrap();
        let (body, effects) = (&module.bodies[0], &Effects::of(module));
        let (target, cfg) =
            (&Target { module, effects, platform: Platform::of(module), threads: None }, &Cfg::of(body));
        let dominators = &Dominators::of(body, cfg);
        let loops = &Loops::of(body, cfg, dominators);
        let induction = Induction { target, body, cfg, dominators, loops, id: LoopId(0) };
        (induction.trip_count(100).map(|it| it.count), induction.must_end(&body.parent_blocks(), &mut |_, _| None))
    }
}

#[test]
fn trip_counts_and_proofs_agree_with_brute_force() {
    let (mut arena, mut random) = (Arena::default(), fastrand::Rng::with_seed(1));
    let (mut ending, mut proved) = (0, 0);
    for _ in 0..6000 {
        arena.reset();
        let shape = Shape::random(&mut random);
        let (count, must_end) = shape.analyse(&arena);
        let choices = |known: Option<u64>| known.map_or(0..16, |number| number..number + 1);
        let runs =
            choices(shape.start).flat_map(|start| choices(shape.bound).map(move |bound| shape.run(start, bound)));
        let longest = runs.collect::<Option<Vec<_>>>().and_then(|counts| counts.into_iter().max());
        if shape.start.is_some() && shape.bound.is_some() {
            assert_eq!((count, must_end), (longest, longest.is_some()), "{shape:?}");
        } else {
            assert!(count.is_none() || count == longest, "{shape:?}");
            assert!(!must_end || longest.is_some(), "{shape:?}");
            (ending, proved) = (ending + usize::from(longest.is_some()), proved + usize::from(must_end));
        }
    }
    assert!(proved * 2 > ending, "only {proved} of the {ending} loops with unknowns that end were proved to");
}
