//! Structured control flow becomes blocks. Subroutines are inlined, since only an entry point may touch a signature.

use super::Lowering;
use crate::formats::dxbc::opcode::Flow;
use crate::formats::dxbc::tokens::{File, Instruction};
use crate::ir::{Block, Op, Row, TypeId, Value};
use crate::{Error, Result};

/// Direct3D's limit on subroutines within subroutines.
const MAX_CALL_DEPTH: u32 = 32;

#[derive(Clone, Copy, PartialEq)]
enum Construct {
    Then,
    Else,
    Loop {
        header: Block,
    },
    /// `head` is the block that the switch will end, and `first_case` a position in the list of cases.
    Switch {
        head: Block,
        selector: Value,
        default: Block,
        first_case: usize,
    },
    /// An entry point or a phase has no place to return to.
    Routine {
        return_to: Option<usize>,
    },
}

/// An open construct. Its blocks are `NONE` until something jumps to them, so code that cannot run makes none.
#[derive(Clone, Copy)]
pub struct Scope {
    construct: Construct,
    /// Where the construct ends; for [`Construct::Then`], where a false condition leads.
    exit: Block,
    /// The positions of the innermost routine, and of its innermost loop, and loop or switch.
    routine: usize,
    repeated: Option<usize>,
    breakable: Option<usize>,
    call_depth: u32,
}

fn misnested() -> Error {
    Error::damaged("control flow is not properly nested")
}

impl Lowering<'_, '_> {
    fn create(&mut self, block: &mut Block) -> Block {
        if *block == Block::NONE {
            *block = self.code.add_block();
        }
        *block
    }

    /// Stores the registers, and gives up the block for the caller to end.
    fn leave_block(&mut self) -> Block {
        self.registers.store(&mut self.code);
        std::mem::replace(&mut self.code.block, Block::NONE)
    }

    fn jump(&mut self, target: &mut Block) {
        if self.code.is_reachable() {
            let (block, target) = (self.leave_block(), self.create(target));
            self.code.append_jump(block, target);
        }
    }

    /// Jumps to `target` if `condition` is `outcome`, and otherwise goes on.
    pub(super) fn branch(&mut self, condition: Value, outcome: bool, target: &mut Block) {
        let (block, next, target) = (self.leave_block(), self.code.add_block(), self.create(target));
        let (if_true, if_false) = if outcome { (target, next) } else { (next, target) };
        self.code.append_branch(block, condition, if_true, if_false);
        self.code.enter(next);
    }

    /// Goes on at `target`, if anything else leads there.
    pub(super) fn join(&mut self, mut target: Block) {
        if target != Block::NONE {
            self.jump(&mut target);
            self.code.enter(target);
            self.code.forget();
            self.registers.forget();
        }
    }

    /// Jumps to `target`; with `outcome`, only if that is the value of the instruction's condition.
    fn transfer(&mut self, it: &Instruction<'_>, outcome: Option<bool>, mut target: Block) -> Result<Block> {
        match outcome {
            Some(outcome) if self.code.is_reachable() => {
                let condition = self.condition(it)?;
                self.branch(condition, outcome, &mut target);
            }
            _ => self.jump(&mut target),
        }
        Ok(target)
    }

    fn innermost(&self) -> Scope {
        self.scopes[self.scopes.len() - 1]
    }

    fn open(&mut self, construct: Construct, exit: Block) {
        let (mut scope, position) = (Scope { construct, exit, ..self.innermost() }, Some(self.scopes.len()));
        match construct {
            Construct::Loop { .. } => (scope.repeated, scope.breakable) = (position, position),
            Construct::Switch { .. } => scope.breakable = position,
            _ => {}
        }
        self.scopes.push(scope);
    }

    fn close(&mut self) {
        if let Some(scope) = self.scopes.pop() {
            self.join(scope.exit);
        }
    }

    pub(super) fn enter_routine(&mut self, start: usize, exit: Option<Block>) -> Result<()> {
        let call_depth = self.scopes.last().map_or(0, |caller| caller.call_depth + 1);
        if call_depth > MAX_CALL_DEPTH {
            return Err(Error::damaged("subroutines call themselves, or nest past the limit of 32"));
        }
        self.scopes.push(Scope {
            construct: Construct::Routine { return_to: exit.map(|_| self.position) },
            exit: exit.unwrap_or(Block::NONE),
            routine: self.scopes.len(),
            repeated: None,
            breakable: None,
            call_depth,
        });
        self.position = start;
        Ok(())
    }

    pub(super) fn end_routine(&mut self) -> Result<()> {
        let Construct::Routine { return_to } = self.innermost().construct else { return Err(misnested()) };
        self.position = return_to.unwrap_or(self.position);
        self.close();
        Ok(())
    }

