//! The rules for reading inputs and writing outputs.

use super::{Checker, Rule};
use crate::dxil::{Entry, Semantic, Side, Stage};
use crate::ir::{Block, DxOp};

/// The signature that `op` reaches into by element, row and column, and whether it stores.
pub(super) fn side_of(op: DxOp) -> Option<(Side, bool)> {
    use DxOp as D;
    Some(match op {
        D::LOAD_INPUT | D::EVAL_SNAPPED | D::EVAL_SAMPLE_INDEX | D::EVAL_CENTROID | D::ATTRIBUTE_AT_VERTEX => {
            (Side::Input, false)
        }
        D::LOAD_OUTPUT_CONTROL_POINT => (Side::Output, false),
        D::STORE_OUTPUT | D::STORE_VERTEX_OUTPUT => (Side::Output, true),
        D::LOAD_PATCH_CONSTANT => (Side::Patch, false),
        D::STORE_PATCH_CONSTANT | D::STORE_PRIMITIVE_OUTPUT => (Side::Patch, true),
        _ => return None,
    })
}

/// Whether the validator looks up an entry point's signatures for `op`.
fn needs_entry(op: DxOp) -> bool {
    use DxOp as D;
    match op {
        D::DOMAIN_LOCATION | D::OUTPUT_CONTROL_POINT_ID | D::COVERAGE | D::INNER_COVERAGE | D::VIEW_ID => true,
        D::EMIT_STREAM | D::CUT_STREAM | D::EMIT_THEN_CUT_STREAM => true,
        D::LOAD_PATCH_CONSTANT => false,
        _ => side_of(op).is_some(),
    }
}

impl<'a> Checker<'_, 'a> {
    /// Checks a function that is neither an entry point nor a patch-constant function.
    pub(super) fn check_has_no_signature(&mut self) {
        let body = self.body;
        for call in body.all_insts() {
            self.require(Rule::OutsideEntry, call, !body.dx_op(call).is_some_and(needs_entry));
        }
    }

    /// Checks the function of `entry`, and its patch-constant function.
    pub(super) fn check_signatures(&mut self, entry: &Entry<'a>) {
        let (module, own) = (self.module, self.body);
        let Some(signatures) = self.limits.ports[entry.function].map(|ports| ports.signatures) else { return };
        // A hull shader may pass its control points through, so only its patch constants must be written.
        let required = if entry.stage == Stage::Hull { Side::Patch } else { Side::Output };
        let mut stored = module.arena.filled(0u32, signatures[required as usize].len());
        for body in entry.patch_function.and_then(|function| module.body_of(function)).into_iter().chain([own]) {
            self.body = body;
            for call in body.all_insts() {
                let Some((side, stores)) = body.dx_op(call).and_then(side_of) else { continue };
                let [id, _, column] = body.first_operands(call).map(|index| body.bits(index).unwrap_or(0) as u32);
                let element = signatures[side as usize].get(id as usize);
                // The validator lets a column be one too high.
                let is_inside = element.is_some_and(|element| column <= element.columns);
                self.require(Rule::SignatureIndex, call, is_inside);
                if is_inside && stores && side == required {
                    stored[id as usize] |= 1 << (column % 32);
                }
            }
        }
        let is_complete = signatures[required as usize].iter().zip(&stored).all(|(element, stored)| {
            matches!(element.semantic, Semantic::ARBITRARY | Semantic::TARGET)
                || stored.trailing_ones() >= element.columns
        });
        self.require(Rule::UnwrittenOutput, own.insts(Block::ENTRY)[0], is_complete);
    }
}
