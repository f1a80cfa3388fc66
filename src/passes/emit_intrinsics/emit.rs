//! Goes through a function once, and writes each block anew with its types, casts and names.

use super::intrinsics::{Declarations, Intrinsic};
use super::pointers::{PointeeTable, pointee_of, wanted};
use super::signatures::handle_type;
use crate::analysis::Use;
use crate::analysis::pointee::Pointees;
use crate::arena::{List, Map};
use crate::error::Result;
use crate::ir::{Block, Body, GlobalId, Groups, MdKind, Module, Node, Op, Table, TypeId, Value};

/// Where a new call goes.
#[derive(Clone, Copy)]
pub enum Place {
    /// At the start of the function.
    Prologue,
    /// Next in the block that is being written, with the source location of this instruction.
    Near(Value),
}

pub struct Emitter<'e, 'a> {
    pub module: &'e mut Module<'a>,
    pub body: &'e mut Body<'a>,
    pub pointees: &'e Pointees<'a>,
    /// What is used in place of each constant that has been introduced.
    pub stand_ins: Table<'a, Value, Value>,
    /// The variables that have been named, and are still to be initialized.
    pub variables: List<'a, GlobalId>,
    pub nontemporal_kind: Option<MdKind>,
    pub invariant_kind: Option<MdKind>,
    decorations_kind: Option<MdKind>,
    declarations: &'e mut Declarations<'a>,
    table: PointeeTable<'a>,

    /// The type that each value had before any became a handle.
    real_types: Table<'a, Value, TypeId>,
    /// The casts that each block has, by their pointer and type.
    casts: Map<'a, (Block, Value, TypeId), Value>,
    prologue: List<'a, Value>,
    written: List<'a, Value>,
    operands: List<'a, Value>,
}

impl<'e, 'a> Emitter<'e, 'a> {
    pub fn new(
        module: &'e mut Module<'a>,
        body: &'e mut Body<'a>,
        pointees: &'e Pointees<'a>,
        table: PointeeTable<'a>,
        declarations: &'e mut Declarations<'a>,
    ) -> Self {
        let arena = module.arena;
        let real_types = arena.collect(body.ids().map(|value| body.ty(value))).into();
        let more = body.inst_count() * 3;
        body.reserve(more);
        body.reserve_constants(32);
        Self {
            nontemporal_kind: module.metadata.find_kind(b"nontemporal"),
            invariant_kind: module.metadata.find_kind(b"invariant.load"),
            decorations_kind: module.metadata.find_kind(b"spirv.Decorations"),
            stand_ins: Table::new(arena),
            variables: arena.list(),
            casts: arena.map(),
            prologue: arena.list(),
            written: arena.list(),
            operands: arena.list(),
            module,
            body,
            pointees,
            declarations,
            table,
            real_types,
        }
    }

    pub fn emit_blocks(&mut self) -> Result<()> {
        for argument in self.body.arguments() {
            let ty = self.body.ty(argument);
            self.body.set_ty(argument, handle_type(&self.module.types, ty));
            if let Some(&object) = self.table.objects.get(&argument) {
                let tag = self.declarations.tag(self.module, self.body, object)?;
                self.call(Place::Prologue, Intrinsic::AssignType, TypeId::VOID, &[argument, tag]);
            } else if self.is_pointer(argument) {
                self.assign_type(Place::Prologue, argument, ty)?;
            }
        }
        // A phi's input is made ready in the block that it comes from.
        let body = &*self.body;
        let edges = body
            .rows_of(Op::Phi)
            .flat_map(|user| body.targets(user).iter().zip(0..).map(move |(&from, index)| (from, Use { user, index })));
        let edges = Groups::new(body.arena, body.block_count(), edges);
        self.body.blocks().try_for_each(|block| self.emit_block(block, &edges[block]))
    }

    fn emit_block(&mut self, block: Block, edges: &[Use]) -> Result<()> {
        let phi_count = self.body.phis(block).len();
        let insts = self.body.take_insts(block);
        self.written = self.body.arena.list_for(insts.len() * 3);
        let (phis, others) = insts.split_at(phi_count);
        self.written.extend_from_slice(phis);
        phis.iter().try_for_each(|&phi| self.describe(phi))?;
        for &inst in others {
            if self.body.op(inst).is_terminator() {
                edges.iter().try_for_each(|&edge| self.make_ready(edge, block, inst))?;
            }
            // A mask must stay the constant that it is, and a callee needs nothing.
            let unchanged = usize::from(matches!(self.body.op(inst), Op::Call | Op::ShuffleVector));
            let (count, has_result) = (self.body.operands(inst).len() - unchanged, self.body.ty(inst) != TypeId::VOID);
            (0..count as u32).try_for_each(|index| self.make_ready(Use { user: inst, index }, block, inst))?;
            self.replace(inst);
            self.written.push(inst);
            if has_result {
                self.describe(inst)?;
            }
        }
        std::mem::swap(self.body.insts_mut(block), &mut self.written);
        Ok(())
    }

    pub fn finish(mut self) {
        self.prologue.extend_from_slice(self.body.insts(Block::ENTRY));
        *self.body.insts_mut(Block::ENTRY) = self.prologue;
    }

