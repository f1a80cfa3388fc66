//! The front end for the bitcode of LLVM 3.7, which DXIL is.

mod definitions;
mod function;
mod items;
mod metadata;
mod planner;

use hashbrown::HashMap;

use self::definitions::TypeFacts;
use self::items::{Item, Record, records};
use self::planner::Planner;
use super::builder::{Builder, Distinct, Draft, Forwards};
use crate::arena::Arena;
use crate::formats::bitcode::codes::{block, module, ty};
use crate::formats::bitstream::{BLOCK_INFO, BlockInfo, SubBlock, top_level_blocks};
use crate::pack::template::{Encoding, Field, Form, INDEX_WIDTHS, Kind, Register, Role, Token};

pub const MAGIC: &[u8; 4] = b"BC\xc0\xde";
/// The width of the number that begins an entry outside any block.
const TOP_ID_WIDTH: u32 = 2;

/// The classes of rows. Those of struct types follow.
mod class {
    pub const LABEL: u8 = 1;
    pub const FORWARD_LABEL: u8 = 2;
    pub const FORWARD_VALUE: u8 = 3;
    pub const NODE: u8 = 4;
    pub const FORWARD_NODE: u8 = 5;
    pub const BOOL: u8 = 6;
    pub const INT: u8 = 7;
    pub const OTHER_INT: u8 = 8;
    pub const FLOAT: u8 = 9;
    pub const OTHER_FLOAT: u8 = 10;
    pub const POINTER: u8 = 11;
    pub const OTHER: u8 = 12;
    pub const FIRST_STRUCT: u8 = 13;
}

/// Which blocks of constants are guessed to be in the order that LLVM sorts them in. The others are listed.
#[derive(Clone, Copy)]
pub struct Order {
    module_is_sorted: bool,
    functions_are_sorted: bool,
}

impl Order {
    pub const ALL: [Self; 3] = [
        Self { module_is_sorted: true, functions_are_sorted: true },
        Self { module_is_sorted: false, functions_are_sorted: true },
        Self { module_is_sorted: false, functions_are_sorted: false },
    ];
}

/// What a number in the file stands for.
#[derive(Clone, Copy)]
enum Thing {
    Template(u32),
    Row(usize),
}

#[derive(Clone, Copy)]
struct Value {
    thing: Thing,
    /// The number of its type, if that is known.
    ty: Option<u64>,
    class: u8,
}

/// The tables whose size sets the width of an index.
#[derive(Clone, Copy)]
enum Indexed {
    Types,
    TypesOfGlobals,
    Values,
    Others,
}

struct Converter<'a, 'b> {
    builder: &'b mut Builder,
    arena: &'a Arena,
    info: BlockInfo<'a>,
    order: Order,
    planner: Planner,
    distinct: Distinct,
    forwards: Forwards,
    index_widths: [u8; INDEX_WIDTHS],
    types: Vec<TypeFacts>,
    /// The type of a pointer, by the number of its pointee and its address space.
    pointers: HashMap<(u64, u64), u64>,
    attribute_groups: HashMap<u64, u32>,
    attribute_lists: Vec<u32>,
    values: Vec<Value>,
    metadata: Vec<Thing>,
    /// Whether a function has begun. Before that, rows go through the planner.
    is_in_code: bool,
}

/// Appends the rows of a module. After a failure, some may have been.
pub fn convert(builder: &mut Builder, bytes: &[u8], order: Order) -> Option<()> {
    let arena = Arena::default();
    let mut blocks = top_level_blocks(bytes.starts_with(MAGIC).then_some(bytes)?);
    let top = blocks.next()?.ok().filter(|top| top.id == block::MODULE && blocks.next().is_none())?;
    let mut converter = Converter {
        builder,
        arena: &arena,
        info: BlockInfo::new(&arena),
        order,
        planner: Planner::default(),
        distinct: Distinct::default(),
        forwards: Forwards::default(),
        index_widths: [0; INDEX_WIDTHS],
        types: Vec::new(),
        pointers: HashMap::new(),
        attribute_groups: HashMap::new(),
        attribute_lists: Vec::new(),
        values: Vec::new(),
        metadata: Vec::new(),
        is_in_code: false,
    };
    let first_row = converter.builder.plain_row(Kind::Bitcode, 0, &[]);
    converter.builder.bytes(MAGIC);
    converter.module(&top)?;
    let widths = Field::hidden(Role::Literal, u64::from_le_bytes(converter.index_widths));
    builder.tokens[first_row] = Token::row(0, builder.template(Kind::Bitcode, 0, &[widths]));
    // The magic and the module's header take three words. What follows the module is padding.
    super::parts::opaque(builder, bytes.get(12 + top.size()..)?);
    Some(())
}

