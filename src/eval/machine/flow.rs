//! Takes the lanes through a function: those that are furthest behind in the schedule run next.

use super::{Frame, Machine, Outcome, Site, Stop};
use crate::eval::cell::{LANES, Lanes};
use crate::eval::code::{Method, Move, Step};
use crate::ir::{Block, Op, Value};

/// Calls nest no deeper, since each takes the host's stack.
const MAX_DEPTH: u32 = 48;

/// The lanes that wait, in groups: where in the schedule, and at which block.
struct Waiting {
    groups: [(u32, Block, Lanes); LANES],
    count: usize,
}

impl Waiting {
    fn add(&mut self, place: u32, block: Block, lanes: Lanes) {
        match self.groups[..self.count].iter_mut().find(|group| group.0 == place) {
            Some(group) => group.2.0 |= lanes.0,
            None => (self.groups[self.count], self.count) = ((place, block, lanes), self.count + 1),
        }
    }

    fn take_first(&mut self) -> Option<(Block, Lanes)> {
        let first = (0..self.count).min_by_key(|&index| self.groups[index].0)?;
        let (_, block, lanes) = self.groups[first];
        self.count -= 1;
        self.groups[first] = self.groups[self.count];
        Some((block, lanes))
    }
}

impl<'m> Machine<'m, '_> {
    /// Runs a function to its end. Each lane's result is left in its `returned`.
    pub(super) fn call(&mut self, mut frame: Frame<'m>, lanes: Lanes) -> Outcome {
        if self.depth == MAX_DEPTH {
            return Err(Stop::TooDeep);
        }
        self.depth += 1;
        let (code, body) = (frame.code, frame.code.body);
        self.spend(body.count() as u64 / 16)?;
        let mut waiting =
            Waiting { groups: [(0, Block::ENTRY, lanes); LANES], count: usize::from(lanes != Lanes::NONE) };
        while let Some((block, mut active)) = waiting.take_first() {
            self.spend(body.insts(block).len() as u64)?;
            self.reached.push(code.first_block + block.0 as usize);
            for step in code.steps(block) {
                let Step { inst, method, ref operation } = *step;
                match method {
                    Method::Kernel(kernel) if kernel(&mut frame.columns, operation).is_some() => {}
                    Method::Copy => {
                        let source = frame.columns[operation.operands[0] as usize];
                        frame.columns[operation.result as usize].take(&source, active);
                    }
                    _ => {
                        let site =
                            Site { inst, row: operation.row, operands: body.call_arguments(inst), lanes: active };
                        self.step(&mut frame, site, operation.from)?;
                        active = active.without(self.exited);
                    }
                }
            }
            while let Some((index, lanes)) = self.next_way(&frame, body.terminator(block), active)? {
                let edge = code.edge(block, index);
                // What the lanes hold that have left the function does not matter, and whole columns copy faster.
                let is_alone = lanes == active && waiting.count == 0;
                self.enter(&mut frame, code.moves(edge), if is_alone { Lanes::ALL } else { lanes });
                waiting.add(edge.place, edge.to, lanes);
                active = active.without(lanes);
            }
        }
        self.depth -= 1;
        Ok(())
    }

    /// The target that the first of `lanes` takes, and all of them that take it. `None` if none jumps.
    fn next_way(&mut self, frame: &Frame<'m>, terminator: Value, lanes: Lanes) -> Outcome<Option<(usize, Lanes)>> {
        let Some(first) = lanes.first() else { return Ok(None) };
        let body = frame.code.body;
        match (body.op(terminator), body.operands(terminator)) {
            (Op::Br, []) => Ok(Some((0, lanes))),
            (op @ (Op::Br | Op::Switch), &[selector, ref cases @ ..]) => {
                let selector = &frame.of(selector)[0];
                lanes
                    .into_iter()
                    .try_for_each(|it| self.decisive(selector.get(it), Stop::UndefinedBranch).map(drop))?;
                let bits = selector.bits[first];
                let index = match op {
                    Op::Br => usize::from(bits == 0),
                    _ => cases.iter().position(|&case| body.bits(case) == Some(bits)).map_or(0, |case| case + 1),
                };
                Ok(Some((index, lanes.filter(|lane| selector.bits[lane] == bits))))
            }
            (Op::Ret, result) => {
                for lane in lanes {
                    self.lanes[lane].returned = result.iter().flat_map(|&value| frame.all(value, lane)).collect();
                }
                Ok(None)
            }
            (Op::Unreachable, _) => Err(Stop::Unreachable),
            _ => Err(Stop::Unsupported),
        }
    }

    /// Gives phis their values, all at once.
    fn enter(&mut self, frame: &mut Frame<'m>, moves: &[Move], lanes: Lanes) {
        self.moving.clear();
        self.moving.extend(moves.iter().map(|it| frame.columns[it.input as usize]));
        moves.iter().zip(&self.moving).for_each(|(it, input)| frame.columns[it.phi as usize].take(input, lanes));
    }
}
