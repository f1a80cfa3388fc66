//! The resources that a module declares, and what a handle stands for.

use super::record::Record;
use crate::ir::{Body, DxOp, GlobalId, MAX_NESTING, Module, Op, Table, Type, TypeId, Types, Value};

/// A class of resources. The discriminants are DXIL's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "Direct3D's own names")]
pub enum ResourceClass {
    Srv,
    Uav,
    ConstantBuffer,
    Sampler,
}

impl ResourceClass {
    const ALL: [Self; 4] = [Self::Srv, Self::Uav, Self::ConstantBuffer, Self::Sampler];

    /// The class with this number.
    pub fn from_code(code: u64) -> Option<Self> {
        Self::ALL.get(usize::try_from(code).ok()?).copied()
    }
}

/// The shape of a resource, by the number of DXIL's `ResourceKind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ResourceShape(pub u8);

#[allow(missing_docs, reason = "Direct3D's own names")]
impl ResourceShape {
    pub const TEXTURE_1D: Self = Self(1);
    pub const TEXTURE_2D: Self = Self(2);
    pub const TEXTURE_2D_MS: Self = Self(3);
    pub const TEXTURE_CUBE: Self = Self(5);
    pub const TEXTURE_1D_ARRAY: Self = Self(6);
    pub const TEXTURE_2D_ARRAY: Self = Self(7);
    pub const TEXTURE_2D_MS_ARRAY: Self = Self(8);
    pub const TEXTURE_CUBE_ARRAY: Self = Self(9);
    pub const TYPED_BUFFER: Self = Self(10);
    pub const RAW_BUFFER: Self = Self(11);
    pub const STRUCTURED_BUFFER: Self = Self(12);
    pub const CONSTANT_BUFFER: Self = Self(13);
    pub const SAMPLER: Self = Self(14);
    pub const TEXTURE_BUFFER: Self = Self(15);
}

impl ResourceShape {
    /// Whether this is a texture or a typed buffer.
    pub fn is_typed(self) -> bool {
        (1..=Self::TYPED_BUFFER.0).contains(&self.0)
    }

    /// Whether this is `Texture2DMS` or an array of them.
    pub fn is_multisampled(self) -> bool {
        matches!(self, Self::TEXTURE_2D_MS | Self::TEXTURE_2D_MS_ARRAY)
    }

    /// For a texture, how many coordinates and how many offsets it takes.
    pub fn texture_axes(self) -> Option<(usize, usize)> {
        const AXES: [(usize, usize); 9] = [(1, 1), (2, 2), (2, 2), (3, 3), (3, 0), (2, 1), (3, 2), (3, 2), (4, 0)];
        AXES.get(usize::from(self.0).wrapping_sub(1)).copied()
    }
}

/// What is known of the resource behind a handle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Properties {
    /// Its class.
    pub class: ResourceClass,
    /// Its shape.
    pub shape: ResourceShape,
    /// The components of a typed resource's element, or the bytes of a constant buffer.
    pub size: u32,
}

impl Properties {
    /// Decodes the two words of an `annotateHandle`.
    fn from_annotation(basic: u64, extra: u64) -> Self {
        const IS_UAV: u64 = 1 << 12;
        let shape = ResourceShape(basic as u8);
        let class = match shape {
            ResourceShape::CONSTANT_BUFFER => ResourceClass::ConstantBuffer,
            ResourceShape::SAMPLER => ResourceClass::Sampler,
            _ if basic & IS_UAV != 0 => ResourceClass::Uav,
            _ => ResourceClass::Srv,
        };
        Self { class, shape, size: if shape.is_typed() { extra >> 8 & 0xff } else { extra } as u32 }
    }
}

/// A declared range of resources.
#[derive(Clone, Copy, Debug)]
pub struct Resource {
    /// What they are.
    pub properties: Properties,
    /// In a library, the global that stands for them.
    pub global: Option<GlobalId>,
    /// Whether the metadata names that global through a cast.
    pub(super) is_cast: bool,
    /// Whether they are declared as an array, even of one.
    pub(super) is_array: bool,
    /// Their register space.
    pub space: u32,
    /// Their first register.
    pub first: u32,
    /// Their number; `u32::MAX` if it is unbounded.
    pub count: u32,
    /// Whether this is a rasterizer-ordered view.
    pub is_ordered: bool,
    /// Whether this is a UAV with a counter.
    pub has_counter: bool,
    /// For a structured UAV, the bytes of an element.
    pub stride: Option<u32>,
}

