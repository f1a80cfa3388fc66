//! What the front ends make rows with.

use std::ops::Range;

use hashbrown::HashMap;

use crate::pack::deflate::deflate;
use crate::pack::emit::{Emitter, Programs, Rows};
use crate::pack::rows::MAX_TOKENS;
use crate::pack::template::{Encoding, Field, Form, Kind, MAX_HEIGHT, Register, Role, Table, Token};
use crate::pack::write::interner::Interner;

/// A file whose templates have more fields than this is left to the general compressor.
const MAX_FIELDS: usize = 1 << 21;
pub const WORD: Encoding = Encoding::Fixed(32);

impl Field {
    pub(super) fn new(role: Role, form: Form, encoding: Encoding, value: impl Into<u64>) -> Self {
        Self { role, form, encoding, value: value.into() }
    }

    pub(super) fn literal(encoding: Encoding, value: impl Into<u64>) -> Self {
        Self::new(Role::Literal, Form::Plain, encoding, value)
    }

    pub(super) fn hidden(role: Role, value: impl Into<u64>) -> Self {
        Self::new(role, Form::Plain, Encoding::Hidden, value)
    }

    pub(super) fn register(register: Register, form: Form, encoding: Encoding) -> Self {
        Self::new(Role::Register, form, encoding, register as u64)
    }
}

/// The fields of a row that is being put together, and the rows that fill its slots.
#[derive(Default)]
pub struct Draft {
    pub fields: Vec<Field>,
    pub targets: Vec<usize>,
}

impl Draft {
    /// Appends literal bytes: as words, but for what looks like text.
    pub fn bytes(&mut self, bytes: &[u8]) {
        for chunk in bytes.chunks(4) {
            let is_text = chunk.iter().filter(|byte| byte.is_ascii_graphic()).count() >= 3;
            match <[u8; 4]>::try_from(chunk) {
                Ok(word) if !is_text => self.fields.push(Field::literal(WORD, u32::from_le_bytes(word))),
                _ => self.text(chunk),
            }
        }
    }

    pub fn text(&mut self, text: &[u8]) {
        self.fields.extend(text.iter().map(|&byte| Field::literal(Encoding::Fixed(8), byte)));
    }

    pub fn clear(&mut self) {
        self.fields.clear();
        self.targets.clear();
    }
}

/// Makes templates that stand for one thing each, even where two things look the same.
#[derive(Default)]
pub struct Distinct(HashMap<u32, u32>);

impl Distinct {
    pub fn intern(&mut self, builder: &mut Builder, kind: Kind, class: u8, fields: &[Field]) -> u32 {
        let template = builder.template(kind, class, fields);
        let earlier = *self.0.entry(template).and_modify(|count| *count += 1).or_insert(0);
        if earlier == 0 {
            return template;
        }
        builder.template(kind, class, &[fields, &[Field::hidden(Role::Literal, earlier)]].concat())
    }

    /// Lets the next thing that looks like `template` have it.
    pub fn forget(&mut self, template: u32) {
        self.0.remove(&template);
    }
}

/// Rows that are referred to before they come, by any key.
#[derive(Default)]
pub struct Forwards(HashMap<u64, usize>);

impl Forwards {
    /// The row that stands for `key` until it comes.
    pub fn row(&mut self, builder: &mut Builder, key: u64, class: u8) -> usize {
        *self.0.entry(key).or_insert_with(|| builder.plain_row(Kind::Forward, class, &[]))
    }

    pub fn is_waiting(&self, key: u64) -> bool {
        self.0.contains_key(&key)
    }

    /// Says that the last row was `key`.
    pub fn resolve(&mut self, builder: &mut Builder, key: u64) {
        if let Some(forward) = self.0.remove(&key) {
            let template = builder.template(Kind::Link, 0, &[Field::hidden(Role::Slot, builder.class(forward))]);
            builder.row(template, &[forward]);
        }
    }
}

