//! Loads, stores, atomics and barriers, on resources and on groupshared memory.

use std::io::Write as _;

use super::Lowering;
use super::operands::narrowed;
use super::textures::{require_fit, sources};
use crate::dxil::ResourceClass::{Srv, Uav};
use crate::dxil::{GROUPSHARED, ResourceShape, Stage};
use crate::formats::dxbc::opcode::Addressing;
use crate::formats::dxbc::resources::Binding;
use crate::formats::dxbc::tokens::{File, Instruction, Operand, Selection, lanes};
use crate::ir::{Access, Align, DxOp, GlobalId, Op, Ordering, RmwOp, Row, Type, TypeId, Value};
use crate::{Error, Result};

/// A word of groupshared memory.
#[derive(Clone, Copy)]
struct SharedWord {
    array: Value,
    index: Value,
    ty: TypeId,
}

impl Lowering<'_, '_> {
    /// The word that a byte offset names, or in a structured array an element and a byte offset.
    fn shared_word(&mut self, operand: &Operand<'_>, [first, second]: [Value; 2]) -> Result<SharedWord> {
        let shared = self.interface.shared.get(&operand.words[0]);
        let shared = *shared.ok_or_else(|| Error::damaged("a groupshared array is not declared"))?;
        require_fit(shared.stride.is_none() == self.code.is_undefined(second))?;
        // Structured arrays mostly hold floats, but atomics need integers.
        let ty = if shared.stride.is_some() && !self.interface.has_atomics { TypeId::F32 } else { TypeId::I32 };
        let (code, variable) = (&mut self.code, &mut self.common.shared[shared.id]);
        if *variable == GlobalId::NONE {
            let module = &mut *code.module;
            let array = module.types.intern(Type::Array { element: ty, len: shared.words.into() });
            let (mut name, content) = (module.arena.list(), module.constants.undef(array));
            let _ = write!(name, "TGSM{}", shared.id);
            *variable = module.add_variable(name.leak(), GROUPSHARED, content);
            module.globals[*variable].align = Align::of(4);
        }
        let index = match shared.stride {
            None => code.with_constant(Op::LShr, first, 2),
            Some(stride) => {
                let (start, word) =
                    (code.with_constant(Op::Mul, first, stride), code.with_constant(Op::LShr, second, 2));
                match code.bits(word) {
                    Some(word) => code.with_constant(Op::Add, start, word as u32),
                    None => code.binary(Op::Add, start, word),
                }
            }
        };
        Ok(SharedWord { array: code.address_of(*variable), index, ty })
    }

