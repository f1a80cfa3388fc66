//! Gives each choice a kind, int or float, so that the fewest values are needed in both.
//!
//! A *net* is one value: the choices that make or use it, and the kinds that fixed instructions pull it to. It costs
//! a cast unless all agree. Union-find joins choices that share nets into live ranges, which are solved apart. In a
//! range, a heap hands out the surest choice first; what it cannot prove is left to an exact minimum cut.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::cut::Network;
use super::partition::{Choice, Partition};
use crate::arena::{Arena, List};
use crate::ir::{Groups, Table, TypeId, define_id};

define_id!(NetId);

/// What a cast costs, besides one for each loop around it. So depth only breaks ties.
const CAST: u64 = 1 << 24;
const MAX_DEPTH: u32 = 15;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Int,
    Float,
}

bitflags::bitflags! {
    /// A set of kinds.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Pull: u8 {
        const INT = 1;
        const FLOAT = 2;
    }
}

impl Kind {
    #[inline]
    pub fn of(ty: TypeId) -> Self {
        if ty.is_float() { Self::Float } else { Self::Int }
    }

    #[inline]
    pub fn pull(self) -> Pull {
        Pull::from_bits_retain(1 << self as u8)
    }
}

#[derive(Clone, Copy)]
struct Net {
    cost: u64,
    pull: Pull,
    first: u32,
    len: u32,
}

pub struct Problem<'a> {
    arena: &'a Arena,
    /// The kinds as they are. A tie keeps them.
    pub current: Table<'a, Choice, Kind>,
    nets: Table<'a, NetId, Net>,
    members: List<'a, Choice>,
    /// The casts that no choice can avoid.
    unavoidable: usize,
    last_net: Table<'a, Choice, NetId>,
}

impl<'a> Problem<'a> {
    pub fn new(arena: &'a Arena, current: Table<'a, Choice, Kind>) -> Self {
        let last_net = Table::filled(arena, NetId::NONE, current.len());
        Self { arena, current, nets: Table::new(arena), members: arena.list(), unavoidable: 0, last_net }
    }

    /// Adds a value that is defined inside `depth` loops.
    #[inline]
    pub fn add_net(&mut self, depth: u32, pull: Pull, members: impl Iterator<Item = Choice>) {
        if pull.is_all() {
            self.unavoidable += 1;
            return;
        }
        let (id, first) = (NetId(self.nets.len() as u32), self.members.len() as u32);
        self.members.extend(members.filter(|&choice| std::mem::replace(&mut self.last_net[choice], id) != id));
        let len = self.members.len() as u32 - first;
        if len > 0 {
            self.nets.push(Net { cost: CAST + u64::from(depth.min(MAX_DEPTH)), pull, first, len });
        }
    }

    fn members(&self, net: NetId) -> &[Choice] {
        &self.members[self.nets[net].first as usize..][..self.nets[net].len as usize]
    }

    fn is_cast(&self, net: NetId, kinds: &Table<'_, Choice, Kind>) -> bool {
        self.members(net).iter().fold(self.nets[net].pull, |pull, &choice| pull | kinds[choice].pull()).is_all()
    }

    fn cost(&self, nets: &[NetId], kinds: &Table<'_, Choice, Kind>) -> u64 {
        nets.iter().filter(|&&net| self.is_cast(net, kinds)).map(|&net| self.nets[net].cost).sum()
    }

    /// How many casts are needed with these kinds.
    pub fn cast_count(&self, kinds: &Table<'_, Choice, Kind>) -> usize {
        self.unavoidable + self.nets.ids().filter(|&net| self.is_cast(net, kinds)).count()
    }

    /// For each choice, the first of its live range.
    fn live_ranges(&self) -> Table<'a, Choice, Choice> {
        let mut ranges = Partition::new(self.arena, self.current.len());
        self.nets.ids().flat_map(|net| self.members(net).windows(2)).for_each(|pair| ranges.join(pair[0], pair[1]));
        ranges.leaders()
    }
}

