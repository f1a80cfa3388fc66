//! Tells at a glance whether any rule can apply to an instruction. To most, none can.

use std::hint::select_unpredictable;
use std::sync::LazyLock;

use crate::ir::{Body, Detail, DxOp, Effect, Op, Scalar, Table, Value};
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
        /// A zero or a one of either sign, a negation, or a choice between constants.
        const SPECIAL = 1 << 3;
        /// What `fabs`, `saturate` or `fmax` gave.
        const BOUNDED = 1 << 4;
        /// An aggregate whose members may be known.
        const TRANSPARENT = 1 << 5;
    }
}

/// What holds for all instructions of one kind.
#[derive(Clone, Copy)]
struct Kind {
    /// There can be work only if the operands have one of these.
    triggers: Traits,
    /// The traits of its result.
    gives: Traits,
    is_pure: bool,
    /// The bits of the detail that are the same in all that give the same. Predicates may be swapped.
    detail_mask: u8,
}

impl Kind {
    fn new(triggers: Traits, gives: Traits, is_pure: bool) -> Self {
        Self { triggers: triggers | Traits::REPLACED, gives, is_pure, detail_mask: u8::MAX }
    }

    fn of(op: Op) -> Self {
        let triggers = match op {
            Op::FAdd | Op::FSub | Op::FMul | Op::FDiv => Traits::SPECIAL | Traits::ALL_CONSTANT,
            Op::ExtractValue => Traits::TRANSPARENT | Traits::ALL_CONSTANT,
            Op::Store | Op::Br => Traits::empty(),
            _ => Traits::ANY,
        };
        let gives = if op == Op::InsertValue { Traits::TRANSPARENT } else { Traits::empty() };
        let detail_mask = if matches!(op, Op::ICmp | Op::FCmp) { 0 } else { u8::MAX };
        Self { detail_mask, ..Self::new(triggers, gives, op.is_expression()) }
    }

    fn of_dx(op: DxOp) -> Self {
        use DxOp as D;
        let triggers = match op {
            D::FABS | D::SATURATE | D::FMAX | D::FMIN => Traits::SPECIAL | Traits::BOUNDED | Traits::ALL_CONSTANT,
            D::IMAX | D::IMIN | D::UMAX | D::UMIN | D::IMAD | D::UMAD | D::UBFE | D::COUNTBITS => Traits::ANY,
            D::LEGACY_F16_TO_F32 | D::LEGACY_F32_TO_F16 | D::MAKE_DOUBLE => Traits::ANY,
            _ if op == D::DISCARD || semantics::dx_is_exact(op) => Traits::ALL_CONSTANT,
            _ => Traits::empty(),
        };
        let gives = match op {
            D::FABS | D::SATURATE | D::FMAX => Traits::BOUNDED,
            D::IMUL | D::UMUL | D::UDIV | D::UADDC | D::USUBB | D::SPLIT_DOUBLE => Traits::TRANSPARENT,
            _ => Traits::empty(),
        };
        Self::new(triggers, gives, op.effect() == Effect::Pure)
    }
}

/// An entry for each [`Op`], and after those for each DXIL operation.
type Kinds = [Kind; (Op::ALL.len() + DxOp::COUNT).next_power_of_two()];

static KINDS: LazyLock<Kinds> = LazyLock::new(|| {
    std::array::from_fn(|index| match index.checked_sub(Op::ALL.len()) {
        None => Kind::of(Op::ALL[index]),
        Some(code) => DxOp::from_code(code as u64).map_or(Kind::of(Op::Removed), Kind::of_dx),
    })
});

/// What one look at an instruction and its operands shows.
#[derive(Clone, Copy)]
pub struct Glance {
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
struct Print(u32);

impl Print {
    #[inline(always)]
    fn new(value: Value, traits: Traits) -> Self {
        // Prints are added up, so the hash must not be linear.
        let hash = value.0.wrapping_mul(0x9e37_7900).wrapping_mul(value.0 ^ 0x5_5555);
        Self(hash | u32::from((traits ^ Traits::ALL_CONSTANT).bits()))
    }
}

/// The traits of the values that have been seen.
pub struct Triage<'a> {
    kinds: &'static Kinds,
    prints: Table<'a, Value, Print>,
    /// How many of the body's constants have their traits.
    constant_count: usize,
}

impl<'a> Triage<'a> {
    pub fn new(body: &Body<'a>) -> Self {
        let mut triage = Self { kinds: &KINDS, prints: Table::new(body.arena), constant_count: 0 };
        triage.prints.reserve(body.count() + 64);
        triage.catch_up(body);
        body.arguments().for_each(|argument| triage.set(argument, Traits::empty()));
        triage
    }

    /// Takes in the rows that have been added.
    pub fn catch_up(&mut self, body: &Body<'_>) {
        self.prints.grow(body.count(), Print::new(Value(0), Traits::empty()));
        for &constant in &body.constants()[self.constant_count..] {
            let (ty, bits) = (body.ty(constant), body.detail(constant).0);
            let is_special = |float: Scalar| [0, semantics::from_f64(float, 1.0)].contains(&(bits & !float.sign_bit()));
            let mut traits = Traits::ALL_CONSTANT;
            traits.set(Traits::SPECIAL, ty.is_float() && ty.scalar().is_some_and(is_special));
            self.set(constant, traits);
        }
        self.constant_count = body.constants().len();
    }

    #[inline(always)]
    fn kind(&self, op: Op, detail: Detail) -> Kind {
        let index = select_unpredictable(op == Op::Dx, Op::ALL.len() + detail.0 as usize % 0x1_0000, op as usize);
        self.kinds[index % self.kinds.len()]
    }

    /// The traits that the result of `inst` has by its kind.
    pub fn gives(&self, body: &Body<'_>, inst: Value) -> Traits {
        self.kind(body.op(inst), body.detail(inst)).gives
    }

    #[inline(always)]
    pub fn glance(&self, body: &Body<'_>, inst: Value) -> Glance {
        let (op, detail) = (body.op(inst), body.detail(inst));
        let Kind { triggers, gives, is_pure, detail_mask } = self.kind(op, detail);
        let (mut any, mut sum) = (0, u32::from(detail.0 as u8 & detail_mask) << 8 | op as u32);
        for &operand in body.operands(inst) {
            let Print(print) = self.prints[operand];
            (any, sum) = (any | print, sum.wrapping_add(print));
        }
        let found = Traits::from_bits_retain(any as u8) ^ Traits::ALL_CONSTANT ^ Traits::ANY;
        let hash = (u64::from(sum).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32;
        Glance { triggers: found & triggers, gives, is_pure, hash }
    }

    #[inline(always)]
    pub fn set(&mut self, value: Value, traits: Traits) {
        self.prints[value] = Print::new(value, traits);
    }
}
