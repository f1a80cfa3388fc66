//! DXIL or DXBC to SPIR-V, through dxil-spirv with the options that vkd3d-proton gives it on a current driver.
//!
//! Nothing is freed: the process ends after one shader.

use std::ffi::c_void;
use std::{ptr, slice};

use anyhow::{Result, ensure};
use dxil_spirv_sys::*;

/// A SPIR-V module for each entry point. `nvapi` is the register of NVAPI's marker UAV.
pub fn translate(container: &[u8], nvapi: Option<u32>) -> Result<Vec<Vec<u32>>> {
    let mut blob = ptr::null_mut();
    let mut count = 0;
    // SAFETY: the bytes outlive the call, and the blob is used only once it has been parsed.
    unsafe {
        dxil_spv_begin_thread_allocator_context();
        check(dxil_spv_parse_dxil_blob(container.as_ptr().cast(), container.len(), &mut blob), "parse the shader")?;
        check(dxil_spv_parsed_blob_get_num_entry_points(blob, &mut count), "count the entry points")?;
    }
    ensure!(count > 0, "no entry point");
    let module = |index| {
        let (mut converter, mut name) = (ptr::null_mut(), ptr::null());
        let mut spirv = dxil_spv_compiled_spirv::default();
        // SAFETY: each handle is checked before its use and never freed. The converter owns the words that it points
        // to.
        unsafe {
            check(dxil_spv_create_converter(blob, &mut converter), "make a converter")?;
            if count > 1 {
                check(dxil_spv_parsed_blob_get_entry_point_name(blob, index, &mut name), "name an entry point")?;
                dxil_spv_converter_set_entry_point(converter, name);
            }
            configure(converter, nvapi)?;
            check(dxil_spv_converter_run(converter), "translate the shader")?;
            check(dxil_spv_converter_get_compiled_spirv(converter, &mut spirv), "write SPIR-V")?;
            Ok(slice::from_raw_parts(spirv.data.cast::<u32>(), spirv.size / 4).to_vec())
        }
    };
    (0..count).map(module).collect()
}

fn check(result: dxil_spv_result, action: &str) -> Result<()> {
    ensure!(result == dxil_spv_result_DXIL_SPV_SUCCESS, "dxil-spirv cannot {action} (error {result})");
    Ok(())
}

/// # Safety
/// `converter` must be alive.
unsafe fn configure(converter: dxil_spv_converter, nvapi: Option<u32>) -> Result<()> {
    macro_rules! option {
        ($tag:ident, $name:ident { $($field:ident: $value:expr),* }) => {{
            let option = $name { base: dxil_spv_option_base { type_: $tag }, $($field: $value),* };
            // SAFETY: an option starts with its base, whose tag names the rest. The converter copies it.
            check(unsafe { dxil_spv_converter_add_option(converter, ptr::from_ref(&option).cast()) }, "take an option")?;
        }};
    }
    option!(dxil_spv_option_DXIL_SPV_OPTION_SSBO_ALIGNMENT, dxil_spv_option_ssbo_alignment { alignment: 1 });
    option!(
        dxil_spv_option_DXIL_SPV_OPTION_SHADER_DEMOTE_TO_HELPER,
        dxil_spv_option_shader_demote_to_helper { supported: 1 }
    );
    option!(
        dxil_spv_option_DXIL_SPV_OPTION_TYPED_UAV_READ_WITHOUT_FORMAT,
        dxil_spv_option_typed_uav_read_without_format { supported: 1 }
    );
    option!(
        dxil_spv_option_DXIL_SPV_OPTION_SCALAR_BLOCK_LAYOUT,
        dxil_spv_option_scalar_block_layout { supported: 1, supports_per_component_robustness: 0 }
    );
    option!(
        dxil_spv_option_DXIL_SPV_OPTION_QUAD_CONTROL_RECONVERGENCE,
        dxil_spv_option_quad_control_reconvergence {
            supports_quad_control: 1,
            supports_maximal_reconvergence: 1,
            force_maximal_reconvergence: 0
        }
    );
    if let Some(register_index) = nvapi {
        option!(
            dxil_spv_option_DXIL_SPV_OPTION_NVAPI,
            dxil_spv_option_nvapi { enabled: 1, register_index: register_index, register_space: 0 }
        );
    }
    // SAFETY: the callbacks have the declared types, and need no data.
    unsafe {
        dxil_spv_converter_set_srv_remapper(converter, Some(remap_srv), ptr::null_mut());
        dxil_spv_converter_set_uav_remapper(converter, Some(remap_uav), ptr::null_mut());
        dxil_spv_converter_set_cbv_remapper(converter, Some(remap_cbv), ptr::null_mut());
        dxil_spv_converter_set_sampler_remapper(converter, Some(remap_sampler), ptr::null_mut());
    }
    Ok(())
}

