//! What the constants of a module, or of a function, come to.

use std::ops::Range;

use super::cell::{Cell, Object, Taint, mix};
use super::expression::Expression;
use super::shapes::Shapes;
use crate::ir::{GlobalId, Op, Value, Values};

/// Constants with more leaves than this in all are not interpreted.
const MAX_CELLS: usize = 1 << 21;

/// The leaves of every constant in a table of values.
#[derive(Default)]
pub struct Constants {
    spans: Vec<Range<usize>>,
    cells: Vec<Cell>,
}

impl Constants {
    /// `object` gives the memory of a global, and `invalid` is what an operation gives that has no result.
    pub fn of(
        shapes: &Shapes<'_>,
        values: &Values<'_>,
        invalid: Taint,
        object: impl Fn(GlobalId) -> Object,
    ) -> Option<Self> {
        let mut known = Self { spans: vec![0..0; values.count()], cells: Vec::new() };
        let mut leaves = Vec::new();
        for &value in values.constants().iter().filter(|&&value| !values.op(value).is_gone()) {
            let (row, operands) = (values.row(value), values.operands(value));
            match row.op {
                Op::Scalar => leaves.push(Cell::new(row.detail.0)),
                Op::Undef | Op::Poison => {
                    let taint = if row.op == Op::Undef { Taint::UNDEFINED } else { Taint::POISON };
                    let all = (0..).zip(shapes.leaves(row.ty));
                    leaves.extend(all.map(|(index, leaf)| Cell::junk(taint, leaf.ty, mix(value.0.into(), index))));
                }
                Op::Global => leaves.extend(values.as_global(value).map(|id| Cell::start_of(object(id)))),
                _ if !shapes.is_held(row.ty) => {}
                op if (op.is_expression() || op == Op::Aggregate) && !operands.is_empty() => {
                    let path = if matches!(op, Op::ExtractValue | Op::InsertValue) { values.path(value) } else { &[] };
                    let operand = |index: usize| (values.ty(operands[index]), known.leaves(operands[index]));
                    Expression { shapes, row, path, invalid }.evaluate(operands.len(), operand, &mut leaves);
                }
                _ => {}
            }
            leaves.resize(shapes.leaves(row.ty).len(), Cell::default());
            known.spans[value.0 as usize] = known.cells.len()..known.cells.len() + leaves.len();
            known.cells.append(&mut leaves);
            (known.cells.len() <= MAX_CELLS).then_some(())?;
        }
        Some(known)
    }

    /// The leaves of `value`; none if it is no constant.
    pub fn leaves(&self, value: Value) -> &[Cell] {
        &self.cells[self.spans[value.0 as usize].clone()]
    }
}
