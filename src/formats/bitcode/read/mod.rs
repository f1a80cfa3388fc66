//! Reads bitcode into the IR. Every id is checked here; types are the verifier's to check.

mod attributes;
mod bodies;
mod constants;
mod debug;
mod envelope;
mod fast_path;
mod fields;
mod forms;
mod function;
mod globals;
mod instruction;
mod memo;
mod memory;
mod metadata;
mod types;

use self::envelope::Envelope;
use self::fields::Fields;
use super::codes::{CASTS, block, foreign_name, module, symbol};
use crate::arena::{Arena, List, Map};
use crate::error::{Error, Result};
use crate::formats::bitstream::{BLOCK_INFO, BlockInfo, Entry, Record, SubBlock};
use crate::formats::{data_layout, dialect, limits};
use crate::ir::{AttributeGroup, Comdat, GlobalId, MdKind, Module, Name, Op, TypeId, Value};

/// Reads a module.
pub fn read<'a>(bytes: &'a [u8], arena: &'a Arena) -> Result<Module<'a>> {
    read_with(bytes, arena, false)
}

/// Reads a module. With `parallel`, the functions of a large one are shared out among threads.
pub fn read_with<'a>(bytes: &'a [u8], arena: &'a Arena, parallel: bool) -> Result<Module<'a>> {
    let (bytes, start) = envelope::unwrap(bytes)?;
    let module = Envelope::open(bytes, arena).and_then(|envelope| {
        Reader::new(arena, &envelope)
            .read_module(&envelope.module, parallel)
            .map_err(|error| error.at(envelope.module.place()))
    });
    module.map_err(|error| error.within(start))
}

/// A module that is being read, and what the file's numbers stand for in it.
#[derive(Clone)]
struct Reader<'a> {
    module: Module<'a>,
    types: List<'a, TypeId>,
    /// The globals and then the constants, as rows of the module's constants.
    values: List<'a, Value>,
    attribute_groups: Map<'a, u64, AttributeGroup<'a>>,
    attribute_count: usize,
    kinds: Map<'a, u64, MdKind>,
    sections: List<'a, Name<'a>>,
    comdats: List<'a, Comdat<'a>>,
    /// Variables, and the numbers of their initializers, which come later.
    initializers: List<'a, (GlobalId, u64)>,
    /// The names of modern globals.
    strings: &'a [u8],
    /// How many metadata nodes the module has, and where those of the current function start. Equal until then.
    shared_nodes: usize,
    first_local_node: usize,
}

impl<'a> Reader<'a> {
    fn new(arena: &'a Arena, envelope: &Envelope<'a>) -> Self {
        Self {
            module: Module { producer: envelope.producer, ..Module::new(arena, envelope.dialect) },
            strings: envelope.strings,
            shared_nodes: 0,
            first_local_node: 0,
            types: arena.list(),
            values: arena.list_for(128),
            attribute_groups: arena.map(),
            attribute_count: 0,
            kinds: arena.map(),
            sections: arena.list(),
            comdats: arena.list(),
            initializers: arena.list(),
        }
    }

