//! The C interface. `include/shaderkiln.h` is generated from this file.
//!
//! No panic crosses the boundary, and nothing here is global: each thread makes its own context.
//!
//! The structs never change, since callers allocate them. A new option gets a name for `shaderkiln_set_option`.

mod specialize;

use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{ptr, slice};

pub use self::specialize::*;
use crate::shader::parse_switch;
use crate::{Counts, Emit, Error, ErrorKind, Optimized, Optimizer, Options, Outcome, Result, Signature};

/// The output has the form of the input.
pub const SHADERKILN_EMIT_SAME: u32 = 0;
/// The output is bare LLVM bitcode.
pub const SHADERKILN_EMIT_BITCODE: u32 = 1;
/// The output is LLVM text, with no zero at its end.
pub const SHADERKILN_EMIT_TEXT: u32 = 2;

const PANICKED: &CStr = c"shaderkiln panicked";
const NULL_ARGUMENT: &CStr = c"an argument is null";

/// Options, and memory that is reused from one shader to the next. One thread may use it at a time.
pub struct ShaderkilnContext {
    optimizer: Optimizer,
    options: Options,
    /// The texts that the last call handed out.
    messages: Vec<CString>,
}

/// The commonest options. All zeros is the safe default. This struct never grows: see `shaderkiln_set_option`.
#[repr(C)]
pub struct ShaderkilnOptions {
    /// Pass names with commas between, or "none". Null for the default pipeline.
    pub passes: *const c_char,
    /// Of "debug", "reflection", "private" and "root-signature", those to drop, with commas between. May be null.
    pub strip: *const c_char,
    /// One of the `SHADERKILN_EMIT_` values.
    pub emit: u32,
    /// Runs the shader before and after. A difference is an error.
    pub verify: bool,
    /// Signs every container, not only those that came in correctly signed.
    pub sign: bool,
    /// Converts DXBC to DXIL, which Direct3D 11 cannot load.
    pub convert_dxbc: bool,
    /// Shares the functions of a large module among threads. Without this the library starts none.
    pub parallel: bool,
}

/// Some bytes. `data` may be null if `size` is zero.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ShaderkilnBuffer {
    /// The first.
    pub data: *const u8,
    /// How many.
    pub size: usize,
}

/// What became of a shader. Failures are negative.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShaderkilnStatus {
    /// The output differs from the input.
    Changed = 0,
    /// There was nothing to gain.
    Unchanged = 1,
    /// The shader cannot be rewritten safely. The message says why.
    PassedThrough = 2,
    /// The input is no shader.
    NotAShader = 3,
    /// The input is a PDB, and debug info is to be stripped. The output is empty.
    LeftOut = 4,
    /// The input breaks its format, or passes a stated limit.
    Damaged = -1,
    /// What was asked for cannot be done to this input, or an argument is null.
    Refused = -2,
    /// A fault of shaderkiln. The context can still be used.
    Internal = -3,
}

/// The size of a shader's code.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct ShaderkilnCounts {
    /// Instructions. Code that was not read has none.
    pub instructions: u64,
    /// Casts that keep every bit.
    pub casts: u64,
}

/// A shader after optimization. Its pointers hold until the next call with the same context.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ShaderkilnResult {
    /// What became of it.
    pub status: ShaderkilnStatus,
    /// What to ship. Unless the status is `CHANGED` or `LEFT_OUT` this is the input itself. After a failure it is the
    /// input too, but empty if that was to be stripped or to change its form.
    pub output: ShaderkilnBuffer,
    /// The place and cause of a failure; or that a wrong digest was replaced; or why the code was kept; or empty.
    /// UTF-8, never null.
    pub message: *const c_char,
    /// The input's code.
    pub before: ShaderkilnCounts,
    /// The output's code.
    pub after: ShaderkilnCounts,
}

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn shaderkiln_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// A context with the default options. Free it with `shaderkiln_context_free`.
#[unsafe(no_mangle)]
pub extern "C" fn shaderkiln_context_new() -> Box<ShaderkilnContext> {
    let mut optimizer = Optimizer::new();
    optimizer.set_parallel(false);
    Box::new(ShaderkilnContext { optimizer, options: Options::default(), messages: Vec::new() })
}

