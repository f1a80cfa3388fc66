//! What a shader leaves open: its constant buffers with their fields, and its placeholders.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::{bake, placeholders};
use crate::dxil::constant_buffers::{BufferId, Form, Load, Number, NumberKind, Reflected, Structure};
use crate::dxil::{ResourceClass, Resources};
use crate::ir::Module;

/// The register of a library's buffer that has none yet.
const UNBOUND: u32 = u32::MAX;
/// An array of structs is listed element by element up to this length.
const MAX_LISTED_ELEMENTS: u32 = 16;

/// The type of a placeholder, and of a word that nothing describes.
pub(super) const WORD: Number = Number { kind: NumberKind::Untyped, width: 32, is_min_precision: false };

/// Something that can be set, as [`OpenShader::fields`](super::OpenShader::fields) lists it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Field {
    /// Its full name. In a long array of structs, `[0..63]` stands for any one index.
    pub name: String,
    /// Its type, as HLSL spells it.
    pub ty: String,
    /// Its register, space and offset, as a name: `b0:space99:16`. Empty if it has no register, or no byte of its own.
    pub place: String,
}

/// A declared range of constant buffers.
pub(super) struct Buffer {
    /// The name that it was declared with, or else its register and space.
    pub name: String,
    pub space: u32,
    pub first: u32,
    /// How many buffers there are, if they are an array.
    pub elements: Option<u32>,
    pub bytes: u32,
    pub form: Option<Arc<Form>>,
    /// The bits of each outermost array and matrix, in order.
    pub arrays: Vec<Range<u64>>,
}

pub(super) struct Interface {
    /// By [`BufferId::range`].
    pub buffers: Vec<Buffer>,
    /// The type that the code reads at each constant byte offset.
    pub loaded: BTreeMap<(BufferId, u32), Number>,
    /// The ids of the placeholders, sorted.
    pub placeholders: Vec<u32>,
}

impl Interface {
    /// The interface of `module`, with the names and fields that `reflected` has for its buffers.
    pub fn new(module: &Module<'_>, reflected: &[Reflected]) -> Self {
        let resources = Resources::of(module);
        let by_register: foldhash::HashMap<_, _> = reflected.iter().map(|it| ((it.space, it.first), it)).collect();
        let buffers = resources.of_class(ResourceClass::ConstantBuffer).iter().enumerate().map(|(range, resource)| {
            let (space, first) = (resource.space, resource.first);
            let known = if first == UNBOUND { reflected.get(range) } else { by_register.get(&(space, first)).copied() };
            let name = known.map(|it| it.name.clone()).filter(|name| !name.is_empty());
            let form = known.and_then(|it| it.form.clone());
            let mut arrays = Vec::new();
            form.iter().for_each(|form| find_arrays(form, 0, &mut arrays));
            arrays.sort_by_key(|array| array.start);
            Buffer {
                name: name.unwrap_or_else(|| format!("b{first}:space{space}")),
                space,
                first,
                elements: Some(resource.count).filter(|&count| count != 1),
                bytes: resource.properties.size,
                form,
                arrays,
            }
        });
        let (buffers, placeholders) = (buffers.collect(), placeholders::find(module));
        Self { buffers, loaded: loaded_types(module, &resources), placeholders }
    }

    /// All that can be set. Of a buffer without reflection, that is what the code reads at constant offsets.
    pub fn fields(&self) -> Vec<Field> {
        let mut fields = Vec::new();
        for (range, buffer) in (0..).zip(&self.buffers) {
            let Some(form) = buffer.contents() else {
                let words = (BufferId { range, element: 0 }, 0)..(BufferId { range: range + 1, element: 0 }, 0);
                fields.extend(self.loaded.range(words).map(|(&(id, offset), ty)| {
                    let place = buffer.place(id.element, 8 * u64::from(offset));
                    Field { name: place.clone(), ty: ty.to_string(), place }
                }));
                continue;
            };
            for (element, index) in buffer.elements.map_or(vec![(0, String::new())], listed_indices) {
                let place = |offset| buffer.place(element, offset);
                list(form, format!("{}{index}", buffer.name), 0, &place, &mut fields);
            }
        }
        let placeholder = |id| Field { name: format!("id:{id}"), ty: WORD.to_string(), place: String::new() };
        fields
            .into_iter()
            .filter(|field| !field.name.is_empty())
            .chain(self.placeholders.iter().map(placeholder))
            .collect()
    }
}