/// The tag of the stride among a resource's further properties.
const STRIDE_TAG: u32 = 1;

impl Resource {
    fn read(record: Record<'_, '_>, class: ResourceClass) -> Self {
        let (module, constants) = (record.module, &record.module.constants);
        let symbol = module.metadata.constant(record.item(1));
        let shape = match class {
            ResourceClass::ConstantBuffer => ResourceShape::CONSTANT_BUFFER,
            ResourceClass::Sampler => ResourceShape::SAMPLER,
            ResourceClass::Srv | ResourceClass::Uav => ResourceShape(record.number(6) as u8),
        };
        let size = match class {
            ResourceClass::ConstantBuffer => record.number(6),
            _ if !shape.is_typed() => 0,
            _ => symbol.and_then(|symbol| element_components(&module.types, constants.ty(symbol))).unwrap_or(0),
        };
        // From shader model 6.6 the global is a handle, and a cast of it gives the type that it had in HLSL.
        let uncast = |symbol| if constants.op(symbol) == Op::Bitcast { constants.operand(symbol, 0) } else { symbol };
        let tags = record.record(10);
        Self {
            properties: Properties { class, shape, size },
            global: symbol.and_then(|symbol| constants.as_global(uncast(symbol))),
            is_cast: symbol.is_some_and(|symbol| uncast(symbol) != symbol),
            is_array: symbol
                .and_then(|symbol| module.types.pointee(constants.ty(symbol)))
                .is_some_and(|ty| matches!(module.types[ty], Type::Array { .. })),
            space: record.number(3),
            first: record.number(4),
            count: record.number(5),
            is_ordered: class == ResourceClass::Uav && record.number(9) != 0,
            has_counter: class == ResourceClass::Uav && record.number(8) != 0,
            stride: tags.position_of(STRIDE_TAG).filter(|_| class == ResourceClass::Uav).map(|at| tags.number(at)),
        }
    }

    /// Their last register.
    pub fn last(&self) -> u32 {
        if self.count == u32::MAX { u32::MAX } else { self.first.wrapping_add(self.count).wrapping_sub(1) }
    }
}

/// The components of the element of a typed resource, or of an array of them, that `pointer` points to.
fn element_components(types: &Types<'_>, pointer: TypeId) -> Option<u32> {
    let mut ty = types.pointee(pointer)?;
    while let Type::Array { element, .. } = types[ty] {
        ty = element;
    }
    Some(components(types, types.member(ty, 0)?, &mut { MAX_NESTING }))
}

/// An element has at most four components, so a small `budget` of types to visit is enough.
fn components(types: &Types<'_>, ty: TypeId, budget: &mut usize) -> u32 {
    let Some(left) = budget.checked_sub(1) else { return 0 };
    *budget = left;
    match types[ty] {
        Type::Vector { len, .. } => len,
        Type::Array { element, len } => components(types, element, budget).wrapping_mul(len as u32),
        Type::Struct { fields, .. } => {
            fields.iter().take(left).fold(0, |sum, &field| sum.wrapping_add(components(types, field, budget)))
        }
        _ => 1,
    }
}

/// The resources that a module declares.
#[derive(Clone, Copy, Debug, Default)]
pub struct Resources<'a> {
    classes: [&'a [Resource]; 4],
    /// For each global, the resource that it stands for.
    by_global: &'a [Option<&'a Resource>],
}

impl<'a> Resources<'a> {
    /// The resources of `module`.
    pub fn of(module: &Module<'a>) -> Self {
        let lists = Record::named(module, "dx.resources").record(0);
        let classes = ResourceClass::ALL.map(|class| {
            module.arena.slice(lists.record(class as usize).records().map(|record| Resource::read(record, class)))
        });
        let mut by_global = module.arena.list();
        for resource in classes.into_iter().flatten() {
            if let Some(global) = resource.global {
                by_global.resize(module.globals.len(), None);
                by_global[global.0 as usize] = Some(resource);
            }
        }
        Self { classes, by_global: by_global.leak() }
    }

