//! Constant buffers: which one a handle stands for, which bytes a load reads, and what reflection says lies there.
//!
//! Root constants are a constant buffer to the shader, so all of this holds for them too.

mod contents;
mod reflection;

pub use contents::Contents;
pub use reflection::{Form, Number, NumberKind, Reflected, Structure, reflect};

use super::resources::struct_words;
use super::{ResourceClass, Resources};
use crate::ir::{Body, DxOp, Module, Op, Operand, TypeId, Value};

/// The bytes of a row, which is what `cbufferLoadLegacy` reads at once.
pub const ROW_BYTES: u32 = 16;

/// One constant buffer of a module. Those of a library may have no register yet, so that cannot name them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BufferId {
    /// The position of its declaration among those of constant buffers.
    pub range: u32,
    /// Which one it is, if that declares an array of buffers.
    pub element: u32,
}

/// Where a handle of a constant buffer comes from.
#[derive(Clone, Copy, Debug)]
pub struct Origin {
    /// See [`BufferId::range`].
    pub range: u32,
    /// In an array of buffers, the index, and the value that it has for the first buffer.
    index: Option<(Value, u32)>,
}

impl Origin {
    /// The origin of `handle`, if it is made in this function from a declared constant buffer.
    pub fn of(resources: &Resources<'_>, body: &Body<'_>, mut handle: Value) -> Option<Self> {
        if body.dx_op(handle)? == DxOp::ANNOTATE_HANDLE {
            handle = body.operand(handle, 0);
        }
        let buffers = resources.of_class(ResourceClass::ConstantBuffer);
        let (resource, index) = match body.dx_op(handle)? {
            DxOp::CREATE_HANDLE => {
                let resource = resources.created_by(body, handle)?;
                (resource, Some((body.dx_operand(handle, Operand::Index)?, resource.first)))
            }
            DxOp::CREATE_HANDLE_FROM_BINDING => {
                let [first, _, space, class] = struct_words(body, body.dx_operand(handle, Operand::Range)?)?;
                (class == ResourceClass::ConstantBuffer as u64).then_some(())?;
                let resource = buffers.iter().find(|it| (it.space, it.first) == (space as u32, first as u32))?;
                (resource, Some((body.dx_operand(handle, Operand::Index)?, resource.first)))
            }
            DxOp::CREATE_HANDLE_FOR_LIB => {
                let load = Some(body.operand(handle, 0)).filter(|&load| body.op(load) == Op::Load)?;
                let address = body.operand(load, 0);
                match *body.operands(address) {
                    [] => (resources.of_global(body.as_global(address)?)?, None),
                    [array, _, index] if body.op(address) == Op::Gep => {
                        (resources.of_global(body.as_global(array)?)?, Some((index, 0)))
                    }
                    _ => return None,
                }
            }
            _ => return None,
        };
        Some(Self { range: buffers.element_offset(resource)? as u32, index: index.filter(|_| resource.count != 1) })
    }

    /// The buffer, if `value_of` knows what its index is.
    pub fn buffer(self, value_of: impl FnOnce(Value) -> Option<u64>) -> Option<BufferId> {
        let element = self.index.map_or(Some(0), |(index, first)| Some((value_of(index)? as u32).wrapping_sub(first)));
        Some(BufferId { range: self.range, element: element? })
    }
}

/// A call that reads a constant buffer.
#[derive(Clone, Copy, Debug)]
pub struct Load {
    /// The buffer.
    pub origin: Origin,
    /// The operand that says where to read.
    pub address: Value,
    /// The bytes that one step of the address is worth.
    pub scale: u32,
    /// The type of each scalar that it gives.
    pub ty: TypeId,
    /// The type that such a scalar has in the buffer. A minimum-precision one takes 32 bits there.
    pub stored_ty: TypeId,
}

impl Load {
    /// What `call` reads, if it is a load whose buffer can be traced.
    pub fn of(module: &Module<'_>, resources: &Resources<'_>, body: &Body<'_>, call: Value) -> Option<Self> {
        let (types, result) = (&module.types, body.ty(call));
        let (scale, ty, takes_word) = match body.dx_op(call)? {
            DxOp::CBUFFER_LOAD_LEGACY => (ROW_BYTES, types.member(result, 0)?, types.member_count(result)? == 4),
            DxOp::CBUFFER_LOAD => (1, result, module.has_min_precision()),
            _ => return None,
        };
        ty.bitcast_width()?;
        let stored_ty = match ty {
            TypeId::F16 if takes_word => TypeId::F32,
            TypeId::I16 if takes_word => TypeId::I32,
            _ => ty,
        };
        let origin = Origin::of(resources, body, body.dx_operand(call, Operand::Handle)?)?;
        Some(Self { origin, address: body.operand(call, 1), scale, ty, stored_ty })
    }

    /// The bits that each scalar takes in the buffer.
    pub fn width(self) -> u32 {
        self.stored_ty.bitcast_width().unwrap_or(32)
    }

    /// The bit at which scalar `member` of the result starts, when the address is `address`.
    pub fn start(self, address: u32, member: u32) -> u64 {
        8 * u64::from(address) * u64::from(self.scale) + u64::from(member) * u64::from(self.width())
    }
}
