//! The front end for the tokens of shader models 4 and 5.
//!
//! It needs only where each operand ends, and which name temporary registers. Such a register is a slot for the row
//! that last wrote it, so code still matches when a permutation has its registers numbered otherwise.

use hashbrown::HashMap;

use super::builder::{Builder, Draft, WORD};
use super::parts;
use crate::pack::template::{Encoding, Field, Form, Kind, Register, Role};

const CUSTOM_DATA: u32 = 53;
/// The bit of an opcode or operand token that says that another follows.
const IS_EXTENDED: u32 = 1 << 31;
const TEMPORARY: u32 = 0;
const IMMEDIATE: u32 = 4;
const IMMEDIATE_DOUBLE: u32 = 5;

fn is_declaration(opcode: u32) -> bool {
    matches!(opcode, CUSTOM_DATA | 88..=106 | 143..=162 | 206)
}

fn bits(token: u32, first: u32, width: u32) -> u32 {
    token >> first & ((1 << width) - 1)
}

pub fn convert(builder: &mut Builder, data: &[u8]) {
    let (words, mut at) = (words_of(data), 0);
    if let [version, length, ..] = words[..]
        && length as usize == words.len()
    {
        builder.plain_row(
            Kind::Record,
            0,
            &[Field::literal(WORD, version), Field::register(Register::PartWords, Form::Late, WORD)],
        );
        at = 2;
        let mut converter = Converter { builder, writers: HashMap::new(), draft: Draft::default() };
        while let Some(instruction) = instruction_at(&words[at..]) {
            if is_declaration(bits(instruction[0], 0, 11)) || converter.instruction(instruction).is_none() {
                parts::opaque(converter.builder, &data[4 * at..][..4 * instruction.len()]);
            }
            at += instruction.len();
        }
    }
    parts::opaque(builder, &data[4 * at..]);
}

/// Appends an `Aon9` part, which has the same shader in the tokens of Direct3D 9 for feature level 9.
pub fn convert_level_9(builder: &mut Builder, data: &[u8]) {
    const COMMENT: u32 = 0xfffe;
    /// Declarations, and definitions of integer and float constants.
    const NO_CODE: [u32; 4] = [COMMENT, 31, 48, 81];
    let words = words_of(data);
    // The header has the size of the part, a version, and the size and the offset of the code. That starts with a
    // version.
    let Some(mut at) = words.get(3).map(|&offset| offset as usize / 4 + 1).filter(|at| (5..words.len()).contains(at))
    else {
        return parts::opaque(builder, data);
    };
    builder.bytes(&data[..12]);
    builder.bytes(&data[12..4 * at]);
    let mut converter = Converter { builder, writers: HashMap::new(), draft: Draft::default() };
    let count = |token| if bits(token, 0, 16) == COMMENT { bits(token, 16, 15) } else { bits(token, 24, 4) };
    while let Some((&token, rest)) = words[at..].split_first()
        && let Some(operands) = rest.get(..count(token) as usize)
    {
        if NO_CODE.contains(&bits(token, 0, 16)) {
            parts::opaque(converter.builder, &data[4 * at..][..4 + 4 * operands.len()]);
        } else {
            converter.level_9_instruction(token, operands);
        }
        at += 1 + operands.len();
    }
    parts::opaque(builder, &data[4 * at..]);
}

fn words_of(data: &[u8]) -> Vec<u32> {
    data.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect()
}

fn instruction_at(words: &[u32]) -> Option<&[u32]> {
    let token = *words.first()?;
    let len = if bits(token, 0, 11) == CUSTOM_DATA { *words.get(1)? } else { bits(token, 24, 7) };
    words.get(..len as usize).filter(|words| !words.is_empty())
}

/// An operand without the registers that index it, which follow as operands of their own.
struct Operand<'w> {
    /// The token, and its extensions.
    tokens: &'w [u32],
    /// Its value, or its indices up to the first that has a register.
    words: &'w [u32],
}

impl<'w> Operand<'w> {
    fn take(rest: &mut &'w [u32]) -> Option<Self> {
        let tokens = take_tokens(rest)?;
        let lanes = if bits(tokens[0], 0, 2) == 2 { 4 } else { 1 };
        let count = match bits(tokens[0], 12, 8) {
            IMMEDIATE => lanes,
            IMMEDIATE_DOUBLE => lanes.max(2),
            _ => {
                // An index is a number, a register, or both. Only the last may have a register here.
                let forms = (0..bits(tokens[0], 20, 2)).map(|index| bits(tokens[0], 22 + 3 * index, 3));
                let is_plain = forms.clone().rev().skip(1).all(|form| form == 0);
                is_plain.then(|| forms.filter(|&form| form != 2).count())?
            }
        };
        Some(Self { tokens, words: rest.split_off(..count)? })
    }

