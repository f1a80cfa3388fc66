//! DXIL's operations, but for those that cross lanes. The table of operations says what kind each is, so only those
//! with a meaning of their own are named here.

use super::{Frame, Machine, Outcome, Site, Stop};
use crate::dxil::constant_buffers::Load;
use crate::dxil::{Properties, ResourceClass};
use crate::eval::cell::{Cell, Column, LANES, Object, Taint, mix, worst};
use crate::eval::trace::{Action, Aspect};
use crate::ir::{DxOp, Effect, Op, Scalar, TypeId};
use crate::semantics;

/// The low bits of a handle say that its resource never changes, and that its loads and stores convert.
const IS_READ_ONLY: u64 = 1;
const IS_TYPED: u64 = 2;
/// The bits of a handle that its properties take. The others say which resource it is.
const PROPERTY_BITS: u64 = 0xffff;

/// The bits that a handle has for `properties`.
pub(super) fn property_bits(properties: Option<Properties>) -> u64 {
    properties.map_or(0, |Properties { class, shape, size }| {
        let flag = |holds, bit| if holds { bit } else { 0 };
        let rest = mix(shape.0.into(), size.into()) << 2 & PROPERTY_BITS;
        rest | flag(class != ResourceClass::Uav, IS_READ_ONLY) | flag(shape.is_typed(), IS_TYPED)
    })
}

/// The handle of the resource that is known by `identity`.
pub(super) fn handle(identity: Cell, property_bits: u64) -> Cell {
    Cell { bits: identity.bits & !PROPERTY_BITS | property_bits, ..identity }
}

/// A number for the operation and, unless its bits are the same through every overload, for that too.
fn flavour(op: DxOp, overload: Scalar, handle: u64) -> u64 {
    let is_untyped = match op {
        DxOp::CBUFFER_LOAD | DxOp::CBUFFER_LOAD_LEGACY | DxOp::RAW_BUFFER_LOAD | DxOp::RAW_BUFFER_STORE => true,
        DxOp::RAW_BUFFER_VECTOR_LOAD | DxOp::RAW_BUFFER_VECTOR_STORE => true,
        DxOp::BUFFER_LOAD | DxOp::BUFFER_STORE => handle & IS_TYPED == 0,
        _ => false,
    };
    let is_float = !is_untyped && !matches!(overload, Scalar::Int(_));
    u64::from(op.code() << 8 | overload.bits() << 1 | u32::from(is_float))
}

fn reads_resource(op: DxOp) -> bool {
    op.info().letters().nth(1) == Some(b'H')
}