impl<'a> Converter<'a, '_> {
    fn read(&self, block: &SubBlock<'a>) -> Option<Vec<Item<'a>>> {
        items::read(block, &self.info, self.arena).filter(|_| self.builder.is_within_limits())
    }

    fn module(&mut self, top: &SubBlock<'a>) -> Option<()> {
        let items = self.read(top)?;
        let blocks = |id| {
            items.iter().filter_map(
                move |item| if let Item::Block(it) = item { Some(it).filter(|it| it.id == id) } else { None },
            )
        };
        blocks(BLOCK_INFO).try_for_each(|block| self.info.read(block).ok())?;
        let mut tables = HashMap::new();
        for id in [block::ATTRIBUTE_GROUPS, block::ATTRIBUTE_LISTS, block::TYPES, block::SYMBOLS, block::CONSTANTS] {
            tables.insert(id, blocks(id).next().map_or(Some(Vec::new()), |block| self.read(block))?);
        }
        let globals = records(&items).filter(|record| matches!(record.code, module::VARIABLE | module::FUNCTION));
        self.define_attributes(&tables[&block::ATTRIBUTE_GROUPS], &tables[&block::ATTRIBUTE_LISTS]);
        self.define_types(&tables[&block::TYPES]);
        self.define_symbols(globals.clone().count(), &tables[&block::SYMBOLS]);
        let first_constant = self.values.len();
        self.define_constants(&tables[&block::CONSTANTS])?;

        let has_body = |record: &&Record| record.code == module::FUNCTION && record.values.get(2) == Some(&0);
        let (mut bodies, mut symbols) = (globals.clone().filter(has_body), 0..);
        self.begin_block(Kind::BeginBlock, top, TOP_ID_WIDTH);
        for item in &items {
            let inner = match item {
                Item::Block(inner) => inner,
                Item::Record(record) if matches!(record.code, module::VARIABLE | module::FUNCTION) => {
                    self.global(record, symbols.next()?)?;
                    continue;
                }
                _ => {
                    self.plain(item)?;
                    continue;
                }
            };
            if inner.id == block::FUNCTION {
                self.begin_code()?;
                self.function(inner, top.id_width(), *bodies.next()?.values.first()?)?;
                continue;
            }
            self.begin_block(Kind::BeginBlock, inner, top.id_width());
            match (inner.id, tables.remove(&inner.id)) {
                (block::ATTRIBUTE_GROUPS, Some(items)) => self.table(&items, Kind::Definitions, Kind::AttributeGroup),
                (block::ATTRIBUTE_LISTS, Some(items)) => self.table(&items, Kind::Definitions, Kind::AttributeList),
                (block::TYPES, Some(items)) => self.type_table(&items),
                (block::SYMBOLS, Some(items)) => self.symbol_table(&items),
                (block::CONSTANTS, Some(items)) => {
                    self.initializers(globals.clone())?;
                    self.constant_table(&items, first_constant, self.order.module_is_sorted)
                }
                (block::METADATA, _) => self.metadata_block(inner),
                _ => {
                    self.opaque_block(inner);
                    continue;
                }
            }?;
            self.end_block(inner);
        }
        self.begin_code()?;
        self.end_block(top);
        Some(())
    }

    fn begin_code(&mut self) -> Option<()> {
        if std::mem::replace(&mut self.is_in_code, true) { Some(()) } else { self.planner.flush(self.builder) }
    }

    fn begin_block(&mut self, kind: Kind, block: &SubBlock, outer_id_width: u32) {
        let head = [
            (Encoding::Fixed(outer_id_width as u8), 1),
            (Encoding::Vbr(8), block.id),
            (Encoding::Vbr(4), block.id_width()),
        ];
        self.builder.plain_row(kind, 0, &head.map(|(encoding, value)| Field::literal(encoding, value)));
    }

    fn end_block(&mut self, block: &SubBlock) {
        self.builder.plain_row(Kind::EndBlock, 0, &[Field::literal(Encoding::Fixed(block.id_width() as u8), 0_u8)]);
    }

    /// Appends the contents of a block that has begun as they are, and ends it.
    fn opaque_block(&mut self, block: &SubBlock) {
        match block.id {
            BLOCK_INFO => self.builder.bytes(block.contents()),
            _ => super::parts::opaque(self.builder, block.contents()),
        }
        self.builder.plain_row(Kind::EndBlock, 0, &[]);
    }

    /// Appends the row of `draft`, and clears that.
    fn row(&mut self, kind: Kind, class: u8, draft: &mut Draft) -> Option<usize> {
        if self.is_in_code {
            return Some(self.builder.finish_row(kind, class, draft));
        }
        let template = self.builder.template(kind, class, &draft.fields);
        let row = self.planner.row(self.builder, template, &draft.targets);
        draft.clear();
        row
    }

    /// Appends a record or an abbreviation as it is.
    fn plain(&mut self, item: &Item) -> Option<()> {
        let mut draft = Draft::default();
        match item {
            Item::Record(record) => record.draft(&mut draft, |_, _, _, _| None),
            Item::Abbreviation(start, end) => items::raw_bits(&mut draft, *start, *end),
            Item::Block(_) => return None,
        }
        self.builder.finish_row(Kind::Record, 0, &mut draft);
        Some(())
    }

    /// Appends the abbreviations of a block, and a row of `kind` that writes all its records, which are of `defined`.
    fn table(&mut self, items: &[Item], kind: Kind, defined: Kind) -> Option<()> {
        items.iter().filter(|item| !matches!(item, Item::Record(_))).try_for_each(|item| self.plain(item))?;
        self.builder.command(kind, defined as u64);
        Some(())
    }

    fn type_table(&mut self, items: &[Item]) -> Option<()> {
        items.iter().filter(|item| !matches!(item, Item::Record(_))).try_for_each(|item| self.plain(item))?;
        if let Some(record) = records(items).next().filter(|record| record.code == ty::COUNT) {
            let (mut draft, count) = (Draft::default(), self.types.len() as u64);
            record.draft(&mut draft, |draft, _, value, encoding| {
                (value == count).then(|| draft.fields.push(Field::register(Register::TypeCount, Form::Plain, encoding)))
            });
            self.builder.finish_row(Kind::Record, 0, &mut draft);
        }
        self.table(&[], Kind::Definitions, Kind::Type)
    }

    /// Appends a field that has the number of `thing`, which is in the table `indexed`.
    fn refer(
        &mut self,
        draft: &mut Draft,
        thing: Thing,
        form: Form,
        encoding: Encoding,
        indexed: Indexed,
    ) -> Option<()> {
        let known = &mut self.index_widths[indexed as usize];
        let encoding = match encoding {
            Encoding::Fixed(width) if [0, width].contains(known) => {
                *known = width;
                Encoding::Index(indexed as u8)
            }
            Encoding::Char6 => return None,
            _ => encoding,
        };
        match thing {
            Thing::Template(child) if !self.builder.is_low(child) => return None,
            Thing::Template(child) => draft.fields.push(Field::new(Role::Use, form, encoding, child)),
            Thing::Row(row) => self.builder.slot(draft, form, encoding, row),
        }
        Some(())
    }

    fn type_facts(&self, number: u64) -> Option<&TypeFacts> {
        self.types.get(usize::try_from(number).ok()?)
    }

    fn refer_to_type(&mut self, draft: &mut Draft, number: u64, encoding: Encoding) -> Option<()> {
        self.refer(draft, Thing::Template(self.type_facts(number)?.template), Form::Plain, encoding, Indexed::Types)
    }

    fn value(&self, number: u64) -> Option<Value> {
        self.values.get(usize::try_from(number).ok()?).copied()
    }
}
