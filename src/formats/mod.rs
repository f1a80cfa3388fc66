//! Readers and writers. They meet only in the IR.

pub mod container;
pub mod debug_info;
