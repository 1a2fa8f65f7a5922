//! The change list. Writes note their own channels; what passes down the tree is worked out when the list is taken.

use std::collections::BTreeMap;

use super::Hierarchy;
use super::export::Exports;
use super::nodes::{Frame, Meta};
use super::propagate::drain_parents_first;
use crate::math::Channels;
use crate::store::{Bits, Slot, Sort};
use crate::{NodeId, Pose};

/// A node whose world pose may have changed, from [`Scene::take_changes`](crate::Scene::take_changes).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
// Without padding, a long list is little more than half the size.
#[repr(Rust, packed)]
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
    /// What has left `recent` since the last `take_moved`, or `None` before the first.
    untaken: Option<Bits>,
    /// What is still to be exported, or `None` before the first export.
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

/// Whether any node has ever been scaled unevenly. Scales are examined only when the answer is needed.
#[derive(Debug, Clone, Default)]
struct Stretches {
    any: bool,
    /// At least the nodes whose scales have changed since they were last examined.
    rescaled: Bits,
}

impl Stretches {
    #[inline(always)]
    fn any(&mut self, locals: &[Pose], frames: &[Frame]) -> bool {
        if !self.rescaled.is_empty() {
            self.examine(locals, frames);
        }
        self.any
    }

    #[cold]
    fn examine(&mut self, locals: &[Pose], frames: &[Frame]) {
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

    /// Whether the node's world pose may have changed, or the node has died, since `start_watching`.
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
    pub(crate) fn note_before_rewrite(&mut self, node: NodeId) {
        if self.channels[node.index() as usize] == Channels::NONE {
            self.changes
                .expected
                .push((node, *self.local(node.index())));
        }
    }

    /// Takes off the change list the nodes of `note_before_rewrite` that have ended as they were.
    #[inline]
    pub(crate) fn drop_unchanged(&mut self) {
        for (node, pose) in self.changes.expected.drain(..) {
            let slot = node.index() as usize;
            // A new link or a new node marks every channel.
            if self.nodes.locals[slot] == pose && !self.channels[slot].contains(Channels::SCALE) {
                self.channels[slot] = Channels::NONE;
            }
        }
    }

    /// Makes `has_moved` hold for a slot, so that the jobs which read it are done again.
    pub(crate) fn note_moved(&mut self, slot: Slot) {
        if self.is_watching() && (slot as usize) < self.slot_count() {
            self.changes.watched.insert(slot);
        }
    }

    /// The change list, in ascending order of handle. If it is `rough`, each entry has every channel.
    pub(crate) fn take_changes(&mut self, rough: bool) -> Vec<Change> {
        self.update();
        self.changes.expected.clear();
        self.changes.hand_on_recent();
        let (least, has_blanks) = match rough {
            true => (Channels::ALL, false),
            false => (Channels::NONE, self.pass_channels_down()),
        };
        let (changes, metas) = (&mut self.changes, &self.nodes.metas[..]);
        if rough {
            changes.stretches.rescaled.add_all(&changes.earlier);
        }
        let change = |node, channels| Change { node, channels };
        let take = move |slot: Slot, meta: &Meta, channels: &mut Channels| {
            let channels = std::mem::replace(channels, Channels::NONE);
            change(NodeId::new(slot, meta.generation), channels | least)
        };
        let mut list = Vec::with_capacity(changes.earlier.len() + changes.went.len());
        while let Some((index, word)) = changes.earlier.pop_word() {
            let (metas, channels) = (&metas[index * 64..], &mut self.channels[index * 64..]);
            let first = index as Slot * 64;
            if word == u64::MAX {
                let all = (first..first + 64).zip(metas.iter().zip(channels));
                list.extend(all.map(|(slot, (meta, channels))| take(slot, meta, channels)));
            } else {
                let bits = Bits::slots(0, word).map(|bit| bit as usize);
                list.extend(
                    bits.map(|bit| take(first + bit as Slot, &metas[bit], &mut channels[bit])),
                );
            }
        }
        if has_blanks {
            list.retain(|change| change.channels != Channels::NONE);
        }
        if !changes.went.is_empty() {
            for [first, last] in std::mem::take(&mut changes.went).into_values() {
                list.push(change(first, Channels::WENT));
                list.extend((last != first).then(|| change(last, Channels::WENT)));
            }
            list.order_by_key(|change| (change.node, !change.went()));
        }
        list
    }

    /// Adds to each listed node the channels that its ancestors' changes can have changed, and
    /// says whether any is left with none.
    fn pass_channels_down(&mut self) -> bool {
        let (all, frames) = (&mut self.channels[..], &self.nodes.frames[..]);
        let ChangeLog {
            earlier,
            unvisited,
            stretches,
            ..
        } = &mut self.changes;
        for (index, word) in earlier.words() {
            let having = |wanted| word & Channels::having_all(wanted, &all[index * 64..]);
            // A node that has been written in full can gain nothing.
            unvisited.insert_word(index, word & !having(Channels::ALL));
            stretches
                .rescaled
                .insert_word(index, having(Channels::SCALE));
        }
        // Looking through many new scales would cost more than asking each parent.
        let asks_parents = stretches.rescaled.len() > unvisited.len();
        let mut has_blanks = false;
        drain_parents_first(
            unvisited,
            frames,
            &mut self.stack,
            #[inline(always)]
            |slot| {
                let (own, parent) = (all[slot as usize], frames[slot as usize].index());
                let above = all.get(parent as usize).copied();
                let mut channels = own | above.unwrap_or(Channels::NONE).passed_down();
                // Under a stretched parent, turning changes the fitted scale and scaling the fitted rotation.
                let both = Channels::ROTATION | Channels::SCALE;
                if own.contains(both)
                    && channels | both != channels
                    && above.is_some()
                    && (asks_parents || stretches.any(&self.nodes.locals, frames))
                    && !self.worlds.get(parent).is_uniform()
                {
                    channels |= both;
                }
                all[slot as usize] = channels;
                has_blanks |= channels == Channels::NONE;
            },
        );
        has_blanks
    }
}
