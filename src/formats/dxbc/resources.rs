//! The buffers, textures and samplers that a shader binds.

use super::opcode::{Addressing, Declaration};
use super::tokens::{File, Instruction, Tokens, field};
use crate::arena::{Arena, List, Map};
use crate::dxil::{ResourceClass, ResourceShape, Stage};
use crate::ir::{Name, TypeId};
use crate::{Error, Result};

/// The count of a range without an end.
pub const UNBOUNDED: u32 = u32::MAX;
/// The most rows of 16 bytes that a constant buffer has.
pub const MAX_CONSTANT_ROWS: u32 = 4096;
const MAX_STRIDE: u32 = 2048;

/// The type of a component, by DXIL's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Component {
    Bool = 1,
    I16 = 2,
    U16 = 3,
    I32 = 4,
    U32 = 5,
    F16 = 8,
    F32 = 9,
    F64 = 10,
    Snorm = 13,
    Unorm = 14,
}

impl Component {
    /// The component of a texture or typed buffer with this return type. What has no one type is read as bits.
    pub fn returned(code: u32) -> Self {
        match code {
            1 => Self::Unorm,
            2 => Self::Snorm,
            3 => Self::I32,
            5 => Self::F32,
            _ => Self::U32,
        }
    }

    /// The type of its values.
    pub fn ty(self) -> TypeId {
        match self {
            Self::I16 | Self::U16 => TypeId::I16,
            Self::Bool | Self::I32 | Self::U32 => TypeId::I32,
            Self::F16 => TypeId::F16,
            Self::F32 | Self::Snorm | Self::Unorm => TypeId::F32,
            Self::F64 => TypeId::F64,
        }
    }
}

/// A range of registers that resources of one kind are bound to.
#[derive(Clone, Copy, Debug)]
pub struct Binding<'a> {
    pub class: ResourceClass,
    pub shape: ResourceShape,
    /// Only reflection has names.
    pub name: Name<'a>,
    pub space: u32,
    pub first: u32,
    pub count: u32,
    /// The bytes of a constant buffer, or of an element of a structured buffer.
    pub size: u32,
    pub component: Component,
    /// The components of a typed element.
    pub width: u32,
    pub samples: u32,
    pub compares: bool,
    pub is_coherent: bool,
    pub is_ordered: bool,
    pub has_counter: bool,
    /// Whether the code picks a register by a variable, which makes even a range of one an array.
    pub is_indexed: bool,
    /// Which way the code moves the counter; 0 if it does not.
    pub counter_step: i8,
    /// The struct that describes its content, if reflection knows one.
    pub layout: Option<TypeId>,
}

impl Binding<'_> {
    /// A single register, with nothing else said.
    pub fn new(class: ResourceClass, shape: ResourceShape, first: u32) -> Self {
        Self {
            class,
            shape,
            name: b"",
            space: 0,
            first,
            count: 1,
            size: 0,
            component: Component::U32,
            width: 4,
            samples: 0,
            compares: false,
            is_coherent: false,
            is_ordered: false,
            has_counter: false,
            is_indexed: false,
            counter_step: 0,
            layout: None,
        }
    }

    /// The last register.
    pub fn last(&self) -> u32 {
        if self.count == UNBOUNDED { u32::MAX } else { self.first + (self.count - 1) }
    }

    /// How many coordinates name an element.
    pub fn coordinates(&self) -> usize {
        match self.shape.texture_axes() {
            Some((coordinates, _)) => coordinates,
            None => 1 + usize::from(self.shape == ResourceShape::STRUCTURED_BUFFER),
        }
    }

    /// How many coordinates are no array layer.
    pub fn dimensions(&self) -> usize {
        match self.shape.texture_axes() {
            Some((_, 0)) => 3,
            Some((_, offsets)) => offsets,
            None => 1,
        }
    }

    /// Whether this is a cube or an array of them.
    pub fn is_cube(&self) -> bool {
        matches!(self.shape.texture_axes(), Some((_, 0)))
    }

    /// How instructions address it, unless it is a sampler or a constant buffer.
    pub fn addressing(&self) -> Addressing {
        match self.shape {
            ResourceShape::RAW_BUFFER => Addressing::Raw,
            ResourceShape::STRUCTURED_BUFFER => Addressing::Structured,
            _ => Addressing::Typed,
        }
    }

    fn check(&self, stage: Stage) -> Result<()> {
        let is_structured = self.shape == ResourceShape::STRUCTURED_BUFFER;
        let fault = if is_structured && (self.size > MAX_STRIDE || !self.size.is_multiple_of(4)) {
            "a structured buffer whose stride is over 2,048 or no multiple of 4"
        } else if self.has_counter && (self.is_coherent || !is_structured) {
            "a counter on a UAV that is globally coherent or not structured"
        } else if self.is_ordered && stage != Stage::Pixel {
            "a rasterizer-ordered view outside a pixel shader"
        } else if self.class == ResourceClass::Uav && (self.is_cube() || self.shape.is_multisampled()) {
            "a UAV that is a cube or multisampled"
        } else {
            return Ok(());
        };
        Err(Error::unsupported(fault))
    }
}

