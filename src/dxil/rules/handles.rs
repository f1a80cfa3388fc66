//! The rules that depend on the resource behind a handle: its class and shape, coordinates, offsets and masks.

use super::{Checker, Rule};
use crate::dxil::{Properties, ResourceClass, ResourceShape};
use crate::ir::{DxOp, Op, Value};

/// What an operation does with a resource, as far as the rules tell operations apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ResourceUse {
    Sample,
    Gather,
    LevelOfDetail,
    TextureLoad,
    TextureStore,
    BufferLoad,
    BufferStore,
    /// A store of one vector, which has no mask.
    VectorStore,
    Atomic,
    Dimensions,
}

impl ResourceUse {
    pub fn of(op: DxOp) -> Option<Self> {
        use DxOp as D;
        Some(match op {
            D::SAMPLE | D::SAMPLE_BIAS | D::SAMPLE_LEVEL | D::SAMPLE_GRAD | D::SAMPLE_CMP => Self::Sample,
            D::SAMPLE_CMP_LEVEL_ZERO | D::SAMPLE_CMP_LEVEL | D::SAMPLE_CMP_GRAD | D::SAMPLE_CMP_BIAS => Self::Sample,
            D::TEXTURE_GATHER | D::TEXTURE_GATHER_CMP => Self::Gather,
            D::CALCULATE_LOD => Self::LevelOfDetail,
            D::TEXTURE_LOAD => Self::TextureLoad,
            D::TEXTURE_STORE => Self::TextureStore,
            D::BUFFER_LOAD | D::RAW_BUFFER_LOAD | D::RAW_BUFFER_VECTOR_LOAD => Self::BufferLoad,
            D::BUFFER_STORE | D::RAW_BUFFER_STORE => Self::BufferStore,
            D::RAW_BUFFER_VECTOR_STORE => Self::VectorStore,
            D::ATOMIC_BIN_OP | D::ATOMIC_COMPARE_EXCHANGE | D::BUFFER_UPDATE_COUNTER => Self::Atomic,
            D::GET_DIMENSIONS => Self::Dimensions,
            _ => return None,
        })
    }

    fn accepts(self, Properties { class, shape, .. }: Properties) -> bool {
        let (is_srv, is_uav, is_texture) =
            (class == ResourceClass::Srv, class == ResourceClass::Uav, shape.texture_axes().is_some());
        let is_flat = matches!(shape, ResourceShape::TEXTURE_2D | ResourceShape::TEXTURE_2D_ARRAY);
        match self {
            Self::Sample | Self::LevelOfDetail => is_srv && is_texture && !shape.is_multisampled(),
            Self::Gather => is_srv && (is_flat || is_cube(shape)),
            Self::TextureLoad => is_texture && !is_cube(shape),
            Self::TextureStore => is_uav && is_texture && !is_cube(shape),
            Self::BufferLoad => is_buffer(shape),
            Self::BufferStore | Self::VectorStore => is_uav && is_buffer(shape),
            Self::Atomic => is_uav,
            Self::Dimensions => is_texture || is_buffer(shape),
        }
    }
}

fn is_cube(shape: ResourceShape) -> bool {
    matches!(shape, ResourceShape::TEXTURE_CUBE | ResourceShape::TEXTURE_CUBE_ARRAY)
}

fn is_buffer(shape: ResourceShape) -> bool {
    matches!(
        shape,
        ResourceShape::TYPED_BUFFER
            | ResourceShape::RAW_BUFFER
            | ResourceShape::STRUCTURED_BUFFER
            | ResourceShape::TEXTURE_BUFFER
    )
}

