//! Turns a listing back into a container, so that tests can be written as text.

use super::super::disassemble::{GLOBAL_FLAGS, RETURN_TYPES, SYSTEM_VALUES, control_names, has_condition, suffixes};
use super::super::opcode::{Action, Addressing, DATA, Declaration, OPCODES, Opcode};
use super::super::tokens::{FILES, File};
use crate::formats::container::{Tag, Writer};

pub fn bytes_of(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// The unsigned container that `listing` stands for, with `extra` parts.
pub fn assemble(listing: &str, extra: &[(Tag, &[u8])]) -> Vec<u8> {
    let lines = listing.lines().map(str::trim).filter(|line| !line.is_empty());
    let mut code = lines.clone().filter(|line| !line.starts_with("//"));
    let profile: Vec<_> = code.next().unwrap().split('_').collect();
    let stage = position("ps vs gs hs ds cs", profile[0]);
    let mut words = vec![stage << 16 | number(profile[1]) << 4 | number(profile[2]), 0];
    words.extend(code.flat_map(instruction));
    words[1] = words.len() as u32;

    let mut container = Vec::new();
    let mut writer = Writer::new(&mut container, 4 + extra.len());
    for (tag, prefix) in [(b"ISG1", "// input "), (b"OSG1", "// output "), (b"PSG1", "// patch ")] {
        writer.part(*tag, &signature(lines.clone().filter_map(|line| line.strip_prefix(prefix)).collect()));
    }
    writer.part(*b"SHEX", &bytes_of(&words));
    extra.iter().for_each(|(tag, data)| writer.part(*tag, data));
    writer.finish();
    container
}

fn signature(lines: Vec<&str>) -> Vec<u8> {
    let (mut words, mut names) = (vec![lines.len() as u32, 8], Vec::new());
    for line in &lines {
        let fields: Vec<_> = line.split(' ').collect();
        let place = fields.get(3).and_then(|place| place.split_once('.'));
        let (register, mask) = place.map_or((u32::MAX, 1), |(register, letters)| (number(register), mask(letters)));
        let (component, precision) =
            [(1, 0), (2, 0), (3, 0), (3, 1), (2, 4), (1, 5)][position("U32 I32 F32 F16 I16 U16", fields[2]) as usize];
        let (stream, name) = (fields.get(4).map_or(0, |it| number(&it[1..])), 8 + 32 * lines.len() + names.len());
        words.extend([stream, name as u32, number(fields[1]), 0, component, register, mask, precision]);
        names.extend(fields[0].bytes().chain([0]));
    }
    names.resize(names.len().next_multiple_of(4), 0);
    [bytes_of(&words), names].concat()
}

fn position(names: &str, name: &str) -> u32 {
    names.split_ascii_whitespace().position(|known| known == name).map_or_else(|| number(name), |index| index as u32)
}

fn number(text: &str) -> u32 {
    match text.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).unwrap(),
        None => text.parse::<i64>().map_or_else(|_| text.parse::<f32>().expect(text).to_bits(), |it| it as u32),
    }
}

fn components(letters: &str) -> impl DoubleEndedIterator<Item = u32> {
    letters.chars().map(|letter| "xyzw".find(letter).unwrap() as u32)
}

fn mask(letters: &str) -> u32 {
    components(letters).map(|component| 1 << component).sum()
}

/// What lies between `open` and `close`, which is cut out of `text`.
fn cut<'t>(text: &mut &'t str, open: &str, close: &str) -> Option<&'t str> {
    let (inside, rest) = text.trim_start().strip_prefix(open)?.split_once(close)?;
    *text = rest;
    Some(inside)
}

/// Splits at each `separator` that no bracket holds.
fn split_outside(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let is_end = move |letter| {
        depth += i32::from(matches!(letter, '(' | '[')) - i32::from(matches!(letter, ')' | ']'));
        letter == separator && depth == 0
    };
    text.split(is_end).map(str::trim).filter(|item| !item.is_empty())
}

