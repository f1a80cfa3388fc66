//! The front ends, which turn shaders into rows.
//!
//! They guess: at which fields are references, and at the orders that compilers use. A wrong guess costs bytes but is
//! never a fault, since rows count only once they have been seen to give the file back.

mod bitcode;
mod builder;
mod dxbc;
mod parts;
mod spirv;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use self::bitcode::Order;
use self::builder::{Builder, Draft, WORD};
use super::sizes::Section;
use crate::arena::Exhausted;
use crate::formats::container::{self, Container, Part, Program, tag};
use crate::formats::wrappers::find_containers;
use crate::pack::emit::PROGRAM_HEADER_BYTES;
use crate::pack::index::MAX_SHADER_BYTES;
use crate::pack::template::{Field, Form, Kind, Register, Table, Token};

/// A shader as rows, with templates of its own.
pub struct Shader {
    pub table: Table,
    pub tokens: Vec<Token>,
    pub own_bytes: Vec<u8>,
    pub spans: Vec<Span>,
}

/// A section of a shader, for the account of sizes.
#[derive(Clone, Copy)]
pub struct Span {
    pub section: Section,
    pub first_token: usize,
    pub bytes: usize,
    pub own_bytes: usize,
}

/// The digest in the header of `file`, if that is a container.
pub fn digest_of(file: &[u8]) -> Option<[u8; 16]> {
    file.strip_prefix(container::MAGIC)?.first_chunk().copied()
}

/// The rows of `file`, unless it is no shader or they would not give it back.
pub fn convert(file: &[u8]) -> Option<Shader> {
    if file.len() > MAX_SHADER_BYTES {
        return None;
    }
    // Nearly always the first guess holds, and one check of the whole file is enough.
    [false, true].into_iter().find_map(|checks_modules| {
        let mut converter = Converter { builder: Builder::default(), spans: Vec::new(), checks_modules };
        // A module can say so much in few bits that reading it would pass the limit of its arena.
        match catch_unwind(AssertUnwindSafe(|| converter.file(file))) {
            Err(panic) if !panic.is::<Exhausted>() => resume_unwind(panic),
            result => result.ok()??,
        }
        let Converter { mut builder, spans, .. } = converter;
        builder.plain_row(Kind::End, 0, &[]);
        builder.gives(0..builder.tokens.len(), digest_of(file).as_ref(), file).then(|| {
            let (table, tokens, own_bytes) = builder.into_parts();
            Shader { table, tokens, own_bytes, spans }
        })
    })
}

struct Converter {
    builder: Builder,
    spans: Vec<Span>,
    /// Whether to try each order for each module, and to deflate one that none fits.
    checks_modules: bool,
}

impl Converter {
    fn span(&mut self, section: Section, bytes: usize, fill: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        let (first_token, own_before) = (self.builder.tokens.len(), self.builder.own_bytes.len());
        fill(self)?;
        self.spans.push(Span { section, first_token, bytes, own_bytes: self.builder.own_bytes.len() - own_before });
        Some(())
    }

    fn file(&mut self, file: &[u8]) -> Option<()> {
        match file.first_chunk()? {
            bitcode::MAGIC => self.span(Section::Bitcode, file.len(), |this| this.module(file)),
            spirv::MAGIC => self.span(Section::Spirv, file.len(), |this| spirv::convert(&mut this.builder, file)),
            _ => self.containers(file),
        }
    }

    /// Takes a container, or a file that has some inside it, such as an engine's blob of permutations.
    fn containers(&mut self, file: &[u8]) -> Option<()> {
        let leading = file.starts_with(container::MAGIC).then(|| Container::parse(file).ok()).flatten();
        let mut done = 0;
        if let Some(container) = leading {
            self.container(container, false)?;
            done = container.bytes().len();
        }
        let (start, mut found) = (done, leading.is_some());
        for (offset, container) in find_containers(&file[start..]) {
            self.other_bytes(&file[done..start + offset])?;
            self.container(container, true)?;
            (done, found) = (start + offset + container.bytes().len(), true);
        }
        found.then(|| self.other_bytes(&file[done..]))?
    }

    fn other_bytes(&mut self, bytes: &[u8]) -> Option<()> {
        if bytes.is_empty() {
            return Some(());
        }
        self.span(Section::Other, bytes.len(), |this| {
            parts::opaque(&mut this.builder, bytes);
            Some(())
        })
    }

    fn container(&mut self, container: Container, is_inside: bool) -> Option<()> {
        let container = Container::parse(container.bytes()).ok().filter(|alone| alone.irregularity().is_none())?;
        let in_parts: usize = container.parts().map(|part| part.footprint()).sum();
        self.span(Section::Headers, container.bytes().len() - in_parts, |this| {
            this.builder.command(Kind::Container, container.parts().count() as u64);
            this.builder.own_bytes.extend(is_inside.then_some(container.digest().0).into_iter().flatten());
            Some(())
        })?;
        container
            .parts()
            .try_for_each(|part| self.span(Section::Part(part.tag), part.footprint(), |this| this.part(part)))?;
        self.builder.plain_row(Kind::EndContainer, 0, &[]);
        self.builder.is_within_limits().then_some(())
    }

    fn part(&mut self, part: Part) -> Option<()> {
        let mut draft = Draft::default();
        draft.text(&part.tag);
        self.builder.finish_row(Kind::Part, 0, &mut draft);
        match Program::parse(part) {
            Ok(program) if program.start == part.start + PROGRAM_HEADER_BYTES => {
                let (header, rest) = part.data.split_at(PROGRAM_HEADER_BYTES);
                let derived = [(1, Register::PartWords, part.data.len() / 4), (5, Register::ProgramBytes, rest.len())];
                draft
                    .fields
                    .extend(header.as_chunks().0.iter().map(|word| Field::literal(WORD, u32::from_le_bytes(*word))));
                for (at, register, value) in derived {
                    if draft.fields[at].value == value as u64 {
                        draft.fields[at] = Field::register(register, Form::Late, WORD);
                    }
                }
                self.builder.finish_row(Kind::Record, 0, &mut draft);
                if self.module(program.bitcode).is_none() {
                    self.checks_modules.then(|| self.builder.deflated(program.bitcode))?;
                }
                parts::opaque(&mut self.builder, &rest[program.bitcode.len()..]);
            }
            _ if tag::TOKENS.contains(&part.tag) => dxbc::convert(&mut self.builder, part.data),
            _ if &part.tag == b"Aon9" => dxbc::convert_level_9(&mut self.builder, part.data),
            _ => parts::convert(&mut self.builder, part.tag, part.data),
        }
        Some(())
    }

    /// Appends the rows of a module, or nothing.
    fn module(&mut self, bytes: &[u8]) -> Option<()> {
        let (start, builder) = (self.builder.tokens.len(), &mut self.builder);
        if !self.checks_modules {
            return bitcode::convert(builder, bytes, Order::ALL[0]);
        }
        Order::ALL.into_iter().find_map(|order| {
            let end = bitcode::convert(builder, bytes, order).map(|()| builder.plain_row(Kind::End, 0, &[]));
            let end = end.filter(|&end| builder.gives(start..end + 1, None, bytes));
            builder.tokens.truncate(end.unwrap_or(start));
            end.map(|_| ())
        })
    }
}
