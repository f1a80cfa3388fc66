//! Finds the choices of type in a function, and states them as a problem for the solver.

use std::ops::Range;

use super::is_web_cast;
use super::solver::{Choice, Kind, Problem, Pull};
use crate::analysis::is_plain_access;
use crate::arena::List;
use crate::dxil::Shape;
use crate::ir::{Body, DxOp, Groups, Op, Table, TypeId, Value};
use crate::passes::function::{Context, Function};

/// Which instructions change their type together.
pub struct Web<'a> {
    choices: Table<'a, Value, Choice>,
    current: Table<'a, Choice, Kind>,
    /// The choices that turned out to have a user who needs the type as it is.
    is_pinned: Table<'a, Choice, bool>,
}

/// The value that `operand` is a cast of, or else itself.
#[inline]
pub fn source_of(body: &Body<'_>, operand: Value) -> Value {
    if is_web_cast(body, operand) { body.operand(operand, 0) } else { operand }
}

/// The operands whose type changes with that of `inst`, if it has a choice.
#[inline]
pub fn data_operands(body: &Body<'_>, inst: Value) -> Range<usize> {
    match body.op(inst) {
        Op::Phi => 0..body.operands(inst).len(),
        Op::Select => 1..3,
        Op::Store => 1..2,
        Op::Dx if body.ty(inst) == TypeId::VOID => 3..7,
        _ => 0..0,
    }
}

impl<'a> Web<'a> {
    pub fn of(function: &mut Function<'_, 'a>, casts: &[Value]) -> (Self, Problem<'a>) {
        let (cfg, loops, context, body) = (function.cfg(), function.loops(), function.context, &*function.body);
        let arena = body.arena;
        let mut web =
            Self { choices: body.side_table(Choice::NONE), current: Table::new(arena), is_pinned: Table::new(arena) };
        for &block in cfg.order() {
            body.insts(block).iter().for_each(|&inst| web.find_choice(context, body, inst));
        }

        // Only a value that has a choice, or is cast, or is handed to a choice, can come to need a cast.
        let mut links: List<'a, (Value, Choice)> = arena.list();
        let mut fixed = body.side_table(Pull::empty());
        for block in body.blocks() {
            for &inst in body.insts(block) {
                web.add_uses(body, inst, &mut links, &mut fixed);
            }
        }
        let mut is_at_stake = body.side_table(false);
        for &cast in casts {
            let (source, wanted) = (body.operand(cast, 0), fixed[cast]);
            fixed[source] |= wanted;
            is_at_stake[source] = true;
        }
        links.iter().for_each(|&(source, _)| is_at_stake[source] = true);
        let users = Groups::new(arena, body.count(), links.iter().copied());

        let mut problem = Problem::new(arena, web.current.clone());
        let arguments = body.arguments().map(|argument| (argument, 0));
        let insts =
            body.blocks().flat_map(|block| body.insts(block).iter().map(move |&inst| (inst, loops.depth(block))));
        for (value, depth) in
            arguments.chain(insts).filter(|&(value, _)| is_at_stake[value] || web.choices[value] != Choice::NONE)
        {
            let ty = body.ty(value);
            if ty.twin().is_none() {
                continue;
            }
            let own = web.choices[value].some();
            let members = own.into_iter().chain(users[value].iter().copied());
            let pinned = members.clone().filter(|&choice| web.is_pinned[choice]).map(|choice| web.current[choice]);
            let pull =
                pinned.chain(own.is_none().then(|| Kind::of(ty))).fold(fixed[value], |pull, kind| pull | kind.pull());
            problem.add_net(depth, pull, members.filter(|&choice| !web.is_pinned[choice]));
        }
        (web, problem)
    }

    #[inline]
    pub fn choice_of(&self, value: Value) -> Option<Choice> {
        self.choices.get(value)?.some()
    }

    fn add_choice(&mut self, inst: Value, held: TypeId) {
        self.choices[inst] = self.current.push(Kind::of(held));
        self.is_pinned.push(false);
    }

