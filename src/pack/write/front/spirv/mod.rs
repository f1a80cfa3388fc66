//! The front end for SPIR-V.
//!
//! Types, constants, variables and functions are templates, which hold their own names and decorations. Instructions in
//! functions are rows. No row has an id: `ids.rs` sees to it that the reader arrives at the right ones.

mod ids;
mod instruction;

use hashbrown::HashMap;

use self::ids::{Ids, Thing};
use self::instruction::{Instruction, MAX_IDS, op};
use super::builder::{Builder, Distinct, Draft, Forwards, WORD};
use crate::pack::coding::mix;
use crate::pack::template::{CLASSES, Encoding, Field, Form, Kind, Register, Role};

pub const MAGIC: &[u8; 4] = &0x0723_0203_u32.to_le_bytes();
const HEADER_WORDS: usize = 5;
const BOUND_AT: usize = 3;
/// The kinds of the sections that runs are written from, in the order of their numbers.
const SECTIONS: [Kind; 3] = [Kind::Global, Kind::Name, Kind::Decoration];

/// The classes of rows. Those of results follow, by a hash of their type.
mod class {
    pub const LABEL: u8 = 1;
    pub const FORWARD_LABEL: u8 = 2;
    pub const FORWARD_VALUE: u8 = 3;
    pub const FIRST_VALUE: u8 = 4;
}

struct Converter<'b, 'w> {
    builder: &'b mut Builder,
    ids: Ids,
    distinct: Distinct,
    forwards: Forwards,
    /// The instruction that defines each id, and the names and decorations of each.
    definitions: HashMap<u32, Instruction<'w>>,
    annotations: HashMap<u32, Vec<Instruction<'w>>>,
    /// A hash of each type's structure.
    type_hashes: HashMap<u32, u32>,
    /// For each opcode, how much more often a constant has the id before its result than the id after.
    lateness: HashMap<u16, i32>,
}

pub fn convert(builder: &mut Builder, file: &[u8]) -> Option<()> {
    let (words, []) = file.as_chunks() else { return None };
    let words = Vec::from_iter(words.iter().map(|word| u32::from_le_bytes(*word)));
    let (header, body) = words.split_at_checked(HEADER_WORDS)?;
    let bound = (header[BOUND_AT] as usize).min(MAX_IDS).min(1024 * words.len());
    let instructions = instruction::split(body, bound)?;
    let (outside, code) = instructions
        .split_at(instructions.iter().position(|it| it.opcode == op::FUNCTION).unwrap_or(instructions.len()));

    let mut converter = Converter::new(builder, bound, outside, code);
    converter.define_globals(outside.iter().chain(code));
    let mut fields = Vec::from_iter(header.iter().map(|&word| Field::literal(WORD, word)));
    if converter.ids.highest() + 1 == header[BOUND_AT] {
        fields[BOUND_AT] = Field::register(Register::Bound, Form::Plain, WORD);
    }
    converter.builder.plain_row(Kind::Spirv, 0, &fields);
    converter.outside(outside);
    for instruction in code {
        converter.code(instruction);
        converter.builder.is_within_limits().then_some(())?;
    }
    converter.ids.declare_rest(converter.builder);
    Some(())
}

/// Whether an instruction outside functions is written in its place, though its result is a global like any other.
fn stays_in_place(instruction: &Instruction) -> bool {
    matches!(instruction.opcode, op::IMPORT | op::STRING | op::FUNCTION)
}

/// Starts the fields of an instruction.
fn begin(instruction: &Instruction) -> Draft {
    let fields = [u64::from(instruction.opcode), instruction.words.len() as u64 + 1];
    Draft { fields: fields.map(|half| Field::literal(Encoding::Fixed(16), half)).to_vec(), targets: Vec::new() }
}

fn literal(draft: &mut Draft, instruction: &Instruction, word: u32) {
    if instruction.opcode == op::CONSTANT {
        draft.fields.push(Field::literal(WORD, word))
    } else {
        draft.bytes(&word.to_le_bytes())
    }
}

