//! The rules for reading inputs and writing outputs.

use super::{Checker, Rule};
use crate::arena::List;
use crate::dxil::{Element, Semantic, SignatureKind, Stage};
use crate::ir::{Block, DxOp, Value};

/// The signature that `op` reaches into by element, row and column, and whether it stores. The validator does not
/// check `loadPatchConstant`.
#[inline]
pub(super) fn side_of(op: DxOp) -> Option<(SignatureKind, bool)> {
    use DxOp as D;
    Some(match op {
        D::LOAD_INPUT | D::EVAL_SNAPPED | D::EVAL_SAMPLE_INDEX | D::EVAL_CENTROID | D::ATTRIBUTE_AT_VERTEX => {
            (SignatureKind::Input, false)
        }
        D::LOAD_OUTPUT_CONTROL_POINT => (SignatureKind::Output, false),
        D::STORE_OUTPUT | D::STORE_VERTEX_OUTPUT => (SignatureKind::Output, true),
        D::STORE_PATCH_CONSTANT | D::STORE_PRIMITIVE_OUTPUT => (SignatureKind::Patch, true),
        _ => return None,
    })
}

/// Whether the validator looks up an entry point's signatures for `op`.
pub(super) fn needs_entry(op: DxOp) -> bool {
    use DxOp as D;
    match op {
        D::DOMAIN_LOCATION | D::OUTPUT_CONTROL_POINT_ID | D::COVERAGE | D::INNER_COVERAGE | D::VIEW_ID => true,
        D::EMIT_STREAM | D::CUT_STREAM | D::EMIT_THEN_CUT_STREAM => true,
        _ => side_of(op).is_some(),
    }
}

impl<'a> Checker<'_, 'a> {
    /// The signature whose system values this function must write. A hull shader may pass its control points through,
    /// so only its patch constants count.
    fn required_outputs(&self) -> Option<(SignatureKind, &'a [Element])> {
        let interface = self.interface?;
        let side = match interface.entry.stage {
            Stage::Hull if interface.entry.function == self.body.function => return None,
            Stage::Hull => SignatureKind::Patch,
            _ => SignatureKind::Output,
        };
        Some((side, interface.signatures[side as usize]))
    }

    /// For each required output, a mask of the columns that are stored: none yet.
    pub(super) fn no_stores(&self) -> List<'a, u32> {
        self.body.arena.filled(0, self.required_outputs().map_or(0, |(_, elements)| elements.len()))
    }

    /// Checks a call that [`needs_entry`], and notes in `stored` what it writes.
    #[inline]
    pub(super) fn check_signature_access(
        &mut self,
        call: Value,
        access: Option<(SignatureKind, bool)>,
        stored: &mut [u32],
    ) {
        let body = self.body;
        let Some(interface) = self.interface else {
            return self.require(Rule::OutsideEntry, call, self.context.is_fragment);
        };
        if body.dx_op(call) == Some(DxOp::LOAD_OUTPUT_CONTROL_POINT) {
            // The validator takes each function that a library exports for part of an entry point.
            let is_exported = !self.context.module.globals[body.function].linkage.is_local();
            let is_entry = interface.entry.function == body.function;
            let is_refused = is_entry || is_exported && self.context.profile == Stage::Library;
            self.require(Rule::OutputControlPoint, call, !is_refused);
        }
        let Some((side, stores)) = access else { return };
        let [id, _, column] = body.first_operands(call).map(|index| body.bits(index).unwrap_or(0) as u32);
        // The validator lets a column be one too high.
        if interface.signatures[side as usize].get(id as usize).is_none_or(|element| column > element.columns) {
            return self.report(Rule::SignatureIndex, call);
        }
        if stores && self.required_outputs().is_some_and(|(required, _)| required == side) {
            stored[id as usize] |= 1 << (column % 32);
        } else if body.dx_op(call) == Some(DxOp::LOAD_INPUT) && matches!(self.stage, Stage::Vertex | Stage::Pixel) {
            // These stages have no vertices to choose from.
            self.check_slots(call, &body.operands(call)[3..], 0);
        }
    }

    pub(super) fn check_outputs_are_written(&mut self, stored: &[u32]) {
        let Some((_, elements)) = self.required_outputs() else { return };
        let is_complete = elements.iter().zip(stored).all(|(element, stored)| {
            matches!(element.semantic, Semantic::ARBITRARY | Semantic::TARGET)
                || stored.trailing_ones() >= element.columns
        });
        self.require(Rule::UnwrittenOutput, self.body.insts(Block::ENTRY)[0], is_complete);
    }
}
