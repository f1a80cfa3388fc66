//! The constants that the validator refuses where it accepts a variable. Folding can make any of them.

use std::sync::OnceLock;

use super::Rule;
use super::signatures::side_of;
use crate::dxil::resources::struct_words;
use crate::dxil::{Description, Element, Entry, ResourceClass, Resources, SignatureKind};
use crate::ir::{Body, DxOp, GlobalId, Layout, Module, Op, Table, Type, TypeId, Value};

const BIAS_RANGE: std::ops::RangeInclusive<f32> = -16.0..=15.99;

/// What a module's declarations allow its constants to be.
pub struct Limits<'m, 'a> {
    module: &'m Module<'a>,
    pub(super) resources: Resources<'a>,
    /// The interface of each entry point and patch-constant function.
    pub(super) interfaces: Table<'a, GlobalId, Option<Interface<'a>>>,
    layout: OnceLock<Layout<'a>>,
}

/// The entry point that a function belongs to, and its signatures by [`SignatureKind`].
#[derive(Clone, Copy)]
pub(super) struct Interface<'a> {
    pub entry: &'a Entry<'a>,
    pub signatures: &'a [&'a [Element]; 3],
}

impl<'m, 'a> Limits<'m, 'a> {
    /// The limits of `module`, which need not hold its bodies.
    pub fn new(module: &'m Module<'a>, description: Option<&Description<'a>>) -> Self {
        let mut interfaces = Table::filled(module.arena, None, module.globals.len());
        for entry in description.iter().flat_map(|description| description.entries) {
            let signatures = [SignatureKind::Input, SignatureKind::Output, SignatureKind::Patch]
                .map(|side| entry.signature(module, side));
            let own = Some(Interface { entry, signatures: module.arena.keep(signatures) });
            entry.patch_function.into_iter().chain([entry.function]).for_each(|function| interfaces[function] = own);
        }
        let resources = description.map(|description| description.resources).unwrap_or_default();
        Self { module, resources, interfaces, layout: OnceLock::new() }
    }

    /// The module's layout, which is worked out when it is first needed.
    pub fn layout(&self) -> &Layout<'a> {
        self.layout.get_or_init(|| Layout::of(self.module))
    }

    /// The position of a constant operand of `inst` that is refused, and the rule that it breaks. With a variable in
    /// its place, `inst` is accepted. Only divisions, `getelementptr` and DXIL's operations have such operands.
    #[inline]
    pub fn refused(&self, body: &Body<'_>, inst: Value) -> Option<(usize, Rule)> {
        match body.op(inst) {
            Op::UDiv | Op::SDiv => (body.bits(body.operand(inst, 1))? == 0).then_some((1, Rule::DivisionByZero)),
            Op::Gep => Some((self.refused_index(body, inst)?, Rule::OutOfBounds)),
            Op::Dx => self.refused_argument(body, inst),
            _ => None,
        }
    }

    pub(super) fn refused_argument(&self, body: &Body<'_>, call: Value) -> Option<(usize, Rule)> {
        use DxOp as D;
        let op = body.row(call).dx_call().op;
        let constant = |index| body.bits(body.operand(call, index)).map(|bits| bits as u32);
        let (index, rule, is_accepted) = match op {
            D::LOG | D::ASIN | D::ACOS | D::DERIV_COARSE_X | D::DERIV_COARSE_Y | D::DERIV_FINE_X | D::DERIV_FINE_Y => {
                let bits = constant(0)?;
                let is_half = body.ty(call) == TypeId::F16;
                let number = if is_half { half::f16::from_bits(bits as u16).into() } else { f32::from_bits(bits) };
                (0, Rule::Infinity, !number.is_infinite())
            }
            D::SAMPLE_BIAS | D::SAMPLE_CMP_BIAS => {
                let index = if op == D::SAMPLE_BIAS { 9 } else { 10 };
                let bias = f32::from_bits(constant(index)?);
                (index, Rule::Bias, bias.is_nan() || BIAS_RANGE.contains(&bias))
            }
            D::CREATE_HANDLE => {
                let range = self.resources.created_by(body, call)?;
                (2, Rule::HandleIndex, (range.first..=range.last()).contains(&constant(2)?))
            }
            D::CREATE_HANDLE_FROM_BINDING => {
                let [first, last, _, _] = struct_words(body, body.operand(call, 0))?;
                (1, Rule::HandleIndex, (first..=last).contains(&constant(1)?.into()))
            }
            D::CBUFFER_LOAD | D::CBUFFER_LOAD_LEGACY => {
                let offset = constant(1)?.wrapping_mul(if op == D::CBUFFER_LOAD { 1 } else { 16 }) as i32;
                let buffer = self.resources.traced(body, body.operand(call, 0))?;
                let size = if buffer.class == ResourceClass::ConstantBuffer { buffer.size as i32 } else { 0 };
                (1, Rule::ConstantBufferRow, size <= 0 || offset < size)
            }
            D::HIT_OBJECT_LOAD_LOCAL_ROOT_TABLE_CONSTANT => (1, Rule::RootOffset, constant(1)? % 4 == 0),
            D::MAYBE_REORDER_THREAD => {
                (2, Rule::UndefOperand, constant(2)? == 0 || !body.is_undefined(body.operand(call, 1)))
            }
            _ => {
                let (side, _) = side_of(op)?;
                let Interface { entry, signatures } = (*self.interfaces.get(body.function)?)?;
                if op == D::LOAD_INPUT
                    && constant(3).zip(entry.input_vertices).is_some_and(|(vertex, count)| vertex >= count)
                {
                    return Some((3, Rule::VertexIndex));
                }
                let element = signatures[side as usize].get(constant(0)? as usize)?;
                (1, Rule::SignatureIndex, constant(1)? < element.rows)
            }
        };
        (!is_accepted).then_some((index, rule))
    }

    /// If the indices of `gep` are all constant and lead outside its pointee, the last that could be a variable.
    fn refused_index(&self, body: &Body<'_>, gep: Value) -> Option<usize> {
        let (types, indices) = (&self.module.types, &body.operands(gep)[1..]);
        if !indices.iter().all(|&index| body.op(index) == Op::Scalar) {
            return None;
        }
        let signed = |index| Some(types.scalar(body.ty(index))?.signed(body.bits(index)?) as u64);
        // Nearly always each index is within its own array, and then the layout is not needed.
        let source = body.row(gep).source_type();
        let step = |ty, &index| {
            let index = signed(index)?;
            types.member(ty, index).filter(|_| Some(index) < types.member_count(ty))
        };
        if body.bits(*indices.first()?) == Some(0) && indices[1..].iter().try_fold(source, step).is_some() {
            return None;
        }
        let layout = self.layout();
        let (mut ty, mut position) = (source, 1);
        let mut offset = signed(*indices.first()?)?.wrapping_mul(layout.size(source));
        for (at, &index) in (2..).zip(&indices[1..]) {
            let (index, outer) = (signed(index)?, ty);
            ty = types.member(outer, index)?;
            if let Type::Struct { .. } = types[outer] {
                offset = offset.wrapping_add(layout.field_offset(outer, index as usize));
            } else {
                (offset, position) = (offset.wrapping_add(index.wrapping_mul(layout.size(ty))), at);
            }
        }
        // The validator adds up the offset in 32 bits, and so does this.
        (offset.wrapping_add(layout.size(ty)) as u32 > layout.size(source) as u32).then_some(position)
    }
}
