//! Finds the choices of type in a function, and states them as a problem for the solver.
//!
//! Instructions that must take one type together share a choice: an array with its addresses, loads and stores, or a
//! buffer load with its `extractvalue`s. A *link* says that a value is handed to a choice, directly or through a cast.
//! Union-find joins the choices that links connect into *webs*, and only the webs that hold a cast are kept.

use std::ops::Range;

use super::is_web_cast;
use super::partition::{Choice, Partition};
use super::solver::{Domain, DomainSet, Problem};
use crate::analysis::{Use, is_plain_access};
use crate::arena::List;
use crate::dxil::ResourceShape;
use crate::ir::{Body, DxOp, Op, Operand, Table, TypeId, Value};
use crate::passes::function::{Context, Function};
use crate::passes::integers::is_unsafe_as_float;

/// A value, and a choice that it is handed to.
type Link = (Value, Choice);

/// Which instructions change their type together.
pub struct Web<'a> {
    /// The instructions whose choice bears on a cast, and each one's choice.
    pub choosers: List<'a, Value>,
    choices: Table<'a, Value, Choice>,
    /// The uses of the values that have a choice, or are cast, or are handed to a choice. No other can need a cast.
    pub uses: List<'a, Use>,
    /// The type that each choice has now.
    pub current: Table<'a, Choice, Domain>,
    /// The choices that turned out to have a user who needs the type as it is.
    is_pinned: Table<'a, Choice, bool>,
    /// The choices that are handed an integer constant which no float may hold.
    needs_integer: List<'a, Choice>,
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
        Op::Dx => body.row(inst).dx_call().op.positions(Operand::Value),
        _ => 0..0,
    }
}

impl<'a> Web<'a> {
    /// Nothing, if it is plain that no cast can go. `constant_casts` make floats of integers that no float may hold.
    pub fn of(
        function: &mut Function<'_, 'a>,
        casts: &[Value],
        constant_casts: &[Value],
    ) -> Option<(Self, Problem<'a>)> {
        let (context, body) = (function.context, &*function.body);
        let (arena, choices) = (body.arena, body.side_table(Choice::NONE));
        let (choosers, uses) = (arena.list(), arena.list());
        let mut web = Self {
            choosers,
            choices,
            uses,
            current: Table::new(arena),
            is_pinned: Table::new(arena),
            needs_integer: arena.list(),
        };
        let sources =
            arena.collect(casts.iter().map(|&cast| body.operand(cast, 0)).chain(constant_casts.iter().copied()));
        let mut links = web.find_choices(context, body, &sources);
        web.keep_webs_with_casts(body, &sources, &mut links);

        let mut is_involved = body.side_table(false);
        let distinct = sources.iter().filter(|&&source| !std::mem::replace(&mut is_involved[source], true)).count();
        if web.choosers.is_empty() && distinct == sources.len() {
            return None;
        }
        let linked = links.iter().map(|link| &link.0);
        casts.iter().chain(&web.choosers).chain(linked).for_each(|&value| is_involved[value] = true);
        let uses = body.uses_where(|operand| is_involved[operand]);
        web.uses.extend(uses.map(|(user, index)| Use { user, index: index as u32 }));
        if function.must_keep_integers() {
            web.needs_integer.extend(web.current.ids().filter(|&choice| web.current[choice] == Domain::Int));
        }
        let values = depths_of(function, &is_involved);
        let problem = web.problem(function.body, &values, links);
        Some((web, problem))
    }