fn instruction(line: &str) -> Vec<u32> {
    let (name, mut rest) = line.split_once(' ').unwrap_or((line, ""));
    let known = OPCODES.iter().enumerate().filter_map(|(code, opcode)| Some((code, opcode.as_ref()?)));
    let (code, opcode) = known.filter(|it| name.starts_with(it.1.name)).max_by_key(|it| it.1.name.len()).expect(line);
    let has = |suffix: &str| name[opcode.name.len()..].split('_').any(|word| word == &suffix[1..]);
    let bits = suffixes(opcode.action).iter().filter(|suffix| has(suffix.1)).map(|suffix| 1 << suffix.0);
    let mut words = vec![code as u32 | bits.sum::<u32>() | u32::from(has_condition(opcode.action) && has("_nz")) << 18];
    if let Some(offsets) = cut(&mut rest, "[offset(", ")]") {
        words[0] |= 1 << 31;
        words.push(offsets.split(',').zip([9, 13, 17]).map(|(it, bit)| (number(it) & 15) << bit).sum::<u32>() | 1);
    }
    words[0] |= cut(&mut rest, "[precise(", ")]").map_or(0, mask) << 19;

    let mut items = split_outside(rest, ',').peekable();
    let what = if let Action::Declare(what) = opcode.action { Some(what) } else { None };
    if let Some((names, _)) = what.and_then(control_names) {
        words[0] |= position(names, items.next().unwrap()) << 11;
    }
    if let Some(mut samples) = items.next_if(|item| item.starts_with("samples")) {
        words[0] |= number(cut(&mut samples, "samples(", ")").unwrap()) << 16;
    }
    let operands = items.by_ref().take(opcode.operands.into()).enumerate();
    words.extend(operands.flat_map(|(index, text)| operand(text, index < masked_operands(opcode))));
    for (index, item) in items.enumerate() {
        match what {
            Some(Declaration::Flags) => words[0] |= 1 << (11 + position(GLOBAL_FLAGS, item)),
            Some(Declaration::Varying | Declaration::PixelInput) => words.push(position(SYSTEM_VALUES, item)),
            Some(Declaration::View(Addressing::Typed)) if index == 0 => {
                words.push(position(RETURN_TYPES, item) * 0x1111)
            }
            _ => words.push(number(item)),
        }
    }
    if code == DATA {
        words.insert(1, words.len() as u32 + 1);
    } else {
        words[0] |= (words.len() as u32) << 24;
    }
    words
}

/// How many of the first operands have a write mask, where a source has a swizzle or selects one component.
fn masked_operands(opcode: &Opcode) -> usize {
    match opcode.action {
        Action::Control(_) | Action::Discard | Action::Declare(Declaration::ConstantBuffer | Declaration::View(_)) => 0,
        Action::Pair(_) | Action::SinCos | Action::SwapIf => 2,
        _ => 1 + usize::from(opcode.has_status),
    }
}

fn operand(text: &str, is_masked: bool) -> Vec<u32> {
    let (plain, marks) = text.split_once(" {").unwrap_or((text, ""));
    let precision = [("16f", 1), ("16i", 4), ("16u", 5)].iter().find(|it| marks.contains(it.0)).map_or(0, |it| it.1);
    let modifiers = u32::from(plain.starts_with('-')) << 6 | u32::from(plain.ends_with('|')) << 7;
    let extension = modifiers | precision << 14 | u32::from(marks.contains("nonuniform")) << 17;
    let plain = plain.trim_matches(['-', '|']);
    let (name, rest) = plain.split_at(plain.find(|letter: char| !letter.is_alphabetic()).unwrap_or(plain.len()));
    let file = FILES.iter().find(|file| file.1 == name).expect(text).0;
    let mut words = vec![(file as u32) << 12];
    if extension != 0 {
        words = vec![words[0] | 1 << 31, extension | 1];
    }
    if let Some(values) = cut(&mut { rest }, "(", ")") {
        words[0] |= if values.contains(',') { 2 } else { 1 };
        for value in values.split(", ") {
            if file == File::Immediate {
                words.push(number(value));
            } else {
                let bits = value.parse::<f64>().unwrap().to_bits();
                words.extend([bits as u32, (bits >> 32) as u32]);
            }
        }
        return words;
    }

    let (mut indices, letters) = match rest.rsplit_once('.').filter(|(_, letters)| !letters.contains(']')) {
        Some(halves) => halves,
        None => (rest, ""),
    };
    words[0] |= match letters.len() {
        0 => 0,
        1 if !is_masked => 2 | 2 << 2 | components(letters).sum::<u32>() << 4,
        4 if !is_masked || letters != "xyzw" => {
            2 | 1 << 2 | components(letters).rfold(0, |swizzle, component| swizzle << 2 | component) << 4
        }
        _ => 2 | mask(letters) << 4,
    };
    for rank in 0..3 {
        let end = indices.char_indices().skip(1).find(|&(at, letter)| {
            letter == '[' && indices[..at].matches('[').count() == indices[..at].matches(']').count()
        });
        let (index, later) = indices.split_at(end.map_or(indices.len(), |(at, _)| at));
        if index.is_empty() {
            break;
        }
        let index = index.strip_prefix('[').map_or(index, |index| &index[..index.len() - 1]);
        let terms: Vec<_> = split_outside(index, '+').collect();
        words[0] += 1 << 20;
        words.push(number(terms[terms.len() - 1]));
        if let [register, _] = terms[..] {
            words[0] |= 3 << (22 + 3 * rank);
            words.extend(operand(register, false));
        }
        indices = later;
    }
    words
}
