//! Handles, links and poses. Nothing here knows of drivers.
//!
//! A node stays in the slot of its handle for life, so there is nothing to re-sort: a relink
//! rewrites a few indices. Propagation gets its locality from visiting slots in ascending order,
//! with a parent pulled forward only when it lies after its child.

mod batch;
mod changes;
mod column;
mod export;
mod groups;
mod inherit;
mod links;
#[cfg(feature = "serde")]
mod loading;
mod locals;
mod lone_roots;
mod nodes;
mod pass;
mod placing;
mod propagate;
mod restore;
mod runs;
mod split;
mod sweep;
mod threads;
mod unstored;
mod worlds;
mod writing;

use std::collections::VecDeque;

pub use changes::Change;
pub use export::Export;
pub(crate) use groups::Writer;
pub use inherit::Inherit;
pub(crate) use inherit::ParentFrame;
pub(crate) use links::Links;
pub(crate) use lone_roots::LoneRoots;
#[cfg(feature = "serde")]
pub(crate) use nodes::LocalMatrix;
pub(crate) use nodes::Nodes;
pub(crate) use threads::at_once;

pub(crate) use crate::math::lanes::{fetch_all, prefetch};

use crate::error::{Error, Result};
use crate::id::VACANT;
use crate::math::Channels;
use crate::store::{Bits, NONE, Scratch, Slot};
use crate::{Kernel, NodeId, Pose};
use changes::ChangeLog;
use column::WorldColumn;
use nodes::{Frame, Inherited, Meta, NO_POSE, SPECIAL, UNBOUND};
use runs::Subtrees;
use sweep::Sweep;

/// Which of the two hierarchies.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Link {
    Parent,
    Owner,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Hierarchy {
    nodes: Nodes,
    worlds: WorldColumn,
    /// What each node's own writes have changed since the change list was last taken. They are kept
    /// out of `Nodes::metas`, which other threads read, so that few cache lines pass between cores.
    channels: Vec<Channels>,
    /// Nodes written to, whose descendants have not been marked yet.
    written: Bits,
    /// Nodes whose stored world matrix is out of date. All below such a node are in the set too.
    stale: Bits,
    /// Leaves whose world matrices an export may not have stored. A read composes them.
    unstored: Bits,
    changes: ChangeLog,
    sweep: Scratch<Sweep>,
    pub(crate) kernel: Kernel,
    /// The most threads to use, or zero for as many as the pool has.
    pub(crate) threads: usize,
    subtrees: Subtrees,
    /// Buffers for walking the links. They are empty between calls.
    queue: VecDeque<Slot>,
    stack: Vec<Slot>,
    pass: pass::Pass,
    /// A guess at how many nodes an update must find by their links, for each that is written.
    fan_out: usize,
    /// How many more reads go without marking what is stale, to pay for the last that marked many.
    reads_without_marking: usize,
    poses_toggled: u64,
}

