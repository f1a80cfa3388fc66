//! Structured control flow, and the phis that it needs.

use super::{Array, Features, Form, Generator, Home, I1, I32, frame};
use crate::ir::{Block, Op, Predicate, Row, TypeId, Value};

/// A jump, with the variables' values there.
#[derive(Clone)]
pub struct Edge {
    from: Block,
    places: Vec<Value>,
}

/// A block that is not reached yet, and the jumps to it so far.
struct Label {
    block: Block,
    edges: Vec<Edge>,
}

pub struct Loop {
    /// The variable that it counts in.
    pub counter: usize,
    exit: Label,
    latch: Label,
}

impl Generator<'_> {
    pub(super) fn statement(&mut self) {
        let is_engine = self.has(Features::ENGINE);
        let may_nest = self.depth < if is_engine { 2 } else { Self::MAX_DEPTH };
        match self.random.u32(..if is_engine { 90 } else { 20 }) {
            0..=3 if may_nest => self.branch(),
            4 | 5 if may_nest && self.has(Features::LOOPS) => self.counted_loop(),
            6 if may_nest && self.has(Features::SWITCHES) => self.switch(),
            7 | 8 if !self.loops.is_empty() => self.jump_out(),
            _ if is_engine => self.engine_instruction(),
            9..=12 => self.effect(),
            _ => self.assignment(),
        }
    }

    fn assignment(&mut self) {
        let index = self.random.usize(..self.variables.len() - Self::MAX_DEPTH);
        let own = self.variables[index].ty;
        let ty = if self.one_in(4) { own.bitcast_type().unwrap_or(own) } else { own };
        let depth = self.random.u32(..3);
        let value = if self.one_in(8) { self.constant(ty) } else { self.expression(ty, depth) };
        self.assign(index, value);
    }

    /// A few statements, whose values are not at hand afterwards.
    fn nested(&mut self) {
        let (values, tested) = (self.values.len(), self.tested.len());
        self.depth += 1;
        for _ in 0..self.random.usize(if self.has(Features::ENGINE) { 2..6 } else { 0..4 }) {
            if self.body.count() < self.end + 40 {
                self.statement();
            }
        }
        self.depth -= 1;
        self.values.truncate(values);
        self.tested.truncate(tested);
    }

    fn label(&mut self) -> Label {
        Label { block: self.body.add_block(), edges: Vec::new() }
    }

    fn edge(&self) -> Edge {
        Edge { from: self.block, places: self.variables.iter().map(|variable| variable.place).collect() }
    }

    fn jump(&mut self, to: &mut Label) {
        to.edges.push(self.edge());
        self.body.append_jump(self.block, to.block);
    }

    /// Branches to `yes` if `test` holds, and else to `no`.
    fn fork(&mut self, test: Value, yes: &mut Label, no: &mut Label) {
        yes.edges.push(self.edge());
        no.edges.push(self.edge());
        self.body.append_branch(self.block, test, yes.block, no.block);
    }

    /// Goes on at `label`, with a phi for each variable that differs among its edges.
    fn arrive(&mut self, label: Label) {
        self.block = label.block;
        let sources: Vec<Block> = label.edges.iter().map(|edge| edge.from).collect();
        for index in 0..self.variables.len() {
            let inputs: Vec<Value> = label.edges.iter().map(|edge| edge.places[index]).collect();
            let is_needless = inputs.iter().all(|&input| input == inputs[0]);
            self.variables[index].place = match is_needless && (self.recipe.form != Form::Ssa || !self.one_in(16)) {
                true => inputs[0],
                false => self.phi(self.variables[index].ty, &inputs, &sources),
            };
        }
    }

    fn phi(&mut self, ty: TypeId, inputs: &[Value], sources: &[Block]) -> Value {
        let targets = self.body.add_targets(sources);
        self.body.append(self.block, Row::new(Op::Phi, ty).with(targets), inputs)
    }

    fn test(&mut self) -> Value {
        match self.random.u32(..12) {
            _ if self.has(Features::ENGINE) => self.engine_test(),
            0 => self.expression(I1, 0),
            choice => self.condition(choice % 2),
        }
    }

    fn branch(&mut self) {
        let (test, mut then, mut join) = (self.test(), self.label(), self.label());
        if self.one_in(2) {
            self.fork(test, &mut then, &mut join);
        } else {
            let mut otherwise = self.label();
            self.fork(test, &mut then, &mut otherwise);
            self.arrive(otherwise);
            self.nested();
            self.jump(&mut join);
        }
        self.arrive(then);
        self.nested();
        if self.one_in(24) && !self.has(Features::ENGINE) && self.body.function == frame::MAIN {
            let (values, tested) = (self.values.len(), self.tested.len());
            self.leave();
            self.values.truncate(values);
            self.tested.truncate(tested);
        } else {
            self.jump(&mut join);
        }
        if self.has(Features::UNDEF) && self.one_in(8) {
            self.unreached_block(&mut join);
        }
        self.arrive(join);
    }

    /// Only where nothing runs may an instruction use itself.
    fn unreached_block(&mut self, join: &mut Label) {
        self.block = self.body.add_block();
        let (one, op) = (self.body.int32(1), self.pick(&[Op::Add, Op::And, Op::Mul]));
        let itself = self.body.append(self.block, Row::new(op, I32), &[one, one]);
        self.body.operands_mut(itself)[0] = itself;
        self.assign(0, itself);
        self.jump(join);
    }

    fn switch(&mut self) {
        let tested = self.tested.iter().rev().copied().find(|&value| self.body.ty(value) == I32);
        let selector = tested.filter(|_| self.one_in(2)).unwrap_or_else(|| self.expression(I32, 1));
        self.tested.push(selector);
        // The last label is the join, and any may be named by several cases.
        let mut labels: Vec<Label> = (0..self.random.usize(2..5)).map(|_| self.label()).collect();
        let mut chosen: Vec<usize> = (0..labels.len() - 1).collect();
        chosen.extend((0..self.random.usize(..4)).map(|_| self.random.usize(..labels.len())));
        self.random.shuffle(&mut chosen);
        let mut numbers: Vec<u32> = (0..8).collect();
        self.random.shuffle(&mut numbers);
        let cases = numbers[1..chosen.len()].iter().map(|&number| self.body.int32(number));
        let operands: Vec<Value> = std::iter::once(selector).chain(cases).collect();
        let targets: Vec<Block> = chosen.iter().map(|&label| labels[label].block).collect();
        chosen.iter().for_each(|&label| labels[label].edges.push(self.edge()));
        let targets = self.body.add_targets(&targets);
        self.emit(Row::new(Op::Switch, TypeId::VOID).with(targets), &operands);
        loop {
            self.arrive(labels.remove(0));
            let Some(last) = labels.len().checked_sub(1) else { return };
            self.nested();
            let next = if self.one_in(4) { 0 } else { last };
            self.jump(&mut labels[next]);
        }
    }

    /// A conditional `break` or `continue`, now and then of an outer loop.
    fn jump_out(&mut self) {
        let (test, mut rest, mut way) = (self.test(), self.label(), self.label());
        let which = if self.one_in(6) { self.random.usize(..self.loops.len()) } else { self.loops.len() - 1 };
        self.fork(test, &mut way, &mut rest);
        self.arrive(way);
        if self.depth < Self::MAX_DEPTH && self.one_in(2) {
            self.nested();
        }
        let (edge, is_break) = (self.edge(), !self.one_in(3));
        let label = if is_break { &mut self.loops[which].exit } else { &mut self.loops[which].latch };
        label.edges.push(edge);
        let target = label.block;
        if let Some(always) = self.break_condition().filter(|_| is_break) {
            rest.edges.push(self.edge());
            self.body.append_branch(self.block, always, target, rest.block);
        } else {
            self.body.append_jump(self.block, target);
        }
        self.arrive(rest);
    }

    /// The test that DXC puts before a `break`, to keep wave operations inside their loop.
    fn break_condition(&mut self) -> Option<Value> {
        let id = self.module.find_global(frame::BREAK_CONDITION).filter(|_| self.one_in(2))?;
        let array = Array { ty: self.module.globals[id].ty, element: I32, home: Home::Global(id), is_constant: true };
        let (zero, known) = (self.body.int32(0), self.values.len());
        let pointer = self.element(array, zero);
        let loaded = self.load(I32, pointer);
        let always = self.compare(Predicate::EQ, loaded, zero);
        self.values.truncate(known);
        Some(always)
    }

    /// A loop that counts up or down to a small bound, and tests at its top or at its bottom.
    fn counted_loop(&mut self) {
        let counter = self.variables.len() - 1 - self.loops.len();
        let bound = self.index();
        let (zero, six) = (self.body.int32(0), self.body.int32(6));
        let (start, step, predicate, limit) = match self.random.u32(..6) {
            0 => (bound, -1.0, Predicate::SGT, zero),
            1 => (zero, 2.0, Predicate::SLE, bound),
            2 => (bound, 1.0, Predicate::NE, six),
            3 => (zero, 1.0, Predicate::ULT, bound),
            _ => (zero, 1.0, Predicate::SLT, bound),
        };
        self.assign(counter, start);
        let (mut header, tests_first) = (self.label(), self.one_in(2));
        let (mut exit, mut latch, mut inside) = (self.label(), self.label(), self.label());
        // A second way in, which DXIL forbids. Lanes have no agreed place to meet in such a cycle, so no barriers.
        if !self.module.is_dxil() && !self.has(Features::SHARED) && !tests_first && self.one_in(4) {
            let test = self.test();
            self.fork(test, &mut header, &mut latch);
        } else {
            self.jump(&mut header);
        }
        self.block = header.block;
        let phis = if self.recipe.form == Form::Ssa { self.variables.len() } else { 0 };
        for index in 0..phis {
            self.variables[index].place = self.phi(self.variables[index].ty, &[], &[]);
        }
        let (values, tested) = (self.values.len(), self.tested.len());
        if tests_first {
            let count = self.read(counter);
            let is_done = self.compare(predicate.inverse(), count, limit);
            self.fork(is_done, &mut exit, &mut inside);
        } else {
            self.jump(&mut inside);
        }
        self.arrive(inside);
        self.loops.push(Loop { counter, exit, latch });
        self.nested();
        let Loop { mut exit, mut latch, .. } = self.loops.pop().expect("it was pushed");
        self.jump(&mut latch);
        self.arrive(latch);
        let (count, step) = (self.read(counter), self.number(I32, step));
        let next = self.binary(Op::Add, count, step);
        self.assign(counter, next);
        if tests_first {
            self.jump(&mut header);
        } else {
            let goes_on = self.compare(predicate, next, limit);
            self.fork(goes_on, &mut header, &mut exit);
        }
        let sources: Vec<Block> = header.edges.iter().map(|edge| edge.from).collect();
        for index in 0..phis {
            let inputs: Vec<Value> = header.edges.iter().map(|edge| edge.places[index]).collect();
            let phi = self.body.insts(header.block)[index];
            self.body.set_edges(phi, &inputs, &sources);
        }
        self.values.truncate(values);
        self.tested.truncate(tested);
        self.arrive(exit);
    }
}
