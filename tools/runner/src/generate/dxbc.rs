//! A program as DXBC, in the shapes that FXC writes. The encoding is that of `d3d11TokenizedProgramFormat.hpp`.
//!
//! It shares no code with the converter that it tests.

use super::program::{ALL_VARIABLES, Condition, Expression, Jump, LoopKind, Statement, Variable};
use super::{SCRATCH_WORDS, THREADS, VARIABLES, WORDS_PER_THREAD};
use Operand::{Literal, Read, Token, Write};

#[derive(Clone, Copy)]
enum Opcode {
    And = 1,
    Break = 2,
    BreakIf = 3,
    Case = 6,
    Continue = 7,
    ContinueIf = 8,
    Default = 10,
    Else = 18,
    EndIf = 21,
    EndLoop = 22,
    EndSwitch = 23,
    Add = 30,
    If = 31,
    Equal = 32,
    MultiplyAdd = 35,
    ShiftLeft = 41,
    Loop = 48,
    Move = 54,
    Return = 62,
    ReturnIf = 63,
    Switch = 76,
    Less = 79,
    GreaterOrEqual = 80,
    ShiftRight = 85,
    Xor = 87,
    DeclareInput = 95,
    DeclareTemps = 104,
    DeclareGlobalFlags = 106,
    DeclareThreadGroup = 155,
    DeclareStructuredUav = 158,
    LoadStructured = 167,
    StoreStructured = 168,
}

#[derive(Clone, Copy)]
enum Operand {
    /// `r#.x` as a source.
    Read(u32),
    /// `r#.x` as a destination.
    Write(u32),
    Literal(u32),
    Token(u32),
}

// Registers: the variables, the limit of each counter, then these.
const BASE: u32 = 2 * ALL_VARIABLES;
const VALUE: u32 = BASE + 1;
const ADDRESS: u32 = BASE + 2;

fn limit_of(counter: Variable) -> u32 {
    ALL_VARIABLES + counter
}

/// An unsigned container with two empty signatures and the code.
pub fn container(program: &[Statement]) -> Vec<u32> {
    const CS_5_0: u32 = 0x0005_0050;
    let tag = |name: &[u8; 4]| u32::from_le_bytes(*name);
    let code = code(program);
    let length = code.len() as u32 + 2;
    let header = [tag(b"DXBC"), 0, 0, 0, 0, 1, 84 + 4 * length, 3, 44, 60, 76];
    let parts = [tag(b"ISGN"), 8, 0, 8, tag(b"OSGN"), 8, 0, 8, tag(b"SHEX"), 4 * length, CS_5_0, length];
    [&header[..], &parts, &code].concat()
}

fn code(program: &[Statement]) -> Vec<u32> {
    let mut out = Writer::default();
    out.emit(Opcode::DeclareGlobalFlags, &[]);
    out.emit(Opcode::DeclareStructuredUav, &[Token(0x0011_e000), Token(0), Token(4)]); // u0, 4
    out.emit(Opcode::DeclareInput, &[Token(0x0002_0012)]); // vThreadID.x
    out.emit(Opcode::DeclareTemps, &[Token(ADDRESS + 1)]);
    out.emit(Opcode::DeclareThreadGroup, &[Token(THREADS), Token(1), Token(1)]);
    out.emit(Opcode::ShiftLeft, &[Write(BASE), Token(0x0002_000a), Literal(WORDS_PER_THREAD.ilog2())]); // vThreadID.x
    for variable in 0..VARIABLES {
        out.emit(Opcode::Add, &[Write(ADDRESS), Read(BASE), Literal(SCRATCH_WORDS + variable)]);
        out.load(variable);
    }
    out.block(program);
    for variable in 0..VARIABLES {
        out.emit(Opcode::Add, &[Write(ADDRESS), Read(BASE), Literal(SCRATCH_WORDS + variable)]);
        out.store(variable);
    }
    out.emit(Opcode::Return, &[]);
    out.tokens
}

