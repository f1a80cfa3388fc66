//! `instcombine` and `cse`, fused into one walk of the dominator tree.
//!
//! An instruction is seen after its operands are final, so one walk does what would otherwise take many. No rule
//! looks at how often a value is used, and every rule is exact: the bits that a shader computes stay the same.

mod aggregate;
mod bits;
mod calls;
mod cast;
mod compare;
mod cse;
mod float;
mod integer;
mod math;
mod memory;
mod phis;
mod select;
mod triage;
mod vector;

pub use phis::{changes_by_phis, remove_redundant_phis};

use self::cse::Available;
use self::triage::{Classification, Traits, Triage};
use super::function::{Context, Function, Simplified};
use super::list::PassId;
use crate::analysis::{Dominators, Target, has_plain_floats};
use crate::ir::{Block, Editor, Op, Revision, Row, Table, TypeId, Value};

/// How often one instruction may be rewritten in a row, and how deep new instructions may lead to more.
const MAX_REWRITES: usize = 8;
/// How often the walk may be repeated because a value that a back edge brings to a phi has changed.
const MAX_WALKS: usize = 4;

/// Which rules apply.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Rules {
    None,
    /// Those for phis that have one value.
    Phis,
    /// Those that undo what untyped registers leave behind: casts, masks and split doubles.
    Casts,
    All,
}

pub fn run(function: &mut Function<'_, '_>) -> bool {
    let pass = function.context.pass;
    let wanted = [
        (PassId::InstCombine, Rules::All),
        (PassId::DxilLoopDeletion, Rules::All),
        (PassId::LoopUnroll, Rules::All),
        (PassId::DxilCleanup, Rules::Casts),
        (PassId::Sroa, Rules::Phis),
        (PassId::Mem2Reg, Rules::Phis),
    ];
    let rules = wanted.into_iter().find(|&(id, _)| pass.has(id)).map_or(Rules::None, |(_, rules)| rules);
    simplify(function, rules, pass.has(PassId::Cse))
}

/// `cse` alone.
pub fn merge_only(function: &mut Function<'_, '_>) -> bool {
    simplify(function, Rules::None, true)
}

/// With `merges`, equal instructions become one.
fn simplify(function: &mut Function<'_, '_>, rules: Rules, merges: bool) -> bool {
    let (since, mut has_changed) = (function.simplified.as_ref().map(|it| it.revision), false);
    for _ in 0..MAX_WALKS {
        let (changed, must_repeat) = walk(function, rules, merges, since);
        has_changed |= changed;
        if !must_repeat {
            break;
        }
    }
    has_changed
}

/// Visits each instruction once, and says whether anything changed and whether another walk may find more. The rules
/// see only what has been edited `since`.
fn walk(function: &mut Function<'_, '_>, rules: Rules, merges: bool, since: Option<Revision>) -> (bool, bool) {
    let (cfg, dominators) = (function.cfg(), function.dominators());
    let (context, target, body) = (function.context, function.target, &mut *function.body);
    let mut impossible_bits = function.simplified.take().map_or(Table::new(body.arena), |it| it.impossible_bits);
    impossible_bits.grow(body.count(), 0);
    let mut simplifier = Simplifier {
        available: merges.then(|| Available::new(body, dominators)),
        triage: Triage::new(body, since),
        impossible_bits,
        last_constant_load: (Value::NONE, Value::NONE),
        has_plain_floats: has_plain_floats(context.module, body.function),
        body: body.edit(),
        context,
        target,
        dominators,
        rules,
        block: Block::ENTRY,
        anchor: Value::NONE,
        depth: 0,
        parents: None,
        has_changed: false,
        is_cut_short: false,
    };
    let mut insts = simplifier.body.arena.list();
    for &block in dominators.preorder() {
        simplifier.block = block;
        if let Some(available) = &mut simplifier.available {
            available.enter(cfg, block);
        }
        insts.clear();
        insts.extend_from_slice(simplifier.body.insts(block));
        insts.iter().for_each(|&inst| simplifier.visit(inst));
    }
    let Simplifier { mut body, has_changed, impossible_bits, is_cut_short, .. } = simplifier;
    let must_repeat = has_changed && rules != Rules::None && phis::has_newly_constant_input(&mut body);
    let revision = if is_cut_short { Revision::default() } else { body.revision() };
    function.simplified = Some(Simplified { revision, impossible_bits });
    (body.finish() || has_changed, must_repeat)
}

/// What the rules did to an instruction.
#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Same,
    Rewritten,
    Gone,
}