    /// Gives `inst` a choice of its own, or that of the load or array that it takes from.
    #[inline]
    fn find_choice(&mut self, context: &Context<'_, '_>, body: &Body<'_>, inst: Value) {
        let (types, twins, ty) = (&context.module.types, &context.twins, body.ty(inst));
        match body.op(inst) {
            Op::Phi | Op::Select if ty.twin().is_some() => self.add_choice(inst, ty),
            Op::ExtractValue if body.path(inst)[0] < 4 => self.choices[inst] = self.choices[body.operand(inst, 0)],
            Op::Dx => {
                if let Some(held) = untyped_access(context, body, inst) {
                    self.add_choice(inst, held);
                }
            }
            Op::Alloca => {
                let allocated = body.detail(inst).allocation().ty;
                let held = types.member(allocated, 0).unwrap_or(allocated);
                let has_twins =
                    twins.of(allocated).is_some() && (twins.of(ty).is_some() || types.pointee(ty).is_none());
                if has_twins && held.twin().is_some() && types.struct_name(allocated).is_none() {
                    self.add_choice(inst, held);
                }
            }
            // Groupshared memory of converted shaders is bytes, seen through a cast.
            Op::Bitcast => {
                if let Some(held) = types.pointee(ty).filter(|held| held.twin().is_some() && twins.of(ty).is_some()) {
                    self.add_choice(inst, held);
                }
            }
            op @ (Op::Gep | Op::Load | Op::Store) => {
                let Some(choice) = self.choices[body.operand(inst, 0)].some() else { return };
                let held = match op {
                    Op::Gep if twins.of(ty).is_none() && types.pointee(ty).is_some() => return,
                    Op::Gep => body.detail(inst).ty(),
                    _ if !is_plain_access(body, inst) => return,
                    _ => body.ty(if op == Op::Load { inst } else { body.operand(inst, 1) }),
                };
                // With opaque pointers an access may have any type.
                let element = if op == Op::Gep { types.member(held, 0).unwrap_or(held) } else { held };
                if twins.of(held).is_some() && element.twin().is_some() && Kind::of(element) == self.current[choice] {
                    self.choices[inst] = choice;
                }
            }
            _ => {}
        }
    }

    /// Notes which type `inst` wants of each operand: a fixed one, or that of its own choice.
    #[inline]
    fn add_uses(
        &mut self,
        body: &Body<'_>,
        inst: Value,
        links: &mut List<'a, (Value, Choice)>,
        fixed: &mut Table<'a, Value, Pull>,
    ) {
        let own = self.choices[inst];
        if is_web_cast(body, inst) {
            return;
        }
        let data = if own == Choice::NONE { 0..0 } else { data_operands(body, inst) };
        for (index, &operand) in body.operands(inst).iter().enumerate() {
            let ty = body.ty(operand);
            if data.contains(&index) {
                let source = source_of(body, operand);
                match body.op(source) {
                    Op::Scalar | Op::Undef | Op::Poison => {}
                    _ if body.is_constant(source) => self.is_pinned[own] = true,
                    _ => links.push((source, own)),
                }
            } else if ty <= TypeId::F64 {
                fixed[operand] |= Kind::of(ty).pull();
            } else if let Some(choice) = self.choices[operand].some() {
                // An address or a load's struct. A cast of the address, or the status of the load, minds no type.
                let is_indifferent =
                    body.op(inst) == Op::Bitcast || (body.op(inst) == Op::ExtractValue && body.path(inst) == [4]);
                self.is_pinned[choice] |= (choice != own || index != 0) && !is_indifferent;
            }
        }
    }
}

/// The type that a buffer load or store moves, if the other of `i32` and `float` would move the same bits.
#[inline]
fn untyped_access(context: &Context<'_, '_>, body: &Body<'_>, call: Value) -> Option<TypeId> {
    let is_untyped = || {
        let shape = context.resource(body, body.operand(call, 0)).map(|resource| resource.shape);
        matches!(shape, Some(Shape::RAW_BUFFER | Shape::STRUCTURED_BUFFER))
    };
    let ty = match body.detail(call).dx().op {
        DxOp::CBUFFER_LOAD | DxOp::CBUFFER_LOAD_LEGACY | DxOp::RAW_BUFFER_LOAD => body.ty(call),
        DxOp::BUFFER_LOAD if is_untyped() => body.ty(call),
        DxOp::RAW_BUFFER_STORE => body.ty(body.operand(call, 3)),
        DxOp::BUFFER_STORE if is_untyped() => body.ty(body.operand(call, 3)),
        _ => return None,
    };
    context.twins.of(ty)?;
    Some(context.module.types.member(ty, 0).unwrap_or(ty)).filter(|held| matches!(*held, TypeId::I32 | TypeId::F32))
}
