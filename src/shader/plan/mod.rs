//! Decides what happens to a shader. This is the whole policy, and it looks at nothing but facts and options.
//!
//! An option does what its name says or the shader fails: no plan leaves in what is to be stripped, writes another form
//! than the one asked for, or signs what cannot be checked.

use super::facts::Facts;
use super::failure::wrong_digest;
use super::{Emit, Format, Options, Passes, Reason, Signature, Strip};
use crate::{Error, Result};

/// What to do to a shader.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Plan {
    pub action: Action,
    /// Why the passes do not run, if there is a reason.
    pub code_kept: Option<Reason>,
    /// The format of the output.
    pub format: Format,
    /// What to strip from within the module.
    pub strip_module: Strip,
    pub signing: Signing,
}

/// From the most work to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Action {
    /// Convert DXBC, and run the passes.
    Convert,
    /// Run the passes.
    Optimize,
    /// Write the module anew, with the same code.
    Reencode,
    /// Write the container anew, around the same bitcode. If that is pinned, it stays at its offset in the file.
    Repack { is_pinned: bool },
    /// Give the input back.
    Copy,
}

/// What becomes of the digest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Signing {
    /// There is none, or the input's marker stays.
    None,
    /// The input was signed, and so is the output.
    Renew,
    /// The output is signed though the input was not.
    First,
}

pub(super) fn plan(facts: &Facts, options: &Options) -> Result<Plan> {
    if facts.signature == Some(Signature::Wrong) && !options.sign {
        return Err(wrong_digest());
    }
    let keeps_container = facts.signature.is_some() && options.emit == Emit::Same;
    let code_kept = reason_to_keep_code(facts, options, keeps_container);
    let format = match options.emit {
        Emit::Same if facts.format == Format::Dxbc && code_kept.is_none() => Format::Dxil,
        Emit::Same => facts.format,
        Emit::Bitcode => Format::Bitcode,
        Emit::Text => Format::Text,
    };
    let signing = match facts.signature.filter(|_| keeps_container) {
        Some(Signature::Signed) => Signing::Renew,
        Some(_) if options.sign => Signing::First,
        _ => Signing::None,
    };
    let strip_module = facts.in_module & options.strip;
    let runs_no_pass = options.passes == Passes::List(Vec::new());
    let is_round_trip = runs_no_pass && code_kept.is_none() && !options.sign && options.strip.is_empty();

    let action = if code_kept.is_none() && facts.format == Format::Dxbc {
        Action::Convert
    } else if code_kept.is_none() && !runs_no_pass && !facts.gains_nothing {
        Action::Optimize
    } else if format != facts.format || !strip_module.is_empty() || is_round_trip {
        Action::Reencode
    } else if signing == Signing::First || keeps_container && facts.in_parts.intersects(options.strip) {
        // A module that cannot be read may have placeholders.
        Action::Repack { is_pinned: facts.format == Format::Dxil && (facts.has_placeholders || !facts.is_readable()) }
    } else {
        Action::Copy
    };
    let plan = Plan { action, code_kept, format, strip_module, signing };
    match refusal(&plan, facts, options) {
        Some(cause) => Err(Error::refused(cause)),
        None => Ok(plan),
    }
}

fn reason_to_keep_code(facts: &Facts, options: &Options, keeps_container: bool) -> Option<Reason> {
    let keeps_symbols = !options.strip.contains(Strip::DEBUG);
    let parts_describe_code = keeps_symbols && keeps_container;
    if facts.obstacle.is_some() {
        facts.obstacle.clone()
    } else if let Some(irregularity) = facts.irregularity.filter(|_| keeps_container) {
        Some(Reason::IrregularContainer(irregularity))
    } else if facts.format == Format::Dxbc {
        (!options.convert_dxbc).then_some(Reason::Dxbc)
    } else if facts.has_placeholders {
        Some(Reason::Placeholders)
    } else if parts_describe_code && facts.in_parts.contains(Strip::DEBUG) {
        Some(Reason::DebugInfo)
    } else if parts_describe_code && facts.names_pdb {
        Some(Reason::NamesPdb)
    } else {
        // Passes that are asked for by name do run on a module that holds its own debug info, and keep it.
        let holds_debug_info = keeps_symbols && facts.in_module.contains(Strip::DEBUG);
        (holds_debug_info && options.passes.has_default()).then_some(Reason::DebugInfo)
    }
}

/// Why `plan`, which is what the options ask for, cannot be carried out.
fn refusal(plan: &Plan, facts: &Facts, options: &Options) -> Option<String> {
    let reason = plan.code_kept.as_ref()?;
    let (reencodes, changes_form) = (plan.action == Action::Reencode, plan.format != facts.format);
    let cannot_strip = |reason: &Reason| format!("cannot strip {} from the module: {reason}", plan.strip_module);
    let needs_check = plan.signing == Signing::First || plan.signing == Signing::Renew && reencodes;
    if reencodes && !facts.is_readable() {
        Some(if changes_form { format!("cannot write {}: {reason}", plan.format.name()) } else { cannot_strip(reason) })
    } else if reencodes && facts.has_placeholders && !changes_form && facts.format != Format::Text {
        Some(cannot_strip(&Reason::Placeholders))
    } else if let Some(reason) = facts.uncheckable().filter(|_| needs_check) {
        Some(format!("cannot sign what cannot be checked: {reason}"))
    } else if facts.has_loose_bytes && !changes_form && (plan.action != Action::Copy || !options.strip.is_empty()) {
        Some("cannot rewrite a container that has data outside its parts".into())
    } else {
        None
    }
}

#[cfg(test)]
mod tests;
