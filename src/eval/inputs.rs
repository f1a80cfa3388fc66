//! Everything that a run reads from outside, made up from a seed.
//!
//! An input is known by a key that does not depend on the code around it. Its bits are drawn when it is first read,
//! to suit that use, and kept: the second module then reads the same bits, as whatever type.

use foldhash::HashMap;

use super::cell::mix;
use crate::dxil::constant_buffers::Contents;
use crate::ir::{Body, DxOp, Module, Op, Scalar, Table, Types, Value};
use crate::semantics::{from_f64, to_f64};

/// The numbers that a module compares with. Inputs at and around them take the branches that chance would not.
#[derive(Default)]
pub struct Landmarks {
    integers: Vec<u64>,
    floats: Vec<f64>,
}

impl Landmarks {
    pub fn of(module: &Module<'_>) -> Self {
        let mut found = Self::default();
        for body in &module.bodies {
            let tests = body.all_insts().filter(|&inst| matches!(body.op(inst), Op::ICmp | Op::FCmp | Op::Switch));
            for &operand in tests.flat_map(|test| body.operands(test)) {
                match (module.types.scalar(body.ty(operand)), body.bits(operand)) {
                    (Some(ty @ Scalar::Int(_)), Some(bits)) => found.integers.push(ty.signed(bits) as u64),
                    (Some(ty), Some(bits)) => found.floats.push(to_f64(ty, bits)),
                    _ => {}
                }
            }
        }
        found.integers.sort_unstable();
        found.integers.dedup();
        found
    }
}

/// The inputs of one run.
pub struct Inputs<'l> {
    seed: u64,
    landmarks: &'l Landmarks,
    /// The bits of constant buffers that are the same in every run.
    pub given: &'l Contents,
    /// Of 64 values, how many are extremes or random bits. Those make loops endless, so most runs have few.
    wildness: u64,
    /// Of 64 values, how many are landmarks.
    boldness: u64,
    /// Other integers are `least` and up, within `span`.
    least: u64,
    span: u64,
    /// Most floats lie from the first number up, within the second. Lighting goes to zero unless positions are close
    /// and directions agree, which each range brings about in its own way.
    floats: (f64, f64),
    drawn: HashMap<u64, u64>,
}

impl<'l> Inputs<'l> {
    /// Inputs that wait for their first [`restart`](Self::restart).
    pub fn new(landmarks: &'l Landmarks, given: &'l Contents) -> Self {
        let drawn = HashMap::default();
        Self { seed: 0, landmarks, given, wildness: 0, boldness: 0, least: 0, span: 1, floats: (0.0, 1.0), drawn }
    }

    /// Forgets the last run, and draws the manner of the next.
    pub fn restart(&mut self, seed: u64) {
        let pick = |salt, choices: &[u64]| choices[(mix(seed, salt) % choices.len() as u64) as usize];
        self.seed = seed;
        self.wildness = pick(1, &[0, 0, 1, 4, 24]);
        self.boldness = pick(2, &[0, 8, 24]);
        self.least = pick(3, &[0, 0, 1]);
        self.span = pick(4, &[2, 4, 4, 8, 16, 64]);
        self.floats = [(0.0, 1.0), (-1.0, 2.0), (0.0, 0.4), (-0.3, 0.7)][pick(5, &[0, 0, 1, 2, 3]) as usize];
        self.drawn.clear();
    }

    /// A number below `count` that depends only on the seed and `key`.
    pub fn choose(&self, key: u64, count: u64) -> u64 {
        mix(!self.seed, key) % count.max(1)
    }

    /// The input called `key`, which is used as a `ty`.
    #[inline]
    pub fn scalar(&mut self, key: u64, ty: Scalar) -> u64 {
        self.remembered(key, |inputs| inputs.draw(key, ty)) & ty.mask()
    }

    /// The four bytes of memory called `key`, which are used as, or as half of, one or more of `ty`.
    pub fn word(&mut self, key: u64, ty: Scalar, is_upper_half: bool) -> u32 {
        self.remembered(key, |inputs| match ty.bits().next_multiple_of(8) {
            33.. if is_upper_half && ty == Scalar::Double => inputs.draw(key, ty) >> 32,
            33.. if is_upper_half => inputs.draw(key, ty) >> 32 & if inputs.wildness == 0 { 0 } else { u64::MAX },
            32.. => inputs.draw(key, ty),
            width => (0..32 / width).fold(0, |word, part| word << width | inputs.draw(mix(key, part.into()), ty)),
        }) as u32
    }

