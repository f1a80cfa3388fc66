//! A typed view of the metadata that describes a shader. What is missing or malformed reads as absent or zero.

use super::record::Record;
use super::{ResourceClass, Resources, ShaderFlags};
use crate::ir::{GlobalId, MdId, Module, Node, Stages, Table, TypeId};

/// A major and a minor number.
pub type Version = (u32, u32);

/// The newest validator whose rules are known here.
pub(super) const NEWEST_VALIDATOR: Version = (1, 10);

/// A shader stage. The discriminants are DXIL's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs, reason = "the names say it")]
#[non_exhaustive]
pub enum Stage {
    Pixel,
    Vertex,
    Geometry,
    Hull,
    Domain,
    Compute,
    Library,
    RayGeneration,
    Intersection,
    AnyHit,
    ClosestHit,
    Miss,
    Callable,
    Mesh,
    Amplification,
    Node,
}

/// Each stage with its name, and what its profiles start with if it has any.
const STAGES: [(Stage, &str, Option<&str>); 16] = [
    (Stage::Pixel, "pixel", Some("ps")),
    (Stage::Vertex, "vertex", Some("vs")),
    (Stage::Geometry, "geometry", Some("gs")),
    (Stage::Hull, "hull", Some("hs")),
    (Stage::Domain, "domain", Some("ds")),
    (Stage::Compute, "compute", Some("cs")),
    (Stage::Library, "library", Some("lib")),
    (Stage::RayGeneration, "raygeneration", None),
    (Stage::Intersection, "intersection", None),
    (Stage::AnyHit, "anyhit", None),
    (Stage::ClosestHit, "closesthit", None),
    (Stage::Miss, "miss", None),
    (Stage::Callable, "callable", None),
    (Stage::Mesh, "mesh", Some("ms")),
    (Stage::Amplification, "amplification", Some("as")),
    (Stage::Node, "node", None),
];

impl Stage {
    /// A lower-case word.
    pub fn name(self) -> &'static str {
        STAGES[self as usize].1
    }

    /// The stage with this number.
    pub(crate) fn from_code(code: u32) -> Option<Self> {
        STAGES.get(code as usize).map(|stage| stage.0)
    }

    /// What the stage's profiles start with, if it has any.
    pub(crate) fn profile(self) -> Option<&'static str> {
        STAGES[self as usize].2
    }

    fn from_profile(profile: &[u8]) -> Option<Self> {
        STAGES.iter().find(|stage| stage.2.map(str::as_bytes) == Some(profile)).map(|stage| stage.0)
    }

    /// The set that holds only this stage.
    pub(crate) fn as_set(self) -> Stages {
        Stages::from_bits_retain(1 << self as u16)
    }
}

/// The tags in an entry point's list of properties.
pub(crate) mod property {
    pub const FLAGS: u32 = 0;
    pub const GEOMETRY_STATE: u32 = 1;
    pub const DOMAIN_STATE: u32 = 2;
    pub const HULL_STATE: u32 = 3;
    pub const THREADS: u32 = 4;
    pub const STAGE: u32 = 8;
    pub const MESH_STATE: u32 = 9;
    pub const AMPLIFICATION_STATE: u32 = 10;
    pub const WAVE_SIZE: u32 = 11;
    pub const WAVE_SIZE_RANGE: u32 = 23;
}

/// Where in an entry point's tuple its properties are.
const PROPERTIES: usize = 4;

/// What the metadata says of a whole module.
#[derive(Clone, Copy, Debug)]
pub struct Description<'a> {
    /// The stage of the profile.
    pub stage: Stage,
    /// The shader model.
    pub model: Version,
    /// The version of DXIL.
    pub dxil: Version,
    /// The validator that the module was made for. Most rules depend on it.
    pub validator: Version,
    /// The flags as declared.
    pub flags: ShaderFlags,
    /// The entry points that have a function.
    pub entries: &'a [Entry<'a>],
    /// The declared resources.
    pub resources: Resources<'a>,
}

impl<'a> Description<'a> {
    /// The description of `module`, unless it names no profile, as a fragment in a test may not.
    pub fn of(module: &Module<'a>) -> Option<Self> {
        let profile = Record::named(module, "dx.shaderModel").record(0);
        let stage = Stage::from_profile(profile.string(0))?;
        let version = |name| Record::named(module, name).records().next().map_or((1, 0), |record| record.pair(0));
        let entries = Record::named(module, "dx.entryPoints");
        let properties = entries.record(0).record(PROPERTIES);
        let flags = properties.position_of(property::FLAGS).and_then(|at| module.metadata_bits(properties.item(at)));
        Some(Self {
            stage,
            model: profile.pair(1),
            dxil: version("dx.version"),
            // Version 0.0 asks for no validator, and gets the rules of the newest.
            validator: Some(version("dx.valver")).filter(|version| version.0 != 0).unwrap_or(NEWEST_VALIDATOR),
            flags: ShaderFlags::from_bits_retain(flags.unwrap_or(0)),
            entries: module.arena.collect(entries.records().filter_map(|entry| Entry::read(entry, stage))).leak(),
            resources: Resources::of(module),
        })
    }

    /// Whether the module is a library.
    pub fn is_library(&self) -> bool {
        self.stage == Stage::Library
    }

    /// Whether the module declares any UAV.
    pub(super) fn declares_uavs(&self) -> bool {
        !self.resources.of_class(ResourceClass::Uav).is_empty()
    }

