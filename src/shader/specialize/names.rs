//! From a name and the text of a value to bits in a buffer, or to the value of a placeholder.

use std::sync::Arc;

use foldhash::HashMap;

use super::interface::{Interface, WORD, type_name};
use super::numbers;
use crate::dxil::constant_buffers::{BufferId, Contents, Form, Number, Structure};
use crate::{Error, Result};

/// How many names an error offers.
const CHOICES: usize = 4;

/// What has been set.
#[derive(Clone, Debug, Default)]
pub(super) struct Values {
    pub contents: Contents,
    /// Each placeholder's id and bits. The last entry for an id counts.
    pub placeholders: Vec<(u32, u32)>,
}

/// The buffers, and the fields that no array holds, by their own name. Any name starts with one of those.
pub(super) struct Names(HashMap<String, Vec<Start>>);

struct Start {
    /// The full name.
    path: String,
    range: u32,
    offset: u64,
    form: Arc<Form>,
    is_buffer: bool,
}

/// What a name leads to.
#[derive(Clone, Copy)]
struct Target<'n> {
    buffer: BufferId,
    offset: u64,
    form: &'n Form,
}

/// Why a name leads nowhere from some start.
enum Miss {
    Unknown,
    /// An index is missing or too large. This is the length of the array.
    Index(u32),
}

impl Names {
    pub fn of(interface: &Interface) -> Self {
        let mut names = Self(HashMap::default());
        for (range, buffer) in (0..).zip(&interface.buffers) {
            let Some(form) = buffer.contents() else { continue };
            let start = Start { path: buffer.name.clone(), range, offset: 0, form: form.clone(), is_buffer: true };
            if buffer.elements.is_none() {
                names.add_members(&start);
            }
            names.0.entry(buffer.name.clone()).or_default().push(start);
        }
        names
    }

    fn add_members(&mut self, outer: &Start) {
        let Structure::Struct(members) = &outer.form.structure else { return };
        for member in members {
            let (path, offset) = (format!("{}.{}", outer.path, member.name), outer.offset + member.offset);
            let start = Start { path, offset, form: member.form.clone(), is_buffer: false, ..*outer };
            self.add_members(&start);
            self.0.entry(member.name.clone()).or_default().push(start);
        }
    }

    /// Sets `name` to `value`. After an error, part of a list may have been set.
    pub fn set(&self, interface: &Interface, name: &str, value: &str, values: &mut Values) -> Result<()> {
        if let Some(id) = name.strip_prefix("id:") {
            let id = id.parse().ok().filter(|id| interface.placeholders.binary_search(id).is_ok());
            let id = id.ok_or_else(|| unknown(interface, name))?;
            let text = <[&str; 1]>::try_from(Vec::from_iter(numbers::split(value))).map_or(value, |[only]| only);
            values.placeholders.push((id, bits_of(name, text, WORD)? as u32));
            return Ok(());
        }
        if let Some(place) = parse_place(name) {
            return set_place(interface, name, place, value, &mut values.contents);
        }
        let target = self.find(interface, name)?;
        let (mut items, wanted) = (numbers::split(value), target.form.scalars);
        let given = items.clone().count() as u64;
        if given != wanted {
            let ty = type_name(target.form).unwrap_or_else(|| "made of structs".to_owned());
            return Err(Error::refused(format!("{name} is {ty}: the number of values must be {wanted}, not {given}")));
        }
        each_scalar(target.form, target.offset, &mut |start, ty| {
            values.contents.write(target.buffer, start, ty.width, bits_of(name, items.next().unwrap_or(""), ty)?);
            Ok(())
        })
    }