/// Frees a context, and all that its results point to. Null is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn shaderkiln_context_free(context: Option<Box<ShaderkilnContext>>) {
    drop(context);
}

/// Sets the options of later calls, and all others to their defaults. Gives null; or what is wrong, and then the
/// options stay as they were. That text holds until the next call with the same context.
///
/// # Safety
/// Each string is null or ends in a zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shaderkiln_set_options(
    context: Option<&mut ShaderkilnContext>,
    options: Option<&ShaderkilnOptions>,
) -> *const c_char {
    let (Some(context), Some(given)) = (context, options) else { return NULL_ARGUMENT.as_ptr() };
    // SAFETY: the caller vouches for the strings.
    let (passes, strip) = unsafe { (text_at(given.passes), text_at(given.strip)) };
    context.configure(|context| {
        let ShaderkilnOptions { verify, sign, convert_dxbc, .. } = *given;
        let emit = match given.emit {
            SHADERKILN_EMIT_SAME => Emit::Same,
            SHADERKILN_EMIT_BITCODE => Emit::Bitcode,
            SHADERKILN_EMIT_TEXT => Emit::Text,
            other => return Err(Error::refused(format!("{other} is no value for emit"))),
        };
        let mut options = Options { emit, verify, sign, convert_dxbc, ..Options::default() };
        options.set("passes", passes.as_deref().unwrap_or("default"))?;
        options.set("strip", strip.as_deref().unwrap_or(""))?;
        context.options = options;
        context.optimizer.set_parallel(given.parallel);
        Ok(())
    })
}

/// Sets one option of later calls, by its name and value on the command line: "passes", "strip", "emit", and the
/// switches "verify", "sign", "convert-dxbc" and "parallel", which take "true" or "false". Gives what
/// `shaderkiln_set_options` gives. A library that is too old for an option says that it knows no such name.
///
/// # Safety
/// Each string is null or ends in a zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shaderkiln_set_option(
    context: Option<&mut ShaderkilnContext>,
    name: *const c_char,
    value: *const c_char,
) -> *const c_char {
    // SAFETY: the caller vouches for the strings.
    let (name, value) = unsafe { (text_at(name), text_at(value)) };
    let (Some(context), Some(name), Some(value)) = (context, name, value) else { return NULL_ARGUMENT.as_ptr() };
    context.configure(|context| match name.as_str() {
        "parallel" => parse_switch(&name, &value).map(|parallel| context.optimizer.set_parallel(parallel)),
        _ => context.options.set(&name, &value),
    })
}

impl ShaderkilnContext {
    /// Calls `change`. Gives null, or the text of its error.
    fn configure(&mut self, change: impl FnOnce(&mut Self) -> Result<()>) -> *const c_char {
        self.messages.clear();
        match catch_unwind(AssertUnwindSafe(|| change(self))) {
            Ok(Ok(())) => ptr::null(),
            Ok(Err(error)) => keep(&mut self.messages, &error.to_string()),
            Err(_) => PANICKED.as_ptr(),
        }
    }
}

/// # Safety
/// `text` is null or ends in a zero.
unsafe fn text_at(text: *const c_char) -> Option<String> {
    // SAFETY: the caller vouches for the string.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned())
}

/// Optimizes one shader.
///
/// # Safety
/// `data` points to `size` bytes. They are not an output of this context: copy such an output first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shaderkiln_optimize(
    context: Option<&mut ShaderkilnContext>,
    data: *const u8,
    size: usize,
) -> ShaderkilnResult {
    let input = ShaderkilnBuffer { data, size };
    let mut result = ShaderkilnResult::failed(ShaderkilnStatus::Internal, input, PANICKED.as_ptr());
    // SAFETY: there is one input, which the caller vouches for, and room for one result.
    unsafe { shaderkiln_optimize_many(context, &input, 1, &mut result) };
    result
}