    /// Finds all choices, and what is handed to them.
    fn find_choices(&mut self, context: &Context<'_, '_>, body: &Body<'a>, cast_sources: &[Value]) -> List<'a, Link> {
        let insts_of = |op| body.rows_of(op).filter(|&row| !body.is_constant(row));
        for op in [Op::Phi, Op::Select, Op::Alloca, Op::Bitcast, Op::Gep, Op::Load, Op::Store] {
            insts_of(op).for_each(|inst| self.find_choice(context, body, inst));
        }
        for store in body.calls_of(&[DxOp::BUFFER_STORE, DxOp::RAW_BUFFER_STORE]) {
            self.find_choice(context, body, store);
        }
        let links = self.links(body);

        // The type of a buffer load is in question only if something that it gives is cast or handed on.
        let others = self.choosers.len();
        for source in cast_sources.iter().copied().chain(links.iter().map(|link| link.0)) {
            let load = if body.op(source) == Op::ExtractValue { body.operand(source, 0) } else { source };
            if body.op(load) == Op::Dx && self.choices[load] == Choice::NONE {
                self.find_choice(context, body, load);
            }
        }
        if self.choosers.len() > others {
            insts_of(Op::ExtractValue).for_each(|member| self.find_choice(context, body, member));
        }
        links
    }

    /// Drops the choosers and links of the webs that hold no cast, which most are.
    fn keep_webs_with_casts(&mut self, body: &Body<'a>, cast_sources: &[Value], links: &mut List<'a, Link>) {
        let mut partition = Partition::new(body.arena, self.current.len());
        let mut first_user = body.side_table(Choice::NONE);
        for &(source, user) in &*links {
            match self.choices[source].some().or(first_user[source].some()) {
                Some(other) => partition.join(user, other),
                None => first_user[source] = user,
            }
        }
        let (leaders, mut is_near) = (partition.leaders(), Table::filled(body.arena, false, self.current.len()));
        let near = cast_sources.iter().filter_map(|&source| self.choices[source].some().or(first_user[source].some()));
        near.for_each(|choice| is_near[leaders[choice]] = true);
        self.choosers.retain(|&inst| is_near[leaders[self.choices[inst]]]);
        links.retain(|&(_, user)| is_near[leaders[user]]);
    }

    /// Makes a hyperedge of each of `values`.
    fn problem(&mut self, body: &Body<'a>, values: &[(Value, u32)], mut links: List<'a, Link>) -> Problem<'a> {
        let fixed = self.fixed_wants(body);
        let mut start = self.current.clone();
        for &choice in &self.needs_integer {
            if !std::mem::replace(&mut self.is_pinned[choice], true) {
                start[choice] = Domain::Int;
            }
        }
        let mut problem = Problem::new(body.arena, start.clone());
        links.sort_unstable();
        for &(value, depth) in values.iter().filter(|it| body.ty(it.0).bitcast_type().is_some()) {
            let users = links[links.partition_point(|link| link.0 < value)..].iter().take_while(|link| link.0 == value);
            let own = self.choices[value].some();
            let members = own.into_iter().chain(users.map(|link| link.1));
            let pinned = members.clone().filter(|&choice| self.is_pinned[choice]).map(|choice| start[choice]);
            let fixed_domain = own.is_none().then(|| Domain::of(body.ty(value)));
            let wanted = pinned.chain(fixed_domain).fold(fixed[value], |wanted, domain| wanted | domain.as_set());
            problem.add_edge(depth, wanted, members.filter(|&choice| !self.is_pinned[choice]));
        }
        problem
    }

    #[inline]
    pub fn choice_of(&self, value: Value) -> Option<Choice> {
        self.choices.get(value)?.some()
    }