    /// Sets the input called `key`.
    pub fn fix(&mut self, key: u64, bits: u64) {
        self.drawn.insert(key, bits);
    }

    #[inline]
    fn remembered(&mut self, key: u64, draw: impl FnOnce(&Self) -> u64) -> u64 {
        self.drawn.get(&key).copied().unwrap_or_else(|| {
            let bits = draw(self);
            self.drawn.insert(key, bits);
            bits
        })
    }

    fn draw(&self, key: u64, ty: Scalar) -> u64 {
        let dice = mix(self.seed, key);
        let (kind, noise) = (dice % 64, mix(dice, 1));
        let (is_wild, is_bold) = (kind < self.wildness, kind >= 64 - self.boldness);
        let (variant, nudge) = (dice >> 8 & 7, [0, 0, 1, -1i8][(dice >> 16 & 3) as usize]);
        let Landmarks { integers, floats } = self.landmarks;
        let among = |count: usize| (noise % count as u64) as usize;
        let bits = match ty {
            Scalar::Int(1) => noise,
            _ if is_wild && variant < 4 => noise,
            Scalar::Int(_) if is_wild => [ty.mask(), ty.sign_bit(), ty.sign_bit() - 1, !(noise >> 60)][among(4)],
            Scalar::Int(_) if is_bold && !integers.is_empty() => {
                integers[among(integers.len())].wrapping_add_signed(nudge.into())
            }
            Scalar::Int(_) => self.least + noise % self.span,
            _ if is_wild => from_f64(ty, [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -0.0, 1e4][among(5)]),
            _ if is_bold && !floats.is_empty() => from_f64(ty, floats[among(floats.len())] + f64::from(nudge) / 64.0),
            _ => {
                let fraction = (noise >> 11) as f64 / (1u64 << 53) as f64;
                let number = match variant {
                    0 => fraction * 4.0 - 2.0,
                    1 => fraction * self.span as f64,
                    2 if self.least == 0 => (noise % 3) as f64,
                    _ => self.floats.0 + fraction * self.floats.1,
                };
                from_f64(ty, number)
            }
        };
        bits & ty.mask()
    }
}

/// Which members of a value end up in float arithmetic, and which in integer arithmetic: a bit for each.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    as_float: u8,
    as_integer: u8,
}

impl Usage {
    /// How every value of `body` is used, looking through casts, phis and registers.
    pub fn of<'a>(types: &Types<'_>, body: &Body<'a>) -> Table<'a, Value, Self> {
        let mut usages = body.side_table(Self::default());
        let mut registers = HashMap::<Value, Self>::default();
        for inst in body.all_insts().rev() {
            let (own, operands) = (usages[inst], body.operands(inst));
            let mut pass_on = |to: &[Value], usage| to.iter().for_each(|&operand| usages[operand].add(usage));
            match (body.op(inst), body.dx_op(inst)) {
                (Op::Bitcast | Op::Phi | Op::Select | Op::Freeze, _) => pass_on(operands, own),
                (Op::ExtractValue, _) => {
                    let moved = |bits: u8| (bits & 1).checked_shl(body.path(inst)[0]).unwrap_or(0);
                    pass_on(operands, Self { as_float: moved(own.as_float), as_integer: moved(own.as_integer) });
                }
                (_, Some(DxOp::TEMP_REG_LOAD)) => registers.entry(operands[0]).or_default().add(own),
                (_, Some(DxOp::TEMP_REG_STORE)) => {
                    pass_on(operands, registers.remove(&operands[0]).unwrap_or_default())
                }
                (Op::Store, _) => {}
                _ => {
                    for &operand in operands {
                        let as_float = if types.has_float_lanes(body.ty(operand)) { u8::MAX } else { 0 };
                        pass_on(&[operand], Self { as_float, as_integer: !as_float });
                    }
                }
            }
        }
        usages
    }

    fn add(&mut self, other: Self) {
        self.as_float |= other.as_float;
        self.as_integer |= other.as_integer;
    }

    /// The type to draw `member` as, which is declared as `ty`.
    pub fn suit(self, member: usize, ty: Scalar) -> Scalar {
        let has = |bits: u8| bits >> member.min(7) & 1 != 0;
        match (has(self.as_float), has(self.as_integer), ty.bits()) {
            (true, false, 16) => Scalar::Half,
            (true, false, 32) => Scalar::Float,
            (true, false, 64) => Scalar::Double,
            (false, true, bits) => Scalar::Int(bits as u8),
            _ => ty,
        }
    }
}