    /// Replaces one operand by its stand-in, cast to what its user wants.
    fn make_ready(&mut self, usage: Use, block: Block, near: Value) -> Result<()> {
        let operand = self.body.operand(usage.user, usage.index as usize);
        let mut value = if self.body.is_constant(operand) { self.stand_in(operand)? } else { operand };
        if self.is_pointer(operand) {
            let wanted = wanted(self.module, self.body, self.pointees, &self.table, usage);
            // The value that is stored may be a handle by now.
            let wanted = wanted.map(|ty| self.stored_type(usage).unwrap_or(ty));
            if let Some(ty) = wanted.filter(|&ty| ty != pointee_of(self.module, self.body, &self.table, operand)) {
                value = self.cast(block, operand, ty, Place::Near(near))?;
            }
        }
        self.body.operands_mut(usage.user)[usage.index as usize] = value;
        Ok(())
    }

    fn stored_type(&self, Use { user, index }: Use) -> Option<TypeId> {
        (self.body.op(user) == Op::Store && index == 0).then(|| self.real_types[self.body.operand(user, 1)])
    }

    fn cast(&mut self, block: Block, pointer: Value, pointee: TypeId, place: Place) -> Result<Value> {
        if let Some(&cast) = self.casts.get(&(block, pointer, pointee)) {
            return Ok(cast);
        }
        let (ty, [tag, space]) = (self.body.ty(pointer), self.pointer_tags(pointer, pointee)?);
        let cast = self.call(place, Intrinsic::PointerCast, ty, &[pointer, tag, space]);
        self.call(place, Intrinsic::AssignPointerType, TypeId::VOID, &[cast, tag, space]);
        self.table.pointees.grow(self.body.count(), TypeId::NONE);
        self.table.pointees[cast] = pointee;
        self.casts.insert((block, pointer, pointee), cast);
        Ok(cast)
    }

    /// States the type, name and decorations of a result.
    fn describe(&mut self, inst: Value) -> Result<()> {
        let (ty, place) = (self.real_types[inst], Place::Near(inst));
        self.body.set_ty(inst, handle_type(&self.module.types, ty));
        self.assign_type(place, inst, ty)?;
        let Some(&notes) = self.body.notes(inst) else { return Ok(()) };
        let name = (!notes.name.is_empty()).then(|| {
            let text = self.module.metadata.nodes.push(Node::String(notes.name));
            (Intrinsic::AssignName, self.module.metadata.add_tuple(&[text]))
        });
        let decorations = notes.attachments.iter().find(|attachment| Some(attachment.kind) == self.decorations_kind);
        for (intrinsic, node) in name.into_iter().chain(decorations.map(|it| (Intrinsic::AssignDecoration, it.node))) {
            let node = self.body.metadata(node);
            self.call(place, intrinsic, TypeId::VOID, &[inst, node]);
        }
        Ok(())
    }

    /// States that `value` stands for a `ty`, or what it points to.
    pub fn assign_type(&mut self, place: Place, value: Value, ty: TypeId) -> Result<()> {
        if self.is_pointer(value) {
            let [tag, space] = self.pointer_tags(value, pointee_of(self.module, self.body, &self.table, value))?;
            self.call(place, Intrinsic::AssignPointerType, TypeId::VOID, &[value, tag, space]);
        } else {
            let tag = self.declarations.tag(self.module, self.body, ty)?;
            self.call(place, Intrinsic::AssignType, TypeId::VOID, &[value, tag]);
        }
        Ok(())
    }

    fn pointer_tags(&mut self, pointer: Value, pointee: TypeId) -> Result<[Value; 2]> {
        let space = self.module.types.space(self.body.ty(pointer)).unwrap_or(0);
        Ok([self.declarations.tag(self.module, self.body, pointee)?, self.body.int32(space)])
    }

    fn is_pointer(&self, value: Value) -> bool {
        self.module.types.space(self.body.ty(value)).is_some()
    }

    /// What the pointer `value`, or a cast that was made for it, points to.
    pub fn pointee(&self, value: Value) -> TypeId {
        pointee_of(self.module, self.body, &self.table, value)
    }

    /// Adds a call of `intrinsic`.
    pub fn call(&mut self, place: Place, intrinsic: Intrinsic, result: TypeId, arguments: &[Value]) -> Value {
        let (row, callee) = self.declarations.call(self.module, self.body, intrinsic, result, arguments);
        self.gather(arguments, callee);
        let call = self.body.add(row, &self.operands);
        match place {
            Place::Prologue => self.prologue.push(call),
            Place::Near(inst) => {
                self.body.copy_location(inst, call);
                self.written.push(call);
            }
        }
        call
    }

    /// Makes `inst` a call of `intrinsic`. What was attached to it goes, since little of that may stand on a call.
    pub fn turn_into(&mut self, inst: Value, intrinsic: Intrinsic, arguments: &[Value]) {
        let result = handle_type(&self.module.types, self.body.ty(inst));
        let (row, callee) = self.declarations.call(self.module, self.body, intrinsic, result, arguments);
        self.gather(arguments, callee);
        self.body.rewrite(inst, row, &self.operands);
        if let attachments @ [_, ..] = self.body.attachments(inst) {
            let kept = attachments.iter().position(|attachment| Some(attachment.kind) == self.decorations_kind);
            self.body.notes_mut(inst).attachments = kept.map_or(&[], |position| &attachments[position..=position]);
        }
    }

    fn gather(&mut self, arguments: &[Value], callee: Value) {
        self.operands.clear();
        self.operands.extend_from_slice(arguments);
        self.operands.push(callee);
    }
}
