//! Random types and chains of addresses: every access keeps its base and byte offset, for any indices.

use std::collections::HashMap;
use std::fmt::Write as _;

use fastrand::Rng;

use super::{Options, run};
use crate::analysis::verify;
use crate::arena::Arena;
use crate::formats::text;
use crate::ir::{Block, Body, Layout, Module, Op, Type, Value};

#[derive(Clone)]
struct Shape {
    text: String,
    /// The fields of a struct, or the one element of an array or vector.
    members: Vec<Shape>,
    is_struct: bool,
}

fn random_shape(rng: &mut Rng, depth: u32) -> Shape {
    let scalar = |rng: &mut Rng| {
        let text = ["i8", "i8", "i16", "i32", "i32", "i64", "half", "float"][rng.usize(..8)].to_owned();
        Shape { text, members: vec![], is_struct: false }
    };
    let (text, members) = match rng.u32(..if depth == 0 { 3 } else { 7 }) {
        0 | 1 => return scalar(rng),
        2 => {
            let lane = scalar(rng);
            (format!("<{} x {}>", rng.u32(2..=4), lane.text), vec![lane])
        }
        3 | 4 => {
            let element = random_shape(rng, depth - 1);
            (format!("[{} x {}]", [0, 1, 2, 3, 4, 8][rng.usize(..6)], element.text), vec![element])
        }
        kind => {
            let members: Vec<_> = (0..rng.u32(1..4)).map(|_| random_shape(rng, depth - 1)).collect();
            let fields = members.iter().map(|member| &*member.text).collect::<Vec<_>>().join(", ");
            let text = if kind == 5 && rng.bool() { format!("<{{ {fields} }}>") } else { format!("{{ {fields} }}") };
            return Shape { text, members, is_struct: true };
        }
    };
    Shape { text, members, is_struct: false }
}

/// Three blocks of addresses and accesses. The second runs twice, so that its phi takes both inputs.
fn random_module(rng: &mut Rng) -> String {
    let mut shapes: Vec<_> = (0..3).map(|_| random_shape(rng, 3)).collect();
    for position in 0..12 {
        shapes.extend(shapes.get(position).map(|shape| shape.members.clone()).unwrap_or_default());
    }
    let shape = |rng: &mut Rng| shapes[rng.usize(..shapes.len())].clone();
    let mut text = format!(
        "target datalayout = \"e-p:{bits}:{bits}-i64:64\"\n@g = global {} zeroinitializer\n\
         define void @f(ptr %p, i8 %a, i32 %b, i64 %c, i1 %which) {{\nentry:\n%s = alloca {}, align 16\n\
         %d = shl i32 %b, 3\n%e = mul i64 %c, 12\n%f = shl i8 %a, 2\n",
        shape(rng).text,
        shape(rng).text,
        bits = if rng.bool() { 32 } else { 64 },
    );
    let mut pointers: Vec<String> = ["@g", "%s", "%p"].map(Into::into).into();
    let recent = |rng: &mut Rng, pointers: &[String]| {
        let position = if rng.bool() { pointers.len() - 1 } else { rng.usize(..pointers.len()) };
        pointers[position].clone()
    };
    for step in 0..12 {
        if step == 5 {
            let input = recent(rng, &pointers);
            _ = writeln!(text, "br label %loop\nloop:\n%phi = phi ptr [ {input}, %entry ], [ %v8, %loop ]");
            pointers.push("%phi".into());
        }
        if step == 9 {
            text += "br i1 %which, label %loop, label %exit\nexit:\n";
        }
        let (base, mut ty) = (recent(rng, &pointers), shape(rng));
        let index = |rng: &mut Rng| match rng.u32(..12) {
            choice @ ..6 => ["i8 %a", "i32 %b", "i64 %c", "i32 %d", "i64 %e", "i8 %f"][choice as usize].to_owned(),
            6..9 => "i32 0".to_owned(),
            9 => format!("i64 {}", rng.i32(-8..8) * 4),
            _ => format!("i32 {}", rng.i32(-3..10)),
        };
        if rng.u32(..10) == 0 {
            _ = write!(text, "%v{step} = select i1 %which, ptr {base}, ptr {}", recent(rng, &pointers));
        } else {
            let source = if rng.u32(..4) == 0 {
                ty.members.clear();
                "i8"
            } else {
                &ty.text
            };
            _ = write!(text, "%v{step} = getelementptr {source}, ptr {base}, {}", index(rng));
            while !ty.members.is_empty() && rng.u32(..3) > 0 {
                let member = rng.usize(..ty.members.len());
                _ = write!(text, ", {}", if ty.is_struct { format!("i32 {member}") } else { index(rng) });
                ty = ty.members.swap_remove(member);
            }
        }
        pointers.push(format!("%v{step}"));
        for access in 0..rng.u32(..3) {
            let (ty, pointer) = (if rng.bool() { ty.clone() } else { shape(rng) }.text, recent(rng, &pointers));
            _ = match rng.bool() {
                true => write!(text, "\n%x{step}.{access} = load {ty}, ptr {pointer}"),
                false => write!(text, "\nstore {ty} zeroinitializer, ptr {pointer}"),
            };
        }
        text.push('\n');
    }
    text + "ret void\n}\n"
}

