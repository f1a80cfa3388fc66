//! Writes the IR as bitcode of the module's dialect. DXIL has DXC's order of blocks and its abbreviations, which
//! drivers are known to read.

mod abbreviations;
mod constants;
mod envelope;
mod function;
mod globals;
mod instruction;
mod metadata;
mod numbering;
mod types;

use rayon::prelude::*;

use self::numbering::{LocalNumbering, Numbering};
use super::MAGIC;
use super::codes::{block, module, sync_scope};
use crate::arena::{List, append};
use crate::error::Result;
use crate::formats::bitstream::Writer;
use crate::formats::block_address;
use crate::ir::{Module, map_bodies};

/// Appends the bitcode of `module` to `out`. With `parallel`, the functions of a large module are shared out among
/// threads; the bytes are the same.
pub fn write(module: &mut Module<'_>, parallel: bool, out: &mut Vec<u8>) -> Result<()> {
    module.declare_dx_ops()?;
    block_address::replace_dangling(module);
    let (arena, parallel) = (module.arena, parallel && module.is_worth_threads());
    let mut locals = module.with_bodies(|module, bodies| {
        map_bodies(arena, bodies, parallel, || (), |(), body| LocalNumbering::of(module, body))
    });
    let module = &*module;
    let numbering = Numbering::of(module, &locals);
    if module.is_dxil() {
        locals.iter_mut().zip(&module.bodies).for_each(|(local, body)| local.follow_dxc(module, body, &numbering));
    }
    let locals: &[_] = &locals;

    let code_size = |body: &crate::ir::Body<'_>| body.inst_count() * 9 + 64;
    let mut stream = Writer::new(arena, 3000 + module.bodies.iter().map(code_size).sum::<usize>());
    stream.index_width = u32::BITS - (numbering.types.len() as u32).leading_zeros();
    stream.aligned_bytes(&MAGIC);
    let mut writer = ModuleWriter { module, numbering: &numbering, stream };
    writer.write_identification();
    let top = writer.stream.begin_block(block::MODULE, 3);
    let strings = writer.write_shared();

    let ModuleWriter { mut stream, .. } = writer;
    if parallel {
        let written = module.bodies.par_iter().zip(locals).map(|(body, local)| {
            function::write(
                ModuleWriter { module, numbering: &numbering, stream: stream.fork(code_size(body)) },
                body,
                local,
            )
        });
        written.collect::<Vec<_>>().iter().for_each(|function| stream.append_block(function));
    } else {
        for (body, local) in module.bodies.iter().zip(locals) {
            stream = function::write(ModuleWriter { module, numbering: &numbering, stream }, body, local);
        }
    }
    stream.end_block(top);
    let mut writer = ModuleWriter { module, numbering: &numbering, stream };
    writer.write_strings(&strings);
    append(out, writer.stream.bytes());
    Ok(())
}

/// A stream, and the module that goes into it.
struct ModuleWriter<'r, 'a> {
    module: &'r Module<'a>,
    numbering: &'r Numbering<'a>,
    stream: Writer<'a>,
}

impl<'a> ModuleWriter<'_, 'a> {
    /// Writes all that comes before the functions' bodies. Gives the table of strings that modern records refer to.
    fn write_shared(&mut self) -> List<'a, u8> {
        let (is_dxil, numbering) = (self.module.is_dxil(), self.numbering);
        if is_dxil {
            self.stream.record(module::VERSION, &[1]);
            self.stream.block_info(abbreviations::SHARED);
            self.write_attributes();
            self.write_types();
        } else {
            self.stream.record(module::VERSION, &[2]);
            self.stream.block_info(abbreviations::MODERN_SHARED);
            self.write_types();
            self.write_attributes();
        }
        let strings = self.write_globals();
        self.write_constants(&self.module.constants, None, &numbering.constants, |constant| numbering.value(constant));
        if is_dxil {
            self.write_metadata();
            self.write_kinds(block::METADATA);
            self.write_global_names();
        } else {
            self.write_kinds(block::METADATA_KINDS);
            self.write_metadata();
            self.write_sync_scopes();
        }
        strings
    }

    fn write_sync_scopes(&mut self) {
        let block = self.stream.begin_block(block::SYNC_SCOPES, 2);
        self.module.sync_scopes.iter().for_each(|name| self.stream.text_record(sync_scope::NAME, &[], name));
        self.stream.end_block(block);
    }
}
