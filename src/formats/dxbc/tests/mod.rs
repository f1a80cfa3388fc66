//! Tests of the converter, on shaders written as listings.

mod assemble;
mod behaviour;
mod interfaces;

use std::path::Path;

use self::assemble::assemble;
use super::{Converted, convert, disassemble, facts};
use crate::arena::Arena;
use crate::formats::container::{Container, Variant, set_digest};
use crate::formats::text;
use crate::ir::Module;
use crate::{Error, ErrorKind, Place, Result, analysis, dxil};

fn try_convert<'a>(bytes: &[u8], arena: &'a Arena) -> Result<Converted<'a>> {
    let converted = convert(&Container::parse(arena.copy(bytes))?, arena, true)?;
    analysis::verify(&converted.module).unwrap();
    Ok(converted)
}

/// The module of `listing`, which breaks no rule.
#[track_caller]
fn module_of<'a>(listing: &str, arena: &'a Arena) -> Module<'a> {
    let module = try_convert(&assemble(listing, &[]), arena).unwrap().module;
    assert_eq!(dxil::rules::faults(&module).first().map(|fault| fault.describe(&module)), None);
    module
}

fn text_of(module: &mut Module<'_>) -> String {
    let mut out = Vec::new();
    text::write(module, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

#[track_caller]
fn converted_text(listing: &str) -> String {
    text_of(&mut module_of(listing, &Arena::default()))
}

#[track_caller]
fn refusal(listing: &str) -> Error {
    try_convert(&assemble(listing, &[]), &Arena::default()).err().expect("it converts")
}

/// The listings of `corpora/dxbc`, each with the container beside it.
fn samples() -> Vec<(String, std::path::PathBuf)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpora/dxbc");
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let listings = paths.filter(|path| path.extension().is_some_and(|extension| extension == "asm"));
    let read = |path| std::fs::read_to_string(path).unwrap().replace('\r', "");
    let mut samples: Vec<_> = listings.map(|path| (read(path.clone()), path.with_extension("dxbc"))).collect();
    samples.sort();
    assert_eq!(samples.len(), 6);
    samples
}

#[test]
fn each_sample_is_what_its_listing_says_and_converts() {
    for (listing, path) in samples() {
        let (mut bytes, arena) = (assemble(&listing, &[]), Arena::default());
        let digest = Variant::Retail.digest(&bytes);
        set_digest(&mut bytes, digest);
        if std::env::var_os("SHADERKILN_BLESS").is_some() {
            std::fs::write(&path, &bytes).unwrap();
        }
        assert_eq!(std::fs::read(&path).unwrap(), bytes, "{}", path.display());
        assert_eq!(disassemble(&Container::parse(&bytes).unwrap(), &arena).unwrap(), listing);
        module_of(&listing, &arena);
    }
}

#[test]
fn facts_count_instructions_but_no_declarations() {
    let bytes = assemble("vs_4_1\n dcl_temps 1\n mov r0.x, l(1)\n ret", &[]);
    let found = facts(&Container::parse(&bytes).unwrap()).unwrap();
    assert_eq!((found.stage, found.model, found.instructions), (dxil::Stage::Vertex, (4, 1), 2));
}

#[test]
fn a_changed_sample_gives_an_error_or_sound_ir() {
    let (mut random, mut arena, mut outcomes) = (fastrand::Rng::with_seed(5), Arena::default(), [0; 2]);
    for (listing, _) in samples() {
        let original = assemble(&listing, &[]);
        for _ in 0..500 {
            let mut bytes = original.clone();
            for _ in 0..random.usize(1..4) {
                let at = random.usize(48..bytes.len());
                bytes[at] = if random.bool() { bytes[at] ^ 1 << random.u8(..8) } else { random.u8(..) };
            }
            if let Ok(container) = Container::parse(&bytes) {
                let _ = disassemble(&container, &arena);
            }
            outcomes[usize::from(try_convert(&bytes, &arena).is_ok())] += 1;
            arena.reset();
        }
    }
    assert!(outcomes.iter().all(|&count| count > 300), "{outcomes:?}");
}

#[test]
fn damage_is_named_with_its_place() {
    for (code, cause) in [
        ("mov r1.x, l(0)", "register is not declared"),
        ("mov r0.x, cb0[0].x", "resource is not declared"),
        ("else", "nested"),
        ("break", "nested"),
        ("loop", "nested"),
        ("switch r0.x\n case l(1)\n break\n case l(1)\n endswitch", "case twice"),
        ("call label3", "not defined"),
        ("call label0\n ret\n label label0\n call label0", "call themselves"),
        ("dcl_temps 4000000000", "limit of 4,096"),
        ("dcl_indexableTemp 0, 4000000000, 4", "limit of 4,096"),
    ] {
        let error = refusal(&format!("vs_5_0\n dcl_temps 1\n {code}"));
        assert!(error.cause().contains(cause), "{code}: {error}");
        assert!(error.kind() == ErrorKind::Damaged && matches!(error.place(), Place::Byte(_)), "{code}: {error}");
    }
}

#[test]
fn what_dxil_lacks_is_unsupported_by_name() {
    let counter =
        "cs_5_0\n dcl_thread_group 1, 1, 1\n dcl_temps 1\n dcl_uav_structured u0, 4\n imm_atomic_alloc r0.x, u0";
    for (listing, feature) in [
        ("ps_5_0\n dcl_function_body 0", "class linkage"),
        ("ps_5_0\n abort", "abort"),
        ("cs_5_0\n dcl_thread_group 1025, 1, 1", "thread group"),
        ("vs_5_0\n dcl_temps 1\n deriv_rtx r0.x, r0.x", "its stage"),
        ("ps_5_1\n dcl_sampler mode_default, s0[0][4], 0\n dcl_sampler mode_default, s1[4][4], 0", "overlap"),
        ("// input SV_PrimitiveID 0 U32 0.x\n // input SV_ViewportArrayIndex 0 U32 0.y\n ps_5_0", "packed in an order"),
        (&format!("{counter}\n imm_atomic_consume r0.x, u0"), "incremented and decremented"),
    ] {
        let error = refusal(listing);
        assert!(error.kind() == ErrorKind::Unsupported && error.cause().contains(feature), "{listing}: {error}");
    }
}

#[test]
fn deep_nesting_needs_no_stack_and_inlining_has_a_limit() {
    let [open, close] = ["loop\n breakc_z vThreadID.x\n", "endloop\n"].map(|text| text.repeat(20_000));
    let listing = format!("cs_5_0\n dcl_thread_group 1, 1, 1\n {open}{close}");
    assert!(try_convert(&assemble(&listing, &[]), &Arena::default()).unwrap().module.bodies[0].block_count() > 40_000);

    let doubling =
        (0..30).map(|label| format!("label label{label}\n call label{0}\n call label{0}\n ret\n", label + 1));
    let listing = format!("vs_5_0\n call label0\n ret\n {} label label30\n ret", doubling.collect::<String>());
    assert!(refusal(&listing).cause().contains("limit of 131,072"));
}
