//! What a program must compute, straight from its syntax tree.

use std::array;
use std::ops::ControlFlow;

use super::program::{ALL_VARIABLES, Condition, Expression, Jump, LoopKind, Statement};
use super::{SCRATCH_WORDS, VARIABLES, WORDS_PER_THREAD};
use crate::execute::initial_buffers;

/// What the initial buffers hold after the program, which has no wave operation.
pub fn buffers(program: &[Statement]) -> Vec<u32> {
    let mut buffers = initial_buffers();
    for words in buffers.chunks_mut(WORDS_PER_THREAD as usize) {
        let (scratch, state) = words.split_at_mut(SCRATCH_WORDS as usize);
        let mut thread = Thread { variables: array::from_fn(|index| state[index]), scratch };
        if thread.run(program).is_continue() {
            state[..VARIABLES as usize].copy_from_slice(&thread.variables[..VARIABLES as usize]);
        }
    }
    buffers
}

struct Thread<'a> {
    variables: [u32; ALL_VARIABLES as usize],
    scratch: &'a mut [u32],
}

impl Thread<'_> {
    fn get(&self, variable: u32) -> u32 {
        self.variables[variable as usize]
    }

    fn evaluate(&self, expression: &Expression) -> u32 {
        match *expression {
            Expression::Add(a, constant) => self.get(a).wrapping_add(constant),
            Expression::MultiplyAdd(a, constant) => self.get(a).wrapping_mul(constant).wrapping_add(1),
            Expression::ShiftXor(a, shift, b) => (self.get(a) >> shift) ^ self.get(b),
            Expression::Load(a) => self.scratch[(self.get(a) % SCRATCH_WORDS) as usize],
            Expression::WaveSum(_) => unreachable!("threads are interpreted one by one"),
        }
    }

    fn holds(&self, condition: &Condition) -> bool {
        match *condition {
            Condition::Bit(a, mask) => self.get(a) & mask != 0,
            Condition::Equals(a, constant) => self.get(a) & 3 == constant,
            Condition::Less(a, b) => self.get(a) & 7 < self.get(b) & 7,
        }
    }

    fn run(&mut self, block: &[Statement]) -> ControlFlow<Jump> {
        for statement in block {
            match statement {
                Statement::Add(a, value) => {
                    self.variables[*a as usize] = self.get(*a).wrapping_add(self.evaluate(value))
                }
                Statement::Store(a, value) => {
                    self.scratch[(self.get(*a) % SCRATCH_WORDS) as usize] = self.evaluate(value)
                }
                Statement::If(condition, then, otherwise) => {
                    self.run(if self.holds(condition) { then } else { otherwise })?
                }
                Statement::Loop { kind, counter, limit, body } => {
                    for trip in 0..=self.get(*limit) & 3 {
                        self.variables[*counter as usize] = trip + u32::from(*kind != LoopKind::For);
                        match self.run(body) {
                            ControlFlow::Break(Jump::Break) => break,
                            ControlFlow::Break(Jump::Return) => return ControlFlow::Break(Jump::Return),
                            _ => {}
                        }
                    }
                }
                Statement::Switch(a, cases) => {
                    let labelled = |label| cases.iter().find(|case| case.labels.contains(&label));
                    let case = labelled(Some(self.get(*a) & 3)).or(labelled(None));
                    match case.map(|case| self.run(&case.body)) {
                        None | Some(ControlFlow::Break(Jump::Break)) => {}
                        Some(flow) => flow?,
                    }
                }
                Statement::Jump(jump) => return ControlFlow::Break(*jump),
            }
        }
        ControlFlow::Continue(())
    }
}
