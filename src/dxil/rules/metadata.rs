//! The rules for named and attached metadata.

use super::{Checker, Rule};
use crate::dxil::record::Record;
use crate::dxil::{ShaderFlags, Stage};
use crate::ir::{Attachment, Op, TypeId, Value};

const BRANCH: u32 = 1;
const FLATTEN: u32 = 2;
const FORCE_CASE: u32 = 5;

/// Whether a module may have named metadata called `name`. Outside a container it may also have what DXC's assembler
/// moves to other parts.
pub(super) fn is_known_name(name: &[u8], is_in_container: bool) -> bool {
    match name {
        b"dx.version" | b"dx.valver" | b"dx.shaderModel" | b"dx.entryPoints" | b"dx.resources" => true,
        b"dx.typeAnnotations" | b"dx.viewIdState" | b"dx.dxrPayloadAnnotations" | b"dx.targetTypes" => true,
        b"llvm.ident" | b"llvm.module.flags" => true,
        b"dx.subobjects" | b"dx.rootSignature" | b"llvm.dbg.cu" => !is_in_container,
        _ => !is_in_container && name.starts_with(b"dx.source."),
    }
}

impl Checker<'_, '_> {
    pub(super) fn check_attachments(&mut self) {
        let body = self.body;
        for (inst, notes) in body.noted().filter(|(_, notes)| !notes.attachments.is_empty()) {
            if body.is_instruction(inst) {
                notes.attachments.iter().for_each(|&attachment| self.check_attachment(inst, attachment));
            }
        }
    }

    fn check_attachment(&mut self, inst: Value, Attachment { kind, node }: Attachment) {
        let (module, body, op) = (self.context.module, self.body, self.body.op(inst));
        let record = Record { module, items: module.metadata.items(node) };
        match module.metadata.kinds[kind] {
            b"dx.controlflow.hints" => {
                let hints = (2..record.items.len()).map(|index| record.number(index));
                let has = |wanted| hints.clone().any(|hint| hint == wanted);
                let is_placed = if has(FORCE_CASE) { op == Op::Switch } else { op.is_terminator() };
                self.require(Rule::Hint, inst, is_placed && !(has(BRANCH) && has(FLATTEN)));
            }
            b"dx.precise" => {
                let applies =
                    self.context.has_min_precision() && self.context.flags.contains(ShaderFlags::LOW_PRECISION);
                let is_narrow = |&operand: &Value| matches!(body.ty(operand), TypeId::F16 | TypeId::I16);
                let is_refused = applies && record.number(0) == 1 && body.operands(inst).iter().any(is_narrow);
                self.require(Rule::Precise, inst, !is_refused);
            }
            b"dx.nonuniform" => {
                let is_placed = op == Op::Gep && self.context.profile == Stage::Library;
                self.require(Rule::Attachment, inst, is_placed || self.context.is_fragment);
            }
            b"llvm.loop" => self.require(Rule::Attachment, inst, record.item(0) == node && record.items.len() <= 2),
            b"tbaa" | b"range" | b"noalias" | b"alias.scope" => {}
            _ => self.report(Rule::Attachment, inst),
        }
    }
}
