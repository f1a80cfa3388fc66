//! Reads the type table.

use super::{Fields, Reader, malformed, unknown};
use crate::arena::Map;
use crate::error::{Error, Result};
use crate::formats::bitcode::codes::ty;
use crate::formats::bitstream::{BlockInfo, Record, SubBlock};
use crate::formats::{data_layout, limits};
use crate::ir::{Name, Type, TypeId, Types};

/// What carries over from one record of the table to later ones.
struct Pending<'a> {
    /// The name of the next struct.
    name: Name<'a>,
    /// Types that were referred to before their record. Only named structs may be.
    early: Map<'a, u64, TypeId>,
}

impl<'a> Reader<'a> {
    pub(super) fn read_types(&mut self, block: &SubBlock<'a>, info: &BlockInfo<'a>) -> Result<()> {
        let mut pending = Pending { name: b"", early: self.module.arena.map() };
        self.types.reserve((block.size() / 4).min(limits::TYPES.most));
        block.read_records(info, |record| self.read_type(record, &mut pending))?;
        if !pending.early.is_empty() {
            return Err(Error::damaged("a type refers to a later one that is no named struct"));
        }
        let is_opaque = |&ty: &TypeId| matches!(self.module.types[ty], Type::Pointer { pointee: None, .. });
        if !self.module.is_dxil() && self.module.has_typed_pointers && self.types.iter().any(is_opaque) {
            return Err(Error::unsupported("typed and opaque pointers in one module"));
        }
        self.module.types.check_nesting()
    }

    fn read_type(&mut self, record: Record<'_, 'a>, pending: &mut Pending<'a>) -> Result<()> {
        let mut fields = Fields::of(record);
        let new = match record.code {
            ty::COUNT => return Ok(()),
            ty::NAME => {
                pending.name = fields.text(self.module.arena);
                return Ok(());
            }
            ty::VOID => Type::Void,
            ty::LABEL => Type::Label,
            ty::METADATA => Type::Metadata,
            ty::HALF => Type::Half,
            ty::FLOAT => Type::Float,
            ty::DOUBLE => Type::Double,
            code @ ty::X86_FP80..=ty::PPC_FP128 => Type::WideFloat(code as u8),
            ty::INTEGER => match fields.next()? {
                bits @ 1..=0x80_0000 => Type::Int(bits as u32),
                _ => return Err(malformed("an integer type")),
            },
            ty::POINTER => {
                self.module.has_typed_pointers = true;
                Type::Pointer {
                    pointee: Some(self.inner_type(fields.next()?, pending)),
                    space: fields.optional() as u32,
                }
            }
            ty::VECTOR if record.fields.get(2).is_some_and(|&is_scalable| is_scalable != 0) => {
                return Err(Error::unsupported("a scalable vector"));
            }
            ty::ARRAY => Type::Array { len: fields.next()?, element: self.inner_type(fields.next()?, pending) },
            ty::VECTOR => match fields.take()? {
                [len @ 1..=0xffff_ffff, element] => Type::Vector { len: len as u32, element: self.ty(element)? },
                _ => return Err(malformed("a vector type")),
            },
            ty::STRUCT | ty::NAMED_STRUCT => Type::Struct {
                name: (record.code == ty::NAMED_STRUCT).then(|| std::mem::take(&mut pending.name)),
                is_packed: fields.next()? != 0,
                fields: self.inner_types(fields, pending),
            },
            ty::OPAQUE => Type::Opaque { name: std::mem::take(&mut pending.name) },
            ty::FUNCTION => Type::Function {
                is_variadic: fields.next()? != 0,
                result: self.inner_type(fields.next()?, pending),
                parameters: self.inner_types(fields, pending),
            },
            other if self.module.is_dxil() => return Err(unknown("type", other)),
            ty::OPAQUE_POINTER => Type::Pointer { pointee: None, space: fields.next()? as u32 },
            ty::TOKEN => Type::Token,
            ty::BFLOAT => Type::BFloat,
            ty::TARGET => {
                let count = fields.next()? as usize;
                let (types, numbers) = fields.0.split_at_checked(count).ok_or_else(|| malformed("a target type"))?;
                Type::Target {
                    name: std::mem::take(&mut pending.name),
                    types: self.inner_types(Fields(types), pending),
                    numbers: self.module.arena.slice(numbers.iter().map(|&number| number as u32)),
                }
            }
            other => return Err(unknown("type", other)),
        };
        if !is_well_formed(&self.module.types, new) {
            return Err(malformed("a type"));
        }
        let is_named = matches!(record.code, ty::NAMED_STRUCT | ty::OPAQUE);
        let id = match is_named.then(|| pending.early.remove(&(self.types.len() as u64))).flatten() {
            Some(id) => {
                self.module.types.define(id, new);
                id
            }
            None => self.module.types.intern(new),
        };
        self.types.push(id);
        limits::TYPES.check(self.types.len() + pending.early.len())
    }

    fn inner_type(&mut self, number: u64, pending: &mut Pending<'a>) -> TypeId {
        match self.types.get(number as usize) {
            Some(&known) => known,
            None => {
                *pending.early.entry(number).or_insert_with(|| self.module.types.intern(Type::Opaque { name: b"" }))
            }
        }
    }

    fn inner_types(&mut self, numbers: Fields<'_>, pending: &mut Pending<'a>) -> &'a [TypeId] {
        let arena = self.module.arena;
        arena.slice(numbers.0.iter().map(|&number| self.inner_type(number, pending)))
    }
}

/// Whether LLVM lets a type have these parts.
fn is_well_formed(types: &Types<'_>, ty: Type<'_>) -> bool {
    let is_member = |&ty: &TypeId| ty > TypeId::METADATA && !matches!(types[ty], Type::Function { .. });
    match ty {
        Type::Pointer { pointee, space } => {
            pointee.is_none_or(|pointee| pointee > TypeId::METADATA) && space <= data_layout::MAX_SPACE
        }
        Type::Array { element, .. } => is_member(&element),
        Type::Vector { element, .. } => is_member(&element) && types.member_count(element).is_none(),
        Type::Struct { fields, .. } => fields.iter().all(is_member),
        Type::Function { result, parameters, .. } => {
            (result == TypeId::VOID || is_member(&result))
                && parameters.iter().all(|parameter| *parameter == TypeId::METADATA || is_member(parameter))
        }
        _ => true,
    }
}
