//! Turns the `RDEF` part into the module without code that DXC's reflection reads from a `STAT` part.

use super::interface::Interface;
use super::metadata::{Describer, new_module};
use super::record::Record;
use super::resources::{Binding, Component, UNBOUNDED};
use super::tokens::field;
use crate::Result;
use crate::arena::{Arena, List, Map};
use crate::dxil::{ResourceClass, ResourceShape};
use crate::formats::container::Part;
use crate::ir::{MdId, Module, Name, Type, TypeId};

/// How deep structs may nest.
const MAX_DEPTH: usize = 32;
/// Reflection lists the variables of a resource of this shape as it does a constant buffer's.
const TEXTURE_BUFFER: ResourceShape = ResourceShape(15);

/// The tags of a field's annotation.
mod annotation {
    pub const MATRIX: u32 = 2;
    pub const OFFSET: u32 = 3;
    pub const NAME: u32 = 6;
    pub const COMPONENT: u32 = 7;
    pub const IS_USED: u32 = 9;
}

/// The module that holds the names, bindings and layouts of `definitions`.
pub fn reflect<'a>(definitions: Part<'a>, interface: &Interface<'a>, arena: &'a Arena) -> Result<Module<'a>> {
    let mut module = new_module(arena, interface.tokens.stage, false);
    let header = Record::of(definitions);
    let version = header.number(4)?;
    let model = (field(version, 8, 8), field(version, 0, 8));
    let mut reader = Reader {
        describer: Describer::new(&mut module),
        has_type_names: model >= (5, 0),
        structs: arena.map(),
        names: arena.map(),
        annotations: arena.list(),
        fields_left: definitions.data.len(),
    };
    let mut listed = arena.list();
    for record in header.table(3, header.number(2)?, if model >= (5, 1) { 10 } else { 8 })? {
        listed.push(Binding { space: if model >= (5, 1) { record.number(8)? } else { 0 }, ..binding(record)? });
    }
    let (mut bindings, buffers) =
        (std::array::from_fn(|_| arena.list()), buffers_of(&listed, header, interface, arena)?);
    for (mut binding, buffer) in listed.into_iter().zip(buffers) {
        if let Some(buffer) = buffer {
            binding.size = buffer.number(3)?;
            binding.layout = Some(reader.buffer(buffer, binding.name)?);
        }
        bindings[binding.class as usize].push(binding);
    }
    let Reader { mut describer, mut annotations, .. } = reader;
    describer.shader(interface, &bindings);
    if !annotations.is_empty() {
        const STRUCTS: u32 = 0;
        annotations.insert(0, describer.number(STRUCTS));
        let annotations = describer.tuple(&annotations);
        describer.name("dx.typeAnnotations", annotations);
    }
    Ok(module)
}

/// The buffers of one kind that have one name, and the bindings that name them. Each comes with its size.
struct Namesakes<'a> {
    buffers: List<'a, (u32, Record<'a>)>,
    /// The size is what the code declares, and the other number a position among the bindings.
    bindings: List<'a, (u32, usize)>,
}

/// For each of `bindings`, the record that lists its variables.
///
/// Only the name ties the two, and HLSL lets buffers share a name. Those are paired in the order of the two tables,
/// unless the code would then read past the end of one: then they are paired by size.
fn buffers_of<'a>(
    bindings: &[Binding<'a>],
    header: Record<'a>,
    interface: &Interface<'a>,
    arena: &'a Arena,
) -> Result<List<'a, Option<Record<'a>>>> {
    let mut groups = arena.map();
    for buffer in header.table(1, header.number(0)?, 6)? {
        let group = groups.entry((buffer.name(0)?, buffer.number(5)?));
        let group = group.or_insert_with(|| Namesakes { buffers: arena.list(), bindings: arena.list() });
        group.buffers.push((buffer.number(3)?, buffer));
    }
    let mut declared = arena.map();
    let constant_buffers = &interface.bindings.classes[ResourceClass::ConstantBuffer as usize];
    declared.extend(constant_buffers.iter().map(|it| ((it.space, it.first), it.size)));
    for (position, binding) in bindings.iter().enumerate() {
        // The kinds are those of `D3D_CBUFFER_TYPE`.
        let (kind, size) = match binding.shape {
            ResourceShape::CONSTANT_BUFFER => (0, declared.get(&(binding.space, binding.first)).copied().unwrap_or(0)),
            TEXTURE_BUFFER => (1, 0),
            ResourceShape::STRUCTURED_BUFFER => (3, binding.size),
            _ => continue,
        };
        let mut name = binding.name;
        if !groups.contains_key(&(name, kind)) {
            // The record of an array of buffers is named after its first.
            name = arena.collect(name.iter().chain(b"[0]").copied()).leak();
        }
        if let Some(group) = groups.get_mut(&(name, kind)) {
            group.bindings.push((size, position));
        }
    }
    let mut found = arena.filled(None, bindings.len());
    for Namesakes { buffers, bindings } in groups.values_mut() {
        if bindings.iter().zip(&*buffers).any(|(binding, buffer)| binding.0 > buffer.0) {
            buffers.sort_by_key(|buffer| buffer.0);
            bindings.sort_unstable();
        }
        for (&(_, position), &(_, buffer)) in bindings.iter().zip(buffers.iter().cycle()) {
            found[position] = Some(buffer);
        }
    }
    Ok(found)
}

