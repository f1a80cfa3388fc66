//! Arithmetic, comparisons, conversions and moves.

use super::emit::wide;
use super::operands::{ANY_TYPE, double_lanes, narrow_type, narrowed};
use super::{Lanes, Lowering, NO_LANES};
use crate::Result;
use crate::formats::dxbc::opcode::{Conversion, Domain, Lanewise};
use crate::formats::dxbc::tokens::{Instruction, Operand, Precision, lanes};
use crate::ir::{DxOp, Effect, Op, Predicate, TypeId, Value};

impl Domain {
    fn ty(self, precision: Precision) -> TypeId {
        match self {
            Self::Float => narrowed(TypeId::F32, precision),
            Self::Int => narrowed(TypeId::I32, precision),
            Self::Word => TypeId::I32,
            Self::Double => TypeId::F64,
        }
    }
}

/// The lanes of a destination, each with the lane of the source that it takes. Those are as far apart as `step`.
fn packed_lanes(mask: u8, step: usize) -> impl Iterator<Item = (usize, usize)> + Clone {
    lanes(mask).zip((0..4).step_by(step))
}

impl Lowering<'_, '_> {
    pub(super) fn each(&mut self, it: &Instruction<'_>, operation: Lanewise, domain: Domain) -> Result<()> {
        let (destination, sources) = (&it.operands[0], &it.operands()[1..]);
        let ty = domain.ty(destination.precision);
        let mask = if domain == Domain::Double { double_lanes(destination.mask) } else { destination.mask };
        let (mut inputs, mut results) = ([NO_LANES; 4], NO_LANES);
        for (input, source) in inputs.iter_mut().zip(sources) {
            *input = self.read(source, mask, ty)?;
        }
        for lane in lanes(mask) {
            results[lane] = self.apply(operation, &inputs.map(|input| input[lane])[..sources.len()], ty);
        }
        self.result(it, results)
    }

    #[inline]
    fn apply(&mut self, operation: Lanewise, inputs: &[Value], ty: TypeId) -> Value {
        let code = &mut self.code;
        match operation {
            Lanewise::Binary(op) => code.binary(op, inputs[0], inputs[1]),
            Lanewise::Call(op) => match code.as_float(inputs[0]).filter(|number| number.is_infinite()) {
                // The validator refuses these two of a constant infinity.
                Some(f32::INFINITY) if op == DxOp::LOG => inputs[0],
                Some(_) if op == DxOp::LOG || op.effect() == Effect::Gradient => code.float(ty, f32::NAN),
                _ => code.call(op, ty, inputs),
            },
            Lanewise::Shift(op) => {
                let amount = code.with_constant(Op::And, inputs[1], 31);
                code.binary(op, inputs[0], amount)
            }
            Lanewise::Copy => inputs[0],
            Lanewise::Negate => self.negate(inputs[0]),
            Lanewise::Not => {
                let ones = code.scalar(ty, u64::MAX);
                code.binary(Op::Xor, inputs[0], ones)
            }
            Lanewise::Reciprocal => {
                let one = code.float(ty, 1.0);
                code.binary(Op::FDiv, one, inputs[0])
            }
        }
    }

    /// All ones if `truth` holds, for a register such as `destination`.
    pub(super) fn mask_of(&mut self, truth: Value, destination: &Operand<'_>) -> Value {
        self.code.cast(Op::SExt, truth, narrowed(TypeId::I32, destination.precision))
    }

    pub(super) fn compare(&mut self, it: &Instruction<'_>, predicate: Predicate, domain: Domain) -> Result<()> {
        let [destination, left, right, ..] = &it.operands;
        let ty = domain.ty(if left.precision == right.precision { left.precision } else { Precision::Full });
        let (left, right) = (self.read(left, destination.mask, ty)?, self.read(right, destination.mask, ty)?);
        let mut results = NO_LANES;
        for lane in lanes(destination.mask) {
            let truth = self.code.compare(predicate, left[lane], right[lane]);
            results[lane] = self.mask_of(truth, destination);
        }
        self.result(it, results)
    }

    pub(super) fn compare_doubles(&mut self, it: &Instruction<'_>, predicate: Predicate) -> Result<()> {
        let [destination, left, right, ..] = &it.operands;
        let (pairs, mask) = source_lanes(destination.mask, 2);
        let (left, right) = (self.read(left, mask, TypeId::F64)?, self.read(right, mask, TypeId::F64)?);
        let mut results = [self.code.int32(0); 4];
        for (lane, source) in pairs {
            let truth = self.code.compare(predicate, left[source], right[source]);
            results[lane] = self.mask_of(truth, destination);
        }
        self.result(it, results)
    }