#[derive(Default)]
struct Writer {
    tokens: Vec<u32>,
    /// The loops that are open, with their counters.
    loops: Vec<(LoopKind, Variable)>,
    /// Whether the innermost loop or switch is a switch.
    in_switch: bool,
}

impl Writer {
    fn emit(&mut self, opcode: Opcode, operands: &[Operand]) {
        let start = self.tokens.len();
        let controls = match opcode {
            // Test for "not zero".
            Opcode::If | Opcode::BreakIf | Opcode::ContinueIf | Opcode::ReturnIf => 1 << 18,
            // refactoringAllowed
            Opcode::DeclareGlobalFlags => 1 << 11,
            _ => 0,
        };
        self.tokens.push(opcode as u32 | controls);
        for &operand in operands {
            match operand {
                Read(register) => self.tokens.extend([0x0010_000a, register]),
                Write(register) => self.tokens.extend([0x0010_0012, register]),
                Literal(value) => self.tokens.extend([0x4001, value]),
                Token(token) => self.tokens.push(token),
            }
        }
        self.tokens[start] |= ((self.tokens.len() - start) as u32) << 24;
    }

    fn load(&mut self, register: u32) {
        let [uav, slot] = [Token(0x0011_e006), Token(0)]; // u0.xxxx
        self.emit(Opcode::LoadStructured, &[Write(register), Read(ADDRESS), Literal(0), uav, slot]);
    }

    fn store(&mut self, register: u32) {
        let [uav, slot] = [Token(0x0011_e012), Token(0)]; // u0.x
        self.emit(Opcode::StoreStructured, &[uav, slot, Read(ADDRESS), Literal(0), Read(register)]);
    }

    fn mask(&mut self, register: u32, variable: Variable, mask: u32) {
        self.emit(Opcode::And, &[Write(register), Read(variable), Literal(mask)]);
    }

    fn address(&mut self, index: Variable) {
        self.mask(ADDRESS, index, SCRATCH_WORDS - 1);
        self.emit(Opcode::Add, &[Write(ADDRESS), Read(ADDRESS), Read(BASE)]);
    }

    /// Leaves the result in `VALUE`.
    fn expression(&mut self, expression: &Expression) {
        match *expression {
            Expression::Add(a, constant) => self.emit(Opcode::Add, &[Write(VALUE), Read(a), Literal(constant)]),
            Expression::MultiplyAdd(a, constant) => {
                self.emit(Opcode::MultiplyAdd, &[Write(VALUE), Read(a), Literal(constant), Literal(1)]);
            }
            Expression::ShiftXor(a, shift, b) => {
                self.emit(Opcode::ShiftRight, &[Write(VALUE), Read(a), Literal(shift)]);
                self.emit(Opcode::Xor, &[Write(VALUE), Read(VALUE), Read(b)]);
            }
            Expression::Load(a) => {
                self.address(a);
                self.load(VALUE);
            }
            Expression::WaveSum(_) => unreachable!("DXBC has no wave operations"),
        }
    }

    /// Leaves the result in `VALUE`.
    fn condition(&mut self, condition: &Condition) {
        match *condition {
            Condition::Bit(a, mask) => self.mask(VALUE, a, mask),
            Condition::Equals(a, constant) => {
                self.mask(VALUE, a, 3);
                self.emit(Opcode::Equal, &[Write(VALUE), Read(VALUE), Literal(constant)]);
            }
            Condition::Less(a, b) => {
                self.mask(VALUE, a, 7);
                self.mask(ADDRESS, b, 7);
                self.emit(Opcode::Less, &[Write(VALUE), Read(VALUE), Read(ADDRESS)]);
            }
        }
    }

    fn count(&mut self, counter: Variable) {
        self.emit(Opcode::Add, &[Write(counter), Read(counter), Literal(1)]);
    }

    fn break_if_done(&mut self, counter: Variable) {
        self.emit(Opcode::GreaterOrEqual, &[Write(VALUE), Read(counter), Read(limit_of(counter))]);
        self.emit(Opcode::BreakIf, &[Read(VALUE)]);
    }

