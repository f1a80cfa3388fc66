//! The validator's rules that a rewrite could break. Where it and the specification differ, these follow the validator.
//!
//! They run on every shader that is written, so they look at as little as they can. No loop visits every instruction:
//!
//! - A rule about one kind of instruction visits only the rows of that kind.
//! - For the rules about any operand or result, one scan of the columns marks the few unusual values, and one scan of
//!   the operand pool finds their uses.
//! - A table says which checks each DXIL operation needs.
//! - The dominators are the verifier's, and loops are computed only for a function that may have one.

mod flow;
mod handles;
mod instructions;
mod limits;
mod metadata;
mod operations;
mod signatures;
mod types;

pub use limits::Limits;
use rayon::prelude::*;

use self::limits::Interface;
use self::types::TypeRules;
use super::unused::{declares_cast, is_internal, unused_globals, unused_resources};
use super::{Description, ShaderFlags, Stage, Summary, Survey, Version};
use crate::analysis::{Cfg, Dominators, Verified};
use crate::arena::List;
use crate::ir::{Body, GlobalId, Module, Op, Value};
use crate::{Error, Result};

macro_rules! rules {
    ($($rule:ident $text:literal,)*) => {
        /// A rule of DXIL.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Rule {
            $(#[doc = concat!("Broken by: ", $text)] $rule,)*
        }

        impl Rule {
            /// Every rule.
            #[cfg(feature = "internals")]
            pub const ALL: &[Self] = &[$(Self::$rule),*];

            /// What breaks the rule.
            pub fn text(self) -> &'static str {
                match self {
                    $(Self::$rule => $text,)*
                }
            }
        }
    };
}

rules! {
    NamedMetadata "named metadata that DXIL does not have",
    UnusedGlobal "a declaration, an internal variable or a library's resource that nothing uses",
    ExternalGlobal "a use of a variable that is not internal, groupshared or a library's resource",
    Instruction "an instruction that DXIL does not have",
    ExternalCall "a call of an external function outside a library",
    Attachment "attached metadata that DXIL does not have, or not there or in that form",
    Hint "a control-flow hint on an instruction that cannot take it, or against another",
    Precise "a precise operation on a minimum-precision value",
    IntegerWidth "an integer that is not 1, 16, 32 or 64 bits wide",
    MemoryType "an array of arrays, a pointer, a vector or an operation's result struct in memory",
    UndefOperand "undef as an operand",
    ExtractValue "extractvalue from anything but the result of an operation or cmpxchg",
    DivisionByZero "an integer division by the constant zero",
    OutOfBounds "a constant getelementptr past its pointee",
    PointerCast "a pointer cast to another size or address space, or of a struct or a minimum-precision type",
    GroupsharedPointer "a groupshared pointer that does not lead to one global",
    AtomicPointer "an atomic instruction outside groupshared memory and node records",
    Irreducible "a loop with more than one entry",
    EndlessLoop "a loop without an exit",
    Declaration "a dx.op call with an unknown opcode, or with the wrong name or type for it",
    Overload "a dx.op call with an overload that it does not have",
    Profile "a dx.op call that the stage or the shader model does not have",
    Immediate "a dx.op argument that must be a constant and is not",
    Handle "a handle that does not come straight from a call that names its resource",
    HandleIndex "a resource index outside its range, or a variable index into a resource that is no array",
    ResourceUse "a library's resource in an instruction other than getelementptr, load or a call",
    ResourceKind "an operation on a resource of the wrong class or shape",
    ConstantBufferRow "a read past the end of a constant buffer",
    Coordinates "a coordinate or offset that is undef where it is needed, or defined where it is not",
    TexelOffset "a texel offset that is no constant from -8 to 7, before shader model 6.7",
    StoreMask "a store whose mask has gaps, or does not match its resource or its defined values",
    Dimensions "a use of getDimensions other than extracting a size that the resource has",
    Bias "a constant sample bias outside -16 to 15.99",
    Infinity "infinity into log, asin, acos or a derivative",
    Status "checkAccessFullyMapped on anything but a status",
    OutsideEntry "a shader's input or output used outside its entry point and patch-constant function",
    OutputControlPoint "loadOutputControlPoint in an entry point, or in a function that a library exports",
    SignatureIndex "an element, row or column outside the signature",
    VertexIndex "a constant vertex outside the input primitive or patch",
    RootOffset "a constant offset into a local root table that is no multiple of 4",
    UnwrittenOutput "a system value with a component that is never stored",
    DispatchMesh "dispatchMesh not called exactly once on every path",
    MeshCounts "mesh output that one setMeshOutputCounts does not dominate",
    MeshPayload "more than one getMeshPayload",
    CompletedRecord "a use of a node record that its outputComplete dominates",
}

