//! Stack slots, loads, stores, atomics and barriers.

use super::dx::{handle, property_bits};
use super::{Frame, Machine, Outcome, Site, Stop};
use crate::eval::cell::{Cell, Column, Lanes, Object, Taint, mix, mix_name};
use crate::eval::memory::{Change, Content, Source};
use crate::eval::program::BREAK_CONDITION;
use crate::eval::trace::{Action, Aspect};
use crate::ir::{Flags, Op, Ordering, Scalar, Value};
use crate::semantics::read_modify_write;

const WORD: Scalar = Scalar::Int(32);

impl<'m> Machine<'m, '_> {
    /// `dx.break.cond` is zero in most runs, or the loops that it guards would never end.
    pub(super) fn seed_break_condition(&mut self) {
        let object = Object::shared(mix(mix_name(BREAK_CONDITION), 0), true);
        if self.inputs.choose(3, 4) != 0 {
            self.inputs.fix(mix(mix(object.0.into(), 0), object.base()), 0);
        }
    }

    pub(super) fn access(&mut self, frame: &mut Frame<'m>, site: Site<'m>, lane: usize) -> Outcome {
        let Site { inst, row, operands, .. } = site;
        if row.op == Op::Alloca {
            let count = self.decisive(frame.one(operands[0], lane), Stop::UndefinedAddress)?;
            let size = self.program.shapes.layout.size(row.allocation().ty).saturating_mul(count);
            frame.set(inst, lane, [self.allocate(lane, size)]);
            return Ok(());
        }
        let pointer = operands.first().map_or_else(Cell::default, |&pointer| frame.one(pointer, lane));
        let is_atomic = row.access().ordering > Ordering::UNORDERED;
        let is_ordered = row.flags.contains(Flags::VOLATILE) || is_atomic && !pointer.object.is_private();
        if is_ordered {
            self.release(lane);
            self.lanes[lane].writes += 1;
            self.observe_site(frame, site, lane, Action::Access(row.op), row.access().operation.code() << 8);
        }
        match row.op {
            Op::Load => self.load_value(frame, inst, lane, pointer),
            Op::Store => self.store_value(frame, operands[1], lane, pointer)?,
            Op::AtomicRmw | Op::CmpXchg => self.update(frame, site, lane, pointer)?,
            _ => {}
        }
        Ok(())
    }

    /// Runs a load once for all lanes, if it names one place in a table that never changes.
    pub(super) fn load_constant(&mut self, frame: &mut Frame<'m>, site: Site<'m>) -> Option<()> {
        let (first, address) = (site.lanes.first()?, site.operands[0]);
        let pointer = frame.one(address, first);
        let is_plain = frame.code.body.is_constant(address) && !site.row.flags.contains(Flags::VOLATILE);
        (is_plain && self.program.is_constant_global(pointer.object)).then_some(())?;
        self.load_value(frame, site.inst, first, pointer);
        for column in frame.of_mut(site.inst) {
            column.take(&Column::filled(column.get(first)), site.lanes);
        }
        Some(())
    }

    /// A new stack slot.
    pub(super) fn allocate(&mut self, lane: usize, size: u64) -> Cell {
        self.objects += 1;
        self.lanes[lane].memory.reset(self.program, Object(self.objects), size, Content::Undefined);
        Cell::start_of(Object(self.objects))
    }

    /// The `ty` at `pointer`, which will be used as a `usage`.
    pub(super) fn load(&mut self, lane: usize, pointer: Cell, ty: Scalar, usage: Scalar) -> Cell {
        let mut source = Source { program: self.program, inputs: self.inputs, usage };
        let loaded = self.lanes[lane].memory.load(&mut source, pointer, ty).filter(|_| pointer.taint <= self.tolerated);
        loaded.unwrap_or_else(|| {
            self.note(Stop::OutOfBounds);
            Cell::junk(Taint::UNDEFINED, ty, pointer.bits)
        })
    }

    pub(super) fn store(&mut self, lane: usize, pointer: Cell, ty: Scalar, usage: Scalar, cell: Cell) -> Outcome {
        self.decisive(pointer, Stop::UndefinedAddress)?;
        let mut source = Source { program: self.program, inputs: self.inputs, usage };
        if self.lanes[lane].memory.store(&mut source, pointer, ty, cell).is_none() {
            self.note(Stop::OutOfBounds);
        }
        Ok(())
    }

    /// Gives `value` what `pointer` points to.
    pub(super) fn load_value(&mut self, frame: &mut Frame<'m>, value: Value, lane: usize, pointer: Cell) {
        if let Some(&properties) = self.program.resources.get(&pointer.object) {
            let handle = handle(Cell::new(pointer.object.0.into()).mixed(pointer), property_bits(Some(properties)));
            return frame.set(value, lane, std::iter::repeat(handle));
        }
        let usage = frame.code.usages[value];
        let leaves = self.program.shapes.leaves(frame.code.body.ty(value)).iter().enumerate();
        let cells =
            leaves.map(|(at, leaf)| self.load(lane, pointer.offset(leaf.offset), leaf.ty, usage.suit(at, leaf.ty)));
        frame.set(value, lane, cells);
    }

    pub(super) fn store_value(&mut self, frame: &Frame<'m>, value: Value, lane: usize, pointer: Cell) -> Outcome {
        let mut leaves = self.program.shapes.leaves(frame.code.body.ty(value)).iter().zip(frame.all(value, lane));
        leaves.try_for_each(|(leaf, cell)| self.store(lane, pointer.offset(leaf.offset), leaf.ty, leaf.ty, cell))
    }

    /// An `atomicrmw` or `cmpxchg`. In shared memory, other threads have just had their turn.
    fn update(&mut self, frame: &mut Frame<'m>, site: Site<'m>, lane: usize, pointer: Cell) -> Outcome {
        let ty = self.scalar(frame.code.body.ty(site.operands[1]));
        let operand = frame.one(site.operands[1], lane);
        let mut old = self.load(lane, pointer, ty, ty);
        let new = if site.row.op == Op::CmpXchg {
            if !pointer.object.is_private() && self.wins_race(lane) {
                old = operand;
            }
            let is_equal = Cell::new((old.bits == operand.bits).into()).tainted(old.taint.max(operand.taint));
            frame.set(site.inst, lane, [old, is_equal]);
            (if is_equal.bits != 0 { frame.one(site.operands[2], lane) } else { old }).tainted(is_equal.taint)
        } else {
            frame.set(site.inst, lane, [old]);
            let bits = read_modify_write(site.row.access().operation, ty, old.bits, operand.bits);
            Cell::new(bits.ok_or(Stop::Unsupported)?).tainted(old.taint.max(operand.taint))
        };
        self.store(lane, pointer, ty, ty, new)
    }

    /// Whether a compare-and-exchange finds what it expects. Chance alone would hardly ever let its loop end.
    pub(super) fn wins_race(&self, lane: usize) -> bool {
        self.inputs.choose(mix(lane as u64, self.lanes[lane].writes), 3) != 0
    }

    /// Whether an operand of `site` points to shared memory.
    pub(super) fn is_given_shared(&self, frame: &Frame<'m>, site: Site<'m>, lane: usize) -> bool {
        let (program, memory) = (self.program, &self.lanes[lane].memory);
        let pointers = site.operands.iter().filter(|&&it| program.module.types.space(frame.code.body.ty(it)).is_some());
        pointers.map(|&it| frame.one(it, lane)).any(|pointer| memory.size(program, pointer.object).is_none())
    }

    /// Records what `lane` has changed in shared memory, and lets other threads change it too. This goes before the
    /// effect that causes it, which then keeps these words apart from later ones in the trace.
    pub(super) fn release(&mut self, lane: usize) -> Vec<Change> {
        let changes = self.lanes[lane].memory.release(self.tolerated);
        for &Change { place: (object, address), cell } in &changes {
            self.observe(lane, Action::Memory(object, address), Aspect::Value, cell);
        }
        changes
    }

    /// Shows each of `lanes` what the others have written.
    pub(super) fn barrier(&mut self, lanes: Lanes) {
        let changes: Vec<Change> = lanes.into_iter().flat_map(|lane| self.release(lane)).collect();
        lanes.into_iter().for_each(|lane| self.lanes[lane].memory.acquire(&changes, self.tolerated));
    }

    /// The words of the private object that `pointer` points into.
    pub(super) fn private_words(&mut self, lane: usize, pointer: Cell) -> Outcome<Vec<Cell>> {
        let size = self.lanes[lane].memory.size(self.program, pointer.object).unwrap_or(0);
        self.spend(size / 16)?;
        let word = |offset: u64| {
            let ty = Scalar::Int(8 * (size - offset).min(4) as u8);
            self.load(lane, Cell::start_of(pointer.object).offset(offset), ty, WORD)
        };
        Ok((0..size).step_by(4).map(word).collect())
    }

    /// An effect whose inside is not known. It is recorded with its operands and the variables that they point to,
    /// which it then overwrites; its result is an input.
    pub(super) fn opaque_effect(
        &mut self,
        frame: &mut Frame<'m>,
        site: Site<'m>,
        lane: usize,
        action: Action<'m>,
        manner: u64,
    ) -> Outcome {
        self.observe_site(frame, site, lane, action, manner);
        self.lanes[lane].writes += 1;
        let (program, key) = (self.program, mix(lane as u64, self.lanes[lane].writes));
        for (index, &operand) in (0..).zip(site.operands) {
            let pointer = frame.one(operand, lane);
            if program.module.types.space(frame.code.body.ty(operand)).is_none() {
                continue;
            }
            let Some(size) = self.lanes[lane].memory.size(program, pointer.object) else { continue };
            for word in self.private_words(lane, pointer)? {
                self.observe(lane, action, Aspect::Pointee(index), word);
            }
            if !program.is_constant_global(pointer.object) {
                self.lanes[lane].memory.reset(program, pointer.object, size, Content::Drawn(mix(key, index.into())));
            }
        }
        self.draw(frame, site.inst, Lanes::only(lane), &Column::filled(Cell::new(key)));
        Ok(())
    }
}