impl Hierarchy {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.nodes.alive
    }

    /// One past the highest slot ever used.
    #[inline]
    pub(crate) fn slot_count(&self) -> usize {
        self.nodes.metas.len()
    }

    /// The handle of a living slot.
    #[inline]
    pub(crate) fn id(&self, slot: Slot) -> NodeId {
        self.nodes.id(slot)
    }

    pub(crate) fn slots(&self) -> impl Iterator<Item = Slot> {
        (0..)
            .zip(&self.nodes.metas)
            .filter(|(_, meta)| meta.is_alive())
            .map(|(slot, _)| slot)
    }

    #[inline]
    fn meta(&self, node: NodeId) -> Option<&Meta> {
        self.nodes
            .metas
            .get(node.index() as usize)
            .filter(|meta| meta.generation == node.generation())
    }

    #[inline]
    pub(crate) fn is_alive(&self, slot: Slot) -> bool {
        self.nodes.metas[slot as usize].is_alive()
    }

    /// The slot of a living node.
    #[inline]
    pub(crate) fn slot(&self, node: NodeId) -> Option<Slot> {
        self.meta(node).map(|_| node.index())
    }

    /// The slot of a living node that has a pose.
    #[inline]
    pub(crate) fn posed(&self, node: NodeId) -> Option<Slot> {
        self.meta(node)
            .filter(|meta| meta.flags & NO_POSE == 0)
            .map(|_| node.index())
    }

    /// Whether a spawn may yet give out this handle, as it does those made void by a restore.
    pub(crate) fn is_unborn(&self, node: NodeId) -> bool {
        let meta = self.nodes.metas.get(node.index() as usize);
        node.index() < NONE && meta.is_none_or(|meta| meta.generation & !VACANT < node.generation())
    }

    /// Starts to bring into the cache what an edit of the node's links will touch.
    #[inline]
    pub(crate) fn fetch_links(&self, node: NodeId) {
        let (nodes, slot) = (&self.nodes, node.index() as usize);
        prefetch(nodes.spatial.rows.as_ptr().wrapping_add(slot));
        prefetch(nodes.owners.rows.as_ptr().wrapping_add(slot));
        prefetch(nodes.frames.as_ptr().wrapping_add(slot));
        prefetch(nodes.runs.address(slot));
    }

    /// Starts to bring into the cache what a read of the node's world pose will touch.
    #[inline(always)]
    pub(crate) fn fetch_world(&self, slot: Slot) {
        prefetch(self.nodes.metas.as_ptr().wrapping_add(slot as usize));
        prefetch(self.nodes.frames.as_ptr().wrapping_add(slot as usize));
        prefetch(self.worlds.address(slot));
    }

    /// Starts to bring the node's local pose into the cache.
    #[inline(always)]
    pub(crate) fn fetch_local(&self, slot: Slot) {
        prefetch(self.nodes.locals.as_ptr().wrapping_add(slot as usize));
    }

    /// How many ways to split work that is worth as much as composing this many nodes.
    pub(crate) fn threads_for(&self, nodes: usize) -> usize {
        threads::thread_count(self.threads, nodes)
    }

    #[inline]
    pub(crate) fn require(&self, node: NodeId) -> Result<Slot> {
        match self.slot(node) {
            Some(slot) => Ok(slot),
            None => Err(Error::NoSuchNode(node)),
        }
    }

    #[inline]
    pub(crate) fn require_posed(&self, node: NodeId) -> Result<Slot> {
        let slot = self.require(node)?;
        if self.has_pose(slot) {
            Ok(slot)
        } else {
            Err(Error::NoPose(node))
        }
    }

    #[inline]
    pub(crate) fn has_pose(&self, slot: Slot) -> bool {
        self.nodes.metas[slot as usize].flags & NO_POSE == 0
    }

    #[inline]
    pub(crate) fn links(&self, link: Link) -> &Links {
        match link {
            Link::Parent => &self.nodes.spatial,
            Link::Owner => &self.nodes.owners,
        }
    }

    #[inline]
    pub(crate) fn parent(&self, slot: Slot) -> Option<Slot> {
        self.nodes.spatial.parent(slot)
    }

    /// How many times a node has gained or lost its pose.
    pub(crate) fn poses_toggled(&self) -> u64 {
        self.poses_toggled
    }

    /// The parent that the node composes with: none while it waits.
    #[inline]
    pub(crate) fn frame(&self, slot: Slot) -> Option<Slot> {
        self.nodes.frame(slot).parent()
    }

    pub(crate) fn reserve(&mut self, more: usize) {
        let nodes = &mut self.nodes;
        nodes.metas.reserve_exact(more);
        nodes.frames.reserve_exact(more);
        nodes.locals.reserve_exact(more);
        nodes.spatial.rows.reserve_exact(more);
        nodes.owners.rows.reserve_exact(more);
        self.channels.reserve_exact(more);
        self.worlds.grow_to(nodes.metas.capacity());
    }

    /// Refuses if `count` more nodes would not fit.
    #[inline]
    pub(crate) fn require_room(&self, count: usize) -> Result {
        let room = NONE as usize - self.slot_count() + self.nodes.free.len();
        if count <= room {
            Ok(())
        } else {
            Err(Error::TooManyNodes)
        }
    }

    #[inline]
    fn push_slot(&mut self) -> Slot {
        let slot = self.slot_count();
        if slot == self.nodes.metas.capacity() {
            // Doubling would leave up to half of a large scene's memory unused.
            self.reserve(slot.clamp(8, 1024).max(slot / 8));
        }
        let nodes = &mut self.nodes;
        nodes.metas.push(Meta {
            generation: VACANT,
            flags: 0,
            inherited: Inherited::default(),
        });
        nodes.frames.push(Frame::ROOT);
        nodes.locals.push(Pose::IDENTITY);
        nodes.spatial.push();
        nodes.owners.push();
        self.channels.push(Channels::NONE);
        slot as Slot
    }

    /// The handle that `spawn` gives next.
    pub(crate) fn next_id(&self) -> NodeId {
        match self.nodes.free.iter().next() {
            Some(slot) => {
                let last = self.nodes.metas[slot as usize].generation - VACANT;
                NodeId::new(slot, last + 1)
            }
            None => NodeId::new(self.slot_count() as Slot, 1),
        }
    }

    /// Makes a root from a checked pose. The caller has made sure of room.
    #[inline]
    pub(crate) fn spawn(&mut self, pose: Option<&Pose>) -> Slot {
        let slot = self
            .nodes
            .free
            .pop_first()
            .unwrap_or_else(|| self.push_slot());
        let generation = self.nodes.metas[slot as usize].generation - VACANT + 1;
        self.occupy(slot, generation, pose);
        slot
    }

    #[inline]
    fn occupy(&mut self, slot: Slot, generation: u32, pose: Option<&Pose>) {
        let meta = &mut self.nodes.metas[slot as usize];
        meta.generation = generation;
        meta.flags = if pose.is_some() { 0 } else { NO_POSE };
        let pose = pose.unwrap_or(&Pose::IDENTITY);
        self.nodes.locals[slot as usize] = *pose;
        self.note_scale(slot, pose.scale);
        self.nodes.alive += 1;
        self.sweep.is_valid = false;
        self.channels[slot as usize] = Channels::ALL;
        self.written.insert(slot);
    }

    /// Removes a node. By the end of the caller's work, none may be left linked to it.
    #[inline]
    pub(crate) fn despawn(&mut self, slot: Slot) {
        let nodes = &mut self.nodes;
        if nodes.spatial.parent(slot).is_some() || nodes.metas[slot as usize].flags & SPECIAL != 0 {
            nodes.relink(slot, None);
            nodes.frames[slot as usize] = Frame::ROOT;
        }
        nodes.owners.set(slot, None);
        nodes.matrices.discard(slot);

        nodes.alive -= 1;
        self.vacate(slot, self.nodes.metas[slot as usize].generation);
        self.sweep.is_valid = false;
        self.unmark(slot);
    }

    #[inline]
    fn vacate(&mut self, slot: Slot, generation: u32) {
        self.nodes.metas[slot as usize].generation = generation | VACANT;
        let slots = if generation < VACANT - 1 {
            &mut self.nodes.free
        } else {
            &mut self.nodes.retired
        };
        slots.insert(slot);
    }

    fn cycle_error(&self, cycle: Option<Vec<Slot>>) -> Result {
        cycle.map_or(Ok(()), |slots| {
            Err(Error::Cycle {
                members: slots.into_iter().map(|slot| self.id(slot)).collect(),
            })
        })
    }

    pub(crate) fn require_no_cycle(&self, link: Link, child: Slot, parent: Slot) -> Result {
        self.cycle_error(self.links(link).cycle_with(child, parent))
    }

    /// The slots of many links, if all their nodes live and together they close no cycle.
    pub(crate) fn checked_links(
        &self,
        link: Link,
        pairs: &[(NodeId, NodeId)],
    ) -> Result<Vec<(Slot, Slot)>> {
        let slots = pairs
            .iter()
            .map(|&(child, parent)| Ok((self.require(child)?, self.require(parent)?)));
        let mut slots = slots.collect::<Result<Vec<_>>>()?;
        self.cycle_error(self.links(link).cycle_among(&slots))?;
        // A later pair has overruled these, and no child list can hold its own node.
        slots.retain(|(child, parent)| child != parent);
        Ok(slots)
    }

    #[inline]
    pub(crate) fn set_owner(&mut self, slot: Slot, owner: Option<Slot>) {
        self.nodes.owners.set(slot, owner);
    }

    /// Relinks a node and keeps its local pose. An `unbound` child is placed as a root.
    #[inline]
    pub(crate) fn set_parent(&mut self, slot: Slot, parent: Option<Slot>, unbound: bool) {
        if self.parent(slot) == parent && self.is_unbound(slot) == unbound {
            return;
        }
        if let Some(parent) = parent {
            self.ensure_stored(parent);
        }
        self.nodes.relink(slot, parent);
        self.set_flag(slot, UNBOUND, unbound);
        self.reframe(slot);
    }

    #[inline]
    pub(crate) fn is_unbound(&self, slot: Slot) -> bool {
        self.nodes.metas[slot as usize].flags & UNBOUND != 0
    }

    #[inline]
    fn set_flag(&mut self, slot: Slot, flag: u8, on: bool) {
        let flags = &mut self.nodes.metas[slot as usize].flags;
        *flags = if on { *flags | flag } else { *flags & !flag };
    }

    /// Works out again whom the node composes with.
    #[inline]
    fn reframe(&mut self, slot: Slot) {
        let flags = self.nodes.metas[slot as usize].flags;
        let link = self.parent(slot);
        let parent = link.filter(|&parent| flags & UNBOUND == 0 && self.has_pose(parent));
        self.nodes.inherits |= parent != link;
        self.nodes.frames[slot as usize] = Frame::new(parent, flags & SPECIAL != 0);
        self.sweep.is_valid = false;
        self.mark(slot, Channels::ALL);
    }

    #[inline(always)]
    fn mark(&mut self, slot: Slot, channels: Channels) {
        self.channels[slot as usize] |= channels;
        self.written.insert(slot);
    }

    #[inline]
    fn unmark(&mut self, slot: Slot) {
        self.written.remove(slot);
        self.stale.remove(slot);
        self.changes.forget(slot);
    }
}