    /// The address of a raw or structured access, from the operands that hold it.
    fn buffer_address(&mut self, operands: &[Operand<'_>], addressing: Addressing) -> Result<[Value; 2]> {
        let first = self.read_one(&operands[0], TypeId::I32)?;
        let is_structured = addressing == Addressing::Structured;
        Ok([
            first,
            if is_structured { self.read_one(&operands[1], TypeId::I32)? } else { self.code.undef(TypeId::I32) },
        ])
    }

    pub(super) fn load(&mut self, it: &Instruction<'_>, addressing: Addressing) -> Result<()> {
        let sources = sources(it);
        let resource = &sources[1 + usize::from(addressing == Addressing::Structured)];
        if resource.file == File::Shared && addressing != Addressing::Typed && !it.opcode.has_status {
            let address = self.buffer_address(sources, addressing)?;
            let SharedWord { array, index, ty } = self.shared_word(resource, address)?;
            return self.write_picked(it, resource, |this, component| {
                let index = this.code.with_constant(Op::Add, index, component as u32);
                this.code.load(array, index, ty)
            });
        }
        let (handle, binding) = self.resource(resource, &[Srv, Uav])?;
        require_fit(binding.addressing() == addressing && !binding.is_cube())?;
        let (is_texture, names_sample) = (binding.shape.texture_axes().is_some(), sources.len() == 3);
        require_fit(addressing != Addressing::Typed || binding.shape.is_multisampled() == names_sample)?;
        require_fit(it.offsets == [0; 3] || is_texture && binding.class == Srv)?;
        let mut ty = TypeId::I32;
        if addressing == Addressing::Typed {
            ty = narrowed(binding.component.ty(), it.operands[0].precision);
            // A load of more components needs a hardware feature, which the original did not ask for.
            if binding.class == Uav && !self.common.loads_any_format {
                self.binding_mut(resource)?.width = 1;
            }
        }
        if is_texture {
            return self.load_texel(it, handle, &binding, ty);
        }
        let [first, second] = self.buffer_address(sources, addressing)?;
        self.fetch_texel(it, resource, (DxOp::BUFFER_LOAD, ty), &[handle, first, second])
    }

    fn load_texel(&mut self, it: &Instruction<'_>, handle: Value, binding: &Binding<'_>, ty: TypeId) -> Result<()> {
        const LEVEL_LANE: usize = 3;
        let (sources, unused) = (sources(it), self.code.undef(TypeId::I32));
        let [x, y, z, _] = self.read_first(&sources[0], binding.coordinates(), TypeId::I32)?;
        let (level, [u, v, w]) = match sources.get(2) {
            _ if binding.class == Uav => (unused, [unused; 3]),
            Some(sample) => (self.read_one(sample, TypeId::I32)?, self.offsets(it, binding)),
            None => (self.read(&sources[0], 1 << LEVEL_LANE, TypeId::I32)?[LEVEL_LANE], self.offsets(it, binding)),
        };
        self.fetch_texel(it, &sources[1], (DxOp::TEXTURE_LOAD, ty), &[handle, level, x, y, z, u, v, w])
    }

    pub(super) fn store(&mut self, it: &Instruction<'_>, addressing: Addressing) -> Result<()> {
        let [resource, address @ .., source] = it.operands() else {
            unreachable!("a store has three operands or more")
        };
        resource.check_destination()?;
        if resource.file == File::Shared && addressing != Addressing::Typed {
            let address = self.buffer_address(address, addressing)?;
            let SharedWord { array, index, ty } = self.shared_word(resource, address)?;
            let values = self.read(source, resource.mask, ty)?;
            for lane in lanes(resource.mask) {
                let index = self.code.with_constant(Op::Add, index, lane as u32);
                self.code.store(array, index, values[lane]);
            }
            return Ok(());
        }
        let (handle, binding) = self.resource(resource, &[Uav])?;
        require_fit(binding.addressing() == addressing)?;
        let (mask, ty) = match addressing {
            Addressing::Typed if resource.mask == 15 || resource.selection == Selection::Nothing => {
                (15, narrowed(binding.component.ty(), resource.precision))
            }
            Addressing::Typed => return Err(Error::unsupported("a store to only some components of a typed UAV")),
            _ if matches!(resource.mask, 1 | 3 | 7 | 15) => (resource.mask, TypeId::I32),
            _ => return Err(Error::damaged("a store to a buffer skips a component")),
        };
        let ([r, g, b, a], mask) = (self.read_first(source, mask.count_ones() as usize, ty)?, self.code.byte(mask));
        if binding.shape.texture_axes().is_some() {
            let [x, y, z, _] = self.read_first(&address[0], binding.coordinates(), TypeId::I32)?;
            self.code.effect(DxOp::TEXTURE_STORE, &[handle, x, y, z, r, g, b, a, mask]);
        } else {
            let [first, second] = self.buffer_address(address, addressing)?;
            self.code.effect(DxOp::BUFFER_STORE, &[handle, first, second, r, g, b, a, mask]);
        }
        Ok(())
    }

    /// `operation` is `None` for compare and exchange.
    pub(super) fn atomic(&mut self, it: &Instruction<'_>, operation: Option<RmwOp>) -> Result<()> {
        // DXIL's numbers for them.
        const OPERATIONS: [RmwOp; 9] = {
            use RmwOp as Op;
            [Op::ADD, Op::AND, Op::OR, Op::XOR, Op::MIN, Op::MAX, Op::UMIN, Op::UMAX, Op::XCHG]
        };
        let operands = it.operands();
        let (destination, rest) = operands.split_at(operands.len() - 3 - usize::from(operation.is_none()));
        let (resource, first) = (&rest[0], self.read_one(&rest[2], TypeId::I32)?);
        let last = if operation.is_none() { self.read_one(&rest[3], TypeId::I32)? } else { first };
        let old = if resource.file == File::Shared {
            let is_structured = self.interface.shared.get(&resource.words[0]).is_some_and(|it| it.stride.is_some());
            let [x, y, ..] = self.read_first(&rest[1], 1 + usize::from(is_structured), TypeId::I32)?;
            let word = self.shared_word(resource, [x, y])?;
            self.shared_atomic(word, operation, first, last)
        } else {
            let (handle, binding) = self.resource(resource, &[Uav])?;
            require_fit(binding.coordinates() <= 3)?;
            let [x, y, z, _] = self.read_first(&rest[1], binding.coordinates(), TypeId::I32)?;
            match OPERATIONS.iter().position(|&known| Some(known) == operation) {
                Some(number) => {
                    let number = self.code.int32(number as u32);
                    self.code.call(DxOp::ATOMIC_BIN_OP, TypeId::I32, &[handle, number, x, y, z, first])
                }
                None => self.code.call(DxOp::ATOMIC_COMPARE_EXCHANGE, TypeId::I32, &[handle, x, y, z, first, last]),
            }
        };
        destination.first().map_or(Ok(()), |destination| self.write(destination, [old; 4], false))
    }

    fn shared_atomic(&mut self, word: SharedWord, operation: Option<RmwOp>, first: Value, last: Value) -> Value {
        let code = &mut self.code;
        let Some(pointer) = code.element(word.array, word.index) else { return code.int32(0) };
        let access = Access { ordering: Ordering::SEQUENTIAL, ..Access::plain(Align(0)) };
        if let Some(operation) = operation {
            return code.emit(Row::new(Op::AtomicRmw, word.ty).with(Access { operation, ..access }), &[pointer, first]);
        }
        let pair =
            code.module.types.intern(Type::Struct { name: None, fields: &[TypeId::I32, TypeId::I1], is_packed: false });
        let row = Row::new(Op::CmpXchg, pair).with(Access { failure: Ordering::SEQUENTIAL, ..access });
        let outcome = code.emit(row, &[pointer, first, last]);
        code.member(outcome, 0)
    }

    /// Moves the counter of a UAV by `step`.
    pub(super) fn count(&mut self, it: &Instruction<'_>, step: i8) -> Result<()> {
        let (handle, binding) = self.resource(&it.operands[1], &[Uav])?;
        require_fit(binding.shape == ResourceShape::STRUCTURED_BUFFER)?;
        if binding.counter_step == -step {
            return Err(Error::unsupported("a counter that is both incremented and decremented"));
        }
        let binding = self.binding_mut(&it.operands[1])?;
        (binding.has_counter, binding.counter_step) = (true, step);
        let step = self.code.byte(step as u8);
        let count = self.code.call(DxOp::BUFFER_UPDATE_COUNTER, TypeId::VOID, &[handle, step]);
        self.result(it, [count; 4])
    }

    /// Where DXIL has no such barrier, the next stronger one stands for it.
    pub(super) fn barrier(&mut self, it: &Instruction<'_>) -> Result<()> {
        const WAITS: u32 = 1;
        const ALL_UAVS: u32 = 2;
        const GROUP_UAVS: u32 = 4;
        const SHARED: u32 = 8;
        let asked = [WAITS, SHARED, GROUP_UAVS, ALL_UAVS].into_iter().zip(0..);
        let mode = match asked.map(|(mode, bit)| mode * (it.controls(4) >> bit & 1)).sum::<u32>() {
            _ if self.interface.tokens.stage != Stage::Compute => ALL_UAVS,
            mode if mode & ALL_UAVS != 0 => mode & !GROUP_UAVS,
            mode @ (0 | WAITS) => mode | SHARED,
            mode => mode,
        };
        let mode = self.code.int32(mode);
        self.code.effect(DxOp::BARRIER, &[mode]);
        Ok(())
    }
}
