//! Modules on both sides of each limit on counts and nesting.

use std::fmt::Write as _;
use std::fs;
use std::path::Path;

use shaderkiln::arena::Arena;
use shaderkiln::formats::{limits, text};
use shaderkiln::ir::{AttributeList, Body, MAX_NESTING, MdId, Module, Op, Row, Type, TypeId};

use crate::{Result, write};

/// How far each module is from its limit. Every module holds a few types and values of its own.
const MARGIN: usize = 32;

/// A limit, and text that has so many of what it counts.
struct Case {
    /// Words of the message that refuses it, with dashes for spaces.
    name: &'static str,
    most: usize,
    text: fn(usize) -> String,
    /// Whether [`add_a_little`] adds to this count, so that there can be bitcode past the limit.
    can_grow: bool,
}

const CASES: &[Case] = &[
    Case { name: "more-values", most: limits::VALUES.most, text: values, can_grow: true },
    Case { name: "more-blocks", most: limits::BLOCKS.most, text: blocks, can_grow: true },
    Case { name: "more-types", most: limits::TYPES.most, text: types, can_grow: true },
    Case { name: "more-metadata-nodes", most: limits::NODES.most, text: nodes, can_grow: true },
    Case { name: "more-functions-and-variables", most: limits::GLOBALS.most, text: functions, can_grow: true },
    Case { name: "more-attributes", most: limits::ATTRIBUTES.most, text: attributes, can_grow: false },
    Case { name: "more-attribute-lists", most: u16::MAX as usize, text: attribute_lists, can_grow: false },
    Case { name: "more-synchronization-scopes", most: limits::SCOPES.most, text: scopes, can_grow: false },
    Case { name: "past-the-limit-of-128", most: MAX_NESTING, text: nesting, can_grow: true },
];

pub fn write_all(out: &Path) -> Result<()> {
    let [below, past] = ["below", "past"].map(|side| out.join(side));
    fs::create_dir_all(&below).and(fs::create_dir_all(&past))?;
    for Case { name, most, text, can_grow } in CASES {
        fs::write(past.join(format!("{name}.ll")), text(most + MARGIN))?;
        let (source, mut arena) = (text(most - MARGIN), Arena::default());
        fs::write(below.join(format!("{name}.ll")), &source)?;
        write(&below.join(format!("{name}.bc")), &mut text::read(source.as_bytes(), &arena)?)?;
        if *can_grow {
            arena.reset();
            let mut module = text::read(source.as_bytes(), &arena)?;
            add_a_little(&mut module);
            write(&past.join(format!("{name}.bc")), &mut module)?;
        }
    }
    Ok(())
}

/// Goes where no reader would let a module go: adds functions, blocks, values, types and nodes, and nests deeper.
fn add_a_little(module: &mut Module<'_>) {
    let (mut nested, mut node) = (module.globals.items()[0].ty, MdId::NONE);
    if module.globals.items()[0].is_function() {
        nested = TypeId::I8;
    }
    for _ in 0..2 * MARGIN {
        nested = module.types.intern(Type::Array { element: nested, len: 1 });
        let signature = module.types.intern(Type::Function { result: nested, parameters: &[], is_variadic: false });
        let mut body = Body::new(module.arena, module.add_function(b"", signature, AttributeList::EMPTY, true), &[]);
        let block = body.add_block();
        body.append(block, Row::new(Op::Unreachable, TypeId::VOID), &[]);
        module.bodies.push(body);
        node = module.metadata.add_tuple(&[node]);
    }
    module.metadata.set_named("added", &[node]);
}

/// `start`, what `line` makes of each number below `count`, and `end`.
fn lines(start: &str, count: usize, line: impl Fn(usize) -> String, end: &str) -> String {
    let mut out = String::from(start);
    (0..count).for_each(|number| _ = writeln!(out, "{}", line(number)));
    out + end
}

fn values(count: usize) -> String {
    let end = format!("ret i32 %{count}\n}}\n");
    lines("define i32 @f(i32) {\nentry:\n", count, |i| format!("%{}=mul i32 %{i},%0", i + 1), &end)
}

fn blocks(count: usize) -> String {
    lines("define void @f() {\n", count, |i| format!("br label %b{i}\nb{i}:"), "ret void\n}\n")
}

fn types(count: usize) -> String {
    lines("@g = external global {\n", count, |i| format!("[{i} x i8],"), "i8 }\n")
}

fn nodes(count: usize) -> String {
    let end = format!("!{count} = !{{}}\n");
    lines("declare void @f()\n!chain = !{!0}\n", count, |i| format!("!{i} = !{{!{}}}", i + 1), &end)
}

fn functions(count: usize) -> String {
    lines("", count / 2, |i| format!("declare void @d{i}()\ndefine void @f{i}() {{\nret void\n}}"), "")
}

fn attributes(count: usize) -> String {
    lines("declare void @f() #0\nattributes #0 = {\n", count, |i| format!("\"{i}\""), "}\n")
}

fn attribute_lists(count: usize) -> String {
    lines("", count, |i| format!("declare void @f{i}() \"{i}\""), "")
}

fn scopes(count: usize) -> String {
    lines("define void @f(ptr) {\n", count, |i| format!("fence syncscope(\"{i}\") acquire"), "ret void\n}\n")
}

fn nesting(count: usize) -> String {
    format!("@g = external global {}i8{}\n", "[1 x ".repeat(count), "]".repeat(count))
}