/// Optimizes `count` shaders, and writes a result for each. Groups of about 64 are faster than single shaders,
/// because their digests are computed side by side.
///
/// # Safety
/// `inputs` and `results` each point to `count` elements. Each input is as for `shaderkiln_optimize`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shaderkiln_optimize_many(
    context: Option<&mut ShaderkilnContext>,
    inputs: *const ShaderkilnBuffer,
    count: usize,
    results: *mut ShaderkilnResult,
) {
    if inputs.is_null() || results.is_null() {
        return;
    }
    // SAFETY: the caller vouches for `count` inputs.
    let inputs = unsafe { slice::from_raw_parts(inputs, count) };
    // SAFETY: the caller vouches for room for `count` results, and each index comes from `inputs`.
    let put = |index: usize, result| unsafe { results.add(index).write(result) };
    let may_ship_input = context.as_ref().is_none_or(|context| context.options.may_ship_input());
    let fallback =
        |index: usize| ShaderkilnBuffer { size: if may_ship_input { inputs[index].size } else { 0 }, ..inputs[index] };
    let fail_all = |status, message: &'static CStr| {
        (0..count).for_each(|index| put(index, ShaderkilnResult::failed(status, fallback(index), message.as_ptr())));
    };
    let bytes_of = |input: &ShaderkilnBuffer| match input.size {
        0 => Some(&[][..]),
        // SAFETY: the caller vouches for the bytes.
        size => (!input.data.is_null()).then(|| unsafe { slice::from_raw_parts(input.data, size) }),
    };
    let (Some(context), Some(shaders)) = (context, inputs.iter().map(bytes_of).collect::<Option<Vec<_>>>()) else {
        return fail_all(ShaderkilnStatus::Refused, NULL_ARGUMENT);
    };
    let ShaderkilnContext { optimizer, options, messages } = context;
    messages.clear();
    let work = AssertUnwindSafe(|| {
        for (index, result) in optimizer.optimize_many(&shaders, options).enumerate() {
            put(index, ShaderkilnResult::of(result, fallback(index), messages));
        }
    });
    if catch_unwind(work).is_err() {
        fail_all(ShaderkilnStatus::Internal, PANICKED);
    }
}

impl ShaderkilnResult {
    fn failed(status: ShaderkilnStatus, output: ShaderkilnBuffer, message: *const c_char) -> Self {
        Self { status, output, message, before: Default::default(), after: Default::default() }
    }

    fn of(result: Result<Optimized>, fallback: ShaderkilnBuffer, messages: &mut Vec<CString>) -> Self {
        let Optimized { bytes, outcome, statistics, .. } = match result {
            Ok(optimized) => optimized,
            Err(error) => {
                let status = match error.kind() {
                    ErrorKind::Damaged => ShaderkilnStatus::Damaged,
                    ErrorKind::Unsupported | ErrorKind::Refused => ShaderkilnStatus::Refused,
                    ErrorKind::Internal => ShaderkilnStatus::Internal,
                };
                return Self::failed(status, fallback, keep(messages, &error.to_string()));
            }
        };
        let (status, reason) = match outcome {
            Outcome::Changed => (ShaderkilnStatus::Changed, statistics.code_kept),
            Outcome::Unchanged => (ShaderkilnStatus::Unchanged, statistics.code_kept),
            Outcome::PassedThrough(reason) => (ShaderkilnStatus::PassedThrough, Some(reason)),
            Outcome::NotAShader => (ShaderkilnStatus::NotAShader, None),
            Outcome::LeftOut => (ShaderkilnStatus::LeftOut, None),
        };
        let message = match (statistics.old_signature, reason) {
            (Some(Signature::Wrong), _) => c"the digest was wrong, and has been replaced".as_ptr(),
            (_, Some(reason)) => keep(messages, &reason),
            (_, None) => c"".as_ptr(),
        };
        let counts = |Counts { instructions, casts, .. }| ShaderkilnCounts { instructions, casts };
        Self {
            status,
            output: ShaderkilnBuffer { data: bytes.as_ptr(), size: bytes.len() },
            message,
            before: counts(statistics.before),
            after: counts(statistics.after),
        }
    }
}

/// A C string that lives as long as it is among `messages`.
fn keep(messages: &mut Vec<CString>, text: &str) -> *const c_char {
    messages.push(CString::new(text.replace('\0', "\\0")).unwrap_or_default());
    messages[messages.len() - 1].as_ptr()
}

#[cfg(test)]
mod tests;
