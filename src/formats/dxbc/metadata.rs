//! Writes the metadata that describes a shader, for its program and for its reflection.

use std::io::Write as _;

use super::interface::Interface;
use super::resources::{Binding, UNBOUNDED};
use super::signature::Element;
use crate::arena::{Arena, List};
use crate::dxil::{ResourceClass, ResourceShape, Stage, Version, property};
use crate::ir::{AttributeList, Dialect, GlobalId, MdId, Module, Name, Node, Table, Type, TypeId, Value};

/// The shader model of the result.
pub const MODEL: Version = (6, 0);
/// The version of DXIL that goes with it.
pub const DXIL: Version = (1, 0);
/// The last validator whose signature parts do not depend on how its C++ library sorts equal keys.
const VALIDATOR: Version = (1, 6);
const DATA_LAYOUT: &[u8] = b"e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64";

/// The entry point of every module that is made here.
pub const MAIN: GlobalId = GlobalId(0);
/// A hull shader's patch-constant function.
pub const PATCH_MAIN: GlobalId = GlobalId(1);

/// A module with the functions of `stage`, but not their code.
pub fn new_module(arena: &Arena, stage: Stage, has_code: bool) -> Module<'_> {
    let mut module = Module::new(arena, Dialect::Dxil);
    (module.triple, module.data_layout) = (b"dxil-ms-dx", DATA_LAYOUT);
    module.constants.reserve(48);
    module.constants.reserve_constants(48);
    module.metadata.nodes.reserve(64);
    let ty = module.types.function(TypeId::VOID, &[]);
    module.add_function(b"main", ty, AttributeList::EMPTY, has_code);
    if stage == Stage::Hull {
        module.add_function(b"pc_main", ty, AttributeList::EMPTY, has_code);
    }
    module
}

/// Adds metadata to a module, with one node for each constant.
pub struct Describer<'m, 'a> {
    pub module: &'m mut Module<'a>,
    nodes: Table<'a, Value, MdId>,
    /// The structs that stand for resources of unknown layout, by what they hold.
    wrappers: crate::arena::Map<'a, TypeId, TypeId>,
}

impl<'m, 'a> Describer<'m, 'a> {
    pub fn new(module: &'m mut Module<'a>) -> Self {
        Self { nodes: Table::filled(module.arena, MdId::NONE, 64), wrappers: module.arena.map(), module }
    }

    fn constant(&mut self, value: Value) -> MdId {
        self.nodes.grow(self.module.constants.count(), MdId::NONE);
        if self.nodes[value] == MdId::NONE {
            self.nodes[value] = self.module.metadata.nodes.push(Node::Constant(value));
        }
        self.nodes[value]
    }

    pub fn scalar(&mut self, ty: TypeId, bits: impl Into<u64>) -> MdId {
        let value = self.module.constants.scalar(ty, bits.into());
        self.constant(value)
    }

    pub fn number(&mut self, number: u32) -> MdId {
        self.scalar(TypeId::I32, number)
    }

    pub fn undef(&mut self, ty: TypeId) -> MdId {
        let value = self.module.constants.undef(ty);
        self.constant(value)
    }

    pub fn string(&mut self, text: Name<'a>) -> MdId {
        self.module.metadata.nodes.push(Node::String(text))
    }

    /// A tuple, or `null` for no items.
    pub fn tuple(&mut self, items: &[MdId]) -> MdId {
        if items.is_empty() { MdId::NONE } else { self.module.metadata.add_tuple(items) }
    }

    pub fn numbers(&mut self, numbers: &[u32]) -> MdId {
        self.tuple_of(numbers.iter(), |this, _, &number| this.number(number))
    }

    /// A tuple of what `describe` makes of each item and its position, or `null` for no items.
    fn tuple_of<T>(
        &mut self,
        items: impl ExactSizeIterator<Item = T>,
        mut describe: impl FnMut(&mut Self, u32, T) -> MdId,
    ) -> MdId {
        if items.len() == 0 {
            return MdId::NONE;
        }
        let arena = self.module.arena;
        let items = arena.slice(items.enumerate().map(|(position, item)| describe(self, position as u32, item)));
        self.module.metadata.nodes.push(Node::Tuple { items, is_distinct: false })
    }

    /// A tuple, or `null` if all of `lists` are.
    fn lists(&mut self, lists: &[MdId]) -> MdId {
        if lists.iter().all(|&list| list == MdId::NONE) { MdId::NONE } else { self.tuple(lists) }
    }

    fn function(&mut self, function: GlobalId) -> MdId {
        let value = self.module.constants.global(function, self.module.globals[function].pointer);
        self.constant(value)
    }

    pub fn name(&mut self, name: &'static str, node: MdId) {
        self.module.metadata.set_named(name, &[node]);
    }

    /// A struct of its own for `fields`, whose name starts with `prefix` and `name`.
    pub fn new_struct(&mut self, prefix: &str, name: &[u8], number: Option<usize>, fields: &[TypeId]) -> TypeId {
        let arena = self.module.arena;
        let mut text = arena.list_for(prefix.len() + name.len() + 4);
        text.extend_from_slice(prefix.as_bytes());
        text.extend_from_slice(name);
        if let Some(number) = number {
            let _ = write!(text, ".{number}");
        }
        self.module.types.intern(Type::Struct { name: Some(text.leak()), fields: arena.copy(fields), is_packed: false })
    }

