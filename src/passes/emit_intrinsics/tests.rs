use super::{prepare, run};
use crate::arena::Arena;
use crate::error::ErrorKind;
use crate::formats::text;
use crate::ir::{Body, Dialect, Op, Predicate, Scalar, Value};
use crate::semantics;

#[test]
fn what_cannot_be_expressed_is_refused_by_name() {
    let function = |code: &str| format!("define spir_func void @f(ptr %p, <4 x i1> %bits) {{\n{code}\nret void\n}}\n");
    for (source, name) in [
        ("target triple = \"dxil-ms-dx\"".to_owned(), "DXIL"),
        ("target triple = \"spirv-unknown-vulkan1.3-compute\"\n".to_owned() + &function(""), "Vulkan"),
        (function("call void @llvm.spv.unreachable()"), "has been run on"),
        (function("call void %p()"), "an indirect call"),
        (function("call spir_func void @f()"), "whose type is not its callee's"),
        (function("indirectbr ptr %p, [label %next]\nnext:"), "indirectbr"),
        (function("store ptr @f, ptr %p"), "the address of a function"),
        (function("%x = bitcast <4 x i1> %bits to i4"), "vector of i1"),
        (function("store atomic <2 x i32> <i32 1, i32 2>, ptr %p seq_cst, align 8"), "an atomic store of a vector"),
        (function("%x = load atomic [2 x i32], ptr %p seq_cst, align 8"), "an atomic load of a struct or array"),
        (function("%x = load <2 x ptr>, ptr %p"), "a vector of pointers"),
        (function("%x = load { i128 }, ptr %p"), "more than 64 bits"),
        (function("%x = alloca { i32, [0 x i8] }"), "an array of no elements"),
        (function("%x = call { float, i32 } @llvm.frexp.f32.i32(float 1.0)"), "llvm.frexp.f32.i32"),
        ("@n = global i32 0\n@address = global ptr @n\n".to_owned() + &function(""), "anything but a byte"),
        (
            "@n = global i32 0\n".to_owned()
                + &function("store [1 x ptr] [ptr getelementptr (i8, ptr @n, i64 1)], ptr %p"),
            "a constant struct or array",
        ),
    ] {
        let arena = Arena::default();
        let mut module = text::read(source.as_bytes(), &arena).unwrap_or_else(|error| panic!("{error}\n{source}"));
        let error = run(&mut module).expect_err(name);
        assert!(error.kind() == ErrorKind::Refused && error.cause().contains(name), "{error}, and not {name}");
    }
}

#[test]
fn a_second_run_is_refused() {
    let arena = Arena::default();
    let mut module = text::read(b"define spir_func void @f(ptr %p) {\nret void\n}", &arena).unwrap();
    assert!(run(&mut module).unwrap());
    assert_eq!(module.dialect, Dialect::Llvm(22));
    assert_eq!(run(&mut module).unwrap_err().kind(), ErrorKind::Refused);
}

/// The value of an expression over the arguments. That of a pair is its second member, above the first.
fn evaluate(body: &Body<'_>, arguments: [u64; 3], value: Value) -> u64 {
    let of = |index| evaluate(body, arguments, body.operand(value, index));
    let width = || body.ty(body.operand(value, 0)).scalar().unwrap();
    match body.op(value) {
        Op::Argument => arguments[value.0 as usize],
        Op::Scalar => body.detail(value).0,
        Op::Undef => 0,
        Op::InsertValue => of(0) | of(1) << (8 * body.path(value)[0]),
        Op::Select => of(2 - of(0) as usize),
        Op::ICmp => semantics::compare(body.row(value).predicate(), width(), of(0), of(1)).into(),
        Op::Shl | Op::LShr if of(1) >= width().bits().into() => panic!("a shift by the whole width"),
        op => semantics::binary(op, width(), of(0), of(1)).expect("an operation without meaning"),
    }
}

