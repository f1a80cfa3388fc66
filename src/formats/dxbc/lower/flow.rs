//! Structured control flow becomes blocks. Subroutines are inlined, since only an entry point may touch a signature.
//!
//! Vulkan drivers get the blocks through a structurizer, which has to find the constructs again, and often fails on a
//! jump that leaves several at once. So a loop has one way in, one latch and one exit, and a jump that goes further
//! leaves one construct at a time: it sets a flag and goes to the end of the first, where the flag sends it on.

use super::Lowering;
use super::varyings::shadow_rows;
use crate::formats::dxbc::opcode::Flow;
use crate::formats::dxbc::tokens::Instruction;
use crate::ir::{Block, DxOp, Op, Predicate, Row, TypeId, Value};
use crate::{Error, Result};

/// Direct3D's limit on subroutines within subroutines.
const MAX_CALL_DEPTH: u32 = 32;

#[derive(Clone, Copy, PartialEq)]
enum Construct {
    /// `otherwise` is where a false condition leads.
    Then {
        otherwise: Block,
    },
    Else,
    /// `latch` is where `continue` leads.
    Loop {
        header: Block,
        latch: Block,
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
    /// Where the construct ends.
    exit: Block,
    /// The positions of the innermost routine, and of its innermost loop, and loop or switch.
    routine: usize,
    repeated: Option<usize>,
    breakable: Option<usize>,
    call_depth: u32,
    /// For `continue` and for `return`: whether one comes to the end of this construct on its way further out.
    is_passed_by: [bool; 2],
}

/// The first two are also the components of the register that holds their flags.
#[derive(Clone, Copy, PartialEq)]
enum Jump {
    Continue,
    Return,
    Break,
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
        let (mut scope, position) =
            (Scope { construct, exit, is_passed_by: [false; 2], ..self.innermost() }, Some(self.scopes.len()));
        match construct {
            Construct::Loop { .. } => (scope.repeated, scope.breakable) = (position, position),
            Construct::Switch { .. } => scope.breakable = position,
            _ => {}
        }
        self.scopes.push(scope);
    }

    fn close(&mut self) -> Result<()> {
        let Some(scope) = self.scopes.pop() else { return Ok(()) };
        self.join(scope.exit);
        // Both flags are cleared before either jump goes on, so that no loop has to carry one.
        let register = self.flag_register();
        let passing = [Jump::Continue, Jump::Return].map(|jump| {
            scope.is_passed_by[jump as usize].then(|| {
                let flag = self.registers.read(&mut self.code, register, jump as usize, TypeId::I32);
                self.set_flag(jump, false);
                (jump, flag)
            })
        });
        for (jump, flag) in passing.into_iter().flatten() {
            let is_set = self.code.compare_with(Predicate::NE, flag, 0);
            self.leave(Some(is_set), jump)?;
        }
        Ok(())
    }

    fn flag_register(&self) -> u32 {
        self.interface.temporaries + shadow_rows(self.interface)
    }

    fn set_flag(&mut self, jump: Jump, is_set: bool) {
        let register = self.flag_register();
        if !std::mem::replace(&mut self.uses_flag[jump as usize], true) {
            let arguments = [self.code.int32(4 * register + jump as u32), self.code.int32(0)];
            self.code.emit_first(Row::dx(DxOp::TEMP_REG_STORE, TypeId::VOID), &arguments);
        }
        let value = self.code.int32(is_set.into());
        self.registers.write(register, jump as usize, value, TypeId::I32);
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
            is_passed_by: [false; 2],
        });
        self.position = start;
        Ok(())
    }

    pub(super) fn end_routine(&mut self) -> Result<()> {
        let Construct::Routine { return_to } = self.innermost().construct else { return Err(misnested()) };
        self.position = return_to.unwrap_or(self.position);
        self.close()
    }

    pub(super) fn control(&mut self, flow: Flow, it: &Instruction<'_>) -> Result<()> {
        let (scope, top) = (self.innermost(), self.scopes.len() - 1);
        match (flow, scope.construct) {
            (Flow::If, _) => {
                let otherwise = self.transfer(it, Some(false), Block::NONE)?;
                self.open(Construct::Then { otherwise }, Block::NONE);
            }
            (Flow::EndIf, Construct::Then { otherwise }) if scope.exit == Block::NONE => {
                self.scopes[top].exit = otherwise;
                self.close()?;
            }
            (Flow::Else | Flow::EndIf, Construct::Then { otherwise }) => {
                let exit = self.transfer(it, None, scope.exit)?;
                self.scopes[top] = Scope { construct: Construct::Else, exit, ..scope };
                self.join(otherwise);
                if flow == Flow::EndIf {
                    self.close()?;
                }
            }
            (Flow::EndIf, Construct::Else) => self.close()?,
            (Flow::Loop, _) => {
                let header = self.transfer(it, None, Block::NONE)?;
                self.join(header);
                self.open(Construct::Loop { header, latch: Block::NONE }, Block::NONE);
            }
            (Flow::EndLoop, Construct::Loop { mut header, latch }) => {
                self.join(latch);
                self.jump(&mut header);
                self.close()?;
            }
            (Flow::Break(is_conditional), _) => self.leave_if(it, is_conditional, Jump::Break)?,
            (Flow::Continue(is_conditional), _) => self.leave_if(it, is_conditional, Jump::Continue)?,
            (Flow::Return(false), Construct::Routine { .. }) => self.end_routine()?,
            (Flow::Return(is_conditional), _) => self.leave_if(it, is_conditional, Jump::Return)?,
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
            (Flow::Case, Construct::Switch { .. }) => {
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
                self.close()?;
            }
            _ => return Err(misnested()),
        }
        Ok(())
    }

    fn leave_if(&mut self, it: &Instruction<'_>, is_conditional: bool, jump: Jump) -> Result<()> {
        let condition = if is_conditional && self.code.is_reachable() { Some(self.condition(it)?) } else { None };
        self.leave(condition, jump)
    }

    /// Takes `jump` as far as it goes in one step; with `condition`, only if that holds.
    fn leave(&mut self, mut condition: Option<Value>, jump: Jump) -> Result<()> {
        let (scope, top) = (self.innermost(), self.scopes.len() - 1);
        // The positions of the construct that the jump is about, and of the one that it leaves first.
        let (last, first) = match jump {
            Jump::Break => [scope.breakable.ok_or_else(misnested)?; 2].into(),
            Jump::Return => (scope.routine, scope.breakable.unwrap_or(scope.routine)),
            Jump::Continue => {
                // An `if` that ends in the jump is only its condition.
                let is_in_if = matches!(scope.construct, Construct::Then { .. } | Construct::Else);
                (scope.repeated.ok_or_else(misnested)?, top - usize::from(is_in_if && condition.is_none()))
            }
        };
        if !self.code.is_reachable() {
            return Ok(());
        }
        let mut after = Block::NONE;
        if first != last {
            if let Some(condition) = condition.take() {
                self.branch(condition, false, &mut after);
            }
            self.set_flag(jump, true);
            self.scopes[first].is_passed_by[jump as usize] = true;
        }
        let mut left = self.scopes[first];
        let target = match &mut left.construct {
            Construct::Loop { latch, .. } if jump == Jump::Continue => latch,
            _ => &mut left.exit,
        };
        match condition {
            Some(condition) => self.branch(condition, true, target),
            None => self.jump(target),
        }
        self.scopes[first] = left;
        self.join(after);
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
