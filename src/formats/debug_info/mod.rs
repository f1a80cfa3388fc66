//! The one schema of debug-info nodes, which bitcode and text share.
//!
//! A node is held as its bitcode record. The schema says which fields refer to other metadata, and what the text
//! form calls them.

mod table;

use crate::arena::{Arena, List};
use crate::error::{Error, Result};
use crate::ir::{Dialect, Field, Location, MdId, Node};

/// The record code of `DILocation`.
pub const LOCATION: u32 = 7;
/// The fields that every `DILocation` has, the scope among them.
const LOCATION_FIELDS: usize = 5;
/// The record code of `DIExpression`.
pub const EXPRESSION: u32 = 29;

/// Set in the language of a compile unit that is a `sourceLanguageName`.
pub(super) const LANGUAGE_NAME: u64 = 1 << 63;

/// A list of names for numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Names {
    Tag,
    Encoding,
    Language,
    LanguageName,
    Virtuality,
    Convention,
    Emission,
    NameTable,
    Checksum,
    Macro,
    Flags,
    SubprogramFlags,
}

/// What a field holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// Any metadata, or null.
    Node,
    /// Metadata that is never null, whose id a record holds without the bias of one.
    Scope,
    /// A string; null is the empty one.
    Text,
    /// A node, or a constant that text shows as a bare number.
    Bound,
    /// A number; or a [`Self::Bound`], if this bit of the first field is set.
    Size(u8),
    Unsigned,
    Signed,
    /// A signed number with its sign in the lowest bit.
    Rotated,
    /// One more than a number, or 0 for none.
    Optional,
    Bool,
    /// This bit of the first field.
    Bit(u8),
    /// A number with a name.
    Named(Names),
    /// A language in DWARF 6's numbering, marked by [`LANGUAGE_NAME`]. It shares its field with the older numbering.
    LanguageName,
    /// Bits with names.
    Bits(Names),
    /// The value of a modern enumerator. Its width is field 1.
    Wide,
    /// All further fields: the operations of an expression.
    Operations,
    /// All further fields: nodes.
    Nodes,
    /// Something that the text form here has no spelling for, unless it is the default.
    Unspelled,
}

/// One field of a kind of node.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    pub name: &'static str,
    /// Its position in the record.
    pub at: usize,
    pub kind: Kind,
    /// Whether text shows it even at its default.
    pub is_always_shown: bool,
    default: u64,
    /// The first LLVM that has it; 0 if all of its dialect do.
    pub since: u8,
}

impl Slot {
    /// What a record holds when text leaves the field out.
    pub fn default_field(&self) -> Field {
        match self.kind {
            Kind::Node | Kind::Scope | Kind::Text | Kind::Bound => Field::Reference(MdId::NONE),
            _ => Field::Number(self.default),
        }
    }
}

/// One kind of node.
#[derive(Debug)]
pub(super) struct Schema {
    pub code: u32,
    pub name: &'static str,
    /// The bits of the first field that name the record's layout.
    pub header: u64,
    /// The fields, in the order of the text form.
    pub slots: &'static [Slot],
    /// Bit `n` says that field `n` is a reference. The top bit stands for all later fields too.
    references: u64,
    /// The same for fields that are references only if `size_bit` is set in the first field.
    sizes: u64,
    size_bit: u64,
    /// The bits of the first field that are not part of `header`.
    free_bits: u64,
    longest: usize,
}

impl Schema {
    const fn new(code: u32, name: &'static str, header: u64, slots: &'static [Slot]) -> Self {
        let mut schema =
            Self { code, name, header, slots, references: 0, sizes: 0, size_bit: 0, free_bits: 1, longest: 1 };
        let mut index = 0;
        while index < slots.len() {
            let Slot { at, kind, .. } = slots[index];
            match kind {
                Kind::Node | Kind::Scope | Kind::Text | Kind::Bound => schema.references |= 1 << at,
                Kind::Nodes => schema.references |= u64::MAX << at,
                Kind::Size(bit) => (schema.sizes, schema.size_bit) = (schema.sizes | 1 << at, 1 << bit),
                Kind::Bit(bit) => schema.free_bits |= 1 << bit,
                _ => {}
            }
            if matches!(kind, Kind::Operations | Kind::Nodes | Kind::Wide) {
                schema.longest = usize::MAX;
            } else if at >= schema.longest {
                schema.longest = at + 1;
            }
            index += 1;
        }
        schema.free_bits |= schema.size_bit;
        schema
    }

    fn all(dialect: Dialect) -> impl Iterator<Item = &'static Self> {
        let own = if dialect == Dialect::Dxil { table::DXIL } else { table::MODERN };
        own.iter().chain(table::SHARED)
    }

    /// The bit that the first field needs, if one of the sizes among `fields` is a reference.
    pub fn size_bit_for(&self, fields: &[Field]) -> Option<u64> {
        let is_node = |(at, field): (u32, &Field)| self.sizes >> at & 1 != 0 && matches!(field, Field::Reference(_));
        (self.sizes != 0 && (0..u64::BITS).zip(fields).any(is_node)).then_some(self.size_bit)
    }

    /// The kind of node with this record code.
    pub fn of_code(dialect: Dialect, code: u32) -> Result<&'static Self> {
        let found = Self::all(dialect).find(|schema| schema.code == code);
        found.ok_or_else(|| match table::FOREIGN.iter().find(|&&(_, known)| known == code) {
            Some((name, _)) => Error::unsupported(format!("the kind of metadata `{name}`")),
            None => Error::unsupported(format!("metadata record {code}")),
        })
    }

    /// The kind of node that text calls `name`.
    pub fn of_name(dialect: Dialect, name: &[u8]) -> Option<&'static Self> {
        Self::all(dialect).find(|schema| schema.name.as_bytes() == name)
    }
}

