//! Constants and global variables. All that a function says of them stands once, at its start.

use super::emit::{Emitter, Place};
use super::intrinsics::Intrinsic;
use super::refusals::refuse;
use super::signatures::handle_type;
use crate::analysis::pointee::is_aggregate;
use crate::error::Result;
use crate::ir::{GlobalId, Node, Op, Row, Table, Type, TypeId, Value};

impl Emitter<'_, '_> {
    /// What an instruction uses in place of `constant`.
    pub fn stand_in(&mut self, constant: Value) -> Result<Value> {
        if matches!(self.body.op(constant), Op::Scalar | Op::Metadata) {
            return Ok(constant);
        }
        self.stand_ins.grow(constant.0 as usize + 1, Value::NONE);
        if self.stand_ins[constant] == Value::NONE {
            self.stand_ins[constant] = self.introduce(constant)?;
        }
        Ok(self.stand_ins[constant])
    }

    fn introduce(&mut self, constant: Value) -> Result<Value> {
        let (ty, body) = (self.body.ty(constant), &*self.body);
        let is_aggregate = is_aggregate(&self.module.types, ty);
        let is_vector = matches!(self.module.types[ty], Type::Vector { len: 2.., .. });
        let is_plain = |&lane: &Value| body.op(lane) == Op::Scalar;
        let value = match body.op(constant) {
            Op::BlockAddress => return Err(refuse("the address of a block")),
            Op::Global => {
                let variable = body.as_global(constant).filter(|&global| self.module.globals[global].is_variable());
                self.variables.push(variable.ok_or_else(|| refuse("the address of a function"))?);
                return Ok(constant);
            }
            Op::Aggregate if !is_aggregate && body.operands(constant).iter().all(is_plain) => return Ok(constant),
            Op::Aggregate | Op::Zero if is_aggregate || is_vector => {
                let mut members = body.arena.collect(body.operands(constant).iter().copied());
                for member in &mut members {
                    // The back end would make it a specialization constant, which it cannot put in a composite.
                    if self.body.op(*member) == Op::Gep {
                        return Err(refuse("a constant struct or array that points into a variable"));
                    }
                    *member = self.stored(*member)?;
                }
                let handle = handle_type(&self.module.types, ty);
                let composite = self.call(Place::Prologue, Intrinsic::Composite, handle, &members);
                self.track(composite, constant)
            }
            Op::Undef | Op::Poison if is_aggregate => self.call(Place::Prologue, Intrinsic::Undef, TypeId::I32, &[]),
            Op::Zero if matches!(self.module.types[ty], Type::Target { .. }) => {
                // Selection has no way to make the constant itself.
                let nothing = self.body.constant(Row::new(Op::Poison, ty), &[]);
                self.track(nothing, constant)
            }
            _ => {
                for index in 0..body.operands(constant).len() {
                    self.stand_in(self.body.operand(constant, index))?;
                }
                constant
            }
        };
        self.assign_type(Place::Prologue, value, ty)?;
        Ok(value)
    }

    /// The stand-in of a member or an initializer. The back end takes a pointer there to point to bytes, and it has no
    /// cast that is a constant.
    fn stored(&mut self, constant: Value) -> Result<Value> {
        if self.module.types.space(self.body.ty(constant)).is_some() && self.pointee(constant) != TypeId::I8 {
            return Err(refuse("a constant that holds the address of anything but a byte"));
        }
        self.stand_in(constant)
    }

    /// Says that `value` is `constant`, so that the back end makes it once in the module.
    fn track(&mut self, value: Value, constant: Value) -> Value {
        let shared = self.module.constants.import(self.body, constant);
        let node = self.module.metadata.nodes.push(Node::Constant(shared));
        let arguments = [value, self.body.metadata(node)];
        self.call(Place::Prologue, Intrinsic::TrackConstant, self.body.ty(value), &arguments)
    }

    /// Initializes the variables that the function names, directly or through others, and notes that in `named_by`.
    /// The last function also takes those that none has named.
    pub fn emit_globals(&mut self, named_by: &mut Table<'_, GlobalId, GlobalId>, is_last: bool) -> Result<()> {
        self.initialize_variables(named_by, false)?;
        for id in self.module.globals.ids().take_while(|_| is_last) {
            let global = &self.module.globals[id];
            if global.is_variable() && named_by[id] == GlobalId::NONE && !global.name.starts_with(b"llvm.") {
                let address = self.body.global(id, global.pointer);
                self.stand_in(address)?;
                self.initialize_variables(named_by, true)?;
            }
        }
        Ok(())
    }

    fn initialize_variables(&mut self, named_by: &mut Table<'_, GlobalId, GlobalId>, are_unused: bool) -> Result<()> {
        let mut next = 0;
        while let Some(&id) = self.variables.get(next) {
            next += 1;
            if std::mem::replace(&mut named_by[id], self.body.function) == self.body.function {
                continue;
            }
            let global = self.module.globals[id];
            let address = self.body.global(id, global.pointer);
            match global.initializer().filter(|&initializer| !self.module.constants.is_undefined(initializer)) {
                Some(initializer) => {
                    let constant = self.body.import(&self.module.constants, initializer);
                    let value = self.stored(constant)?;
                    self.call(Place::Prologue, Intrinsic::InitGlobal, TypeId::VOID, &[address, value]);
                }
                None if are_unused && next == 1 => {
                    self.call(Place::Prologue, Intrinsic::UnrefGlobal, TypeId::VOID, &[address]);
                }
                None => {}
            }
        }
        self.variables.clear();
        Ok(())
    }
}
