//! Reads attribute groups, and the lists that are made of them.

use super::{Fields, Reader, missing, unknown};
use crate::error::Result;
use crate::formats::bitcode::codes::attribute;
use crate::formats::bitstream::Record;
use crate::ir::{Attribute, AttributeGroup, AttributeKind, AttributeList};

impl<'a> Reader<'a> {
    pub(super) fn read_attribute_group(&mut self, record: Record<'_, 'a>) -> Result<()> {
        if record.code != attribute::GROUP {
            return Err(unknown("attribute record", record.code));
        }
        let (mut fields, arena) = (Fields::of(record), self.module.arena);
        let [number, slot] = fields.take()?;
        let mut attributes = arena.list();
        while !fields.is_empty() {
            attributes.push(match fields.next()? {
                0 => Attribute::Flag(AttributeKind(fields.next()? as u32)),
                1 => Attribute::Number(AttributeKind(fields.next()? as u32), fields.next()?),
                3 => Attribute::Text(fields.terminated_text(arena)?, b""),
                4 => Attribute::Text(fields.terminated_text(arena)?, fields.terminated_text(arena)?),
                other => return Err(unknown("attribute form", other as u32)),
            });
        }
        self.attribute_groups.insert(number, AttributeGroup { slot: slot as u32, attributes: attributes.leak() });
        Ok(())
    }

    pub(super) fn read_attribute_list(&mut self, record: Record<'_, 'a>) -> Result<()> {
        if record.code != attribute::LIST {
            return Err(unknown("attribute record", record.code));
        }
        let mut groups = self.module.arena.list_for(record.fields.len());
        for &number in record.fields {
            groups.push(*self.attribute_groups.get(&number).ok_or_else(|| missing("attribute group", number))?);
        }
        self.module.attributes.push(groups.leak()).map(drop)
    }

    #[inline]
    pub(super) fn attribute_list(&self, number: u64) -> Result<AttributeList> {
        if number > self.module.attributes.lists().len() as u64 {
            return Err(missing("attribute list", number));
        }
        Ok(AttributeList(number as u16))
    }
}
