//! The entries of a block, each with the way that it is stored.

use crate::arena::Arena;
use crate::cpu::Processor;
use crate::formats::bitstream::{self, BlockInfo, Cursor, Entry, Layout, SubBlock, Tail};
use crate::pack::template::{Encoding, Field, Form, Role};
use crate::pack::write::front::builder::Draft;

const VBR6: Encoding = Encoding::Vbr(6);

pub enum Item<'a> {
    Record(Record<'a>),
    /// The definition of an abbreviation: where its bits start, and where they end.
    Abbreviation(Cursor<'a>, usize),
    Block(SubBlock<'a>),
}

#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub code: u32,
    pub values: &'a [u64],
    /// The number of its abbreviation, and the width of that.
    id: (u32, u8),
    layout: Option<Layout<'a>>,
}

/// Reads a block. Gives nothing if it is damaged or has a blob, as DXIL never does.
pub fn read<'a>(block: &SubBlock<'a>, info: &BlockInfo<'a>, arena: &'a Arena) -> Option<Vec<Item<'a>>> {
    let (mut entries, mut items) = (block.entries(info), Vec::with_capacity(block.size() / 6));
    loop {
        let (start, count) = (entries.cursor(), items.len());
        let id = start.clone().fixed(block.id_width());
        let (layout, id) = (entries.layout(id), (id as u32, block.id_width() as u8));
        if layout.is_some_and(|layout| layout.tail == Tail::Blob) || count >= crate::pack::rows::MAX_TOKENS {
            return None;
        }
        let goes_on = entries.visit_next(Processor::PORTABLE, |entry| {
            items.push(match entry {
                Entry::Block(block) => Item::Block(block),
                Entry::Record(record) => Item::Record(Record {
                    code: record.code,
                    values: arena.slice(record.fields.iter().copied()),
                    id,
                    layout,
                }),
            });
            Ok(())
        });
        if !goes_on.ok()? {
            return Some(items);
        }
        if items.len() == count {
            items.push(Item::Abbreviation(start, entries.cursor().position));
        }
    }
}

pub fn records<'i, 'a>(items: &'i [Item<'a>]) -> impl Iterator<Item = &'i Record<'a>> + Clone {
    items.iter().filter_map(|item| if let Item::Record(record) = item { Some(record) } else { None })
}

/// Appends the bits from `cursor` to `end` as they are.
pub fn raw_bits(draft: &mut Draft, mut cursor: Cursor, end: usize) {
    while cursor.position < end {
        let width = (end - cursor.position).min(32) as u8;
        draft.fields.push(Field::literal(Encoding::Fixed(width), cursor.fixed(width.into())));
    }
}

fn encoding_of(stored: bitstream::Encoding) -> Encoding {
    match stored {
        bitstream::Encoding::Fixed(width) => Encoding::Fixed(width),
        bitstream::Encoding::Vbr(width) => Encoding::Vbr(width),
        bitstream::Encoding::Char6 => Encoding::Char6,
        _ => Encoding::Hidden,
    }
}

impl Record<'_> {
    /// Appends the record to `draft`. `special` gets the index, the value and the encoding of each of its values, and
    /// either appends a field for it or says that it has not: then that is a literal.
    pub fn draft(&self, draft: &mut Draft, mut special: impl FnMut(&mut Draft, usize, u64, Encoding) -> Option<()>) {
        let length = Field::new(Role::Length, Form::Plain, VBR6, 0_u8);
        draft.fields.push(Field::literal(Encoding::Fixed(self.id.1), self.id.0));
        let (scalars, element) = match self.layout {
            None => {
                draft.fields.push(Field::literal(VBR6, self.code));
                (&[][..], Some(VBR6))
            }
            Some(Layout { has_literal_code, mut scalars, tail }) => {
                if !has_literal_code && let Some(&code) = scalars.split_off_first() {
                    draft.fields.push(Field::literal(encoding_of(code), self.code));
                }
                (scalars, if let Tail::Array(element) = tail { Some(encoding_of(element)) } else { None })
            }
        };
        for index in 0..=self.values.len() {
            if index == scalars.len() && element.is_some() {
                draft.fields.push(length);
            }
            let Some(&value) = self.values.get(index) else { break };
            let encoding = scalars.get(index).copied().map(encoding_of).or(element).unwrap_or_default();
            if special(draft, index, value, encoding).is_none() && encoding != Encoding::Hidden {
                draft.fields.push(Field::literal(encoding, value));
            }
        }
    }
}
