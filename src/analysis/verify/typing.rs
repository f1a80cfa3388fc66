//! The types that each instruction asks for.

use crate::ir::{Body, GlobalId, Module, Op, Type, TypeId, Types, Value, Values};

/// The rule that is broken.
pub type Checked = Result<(), &'static str>;

const MISMATCH: &str = "its operands or result have the wrong types";

#[inline]
fn require(holds: bool) -> Checked {
    if holds { Ok(()) } else { Err(MISMATCH) }
}

/// Whether `inst` is of the kinds that make most of a shader, and has the right types if `of` gives its operands'.
#[inline(always)]
pub fn is_common_and_fits(module: &Module<'_>, body: &Body<'_>, inst: Value, of: impl Fn(Value) -> TypeId) -> bool {
    let (op, ty) = (body.op(inst), body.ty(inst));
    match *body.operands(inst) {
        [left, right] if op.is_binary() => {
            ty.scalar().is_some() & (op.is_integer_binary() != ty.is_float()) & (of(left) == ty) & (of(right) == ty)
        }
        ref arguments if op == Op::Dx => {
            let declared = module.globals.get(body.row(inst).dx_call().declaration).map(|it| module.types[it.ty]);
            let Some(Type::Function { result, parameters: [_, rest @ ..], .. }) = declared else { return false };
            result == ty && rest.len() == arguments.len() && rest.iter().zip(arguments).all(|(&ty, &it)| ty == of(it))
        }
        [whole] if op == Op::ExtractValue => {
            of(whole).some().and_then(|whole| module.types.member_at(whole, body.path(inst))) == Some(ty)
        }
        _ => false,
    }
}

#[inline]
pub fn check_instruction(module: &Module<'_>, body: &Body<'_>, inst: Value) -> Checked {
    let (types, ty) = (&module.types, body.ty(inst));
    let of = |value: &Value| body.ty(*value);
    let points_to =
        |pointer, ty| types.space(of(pointer)).is_some() && types.pointee(of(pointer)).is_none_or(|it| it == ty);
    let target_count = || body.targets(inst).len();
    require(match (body.op(inst), body.operands(inst)) {
        (Op::Dx, arguments) if body.row(inst).dx_call().declaration == GlobalId::NONE => {
            let (info, actual) = (body.row(inst).dx_call().op.info(), arguments.iter().map(of));
            info.letters().count() == 1 + arguments.len() && info.fits(types, std::iter::once(ty).chain(actual))
        }
        (Op::Dx, _) => is_common_and_fits(module, body, inst, |operand| body.ty(operand)),
        (Op::Call, [arguments @ .., callee]) => {
            let signature = body.row(inst).call().signature;
            let Type::Function { result, parameters, is_variadic } = types[signature] else { return Err(MISMATCH) };
            // Through an opaque pointer any other function may be called as any type.
            let declared = body.as_global(*callee).map(|global| &module.globals[global]);
            if declared.is_some_and(|global| global.ty != signature && global.name.starts_with(b"llvm.")) {
                return Err("an intrinsic is called with another type than it has");
            }
            let fixed = arguments.iter().take(if is_variadic { parameters.len() } else { usize::MAX });
            result == ty && points_to(callee, signature) && fixed.map(of).eq(parameters.iter().copied())
        }
        (Op::Phi, inputs) => is_value_type(types, ty) && inputs.iter().all(|input| of(input) == ty),
        (Op::Alloca, [count]) => {
            let allocated = body.row(inst).allocation().ty;
            is_integer(types, of(count)) && is_value_type(types, allocated) && points_to(&inst, allocated)
        }
        (Op::Load, [pointer]) => is_value_type(types, ty) && points_to(pointer, ty),
        (Op::Store, [pointer, value]) => {
            ty == TypeId::VOID && is_value_type(types, of(value)) && points_to(pointer, of(value))
        }
        (Op::AtomicRmw, [pointer, value]) => of(value) == ty && points_to(pointer, ty),
        (Op::CmpXchg, [pointer, expected, new]) => {
            let is_pair = matches!(types[ty], Type::Struct { fields, .. } if fields == [of(new), TypeId::I1]);
            is_pair && of(expected) == of(new) && points_to(pointer, of(new))
        }
        (Op::Fence | Op::Unreachable, []) => true,
        (Op::DebugRecord, operands) => operands.iter().all(|operand| of(operand) == TypeId::METADATA),
        (Op::Ret, value @ ([] | [_])) => {
            types.child(module.globals[body.function].ty, 0) == Some(value.first().map_or(TypeId::VOID, of))
        }
        (Op::Br, []) => target_count() == 1,
        (Op::Br, [condition]) => of(condition) == TypeId::I1 && target_count() == 2,
        (Op::Switch, [selector, cases @ ..]) => {
            let is_case = |case: &Value| body.op(*case) == Op::Scalar && of(case) == of(selector);
            is_integer(types, of(selector)) && target_count() == 1 + cases.len() && cases.iter().all(is_case)
        }
        (Op::IndirectBr, [address]) => types.space(of(address)).is_some(),
        _ => return check_expression(module, body, inst),
    })
}

