//! Giving each vertex of a graph a level above those that it reads, with loops allowed.

use crate::store::Sort;

const UNSEEN: u32 = 0;
const DONE: u32 = u32::MAX;

/// Whether a vertex has jobs, and so needs a level of its own, and its turn in breaking a loop.
type Kind = (bool, u64);

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Levels {
    pub(super) level: u32,
    /// What comes after the vertex must be above this. In a loop it is the last member's level.
    pub(super) ready: u32,
    pub(super) is_looped: bool,
}

/// Vertices are numbered as they are added. Nothing here recurses.
#[derive(Debug, Clone, Default)]
pub(super) struct Graph {
    /// Where each vertex's edges end.
    ends: Vec<u32>,
    edges: Vec<u32>,
    /// Tarjan's low link, or `UNSEEN` or `DONE`.
    low: Vec<u32>,
    levels: Vec<Levels>,
    pending: Vec<u32>,
    /// A vertex, its next edge, and its own number in the search.
    calls: Vec<(u32, usize, u32)>,
}

impl Graph {
    pub(super) fn clear(&mut self) {
        self.ends.clear();
        self.edges.clear();
    }

    /// Says that the vertex being added reads `other`.
    pub(super) fn add_edge(&mut self, other: u32) {
        self.edges.push(other);
    }

    pub(super) fn end_vertex(&mut self) {
        self.ends.push(self.edges.len() as u32);
    }

    fn edges_of(&self, vertex: u32) -> &[u32] {
        let start = vertex
            .checked_sub(1)
            .map_or(0, |before| self.ends[before as usize]);
        &self.edges[start as usize..self.ends[vertex as usize] as usize]
    }

    pub(super) fn levels(&self, vertex: usize) -> Levels {
        self.levels[vertex]
    }

    /// Works out the levels.
    pub(super) fn sort(&mut self, kind: impl Fn(u32) -> Kind) {
        self.levels.clear();
        self.levels.resize(self.ends.len(), Levels::default());
        self.low.clear();
        self.low.resize(self.ends.len(), UNSEEN);
        let mut count = 0;
        for root in 0..self.ends.len() as u32 {
            let mut next = Some(root);
            loop {
                if let Some(vertex) = next.take()
                    && self.low[vertex as usize] == UNSEEN
                {
                    count += 1;
                    self.low[vertex as usize] = count;
                    self.pending.push(vertex);
                    self.calls.push((vertex, 0, count));
                }
                let Some((vertex, edge, number)) = self.calls.pop() else {
                    break;
                };
                if let Some(&other) = self.edges_of(vertex).get(edge) {
                    // An unseen vertex is searched first, and then this edge is looked at again.
                    let low = self.low[other as usize];
                    self.calls
                        .push((vertex, edge + usize::from(low != UNSEEN), number));
                    if low == UNSEEN {
                        next = Some(other);
                    } else {
                        self.low[vertex as usize] = self.low[vertex as usize].min(low);
                    }
                } else if self.low[vertex as usize] == number {
                    self.finish_component(vertex, &kind);
                }
            }
        }
    }

    /// The level after which all that the vertex reads outside its own loop is ready.
    fn inputs_ready(&self, vertex: u32) -> u32 {
        let inputs = self.edges_of(vertex).iter();
        inputs.fold(0, |most, &input| {
            most.max(self.levels[input as usize].ready)
        })
    }

    /// Gives levels to the strongly connected component of `first`.
    fn finish_component(&mut self, first: u32, kind: &impl Fn(u32) -> Kind) {
        if self.pending.pop_if(|last| *last == first).is_some() {
            let level = self.inputs_ready(first) + u32::from(kind(first).0);
            let own = &mut self.levels[first as usize];
            (own.level, own.ready) = (level, level);
            self.low[first as usize] = DONE;
            return;
        }
        let start = self.pending.iter().rposition(|&vertex| vertex == first);
        let mut members = self.pending.split_off(start.unwrap_or(0));
        members.order_by_key(|&member| kind(member).1);
        let inputs = members.iter().map(|&member| self.inputs_ready(member));
        let mut level = inputs.max().unwrap_or(0);
        for member in self.order_in_loop(&members, kind) {
            level += u32::from(kind(member).0);
            self.levels[member as usize].level = level;
        }
        for &member in &members {
            let own = &mut self.levels[member as usize];
            (own.ready, own.is_looped) = (level, true);
            self.low[member as usize] = DONE;
        }
    }

    /// The lowest member goes first, then whoever is no longer waiting, and the lowest again when all are.
    fn order_in_loop(&self, members: &[u32], kind: &impl Fn(u32) -> Kind) -> Vec<u32> {
        let place_of = |&vertex: &u32| {
            let found = members.binary_search_by_key(&kind(vertex).1, |&member| kind(member).1);
            found.ok()
        };
        let mut readers = vec![Vec::new(); members.len()];
        let mut waits = vec![0; members.len()];
        for (reader, &member) in members.iter().enumerate() {
            let edges = self.edges_of(member).iter();
            for read in edges.filter(|&&other| other != member).filter_map(place_of) {
                readers[read].push(reader);
                waits[reader] += 1;
            }
        }
        let (mut ready, mut order) = (Vec::new(), Vec::new());
        for lowest in 0..members.len() {
            if std::mem::take(&mut waits[lowest]) > 0 {
                ready.push(lowest);
            }
            while let Some(index) = ready.pop() {
                order.push(members[index]);
                for &reader in &readers[index] {
                    if waits[reader] == 1 {
                        ready.push(reader);
                    }
                    waits[reader] -= usize::from(waits[reader] > 0);
                }
            }
        }
        order
    }
}
