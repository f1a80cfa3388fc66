//! Reads bitcode into the IR. Every id is checked here; types are the verifier's to check.

mod attributes;
mod constants;
mod fields;
mod function;
mod globals;
mod instruction;
mod metadata;
mod types;

use self::fields::Fields;
use super::MAGIC;
use super::codes::{block, module, symbol};
use crate::arena::{Arena, List, Map};
use crate::error::{Error, Place, Result};
use crate::formats::bitstream::{BLOCK_INFO, BlockInfo, Entry, Record, SubBlock, top_level_blocks};
use crate::ir::{AttributeGroup, Comdat, Dialect, GlobalId, MdKind, Module, Name, TypeId, Value};

/// Reads a module.
pub fn read<'a>(bytes: &'a [u8], arena: &'a Arena) -> Result<Module<'a>> {
    if !bytes.starts_with(&MAGIC) {
        return Err(Error::damaged("the bitcode lacks its magic number").at(Place::Byte(0)));
    }
    for top in top_level_blocks(bytes) {
        let top = top?;
        match top.id {
            block::MODULE => return Reader::new(arena).read_module(&top).map_err(|error| error.at(top.place())),
            block::IDENTIFICATION => return Err(Error::unsupported("bitcode of an LLVM newer than 3.7")),
            _ => {}
        }
    }
    Err(Error::damaged("the bitcode holds no module").at(Place::Byte(MAGIC.len())))
}

/// A module that is being read, and what the file's numbers stand for in it.
struct Reader<'a> {
    module: Module<'a>,
    types: List<'a, TypeId>,
    /// The globals and then the constants, as rows of the module's constants.
    values: List<'a, Value>,
    attribute_groups: Map<'a, u64, AttributeGroup<'a>>,
    kinds: Map<'a, u64, MdKind>,
    sections: List<'a, Name<'a>>,
    comdats: List<'a, Comdat<'a>>,
    /// Variables, and the numbers of their initializers, which come later.
    initializers: List<'a, (GlobalId, u64)>,
}

impl<'a> Reader<'a> {
    fn new(arena: &'a Arena) -> Self {
        Self {
            module: Module::new(arena, Dialect::Dxil),
            types: arena.list(),
            values: arena.list_for(128),
            attribute_groups: arena.map(),
            kinds: arena.map(),
            sections: arena.list(),
            comdats: arena.list(),
            initializers: arena.list(),
        }
    }

    fn read_module(mut self, top: &SubBlock<'a>) -> Result<Module<'a>> {
        let arena = self.module.arena;
        let mut info = BlockInfo::new(arena);
        // Bodies wait until the end, when every function has its name.
        let mut bodies = arena.list();
        self.module.constants.reserve(128);
        self.module.constants.reserve_constants(96);
        self.module.globals.reserve(32);
        top.read(&BlockInfo::new(arena), |entry| match entry {
            Entry::Record(record) => self.read_module_record(record),
            Entry::Block(inner) => match inner.id {
                BLOCK_INFO => info.read(&inner),
                block::ATTRIBUTE_GROUPS => inner.read_records(&info, |record| self.read_attribute_group(record)),
                block::ATTRIBUTE_LISTS => inner.read_records(&info, |record| self.read_attribute_list(record)),
                block::TYPES => self.read_types(&inner, &info),
                block::CONSTANTS => self.read_module_constants(&inner, &info),
                block::METADATA => self.read_metadata(&inner, &info),
                block::SYMBOLS => inner.read_records(&info, |record| self.read_global_name(record)),
                block::FUNCTION => {
                    bodies.push(inner);
                    Ok(())
                }
                block::USE_LISTS => Ok(()),
                other => Err(unknown("block", other)),
            },
        })?;
        self.set_initializers()?;
        self.check_metadata()?;
        self.read_bodies(&bodies, &info)?;
        Ok(self.module)
    }

    fn read_module_record(&mut self, record: Record<'_, 'a>) -> Result<()> {
        let (mut fields, arena) = (Fields::of(record), self.module.arena);
        match record.code {
            module::VERSION if fields.next()? == 1 => {}
            module::VERSION => return Err(Error::unsupported("a bitcode version other than LLVM 3.7's")),
            module::TRIPLE => self.module.triple = fields.text(arena),
            module::DATA_LAYOUT => self.module.data_layout = fields.text(arena),
            module::SECTION => self.sections.push(fields.text(arena)),
            module::COMDAT => {
                let [selection, _] = fields.take()?;
                self.comdats.push(Comdat { name: fields.text(arena), selection: selection as u8 });
            }
            module::VARIABLE => self.read_variable(fields)?,
            module::FUNCTION => self.read_function_header(fields)?,
            other => return Err(unknown("module record", other)),
        }
        Ok(())
    }

    fn read_global_name(&mut self, record: Record<'_, 'a>) -> Result<()> {
        if record.code == symbol::VALUE {
            let mut fields = Fields::of(record);
            let global = self.module.constants.as_global(self.module_value(fields.next()?)?);
            let global = global.ok_or_else(|| Error::damaged("a name is given to a constant"))?;
            self.module.globals[global].name = fields.text(self.module.arena);
        }
        Ok(())
    }

    #[inline]
    fn ty(&self, number: u64) -> Result<TypeId> {
        numbered(&self.types, number, "type")
    }

    fn module_value(&self, number: u64) -> Result<Value> {
        numbered(&self.values, number, "value")
    }
}

/// The entry that the file calls `number`.
#[inline]
fn numbered<T: Copy>(list: &[T], number: u64, what: &'static str) -> Result<T> {
    usize::try_from(number).ok().and_then(|index| list.get(index)).copied().ok_or_else(|| missing(what, number))
}

#[cold]
fn missing(what: &str, number: u64) -> Error {
    Error::damaged(format!("there is no {what} {number}"))
}

#[cold]
fn unknown(what: &str, code: u32) -> Error {
    Error::unsupported(format!("bitcode {what} {code}"))
}

#[cold]
fn malformed(what: &str) -> Error {
    Error::damaged(format!("{what} is malformed"))
}
