//! LLVM's text form, as DXC has it (LLVM 3.7) and as LLVM 15 to 22 have it.

mod dwarf;
mod parse;
mod print;
mod words;

pub use parse::read;
pub use print::write;