/// A rule gives `Some` of the value to use instead, or of the instruction itself if it rewrote that in place.
struct Simplifier<'r, 'a> {
    body: Editor<'r, 'a>,
    context: &'r Context<'r, 'a>,
    target: Target<'r, 'a>,
    dominators: &'a Dominators<'a>,
    available: Option<Available<'a>>,
    triage: Triage<'a>,
    /// For each integer that has been seen, the bits that are sure to be clear.
    impossible_bits: Table<'a, Value, u64>,
    /// A pointer, and the constant that it holds. Unoptimized code loads one placeholder again and again.
    last_constant_load: (Value, Value),
    rules: Rules,
    has_plain_floats: bool,
    block: Block,
    /// The instruction that new ones go before.
    anchor: Value,
    depth: usize,
    /// The block of each instruction that was there when a rule first needed to know.
    parents: Option<Table<'a, Value, Block>>,
    has_changed: bool,
    /// Whether a bound has kept the rules from some instruction.
    is_cut_short: bool,
}

impl Simplifier<'_, '_> {
    #[inline(always)]
    fn visit(&mut self, inst: Value) {
        let mut class = self.triage.classify(&self.body, inst);
        self.triage.set(inst, class.gives);
        if !class.triggers.is_empty() {
            let Some(now) = self.work_on(inst, class) else { return };
            class = now;
        } else {
            debug_assert_eq!(self.combine(inst), None, "triage skipped a rule for `{}`", self.body.op(inst).name());
        }
        if let Some(available) = &mut self.available
            && let Some(equal) = available.find_or_add(self.context, &mut self.body, inst, class.is_pure, class.hash)
        {
            self.replace(inst, equal);
        }
    }

    /// Brings `inst` up to date and applies the rules. Classifies it anew, unless it is gone.
    #[inline(never)]
    fn work_on(&mut self, inst: Value, mut class: Classification) -> Option<Classification> {
        if class.triggers.contains(Traits::REPLACED) {
            self.body.resolve_operands(inst);
            class = self.triage.classify(&self.body, inst);
        }
        match if class.triggers.is_empty() { Outcome::Same } else { self.apply_rules(inst) } {
            Outcome::Same => Some(class),
            Outcome::Rewritten => Some(self.triage.classify(&self.body, inst)),
            Outcome::Gone => None,
        }
    }

    #[inline(never)]
    fn apply_rules(&mut self, inst: Value) -> Outcome {
        let (outer, mut outcome) = (std::mem::replace(&mut self.anchor, inst), Outcome::Same);
        for count in 1..=MAX_REWRITES {
            let Some(simpler) = self.combine(inst) else { break };
            self.has_changed = true;
            self.is_cut_short |= count == MAX_REWRITES;
            if simpler != inst {
                self.replace(inst, simpler);
            }
            outcome = if self.body.op(inst).is_gone() { Outcome::Gone } else { Outcome::Rewritten };
            if outcome == Outcome::Gone {
                break;
            }
        }
        self.anchor = outer;
        self.catch_up();
        if outcome != Outcome::Gone {
            self.learn(inst);
        }
        outcome
    }

    /// Notes what rules will want to know of `inst` as an operand.
    fn learn(&mut self, inst: Value) {
        let mut traits = self.triage.gives(&self.body, inst);
        if self.body.op(inst) == Op::Phi {
            // Only one rule looks through a phi.
            traits.set(Traits::EDITED, phis::may_carry_truth(&self.body, inst));
        } else if self.body.ty(inst).is_float() {
            traits.set(Traits::SPECIAL, self.negation_of(inst).is_some() || self.choice_of(inst).is_some());
        } else {
            self.impossible_bits[inst] = !self.derive_bits(inst);
        }
        self.triage.set(inst, traits);
    }

    /// Makes the tables cover the rows that rules have added.
    #[inline]
    fn catch_up(&mut self) {
        if self.impossible_bits.len() != self.body.count() {
            self.triage.catch_up(&self.body);
            self.impossible_bits.grow(self.body.count(), 0);
        }
    }

    #[inline(never)]
    fn replace(&mut self, inst: Value, value: Value) {
        let value = self.context.usable(&mut self.body, value);
        self.body.replace(inst, value);
        self.catch_up();
        self.triage.set(inst, Traits::REPLACED | Traits::EDITED);
    }

    fn combine(&mut self, inst: Value) -> Option<Value> {
        match self.rules {
            Rules::All => self.combine_any(inst, self.body.op(inst)),
            Rules::Casts => self.combine_casts(inst, self.body.op(inst)),
            Rules::Phis if self.body.op(inst) == Op::Phi => self.phi(inst),
            Rules::Phis | Rules::None => None,
        }
    }

