//! Readers and writers. They meet only in the IR.

mod attributes;
pub mod bitcode;
pub mod bitstream;
mod block_address;
pub mod container;
mod data_layout;
pub mod debug_info;
mod dialect;
pub mod dxbc;
pub mod interface_tables;
pub mod limits;
pub mod text;
pub mod wrappers;