    fn read_module(mut self, top: &SubBlock<'a>, parallel: bool) -> Result<Module<'a>> {
        let arena = self.module.arena;
        let mut info = BlockInfo::new(arena);
        // Bodies wait until the end, when every function has its name.
        let mut bodies = arena.list();
        self.module.constants.reserve(128);
        self.module.constants.reserve_constants(96);
        self.module.globals.reserve(32);
        top.read(&BlockInfo::new(arena), &mut |entry| match entry {
            Entry::Record(record) => self.read_module_record(record),
            Entry::Block(inner) => match inner.id {
                BLOCK_INFO => info.read(&inner),
                block::ATTRIBUTE_GROUPS => inner.read_records(&info, |record| self.read_attribute_group(record)),
                block::ATTRIBUTE_LISTS => inner.read_records(&info, |record| self.read_attribute_list(record)),
                block::TYPES => self.read_types(&inner, &info),
                block::CONSTANTS => self.read_module_constants(&inner, &info),
                block::METADATA | block::METADATA_KINDS => self.read_metadata(&inner, &info),
                block::SYNC_SCOPES => self.read_sync_scopes(&inner, &info),
                // Modern globals have their names in their records.
                block::SYMBOLS if !self.module.is_dxil() => Ok(()),
                block::SYMBOLS => inner.read_records(&info, |record| self.read_global_name(record)),
                block::FUNCTION => {
                    bodies.push(inner);
                    limits::GLOBALS.check(bodies.len())
                }
                block::USE_LISTS | block::BUNDLE_TAGS => Ok(()),
                other => Err(unknown("block", other)),
            },
        })?;
        self.set_initializers()?;
        self.check_metadata()?;
        self.module.is_dialect_known = !self.module.is_dxil() || dialect::states_dxil(&self.module);
        self.read_bodies(&bodies, &info, parallel)?;
        Ok(self.module)
    }

    fn read_module_record(&mut self, record: Record<'_, 'a>) -> Result<()> {
        let (mut fields, arena) = (Fields::of(record), self.module.arena);
        match record.code {
            module::VERSION if fields.next()? == if self.module.is_dxil() { 1 } else { 2 } => {}
            module::VERSION => {
                return Err(Error::unsupported("a version of the bitcode format that its LLVM does not write"));
            }
            module::SYMBOLS_OFFSET => {}
            module::SOURCE_NAME => self.module.source_name = fields.text(arena),
            module::TRIPLE => self.module.triple = fields.text(arena),
            module::DATA_LAYOUT => self.module.data_layout = fields.text(arena),
            module::SECTION => self.sections.push(fields.text(arena)),
            module::COMDAT if !self.module.is_dxil() => {
                self.comdats.push(Comdat { name: self.table_name(&mut fields)?, selection: fields.next()? as u8 });
            }
            module::COMDAT => {
                let [selection, _] = fields.take()?;
                self.comdats.push(Comdat { name: fields.text(arena), selection: selection as u8 });
            }
            module::VARIABLE => self.read_variable(fields)?,
            module::FUNCTION => self.read_function_header(fields)?,
            other => return Err(unknown("module record", other)),
        }
        limits::GLOBALS.check(self.sections.len().max(self.comdats.len()))
    }

    fn read_sync_scopes(&mut self, block: &SubBlock<'a>, info: &BlockInfo<'a>) -> Result<()> {
        self.module.sync_scopes.clear();
        block.read_records(info, |record| {
            self.module.sync_scopes.push(Fields::of(record).text(self.module.arena));
            limits::SCOPES.check(self.module.sync_scopes.len())
        })?;
        match self.module.sync_scopes[..] {
            [b"singlethread", b"", ..] => Ok(()),
            _ => Err(malformed("the list of synchronization scopes")),
        }
    }

    /// Takes the place in the table of strings that a modern record starts with.
    fn table_name(&self, fields: &mut Fields<'_>) -> Result<Name<'a>> {
        if self.module.is_dxil() {
            return Ok(b"");
        }
        let [start, len] = fields.take()?;
        let name = self.strings.get(start as usize..).and_then(|rest| rest.get(..len as usize));
        name.ok_or_else(|| Error::damaged("a name lies outside the table of strings"))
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
    Error::unsupported(foreign_name(what, code).map_or_else(|| format!("bitcode {what} {code}"), str::to_owned))
}

#[inline]
fn cast(code: u64) -> Result<Op> {
    CASTS
        .get(code as usize)
        .copied()
        .ok_or_else(|| if code == 13 { unknown("cast", 13) } else { missing("cast", code) })
}

fn address_space(field: u64) -> Result<u32> {
    u32::try_from(field)
        .ok()
        .filter(|&space| space <= data_layout::MAX_SPACE)
        .ok_or_else(|| malformed("an address space"))
}

#[cold]
fn malformed(what: &str) -> Error {
    Error::damaged(format!("{what} is malformed"))
}

#[test]
fn an_address_space_has_24_bits() {
    assert_eq!(address_space(0xff_ffff).unwrap(), 0xff_ffff);
    assert!(address_space(1 << 24).is_err() && address_space(1 << 32).is_err());
}
