//! What is rewritten, what is left alone, and what is signed.

use shaderkiln::{Digest, ErrorKind, Place, Reason, Step, Verdict};

use super::*;

#[track_caller]
fn assert_passed_through(input: &[u8], options: &Options, reason: &str) {
    let (outcome, output, _) = optimize(input, options).unwrap();
    assert!(matches!(&outcome, Outcome::PassedThrough(given) if given.contains(reason)), "{outcome:?}");
    assert_eq!(output, input);
}

#[test]
fn a_signed_shader_is_hashed_and_signed_again_and_then_stays_as_it_is() {
    let input = container(&wasteful(), &[(tag::PRIVATE, b"odd")]);
    let (outcome, output, statistics) = optimize(&input, &Options::default()).unwrap();
    assert_eq!((outcome, signature(&output)), (Outcome::Changed, Signature::Signed));
    assert_eq!((statistics.before.instructions, statistics.after.instructions), (5, 4));
    assert_eq!(part(&output, tag::PRIVATE), Some(&b"odd"[..]));
    assert_eq!(statistics.new_hashes.shader, Some(Digest(Message::md5(program(&output).bitcode, 0).finish())));
    assert_ne!(statistics.old_hashes.shader, statistics.new_hashes.shader);

    let (outcome, again, _) = optimize(&output, &Options::default()).unwrap();
    assert_eq!((outcome, again), (Outcome::Unchanged, output));
}

#[test]
fn only_code_that_was_run_or_is_the_same_counts_as_verified() {
    let verdict = |text: &str, parts: &[(Tag, &[u8])]| {
        optimize(&container(text, parts), &Options { verify: true, ..Options::default() }).unwrap().2.verdict
    };
    assert_eq!(verdict(&wasteful(), &[]), Some(Verdict::Verified));
    assert_eq!(verdict(&compute("", "", 0), &[]), Some(Verdict::Verified));
    assert_eq!(verdict(&wasteful(), &[(*b"ILDB", b"module")]), None);
    let endless = wasteful().replace("%dead =", "br label %loop\nloop:\n%dead =").replace("ret void", "br label %loop");
    let statistics = optimize(endless.as_bytes(), &Options { verify: true, ..Options::default() }).unwrap().2;
    assert!(matches!(statistics.verdict, Some(Verdict::NotJudged(_))));
}

#[test]
fn leaving_register_form_is_a_gain_though_no_instruction_goes() {
    let subroutine = "define internal void @show() {
        %kept = call i32 @dx.op.tempRegLoad.i32(i32 0, i32 0)
        call void @dx.op.storeOutput.i32(i32 5, i32 0, i32 0, i8 0, i32 %kept)
        ret void
    }";
    let code = "call void @dx.op.tempRegStore.i32(i32 1, i32 0, i32 %id)\ncall void @show()";
    let (outcome, output, statistics) = optimize(compute(subroutine, code, 0).as_bytes(), &Options::default()).unwrap();
    assert_eq!((outcome, statistics.after.instructions), (Outcome::Changed, statistics.before.instructions));
    assert!(!listing(&output).contains("tempReg"));
    assert_eq!(optimize(&output, &Options::default()).unwrap().0, Outcome::Unchanged);
}

#[test]
fn markers_stay_unless_signing_is_asked_for() {
    for marker in [0, 1, 2].map(|fill| Digest([fill; 16])) {
        let mut input = container(&wasteful(), &[]);
        set_digest(&mut input, marker);
        let (outcome, _, statistics) = optimize(&input, &Options::default()).unwrap();
        assert_eq!((outcome, statistics.new_hashes.container), (Outcome::Changed, Some(marker)));
        let (_, signed, _) = optimize(&input, &Options { sign: true, ..with_passes("none") }).unwrap();
        assert_eq!((signature(&signed), &signed[20..]), (Signature::Signed, &input[20..]));
    }
}

