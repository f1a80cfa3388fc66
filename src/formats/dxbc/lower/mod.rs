//! Turns instructions into IR in register form, one component at a time.

mod arithmetic;
mod check;
mod emit;
mod flow;
mod memory;
mod operands;
mod registers;
mod textures;
mod varyings;

use self::emit::Emitter;
use self::flow::Scope;
use self::registers::{Array, Registers};
use super::interface::Interface;
use super::metadata::{MAIN, PATCH_MAIN, new_module};
use super::opcode::{Action, Declaration, Domain};
use super::tokens::{Instruction, field};
use crate::arena::{Arena, List, Map};
use crate::dxil::{ShaderFlags, SignatureKind, Stage};
use crate::formats::container::{Container, tag, word};
use crate::ir::{Body, DxOp, GlobalId, Module, Value};
use crate::{Error, Result};

/// How many instructions inlining subroutines and unrolling phases may add.
const MAX_EXPANSION: usize = 1 << 17;

/// A value for each lane. Those that were not asked for are `NONE`; a double is in lane 0 or 2.
type Lanes = [Value; 4];
const NO_LANES: Lanes = [Value::NONE; 4];

/// What the functions of a shader share.
struct Common<'a> {
    /// The variable of each groupshared array, by id, once it is used.
    shared: List<'a, GlobalId>,
    /// The variable of the immediate constant buffer, once it is used.
    table: GlobalId,
    /// Whether the shader declares that it loads typed UAVs of more than one 32-bit component.
    loads_any_format: bool,
    /// Whether a status register holds the answer of `checkAccessFullyMapped`, rather than its argument.
    checks_status_early: bool,
    /// Whether a status was checked where DXIL cannot: away from the operation that gave it.
    has_distant_check: bool,
    steps_left: usize,
}

/// The conversion of one function.
struct Lowering<'m, 'a> {
    code: Emitter<'m, 'a>,
    interface: &'m mut Interface<'a>,
    common: &'m mut Common<'a>,
    registers: Registers<'a>,
    arrays: Map<'a, u32, Array>,
    /// For each class, the handle of each binding of one register, once it is used.
    handles: [List<'a, Value>; 4],
    scopes: List<'a, Scope>,
    /// The cases of the open switches, the innermost last.
    cases: List<'a, (Value, crate::ir::Block)>,
    /// Where the next instruction lies.
    position: usize,
    /// The signature that output registers belong to.
    outputs: SignatureKind,
    /// Which instance of a fork or join phase this is.
    instance: u32,
    /// Whether the flag of `continue`, and that of `return`, is set anywhere.
    uses_flag: [bool; 2],
}

/// The functions and variables of the shader. What the code uses is noted in `interface`.
pub fn lower<'a>(container: &Container<'_>, interface: &mut Interface<'a>, arena: &'a Arena) -> Result<Module<'a>> {
    const TYPED_UAV_LOAD_FORMATS: u32 = 11;
    let features = container.find(tag::FEATURES).and_then(|part| word(part.data, 0)).unwrap_or(0);
    let mut checks_status_early = false;
    loop {
        let mut common = Common {
            shared: arena.filled(GlobalId::NONE, interface.shared.len()),
            table: GlobalId::NONE,
            loads_any_format: field(features, TYPED_UAV_LOAD_FORMATS, 1) != 0,
            checks_status_early,
            has_distant_check: false,
            steps_left: interface.tokens.len() + MAX_EXPANSION,
        };
        let mut module = new_module(arena, interface.tokens.stage, true);
        let body = Lowering::new(&mut module, interface, &mut common, MAIN).entry_point()?;
        module.bodies.push(body);
        if interface.tokens.stage == Stage::Hull {
            let body = Lowering::new(&mut module, interface, &mut common, PATCH_MAIN).patch_constants()?;
            module.bodies.push(body);
        }
        if !common.has_distant_check {
            return Ok(module);
        }
        checks_status_early = true;
    }
}

impl<'m, 'a> Lowering<'m, 'a> {
    fn new(
        module: &'m mut Module<'a>,
        interface: &'m mut Interface<'a>,
        common: &'m mut Common<'a>,
        function: GlobalId,
    ) -> Self {
        let arena = module.arena;
        let may_refactor = !interface.flags.contains(ShaderFlags::DISABLE_MATH_REFACTORING);
        Self {
            code: Emitter::new(module, function, interface.tokens.len(), may_refactor),
            // The last register holds the flags of jumps.
            registers: Registers::new(arena, interface.temporaries + varyings::shadow_rows(interface) + 1),
            arrays: arena.map(),
            handles: interface.bindings.classes.each_ref().map(|class| arena.filled(Value::NONE, class.len())),
            scopes: arena.list(),
            cases: arena.list(),
            position: 0,
            outputs: if function == MAIN { SignatureKind::Output } else { SignatureKind::Patch },
            instance: 0,
            uses_flag: [false; 2],
            interface,
            common,
        }
    }

