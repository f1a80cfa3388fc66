//! What the target of a module allows and requires, as named properties. Passes ask these, and never the dialect.

use crate::ir::Module;

/// The properties of a module's target.
///
/// LLVM 3.7's form with nothing of DXIL's in it may be DXIL or plain LLVM IR. Such a module gets the restrictions of
/// both, and only the freedoms that both give.
#[derive(Clone, Copy, Debug)]
pub struct Platform {
    /// Microsoft's validator will judge the code, so it must be legalized.
    pub is_validated: bool,
    /// Drivers turn the control flow back into ifs, loops and switches, and rely on the blocks that mark them.
    pub needs_structured_flow: bool,
    /// `undef` may stand only in a phi, a store or an unused argument.
    pub restricts_undef: bool,
    /// A value may be poison, so it cannot take the place of `undef`.
    pub has_poison: bool,
    /// Division and conversions are correctly rounded, and floats are neither flushed nor quietened unless a function
    /// says so.
    pub has_exact_floats: bool,
    /// `half` and `i16` may run wider than 16 bits.
    pub has_min_precision: bool,
    /// Structs and arrays can be held in phis and constants.
    pub has_aggregate_values: bool,
    /// Addresses of globals are best spelled as constant expressions.
    pub prefers_constant_addresses: bool,
    /// An internal variable in address space 0 belongs to one thread, and starts afresh for each.
    pub has_private_globals: bool,
    /// Pointers into two address spaces never meet.
    pub has_disjoint_address_spaces: bool,
    /// The attributes and `llvm.*` names of declarations say what they do.
    pub has_true_attributes: bool,
    /// Functions that are marked `optnone` must stay as they are.
    pub honours_optnone: bool,
}

impl Platform {
    /// The properties of the target of `module`.
    pub fn of(module: &Module<'_>) -> Self {
        let (may_be_dxil, is_dxil) = (module.is_dxil(), module.is_dxil() && module.is_dialect_known);
        Self {
            is_validated: may_be_dxil,
            needs_structured_flow: may_be_dxil,
            restricts_undef: may_be_dxil,
            has_poison: !may_be_dxil,
            has_exact_floats: !may_be_dxil,
            has_min_precision: module.has_min_precision(),
            has_aggregate_values: !may_be_dxil,
            prefers_constant_addresses: is_dxil,
            has_private_globals: is_dxil,
            has_disjoint_address_spaces: is_dxil,
            has_true_attributes: !may_be_dxil,
            honours_optnone: !is_dxil,
        }
    }
}
