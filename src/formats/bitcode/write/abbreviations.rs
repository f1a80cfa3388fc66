//! The abbreviations that DXC writes with, and the few that modern bitcode adds.

use crate::formats::bitcode::codes::{block, constant, inst, metadata, strings, symbol, ty};
use crate::formats::bitstream::Abbreviation;
use crate::formats::bitstream::Encoding::{self, Array, Blob, Char6, Fixed, Index, Vbr};

const fn code(code: u32) -> Encoding {
    Encoding::Literal(code as u64)
}

/// Defines the abbreviations of one kind of block, and a list of them.
macro_rules! abbreviations {
    ($($list:ident { $($id:literal $name:ident = $encodings:expr;)* })*) => {$(
        $(pub const $name: Abbreviation = Abbreviation { id: $id, encodings: &$encodings };)*
        pub const $list: &[Abbreviation] = &[$($name),*];
    )*};
}

abbreviations! {
    OF_SYMBOLS {
        4 SYMBOL_8 = [Fixed(3), Vbr(8), Array, Fixed(8)];
        5 SYMBOL_7 = [code(symbol::VALUE), Vbr(8), Array, Fixed(7)];
        6 SYMBOL_6 = [code(symbol::VALUE), Vbr(8), Array, Char6];
        7 BLOCK_SYMBOL_6 = [code(symbol::BLOCK), Vbr(8), Array, Char6];
    }
    OF_CONSTANTS {
        4 SET_TYPE = [code(constant::SET_TYPE), Index];
        5 INTEGER = [code(constant::INTEGER), Vbr(8)];
        6 CONSTANT_CAST = [code(constant::CAST), Fixed(4), Index, Vbr(8)];
        7 NULL = [code(constant::NULL)];
    }
    OF_FUNCTIONS {
        4 LOAD = [code(inst::LOAD), Vbr(6), Index, Vbr(4), Fixed(1)];
        5 BINARY = [code(inst::BINARY), Vbr(6), Vbr(6), Fixed(4)];
        6 FLAGGED_BINARY = [code(inst::BINARY), Vbr(6), Vbr(6), Fixed(4), Fixed(7)];
        7 CAST = [code(inst::CAST), Vbr(6), Index, Fixed(4)];
        8 RET_VOID = [code(inst::RET)];
        9 RET_VALUE = [code(inst::RET), Vbr(6)];
        10 UNREACHABLE = [code(inst::UNREACHABLE)];
        11 GEP = [code(inst::GEP), Fixed(1), Index, Array, Vbr(6)];
    }
    OF_MODERN_FUNCTIONS {
        12 FLAGGED_GEP = [code(inst::GEP), Fixed(3), Index, Array, Vbr(6)];
        13 STORE = [code(inst::STORE), Vbr(6), Vbr(6), Vbr(4), Fixed(1)];
    }
    OF_STRINGS {
        4 STRINGS = [code(strings::BLOB), Blob];
    }
    OF_MODERN_METADATA {
        6 METADATA_STRINGS = [code(metadata::STRINGS), Vbr(6), Vbr(6), Blob];
    }
    OF_TYPES {
        4 POINTER = [code(ty::POINTER), Index, Encoding::Literal(0)];
        5 FUNCTION = [code(ty::FUNCTION), Fixed(1), Array, Index];
        6 STRUCT = [code(ty::STRUCT), Fixed(1), Array, Index];
        7 STRUCT_NAME_6 = [code(ty::NAME), Array, Char6];
        8 NAMED_STRUCT = [code(ty::NAMED_STRUCT), Fixed(1), Array, Index];
        9 ARRAY = [code(ty::ARRAY), Vbr(8), Index];
    }
    OF_METADATA {
        4 METADATA_STRING = [code(metadata::STRING), Array, Fixed(8)];
        5 METADATA_NAME = [code(metadata::NAME), Array, Fixed(8)];
    }
}

/// What goes in the block-info block: the abbreviations of the blocks that come more than once.
pub const SHARED: &[(u32, &[Abbreviation])] =
    &[(block::SYMBOLS, OF_SYMBOLS), (block::CONSTANTS, OF_CONSTANTS), (block::FUNCTION, OF_FUNCTIONS)];

/// The same for modern bitcode.
pub const MODERN_SHARED: &[(u32, &[Abbreviation])] =
    &[SHARED[0], SHARED[1], SHARED[2], (block::FUNCTION, OF_MODERN_FUNCTIONS)];