    fn add_choice(&mut self, inst: Value, held: TypeId) {
        let choice = self.current.push(Domain::of(held));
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
        let (types, counterparts, ty) = (&context.module.types, &context.bitcast_types, body.ty(inst));
        match body.op(inst) {
            Op::Phi | Op::Select if ty.bitcast_type().is_some() => self.add_choice(inst, ty),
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
                let allocated = body.row(inst).allocation().ty;
                let held = types.member(allocated, 0).unwrap_or(allocated);
                let has_counterparts = counterparts.of(allocated).is_some()
                    && (counterparts.of(ty).is_some() || types.pointee(ty).is_none());
                if has_counterparts && held.bitcast_type().is_some() && types.struct_name(allocated).is_none() {
                    self.add_choice(inst, held);
                }
            }
            // Groupshared memory of converted shaders is bytes, seen through a cast.
            Op::Bitcast => {
                if let Some(held) =
                    types.pointee(ty).filter(|held| held.bitcast_type().is_some() && counterparts.of(ty).is_some())
                {
                    self.add_choice(inst, held);
                }
            }
            op @ (Op::Gep | Op::Load | Op::Store) => {
                let Some(choice) = self.choices[body.operand(inst, 0)].some() else { return };
                let held = match op {
                    Op::Gep if counterparts.of(ty).is_none() && types.pointee(ty).is_some() => return,
                    Op::Gep => body.row(inst).source_type(),
                    _ if !is_plain_access(body, inst) => return,
                    _ => body.ty(if op == Op::Load { inst } else { body.operand(inst, 1) }),
                };
                // With opaque pointers an access may have any type.
                let element = if op == Op::Gep { types.member(held, 0).unwrap_or(held) } else { held };
                if counterparts.of(held).is_some()
                    && element.bitcast_type().is_some()
                    && Domain::of(element) == self.current[choice]
                {
                    self.join(inst, choice);
                }
            }
            _ => {}
        }
    }

    fn links(&mut self, body: &Body<'a>) -> List<'a, Link> {
        let mut links = body.arena.list();
        for &inst in &self.choosers {
            for &operand in &body.operands(inst)[data_operands(body, inst)] {
                let source = source_of(body, operand);
                let uncast = if body.op(source) == Op::Bitcast { body.operand(source, 0) } else { source };
                if is_unsafe_as_float(body, uncast) {
                    self.needs_integer.push(self.choices[inst]);
                }
                match body.op(source) {
                    Op::Scalar | Op::Undef | Op::Poison => {}
                    _ if body.is_constant(source) => self.is_pinned[self.choices[inst]] = true,
                    _ => links.push((source, self.choices[inst])),
                }
            }
        }
        links
    }

    /// The domains in which instructions without a choice want each value.
    fn fixed_wants(&mut self, body: &Body<'a>) -> Table<'a, Value, DomainSet> {
        let mut fixed = body.side_table(DomainSet::empty());
        for &Use { user, index } in &self.uses {
            let (own, operand) = (self.choices[user], body.operand(user, index as usize));
            if is_web_cast(body, user) || (own != Choice::NONE && data_operands(body, user).contains(&(index as usize)))
            {
                continue;
            }
            if body.ty(operand) <= TypeId::F64 {
                fixed[source_of(body, operand)] |= Domain::of(body.ty(operand)).as_set();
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

/// The values that are involved, casts aside, each with the number of loops around it.
fn depths_of<'a>(function: &mut Function<'_, 'a>, is_involved: &Table<'_, Value, bool>) -> List<'a, (Value, u32)> {
    let (loops, body) = (function.loops(), &*function.body);
    let mut values = body.arena.collect(body.arguments().map(|argument| (argument, 0)));
    for block in body.blocks() {
        for &inst in body.insts(block).iter().filter(|&&inst| is_involved[inst] && !is_web_cast(body, inst)) {
            values.push((inst, loops.depth(block)));
        }
    }
    values
}

/// The type that a buffer load or store moves, if the other of `i32` and `float` would move the same bits.
#[inline]
pub fn untyped_access(context: &Context<'_, '_>, body: &Body<'_>, call: Value) -> Option<TypeId> {
    let is_untyped = || {
        let shape = context.resource(body, call).map(|resource| resource.shape);
        matches!(shape, Some(ResourceShape::RAW_BUFFER | ResourceShape::STRUCTURED_BUFFER))
    };
    let ty = match body.row(call).dx_call().op {
        DxOp::CBUFFER_LOAD | DxOp::CBUFFER_LOAD_LEGACY => body.ty(call),
        _ if context.has_vendor_extension => return None,
        DxOp::RAW_BUFFER_LOAD => body.ty(call),
        DxOp::BUFFER_LOAD if is_untyped() => body.ty(call),
        DxOp::RAW_BUFFER_STORE => body.ty(body.dx_operand(call, Operand::Value)?),
        DxOp::BUFFER_STORE if is_untyped() => body.ty(body.dx_operand(call, Operand::Value)?),
        _ => return None,
    };
    context.bitcast_types.of(ty)?;
    Some(context.module.types.member(ty, 0).unwrap_or(ty)).filter(|held| matches!(*held, TypeId::I32 | TypeId::F32))
}