/// The best kinds; or, for a range on which the exact cut runs out of its budget, good ones.
pub fn solve<'a>(problem: &Problem<'a>) -> Table<'a, Choice, Kind> {
    let (arena, count) = (problem.arena, problem.current.len());
    let leaders = problem.live_ranges();
    let leader_of = |net| leaders[problem.members(net)[0]];
    let mut is_open = Table::filled(arena, false, count);
    problem
        .nets
        .ids()
        .filter(|&net| problem.is_cast(net, &problem.current))
        .for_each(|net| is_open[leader_of(net)] = true);
    if !is_open.items().contains(&true) {
        return problem.current.clone();
    }
    let open_nets = arena.collect(problem.nets.ids().filter(|&net| is_open[leader_of(net)]));
    let nets = Groups::new(arena, count, open_nets.iter().map(|&net| (leader_of(net), net)));
    let choices =
        Groups::new(arena, count, leaders.iter().filter(|it| is_open[*it.1]).map(|(choice, &leader)| (leader, choice)));
    let memberships = open_nets.iter().flat_map(|&net| problem.members(net).iter().map(move |&choice| (choice, net)));
    let mut solver = Solver {
        problem,
        nets_of: Groups::new(arena, count, memberships),
        states: arena.collect(problem.nets.items().iter().map(|net| (net.pull, net.len))).into(),
        votes: Table::filled(arena, Votes::default(), count),
        kinds: problem.current.clone(),
        is_decided: Table::filled(arena, false, count),
        nodes: Table::filled(arena, 0, count),
        heap: BinaryHeap::new(),
    };
    for leader in is_open.ids().filter(|&leader| is_open[leader]) {
        solver.solve_range(&choices[leader], &nets[leader]);
        if problem.cost(&nets[leader], &solver.kinds) >= problem.cost(&nets[leader], &problem.current) {
            choices[leader].iter().for_each(|&choice| solver.kinds[choice] = problem.current[choice]);
        }
    }
    solver.kinds
}

/// For each kind, what a choice is sure to save by taking it, and what it may save as its neighbours decide.
#[derive(Clone, Copy, Default)]
struct Votes {
    sure: [i64; 2],
    possible: [i64; 2],
}

impl Votes {
    /// The better kind, and by how much its sure savings pass all that the other could give. If that is not
    /// negative, some best solution has this kind.
    fn verdict(self, current: Kind) -> (Kind, i64) {
        let margin = |kind: Kind| self.sure[kind as usize] - self.possible[1 - kind as usize];
        let other = if current == Kind::Int { Kind::Float } else { Kind::Int };
        std::cmp::max_by_key((other, margin(other)), (current, margin(current)), |it| it.1)
    }
}

struct Solver<'r, 'a> {
    problem: &'r Problem<'a>,
    nets_of: Groups<'a, Choice, NetId>,
    /// For each net, what it is pulled to so far, and how many of its choices are open.
    states: Table<'a, NetId, (Pull, u32)>,
    votes: Table<'a, Choice, Votes>,
    kinds: Table<'a, Choice, Kind>,
    is_decided: Table<'a, Choice, bool>,
    /// Each open choice's node in the network.
    nodes: Table<'a, Choice, u32>,
    /// Margins, greatest first. An entry is stale if its choice has another margin by now.
    heap: BinaryHeap<(i64, Reverse<Choice>)>,
}

impl Solver<'_, '_> {
    fn solve_range(&mut self, choices: &[Choice], nets: &[NetId]) {
        let pull = nets.iter().fold(Pull::empty(), |pull, &net| pull | self.states[net].0);
        if !pull.is_all() {
            let kind = if pull == Pull::FLOAT { Kind::Float } else { Kind::Int };
            return choices.iter().for_each(|&choice| self.kinds[choice] = kind);
        }
        nets.iter().for_each(|&net| self.count_votes(net, 1));
        choices.iter().for_each(|&choice| self.enqueue(choice));
        self.decide_while(|margin| margin >= 0);
        if !self.heap.is_empty() && !self.cut(choices, nets) {
            self.decide_while(|_| true);
        }
        self.heap.clear();
    }

    fn verdict(&self, choice: Choice) -> (Kind, i64) {
        self.votes[choice].verdict(self.problem.current[choice])
    }

    fn enqueue(&mut self, choice: Choice) {
        self.heap.push((self.verdict(choice).1, Reverse(choice)));
    }

