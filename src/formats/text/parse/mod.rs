//! Text to IR.
//!
//! The first pass reads everything but the bodies of functions, which it steps over. The second reads those, with
//! every global, attribute group and metadata node known.
//!
//! Text does not name its version. It is read as LLVM 3.7 until a word says otherwise, and then again from the start.
//! A modern module gets the oldest version that has all of its words.

mod attributes;
mod calls;
mod constants;
mod cursor;
mod debug_info;
mod function;
mod globals;
mod instructions;
mod metadata;
mod symbols;
mod types;

use self::attributes::AttributeTables;
use self::cursor::Cursor;
use self::function::Locals;
use self::globals::Postponed;
use self::metadata::MetadataTables;
use self::symbols::Symbols;
use super::words::{DXIL_TRIPLE, MODERN};
use crate::arena::{Arena, List};
use crate::error::{Error, Result};
use crate::formats::{data_layout, dialect, limits};
use crate::ir::{Block, Body, Dialect, DxRecognizer, GlobalId, MAX_NESTING, Module, Node, TypeId, Value};

/// The first LLVM without typed pointers.
const OPAQUE_ONLY: u8 = 17;

/// LLVM's instructions and constants that the IR does not have. No shader can hold them.
#[rustfmt::skip]
const FOREIGN: [&str; 16] = [
    "invoke", "landingpad", "resume", "catchswitch", "catchpad", "catchret", "cleanuppad", "cleanupret", "callbr",
    "va_arg", "ptrtoaddr", "uselistorder", "no_cfi", "dso_local_equivalent", "ptrauth", "x86_mmx",
];

/// Reads and verifies a module.
pub fn read<'a>(text: &'a [u8], arena: &'a Arena) -> Result<Module<'a>> {
    let mut old = Parser::new(arena, text, Guess::Dxil);
    let outcome = old.module();
    // No other reading would be within the limits, and each takes as much memory again.
    old.check_counts()?;
    if let Some(guess) = old.next_guess {
        let (new, outcome) = read_modern(text, arena, guess);
        return outcome.map(|()| new.module);
    }
    let is_dxil = dialect::states_dxil(&old.module);
    // Some debug info is spelled alike in both dialects and means something else, so there the modern reading wins.
    let has_debug_info = || old.module.metadata.nodes.items().iter().any(|node| matches!(node, Node::Debug { .. }));
    if !is_dxil && (outcome.is_err() || has_debug_info()) {
        let (new, new_outcome) = read_modern(text, arena, Guess::TypedPointers);
        // Of two errors, the later one comes from the better guess.
        if new_outcome.is_ok() || outcome.is_err() && new.progress() > old.progress() {
            return new_outcome.map(|()| new.module);
        }
    }
    outcome.map(|()| Module { is_dialect_known: is_dxil, ..old.module })
}

fn read_modern<'a>(text: &'a [u8], arena: &'a Arena, guess: Guess) -> (Parser<'a>, Result<()>) {
    let mut parser = Parser::new(arena, text, guess);
    let outcome = parser.module();
    // LLVM 17 and later read `T*` as `ptr`, whatever `T` is.
    if guess == Guess::TypedPointers && (outcome.is_err() || !parser.has_seen_star) && parser.check_counts().is_ok() {
        return read_modern(text, arena, Guess::OpaquePointers);
    }
    (parser, outcome)
}

/// What a text is taken for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Guess {
    Dxil,
    TypedPointers,
    OpaquePointers,
}

struct Parser<'a> {
    arena: &'a Arena,
    cursor: Cursor<'a>,
    module: Module<'a>,
    /// Where new values go: the function that is being read; outside one, a stand-in that holds the module's constants.
    body: Body<'a>,
    is_in_function: bool,
    /// What to try next, once a word has shown that the text is no DXIL.
    next_guess: Option<Guess>,
    has_seen_star: bool,
    program_space: u32,
    depth: usize,
    /// What the functions before this one hold.
    earlier_values: usize,
    earlier_blocks: usize,

    types: Symbols<'a, TypeId>,
    /// The opaque pointers of the usual address spaces, which half of all modern operands have.
    pointers: [Option<TypeId>; 8],
    /// The types that were used before their definition, and where.
    early_types: List<'a, (TypeId, usize)>,
    globals: Symbols<'a, GlobalId>,
    postponed: Postponed<'a>,
    attributes: AttributeTables<'a>,
    metadata: MetadataTables<'a>,
    locals: Locals<'a>,
    recognizer: DxRecognizer,

    /// Stacks for the lists that are being read.
    operands: List<'a, Value>,
    type_stack: List<'a, TypeId>,
    targets: List<'a, Block>,
}

impl<'a> Parser<'a> {
    fn new(arena: &'a Arena, text: &'a [u8], guess: Guess) -> Self {
        let mut module = Module::new(arena, if guess == Guess::Dxil { Dialect::Dxil } else { Dialect::Llvm(MODERN) });
        module.has_typed_pointers = guess != Guess::OpaquePointers;
        Self {
            arena,
            cursor: Cursor::new(arena, text),
            module,
            body: Body::new(arena, GlobalId::NONE, &[]),
            is_in_function: false,
            next_guess: None,
            has_seen_star: false,
            program_space: 0,
            depth: 0,
            earlier_values: 0,
            earlier_blocks: 0,
            types: Symbols::new(arena, text.len()),
            pointers: [None; 8],
            early_types: arena.list(),
            globals: Symbols::new(arena, text.len()),
            postponed: Postponed::new(arena),
            attributes: AttributeTables::new(arena),
            metadata: MetadataTables::new(arena, text.len()),
            locals: Locals::new(arena, 0),
            recognizer: DxRecognizer::default(),
            operands: arena.list(),
            type_stack: arena.list(),
            targets: arena.list(),
        }
    }

