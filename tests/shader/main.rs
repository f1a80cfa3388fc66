//! The one-shader interface: its policy, its upkeep of containers, its checks and its memory.

mod allocations;
mod fast_path;
mod policy;
mod rules;
mod specialize;
mod strip;
mod upkeep;
mod wrappers;

use shaderkiln::formats::container::{
    Container, Message, Program, ProgramVersion, Tag, Variant, Writer, set_digest, tag,
};
use shaderkiln::{Emit, Optimizer, Options, Outcome, Result, Signature, Statistics, Strip};

/// A compute shader for validator 1.10 that stores its thread's id. The other arguments are spliced in.
fn compute(globals: &str, code: &str, flags: u64) -> String {
    format!(
        r#"target triple = "dxil-ms-dx"
%dx.types.Handle = type {{ i8* }}
%Buffer = type {{ i32 }}
{globals}
define void @main() {{
  %out = call %dx.types.Handle @dx.op.createHandle(i32 57, i8 1, i32 0, i32 0, i1 false)
  %id = call i32 @dx.op.threadId.i32(i32 93, i32 0)
  {code}
  call void @dx.op.bufferStore.i32(i32 69, %dx.types.Handle %out, i32 %id, i32 undef, i32 %id, i32 %id, i32 %id, i32 %id, i8 15)
  ret void
}}
declare %dx.types.Handle @dx.op.createHandle(i32, i8, i32, i32, i1)
declare i32 @dx.op.threadId.i32(i32, i32)
declare void @dx.op.bufferStore.i32(i32, %dx.types.Handle, i32, i32, i32, i32, i32, i32, i8)
!dx.version = !{{!0}}
!dx.valver = !{{!1}}
!dx.shaderModel = !{{!2}}
!dx.resources = !{{!3}}
!dx.entryPoints = !{{!6}}
!0 = !{{i32 1, i32 0}}
!1 = !{{i32 1, i32 10}}
!2 = !{{!"cs", i32 6, i32 0}}
!3 = !{{null, !4, null, null}}
!4 = !{{!5}}
!5 = !{{i32 0, %Buffer* undef, !"", i32 0, i32 0, i32 1, i32 10, i1 false, i1 false, i1 false, null}}
!6 = !{{void ()* @main, !"main", null, !3, !7}}
!7 = !{{i32 0, i64 {flags}, i32 4, !8}}
!8 = !{{i32 8, i32 1, i32 1}}
"#
    )
}

/// That shader with one dead instruction.
fn wasteful() -> String {
    compute("", "%dead = mul i32 %id, %id", 0)
}

fn with_passes(passes: &str) -> Options {
    Options { passes: passes.parse().unwrap(), ..Options::default() }
}

fn stripping(strip: Strip, passes: &str) -> Options {
    Options { strip, ..with_passes(passes) }
}

fn optimize(input: &[u8], options: &Options) -> Result<(Outcome, Vec<u8>, Statistics)> {
    Optimizer::new().optimize(input, options).map(|result| (result.outcome, result.bytes.to_vec(), result.statistics))
}

/// A signed container with a hash, the module of `text`, and then `parts`.
fn container(text: &str, parts: &[(Tag, &[u8])]) -> Vec<u8> {
    let bitcode = optimize(text.as_bytes(), &Options { emit: Emit::Bitcode, ..with_passes("none") }).unwrap().1;
    let mut bytes = Vec::new();
    let mut writer = Writer::new(&mut bytes, 2 + parts.len());
    writer.part(tag::HASH, &[&[0; 4][..], &Message::md5(&bitcode, 0).finish()].concat());
    writer.program(tag::PROGRAM, ProgramVersion { stage: 5, model: (6, 0), dxil: (1, 0) }, &bitcode);
    parts.iter().for_each(|(tag, data)| writer.part(*tag, data));
    writer.finish();
    sign(&mut bytes);
    bytes
}

fn sign(container: &mut [u8]) {
    set_digest(container, Variant::Retail.digest(container));
}

fn part(container: &[u8], tag: Tag) -> Option<&[u8]> {
    Container::parse(container).unwrap().find(tag).map(|part| part.data)
}

fn program(container: &[u8]) -> Program<'_> {
    Program::parse(Container::parse(container).unwrap().find(tag::PROGRAM).unwrap()).unwrap()
}

fn signature(bytes: &[u8]) -> Signature {
    Container::parse(bytes).unwrap().signature()
}

fn listing(shader: &[u8]) -> String {
    Optimizer::new().disassemble(shader).unwrap()
}
