//! The types that follow from operands and offsets, which no file states.

use super::{Layout, Module, Type, TypeId, Types, Value, Values};

impl Values<'_> {
    /// What a `getelementptr` over `source` with these indices points to, if they stay within its types.
    pub fn indexed_type(&self, types: &Types<'_>, source: TypeId, indices: &[Value]) -> Option<TypeId> {
        indices.iter().skip(1).try_fold(source, |ty, &index| match types[ty] {
            Type::Struct { .. } => types.member(ty, self.bits(index)?),
            _ => types.member(ty, 0),
        })
    }

    /// The member of `ty` that `path` leads to, if all its indices are constants within bounds.
    pub fn member_within(&self, types: &Types<'_>, ty: TypeId, path: &[Value]) -> Option<TypeId> {
        path.iter().try_fold(ty, |ty, &index| {
            let number = u64::try_from(types.scalar(self.ty(index))?.signed(self.bits(index)?)).ok()?;
            types.member(ty, number).filter(|_| Some(number) < types.member_count(ty))
        })
    }
}

impl Module<'_> {
    /// The type of a `getelementptr` over `source` whose operands, rows of `values`, are a base and indices.
    pub fn gep_type(&mut self, values: &Values<'_>, source: TypeId, operands: &[Value]) -> Option<TypeId> {
        let (&base, indices) = operands.split_first()?;
        let element = values.indexed_type(&self.types, source, indices)?;
        let pointer = self.pointer_type(element, self.types.space(self.types.lane(values.ty(base)))?);
        Some(operands.iter().fold(pointer, |ty, &operand| self.types.shaped_like(ty, values.ty(operand))))
    }
}

impl Types<'_> {
    /// `lane`, or a vector of it if `model` is a vector: the result of comparing two `model`s, for one.
    #[inline]
    pub fn shaped_like(&mut self, lane: TypeId, model: TypeId) -> TypeId {
        match self[model] {
            Type::Vector { len, .. } => self.intern(Type::Vector { element: self.lane(lane), len }),
            _ => lane,
        }
    }
}

impl Layout<'_> {
    /// The member of `ty` that holds the byte at `offset`: its index, its type, and the offset within it.
    pub fn member_at(&self, types: &Types<'_>, ty: TypeId, offset: u64) -> Option<(u64, TypeId, u64)> {
        let (index, start) = match types[ty] {
            Type::Struct { fields, .. } => {
                let field = self.field_at(ty, fields.len(), offset)?;
                (field as u64, self.field_offset(ty, field))
            }
            Type::Array { element, len } => {
                let index = offset.checked_div(self.size(element)).filter(|&index| index < len)?;
                (index, index * self.size(element))
            }
            _ => return None,
        };
        let member = types.member(ty, index)?;
        (offset - start < self.size(member)).then_some((index, member, offset - start))
    }
}