    /// Adds (`sign` 1) or takes back (-1) what `net` tells its open choices.
    fn count_votes(&mut self, net: NetId, sign: i64) {
        let ((pull, open), cost) = (self.states[net], self.problem.nets[net].cost as i64 * sign);
        for kind in [Kind::Int, Kind::Float] {
            let can_agree = (pull | kind.pull()) == kind.pull() && (open > 1 || !pull.is_empty());
            for &choice in if can_agree { self.problem.members(net) } else { &[] } {
                self.votes[choice].possible[kind as usize] += cost;
                self.votes[choice].sure[kind as usize] += if open == 1 { cost } else { 0 };
            }
        }
    }

    /// Decides the surest choice, again and again, while `accepts` its margin.
    fn decide_while(&mut self, accepts: impl Fn(i64) -> bool) {
        while let Some(&(margin, Reverse(choice))) = self.heap.peek() {
            let (kind, now) = self.verdict(choice);
            let is_fresh = now == margin && !self.is_decided[choice];
            if is_fresh && !accepts(margin) {
                return;
            }
            self.heap.pop();
            if is_fresh {
                self.decide(choice, kind);
            }
        }
    }

    fn decide(&mut self, choice: Choice, kind: Kind) {
        (self.kinds[choice], self.is_decided[choice]) = (kind, true);
        for index in 0..self.nets_of[choice].len() {
            let net = self.nets_of[choice][index];
            let (pull, open) = self.states[net];
            let next = (pull | kind.pull(), open - 1);
            // A net's votes change at most three times, so a wide one costs no more than its size.
            if next.1 == 0 || (next.0 == pull && next.1 > 1) {
                self.states[net] = next;
                continue;
            }
            self.count_votes(net, -1);
            self.states[net] = next;
            self.count_votes(net, 1);
            for &other in self.problem.members(net) {
                if !self.is_decided[other] {
                    self.enqueue(other);
                }
            }
        }
    }

    /// Decides the open choices by a minimum cut between float, the source, and int, the sink. Says whether it could.
    fn cut(&mut self, choices: &[Choice], nets: &[NetId]) -> bool {
        let mut network = Network::new(self.problem.arena);
        let is_open = |choice: &&Choice| !self.is_decided[**choice];
        choices.iter().filter(is_open).for_each(|&choice| self.nodes[choice] = network.add_node());
        for &net in nets.iter().filter(|&&net| self.states[net].1 > 0 && !self.states[net].0.is_all()) {
            // All that is float flows into one end of the net's edge, and out of the other to all that is int.
            let pull = self.states[net].0;
            let start = if pull == Pull::FLOAT { Network::SOURCE } else { network.add_node() };
            let end = if pull == Pull::INT { Network::SINK } else { network.add_node() };
            network.add_edge(start, end, self.problem.nets[net].cost);
            for &choice in self.problem.members(net).iter().filter(is_open) {
                for (from, to) in [(self.nodes[choice], start), (end, self.nodes[choice])] {
                    if to != Network::SOURCE && from != Network::SINK {
                        network.add_edge(from, to, Network::UNLIMITED);
                    }
                }
            }
        }
        let Some(is_float) = network.source_side() else { return false };
        for &choice in choices.iter().filter(is_open) {
            self.kinds[choice] = if is_float[self.nodes[choice] as usize] { Kind::Float } else { Kind::Int };
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equals_brute_force_on_small_problems() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..1500 {
            let (arena, count) = (Arena::default(), random.u32(1..9));
            let kinds_of =
                |bits: u32| arena.collect((0..count).map(|n| [Kind::Int, Kind::Float][bits as usize >> n & 1])).into();
            let mut problem = Problem::new(&arena, kinds_of(random.u32(..)));
            for _ in 0..random.u32(1..20) {
                let members: Vec<_> = (0..random.u32(1..4)).map(|_| Choice(random.u32(..count))).collect();
                problem.add_net(random.u32(..3), Pull::from_bits_retain(random.u8(..3)), members.into_iter());
            }
            let nets: Vec<_> = problem.nets.ids().collect();
            let least = (0..1 << count).map(|bits| problem.cost(&nets, &kinds_of(bits))).min();
            assert_eq!(Some(problem.cost(&nets, &solve(&problem))), least);
        }
    }
}
