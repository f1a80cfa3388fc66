//! What the coder of rows needs to know of each template.

use super::coding::mix;
use super::template::{Kind, Role, Table, Token};

/// Templates that differ only in their constants and names form a group, by a hash of this many bits.
const GROUP_BITS: u32 = 14;
/// Slots from this one on share their contexts.
const DISTINCT_SLOTS: usize = 4;

#[derive(Clone, Copy)]
pub struct Item {
    pub token: Token,
    pub group: u32,
    /// Where its slots start in `Catalog::slots`, and how many there are.
    first_slot: u32,
    slot_count: u32,
    pub is_end: bool,
}

pub struct Catalog {
    pub items: Vec<Item>,
    /// The class of each slot, in the order of their tokens.
    slots: Vec<u8>,
    /// The templates of each group.
    pub members: Vec<Vec<u32>>,
    /// The templates that are not first met inside another, in the order of their first rows.
    pub roots: Vec<u32>,
}

/// A slot of a template.
#[derive(Clone, Copy)]
pub struct Slot {
    pub class: u8,
    /// Tells it from all other slots, and from those of other groups.
    pub contexts: [u32; 2],
}

impl Catalog {
    pub fn new(table: &Table, roots: Vec<u32>) -> Self {
        let mut catalog = Self { items: Vec::new(), slots: Vec::new(), members: Vec::new(), roots };
        let mut groups = vec![None; 1 << GROUP_BITS];
        for (id, template) in (0..).zip(&table.templates) {
            let (fields, first_slot) = (table.fields(id), catalog.slots.len() as u32);
            catalog
                .slots
                .extend(fields.iter().rev().filter(|field| field.role == Role::Slot).map(|field| field.value as u8));
            // An instruction has a class, or slots. For other rows, the kind and the record's code say enough.
            let is_code =
                template.class != 0 && template.kind != Kind::Metadata || first_slot as usize != catalog.slots.len();
            let told = if is_code { fields } else { &fields[..fields.len().min(1)] };
            let hash = told.iter().fold(mix(template.kind as u32, template.class.into()), |hash, field| {
                let is_constant =
                    field.child().is_some_and(|child| !matches!(table.get(child).kind, Kind::Type | Kind::Symbol));
                mix(mix(hash, field.tag()), if is_constant { 0 } else { field.value as u32 })
            });
            let group = *groups[(hash >> (32 - GROUP_BITS)) as usize].get_or_insert_with(|| {
                catalog.members.push(Vec::new());
                catalog.members.len() as u32 - 1
            });
            catalog.members[group as usize].push(id);
            let (token, slot_count) = (Token::row(template.class, id), catalog.slots.len() as u32 - first_slot);
            catalog.items.push(Item { token, group, first_slot, slot_count, is_end: template.kind == Kind::End });
        }
        catalog
    }

    #[inline]
    pub fn item(&self, row: Token) -> &Item {
        &self.items[row.template() as usize]
    }

    /// The slots of `item`, in the order of their tokens.
    #[inline]
    pub fn slots(&self, item: &Item) -> impl Iterator<Item = Slot> {
        let (first, group) = (item.first_slot as usize, item.group as usize);
        self.slots[first..][..item.slot_count as usize].iter().enumerate().map(move |(index, &class)| {
            let in_group = group * DISTINCT_SLOTS + index.min(DISTINCT_SLOTS - 1);
            Slot { class, contexts: [(first + index) as u32, in_group as u32] }
        })
    }
}

impl Item {
    /// How many tokens a row has.
    pub fn len(&self) -> usize {
        1 + self.slot_count as usize
    }
}
