//! Operands, and what instructions and constant expressions have in common.

use std::io::Write as _;

use super::Printer;
use crate::formats::text::words;
use crate::ir::{Body, Flags, Op, Scalar, Type, TypeId, Value, Values};

/// Where operands are rows: in a function, or among the module's constants.
#[derive(Clone, Copy)]
pub struct Scope<'s, 'a> {
    pub values: &'s Values<'a>,
    pub body: Option<&'s Body<'a>>,
}

impl<'m, 'a> Printer<'m, 'a> {
    pub(super) fn module_scope(&self) -> Scope<'m, 'a> {
        Scope { values: &self.module.constants, body: None }
    }

    #[inline]
    pub(super) fn typed_value(&mut self, scope: Scope<'_, 'a>, value: Value) {
        self.ty(scope.values.ty(value));
        self.out.text(" ");
        self.value(scope, value);
    }

    #[inline]
    pub(super) fn typed_values(&mut self, scope: Scope<'_, 'a>, values: &[Value]) {
        self.list(values, |printer, &value| printer.typed_value(scope, value));
    }

    #[inline]
    pub(super) fn value(&mut self, scope: Scope<'_, 'a>, value: Value) {
        let op = scope.values.op(value);
        if op == Op::Scalar {
            self.scalar(scope.values.ty(value), scope.values.detail(value).0);
        } else if op == Op::Argument || scope.values.is_instruction(value) {
            self.out.label("%", self.locals.values[value]);
        } else {
            self.other_value(scope, value);
        }
    }

    fn other_value(&mut self, scope: Scope<'_, 'a>, value: Value) {
        let (values, operands) = (scope.values, scope.values.operands(value));
        if let Some(global) = values.as_global(value) {
            self.out.label("@", self.global_labels[global]);
            return;
        } else if let Some(node) = values.as_metadata(value) {
            return self.metadata(node);
        }
        let last = match (values.op(value), scope.body) {
            (Op::Zero, _) => match self.module.types[values.ty(value)] {
                Type::Pointer { .. } => "null",
                Type::Token => "none",
                Type::Int(_) => "0",
                _ => "zeroinitializer",
            },
            (Op::Poison, _) if self.version != 0 => "poison",
            (Op::Undef | Op::Poison, _) => "undef",
            (Op::MetadataList | Op::FNeg, _) if self.version == 0 => return self.cannot_spell("modern code in DXIL"),
            (Op::Aggregate, _) => return self.aggregate(scope, value),
            (Op::MetadataValue, _) => return self.typed_values(scope, operands),
            (Op::MetadataList, _) => {
                self.out.text("!DIArgList(");
                self.typed_values(scope, operands);
                ")"
            }
            (Op::BlockAddress, Some(body)) => {
                self.out.label("blockaddress(@", self.global_labels[body.function]);
                self.out.label(", %", self.locals.blocks[body.targets(value)[0]]);
                ")"
            }
            (op, _) if op.is_expression() => return self.expression(scope, value),
            (op, _) => return self.cannot_spell(&format!("an operand of the kind {}", op.name())),
        };
        self.out.text(last);
    }

    #[inline]
    fn scalar(&mut self, ty: TypeId, bits: u64) {
        match (ty, self.module.types.scalar(ty)) {
            (TypeId::I1, _) => self.out.text(if bits == 0 { "false" } else { "true" }),
            (_, Some(integer @ Scalar::Int(_))) => self.out.signed(integer.signed(bits)),
            _ => self.out.bytes(self.floats.entry((ty, bits)).or_insert_with(|| {
                self.scratch.clear();
                write_float(ty, bits, &mut self.scratch);
                self.module.arena.copy(&self.scratch)
            })),
        };
    }