    /// The resources of one class, in the order of their ids.
    pub fn of_class(&self, class: ResourceClass) -> &'a [Resource] {
        self.classes[class as usize]
    }

    /// All resources, in the order of the runtime data's table.
    pub(super) fn all(&self) -> impl Iterator<Item = &'a Resource> {
        use ResourceClass::{ConstantBuffer, Sampler, Srv, Uav};
        [ConstantBuffer, Sampler, Srv, Uav].into_iter().flat_map(|class| self.of_class(class))
    }

    /// The range that a `createHandle` names.
    pub fn created_by(&self, body: &Body<'_>, call: Value) -> Option<&'a Resource> {
        let class = ResourceClass::from_code(body.bits(body.operand(call, 0))?)?;
        self.of_class(class).get(usize::try_from(body.bits(body.operand(call, 1))?).ok()?)
    }

    /// The resource whose global a `createHandleForLib` loads directly.
    pub(super) fn loaded_by(&self, body: &Body<'_>, call: Value) -> Option<&'a Resource> {
        let load = Some(body.operand(call, 0)).filter(|&load| body.op(load) == Op::Load)?;
        self.of_global(body.as_global(body.operand(load, 0))?)
    }

    /// The resource that a library's global stands for.
    pub(super) fn of_global(&self, global: GlobalId) -> Option<&'a Resource> {
        *self.by_global.get(global.0 as usize)?
    }

    /// The resource whose global `value` is, or comes from through `getelementptr` and `load`.
    pub(super) fn source_of(&self, body: &Body<'_>, value: Value) -> Option<&'a Resource> {
        let base = |&value: &Value| matches!(body.op(value), Op::Gep | Op::Load).then(|| body.operand(value, 0));
        let root = std::iter::successors(Some(value), base).take(MAX_NESTING).last()?;
        self.of_global(body.as_global(root)?)
    }

    /// [`Self::behind`] as the validator's rules see it. Unlike its code for the shader flags, they also follow a
    /// handle into a library's array of resources.
    #[inline]
    pub(super) fn traced(&self, body: &Body<'_>, handle: Value) -> Option<Properties> {
        match body.dx_op(handle)? {
            DxOp::CREATE_HANDLE_FOR_LIB => Some(self.source_of(body, body.operand(handle, 0))?.properties),
            _ => self.behind(body, handle),
        }
    }

    /// What the call that made `handle` says of its resource.
    #[inline]
    pub fn behind(&self, body: &Body<'_>, handle: Value) -> Option<Properties> {
        match body.dx_op(handle)? {
            DxOp::CREATE_HANDLE => Some(self.created_by(body, handle)?.properties),
            DxOp::CREATE_HANDLE_FOR_LIB => Some(self.loaded_by(body, handle)?.properties),
            DxOp::ANNOTATE_HANDLE => {
                let [basic, extra] = struct_words(body, body.operand(handle, 1))?;
                Some(Properties::from_annotation(basic, extra))
            }
            _ => None,
        }
    }

    /// For each global, its position in the runtime data's table of resources, if it stands for one.
    pub(super) fn table_positions(&self, module: &Module<'a>) -> Table<'a, GlobalId, Option<u32>> {
        let mut positions = Table::filled(module.arena, None, module.globals.len());
        for (position, resource) in (0..).zip(self.all()) {
            if let Some(global) = resource.global {
                positions[global] = Some(position);
            }
        }
        positions
    }
}

/// The members of a constant struct of `N` integers, such as a binding or a handle's properties.
pub(super) fn struct_words<const N: usize>(body: &Body<'_>, constant: Value) -> Option<[u64; N]> {
    match body.op(constant) {
        Op::Zero => Some([0; N]),
        Op::Aggregate => {
            let members: [Value; N] = body.operands(constant).try_into().ok()?;
            Some(members.map(|member| body.bits(member).unwrap_or(0)))
        }
        _ => None,
    }
}