impl Checker<'_, '_> {
    pub(super) fn check_resource_use(&mut self, call: Value, resource_use: ResourceUse, resource: Properties) {
        if !resource_use.accepts(resource) {
            return self.report(Rule::ResourceKind, call);
        }
        let (arguments, shape) = (self.body.operands(call), resource.shape);
        let (coordinates, offsets) = shape.texture_axes().unwrap_or_default();
        match resource_use {
            ResourceUse::Sample => {
                self.check_slots(call, &arguments[2..6], coordinates);
                self.check_offsets(call, &arguments[6..9], offsets);
            }
            ResourceUse::Gather => {
                self.check_slots(call, &arguments[2..6], coordinates);
                if is_cube(shape) || !self.body.is_undefined(arguments[6]) {
                    self.check_slots(call, &arguments[6..8], offsets);
                }
            }
            // The index into an array is left out.
            ResourceUse::LevelOfDetail => {
                self.check_slots(call, &arguments[2..5], if is_cube(shape) { 3 } else { offsets })
            }
            ResourceUse::TextureLoad if resource.class == ResourceClass::Uav => {
                self.check_slots(call, &arguments[1..2], shape.is_multisampled().into());
                self.check_slots(call, &arguments[5..8], 0);
            }
            ResourceUse::TextureLoad => {
                self.check_slots(call, &arguments[1..1 + usize::from(shape.is_multisampled())], 1);
                self.check_offsets(call, &arguments[5..8], offsets);
            }
            ResourceUse::TextureStore => self.check_mask(call, &arguments[4..8], arguments[8], true),
            ResourceUse::BufferLoad | ResourceUse::BufferStore | ResourceUse::VectorStore => {
                self.check_slots(call, &arguments[2..3], usize::from(shape == ResourceShape::STRUCTURED_BUFFER));
                if resource_use == ResourceUse::BufferStore {
                    self.check_mask(call, &arguments[3..7], arguments[7], shape == ResourceShape::TYPED_BUFFER);
                }
            }
            ResourceUse::Dimensions if is_buffer(shape) => self.check_slots(call, &arguments[1..2], 0),
            ResourceUse::Dimensions | ResourceUse::Atomic => {}
        }
    }

    /// Checks `inst`, which uses `dimensions`, the result of a `getDimensions` or a phi of such.
    pub(super) fn check_dimensions_use(&mut self, inst: Value, dimensions: Value) {
        let body = self.body;
        let call = Some(dimensions).filter(|&call| body.dx_op(call) == Some(DxOp::GET_DIMENSIONS));
        let resource = call.and_then(|call| self.context.limits.resources.traced(body, body.operand(call, 0)));
        // Bit `n` says that member `n` means something. The last is the number of mip levels or samples.
        let members = match resource.map(|resource| resource.shape) {
            Some(ResourceShape::TEXTURE_1D) => 0b1001,
            Some(
                ResourceShape::TEXTURE_1D_ARRAY
                | ResourceShape::TEXTURE_2D
                | ResourceShape::TEXTURE_2D_MS
                | ResourceShape::TEXTURE_CUBE,
            ) => 0b1011,
            Some(shape) if is_buffer(shape) => 0b0001,
            _ => 0b1111,
        };
        let is_allowed = match body.op(inst) {
            Op::ExtractValue => members >> body.path(inst)[0].min(4) & 1 != 0,
            op => op == Op::Phi || call.is_none(),
        };
        self.require(Rule::Dimensions, inst, is_allowed);
    }

    /// A typed resource is written whole, and any other from its first component on.
    fn check_mask(&mut self, call: Value, values: &[Value], mask: Value, is_typed: bool) {
        let defined = values.iter().rev().fold(0, |bits, &value| bits << 1 | u64::from(!self.body.is_undefined(value)));
        let is_contiguous = defined == 0b1111 || !is_typed && matches!(defined, 0b1 | 0b11 | 0b111);
        self.require(Rule::StoreMask, call, is_contiguous && self.body.bits(mask) == Some(defined));
    }

    /// The first `needed` slots must be defined, and the others undef.
    #[inline]
    pub(super) fn check_slots(&mut self, call: Value, slots: &[Value], needed: usize) {
        let is_right = slots.iter().enumerate().all(|(index, &slot)| self.body.is_undefined(slot) == (index >= needed));
        self.require(Rule::Coordinates, call, is_right);
    }

    /// The first offset says whether there are any.
    fn check_offsets(&mut self, call: Value, offsets: &[Value], axes: usize) {
        let body = self.body;
        let used = axes.max(1);
        if body.is_undefined(offsets[0]) {
            return self.check_slots(call, &offsets[used..], 0);
        }
        self.check_slots(call, offsets, used);
        let is_small = |&offset: &Value| {
            body.is_undefined(offset) || body.bits(offset).is_some_and(|bits| (-8..8).contains(&(bits as i32)))
        };
        self.require(Rule::TexelOffset, call, self.context.model >= (6, 7) || offsets[..used].iter().all(is_small));
    }
}
