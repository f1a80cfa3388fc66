//! What makes a sound module unsafe to rewrite.

use super::description::NEWEST_VALIDATOR;
use super::{Description, Version};
use crate::ir::{Module, Op, TypeId, Values};

/// The newest shader model whose rules are known here.
const NEWEST_MODEL: Version = (6, 9);

/// Godot and O3DE give specialization constants values with these upper bits, and patch them by bit offset.
const PLACEHOLDER: u64 = 0x0045_6789;

/// Says so if a shader model is newer than those known.
pub fn newer_model(model: Version) -> Option<&'static str> {
    (model > NEWEST_MODEL).then_some("a shader model newer than 6.9")
}

/// Says so if the module's shader model or validator is newer than those known.
pub fn newer_version(description: &Description<'_>) -> Option<&'static str> {
    newer_model(description.model)
        .or((description.validator > NEWEST_VALIDATOR).then_some("a validator version newer than 1.10"))
}

/// Whether `module` has a constant that an engine overwrites at a stored bit offset, so that no bit of it may move.
pub fn has_placeholders(module: &Module<'_>) -> bool {
    let has_one = |values: &Values<'_>| {
        values.rows_of(Op::Scalar).any(|row| values.detail(row).0 >> 8 == PLACEHOLDER && values.ty(row) == TypeId::I32)
    };
    module.bodies.iter().any(|body| has_one(body)) || has_one(&module.constants)
}
