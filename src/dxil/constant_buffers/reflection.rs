//! The names, types and offsets of the fields of constant buffers, from a module's type annotations.

use std::fmt;
use std::sync::Arc;

use foldhash::HashMap;

use super::ROW_BYTES;
use crate::dxil::ResourceClass;
use crate::dxil::record::Record;
use crate::ir::{Module, Name, Type, TypeId};

/// Sixteen times what Direct3D lets a shader read. A field that claims more is left out.
const MAX_BITS: u64 = 8 << 20;
const ROW_BITS: u64 = 8 * ROW_BYTES as u64;

/// The tags of a field's annotation.
mod tag {
    pub const MATRIX: u32 = 2;
    pub const OFFSET: u32 = 3;
    pub const NAME: u32 = 6;
    pub const COMPONENT: u32 = 7;
    pub const BIT_FIELDS: u32 = 11;
    pub const BIT_WIDTH: u32 = 12;
}

/// How the bits of a scalar are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum NumberKind {
    Bool,
    Signed,
    Unsigned,
    Float,
    /// Nothing says what the bits mean.
    Untyped,
}

/// The type of a scalar. It displays as HLSL spells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    /// What its bits mean.
    pub kind: NumberKind,
    /// The bits that it takes in the buffer.
    pub width: u32,
    /// Whether the code may keep only 16 of its 32 bits.
    pub is_min_precision: bool,
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = ["bool", "int", "uint", "float", "bits"][self.kind as usize];
        match (self.kind, self.width) {
            (NumberKind::Untyped, width) => write!(f, "{width} {name}"),
            _ if self.is_min_precision => write!(f, "min16{name}"),
            (_, 32) => f.write_str(name),
            (NumberKind::Float, width) => f.write_str(if width == 16 { "half" } else { "double" }),
            (_, width @ (16 | 64)) => write!(f, "{name}{width}_t"),
            (_, width) => write!(f, "{name}:{width}"),
        }
    }
}

/// The type of a field, as it lies in a buffer. Offsets, strides and sizes are in bits, because of bit fields.
#[derive(Debug)]
pub struct Form {
    /// What it is made of.
    pub structure: Structure,
    /// From its start to the end of its last scalar.
    pub size: u64,
    /// How many scalars it has. That is at least one, and no more than its size.
    pub scalars: u64,
}

/// What a [`Form`] is made of.
#[derive(Debug)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Structure {
    Scalar(Number),
    /// An array; or, if it `is_vector`, a vector. A matrix is a vector of its rows, however it is stored.
    Array {
        element: Arc<Form>,
        len: u32,
        stride: u64,
        is_vector: bool,
    },
    Struct(Vec<Member>),
}

/// A field of a struct or a buffer.
#[derive(Debug)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Member {
    pub name: String,
    pub offset: u64,
    pub form: Arc<Form>,
}

impl Form {
    fn new(structure: Structure, size: u64, scalars: u64) -> Option<Arc<Self>> {
        (size <= MAX_BITS && (1..=size).contains(&scalars)).then(|| Arc::new(Self { structure, size, scalars }))
    }

    fn scalar(number: Number) -> Option<Arc<Self>> {
        Self::new(Structure::Scalar(number), number.width.into(), (number.width <= 64).into())
    }

    fn array(element: Arc<Self>, len: u64, stride: u64, is_vector: bool) -> Option<Arc<Self>> {
        let len = u32::try_from(len).ok()?;
        let (size, scalars) =
            (u64::from(len.checked_sub(1)?) * stride + element.size, u64::from(len) * element.scalars);
        Self::new(Structure::Array { element, len, stride, is_vector }, size, scalars)
    }
}

/// What reflection says of one declared range of constant buffers.
pub struct Reflected {
    /// Its name, which is empty if that was stripped.
    pub name: String,
    /// Its register space.
    pub space: u32,
    /// Its first register.
    pub first: u32,
    /// The fields of each buffer, if they are annotated.
    pub form: Option<Arc<Form>>,
}

/// The constant buffers that `module` declares, in the order of their ids.
pub fn reflect(module: &Module<'_>) -> Vec<Reflected> {
    const STRUCT_LIST: u32 = 0;
    let type_of =
        |record: Record<'_, '_>, index| Some(module.constants.ty(module.metadata.constant(record.item(index))?));
    let lists = Record::named(module, "dx.typeAnnotations").records().filter(|list| list.number(0) == STRUCT_LIST);
    let annotations = lists.take(1).flat_map(|list| {
        (1..list.items.len()).step_by(2).filter_map(move |at| Some((type_of(list, at)?, list.record(at + 1))))
    });
    let (has_min_precision, annotations) = (module.has_min_precision(), annotations.collect());
    let mut reader = Reader { module, has_min_precision, annotations, structs: HashMap::default() };
    let buffers = Record::named(module, "dx.resources").record(0).record(ResourceClass::ConstantBuffer as usize);
    let reflect = |buffer: Record<'_, '_>| {
        let ty = type_of(buffer, 1).and_then(|pointer| module.types.pointee(pointer));
        let form = ty.and_then(|ty| reader.structure(reader.dimensions(ty).1));
        Reflected { name: text(buffer.string(2)), space: buffer.number(3), first: buffer.number(4), form }
    };
    buffers.records().map(reflect).collect()
}

fn text(name: Name<'_>) -> String {
    String::from_utf8_lossy(name).into_owned()
}

