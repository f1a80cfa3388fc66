//! Finds the choices of type in a function, and states them as a problem for the solver.

use std::ops::Range;

use super::is_web_cast;
use super::solver::{Choice, Kind, Problem, Pull};
use crate::analysis::{Use, is_plain_access, uses_where};
use crate::arena::List;
use crate::dxil::Shape;
use crate::ir::{Body, DxOp, Groups, Op, Table, TypeId, Value};
use crate::passes::function::{Context, Function};

/// Which instructions change their type together.
pub struct Web<'a> {
    /// The instructions that have a choice, and each one's choice.
    pub choosers: List<'a, Value>,
    choices: Table<'a, Value, Choice>,
    /// The uses of the values that have a choice, or are cast, or are handed to a choice. No other can need a cast.
    pub uses: List<'a, Use>,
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
        let (loops, context, body) = (function.loops(), function.context, &*function.body);
        let arena = body.arena;
        let (choosers, choices) = (arena.list(), body.side_table(Choice::NONE));
        let mut web =
            Self { choosers, choices, uses: arena.list(), current: Table::new(arena), is_pinned: Table::new(arena) };
        let insts_of = |op| body.rows_of(op).filter(|&row| !body.is_constant(row));
        for op in [Op::Phi, Op::Select, Op::Alloca, Op::Bitcast, Op::Gep, Op::Load, Op::Store] {
            insts_of(op).for_each(|inst| web.find_choice(context, body, inst));
        }
        let is_store = |&call: &Value| matches!(body.detail(call).dx().op, DxOp::BUFFER_STORE | DxOp::RAW_BUFFER_STORE);
        body.rows_of(Op::Dx).filter(is_store).for_each(|store| web.find_choice(context, body, store));
        let links = web.links(body);

        // The type of a buffer load is in question only if something that it gives is cast or handed on.
        let mut is_at_stake = body.side_table(false);
        for source in casts.iter().map(|&cast| body.operand(cast, 0)).chain(links.iter().map(|link| link.0)) {
            let load = if body.op(source) == Op::ExtractValue { body.operand(source, 0) } else { source };
            if !std::mem::replace(&mut is_at_stake[source], true)
                && body.op(load) == Op::Dx
                && web.choices[load] == Choice::NONE
            {
                web.find_choice(context, body, load);
            }
        }
        insts_of(Op::ExtractValue).for_each(|member| web.find_choice(context, body, member));
        casts.iter().chain(&web.choosers).for_each(|&value| is_at_stake[value] = true);
        web.uses = uses_where(body, |value| is_at_stake[value]);
        let fixed = web.fixed_wants(body);
        casts.iter().for_each(|&cast| is_at_stake[cast] = false);

        let users = Groups::new(arena, body.count(), links.iter().copied());
        let mut problem = Problem::new(arena, web.current.clone());
        let mut values = arena.collect(body.arguments().map(|argument| (argument, 0)));
        for block in body.blocks() {
            values.extend(
                body.insts(block).iter().filter(|&&inst| is_at_stake[inst]).map(|&inst| (inst, loops.depth(block))),
            );
        }
        for &(value, depth) in values.iter().filter(|it| body.ty(it.0).twin().is_some()) {
            let ty = body.ty(value);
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
        let choice = self.current.push(Kind::of(held));
        self.is_pinned.push(false);
        self.join(inst, choice);
    }

    fn join(&mut self, inst: Value, choice: Choice) {
        self.choices[inst] = choice;
        self.choosers.push(inst);
    }

    /// Gives `inst` a choice of its own, or that of the load or array that it takes from.
    #[inline]
    fn find_choice(&mut self, context: &Context<'_, '_>, body: &Body<'_>, inst: Value) {
        let (types, twins, ty) = (&context.module.types, &context.twins, body.ty(inst));
        match body.op(inst) {
            Op::Phi | Op::Select if ty.twin().is_some() => self.add_choice(inst, ty),
            Op::ExtractValue => {
                if let Some(choice) = self.choices[body.operand(inst, 0)].some().filter(|_| body.path(inst)[0] < 4) {
                    self.join(inst, choice);
                }
            }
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
                    self.join(inst, choice);
                }
            }
            _ => {}
        }
    }

    /// Each value that is handed to a choice, with that choice.
    fn links(&mut self, body: &Body<'a>) -> List<'a, (Value, Choice)> {
        let mut links = body.arena.list();
        for &inst in &self.choosers {
            for &operand in &body.operands(inst)[data_operands(body, inst)] {
                let source = source_of(body, operand);
                match body.op(source) {
                    Op::Scalar | Op::Undef | Op::Poison => {}
                    _ if body.is_constant(source) => self.is_pinned[self.choices[inst]] = true,
                    _ => links.push((source, self.choices[inst])),
                }
            }
        }
        links
    }

    /// The kinds in which instructions without a choice want each value.
    fn fixed_wants(&mut self, body: &Body<'a>) -> Table<'a, Value, Pull> {
        let mut fixed = body.side_table(Pull::empty());
        for &Use { user, index } in &self.uses {
            let (own, operand) = (self.choices[user], body.operand(user, index as usize));
            if is_web_cast(body, user) || (own != Choice::NONE && data_operands(body, user).contains(&(index as usize)))
            {
                continue;
            }
            if body.ty(operand) <= TypeId::F64 {
                fixed[source_of(body, operand)] |= Kind::of(body.ty(operand)).pull();
            } else if let Some(choice) = self.choices[operand].some() {
                // An address or a load's struct. A cast of the address, or the status of the load, minds no type.
                let is_indifferent =
                    body.op(user) == Op::Bitcast || (body.op(user) == Op::ExtractValue && body.path(user) == [4]);
                self.is_pinned[choice] |= (choice != own || index != 0) && !is_indifferent;
            }
        }
        fixed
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
