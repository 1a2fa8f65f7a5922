//! Which children wait for which socket.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::NodeId;
use crate::store::PerNode;

/// A child's *anchor* is the node below which it seeks its socket, and its parent meanwhile.
#[derive(Debug, Clone, Default)]
pub(crate) struct Waiting {
    of_child: BTreeMap<NodeId, (NodeId, Arc<str>)>,
    at_anchor: BTreeMap<NodeId, BTreeMap<Arc<str>, BTreeSet<NodeId>>>,
    /// How many children wait for each name.
    names: BTreeMap<Arc<str>, usize>,
}

impl PerNode for Waiting {}

impl Waiting {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.of_child.is_empty()
    }

    /// The child's anchor, and the name that it waits for.
    pub(super) fn of(&self, child: NodeId) -> Option<(NodeId, &str)> {
        let (anchor, name) = self.of_child.get(&child)?;
        Some((*anchor, name))
    }

    pub(super) fn all_at(&self, anchor: NodeId) -> impl Iterator<Item = NodeId> {
        let names = self.at_anchor.get(&anchor).into_iter();
        names.flat_map(BTreeMap::values).flatten().copied()
    }

    /// The name, if any child waits for it.
    pub(super) fn awaited(&self, name: &str) -> Option<&Arc<str>> {
        Some(self.names.get_key_value(name)?.0)
    }

    pub(super) fn anchors(&self) -> impl DoubleEndedIterator<Item = NodeId> {
        self.at_anchor.keys().copied()
    }

    pub(super) fn names_at(&self, anchor: NodeId) -> impl Iterator<Item = &Arc<str>> {
        let names = self.at_anchor.get(&anchor).into_iter();
        names.flat_map(BTreeMap::keys)
    }

    pub(super) fn children(&self, anchor: NodeId, name: &str) -> Option<&BTreeSet<NodeId>> {
        self.at_anchor.get(&anchor)?.get(name)
    }

    /// Each child with its anchor.
    #[cfg(feature = "serde")]
    pub(super) fn links(&self) -> impl Iterator<Item = (NodeId, NodeId)> {
        self.of_child.iter().map(|(&child, of)| (child, of.0))
    }

    pub(super) fn insert(&mut self, child: NodeId, anchor: NodeId, name: &str) {
        self.remove(child);
        let name = self.awaited(name).cloned().unwrap_or_else(|| name.into());
        *self.names.entry(name.clone()).or_default() += 1;
        let names = self.at_anchor.entry(anchor).or_default();
        names.entry(name.clone()).or_default().insert(child);
        self.of_child.insert(child, (anchor, name));
    }

    pub(super) fn remove(&mut self, child: NodeId) {
        let Some((anchor, name)) = self.of_child.remove(&child) else {
            return;
        };
        shrink(&mut self.names, &name, |count| {
            *count -= 1;
            *count == 0
        });
        shrink(&mut self.at_anchor, &anchor, |names| {
            shrink(names, &name, |children| {
                children.remove(&child) && children.is_empty()
            });
            names.is_empty()
        });
    }
}

/// Changes an entry, and removes it if `leaves_nothing` says so.
fn shrink<K: Ord, V>(
    map: &mut BTreeMap<K, V>,
    key: &K,
    leaves_nothing: impl FnOnce(&mut V) -> bool,
) {
    if map.get_mut(key).is_some_and(leaves_nothing) {
        map.remove(key);
    }
}

/// For each anchor, its children and the names that they wait for.
#[cfg(feature = "serde")]
pub(super) type StoredWaiting = BTreeMap<NodeId, BTreeMap<NodeId, Arc<str>>>;

#[cfg(feature = "serde")]
impl crate::saved::Form<Waiting> for StoredWaiting {
    fn of(live: &Waiting) -> Self {
        let mut stored = Self::new();
        for (&child, (anchor, name)) in &live.of_child {
            let children = stored.entry(*anchor).or_default();
            children.insert(child, name.clone());
        }
        stored
    }

    fn live(self) -> Waiting {
        let mut live = Waiting::default();
        for (anchor, children) in self {
            for (child, name) in children {
                live.insert(child, anchor, &name);
            }
        }
        live
    }
}
