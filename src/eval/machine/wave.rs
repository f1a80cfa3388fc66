//! The operations that cross lanes: derivatives, and wave and quad operations.

use super::{Frame, Machine, Site};
use crate::eval::cell::{Cell, Column, Lanes, worst};
use crate::eval::trace::Action;
use crate::ir::{DxOp, Op, Scalar};
use crate::semantics::{self, from_f64};

/// How the values of several lanes become one.
#[derive(Clone, Copy)]
enum Reduction {
    Sum,
    Product,
    /// One of DXIL's six `Min` and `Max`.
    Extreme(DxOp),
    Bitwise(Op),
}

impl Reduction {
    /// The reduction that the kind and sign operands of a `waveActiveOp` or `wavePrefixOp` name.
    fn arithmetic(kind: u64, is_unsigned: bool, ty: Scalar) -> Self {
        let extremes = match ty {
            Scalar::Int(_) if is_unsigned => [DxOp::UMIN, DxOp::UMAX],
            Scalar::Int(_) => [DxOp::IMIN, DxOp::IMAX],
            _ => [DxOp::FMIN, DxOp::FMAX],
        };
        match kind {
            0 => Self::Sum,
            1 => Self::Product,
            _ => Self::Extreme(extremes[kind as usize % 2]),
        }
    }

    fn bitwise(kind: u64) -> Self {
        Self::Bitwise([Op::And, Op::Or, Op::Xor][kind as usize % 3])
    }

    fn over(self, ty: Scalar, cells: impl Iterator<Item = Cell>) -> Cell {
        let is_integer = matches!(ty, Scalar::Int(_));
        let combine = |a: Cell, b: Cell| {
            let plain = |op| semantics::binary(op, ty, a.bits, b.bits);
            let bits = match self {
                Self::Sum => plain(if is_integer { Op::Add } else { Op::FAdd }),
                Self::Product => plain(if is_integer { Op::Mul } else { Op::FMul }),
                Self::Extreme(op) => semantics::dx(op, ty, &[a.bits, b.bits]).map(|result| result[0]),
                Self::Bitwise(op) => plain(op),
            };
            Cell::new(bits.unwrap_or(0)).tainted(a.taint.max(b.taint))
        };
        cells.reduce(combine).unwrap_or(Cell::new(match self {
            Self::Product if is_integer => 1,
            Self::Product => from_f64(ty, 1.0),
            Self::Bitwise(Op::And) => ty.mask(),
            _ => 0,
        }))
    }
}

fn quad_of(lane: usize) -> Lanes {
    Lanes(0xf << (lane & !3))
}

impl<'m> Machine<'m, '_> {
    /// A derivative, or a sample that takes some. A neighbour that is elsewhere gives a fixed stand-in rather than an
    /// undefined value, so moving the operation shows in either direction.
    pub(super) fn gradient(&mut self, frame: &mut Frame<'m>, site: Site<'m>, op: DxOp, ty: Scalar) {
        let (mask, step) = match op {
            DxOp::DERIV_COARSE_X => (3, 1),
            DxOp::DERIV_COARSE_Y => (3, 2),
            DxOp::DERIV_FINE_X => (1, 1),
            DxOp::DERIV_FINE_Y => (2, 2),
            _ => return self.sample(frame, site, op, ty),
        };
        for element in 0..frame.of(site.inst).len() {
            let source = frame.of(site.operands[0])[element];
            for lane in site.lanes {
                let [near, far] = [lane & !mask, (lane & !mask) + step].map(|other| match site.lanes.contains(other) {
                    true => source.get(other),
                    false => Cell::new(from_f64(ty, 0.3 + 0.1 * other as f64)),
                });
                let slope = semantics::binary(Op::FSub, ty, far.bits, near.bits).unwrap_or(0);
                frame.of_mut(site.inst)[element].set(lane, Cell::new(slope).tainted(near.taint.max(far.taint)));
            }
        }
    }

    /// What a lane samples depends on which lanes of its quad are there, and on what they ask for.
    fn sample(&mut self, frame: &mut Frame<'m>, site: Site<'m>, op: DxOp, ty: Scalar) {
        let (mut keys, mut quads) = (self.input_keys(frame, site, op, ty), Column::default());
        for present in [0, 4].map(|first| quad_of(first).filter(|lane| site.lanes.contains(lane))) {
            let key = present.into_iter().map(|lane| keys.get(lane)).fold(Cell::new(present.0.into()), Cell::mixed);
            present.into_iter().for_each(|lane| quads.set(lane, key));
        }
        keys.absorb(&quads);
        self.draw(frame, site.inst, site.lanes, &keys);
    }

    /// A wave or quad operation. It is an effect, since it must stay with the lanes that it had.
    pub(super) fn wave(&mut self, frame: &mut Frame<'m>, site: Site<'m>, op: DxOp, ty: Scalar) {
        let is_quad = matches!(op, DxOp::QUAD_READ_LANE_AT | DxOp::QUAD_OP | DxOp::QUAD_VOTE);
        for lane in site.lanes {
            self.observe_site(frame, site, lane, Action::Dx(op), site.lanes.0.into());
            let partners = site.lanes.filter(|other| is_quad || other == lane || !self.lanes[other].is_helper);
            for element in 0..frame.of(site.inst).len() {
                let cell = exchange(frame, Site { lanes: partners, ..site }, op, ty, lane, element);
                frame.of_mut(site.inst)[element].set(lane, cell);
            }
        }
    }
}