impl<'b, 'w> Converter<'b, 'w> {
    fn new(builder: &'b mut Builder, bound: usize, outside: &[Instruction<'w>], code: &[Instruction<'w>]) -> Self {
        let (mut things, mut definitions) = (vec![Thing::Undefined; bound], HashMap::new());
        for (index, instruction) in outside.iter().chain(code).enumerate() {
            let Some(id) = instruction.result() else { continue };
            let is_global = index < outside.len() || instruction.opcode == op::FUNCTION;
            things[id as usize] = if is_global { Thing::Global(None) } else { Thing::Local(None) };
            definitions.insert(id, *instruction);
        }
        let (mut annotations, mut lateness) = (HashMap::<_, Vec<_>>::new(), HashMap::new());
        for instruction in outside.iter().filter(|instruction| instruction.annotation().is_some()) {
            instruction.words.first().into_iter().for_each(|&id| annotations.entry(id).or_default().push(*instruction));
        }
        for (instruction, id) in code.iter().filter_map(|instruction| Some((instruction, instruction.result()?))) {
            let has = |id: u32| {
                matches!(things.get(id as usize), Some(Thing::Global(_))) && instruction.words[1..].contains(&id)
            };
            *lateness.entry(instruction.opcode).or_default() += i32::from(has(id - 1)) - i32::from(has(id + 1));
        }
        let (distinct, forwards, type_hashes) = Default::default();
        Self { builder, ids: Ids::new(things), distinct, forwards, definitions, annotations, type_hashes, lateness }
    }

    /// The templates of the names and decorations of `id`.
    fn annotations_of(&mut self, id: u32) -> Vec<u32> {
        let template = |annotation: &Instruction| {
            let mut draft = begin(annotation);
            draft.fields.push(Field::register(Register::Subject, Form::Plain, WORD));
            annotation.words[1..].iter().for_each(|&word| literal(&mut draft, annotation, word));
            self.builder.template(annotation.annotation().unwrap_or_default(), 0, &draft.fields)
        };
        self.annotations.get(&id).into_iter().flatten().map(template).collect()
    }

    fn global(&self, id: u32) -> Option<u32> {
        if let Thing::Global(template) = self.ids.thing(id) { template } else { None }
    }