#[derive(Default)]
pub struct Builder {
    interner: Interner,
    pub tokens: Vec<Token>,
    pub own_bytes: Vec<u8>,
}

impl Builder {
    pub fn table(&self) -> &Table {
        &self.interner.table
    }

    /// Whether the file is within what an archive allows. A front end gives up when it is not.
    pub fn is_within_limits(&self) -> bool {
        self.tokens.len() < MAX_TOKENS && self.table().field_count() + self.table().len() <= MAX_FIELDS
    }

    /// Whether a template may refer to `child`, and leave room for two more above itself.
    pub fn is_low(&self, child: u32) -> bool {
        self.table().get(child).height + 3 <= MAX_HEIGHT
    }

    pub fn template(&mut self, kind: Kind, class: u8, fields: &[Field]) -> u32 {
        self.interner.intern(kind, class, fields)
    }

    pub fn class(&self, row: usize) -> u8 {
        self.tokens[row].class()
    }

    /// Appends a row, whose slots `targets` fill in the order of its fields, and gives its index.
    pub fn row(&mut self, template: u32, targets: &[usize]) -> usize {
        let row = self.tokens.len();
        self.tokens.push(Token::row(self.table().get(template).class, template));
        for &target in targets.iter().rev() {
            self.tokens.push(Token::slot(self.class(target), self.tokens.len() - target));
        }
        row
    }

    /// Appends a row that has no slots.
    pub fn plain_row(&mut self, kind: Kind, class: u8, fields: &[Field]) -> usize {
        let template = self.template(kind, class, fields);
        self.row(template, &[])
    }

    /// Appends a row whose only field is its argument.
    pub fn command(&mut self, kind: Kind, argument: u64) -> usize {
        self.plain_row(kind, 0, &[Field::hidden(Role::Literal, argument)])
    }

    /// Appends the row of `draft`, and clears that.
    pub fn finish_row(&mut self, kind: Kind, class: u8, draft: &mut Draft) -> usize {
        let template = self.template(kind, class, &draft.fields);
        let row = self.row(template, &draft.targets);
        draft.clear();
        row
    }

    /// Appends a slot for `target` to `draft`.
    pub fn slot(&self, draft: &mut Draft, form: Form, encoding: Encoding, target: usize) {
        draft.fields.push(Field::new(Role::Slot, form, encoding, self.class(target)));
        draft.targets.push(target);
    }

    /// Appends a row of literal bytes, if there are any.
    pub fn bytes(&mut self, bytes: &[u8]) {
        if !bytes.is_empty() {
            let mut draft = Draft::default();
            draft.bytes(bytes);
            self.finish_row(Kind::Record, 0, &mut draft);
        }
    }

    /// Appends bytes that are of no use to any other file.
    pub fn verbatim(&mut self, bytes: &[u8]) {
        self.command(Kind::Verbatim, bytes.len() as u64);
        self.own_bytes.extend_from_slice(bytes);
    }

    pub fn deflated(&mut self, bytes: &[u8]) {
        self.plain_row(Kind::Deflated, 0, &[]);
        self.own_bytes.extend(deflate(bytes));
    }

    /// Whether the tokens in `range`, which end with [`Kind::End`], give `wanted`.
    pub fn gives(&self, range: Range<usize>, digest: Option<&[u8; 16]>, wanted: &[u8]) -> bool {
        let (rows, mut bytes) =
            (Rows { tokens: &self.tokens[range], digest, own_bytes: &self.own_bytes }, vec![0; wanted.len()]);
        self.is_within_limits()
            && self.table().templates.iter().all(|template| template.height <= MAX_HEIGHT)
            && Emitter::default().emit(&Programs::new(self.table()), rows, &mut bytes).is_ok()
            && bytes == wanted
    }

    pub fn into_parts(self) -> (Table, Vec<Token>, Vec<u8>) {
        (self.interner.table, self.tokens, self.own_bytes)
    }
}