    /// A full name always wins, so that each field can be named. A field wins over a whole buffer.
    fn find(&self, interface: &Interface, name: &str) -> Result<Target<'_>> {
        let (head, rest) = split_word(name);
        let (mut found, mut miss) = (Vec::new(), Miss::Unknown);
        for start in self.0.get(head).into_iter().flatten() {
            match follow(interface, start, rest) {
                Ok(target) => found.push((start, target)),
                Err(Miss::Unknown) => {}
                Err(index) => miss = index,
            }
        }
        let is_preferred = |start: &Start| start.is_buffer != rest.is_empty();
        if found.iter().any(|(start, _)| is_preferred(start)) {
            found.retain(|(start, _)| is_preferred(start));
        }
        match (&found[..], miss) {
            ([(_, target)], _) => Ok(*target),
            ([], Miss::Unknown) => Err(unknown(interface, name)),
            ([], Miss::Index(len)) => {
                Err(Error::refused(format!("{name} needs an index from 0 to {}", len.max(1) - 1)))
            }
            (several, _) => {
                let paths =
                    Vec::from_iter(several.iter().take(CHOICES).map(|(start, _)| format!("{}{rest}", start.path)));
                Err(Error::refused(format!("{name} is ambiguous: it may be {}", paths.join(" or "))))
            }
        }
    }
}

/// The first word of a name, and what follows it.
fn split_word(name: &str) -> (&str, &str) {
    name.split_at(name.find(['.', '[']).unwrap_or(name.len()))
}

/// The index that `rest` starts with, and what follows it.
fn split_index(rest: &str, len: u32) -> std::result::Result<(u32, &str), Miss> {
    let (digits, rest) = rest.strip_prefix('[').and_then(|rest| rest.split_once(']')).ok_or(Miss::Index(len))?;
    Ok((digits.parse().ok().filter(|&index| index < len).ok_or(Miss::Index(len))?, rest))
}

/// Follows the indices and members in `rest`.
fn follow<'n>(interface: &Interface, start: &'n Start, mut rest: &str) -> std::result::Result<Target<'n>, Miss> {
    let (buffer, mut element) = (&interface.buffers[start.range as usize], 0);
    if start.is_buffer {
        if let Some(len) = buffer.elements {
            (element, rest) = split_index(rest, len)?;
        }
        // Reflection spells the field `x` of a `ConstantBuffer<T> Push` as `Push.Push.x`.
        let is_wrapped = buffer.form.as_ref().is_some_and(|outer| !Arc::ptr_eq(outer, &start.form));
        if let Some((word, inner)) = rest.strip_prefix('.').map(split_word)
            && is_wrapped
            && word == buffer.name
            && inner.starts_with('.')
        {
            rest = inner;
        }
    }
    let (mut form, mut offset) = (&*start.form, start.offset);
    while !rest.is_empty() {
        let member = rest.strip_prefix('.').map(split_word);
        (form, offset, rest) = match (&form.structure, member) {
            (Structure::Struct(members), Some((word, rest))) => {
                let member = members.iter().find(|member| member.name == word).ok_or(Miss::Unknown)?;
                (&*member.form, offset + member.offset, rest)
            }
            (Structure::Array { element, len, stride, is_vector: true }, Some((word, rest)))
                if element.scalars == 1 =>
            {
                let letter = ["x", "y", "z", "w", "r", "g", "b", "a"].iter().position(|&letter| letter == word);
                let index = letter.map(|letter| letter as u32 % 4).filter(|index| index < len).ok_or(Miss::Unknown)?;
                (&**element, offset + u64::from(index) * stride, rest)
            }
            (Structure::Array { element, len, stride, .. }, _) => {
                let (index, rest) = split_index(rest, *len)?;
                (&**element, offset + u64::from(index) * stride, rest)
            }
            _ => return Err(Miss::Unknown),
        };
    }
    Ok(Target { buffer: BufferId { range: start.range, element }, offset, form })
}

