//! Tells DXIL from other IR in the form of LLVM 3.7.
//!
//! Such a file need not be DXIL: plain LLVM IR with typed pointers can look the same. The two differ in meaning, for
//! example in whether a variable keeps its value from one call to the next.

use crate::ir::Module;

/// Whether `module` has DXIL's triple or metadata; or has no triple, and DXIL's operations or types.
pub fn states_dxil(module: &Module<'_>) -> bool {
    let has_operation = || module.globals.items().iter().any(|global| global.name.starts_with(b"dx.op."));
    let has_type =
        || module.types.ids().filter_map(|ty| module.types.struct_name(ty)).any(|name| name.starts_with(b"dx.types."));
    module.triple.starts_with(b"dxil")
        || module.metadata.named.iter().any(|named| named.name.starts_with(b"dx."))
        || module.triple.is_empty() && (has_operation() || has_type())
}