#[test]
fn a_digest_that_matches_nothing_is_damage_unless_signing_is_asked_for() {
    let mut input = container(&wasteful(), &[]);
    input[10] ^= 1;
    for error in [optimize(&input, &Options::default()).unwrap_err(), Optimizer::new().check(&input).unwrap_err()] {
        assert_eq!((error.kind(), error.place()), (ErrorKind::Damaged, &Place::Byte(4)));
    }
    let (_, output, _) = optimize(&input, &Options { sign: true, ..Options::default() }).unwrap();
    assert_eq!(signature(&output), Signature::Signed);
}

#[test]
fn signing_or_stripping_alone_leaves_a_bare_module_as_it_is() {
    let commented = format!("; A comment.\n{}", wasteful());
    for options in [Options { sign: true, ..with_passes("none") }, stripping(Strip::DEBUG, "none")] {
        assert_eq!(optimize(commented.as_bytes(), &options).unwrap().0, Outcome::Unchanged);
    }
}

#[test]
fn signing_fails_what_breaks_a_rule_or_cannot_be_checked() {
    let invalid = compute("!unknown = !{}", "%dead = mul i32 %id, %id", 0);
    let newer = wasteful().replace("i32 6, i32 0}", "i32 6, i32 10}");
    let no_triple = wasteful().replace("target triple = \"dxil-ms-dx\"", "");
    let no_model = wasteful().replace("!\"cs\"", "!\"xs\"");
    for (text, cause) in [
        (&invalid, "named metadata"),
        (&newer, "cannot be checked"),
        (&no_triple, "triple"),
        (&no_model, "no known shader model"),
    ] {
        let mut input = container(text, &[]);
        set_digest(&mut input, Digest([0; 16]));
        for passes in ["none", "dce"] {
            let error = optimize(&input, &Options { sign: true, verify: true, ..with_passes(passes) }).unwrap_err();
            assert!(error.cause().starts_with("cannot sign") && error.cause().contains(cause), "{error}");
            assert_eq!(signature(&optimize(&input, &with_passes(passes)).unwrap().1), Signature::Unsigned);
        }
    }
    // Nor is a signature renewed that should never have been given.
    let signed = container(&invalid, &[(tag::PRIVATE, b"data")]);
    for options in [with_passes("dce"), with_passes("none"), stripping(Strip::PRIVATE, "none")] {
        assert_eq!(optimize(&signed, &options).unwrap_err().kind(), ErrorKind::Damaged);
    }
}

#[test]
fn a_module_without_a_triple_gets_guards_only_for_constants_that_the_passes_make() {
    for (divisor, result) in [("%zero", "udiv i32 %id, %"), ("0", "udiv i32 %id, 0")] {
        let code = format!("%one = add i32 0, 1\n%zero = sub i32 %one, 1\n%quotient = udiv i32 %id, {divisor}");
        let text = compute("", &code, 0)
            .replace("i32 %id, i8 15", "i32 %quotient, i8 15")
            .replace("target triple = \"dxil-ms-dx\"", "");
        let (outcome, output, _) = optimize(text.as_bytes(), &Options::default()).unwrap();
        let output = listing(&output);
        assert_eq!(outcome, Outcome::Changed);
        assert!(output.contains(result) && !output.contains("%one"), "{output}");
    }
}

#[test]
fn symbols_hold_the_code_until_they_are_stripped() {
    for (tag, reason) in [(*b"ILDB", Reason::DebugInfo), (tag::PDB_NAME, Reason::NamesPdb)] {
        let mut input = container(&wasteful(), &[(tag, b"symbols"), (*b"STAT", b"names")]);
        let hash_flags = Container::parse(&input).unwrap().find(tag::HASH).unwrap().start;
        input[hash_flags] = 1;
        sign(&mut input);
        assert_passed_through(&input, &Options::default(), &reason);

        let (_, output, statistics) = optimize(&input, &stripping(Strip::REFLECTION, "default")).unwrap();
        assert!([tag::PROGRAM, tag::HASH, tag].iter().all(|&tag| part(&output, tag) == part(&input, tag)));
        assert_eq!((part(&output, *b"STAT"), statistics.code_kept), (None, Some(reason)));

        let (_, output, statistics) = optimize(&input, &stripping(Strip::DEBUG, "default")).unwrap();
        assert_eq!((statistics.after.instructions, part(&output, tag)), (4, None));
        let hash = Message::md5(program(&output).bitcode, 0).finish();
        assert_eq!(part(&output, tag::HASH).unwrap(), [&[0; 4][..], &hash].concat());
    }
    let nothing_to_gain = container(&compute("", "", 0), &[(*b"ILDB", b"module"), (tag::PDB_NAME, b"name")]);
    let (_, output, _) = optimize(&nothing_to_gain, &stripping(Strip::DEBUG, "default")).unwrap();
    assert_eq!([*b"ILDB", tag::PDB_NAME].map(|tag| part(&output, tag)), [None, Some(&b"name"[..])]);
}

