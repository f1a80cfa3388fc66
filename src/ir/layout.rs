//! Sizes, alignments and field offsets, as a module's data layout gives them.
//!
//! A module need not state a layout, and then whoever compiles it picks one. So each type has a range of alignments
//! that it may turn out to have. Its size and offsets are *known* if both ends of that range give the same ones.

use super::{Module, Name, PostOrder, Table, Type, TypeId, Types};
use crate::arena::List;

/// What a data layout says of one kind of type at one width (or of pointers in one address space), in bytes.
#[derive(Clone, Copy)]
struct Rule {
    kind: u8,
    key: u64,
    align: u64,
    /// Only pointers state a size.
    size: u64,
}

/// LLVM's rules where a layout is silent.
const DEFAULTS: &[u8] = b"i8:8-i16:16-i32:32-i64:32-p:64:64-a:0";

#[derive(Clone, Copy)]
struct TypeLayout {
    size: u64,
    align: u64,
    /// The least and the greatest alignment that the type may have on the real target.
    bounds: [u64; 2],
    is_known: bool,
    first_offset: usize,
}

impl TypeLayout {
    const UNSIZED: Self = Self { size: 0, align: 1, bounds: [1, 1], is_known: false, first_offset: 0 };

    /// A type that holds `bytes`, and is padded to its alignment.
    fn padded(bytes: u64, align: u64, bounds: [u64; 2]) -> Self {
        let is_known = align_up(bytes, bounds[0]) == align_up(bytes, bounds[1]);
        Self { size: align_up(bytes, align), align, bounds, is_known, first_offset: 0 }
    }
}

/// The memory layout of a module's types. Sizes are allocation sizes, in bytes, and saturate.
///
/// Every type has an answer, by LLVM's defaults if need be. A rewrite may rely on it only if [`Self::is_known`].
pub struct Layout<'a> {
    /// Whether the module may be DXIL, and whether it may be plain LLVM IR. Both hold if its dialect is a guess.
    may_be_dxil: bool,
    may_be_llvm: bool,
    /// Whether the rules are the target's, and not just LLVM's defaults.
    is_stated: bool,
    triple: Name<'a>,
    rules: List<'a, Rule>,
    shapes: Table<'a, TypeId, TypeLayout>,
    offsets: List<'a, u64>,
}

