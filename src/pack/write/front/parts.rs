//! The parts of a container that hold no code. Each is cut into its records, so that permutations share them, and an
//! offset becomes a reference to the template of what it points to.

use std::collections::{BTreeMap, BTreeSet};

use super::builder::{Builder, Distinct, Draft, WORD};
use crate::formats::container::{Tag, tag};
use crate::pack::template::{Field, Form, Kind, Role};

/// Bytes of no known form become templates up to this size. Beyond it they would slow the loading of a volume.
const MAX_OPAQUE_BYTES: usize = 8 << 10;
/// They are cut after a byte whose last few hash to zero in this many bits, so that equal stretches are cut alike.
const CUT_BITS: u32 = 5;
/// How deep the types of reflection are followed.
const MAX_DEPTH: usize = 24;

pub fn convert(builder: &mut Builder, part: Tag, data: &[u8]) {
    let mut pieces =
        Pieces { data, cuts: BTreeSet::from([0, data.len()]), pointers: BTreeMap::new(), targets: BTreeSet::new() };
    let outline = match &part {
        &tag::HASH if data.len() == 20 => {
            builder.bytes(&data[..4]);
            return builder.verbatim(&data[4..]);
        }
        b"ISGN" | b"OSGN" | b"PCSG" => pieces.signature(24, 0),
        b"OSG5" => pieces.signature(28, 4),
        b"ISG1" | b"OSG1" | b"PSG1" => pieces.signature(32, 4),
        &tag::PIPELINE_STATE => pieces.pipeline_state(),
        b"RDEF" => pieces.reflection(),
        &tag::STATISTICS if data.len() <= MAX_OPAQUE_BYTES => return builder.bytes(data),
        _ => None,
    };
    match outline {
        Some(()) => pieces.append(builder),
        None => opaque(builder, data),
    }
}

/// Appends bytes of no known form.
pub fn opaque(builder: &mut Builder, data: &[u8]) {
    if data.len() > MAX_OPAQUE_BYTES {
        return builder.deflated(data);
    }
    let (mut start, mut hash) = (0, 0_u64);
    for (end, word) in (4..).step_by(4).zip(data.as_chunks().0) {
        hash = hash << 32 | u64::from(u32::from_le_bytes(*word));
        if end - start >= 32 && hash.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - (CUT_BITS - 2)) == 0 {
            builder.bytes(&data[std::mem::replace(&mut start, end)..end]);
        }
    }
    builder.bytes(&data[start..]);
}

/// Where the records of a part start, and which of its words are offsets.
struct Pieces<'a> {
    data: &'a [u8],
    cuts: BTreeSet<usize>,
    pointers: BTreeMap<usize, usize>,
    targets: BTreeSet<usize>,
}