    fn temporary(&self) -> Option<u32> {
        self.words.first().copied().filter(|_| bits(self.tokens[0], 12, 8) == TEMPORARY && self.words.len() == 1)
    }

    /// The components that it writes, if it is a destination.
    fn mask(&self) -> Option<u32> {
        (bits(self.tokens[0], 0, 4) == 2).then_some(bits(self.tokens[0], 4, 4))
    }

    /// The first component that it reads or writes.
    fn component(&self) -> u32 {
        self.mask().map_or(bits(self.tokens[0], 4, 2), |mask| mask.trailing_zeros() % 4)
    }
}

fn take_tokens<'w>(rest: &mut &'w [u32]) -> Option<&'w [u32]> {
    rest.split_off(..=rest.iter().position(|token| token & IS_EXTENDED == 0)?)
}

struct Converter<'b> {
    builder: &'b mut Builder,
    /// The last row to write each register's components, and the last to write any of them.
    writers: HashMap<u32, [Option<usize>; 5]>,
    draft: Draft,
}

impl Converter<'_> {
    fn instruction(&mut self, mut rest: &[u32]) -> Option<()> {
        let tokens = take_tokens(&mut rest)?;
        let operands = Vec::from_iter(std::iter::from_fn(|| Operand::take(&mut rest)));
        let total = tokens.len() + operands.iter().map(|it| it.tokens.len() + it.words.len()).sum::<usize>();
        (total == bits(tokens[0], 24, 7) as usize).then_some(())?;
        self.literals(tokens);
        self.builder.finish_row(Kind::Record, 0, &mut self.draft);
        let mut written = None;
        for (index, operand) in operands.iter().enumerate() {
            self.literals(operand.tokens);
            let mask = operand.mask().filter(|_| index == 0);
            match operand.temporary() {
                Some(number) => self.temporary(number, WORD, operand.component(), mask.is_some()),
                None => self.literals(operand.words),
            }
            written = written.or(self.finish_operand(operand.temporary().zip(mask)));
        }
        self.note(written);
        Some(())
    }

    fn level_9_instruction(&mut self, token: u32, operands: &[u32]) {
        self.literals(&[token]);
        self.builder.finish_row(Kind::Record, 0, &mut self.draft);
        let mut written = None;
        for (index, &operand) in operands.iter().enumerate() {
            // The register's number, the high bits of its file, a mask or a swizzle, modifiers, and the low bits.
            let (number, mask) = (bits(operand, 0, 11), Some(bits(operand, 16, 4)).filter(|_| index == 0));
            let temporary = (bits(operand, 11, 2) | bits(operand, 28, 3) == TEMPORARY).then_some(number);
            if temporary.is_some() {
                let component = mask.map_or(bits(operand, 16, 2), |mask| mask.trailing_zeros() % 4);
                self.temporary(number, Encoding::Fixed(11), component, mask.is_some());
                self.draft.fields.push(Field::literal(Encoding::Fixed(21), operand >> 11));
            } else {
                self.literals(&[operand]);
            }
            written = written.or(self.finish_operand(temporary.zip(mask)));
        }
        self.note(written);
    }

    fn literals(&mut self, words: &[u32]) {
        self.draft.fields.extend(words.iter().map(|&word| Field::literal(WORD, word)));
    }

    /// Appends the number of a temporary register.
    fn temporary(&mut self, number: u32, encoding: Encoding, component: u32, is_written: bool) {
        match self.writers.get(&number).and_then(|writers| writers[component as usize].or(writers[4])) {
            Some(writer) => self.builder.slot(&mut self.draft, Form::Plain, encoding, writer),
            None if is_written => {
                let argument = Field::hidden(Role::Literal, u64::from(number) + 1);
                self.draft.fields.extend([argument, Field::new(Role::Own, Form::Plain, encoding, 0_u8)]);
            }
            None => self.draft.fields.push(Field::literal(encoding, number)),
        }
    }

    /// Appends the row of an operand, which may write a temporary register: then `written` has its number and mask.
    fn finish_operand(&mut self, written: Option<(u32, u32)>) -> Option<Written> {
        let (kind, class) = if written.is_some() { (Kind::Temporary, 1) } else { (Kind::Record, 0) };
        let row = self.builder.finish_row(kind, class, &mut self.draft);
        written.map(|(number, mask)| Written { number, mask, row })
    }

    /// A write counts only once the sources of its instruction have been read.
    fn note(&mut self, written: Option<Written>) {
        let Some(Written { number, mask, row }) = written else { return };
        let writers = self.writers.entry(number).or_default().iter_mut().enumerate();
        writers
            .filter(|(component, _)| (mask | 1 << 4) >> component & 1 != 0)
            .for_each(|(_, writer)| *writer = Some(row));
    }
}

struct Written {
    number: u32,
    mask: u32,
    row: usize,
}