/// The set is the register space, and the binding the register. Raw and structured buffers are storage buffers.
fn binding(d3d: &dxil_spv_d3d_binding) -> dxil_spv_vulkan_binding {
    let mut vulkan = dxil_spv_vulkan_binding::default();
    // Shader model 6.6 indexes the descriptor heap directly, which dxil-spirv reports as this register.
    if (d3d.register_space, d3d.register_index) == (u32::MAX, u32::MAX) {
        vulkan.bindless.use_heap = 1;
    } else {
        (vulkan.set, vulkan.binding) = (d3d.register_space, d3d.register_index);
    }
    let untyped = [
        dxil_spv_resource_kind_DXIL_SPV_RESOURCE_KIND_RAW_BUFFER,
        dxil_spv_resource_kind_DXIL_SPV_RESOURCE_KIND_STRUCTURED_BUFFER,
    ];
    if untyped.contains(&d3d.kind) {
        vulkan.descriptor_type = dxil_spv_vulkan_descriptor_type_DXIL_SPV_VULKAN_DESCRIPTOR_TYPE_SSBO;
    }
    vulkan
}

unsafe extern "C" fn remap_srv(
    _: *mut c_void,
    d3d: *const dxil_spv_d3d_binding,
    vulkan: *mut dxil_spv_srv_vulkan_binding,
) -> dxil_spv_bool {
    // SAFETY: dxil-spirv passes two initialized structs of its own.
    unsafe { (*vulkan).buffer_binding = binding(&*d3d) };
    1
}

unsafe extern "C" fn remap_uav(
    _: *mut c_void,
    d3d: *const dxil_spv_uav_d3d_binding,
    vulkan: *mut dxil_spv_uav_vulkan_binding,
) -> dxil_spv_bool {
    // SAFETY: as in `remap_srv`.
    let (buffer, vulkan) = unsafe { (binding(&(*d3d).d3d_binding), &mut *vulkan) };
    let descriptor_type = dxil_spv_vulkan_descriptor_type_DXIL_SPV_VULKAN_DESCRIPTOR_TYPE_TEXEL_BUFFER;
    vulkan.buffer_binding = buffer;
    vulkan.counter_binding = dxil_spv_vulkan_binding { set: buffer.set.wrapping_add(1), descriptor_type, ..buffer };
    1
}

unsafe extern "C" fn remap_cbv(
    _: *mut c_void,
    d3d: *const dxil_spv_d3d_binding,
    vulkan: *mut dxil_spv_cbv_vulkan_binding,
) -> dxil_spv_bool {
    // SAFETY: as in `remap_srv`.
    unsafe { (*vulkan).vulkan.uniform_binding = binding(&*d3d) };
    1
}

unsafe extern "C" fn remap_sampler(
    _: *mut c_void,
    d3d: *const dxil_spv_d3d_binding,
    vulkan: *mut dxil_spv_vulkan_binding,
) -> dxil_spv_bool {
    // SAFETY: as in `remap_srv`.
    unsafe { *vulkan = binding(&*d3d) };
    1
}
