//! What makes a module acceptable as DXIL: its description, its rules, and the upkeep of what repeats its code.

mod description;
mod flags;
mod resources;

pub use description::{Description, Element, Entry, Semantic, Side, Stage, Version, set_flags};
pub use flags::ShaderFlags;
pub use resources::{Properties, Resource, ResourceClass, Resources, Shape};

/// The address space of groupshared memory.
pub const GROUPSHARED: u32 = 3;