    fn entry_point(mut self) -> Result<Body<'a>> {
        match self.interface.main {
            Some(start) => self.run(start)?,
            None => self.pass_control_point_on(),
        }
        self.finish()
    }

    /// Each instance of a phase gets its own code, in which the indices of its outputs are constants.
    fn patch_constants(mut self) -> Result<Body<'a>> {
        for index in 0..self.interface.phases.len() {
            let phase = self.interface.phases[index];
            for instance in 0..phase.instances {
                self.instance = instance;
                self.run(phase.start)?;
            }
        }
        self.finish()
    }

    fn finish(mut self) -> Result<Body<'a>> {
        self.complete_outputs();
        self.code.finish(self.interface.tokens.stage)
    }

    /// Converts the code from `start` to its return, with the subroutines that it calls.
    fn run(&mut self, start: usize) -> Result<()> {
        let (tokens, arena) = (self.interface.tokens, self.code.arena);
        let mut instruction = Instruction::blank();
        self.enter_routine(start, None)?;
        while !self.scopes.is_empty() {
            let left = self.common.steps_left.checked_sub(1);
            self.common.steps_left = left.ok_or_else(|| {
                Error::unsupported("subroutines or phases that add more instructions than the limit of 131,072")
            })?;
            let position = self.position;
            let step = match tokens.at(position)? {
                None => self.end_routine(),
                Some(encoded) => {
                    self.position = encoded.next;
                    match encoded.opcode.action {
                        Action::Start(_) => self.end_routine(),
                        Action::Declare(Declaration::Array) => {
                            instruction.decode(encoded, arena).and_then(|()| self.declare_array(&instruction))
                        }
                        Action::Declare(_) => Ok(()),
                        _ => instruction.decode(encoded, arena).and_then(|()| self.step(&instruction)),
                    }
                }
            };
            step.map_err(|error| tokens.locate(position, error))?;
        }
        Ok(())
    }

    fn step(&mut self, it: &Instruction<'_>) -> Result<()> {
        check::check(it, self.interface)?;
        self.code.is_precise = it.precise_mask() != 0;
        match it.opcode.action {
            Action::Control(flow) => self.control(flow, it),
            _ if !self.code.is_reachable() => Ok(()),
            Action::Each(operation, domain) => self.each(it, operation, domain),
            Action::Compare(predicate, Domain::Double) => self.compare_doubles(it, predicate),
            Action::Compare(predicate, domain) => self.compare(it, predicate, domain),
            Action::Convert(conversion, from, to) => self.convert(it, conversion, from, to),
            Action::Pair(op) => self.pair(it, op),
            Action::Dot(op, length) => self.dot(it, op, length),
            Action::SinCos => self.sine_and_cosine(it),
            Action::Move => self.copy(it),
            Action::MoveIf | Action::SwapIf => self.select(it),
            Action::MoveDoubleIf => self.select_doubles(it),
            Action::Gather(op, has_offsets) => self.gather(it, op, has_offsets),
            Action::Sample(op) => self.sample(it, op),
            Action::LevelOfDetail => self.level_of_detail(it),
            Action::TextureSize => self.texture_size(it),
            Action::BufferSize => self.buffer_size(it),
            Action::SampleCount => self.sample_count(it),
            Action::SamplePosition => self.sample_position(it),
            Action::IsMapped => self.is_mapped(it),
            Action::Load(addressing) => self.load(it, addressing),
            Action::Store(addressing) => self.store(it, addressing),
            Action::Atomic(operation) => self.atomic(it, operation),
            Action::Counter(step) => self.count(it, step),
            Action::Barrier => self.barrier(it),
            Action::Interpolate(op) => self.interpolate(it, op),
            Action::Emit(op) => self.emit_vertex(it, op),
            Action::Discard => {
                let condition = self.condition(it)?;
                self.code.effect(DxOp::DISCARD, &[condition]);
                Ok(())
            }
            Action::Nothing | Action::Declare(_) | Action::Start(_) | Action::Lacking(_) => Ok(()),
        }
    }
}
