//! Reads attribute groups, and the lists that are made of them.

use super::{Fields, Reader, malformed, missing, unknown};
use crate::error::{Error, Result};
use crate::formats::bitcode::codes::{attribute, decode_signed};
use crate::formats::bitstream::Record;
use crate::formats::{attributes, limits};
use crate::ir::{Attribute, AttributeGroup, AttributeKind, AttributeList};

impl<'a> Reader<'a> {
    pub(super) fn read_attribute_group(&mut self, record: Record<'_, 'a>) -> Result<()> {
        if record.code != attribute::GROUP {
            return Err(unknown("attribute record", record.code));
        }
        let (mut fields, arena) = (Fields::of(record), self.module.arena);
        let [number, slot] = fields.take()?;
        let mut attributes = arena.list_for(16);
        while !fields.is_empty() {
            attributes.push(match fields.next()? {
                0 => Attribute::Flag(AttributeKind(fields.next()? as u32)),
                1 => Attribute::Number(AttributeKind(fields.next()? as u32), fields.next()?),
                3 => Attribute::Text(fields.terminated_text(arena)?, b""),
                4 => Attribute::Text(fields.terminated_text(arena)?, fields.terminated_text(arena)?),
                form @ 5..=8 if !self.module.is_dxil() => self.read_modern_attribute(form, &mut fields)?,
                other => return Err(unknown("attribute form", other as u32)),
            });
        }
        attributes.iter().try_for_each(|attribute| self.check_attribute(attribute))?;
        self.attribute_count += 1 + attributes.len();
        limits::ATTRIBUTES.check(self.attribute_count)?;
        self.attribute_groups.insert(number, AttributeGroup { slot: slot as u32, attributes: attributes.leak() });
        Ok(())
    }

    fn check_attribute(&self, attribute: &Attribute<'a>) -> Result<()> {
        let is_known =
            |kind| attributes::name(kind).is_some() && (attributes::version(kind) == 0 || !self.module.is_dxil());
        match attribute.kind() {
            Some(kind) if !is_known(kind) => Err(unknown("attribute", kind.0)),
            _ if attributes::is_well_formed(attribute) => Ok(()),
            _ => Err(malformed("an attribute")),
        }
    }

    fn read_modern_attribute(&self, form: u64, fields: &mut Fields<'_>) -> Result<Attribute<'a>> {
        let kind = AttributeKind(fields.next()? as u32);
        let width = |fields: &mut Fields<'_>| match fields.next()? {
            bits @ 1..=64 => Ok(bits as u32),
            _ => Err(Error::unsupported("a range wider than 64 bits")),
        };
        Ok(match form {
            5 => Attribute::Type(kind, None),
            6 => Attribute::Type(kind, Some(self.ty(fields.next()?)?)),
            7 => Attribute::Range(kind, width(fields)?, fields.take()?.map(decode_signed)),
            _ => {
                let (count, width, mut ranges) = (fields.next()?, width(fields)?, self.module.arena.list());
                for _ in 0..count {
                    ranges.push(fields.take()?.map(decode_signed));
                }
                Attribute::Ranges(kind, width, ranges.leak())
            }
        })
    }

    pub(super) fn read_attribute_list(&mut self, record: Record<'_, 'a>) -> Result<()> {
        if record.code != attribute::LIST {
            return Err(unknown("attribute record", record.code));
        }
        self.attribute_count += record.fields.len();
        limits::ATTRIBUTES.check(self.attribute_count)?;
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