/// Prepares `%r = code` over `%a`, `%b` and `%c`, and compares it with `expected` at each of `samples`.
fn check(ty: &str, result: &str, code: &str, samples: &[[u64; 3]], expected: impl Fn([u64; 3]) -> u64) {
    let source =
        format!("define spir_func {result} @f({ty} %a, {ty} %b, {ty} %c) {{\n%r = {code}\nret {result} %r\n}}");
    let arena = Arena::default();
    let mut module = text::read(source.as_bytes(), &arena).unwrap();
    module.with_bodies(prepare::run).unwrap();
    let body = &module.bodies[0];
    let returned = body.operand(body.all_insts().next_back().unwrap(), 0);
    assert!(!matches!(body.op(returned), Op::Call | Op::ICmp), "{code} is still there");
    for &sample in samples {
        assert_eq!(evaluate(body, sample, returned), expected(sample), "{code} at {sample:?}");
    }
}

#[test]
fn expansions_compute_what_they_replace() {
    let mut rng = fastrand::Rng::with_seed(7);
    let edges = [0, 1, 2, 8, 11, 12, 15, 16, 17, 64, 127, 128, 129, 192, 240, 248, 254, 255];
    let bytes: Vec<_> = edges.iter().flat_map(|&a| edges.map(|b| [a, b, rng.u64(..256)])).collect();

    type Overflowing = fn(u8, u8) -> (u8, bool);
    fn signed(operation: fn(i8, i8) -> (i8, bool), a: u8, b: u8) -> (u8, bool) {
        let (value, overflows) = operation(a as i8, b as i8);
        (value as u8, overflows)
    }
    let operations: [(&str, Overflowing); 6] = [
        ("uadd", u8::overflowing_add),
        ("usub", u8::overflowing_sub),
        ("umul", u8::overflowing_mul),
        ("sadd", |a, b| signed(i8::overflowing_add, a, b)),
        ("ssub", |a, b| signed(i8::overflowing_sub, a, b)),
        ("smul", |a, b| signed(i8::overflowing_mul, a, b)),
    ];
    for (name, operation) in operations {
        let code = format!("call {{ i8, i1 }} @llvm.{name}.with.overflow.i8(i8 %a, i8 %b)");
        check("i8", "{ i8, i1 }", &code, &bytes, |[a, b, _]| {
            let (value, overflows) = operation(a as u8, b as u8);
            u64::from(value) | u64::from(overflows) << 8
        });
    }
    let funnel = |name| format!("call i8 @llvm.{name}.i8(i8 %a, i8 %b, i8 %c)");
    check("i8", "i8", &funnel("fshl"), &bytes, |[a, b, c]| (a << 8 | b) << (c % 8) >> 8 & 0xff);
    check("i8", "i8", &funnel("fshr"), &bytes, |[a, b, c]| (a << 8 | b) >> (c % 8) & 0xff);

    for bits in [16, 32, 64] {
        let (ty, words) = (format!("i{bits}"), [(); 8].map(|()| [rng.u64(..) >> (64 - bits); 3]));
        let code = format!("call {ty} @llvm.bswap.{ty}({ty} %a)");
        check(&ty, &ty, &code, &words, |[a, ..]| a.swap_bytes() >> (64 - bits));
    }
    for &predicate in Predicate::ALL.iter().filter(|&&predicate| predicate > Predicate::NE) {
        let (code, pairs) =
            (format!("icmp {} i1 %a, %b", predicate.name()), [0, 1, 2, 3].map(|it| [it & 1, it >> 1, 0]));
        check("i1", "i1", &code, &pairs, |[a, b, _]| semantics::compare(predicate, Scalar::Int(1), a, b).into());
    }
}

#[test]
fn a_reduction_of_the_wrong_type_is_refused() {
    let is_prepared = |result: &str, operation: &str, arguments: &str| {
        let call = format!("call {result} @llvm.vector.reduce.{operation}.x({arguments})");
        let source = format!("define spir_func {result} @f({arguments}) {{\n%r = {call}\nret {result} %r\n}}");
        let arena = Arena::default();
        text::read(source.as_bytes(), &arena).unwrap().with_bodies(prepare::run).is_ok()
    };
    assert!(is_prepared("float", "fadd", "float %s, <2 x float> %v"));
    assert!(!is_prepared("float", "fadd", "float %s, <2 x double> %v"));
    assert!(!is_prepared("i32", "fadd", "<2 x i32> %v"));
    assert!(!is_prepared("float", "smax", "<2 x float> %v"));
}
