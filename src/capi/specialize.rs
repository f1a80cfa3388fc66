//! Permutations through the C interface.

use std::ffi::c_char;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{ptr, slice};

use super::{
    NULL_ARGUMENT, PANICKED, ShaderkilnBuffer, ShaderkilnContext, ShaderkilnResult, ShaderkilnStatus, text_at,
};
use crate::{Error, OpenShader, Result};

/// A shader that is ready for permutations. Any number of threads may use it at once, each with its own context.
pub struct ShaderkilnOpenShader(OpenShader);

/// A value for a field of a constant buffer, or for a placeholder. Both texts are as on the command line.
#[repr(C)]
pub struct ShaderkilnValue {
    /// Such as "Options.lights[2].kind", "Radius" or "id:3".
    pub name: *const c_char,
    /// Such as "4", "true" or "1,0.5,0.25".
    pub value: *const c_char,
}

/// Prepares a shader for permutations, with the context's options, and puts it in `shader`. It keeps nothing of the
/// context or of `data`; free it with `shaderkiln_open_shader_free`. Gives null; or what is wrong, and then `shader`
/// gets null. That text holds until the next call with the same context.
///
/// # Safety
/// `data` is as for `shaderkiln_optimize`. `shader` is null or points to room for a pointer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shaderkiln_prepare(
    context: Option<&mut ShaderkilnContext>,
    data: *const u8,
    size: usize,
    shader: *mut *mut ShaderkilnOpenShader,
) -> *const c_char {
    if shader.is_null() {
        return NULL_ARGUMENT.as_ptr();
    }
    // SAFETY: the caller vouches for the room.
    let put = |prepared| unsafe { shader.write(prepared) };
    put(ptr::null_mut());
    let (Some(context), false) = (context, data.is_null()) else { return NULL_ARGUMENT.as_ptr() };
    // SAFETY: the caller vouches for the bytes.
    let bytes = unsafe { slice::from_raw_parts(data, size) };
    context.configure(|context| {
        put(Box::into_raw(Box::new(ShaderkilnOpenShader(context.optimizer.prepare(bytes, &context.options)?))));
        Ok(())
    })
}

/// Frees a prepared shader. Null is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn shaderkiln_open_shader_free(shader: Option<Box<ShaderkilnOpenShader>>) {
    drop(shader);
}

/// Makes the permutation of `shader` that has these `count` values. The status is `CHANGED`, or else a failure whose
/// output is empty. The options are those that the shader was prepared with.
///
/// # Safety
/// `values` points to `count` elements, whose strings are null or end in a zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shaderkiln_specialize(
    context: Option<&mut ShaderkilnContext>,
    shader: Option<&ShaderkilnOpenShader>,
    values: *const ShaderkilnValue,
    count: usize,
) -> ShaderkilnResult {
    let nothing = ShaderkilnBuffer { data: ptr::null(), size: 0 };
    let (Some(context), Some(ShaderkilnOpenShader(shader)), false) = (context, shader, values.is_null() && count > 0)
    else {
        return ShaderkilnResult::failed(ShaderkilnStatus::Refused, nothing, NULL_ARGUMENT.as_ptr());
    };
    let ShaderkilnContext { optimizer, messages, .. } = context;
    messages.clear();
    let work = AssertUnwindSafe(|| {
        let mut permutation = shader.permutation();
        let set: Result<()> = (0..count).try_for_each(|index| {
            // SAFETY: the caller vouches for `count` values, and for their strings.
            let texts = unsafe { text_at((*values.add(index)).name).zip(text_at((*values.add(index)).value)) };
            let (name, value) = texts.ok_or_else(|| Error::refused(NULL_ARGUMENT.to_string_lossy()))?;
            permutation.set(&name, value).map(drop)
        });
        ShaderkilnResult::of(set.and_then(|()| optimizer.specialize(&permutation)), nothing, messages)
    });
    catch_unwind(work).unwrap_or(ShaderkilnResult::failed(ShaderkilnStatus::Internal, nothing, PANICKED.as_ptr()))
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;
    use crate::capi::shaderkiln_context_new;
    use crate::{Optimizer, Options};

    #[test]
    fn c_gives_the_bytes_that_rust_gives_and_a_failure_gives_none() {
        let fog = include_bytes!("../../corpora/uber/fog.dxil");
        let (mut optimizer, mut context, mut shader) = (Optimizer::new(), shaderkiln_context_new(), ptr::null_mut());
        let open = optimizer.prepare(fog, &Options::default()).unwrap();
        let expected = optimizer.specialize(open.permutation().set("Steps", 2).unwrap()).unwrap().bytes;
        let [right, wrong, null] = [c"Steps".as_ptr(), c"Step".as_ptr(), ptr::null()]
            .map(|name| ShaderkilnValue { name, value: c"2".as_ptr() });
        // SAFETY: the inputs are slices and C strings, and each result is read before the context's next call.
        unsafe {
            assert!(
                !shaderkiln_prepare(Some(&mut context), fog.as_ptr(), 100, &mut shader).is_null() && shader.is_null()
            );
            assert!(shaderkiln_prepare(Some(&mut context), fog.as_ptr(), fog.len(), &mut shader).is_null());
            let result = shaderkiln_specialize(Some(&mut context), shader.as_ref(), &right, 1);
            assert_eq!(slice::from_raw_parts(result.output.data, result.output.size), expected);
            for (value, message) in [(wrong, "Options.Steps"), (null, "null")] {
                let result = shaderkiln_specialize(Some(&mut context), shader.as_ref(), &value, 1);
                assert_eq!((result.status, result.output.size), (ShaderkilnStatus::Refused, 0));
                assert!(CStr::from_ptr(result.message).to_string_lossy().contains(message));
            }
            shaderkiln_open_shader_free(Some(Box::from_raw(shader)));
        }
    }
}