    fn combine_any(&mut self, inst: Value, op: Op) -> Option<Value> {
        let is_lanewise = op.is_binary()
            || op.is_cast()
            || matches!(op, Op::ICmp | Op::FCmp | Op::FNeg | Op::Select | Op::Dx | Op::Call);
        if is_lanewise
            && self.body.ty(inst).scalar().is_none()
            && let Some(folded) = self.fold_lanes(inst)
        {
            return Some(folded);
        }
        match op {
            Op::FAdd | Op::FSub | Op::FMul | Op::FDiv => self.float_binary(inst, op),
            Op::Dx | Op::Call => self.call(inst),
            Op::ExtractValue => self.extract_value(inst),
            _ if op.is_integer_binary() => self.integer_binary(inst, op),
            _ if op.is_cast() => self.cast(inst, op),
            Op::ICmp | Op::FCmp => self.compare(inst),
            Op::Select => self.select(inst),
            Op::Phi => self.phi(inst),
            Op::FNeg => self.negate(inst),
            Op::Freeze => {
                Some(self.body.operand(inst, 0)).filter(|&it| matches!(self.body.op(it), Op::Scalar | Op::Freeze))
            }
            Op::Gep => self.address(inst),
            Op::Load => self.load(inst),
            Op::ExtractElement => self.extract_element(inst),
            Op::InsertElement => self.insert_element(inst),
            Op::ShuffleVector => self.shuffle(inst),
            _ => None,
        }
    }

    #[inline]
    fn combine_casts(&mut self, inst: Value, op: Op) -> Option<Value> {
        match op {
            Op::Bitcast => self.cast(inst, op),
            Op::And | Op::Or | Op::Xor => self.masks(inst, op).or_else(|| self.fold_into_choice(inst)),
            Op::ICmp => self.compare(inst),
            Op::Select => self.select(inst),
            Op::Phi => self.phi(inst),
            Op::Dx => self.rejoined_double(inst),
            Op::ExtractValue => self.extract_value(inst),
            _ => None,
        }
    }

    /// Makes `inst` another instruction of the same type.
    fn rewrite(&mut self, inst: Value, op: Op, operands: &[Value]) -> Option<Value> {
        self.rewrite_as(inst, Row::new(op, self.body.ty(inst)), operands)
    }

    fn rewrite_as(&mut self, inst: Value, row: Row, operands: &[Value]) -> Option<Value> {
        // What was attached, such as `dx.precise`, may not be allowed on another kind.
        if self.body.op(inst) != row.op && !self.body.attachments(inst).is_empty() {
            self.body.notes_mut(inst).attachments = &[];
        }
        self.body.rewrite(inst, row, operands);
        Some(inst)
    }

    /// Adds an instruction before the current one, and gives its simplest form.
    fn emit(&mut self, row: Row, operands: &[Value]) -> Value {
        let inst = self.body.insert_before(self.anchor, row, operands);
        self.catch_up();
        if self.depth < MAX_REWRITES {
            self.depth += 1;
            self.visit_new(inst);
            self.depth -= 1;
        } else {
            self.is_cut_short = true;
        }
        self.body.resolve(inst)
    }

    /// Keeps the recursion through [`Self::emit`] from being inlined.
    #[inline(never)]
    fn visit_new(&mut self, inst: Value) {
        self.visit(inst);
    }

    /// A constant of the type of `like`: a number, or a splat of it.
    fn number(&mut self, like: Value, bits: u64) -> Value {
        let ty = self.body.ty(like);
        if let Some((element, len)) = self.lanes_of(ty) {
            let lane = self.body.scalar(element, bits);
            return self.vector_of(ty, &self.body.arena.filled(lane, len as usize));
        }
        let mask = self.context.module.types.scalar(ty).map_or(u64::MAX, |scalar| scalar.mask());
        self.body.scalar(ty, bits & mask)
    }

    /// The type of `value`, or of its lanes if it is a vector that rules work on.
    #[inline]
    fn lane_type(&self, value: Value) -> TypeId {
        let ty = self.body.ty(value);
        if ty.scalar().is_some() { ty } else { self.lanes_of(ty).map_or(ty, |(element, _)| element) }
    }

    /// The operands of `value`, if it is an instruction of kind `op`.
    #[inline]
    fn parts<const N: usize>(&self, value: Value, op: Op) -> Option<[Value; N]> {
        (self.body.op(value) == op).then(|| self.body.first_operands(value))
    }

    /// `value` as `x op constant`, in either order if `op` allows.
    #[inline]
    fn with_constant(&self, value: Value, op: Op) -> Option<(Value, u64)> {
        let [left, right] = self.parts(value, op)?;
        let swapped = || Some((right, self.splat_bits(left).filter(|_| op.is_commutative())?));
        self.splat_bits(right).map(|bits| (left, bits)).or_else(swapped)
    }
}
