//! The type solver: makes each choice int or float, so that the fewest values are needed as both.
//!
//! # The problem
//!
//! Each value is made by one instruction and used by others. Some of those have a fixed type, and some are choices. If
//! they do not all agree, the value needs one cast, however many users disagree. So the choices are the nodes of a
//! hypergraph, each value is a hyperedge, and the task is a partition in two that cuts the fewest hyperedges.
//!
//! ```text
//! %a = fadd ...              a: float, P      P = float, Q = float:  %c is cast
//! %b = fmul ...              b: float, P      P = float, Q = int:    %p and %q are cast
//! %c = and ...               c: int, Q        P = int, Q = int:      %a, %b and %q are cast
//! %p = phi %a, %b    (P)     p: P, Q
//! %q = phi %p, %c    (Q)     q: Q, float
//!      fsub %q, ...
//! ```
//!
//! # The method
//!
//! 1. **Live ranges.** Union-find joins the choices that share a hyperedge. Each set is a live range in the sense of
//!    register allocation, and is solved by itself. Most touch fixed instructions of one type only, and take that.
//! 2. **Votes.** A hyperedge votes for a type with each of its open choices, if that type can still save its cast. The
//!    vote is *sure* if the choice is the last open one, and else only *possible*. Above, P has two sure votes for
//!    float, and one possible vote for int, from `%p`.
//! 3. **The heap.** If a choice's sure votes for one type match all its possible votes for the other, some best
//!    solution gives it that type. A priority heap hands out the choice with the widest such margin. Deciding it makes
//!    votes of its neighbours sure, or void, and they move in the heap. Above, P becomes float, which gives Q two sure
//!    votes for float against one for int.
//! 4. **The cut.** What no margin proves is a minimum cut between float and int, which [`super::cut`] finds exactly. If
//!    that runs out of its budget, the heap goes on, and takes the best margins though they prove nothing.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::cut::Network;
use super::partition::{Choice, Partition};
use crate::arena::{Arena, List};
use crate::ir::{Groups, Table, TypeId, define_id};

define_id!(HyperedgeId);

/// What a cast costs, besides one for each loop around it. So depth only breaks ties.
const CAST: u64 = 1 << 24;
const MAX_DEPTH: u32 = 15;

/// Which of the two types of its width a value has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    Int,
    Float,
}

bitflags::bitflags! {
    /// A set of domains.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct DomainSet: u8 {
        const INT = 1;
        const FLOAT = 2;
    }
}

impl Domain {
    #[inline]
    pub fn of(ty: TypeId) -> Self {
        if ty.is_float() { Self::Float } else { Self::Int }
    }

    #[inline]
    pub fn as_set(self) -> DomainSet {
        DomainSet::from_bits_retain(1 << self as u8)
    }
}

#[derive(Clone, Copy)]
struct Hyperedge {
    cost: u64,
    wanted: DomainSet,
    first: u32,
    len: u32,
}

pub struct Problem<'a> {
    arena: &'a Arena,
    /// The domains as they are. A tie keeps them.
    pub current: Table<'a, Choice, Domain>,
    edges: Table<'a, HyperedgeId, Hyperedge>,
    members: List<'a, Choice>,
    /// The casts that no choice can avoid.
    unavoidable: usize,
    last_edge: Table<'a, Choice, HyperedgeId>,
}

impl<'a> Problem<'a> {
    pub fn new(arena: &'a Arena, current: Table<'a, Choice, Domain>) -> Self {
        let last_edge = Table::filled(arena, HyperedgeId::NONE, current.len());
        Self { arena, current, edges: Table::new(arena), members: arena.list(), unavoidable: 0, last_edge }
    }

    /// Adds a value that is defined inside `depth` loops.
    #[inline]
    pub fn add_edge(&mut self, depth: u32, wanted: DomainSet, members: impl Iterator<Item = Choice>) {
        if wanted.is_all() {
            self.unavoidable += 1;
            return;
        }
        let (id, first) = (HyperedgeId(self.edges.len() as u32), self.members.len() as u32);
        self.members.extend(members.filter(|&choice| std::mem::replace(&mut self.last_edge[choice], id) != id));
        let len = self.members.len() as u32 - first;
        if len > 0 {
            self.edges.push(Hyperedge { cost: CAST + u64::from(depth.min(MAX_DEPTH)), wanted, first, len });
        }
    }

    fn members(&self, edge: HyperedgeId) -> &[Choice] {
        &self.members[self.edges[edge].first as usize..][..self.edges[edge].len as usize]
    }

    fn is_cast(&self, edge: HyperedgeId, domains: &Table<'_, Choice, Domain>) -> bool {
        self.members(edge)
            .iter()
            .fold(self.edges[edge].wanted, |wanted, &choice| wanted | domains[choice].as_set())
            .is_all()
    }

