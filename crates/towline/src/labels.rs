use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hasher};
use std::sync::Arc;

use crate::NodeId;
use crate::store::{PerNode, Slot, Table};

/// The nodes that may have a label, in ascending order. It is keyed by a hash, so hits need checking.
#[derive(Debug, Clone, Default)]
struct Index(BTreeSet<(u64, u64)>);

impl Index {
    fn key(label: &str, node: NodeId) -> (u64, u64) {
        let mut hasher = DefaultHasher::new();
        hasher.write(label.as_bytes());
        (hasher.finish(), node.to_bits())
    }

    fn candidates(&self, label: &str) -> impl Iterator<Item = NodeId> + use<'_> {
        let (hash, _) = Self::key(label, NodeId::DANGLING);
        self.0
            .range((hash, 0)..=(hash, u64::MAX))
            .filter_map(|&(_, bits)| NodeId::from_bits(bits))
    }
}

/// Names and tags, which can be looked up both ways.
#[derive(Debug, Clone, Default)]
pub(crate) struct Labels {
    names: Table<Arc<str>>,
    tags: Table<Vec<Arc<str>>>,
    by_name: Index,
    by_tag: Index,
}

impl Labels {
    pub(crate) fn name(&self, node: NodeId) -> Option<&str> {
        self.names.of(node).map(|name| &**name)
    }

    pub(crate) fn named(&self, name: &str) -> impl Iterator<Item = NodeId> {
        self.by_name
            .candidates(name)
            .filter(move |&node| self.name(node) == Some(name))
    }

    pub(crate) fn set_name(&mut self, node: NodeId, name: Option<Arc<str>>) {
        if let Some(old) = self.names.get(node.index()) {
            self.by_name.0.remove(&Index::key(old, node));
        }
        self.by_name
            .0
            .extend(name.as_ref().map(|name| Index::key(name, node)));
        self.names.set(node, name);
    }

    pub(crate) fn tags(&self, node: NodeId) -> impl Iterator<Item = &str> {
        self.tags.of(node).into_iter().flatten().map(|tag| &**tag)
    }

    pub(crate) fn has_tag(&self, node: NodeId, tag: &str) -> bool {
        self.by_tag.0.contains(&Index::key(tag, node)) && self.tags(node).any(|own| own == tag)
    }

    pub(crate) fn tagged(&self, tag: &str) -> impl Iterator<Item = NodeId> {
        self.by_tag
            .candidates(tag)
            .filter(move |&node| self.tags(node).any(|own| own == tag))
    }

    pub(crate) fn add_tag(&mut self, node: NodeId, tag: &str) {
        if !self.has_tag(node, tag) {
            self.by_tag.0.insert(Index::key(tag, node));
            self.tags
                .get_or_insert_with(node, Vec::new)
                .push(tag.into());
        }
    }

    pub(crate) fn remove_tag(&mut self, node: NodeId, tag: &str) {
        if let Some(tags) = self.tags.get_mut(node.index()) {
            tags.retain(|own| &**own != tag);
            self.by_tag.0.remove(&Index::key(tag, node));
        }
    }
}

impl PerNode for Arc<Labels> {
    #[inline(always)]
    fn forget(&mut self, slot: Slot) {
        if self.names.contains(slot) || self.tags.contains(slot) {
            Arc::make_mut(self).remove(slot);
        }
    }

    fn reindex(&mut self, alive: &dyn Fn(NodeId) -> bool) -> Result<(), NodeId> {
        let Labels {
            names,
            tags,
            by_name,
            by_tag,
        } = Arc::make_mut(self);
        names.reindex(alive)?;
        tags.reindex(alive)?;
        by_name.0 = names
            .iter()
            .map(|(node, name)| Index::key(name, node))
            .collect();
        by_tag.0 = tags
            .iter()
            .flat_map(|(node, tags)| tags.iter().map(move |tag| Index::key(tag, node)))
            .collect();
        Ok(())
    }
}

impl Labels {
    fn remove(&mut self, slot: Slot) {
        if let Some(node) = self.names.node(slot) {
            self.set_name(node, None);
        }
        if let Some(node) = self.tags.node(slot) {
            for tag in self.tags.remove(slot).into_iter().flatten() {
                self.by_tag.0.remove(&Index::key(&tag, node));
            }
        }
    }
}

crate::saved::stored_as!(v1::Labels for Labels { names, tags; .. by_name, by_tag });