    /// For each function, its entry point if it is one.
    pub(super) fn entries_by_function(&self, module: &Module<'a>) -> Table<'a, GlobalId, Option<&'a Entry<'a>>> {
        let mut table = Table::filled(module.arena, None, module.globals.len());
        self.entries.iter().for_each(|entry| table[entry.function] = Some(entry));
        table
    }
}

/// Declares `flags` for the module, if it has an entry point to hold them.
pub fn set_flags(module: &mut Module<'_>, flags: ShaderFlags) {
    let entries = Record::named(module, "dx.entryPoints");
    let (entry, properties) = (entries.record(0), entries.record(0).record(PROPERTIES));
    if entry.items.len() <= PROPERTIES {
        return;
    }
    let entry_id = entries.item(0);
    let mut fields = module.arena.collect(entry.items.iter().copied());
    let mut pairs = module.arena.collect(properties.items.iter().copied());
    if let Some(at) = properties.position_of(property::FLAGS) {
        pairs.drain(at - 1..=at);
    }
    if !flags.is_empty() {
        // The flags come first, since the reading of other properties depends on them.
        let pair = [(TypeId::I32, property::FLAGS.into()), (TypeId::I64, flags.bits())]
            .map(|(ty, bits)| module.metadata.nodes.push(Node::Constant(module.constants.scalar(ty, bits))));
        pairs.splice(..0, pair);
    }
    fields[PROPERTIES] = if pairs.is_empty() { MdId::NONE } else { module.metadata.add_tuple(&pairs) };
    module.metadata[entry_id] = Node::Tuple { items: fields.leak(), is_distinct: false };
}

/// An entry point.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    /// Its code.
    pub function: GlobalId,
    /// Its stage.
    pub stage: Stage,
    /// The size of its thread group, if it has one.
    pub threads: Option<[u32; 3]>,
    /// A hull shader's patch-constant function.
    pub patch_function: Option<GlobalId>,
    /// The vertices of its input primitive or patch, if it reads one.
    pub input_vertices: Option<u32>,
    /// The smallest and the largest wave that it asks for.
    pub wave_size: Option<(u32, u32)>,
    signatures: &'a [MdId],
}

impl<'a> Entry<'a> {
    fn read(entry: Record<'_, 'a>, profile: Stage) -> Option<Self> {
        let (module, properties) = (entry.module, entry.record(PROPERTIES));
        let state = |tag| properties.tagged_record(tag);
        let threads = state(property::THREADS)
            .or_else(|| Some(state(property::MESH_STATE).or(state(property::AMPLIFICATION_STATE))?.record(0)));
        let wave_size = state(property::WAVE_SIZE).or(state(property::WAVE_SIZE_RANGE));
        let patch = state(property::HULL_STATE).or(state(property::DOMAIN_STATE));
        let primitive = state(property::GEOMETRY_STATE).map(|state| state.number(0));
        let own_stage = properties.position_of(property::STAGE).and_then(|at| Stage::from_code(properties.number(at)));
        Some(Self {
            function: module.metadata_global(entry.item(0))?,
            stage: own_stage.unwrap_or(profile),
            threads: threads.map(|size| [0, 1, 2].map(|axis| size.number(axis))),
            patch_function: state(property::HULL_STATE).and_then(|state| module.metadata_global(state.item(0))),
            input_vertices: patch.map(|state| state.number(1)).or(primitive.map(vertices_of)),
            wave_size: wave_size.map(|size| (size.number(0), size.number(0).max(size.number(1)))),
            signatures: entry.record(2).items,
        })
    }

    /// The elements of one of its signatures, in the order of their ids.
    pub fn signature(&self, module: &Module<'a>, side: SignatureKind) -> &'a [Element] {
        let elements = Record { module, items: self.signatures }.record(side as usize).records();
        module.arena.slice(elements.map(|element| Element {
            semantic: Semantic(element.number(3)),
            rows: element.number(6),
            columns: element.number(7),
        }))
    }
}

/// The vertices of a geometry shader's input primitive, by its number.
pub(crate) fn vertices_of(primitive: u32) -> u32 {
    match primitive {
        1..=3 => primitive,
        6 => 4,
        7 => 6,
        patch => patch.saturating_sub(7),
    }
}

/// One of an entry point's three signatures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SignatureKind {
    /// What it reads.
    Input,
    /// What it writes.
    Output,
    /// Patch constants, or a mesh shader's primitives.
    Patch,
}

/// One input or output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element {
    /// What it means to the pipeline.
    pub semantic: Semantic,
    /// Its number of rows.
    pub rows: u32,
    /// Its number of columns.
    pub columns: u32,
}

/// A system value, by DXIL's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Semantic(pub u32);

#[allow(missing_docs, reason = "the names say it")]
impl Semantic {
    pub const ARBITRARY: Self = Self(0);
    pub const RENDER_TARGET_ARRAY_INDEX: Self = Self(4);
    pub const VIEWPORT_ARRAY_INDEX: Self = Self(5);
    pub const INNER_COVERAGE: Self = Self(15);
    pub const TARGET: Self = Self(16);
    pub const STENCIL_REF: Self = Self(20);
    pub const BARYCENTRICS: Self = Self(28);
    pub const SHADING_RATE: Self = Self(29);
}