    /// Describes the shader, with these bindings.
    pub fn shader(&mut self, interface: &Interface<'a>, bindings: &[List<'a, Binding<'a>>; 4]) {
        let producer = self.string(b"shaderkiln");
        let producer = self.tuple(&[producer]);
        self.name("llvm.ident", producer);
        for (name, (major, minor)) in [("dx.version", DXIL), ("dx.valver", VALIDATOR)] {
            let version = self.numbers(&[major, minor]);
            self.name(name, version);
        }
        let profile = interface.tokens.stage.profile().unwrap_or_default();
        let model = [self.string(profile.as_bytes()), self.number(MODEL.0), self.number(MODEL.1)];
        let model = self.tuple(&model);
        self.name("dx.shaderModel", model);

        let resources = bindings.each_ref().map(|list| self.tuple_of(list.iter(), Self::binding));
        let resources = self.lists(&resources);
        if resources != MdId::NONE {
            self.name("dx.resources", resources);
        }
        let signatures = interface.signatures.each_ref().map(|it| self.tuple_of(it.elements.iter(), Self::element));
        let entry =
            [self.function(MAIN), self.string(b"main"), self.lists(&signatures), resources, self.properties(interface)];
        let entry = self.tuple(&entry);
        self.name("dx.entryPoints", entry);
    }

    fn properties(&mut self, interface: &Interface<'_>) -> MdId {
        let it = &interface.pipeline;
        let state = match interface.tokens.stage {
            Stage::Compute => Some((property::THREADS, self.numbers(&it.threads))),
            Stage::Domain => Some((property::DOMAIN_STATE, self.numbers(&[it.domain, it.input_points]))),
            Stage::Geometry => {
                let state = [it.primitive, it.max_vertices, it.streams, it.topology, it.instances];
                Some((property::GEOMETRY_STATE, self.numbers(&state)))
            }
            Stage::Hull => {
                let [inputs, outputs, domain, partitioning, primitive] =
                    [it.input_points, it.output_points, it.domain, it.partitioning, it.tessellator_output]
                        .map(|number| self.number(number));
                let (function, limit) =
                    (self.function(PATCH_MAIN), self.scalar(TypeId::F32, it.max_tess_factor.to_bits()));
                Some((
                    property::HULL_STATE,
                    self.tuple(&[function, inputs, outputs, domain, partitioning, primitive, limit]),
                ))
            }
            _ => None,
        };
        let flags =
            (!interface.flags.is_empty()).then(|| (property::FLAGS, self.scalar(TypeId::I64, interface.flags.bits())));
        let pairs =
            self.module.arena.collect(flags.into_iter().chain(state).flat_map(|(tag, node)| [self.number(tag), node]));
        self.tuple(&pairs)
    }

    fn element(&mut self, id: u32, element: &Element<'a>) -> MdId {
        let (row, column) = if element.is_packed { (element.place, element.column) } else { (u32::MAX, u8::MAX) };
        let (mut extras, mut count) = ([0; 6], 0);
        for (tag, value) in [(0, element.stream), (2, element.indexed), (3, element.used)] {
            extras[count..count + 2].copy_from_slice(&[tag, value.into()]);
            count += if value == 0 { 0 } else { 2 };
        }
        let fields = [
            self.number(id),
            self.string(element.name),
            self.scalar(TypeId::I8, element.component as u8),
            self.scalar(TypeId::I8, element.kind as u8),
            self.numbers(&element.indices),
            self.scalar(TypeId::I8, element.interpolation),
            self.number(element.rows()),
            self.scalar(TypeId::I8, element.columns),
            self.number(row),
            self.scalar(TypeId::I8, column),
            self.numbers(&extras[..count]),
        ];
        self.tuple(&fields)
    }

    fn binding(&mut self, id: u32, binding: &Binding<'a>) -> MdId {
        let symbol = self.symbol_type(binding);
        let mut fields = self.module.arena.list_for(11);
        fields.extend([self.number(id), self.undef(symbol), self.string(binding.name)]);
        fields.extend([binding.space, binding.first, binding.count].map(|number| self.number(number)));
        match binding.class {
            ResourceClass::ConstantBuffer => fields.push(self.number(binding.size)),
            ResourceClass::Sampler => fields.push(self.number(binding.compares.into())),
            ResourceClass::Srv => fields.extend([self.number(binding.shape.0.into()), self.number(binding.samples)]),
            ResourceClass::Uav => {
                fields.push(self.number(binding.shape.0.into()));
                let traits = [binding.is_coherent, binding.has_counter, binding.is_ordered];
                fields.extend(traits.map(|holds| self.scalar(TypeId::I1, holds)));
            }
        }
        fields.push(match binding.shape {
            ResourceShape::STRUCTURED_BUFFER => self.numbers(&[1, binding.size]),
            ResourceShape::RAW_BUFFER | ResourceShape::SAMPLER | ResourceShape::CONSTANT_BUFFER => MdId::NONE,
            _ => self.numbers(&[0, binding.component as u32]),
        });
        self.tuple(&fields)
    }

    /// The validator and reflection take the size of an element, and whether there is an array, from this type.
    fn symbol_type(&mut self, binding: &Binding<'_>) -> TypeId {
        let mut ty = binding.layout.unwrap_or_else(|| {
            let element = binding.component.ty();
            let content = self.module.types.intern(match binding.shape {
                ResourceShape::STRUCTURED_BUFFER => Type::Array { element, len: (binding.size / 4).into() },
                shape if shape.is_typed() && binding.width > 1 => Type::Vector { element, len: binding.width },
                _ => self.module.types[element],
            });
            self.wrappers.get(&content).copied().unwrap_or_else(|| {
                let wrapper = self.new_struct("resource", b"", Some(self.wrappers.len()), &[content]);
                self.wrappers.insert(content, wrapper);
                wrapper
            })
        });
        if binding.count != 1 || binding.is_indexed {
            let len = if binding.count == UNBOUNDED { 0 } else { binding.count.into() };
            ty = self.module.types.intern(Type::Array { element: ty, len });
        }
        self.module.types.pointer_to(ty, 0)
    }
}
