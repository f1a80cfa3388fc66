//! One IR for DXIL (LLVM 3.7, typed pointers) and for modern LLVM (opaque pointers).
//!
//! A [`Module`] holds what functions share: [`Types`], globals, attributes and [`Metadata`]. Each function with code
//! has a [`Body`], whose [`Values`] table has a row for every instruction, argument *and constant* that it mentions.
//! So a body can be rewritten, through an [`Editor`], while its module is only read.

mod attributes;
mod blocks;
mod body;
mod builder;
mod columns;
mod constants;
mod derive;
mod detail;
mod dxop;
mod edit;
mod graph;
mod in_use;
mod layout;
mod math;
mod metadata;
mod module;
mod notes;
mod op;
mod parallel;
mod rows;
mod table;
mod types;
mod values;

pub use attributes::{Attribute, AttributeGroup, AttributeKind, AttributeList, Attributes, FUNCTION_SLOT};
pub use blocks::CloneMap;
pub use body::{Block, Body};
pub use builder::Builder;
pub use detail::{Access, Align, Allocation, CallInfo, Detail, DxCall, Ordering, Predicate, RmwOp, TailCall};
pub use dxop::{DxInfo, DxOp, DxRecognizer, Effect, Operand, Stages};
pub use edit::Editor;
pub use graph::PostOrder;
pub use layout::Layout;
pub use math::Math;
pub use metadata::{Attachment, Field, MdId, MdKind, Metadata, NamedMetadata, Node};
pub use module::{Comdat, Dialect, Global, GlobalId, GlobalKind, Linkage, Module, UnnamedAddr};
pub use notes::{Location, Notes};
pub use op::{Flags, Op};
pub(crate) use parallel::map_bodies;
pub(crate) use table::define_id;
pub use table::{Groups, Id, IdSet, Table};
pub use types::{Scalar, Type, TypeId, Types};
pub use values::{Revision, Row, Value, Values};

/// A name as LLVM has it: any bytes. Empty means unnamed.
pub type Name<'a> = &'a [u8];

/// How deep types and constants may nest. Readers refuse more, so code that walks them may recurse.
pub const MAX_NESTING: usize = 128;
