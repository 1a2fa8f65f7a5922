//! Sorting a graph so that each vertex comes after those that it reads, with loops allowed.

const UNSEEN: u32 = 0;
const DONE: u32 = u32::MAX;

/// Vertices are numbered as they are added. Nothing here recurses.
#[derive(Debug, Clone, Default)]
pub(super) struct Graph {
    /// Where each vertex's edges end.
    ends: Vec<u32>,
    edges: Vec<u32>,
    /// Tarjan's low link, or `UNSEEN` or `DONE`.
    low: Vec<u32>,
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

    /// Visits every vertex after those that it reads, and says whether there was a loop.
    pub(super) fn sort(&mut self, mut visit: impl FnMut(u32)) -> bool {
        self.low.clear();
        self.low.resize(self.ends.len(), UNSEEN);
        let (mut count, mut has_loops) = (0, false);
        for root in 0..self.ends.len() as u32 {
            let mut next = Some(root);
            loop {
                if let Some(vertex) = next
                    .take()
                    .filter(|&vertex| self.low[vertex as usize] == UNSEEN)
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
                    has_loops |= self.finish_component(vertex, &mut visit);
                }
            }
        }
        has_loops
    }

    /// Visits the strongly connected component of `first`, and says whether it is a loop.
    fn finish_component(&mut self, first: u32, visit: &mut impl FnMut(u32)) -> bool {
        if self.pending.pop_if(|last| *last == first).is_some() {
            self.low[first as usize] = DONE;
            visit(first);
            return false;
        }
        let start = self
            .pending
            .iter()
            .rposition(|&vertex| vertex == first)
            .unwrap_or(0);
        let mut members = self.pending.split_off(start);
        members.sort_unstable();
        for &member in &members {
            self.low[member as usize] = DONE;
        }
        self.visit_loop(&members, visit);
        true
    }

    /// The lowest member goes first, then whoever is no longer waiting, and the lowest again when all are.
    fn visit_loop(&self, members: &[u32], visit: &mut impl FnMut(u32)) {
        let mut readers = vec![Vec::new(); members.len()];
        let mut waits = vec![0; members.len()];
        for (reader, &member) in members.iter().enumerate() {
            let read = self
                .edges_of(member)
                .iter()
                .filter(|&&other| other != member);
            for read in read.filter_map(|other| members.binary_search(other).ok()) {
                readers[read].push(reader);
                waits[reader] += 1;
            }
        }
        let mut ready = Vec::new();
        for lowest in 0..members.len() {
            if std::mem::take(&mut waits[lowest]) > 0 {
                ready.push(lowest);
            }
            while let Some(index) = ready.pop() {
                visit(members[index]);
                for &reader in &readers[index] {
                    if waits[reader] == 1 {
                        ready.push(reader);
                    }
                    waits[reader] -= usize::from(waits[reader] > 0);
                }
            }
        }
    }
}