    /// The code that ends a trip. DXBC's `continue` goes straight to the top, so FXC repeats this before each.
    fn end_trip(&mut self) {
        match *self.loops.last().expect("a loop is open") {
            (LoopKind::For, counter) => self.count(counter),
            (LoopKind::While, _) => {}
            // In a switch, `break` would leave only that. The loop then has a test at its top as well.
            (LoopKind::Do, _) if self.in_switch => {}
            (LoopKind::Do, counter) => self.break_if_done(counter),
        }
    }

    /// The one instruction for an `if` that only jumps.
    fn conditional_jump(&self, then: &[Statement]) -> Option<Opcode> {
        match then {
            [Statement::Jump(Jump::Break)] => Some(Opcode::BreakIf),
            [Statement::Jump(Jump::Return)] => Some(Opcode::ReturnIf),
            [Statement::Jump(Jump::Continue)] if self.loops.last()?.0 == LoopKind::While => Some(Opcode::ContinueIf),
            _ => None,
        }
    }

    fn block(&mut self, block: &[Statement]) {
        block.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Add(a, value) => {
                self.expression(value);
                self.emit(Opcode::Add, &[Write(*a), Read(*a), Read(VALUE)]);
            }
            Statement::Store(a, value) => {
                self.expression(value);
                self.address(*a);
                self.store(VALUE);
            }
            Statement::If(condition, then, otherwise) => {
                self.condition(condition);
                // FXC writes both forms. The kind of condition picks one.
                let short = otherwise.is_empty() && !matches!(condition, Condition::Less(..));
                if let Some(jump) = self.conditional_jump(then).filter(|_| short) {
                    return self.emit(jump, &[Read(VALUE)]);
                }
                self.emit(Opcode::If, &[Read(VALUE)]);
                self.block(then);
                if !otherwise.is_empty() {
                    self.emit(Opcode::Else, &[]);
                    self.block(otherwise);
                }
                self.emit(Opcode::EndIf, &[]);
            }
            &Statement::Loop { kind, counter, limit, ref body } => {
                self.mask(limit_of(counter), limit, 3);
                self.count(limit_of(counter));
                self.emit(Opcode::Move, &[Write(counter), Literal(0)]);
                self.emit(Opcode::Loop, &[]);
                self.loops.push((kind, counter));
                let in_switch = std::mem::replace(&mut self.in_switch, false);
                if kind != LoopKind::Do || continues_in_switch(body, false) {
                    self.break_if_done(counter);
                }
                if kind != LoopKind::For {
                    self.count(counter);
                }
                self.block(body);
                self.end_trip();
                self.in_switch = in_switch;
                self.loops.pop();
                self.emit(Opcode::EndLoop, &[]);
            }
            Statement::Switch(a, cases) => {
                self.mask(VALUE, *a, 3);
                self.emit(Opcode::Switch, &[Read(VALUE)]);
                let in_switch = std::mem::replace(&mut self.in_switch, true);
                for case in cases {
                    for label in &case.labels {
                        match *label {
                            Some(value) => self.emit(Opcode::Case, &[Literal(value)]),
                            None => self.emit(Opcode::Default, &[]),
                        }
                    }
                    self.block(&case.body);
                }
                self.in_switch = in_switch;
                self.emit(Opcode::EndSwitch, &[]);
            }
            Statement::Jump(Jump::Break) => self.emit(Opcode::Break, &[]),
            Statement::Jump(Jump::Return) => self.emit(Opcode::Return, &[]),
            Statement::Jump(Jump::Continue) => {
                self.end_trip();
                self.emit(Opcode::Continue, &[]);
            }
        }
    }
}

/// Whether a `continue` of the loop whose body this is stands in a switch.
fn continues_in_switch(block: &[Statement], in_switch: bool) -> bool {
    block.iter().any(|statement| match statement {
        Statement::Jump(Jump::Continue) => in_switch,
        Statement::If(_, then, otherwise) => [then, otherwise].iter().any(|arm| continues_in_switch(arm, in_switch)),
        Statement::Switch(_, cases) => cases.iter().any(|case| continues_in_switch(&case.body, true)),
        _ => false,
    })
}