impl Pieces<'_> {
    fn word(&self, at: usize) -> Option<usize> {
        Some(u32::from_le_bytes(*self.data.get(at..)?.first_chunk()?) as usize)
    }

    /// Cuts at `at`, and gives it back.
    fn cut(&mut self, at: usize) -> Option<usize> {
        (at <= self.data.len()).then(|| self.cuts.insert(at)).map(|_| at)
    }

    /// Cuts out `count` records of `size` bytes from `start` on, and gives their starts.
    fn records(&mut self, start: usize, count: usize, size: usize) -> Option<Vec<usize>> {
        self.cut(start.checked_add(count.checked_mul(size).filter(|_| size >= 4)?)?)?;
        (0..count).map(|index| self.cut(start + index * size)).collect()
    }

    /// Takes the word at `at` for an offset, and gives it. Zero points to nothing.
    fn pointer(&mut self, at: usize) -> Option<usize> {
        let target = self.word(at)?;
        if (1..self.data.len()).contains(&target) {
            self.pointers.insert(at, target);
            self.targets.insert(target);
            self.cuts.insert(target);
        }
        Some(target)
    }

    fn string(&mut self, at: usize) -> Option<()> {
        let start = self.pointer(at)?;
        let end = start + 1 + self.data.get(start..)?.iter().take(1 << 10).position(|&byte| byte == 0)?;
        if start > 0 { self.cut(end).map(|_| ()) } else { Some(()) }
    }

    fn signature(&mut self, size: usize, name_at: usize) -> Option<()> {
        self.records(self.word(4)?, self.word(0)?, size)?
            .into_iter()
            .try_for_each(|element| self.string(element + name_at))
    }

    /// Each section of `PSV0` starts with its size or its count.
    fn pipeline_state(&mut self) -> Option<()> {
        let mut at = self.cut(self.word(0)?.checked_add(4)?)?;
        at = match self.word(at)? {
            0 => at + 4,
            count => self.records(at + 8, count, self.word(at + 4)?)?.last()? + self.word(at + 4)?,
        };
        // Then come the names, the semantic indices, and the elements of the signatures, which have these counts.
        let elements = self.data.get(32..35).map_or(0, |counts| counts.iter().map(|&count| usize::from(count)).sum());
        let mut rest = || {
            for unit in [1, 4] {
                at = self.cut(self.word(at)?.checked_mul(unit)?.checked_add(at + 4)?)?;
            }
            self.records(at + 4, elements, self.word(at)?)
        };
        rest();
        Some(())
    }

    /// Shader model 5 states the sizes of `RDEF`'s records.
    fn reflection(&mut self) -> Option<()> {
        let sizes = match self.data.get(28..32) {
            Some(b"RD11" | [0x13, 0x13, 0x44, 0x25]) => [36, 40, 44, 48].map(|at| self.word(at).unwrap_or(0)),
            _ => [24, 32, 24, 16],
        };
        let [buffer_size, binding_size, variable_size, type_size] = sizes;
        self.string(24)?;
        let (buffers, bindings) = (self.pointer(4)?, self.pointer(12)?);
        self.records(bindings, self.word(8)?, binding_size)?
            .into_iter()
            .try_for_each(|binding| self.string(binding))?;
        // Records that overlap could otherwise be visited without end.
        let (mut types, mut visits) = (Vec::new(), 0..self.data.len());
        for buffer in self.records(buffers, self.word(0)?, buffer_size)? {
            self.string(buffer)?;
            let variables = self.pointer(buffer + 8)?;
            for variable in self.records(variables, self.word(buffer + 4)?, variable_size)? {
                visits.next()?;
                self.string(variable)?;
                types.push(self.pointer(variable + 16)?);
                self.pointer(variable + 20)?;
            }
        }
        while let Some(ty) = types.pop() {
            self.cut(ty.checked_add(type_size)?)?;
            if type_size >= 36 {
                self.string(ty + 32)?;
            }
            let members = self.pointer(ty + 12)?;
            for member in self.records(members, self.word(ty + 8)? >> 16, 12)? {
                visits.next()?;
                self.string(member)?;
                types.push(self.pointer(member + 4)?);
            }
        }
        Some(())
    }

    fn append(&self, builder: &mut Builder) {
        let (mut templates, mut distinct) = (BTreeMap::new(), Distinct::default());
        for &start in self.cuts.range(..self.data.len()) {
            if let Some(template) = self.template(builder, start, &mut templates, &mut distinct, 0) {
                builder.row(template, &[]);
            }
        }
    }

    /// The template of the piece at `start`, unless that is being made: then offsets form a cycle.
    fn template(
        &self,
        builder: &mut Builder,
        start: usize,
        templates: &mut BTreeMap<usize, Option<u32>>,
        distinct: &mut Distinct,
        depth: usize,
    ) -> Option<u32> {
        if let Some(&known) = templates.get(&start) {
            return known;
        }
        templates.insert(start, None);
        let (end, mut done, mut draft) = (*self.cuts.range(start + 1..).next()?, start, Draft::default());
        for (&at, &target) in self.pointers.range(start..end) {
            let is_whole = done <= at && at + 4 <= end && depth < MAX_DEPTH;
            let child = is_whole.then(|| self.template(builder, target, templates, distinct, depth + 1)).flatten();
            if let Some(child) = child.filter(|&child| builder.is_low(child)) {
                draft.bytes(&self.data[done..at]);
                draft.fields.push(Field::new(Role::Mention, Form::Late, WORD, child));
                done = at + 4;
            }
        }
        match &self.data[done..end] {
            text @ [letters @ .., 0] if letters.iter().all(|letter| (b' '..=b'~').contains(letter)) => draft.text(text),
            bytes => draft.bytes(bytes),
        }
        let template = match self.targets.contains(&start) {
            true => distinct.intern(builder, Kind::Data, 0, &draft.fields),
            false => builder.template(Kind::Record, 0, &draft.fields),
        };
        templates.insert(start, Some(template));
        Some(template)
    }
}
