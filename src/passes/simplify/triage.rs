//! A filter before the rules: one table look-up and one pass over the operands tell whether any rule can apply to an
//! instruction. To most, none can. Debug builds run the rules on what it skips, and fail if one applies.
//!
//! After the first run on a function, it also skips each instruction that is as it was then, with all that it is
//! computed from.

use std::hint::select_unpredictable;
use std::sync::LazyLock;

use crate::ir::{Body, Detail, DxOp, Effect, Math, Op, Revision, Scalar, Table, Value};
use crate::semantics;

bitflags::bitflags! {
    /// What rules look for in an operand.
    #[derive(Clone, Copy, PartialEq)]
    pub struct Traits: u8 {
        /// Every instruction is taken to have an operand with this.
        const ANY = 1;
        /// Every operand is a constant.
        const ALL_CONSTANT = 1 << 1;
        const REPLACED = 1 << 2;
        /// A zero or a one of either sign, a constant vector, a negation, or a choice between constants.
        const SPECIAL = 1 << 3;
        /// What `fabs`, `saturate` or `fmax` gave.
        const BOUNDED = 1 << 4;
        /// An aggregate whose members may be known.
        const TRANSPARENT = 1 << 5;
        /// It, or something that it is computed from, is new to the rules.
        const EDITED = 1 << 6;
    }
}

/// What holds for all instructions of one kind.
#[derive(Clone, Copy)]
struct OpInfo {
    /// There can be work only if the operands have one of these.
    triggers: Traits,
    /// The traits of its result.
    gives: Traits,
    /// What lets the rules see it again: an edit, or anything at all if a rule asks where it stands.
    wakes: Traits,
    is_pure: bool,
    /// The bits of the detail that are the same in all that give the same. Predicates may be swapped.
    detail_mask: u8,
}

impl OpInfo {
    fn new(triggers: Traits, gives: Traits, is_pure: bool) -> Self {
        Self { triggers: triggers | Traits::REPLACED, gives, wakes: Traits::EDITED, is_pure, detail_mask: u8::MAX }
    }

    fn of(op: Op) -> Self {
        let triggers = match op {
            Op::FAdd | Op::FSub | Op::FMul | Op::FCmp | Op::FpExt | Op::FpToUi | Op::FpToSi => {
                Traits::SPECIAL | Traits::ALL_CONSTANT
            }
            Op::ExtractValue => Traits::TRANSPARENT | Traits::ALL_CONSTANT,
            Op::Store | Op::Br => Traits::empty(),
            _ => Traits::ANY,
        };
        let gives = if matches!(op, Op::InsertValue | Op::Call) { Traits::TRANSPARENT } else { Traits::empty() };
        let detail_mask = if matches!(op, Op::ICmp | Op::FCmp) { 0 } else { u8::MAX };
        let wakes = if op == Op::Phi { Traits::ANY } else { Traits::EDITED };
        Self { detail_mask, wakes, ..Self::new(triggers, gives, op.is_expression()) }
    }

    fn of_dx(op: DxOp) -> Self {
        use DxOp as D;
        let triggers = match (op.math(), op) {
            (Some(Math::FAbs | Math::Saturate | Math::MaxNum | Math::MinNum), _) => {
                Traits::SPECIAL | Traits::BOUNDED | Traits::ALL_CONSTANT
            }
            (Some(Math::SMax | Math::SMin | Math::UMax | Math::UMin | Math::MulAdd | Math::CountOnes), _) => {
                Traits::ANY
            }
            (_, D::UBFE | D::LEGACY_F16_TO_F32 | D::LEGACY_F32_TO_F16 | D::MAKE_DOUBLE) => Traits::ANY,
            _ if op == D::DISCARD || op.is_exact() => Traits::ALL_CONSTANT,
            _ => Traits::empty(),
        };
        let gives = match op.math() {
            Some(Math::FAbs | Math::Saturate | Math::MaxNum) => Traits::BOUNDED,
            _ if op.is_exact() && op.info().has_two_results() => Traits::TRANSPARENT,
            _ => Traits::empty(),
        };
        Self::new(triggers, gives, op.effect() == Effect::Pure)
    }
}

/// An entry for each [`Op`], and after those for each DXIL operation.
type OpTable = [OpInfo; (Op::ALL.len() + DxOp::COUNT).next_power_of_two()];

static OP_TABLE: LazyLock<OpTable> = LazyLock::new(|| {
    std::array::from_fn(|index| match index.checked_sub(Op::ALL.len()) {
        None => OpInfo::of(Op::ALL[index]),
        Some(code) => DxOp::from_code(code as u64).map_or(OpInfo::of(Op::Removed), OpInfo::of_dx),
    })
});

