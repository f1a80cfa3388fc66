//! What the rules need to know of each type.

use std::sync::OnceLock;

use crate::dxil::GROUPSHARED;
use crate::ir::{Module, PostOrder, Table, Type, TypeId};

/// The structs of DXIL's own that may stand in memory.
const STORABLE_STRUCTS: [&[u8]; 2] = [b"Handle", b"HitObject"];

/// The types of a module, as the rules see them.
pub(super) struct TypeRules<'m, 'a> {
    module: &'m Module<'a>,
    allows_vectors: bool,
    /// Whether some rule could object to a value of this type, as a result or as an operand.
    pub is_unusual: Table<'a, TypeId, bool>,
    /// Whether this type may be the member of a struct in memory. Few shaders have one.
    is_storable_member: OnceLock<Table<'a, TypeId, bool>>,
}

impl<'m, 'a> TypeRules<'m, 'a> {
    pub fn new(module: &'m Module<'a>, allows_vectors: bool) -> Self {
        let is_unusual = Table::new(module.arena);
        let mut rules = Self { module, allows_vectors, is_unusual, is_storable_member: OnceLock::new() };
        let is_unusual = |ty| match module.types[ty] {
            Type::Int(_) => !rules.has_legal_width(ty),
            Type::Pointer { space, .. } => space == GROUPSHARED || !rules.has_legal_width(rules.innermost(ty)),
            Type::Struct { .. } => rules.dxil_name(ty).is_none_or(|name| name == b"Dimensions"),
            Type::Array { .. } => true,
            _ => false,
        };
        rules.is_unusual = module.arena.collect(module.types.ids().map(is_unusual)).into();
        rules
    }

    /// If `ty` is one of DXIL's own structs, its name after `dx.types.`.
    pub fn dxil_name(&self, ty: TypeId) -> Option<&'a [u8]> {
        self.module.types.struct_name(ty)?.strip_prefix(b"dx.types.")
    }

    /// Whether `ty` is no integer, or one that instructions may work on.
    pub fn has_legal_width(&self, ty: TypeId) -> bool {
        !matches!(self.module.types[ty], Type::Int(bits) if !matches!(bits, 1 | 16 | 32 | 64))
    }

    /// The type behind one pointer, if there is one, and within any number of arrays.
    pub fn innermost(&self, ty: TypeId) -> TypeId {
        let mut ty = self.module.types.pointee(ty).unwrap_or(ty);
        while let Type::Array { element, .. } = self.module.types[ty] {
            ty = element;
        }
        ty
    }

    /// Whether a variable may hold `ty`, and `load`, `store` and `getelementptr` may reach it.
    #[inline]
    pub fn is_storable(&self, ty: TypeId) -> bool {
        ty.scalar().is_some() || self.is_storable_aggregate(ty)
    }

    /// Only within a struct may an array have more than one dimension.
    fn is_storable_aggregate(&self, ty: TypeId) -> bool {
        let types = &self.module.types;
        let outer = types.pointee(ty).unwrap_or(ty);
        let element = if let Type::Array { element, .. } = types[outer] { element } else { outer };
        element.scalar().is_some()
            || !matches!(types[element], Type::Array { .. })
                && self.is_storable_member.get_or_init(|| self.storable_members())[element]
    }

    fn storable_members(&self) -> Table<'a, TypeId, bool> {
        let (arena, types) = (self.module.arena, &self.module.types);
        let mut members_first = PostOrder::new(arena, types.count());
        let member = |ty, n| types.child(ty, n).filter(|_| types.space(ty).is_none());
        types.ids().for_each(|ty| members_first.visit(ty, member));
        let mut is_storable = Table::filled(arena, false, types.count());
        for &ty in &members_first.order {
            is_storable[ty] = match (types[ty], self.dxil_name(ty)) {
                (_, Some(name)) => STORABLE_STRUCTS.iter().any(|known| name.starts_with(known)),
                (Type::Struct { fields, .. }, _) => fields.iter().all(|&field| is_storable[field]),
                (Type::Array { element, .. }, _) => is_storable[element],
                (Type::Vector { .. }, _) => self.allows_vectors,
                (Type::Opaque { .. }, _) => true,
                _ => ty.scalar().is_some(),
            };
        }
        is_storable
    }
}
