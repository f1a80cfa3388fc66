//! The syntax tree of a program, and how a random one is drawn.

use fastrand::Rng;

use super::VARIABLES;

/// The first `VARIABLES` are the program's state. The later ones count the trips of its loops, one for each depth.
pub type Variable = u32;

const MAX_DEPTH: u32 = 4;
/// How many variables there can be, with the counters.
pub const ALL_VARIABLES: u32 = VARIABLES + MAX_DEPTH;

pub enum Expression {
    /// `a + constant`
    Add(Variable, u32),
    /// `a * constant + 1`
    MultiplyAdd(Variable, u32),
    /// `(a >> constant) ^ b`
    ShiftXor(Variable, u32, Variable),
    /// The thread's word `a & 31`.
    Load(Variable),
    WaveSum(Variable),
}

pub enum Condition {
    /// `a & mask`
    Bit(Variable, u32),
    /// `(a & 3) == constant`
    Equals(Variable, u32),
    /// `(a & 7) < (b & 7)`
    Less(Variable, Variable),
}

#[derive(Clone, Copy, PartialEq)]
pub enum LoopKind {
    /// Tests first, and counts last.
    For,
    /// Tests, then counts.
    While,
    /// Counts first, and tests last.
    Do,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Jump {
    Break,
    Continue,
    Return,
}

pub struct Case {
    /// `None` is `default`.
    pub labels: Vec<Option<u32>>,
    /// It ends in a jump: HLSL has no fall-through.
    pub body: Vec<Statement>,
}

pub enum Statement {
    /// `a += value`
    Add(Variable, Expression),
    /// Stores to the thread's word `a & 31`.
    Store(Variable, Expression),
    If(Condition, Vec<Statement>, Vec<Statement>),
    /// Makes `(limit & 3) + 1` trips, with `limit` as it was before the loop.
    Loop {
        kind: LoopKind,
        counter: Variable,
        limit: Variable,
        body: Vec<Statement>,
    },
    /// `switch (a & 3)`
    Switch(Variable, Vec<Case>),
    Jump(Jump),
}

pub fn random(seed: u64, waves: bool, returns: u32) -> Vec<Statement> {
    let mut random = Rng::with_seed(seed);
    let budget = random.u32(6..40);
    let mut generator = Generator { random, waves, returns, budget };
    let count = generator.random.u32(2..=4);
    (0..count).map(|_| generator.statement(Scope::default())).collect()
}

/// What encloses a statement.
#[derive(Clone, Copy, Default)]
struct Scope {
    depth: u32,
    loops: u32,
    can_break: bool,
}

struct Generator {
    random: Rng,
    waves: bool,
    /// The percentage of jumps that return.
    returns: u32,
    /// How many more statements may be compound.
    budget: u32,
}

impl Generator {
    fn variable(&mut self, scope: Scope) -> Variable {
        self.random.u32(..VARIABLES + scope.loops)
    }

    fn expression(&mut self, scope: Scope) -> Expression {
        let a = self.variable(scope);
        match self.random.u32(..4 + u32::from(self.waves)) {
            0 => Expression::Add(a, self.random.u32(1..100)),
            1 => Expression::MultiplyAdd(a, self.random.u32(1..50) * 2 + 1),
            2 => Expression::ShiftXor(a, self.random.u32(1..8), self.variable(scope)),
            3 => Expression::Load(a),
            _ => Expression::WaveSum(a),
        }
    }

    fn condition(&mut self, scope: Scope) -> Condition {
        let a = self.variable(scope);
        match self.random.u32(..3) {
            0 => Condition::Bit(a, 1 << self.random.u32(..5)),
            1 => Condition::Equals(a, self.random.u32(..4)),
            _ => Condition::Less(a, self.variable(scope)),
        }
    }

    /// A statement that leaves its block, unless the kind that is drawn cannot stand here.
    fn jump(&mut self, scope: Scope) -> Option<Statement> {
        let jump = if self.random.u32(..100) < self.returns {
            Jump::Return
        } else if scope.loops > 0 && self.random.bool() {
            Jump::Continue
        } else {
            scope.can_break.then_some(Jump::Break)?
        };
        Some(Statement::Jump(jump))
    }

    fn block(&mut self, scope: Scope, least: u32) -> Vec<Statement> {
        let scope = Scope { depth: scope.depth + 1, ..scope };
        (0..self.random.u32(least..=3)).map(|_| self.statement(scope)).collect()
    }

    fn simple(&mut self, scope: Scope) -> Statement {
        match self.random.u32(..4) {
            0 => Statement::Store(self.variable(scope), self.expression(scope)),
            _ => Statement::Add(self.random.u32(..VARIABLES), self.expression(scope)),
        }
    }

    fn statement(&mut self, scope: Scope) -> Statement {
        if self.budget == 0 || self.random.u32(..10) < 2 + scope.depth {
            return self.simple(scope);
        }
        self.budget -= 1;
        let choice = if scope.depth == MAX_DEPTH { 0 } else { self.random.u32(u32::from(!scope.can_break) * 2..11) };
        match choice {
            0..=2 => {
                let mut then = if self.random.bool() { vec![self.simple(scope)] } else { Vec::new() };
                then.extend(self.jump(scope));
                Statement::If(self.condition(scope), then, Vec::new())
            }
            3..=5 => {
                let mut then = self.block(scope, 1);
                if self.random.u32(..8) == 0 {
                    then.extend(self.jump(scope));
                }
                let otherwise = if self.random.bool() { self.block(scope, 1) } else { Vec::new() };
                Statement::If(self.condition(scope), then, otherwise)
            }
            6..=9 => Statement::Loop {
                kind: [LoopKind::For, LoopKind::While, LoopKind::Do][self.random.usize(..3)],
                counter: VARIABLES + scope.loops,
                limit: self.variable(scope),
                body: self.block(Scope { loops: scope.loops + 1, can_break: true, ..scope }, 1),
            },
            _ => self.switch(scope),
        }
    }

    fn switch(&mut self, scope: Scope) -> Statement {
        let labels: &[&[Option<u32>]] = match self.random.u32(..6) {
            0 => &[&[Some(0)], &[Some(1)]],
            1 => &[&[Some(0), Some(2)], &[Some(1)], &[None]],
            2 => &[&[Some(0)], &[Some(1)], &[Some(3)]],
            _ => &[&[Some(0)], &[Some(1)], &[None]],
        };
        let scope = Scope { can_break: true, ..scope };
        let selector = self.variable(scope);
        let case = |labels: &&[Option<u32>]| {
            let mut body = self.block(scope, 0);
            // The first case always breaks, so that the code after the switch can be reached.
            let leaves = labels[0] != Some(0) && self.random.u32(..5) == 0;
            body.push(self.jump(scope).filter(|_| leaves).unwrap_or(Statement::Jump(Jump::Break)));
            Case { labels: labels.to_vec(), body }
        };
        Statement::Switch(selector, labels.iter().map(case).collect())
    }
}