/// What the filter finds out about an instruction.
#[derive(Clone, Copy)]
pub struct Classification {
    /// What there is of the traits that can give it work.
    pub triggers: Traits,
    /// The traits of its result, as far as its kind tells.
    pub gives: Traits,
    /// Whether its result depends on its operands alone.
    pub is_pure: bool,
    /// The same for two instructions that differ only in the order of their operands, or in their predicate.
    pub hash: u32,
}

/// A value's traits in the low byte, under a hash of its id. `ALL_CONSTANT` is inverted, so that `or` gathers it too.
#[derive(Clone, Copy)]
struct ValueHash(u32);

impl ValueHash {
    #[inline(always)]
    fn new(value: Value, traits: Traits) -> Self {
        // An instruction's hash is the sum of its operands', so the hash must not be linear.
        let hash = value.0.wrapping_mul(0x9e37_7900).wrapping_mul(value.0 ^ 0x5_5555);
        Self(hash | u32::from((traits ^ Traits::ALL_CONSTANT).bits()))
    }
}

/// The traits of the values that have been seen.
pub struct Triage<'a> {
    table: &'static OpTable,
    hashes: Table<'a, Value, ValueHash>,
    /// How many of the body's constants have their traits.
    constant_count: usize,
}

impl<'a> Triage<'a> {
    /// No rule applied to `body` as it was at `simplified`.
    pub fn new(body: &Body<'a>, simplified: Option<Revision>) -> Self {
        let mut triage = Self { table: &OP_TABLE, hashes: Table::new(body.arena), constant_count: 0 };
        triage.hashes.reserve(body.count() + 64);
        if let Some(revision) = simplified {
            triage.hashes.grow(body.count(), ValueHash::new(Value(0), Traits::empty()));
            body.edited_since(revision).for_each(|row| triage.set(row, Traits::EDITED));
        }
        triage.catch_up(body);
        body.arguments().for_each(|argument| triage.set(argument, Traits::empty()));
        triage
    }

    /// Takes in the rows that have been added.
    pub fn catch_up(&mut self, body: &Body<'_>) {
        self.hashes.grow(body.count(), ValueHash::new(Value(0), Traits::EDITED));
        for &constant in &body.constants()[self.constant_count..] {
            let (ty, bits) = (body.ty(constant), body.detail(constant).0);
            let is_special = |float: Scalar| [0, semantics::from_f64(float, 1.0)].contains(&(bits & !float.sign_bit()));
            let mut traits = Traits::ALL_CONSTANT;
            let is_special = match body.op(constant) {
                Op::Zero | Op::Aggregate => true,
                _ => ty.is_float() && ty.scalar().is_some_and(is_special),
            };
            traits.set(Traits::SPECIAL, is_special);
            self.set(constant, traits);
        }
        self.constant_count = body.constants().len();
    }

    #[inline(always)]
    fn info(&self, op: Op, detail: Detail) -> OpInfo {
        let index = select_unpredictable(op == Op::Dx, Op::ALL.len() + detail.0 as usize % 0x1_0000, op as usize);
        self.table[index % self.table.len()]
    }

    /// The traits that the result of `inst`, which the rules have just seen, has by its kind.
    pub fn gives(&self, body: &Body<'_>, inst: Value) -> Traits {
        self.info(body.op(inst), body.detail(inst)).gives | Traits::EDITED
    }

    #[inline(always)]
    pub fn classify(&self, body: &Body<'_>, inst: Value) -> Classification {
        let (op, detail) = (body.op(inst), body.detail(inst));
        let OpInfo { triggers, gives, wakes, is_pure, detail_mask } = self.info(op, detail);
        let own = self.hashes[inst].0 & u32::from(Traits::EDITED.bits());
        let (mut any, mut sum) = (own, u32::from(detail.0 as u8 & detail_mask) << 8 | op as u32);
        for &operand in body.operands(inst) {
            let ValueHash(hash) = self.hashes[operand];
            (any, sum) = (any | hash, sum.wrapping_add(hash));
        }
        let found = Traits::from_bits_retain(any as u8) ^ Traits::ALL_CONSTANT ^ Traits::ANY;
        let hash = (u64::from(sum).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32;
        // What the rules skip is not looked at closely, so it may be special.
        let skipped = (Traits::empty(), gives | Traits::SPECIAL);
        let (triggers, gives) =
            select_unpredictable(found.intersects(wakes), (found & triggers, gives | Traits::EDITED), skipped);
        Classification { triggers, gives, is_pure, hash }
    }

    #[inline(always)]
    pub fn set(&mut self, value: Value, traits: Traits) {
        self.hashes[value] = ValueHash::new(value, traits);
    }
}
