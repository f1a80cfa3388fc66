//! A table that holds each template once.

use std::hash::{BuildHasher, Hasher};

use hashbrown::HashTable;

use crate::pack::template::{Field, Kind, Table};

#[derive(Default)]
pub struct Interner {
    pub table: Table,
    /// Each template's hash and id.
    ids: HashTable<(u64, u32)>,
}

impl Interner {
    /// The id of this template, which is added if it is new.
    pub fn intern(&mut self, kind: Kind, class: u8, fields: &[Field]) -> u32 {
        let (hash, table) = (hash_of(kind, class, fields), &mut self.table);
        let is_same = |&(other, id): &(u64, u32)| {
            other == hash && (table.get(id).kind, table.get(id).class, table.fields(id)) == (kind, class, fields)
        };
        self.ids
            .entry(hash, is_same, |entry| entry.0)
            .or_insert_with(|| (hash, table.push(kind, class, fields)))
            .get()
            .1
    }

    /// Adds a template under the next id, even if there is one like it.
    pub fn push(&mut self, kind: Kind, class: u8, fields: &[Field]) {
        let hash = hash_of(kind, class, fields);
        self.ids.insert_unique(hash, (hash, self.table.push(kind, class, fields)), |entry| entry.0);
    }

    /// Interns the template `id` of `other`, and those that it refers to. `ids` has the results so far.
    pub fn import(&mut self, other: &Table, id: u32, ids: &mut [Option<u32>]) -> u32 {
        if let Some(known) = ids[id as usize] {
            return known;
        }
        let mut fields = other.fields(id).to_vec();
        for field in &mut fields {
            field.value = field.child().map_or(field.value, |child| self.import(other, child, ids).into());
        }
        *ids[id as usize].insert(self.intern(other.get(id).kind, other.get(id).class, &fields))
    }
}

fn hash_of(kind: Kind, class: u8, fields: &[Field]) -> u64 {
    let mut hasher = foldhash::fast::FixedState::default().build_hasher();
    hasher.write_u64((kind as u64) << 8 | u64::from(class));
    fields.iter().for_each(|field| hasher.write_u64(field.value ^ u64::from(field.tag()) << 48));
    hasher.finish()
}
