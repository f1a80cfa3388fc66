//! Writes a container anew, with parts dropped or replaced.

use super::Strip;
use crate::dxil::Summary;
use crate::formats::container::{Container, Part, ProgramVersion, Tag, Writer, set_digest, tag};

/// New code for a container, and the parts that change with it.
#[derive(Clone, Copy)]
pub(super) struct NewCode<'a> {
    pub version: ProgramVersion,
    pub bitcode: &'a [u8],
    pub summary: Summary<'a>,
}

impl Strip {
    /// The choice that drops the part with this tag. Empty if none does.
    pub(super) fn of_tag(tag: Tag) -> Self {
        match tag {
            tag::PRIVATE => Self::PRIVATE,
            tag::ROOT_SIGNATURE => Self::ROOT_SIGNATURE,
            _ if tag::DEBUG.contains(&tag) => Self::DEBUG,
            _ if tag::REFLECTION.contains(&tag) => Self::REFLECTION,
            _ => Self::empty(),
        }
    }

    pub(super) fn drops(self, tag: Tag) -> bool {
        self.intersects(Self::of_tag(tag))
    }
}

/// Appends `old` to `out`, less what `strip` drops. The order of the parts, the digest and the `HASH` part stay.
pub(super) fn repack(old: &Container<'_>, strip: Strip, code: Option<NewCode<'_>>, out: &mut Vec<u8>) {
    let kept = old.parts().filter(|part| !strip.drops(part.tag));
    let mut writer = Writer::new(out, kept.clone().count());
    let summary = code.map(|code| code.summary).unwrap_or_default();
    for Part { tag, data, .. } in kept {
        match (tag, code) {
            (tag::PROGRAM, Some(code)) => writer.program(tag, code.version, code.bitcode),
            (tag::FEATURES, _) => writer.part(tag, summary.features.unwrap_or(data)),
            (tag::PIPELINE_STATE, _) => writer.part(tag, summary.pipeline_state.unwrap_or(data)),
            (tag::RUNTIME_DATA, _) => writer.part(tag, summary.runtime_data.unwrap_or(data)),
            _ => writer.part(tag, data),
        }
    }
    set_digest(writer.finish(), old.digest());
}
