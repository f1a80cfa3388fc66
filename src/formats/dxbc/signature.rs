//! Inputs, outputs and patch constants: DXBC's entries of one register each, and the elements that DXIL makes of them.

use super::record::Record;
use super::resources::Component;
use super::tokens::{Precision, lanes};
use crate::arena::{Arena, List};
use crate::dxil::{SignatureKind, Stage};
use crate::formats::container::{Container, Tag};
use crate::ir::Name;
use crate::{Error, Result};

/// The registers of a signature.
pub const ROWS: usize = 32;
/// The streams of a geometry shader.
pub const STREAMS: usize = 4;
/// The interpolation mode of what is not interpolated. DXBC and DXIL number the modes alike.
pub const CONSTANT: u8 = 1;
/// DXIL counts the elements of a signature in a byte.
const MAX_ENTRIES: u32 = 255;
const MAX_NAME: usize = 64;

/// What an element means to the pipeline, by DXIL's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SemanticKind {
    Arbitrary = 0,
    VertexId = 1,
    InstanceId = 2,
    Position = 3,
    TargetIndex = 4,
    ViewportIndex = 5,
    Clip = 6,
    Cull = 7,
    PrimitiveId = 10,
    SampleIndex = 12,
    IsFrontFace = 13,
    Coverage = 14,
    InnerCoverage = 15,
    Target = 16,
    Depth = 17,
    DepthLessEqual = 18,
    DepthGreaterEqual = 19,
    StencilRef = 20,
    TessFactor = 25,
    InsideTessFactor = 26,
}

/// Each system value with its name, and the numbers that signature parts have for it.
const SYSTEM_VALUES: [(SemanticKind, &str, &[u32]); 19] = [
    (SemanticKind::Position, "SV_Position", &[1]),
    (SemanticKind::Target, "SV_Target", &[64]),
    (SemanticKind::Clip, "SV_ClipDistance", &[2]),
    (SemanticKind::Cull, "SV_CullDistance", &[3]),
    (SemanticKind::TargetIndex, "SV_RenderTargetArrayIndex", &[4]),
    (SemanticKind::ViewportIndex, "SV_ViewportArrayIndex", &[5]),
    (SemanticKind::VertexId, "SV_VertexID", &[6]),
    (SemanticKind::PrimitiveId, "SV_PrimitiveID", &[7]),
    (SemanticKind::InstanceId, "SV_InstanceID", &[8]),
    (SemanticKind::IsFrontFace, "SV_IsFrontFace", &[9]),
    (SemanticKind::SampleIndex, "SV_SampleIndex", &[10]),
    (SemanticKind::TessFactor, "SV_TessFactor", &[11, 13, 15, 16]),
    (SemanticKind::InsideTessFactor, "SV_InsideTessFactor", &[12, 14]),
    (SemanticKind::Depth, "SV_Depth", &[65]),
    (SemanticKind::Coverage, "SV_Coverage", &[66]),
    (SemanticKind::DepthGreaterEqual, "SV_DepthGreaterEqual", &[67]),
    (SemanticKind::DepthLessEqual, "SV_DepthLessEqual", &[68]),
    (SemanticKind::StencilRef, "SV_StencilRef", &[69]),
    (SemanticKind::InnerCoverage, "SV_InnerCoverage", &[70]),
];

impl SemanticKind {
    /// The first number that signature parts have for it.
    pub fn code(self) -> u32 {
        SYSTEM_VALUES.iter().find(|row| row.0 == self).map_or(0, |row| row.2[0])
    }

    pub fn is_depth(self) -> bool {
        matches!(self, Self::Depth | Self::DepthLessEqual | Self::DepthGreaterEqual)
    }

    fn is_tess_factor(self) -> bool {
        matches!(self, Self::TessFactor | Self::InsideTessFactor)
    }

    fn is_distance(self) -> bool {
        matches!(self, Self::Clip | Self::Cull)
    }

    /// Within a register, components must come in the order of this number.
    fn rank(self) -> u8 {
        match self {
            Self::Arbitrary => 0,
            Self::PrimitiveId | Self::IsFrontFace => 2,
            _ => 1,
        }
    }

