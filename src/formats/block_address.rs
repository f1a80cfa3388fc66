//! The address of a block that a pass has deleted.

use crate::ir::{Flags, Module, Op, Row};

/// Makes each such address `inttoptr (i32 1)`, as LLVM does: it is still not null, and nothing can jump to it.
pub fn replace_dangling(module: &mut Module<'_>) {
    for body in &mut module.bodies {
        let dangling = body.rows_of(Op::BlockAddress).filter(|&address| body.targets(address)[0].some().is_none());
        for address in body.arena.collect(dangling) {
            let (one, ty) = (body.int32(1), body.ty(address));
            body.rewrite(address, Row::new(Op::IntToPtr, ty).flagged(Flags::CONSTANT), &[one]);
        }
    }
}