impl<'m> Machine<'m, '_> {
    pub(super) fn dx(&mut self, frame: &mut Frame<'m>, site: Site<'m>, overload: Scalar) -> Outcome {
        let op = site.row.dx_call().op;
        match op.effect() {
            _ if matches!(op, DxOp::TEMP_REG_LOAD | DxOp::TEMP_REG_STORE) => self.register(frame, site, overload),
            Effect::Gradient => self.gradient(frame, site, op, overload),
            Effect::Wave => self.wave(frame, site, op, overload),
            Effect::Pure | Effect::Resource | Effect::Reads => self.dx_reads(frame, site, op, overload),
            effect => {
                if effect == Effect::Sync {
                    self.barrier(site.lanes);
                }
                site.lanes.into_iter().try_for_each(|lane| self.dx_write(frame, site, lane, op, overload))?;
            }
        }
        Ok(())
    }

    fn register(&mut self, frame: &mut Frame<'m>, site: Site<'m>, ty: Scalar) {
        let number = frame.one(site.operands[0], site.lanes.first().unwrap_or(0)).bits;
        let unwritten = || Column::filled(Cell::junk(Taint::UNDEFINED, ty, number));
        let register = self.registers.entry((number, ty.bits() == 16)).or_insert_with(unwritten);
        match site.operands.get(1) {
            Some(&value) => register.take(&frame.of(value)[0], site.lanes),
            None => frame.of_mut(site.inst)[0].take(register, site.lanes),
        }
    }

    /// The element of a minimum-precision array that the first three operands name.
    fn indexed_register(&self, frame: &Frame<'m>, site: Site<'m>, lane: usize) -> Cell {
        let [pointer, index, component] = [0, 1, 2].map(|position| frame.one(site.operands[position], lane));
        let (body, shapes) = (frame.code.body, &self.program.shapes);
        let element = shapes.types.pointee(body.ty(site.operands[0])).unwrap_or(TypeId::F32);
        let offset = (4 * index.bits + component.bits) * shapes.layout.size(element);
        Cell { bits: pointer.offset(offset).bits & u64::from(u32::MAX), ..pointer.tainted(index.taint) }
    }

    fn dx_reads(&mut self, frame: &mut Frame<'m>, site: Site<'m>, op: DxOp, overload: Scalar) {
        let Site { inst, operands, lanes, .. } = site;
        let (threads, properties) = (&self.threads, || self.program.declared.behind(frame.code.body, inst));
        let operand = |index: usize, lane| frame.one(operands[index], lane);
        let axis = |lane| operand(0, lane).bits as usize % 3;
        let mut result = Column::default();
        let mut each = |cell: &dyn Fn(usize) -> Cell| lanes.into_iter().for_each(|lane| result.set(lane, cell(lane)));
        match op {
            DxOp::MIN_PREC_X_REG_LOAD => {
                for lane in lanes {
                    self.load_value(frame, inst, lane, self.indexed_register(frame, site, lane));
                }
                return;
            }
            DxOp::FDOT => each(&|lane| {
                let cells = frame.all(operands[0], lane).chain(frame.all(operands[1], lane));
                let args: Vec<u64> = cells.clone().map(|cell| cell.bits).collect();
                Cell::new(semantics::dx(op, overload, &args).unwrap_or_default()[0]).tainted(worst(cells))
            }),
            DxOp::THREAD_ID => each(&|lane| Cell::new(threads.global_id(lane, axis(lane)))),
            DxOp::GROUP_ID => each(&|lane| Cell::new(threads.group[axis(lane)])),
            DxOp::THREAD_ID_IN_GROUP => each(&|lane| Cell::new(threads.id_in_group(lane, axis(lane)))),
            DxOp::FLATTENED_THREAD_ID_IN_GROUP => each(&|lane| Cell::new(threads.flattened_id(lane))),
            DxOp::WAVE_GET_LANE_INDEX => each(&|lane| Cell::new(lane as u64)),
            DxOp::WAVE_GET_LANE_COUNT => each(&|_| Cell::new(threads.wave_size)),
            DxOp::IS_HELPER_LANE => each(&|lane| Cell::new(self.lanes[lane].is_helper.into())),
            DxOp::CREATE_HANDLE | DxOp::CREATE_HANDLE_FROM_BINDING | DxOp::CREATE_HANDLE_FROM_HEAP => {
                let (keys, flags) = (self.keys(frame, operands, op.code().into()), property_bits(properties()));
                each(&|lane| {
                    // Without metadata, the class in a `createHandle` still says whether the resource can change.
                    let is_read_only = op == DxOp::CREATE_HANDLE && operand(0, lane).bits != ResourceClass::Uav as u64;
                    handle(keys.get(lane), flags | u64::from(is_read_only))
                });
            }
            DxOp::CREATE_HANDLE_FOR_LIB => each(&|lane| operand(0, lane)),
            DxOp::ANNOTATE_HANDLE => {
                let flags = property_bits(properties());
                each(&|lane| handle(operand(0, lane), flags));
            }
            DxOp::GET_MESH_PAYLOAD | DxOp::GET_NODE_RECORD_PTR => {
                let keys = self.keys(frame, operands, op.code().into());
                let object = |lane: usize| Object::shared(mix(keys.bits[lane], 0), op == DxOp::GET_MESH_PAYLOAD);
                each(&|lane| Cell::start_of(object(lane)).tainted(keys.get(lane).taint));
            }
            _ => {
                let mut arithmetic = |lane| frame.elementwise(site, lane, |args| semantics::dx(op, overload, args));
                if reads_resource(op) || !lanes.into_iter().all(|lane| arithmetic(lane).is_some()) {
                    self.dx_input(frame, site, op, overload);
                }
                return;
            }
        }
        frame.of_mut(inst).iter_mut().take(1).for_each(|column| column.take(&result, lanes));
    }

    fn stored_patch_constant(&self, frame: &Frame<'m>, site: Site<'m>, lane: usize) -> Option<&Cell> {
        let place = [0, 1, 2, 3].map(|index| site.operands.get(index).map_or(0, |&it| frame.one(it, lane).bits as u32));
        self.lanes[lane].outputs.get(&(DxOp::STORE_PATCH_CONSTANT, place))
    }

    /// What each lane reads is known by: the operands, and whatever else the result may depend on.
    pub(super) fn input_keys(&self, frame: &Frame<'m>, site: Site<'m>, op: DxOp, overload: Scalar) -> Column {
        let operands = if op == DxOp::RAW_BUFFER_LOAD { &site.operands[..3] } else { site.operands };
        let (mut keys, mut rest) = (self.keys(frame, operands, 0), Column::default());
        let (effect, is_same_for_all) = (op.effect(), reads_resource(op));
        let handles = operands.first().and_then(|&handle| frame.of(handle).first()).map_or([0; LANES], |it| it.bits);
        let flavours = [0, IS_TYPED].map(|handle| flavour(op, overload, handle));
        for (lane, handle) in handles.into_iter().enumerate() {
            let is_changing = match effect {
                Effect::Resource => handle & IS_READ_ONLY == 0,
                _ => effect == Effect::Reads && op != DxOp::LOAD_PATCH_CONSTANT,
            };
            let moment = if is_changing { self.lanes[lane].writes } else { 0 };
            let reader = moment * LANES as u64 + if is_same_for_all { 0 } else { lane as u64 };
            rest.bits[lane] = reader << 24 | flavours[usize::from(handle & IS_TYPED != 0)];
        }
        keys.absorb(&rest);
        keys
    }

    fn dx_input(&mut self, frame: &mut Frame<'m>, site: Site<'m>, op: DxOp, overload: Scalar) {
        self.draw(frame, site.inst, site.lanes, &self.input_keys(frame, site, op, overload));
        if op == DxOp::RAW_BUFFER_LOAD {
            for lane in site.lanes {
                let mask = frame.one(site.operands[3], lane).bits;
                let members = (0..4).zip(frame.of_mut(site.inst)).filter(|(member, _)| mask >> member & 1 == 0);
                members.for_each(|(member, column)| column.set(lane, Cell::junk(Taint::UNDEFINED, overload, member)));
            }
        } else if op == DxOp::LOAD_PATCH_CONSTANT {
            for lane in site.lanes {
                frame.set(site.inst, lane, self.stored_patch_constant(frame, site, lane).copied());
            }
        } else if !self.inputs.given.is_empty() {
            self.apply_given(frame, site);
        }
    }

    /// If `site` loads from a constant buffer, puts the bits that are given over those that were drawn.
    fn apply_given(&self, frame: &mut Frame<'m>, site: Site<'m>) -> Option<()> {
        let load = Load::of(self.program.module, &self.program.declared, frame.code.body, site.inst)?;
        let (stored, loaded) = (load.stored_ty.scalar()?, load.ty.scalar()?);
        let narrowing = if load.ty.is_float() { Op::FpTrunc } else { Op::Trunc };
        for lane in site.lanes {
            let buffer = load.origin.buffer(|index| Some(frame.one(index, lane).bits))?;
            let address = frame.one(load.address, lane).bits as u32;
            for (member, column) in (0..).zip(frame.of_mut(site.inst)) {
                let (known, drawn) =
                    (self.inputs.given.read(buffer, load.start(address, member), load.width()), column.get(lane));
                let bits = match stored == loaded {
                    true => drawn.bits & !known.mask | known.bits,
                    false if known.is_whole => semantics::cast(narrowing, stored, loaded, known.bits)?,
                    false => drawn.bits,
                };
                column.set(lane, Cell { bits, ..drawn });
            }
        }
        Some(())
    }

    fn dx_write(&mut self, frame: &mut Frame<'m>, site: Site<'m>, lane: usize, op: DxOp, overload: Scalar) -> Outcome {
        let operand = |index: usize| frame.one(site.operands[index], lane);
        match op {
            DxOp::MIN_PREC_X_REG_STORE => {
                return self.store_value(frame, site.operands[3], lane, self.indexed_register(frame, site, lane));
            }
            DxOp::STORE_OUTPUT
            | DxOp::STORE_PATCH_CONSTANT
            | DxOp::STORE_VERTEX_OUTPUT
            | DxOp::STORE_PRIMITIVE_OUTPUT => {
                let mut place = [0; 4];
                for (part, index) in place.iter_mut().zip((0..site.operands.len()).filter(|&index| index != 3)) {
                    *part = self.decisive(operand(index), Stop::UndefinedAddress)? as u32;
                }
                self.lanes[lane].outputs.insert((op, place), operand(3));
                return Ok(());
            }
            DxOp::DISCARD => {
                if self.decisive(operand(0), Stop::UndefinedBranch)? != 0 {
                    self.observe(lane, Action::Dx(op), Aspect::Manner, Cell::new(0));
                    self.lanes[lane].is_helper = true;
                }
                return Ok(());
            }
            DxOp::EMIT_INDICES => {
                self.observe_site(frame, site, lane, Action::Dx(op), 0);
                return Ok(());
            }
            DxOp::EMIT_STREAM | DxOp::EMIT_THEN_CUT_STREAM => self.flush_outputs(lane),
            _ if op.effect() == Effect::Exit => self.exited.0 |= 1 << lane,
            _ => {}
        }
        let expected = (op == DxOp::ATOMIC_COMPARE_EXCHANGE).then(|| operand(4));
        let together = if op.effect().is_convergent() { site.lanes.0 } else { 0 };
        let handle = site.operands.first().map_or(0, |_| operand(0).bits);
        let manner = flavour(op, overload, handle) << 8 | u64::from(together);
        if self.is_given_shared(frame, site, lane) {
            self.release(lane);
        }
        self.opaque_effect(frame, site, lane, Action::Dx(op), manner)?;
        if self.wins_race(lane) {
            frame.set(site.inst, lane, expected);
        }
        Ok(())
    }

    /// Records the outputs of `lane`, which are undefined from then on.
    pub(super) fn flush_outputs(&mut self, lane: usize) {
        for ((op, place), cell) in std::mem::take(&mut self.lanes[lane].outputs) {
            self.observe(lane, Action::Output(op, place), Aspect::Value, cell);
        }
    }
}
