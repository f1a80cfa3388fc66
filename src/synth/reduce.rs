//! Shrinks a module that shows a fault to a small one that still does. It uses none of the passes, since they are
//! what is being tested.

use crate::analysis::{Cfg, verify};
use crate::ir::{Block, Body, Editor, Module, Op, PostOrder, TypeId, Value};
use crate::semantics::from_f64;

/// Ways to make an instruction simpler.
#[derive(Clone, Copy)]
enum Cut {
    /// Drop an effect, or put a constant in place of a value.
    Drop,
    /// Put this operand in its place, or always take this edge.
    Keep(usize),
    /// Join a jump's block with the one that it leads to.
    Join,
}

/// The smallest module found, by cutting `module`, for which `fails` still holds.
pub fn reduce<'a>(module: &Module<'a>, fails: impl Fn(&Module<'a>) -> bool) -> Module<'a> {
    let mut smallest = module.clone();
    loop {
        let size = |module: &Module<'_>| module.bodies.iter().map(Body::inst_count).sum::<usize>();
        let before = size(&smallest);
        for index in 0..smallest.bodies.len() {
            for cut in [Cut::Keep(0), Cut::Keep(1), Cut::Drop, Cut::Keep(2), Cut::Join] {
                // Effects and branches go first: much else goes with them.
                let body = &smallest.bodies[index];
                let mut insts: Vec<Value> = body.all_insts().rev().collect();
                insts.sort_by_key(|&inst| body.ty(inst) != TypeId::VOID);
                for inst in insts {
                    if smallest.bodies[index].op(inst).is_gone() {
                        continue;
                    }
                    let mut body = smallest.bodies[index].clone();
                    if cut.apply(&mut body.edit(), inst).is_some() {
                        tidy(&mut body);
                        std::mem::swap(&mut smallest.bodies[index], &mut body);
                        if verify(&smallest).is_err() || !fails(&smallest) {
                            smallest.bodies[index] = body;
                        }
                    }
                }
            }
        }
        if size(&smallest) == before {
            return smallest;
        }
    }
}

impl Cut {
    fn apply(self, body: &mut Editor<'_, '_>, inst: Value) -> Option<()> {
        let (op, ty) = (body.op(inst), body.ty(inst));
        match self {
            Self::Keep(edge) if op.is_terminator() => {
                let target = *body.targets(inst).get(edge).filter(|_| !body.operands(inst).is_empty())?;
                body.make_jump(inst, target);
            }
            Self::Keep(index) => {
                let operand = *body.operands(inst).get(index).filter(|&&operand| body.ty(operand) == ty)?;
                body.replace(inst, operand);
            }
            Self::Join if op == Op::Br => {
                let (block, &[next]) = (body.parent_blocks()[inst], body.targets(inst)) else { return None };
                (Cfg::of(body).predecessors(next) == [block] && body.phis(next).is_empty()).then_some(())?;
                let moved = body.take_insts(next);
                body.insts_mut(block).pop();
                body.insts_mut(block).extend(moved);
                body.insts_mut(next).push(inst);
                for phi in body.rows_of(Op::Phi).collect::<Vec<_>>() {
                    body.targets_mut(phi).iter_mut().filter(|from| **from == next).for_each(|from| *from = block);
                }
            }
            Self::Drop if ty == TypeId::VOID && !op.is_terminator() => body.remove(inst),
            Self::Drop => {
                let one =
                    body.scalar(ty, if ty.is_float() { from_f64(ty.scalar()?, 1.0) } else { ty.scalar().map(|_| 1)? });
                body.replace(inst, one);
            }
            Self::Join => return None,
        }
        Some(())
    }
}

/// Drops the blocks that are not reached, the phi inputs of edges that are gone, and the values that nothing needs.
fn tidy(body: &mut Body<'_>) {
    let cfg = Cfg::of(body);
    for &block in cfg.order() {
        for phi in body.phis(block).to_vec() {
            let edges: Vec<Block> =
                cfg.predecessors(block).iter().copied().filter(|&it| cfg.is_reachable(it)).collect();
            let input = |edge: &Block| body.incoming(phi).find(|(from, _)| from == edge).map(|(_, value)| value);
            let values: Vec<Value> = edges.iter().filter_map(input).collect();
            body.set_edges(phi, &values, &edges);
        }
    }
    body.reorder_blocks(cfg.order());
    let mut needed = PostOrder::new(body.arena, body.count());
    let has_effect = |&inst: &Value| body.ty(inst) == TypeId::VOID;
    body.all_insts().filter(has_effect).for_each(|inst| needed.visit(inst, |it, n| body.operands(it).get(n).copied()));
    let unused: Vec<_> = body.all_insts().filter(|&inst| !needed.has_reached(inst)).collect();
    let mut editor = body.edit();
    unused.into_iter().for_each(|inst| editor.remove(inst));
}
