//! Refuses the parts of an instruction that lowering has no use for, so that none is dropped silently.
//!
//! What depends on how an operand is used, such as a modifier on an integer, is refused where it is read or written.

use crate::formats::dxbc::interface::Interface;
use crate::formats::dxbc::opcode::{Action, Addressing, Domain, Flow};
use crate::formats::dxbc::tokens::{File, Instruction, Operand};
use crate::ir::TypeId;
use crate::{Error, Result};

pub fn check(it: &Instruction<'_>, interface: &Interface<'_>) -> Result<()> {
    let action = it.opcode.action;
    if it.saturates() && !can_saturate(action) {
        return Err(Error::unsupported("saturation of a result that is no float"));
    }
    let takes_offsets =
        matches!(action, Action::Sample(_) | Action::Gather(_, false) | Action::Load(Addressing::Typed));
    if it.offsets != [0; 3] && !takes_offsets {
        return Err(Error::unsupported("texel offsets on an instruction that takes none"));
    }
    // These operands are not read like others: only their number counts.
    let named = match (action, it.operands()) {
        (Action::Control(Flow::Call(_)), [.., label]) => Some((label, File::Label)),
        (Action::Control(Flow::Case), [value]) => Some((value, File::Immediate)),
        (Action::Emit(_), [stream]) => Some((stream, File::Stream)),
        _ => None,
    };
    if named.is_some_and(|(operand, file)| operand.file != file || operand.has_modifier()) {
        return Err(Error::damaged("an operand is no plain label, stream or case"));
    }
    it.operands().iter().try_for_each(|operand| check_operand(operand, interface))
}

/// Whether the result can be a float. The type of a resource, or a flag, decides for some.
fn can_saturate(action: Action) -> bool {
    match action {
        Action::Each(_, domain) => matches!(domain, Domain::Float | Domain::Double),
        Action::Convert(_, _, to) => to != TypeId::I32,
        // The same bit is one of a barrier's flags.
        Action::Barrier => true,
        Action::Compare(..) | Action::Pair(_) | Action::Store(_) | Action::Atomic(_) => false,
        Action::Control(_) | Action::Emit(_) | Action::Discard => false,
        _ => true,
    }
}

fn check_operand(operand: &Operand<'_>, interface: &Interface<'_>) -> Result<()> {
    // From shader model 5.1, the first index of a resource names its declaration, and the second its register.
    let ranges = u8::from(interface.tokens.has_ranges());
    let is_resource = matches!(operand.file, File::Sampler | File::Srv | File::Uav);
    // How many indices there are, and how many of the first must be constants.
    let (rank, constants) = match operand.file {
        _ if is_resource => (1 + ranges, 1),
        File::ConstantBuffer => (2 + ranges, 1),
        File::Temporary | File::Shared | File::Label | File::Stream => (1, 1),
        File::Array => (2, 1),
        File::Input | File::InputPoint => (1 + u8::from(interface.input_vertices() > 0), 0),
        File::OutputPoint => (2, 0),
        File::Output | File::PatchConstant | File::Table => (1, 0),
        _ => (0, 0),
    };
    if operand.rank != rank {
        return Err(Error::damaged("an operand has the wrong number of indices"));
    }
    if constants > 0 && operand.relative[0].is_some() {
        // Shader model 5.0 allows this. DXIL could index only an array of bindings, which is another layout.
        return Err(match is_resource || operand.file == File::ConstantBuffer {
            true => Error::unsupported("a resource slot that is chosen at run time"),
            false => Error::damaged("a register that cannot be indexed has a variable index"),
        });
    }
    if operand.has_modifier() && (is_resource || matches!(operand.file, File::Shared | File::Rasterizer)) {
        return Err(Error::unsupported("a modifier on a resource"));
    }
    operand.relative.iter().flatten().try_for_each(|index| check_operand(index, interface))
}
