//! Types, interned so that they compare by id.

use std::hash::BuildHasher;
use std::ops::Index;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::{MAX_NESTING, Name, PostOrder, Table, define_id};
use crate::arena::Arena;
use crate::error::{Error, Result};

define_id! {
    /// A type of a module. The scalar types have the same id in every module.
    pub TypeId
}

/// What a [`TypeId`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "LLVM's own names")]
pub enum Type<'a> {
    Void,
    Label,
    Metadata,
    Token,
    Half,
    BFloat,
    Float,
    Double,
    /// `x86_fp80`, `fp128` or `ppc_fp128`, by its record code. It has no constants and no arithmetic here.
    WideFloat(u8),
    /// An integer of this many bits.
    Int(u32),
    /// An opaque pointer has no pointee.
    Pointer {
        pointee: Option<TypeId>,
        space: u32,
    },
    Array {
        element: TypeId,
        len: u64,
    },
    Vector {
        element: TypeId,
        len: u32,
    },
    /// A struct with a name, even an empty one, is distinct from every other type.
    Struct {
        name: Option<Name<'a>>,
        fields: &'a [TypeId],
        is_packed: bool,
    },
    /// A named struct without a body.
    Opaque {
        name: Name<'a>,
    },
    Function {
        result: TypeId,
        parameters: &'a [TypeId],
        is_variadic: bool,
    },
    Target {
        name: Name<'a>,
        types: &'a [TypeId],
        numbers: &'a [u32],
    },
}

/// The types that every module starts with, in the order of their ids.
const FIXED: [Type<'static>; 11] = [
    Type::Void,
    Type::Label,
    Type::Metadata,
    Type::Int(1),
    Type::Int(8),
    Type::Int(16),
    Type::Int(32),
    Type::Int(64),
    Type::Half,
    Type::Float,
    Type::Double,
];

#[allow(missing_docs, reason = "LLVM's own names")]
impl TypeId {
    pub const VOID: Self = Self(0);
    pub const LABEL: Self = Self(1);
    pub const METADATA: Self = Self(2);
    pub const I1: Self = Self(3);
    pub const I8: Self = Self(4);
    pub const I16: Self = Self(5);
    pub const I32: Self = Self(6);
    pub const I64: Self = Self(7);
    pub const F16: Self = Self(8);
    pub const F32: Self = Self(9);
    pub const F64: Self = Self(10);
}

impl TypeId {
    /// The scalar that this is, if it is `i1`, `i8`, `i16`, `i32`, `i64`, `half`, `float` or `double`.
    /// [`Types::scalar`] knows the odd integer widths too.
    #[inline]
    pub fn scalar(self) -> Option<Scalar> {
        use Scalar::{Double, Float, Half, Int};
        const SCALARS: [Scalar; 8] = [Int(1), Int(8), Int(16), Int(32), Int(64), Half, Float, Double];
        SCALARS.get(self.0.wrapping_sub(Self::I1.0) as usize).copied()
    }

    /// Whether this is `half`, `float` or `double`.
    #[inline]
    pub fn is_float(self) -> bool {
        (Self::F16..=Self::F64).contains(&self)
    }

    /// The bits of a type that has a [counterpart](Self::bitcast_type).
    #[inline]
    pub fn bitcast_width(self) -> Option<u32> {
        [16, 32, 64, 16, 32, 64].get(self.0.wrapping_sub(Self::I16.0) as usize).copied()
    }

    /// The float as wide as this integer, or the integer as wide as this float.
    #[inline]
    pub fn bitcast_type(self) -> Option<Self> {
        match self {
            Self::I16 | Self::I32 | Self::I64 => Some(Self(self.0 + 3)),
            Self::F16 | Self::F32 | Self::F64 => Some(Self(self.0 - 3)),
            _ => None,
        }
    }
}

/// A type whose values fit in 64 bits, and that arithmetic works on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "LLVM's own names")]
pub enum Scalar {
    /// An integer of 1 to 64 bits.
    Int(u8),
    Half,
    Float,
    Double,
}

impl Scalar {
    /// The width in bits.
    #[inline]
    pub fn bits(self) -> u32 {
        match self {
            Self::Int(bits) => bits.into(),
            Self::Half => 16,
            Self::Float => 32,
            Self::Double => 64,
        }
    }

    /// The value with every bit set.
    #[inline]
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    /// The value with only the top bit set.
    #[inline]
    pub fn sign_bit(self) -> u64 {
        1 << (self.bits() - 1)
    }

