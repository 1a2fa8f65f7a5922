//! The order in which followers are placed: each after every follower that can move what it reads.
//!
//! It is kept between steps. A change to a node that no follower reads is mended in place, by
//! putting that node last; any other change has the order rebuilt when it is next needed. Both
//! give the same poses, because followers that are in no loop may go in any valid order.

mod graph;

use crate::NodeId;
use crate::hierarchy::Hierarchy;
use crate::store::{Bits, NONE, Slot, Table};
use graph::Graph;

/// How far up a relink looks for followers before it settles for a rebuild.
const MOST_CLIMB: usize = 64;

/// Who follows whom.
pub(crate) trait Followers {
    /// Every follower, in any order, and perhaps more than once.
    fn all(&self) -> impl Iterator<Item = NodeId>;
    fn is_follower(&self, slot: Slot) -> bool;
    /// The nodes whose world poses a follower reads, beside its parent. They may be dead.
    fn targets(&self, slot: Slot, visit: impl FnMut(NodeId));
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Order {
    valid: bool,
    has_loops: bool,
    /// A follower names a handle that a spawn may yet give out.
    awaits_birth: bool,
    /// `NONE` where a follower has left.
    entries: Vec<Slot>,
    places: Table<u32>,
    /// At least the nodes that followers read, with all their ancestors.
    read: Bits,
    graph: Graph,
    vertices: Table<u32>,
    followers: Bits,
}

impl Order {
    pub(crate) fn invalidate(&mut self) {
        self.valid = false;
    }

    #[inline]
    pub(crate) fn entries(&self) -> &[Slot] {
        &self.entries
    }

    #[inline]
    pub(crate) fn note_spawn(&mut self) {
        self.valid &= !self.awaits_birth;
    }

    #[inline]
    pub(crate) fn note_despawn(&mut self, slot: Slot) {
        self.valid &= !(self.read.remove(slot) && self.has_loops);
        self.unlist(slot);
    }

    #[inline]
    pub(crate) fn note_new_parent(
        &mut self,
        slot: Slot,
        hierarchy: &Hierarchy,
        followers: &impl Followers,
    ) {
        let parent = hierarchy.parent(slot);
        if self.read.contains(slot) {
            // Ancestors that follow nothing make no demand on the order, though a loop may have opened.
            let mut upward =
                std::iter::successors(parent, |&above| hierarchy.parent(above)).enumerate();
            self.valid = self.valid
                && !self.has_loops
                && upward
                    .all(|(height, above)| height < MOST_CLIMB && !self.places.contains(above));
            if let Some(parent) = parent.filter(|_| self.valid) {
                self.mark_read(parent, hierarchy);
            }
        } else if parent.is_some() && self.places.contains(slot) {
            self.note_new_targets(slot, hierarchy, followers);
        }
    }

    fn mark_read(&mut self, slot: Slot, hierarchy: &Hierarchy) {
        let mut next = Some(slot);
        while let Some(above) = next.filter(|&above| self.read.insert(above)) {
            next = hierarchy.parent(above);
        }
    }

    /// The node has begun or ceased to follow, or follows something else.
    pub(crate) fn note_new_targets(
        &mut self,
        slot: Slot,
        hierarchy: &Hierarchy,
        followers: &impl Followers,
    ) {
        let follows = followers.is_follower(slot);
        self.valid &= !(self.read.contains(slot) && (follows || self.has_loops));
        if !self.valid {
            return;
        }
        self.unlist(slot);
        if follows {
            self.list(hierarchy.id(slot));
            self.awaits_birth |= inputs(slot, hierarchy, followers, |input| {
                self.mark_read(input, hierarchy)
            });
        }
    }

    fn list(&mut self, node: NodeId) {
        self.places.insert(node, self.entries.len() as u32);
        self.entries.push(node.index());
    }

    #[inline]
    fn unlist(&mut self, slot: Slot) {
        if let Some(place) = self.places.remove(slot) {
            self.entries[place as usize] = NONE;
            self.valid &= self.entries.len() <= 2 * self.places.len() + 16;
        }
    }

    #[inline]
    pub(crate) fn prepare(&mut self, hierarchy: &Hierarchy, followers: &impl Followers) {
        if !self.valid {
            self.rebuild(hierarchy, followers);
        }
    }

    fn rebuild(&mut self, hierarchy: &Hierarchy, followers: &impl Followers) {
        let Self {
            graph,
            vertices,
            read,
            entries,
            places,
            ..
        } = self;
        graph.clear();
        vertices.clear();
        read.clear();
        entries.clear();
        places.clear();

        // Followers take the first numbers, in the order of their handles, which settles loops.
        followers
            .all()
            .for_each(|node| _ = self.followers.insert(node.index()));
        let follower_count = self.followers.len();
        while let Some(slot) = self.followers.pop_first() {
            vertices.insert(hierarchy.id(slot), vertices.len() as u32);
        }
        let (mut next, mut awaits_birth) = (0, false);
        while let Some(node) = vertices.nodes().get(next) {
            awaits_birth |= inputs(node.index(), hierarchy, followers, |input| {
                let number = vertices.len() as u32;
                graph.add_edge(*vertices.get_or_insert_with(hierarchy.id(input), || number));
                read.insert(input);
            });
            graph.end_vertex();
            next += 1;
        }
        self.has_loops = graph.sort(|vertex| {
            if (vertex as usize) < follower_count {
                let node = vertices.nodes()[vertex as usize];
                places.insert(node, entries.len() as u32);
                entries.push(node.index());
            }
        });
        (self.valid, self.awaits_birth) = (true, awaits_birth);
    }
}

/// Visits the living nodes that a node's world pose is made from. Returns whether one is still to be born.
fn inputs(
    slot: Slot,
    hierarchy: &Hierarchy,
    followers: &impl Followers,
    mut visit: impl FnMut(Slot),
) -> bool {
    let mut awaits_birth = false;
    hierarchy.parent(slot).into_iter().for_each(&mut visit);
    followers.targets(slot, |target| match hierarchy.slot(target) {
        Some(target) => visit(target),
        None => awaits_birth |= hierarchy.is_unborn(target),
    });
    awaits_birth
}
