//! The passes. `list` names them, `steps` says what each runs and when, and `pipeline` runs them.

mod bitcast_types;
mod changes;
mod cleanup;
mod correlated;
mod dce;
mod emit_intrinsics;
mod function;
mod integers;
mod legalize;
mod list;
mod loop_deletion;
mod pipeline;
mod placement;
mod retype;
mod simplify;
mod simplify_pointer_bitcast;
mod simplifycfg;
mod sroa;
mod ssa;
mod steps;
mod tables;
mod unroll;

pub use list::Pass;
pub use pipeline::{Settings, StepTime, run, run_edited, run_watched};