    /// `bits` read as a signed number.
    #[inline]
    pub fn signed(self, bits: u64) -> i64 {
        let spare = 64 - self.bits();
        (bits << spare) as i64 >> spare
    }
}

/// The types of a module.
#[derive(Clone)]
pub struct Types<'a> {
    arena: &'a Arena,
    types: Table<'a, TypeId, Type<'a>>,
    /// Finds types by their content. It holds only ids, since a type is large and a module may have a million.
    ids: HashTable<TypeId, &'a Arena>,
    has_late_structs: bool,
}

impl<'a> Types<'a> {
    /// A table that holds only the scalar types.
    pub fn new(arena: &'a Arena) -> Self {
        let mut types = arena.list_for(64);
        types.extend(FIXED);
        Self { arena, types: types.into(), ids: HashTable::with_capacity_in(48, arena), has_late_structs: false }
    }

    /// The number of types.
    pub fn count(&self) -> usize {
        self.types.len()
    }

    /// All types, used or not.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = TypeId> + use<'a> {
        self.types.ids()
    }

    /// The id of `ty`, which is no named struct, if the module has it.
    pub fn find(&self, ty: Type<'_>) -> Option<TypeId> {
        fixed_id(ty).or_else(|| self.ids.find(hash_of(ty), |&id| self.types[id] == ty).copied())
    }

    /// The id of `ty`, which is added if it is new. A named struct is always new.
    pub fn intern(&mut self, ty: Type<'a>) -> TypeId {
        if matches!(ty, Type::Struct { name: Some(_), .. } | Type::Opaque { .. }) {
            return self.types.push(ty);
        }
        fixed_id(ty).unwrap_or_else(|| {
            let entry = self.ids.entry(hash_of(ty), |&id| self.types[id] == ty, |&id| hash_of(self.types[id]));
            *entry.or_insert_with(|| self.types.push(ty)).get()
        })
    }

    /// Gives a named struct, made as [`Type::Opaque`] because something had to refer to it early, its real form.
    pub fn define(&mut self, id: TypeId, ty: Type<'a>) {
        debug_assert!(matches!(self[id], Type::Opaque { .. }));
        self.types[id] = ty;
        self.has_late_structs = true;
    }

    /// The struct called `name`.
    pub fn find_struct(&self, name: &[u8]) -> Option<TypeId> {
        self.ids().find(|&id| self.struct_name(id) == Some(name))
    }

    /// The struct called `name`, which is added with `fields` if there is none.
    pub fn named_struct(&mut self, name: &[u8], fields: &[TypeId]) -> TypeId {
        self.find_struct(name).unwrap_or_else(|| {
            let (name, fields) = (Some(self.arena.copy(name)), self.arena.copy(fields));
            self.intern(Type::Struct { name, fields, is_packed: false })
        })
    }

    /// The typed pointer to `pointee`.
    pub fn pointer_to(&mut self, pointee: TypeId, space: u32) -> TypeId {
        self.intern(Type::Pointer { pointee: Some(pointee), space })
    }

    /// The type of a function with a fixed number of parameters.
    pub fn function(&mut self, result: TypeId, parameters: &[TypeId]) -> TypeId {
        self.intern(Type::Function { result, parameters: self.arena.copy(parameters), is_variadic: false })
    }

    /// The name of a named struct.
    pub fn struct_name(&self, id: TypeId) -> Option<Name<'a>> {
        match self[id] {
            Type::Struct { name, .. } => name,
            Type::Opaque { name } => Some(name),
            _ => None,
        }
    }

    /// The scalar that `id` is.
    #[inline]
    pub fn scalar(&self, id: TypeId) -> Option<Scalar> {
        id.scalar().or_else(|| match self[id] {
            Type::Int(bits @ ..=64) => Some(Scalar::Int(bits as u8)),
            _ => None,
        })
    }

    /// The element type of a vector; any other type itself.
    #[inline]
    pub fn lane(&self, id: TypeId) -> TypeId {
        match self[id] {
            Type::Vector { element, .. } => element,
            _ => id,
        }
    }

    /// Whether `id` is a float of any kind, or a vector of them.
    #[inline]
    pub fn has_float_lanes(&self, id: TypeId) -> bool {
        matches!(self[self.lane(id)], Type::Half | Type::BFloat | Type::Float | Type::Double | Type::WideFloat(_))
    }

    /// The address space of a pointer.
    #[inline]
    pub fn space(&self, id: TypeId) -> Option<u32> {
        match self[id] {
            Type::Pointer { space, .. } => Some(space),
            _ => None,
        }
    }

    /// What a typed pointer points to.
    #[inline]
    pub fn pointee(&self, id: TypeId) -> Option<TypeId> {
        match self[id] {
            Type::Pointer { pointee, .. } => pointee,
            _ => None,
        }
    }

    /// How many members an array, vector or struct has.
    #[inline]
    pub fn member_count(&self, id: TypeId) -> Option<u64> {
        match self[id] {
            Type::Array { len, .. } => Some(len),
            Type::Vector { len, .. } => Some(len.into()),
            Type::Struct { fields, .. } => Some(fields.len() as u64),
            _ => None,
        }
    }

    /// The type of a struct's field, or of any element of an array or vector.
    #[inline]
    pub fn member(&self, id: TypeId, index: u64) -> Option<TypeId> {
        match self[id] {
            Type::Array { element, .. } | Type::Vector { element, .. } => Some(element),
            Type::Struct { fields, .. } => fields.get(index as usize).copied(),
            _ => None,
        }
    }

    /// The type that `extractvalue` finds at `path`, if the path stays within `id`.
    #[inline]
    pub fn member_at(&self, id: TypeId, path: &[u32]) -> Option<TypeId> {
        path.iter().try_fold(id, |ty, &index| match self[ty] {
            Type::Struct { fields, .. } => fields.get(index as usize).copied(),
            Type::Array { element, len } => (u64::from(index) < len).then_some(element),
            _ => None,
        })
    }

    /// The `n`th type that `id` mentions, for [`PostOrder`].
    pub fn child(&self, id: TypeId, n: usize) -> Option<TypeId> {
        match self[id] {
            Type::Pointer { pointee, .. } => pointee.filter(|_| n == 0),
            Type::Array { element, .. } | Type::Vector { element, .. } => (n == 0).then_some(element),
            Type::Struct { fields: types, .. } | Type::Target { types, .. } => types.get(n).copied(),
            Type::Function { result, .. } if n == 0 => Some(result),
            Type::Function { parameters, .. } => parameters.get(n - 1).copied(),
            _ => None,
        }
    }

    /// Refuses a type that holds itself, or nests deeper than [`MAX_NESTING`]. A pointer to a named struct ends
    /// the nesting. Readers call this before they rely on the table.
    pub fn check_nesting(&self) -> Result<()> {
        let inner = |id, n| {
            let child = self.child(id, n)?;
            (self.space(id).is_none() || self.struct_name(child).is_none()).then_some(child)
        };
        // A type can only hold an earlier one, unless a struct was defined late; so a small table is shallow.
        if !self.has_late_structs && self.count() <= MAX_NESTING {
            return Ok(());
        }
        let mut walk = PostOrder::new(self.arena, self.count());
        self.ids().for_each(|id| walk.visit(id, inner));
        let mut depths = Table::filled(self.arena, MAX_NESTING, self.count());
        for &id in &walk.order {
            depths[id] = (0..).map_while(|n| inner(id, n)).map(|child| depths[child] + 1).max().unwrap_or(0);
            if depths[id] > MAX_NESTING {
                return Err(Error::damaged(format!("a type holds itself or nests past the limit of {MAX_NESTING}")));
            }
        }
        Ok(())
    }
}

#[inline]
fn hash_of(ty: Type<'_>) -> u64 {
    FixedState::default().hash_one(ty)
}

#[inline]
fn fixed_id(ty: Type<'_>) -> Option<TypeId> {
    Some(match ty {
        Type::Void => TypeId::VOID,
        Type::Label => TypeId::LABEL,
        Type::Metadata => TypeId::METADATA,
        Type::Int(1) => TypeId::I1,
        Type::Int(8) => TypeId::I8,
        Type::Int(16) => TypeId::I16,
        Type::Int(32) => TypeId::I32,
        Type::Int(64) => TypeId::I64,
        Type::Half => TypeId::F16,
        Type::Float => TypeId::F32,
        Type::Double => TypeId::F64,
        _ => return None,
    })
}

impl<'a> Index<TypeId> for Types<'a> {
    type Output = Type<'a>;

    #[inline]
    fn index(&self, id: TypeId) -> &Type<'a> {
        &self.types[id]
    }
}
