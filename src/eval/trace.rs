//! What the world outside sees of one lane, and how two such traces are compared.

use std::fmt;

use super::cell::{Cell, Object, Taint};
use super::program::Program;
use crate::ir::{DxOp, Name, Op};

/// Something that a lane does, and that must be done the same way after optimization.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action<'m> {
    Dx(DxOp),
    Call(Name<'m>),
    /// A volatile or atomic access, or a fence.
    Access(Op),
    /// A word of shared memory is left changed, at a barrier or at the end.
    Memory(Object, u64),
    /// An output is left with a value: the operation that stored it, then its id, row, column and vertex.
    Output(DxOp, [u32; 4]),
    Return,
}

/// What is seen of an action.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aspect {
    /// The lanes that take part, if they matter; and the type, if that does.
    Manner,
    Operand(u16),
    /// A word of what an operand points to.
    Pointee(u16),
    Value,
}

#[derive(Clone, Copy)]
pub struct Observation<'m> {
    pub action: Action<'m>,
    pub aspect: Aspect,
    pub cell: Cell,
}

impl Observation<'_> {
    /// Leaving an undefined value somewhere is as good as leaving what was there.
    fn is_optional(&self) -> bool {
        self.cell.taint != Taint::DEFINED && matches!(self.action, Action::Memory(..) | Action::Output(..))
    }

    fn is_refined_by(&self, after: Cell) -> bool {
        self.cell.taint != Taint::DEFINED || self.cell.bits == after.bits && after.taint != Taint::POISON
    }
}

/// The first place where two traces part.
pub struct Mismatch<'m> {
    /// How many effects came before it.
    position: usize,
    before: Option<Observation<'m>>,
    after: Option<Observation<'m>>,
}

/// Compares two traces: to their ends if `is_whole`, or else as far as both go.
pub fn first_mismatch<'m>(
    before: &[Observation<'m>],
    after: &[Observation<'m>],
    is_whole: bool,
) -> Option<Mismatch<'m>> {
    let (mut rest, mut position) = (after.iter().copied().peekable(), 0);
    for &old in before {
        match rest.next_if(|new| (new.action, new.aspect) == (old.action, old.aspect)) {
            Some(new) if old.is_refined_by(new.cell) => {}
            None if old.is_optional() => {}
            None if !is_whole && rest.peek().is_none() => return None,
            new => return Some(Mismatch { position, before: Some(old), after: new.or_else(|| rest.next()) }),
        }
        position += usize::from(matches!(old.aspect, Aspect::Manner | Aspect::Value));
    }
    rest.next().filter(|_| is_whole).map(|new| Mismatch { position, before: None, after: Some(new) })
}

impl Mismatch<'_> {
    /// Says what differs. `program` names the globals.
    pub fn describe(&self, program: &Program<'_>) -> String {
        let name = |seen: Option<Observation<'_>>| seen.map_or("nothing".into(), |seen| seen.action.describe(program));
        let (Some(old), Some(new)) = (self.before, self.after) else {
            return format!("effect {} was {} and is now {}", self.position + 1, name(self.before), name(self.after));
        };
        let (what, was, is) = (name(self.before), Shown(old.cell), Shown(new.cell));
        let (next, last) = (self.position + 1, self.position);
        match old.aspect {
            _ if old.action != new.action => format!("effect {next} was {what} and is now {}", name(self.after)),
            Aspect::Manner if old.cell.bits as u8 != new.cell.bits as u8 => {
                let (was, is) = (old.cell.bits as u8, new.cell.bits as u8);
                format!("effect {next}, {what}, was run by lanes {was:08b} and is now run by lanes {is:08b}")
            }
            Aspect::Manner => format!("effect {next}, {what}, has another type"),
            Aspect::Operand(index) => format!("effect {last}, {what}: operand {index} was {was} and is now {is}"),
            Aspect::Pointee(index) => format!("effect {last}, {what}: operand {index} pointed to {was}, now to {is}"),
            Aspect::Value => format!("effect {next}, {what}, was {was} and is now {is}"),
        }
    }
}

impl Action<'_> {
    fn describe(self, program: &Program<'_>) -> String {
        match self {
            Self::Dx(op) => format!("dx.op.{}", op.info().class),
            Self::Call(name) => format!("a call of @{}", name.escape_ascii()),
            Self::Access(op) => format!("an ordered {}", op.name()),
            Self::Memory(object, address) => {
                let offset = address.wrapping_sub(object.base()) as i64;
                match program.module.globals.iter().find(|&(id, _)| program.object(id) == object) {
                    Some((_, global)) => format!("the word left at byte {offset} of @{}", global.name.escape_ascii()),
                    None if object == Object::ANY => format!("the word left at address {address:#x}"),
                    None => format!("the word left at byte {offset} of a buffer"),
                }
            }
            Self::Output(op, [id, row, column, _]) => {
                format!("dx.op.{} to element {id}, row {row}, column {column}", op.info().class)
            }
            Self::Return => "the returned value".into(),
        }
    }
}

struct Shown(Cell);

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.taint {
            Taint::DEFINED => write!(f, "{:#x}", self.0.bits),
            Taint::UNDEFINED => f.write_str("undef"),
            _ => f.write_str("poison"),
        }
    }
}
