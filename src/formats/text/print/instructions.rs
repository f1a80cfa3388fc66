//! Blocks and instructions.

use super::Printer;
use super::constants::Scope;
use super::names::Label;
use crate::error::Result;
use crate::formats::text::words::{self, word_of};
use crate::ir::{Align, AttributeList, Block, Body, DxInfo, Op, Ordering, RmwOp, Row, TailCall, Type, TypeId, Value};

impl<'a> Printer<'_, 'a> {
    pub(super) fn body(&mut self, body: &Body<'a>) -> Result<()> {
        self.out.text(" {");
        for block in body.blocks() {
            match self.locals.blocks[block] {
                Label::Number(_) if block == Block::ENTRY => self.out.text("\n"),
                Label::Number(number) if self.version == 0 => self.out.text("\n; <label>:").number(number).text("\n"),
                label => self.out.label("\n", label).text(":\n"),
            };
            for &inst in body.insts(block) {
                self.instruction(body, inst);
                self.check()?;
            }
        }
        self.out.text("}");
        Ok(())
    }

    #[inline]
    fn instruction(&mut self, body: &Body<'a>, inst: Value) {
        let (scope, row) = (Scope { values: body, body: Some(body) }, body.row(inst));
        self.out.text("  ");
        if row.ty != TypeId::VOID {
            self.out.label("%", self.locals.values[inst]).text(" = ");
        }
        match row.op {
            op if op.is_expression() => self.expression(scope, inst),
            op if op.is_terminator() => self.terminator(scope, body, inst),
            Op::Dx => self.dx_call(scope, inst),
            Op::Call => self.call(scope, inst),
            Op::Phi => self.phi(scope, body, inst),
            Op::Alloca => self.alloca(scope, inst),
            Op::DebugRecord => return self.debug_record(scope, row.detail.0, body.operands(inst)),
            _ => self.access(scope, inst),
        }
        if let Some(notes) = body.notes(inst) {
            if let Some(location) = &notes.location {
                self.location(location);
            }
            if notes.attachments.iter().any(|attachment| self.module.metadata.kinds[attachment.kind] == b"dbg") {
                self.cannot_spell("a location that is a plain attachment");
            }
            self.attachments(notes.attachments, ", ");
        }
        if let Some(op) = body.dx_op(inst) {
            self.operation_comment(op.info());
        }
        self.out.text("\n");
    }

    fn debug_record(&mut self, scope: Scope<'_, 'a>, code: u64, operands: &[Value]) {
        if !words::fits_debug_record(code, &self.module.metadata, scope.values, operands) {
            self.cannot_spell("a debug record with the wrong operands");
        }
        self.out.text("  #").text(word_of(words::DEBUG_RECORDS, code).unwrap_or("dbg_value")).text("(");
        self.list(operands, |printer, &operand| printer.value(scope, operand));
        self.out.text(")\n");
    }

    /// Names a DXIL operation that shares its function with others, as `sin` shares `dx.op.unary`.
    fn operation_comment(&mut self, info: &DxInfo) {
        let letters = info.name.bytes().filter(|&byte| byte != b'_');
        if !letters.eq(info.class.bytes().map(|byte| byte.to_ascii_uppercase())) {
            self.scratch.clear();
            self.scratch.extend(info.name.bytes().map(|byte| byte.to_ascii_lowercase()));
            self.out.text("  ; ").bytes(&self.scratch);
        }
    }

    fn dx_call(&mut self, scope: Scope<'_, 'a>, inst: Value) {
        let call = scope.values.row(inst).dx_call();
        self.out.text("call");
        self.slot_attributes(call.attributes, 0);
        self.out.text(" ");
        self.ty(scope.values.ty(inst));
        self.out.label(" @", self.global_labels[call.declaration]).text("(i32");
        self.slot_attributes(call.attributes, 1);
        let arguments = scope.values.operands(inst);
        self.out.text(" ").number(call.op.code()).when(!arguments.is_empty(), ", ");
        self.arguments(scope, arguments, call.attributes, 2);
        self.out.text(")");
        self.function_attributes(call.attributes);
    }

    fn call(&mut self, scope: Scope<'_, 'a>, inst: Value) {
        let (values, call) = (scope.values, scope.values.row(inst).call());
        let arguments = values.call_arguments(inst);
        let callee = values.operand(inst, arguments.len());
        let marker = words::TAIL_MARKERS[call.tail as usize];
        self.out.text(marker).when(!marker.is_empty(), " ").text("call");
        self.flags(Op::Call, values.flags(inst));
        self.convention(call.convention);
        self.slot_attributes(call.attributes, 0);
        self.address_space(" ", self.module.types.space(values.ty(callee)).unwrap_or(0), self.program_space);
        self.out.text(" ");
        let module = self.module;
        let is_variadic = |ty| matches!(module.types[ty], Type::Function { is_variadic: true, .. });
        self.ty(if is_variadic(call.signature) { call.signature } else { values.ty(inst) });
        self.out.text(" ");
        self.value(scope, callee);
        self.out.text("(");
        self.arguments(scope, arguments, call.attributes, 1);
        if call.tail == TailCall::Must && scope.body.is_some_and(|body| is_variadic(module.globals[body.function].ty)) {
            self.out.when(!arguments.is_empty(), ", ").text("...");
        }
        self.out.text(")");
        self.function_attributes(call.attributes);
    }

    /// The arguments of a call, from that in `first_slot` on.
    #[inline]
    fn arguments(&mut self, scope: Scope<'_, 'a>, arguments: &[Value], attributes: AttributeList, first_slot: u32) {
        self.list(arguments.iter().zip(first_slot..), |printer, (&argument, slot)| {
            let ty = scope.values.ty(argument);
            if ty == TypeId::METADATA && !printer.module.attributes.of_slot(attributes, slot).is_empty() {
                printer.cannot_spell("an attribute on a metadata argument");
            }
            printer.ty(ty);
            printer.slot_attributes(attributes, slot);
            printer.out.text(" ");
            printer.value(scope, argument);
        });
    }

    fn phi(&mut self, scope: Scope<'_, 'a>, body: &Body<'a>, inst: Value) {
        self.out.text("phi");
        self.flags(Op::Phi, body.flags(inst));
        self.out.text(" ");
        self.ty(body.ty(inst));
        self.out.text(" ");
        self.list(body.incoming(inst), |printer, (block, value)| {
            printer.out.text("[ ");
            printer.value(scope, value);
            printer.out.label(", %", printer.locals.blocks[block]).text(" ]");
        });
    }

    fn alloca(&mut self, scope: Scope<'_, 'a>, inst: Value) {
        let values = scope.values;
        let (allocation, count) = (values.row(inst).allocation(), values.operand(inst, 0));
        self.out.text("alloca ");
        self.ty(allocation.ty);
        if values.bits(count) != Some(1) || values.ty(count) != TypeId::I32 {
            self.out.text(", ");
            self.typed_value(scope, count);
        }
        self.alignment(", ", allocation.align);
        let space = self.module.types.space(values.ty(inst)).unwrap_or(0);
        self.only_modern(space != 0, "a stack slot with an address space");
        self.address_space(", ", space, 0);
    }

    /// `align 4` after `before`, if there is an alignment.
    pub(super) fn alignment(&mut self, before: &str, align: Align) {
        if let Some(bytes) = align.bytes() {
            self.only_modern(bytes > words::MAX_DXIL_ALIGN, "a huge alignment");
            self.out.text(before).text("align ").number(bytes);
        }
    }

    /// A load, store, fence or atomic instruction.
    fn access(&mut self, scope: Scope<'_, 'a>, inst: Value) {
        let (row @ Row { op, ty, flags, .. }, operands) = (scope.values.row(inst), scope.values.operands(inst));
        let access = row.access();
        let (is_atomic, may_be_plain) = (access.ordering != Ordering::NOT_ATOMIC, matches!(op, Op::Load | Op::Store));
        self.out.text(op.name()).when(is_atomic && may_be_plain, " atomic");
        self.flags(op, flags);
        self.out.when(op != Op::Fence, " ");
        if op == Op::Load {
            self.ty(ty);
            self.out.text(", ");
        } else if op == Op::AtomicRmw {
            self.only_modern(access.operation >= RmwOp::FADD, "a newer atomic operation");
            self.out.text(access.operation.name()).text(" ");
        }
        match *operands {
            [pointer, value] if op == Op::Store => self.typed_values(scope, &[value, pointer]),
            _ => self.typed_values(scope, operands),
        }
        if is_atomic {
            match self.module.sync_scopes.get(usize::from(access.scope)) {
                Some([]) => {}
                Some(_) if self.version == 0 => _ = self.out.text(" singlethread"),
                Some(name) => _ = self.out.text(" syncscope(").string(name).text(")"),
                None => self.cannot_spell("a synchronization scope without a name"),
            }
            self.out.text(" ").text(access.ordering.name());
        }
        if op == Op::CmpXchg {
            self.out.text(" ").text(access.failure.name());
        }
        if may_be_plain || self.version != 0 {
            self.alignment(", ", access.align);
        }
    }

    fn target(&mut self, block: &Block) {
        self.out.label("label %", self.locals.blocks[*block]);
    }

    fn terminator(&mut self, scope: Scope<'_, 'a>, body: &Body<'a>, inst: Value) {
        let (op, operands, targets) = (body.op(inst), body.operands(inst), body.targets(inst));
        self.out.text(op.name()).when(op != Op::Unreachable, " ").when(op == Op::Ret && operands.is_empty(), "void");
        if let Some(&first) = operands.first() {
            self.typed_value(scope, first);
            self.out.when(op != Op::Ret, ", ");
        }
        if op != Op::Switch {
            self.out.when(op == Op::IndirectBr, "[");
            self.list(targets, Self::target);
            self.out.when(op == Op::IndirectBr, "]");
            return;
        }
        self.target(&targets[0]);
        self.out.text(" [\n");
        for (&case, target) in operands[1..].iter().zip(&targets[1..]) {
            if self.out.is_full() {
                return;
            }
            self.out.text("    ");
            self.typed_value(scope, case);
            self.out.text(", ");
            self.target(target);
            self.out.text("\n");
        }
        self.out.text("  ]");
    }
}
