//! DXIL's operations, but for those that cross lanes. The table of operations says what kind each is, so only those
//! with a meaning of their own are named here.

use super::{Frame, Machine, Outcome, Site, Stop};
use crate::dxil::{Properties, ResourceClass};
use crate::eval::cell::{Cell, LANES, Object, Taint, mix, worst};
use crate::eval::trace::{Action, Aspect};
use crate::ir::{DxOp, Effect, Op, Scalar, TypeId, Value};
use crate::semantics;

/// The low bits of a handle say that its resource never changes, and that its loads and stores convert.
const IS_READ_ONLY: u64 = 1;
const IS_TYPED: u64 = 2;
/// The bits of a handle that its properties take. The others say which resource it is.
const PROPERTY_BITS: u64 = 0xffff;

/// The handle of the resource that is known by `identity`.
pub(super) fn handle(identity: Cell, properties: Option<Properties>) -> Cell {
    let flags = properties.map_or(0, |Properties { class, shape, size }| {
        let flag = |holds, bit| if holds { bit } else { 0 };
        let rest = mix(shape.0.into(), size.into()) << 2 & PROPERTY_BITS;
        rest | flag(class != ResourceClass::Uav, IS_READ_ONLY) | flag(shape.is_typed(), IS_TYPED)
    });
    Cell { bits: identity.bits & !PROPERTY_BITS | flags, ..identity }
}