    /// How DXIL treats the system value in one signature of a stage, if it allows it there.
    fn role(self, stage: Stage, side: SignatureKind) -> Option<Role> {
        use {SignatureKind::*, Stage::*};
        let is_attribute = (stage, side) == (Vertex, Input);
        Some(match (self, stage, side) {
            (Self::Target, Pixel, Output) => Role::Packed,
            (Self::Coverage | Self::StencilRef, Pixel, Output) => Role::Unpacked,
            (_, Pixel, Output) => return self.is_depth().then_some(Role::Unpacked),
            (Self::Arbitrary, ..) => Role::Packed,
            (Self::VertexId | Self::InstanceId, ..) if is_attribute => Role::Packed,
            (Self::InstanceId, _, Input | Output) => Role::Plain,
            (Self::Position | Self::TargetIndex | Self::ViewportIndex | Self::Clip | Self::Cull, ..) => {
                if is_attribute || side == Patch { Role::Plain } else { Role::Packed }
            }
            (Self::PrimitiveId | Self::IsFrontFace, Pixel, Input) => Role::Packed,
            (Self::PrimitiveId | Self::IsFrontFace, Geometry, Output) => Role::Packed,
            (Self::PrimitiveId, Geometry, Input) | (Self::SampleIndex, Pixel, Input) => Role::Unpacked,
            (Self::PrimitiveId, Hull | Domain, Input) | (Self::Coverage | Self::InnerCoverage, Pixel, Input) => {
                Role::Implicit
            }
            (Self::TessFactor | Self::InsideTessFactor, _, Patch) => Role::Packed,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// It lies in a register.
    Packed,
    /// It lies in a register, and its name means nothing here.
    Plain,
    /// It is listed without a register.
    Unpacked,
    /// It is not listed.
    Implicit,
}

/// An entry of a DXBC signature.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    pub name: Name<'a>,
    pub index: u32,
    pub system_value: u32,
    pub component: Component,
    /// `u32::MAX` if it has none.
    pub register: u32,
    pub mask: u8,
    pub stream: u32,
}

/// The entries of one signature of `container`.
pub fn entries<'a>(container: &Container<'a>, side: SignatureKind, arena: &'a Arena) -> Result<List<'a, Entry<'a>>> {
    // Each form adds a word to an entry: first the stream, then the precision.
    let forms: &[(&Tag, usize)] = match side {
        SignatureKind::Input => &[(b"ISG1", 8), (b"ISGN", 6)],
        SignatureKind::Output => &[(b"OSG1", 8), (b"OSG5", 7), (b"OSGN", 6)],
        SignatureKind::Patch => &[(b"PSG1", 8), (b"PCSG", 6)],
    };
    let mut entries = arena.list();
    let Some((part, words)) = forms.iter().find_map(|&(tag, words)| Some((container.find(*tag)?, words))) else {
        return Ok(entries);
    };
    let (header, first) = (Record::of(part), usize::from(words > 6));
    let count = header.number(0)?;
    if count > MAX_ENTRIES {
        return Err(header.fault("there are more entries than the limit of 255"));
    }
    entries.reserve(count as usize);
    for record in header.table(1, count, words)? {
        let precision = Precision::from_code(if words == 8 { record.number(7)? } else { 0 });
        entries.push(Entry {
            name: record.name(first)?,
            index: record.number(first + 1)?,
            system_value: record.number(first + 2)?,
            component: match (precision, record.number(first + 3)?) {
                (Precision::Float16, _) => Component::F16,
                (Precision::Int16, _) => Component::I16,
                (Precision::Uint16, _) => Component::U16,
                (Precision::Full, 1) => Component::U32,
                (Precision::Full, 2) => Component::I32,
                (Precision::Full, _) => Component::F32,
            },
            register: record.number(first + 4)?,
            mask: record.number(first + 5)? as u8 & 15,
            stream: if first == 1 { record.number(0)? } else { 0 },
        });
    }
    Ok(entries)
}

/// Registers that the code indexes.
#[derive(Clone, Copy, Debug)]
pub struct IndexRange {
    pub first: u32,
    pub count: u32,
    pub mask: u8,
}

impl IndexRange {
    pub fn holds(&self, row: u32, mask: u8) -> bool {
        row.wrapping_sub(self.first) < self.count && self.mask & mask != 0
    }
}

/// An element of a DXIL signature: the same columns of one or more rows.
#[derive(Clone, Debug)]
pub struct Element<'a> {
    pub name: Name<'a>,
    pub kind: SemanticKind,
    pub component: Component,
    pub interpolation: u8,
    /// The semantic index of each row.
    pub indices: List<'a, u32>,
    pub stream: u8,
    /// The first register, also of an element that DXIL lists without one.
    pub row: u32,
    /// The first register in DXIL. It is `row`, but for tessellation factors that had to move.
    pub place: u32,
    pub column: u8,
    pub columns: u8,
    pub is_packed: bool,
    /// The columns that the code reads or writes, and those that it indexes. Bit 0 is the element's first.
    pub used: u8,
    pub indexed: u8,
}