/// A place where a module breaks a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fault {
    /// The rule.
    pub rule: Rule,
    global: Option<GlobalId>,
    inst: Option<Value>,
}

impl Fault {
    /// One line that names the function, the instruction and the rule.
    pub fn describe(&self, module: &Module<'_>) -> String {
        let Some(global) = self.global else { return self.rule.text().into() };
        let instruction = module.body_of(global).zip(self.inst).and_then(|(body, inst)| {
            let position = body.all_insts().position(|other| other == inst)? + 1;
            let name = body.dx_op(inst).map_or(body.op(inst).name(), |op| op.info().class);
            Some(format!(", instruction {position} ({name})"))
        });
        format!(
            "@{}{}: {}",
            module.globals[global].name.escape_ascii(),
            instruction.unwrap_or_default(),
            self.rule.text()
        )
    }
}

/// The rules that the code of a DXIL module breaks, each with one place. These can be checked between passes.
pub fn faults<'a>(module: &Module<'a>) -> List<'a, Fault> {
    let context = Context::new(module, Description::of(module));
    let mut faults = module.arena.collect(context.check_declarations(false));
    for body in &module.bodies {
        let cfg = Cfg::of(body);
        context.check_function(body, &cfg, &Dominators::of(body, &cfg), &mut faults);
    }
    faults
}

/// Checks a finished DXIL module, as the validator does before it signs: its code, that all that it declares is used,
/// and that what is `declared` about it follows from the code. `verified` and `survey` are those of `module`. With
/// `parallel`, the functions of a large module are shared out among threads.
pub fn validate<'a>(
    module: &Module<'a>,
    verified: &[Verified<'a>],
    survey: &Survey<'a>,
    declared: &Summary<'a>,
    parallel: bool,
) -> Result<()> {
    let context = Context::new(module, survey.description);
    let first_fault_in = |(body, Verified { cfg, dominators }): (_, &_)| {
        let mut faults = module.arena.list();
        context.check_function(body, cfg, dominators, &mut faults);
        faults.first().copied()
    };
    let in_functions = || match parallel && module.is_worth_threads() {
        true => module.bodies.par_iter().zip(verified).find_map_first(first_fault_in),
        false => module.bodies.iter().zip(verified).find_map(first_fault_in),
    };
    let is_in_container = declared.features.is_some();
    let fault = context.check_declarations(is_in_container).or_else(in_functions).or_else(|| unused(module, survey));
    if let Some(fault) = fault {
        return Err(Error::damaged(fault.describe(module)));
    }
    match declared.updated(module, survey)?.difference(declared) {
        Some(what) => Err(Error::damaged(format!("the {what} do not follow from the code"))),
        None => Ok(()),
    }
}

