//! What a DXBC instruction of a typical engine shader becomes: up to four components of one operation, read from and
//! written to registers, with the masks and typeless moves that make casts.

use std::ops::Range;

use super::frame::{CONSTANT_ROWS, CONSTANTS};
use super::{F32, Generator, I32};
use crate::ir::{DxOp, Op, Predicate, TypeId, Value};

/// Three float registers of four components, and one of integers and masks.
pub const REGISTERS: [TypeId; 16] = [F32, F32, F32, F32, F32, F32, F32, F32, F32, F32, F32, F32, I32, I32, I32, I32];
const INTEGERS: Range<usize> = 12..16;

impl Generator<'_> {
    /// The components of a source operand: a swizzled register, a row of constants, or a literal.
    fn source(&mut self, width: usize) -> Vec<Value> {
        let first = self.random.usize(..4);
        let components = (first..first + width).map(|component| component % 4);
        match self.random.usize(..6) {
            0 | 1 => {
                let row = self.body.int32(self.random.u32(..CONSTANT_ROWS));
                let row = self.dx(DxOp::CBUFFER_LOAD_LEGACY, F32, &[self.handles[CONSTANTS], row]);
                components.map(|component| self.extract(row, component as u32)).collect()
            }
            2 => {
                let literal = f64::from(self.random.u8(1..32)) / 16.0;
                vec![self.number(F32, literal); width]
            }
            register => components.map(|component| self.read(4 * (register - 3) + component)).collect(),
        }
    }

    /// A comparison's mask, put in a register and tested there.
    pub(super) fn engine_test(&mut self) -> Value {
        let (register, component) = (self.random.usize(INTEGERS), self.random.usize(..INTEGERS.start));
        if !self.one_in(4) {
            let (a, b) = (self.read(component), self.source(1)[0]);
            let truth = self.compare(Predicate::F_OLT, a, b);
            let mask = self.op(Op::SExt, I32, &[truth]);
            self.assign(register, mask);
        }
        let (mask, zero) = (self.read(register), self.body.int32(0));
        self.compare(Predicate::NE, mask, zero)
    }

    pub(super) fn engine_instruction(&mut self) {
        let (width, target) = (self.pick(&[1, 2, 3, 3, 4]), 4 * self.random.usize(..3));
        // Reading what is about to be overwritten keeps earlier work alive, as it is in compiled code.
        let old: Vec<Value> = (target..target + width).map(|index| self.read(index)).collect();
        let results: Vec<Value> = match self.random.u32(..20) {
            0..=4 => {
                let (op, others) = (self.pick(&[Op::FMul, Op::FAdd]), self.source(width));
                (0..width).map(|at| self.binary(op, old[at], others[at])).collect()
            }
            5..=9 => {
                let (factors, others) = (self.source(width), self.source(width));
                (0..width).map(|at| self.dx(DxOp::FMAD, F32, &[factors[at], others[at], old[at]])).collect()
            }
            10 | 11 if width > 1 => {
                let operands = [old, self.source(width)].concat();
                vec![self.dx([DxOp::DOT2, DxOp::DOT3, DxOp::DOT4][width - 2], F32, &operands)]
            }
            12 | 13 if width > 1 => {
                let texel = self.sample(old[0], old[1]);
                (0..4).map(|channel| self.extract(texel, channel)).collect()
            }
            14 | 15 => {
                let (test, others) = (self.engine_test(), self.source(width));
                (0..width).map(|at| self.op(Op::Select, F32, &[test, others[at], old[at]])).collect()
            }
            16 => {
                let (test, bits) = (self.engine_test(), self.read_as(target, I32));
                let mask = self.op(Op::SExt, I32, &[test]);
                vec![self.binary(Op::And, mask, bits)]
            }
            17 => {
                // An integer passes through a float register, as it does when registers are short.
                let (index, register) = (self.op(Op::FpToUi, I32, &[old[0]]), self.random.usize(INTEGERS));
                let index = self.masked(index, 3);
                self.assign(target, index);
                let moved = self.read(target);
                self.assign(register, moved);
                let (table, index) = (self.arrays.iter().copied().find(|array| array.is_constant), self.read(register));
                let Some(table) = table else { return };
                let pointer = self.element(table, index);
                vec![self.load(table.element, pointer)]
            }
            _ => {
                let op = self.pick(&[DxOp::SATURATE, DxOp::SATURATE, DxOp::FRC, DxOp::SIN, DxOp::FABS]);
                old.iter().map(|&value| self.dx(op, F32, &[value])).collect()
            }
        };
        (target..).zip(results).for_each(|(index, value)| self.assign(index, value));
    }
}