/// The fields of a debug-info record. `id` gives the node that has a number in the file, from 0.
pub fn decode<'a>(
    dialect: Dialect,
    code: u32,
    record: &[u64],
    id: impl Fn(u64) -> MdId,
    arena: &'a Arena,
) -> Result<&'a [Field]> {
    let schema = Schema::of_code(dialect, code)?;
    let Some(&first) = record.first() else { return Err(Error::damaged("an empty debug-info record")) };
    if first & !schema.free_bits != schema.header || record.len() > schema.longest {
        return Err(Error::unsupported(format!("an unknown layout of {}", schema.name)));
    }
    if code == LOCATION && record.len() < LOCATION_FIELDS {
        return Err(Error::damaged("the record of a location is cut short"));
    }
    let references = schema.references | if first & schema.size_bit != 0 { schema.sizes } else { 0 };
    Ok(arena.slice(record.iter().enumerate().map(|(at, &number)| {
        if references >> at.min(63) & 1 == 0 {
            return Field::Number(number);
        }
        Field::Reference(number.checked_sub(bias(code, at)).map_or(MdId::NONE, &id))
    })))
}

/// Appends the record of a node to `record`. `number` gives the id that a node has in the file, from 0.
pub fn encode(code: u32, fields: &[Field], number: impl Fn(MdId) -> u64, record: &mut List<'_, u64>) {
    record.extend(fields.iter().enumerate().map(|(at, &field)| match field {
        Field::Number(value) => value,
        Field::Reference(id) => id.some().map_or(0, |id| number(id) + bias(code, at)),
    }));
}

/// Whether a node stays apart from an equal one.
pub fn is_distinct(fields: &[Field]) -> bool {
    matches!(fields.first(), Some(Field::Number(first)) if first & 1 != 0)
}

/// The location that `node` is, if it is a `DILocation`.
pub(super) fn location(node: &Node<'_>) -> Option<Location> {
    use Field::{Number, Reference};
    let Node::Debug { code: LOCATION, fields } = *node else { return None };
    let &[_, Number(line), Number(column), Reference(scope), Reference(inlined_at), ..] = fields else { return None };
    let tail = |at: usize| if let Some(&Number(number)) = fields.get(at) { number } else { 0 };
    Some(Location {
        line: line as u32,
        column: column as u32,
        scope: scope.some()?,
        inlined_at,
        is_implicit: tail(5) != 0,
        atom_group: tail(6),
        atom_rank: tail(7) as u8,
    })
}

/// The fields of the `DILocation` for `location`.
pub(super) fn location_fields(location: &Location) -> [Field; 8] {
    use Field::{Number, Reference};
    [
        Number(0),
        Number(location.line.into()),
        Number(location.column.into()),
        Reference(location.scope),
        Reference(location.inlined_at),
        Number(location.is_implicit.into()),
        Number(location.atom_group),
        Number(location.atom_rank.into()),
    ]
}

/// Records hold one more than an id, so that 0 is null; but the scope of a location is never null.
fn bias(code: u32, at: usize) -> u64 {
    u64::from((code, at) != (LOCATION, 3))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;

    fn id(number: u64) -> MdId {
        MdId(number as u32)
    }

    #[test]
    fn references_lose_their_bias_and_get_it_back() {
        let arena = Arena::default();
        let record = [1, 10, 4, 0, 0];
        let fields = decode(Dialect::Dxil, LOCATION, &record, id, &arena).unwrap();
        assert_eq!(fields[3..], [Field::Reference(MdId(0)), Field::Reference(MdId::NONE)]);
        assert!(is_distinct(fields));
        let mut written = arena.list();
        encode(LOCATION, fields, |id| id.0.into(), &mut written);
        assert_eq!(written[..], record);
    }

    #[test]
    fn a_size_is_a_reference_only_if_the_record_says_so() {
        let arena = Arena::default();
        let size = |first| decode(Dialect::Llvm(22), 15, &[first, 36, 1, 8, 0, 5, 0], id, &arena).unwrap()[3];
        assert_eq!([size(0), size(2)], [Field::Number(8), Field::Reference(MdId(7))]);
    }

    #[test]
    fn a_location_without_its_scope_is_damage() {
        let error = decode(Dialect::Dxil, LOCATION, &[1, 2], id, &Arena::default()).map(drop).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Damaged);
    }

    #[test]
    fn an_unknown_tail_or_layout_is_not_guessed_at() {
        let arena = Arena::default();
        for record in [&[0, 1, 2, 3][..], &[8, 1, 2]] {
            assert_eq!(decode(Dialect::Dxil, 16, record, id, &arena).unwrap_err().kind(), ErrorKind::Unsupported);
        }
    }
}