    pub(super) fn control(&mut self, flow: Flow, it: &Instruction<'_>) -> Result<()> {
        let (scope, top) = (self.innermost(), self.scopes.len() - 1);
        match (flow, scope.construct) {
            (Flow::If, _) => {
                let otherwise = self.transfer(it, Some(false), Block::NONE)?;
                self.open(Construct::Then, otherwise);
            }
            (Flow::Else, Construct::Then) => {
                let exit = self.transfer(it, None, Block::NONE)?;
                self.scopes[top] = Scope { construct: Construct::Else, exit, ..scope };
                self.join(scope.exit);
            }
            (Flow::EndIf, Construct::Then | Construct::Else) => self.close(),
            (Flow::Loop, _) => {
                let header = self.transfer(it, None, Block::NONE)?;
                self.join(header);
                self.open(Construct::Loop { header }, Block::NONE);
            }
            (Flow::EndLoop, Construct::Loop { mut header }) => {
                self.jump(&mut header);
                self.close();
            }
            (Flow::Break(is_conditional), _) => {
                self.exit(it, is_conditional, scope.breakable.ok_or_else(misnested)?)?
            }
            (Flow::Continue(is_conditional), _) => {
                let construct = scope.repeated.map(|position| self.scopes[position].construct);
                let Some(Construct::Loop { header }) = construct else { return Err(misnested()) };
                self.transfer(it, is_conditional.then_some(true), header)?;
            }
            (Flow::Return(false), Construct::Routine { .. }) => self.end_routine()?,
            (Flow::Return(is_conditional), _) => self.exit(it, is_conditional, scope.routine)?,
            (Flow::Call(_), _) if !self.code.is_reachable() => {}
            (Flow::Call(is_conditional), _) => {
                let label = self.interface.labels.get(&it.operands[usize::from(is_conditional)].words[0]);
                let start = *label.ok_or_else(|| Error::damaged("a subroutine is not defined"))?;
                let exit = if is_conditional { self.transfer(it, Some(false), Block::NONE)? } else { Block::NONE };
                self.enter_routine(start, Some(exit))?;
            }
            (Flow::Switch, _) => {
                let (mut selector, mut head) = (Value::NONE, Block::NONE);
                if self.code.is_reachable() {
                    (selector, head) = (self.read_one(&it.operands[0], TypeId::I32)?, self.leave_block());
                }
                let first_case = self.cases.len();
                self.open(Construct::Switch { head, selector, default: Block::NONE, first_case }, Block::NONE);
            }
            (Flow::Case | Flow::Default, Construct::Switch { head: Block::NONE, .. }) => {}
            (Flow::Case, Construct::Switch { .. }) if it.operands[0].file == File::Immediate => {
                let case = (self.code.int32(it.operands[0].words[0]), self.case_block());
                self.cases.push(case);
            }
            (Flow::Default, Construct::Switch { head, selector, first_case, default: Block::NONE }) => {
                self.scopes[top].construct =
                    Construct::Switch { head, selector, first_case, default: self.case_block() };
            }
            (Flow::EndSwitch, Construct::Switch { head, selector, mut default, first_case }) => {
                if head != Block::NONE {
                    if default == Block::NONE {
                        default = self.create(&mut { scope.exit });
                        self.scopes[top].exit = default;
                    }
                    self.end_switch(head, selector, default, first_case)?;
                }
                self.close();
            }
            _ => return Err(misnested()),
        }
        Ok(())
    }

    /// Leaves the scope at `position`.
    fn exit(&mut self, it: &Instruction<'_>, is_conditional: bool, position: usize) -> Result<()> {
        self.scopes[position].exit = self.transfer(it, is_conditional.then_some(true), self.scopes[position].exit)?;
        Ok(())
    }

    /// The block that a label of a switch names. Labels in a row share one.
    fn case_block(&mut self) -> Block {
        let block = self.code.block;
        let follows_label = self.cases.last().is_some_and(|&(_, last)| last == block)
            || matches!(self.innermost().construct, Construct::Switch { default, .. } if default == block);
        if self.code.is_reachable() && follows_label && self.code.insts(block).is_empty() && self.registers.is_settled()
        {
            return block;
        }
        let block = self.code.add_block();
        self.join(block);
        block
    }

    fn end_switch(&mut self, head: Block, selector: Value, default: Block, first_case: usize) -> Result<()> {
        let (arena, cases) = (self.code.arena, &mut self.cases[first_case..]);
        let operands = arena.collect([selector].into_iter().chain(cases.iter().map(|case| case.0)));
        let targets = arena.collect([default].into_iter().chain(cases.iter().map(|case| case.1)));
        cases.sort_unstable();
        if cases.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            return Err(Error::damaged("a switch has a case twice"));
        }
        self.cases.truncate(first_case);
        let targets = self.code.add_targets(&targets);
        self.code.append(head, Row::new(Op::Switch, TypeId::VOID).with(targets), &operands);
        Ok(())
    }
}
