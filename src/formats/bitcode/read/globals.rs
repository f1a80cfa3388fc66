//! Reads the records of global variables and functions.

use super::{Fields, Reader, address_space, malformed, numbered};
use crate::error::{Error, Result};
use crate::formats::limits;
use crate::ir::{Comdat, Global, GlobalId, GlobalKind, Linkage, Name, Type, UnnamedAddr};

impl<'a> Reader<'a> {
    pub(super) fn read_variable(&mut self, mut fields: Fields<'_>) -> Result<()> {
        let name = self.table_name(&mut fields)?;
        let [ty, bits, initializer, linkage] = fields.take()?;
        let (align, section) = (fields.align()?, self.section(fields.next()?)?);
        let [visibility, thread_local, unnamed_addr, is_external, dll_storage, comdat] =
            std::array::from_fn(|_| fields.optional());
        let [attributes, is_dso_local, _partition_start] = std::array::from_fn(|_| fields.optional());
        if attributes != 0 || fields.0.iter().any(|&field| field != 0) {
            return Err(Error::unsupported("a variable with attributes, a partition, a sanitizer or a code model"));
        }

        // Older producers state the type of the address.
        let (stated, types) = (self.ty(ty)?, &self.module.types);
        let (ty, space) = match bits & 2 {
            0 => types.pointee(stated).zip(types.space(stated)).ok_or_else(|| malformed("a variable's type"))?,
            _ => (stated, address_space(bits >> 2)?),
        };
        if initializer != 0 && decode_linkage(linkage) == Linkage::EXTERN_WEAK {
            return Err(malformed("a variable's linkage"));
        }
        let kind = GlobalKind::Variable {
            initializer: None,
            is_constant: bits & 1 != 0,
            is_externally_initialized: is_external != 0,
            thread_local: thread_local as u8,
        };
        let global = Global { align, section, ..Global::new(name, kind, ty, self.module.pointer_type(ty, space)) };
        let id = self.add_global(global, [linkage, visibility, unnamed_addr, dll_storage, comdat, is_dso_local])?;
        self.initializers.extend(initializer.checked_sub(1).map(|number| (id, number)));
        Ok(())
    }

    pub(super) fn read_function_header(&mut self, mut fields: Fields<'_>) -> Result<()> {
        let name = self.table_name(&mut fields)?;
        let [ty, convention, is_declaration, linkage, attributes] = fields.take()?;
        let (align, section) = (fields.align()?, self.section(fields.next()?)?);
        let [visibility, collector, unnamed_addr, prologue, dll_storage, comdat, prefix, personality] =
            std::array::from_fn(|_| fields.optional());
        let [is_dso_local, space, _partition_start] = std::array::from_fn(|_| fields.optional());
        if collector | prologue | prefix | personality != 0 || fields.0.iter().any(|&field| field != 0) {
            return Err(Error::unsupported("a function with a collector, prologue, prefix, personality or partition"));
        }

        let stated = self.ty(ty)?;
        let ty = self.module.types.pointee(stated).unwrap_or(stated);
        if !matches!(self.module.types[ty], Type::Function { .. }) {
            return Err(malformed("a function's type"));
        }
        let kind = GlobalKind::Function {
            convention: convention as u16 & 0x3ff,
            attributes: self.attribute_list(attributes)?,
            is_defined: is_declaration == 0,
        };
        let global = Global {
            align,
            section,
            ..Global::new(name, kind, ty, self.module.pointer_type(ty, address_space(space)?))
        };
        self.add_global(global, [linkage, visibility, unnamed_addr, dll_storage, comdat, is_dso_local]).map(drop)
    }

    /// Adds a global, with the fields that variables and functions share.
    fn add_global(&mut self, global: Global<'a>, shared: [u64; 6]) -> Result<GlobalId> {
        limits::GLOBALS.check(self.module.globals.len() + 1)?;
        let [linkage, visibility, unnamed_addr, dll_storage, comdat, is_dso_local] = shared;
        let id = self.module.globals.push(Global {
            linkage: decode_linkage(linkage),
            visibility: visibility as u8,
            dll_storage: dll_storage as u8,
            unnamed_addr: match unnamed_addr {
                0 => UnnamedAddr::No,
                2 if !self.module.is_dxil() => UnnamedAddr::Local,
                _ => UnnamedAddr::Global,
            },
            is_dso_local: is_dso_local != 0,
            comdat: self.comdat(comdat)?,
            ..global
        });
        self.values.push(self.module.constants.global(id, global.pointer));
        Ok(id)
    }

    fn section(&self, number: u64) -> Result<Name<'a>> {
        number.checked_sub(1).map_or(Ok(b""), |index| numbered(&self.sections, index, "section"))
    }

    fn comdat(&self, number: u64) -> Result<Option<Comdat<'a>>> {
        number.checked_sub(1).map(|index| numbered(&self.comdats, index, "comdat")).transpose()
    }

    pub(super) fn set_initializers(&mut self) -> Result<()> {
        for &(variable, number) in &self.initializers {
            let value = self.module_value(number)?;
            if let GlobalKind::Variable { initializer, .. } = &mut self.module.globals[variable].kind {
                *initializer = Some(value);
            }
        }
        Ok(())
    }
}

/// Brings the numbers that LLVM has retired up to date, as LLVM does.
fn decode_linkage(code: u64) -> Linkage {
    Linkage(match code {
        2 | 3 | 7..=9 | 12 | 16..=19 => code as u8,
        1 => 16,
        10 => 17,
        4 => 18,
        11 => 19,
        13 | 14 => Linkage::PRIVATE.0,
        _ => Linkage::EXTERNAL.0,
    })
}