/// A global that must be used and is not.
fn unused<'a>(module: &Module<'a>, survey: &Survey<'a>) -> Option<Fault> {
    let has_casts = || module.bodies.iter().any(|body| body.rows_of(Op::Bitcast).next().is_some());
    let must_be_used = |&id: &GlobalId| {
        let global = &module.globals[id];
        if global.is_variable() {
            return is_internal(module, global);
        }
        // The IR holds a `dx.op.bitcast*` as a plain cast, so the file may have used what now seems unused.
        let is_exempt = global.name.starts_with(b"llvm.lifetime.") || global.name.starts_with(b"llvm.dbg.");
        !(is_exempt || declares_cast(global) && has_casts())
    };
    let global = unused_globals(module, survey).iter().copied().find(must_be_used);
    let global = global.or_else(|| unused_resources(module, survey).first().copied())?;
    Some(Fault { rule: Rule::UnusedGlobal, global: Some(global), inst: None })
}

/// What the checks of all functions of a module share.
struct Context<'m, 'a> {
    module: &'m Module<'a>,
    limits: Limits<'m, 'a>,
    types: TypeRules<'m, 'a>,
    /// Whether the module names no profile, as in a test. It then gets the benefit of every doubt.
    is_fragment: bool,
    /// The stage of the whole module.
    profile: Stage,
    model: Version,
    validator: Version,
    flags: ShaderFlags,
}

impl<'m, 'a> Context<'m, 'a> {
    fn new(module: &'m Module<'a>, description: Option<Description<'a>>) -> Self {
        let (profile, model, validator, flags) = match description {
            Some(Description { stage, model, validator, flags, .. }) => (stage, model, validator, flags),
            None => (Stage::Library, (u32::MAX, 0), (1, 0), ShaderFlags::NATIVE_LOW_PRECISION),
        };
        let limits = Limits::new(module, description.as_ref());
        let types = TypeRules::new(module, profile == Stage::Library || model >= (6, 9));
        Self { module, limits, types, is_fragment: description.is_none(), profile, model, validator, flags }
    }

    /// Checks what lies outside the functions.
    fn check_declarations(&self, is_in_container: bool) -> Option<Fault> {
        let module = self.module;
        if !module.metadata.named.iter().all(|named| metadata::is_known_name(named.name, is_in_container)) {
            return Some(Fault { rule: Rule::NamedMetadata, global: None, inst: None });
        }
        let mut variables = module.globals.iter().filter(|(_, global)| global.is_variable());
        let (global, _) =
            variables.find(|(_, global)| is_internal(module, global) && !self.types.is_storable(global.ty))?;
        Some(Fault { rule: Rule::MemoryType, global: Some(global), inst: None })
    }

    /// Adds the rules that `body` breaks to `faults`, unless they are there.
    fn check_function(
        &self,
        body: &Body<'a>,
        cfg: &Cfg<'a>,
        dominators: &Dominators<'a>,
        faults: &mut List<'a, Fault>,
    ) {
        let interface = self.limits.interfaces[body.function];
        let stage = interface.map_or(self.profile, |interface| interface.entry.stage);
        let mut checker = Checker { context: self, body, interface, stage, faults };
        checker.check_instructions();
        checker.check_attachments();
        let operations = checker.check_operations();
        checker.check_flow(&operations, cfg, dominators);
    }

    fn has_min_precision(&self) -> bool {
        !self.flags.contains(ShaderFlags::NATIVE_LOW_PRECISION)
    }
}

/// Checks one function.
struct Checker<'m, 'a> {
    context: &'m Context<'m, 'a>,
    body: &'m Body<'a>,
    /// Its signatures, if it is an entry point or a patch-constant function.
    interface: Option<Interface<'a>>,
    /// The stage of its entry point, or else of the module.
    stage: Stage,
    faults: &'m mut List<'a, Fault>,
}

impl Checker<'_, '_> {
    /// Notes that `inst` breaks `rule`, unless it `holds`.
    #[inline]
    fn require(&mut self, rule: Rule, inst: Value, holds: bool) {
        if !holds {
            self.report(rule, inst);
        }
    }

    #[cold]
    fn report(&mut self, rule: Rule, inst: Value) {
        if self.faults.iter().all(|fault| fault.rule != rule) {
            self.faults.push(Fault { rule, global: Some(self.body.function), inst: Some(inst) });
        }
    }
}
