//! One visit to every pointer of a function: what it points to, and what its users want of it.

use super::Options;
use super::order::definitions_first;
use super::route::Goal;
use crate::analysis::pointee::{Candidates, Evidence, Offset, Pointees, declared_pointee, is_aggregate, starts_with};
use crate::analysis::{Cfg, Use, Uses};
use crate::arena::List;
use crate::ir::{Body, Editor, Module, Op, Row, Table, Type, TypeId, Value};

pub struct Visitor<'s, 'a> {
    pub module: &'s mut Module<'a>,
    pub pointees: &'s mut Pointees<'a>,
    pub body: Editor<'s, 'a>,
    /// The uses of pointers, as they were at the start. Addresses are rewritten in place, so they keep theirs.
    pub uses: Uses<'a>,
    /// What was decided for pointers that do not say what they point to. `VOID` is "nobody knows".
    pub decided: Table<'a, Value, TypeId>,
    /// Values that have lost a user.
    pub abandoned: List<'a, Value>,
    pub changed: bool,
    pub are_phis_typed: bool,
    options: Options,
    argument_hints: &'s [Option<TypeId>],
}

impl<'s, 'a> Visitor<'s, 'a> {
    pub fn new(
        module: &'s mut Module<'a>,
        pointees: &'s mut Pointees<'a>,
        body: &'s mut Body<'a>,
        options: Options,
        argument_hints: &'s [Option<TypeId>],
    ) -> Self {
        Self {
            uses: Uses::of_some(body, |value| module.types.space(body.ty(value)).is_some()),
            decided: body.side_table(TypeId::NONE),
            abandoned: body.arena.list(),
            changed: false,
            are_phis_typed: false,
            module,
            pointees,
            body: body.edit(),
            options,
            argument_hints,
        }
    }

    /// Visits the instructions, each after those that it depends on.
    pub fn visit(&mut self, cfg: &Cfg<'_>) {
        let work = definitions_first(&self.body, cfg);
        for &inst in &work {
            match self.body.op(inst) {
                Op::Gep if self.needs_type(inst) => self.simplify_gep(inst),
                Op::Select if self.needs_type(inst) => self.type_select(inst),
                Op::Load | Op::Store | Op::AtomicRmw | Op::CmpXchg => self.serve(Use { user: inst, index: 0 }),
                Op::Call => {
                    (0..self.body.call_arguments(inst).len() as u32)
                        .for_each(|index| self.serve(Use { user: inst, index }));
                }
                _ => {}
            }
        }
        if self.are_phis_typed {
            work.iter().for_each(|&inst| self.serve_phi(inst));
        }
    }