    fn module(&mut self) -> Result<()> {
        while !self.cursor.rest().is_empty() {
            self.statement()?;
            self.check_counts()?;
        }
        self.check_types()?;
        self.module.types.check_nesting()?;
        self.finish_globals()?;
        self.swap_constants();
        self.functions()?;
        self.module.types.check_nesting()?;
        self.check_metadata()?;
        self.finish_attributes()?;
        self.state_alignments();
        Ok(())
    }

    /// How far the reading has come.
    fn progress(&self) -> (bool, usize, usize) {
        (self.is_in_function, self.module.bodies.len(), self.cursor.at)
    }

    fn statement(&mut self) -> Result<()> {
        let start = self.cursor.at;
        match self.cursor.peek() {
            b'!' => return self.metadata_definition(),
            b'%' => return self.type_definition(),
            b'@' => return self.variable(),
            b'$' => return self.comdat_definition(),
            b'^' => return Err(self.cursor.unsupported("a module summary")),
            _ => {}
        }
        match self.cursor.word() {
            b"define" => self.function_header(true),
            b"declare" => self.function_header(false),
            b"attributes" => self.attribute_group(),
            b"target" => self.target(),
            b"source_filename" => {
                self.needs(MODERN, start)?;
                self.cursor.expect(b'=')?;
                self.cursor.string().map(|name| self.module.source_name = name)
            }
            b"module" => Err(self.cursor.unsupported("inline assembly")),
            b"uselistorder" | b"uselistorder_bb" => Err(self.cursor.unsupported("uselistorder")),
            _ => {
                self.cursor.at = start;
                Err(self.cursor.expected("a definition"))
            }
        }
    }

    /// Text takes some bytes for each thing that it adds, so a look after each statement is soon enough.
    #[inline]
    fn check_counts(&self) -> Result<()> {
        let counts = limits::VALUES
            .check(self.earlier_values + self.body.count())
            .and_then(|()| limits::BLOCKS.check(self.earlier_blocks + self.body.block_count()))
            .and_then(|()| limits::TYPES.check(self.module.types.count()))
            .and_then(|()| limits::GLOBALS.check(self.module.globals.len()))
            .and_then(|()| limits::NODES.check(self.module.metadata.nodes.len()));
        counts.map_err(|error| error.at(self.cursor.place(self.cursor.at)))
    }

    fn target(&mut self) -> Result<()> {
        let is_triple = self.cursor.eat_word("triple");
        if !is_triple {
            self.cursor.expect_word("datalayout")?;
        }
        self.cursor.expect(b'=')?;
        let (start, text) = (self.cursor.at, self.cursor.string()?);
        if !is_triple {
            self.module.data_layout = text;
            self.program_space = data_layout::program_space(text);
            return Ok(());
        }
        self.module.triple = text;
        if text.starts_with(b"spir") { self.needs(MODERN, start) } else { Ok(()) }
    }

    /// Moves the module's constants into the stand-in body, or back.
    fn swap_constants(&mut self) {
        std::mem::swap(&mut *self.body, &mut self.module.constants);
    }

    /// Notes that the token at `at` came with this version of LLVM, and fails if the guess was wrong.
    #[inline]
    fn needs(&mut self, version: u8, at: usize) -> Result<()> {
        match &mut self.module.dialect {
            _ if version == 0 => Ok(()),
            Dialect::Llvm(known) if version < OPAQUE_ONLY || !self.module.has_typed_pointers => {
                *known = version.max(*known);
                Ok(())
            }
            _ => {
                Err(self
                    .guess_again(if version < OPAQUE_ONLY { Guess::TypedPointers } else { Guess::OpaquePointers }, at))
            }
        }
    }

    #[cold]
    fn guess_again(&mut self, guess: Guess, at: usize) -> Error {
        if self.module.triple == DXIL_TRIPLE {
            return self.cursor.blame(at, "is newer than LLVM 3.7, which DXIL is");
        }
        self.next_guess = Some(guess);
        Error::internal("a wrong guess at the version")
    }

    /// The error for a word that is not known. DXIL gains no words; in modern text it may be a newer LLVM's.
    #[cold]
    fn unknown(&self, what: &str) -> Error {
        let is_foreign = FOREIGN.iter().any(|word| self.cursor.is_at(word));
        if self.module.is_dxil() && !is_foreign || !self.cursor.peek().is_ascii_alphabetic() {
            let article = if what.starts_with(['a', 'i', 'o']) { "an" } else { "a" };
            return self.cursor.expected(&format!("{article} {what}"));
        }
        self.cursor.unsupported(format!("the {what} `{}`", self.cursor.token_at(self.cursor.at)))
    }

    /// Runs `parse` one level deeper.
    #[inline]
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            return Err(self.cursor.error(format!("nesting past the limit of {MAX_NESTING}")));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Runs `item` for each item of a list that is open, up to `close`.
    #[inline]
    fn list(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        let mut has_more = !self.cursor.eat(close);
        while has_more {
            item(self)?;
            has_more = self.cursor.has_more(close)?;
        }
        Ok(())
    }
}