    fn define_globals<'i>(&mut self, instructions: impl Iterator<Item = &'i Instruction<'i>>) {
        for (instruction, id) in instructions.filter_map(|instruction| Some((instruction, instruction.result()?))) {
            if self.ids.thing(id) != Thing::Global(None) {
                continue;
            }
            let (mut draft, mut hash) = (begin(instruction), u32::from(instruction.opcode));
            for (index, &word) in instruction.words.iter().enumerate() {
                match self.global(word).filter(|&child| instruction.is_operand(index) && self.builder.is_low(child)) {
                    Some(child) => {
                        draft.fields.push(Field::new(Role::Use, Form::Plain, WORD, child));
                        hash = mix(hash, self.type_hashes[&word]);
                    }
                    None if Some(index) == instruction.result_at => {
                        draft.fields.push(Field::new(Role::Own, Form::Plain, WORD, 0_u8))
                    }
                    None => {
                        literal(&mut draft, instruction, word);
                        hash = mix(hash, word);
                    }
                }
            }
            if stays_in_place(instruction) {
                // This only stands for the id. What it has besides tells it from others.
                draft.fields.retain(|field| field.role != Role::Own);
                draft.fields.truncate(64);
                draft.fields.iter_mut().for_each(|field| field.encoding = Encoding::Hidden);
            }
            draft.fields.push(Field::hidden(Role::Own, 0_u8));
            draft
                .fields
                .extend(self.annotations_of(id).into_iter().map(|annotation| Field::hidden(Role::Use, annotation)));
            let template = self.distinct.intern(self.builder, Kind::Global, 0, &draft.fields);
            self.ids.things[id as usize] = Thing::Global(Some(template));
            self.ids.of_template.insert(template, id);
            self.type_hashes.insert(id, hash);
        }
    }

    /// The section that the reader has `instruction` in, and the id that it is sorted by there.
    fn section_of(&self, instruction: &Instruction) -> Option<(usize, u32)> {
        let (kind, id) = match instruction.annotation() {
            Some(kind) => (kind, *instruction.words.first().filter(|id| self.definitions.contains_key(*id))?),
            None => (Kind::Global, instruction.result().filter(|_| !stays_in_place(instruction))?),
        };
        Some((SECTIONS.iter().position(|&section| section == kind)?, id))
    }

    /// Appends the rows for all that comes before the functions.
    fn outside(&mut self, instructions: &[Instruction]) {
        let mut sorted = Vec::from_iter(
            (0..instructions.len()).filter_map(|index| Some((self.section_of(&instructions[index])?, index))),
        );
        sorted.sort_unstable();
        // For each instruction of a section: which that is, and its place there.
        let (mut places, mut lens) = (vec![None; instructions.len()], [0_usize; SECTIONS.len()]);
        for ((section, _), index) in sorted {
            places[index] = Some((section, lens[section]));
            lens[section] += 1;
        }
        let (mut index, mut ends) = (0, [0; SECTIONS.len()]);
        while let Some(instruction) = instructions.get(index) {
            let Some((section, start)) = places[index] else {
                self.in_place(instruction);
                index += 1;
                continue;
            };
            let count =
                (start..).zip(&places[index..]).take_while(|&(next, place)| *place == Some((section, next))).count();
            let skip = start.wrapping_sub(std::mem::replace(&mut ends[section], start + count)) as u32;
            let stated = if start + count == lens[section] { 0 } else { count as u64 };
            self.builder.command(Kind::Run, u64::from(skip) << 32 | stated << 2 | section as u64);
            index += count;
        }
    }

    /// Appends an instruction outside functions that is written in its place.
    fn in_place(&mut self, instruction: &Instruction) {
        let (mut draft, words) = (begin(instruction), instruction.words);
        // An entry point has a model, a function, a name, and then its variables.
        let is_entry = instruction.opcode == op::ENTRY_POINT;
        let name_end = words.iter().skip(2).position(|word| word >> 24 == 0).map_or(words.len(), |last| last + 3);
        for (index, &word) in words.iter().enumerate() {
            if is_entry && index >= name_end {
                // A row for each lets permutations copy the list in part.
                self.builder.finish_row(Kind::Record, 0, &mut draft);
            }
            let is_id = if is_entry {
                index == 1 || index >= name_end
            } else {
                instruction.is_operand(index) || Some(index) == instruction.result_at
            };
            match self.global(word).filter(|_| is_id) {
                Some(template) => draft.fields.push(Field::new(Role::Mention, Form::Plain, WORD, template)),
                None => literal(&mut draft, instruction, word),
            }
        }
        self.builder.finish_row(Kind::Record, 0, &mut draft);
    }

    /// Appends an instruction of a function.
    fn code(&mut self, instruction: &Instruction) {
        let own = instruction.result().filter(|&id| self.ids.thing(id) == Thing::Local(None));
        let is_late = self.lateness.get(&instruction.opcode).is_some_and(|&lateness| lateness > 0);
        let (mut draft, takes_id) = (begin(instruction), Field::hidden(Role::Own, 0_u8));
        for (index, &word) in instruction.words.iter().enumerate() {
            let is_result = Some(index) == instruction.result_at;
            match self.ids.thing(word) {
                Thing::Local(_) if is_result => {
                    draft.fields.push(Field::new(Role::Own, Form::Plain, WORD, 0_u8));
                    draft.fields.extend((!is_late).then_some(takes_id));
                }
                _ if !is_result && !instruction.is_operand(index) => draft.fields.push(Field::literal(WORD, word)),
                Thing::Global(Some(template)) => draft.fields.push(Field::new(Role::Use, Form::Plain, WORD, template)),
                Thing::Local(row) => {
                    let class = if self.definitions[&word].opcode == op::LABEL {
                        class::FORWARD_LABEL
                    } else {
                        class::FORWARD_VALUE
                    };
                    let row = row.unwrap_or_else(|| self.forwards.row(self.builder, word.into(), class));
                    self.builder.slot(&mut draft, Form::Plain, WORD, row);
                }
                _ => draft.fields.push(Field::literal(WORD, word)),
            }
        }
        draft.fields.extend(own.filter(|_| is_late).map(|_| takes_id));
        let template = match own {
            Some(id) if instruction.opcode == op::LABEL => {
                self.ids.prepare_label(self.builder, id);
                self.builder.template(Kind::SpirvLabel, class::LABEL, &draft.fields)
            }
            _ => {
                let hash = own.map(|_| self.type_hashes.get(&instruction.words[0]).map_or(0, |hash| hash >> 16));
                let class = hash.map_or(0, |hash| {
                    class::FIRST_VALUE + (hash % (CLASSES as u32 - u32::from(class::FIRST_VALUE))) as u8
                });
                let template = self.builder.template(Kind::Record, class, &draft.fields);
                self.ids.prepare(self.builder, template, own);
                template
            }
        };
        let row = self.builder.row(template, &draft.targets);
        if let Some(id) = own {
            self.ids.things[id as usize] = Thing::Local(Some(row));
            self.forwards.resolve(self.builder, id.into());
            self.annotations_of(id).into_iter().for_each(|annotation| _ = self.builder.row(annotation, &[]));
        }
    }
}