    fn cost(&self, edges: &[HyperedgeId], domains: &Table<'_, Choice, Domain>) -> u64 {
        edges.iter().filter(|&&edge| self.is_cast(edge, domains)).map(|&edge| self.edges[edge].cost).sum()
    }

    /// How many casts are needed with these domains.
    pub fn cast_count(&self, domains: &Table<'_, Choice, Domain>) -> usize {
        self.unavoidable + self.edges.ids().filter(|&edge| self.is_cast(edge, domains)).count()
    }

    /// For each choice, the first of its live range.
    fn live_ranges(&self) -> Table<'a, Choice, Choice> {
        let mut ranges = Partition::new(self.arena, self.current.len());
        self.edges.ids().flat_map(|edge| self.members(edge).windows(2)).for_each(|pair| ranges.join(pair[0], pair[1]));
        ranges.leaders()
    }
}

/// The best domains; or, for a range on which the exact cut runs out of its budget, good ones.
pub fn solve<'a>(problem: &Problem<'a>) -> Table<'a, Choice, Domain> {
    let (arena, count) = (problem.arena, problem.current.len());
    let leaders = problem.live_ranges();
    let leader_of = |edge| leaders[problem.members(edge)[0]];
    let mut is_open = Table::filled(arena, false, count);
    problem
        .edges
        .ids()
        .filter(|&edge| problem.is_cast(edge, &problem.current))
        .for_each(|edge| is_open[leader_of(edge)] = true);
    if !is_open.items().contains(&true) {
        return problem.current.clone();
    }
    let open_edges = arena.collect(problem.edges.ids().filter(|&edge| is_open[leader_of(edge)]));
    let edges = Groups::new(arena, count, open_edges.iter().map(|&edge| (leader_of(edge), edge)));
    let choices =
        Groups::new(arena, count, leaders.iter().filter(|it| is_open[*it.1]).map(|(choice, &leader)| (leader, choice)));
    let memberships =
        open_edges.iter().flat_map(|&edge| problem.members(edge).iter().map(move |&choice| (choice, edge)));
    let mut solver = Solver {
        problem,
        edges_of: Groups::new(arena, count, memberships),
        states: arena.collect(problem.edges.items().iter().map(|edge| (edge.wanted, edge.len))).into(),
        votes: Table::filled(arena, Votes::default(), count),
        domains: problem.current.clone(),
        is_decided: Table::filled(arena, false, count),
        nodes: Table::filled(arena, 0, count),
        heap: BinaryHeap::new(),
    };
    for leader in is_open.ids().filter(|&leader| is_open[leader]) {
        solver.solve_range(&choices[leader], &edges[leader]);
        if problem.cost(&edges[leader], &solver.domains) >= problem.cost(&edges[leader], &problem.current) {
            choices[leader].iter().for_each(|&choice| solver.domains[choice] = problem.current[choice]);
        }
    }
    solver.domains
}

/// For each domain, what a choice is sure to save by taking it, and what it may save as its neighbours decide.
#[derive(Clone, Copy, Default)]
struct Votes {
    sure: [i64; 2],
    possible: [i64; 2],
}

impl Votes {
    /// The better domain, and by how much its sure savings pass all that the other could give. If that is not
    /// negative, some best solution has this domain.
    fn best(self, current: Domain) -> (Domain, i64) {
        let margin = |domain: Domain| self.sure[domain as usize] - self.possible[1 - domain as usize];
        let other = if current == Domain::Int { Domain::Float } else { Domain::Int };
        std::cmp::max_by_key((other, margin(other)), (current, margin(current)), |it| it.1)
    }
}

struct Solver<'r, 'a> {
    problem: &'r Problem<'a>,
    edges_of: Groups<'a, Choice, HyperedgeId>,
    /// For each edge, the domains that it is wanted in so far, and how many of its choices are open.
    states: Table<'a, HyperedgeId, (DomainSet, u32)>,
    votes: Table<'a, Choice, Votes>,
    domains: Table<'a, Choice, Domain>,
    is_decided: Table<'a, Choice, bool>,
    /// Each open choice's node in the network.
    nodes: Table<'a, Choice, u32>,
    /// Margins, greatest first. An entry is stale if its choice has another margin by now.
    heap: BinaryHeap<(i64, Reverse<Choice>)>,
}

impl Solver<'_, '_> {
    fn solve_range(&mut self, choices: &[Choice], edges: &[HyperedgeId]) {
        let wanted = edges.iter().fold(DomainSet::empty(), |wanted, &edge| wanted | self.states[edge].0);
        if !wanted.is_all() {
            let domain = if wanted == DomainSet::FLOAT { Domain::Float } else { Domain::Int };
            return choices.iter().for_each(|&choice| self.domains[choice] = domain);
        }
        edges.iter().for_each(|&edge| self.count_votes(edge, 1));
        choices.iter().for_each(|&choice| self.enqueue(choice));
        self.decide_while(|margin| margin >= 0);
        if !self.heap.is_empty() && !self.cut(choices, edges) {
            self.decide_while(|_| true);
        }
        self.heap.clear();
    }