struct Reader<'m, 'a> {
    module: &'m Module<'a>,
    has_min_precision: bool,
    /// For each struct, its size and then a list of tags and values for each field.
    annotations: HashMap<TypeId, Record<'m, 'a>>,
    structs: HashMap<TypeId, Option<Arc<Form>>>,
}

impl<'m, 'a> Reader<'m, 'a> {
    /// The lengths of the arrays that `ty` is, from the outermost, and what they hold.
    fn dimensions(&self, mut ty: TypeId) -> (Vec<u64>, TypeId) {
        let mut lengths = Vec::new();
        while let Type::Array { element, len } = self.module.types[ty] {
            lengths.push(len);
            ty = element;
        }
        (lengths, ty)
    }

    /// Resources and empty structs take no room, and have no form.
    fn structure(&mut self, ty: TypeId) -> Option<Arc<Form>> {
        if let Some(known) = self.structs.get(&ty) {
            return known.clone();
        }
        let Type::Struct { fields, .. } = self.module.types[ty] else { return None };
        let (annotation, mut members) = (*self.annotations.get(&ty)?, Vec::new());
        for (&ty, field) in fields.iter().zip(annotation.records().skip(1)) {
            let offset = 8 * u64::from(tagged(field, tag::OFFSET).unwrap_or(0));
            match field.tagged_record(tag::BIT_FIELDS) {
                Some(parts) => members.extend(parts.records().filter_map(|part| self.bit_field(part, offset))),
                None => members.extend(self.field(ty, field).and_then(|form| member(field, offset, form))),
            }
        }
        let end = members.iter().map(|member| member.offset + member.form.size).max().unwrap_or(0);
        let scalars = members.iter().map(|member| member.form.scalars).sum();
        let form = Form::new(Structure::Struct(members), end.max(8 * u64::from(annotation.number(0))), scalars);
        self.structs.insert(ty, form.clone());
        form
    }

    /// A bit field's own offset counts bits, from the word that it lies in.
    fn bit_field(&self, part: Record<'m, 'a>, word: u64) -> Option<Member> {
        let number = Number { width: tagged(part, tag::BIT_WIDTH)?, is_min_precision: false, ..self.number(part)? };
        let form = Form::scalar(number).filter(|_| number.kind != NumberKind::Float)?;
        member(part, word + u64::from(tagged(part, tag::OFFSET).unwrap_or(0)), form)
    }

    fn field(&mut self, ty: TypeId, field: Record<'m, 'a>) -> Option<Arc<Form>> {
        const ROW_MAJOR: u32 = 1;
        let (mut lengths, inner) = self.dimensions(ty);
        let scalar = self.number(field).and_then(Form::scalar);
        let mut form = match (field.tagged_record(tag::MATRIX), self.module.types[inner]) {
            (Some(matrix), inner) => {
                let (rows, columns, scalar) = (matrix.number(0).into(), matrix.number(1).into(), scalar?);
                let is_row_major = matrix.number(2) == ROW_MAJOR;
                let (vectors, len): (u64, u64) = if is_row_major { (rows, columns) } else { (columns, rows) };
                // A matrix is a class of its own, or else it has been lowered to an array of vectors.
                if !matches!(inner, Type::Struct { .. }) && vectors > 1 {
                    lengths.pop();
                }
                let (near, far) = (scalar.size, (len.min(4) * scalar.size).next_multiple_of(ROW_BITS));
                let (row_stride, column_stride) = if is_row_major { (far, near) } else { (near, far) };
                Form::array(Form::array(scalar, columns, column_stride, true)?, rows, row_stride, true)?
            }
            (None, Type::Struct { .. }) => self.structure(inner)?,
            (None, Type::Vector { len, .. }) => {
                scalar.and_then(|it| Form::array(it.clone(), len.into(), it.size, true))?
            }
            (None, _) => scalar?,
        };
        for len in lengths.into_iter().rev() {
            form = Form::array(form.clone(), len, form.size.next_multiple_of(ROW_BITS), false)?;
        }
        Some(form)
    }

    /// The scalar type of a field, by the number of DXIL's `ComponentType`.
    fn number(&self, field: Record<'m, 'a>) -> Option<Number> {
        use NumberKind::{Bool, Float, Signed, Unsigned};
        let (kind, width) = match tagged(field, tag::COMPONENT)? {
            1 => (Bool, 32),
            2 => (Signed, 16),
            3 => (Unsigned, 16),
            4 => (Signed, 32),
            // The last two are four packed bytes.
            5 | 17 | 18 => (Unsigned, 32),
            6 => (Signed, 64),
            7 => (Unsigned, 64),
            // Each float also comes as `snorm` and `unorm`.
            8 | 11 | 12 => (Float, 16),
            9 | 13 | 14 => (Float, 32),
            10 | 15 | 16 => (Float, 64),
            _ => return None,
        };
        let is_min_precision = width == 16 && self.has_min_precision;
        Some(Number { kind, width: if is_min_precision { 32 } else { width }, is_min_precision })
    }
}

fn tagged(field: Record<'_, '_>, tag: u32) -> Option<u32> {
    field.position_of(tag).map(|position| field.number(position))
}

/// A field whose name was stripped cannot be set by name, and is left out.
fn member(field: Record<'_, '_>, offset: u64, form: Arc<Form>) -> Option<Member> {
    let name = field.string(field.position_of(tag::NAME)?);
    (!name.is_empty()).then(|| Member { name: text(name), offset, form })
}