/// The bindings of a shader.
pub struct Bindings<'a> {
    /// Those of each class, in the order of their DXIL ids.
    pub classes: [List<'a, Binding<'a>>; 4],
    /// The DXIL id of what an operand's file and first index name.
    ids: Map<'a, (File, u32), u32>,
}

impl<'a> Bindings<'a> {
    pub fn new(arena: &'a Arena) -> Self {
        Self { classes: std::array::from_fn(|_| arena.list()), ids: arena.map() }
    }

    /// Adds the binding that `instruction` declares.
    pub fn declare(&mut self, tokens: &Tokens<'_>, what: Declaration, instruction: &Instruction<'_>) -> Result<()> {
        let (operand, mut rest) = (&instruction.operands[0], instruction.rest.iter());
        let mut next = || rest.next().unwrap_or(0);
        let class = class_of(operand.file)?;
        let new = |shape| Binding::new(class, shape, operand.words[0]);
        let is_view = matches!(class, ResourceClass::Srv | ResourceClass::Uav);
        let mut binding = match (what, class) {
            (Declaration::Sampler, ResourceClass::Sampler) => {
                Binding { compares: instruction.controls(4) == 1, ..new(ResourceShape::SAMPLER) }
            }
            (Declaration::ConstantBuffer, ResourceClass::ConstantBuffer) => {
                // No size means that it is not known.
                let rows = if tokens.has_ranges() { next() } else { operand.words[1] };
                let rows = if rows == 0 { MAX_CONSTANT_ROWS } else { rows.min(MAX_CONSTANT_ROWS) };
                Binding { size: 16 * rows, ..new(ResourceShape::CONSTANT_BUFFER) }
            }
            (Declaration::View(Addressing::Raw), _) if is_view => new(ResourceShape::RAW_BUFFER),
            (Declaration::View(Addressing::Structured), _) if is_view => {
                Binding { size: next(), ..new(ResourceShape::STRUCTURED_BUFFER) }
            }
            (Declaration::View(Addressing::Typed), _) if is_view => {
                let shape = match instruction.controls(5) {
                    1 => ResourceShape::TYPED_BUFFER,
                    dimension @ 2..=10 => ResourceShape(dimension as u8 - 1),
                    _ => return Err(Error::damaged("a resource of an unknown dimension")),
                };
                let samples = if shape.is_multisampled() { field(instruction.token, 16, 7) } else { 0 };
                Binding { component: Component::returned(next() & 15), samples, ..new(shape) }
            }
            _ => return Err(Error::damaged("a declaration names a register of another kind")),
        };
        if class == ResourceClass::Uav {
            [binding.is_coherent, binding.is_ordered, binding.has_counter] =
                [16, 17, 23].map(|bit| field(instruction.token, bit, 1) != 0);
        }
        if tokens.has_ranges() {
            let [_, first, last, _] = operand.words;
            let span = last.checked_sub(first).ok_or_else(|| Error::damaged("a range ends before it starts"))?;
            (binding.first, binding.space) = (first, next());
            binding.count = if last == u32::MAX { UNBOUNDED } else { span + 1 };
        }
        let list = &mut self.classes[class as usize];
        if self.ids.insert((operand.file, operand.words[0]), list.len() as u32).is_some() {
            return Err(Error::damaged("a resource is declared twice"));
        }
        list.push(binding);
        Ok(())
    }

    /// The class and id of the binding that an operand of `file` with this first index names.
    pub fn find(&self, file: File, number: u32) -> Result<(ResourceClass, usize)> {
        let id = self.ids.get(&(file, number)).ok_or_else(|| Error::damaged("a resource is not declared"))?;
        Ok((class_of(file)?, *id as usize))
    }

    /// Refuses what the validator would.
    pub fn check(&self, stage: Stage, arena: &Arena) -> Result<()> {
        let all = self.classes.iter().flatten();
        all.clone().try_for_each(|binding| binding.check(stage))?;
        let mut ranges = arena.collect(all.map(|it| ((it.class as u8, it.space), it.first, it.last())));
        ranges.sort_unstable();
        if ranges.windows(2).any(|pair| pair[0].0 == pair[1].0 && pair[0].2 >= pair[1].1) {
            return Err(Error::unsupported("resource ranges that overlap"));
        }
        Ok(())
    }
}

fn class_of(file: File) -> Result<ResourceClass> {
    match file {
        File::Srv => Ok(ResourceClass::Srv),
        File::Uav => Ok(ResourceClass::Uav),
        File::ConstantBuffer => Ok(ResourceClass::ConstantBuffer),
        File::Sampler => Ok(ResourceClass::Sampler),
        _ => Err(Error::damaged("a register stands where a resource should")),
    }
}