    fn best(&self, choice: Choice) -> (Domain, i64) {
        self.votes[choice].best(self.problem.current[choice])
    }

    fn enqueue(&mut self, choice: Choice) {
        self.heap.push((self.best(choice).1, Reverse(choice)));
    }

    /// Adds (`sign` 1) or takes back (-1) what `edge` tells its open choices.
    fn count_votes(&mut self, edge: HyperedgeId, sign: i64) {
        let ((wanted, open), cost) = (self.states[edge], self.problem.edges[edge].cost as i64 * sign);
        for domain in [Domain::Int, Domain::Float] {
            let can_agree = (wanted | domain.as_set()) == domain.as_set() && (open > 1 || !wanted.is_empty());
            for &choice in if can_agree { self.problem.members(edge) } else { &[] } {
                self.votes[choice].possible[domain as usize] += cost;
                self.votes[choice].sure[domain as usize] += if open == 1 { cost } else { 0 };
            }
        }
    }

    /// Decides the surest choice, again and again, while `accepts` its margin.
    fn decide_while(&mut self, accepts: impl Fn(i64) -> bool) {
        while let Some(&(margin, Reverse(choice))) = self.heap.peek() {
            let (domain, now) = self.best(choice);
            let is_fresh = now == margin && !self.is_decided[choice];
            if is_fresh && !accepts(margin) {
                return;
            }
            self.heap.pop();
            if is_fresh {
                self.decide(choice, domain);
            }
        }
    }

    fn decide(&mut self, choice: Choice, domain: Domain) {
        (self.domains[choice], self.is_decided[choice]) = (domain, true);
        for index in 0..self.edges_of[choice].len() {
            let edge = self.edges_of[choice][index];
            let (wanted, open) = self.states[edge];
            let next = (wanted | domain.as_set(), open - 1);
            // A hyperedge's votes change at most three times, so a wide one costs no more than its size.
            if next.1 == 0 || (next.0 == wanted && next.1 > 1) {
                self.states[edge] = next;
                continue;
            }
            self.count_votes(edge, -1);
            self.states[edge] = next;
            self.count_votes(edge, 1);
            for &other in self.problem.members(edge) {
                if !self.is_decided[other] {
                    self.enqueue(other);
                }
            }
        }
    }

    /// Decides the open choices by a minimum cut between float, the source, and int, the sink. Says whether it could.
    fn cut(&mut self, choices: &[Choice], edges: &[HyperedgeId]) -> bool {
        let mut network = Network::new(self.problem.arena);
        let is_open = |choice: &&Choice| !self.is_decided[**choice];
        choices.iter().filter(is_open).for_each(|&choice| self.nodes[choice] = network.add_node());
        for &edge in edges.iter().filter(|&&edge| self.states[edge].1 > 0 && !self.states[edge].0.is_all()) {
            // All that is float flows into one end of the hyperedge's arc, and out of the other to all that is int.
            let wanted = self.states[edge].0;
            let start = if wanted == DomainSet::FLOAT { Network::SOURCE } else { network.add_node() };
            let end = if wanted == DomainSet::INT { Network::SINK } else { network.add_node() };
            network.add_edge(start, end, self.problem.edges[edge].cost);
            for &choice in self.problem.members(edge).iter().filter(is_open) {
                for (from, to) in [(self.nodes[choice], start), (end, self.nodes[choice])] {
                    if to != Network::SOURCE && from != Network::SINK {
                        network.add_edge(from, to, Network::UNLIMITED);
                    }
                }
            }
        }
        let Some(is_float) = network.source_side() else { return false };
        for &choice in choices.iter().filter(is_open) {
            self.domains[choice] = if is_float[self.nodes[choice] as usize] { Domain::Float } else { Domain::Int };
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
            let domains_of = |bits: u32| {
                arena.collect((0..count).map(|n| [Domain::Int, Domain::Float][bits as usize >> n & 1])).into()
            };
            let mut problem = Problem::new(&arena, domains_of(random.u32(..)));
            for _ in 0..random.u32(1..20) {
                let members: Vec<_> = (0..random.u32(1..4)).map(|_| Choice(random.u32(..count))).collect();
                problem.add_edge(random.u32(..3), DomainSet::from_bits_retain(random.u8(..3)), members.into_iter());
            }
            let edges: Vec<_> = problem.edges.ids().collect();
            let least = (0..1 << count).map(|bits| problem.cost(&edges, &domains_of(bits))).min();
            assert_eq!(Some(problem.cost(&edges, &solve(&problem))), least);
        }
    }
}
