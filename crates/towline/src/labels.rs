use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hasher};
use std::sync::Arc;

use crate::NodeId;
use crate::store::Table;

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
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Labels {
    names: Table<Arc<str>>,
    tags: Table<Vec<Arc<str>>>,
    #[cfg_attr(feature = "serde", serde(skip))]
    by_name: Index,
    #[cfg_attr(feature = "serde", serde(skip))]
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

    #[inline]
    pub(crate) fn knows(&self, node: NodeId) -> bool {
        self.names.contains(node.index()) || self.tags.contains(node.index())
    }

    pub(crate) fn forget(&mut self, node: NodeId) {
        self.set_name(node, None);
        for tag in self.tags.remove(node.index()).into_iter().flatten() {
            self.by_tag.0.remove(&Index::key(&tag, node));
        }
    }

    /// Rebuilds the indices after loading. The error is a node that is dead or listed twice.
    #[cfg(feature = "serde")]
    pub(crate) fn reindex(&mut self, alive: impl Fn(NodeId) -> bool) -> Result<(), NodeId> {
        self.names.reindex(&alive)?;
        self.tags.reindex(&alive)?;
        self.by_name = Index(
            self.names
                .iter()
                .map(|(node, name)| Index::key(name, node))
                .collect(),
        );
        let tags = self
            .tags
            .iter()
            .flat_map(|(node, tags)| tags.iter().map(move |tag| Index::key(tag, node)));
        self.by_tag = Index(tags.collect());
        Ok(())
    }
}
