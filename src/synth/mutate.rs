//! Plants the faults that an optimizer might commit, to measure how many the interpreter catches.

use fastrand::Rng;

use crate::analysis::{Cfg, Dominators, Uses, verify_body};
use crate::ir::{Block, Body, DxOp, Effect, Module, Op, Predicate, Value};

/// A kind of fault. Some that are planted change nothing, as when `<` becomes `<=` on values that are never equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mutation {
    /// An operation becomes a similar one.
    Operation,
    /// The operands of an operation that does not commute change places.
    Order,
    /// A constant operand changes.
    Constant,
    /// A comparison is inverted.
    Predicate,
    /// The targets of a branch, or the arms of a select, change places.
    Choice,
    /// A phi takes the value of another edge.
    Phi,
    /// A result is replaced by an earlier value of its type.
    Value,
    /// A store, or another effect, is dropped.
    Effect,
    /// A wave operation or a derivative moves to the one other block that uses it.
    Convergence,
}

impl Mutation {
    /// Every kind.
    pub const ALL: &[Self] = &[
        Self::Operation,
        Self::Order,
        Self::Constant,
        Self::Predicate,
        Self::Choice,
        Self::Phi,
        Self::Value,
        Self::Effect,
        Self::Convergence,
    ];

    /// A copy of `module` with this fault at a random place that has one, and the function and instruction there.
    pub fn plant<'a>(self, module: &Module<'a>, random: &mut Rng) -> Option<(Module<'a>, String)> {
        let mut mutant = module.clone();
        let index = random.choice(0..module.bodies.len())?;
        let body = &mut mutant.bodies[index];
        let (uses, parents) = (Uses::of_some(body, |_| true), body.parent_blocks());
        let mut places: Vec<(usize, Value)> = body.all_insts().enumerate().collect();
        random.shuffle(&mut places);
        let (position, _) = places.into_iter().find(|&(_, inst)| {
            let planted = match self {
                Self::Convergence => {
                    let mut blocks = uses[inst].iter().map(|it| parents[it.user]);
                    let only = blocks.next().filter(|&first| blocks.all(|other| other == first));
                    only.and_then(|to| sink(body, inst, parents[inst], to))
                }
                _ => self.apply(body, inst, parents[inst], random),
            };
            planted.is_some()
        })?;
        verify_body(module, body).ok()?;
        let function = module.globals[body.function].name.escape_ascii();
        Some((mutant, format!("@{function}, instruction {position}")))
    }

    fn apply(self, body: &mut Body<'_>, inst: Value, block: Block, random: &mut Rng) -> Option<()> {
        let (mut row, operands) = (body.row(inst), body.operands(inst).to_vec());
        let differ = |first: usize, second: usize| operands[first] != operands[second];
        match (self, row.op) {
            (Self::Operation, Op::Dx) => row = row.with(partner(&DX_PARTNERS, body.dx_op(inst)?)?),
            (Self::Operation, op) => row.op = partner(&PARTNERS, op)?,
            (Self::Order, op) if op.is_binary() && !op.is_commutative() && differ(0, 1) => {
                body.operands_mut(inst).swap(0, 1);
            }
            (Self::Constant, op) if op.is_binary() || matches!(op, Op::Select | Op::Phi | Op::Store) => {
                let at = random.usize(..operands.len());
                let (ty, bits) = (body.ty(operands[at]), body.bits(operands[at])?);
                let top_of_fraction = ty.scalar()?.sign_bit() >> 9;
                body.operands_mut(inst)[at] =
                    body.scalar(ty, bits ^ if ty.is_float() { top_of_fraction << 1 } else { 1 });
            }
            (Self::Predicate, Op::ICmp | Op::FCmp) => row = row.with(Predicate::inverse(row.predicate())),
            (Self::Choice, Op::Br) if operands.len() == 1 => body.targets_mut(inst).swap(0, 1),
            (Self::Choice, Op::Select) if differ(1, 2) => body.operands_mut(inst).swap(1, 2),
            (Self::Phi, Op::Phi) => {
                let [from, to] = [(); 2].map(|()| random.usize(..operands.len()));
                let dominators = Dominators::of(body, &Cfg::of(body));
                let home = body.parent_blocks()[operands[from]].some();
                let is_available = home.is_none_or(|home| dominators.dominates(home, body.targets(inst)[to]));
                (is_available && differ(from, to) && !body.is_undefined(operands[to])).then_some(())?;
                body.operands_mut(inst)[to] = operands[from];
            }
            (Self::Value, op) if op != Op::Phi && row.ty.scalar().is_some() => {
                let earlier = body.insts(block).iter().copied().take_while(|&other| other != inst);
                let other = earlier.filter(|&other| body.ty(other) == row.ty).last()?;
                body.edit().replace(inst, other);
                return Some(());
            }
            (Self::Effect, Op::Store | Op::Dx) if row.ty == crate::ir::TypeId::VOID => {
                body.edit().remove(inst);
                return Some(());
            }
            _ => return None,
        }
        body.set_row(inst, row);
        Some(())
    }
}

/// Moves a convergent operation to the start of `to`.
fn sink(body: &mut Body<'_>, inst: Value, from: Block, to: Block) -> Option<()> {
    (from != to && matches!(body.dx_op(inst)?.effect(), Effect::Wave | Effect::Gradient)).then_some(())?;
    body.insts_mut(from).retain(|&other| other != inst);
    let start = body.phis(to).len();
    body.insts_mut(to).insert(start, inst);
    Some(())
}

const PARTNERS: [[Op; 2]; 8] = [
    [Op::Add, Op::Sub],
    [Op::Mul, Op::Add],
    [Op::And, Op::Or],
    [Op::Xor, Op::And],
    [Op::Shl, Op::LShr],
    [Op::UDiv, Op::URem],
    [Op::FAdd, Op::FSub],
    [Op::FMul, Op::FDiv],
];

const DX_PARTNERS: [[DxOp; 2]; 7] = [
    [DxOp::FMAX, DxOp::FMIN],
    [DxOp::IMAX, DxOp::IMIN],
    [DxOp::UMAX, DxOp::UMIN],
    [DxOp::SIN, DxOp::COS],
    [DxOp::EXP, DxOp::LOG],
    [DxOp::SQRT, DxOp::RSQRT],
    [DxOp::DERIV_COARSE_X, DxOp::DERIV_COARSE_Y],
];

fn partner<T: Copy + PartialEq>(pairs: &[[T; 2]], of: T) -> Option<T> {
    pairs.iter().find(|pair| pair.contains(&of)).map(|pair| pair[usize::from(pair[0] == of)])
}
