//! The types that retyping can need, made ahead, since a function pass cannot add any.

use crate::ir::{DxOp, Module, Op, Table, Type, TypeId};

/// For a type that holds integers or floats, the same with the other of the two.
pub struct BitcastTypes<'a>(Table<'a, TypeId, TypeId>);

impl<'a> BitcastTypes<'a> {
    /// A table that knows only the scalar types.
    pub fn none(module: &Module<'a>) -> Self {
        Self(Table::new(module.arena))
    }

    /// Adds the counterparts of flat arrays, of pointers, and of what buffer loads give, if the module can have any
    /// cast.
    pub fn add_to(module: &mut Module<'a>) -> Self {
        let mut table = Self::none(module);
        let is_untyped = |body: &crate::ir::Body<'_>| {
            body.rows_of(Op::Bitcast).next().is_some() || body.calls_of(&[DxOp::TEMP_REG_LOAD]).next().is_some()
        };
        if !module.bodies.iter().any(is_untyped) {
            return table;
        }
        // A type comes after its parts, so a pointer to an array finds the array's counterpart.
        for ty in module.types.ids() {
            let counterpart = match module.types[ty] {
                Type::Array { element, len } => {
                    element.bitcast_type().map(|element| module.types.intern(Type::Array { element, len }))
                }
                Type::Pointer { pointee: Some(pointee), space } => {
                    table.of(pointee).map(|it| module.types.pointer_to(it, space))
                }
                Type::Struct { name: Some(name), fields: &[first @ (TypeId::I32 | TypeId::F32), ..], .. } => match name
                {
                    b"dx.types.ResRet.i32" | b"dx.types.ResRet.f32" => Some(DxOp::BUFFER_LOAD),
                    b"dx.types.CBufRet.i32" | b"dx.types.CBufRet.f32" => Some(DxOp::CBUFFER_LOAD_LEGACY),
                    _ => None,
                }
                .and_then(|load| module.dx_result_type(load, first.bitcast_type()?)),
                _ => None,
            };
            if let Some(counterpart) = counterpart {
                table.0.grow(module.types.count(), TypeId::NONE);
                (table.0[ty], table.0[counterpart]) = (counterpart, ty);
            }
        }
        table
    }

    #[inline]
    pub fn of(&self, ty: TypeId) -> Option<TypeId> {
        ty.bitcast_type().or_else(|| self.0.get(ty)?.some())
    }
}
