//! What makes a module acceptable as DXIL: its description, its rules, and the upkeep of what repeats its code.
//!
//! After the passes, [`remove_unused`] drops unused declarations and gives a [`Survey`] of what the code uses. From
//! that the [`Summary`] is updated, which is all that the container repeats of the code. Last, [`validate`] checks the
//! module and the summary, as Microsoft's validator would before it signs.

pub mod constant_buffers;
mod description;
mod flags;
mod hazards;
mod record;
mod requirements;
mod resources;
pub mod rules;
mod runtime_data;
mod summary;
mod survey;
mod unused;
mod usage;

pub use description::{Description, Element, Entry, Semantic, SignatureKind, Stage, Version, set_flags};
pub(crate) use description::{property, vertices_of};
pub use flags::ShaderFlags;
pub use hazards::{has_placeholders, newer_model, newer_version};
pub use resources::{Properties, Resource, ResourceClass, ResourceShape, Resources};
pub use rules::validate;
pub use summary::Summary;
pub use survey::Survey;
pub use unused::{drop_unused_cast_declarations, remove_unused};

/// The address space of groupshared memory.
pub const GROUPSHARED: u32 = 3;
