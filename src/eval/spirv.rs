//! What the `llvm.spv.*` intrinsics mean: each is turned into the instruction that it stands for.
//!
//! The types come only from what the intrinsics state, as they must for a back end. So a wrong pointee moves an
//! address, and shows as a difference.

use foldhash::HashMap;

use crate::ir::{
    Access, Align, Allocation, Block, Editor, Flags, GlobalId, Module, Op, Ordering, Row, Table, Type, TypeId, Value,
};

const PREFIX: &[u8] = b"llvm.spv.";

/// A copy of `module` without the intrinsics, if it has any. The error says which is malformed.
pub fn expand<'a>(module: &Module<'a>) -> Result<Option<Module<'a>>, String> {
    if !module.globals.items().iter().any(|global| global.name.starts_with(PREFIX)) {
        return Ok(None);
    }
    let (mut plain, changed) = (module.clone(), changed_parameters(module));
    for body in &mut plain.bodies {
        for &(position, ty) in changed.get(module.globals[body.function].name).into_iter().flatten() {
            body.arguments().nth(position).into_iter().for_each(|argument| body.set_ty(argument, ty));
        }
        let calls = body.blocks().flat_map(|block| body.insts(block).iter().map(move |&inst| (block, inst)));
        let calls: Vec<(Block, Value, GlobalId)> =
            calls.filter_map(|(block, inst)| Some((block, inst, body.callee(inst)?))).collect();
        let mut expander = Expander { module, pointees: body.side_table(TypeId::NONE), body: body.edit() };
        for step in [Expander::note_type, Expander::rewrite] {
            for &(block, call, callee) in &calls {
                let name = module.globals[callee].name;
                let Some(kind) = name.strip_prefix(PREFIX).and_then(|kind| std::str::from_utf8(kind).ok()) else {
                    continue;
                };
                let arguments = expander.body.call_arguments(call).to_vec();
                step(&mut expander, kind, block, call, &arguments)
                    .ok_or_else(|| format!("a call of @{} lacks an operand or a type", name.escape_ascii()))?;
            }
        }
    }
    Ok(Some(plain))
}

/// For each function whose aggregate parameters have become handles, their positions and real types.
fn changed_parameters<'a>(module: &Module<'a>) -> HashMap<&'a [u8], Vec<(usize, TypeId)>> {
    let metadata = &module.metadata;
    let parameter = |&pair| {
        let &[position, model] = metadata.items(pair) else { return None };
        Some((module.metadata_bits(position)? as usize, module.constants.ty(metadata.constant(model)?)))
    };
    let function = |&node| {
        let (&name, pairs) = metadata.items(node).split_first()?;
        Some((metadata.string(name)?, pairs.iter().filter_map(parameter).collect()))
    };
    metadata.named("spv.cloned_funcs").iter().filter_map(function).collect()
}

