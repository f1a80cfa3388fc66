//! What makes a module acceptable as DXIL: its description, its rules, and the upkeep of what repeats its code.
//!
//! After the passes, [`sweep()`] drops what is unused and gives a [`Survey`], from which a [`Summary`] is updated.

mod description;
mod flags;
mod hazards;
mod needs;
mod record;
mod resources;
pub mod rules;
mod runtime_data;
mod summary;
mod survey;
mod sweep;
mod usage;

pub use description::{Description, Element, Entry, Semantic, Side, Stage, Version, set_flags};
pub(crate) use description::{property, vertices_of};
pub use flags::ShaderFlags;
pub use hazards::{newer_model, newer_version, pinned};
pub use resources::{Properties, Resource, ResourceClass, Resources, Shape};
pub use summary::Summary;
pub use survey::Survey;
pub use sweep::{drop_unused_cast_declarations, sweep};

/// The address space of groupshared memory.
pub const GROUPSHARED: u32 = 3;
