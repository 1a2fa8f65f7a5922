//! The change list. Writes note their own channels; what passes down the tree is worked out when the list is taken.

mod rough;

use std::collections::BTreeMap;

use super::Hierarchy;
use super::export::Exports;
use super::nodes::{Frame, Meta};
use super::propagate::drain_parents_first;
use crate::math::Channels;
use crate::store::{Bits, Slot};
use crate::{NodeId, Pose};

/// A node whose world pose may have changed, from [`Scene::take_changes`](crate::Scene::take_changes).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Change {
    node: NodeId,
    channels: Channels,
}

impl Change {
    /// The node.
    #[inline]
    pub fn node(&self) -> NodeId {
        self.node
    }

    /// Whether its world position may have changed.
    #[inline]
    pub fn position(&self) -> bool {
        self.channels.contains(Channels::POSITION)
    }

    /// Whether its world rotation may have changed.
    #[inline]
    pub fn rotation(&self) -> bool {
        self.channels.contains(Channels::ROTATION)
    }

    /// Whether its world scale or shear may have changed.
    #[inline]
    pub fn scale(&self) -> bool {
        self.channels.contains(Channels::SCALE)
    }

    /// Whether a restore removed the node. If its handle has been given out again since, a second entry follows.
    ///
    /// Of several restores before the list is taken, it holds the first and the last node to go at each [`index`](NodeId::index).
    #[inline]
    pub fn went(&self) -> bool {
        self.channels.contains(Channels::WENT)
    }

