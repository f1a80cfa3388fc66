//! IR to text, in the module's dialect. The text is ASCII, and holds only what the module's roots can reach.

mod attributes;
mod constants;
mod debug_info;
mod globals;
mod instructions;
mod metadata;
mod names;
mod out;
mod types;

use self::attributes::GroupNumbers;
use self::metadata::NodeNumbers;
use self::names::{Label, LocalLabels};
use self::out::Out;
use self::types::TypeTexts;
use super::words::DXIL_TRIPLE;
use crate::arena::{List, Map};
use crate::error::{Error, Result};
use crate::formats::{block_address, data_layout, limits};
use crate::ir::{Dialect, GlobalId, Module, Table, TypeId};

/// Makes `text` the text of `module`, after giving its DXIL operations their declarations.
pub fn write(module: &mut Module<'_>, text: &mut Vec<u8>) -> Result<()> {
    module.declare_dx_ops()?;
    block_address::replace_dangling(module);
    let mut printer = Printer::new(module, Out::new(std::mem::take(text)));
    printer.globals()?;
    printer.attribute_groups();
    printer.metadata_definitions()?;

    // Which types to define is known only now, and they come first.
    let head_start = printer.out.len();
    printer.header();
    printer.type_definitions();
    printer.check()?;
    *text = printer.out.into_bytes();
    let head_len = text.len() - head_start;
    text.rotate_right(head_len);
    if text.first() == Some(&b'\n') {
        text.remove(0);
    }
    Ok(())
}

struct Printer<'m, 'a> {
    module: &'m Module<'a>,
    /// The module's version of LLVM; 0 for DXIL.
    version: u8,
    program_space: u32,
    out: Out,
    /// The first thing met that has no spelling.
    fault: Option<Error>,
    types: TypeTexts<'a>,
    global_labels: Table<'a, GlobalId, Label<'a>>,
    locals: LocalLabels<'a>,
    groups: GroupNumbers<'a>,
    nodes: NodeNumbers<'a>,
    /// The text of each float so far, which is slow to work out.
    floats: Map<'a, (TypeId, u64), &'a [u8]>,
    scratch: List<'a, u8>,
}

impl<'m, 'a> Printer<'m, 'a> {
    fn new(module: &'m Module<'a>, out: Out) -> Self {
        let arena = module.arena;
        Self {
            module,
            version: if let Dialect::Llvm(version) = module.dialect { version } else { 0 },
            program_space: data_layout::program_space(module.data_layout),
            out,
            fault: None,
            types: TypeTexts::new(module),
            global_labels: names::global_labels(module),
            locals: LocalLabels::new(arena),
            groups: GroupNumbers::new(module),
            nodes: NodeNumbers::new(module),
            floats: arena.map(),
            scratch: arena.list(),
        }
    }

    fn header(&mut self) {
        let module = self.module;
        let source_name = if module.is_dxil() { b"" } else { module.source_name };
        // Text that does not show its age is read as DXIL. After DXIL's triple, `ptr` comes too late to show it.
        let shows_age = !source_name.is_empty()
            || module.triple.starts_with(b"spir")
            || self.types.has_said_ptr && module.triple != DXIL_TRIPLE;
        self.out.when(!module.is_dxil() && !shows_age, "source_filename = \"\"\n");
        let lines = [
            ("source_filename", source_name),
            ("target datalayout", module.data_layout),
            ("target triple", module.triple),
        ];
        for (key, text) in lines.into_iter().filter(|(_, text)| !text.is_empty()) {
            self.out.text(key).text(" = ").string(text).text("\n");
        }
        // An empty file would not be known for a module.
        self.out.when(self.out.len() == 0, "target triple = \"\"\n");
    }

    /// Notes that the module holds something that cannot be written.
    #[cold]
    fn cannot_spell(&mut self, what: &str) {
        self.fault.get_or_insert_with(|| Error::unsupported(format!("{what}, as text")));
    }

    /// Notes that `what`, if it `is_there`, has no spelling in DXIL. Its bitcode can hold more than its text.
    #[inline]
    fn only_modern(&mut self, is_there: bool, what: &str) {
        if is_there && self.version == 0 {
            self.cannot_spell(&format!("{what} in DXIL"));
        }
    }

    /// Fails if something could not be written.
    #[inline]
    fn check(&mut self) -> Result<()> {
        limits::check_text(self.out.len())?;
        self.fault.take().map_or(Ok(()), Err)
    }

    /// Runs `each` for every item, with commas between.
    #[inline]
    fn list<T>(&mut self, items: impl IntoIterator<Item = T>, mut each: impl FnMut(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            if self.out.is_full() {
                return;
            } else if index > 0 {
                self.out.text(", ");
            }
            each(self, item);
        }
    }
}
