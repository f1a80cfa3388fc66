//! Pointer phis. Those that feed each other form a web, which takes one type for all the addresses around it.

use super::route::Goal;
use super::visitor::Visitor;
use crate::analysis::Use;
use crate::analysis::pointee::Candidates;
use crate::ir::{IdSet, Op, TypeId, Value};

impl Visitor<'_, '_> {
    /// Decides what each pointer phi points to.
    pub fn type_phis(&mut self) {
        let arena = self.body.arena;
        let mut seen = IdSet::new(arena, self.body.count());
        let mut web = arena.list();
        for seed in arena.collect(self.body.rows_of(Op::Phi).filter(|&phi| self.needs_type(phi))) {
            web.clear();
            web.extend(seen.insert(seed).then_some(seed));
            let mut next = 0;
            while let Some(&member) = web.get(next) {
                let neighbours =
                    self.body.operands(member).iter().copied().chain(self.uses[member].iter().map(|it| it.user));
                let is_phi = |value| self.body.op(value) == Op::Phi;
                let is_member = |value| is_phi(value) || is_phi(member) && self.body.op(value) == Op::Gep;
                web.extend(neighbours.filter(|&value| is_member(value) && seen.insert(value)));
                next += 1;
            }
            let ty = self.type_of_web(&web).unwrap_or(TypeId::VOID);
            web.iter().filter(|&&member| self.body.op(member) == Op::Phi).for_each(|&phi| self.decided[phi] = ty);
        }
        self.are_phis_typed = true;
    }

    /// What the users of the web's phis want, or its smallest input if that is smaller; but bytes, unless every
    /// step in bytes is a whole number of that.
    fn type_of_web(&self, web: &[Value]) -> Option<TypeId> {
        let layout = &self.pointees.layout;
        let of_kind = |op| web.iter().copied().filter(move |&member| self.body.op(member) == op);
        let mut candidates = Candidates::default();
        of_kind(Op::Phi).for_each(|phi| self.weigh_users(phi, &mut candidates));
        let inputs = of_kind(Op::Gep)
            .filter(|&gep| self.uses[gep].iter().any(|usage| self.body.op(usage.user) == Op::Phi))
            .filter(|&gep| !self.is_flexible(gep));
        let types = candidates.best().into_iter().chain(inputs.filter_map(|gep| self.natural_type(gep)));
        let ty = types.min_by_key(|&ty| layout.size(ty))?;
        let divides = |gep| self.offset_of(gep).is_some_and(|offset| offset.is_multiple_of(layout, ty));
        Some(if of_kind(Op::Gep).filter(|&gep| self.is_flexible(gep)).all(divides) { ty } else { TypeId::I8 })
    }

    /// The type of the phis that `gep` enters.
    pub fn type_of_phi_user(&mut self, gep: Value) -> Option<TypeId> {
        let phi = self.uses[gep].iter().find(|usage| self.body.op(usage.user) == Op::Phi)?.user;
        self.pointee(phi)
    }

    /// If `phi` is one, gives those of its inputs that are no `getelementptr` the zero indices that lead to its type.
    pub fn serve_phi(&mut self, phi: Value) {
        let is_typed_phi = self.body.op(phi) == Op::Phi && self.needs_type(phi);
        let Some(wanted) = is_typed_phi.then(|| self.pointee(phi)).flatten() else { return };
        // A block that jumps here twice must bring one value.
        let mut addresses = self.body.arena.map();
        for index in 0..self.body.operands(phi).len() {
            let (from, input) = (self.body.targets(phi)[index], self.body.operand(phi, index));
            if self.body.op(input) == Op::Gep {
                continue;
            }
            let spell_out = || self.spell_out(input, Goal::Exact(wanted), self.body.terminator(from));
            if let Some(address) = *addresses.entry(from).or_insert_with(spell_out) {
                self.redirect(Use { user: phi, index: index as u32 }, address);
            }
        }
    }
}