fn binding(record: Record<'_>) -> Result<Binding<'_>> {
    use ResourceClass::{ConstantBuffer, Sampler, Srv, Uav};
    // By the numbers of Direct3D's views, which are not those of the tokens.
    const SHAPES: [u8; 11] = [10, 10, 1, 6, 2, 7, 3, 8, 4, 5, 9];
    let (kind, samples, flags) = (record.number(1)?, record.number(4)?, record.number(7)?);
    let typed =
        SHAPES.get(record.number(3)? as usize).map_or(ResourceShape::TYPED_BUFFER, |&shape| ResourceShape(shape));
    let (class, shape) = match kind {
        0 => (ConstantBuffer, ResourceShape::CONSTANT_BUFFER),
        1 => (Srv, TEXTURE_BUFFER),
        2 => (Srv, typed),
        3 => (Sampler, ResourceShape::SAMPLER),
        4 => (Uav, typed),
        5 => (Srv, ResourceShape::STRUCTURED_BUFFER),
        6 | 9..=11 => (Uav, ResourceShape::STRUCTURED_BUFFER),
        7 => (Srv, ResourceShape::RAW_BUFFER),
        8 => (Uav, ResourceShape::RAW_BUFFER),
        _ => return Err(record.fault("a binding is of an unknown kind")),
    };
    Ok(Binding {
        name: record.name(0)?,
        count: Some(record.number(6)?).filter(|&count| count != 0).unwrap_or(UNBOUNDED),
        // A structured buffer has its stride where a texture has its samples.
        size: if shape == ResourceShape::STRUCTURED_BUFFER { samples } else { 0 },
        samples: if shape.is_multisampled() { samples } else { 0 },
        component: Component::returned(record.number(2)?),
        width: field(flags, 2, 2) + 1,
        compares: field(flags, 1, 1) != 0,
        has_counter: kind >= 9,
        ..Binding::new(class, shape, record.number(5)?)
    })
}

/// The type of a variable or member, as LLVM and the annotations have it.
#[derive(Clone, Copy)]
struct Form {
    ty: TypeId,
    /// `None` for a struct.
    component: Option<Component>,
    /// The rows, the columns and the orientation.
    matrix: Option<[u32; 3]>,
    /// Its bytes in a constant buffer.
    size: u32,
    /// How deep structs nest in it.
    depth: usize,
}

/// The members of a struct so far.
struct Members<'a> {
    types: List<'a, TypeId>,
    nodes: List<'a, MdId>,
    size: u32,
    depth: usize,
}

struct Reader<'m, 'a> {
    describer: Describer<'m, 'a>,
    has_type_names: bool,
    /// The structs, by their name and their table of members.
    structs: Map<'a, (Name<'a>, u32, u32), Form>,
    /// How many structs have each name.
    names: Map<'a, Name<'a>, usize>,
    /// Each struct, and then its annotation.
    annotations: List<'a, MdId>,
    /// Tables may overlap, so only this keeps their total linear in the size of the part.
    fields_left: usize,
}