impl Element<'_> {
    pub fn rows(&self) -> u32 {
        self.indices.len() as u32
    }

    /// The components of a register that it takes.
    pub fn mask(&self) -> u8 {
        ((1 << self.columns) - 1) << self.column
    }

    fn is_well_formed(&self) -> bool {
        let (is_float, index) = (self.component.ty().is_float(), self.indices[0]);
        let fits_kind = match self.kind {
            SemanticKind::Arbitrary => true,
            SemanticKind::Target => self.column == 0 && self.row == index && index < 8,
            SemanticKind::Clip | SemanticKind::Cull => is_float,
            SemanticKind::Position => is_float && self.columns == 4 && index == 0,
            kind if kind.is_tess_factor() || kind.is_depth() => is_float && self.columns == 1 && index == 0,
            SemanticKind::IsFrontFace | SemanticKind::Coverage => {
                self.component == Component::U32 && self.columns == 1 && index == 0
            }
            _ => !is_float && self.columns == 1 && index == 0,
        };
        fits_kind && (is_float || self.interpolation <= CONSTANT) && (1..=MAX_NAME).contains(&self.name.len())
    }
}

/// One of a shader's three signatures.
pub struct Signature<'a> {
    /// In the order of their ids.
    pub elements: List<'a, Element<'a>>,
    pub ranges: List<'a, IndexRange>,
    /// For each stream, register and component, one more than the id of its element.
    owners: [[[u8; 4]; ROWS]; STREAMS],
}

impl<'a> Signature<'a> {
    pub fn new(arena: &'a Arena) -> Self {
        Self { elements: arena.list(), ranges: arena.list(), owners: [[[0; 4]; ROWS]; STREAMS] }
    }

    /// The id of the element that holds a component.
    #[inline]
    pub fn owner(&self, stream: u8, row: u32, column: usize) -> Option<usize> {
        usize::from(self.owners[usize::from(stream)].get(row as usize)?[column]).checked_sub(1)
    }

    pub fn has(&self, is_wanted: impl Fn(SemanticKind) -> bool) -> bool {
        self.elements.iter().any(|element| is_wanted(element.kind))
    }

    /// How many registers of `stream` there are up to the last one in use.
    pub fn height(&self, stream: u8) -> u32 {
        let packed = self.elements.iter().filter(|element| element.is_packed && element.stream == stream);
        packed.map(|element| element.place + element.rows()).max().unwrap_or(0)
    }

