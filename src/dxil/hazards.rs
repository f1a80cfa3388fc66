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

/// Says why no byte of the file that holds `module` may move, if that is so.
pub fn pinned(module: &Module<'_>, description: Option<&Description<'_>>) -> Option<&'static str> {
    let has_placeholder = |values: &Values<'_>| {
        values.rows_of(Op::Scalar).any(|row| values.detail(row).0 >> 8 == PLACEHOLDER && values.ty(row) == TypeId::I32)
    };
    description.and_then(newer_version).or_else(|| {
        let is_patched = module.bodies.iter().any(|body| has_placeholder(body)) || has_placeholder(&module.constants);
        is_patched.then_some("placeholders that an engine patches by bit offset")
    })
}
