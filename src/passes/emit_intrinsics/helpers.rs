//! Small functions that are added to the module, one for each kind of call that needs one.

use crate::arena::{Arena, List, Map};
use crate::ir::{
    Access, Align, AttributeList, Body, CallInfo, Flags, GlobalId, GlobalKind, Linkage, Module, Name, Op, Predicate,
    Row, TypeId, Value,
};

const SPIR_FUNC: u16 = 75;

/// A callee, and the bits of those arguments that are built into its helper.
type Key<'a> = (GlobalId, &'a [Option<u64>]);

pub struct Helpers<'a> {
    pub bodies: List<'a, Body<'a>>,
    known: Map<'a, Key<'a>, GlobalId>,
    /// The names of the module's own globals that a helper's name could clash with.
    taken: Option<Map<'a, Name<'a>, ()>>,
}

impl<'a> Helpers<'a> {
    pub fn new(arena: &'a Arena) -> Self {
        Self { bodies: arena.list(), known: arena.map(), taken: None }
    }

    /// Makes `call` from a function of its own. The back end expands some builtins before it has read any pointer's
    /// type but a parameter's. Constant arguments, such as an ordering, stay constant there.
    pub fn wrap(&mut self, module: &mut Module<'a>, body: &mut Body<'a>, call: Value) {
        self.outline(
            module,
            body,
            call,
            "call",
            |_| true,
            |helper, row, operands| {
                let block = helper.add_block();
                let result = helper.append(block, row, operands);
                helper.append(
                    block,
                    Row::new(Op::Ret, TypeId::VOID),
                    (row.ty != TypeId::VOID).then_some(result).as_slice(),
                );
            },
        );
    }

    /// Makes a `memset` a loop over bytes.
    pub fn fill(&mut self, module: &mut Module<'a>, body: &mut Body<'a>, call: Value) {
        self.outline(
            module,
            body,
            call,
            "memset",
            |position| position == 3,
            |helper, _, operands| {
                let (start, byte, len, is_volatile) = (operands[0], operands[1], operands[2], operands[3]);
                let [entry, test, step, exit] = [(); 4].map(|()| helper.add_block());
                let (counter, pointer) = (helper.ty(len), helper.ty(start));
                let [zero, one] = [0, 1].map(|number| helper.scalar(counter, number));
                helper.append_jump(entry, test);

                let index = helper.append(test, Row::new(Op::Phi, counter), &[]);
                let is_inside = helper.append(test, Row::new(Op::ICmp, TypeId::I1).with(Predicate::ULT), &[index, len]);
                helper.append_branch(test, is_inside, step, exit);

                let address = helper.append(step, Row::new(Op::Gep, pointer).with(TypeId::I8), &[start, index]);
                let flags = if helper.bits(is_volatile) == Some(0) { Flags::empty() } else { Flags::VOLATILE };
                let store = Row::new(Op::Store, TypeId::VOID).with(Access::plain(Align::of(1))).flagged(flags);
                helper.append(step, store, &[address, byte]);
                let next = helper.append(step, Row::new(Op::Add, counter), &[index, one]);
                helper.append_jump(step, test);
                helper.set_edges(index, &[zero, next], &[entry, step]);

                helper.append(exit, Row::new(Op::Ret, TypeId::VOID), &[]);
            },
        );
    }

    /// Redirects `call` to a helper. If that is new, `define` writes its code, given the call's row and operands as the
    /// helper sees them. The constant arguments that `is_built_in` accepts are no parameters.
    fn outline(
        &mut self,
        module: &mut Module<'a>,
        body: &mut Body<'a>,
        call: Value,
        stem: &str,
        is_built_in: impl Fn(usize) -> bool,
        define: impl FnOnce(&mut Body<'a>, Row, &[Value]),
    ) {
        let (arena, row) = (module.arena, body.row(call));
        let Some(callee) = body.callee(call) else { return };
        let arguments = arena.copy(body.call_arguments(call));
        let built_in = arena.slice(
            arguments
                .iter()
                .enumerate()
                .map(|(position, &argument)| body.bits(argument).filter(|_| is_built_in(position))),
        );
        let mut passed = arena.collect(arguments.iter().zip(built_in).filter(|it| it.1.is_none()).map(|it| *it.0));
        let parameters = arena.collect(passed.iter().map(|&argument| body.ty(argument)));
        let signature = module.types.function(row.ty, &parameters);

        let known = self.known.get(&(callee, built_in)).copied().filter(|&known| module.globals[known].ty == signature);
        let function = known.unwrap_or_else(|| {
            let name = self.free_name(module, stem);
            let function = module.add_function(name, signature, AttributeList::EMPTY, true);
            module.globals[function].linkage = Linkage::INTERNAL;
            module.globals[function].is_dso_local = true;
            module.globals[function].kind =
                GlobalKind::Function { convention: SPIR_FUNC, attributes: AttributeList::EMPTY, is_defined: true };
            let mut helper = Body::new(arena, function, &parameters);
            let mut own = helper.arguments();
            let mut operands =
                arena.collect(arguments.iter().zip(built_in).filter_map(|(&argument, bits)| match bits {
                    Some(_) => Some(helper.import(body, argument)),
                    None => own.next(),
                }));
            operands.push(helper.global(callee, module.globals[callee].pointer));
            define(&mut helper, row, &operands);
            self.bodies.push(helper);
            self.known.insert((callee, built_in), function);
            function
        });
        passed.push(body.global(function, module.globals[function].pointer));
        body.rewrite(call, row.with(CallInfo { convention: SPIR_FUNC, ..CallInfo::plain(signature) }), &passed);
    }

    fn free_name(&mut self, module: &Module<'a>, stem: &str) -> Name<'a> {
        let taken = self.taken.get_or_insert_with(|| {
            let mut taken = module.arena.map();
            taken.extend(
                module.globals.items().iter().filter(|it| it.name.starts_with(b"spirv.")).map(|it| (it.name, ())),
            );
            taken
        });
        let mut name = format!("spirv.{stem}.{}", self.bodies.len());
        while taken.contains_key(name.as_bytes()) {
            name.push('_');
        }
        module.arena.copy(name.as_bytes())
    }
}