#[test]
fn no_pass_runs_around_a_placeholder_or_in_a_shader_of_unknown_rules() {
    let cases = [
        (compute("", &format!("%dead = add i32 %id, {}", 0x4567_8903), 0), "placeholders"),
        (wasteful().replace("i32 1, i32 10}", "i32 1, i32 11}"), "validator version newer"),
        (wasteful().replace("i32 6, i32 0}", "i32 6, i32 10}"), "shader model newer"),
        (wasteful().replace("\"cs\", i32 6, i32 0}", "\"lib\", i32 6, i32 15}"), "lib_6_x"),
    ];
    for (text, reason) in cases {
        let input = container(&text, &[(*b"STAT", b"names")]);
        assert_passed_through(&input, &Options::default(), reason);
        assert_passed_through(&input, &with_passes("none"), reason);
        let (_, output, _) = optimize(&input, &stripping(Strip::all(), "default")).unwrap();
        assert_eq!((part(&output, tag::PROGRAM), part(&output, *b"STAT")), (part(&input, tag::PROGRAM), None));
    }
    let near_miss = container(&compute("", &format!("%dead = add i32 %id, {}", 0x4567_8a03), 0), &[]);
    assert_eq!(optimize(&near_miss, &Options::default()).unwrap().0, Outcome::Changed);
}

#[test]
fn an_engines_trailer_is_not_lost() {
    let input = [container(&wasteful(), &[]), b"more".to_vec()].concat();
    assert_passed_through(&input, &Options::default(), "after the end");
    let options = Options { sign: true, ..stripping(Strip::DEBUG, "default") };
    let mut input = [container(&wasteful(), &[(*b"ILDB", b"module")]), b"more".to_vec()].concat();
    set_digest(&mut input, Digest([0; 16]));
    assert_eq!(optimize(&input, &options).unwrap().1, [container(&wasteful(), &[]), b"more".to_vec()].concat());
}

#[test]
fn a_container_without_code_is_no_shader() {
    let mut input = Vec::new();
    let mut writer = Writer::new(&mut input, 1);
    writer.part(tag::ROOT_SIGNATURE, b"data");
    writer.finish();
    let (outcome, output, _) = optimize(&input, &stripping(Strip::all(), "default")).unwrap();
    assert_eq!((outcome, output), (Outcome::NotAShader, input));
}

#[test]
fn a_shader_in_utf_16_is_named_as_such_and_other_such_text_is_no_shader() {
    for unit in [u16::to_le_bytes, u16::to_be_bytes] {
        let outcome = |text: &str| {
            let wide: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect();
            optimize(&wide, &Options::default()).map(|result| result.0)
        };
        assert!(outcome(&wasteful()).unwrap_err().cause().contains("UTF-16"));
        assert_eq!(outcome("[Settings]"), Ok(Outcome::NotAShader));
    }
}

#[test]
fn no_flipped_bit_under_a_fresh_signature_is_our_own_fault() {
    let input = container(&wasteful(), &[]);
    let mut optimizer = Optimizer::new();
    let mut refused = 0;
    for bit in (20 * 8..input.len() * 8).step_by(3) {
        let mut damaged = input.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        sign(&mut damaged);
        if let Err(error) = optimizer.optimize(&damaged, &Options::default()) {
            assert_eq!(error.kind(), ErrorKind::Damaged, "bit {bit}: {error}");
            refused += 1;
        }
    }
    assert!(refused > input.len() / 3);
}

