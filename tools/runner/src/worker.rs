//! The work on one shader. It gets a process of its own, because dxil-spirv and the driver can crash or hang.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use rlimit::Resource;

use crate::{execute, translate};

const MEMORY_BYTES: u64 = 4 << 30;

/// What to do with each shader.
#[derive(clap::Args)]
pub struct Job {
    /// The folder where conda-forge's spirv-tools, mesa-lavapipe and libvulkan-loader are installed.
    #[arg(long)]
    prefix: PathBuf,
    /// Also dispatches one group on a structured buffer of 1,024 words at u0, the only resource.
    #[arg(long)]
    pub execute: bool,
    /// The register, in space 0, of NVAPI's marker UAV.
    #[arg(long, value_name = "REGISTER")]
    nvapi: Option<u32>,
    /// The CPU time after which a shader counts as hanging.
    #[arg(long, default_value_t = 10)]
    seconds: u64,
}

impl Job {
    /// Does the job in a child process. Gives the buffers that the shader leaves: none, unless it is executed.
    pub fn run(&self, shader: &Path, spirv: Option<&Path>) -> Result<Vec<u8>> {
        let mut child = Command::new(env::current_exe()?);
        child.arg("worker").arg(shader).arg("--prefix").arg(&self.prefix);
        child.arg(format!("--seconds={}", self.seconds));
        child.args(self.execute.then_some("--execute"));
        child.args(self.nvapi.map(|register| format!("--nvapi={register}")));
        if let Some(spirv) = spirv {
            child.arg("--spirv").arg(spirv);
        }
        child.env("VK_DRIVER_FILES", self.prefix.join("share/vulkan/icd.d"));
        child.envs([("MESA_SHADER_CACHE_DISABLE", "true"), ("LP_NUM_THREADS", "1"), ("RUST_BACKTRACE", "0")]);
        let output = child.output()?;
        match output.status.code() {
            Some(0) => Ok(output.stdout),
            Some(_) => bail!("{}", String::from_utf8_lossy(&output.stderr).lines().last().unwrap_or_default()),
            None => bail!("crash or hang: {}", output.status),
        }
    }

    /// Does the job in this process. `spirv` is where to write the modules, without an extension.
    pub fn run_here(&self, shader: &Path, spirv: Option<&Path>) -> Result<Vec<u8>> {
        Resource::CPU.set(self.seconds, self.seconds)?;
        Resource::AS.set(MEMORY_BYTES, MEMORY_BYTES)?;
        Resource::CORE.set(0, 0)?;
        let modules = translate::translate(&fs::read(shader)?, self.nvapi)?;
        for (index, module) in modules.iter().enumerate() {
            if let Some(path) = spirv {
                let extension = if index == 0 { "spv".to_owned() } else { format!("{index}.spv") };
                fs::create_dir_all(path.parent().context("no folder")?)?;
                fs::write(path.with_added_extension(extension), bytemuck::cast_slice(module))?;
            }
        }
        modules.iter().try_for_each(|module| self.validate(module))?;
        if !self.execute {
            return Ok(Vec::new());
        }
        let buffers = execute::execute(&self.prefix.join("lib/libvulkan.so.1"), &modules[0])?;
        Ok(bytemuck::cast_slice(&buffers).to_vec())
    }

    fn validate(&self, module: &[u32]) -> Result<()> {
        let mut validator = Command::new(self.prefix.join("bin/spirv-val"))
            .args(["--target-env", "vulkan1.3", "--scalar-block-layout", "-"])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .context("cannot start spirv-val")?;
        validator.stdin.take().context("no pipe")?.write_all(bytemuck::cast_slice(module))?;
        let output = validator.wait_with_output()?;
        let message = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "invalid SPIR-V: {}", message.lines().next().unwrap_or_default());
        Ok(())
    }
}