    pub(super) fn convert(&mut self, it: &Instruction<'_>, how: Conversion, from: TypeId, to: TypeId) -> Result<()> {
        let [destination, source, ..] = &it.operands;
        // The modifiers of a packed half apply to the float that it becomes.
        let modifies_result = how == Conversion::Call(DxOp::LEGACY_F16_TO_F32);
        let plain = Operand { is_negated: false, is_absolute: false, ..*source };
        let (mut inputs, mut mask) = (NO_LANES, destination.mask);
        if from == TypeId::F64 || to == TypeId::F64 {
            mask = if to == TypeId::F64 { double_lanes(mask) } else { mask };
            let (pairs, sources) = source_lanes(mask, if from == TypeId::F64 { 2 } else { 1 });
            let values = self.read(source, sources, from)?;
            inputs.fill(values[0]);
            pairs.for_each(|(lane, source)| inputs[lane] = values[source]);
        } else {
            inputs = self.read(if modifies_result { &plain } else { source }, mask, from)?;
        }
        let results = self.map_distinct(inputs, mask, |this, input| {
            let result = match how {
                Conversion::Cast(op) => this.code.cast(op, input, to),
                Conversion::Call(op) => this.code.call(op, TypeId::VOID, &[input]),
                Conversion::Clamp { is_signed } => this.clamped_integer(input, is_signed),
            };
            if modifies_result { this.modify(source, result) } else { result }
        });
        self.result(it, results)
    }

    /// Direct3D takes NaN to zero and all else to the nearest end of the range. DXIL's casts leave both undefined.
    fn clamped_integer(&mut self, input: Value, is_signed: bool) -> Value {
        let code = &mut self.code;
        if let Some(number) = code.as_float(input) {
            return code.int32(if is_signed { number as i32 as u32 } else { number as u32 });
        }
        let (op, least, greatest) =
            if is_signed { (Op::FpToSi, i32::MIN as f32, i32::MAX as u32) } else { (Op::FpToUi, 0.0, u32::MAX) };
        let (least, first_beyond) = (code.float(TypeId::F32, least), code.float(TypeId::F32, greatest as f32));
        // Of NaN and a number, `FMax` gives the number, as long as it is precise.
        let was_precise = std::mem::replace(&mut code.is_precise, true);
        let raised = code.call(DxOp::FMAX, TypeId::F32, &[input, least]);
        code.is_precise = was_precise;
        let (within, greatest) = (code.cast(op, raised, TypeId::I32), code.int32(greatest));
        let is_beyond = code.compare(Predicate::F_OGE, input, first_beyond);
        let limited = code.select(is_beyond, greatest, within);
        if !is_signed {
            return limited;
        }
        let (is_nan, zero) = (code.compare(Predicate::F_UNO, input, input), code.int32(0));
        code.select(is_nan, zero, limited)
    }

    /// A product's high and low word, a quotient and remainder, or a sum or difference and its carry.
    pub(super) fn pair(&mut self, it: &Instruction<'_>, op: DxOp) -> Result<()> {
        let [first, second, left, right, ..] = &it.operands;
        let (masks, mask) = ([first.mask, second.mask], first.mask | second.mask);
        let (left, right) = (self.read(left, mask, TypeId::I32)?, self.read(right, mask, TypeId::I32)?);
        let (code, mut results) = (&mut self.code, [NO_LANES; 2]);
        for lane in lanes(mask) {
            let (left, right, wants) = (left[lane], right[lane], masks.map(|mask| mask >> lane & 1 != 0));
            // The operation gives all ones for a division by zero, which the plain instruction leaves undefined.
            let plain = match op {
                DxOp::UDIV if code.bits(right) > Some(0) => Some([Op::UDiv, Op::URem]),
                DxOp::IMUL | DxOp::UMUL if !wants[0] => Some([Op::Mul; 2]),
                _ => None,
            };
            let both = if plain.is_none() { code.call(op, TypeId::I32, &[left, right]) } else { Value::NONE };
            for half in (0..2).filter(|&half| wants[half]) {
                let value = match plain {
                    Some(ops) => code.binary(ops[half], left, right),
                    None => code.member(both, half),
                };
                let is_carry = code.ty(value) == TypeId::I1;
                results[half][lane] = if is_carry { code.cast(Op::ZExt, value, TypeId::I32) } else { value };
            }
        }
        self.write(first, results[0], false)?;
        self.write(second, results[1], false)
    }

    pub(super) fn dot(&mut self, it: &Instruction<'_>, op: DxOp, length: u8) -> Result<()> {
        let [destination, left, right, ..] = &it.operands;
        let (ty, mask, length) = (Domain::Float.ty(destination.precision), (1 << length) - 1, usize::from(length));
        let mut arguments = [Value::NONE; 8];
        arguments[..4].copy_from_slice(&self.read(left, mask, ty)?);
        arguments[length..length + 4].copy_from_slice(&self.read(right, mask, ty)?);
        let product = self.code.call(op, ty, &arguments[..2 * length]);
        self.result(it, [product; 4])
    }