impl Buffer {
    /// Its fields. DXC wraps those of a `ConstantBuffer<T>` in a struct that has the buffer's name once more.
    pub fn contents(&self) -> Option<&Arc<Form>> {
        let form = self.form.as_ref()?;
        Some(match &form.structure {
            Structure::Struct(members) => match &members[..] {
                [only] if only.name == self.name && matches!(only.form.structure, Structure::Struct(_)) => &only.form,
                _ => form,
            },
            _ => form,
        })
    }

    fn place(&self, element: u32, bit: u64) -> String {
        if self.first == UNBOUND || !bit.is_multiple_of(8) {
            return String::new();
        }
        format!("b{}:space{}:{}", self.first.wrapping_add(element), self.space, bit / 8)
    }
}

fn find_arrays(form: &Form, start: u64, arrays: &mut Vec<Range<u64>>) {
    match &form.structure {
        Structure::Array { element, is_vector: true, .. } if element.scalars == 1 && form.size <= 128 => {}
        Structure::Array { .. } => arrays.push(start..start + form.size),
        Structure::Struct(members) => members.iter().for_each(|it| find_arrays(&it.form, start + it.offset, arrays)),
        Structure::Scalar(_) => {}
    }
}

/// A word that is read both as a float and as an integer counts as untyped.
fn loaded_types(module: &Module<'_>, resources: &Resources<'_>) -> BTreeMap<(BufferId, u32), Number> {
    let mut loaded = BTreeMap::new();
    for body in &module.bodies {
        for read in bake::reads(module, resources, body) {
            let Load { ty, stored_ty, .. } = read.load;
            let kind = if ty.is_float() { NumberKind::Float } else { NumberKind::Untyped };
            let number = Number { kind, width: read.load.width(), is_min_precision: ty != stored_ty };
            if let Some((buffer, start)) = read.place(body) {
                let known = loaded.entry((buffer, (start / 8) as u32)).or_insert(number);
                known.kind = if known.kind == kind { kind } else { NumberKind::Untyped };
            }
        }
    }
    loaded
}

fn listed_indices(len: u32) -> Vec<(u32, String)> {
    match len {
        ..=MAX_LISTED_ELEMENTS => (0..len).map(|index| (index, format!("[{index}]"))).collect(),
        u32::MAX => vec![(0, "[0..]".to_owned())],
        _ => vec![(0, format!("[0..{}]", len - 1))],
    }
}

fn list(form: &Form, name: String, start: u64, place: &dyn Fn(u64) -> String, fields: &mut Vec<Field>) {
    match (type_name(form), &form.structure) {
        (Some(ty), _) => fields.push(Field { name, ty, place: place(start) }),
        (None, Structure::Struct(members)) => members
            .iter()
            .for_each(|it| list(&it.form, format!("{name}.{}", it.name), start + it.offset, place, fields)),
        (None, Structure::Array { element, len, stride, .. }) => {
            for (position, index) in listed_indices(*len) {
                list(element, format!("{name}{index}"), start + u64::from(position) * stride, place, fields);
            }
        }
        (None, Structure::Scalar(_)) => unreachable!("a scalar's type has a name"),
    }
}

/// The name of a type that holds no struct.
pub(super) fn type_name(mut form: &Form) -> Option<String> {
    let (mut vector, mut array) = (Vec::new(), String::new());
    loop {
        match &form.structure {
            Structure::Scalar(number) => return Some(format!("{number}{}{array}", vector.join("x"))),
            Structure::Struct(_) => return None,
            Structure::Array { element, len, is_vector, .. } => {
                if *is_vector {
                    vector.push(len.to_string())
                } else {
                    array += &format!("[{len}]")
                }
                form = element;
            }
        }
    }
}