/// The address of each access of a random module, given its arguments. The objects lie at arbitrary addresses.
fn addresses(module: &Module<'_>, arguments: [u64; 5]) -> Vec<u64> {
    let (body, types, layout) = (&module.bodies[0], &module.types, Layout::of(module));
    let width = |value| types.scalar(body.ty(value)).unwrap();
    let mut numbers: HashMap<Value, u64> = body.arguments().zip(arguments).collect();
    let mut found = vec![];
    for (from, block) in [(0, 0), (0, 1), (1, 1), (1, 2)].map(|(from, block)| (Block(from), Block(block))) {
        for &inst in body.insts(block) {
            let raw = |value| match body.op(value) {
                Op::Global => 0x3141_5926,
                _ => body.bits(value).unwrap_or_else(|| numbers[&value]),
            };
            let signed = |value| width(value).signed(raw(value)) as u64;
            let operand = |index| body.operand(inst, index);
            let number = |index| raw(operand(index)) & width(operand(index)).mask();
            let result = match body.op(inst) {
                Op::Alloca => 0x2718_2810,
                Op::Add => number(0).wrapping_add(number(1)),
                Op::Mul => number(0).wrapping_mul(number(1)),
                Op::Shl => number(0) << number(1),
                Op::LShr => number(0) >> number(1),
                Op::UDiv => number(0) / number(1),
                Op::URem => number(0) % number(1),
                Op::And => number(0) & number(1),
                Op::SExt => signed(operand(0)),
                Op::Select => raw(operand(2 - number(0) as usize)),
                Op::Phi => raw(body.incoming(inst).find(|edge| edge.0 == from).unwrap().1),
                Op::Gep => {
                    let (mut ty, indices) = (body.row(inst).source_type(), &body.operands(inst)[1..]);
                    let start = raw(operand(0)).wrapping_add(signed(indices[0]).wrapping_mul(layout.size(ty)));
                    indices[1..].iter().fold(start, |address, &index| {
                        let whole = ty;
                        ty = types.member(whole, signed(index)).unwrap();
                        address.wrapping_add(match types[whole] {
                            Type::Struct { .. } => layout.field_offset(whole, signed(index) as usize),
                            _ => signed(index).wrapping_mul(layout.size(ty)),
                        })
                    })
                }
                Op::Load | Op::Store => {
                    found.push(raw(operand(0)) & u64::MAX >> (64 - 8 * layout.pointer_size(0)));
                    continue;
                }
                Op::Br | Op::Ret => continue,
                other => panic!("the pass made {other:?}"),
            };
            numbers.insert(inst, result);
        }
    }
    found
}

fn geps_on_geps(body: &Body<'_>) -> usize {
    body.all_insts().filter(|&inst| body.op(inst) == Op::Gep && body.op(body.operand(inst, 0)) == Op::Gep).count()
}

#[test]
fn every_access_keeps_its_address() {
    let (mut chains_before, mut chains_after) = (0, 0);
    for seed in 0..500 {
        let (mut rng, arena) = (Rng::with_seed(seed), Arena::default());
        let source = random_module(&mut rng);
        let before = text::read(source.as_bytes(), &arena).unwrap_or_else(|error| panic!("{error}\n{source}"));
        let mut after = before.clone();
        run(&mut after, Options::NONE).unwrap();
        verify(&after).unwrap_or_else(|error| panic!("seed {seed}: {error}\n{source}"));
        for sample in 0..8 {
            let arguments = [(); 5].map(|()| if sample < 4 { rng.i64(-9..9) as u64 } else { rng.u64(..) });
            assert_eq!(addresses(&before, arguments), addresses(&after, arguments), "seed {seed}:\n{source}");
        }
        chains_before += geps_on_geps(&before.bodies[0]);
        chains_after += geps_on_geps(&after.bodies[0]);
    }
    assert!(chains_after * 20 < chains_before, "{chains_after} of {chains_before} chains are left");
}

#[test]
fn a_long_chain_becomes_one_step_for_each_link() {
    const LINKS: usize = 2000;
    let mut source = "define void @f(ptr %v0, i64 %i) {\n".to_owned();
    for link in 1..=LINKS {
        let ty = ["i32", "<2 x i32>", "[3 x i32]"][link % 3];
        _ = writeln!(source, "%v{link} = getelementptr {ty}, ptr %v{}, i64 %i\nstore i32 0, ptr %v{link}", link - 1);
    }
    source += "ret void\n}\n";
    let arena = Arena::default();
    let mut module = text::read(source.as_bytes(), &arena).unwrap();
    assert!(run(&mut module, Options::NONE).unwrap());
    assert_eq!(geps_on_geps(&module.bodies[0]), 0);
    assert!(module.bodies[0].inst_count() < 10 * LINKS);
}

#[test]
fn options_are_read_back_from_their_text() {
    let options: Options = "cl-kernel-arg-info;spv-version=1.4;untyped-pointers".parse().unwrap();
    assert_eq!(options, Options { untyped_pointers: true, spirv_minor: 4, kernel_arg_info: true, long_vector: false });
    assert_eq!(options.to_string().parse(), Ok(options));
    for wrong in ["typed", "spv-version=2.0", "spv-version=1.7", "spv-version"] {
        assert!(wrong.parse::<Options>().unwrap_err().contains(wrong));
    }
}
