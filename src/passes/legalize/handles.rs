//! Keeps the `add` that DXC puts before each handle with a variable index.
//!
//! The index of a handle counts from register 0, so DXC writes `add i32 x, FIRST` for element `x` of a range, also when
//! `FIRST` is 0. Diligent Engine moves a range to other registers by rewriting that constant, so each handle needs an
//! `add` of its own, which no rule has folded or shared. While the passes run, the handles of such a range take `x`
//! itself. No pass reads a meaning into the index, so they cannot tell.

use crate::dxil::Resources;
use crate::ir::{Body, DxOp, Op, Operand, Value};

/// A range of resources, as the constant operands that name it: its class, if that is apart, and its id or binding.
pub type ResourceRange = (Option<Value>, Value);

/// A call that makes a handle from a range and an index.
#[derive(Clone, Copy)]
struct Handle {
    call: Value,
    range: ResourceRange,
    /// The range's first register.
    first: u32,
    /// The position of the index among the operands.
    position: usize,
}

fn handles<'b>(resources: &'b Resources<'_>, body: &'b Body<'_>) -> impl Iterator<Item = Handle> + 'b {
    body.calls_of(&[DxOp::CREATE_HANDLE, DxOp::CREATE_HANDLE_FROM_BINDING]).filter_map(|call| {
        let op = body.dx_op(call)?;
        let range = (body.dx_operand(call, Operand::Class), body.dx_operand(call, Operand::Range)?);
        let first = match body.op(range.1) {
            Op::Zero => 0,
            Op::Aggregate => body.bits(*body.operands(range.1).first()?)? as u32,
            _ => resources.created_by(body, call).filter(|_| op == DxOp::CREATE_HANDLE)?.first,
        };
        Some(Handle { call, range, first, position: op.positions(Operand::Index).start })
    })
}

impl Handle {
    fn index(self, body: &Body<'_>) -> Value {
        body.operand(self.call, self.position)
    }

    /// The `x` of an index that is `add x, FIRST`.
    fn element(self, body: &Body<'_>) -> Option<Value> {
        let index = self.index(body);
        let [element, first] = (body.op(index) == Op::Add).then(|| body.first_operands(index))?;
        (body.bits(first)? == u64::from(self.first) && !body.is_constant(element)).then_some(element)
    }
}

/// Makes indices count from the start of their range, in each range whose variable indices all have the `add`. Gives
/// those ranges, sorted.
pub fn make_relative<'a>(resources: &Resources<'_>, body: &mut Body<'a>) -> &'a [ResourceRange] {
    let mut handles = body.arena.collect(handles(resources, body));
    if handles.iter().all(|handle| handle.element(body).is_none()) {
        return &[];
    }
    handles.sort_unstable_by_key(|handle| handle.range);
    let (mut ranges, mut adds) = (body.arena.list(), body.arena.list());
    for same_range in handles.chunk_by(|one, next| one.range == next.range) {
        let mut variable = same_range.iter().filter(|handle| body.bits(handle.index(body)).is_none()).peekable();
        if variable.peek().is_none() || !variable.all(|handle| handle.element(body).is_some()) {
            continue;
        }
        ranges.push(same_range[0].range);
        for handle in same_range {
            let index = handle.index(body);
            body.operands_mut(handle.call)[handle.position] = match body.bits(index) {
                Some(register) => body.int32((register as u32).wrapping_sub(handle.first)),
                None => {
                    adds.push(index);
                    body.operand(index, 0)
                }
            };
        }
    }
    let mut is_unused = body.side_table(false);
    adds.iter().for_each(|&add| is_unused[add] = true);
    for (user, index) in body.arena.collect(body.uses_where(|operand| is_unused[operand])) {
        is_unused[body.operand(user, index)] = false;
    }
    let mut editor = body.edit();
    adds.into_iter().filter(|&add| is_unused[add]).for_each(|add| editor.remove(add));
    ranges.leak()
}

/// Undoes [`make_relative`], which gave `ranges`.
pub fn make_absolute(resources: &Resources<'_>, body: &mut Body<'_>, ranges: &[ResourceRange]) {
    if ranges.is_empty() {
        return;
    }
    let relative = body.arena.collect(handles(resources, body).filter(|it| ranges.binary_search(&it.range).is_ok()));
    let mut body = body.edit();
    for handle in relative {
        let element = handle.index(&body);
        body.operands_mut(handle.call)[handle.position] = match body.bits(element) {
            Some(element) => body.int32((element as u32).wrapping_add(handle.first)),
            None => body.before(handle.call).binary_constant(Op::Add, element, handle.first.into()),
        };
    }
}
