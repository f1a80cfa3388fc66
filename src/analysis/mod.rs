//! Facts about the IR, computed on demand. None of them changes it.

mod cfg;
mod dominators;
mod effects;
mod fold;
mod induction;
mod loops;
mod platform;
pub mod pointee;
mod range;
mod ranges;
mod target;
mod uses;
mod verify;

pub use cfg::Cfg;
pub use dominators::Dominators;
pub use effects::{Effects, Memory, is_plain_access, underlying_object};
pub use fold::is_power_of_two;
pub use induction::{Induction, Iteration, TripCount};
pub use loops::{Escapes, LoopId, Loops};
pub use platform::Platform;
pub use range::Range;
pub use ranges::{Place, Ranges, Survey, offset_form, step_of};
pub use target::{Target, has_plain_floats};
pub use uses::{Use, Uses};
pub use verify::{Verified, faulty_instruction, verify, verify_body, verify_with};

/// What all of `items` are, if they are known and agree.
fn common<T: Copy + PartialEq>(mut items: impl Iterator<Item = Option<T>>) -> Option<T> {
    let first = items.next()??;
    items.all(|item| item == Some(first)).then_some(first)
}
