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
fn no_part_of_an_operand_is_dropped() {
    let header = "// input A 0 F32 0.xyzw\n ps_5_0\n dcl_temps 1\n dcl_indexableTemp 0, 2, 4
        dcl_constantbuffer immediateIndexed, cb0[1]\n dcl_resource buffer, t0, float
        dcl_resource texture2d, t2, float\n dcl_sampler mode_default, s0\n dcl_uav_typed buffer, u0, float";
    // Each row has what is refused, its near miss, and the cause.
    for (code, sound, cause) in [
        ("mov r0.x, cb[r0.x + 0][0].x", "mov r0.x, cb0[r0.x + 0].x", "slot that is chosen at run time"),
        ("ld r0.x, r0.x, t[r0.x + 0].xyzw", "ld r0.x, r0.x, t0.xyzw", "slot that is chosen at run time"),
        ("lod r0.x, v0.x, t2.xyzw, s[r0.x + 0]", "lod r0.x, v0.x, t2.xyzw, s0", "slot that is chosen at run time"),
        ("mov r0.x, r[r0.x + 0].x", "mov r0.x, v[r0.x + 0].x", "cannot be indexed"),
        ("mov r0.x, x0[x[r0.x + 0][0].x + 0].x", "mov r0.x, x0[x0[0].x + 0].x", "cannot be indexed"),
        ("mov r0.x, v[1][0].x", "mov r0.x, v0.x", "number of indices"),
        ("mov -r0.x, v0.x", "mov r0.x, -v0.x", "destination has a modifier"),
        ("mov r0.yxzw, v0.x", "mov r0.xyzw, v0.yxzw", "or a swizzle"),
        ("mov r0.z, v0.xy", "mov r0.y, v0.xy", "mask lacks"),
        ("iadd r0.x, |r0.x|, l(1)", "add r0.x, |r0.x|, l(1)", "absolute value of an integer"),
        ("udiv_sat r0.x, null, r0.x, l(3)", "div_sat r0.x, r0.x, l(3)", "saturation"),
        ("resinfo_uint_sat r0.x, l(0), t2.x", "resinfo_sat r0.x, l(0), t2.x", "saturation"),
        ("ld r0.x, r0.x, -t0.xyzw", "ld r0.x, -r0.x, t0.xyzw", "modifier on a resource"),
        ("ld [offset(1,0,0)] r0.x, r0.x, t0.x", "ld [offset(1,0,0)] r0.x, r0.x, t2.x", "wrong kind"),
        ("lod [offset(1,0,0)] r0.x, v0.x, t2.x, s0", "sample [offset(1,0,0)] r0.x, v0.x, t2.x, s0", "offsets"),
        ("ldms r0.x, r0.x, t0.x, l(1)", "ld r0.x, r0.x, t0.x", "wrong kind"),
        ("store_uav_typed u0.x, r0.x, r0.x", "store_uav_typed u0.xyzw, r0.x, r0.x", "only some components"),
        ("eval_centroid r0.x, r0.x", "eval_centroid r0.x, v0.x", "no input"),
        ("switch r0.x\n case -l(1)\n endswitch", "switch r0.x\n case l(-1)\n endswitch", "no plain label"),
    ] {
        let error = refusal(&format!("{header}\n {code}"));
        assert!(error.cause().contains(cause), "{code}: {error}");
        module_of(&format!("{header}\n {sound}"), &Arena::default());
    }
    let ranged = |register| {
        format!(
            "vs_5_1\n dcl_temps 1\n dcl_resource_raw t0[3][3], 0\n ld_raw r0.x, l(0), t0[3].x
            ld_raw r0.x, l(0), t0[{register}].x"
        )
    };
    assert!(refusal(&ranged(4)).cause().contains("outside its range"));
    module_of(&ranged(3), &Arena::default());
}

#[test]
fn a_destination_has_a_write_mask_and_a_source_a_swizzle() {
    let bytes = assemble("vs_5_0\n mov r0.x, r1.x\n mov r0.xyzw, r1.xyzw", &[]);
    let [scalar, vector] = [[0x0010_0012, 0, 0x0010_000a, 1], [0x0010_00f2, 0, 0x0010_0e46, 1]];
    assert!(bytes.ends_with(&assemble::bytes_of(&[&scalar[..], &[0x0500_0036], &vector].concat())));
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