impl<'a> Layout<'a> {
    /// The layout of the types that `module` has now.
    pub fn of(module: &Module<'a>) -> Self {
        let (arena, stated) = (module.arena, stated_or_implied(module));
        let parts = |text: &'a [u8]| text.split(|&byte| byte == b'-');
        let mut layout = Self {
            may_be_dxil: module.is_dxil(),
            may_be_llvm: !module.is_dxil() || !module.is_dialect_known,
            is_stated: !stated.is_empty(),
            triple: module.triple,
            rules: arena.collect(parts(DEFAULTS).chain(parts(stated)).filter_map(parse_rule)),
            shapes: Table::new(arena),
            offsets: arena.list(),
        };

        let types = &module.types;
        let mut walk = PostOrder::new(arena, types.count());
        types.ids().for_each(|id| walk.visit(id, |id, n| types.child(id, n).filter(|_| types.space(id).is_none())));
        layout.shapes.grow(types.count(), TypeLayout::UNSIZED);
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

    /// Whether the size of `ty`, and the offsets of all that it holds, are certain to be those of the real target.
    pub fn is_known(&self, ty: TypeId) -> bool {
        self.shapes[ty].is_known
    }

    /// The distance between two elements of an array of `ty`.
    pub fn size(&self, ty: TypeId) -> u64 {
        self.shapes[ty].size
    }

    /// The ABI alignment of `ty`.
    pub fn align(&self, ty: TypeId) -> u64 {
        self.shapes[ty].align
    }

    /// The greatest ABI alignment that `ty` may have on the real target. A slot that has it is aligned on any.
    pub fn greatest_align(&self, ty: TypeId) -> u64 {
        self.shapes[ty].bounds[1]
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
        self.pointer_rule(space).size
    }

    fn rule(&self, kind: u8, key: u64) -> Option<&Rule> {
        self.rules.iter().rev().find(|rule| rule.kind == kind && rule.key == key)
    }

    fn pointer_rule(&self, space: u32) -> &Rule {
        self.rule(b'p', space.into()).or(self.rule(b'p', 0)).expect("the defaults have a rule for pointers")
    }

    fn pointer(&self, space: u32) -> TypeLayout {
        let rule = self.pointer_rule(space);
        // LLVM adds rules for these spaces as it reads bitcode, and not as it reads text.
        let may_gain_rule = matches!(space, 270..=272) || matches!(space, 7..=9) && self.triple.starts_with(b"amdgcn");
        let shape = self.number(rule.size * 8, rule.align, true);
        TypeLayout { is_known: self.is_stated && (rule.key == u64::from(space) || !may_gain_rule), ..shape }
    }

    /// A type of `bits` without members. No target aligns one to more than its size, but DXIL may pad it to four bytes.
    fn number(&self, bits: u64, align: u64, has_rule: bool) -> TypeLayout {
        let bytes = bits.div_ceil(8);
        let greatest = bytes.next_power_of_two().max(if self.may_be_dxil { 4 } else { 1 }).max(align);
        TypeLayout::padded(bytes, align, if self.is_stated && has_rule { [align; 2] } else { [1, greatest] })
    }

    /// An integer has the alignment of the next wider one with a rule, or else of the widest.
    fn integer(&self, bits: u64) -> TypeLayout {
        let widths = self.rules.iter().filter(|rule| rule.kind == b'i').map(|rule| rule.key);
        let wider = widths.clone().filter(|&width| width >= bits).min();
        let rule = wider.or(widths.max()).and_then(|width| self.rule(b'i', width));
        // LLVM adds a rule for `i128` to the older layouts of several targets.
        self.number(bits, rule.map_or(1, |rule| rule.align), wider.is_some())
    }

    /// A float or vector, which is aligned to its size unless a rule names its width.
    fn natural(&self, kind: u8, bits: u64) -> TypeLayout {
        let align = self.rule(kind, bits).map_or(bits.div_ceil(8).next_power_of_two(), |rule| rule.align);
        self.number(bits, align, true)
    }

    fn array(&self, element: TypeId, len: u64) -> TypeLayout {
        TypeLayout { size: self.size(element).saturating_mul(len), ..self.shapes[element] }
    }

    fn vector(&self, types: &Types<'_>, element: TypeId, len: u64) -> TypeLayout {
        // Lanes have no padding.
        let (lane_bits, is_lane_known) = match types[element] {
            Type::Int(bits) => (bits.into(), true),
            Type::Half | Type::BFloat => (16, true),
            Type::Pointer { space, .. } => (self.pointer_size(space) * 8, self.is_known(element)),
            Type::Float | Type::Double => (self.size(element) * 8, true),
            _ => (self.size(element).saturating_mul(8), false),
        };
        let packed = self.natural(b'v', lane_bits.saturating_mul(len));
        let packed = TypeLayout { is_known: packed.is_known && is_lane_known, ..packed };
        // DXC lays a vector out as an array.
        let array = self.array(element, len);
        match (self.may_be_dxil, self.may_be_llvm) {
            (true, true) => TypeLayout {
                bounds: [packed.bounds[0].min(array.bounds[0]), packed.bounds[1].max(array.bounds[1])],
                is_known: packed.is_known && array.is_known && packed.size == array.size,
                ..packed
            },
            (true, false) => array,
            (false, _) => packed,
        }
    }

    fn structure(&mut self, fields: &[TypeId], is_packed: bool) -> TypeLayout {
        let least = if is_packed { 1 } else { self.rule(b'a', 0).map_or(1, |rule| rule.align) };
        let (first_offset, mut is_known) = (self.offsets.len(), true);
        let (mut end, mut align, mut bounds) = (0, least, [least; 2]);
        for &field in fields {
            let own = self.shapes[field];
            let own = if is_packed { TypeLayout { align: 1, bounds: [1, 1], ..own } } else { own };
            let gap = TypeLayout::padded(end, own.align, own.bounds);
            self.offsets.push(gap.size);
            is_known &= own.is_known && gap.is_known;
            end = gap.size.saturating_add(own.size);
            (align, bounds) = (align.max(own.align), [0, 1].map(|side| bounds[side].max(own.bounds[side])));
        }
        let whole = TypeLayout::padded(end, align, bounds);
        TypeLayout { is_known: is_known && whole.is_known, first_offset, ..whole }
    }

    fn shape_of(&mut self, types: &Types<'_>, ty: TypeId) -> TypeLayout {
        match types[ty] {
            Type::Int(bits) => self.integer(bits.into()),
            Type::Half | Type::BFloat => self.natural(b'f', 16),
            Type::Float => self.natural(b'f', 32),
            Type::Double => self.natural(b'f', 64),
            Type::WideFloat(_) => TypeLayout { is_known: false, ..self.natural(b'f', 128) },
            Type::Pointer { space, .. } => self.pointer(space),
            Type::Target { name: b"spirv.Padding" | b"dx.Padding", numbers: &[bytes], .. } => {
                TypeLayout::padded(bytes.into(), 1, [1, 1])
            }
            // The handles of SPIR-V and DirectX are as large as pointers. Other target types have sizes of their own.
            Type::Target { name, .. } => {
                let is_handle = name.starts_with(b"dx.") || name.starts_with(b"spirv.") && name != b"spirv.Type";
                TypeLayout { is_known: self.is_stated && is_handle, ..self.pointer(0) }
            }
            Type::Vector { element, len } => self.vector(types, element, len.into()),
            Type::Array { element, len } => self.array(element, len),
            Type::Struct { fields, is_packed, .. } => self.structure(fields, is_packed),
            _ => TypeLayout::UNSIZED,
        }
    }
}

/// The module's data layout, or that of its triple if that is one of SPIR's. Empty if neither says.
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

/// Parses `i64:64`, `f16:32`, `v96:128`, `a:0:64` or `p7:160:256:256:32`.
fn parse_rule(text: &[u8]) -> Option<Rule> {
    let (&kind, rest) = text.split_first()?;
    // Letters may stand before the number of an address space, and its name after it.
    let rest = std::str::from_utf8(rest).ok()?.trim_start_matches(char::is_alphabetic);
    let mut fields = rest.split(':');
    let key = fields.next()?.split('(').next()?.parse().unwrap_or(0);
    let mut bytes = || Some(u64::from(fields.next()?.parse::<u32>().ok()?.div_ceil(8).max(1)));
    match kind {
        b'i' | b'f' | b'v' | b'a' => Some(Rule { kind, key, align: bytes()?, size: 0 }),
        b'p' => Some(Rule { kind, key, size: bytes()?, align: bytes()? }),
        _ => None,
    }
}
