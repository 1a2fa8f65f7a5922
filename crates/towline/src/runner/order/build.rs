//! Sorting all jobs afresh.
//!
//! A node waits for its parent and for its writers. A job waits for what it reads, for the parents
//! of what it writes, and for the earlier writers of that.

use super::graph::Graph;
use super::{Order, inputs};
use crate::hierarchy::Hierarchy;
use crate::runner::{Entry, Jobs};
use crate::store::{Bits, Slot, Sort, Table};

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

/// The group's vertex comes first, so that a loop is broken there rather than between jobs.
const GROUP: u32 = 0;

/// Buffers, kept so that sorting again allocates nothing.
#[derive(Debug, Clone, Default)]
pub(super) struct Builder {
    graph: Graph,
    driven: Bits,
    vertices: Vec<Vertex>,
    of_node: Table<u32>,
    of_tie: Vec<u32>,
}

impl Order {
    pub(super) fn rebuild(&mut self, hierarchy: &Hierarchy, jobs: &impl Jobs) {
        let driven = &mut self.builder.driven;
        jobs.nodes(|slot| _ = driven.insert(slot));
        self.awaits_birth = self.ties.find(driven, hierarchy, jobs);
        self.number_jobs(hierarchy);
        self.add_edges(hierarchy, jobs);
        self.sort(hierarchy, jobs);
        (self.is_valid, self.has_neighbours) = (true, false);
    }

    /// Jobs take the first numbers, in the order of their handles, which settles loops.
    fn number_jobs(&mut self, hierarchy: &Hierarchy) {
        let Builder {
            driven,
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
        while let Some(slot) = driven.pop_first() {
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
            vertices,
            of_node,
            of_tie,
            ..
        } = &mut self.builder;
        let (ties, read) = (&self.ties, &mut self.read);
        graph.clear();
        read.clear();
        // A tied node needs a level even if nothing reads it, for the day that something does.
        for slot in ties.nodes.iter() {
            of_node.insert(hierarchy.id(slot), vertices.len() as u32);
            vertices.push(Vertex::Node(slot));
        }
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
                Vertex::Group => jobs.groups(|node| wait_for_node(node.index())),
                Vertex::Node(slot) => {
                    hierarchy.parent(slot).into_iter().for_each(wait_for_node);
                    if let Some(last) = ties.writer_before(slot, u32::MAX) {
                        graph.add_edge(of_tie[last as usize]);
                    }
                }
                Vertex::Tie(tie) => {
                    let job = ties.jobs[tie as usize];
                    self.awaits_birth |= ties.inputs(tie, hierarchy, jobs, wait_for_node);
                    jobs.written(job, hierarchy, |slot| {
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
        let (graph, vertices) = (&mut self.builder.graph, &self.builder.vertices);
        graph.sort(|vertex| match vertices[vertex as usize] {
            Vertex::Group => (false, 0),
            Vertex::Turn(_) | Vertex::Tie(_) => (true, vertex.into()),
            // By handle, because the number of such a vertex depends on jobs outside its loop.
            Vertex::Node(slot) => (false, 1 << 32 | u64::from(slot)),
        });
        self.entries.clear();
        self.known.clear();
        self.looped.clear();
        for vertex in 0..self.builder.vertices.len() {
            let levels = self.builder.graph.levels(vertex);
            let level = levels.level;
            match self.builder.vertices[vertex] {
                Vertex::Group => {}
                Vertex::Turn(slot) | Vertex::Node(slot) => {
                    self.set_ready(slot, levels.ready);
                    if levels.is_looped {
                        self.looped.insert(slot);
                    }
                    if matches!(self.builder.vertices[vertex], Vertex::Turn(_)) {
                        jobs.on(slot, |job| self.entries.push(Entry { level, job }));
                    }
                }
                Vertex::Tie(tie) => {
                    let job = self.ties.jobs[tie as usize];
                    self.ties.levels[tie as usize] = level;
                    self.entries.push(Entry { level, job });
                    if levels.is_looped {
                        jobs.written(job, hierarchy, |slot| _ = self.looped.insert(slot));
                    }
                }
            }
        }
        self.entries.order_unstable_by_key(Entry::key);
    }
}