impl<'a> Reader<'_, 'a> {
    fn buffer(&mut self, buffer: Record<'a>, name: Name<'a>) -> Result<TypeId> {
        let mut members = self.no_members();
        for variable in buffer.table(2, buffer.number(1)?, if self.has_type_names { 10 } else { 6 })? {
            let is_used = field(variable.number(3)?, 1, 1) != 0;
            self.add_member(&mut members, variable, [4, 1], is_used, 0)?;
        }
        Ok(self.finish_struct(name, members))
    }

    fn no_members(&self) -> Members<'a> {
        let arena = self.describer.module.arena;
        Members { types: arena.list(), nodes: arena.list(), size: 0, depth: 0 }
    }

    /// Adds the variable or member `record`, which has its type and its offset in the given fields.
    fn add_member(
        &mut self,
        members: &mut Members<'a>,
        record: Record<'a>,
        [type_field, offset_field]: [usize; 2],
        is_used: bool,
        depth: usize,
    ) -> Result<()> {
        self.fields_left = self.fields_left.checked_sub(1).ok_or_else(|| record.fault("tables overlap"))?;
        let Some(form) = self.form(record.follow(type_field)?, depth)? else { return Ok(()) };
        let (it, offset) = (&mut self.describer, record.number(offset_field)?);
        let mut pairs = it.module.arena.list_for(10);
        pairs.extend([it.number(annotation::NAME), it.string(record.name(0)?)]);
        pairs.extend([it.number(annotation::OFFSET), it.number(offset)]);
        if let Some(matrix) = form.matrix {
            pairs.extend([it.number(annotation::MATRIX), it.numbers(&matrix)]);
        }
        if let Some(component) = form.component {
            pairs.extend([it.number(annotation::COMPONENT), it.number(component as u32)]);
        }
        if is_used {
            pairs.extend([it.number(annotation::IS_USED), it.scalar(TypeId::I1, true)]);
        }
        members.types.push(form.ty);
        members.nodes.push(it.tuple(&pairs));
        members.size = members.size.max(offset.saturating_add(form.size));
        members.depth = members.depth.max(form.depth);
        Ok(())
    }

    fn finish_struct(&mut self, name: Name<'a>, mut members: Members<'a>) -> TypeId {
        members.nodes.insert(0, self.describer.number(members.size));
        let uses = self.names.entry(name).and_modify(|uses| *uses += 1).or_insert(0);
        let ty = self.describer.new_struct("struct.", name, Some(*uses).filter(|&uses| uses > 0), &members.types);
        self.annotations.extend([self.describer.undef(ty), self.describer.tuple(&members.nodes)]);
        ty
    }

    /// What a type record stands for, unless that is a resource or an interface.
    fn form(&mut self, record: Record<'a>, depth: usize) -> Result<Option<Form>> {
        let too_deep = || record.fault("structs nest past the limit of 32");
        if depth > MAX_DEPTH {
            return Err(too_deep());
        }
        let halves = |index| record.number(index).map(|word| (word & 0xffff, word >> 16));
        let ((class, base), (rows, columns), (elements, member_count)) = (halves(0)?, halves(1)?, halves(2)?);
        let mut form = match class {
            0..=3 if rows.wrapping_sub(1) < 4 && columns.wrapping_sub(1) < 4 => {
                Some(self.numeric(class, base, rows, columns))
            }
            0..=3 => return Err(record.fault("a type has more than four rows or columns, or none")),
            // A struct, or a class.
            5 | 6 => Some(self.structure(record, member_count, depth)?),
            _ => None,
        };
        if let Some(form) = form.as_mut().filter(|_| elements > 0) {
            form.ty = self.describer.module.types.intern(Type::Array { element: form.ty, len: elements.into() });
            form.size = spaced_size(form.size, elements);
        }
        if form.is_some_and(|form| form.depth > MAX_DEPTH) { Err(too_deep()) } else { Ok(form) }
    }

    /// Each use of a struct has a type record of its own, but they share the table of members.
    fn structure(&mut self, record: Record<'a>, member_count: u32, depth: usize) -> Result<Form> {
        let name = if self.has_type_names && record.number(8)? != 0 { record.name(8)? } else { b"anon" };
        let key = (name, record.number(3)?, member_count);
        if let Some(&form) = self.structs.get(&key) {
            return Ok(form);
        }
        let mut members = self.no_members();
        for member in record.table(3, member_count, 3)? {
            self.add_member(&mut members, member, [1, 2], false, depth + 1)?;
        }
        let (size, depth) = (members.size, members.depth + 1);
        let form = Form { ty: self.finish_struct(name, members), component: None, matrix: None, size, depth };
        self.structs.insert(key, form);
        Ok(form)
    }

    /// A scalar, a vector, or a matrix that is stored by rows or by columns: those are the classes 0 to 3.
    fn numeric(&mut self, class: u32, base: u32, rows: u32, columns: u32) -> Form {
        let component = match base {
            1 => Component::Bool,
            2 => Component::I32,
            19 => Component::U32,
            39 => Component::F64,
            52..=54 => Component::F16,
            55 | 56 => Component::I16,
            57 => Component::U16,
            _ => Component::F32,
        };
        let types = &mut self.describer.module.types;
        let (vectors, len) = if class == 3 { (columns, rows) } else { (rows, columns) };
        let mut ty = component.ty();
        if class > 0 {
            ty = types.intern(Type::Vector { element: ty, len });
        }
        if class > 1 && vectors > 1 {
            ty = types.intern(Type::Array { element: ty, len: vectors.into() });
        }
        let size = spaced_size(len * if component == Component::F64 { 8 } else { 4 }, vectors);
        Form { ty, component: Some(component), matrix: (class > 1).then(|| [rows, columns, class - 1]), size, depth: 0 }
    }
}

/// The bytes of `count` things of `size` bytes, each of which starts a row of a constant buffer.
fn spaced_size(size: u32, count: u32) -> u32 {
    size.div_ceil(16).saturating_mul(16).saturating_mul(count - 1).saturating_add(size)
}