/// Whether `kind` is `stem`, perhaps with the suffixes of an overload.
fn is(kind: &str, stem: &str) -> bool {
    kind.strip_prefix(stem).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

struct Expander<'e, 'a> {
    module: &'e Module<'a>,
    body: Editor<'e, 'a>,
    pointees: Table<'a, Value, TypeId>,
}

impl Expander<'_, '_> {
    /// The constant in a `metadata` operand.
    fn tag(&self, operand: Value) -> Option<Row> {
        if self.body.op(operand) == Op::MetadataValue {
            return Some(self.body.row(self.body.operand(operand, 0)));
        }
        Some(self.module.constants.row(self.module.metadata.constant(self.body.as_metadata(operand)?)?))
    }

    fn pointee(&self, pointer: Value) -> Option<TypeId> {
        let global = self.body.as_global(pointer).map(|global| self.module.globals[global].ty);
        self.pointees.get(pointer)?.some().or(global)
    }

    /// Gives pointers their pointees, and handles the types of their aggregates.
    fn note_type(&mut self, kind: &str, _: Block, call: Value, arguments: &[Value]) -> Option<()> {
        if !["assign.type", "track.constant", "assign.ptr.type", "ptrcast"].iter().any(|stem| is(kind, stem)) {
            return Some(());
        }
        let (value, ty) = (*arguments.first()?, self.tag(*arguments.get(1)?)?.ty);
        if is(kind, "assign.ptr.type") || is(kind, "ptrcast") {
            self.pointees[if is(kind, "ptrcast") { call } else { value }] = ty;
        } else if matches!(self.module.types[ty], Type::Array { .. } | Type::Struct { .. })
            && !self.body.is_constant(value)
        {
            self.body.set_ty(value, ty);
        }
        Some(())
    }

    fn rewrite(&mut self, kind: &str, block: Block, call: Value, arguments: &[Value]) -> Option<()> {
        const VOLATILE: u64 = 4;
        let ty = self.body.ty(call);
        let access = |op, flags: Value| {
            let flags = if self.body.bits(flags)? & VOLATILE != 0 { Flags::VOLATILE } else { Flags::empty() };
            Some(Row::new(op, ty).with(Access::plain(Align(0))).flagged(flags))
        };
        let slot = || Some(Row::new(Op::Alloca, ty).with(Allocation { ty: self.pointee(call)?, align: Align(0) }));
        let (row, operands) = match (kind.split('.').next()?, arguments) {
            ("assign" | "unref" | "init" | "unreachable" | "lifetime", _) => {
                self.body.remove(call);
                return Some(());
            }
            // A target type has no constant to track, so its zero is a `poison` that is tagged with it.
            ("track", &[value, tag]) if self.body.is_undefined(value) && self.tag(tag)?.op == Op::Zero => {
                let zero = self.body.zero(&self.module.types, ty);
                self.body.replace(call, zero);
                return Some(());
            }
            ("ptrcast" | "track", &[value, ..]) => {
                self.body.replace(call, value);
                return Some(());
            }
            ("undef" | "const", []) => {
                let constant =
                    if is(kind, "undef") { self.body.undef(ty) } else { self.body.zero(&self.module.types, ty) };
                self.body.replace(call, constant);
                return Some(());
            }
            ("switch", &[selector, ref rest @ ..]) => return self.switch(block, call, selector, rest),
            ("const", _) => (Row::new(Op::Aggregate, ty), arguments.to_vec()),
            ("gep", &[_, base, ..]) => (Row::new(Op::Gep, ty).with(self.pointee(base)?), arguments[1..].to_vec()),
            ("alloca", &[count, _]) => (slot()?, vec![count]),
            ("alloca", _) => (slot()?, vec![self.body.int32(1)]),
            ("bitcast", &[value]) => (Row::new(Op::Bitcast, ty), vec![value]),
            ("insertelt", [_, _, _]) => (Row::new(Op::InsertElement, ty), arguments.to_vec()),
            ("extractelt", [_, _]) => (Row::new(Op::ExtractElement, ty), arguments.to_vec()),
            ("insertv", &[whole, member, ref path @ ..]) => {
                (self.at_path(Op::InsertValue, ty, path)?, vec![whole, member])
            }
            ("extractv", &[whole, ref path @ ..]) => (self.at_path(Op::ExtractValue, ty, path)?, vec![whole]),
            ("load", &[pointer, flags, _]) => (access(Op::Load, flags)?, vec![pointer]),
            ("store", &[value, pointer, flags, _]) => (access(Op::Store, flags)?, vec![pointer, value]),
            ("cmpxchg", &[pointer, expected, new, ..]) => {
                let access = Access { ordering: Ordering::SEQUENTIAL, ..Access::plain(Align(0)) };
                (Row::new(Op::CmpXchg, ty).with(access), vec![pointer, expected, new])
            }
            _ => return Some(()),
        };
        self.body.rewrite(call, row, &operands);
        Some(())
    }

    fn at_path(&mut self, op: Op, ty: TypeId, indices: &[Value]) -> Option<Row> {
        let path: Option<Vec<u32>> = indices.iter().map(|&index| Some(self.constant(index)? as u32)).collect();
        Some(Row::new(op, ty).with(self.body.add_path(&path?)))
    }

    fn constant(&mut self, value: Value) -> Option<u64> {
        let value = self.body.resolve(value);
        self.body.bits(value)
    }

    /// The call's operands are the default's address, and then each case with its address. They decide where the
    /// `indirectbr` after it goes.
    fn switch(&mut self, block: Block, call: Value, selector: Value, rest: &[Value]) -> Option<()> {
        let target =
            |&address: &Value| (self.body.op(address) == Op::BlockAddress).then(|| self.body.targets(address)[0]);
        let targets: Vec<Block> = rest.iter().step_by(2).map(target).collect::<Option<_>>()?;
        let operands: Vec<Value> = std::iter::once(selector).chain(rest.iter().skip(1).step_by(2).copied()).collect();
        let jump = self.body.terminator(block);
        (self.body.targets(jump) == targets && operands.len() == targets.len()).then_some(())?;
        let row = Row { op: Op::Switch, ..self.body.row(jump) };
        self.body.rewrite(jump, row, &operands);
        self.body.remove(call);
        Some(())
    }
}