    /// Whether a restore brought the node back.
    #[inline]
    pub fn came_back(&self) -> bool {
        self.channels.contains(Channels::CAME_BACK)
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct ChangeLog {
    /// Nodes composed since they were last handed on.
    pub(super) recent: Bits,
    /// Nodes composed before that, and not yet taken.
    earlier: Bits,
    /// Once `take_moved` has been called: what has left `recent` since it last was.
    untaken: Option<Bits>,
    /// Once there has been an export.
    pub(super) exports: Option<Box<Exports>>,
    watching: bool,
    /// What has left `recent`, or died, since `start_watching`.
    watched: Bits,
    stretches: Stretches,
    unvisited: Bits,
    /// Nodes that had nothing to report, with the poses that they may be about to get back.
    pub(super) expected: Vec<(NodeId, Pose)>,
    /// For each slot, the first node that a restore has removed from it, and the last. Any between
    /// them came and went unlisted, and keeping those would let the list grow with every rollback.
    pub(super) went: BTreeMap<Slot, [NodeId; 2]>,
}

/// Whether any node has ever been scaled unevenly. It is looked into only when that matters.
#[derive(Debug, Clone, Default)]
struct Stretches {
    any: bool,
    /// At least the nodes whose scales have changed since it last was.
    rescaled: Bits,
}

impl Stretches {
    #[inline(always)]
    fn any(&mut self, locals: &[Pose], frames: &[Frame]) -> bool {
        if !self.rescaled.is_empty() {
            self.look(locals, frames);
        }
        self.any
    }

    #[cold]
    fn look(&mut self, locals: &[Pose], frames: &[Frame]) {
        let is_uneven = |slot: Slot| {
            let scale = locals.get(slot as usize).map(|local| local.scale.abs());
            scale.is_some_and(|scale| {
                scale.x != scale.y || scale.y != scale.z || frames[slot as usize].is_special()
            })
        };
        self.any = self.any || self.rescaled.iter().any(is_uneven);
        self.rescaled.clear();
    }
}

impl ChangeLog {
    #[inline]
    pub(super) fn forget(&mut self, slot: Slot) {
        self.recent.remove(slot);
        self.earlier.remove(slot);
        if let Some(exports) = &mut self.exports {
            exports.dues().for_each(|due| _ = due.insert(slot));
        }
        if self.watching {
            self.watched.insert(slot);
        }
    }

    /// Hands the recent nodes to all who keep track of them.
    pub(super) fn hand_on_recent(&mut self) {
        if self.recent.is_empty() {
            return;
        }
        if let Some(untaken) = &mut self.untaken {
            untaken.add_all(&self.recent);
        }
        if let Some(exports) = &mut self.exports {
            exports.dues().for_each(|due| due.add_all(&self.recent));
        }
        if self.watching {
            self.watched.add_all(&self.recent);
        }
        self.earlier.absorb(&mut self.recent);
    }
}

impl Hierarchy {
    /// From now on, `has_moved` tells which world poses have been disturbed.
    pub(crate) fn start_watching(&mut self) {
        self.update();
        self.stop_watching();
        self.changes.hand_on_recent();
        self.changes.watching = true;
    }

    #[inline]
    pub(crate) fn is_watching(&self) -> bool {
        self.changes.watching
    }

    pub(crate) fn stop_watching(&mut self) {
        self.changes.watching = false;
        self.changes.watched.clear();
    }

    /// It holds for a slot whose node has died, too.
    #[inline]
    pub(crate) fn has_moved(&mut self, slot: Slot) -> bool {
        self.mark_stale();
        let ChangeLog {
            recent, watched, ..
        } = &self.changes;
        recent.contains(slot) || watched.contains(slot) || self.stale.contains(slot)
    }

    /// Adds at least the nodes that have moved since the last call, if there was one. The change list is not affected.
    pub(crate) fn take_moved(&mut self, moved: &mut Bits) {
        self.update();
        self.changes.untaken.get_or_insert_default();
        self.changes.hand_on_recent();
        moved.absorb(self.changes.untaken.get_or_insert_default());
    }

    /// Whether `has_moved` may hold for any node.
    pub(crate) fn any_has_moved(&self) -> bool {
        !(self.is_clean() && self.changes.recent.is_empty() && self.changes.watched.is_empty())
    }

    /// The nodes for which `has_moved` holds. A slot that is empty stands as its first handle.
    pub(crate) fn moved(&self) -> Vec<NodeId> {
        if !(self.is_watching() && self.any_has_moved()) {
            return Vec::new();
        }
        let (mut moved, mut stack) = (self.stale.clone(), Vec::from_iter(self.written.iter()));
        while let Some(slot) = stack.pop() {
            if moved.insert(slot) {
                stack.extend(self.nodes.spatial.children(slot));
            }
        }
        moved.add_all(&self.changes.recent);
        moved.add_all(&self.changes.watched);
        let handle = |slot| match self.nodes.metas[slot as usize].is_alive() {
            true => self.id(slot),
            false => NodeId::new(slot, 1),
        };
        moved.iter().map(handle).collect()
    }

    /// The node is about to be written twice, and may end as it is now.
    #[inline]
    pub(crate) fn expect_back(&mut self, node: NodeId) {
        if self.nodes.metas[node.index() as usize].channels == Channels::NONE {
            self.changes
                .expected
                .push((node, *self.local(node.index())));
        }
    }

    /// Those that have come back, and had nothing else done to them, have not changed.
    #[inline]
    pub(crate) fn forgive_returns(&mut self) {
        for (node, pose) in self.changes.expected.drain(..) {
            let (meta, local) = (
                &mut self.nodes.metas[node.index() as usize],
                &self.nodes.locals[node.index() as usize],
            );
            // A new link or a new node marks every channel.
            if *local == pose && !meta.channels.contains(Channels::SCALE) {
                meta.channels = Channels::NONE;
            }
        }
    }

    /// Makes `has_moved` hold for a slot, so that the jobs which read it are done again.
    pub(crate) fn note_moved(&mut self, slot: Slot) {
        if self.is_watching() && (slot as usize) < self.slot_count() {
            self.changes.watched.insert(slot);
        }
    }

    /// In ascending order of handle.
    pub(crate) fn take_changes(&mut self) -> Vec<Change> {
        self.update();
        self.changes.expected.clear();
        let Self {
            nodes,
            worlds,
            changes,
            stack,
            ..
        } = self;
        changes.hand_on_recent();
        let (metas, frames) = (&mut nodes.metas[..], &nodes.frames[..]);
        let stretches = &mut changes.stretches;
        // Nothing can pass down to a root, or to a node that has every channel already.
        for (index, word) in changes.earlier.words() {
            let (mut open, mut any) = (0, Channels::NONE);
            let own = metas
                .as_chunks::<64>()
                .0
                .get(index)
                .filter(|_| word == u64::MAX);
            let shared = |own: &[Meta; 64]| {
                own.iter()
                    .fold(Channels::ALL, |all, meta| all & meta.channels)
            };
            if own.map(shared) == Some(Channels::ALL) {
                any = Channels::ALL;
            } else {
                for slot in Bits::slots(index, word) {
                    let own = metas[slot as usize].channels;
                    let has_all = own | Channels::ALL == own;
                    open |=
                        u64::from(!has_all & (frames[slot as usize] != Frame::ROOT)) << (slot % 64);
                    any |= own;
                }
            }
            let rescaled = if any.contains(Channels::SCALE) {
                word
            } else {
                0
            };
            changes.unvisited.insert_word(index, open);
            stretches.rescaled.insert_word(index, rescaled);
        }
        drain_parents_first(
            &mut changes.unvisited,
            frames,
            stack,
            #[inline(always)]
            |slot| {
                let (frame, own) = (frames[slot as usize], metas[slot as usize].channels);
                let above = metas
                    .get(frame.index() as usize)
                    .map_or(Channels::NONE, |parent| parent.channels);
                let mut channels = own | above.passed_down();
                // Under a stretched parent, turning changes the fitted scale and scaling the fitted rotation.
                let bent = Channels::ROTATION | Channels::SCALE;
                if own.contains(bent)
                    && channels | bent != channels
                    && stretches.any(&nodes.locals, frames)
                    && frame
                        .parent()
                        .is_some_and(|parent| !worlds.get(parent).is_uniform())
                {
                    channels |= bent;
                }
                metas[slot as usize].channels = channels;
            },
        );

        let change = |node, channels| Change { node, channels };
        let mut list = Vec::with_capacity(changes.earlier.len() + changes.went.len());
        let mut has_blanks = false;
        while let Some((index, word)) = changes.earlier.pop_word() {
            let mut take = |slot: Slot, meta: &mut Meta| {
                let channels = std::mem::replace(&mut meta.channels, Channels::NONE);
                has_blanks |= channels == Channels::NONE;
                change(NodeId::new(slot, meta.generation), channels)
            };
            if word == u64::MAX {
                let own = metas[index * 64..][..64].iter_mut().enumerate();
                list.extend(own.map(|(bit, meta)| take((index * 64 + bit) as Slot, meta)));
            } else {
                list.extend(
                    Bits::slots(index, word).map(|slot| take(slot, &mut metas[slot as usize])),
                );
            }
        }
        if has_blanks {
            list.retain(|change| change.channels != Channels::NONE);
        }
        if !changes.went.is_empty() {
            let went = std::mem::take(&mut changes.went);
            for [first, last] in went.into_values() {
                list.push(change(first, Channels::WENT));
                list.extend((last != first).then(|| change(last, Channels::WENT)));
            }
            list.sort_by_key(|change| (change.node, !change.went()));
        }
        list
    }
}
