//! The validator's rules that a pass could break. Where it and the specification differ, these follow the validator.

mod flow;
mod instructions;
mod limits;
mod operations;
mod signatures;

pub use limits::Limits;

use super::sweep::{declares_cast, unused_globals, unused_resources};
use super::{Description, Stage, Survey, Version};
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
    Instruction "an instruction that DXIL does not have",
    ExternalCall "a call of an external function outside a library",
    Attachment "attached metadata that DXIL does not have",
    Hint "a control-flow hint on an instruction that cannot take it",
    IntegerWidth "an integer that is not 1, 16, 32 or 64 bits wide",
    MemoryType "an array of arrays, a pointer or a vector in memory",
    UndefOperand "undef as an operand",
    DivisionByZero "an integer division by the constant zero",
    OutOfBounds "a constant getelementptr past its pointee",
    PointerCast "a pointer cast to another size, or of a struct or a minimum-precision type",
    GroupsharedPointer "a groupshared pointer that does not lead to one global",
    Irreducible "a loop with more than one entry",
    EndlessLoop "a loop without an exit",
    Declaration "a dx.op call with an unknown opcode, or with the wrong name or type for it",
    Overload "a dx.op call with an overload that it does not have",
    Profile "a dx.op call that the stage or the shader model does not have",
    Immediate "a dx.op argument that must be a constant and is not",
    Handle "a handle that does not come straight from a call",
    HandleIndex "a resource index outside its range",
    ConstantBufferRow "a read past the end of a constant buffer",
    Coordinates "a coordinate or offset that is undef where it is needed, or defined where it is not",
    TexelOffset "a texel offset that is no constant from -8 to 7, before shader model 6.7",
    StoreMask "a store whose defined values do not match its mask",
    Bias "a constant sample bias outside -16 to 15.99",
    Infinity "infinity into log, asin, acos or a derivative",
    Status "checkAccessFullyMapped on anything but a status",
    OutsideEntry "a shader's input or output used outside its entry point and patch-constant function",
    SignatureIndex "an element, row or column outside the signature",
    VertexIndex "a constant vertex outside the input primitive or patch",
    RootOffset "a constant offset into a local root table that is no multiple of 4",
    UnwrittenOutput "a system value with a component that is never stored",
    DispatchMesh "dispatchMesh not called exactly once on every path",
    MeshCounts "mesh output that one setMeshOutputCounts does not dominate",
}

/// The first place where a module breaks a rule.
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

/// The rules that the code of a DXIL module breaks, each with its first place. These can be checked between passes.
pub fn faults<'a>(module: &Module<'a>) -> List<'a, Fault> {
    let description = Description::of(module);
    let entries = description.map(|description| description.entries_by_function(module));
    let limits = Limits::new(module, description.as_ref());
    let mut faults = module.arena.list();
    if !module.metadata.named.iter().all(|named| is_known_metadata(named.name)) {
        faults.push(Fault { rule: Rule::NamedMetadata, global: None, inst: None });
    }
    for body in &module.bodies {
        // A fragment without a profile gets the benefit of every doubt.
        let profile = description.map_or(Stage::Library, |description| description.stage);
        let entry = entries.as_ref().and_then(|entries| entries[body.function]);
        let mut checker = Checker {
            module,
            body,
            limits: &limits,
            profile,
            stage: entry.map_or(profile, |entry| entry.stage),
            model: description.map_or((u32::MAX, 0), |description| description.model),
            has_min_precision: description.is_some() && module.has_min_precision(),
            faults: &mut faults,
        };
        body.all_insts().for_each(|inst| checker.check_instruction(inst));
        checker.check_flow(entry.is_some());
        if let Some(entry) = entry {
            checker.check_signatures(entry);
        } else if description.is_some() && limits.ports[body.function].is_none() {
            checker.check_has_no_signature();
        }
    }
    faults
}

/// Checks a finished DXIL module: its code, and that all that it declares is used. Gives its survey.
pub fn check<'a>(module: &mut Module<'a>) -> Result<Survey<'a>> {
    let first = faults(module).first().copied();
    let casts = module.bodies.iter().any(|body| body.rows_of(Op::Bitcast).next().is_some());
    let survey = Survey::of(module)?;
    // The IR holds a `dx.op.bitcast*` as a plain cast, so the file may have used what now seems unused.
    let counts = |id: &&GlobalId| !(casts && declares_cast(&module.globals[**id]));
    let unused =
        || unused_globals(module, &survey).iter().chain(unused_resources(module, &survey)).find(counts).copied();
    match first.or_else(|| Some(Fault { rule: Rule::UnusedGlobal, global: Some(unused()?), inst: None })) {
        Some(fault) => Err(Error::damaged(fault.describe(module))),
        None => Ok(survey),
    }
}

fn is_known_metadata(name: &[u8]) -> bool {
    const KNOWN: [&str; 9] = [
        "version",
        "valver",
        "shaderModel",
        "entryPoints",
        "resources",
        "typeAnnotations",
        "viewIdState",
        "dxrPayloadAnnotations",
        "targetTypes",
    ];
    match name.strip_prefix(b"dx.") {
        Some(rest) => KNOWN.iter().any(|known| known.as_bytes() == rest),
        None => name == b"llvm.ident" || name == b"llvm.module.flags",
    }
}

/// Checks one function.
struct Checker<'m, 'a> {
    module: &'m Module<'a>,
    body: &'m Body<'a>,
    limits: &'m Limits<'m, 'a>,
    /// The stage of the whole module.
    profile: Stage,
    /// The function's own stage, if it is an entry point of a library.
    stage: Stage,
    model: Version,
    has_min_precision: bool,
    faults: &'m mut List<'a, Fault>,
}

impl Checker<'_, '_> {
    /// Notes that `inst` breaks `rule`, unless it `holds`.
    #[inline]
    fn require(&mut self, rule: Rule, inst: Value, holds: bool) {
        if !holds && self.faults.iter().all(|fault| fault.rule != rule) {
            self.faults.push(Fault { rule, global: Some(self.body.function), inst: Some(inst) });
        }
    }
}
