//! The values of one call.

use super::Site;
use crate::eval::cell::{Cell, Column, Taint};
use crate::eval::code::Code;
use crate::eval::kernels::MAX_OPERANDS;
use crate::ir::Value;

pub(super) struct Frame<'m> {
    pub code: &'m Code<'m>,
    pub columns: Vec<Column>,
}

impl<'m> Frame<'m> {
    pub fn new(code: &'m Code<'m>) -> Self {
        Self { code, columns: code.take_columns() }
    }

    /// The columns of `value`.
    #[inline]
    pub fn of(&self, value: Value) -> &[Column] {
        &self.columns[self.code.spans[value].range()]
    }

    #[inline]
    pub fn of_mut(&mut self, value: Value) -> &mut [Column] {
        &mut self.columns[self.code.spans[value].range()]
    }

    /// The cells of `value`.
    #[inline]
    pub fn all(&self, value: Value, lane: usize) -> impl Iterator<Item = Cell> + Clone {
        self.of(value).iter().map(move |column| column.get(lane))
    }

    /// The first cell of `value`.
    #[inline]
    pub fn one(&self, value: Value, lane: usize) -> Cell {
        self.all(value, lane).next().unwrap_or_default()
    }

    #[inline]
    pub fn set(&mut self, value: Value, lane: usize, cells: impl IntoIterator<Item = Cell>) {
        self.of_mut(value).iter_mut().zip(cells).for_each(|(column, cell)| column.set(lane, cell));
    }

    /// Runs an operation on scalars once for each element of its vectors. A struct that it gives holds one scalar, or
    /// one vector, for each of the `N` results. Returns `None` if `function` does.
    pub fn elementwise<const N: usize>(
        &mut self,
        site: Site<'m>,
        lane: usize,
        function: impl Fn(&[u64]) -> Option<[u64; N]>,
    ) -> Option<()> {
        let elements = self.of(*site.operands.first()?).len();
        for element in 0..elements {
            let (mut args, mut taint) = ([0; MAX_OPERANDS], Taint::DEFINED);
            for (arg, &operand) in args.iter_mut().zip(site.operands) {
                let cell = self.of(operand).get(element).or(self.of(operand).first())?.get(lane);
                (*arg, taint) = (cell.bits, taint.max(cell.taint));
            }
            let members = function(args.get(..site.operands.len())?)?;
            for (column, bits) in self.of_mut(site.inst).iter_mut().skip(element).step_by(elements).zip(members) {
                column.set(lane, Cell::new(bits).tainted(taint));
            }
        }
        Some(())
    }
}

impl Drop for Frame<'_> {
    fn drop(&mut self) {
        self.code.give_back(std::mem::take(&mut self.columns));
    }
}
