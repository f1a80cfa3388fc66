//! Calls of the module's own functions, of LLVM's intrinsics, of OpenCL's builtins, and of what is not known.

use super::{Frame, Machine, Outcome, Site, Stop};
use crate::eval::callee::{Callee, Query};
use crate::eval::cell::{Cell, Column, Lanes, mix, mix_name, worst};
use crate::eval::memory::Content;
use crate::eval::trace::Action;
use crate::ir::{Attribute, AttributeKind, AttributeList, FUNCTION_SLOT, GlobalId, Module, Scalar};
use crate::semantics::read_modify_write;

const BYTE: Scalar = Scalar::Int(8);

/// What the attributes of a call and of its callee allow an unknown function to do.
struct Licence {
    reads: bool,
    writes: bool,
    /// Whether it may touch memory that no argument points to.
    reaches_further: bool,
}

impl Licence {
    fn of(module: &Module<'_>, lists: [AttributeList; 2]) -> Self {
        // `memory(...)` has a bit for reading and one for writing each kind of memory. The arguments' come first,
        // and the top byte is the version of this layout.
        const WRITING: u64 = 0xaaaa;
        let has = |kind| lists.iter().any(|&list| module.attributes.has(list, kind));
        let allowed = lists.iter().fold(u64::MAX >> 8, |allowed, &list| {
            match module.attributes.find(list, FUNCTION_SLOT, AttributeKind::MEMORY) {
                Some(Attribute::Number(_, bits)) => allowed & bits,
                _ => allowed,
            }
        });
        let reads = allowed != 0 && !has(AttributeKind::READ_NONE);
        Self {
            reads,
            writes: reads && allowed & WRITING != 0 && !has(AttributeKind::READ_ONLY),
            reaches_further: allowed >> 4 != 0 && !has(AttributeKind::ARG_MEM_ONLY),
        }
    }
}

