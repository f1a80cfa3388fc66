use super::*;

const SHADER: &[u8] = b"define i32 @f(i32 %a) {\n  %dead = add i32 %a, 1\n  ret i32 %a\n}\n";

fn text(text: *const c_char) -> String {
    // SAFETY: the library hands out strings that end in a zero.
    unsafe { CStr::from_ptr(text) }.to_str().unwrap().to_owned()
}

fn optimize(context: Option<&mut ShaderkilnContext>, input: &[u8]) -> (ShaderkilnResult, Vec<u8>) {
    // SAFETY: the input is a slice, and the output is copied before the context's next call.
    unsafe {
        let result = shaderkiln_optimize(context, input.as_ptr(), input.len());
        (result, slice::from_raw_parts(result.output.data, result.output.size).to_vec())
    }
}

fn set_passes(context: &mut ShaderkilnContext, passes: &CStr) -> *const c_char {
    let (passes, strip, no) = (passes.as_ptr(), ptr::null(), false);
    let options = ShaderkilnOptions { passes, strip, emit: 0, verify: no, sign: no, convert_dxbc: no, parallel: no };
    // SAFETY: the one string is a C string.
    unsafe { shaderkiln_set_options(Some(context), Some(&options)) }
}

#[test]
fn c_gives_the_bytes_that_rust_gives_and_wrong_options_change_nothing() {
    let mut context = shaderkiln_context_new();
    assert!(set_passes(&mut context, c"dce").is_null());
    assert!(text(set_passes(&mut context, c"none,nonsense")).contains("no pass is named"));
    let (result, output) = optimize(Some(&mut context), SHADER);
    let options = Options { passes: "dce".parse().unwrap(), ..Options::default() };
    assert_eq!(output, Optimizer::new().optimize(SHADER, &options).unwrap().bytes);
    assert_eq!(
        (result.status, result.before.instructions, result.after.instructions),
        (ShaderkilnStatus::Changed, 2, 1)
    );
}

#[test]
fn a_failure_has_a_message_and_gives_the_input_back() {
    let mut context = shaderkiln_context_new();
    let (result, output) = optimize(Some(&mut context), b"DXBC, cut short");
    assert_eq!((result.status, &output[..]), (ShaderkilnStatus::Damaged, &b"DXBC, cut short"[..]));
    assert!(!text(result.message).is_empty());
}

#[test]
fn null_is_refused() {
    assert_eq!(optimize(None, SHADER).0.status, ShaderkilnStatus::Refused);
    let mut context = shaderkiln_context_new();
    // SAFETY: null is checked for, and never read.
    let mut of_null = |size| unsafe { shaderkiln_optimize(Some(&mut context), ptr::null(), size) }.status;
    assert_eq!([of_null(8), of_null(0)], [ShaderkilnStatus::Refused, ShaderkilnStatus::NotAShader]);
    shaderkiln_context_free(None);
}

fn set_option(context: &mut ShaderkilnContext, name: &CStr, value: &CStr) -> Option<String> {
    // SAFETY: both are C strings.
    let error = unsafe { shaderkiln_set_option(Some(context), name.as_ptr(), value.as_ptr()) };
    (!error.is_null()).then(|| text(error))
}

#[test]
fn an_option_is_set_by_name_and_an_unknown_one_is_named() {
    let mut context = shaderkiln_context_new();
    assert_eq!(
        [(c"emit", c"bc"), (c"parallel", c"false")].map(|it| set_option(&mut context, it.0, it.1)),
        [None, None]
    );
    assert!(set_option(&mut context, c"shine", c"true").unwrap().contains("shine"));
    assert!(set_option(&mut context, c"sign", c"yes").unwrap().contains("true or false"));
    assert!(optimize(Some(&mut context), SHADER).1.starts_with(b"BC"));
}

#[test]
fn what_was_to_be_stripped_is_never_handed_back() {
    let mut context = shaderkiln_context_new();
    assert_eq!(set_option(&mut context, c"strip", c"debug"), None);
    for (input, status) in [
        (&b"DXBC, cut short"[..], ShaderkilnStatus::Damaged),
        (b"Microsoft C/C++ MSF 7.00, and sources", ShaderkilnStatus::LeftOut),
    ] {
        let (result, output) = optimize(Some(&mut context), input);
        assert_eq!((result.status, output.len()), (status, 0));
    }
}