#[test]
fn a_group_gives_what_its_shaders_give_alone() {
    let sized = |size| container(&wasteful(), &[(tag::PRIVATE, &vec![7; size])]);
    let mut inputs: Vec<_> = (0..40).map(|index| sized(index * 37)).collect();
    inputs[3][5] ^= 1;
    inputs[4] = b"notes".to_vec();
    inputs[5] = wasteful().into_bytes();
    inputs[6].truncate(100);
    let mut optimizer = Optimizer::new();
    optimizer.set_timed(true);
    let steps = optimizer.optimize(&inputs[0], &Options::default()).unwrap().timings.to_vec();
    assert!(
        [Step::Read, Step::Check, Step::Write, Step::Sign]
            .iter()
            .all(|&step| steps.iter().any(|timing| timing.step == step))
    );
    for group in [&inputs[..], &inputs[2..9], &[]] {
        let together = optimizer.optimize_many(group, &Options::default());
        let together = together.map(|result| result.map(|one| (one.outcome, one.bytes.to_vec(), one.statistics)));
        let alone = group.iter().map(|input| optimize(input, &Options::default()));
        assert_eq!(together.collect::<Vec<_>>(), alone.collect::<Vec<_>>());
    }
}

#[test]
fn results_that_keep_going_stale_hide_no_other_from_cse() {
    let products =
        |name| (3..200).map(move |n| format!("%{name}{n} = mul i32 %a, {n}\nstore volatile i32 %{name}{n}, ptr %p\n"));
    let loads = (0..100).flat_map(|n| {
        (0..8).map(move |m| format!("%l{n}.{m} = load i32, ptr %q{m}\nstore volatile i32 %l{n}.{m}, ptr %p\n"))
    });
    let code: String = products("x").chain(loads).chain(products("y")).collect();
    let pointers: String = (0..8).map(|m| format!(", ptr %q{m}")).collect();
    let text = format!("define void @f(i32 %a, ptr %p{pointers}) {{\n{code}ret void\n}}");
    let (_, _, statistics) = optimize(text.as_bytes(), &with_passes("cse")).unwrap();
    assert_eq!(statistics.before.instructions - statistics.after.instructions, 197);
}

#[test]
fn modern_text_stays_modern_when_its_last_modern_word_goes() {
    let input = b"define i32 @f() {\n%slot = alloca i32\n%a = load i32, ptr %slot\n%b = add i32 %a, %a\nret i32 %b\n}";
    let options = Options { verify: true, ..with_passes("sroa") };
    let (outcome, output, _) = optimize(input, &options).unwrap();
    assert_eq!(outcome, Outcome::Changed);
    // DXIL would not allow this operand.
    assert!(listing(&output).contains("add i32 undef, undef"));
    assert_eq!(Optimizer::new().check(&output), Ok(Outcome::Unchanged));
}

#[test]
fn no_pass_puts_modern_ir_in_a_container() {
    let text = "target triple = \"\"\ndefine void @f(i32* %p) {\nret void\n}";
    let options = with_passes("simplify-pointer-bitcast");
    assert_eq!(optimize(text.as_bytes(), &options).unwrap().0, Outcome::Changed);
    let error = optimize(&container(text, &[]), &options).unwrap_err();
    assert_eq!(error.cause(), "the passes for SPIR-V cannot take a DXIL container");
}

#[test]
fn odd_integers_that_an_older_validator_signed_are_passed_through() {
    let code = "%unused = add i32 %id, 1\n%wide = zext i32 %id to i33
        %square = mul i33 %wide, %wide\n%half = lshr i33 %square, 1\n%sum = trunc i33 %half to i32
        store i32 %sum, i32 addrspace(3)* @total";
    let mut shader = container(&compute("@total = addrspace(3) global i32 undef", code, 0), &[]);
    shader[4..20].fill(0);
    assert!(optimize(&shader, &Options { sign: true, ..Options::default() }).is_err());
    sign(&mut shader);
    let (outcome, bytes, _) = optimize(&shader, &Options::default()).unwrap();
    assert!(matches!(&outcome, Outcome::PassedThrough(reason) if reason.contains("older validators")), "{outcome:?}");
    assert_eq!(bytes, shader);
}
