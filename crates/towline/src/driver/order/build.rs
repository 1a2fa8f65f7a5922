//! Sorting all jobs afresh.
//!
//! A node waits for its parent and for its writers. A job waits for what it reads, for the parents
//! of what it writes, and for the earlier writers of that.

use super::graph::Graph;
use super::ties::written;
use super::{Jobs, Order, inputs};
use crate::hierarchy::Hierarchy;
use crate::store::{Bits, Slot, Table};

#[derive(Debug, Clone, Copy)]
enum Vertex {
    /// A node together with its jobs.
    Turn(Slot),
    /// One job on a tied node.
    Tie(u32),
    /// A node that is tied, or has no jobs.
    Node(Slot),
    /// All the nodes that jobs read as a group.
    Group,
}

/// It comes first, so that a loop is broken there rather than between jobs.
const GROUP: u32 = 0;

/// Buffers, kept so that sorting again allocates nothing.
#[derive(Debug, Clone, Default)]
pub(super) struct Builder {
    graph: Graph,
    anchors: Bits,
    vertices: Vec<Vertex>,
    of_node: Table<u32>,
    of_tie: Vec<u32>,
}

impl Order {
    pub(super) fn rebuild(&mut self, hierarchy: &Hierarchy, jobs: &impl Jobs) {
        let anchors = &mut self.builder.anchors;
        jobs.anchors(|slot| _ = anchors.insert(slot));
        self.awaits_birth = self.ties.find(anchors, hierarchy, jobs);
        self.number_jobs(hierarchy);
        self.add_edges(hierarchy, jobs);
        self.sort(hierarchy, jobs);
        self.valid = true;
    }

    /// Jobs take the first numbers, in the order of their handles, which settles loops.
    fn number_jobs(&mut self, hierarchy: &Hierarchy) {
        let Builder {
            anchors,
            vertices,
            of_node,
            of_tie,
            ..
        } = &mut self.builder;
        vertices.clear();
        vertices.push(Vertex::Group);
        of_node.clear();
        of_tie.resize(self.ties.jobs.len(), 0);
        let mut leads = self.ties.leads.iter().peekable();
        while let Some(slot) = anchors.pop_first() {
            while let Some(&(_, tie)) = leads.next_if(|&&(lead, _)| lead <= slot) {
                of_tie[tie as usize] = vertices.len() as u32;
                vertices.push(Vertex::Tie(tie));
            }
            if !self.ties.nodes.contains(slot) {
                of_node.insert(hierarchy.id(slot), vertices.len() as u32);
                vertices.push(Vertex::Turn(slot));
            }
        }
    }

    fn add_edges(&mut self, hierarchy: &Hierarchy, jobs: &impl Jobs) {
        let Builder {
            graph,
            anchors: members,
            vertices,
            of_node,
            of_tie,
            ..
        } = &mut self.builder;
        let (ties, read) = (&self.ties, &mut self.read);
        graph.clear();
        read.clear();
        let mut next = 0;
        while let Some(&vertex) = vertices.get(next) {
            let mut wait_for_node = |slot: Slot| {
                graph.add_edge(*of_node.get_or_insert_with(hierarchy.id(slot), || {
                    vertices.push(Vertex::Node(slot));
                    vertices.len() as u32 - 1
                }));
                read.insert(slot);
            };
            match vertex {
                Vertex::Turn(slot) => {
                    self.awaits_birth |= inputs(slot, hierarchy, jobs, wait_for_node);
                    jobs.on(slot, |job| {
                        if jobs.reads_group(job) {
                            graph.add_edge(GROUP);
                        }
                    });
                }
                Vertex::Group => {
                    // By handle, because the numbers that vertices get here settle ties in a loop.
                    jobs.groups(|node| _ = members.insert(node.index()));
                    std::iter::from_fn(|| members.pop_first()).for_each(wait_for_node);
                }
                Vertex::Node(slot) => {
                    hierarchy.parent(slot).into_iter().for_each(wait_for_node);
                    if let Some(last) = ties.writer_before(slot, u32::MAX) {
                        graph.add_edge(of_tie[last as usize]);
                    }
                }
                Vertex::Tie(tie) => {
                    let job = ties.jobs[tie as usize];
                    let mut input = |slot: Slot| {
                        if !ties.writes(tie, slot) {
                            wait_for_node(slot);
                        }
                    };
                    written(job, hierarchy, jobs, |slot| {
                        hierarchy.parent(slot).into_iter().for_each(&mut input);
                    });
                    jobs.reads(job, |node| match hierarchy.slot(node) {
                        Some(slot) => input(slot),
                        None => self.awaits_birth |= hierarchy.is_unborn(node),
                    });
                    written(job, hierarchy, jobs, |slot| {
                        if let Some(earlier) = ties.writer_before(slot, tie) {
                            graph.add_edge(of_tie[earlier as usize]);
                        }
                    });
                    if jobs.reads_group(job) {
                        graph.add_edge(GROUP);
                    }
                }
            }
            graph.end_vertex();
            next += 1;
        }
    }

    fn sort(&mut self, hierarchy: &Hierarchy, jobs: &impl Jobs) {
        let Builder {
            graph,
            vertices,
            of_tie,
            ..
        } = &mut self.builder;
        let (entries, places) = (&mut self.entries, &mut self.places);
        entries.clear();
        places.clear();
        self.blanks = 0;
        // From here on `of_tie` holds entries, not vertices.
        self.has_loops = graph.sort(|vertex| match vertices[vertex as usize] {
            Vertex::Turn(slot) => {
                places.insert(hierarchy.id(slot), entries.len() as u32);
                jobs.on(slot, |job| entries.push(job));
            }
            Vertex::Tie(tie) => {
                of_tie[tie as usize] = entries.len() as u32;
                entries.push(self.ties.jobs[tie as usize]);
            }
            Vertex::Node(_) | Vertex::Group => {}
        });
        let entry = |tie: u32| of_tie[tie as usize];
        let successions = self.ties.successions();
        let both_ways = |(job, next)| [(entry(job), entry(next)), (entry(next), entry(job))];
        self.neighbours.clear();
        self.neighbours.extend(successions.flat_map(both_ways));
        self.neighbours.sort_unstable();
    }
}
