//! How values of each type are held: as a flat row of scalars.

use std::ops::Range;

use crate::ir::{Layout, Module, PostOrder, Scalar, Table, Type, TypeId, Types};

/// A value with more scalars than this is not interpreted.
const MAX_LEAVES: usize = 1024;

/// One scalar or pointer of a value.
#[derive(Clone, Copy)]
pub struct Leaf {
    /// For a pointer, the integer of its size.
    pub ty: Scalar,
    pub is_pointer: bool,
    /// Where it lies in memory, from the start of the value.
    pub offset: u64,
}

/// The leaves and the layout of a module's types.
pub struct Shapes<'m> {
    pub types: &'m Types<'m>,
    pub layout: Layout<'m>,
    leaves: Table<'m, TypeId, Option<&'m [Leaf]>>,
}

impl<'m> Shapes<'m> {
    pub fn of(module: &'m Module<'m>) -> Self {
        let (arena, types) = (module.arena, &module.types);
        let leaves = Table::filled(arena, None, types.count());
        let mut shapes = Self { types, layout: Layout::of(module), leaves };
        let mut walk = PostOrder::new(arena, types.count());
        types.ids().for_each(|id| walk.visit(id, |id, n| types.child(id, n).filter(|_| types.space(id).is_none())));
        for &id in &walk.order {
            shapes.leaves[id] = shapes.flatten(id).map(|leaves| arena.copy(&leaves));
        }
        shapes
    }

    fn flatten(&self, id: TypeId) -> Option<Vec<Leaf>> {
        let single = |ty, is_pointer| Some(vec![Leaf { ty, is_pointer, offset: 0 }]);
        match self.types[id] {
            Type::Void | Type::Label | Type::Metadata | Type::Token => Some(Vec::new()),
            Type::Pointer { .. } | Type::Target { .. } => {
                single(Scalar::Int(8 * self.layout.size(id).clamp(4, 8) as u8), true)
            }
            Type::Array { .. } | Type::Vector { .. } | Type::Struct { .. } => {
                let mut leaves = Vec::new();
                for index in 0..self.types.member_count(id).filter(|&count| count <= MAX_LEAVES as u64)? {
                    let (member, start) = self.member(id, index)?;
                    let moved = |leaf: &Leaf| Leaf { offset: leaf.offset.wrapping_add(start), ..*leaf };
                    leaves.extend(self.leaves[member]?.iter().map(moved));
                    if leaves.len() > MAX_LEAVES {
                        return None;
                    }
                }
                Some(leaves)
            }
            _ => single(self.types.scalar(id)?, false),
        }
    }

    /// Whether values of type `id` can be interpreted.
    pub fn is_held(&self, id: TypeId) -> bool {
        self.leaves[id].is_some()
    }

    /// The leaves of `id`. A type that is not held has one, which can stand for a resource.
    #[inline]
    pub fn leaves(&self, id: TypeId) -> &'m [Leaf] {
        self.leaves[id].unwrap_or(&[Leaf { ty: Scalar::Int(64), is_pointer: false, offset: 0 }])
    }

    /// The type of the first leaf of `id`.
    #[inline]
    pub fn scalar(&self, id: TypeId) -> Scalar {
        self.leaves(id).first().map_or(Scalar::Int(64), |leaf| leaf.ty)
    }

    /// The type of member `index` of `id`, and where in memory it starts.
    pub fn member(&self, id: TypeId, index: u64) -> Option<(TypeId, u64)> {
        let member = self.types.member(id, index)?;
        Some(match self.types[id] {
            Type::Struct { .. } => (member, self.layout.field_offset(id, index as usize)),
            _ => (member, self.layout.size(member).wrapping_mul(index)),
        })
    }

    /// The member of `id` that the byte at `offset` belongs to, or is padding of.
    pub fn member_around(&self, id: TypeId, offset: u64) -> Option<u64> {
        match self.types[id] {
            Type::Struct { fields, .. } => self.layout.field_at(id, fields.len(), offset).map(|it| it as u64),
            _ => offset.checked_div(self.layout.size(self.types.member(id, 0)?)),
        }
    }

    /// Which leaves of `id` make up the member at `path`.
    #[inline]
    pub fn span(&self, mut id: TypeId, path: &[u32]) -> Option<Range<usize>> {
        let mut start = 0;
        for &index in path {
            let member = self.types.member_at(id, &[index])?;
            start += match self.types[id] {
                Type::Struct { fields, .. } => fields[..index as usize].iter().map(|&it| self.leaves(it).len()).sum(),
                _ => index as usize * self.leaves(member).len(),
            };
            id = member;
        }
        Some(start..start + self.leaves(id).len())
    }
}