    fn aggregate(&mut self, scope: Scope<'_, 'a>, value: Value) {
        let (values, members) = (scope.values, scope.values.operands(value));
        let are_scalars = || members.iter().all(|&member| values.op(member) == Op::Scalar);
        let is_one_repeated = || members.first().is_some_and(|first| members.iter().all(|member| member == first));
        let (open, members, close) = match self.module.types[values.ty(value)] {
            Type::Array { element: TypeId::I8, .. } if are_scalars() => {
                self.scratch.clear();
                self.scratch.extend(members.iter().map(|&member| values.detail(member).0 as u8));
                self.out.text("c").string(&self.scratch);
                return;
            }
            Type::Array { .. } => ("[", members, "]"),
            Type::Vector { len: 1..=words::MAX_SPLAT_LANES, .. }
                if self.version >= 20 && are_scalars() && is_one_repeated() =>
            {
                ("splat (", &members[..1], ")")
            }
            Type::Vector { .. } => ("<", members, ">"),
            Type::Struct { is_packed: true, .. } => ("<{ ", members, " }>"),
            _ => ("{ ", members, " }"),
        };
        self.out.text(open);
        self.typed_values(scope, members);
        self.out.text(close);
    }

    /// The flags of `op` that the module's version has, each after a space.
    #[inline]
    pub(super) fn flags(&mut self, op: Op, mut flags: Flags) {
        flags -= Flags::CONSTANT;
        if flags.is_empty() {
            return;
        } else if flags.contains(Flags::UNSAFE_ALGEBRA) {
            flags |= Flags::FAST_MATH;
            flags -= if self.version == 0 { Flags::DXIL_FAST.complement() } else { Flags::empty() };
        } else if flags.contains(Flags::IN_BOUNDS) {
            flags -= Flags::NSW;
        }
        for &(word, flag, version) in words::flags(op, self.version == 0) {
            if flags.contains(flag) && version <= self.version {
                self.out.text(" ").text(word);
                flags -= flag;
            }
        }
    }

    /// What can be an instruction or a constant. A constant has parentheses, and states the type of each operand.
    pub(super) fn expression(&mut self, scope: Scope<'_, 'a>, value: Value) {
        let (row, operands) = (scope.values.row(value), scope.values.operands(value));
        let (is_constant, is_comparison) = (row.flags.contains(Flags::CONSTANT), matches!(row.op, Op::ICmp | Op::FCmp));
        self.out.text(row.op.name());
        self.flags(row.op, row.flags);
        if is_comparison {
            self.out.text(" ").text(row.predicate().name());
        }
        self.out.text(" ").when(is_constant, "(");
        if row.op == Op::Gep {
            self.ty(row.source_type());
            self.out.text(", ");
        }
        match *operands {
            [left, right] if !is_constant && (is_comparison || row.op.is_binary()) => {
                self.typed_value(scope, left);
                self.out.text(", ");
                self.value(scope, right);
            }
            _ => self.typed_values(scope, operands),
        }
        if row.op.is_cast() {
            self.out.text(" to ");
            self.ty(row.ty);
        } else if matches!(row.op, Op::ExtractValue | Op::InsertValue) {
            for &index in scope.values.path(value) {
                self.out.text(", ").number(index);
            }
        }
        self.out.when(is_constant, ")");
    }
}

/// Writes a float with seven digits if those say all of it, and otherwise as the bits of the double that equals it.
fn write_float(ty: TypeId, bits: u64, text: &mut crate::arena::List<'_, u8>) {
    let double = match ty {
        TypeId::F64 => bits,
        // A conversion would quiet a signalling NaN.
        TypeId::F32 if f32::from_bits(bits as u32).is_nan() => {
            bits >> 31 << 63 | 0x7ff << 52 | (bits & 0x7f_ffff) << 29
        }
        TypeId::F32 => f64::from(f32::from_bits(bits as u32)).to_bits(),
        _ => {
            _ = write!(text, "0x{}{bits:04X}", if ty == TypeId::F16 { 'H' } else { 'R' });
            return;
        }
    };
    let value = f64::from_bits(double);
    let _ = write!(text, "{value:.6e}");
    let short = std::str::from_utf8(text).ok().filter(|short| short.parse() == Ok(value));
    let exponent =
        short.and_then(|short| short.split_once('e')).map(|(digits, rest)| (digits.len(), rest.parse::<i32>()));
    let _ = if let Some((len, Ok(exponent))) = exponent {
        text.truncate(len);
        write!(text, "e{exponent:+03}")
    } else {
        text.clear();
        write!(text, "0x{double:X}")
    };
}