    pub(super) fn sine_and_cosine(&mut self, it: &Instruction<'_>) -> Result<()> {
        let [sine, cosine, source, ..] = &it.operands;
        let mut results = [NO_LANES; 2];
        for (result, (destination, op)) in results.iter_mut().zip([(sine, DxOp::SIN), (cosine, DxOp::COS)]) {
            if destination.mask != 0 {
                let ty = Domain::Float.ty(destination.precision);
                let angles = self.read(source, destination.mask, ty)?;
                *result = self.map_distinct(angles, destination.mask, |this, angle| this.code.call(op, ty, &[angle]));
            }
        }
        self.write(sine, results[0], it.saturates())?;
        self.write(cosine, results[1], it.saturates())
    }

    pub(super) fn copy(&mut self, it: &Instruction<'_>) -> Result<()> {
        let [destination, source, ..] = &it.operands;
        let values = self.read(source, destination.mask, moved_type(it, &it.operands[..1], &it.operands[1..2]))?;
        self.result(it, values)
    }

    /// A conditional move, or a conditional swap, whose first destination takes what the move would not.
    pub(super) fn select(&mut self, it: &Instruction<'_>) -> Result<()> {
        let (destinations, rest) = it.operands().split_at(it.operands().len() - 3);
        let (mask, ty) =
            (destinations.iter().fold(0, |mask, it| mask | it.mask), moved_type(it, destinations, &rest[1..]));
        let conditions = self.test(&rest[0], mask, Predicate::NE)?;
        let (mut first, mut second) = (self.read(&rest[1], mask, ty)?, self.read(&rest[2], mask, ty)?);
        for lane in lanes(mask) {
            let code = &mut self.code;
            let (leader, other) =
                if code.is_constant(first[lane]) { (second[lane], first[lane]) } else { (first[lane], second[lane]) };
            let mut ty = code.ty(leader);
            // An integer literal must not pass through a select of floats.
            if ty == TypeId::F32 && code.ty(other) == TypeId::I32 && code.is_constant(other) {
                let float = code.retype(other, ty, false);
                ty = if code.is_fragile_float(float) { TypeId::I32 } else { ty };
            }
            (first[lane], second[lane]) =
                (self.code.retype(first[lane], ty, false), self.code.retype(second[lane], ty, false));
        }
        let mut results = [NO_LANES; 2];
        for (result, destination) in results.iter_mut().zip(destinations.iter().rev()) {
            *result = self.select_lanes(destination.mask, conditions, first, second);
            (first, second) = (second, first);
        }
        let mut writes = destinations.iter().zip(results[..destinations.len()].iter().rev());
        writes.try_for_each(|(destination, &values)| self.write(destination, values, it.saturates()))
    }

    pub(super) fn select_doubles(&mut self, it: &Instruction<'_>) -> Result<()> {
        let [destination, condition, first, second, ..] = &it.operands;
        let mask = double_lanes(destination.mask);
        let [low, high, ..] = self.test(condition, mask & 1 | mask >> 1, Predicate::NE)?;
        let (first, second) = (self.read(first, mask, TypeId::F64)?, self.read(second, mask, TypeId::F64)?);
        let results = self.select_lanes(mask, [low, low, high, high], first, second);
        self.result(it, results)
    }

    fn select_lanes(&mut self, mask: u8, conditions: Lanes, if_true: Lanes, if_false: Lanes) -> Lanes {
        let mut results = NO_LANES;
        lanes(mask).for_each(|lane| results[lane] = self.code.select(conditions[lane], if_true[lane], if_false[lane]));
        results
    }
}

/// [`packed_lanes`], and the mask of the source's lanes.
fn source_lanes(mask: u8, step: usize) -> (impl Iterator<Item = (usize, usize)>, u8) {
    let pairs = packed_lanes(mask, step);
    (pairs.clone(), pairs.fold(0, |mask, (_, source)| mask | 1 << source))
}

/// The type in which a move carries its values. It keeps their bits, unless a modifier or a precision says otherwise.
fn moved_type(it: &Instruction<'_>, destinations: &[Operand<'_>], sources: &[Operand<'_>]) -> TypeId {
    let precision = destinations[0].precision;
    let shared = if destinations.iter().all(|it| it.precision == precision) { precision } else { Precision::Full };
    if it.saturates() || sources.iter().any(Operand::has_modifier) {
        return narrowed(TypeId::F32, shared);
    }
    let of_sources = || sources.iter().find_map(|source| narrow_type(source.precision)).map(wide);
    narrow_type(shared).or_else(of_sources).unwrap_or(ANY_TYPE)
}
