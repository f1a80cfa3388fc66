//! Writes the type table.

use super::{ModuleWriter, abbreviations};
use crate::formats::bitcode::codes::{block, ty};
use crate::formats::bitstream::Writer;
use crate::ir::{Name, Type, TypeId};

impl ModuleWriter<'_, '_> {
    pub(super) fn write_types(&mut self) {
        let block = self.stream.begin_block(block::TYPES, 4);
        self.stream.define(abbreviations::OF_TYPES);
        self.stream.record(ty::COUNT, &[self.numbering.types.len() as u64]);
        for &id in &self.numbering.types {
            self.write_type(id);
        }
        self.stream.end_block(block);
    }

    fn write_type(&mut self, id: TypeId) {
        let (stream, numbering) = (&mut self.stream, self.numbering);
        let number = |ty: &TypeId| numbering.ty(*ty);
        match self.module.types[id] {
            Type::Void => stream.record(ty::VOID, &[]),
            Type::Label => stream.record(ty::LABEL, &[]),
            Type::Metadata => stream.record(ty::METADATA, &[]),
            Type::Half => stream.record(ty::HALF, &[]),
            Type::Float => stream.record(ty::FLOAT, &[]),
            Type::Double => stream.record(ty::DOUBLE, &[]),
            Type::WideFloat(code) => stream.record(code.into(), &[]),
            Type::Int(bits) => stream.record(ty::INTEGER, &[bits.into()]),
            Type::Pointer { pointee: Some(pointee), space: 0 } => {
                stream.abbreviated(abbreviations::POINTER, [number(&pointee)])
            }
            Type::Pointer { pointee: Some(pointee), space } => {
                stream.record(ty::POINTER, &[number(&pointee), space.into()])
            }
            Type::Array { element, len } => stream.abbreviated(abbreviations::ARRAY, [len, number(&element)]),
            Type::Vector { element, len } => stream.record(ty::VECTOR, &[len.into(), number(&element)]),
            Type::Struct { name: None, fields, is_packed } => {
                stream.abbreviated_array(abbreviations::STRUCT, [is_packed.into()], fields.iter().map(number));
            }
            Type::Struct { name: Some(name), fields, is_packed } => {
                write_name(stream, name);
                stream.abbreviated_array(abbreviations::NAMED_STRUCT, [is_packed.into()], fields.iter().map(number));
            }
            Type::Opaque { name } => {
                write_name(stream, name);
                stream.record(ty::OPAQUE, &[0]);
            }
            Type::Function { result, parameters, is_variadic } => {
                let all =
                    (0..1 + parameters.len()).map(|n| number(n.checked_sub(1).map_or(&result, |n| &parameters[n])));
                stream.abbreviated_array(abbreviations::FUNCTION, [is_variadic.into()], all);
            }
            Type::Token => stream.record(ty::TOKEN, &[]),
            Type::BFloat => stream.record(ty::BFLOAT, &[]),
            Type::Pointer { pointee: None, space } => stream.record(ty::OPAQUE_POINTER, &[space.into()]),
            Type::Target { name, types, numbers } => {
                write_name(stream, name);
                stream.begin_record(ty::TARGET, 1 + types.len() + numbers.len());
                let parameters = types.iter().map(number).chain(numbers.iter().map(|&number| number.into()));
                [types.len() as u64].into_iter().chain(parameters).for_each(|field| stream.field(field));
            }
        }
    }
}

fn write_name(stream: &mut Writer<'_>, name: Name<'_>) {
    if name.is_empty() {
    } else if Writer::is_char6(name) {
        stream.abbreviated_text(abbreviations::STRUCT_NAME_6, [], name);
    } else {
        stream.text_record(ty::NAME, &[], name);
    }
}
