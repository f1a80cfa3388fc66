//! Sampling and gathering, and questions about resources.

use super::operands::narrowed;
use super::{Lowering, NO_LANES};
use crate::arena::List;
use crate::dxil::ResourceClass::{Sampler, Srv, Uav};
use crate::formats::dxbc::resources::Binding;
use crate::formats::dxbc::tokens::{File, Instruction, Operand, lanes};
use crate::ir::{DxOp, Op, Predicate, TypeId, Value};
use crate::{Error, Result};

/// The least and the greatest bias of a level of detail.
const BIAS_RANGE: (f32, f32) = (-16.0, 15.99);
/// The member of a result that says whether its tiles were mapped.
const STATUS: usize = 4;

/// The operands after the destination and the status.
pub fn sources<'i, 'a>(it: &'i Instruction<'a>) -> &'i [Operand<'a>] {
    &it.operands()[1 + usize::from(it.opcode.has_status)..]
}

/// Refuses an operation on a resource that DXIL does not allow it on.
pub fn require_fit(fits: bool) -> Result<()> {
    if fits { Ok(()) } else { Err(Error::unsupported("an operation on a resource or sampler of the wrong kind")) }
}

impl<'a> Lowering<'_, 'a> {
    /// The arguments that every use of a sampler starts with: the two handles. Also the texture's binding.
    fn sampled(&mut self, operands: &[Operand<'_>], compares: bool) -> Result<(List<'a, Value>, Binding<'a>)> {
        let ((texture, binding), (sampler, mode)) =
            (self.resource(&operands[0], &[Srv])?, self.resource(&operands[1], &[Sampler])?);
        let is_texture = binding.shape.texture_axes().is_some() && !binding.shape.is_multisampled();
        require_fit(is_texture && mode.compares == compares)?;
        let mut arguments = self.code.arena.list_for(16);
        arguments.extend_from_slice(&[texture, sampler]);
        Ok((arguments, binding))
    }

    /// The instruction's texel offsets on the axes that `binding` has, and `undef` for the others.
    pub(super) fn offsets(&mut self, it: &Instruction<'_>, binding: &Binding<'_>) -> [Value; 3] {
        let axes = binding.shape.texture_axes().map_or(0, |(_, offsets)| offsets);
        std::array::from_fn(|axis| match axis < axes {
            true => self.code.int32(it.offsets[axis] as u32),
            false => self.code.undef(TypeId::I32),
        })
    }

    /// Writes a result of four components, which the resource's swizzle picks from.
    pub(super) fn write_picked(
        &mut self,
        it: &Instruction<'_>,
        resource: &Operand<'_>,
        mut component: impl FnMut(&mut Self, usize) -> Value,
    ) -> Result<()> {
        let mut values = NO_LANES;
        for picked in lanes(it.operands[0].mask).map(|lane| usize::from(resource.swizzle[lane])) {
            if values[picked] == Value::NONE {
                values[picked] = component(self, picked);
            }
        }
        self.result(it, resource.swizzle.map(|picked| values[usize::from(picked)]))
    }

    /// Calls an operation that reads from `resource`, and writes its components and its status.
    pub(super) fn fetch_texel(
        &mut self,
        it: &Instruction<'_>,
        resource: &Operand<'_>,
        (op, ty): (DxOp, TypeId),
        arguments: &[Value],
    ) -> Result<()> {
        let texel = self.code.call(op, ty, arguments);
        self.write_picked(it, resource, |this, component| this.code.member(texel, component))?;
        if !it.opcode.has_status || it.operands[1].mask == 0 {
            return Ok(());
        }
        let mut status = self.code.member(texel, STATUS);
        if self.common.checks_status_early {
            let is_mapped = self.code.call(DxOp::CHECK_ACCESS_FULLY_MAPPED, TypeId::I32, &[status]);
            status = self.code.cast(Op::ZExt, is_mapped, TypeId::I32);
        }
        self.write(&it.operands[1], [status; 4], false)
    }

    pub(super) fn is_mapped(&mut self, it: &Instruction<'_>) -> Result<()> {
        let status = self.read_one(&it.operands[1], TypeId::I32)?;
        let is_mapped = if self.common.checks_status_early {
            self.code.compare_with(Predicate::NE, status, 0)
        } else {
            let is_direct = self.code.op(status) == Op::ExtractValue && self.code.path(status) == [STATUS as u32];
            self.common.has_distant_check |= !is_direct;
            self.code.call(DxOp::CHECK_ACCESS_FULLY_MAPPED, TypeId::I32, &[status])
        };
        let mask = self.mask_of(is_mapped, &it.operands[0]);
        self.result(it, [mask; 4])
    }

    pub(super) fn sample(&mut self, it: &Instruction<'_>, op: DxOp) -> Result<()> {
        let sources = sources(it);
        let compares = matches!(op, DxOp::SAMPLE_CMP | DxOp::SAMPLE_CMP_LEVEL_ZERO);
        let (mut arguments, binding) = self.sampled(&sources[1..], compares)?;
        let is_volume = binding.dimensions() == 3 && !binding.is_cube();
        require_fit(binding.component.ty().is_float() && !(compares && is_volume))?;
        arguments.extend_from_slice(&self.read_first(&sources[0], binding.coordinates(), TypeId::F32)?);
        arguments.extend_from_slice(&self.offsets(it, &binding));
        for (position, source) in sources[3..].iter().enumerate() {
            if op == DxOp::SAMPLE_GRAD && position < 2 {
                arguments.extend_from_slice(&self.read_first(source, binding.dimensions(), TypeId::F32)?[..3]);
                continue;
            }
            let mut value = self.read_one(source, TypeId::F32)?;
            if let (DxOp::SAMPLE_BIAS, 0, Some(bias)) = (op, position, self.code.as_float(value)) {
                value = self.code.float(TypeId::F32, bias.clamp(BIAS_RANGE.0, BIAS_RANGE.1));
            }
            arguments.push(value);
        }
        if !it.opcode.has_status && !matches!(op, DxOp::SAMPLE_LEVEL | DxOp::SAMPLE_CMP_LEVEL_ZERO) {
            let no_clamp = self.code.float(TypeId::F32, 0.0);
            arguments.push(no_clamp);
        }
        self.fetch_texel(it, &sources[1], (op, narrowed(TypeId::F32, it.operands[0].precision)), &arguments)
    }

    pub(super) fn gather(&mut self, it: &Instruction<'_>, op: DxOp, has_offsets: bool) -> Result<()> {
        let (coordinates, rest) = sources(it).split_at(1 + usize::from(has_offsets));
        let (mut arguments, binding) = self.sampled(rest, op == DxOp::TEXTURE_GATHER_CMP)?;
        require_fit(binding.is_cube() || binding.dimensions() == 2)?;
        arguments.extend_from_slice(&self.read_first(&coordinates[0], binding.coordinates(), TypeId::F32)?);
        match coordinates.get(1).filter(|_| !binding.is_cube()) {
            Some(offsets) => arguments.extend_from_slice(&self.read(offsets, 0b11, TypeId::I32)?[..2]),
            None => arguments.extend_from_slice(&self.offsets(it, &binding)[..2]),
        }
        arguments.push(self.code.int32(rest[1].swizzle[0].into()));
        if let Some(reference) = rest.get(2) {
            arguments.push(self.read_one(reference, TypeId::F32)?);
        }
        self.fetch_texel(it, &rest[0], (op, narrowed(binding.component.ty(), it.operands[0].precision)), &arguments)
    }

    pub(super) fn level_of_detail(&mut self, it: &Instruction<'_>) -> Result<()> {
        let (mut arguments, binding) = self.sampled(&it.operands[2..], false)?;
        arguments.extend_from_slice(&self.read_first(&it.operands[1], binding.dimensions(), TypeId::F32)?);
        self.write_picked(it, &it.operands[2], |this, component| {
            if component > 1 {
                return this.code.float(TypeId::F32, 0.0);
            }
            let is_clamped = arguments.len() - 1;
            arguments[is_clamped] = this.code.boolean(component == 0);
            this.code.call(DxOp::CALCULATE_LOD, TypeId::F32, &arguments)
        })
    }

    pub(super) fn texture_size(&mut self, it: &Instruction<'_>) -> Result<()> {
        const RECIPROCALS: u32 = 1;
        const INTEGERS: u32 = 2;
        let [_, level, resource, ..] = &it.operands;
        let (handle, binding) = self.resource(resource, &[Srv, Uav])?;
        require_fit(binding.shape.texture_axes().is_some())?;
        let level = self.read_one(level, TypeId::I32)?;
        let sizes = self.code.call(DxOp::GET_DIMENSIONS, TypeId::VOID, &[handle, level]);
        // A cube's faces are flat, and an array has one size more: its number of layers.
        let [axes, extents] = [binding.dimensions(), binding.coordinates()].map(|n| n - usize::from(binding.is_cube()));
        self.write_picked(it, resource, |this, component| {
            let code = &mut this.code;
            let size = match component {
                // DXIL gives the number of samples here, and DXBC that of levels.
                3 if binding.shape.is_multisampled() => code.int32(1),
                _ if component == 3 || component < extents => code.member(sizes, component),
                _ => code.int32(0),
            };
            if it.controls(2) == INTEGERS {
                return size;
            }
            let (size, one) = (code.cast(Op::UiToFp, size, TypeId::F32), code.float(TypeId::F32, 1.0));
            if it.controls(2) == RECIPROCALS && component < axes { code.binary(Op::FDiv, one, size) } else { size }
        })
    }

    pub(super) fn buffer_size(&mut self, it: &Instruction<'_>) -> Result<()> {
        let (handle, binding) = self.resource(&it.operands[1], &[Srv, Uav])?;
        require_fit(binding.shape.texture_axes().is_none())?;
        let no_level = self.code.undef(TypeId::I32);
        let sizes = self.code.call(DxOp::GET_DIMENSIONS, TypeId::VOID, &[handle, no_level]);
        let size = self.code.member(sizes, 0);
        self.result(it, [size; 4])
    }

    /// The handle of the multisampled texture that `operand` names, unless it names the render target.
    fn multisampled(&mut self, operand: &Operand<'_>) -> Result<Option<Value>> {
        if operand.file == File::Rasterizer {
            return Ok(None);
        }
        let (handle, binding) = self.resource(operand, &[Srv])?;
        require_fit(binding.shape.is_multisampled())?;
        Ok(Some(handle))
    }

    pub(super) fn sample_count(&mut self, it: &Instruction<'_>) -> Result<()> {
        let (handle, zero) = (self.multisampled(&it.operands[1])?, self.code.int32(0));
        let mut count = match handle {
            Some(handle) => {
                let sizes = self.code.call(DxOp::GET_DIMENSIONS, TypeId::VOID, &[handle, zero]);
                self.code.member(sizes, 3)
            }
            None => self.code.call(DxOp::RENDER_TARGET_GET_SAMPLE_COUNT, TypeId::VOID, &[]),
        };
        if it.controls(1) == 0 {
            count = self.code.cast(Op::UiToFp, count, TypeId::F32);
        }
        let ty = self.code.ty(count);
        let zero = self.code.scalar(ty, 0);
        self.write_picked(it, &it.operands[1], |_, component| if component == 0 { count } else { zero })
    }

    pub(super) fn sample_position(&mut self, it: &Instruction<'_>) -> Result<()> {
        let sample = self.read_one(&it.operands[2], TypeId::I32)?;
        let position = match self.multisampled(&it.operands[1])? {
            Some(handle) => self.code.call(DxOp::TEXTURE_2D_MS_GET_SAMPLE_POSITION, TypeId::VOID, &[handle, sample]),
            None => self.code.call(DxOp::RENDER_TARGET_GET_SAMPLE_POSITION, TypeId::VOID, &[sample]),
        };
        self.write_picked(it, &it.operands[1], |this, component| match component {
            0 | 1 => this.code.member(position, component),
            _ => this.code.float(TypeId::F32, 0.0),
        })
    }
}
