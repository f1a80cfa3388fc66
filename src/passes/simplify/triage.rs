//! Tells at a glance whether any rule can apply to an instruction. To most, none can.

use std::sync::LazyLock;

use crate::ir::{Body, DxOp, Effect, Op, Table, Value};
use crate::semantics;

bitflags::bitflags! {
    /// What rules look for in an operand.
    #[derive(Clone, Copy, PartialEq)]
    pub struct Traits: u8 {
        /// Every instruction is taken to have an operand with this.
        const ANY = 1;
        const CONSTANT = 1 << 1;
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
pub struct Kind {
    /// Rules can apply if an operand has one of these, or if all are constants.
    pub triggers: Traits,
    /// The traits of its result.
    pub gives: Traits,
    /// Whether its result depends on its operands alone.
    pub is_pure: bool,
}

/// An entry for each [`Op`], and after those for each DXIL operation.
static KINDS: LazyLock<Vec<Kind>> = LazyLock::new(|| {
    let plain = Op::ALL.iter().map(|&op| Kind {
        triggers: match op {
            Op::FAdd | Op::FSub | Op::FMul | Op::FDiv => Traits::SPECIAL,
            Op::ExtractValue => Traits::TRANSPARENT,
            Op::Store | Op::Br => Traits::empty(),
            _ => Traits::ANY,
        },
        gives: if op == Op::InsertValue { Traits::TRANSPARENT } else { Traits::empty() },
        is_pure: op.is_expression(),
    });
    let unknown = Kind { triggers: Traits::empty(), gives: Traits::empty(), is_pure: false };
    plain.chain((0..DxOp::COUNT as u64).map(|code| DxOp::from_code(code).map_or(unknown, kind_of_dx))).collect()
});

fn kind_of_dx(op: DxOp) -> Kind {
    use DxOp as D;
    Kind {
        triggers: match op {
            D::FABS | D::SATURATE | D::FMAX | D::FMIN => Traits::SPECIAL | Traits::BOUNDED,
            D::IMAX | D::IMIN | D::UMAX | D::UMIN | D::IMAD | D::UMAD | D::UBFE | D::COUNTBITS => Traits::ANY,
            D::LEGACY_F16_TO_F32 | D::LEGACY_F32_TO_F16 | D::MAKE_DOUBLE => Traits::ANY,
            _ => Traits::empty(),
        },
        gives: match op {
            D::FABS | D::SATURATE | D::FMAX => Traits::BOUNDED,
            D::IMUL | D::UMUL | D::UDIV | D::UADDC | D::USUBB | D::SPLIT_DOUBLE => Traits::TRANSPARENT,
            _ => Traits::empty(),
        },
        is_pure: op.effect() == Effect::Pure,
    }
}

/// What one look at an instruction's operands shows.
#[derive(Clone, Copy)]
pub struct Glance {
    pub in_any: Traits,
    pub in_all: Traits,
    /// A hash of the operands that does not depend on their order.
    pub operands: u64,
}

/// The traits of the values that have been seen.
pub struct Triage<'a> {
    kinds: &'static [Kind],
    traits: Table<'a, Value, Traits>,
    /// How many of the body's constants have their traits.
    constant_count: usize,
}

impl<'a> Triage<'a> {
    pub fn new(body: &Body<'a>) -> Self {
        let mut triage = Self { kinds: &KINDS, traits: Table::new(body.arena), constant_count: 0 };
        triage.traits.reserve(body.count() + 64);
        triage.catch_up(body);
        triage
    }

    /// Takes in the rows that have been added.
    pub fn catch_up(&mut self, body: &Body<'_>) {
        self.traits.grow(body.count(), Traits::empty());
        for &constant in &body.constants()[self.constant_count..] {
            let (ty, bits) = (body.ty(constant), body.detail(constant).0);
            self.traits[constant] = Traits::CONSTANT
                | match ty.scalar().filter(|_| ty.is_float()) {
                    Some(float) if [0, semantics::from_f64(float, 1.0)].contains(&(bits & !float.sign_bit())) => {
                        Traits::SPECIAL
                    }
                    _ => Traits::empty(),
                };
        }
        self.constant_count = body.constants().len();
    }

    #[inline(always)]
    pub fn kind(&self, body: &Body<'_>, inst: Value) -> Kind {
        let (op, of_dx) = (body.op(inst), Op::ALL.len() + body.detail(inst).0 as u16 as usize);
        self.kinds[std::hint::select_unpredictable(op == Op::Dx, of_dx, op as usize)]
    }

    #[inline(always)]
    pub fn glance(&self, body: &Body<'_>, inst: Value) -> Glance {
        let start = Glance { in_any: Traits::ANY, in_all: Traits::CONSTANT, operands: 1 };
        body.operands(inst).iter().fold(start, |glance, &operand| Glance {
            in_any: glance.in_any | self.traits[operand],
            in_all: glance.in_all & self.traits[operand],
            // A product of odd numbers loses no bits.
            operands: glance.operands.wrapping_mul(u64::from(operand.0).wrapping_mul(0x9e37_79b9_7f4a_7c16) + 1),
        })
    }

    #[inline(always)]
    pub fn set(&mut self, inst: Value, traits: Traits) {
        self.traits[inst] = traits;
    }
}