/// Checks what can be an instruction or a constant.
pub fn check_expression(module: &Module<'_>, values: &Values<'_>, value: Value) -> Checked {
    let (types, op, ty) = (&module.types, values.op(value), values.ty(value));
    let of = |value: &Value| values.ty(*value);
    let is_test_of = |test, ty| types.lane(test) == TypeId::I1 && lane_count(types, test) == lane_count(types, ty);
    require(match (op, values.operands(value)) {
        (Op::Scalar | Op::Global | Op::Metadata, []) | (Op::BlockAddress, [_]) => true,
        (Op::Zero | Op::Undef | Op::Poison, []) => ty > TypeId::METADATA,
        (Op::Aggregate, members) => {
            types.member_count(ty) == Some(members.len() as u64)
                && members.iter().zip(0..).all(|(member, index)| types.member(ty, index) == Some(of(member)))
        }
        (_, [left, right]) if op.is_binary() => {
            let is_right_kind =
                if op.is_integer_binary() { is_integer(types, types.lane(ty)) } else { types.has_float_lanes(ty) };
            is_right_kind && of(left) == ty && of(right) == ty
        }
        (_, [source]) if op.is_cast() => is_valid_cast(types, op, of(source), ty),
        (Op::FNeg, [source]) => of(source) == ty && types.has_float_lanes(ty),
        (Op::Freeze, [source]) => of(source) == ty,
        (Op::ICmp | Op::FCmp, [left, right]) => {
            let lane = types.lane(of(left));
            let is_right_kind = match op {
                Op::FCmp => types.has_float_lanes(lane),
                _ => is_integer(types, lane) || types.space(lane).is_some(),
            };
            let is_right_predicate = values.row(value).predicate().is_float() == (op == Op::FCmp);
            is_right_kind && is_right_predicate && of(left) == of(right) && is_test_of(ty, of(left))
        }
        (Op::Select, [condition, left, right]) => {
            of(left) == ty && of(right) == ty && (of(condition) == TypeId::I1 || is_test_of(of(condition), ty))
        }
        (Op::Gep, [base, indices @ ..]) => {
            let (source, base, result) = (values.row(value).source_type(), types.lane(of(base)), types.lane(ty));
            let element = values.indexed_type(types, source, indices).ok_or("its indices leave its type")?;
            indices.iter().all(|index| is_integer(types, types.lane(of(index))))
                && can_be_stored(types, source)
                && types.space(base).is_some()
                && types.space(base) == types.space(result)
                && types.pointee(base).is_none_or(|pointee| pointee == source)
                && types.pointee(result).is_none_or(|pointee| pointee == element)
        }
        (Op::ExtractValue, [whole]) => types.member_at(of(whole), values.path(value)) == Some(ty),
        (Op::InsertValue, [whole, member]) => {
            of(whole) == ty && types.member_at(ty, values.path(value)) == Some(of(member))
        }
        (Op::ExtractElement, [vector, index]) => {
            lane_count(types, of(vector)).is_some() && types.lane(of(vector)) == ty && is_integer(types, of(index))
        }
        (Op::InsertElement, [vector, element, index]) => {
            lane_count(types, ty).is_some()
                && of(vector) == ty
                && types.lane(ty) == of(element)
                && is_integer(types, of(index))
        }
        (Op::ShuffleVector, [first, second, mask]) => {
            lane_count(types, of(first)).is_some()
                && of(first) == of(second)
                && types.lane(ty) == types.lane(of(first))
                && values.is_constant(*mask)
                && types.lane(of(mask)) == TypeId::I32
                && lane_count(types, of(mask)).is_some_and(|count| Some(count) == lane_count(types, ty))
        }
        _ => return Err("it has the wrong number of operands"),
    })
}

