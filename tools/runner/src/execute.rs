//! Dispatches a compute shader on Vulkan.
//!
//! Nothing is destroyed: the process ends after one shader.

use std::path::Path;
use std::slice;

use anyhow::{Context, Result};
use ash::{Device, Entry, Instance, vk};

/// The size of the shader's buffer.
pub const WORDS: usize = 1024;
/// Compiling costs far more than a dispatch, so each shader runs on this many buffers.
const DISPATCHES: usize = 16;

/// What the buffers hold at first, one after the other.
pub fn initial_buffers() -> Vec<u32> {
    let mut random = fastrand::Rng::with_seed(1);
    let word = |index: usize| match index / WORDS % 4 {
        // Small numbers let a comparison with the thread's id succeed.
        3 => random.u32(..16),
        _ => random.u32(..),
    };
    (0..DISPATCHES * WORDS).map(word).collect()
}

/// Dispatches one group on each of the initial buffers, and gives what they then hold.
pub fn execute(loader: &Path, spirv: &[u32]) -> Result<Vec<u32>> {
    // SAFETY: the library is Vulkan's loader, and `entry` keeps it loaded. Each handle is made by the device that it is
    // used with. The module has passed spirv-val, and robust buffer access bounds what it reads and writes.
    unsafe {
        let entry = Entry::load_from(loader).context("cannot load Vulkan")?;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let instance =
            entry.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)?;
        let physical = *instance.enumerate_physical_devices()?.first().context("no Vulkan device")?;
        let device = device(&instance, physical)?;
        let (buffer, words) = mapped_buffer(&instance, physical, &device)?;
        let commands = record_dispatch(&device, spirv, buffer)?;
        let queue = device.get_device_queue(0, 0);

        let mut buffers = initial_buffers();
        for contents in buffers.as_chunks_mut::<WORDS>().0 {
            words.write(*contents);
            device.queue_submit(queue, &[vk::SubmitInfo::default().command_buffers(&[commands])], vk::Fence::null())?;
            device.queue_wait_idle(queue)?;
            *contents = words.read();
        }
        // The driver's threads are still running, so its code must stay loaded.
        std::mem::forget(entry);
        Ok(buffers)
    }
}

/// A device with every core feature that it has, and maximal reconvergence, which wave operations need.
unsafe fn device(instance: &Instance, physical: vk::PhysicalDevice) -> Result<Device> {
    let mut core_1_1 = vk::PhysicalDeviceVulkan11Features::default();
    let mut core_1_2 = vk::PhysicalDeviceVulkan12Features::default();
    let mut core_1_3 = vk::PhysicalDeviceVulkan13Features::default();
    let mut reconvergence = vk::PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR::default();
    let mut features = vk::PhysicalDeviceFeatures2::default()
        .push_next(&mut core_1_1)
        .push_next(&mut core_1_2)
        .push_next(&mut core_1_3)
        .push_next(&mut reconvergence);
    let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
    let extensions = [vk::KHR_SHADER_MAXIMAL_RECONVERGENCE_NAME.as_ptr()];
    // SAFETY: see `execute`.
    unsafe {
        instance.get_physical_device_features2(physical, &mut features);
        let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&extensions);
        Ok(instance.create_device(physical, &info.push_next(&mut features), None)?)
    }
}

unsafe fn mapped_buffer(
    instance: &Instance,
    physical: vk::PhysicalDevice,
    device: &Device,
) -> Result<(vk::Buffer, *mut [u32; WORDS])> {
    let info = vk::BufferCreateInfo::default().size(4 * WORDS as u64).usage(vk::BufferUsageFlags::STORAGE_BUFFER);
    let shared = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
    // SAFETY: see `execute`.
    unsafe {
        let buffer = device.create_buffer(&info, None)?;
        let types = instance.get_physical_device_memory_properties(physical).memory_types;
        let index = types.iter().position(|ty| ty.property_flags.contains(shared)).context("no memory to map")?;
        let size = device.get_buffer_memory_requirements(buffer).size;
        let info = vk::MemoryAllocateInfo::default().allocation_size(size).memory_type_index(index as u32);
        let memory = device.allocate_memory(&info, None)?;
        device.bind_buffer_memory(buffer, memory, 0)?;
        Ok((buffer, device.map_memory(memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty())?.cast()))
    }
}

unsafe fn record_dispatch(device: &Device, spirv: &[u32], buffer: vk::Buffer) -> Result<vk::CommandBuffer> {
    const STORAGE: vk::DescriptorType = vk::DescriptorType::STORAGE_BUFFER;
    const COMPUTE: vk::ShaderStageFlags = vk::ShaderStageFlags::COMPUTE;
    // SAFETY: see `execute`.
    unsafe {
        let binding = vk::DescriptorSetLayoutBinding::default().descriptor_type(STORAGE).descriptor_count(1);
        let bindings = [binding.stage_flags(COMPUTE)];
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        let set_layouts = [device.create_descriptor_set_layout(&info, None)?];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts);
        let layout = device.create_pipeline_layout(&info, None)?;

        let module = device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(spirv), None)?;
        let stage = vk::PipelineShaderStageCreateInfo::default().stage(COMPUTE).module(module).name(c"main");
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout);
        let pipelines = device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
        let pipeline = pipelines.map_err(|(_, error)| error).context("the driver refuses the pipeline")?[0];

        let sizes = [vk::DescriptorPoolSize { ty: STORAGE, descriptor_count: 1 }];
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
        let info =
            vk::DescriptorSetAllocateInfo::default().descriptor_pool(device.create_descriptor_pool(&info, None)?);
        let sets = device.allocate_descriptor_sets(&info.set_layouts(&set_layouts))?;
        let range = vk::DescriptorBufferInfo { buffer, offset: 0, range: vk::WHOLE_SIZE };
        let write = vk::WriteDescriptorSet::default().dst_set(sets[0]).descriptor_type(STORAGE);
        device.update_descriptor_sets(&[write.buffer_info(slice::from_ref(&range))], &[]);

        let pool = device.create_command_pool(&vk::CommandPoolCreateInfo::default(), None)?;
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        let commands = device.allocate_command_buffers(&info)?[0];
        device.begin_command_buffer(commands, &vk::CommandBufferBeginInfo::default())?;
        device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, pipeline);
        device.cmd_bind_descriptor_sets(commands, vk::PipelineBindPoint::COMPUTE, layout, 0, &sets, &[]);
        device.cmd_dispatch(commands, 1, 1, 1);
        device.end_command_buffer(commands)?;
        Ok(commands)
    }
}