impl<'m> Machine<'m, '_> {
    pub(super) fn call_site(&mut self, frame: &mut Frame<'m>, site: Site<'m>) -> Outcome {
        let program = self.program;
        let id = frame.code.body.callee(site.inst).ok_or(Stop::Unsupported)?;
        if program.module.globals[id].ty != site.row.call().signature {
            return Err(Stop::Unsupported);
        }
        match program.callees[id] {
            Callee::Defined => return self.call_defined(frame, site, id),
            Callee::Ignored => return Ok(()),
            Callee::Barrier => self.barrier(site.lanes),
            _ => {}
        }
        site.lanes.into_iter().try_for_each(|lane| self.call_declared(frame, site, lane, id))
    }

    fn call_defined(&mut self, frame: &mut Frame<'m>, site: Site<'m>, id: GlobalId) -> Outcome {
        let (module, mut inner) = (self.program.module, Frame::new(self.program.function(id)));
        for (parameter, &argument) in inner.code.body.arguments().zip(site.operands) {
            let by_value =
                module.attributes.find(module.globals[id].attributes(), parameter.0 + 1, AttributeKind::BY_VAL);
            for lane in site.lanes {
                inner.set(parameter, lane, frame.all(argument, lane));
                if let Some(Attribute::Type(_, Some(ty))) = by_value {
                    let size = self.program.shapes.layout.size(ty);
                    let copy = self.allocate(lane, size);
                    self.copy(lane, copy, frame.one(argument, lane), size)?;
                    inner.set(parameter, lane, [copy]);
                }
            }
        }
        self.call(inner, site.lanes)?;
        site.lanes.into_iter().for_each(|lane| frame.set(site.inst, lane, self.lanes[lane].returned.drain(..)));
        Ok(())
    }

    fn copy(&mut self, lane: usize, to: Cell, from: Cell, size: u64) -> Outcome {
        self.spend(size / 8)?;
        let bytes: Vec<Cell> = (0..size).map(|at| self.load(lane, from.offset(at), BYTE, Scalar::Int(32))).collect();
        (0..).zip(bytes).try_for_each(|(at, byte)| self.store(lane, to.offset(at), BYTE, Scalar::Int(32), byte))
    }

    fn call_declared(&mut self, frame: &mut Frame<'m>, site: Site<'m>, lane: usize, id: GlobalId) -> Outcome {
        let (program, body) = (self.program, frame.code.body);
        let operand = |index: usize| frame.one(site.operands[index], lane);
        match program.callees[id] {
            Callee::Arithmetic(intrinsic) => {
                let ty = self.scalar(body.ty(*site.operands.first().ok_or(Stop::Unsupported)?));
                if frame.elementwise(site, lane, |args| intrinsic.apply(ty, args)).is_none() {
                    frame.set(site.inst, lane, std::iter::repeat(Cell::junk(program.invalid, ty, 0)));
                }
            }
            Callee::Reduce(operation) => {
                let (ty, cells) = (self.scalar(site.row.ty), frame.all(site.operands[0], lane));
                let step = |a, b| read_modify_write(operation, ty, a, b).unwrap_or(0);
                let bits = cells.clone().map(|cell| cell.bits).reduce(step).unwrap_or(0);
                let result = Cell::new(bits).tainted(worst(cells));
                frame.set(site.inst, lane, [result]);
            }
            Callee::Assume if self.decisive(operand(0), Stop::UndefinedBranch)? == 0 => return Err(Stop::Unreachable),
            Callee::Assume => {}
            Callee::Lifetime => {
                let (object, memory) = (operand(site.operands.len() - 1).object, &mut self.lanes[lane].memory);
                if let Some(size) = memory.size(program, object) {
                    memory.reset(program, object, size, Content::Undefined);
                }
            }
            Callee::Copy => {
                self.copy(lane, operand(0), operand(1), self.decisive(operand(2), Stop::UndefinedAddress)?)?
            }
            Callee::Fill => {
                let size = self.decisive(operand(2), Stop::UndefinedAddress)?;
                self.spend(size)?;
                (0..size)
                    .try_for_each(|at| self.store(lane, operand(0).offset(at), BYTE, Scalar::Int(32), operand(1)))?;
            }
            Callee::WorkItem(query) => {
                let number = self.work_item(query, lane, operand(0).bits as usize) & self.scalar(site.row.ty).mask();
                frame.set(site.inst, lane, [Cell::new(number).tainted(operand(0).taint)]);
            }
            Callee::Barrier => {
                self.opaque_effect(
                    frame,
                    site,
                    lane,
                    Action::Call(program.module.globals[id].name),
                    site.lanes.0.into(),
                )?;
            }
            Callee::CompareExchange => {
                let expected = operand(1);
                self.call_unknown(frame, site, lane, id)?;
                if self.wins_race(lane) {
                    frame.set(site.inst, lane, [expected]);
                }
            }
            _ => self.call_unknown(frame, site, lane, id)?,
        }
        Ok(())
    }

    fn work_item(&self, query: Query, lane: usize, axis: usize) -> u64 {
        let threads = &self.threads;
        match query {
            Query::GlobalId | Query::LocalId | Query::GroupId if axis > 2 => 0,
            _ if axis > 2 => 1,
            Query::GlobalId => threads.global_id(lane, axis),
            Query::LocalId => threads.id_in_group(lane, axis),
            Query::GroupId => threads.group[axis],
            Query::LocalSize => threads.group_size[axis],
            Query::GroupCount => threads.group[axis] + 2,
            Query::GlobalSize => (threads.group[axis] + 2) * threads.group_size[axis],
        }
    }

    /// A function that writes is an effect. One that does not is an input, known by all that it may read.
    fn call_unknown(&mut self, frame: &mut Frame<'m>, site: Site<'m>, lane: usize, id: GlobalId) -> Outcome {
        let (module, body) = (self.program.module, frame.code.body);
        let (name, declared) = (module.globals[id].name, module.globals[id].attributes());
        // What a `dx.op` declares is never believed.
        let lists =
            if name.starts_with(b"dx.op.") { Default::default() } else { [declared, site.row.call().attributes] };
        let licence = Licence::of(module, lists);
        if licence.writes {
            if licence.reaches_further || self.is_given_shared(frame, site, lane) {
                self.release(lane);
            }
            return self.opaque_effect(frame, site, lane, Action::Call(name), 0);
        }
        let mut key = self.keys(frame, site.operands, mix(mix_name(name), lane as u64)).get(lane);
        let pointers = site.operands.iter().filter(|&&it| licence.reads && module.types.space(body.ty(it)).is_some());
        for pointer in pointers.map(|&operand| frame.one(operand, lane)) {
            key = match pointer.object.is_private() {
                true => self.private_words(lane, pointer)?.into_iter().fold(key, Cell::mixed),
                false => key.mixed(self.load(lane, pointer, BYTE, Scalar::Int(32))),
            };
        }
        if licence.reads && licence.reaches_further {
            key = key.mixed(Cell::new(self.lanes[lane].memory.epoch));
        }
        self.draw(frame, site.inst, Lanes::only(lane), &Column::filled(key));
        Ok(())
    }
}
