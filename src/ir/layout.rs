//! Sizes, alignments and field offsets, as a module's data layout gives them.

use super::{Module, PostOrder, Table, Type, TypeId, Types};
use crate::arena::List;

/// What a data layout says of one kind of type at one width (or of pointers in one address space), in bytes.
#[derive(Clone, Copy)]
struct Rule {
    kind: u8,
    key: u64,
    size: u64,
    align: u64,
}

/// LLVM's alignments where a layout is silent: kind, bits and bytes.
const DEFAULTS: [(u8, u64, u64); 5] = [(b'i', 1, 1), (b'i', 8, 1), (b'i', 16, 2), (b'i', 32, 4), (b'i', 64, 4)];

#[derive(Clone, Copy)]
struct Shape {
    size: u64,
    align: u64,
    first_offset: usize,
}

/// The memory layout of a module's types. Sizes are allocation sizes, in bytes, and saturate.
pub struct Layout<'a> {
    is_dxil: bool,
    rules: List<'a, Rule>,
    shapes: Table<'a, TypeId, Shape>,
    offsets: List<'a, u64>,
}

impl<'a> Layout<'a> {
    /// The layout of the types that `module` has now.
    pub fn of(module: &Module<'a>) -> Self {
        let arena = module.arena;
        let mut rules = arena.collect(DEFAULTS.map(|(kind, key, align)| Rule { kind, key, size: 0, align }));
        rules.extend(stated_or_implied(module).split(|&byte| byte == b'-').filter_map(parse_rule));
        let mut layout = Self { is_dxil: module.is_dxil(), rules, shapes: Table::new(arena), offsets: arena.list() };

        let types = &module.types;
        let mut walk = PostOrder::new(arena, types.count());
        types.ids().for_each(|id| walk.visit(id, |id, n| types.child(id, n).filter(|_| types.space(id).is_none())));
        layout.shapes.grow(types.count(), Shape { size: 0, align: 1, first_offset: 0 });
        for &id in &walk.order {
            layout.shapes[id] = layout.shape_of(types, id);
        }
        layout
    }

    /// Takes in the types that were added since the layout was made.
    pub fn update(&mut self, types: &Types<'_>) {
        for id in (self.shapes.len()..types.count()).map(|index| TypeId(index as u32)) {
            let shape = self.shape_of(types, id);
            self.shapes.push(shape);
        }
    }

    /// The distance between two elements of an array of `ty`.
    pub fn size(&self, ty: TypeId) -> u64 {
        self.shapes[ty].size
    }

    /// The ABI alignment of `ty`.
    pub fn align(&self, ty: TypeId) -> u64 {
        self.shapes[ty].align
    }

    /// Where field `index` of the struct `ty` starts.
    pub fn field_offset(&self, ty: TypeId, index: usize) -> u64 {
        self.offsets[self.shapes[ty].first_offset + index]
    }

    /// The last of the `count` fields of the struct `ty` that starts at or before `offset`.
    pub fn field_at(&self, ty: TypeId, count: usize, offset: u64) -> Option<usize> {
        self.offsets[self.shapes[ty].first_offset..][..count].partition_point(|&start| start <= offset).checked_sub(1)
    }

    /// The size of a pointer into `space`.
    pub fn pointer_size(&self, space: u32) -> u64 {
        self.pointer_rule(space).0
    }

    fn rule(&self, kind: u8, key: u64) -> Option<&Rule> {
        self.rules.iter().rev().find(|rule| rule.kind == kind && rule.key == key)
    }

    fn pointer_rule(&self, space: u32) -> (u64, u64) {
        self.rule(b'p', space.into()).or(self.rule(b'p', 0)).map_or((8, 8), |rule| (rule.size, rule.align))
    }

    /// The size and alignment of a float or vector, which is aligned to its size unless a rule names its width.
    fn natural(&self, kind: u8, bits: u64) -> (u64, u64) {
        let bytes = bits.div_ceil(8);
        (bytes, self.rule(kind, bits).map_or(bytes.next_power_of_two(), |rule| rule.align))
    }

    /// The bits of a vector's lane, which has no padding.
    fn lane_bits(&self, types: &Types<'_>, ty: TypeId) -> u64 {
        match types[ty] {
            Type::Int(bits) => bits.into(),
            Type::Half | Type::BFloat => 16,
            _ => self.size(ty).saturating_mul(8),
        }
    }

    fn shape_of(&mut self, types: &Types<'_>, ty: TypeId) -> Shape {
        let first_offset = self.offsets.len();
        let (size, align) = match types[ty] {
            Type::Int(bits) => {
                let widths = self.rules.iter().filter(|rule| rule.kind == b'i').map(|rule| rule.key);
                let nearest = widths.clone().filter(|&width| width >= bits.into()).min().or(widths.max());
                let align = nearest.and_then(|width| self.rule(b'i', width)).map_or(1, |rule| rule.align);
                (u64::from(bits).div_ceil(8), align)
            }
            Type::Half | Type::BFloat => self.natural(b'f', 16),
            Type::Float => self.natural(b'f', 32),
            Type::Double => self.natural(b'f', 64),
            Type::WideFloat(_) => self.natural(b'f', 128),
            Type::Pointer { space, .. } => self.pointer_rule(space),
            Type::Target { .. } => self.pointer_rule(0),
            // DXC lays a vector out as an array.
            Type::Vector { element, len } if self.is_dxil => {
                (self.size(element).saturating_mul(len.into()), self.align(element))
            }
            Type::Vector { element, len } => {
                self.natural(b'v', self.lane_bits(types, element).saturating_mul(len.into()))
            }
            Type::Array { element, len } => (self.size(element).saturating_mul(len), self.align(element)),
            Type::Struct { fields, is_packed, .. } => fields.iter().fold((0, 1), |(end, widest), &field| {
                let align = if is_packed { 1 } else { self.align(field) };
                let offset = align_up(end, align);
                self.offsets.push(offset);
                (offset.saturating_add(self.size(field)), align.max(widest))
            }),
            _ => (0, 1),
        };
        Shape { size: align_up(size, align), align, first_offset }
    }
}

/// The module's data layout. Without one, LLVM takes that of the triple.
fn stated_or_implied<'a>(module: &Module<'a>) -> &'a [u8] {
    const SPIR_32: &[u8] = b"p:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024";
    match module.triple.split(|&byte| byte == b'-').next() {
        _ if !module.data_layout.is_empty() => module.data_layout,
        Some(arch) if arch == b"spir" || arch.starts_with(b"spirv32") => SPIR_32,
        Some(arch) if arch.starts_with(b"spir") => &SPIR_32[b"p:32:32-".len()..],
        _ => b"",
    }
}

fn align_up(size: u64, align: u64) -> u64 {
    size.checked_next_multiple_of(align).unwrap_or(u64::MAX)
}

/// Parses `i64:64`, `f16:32`, `v96:128` or `p1:64:64`.
fn parse_rule(text: &[u8]) -> Option<Rule> {
    let (&kind, rest) = text.split_first()?;
    let mut numbers = std::str::from_utf8(rest).ok()?.split(':').map(|number| number.parse::<u32>().map(u64::from));
    let key = numbers.next()?.unwrap_or(0);
    let mut bytes = || Some((numbers.next()?.ok()? / 8).max(1));
    match kind {
        b'i' | b'f' | b'v' => Some(Rule { kind, key, size: 0, align: bytes()? }),
        b'p' => Some(Rule { kind, key, size: bytes()?, align: bytes()? }),
        _ => None,
    }
}