    /// Applies the edits, and gives the values that have lost a user.
    pub fn finish(self) -> List<'a, Value> {
        self.abandoned
    }

    /// Whether `value` is a pointer whose type matters to the consumer.
    pub fn needs_type(&self, value: Value) -> bool {
        self.module.types.space(self.body.ty(value)).is_some_and(|space| !self.options.is_untyped(space))
    }

    /// What `pointer` points to.
    pub fn pointee(&mut self, pointer: Value) -> Option<TypeId> {
        if let Some(ty) = declared_pointee(self.module, &self.body, pointer) {
            return Some(ty);
        }
        if self.decided[pointer] == TypeId::NONE && self.body.op(pointer) != Op::Phi {
            let mut candidates = Candidates::default();
            self.weigh_users(pointer, &mut candidates);
            let hint = self.argument_hints.get(pointer.0 as usize).copied().flatten();
            self.decided[pointer] = candidates.best().or(hint).unwrap_or(TypeId::VOID);
        }
        self.decided[pointer].some().filter(|&ty| ty != TypeId::VOID)
    }

    pub fn weigh_users(&self, pointer: Value, candidates: &mut Candidates) {
        self.pointees
            .weigh_users(self.module, &self.body, &self.uses, pointer, candidates, |gep| self.evidence_of(gep));
    }

    /// What `gep` says of its base. A fixed number of bytes may well lead to a field of something larger, and bytes
    /// that nothing accesses say nothing at all.
    fn evidence_of(&self, gep: Value) -> Option<Evidence> {
        let source = self.body.row(gep).source_type();
        match *self.body.operands(gep) {
            [_, _] if self.is_flexible(gep) => None,
            [_, index] if source == TypeId::I8 && self.body.is_constant(index) => {
                self.natural_type(gep).map(Evidence::Hint)
            }
            [_, _] => self.natural_type(gep).map(Evidence::Use),
            _ => Some(Evidence::Use(source)),
        }
    }

    /// Whether `gep` leads to a byte that nothing accesses, so that any type that divides its offset would do.
    pub fn is_flexible(&self, gep: Value) -> bool {
        self.result_type(gep) == TypeId::I8 && self.accessed_type(gep).is_none()
    }

    /// What `gep` would point to if it counted in the unit that suits its users best.
    pub fn natural_type(&self, gep: Value) -> Option<TypeId> {
        let (types, own) = (&self.module.types, self.result_type(gep));
        Some(match self.accessed_type(gep) {
            Some(wanted) if !is_aggregate(types, own) && !starts_with(types, own, wanted) => {
                self.unit_for(&self.offset_of(gep)?, wanted, own)
            }
            _ => own,
        })
    }

    /// The type to count `offset` in: `wanted`, or a part of that integer that is still wider than `own`, or `own`.
    pub fn unit_for(&self, offset: &Offset<'_>, wanted: TypeId, own: TypeId) -> TypeId {
        let (types, layout) = (&self.module.types, &self.pointees.layout);
        let bits = if let Type::Int(bits) = types[wanted] { bits } else { 1 };
        let between = layout.size(own).saturating_add(1)..layout.size(wanted);
        let halves = (4..=bits.ilog2()).rev().filter_map(|power| types.find(Type::Int(1 << power)));
        let halves = halves.filter(|&half| between.contains(&layout.size(half)));
        let mut units = [wanted].into_iter().chain(halves).chain([own]);
        units.find(|&unit| offset.is_multiple_of(layout, unit)).unwrap_or(TypeId::I8)
    }

    /// The type that the accesses through `gep` favour: its own, if any of them has that.
    pub fn accessed_type(&self, gep: Value) -> Option<TypeId> {
        let own = self.result_type(gep);
        let demands = self.uses[gep].iter().filter_map(|&usage| self.pointees.demand(self.module, &self.body, usage));
        demands.reduce(|best, ty| match best == own || ty == own {
            true => own,
            false => self.pointees.preferred(&self.module.types, best, ty),
        })
    }

    pub fn result_type(&self, gep: Value) -> TypeId {
        declared_pointee(self.module, &self.body, gep).unwrap_or(TypeId::I8)
    }

    /// The distance that `gep` covers, unless that depends on a data layout which the module does not state.
    pub fn offset_of(&self, gep: Value) -> Option<Offset<'a>> {
        self.has_known_offset(gep).then_some(())?;
        Offset::of(&self.module.types, &self.pointees.layout, &self.body, gep)
    }

    pub fn has_known_offset(&self, gep: Value) -> bool {
        let is_zero = |&index: &Value| self.body.bits(index) == Some(0);
        self.pointees.layout.is_known(self.body.row(gep).source_type())
            || self.body.operands(gep)[1..].iter().all(is_zero)
    }

    fn type_select(&mut self, select: Value) {
        let arms = [1, 2].map(|arm| self.pointee(self.body.operand(select, arm)));
        let preferred = |first, second| self.pointees.preferred(&self.module.types, first, second);
        self.decided[select] = arms.into_iter().flatten().reduce(preferred).unwrap_or(TypeId::NONE);
    }

    /// Gives an access a pointer to the type that it uses, if steps that its pointer only implies lead there.
    fn serve(&mut self, usage: Use) {
        let pointer = self.body.operand(usage.user, usage.index as usize);
        if !self.needs_type(pointer) {
            return;
        }
        let Some(wanted) = self.pointees.demand(self.module, &self.body, usage) else { return };
        if self.pointee(pointer).is_none_or(|pointee| pointee == wanted) {
            return;
        }
        let mut address = self.spell_out(pointer, Goal::Exact(wanted), usage.user);
        if address.is_none() && self.body.op(pointer) != Op::Gep {
            address = self.spell_out(pointer, Goal::Loose(wanted), usage.user);
            if address.is_none() && self.body.op(usage.user) == Op::Store {
                let (row, zero) = (Row::new(Op::Gep, self.body.ty(pointer)).with(wanted), self.body.int32(0));
                address = Some(self.body.insert_before(usage.user, row, &[pointer, zero]));
            }
        }
        if let Some(address) = address {
            self.redirect(usage, address);
        }
    }

    pub fn redirect(&mut self, Use { user, index }: Use, address: Value) {
        self.abandoned.push(std::mem::replace(&mut self.body.operands_mut(user)[index as usize], address));
        self.changed = true;
    }
}