/// One element of the result that `lane` gets.
fn exchange(frame: &Frame<'_>, site: Site<'_>, op: DxOp, ty: Scalar, lane: usize, element: usize) -> Cell {
    let (all, cells_of) = (site.lanes, |other| frame.all(site.operands[0], other));
    let value = |other| cells_of(other).nth(element).unwrap_or_default();
    let values = |lanes: Lanes| lanes.into_iter().map(value);
    let operand = |index: usize| frame.one(site.operands[index], lane);
    // Asking for a lane that is elsewhere is undefined, but with so few lanes it is too common to give up on.
    let read = |other: usize| if all.contains(other) { value(other) } else { Cell::new(0) };
    let taint = || worst(all.into_iter().flat_map(cells_of));
    let mask = |lanes: Lanes| Cell::new(if element == 0 { lanes.0.into() } else { 0 }).tainted(taint());
    let earlier = all.filter(|other| other < lane);
    let grouped = || earlier.filter(|other| operand(1).bits >> other & 1 != 0);
    let arithmetic = || Reduction::arithmetic(operand(1).bits, operand(2).bits != 0, ty);
    let (truth, count) = (Scalar::Int(1), Scalar::Int(32));
    match op {
        DxOp::WAVE_IS_FIRST_LANE => Cell::new((all.first() == Some(lane)).into()),
        DxOp::WAVE_ANY_TRUE => Reduction::Bitwise(Op::Or).over(truth, values(all)),
        DxOp::WAVE_ALL_TRUE => Reduction::Bitwise(Op::And).over(truth, values(all)),
        DxOp::WAVE_ACTIVE_ALL_EQUAL => {
            Cell::new(values(all).all(|it| it.bits == value(lane).bits).into()).tainted(taint())
        }
        DxOp::WAVE_ACTIVE_BALLOT => mask(all.filter(|other| value(other).bits != 0)),
        DxOp::WAVE_MATCH => {
            let bits_of = |other| cells_of(other).map(|cell| cell.bits);
            mask(all.filter(|other| bits_of(other).eq(bits_of(lane))))
        }
        DxOp::WAVE_READ_LANE_AT => read(operand(1).bits as usize & 7).tainted(operand(1).taint),
        DxOp::WAVE_READ_LANE_FIRST => value(all.first().unwrap_or(lane)),
        DxOp::WAVE_ACTIVE_OP => arithmetic().over(ty, values(all)),
        DxOp::WAVE_PREFIX_OP => arithmetic().over(ty, values(earlier)),
        DxOp::WAVE_ACTIVE_BIT => Reduction::bitwise(operand(1).bits).over(ty, values(all)),
        DxOp::WAVE_ALL_BIT_COUNT => Reduction::Sum.over(count, values(all)),
        DxOp::WAVE_PREFIX_BIT_COUNT => Reduction::Sum.over(count, values(earlier)),
        DxOp::WAVE_MULTI_PREFIX_BIT_COUNT => Reduction::Sum.over(count, values(grouped())).tainted(operand(1).taint),
        DxOp::WAVE_MULTI_PREFIX_OP => {
            let reduction = match operand(5).bits {
                0 => Reduction::Sum,
                4 => Reduction::Product,
                kind => Reduction::bitwise(kind - 1),
            };
            reduction.over(ty, values(grouped())).tainted(operand(1).taint)
        }
        DxOp::QUAD_READ_LANE_AT => read(lane & !3 | operand(1).bits as usize & 3).tainted(operand(1).taint),
        DxOp::QUAD_OP => read(lane ^ (operand(1).bits as usize % 3 + 1)),
        _ => {
            let reduction = Reduction::Bitwise(if operand(1).bits == 0 { Op::Or } else { Op::And });
            reduction.over(truth, values(quad_of(lane).filter(|other| all.contains(other))))
        }
    }
}