    /// Makes the elements, once [`Self::ranges`] is complete. `modes` has the interpolation of each register.
    pub fn fill(&mut self, entries: &[Entry<'a>], stage: Stage, side: SignatureKind, modes: &[u8; ROWS]) -> Result<()> {
        let arena = *self.elements.allocator();
        let mut singles = arena.list_for(entries.len());
        for entry in entries {
            singles.extend(single(entry, stage, side, modes, arena)?);
        }
        // Direct3D 12 links two stages by comparing their elements one by one. So there, the order and the shape of the
        // elements may depend only on the registers, and not on which stage indexes them.
        let is_linked =
            !matches!((stage, side), (Stage::Vertex, SignatureKind::Input) | (Stage::Pixel, SignatureKind::Output));
        let place = |element: &Element<'_>| (element.stream, element.row, element.column);
        if is_linked && !singles.iter().filter(|element| element.is_packed).is_sorted_by_key(place) {
            singles.sort_by_key(place);
        }
        self.elements.reserve(singles.len());
        for element in &singles {
            let above = self.owner(element.stream, element.row.wrapping_sub(1), element.column.into());
            let id = match above.filter(|&id| self.continues(&self.elements[id], element, is_linked, &singles)) {
                Some(id) => {
                    self.elements[id].indices.push(element.indices[0]);
                    id
                }
                None => {
                    self.elements.push(element.clone());
                    self.elements.len() - 1
                }
            };
            if let Some(owners) = self.owners[usize::from(element.stream)].get_mut(element.row as usize) {
                for column in lanes(element.mask()) {
                    if std::mem::replace(&mut owners[column], id as u8 + 1) != 0 {
                        return Err(Error::damaged("two entries of a signature overlap"));
                    }
                }
            }
        }
        self.move_tess_factors()?;
        self.check(&singles)
    }

    /// Direct3D's compiler packs patch constants after a tessellation factor, which DXIL forbids. Such factors get
    /// registers of their own. A hull shader and its domain shader have equal entries, so they still agree.
    fn move_tess_factors(&mut self) -> Result<()> {
        for id in 0..self.elements.len() {
            let factor = &self.elements[id];
            let is_followed = |row| (factor.column + 1..4).any(|column| self.owner(0, row, column.into()).is_some());
            if factor.kind.is_tess_factor() && (factor.row..factor.row + factor.rows()).any(is_followed) {
                self.elements[id].place = self.height(0);
                if self.height(0) as usize > ROWS {
                    return Err(Error::unsupported("patch constants that leave no room for the tessellation factors"));
                }
            }
        }
        Ok(())
    }

    /// Whether `next` becomes one more row of `element`. Tessellation factors must. Others do if they are indexed, and
    /// no other stage sees them.
    fn continues(&self, element: &Element<'_>, next: &Element<'_>, is_linked: bool, singles: &[Element<'_>]) -> bool {
        let traits = |it: &Element<'_>| (it.kind, it.component, it.interpolation, it.mask());
        if traits(element) != traits(next) || element.name != next.name {
            return false;
        }
        let rows = [next.row - 1, next.row];
        let is_indexed = |range: &IndexRange| rows.iter().all(|&row| range.holds(row, next.mask()));
        // An array may not share a register with a system value.
        let mut neighbours = singles.iter().filter(|it| rows.contains(&it.row));
        next.kind.is_tess_factor()
            || !is_linked
                && self.ranges.iter().any(is_indexed)
                && neighbours.all(|it| it.kind == SemanticKind::Arbitrary)
    }

    /// Refuses what the validator would, since moving an element would change the layout between stages.
    fn check(&self, singles: &[Element<'_>]) -> Result<()> {
        let refuse = |what| Err(Error::unsupported(what));
        if !self.elements.iter().all(Element::is_well_formed) {
            return refuse("a signature element whose type, size or index DXIL does not allow");
        }
        for (position, one) in singles.iter().enumerate() {
            for other in singles[..position].iter().filter(|other| other.stream == one.stream) {
                if one.indices[0] == other.indices[0] && one.name.eq_ignore_ascii_case(other.name)
                    || one.kind.is_depth() && other.kind.is_depth()
                {
                    return refuse("a semantic that occurs twice");
                }
                let (left, right) = if one.column < other.column { (one, other) } else { (other, one) };
                let is_shared = one.row == other.row && one.is_packed && other.is_packed && !left.kind.is_tess_factor();
                if is_shared && left.kind.rank() > right.kind.rank() {
                    return refuse("system values packed in an order that DXIL does not allow");
                }
            }
        }
        for stream in 0..STREAMS as u8 {
            let distances = singles.iter().filter(|it| it.stream == stream && it.kind.is_distance());
            if distances.fold(0u32, |rows, it| rows | 1 << it.row).count_ones() > 2 {
                return refuse("clip and cull distances in more than two registers");
            }
        }
        Ok(())
    }
}

/// The element of one row that `entry` stands for, if DXIL lists it.
fn single<'a>(
    entry: &Entry<'a>,
    stage: Stage,
    side: SignatureKind,
    modes: &[u8; ROWS],
    arena: &'a Arena,
) -> Result<Option<Element<'a>>> {
    let misplaced = || Error::unsupported("a system value in a signature where DXIL does not allow it");
    let is_reserved = entry.name.get(..3).is_some_and(|start| start.eq_ignore_ascii_case(b"SV_"));
    let known = match entry.system_value {
        0 if is_reserved => SYSTEM_VALUES.iter().find(|row| row.1.as_bytes().eq_ignore_ascii_case(entry.name)),
        0 if (stage, side) == (Stage::Pixel, SignatureKind::Output) => {
            SYSTEM_VALUES.iter().find(|row| row.0 == SemanticKind::Target)
        }
        0 => None,
        code => Some(SYSTEM_VALUES.iter().find(|row| row.2.contains(&code)).ok_or_else(misplaced)?),
    };
    let (kind, name) = match known {
        Some(&(kind, name, _)) => (kind, name.as_bytes()),
        None if is_reserved => return Err(misplaced()),
        None => (SemanticKind::Arbitrary, entry.name),
    };
    let role = kind.role(stage, side).filter(|_| stage != Stage::Compute).ok_or_else(misplaced)?;
    let (kind, name) = match role {
        Role::Implicit => return Ok(None),
        Role::Plain if is_reserved => (SemanticKind::Arbitrary, entry.name),
        Role::Plain => (SemanticKind::Arbitrary, name),
        Role::Packed | Role::Unpacked => (kind, name),
    };
    let is_packed = role != Role::Unpacked;
    let streams = if (stage, side) == (Stage::Geometry, SignatureKind::Output) { STREAMS } else { 1 };
    if entry.mask == 0 || entry.stream as usize >= streams || is_packed && entry.register as usize >= ROWS {
        return Err(Error::damaged("an entry of a signature lies outside the registers"));
    }
    let is_count = !matches!(kind, SemanticKind::Arbitrary | SemanticKind::Target);
    let column = entry.mask.trailing_zeros() as u8;
    Ok(Some(Element {
        name,
        kind,
        component: match entry.component {
            Component::I32 if is_count => Component::U32,
            Component::I16 if is_count => Component::U16,
            other => other,
        },
        interpolation: modes.get(entry.register as usize).copied().unwrap_or(0),
        indices: arena.collect([entry.index]),
        stream: entry.stream as u8,
        row: entry.register,
        place: entry.register,
        column,
        columns: entry.mask.ilog2() as u8 + 1 - column,
        is_packed,
        used: 0,
        indexed: 0,
    }))
}