impl<'m> Machine<'m, '_> {
    pub(super) fn dx(&mut self, frame: &mut Frame<'m>, site: Site<'m>) -> Outcome {
        let (body, op) = (frame.function.body, site.row.detail.dx().op);
        let types = std::iter::once(site.inst).chain(site.operands.iter().copied()).map(|value| body.ty(value));
        let overload = self.scalar(op.info().overload(&self.program.module.types, types));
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
        let unwritten = || [Cell::junk(Taint::Undefined, ty, number); LANES];
        let register = self.registers.entry((number, ty.bits() == 16)).or_insert_with(unwritten);
        for lane in site.lanes {
            match site.operands.get(1) {
                Some(&value) => register[lane] = frame.one(value, lane),
                None => frame.set(site.inst, lane, [register[lane]]),
            }
        }
    }

    /// A hash of `operands`. A literal `undef` is a slot that is not used, and taints nothing.
    pub(super) fn key(&self, frame: &Frame<'m>, operands: &[Value], lane: usize, salt: u64) -> Cell {
        operands.iter().fold(Cell::new(salt), |key, &operand| match frame.function.body.op(operand) {
            Op::Undef if self.program.module.is_dxil() => key.mixed(Cell::new(u64::MAX)),
            _ => frame.all(operand, lane).iter().fold(key, |key, &cell| key.mixed(cell)),
        })
    }

    /// A number for the operation and, unless its bits are the same through every overload, for that too.
    fn flavour(&self, frame: &Frame<'m>, site: Site<'m>, lane: usize, op: DxOp, overload: Scalar) -> u64 {
        let is_untyped = match op {
            DxOp::CBUFFER_LOAD | DxOp::CBUFFER_LOAD_LEGACY | DxOp::RAW_BUFFER_LOAD | DxOp::RAW_BUFFER_STORE => true,
            DxOp::RAW_BUFFER_VECTOR_LOAD | DxOp::RAW_BUFFER_VECTOR_STORE => true,
            DxOp::BUFFER_LOAD | DxOp::BUFFER_STORE => frame.one(site.operands[0], lane).bits & IS_TYPED == 0,
            _ => false,
        };
        let is_float = !is_untyped && !matches!(overload, Scalar::Int(_));
        u64::from(op.code() << 8 | overload.bits() << 1 | u32::from(is_float))
    }

    /// The element of a minimum-precision array that the first three operands name.
    fn indexed_register(&self, frame: &Frame<'m>, site: Site<'m>, lane: usize) -> Cell {
        let [pointer, index, component] = [0, 1, 2].map(|position| frame.one(site.operands[position], lane));
        let (body, shapes) = (frame.function.body, &self.program.shapes);
        let element = shapes.types.pointee(body.ty(site.operands[0])).unwrap_or(TypeId::F32);
        let offset = (4 * index.bits + component.bits) * shapes.layout.size(element);
        Cell { bits: pointer.offset(offset).bits & u64::from(u32::MAX), ..pointer.tainted(index.taint) }
    }

    fn dx_reads(&mut self, frame: &mut Frame<'m>, site: Site<'m>, op: DxOp, overload: Scalar) {
        let mut arithmetic = |lane| self.elementwise(frame, site, lane, |args| semantics::dx(op, overload, args));
        if op != DxOp::FDOT && site.lanes.into_iter().all(|lane| arithmetic(lane).is_some()) {
            return;
        }
        // Handles and constants are mostly the same in every lane, and need be worked out only once.
        let is_shared = op.effect() == Effect::Pure && op.info().letters().take(2).any(|letter| letter == b'H');
        let Some(first) = site.lanes.first() else { return };
        for lane in site.lanes {
            if is_shared && lane != first && site.operands.iter().all(|&it| frame.all(it, lane) == frame.all(it, first))
            {
                let cells = &frame.function.cells;
                frame.cells.copy_within(cells.span(site.inst, first), cells.span(site.inst, lane).start);
            } else {
                self.dx_read(frame, site, lane, op, overload);
            }
        }
    }

    fn dx_read(&mut self, frame: &mut Frame<'m>, site: Site<'m>, lane: usize, op: DxOp, overload: Scalar) {
        let Site { inst, operands, .. } = site;
        let operand = |index: usize| frame.one(operands[index], lane);
        let (threads, axis) = (&self.threads, || operand(0).bits as usize % 3);
        let properties = || self.program.declared.behind(frame.function.body, inst);
        let cell = match op {
            DxOp::MIN_PREC_X_REG_LOAD => {
                let pointer = self.indexed_register(frame, site, lane);
                return self.load_value(frame, inst, lane, pointer);
            }
            DxOp::FDOT => {
                let cells = [frame.all(operands[0], lane), frame.all(operands[1], lane)].concat();
                let args: Vec<u64> = cells.iter().map(|cell| cell.bits).collect();
                Cell::new(semantics::dx(op, overload, &args).unwrap_or_default()[0]).tainted(worst(&cells))
            }
            DxOp::THREAD_ID => Cell::new(threads.global_id(lane, axis())),
            DxOp::GROUP_ID => Cell::new(threads.group[axis()]),
            DxOp::THREAD_ID_IN_GROUP => Cell::new(threads.id_in_group(lane, axis())),
            DxOp::FLATTENED_THREAD_ID_IN_GROUP => Cell::new(threads.flattened_id(lane)),
            DxOp::WAVE_GET_LANE_INDEX => Cell::new(lane as u64),
            DxOp::WAVE_GET_LANE_COUNT => Cell::new(threads.wave_size),
            DxOp::IS_HELPER_LANE => Cell::new(self.lanes[lane].is_helper.into()),
            DxOp::CREATE_HANDLE | DxOp::CREATE_HANDLE_FROM_BINDING | DxOp::CREATE_HANDLE_FROM_HEAP => {
                // Without metadata, the class in a `createHandle` still says whether the resource can change.
                let is_read_only = op == DxOp::CREATE_HANDLE && operand(0).bits != ResourceClass::Uav as u64;
                let made = handle(self.key(frame, operands, lane, op.code().into()), properties());
                Cell { bits: made.bits | u64::from(is_read_only), ..made }
            }
            DxOp::CREATE_HANDLE_FOR_LIB => operand(0),
            DxOp::ANNOTATE_HANDLE => handle(operand(0), properties()),
            DxOp::GET_MESH_PAYLOAD | DxOp::GET_NODE_RECORD_PTR => {
                let key = self.key(frame, operands, lane, op.code().into());
                Cell::start_of(Object::shared(key.bits, op == DxOp::GET_MESH_PAYLOAD)).tainted(key.taint)
            }
            DxOp::LOAD_PATCH_CONSTANT if let Some(&stored) = self.stored_patch_constant(frame, site, lane) => stored,
            _ => return self.dx_input(frame, site, lane, op, overload),
        };
        frame.set(inst, lane, [cell]);
    }

    fn stored_patch_constant(&self, frame: &Frame<'m>, site: Site<'m>, lane: usize) -> Option<&Cell> {
        let place = [0, 1, 2, 3].map(|index| site.operands.get(index).map_or(0, |&it| frame.one(it, lane).bits as u32));
        self.lanes[lane].outputs.get(&(DxOp::STORE_PATCH_CONSTANT, place))
    }

    /// What `lane` reads is known by: the operands, and whatever else the result may depend on.
    pub(super) fn input_key(&self, frame: &Frame<'m>, site: Site<'m>, lane: usize, op: DxOp, overload: Scalar) -> Cell {
        let operands = if op == DxOp::RAW_BUFFER_LOAD { &site.operands[..3] } else { site.operands };
        let key = self.key(frame, operands, lane, self.flavour(frame, site, lane, op, overload));
        let reads_resource = op.info().letters().nth(1) == Some(b'H');
        let is_changing = match op.effect() {
            Effect::Resource => frame.one(operands[0], lane).bits & IS_READ_ONLY == 0,
            effect => effect == Effect::Reads && op != DxOp::LOAD_PATCH_CONSTANT,
        };
        let moment = if is_changing { self.lanes[lane].writes } else { 0 };
        key.mixed(Cell::new(mix(moment, if reads_resource { 0 } else { lane as u64 })))
    }

    fn dx_input(&mut self, frame: &mut Frame<'m>, site: Site<'m>, lane: usize, op: DxOp, overload: Scalar) {
        self.draw(frame, site.inst, lane, self.input_key(frame, site, lane, op, overload));
        if op == DxOp::RAW_BUFFER_LOAD {
            let mask = frame.one(site.operands[3], lane).bits;
            let members = frame.function.cells.span(site.inst, lane).take(4).enumerate();
            for (member, at) in members.filter(|(member, _)| mask >> member & 1 == 0) {
                frame.cells[at] = Cell::junk(Taint::Undefined, overload, member as u64);
            }
        }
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
            _ => self.lanes[lane].has_exited = op.effect() == Effect::Exit,
        }
        let expected = (op == DxOp::ATOMIC_COMPARE_EXCHANGE).then(|| operand(4));
        let together = if op.effect().is_convergent() { site.lanes.0 } else { 0 };
        let manner = self.flavour(frame, site, lane, op, overload) << 8 | u64::from(together);
        if self.opaque_effect(frame, site, lane, Action::Dx(op), manner)? {
            self.release(lane);
        }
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