#[inline]
fn is_integer(types: &Types<'_>, ty: TypeId) -> bool {
    matches!(types[ty], Type::Int(_))
}

/// Whether a variable can have this type. One that is only declared need not have a size.
pub fn can_be_stored(types: &Types<'_>, ty: TypeId) -> bool {
    !matches!(types[ty], Type::Void | Type::Label | Type::Metadata | Type::Function { .. })
}

fn is_value_type(types: &Types<'_>, ty: TypeId) -> bool {
    can_be_stored(types, ty) && !matches!(types[ty], Type::Opaque { .. })
}

fn lane_count(types: &Types<'_>, ty: TypeId) -> Option<u32> {
    match types[ty] {
        Type::Vector { len, .. } => Some(len),
        _ => None,
    }
}

fn is_valid_cast(types: &Types<'_>, op: Op, from: TypeId, to: TypeId) -> bool {
    #[derive(PartialEq)]
    enum Kind {
        Int,
        Float,
        Pointer,
        Other,
    }
    // For a pointer the number is its address space, and otherwise its width.
    let classify = |ty| match types[types.lane(ty)] {
        Type::Int(bits) => (Kind::Int, bits),
        Type::Half | Type::BFloat => (Kind::Float, 16),
        Type::Float => (Kind::Float, 32),
        Type::Double => (Kind::Float, 64),
        // The code is that of the type's record, and 13 is `x86_fp80`.
        Type::WideFloat(code) => (Kind::Float, if code == 13 { 80 } else { 128 }),
        Type::Pointer { space, .. } => (Kind::Pointer, space),
        _ => (Kind::Other, 0),
    };
    let ((source, from_bits), (target, to_bits)) = (classify(from), classify(to));
    let (from_lanes, to_lanes) = (lane_count(types, from), lane_count(types, to));
    let total = |bits, lanes: Option<u32>| u64::from(bits) * u64::from(lanes.unwrap_or(1));
    match (op, source, target) {
        (Op::Bitcast, Kind::Int | Kind::Float, Kind::Int | Kind::Float) => {
            total(from_bits, from_lanes) == total(to_bits, to_lanes)
        }
        _ if from_lanes != to_lanes => false,
        (Op::Trunc, Kind::Int, Kind::Int) | (Op::FpTrunc, Kind::Float, Kind::Float) => from_bits > to_bits,
        (Op::ZExt | Op::SExt, Kind::Int, Kind::Int) | (Op::FpExt, Kind::Float, Kind::Float) => from_bits < to_bits,
        (Op::FpToUi | Op::FpToSi, Kind::Float, Kind::Int) | (Op::UiToFp | Op::SiToFp, Kind::Int, Kind::Float) => true,
        (Op::PtrToInt, Kind::Pointer, Kind::Int) | (Op::IntToPtr, Kind::Int, Kind::Pointer) => true,
        (Op::Bitcast, Kind::Pointer, Kind::Pointer) => from_bits == to_bits,
        (Op::AddrSpaceCast, Kind::Pointer, Kind::Pointer) => from_bits != to_bits,
        (Op::Bitcast, ..) => from == to,
        _ => false,
    }
}
