//! The passes, their list, and the default pipeline.

mod bitcast_types;
mod cleanup;
mod correlated;
mod dce;
mod emit_intrinsics;
mod function;
mod guard;
mod list;
mod loop_deletion;
mod pipeline;
mod retype;
mod simplify;
mod simplify_pointer_bitcast;
mod simplifycfg;
mod sroa;
mod ssa;
mod tables;

pub use list::Pass;
pub use pipeline::{Settings, Sweep, run};
