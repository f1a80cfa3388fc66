//! A file that holds a shader, and the way from it to the IR.

use super::format::is_wide_text;
use super::{Counts, Format, MAX_SHADER_BYTES};
use crate::arena::Arena;
use crate::dxil::{self, Description, Summary};
use crate::formats::container::{self, Container, Program, tag};
use crate::formats::{bitcode, dxbc, text};
use crate::ir::{Body, Module, Op};
use crate::{Error, Result};

/// A shader in its file. Only the wrapping has been checked.
#[derive(Clone, Copy)]
pub(super) struct Input<'a> {
    pub bytes: &'a [u8],
    pub format: Format,
    pub container: Option<Container<'a>>,
    /// The `DXIL` part, if there is one.
    pub program: Option<Program<'a>>,
}

impl<'a> Input<'a> {
    /// The shader in `bytes`, if there is one.
    pub fn open(bytes: &'a [u8]) -> Result<Option<Self>> {
        let container = bytes.starts_with(container::MAGIC).then(|| Container::parse(bytes)).transpose()?;
        let Some(format) = container.as_ref().map_or_else(|| Format::of_bare(bytes), Format::of_container) else {
            return if is_wide_text(bytes) {
                Err(Error::damaged("the text is UTF-16: save it as UTF-8"))
            } else {
                Ok(None)
            };
        };
        if bytes.len() > MAX_SHADER_BYTES {
            return Err(Error::damaged(format!("the file is over the limit of {} MiB", MAX_SHADER_BYTES >> 20)));
        }
        let program = container.and_then(|container| container.find(tag::PROGRAM)).map(Program::parse).transpose()?;
        Ok(Some(Self { bytes, format, container, program }))
    }

    /// The container, if it holds DXBC.
    pub fn tokens(&self) -> Option<Container<'a>> {
        self.container.filter(|_| self.format == Format::Dxbc)
    }

    /// Reads the module. DXBC is converted, and comes in register form.
    pub fn read(&self, arena: &'a Arena) -> Result<Module<'a>> {
        self.read_with(arena, false)
    }

    /// With `parallel`, the functions of a large module are shared out among threads.
    pub fn read_with(&self, arena: &'a Arena, parallel: bool) -> Result<Module<'a>> {
        if let Some(container) = self.tokens() {
            return Ok(dxbc::convert(&container, arena, false)?.module);
        }
        match (self.program, self.format) {
            (Some(program), _) => {
                let module = bitcode::read_with(program.bitcode, arena, parallel).map_err(|error| {
                    // What cannot be read in a newer shader may be sound.
                    dxil::newer_model(program.version.model)
                        .map_or_else(|| error.within(program.start), Error::unsupported)
                })?;
                if module.is_dxil() {
                    Ok(module)
                } else {
                    Err(Error::unsupported("a DXIL part in a newer bitcode format"))
                }
            }
            (None, Format::Bitcode) => bitcode::read_with(self.bytes, arena, parallel),
            (None, _) => text::read(self.bytes, arena),
        }
    }

    /// The flags that `description` declares, with the parts that repeat facts about the code.
    pub fn summary(&self, description: &Description<'_>) -> Summary<'a> {
        let part = |tag| Some(self.container?.find(tag)?.data);
        Summary {
            flags: description.flags,
            features: part(tag::FEATURES),
            pipeline_state: part(tag::PIPELINE_STATE),
            runtime_data: part(tag::RUNTIME_DATA),
        }
    }
}

/// The container in `bytes`, if they hold a sound one.
pub(super) fn container_in(bytes: &[u8]) -> Option<Container<'_>> {
    bytes.starts_with(container::MAGIC).then(|| Container::parse(bytes).ok()).flatten()
}

impl Counts {
    /// The instructions and casts of `module`, and no bytes.
    pub(super) fn of(module: &Module<'_>) -> Self {
        let casts = |body: &Body<'_>| {
            let is_on_values = |&cast: &_| !body.is_constant(cast) && module.types.space(body.ty(cast)).is_none();
            body.rows_of(Op::Bitcast).filter(is_on_values).count()
        };
        let total = |count: &dyn Fn(&Body<'_>) -> usize| module.bodies.iter().map(count).sum::<usize>() as u64;
        Self { instructions: total(&|body| body.inst_count()), casts: total(&casts), bytes: 0 }
    }
}
