//! The rules for calls of DXIL's operations.

use super::{Checker, Rule};
use crate::dxil::{Properties, ResourceClass, Shape, Stage};
use crate::ir::{DxInfo, DxOp, Op, Type, Value};

impl Checker<'_, '_> {
    pub(super) fn check_operation(&mut self, call: Value) {
        use DxOp as D;
        let body = self.body;
        let (op, arguments) = (body.detail(call).dx().op, body.operands(call));
        self.check_form(call, op);
        let resource = arguments.first().and_then(|&handle| self.limits.resources.behind(body, handle));
        match op {
            D::CHECK_ACCESS_FULLY_MAPPED => self.require(Rule::Status, call, self.is_status(arguments[0])),
            // A fragment without metadata declares no ranges.
            D::CREATE_HANDLE if self.profile != Stage::Library => {
                self.require(Rule::HandleIndex, call, self.limits.resources.created_by(body, call).is_some());
            }
            D::BUFFER_STORE | D::RAW_BUFFER_STORE => self.check_mask(call, &arguments[3..7], arguments[7]),
            D::TEXTURE_STORE => self.check_mask(call, &arguments[4..8], arguments[8]),
            _ => {}
        }
        if let Some(resource) = resource {
            self.check_addressing(call, op, resource);
        }
    }

    /// Checks what the table of operations says: profile, overload, immediates and handles.
    fn check_form(&mut self, call: Value, op: DxOp) {
        let (body, types, info) = (self.body, &self.module.types, op.info());
        let arguments = body.operands(call);
        let is_in_stage = self.stage == Stage::Library || info.stages.contains(self.stage.as_set());
        self.require(Rule::Profile, call, is_in_stage && self.model >= (6, info.model.into()));

        let overload =
            info.overload(types, std::iter::once(call).chain(arguments.iter().copied()).map(|value| body.ty(value)));
        let is_listed = |letter| DxInfo::type_of_letter(letter) == Some(overload);
        self.require(Rule::Overload, call, overload.scalar().is_none() || info.overloads.bytes().any(is_listed));

        if info.immediates != 0 {
            let mut immediates = (0..).zip(arguments).filter(|(index, _)| info.immediates >> index & 1 != 0);
            self.require(Rule::Immediate, call, immediates.all(|(_, &argument)| body.is_constant(argument)));
        }
        // A handle is no scalar, and looking at types is faster than at letters.
        if arguments.iter().all(|&argument| body.ty(argument).scalar().is_some()) {
            return;
        }
        for (&argument, letter) in arguments.iter().zip(info.letters().skip(1)) {
            let is_from_call = match body.op(argument) {
                Op::Dx | Op::Call => true,
                Op::Phi | Op::Select => false,
                _ => op == DxOp::ANNOTATE_HANDLE || self.profile == Stage::Library,
            };
            self.require(Rule::Handle, call, letter != b'H' || is_from_call);
        }
    }

    /// Whether `value` is the last member of what a load or sample gave.
    fn is_status(&self, value: Value) -> bool {
        let body = self.body;
        body.op(value) == Op::ExtractValue
            && matches!(
                self.module.types[body.ty(body.operand(value, 0))],
                Type::Struct { name: Some(name), fields, .. }
                    if name.starts_with(b"dx.types.ResRet") && body.path(value)[0] as usize + 1 == fields.len()
            )
    }

    fn check_mask(&mut self, call: Value, values: &[Value], mask: Value) {
        let defined = values.iter().rev().fold(0, |bits, &value| bits << 1 | u64::from(!self.body.is_undefined(value)));
        self.require(Rule::StoreMask, call, self.body.bits(mask).is_none_or(|mask| mask == defined));
    }

    /// Checks coordinates and offsets against the shape of the resource.
    fn check_addressing(&mut self, call: Value, op: DxOp, resource: Properties) {
        use DxOp as D;
        let arguments = self.body.operands(call);
        let is_sample = (D::SAMPLE..=D::SAMPLE_CMP_LEVEL_ZERO).contains(&op)
            || matches!(op, D::SAMPLE_CMP_LEVEL | D::SAMPLE_CMP_GRAD | D::SAMPLE_CMP_BIAS);
        match (op, resource.shape.texture_axes()) {
            (D::BUFFER_LOAD | D::BUFFER_STORE | D::RAW_BUFFER_LOAD | D::RAW_BUFFER_STORE, _) => {
                self.check_slots(call, &arguments[2..3], usize::from(resource.shape == Shape::STRUCTURED_BUFFER));
            }
            (D::TEXTURE_GATHER | D::TEXTURE_GATHER_CMP, Some((coordinates, _))) => {
                self.check_slots(call, &arguments[2..6], coordinates);
            }
            (D::TEXTURE_LOAD, Some(_)) if resource.class == ResourceClass::Uav => {
                self.check_slots(call, &arguments[5..8], 0)
            }
            (D::TEXTURE_LOAD, Some((_, offsets))) => self.check_offsets(call, &arguments[5..8], offsets),
            (_, Some((coordinates, offsets))) if is_sample => {
                self.check_slots(call, &arguments[2..6], coordinates);
                self.check_offsets(call, &arguments[6..9], offsets);
            }
            _ => {}
        }
    }

    /// The first `needed` slots must be defined, and the others undef.
    fn check_slots(&mut self, call: Value, slots: &[Value], needed: usize) {
        let is_right = slots.iter().enumerate().all(|(index, &slot)| self.body.is_undefined(slot) == (index >= needed));
        self.require(Rule::Coordinates, call, is_right);
    }

    /// The first offset says whether there are any.
    fn check_offsets(&mut self, call: Value, offsets: &[Value], axes: usize) {
        let body = self.body;
        let used = axes.max(1);
        if body.is_undefined(offsets[0]) {
            return self.check_slots(call, &offsets[used..], 0);
        }
        self.check_slots(call, offsets, used);
        let is_small = |&offset: &Value| {
            body.is_undefined(offset) || body.bits(offset).is_some_and(|bits| (-8..8).contains(&(bits as i32)))
        };
        self.require(Rule::TexelOffset, call, self.model >= (6, 7) || offsets[..used].iter().all(is_small));
    }
}