/// Visits the scalars of `form` in the order of an HLSL initializer, each with the bit at which it starts.
fn each_scalar(form: &Form, start: u64, visit: &mut dyn FnMut(u64, Number) -> Result<()>) -> Result<()> {
    match &form.structure {
        Structure::Scalar(ty) => visit(start, *ty),
        Structure::Array { element, len, stride, .. } => {
            (0..u64::from(*len)).try_for_each(|index| each_scalar(element, start + index * stride, visit))
        }
        Structure::Struct(members) => members.iter().try_for_each(|it| each_scalar(&it.form, start + it.offset, visit)),
    }
}

fn bits_of(name: &str, text: &str, ty: Number) -> Result<u64> {
    let misfit = || format!("{text:?} does not fit {name}, which is {ty} and takes {}", numbers::choices(ty));
    numbers::parse(text, ty).ok_or_else(|| Error::refused(misfit()))
}

/// The register, space and byte offset in `b0:space99:16`. The space may be left out if it is 0.
fn parse_place(name: &str) -> Option<[u32; 3]> {
    let (register, rest) = name.strip_prefix('b')?.split_once(':')?;
    let (space, offset) = rest.strip_prefix("space").map_or(Some(("0", rest)), |rest| rest.split_once(':'))?;
    Some([register.parse().ok()?, space.parse().ok()?, offset.parse().ok()?])
}

/// Each value of a list goes right after the one before, and has the type that the code reads there.
fn set_place(interface: &Interface, name: &str, place: [u32; 3], list: &str, contents: &mut Contents) -> Result<()> {
    let [register, space, mut offset] = place;
    let found = (0..).zip(&interface.buffers).find_map(|(range, buffer)| {
        let element = register.checked_sub(buffer.first).filter(|&it| it < buffer.elements.unwrap_or(1))?;
        (buffer.space == space).then_some((BufferId { range, element }, buffer.bytes))
    });
    let (buffer, size) = found.ok_or_else(|| unknown(interface, name))?;
    for text in numbers::split(list) {
        let ty = interface.loaded.get(&(buffer, offset)).copied().unwrap_or(WORD);
        let (bytes, is_sized) = (ty.width / 8, size > 0);
        let end = offset.checked_add(bytes).filter(|&end| end <= size.next_multiple_of(4) || !is_sized);
        let Some(end) = end.filter(|_| offset.is_multiple_of(bytes)) else {
            let cause = format!("{name} is no multiple of {bytes}, or runs past the {size} bytes of its buffer");
            return Err(Error::refused(cause));
        };
        contents.write(buffer, 8 * u64::from(offset), ty.width, bits_of(name, text, ty)?);
        offset = end;
    }
    Ok(())
}

/// The error for a name that is not known, with those that are most like it.
fn unknown(interface: &Interface, name: &str) -> Error {
    // The time of a comparison grows with the length, and no real name is longer.
    let wanted: String = name.chars().take(200).flat_map(char::to_lowercase).collect();
    let likeness = |known: &str| {
        let known = known.to_lowercase();
        let tails = known.match_indices('.').map(|(dot, _)| &known[dot + 1..]);
        tails.chain([&*known]).map(|tail| strsim::jaro_winkler(tail, &wanted)).fold(0.0, f64::max)
    };
    let is_place = parse_place(name).is_some();
    let spellings = interface.fields().into_iter().map(|field| if is_place { field.place } else { field.name });
    let mut known = Vec::from_iter(spellings.filter(|it| !it.is_empty()).map(|it| (likeness(&it), it)));
    known.sort_by(|one, other| other.0.total_cmp(&one.0));
    let nearest = Vec::from_iter(known.into_iter().take(CHOICES).map(|(_, name)| name));
    let lacks_names = !is_place && interface.buffers.iter().any(|buffer| buffer.form.is_none());
    Error::refused(match (nearest.join(", "), lacks_names) {
        (nearest, _) if nearest.is_empty() => format!("nothing is named {name}; the shader has nothing to set"),
        (nearest, false) => format!("nothing is named {name}; the nearest are {nearest}"),
        (nearest, true) => {
            format!(
                "nothing is named {name}; without reflection a field goes by its place, and the nearest are {nearest}"
            )
        }
    })
}
