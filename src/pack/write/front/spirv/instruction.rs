//! What the words of an instruction are. Unknown opcodes are guessed at, from which ids are types and which are new.

use crate::pack::template::Kind;

pub mod op {
    pub const NAME: u16 = 5;
    pub const MEMBER_NAME: u16 = 6;
    pub const STRING: u16 = 7;
    pub const IMPORT: u16 = 11;
    pub const ENTRY_POINT: u16 = 15;
    pub const CONSTANT: u16 = 43;
    pub const FUNCTION: u16 = 54;
    pub const LABEL: u16 = 248;
}

/// Ids from here on are taken for literals. It is the bound that every implementation must allow.
pub const MAX_IDS: usize = 1 << 22;

#[derive(Clone, Copy)]
pub struct Instruction<'w> {
    pub opcode: u16,
    /// The words after the first.
    pub words: &'w [u32],
    /// The index of its result among them. At one, a type comes first.
    pub result_at: Option<usize>,
}

impl Instruction<'_> {
    pub fn result(&self) -> Option<u32> {
        self.result_at.map(|at| self.words[at])
    }

    /// Whether it is a name or a decoration, of the id in its first word.
    pub fn annotation(&self) -> Option<Kind> {
        match self.opcode {
            op::NAME | op::MEMBER_NAME => Some(Kind::Name),
            71 | 72 | 332 | 5632 | 5633 => Some(Kind::Decoration),
            _ => None,
        }
    }

    /// Whether the word at `index` is an id other than the result.
    pub fn is_operand(&self, index: usize) -> bool {
        let first = self.result_at.map_or(0, |at| at + 1);
        index.checked_sub(first).map_or(Some(index) != self.result_at, |at| !is_literal(self.opcode, at))
    }
}

/// Whether an operand is a literal, by its position after any type and result.
fn is_literal(opcode: u16, at: usize) -> bool {
    match opcode {
        // Source, strings, extensions, imports, the memory model, capabilities, number types and constants.
        2..=4 | 7 | 10 | 11 | 14 | 17 | 21 | 22 | 31 | 43 | 45 | 50 | 330 => true,
        // Annotations, lines, execution modes, vector, matrix and image types, loads, extracts and selection merges.
        5 | 6 | 8 | 16 | 23..=25 | 61 | 68 | 71 | 72 | 81 | 247 | 332 | 5632 | 5633 | 39 => at >= 1,
        // Stores, copies, shuffles, inserts and loop merges.
        62 | 63 | 79 | 82 | 246 => at >= 2,
        250 => at >= 3,
        // Pointer types, specialization operations, functions and variables.
        32 | 52 | 54 | 59 => at == 0,
        // Extended instructions, execution modes with ids, and operations on groups.
        12 | 331 | 264..=271 | 342 | 349..=364 => at == 1,
        // The cases of a switch.
        251 => at >= 2 && at.is_multiple_of(2),
        // The mask of an image's operands comes after the coordinate, or after one more operand.
        87 | 88 | 91 | 92 | 95 | 98 | 305 | 306 | 313 | 320 => at == 2,
        89 | 90 | 93 | 94 | 96 | 97 | 99 | 307 | 308 | 314 | 315 => at == 3,
        _ => false,
    }
}

/// Cuts the words after the header into instructions, each of whose results is a new id below `bound`.
pub fn split(mut words: &[u32], bound: usize) -> Option<Vec<Instruction<'_>>> {
    // For each id that is defined, whether it is a type.
    let (mut is_type, mut instructions) = (vec![None; bound], Vec::new());
    while let Some(&first) = words.first() {
        let (opcode, words) = (first as u16, words.split_off(..(first >> 16) as usize)?.get(1..)?);
        let state = |at: usize| words.get(at).filter(|&&id| id != 0).and_then(|&id| is_type.get(id as usize).copied());
        let defines_type = matches!(opcode, 19..=38 | 322 | 327 | 4417 | 4456 | 4472 | 5341);
        let result_at = match opcode {
            _ if defines_type => Some(0),
            op::STRING | op::IMPORT | 73 | op::LABEL => Some(0),
            // These have a literal first, or an id that they do not give a type to.
            2..=10 | 14..=17 | 39 | 71 | 72 | 330..=332 | 5632 | 5633 => None,
            _ => (state(0) == Some(Some(true))).then_some(1),
        };
        let result_at = result_at.filter(|&at| state(at) == Some(None));
        result_at.into_iter().for_each(|at| is_type[words[at] as usize] = Some(defines_type));
        instructions.push(Instruction { opcode, words, result_at });
    }
    Some(instructions)
}
