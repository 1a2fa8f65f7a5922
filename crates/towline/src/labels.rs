use std::hash::{DefaultHasher, Hasher};
use std::sync::{Arc, OnceLock};

use crate::NodeId;
use crate::store::{Pages, PerNode, Slot, Sort, SortedSet};

/// The nodes that may have a label, in ascending order. It is keyed by a hash, so hits need checking.
#[derive(Debug, Clone, Default)]
struct Index(SortedSet<(u64, u64)>);

impl Index {
    fn hash(label: &str) -> u64 {
        let mut hasher = DefaultHasher::new();
        hasher.write(label.as_bytes());
        hasher.finish()
    }

    fn set(&mut self, label: &str, node: NodeId, has_it: bool) {
        self.0.set((Self::hash(label), node.to_bits()), has_it);
    }

    /// The nodes that may have the label, and whose handles are at least `lowest`.
    fn candidates(&self, label: &str, lowest: u64) -> impl Iterator<Item = NodeId> + use<'_> {
        let hash = Self::hash(label);
        let onward = self.0.from((hash, lowest));
        let keys = onward.take_while(move |key| key.0 == hash);
        keys.filter_map(|(_, bits)| NodeId::from_bits(bits))
    }
}

#[derive(Debug, Clone)]
struct Entry {
    node: NodeId,
    name: Option<Arc<str>>,
    tags: Vec<Arc<str>>,
}

impl Entry {
    fn new(node: NodeId, name: Option<Arc<str>>, tags: Vec<Arc<str>>) -> Self {
        Self { node, name, tags }
    }
}

/// Names and tags, which can be looked up both ways. Snapshots share all but the pages that change.
#[derive(Debug, Default)]
pub(crate) struct Labels {
    entries: Pages<Entry>,
    /// Built by the first search, since many scenes name every node and never search.
    by_name: OnceLock<Index>,
    by_tag: Index,
    /// What came from a file, until its handles have been checked.
    unchecked: Vec<Entry>,
}

impl Clone for Labels {
    fn clone(&self) -> Self {
        Self {
            entries: self.entries.clone(),
            // Built now, or every restore of a snapshot would build it again.
            by_name: self.by_name().clone().into(),
            by_tag: self.by_tag.clone(),
            unchecked: self.unchecked.clone(),
        }
    }
}

impl Labels {
    fn by_name(&self) -> &Index {
        self.by_name.get_or_init(|| {
            let key =
                |entry: &Entry| Some((Index::hash(entry.name.as_ref()?), entry.node.to_bits()));
            let mut keys: Vec<_> = self.entries.values().filter_map(key).collect();
            keys.order_by(Ord::cmp);
            let mut index = Index::default();
            keys.into_iter().for_each(|key| index.0.set(key, true));
            index
        })
    }

    fn index_name(&mut self, name: Option<&str>, node: NodeId, has_it: bool) {
        if let Some((index, name)) = self.by_name.get_mut().zip(name) {
            index.set(name, node, has_it);
        }
    }

    #[inline]
    fn of(&self, node: NodeId) -> Option<&Entry> {
        self.entries
            .get(node.index())
            .filter(|entry| entry.node == node)
    }

    fn entry(&mut self, node: NodeId) -> &mut Entry {
        let blank = Entry::new(node, None, Vec::new());
        self.entries.entry(node.index()).get_or_insert(blank)
    }

    #[inline]
    pub(crate) fn name(&self, node: NodeId) -> Option<&str> {
        self.of(node)?.name.as_deref()
    }

    pub(crate) fn named(&self, name: &str) -> impl Iterator<Item = NodeId> {
        self.by_name()
            .candidates(name, 0)
            .filter(move |&node| self.name(node) == Some(name))
    }

    pub(crate) fn set_name(&mut self, node: NodeId, name: Option<Arc<str>>) {
        if self.name(node) == name.as_deref() {
            return;
        }
        let old = self.entry(node).name.take();
        self.index_name(old.as_deref(), node, false);
        self.index_name(name.as_deref(), node, true);
        self.entry(node).name = name;
    }

    pub(crate) fn tags(&self, node: NodeId) -> impl Iterator<Item = &str> {
        let entry = self.of(node).into_iter();
        entry.flat_map(|entry| &entry.tags).map(|tag| &**tag)
    }

    pub(crate) fn has_tag(&self, node: NodeId, tag: &str) -> bool {
        // The index first, so that giving one node many tags is not quadratic.
        self.by_tag.candidates(tag, node.to_bits()).next() == Some(node)
            && self.tags(node).any(|own| own == tag)
    }

    pub(crate) fn tagged(&self, tag: &str) -> impl Iterator<Item = NodeId> {
        self.by_tag
            .candidates(tag, 0)
            .filter(move |&node| self.tags(node).any(|own| own == tag))
    }

    pub(crate) fn add_tag(&mut self, node: NodeId, tag: &str) {
        if !self.has_tag(node, tag) {
            self.by_tag.set(tag, node, true);
            self.entry(node).tags.push(tag.into());
        }
    }

    /// Gives `copy` the name and the tags that `node` has in `from`.
    pub(crate) fn copy(&mut self, copy: NodeId, from: &Self, node: NodeId) {
        if let Some(entry) = from.of(node) {
            self.set_name(copy, entry.name.clone());
            entry.tags.iter().for_each(|tag| self.add_tag(copy, tag));
        }
    }

    pub(crate) fn remove_tag(&mut self, node: NodeId, tag: &str) {
        if self.has_tag(node, tag) {
            self.by_tag.set(tag, node, false);
            self.entry(node).tags.retain(|own| &**own != tag);
        }
    }

    #[inline(never)]
    fn remove(&mut self, slot: Slot) {
        if let Some(Entry { node, name, tags }) = self.entries.entry(slot).take() {
            self.index_name(name.as_deref(), node, false);
            tags.iter()
                .for_each(|tag| self.by_tag.set(tag, node, false));
        }
    }
}

impl PerNode for Labels {
    #[inline(always)]
    fn forget(&mut self, slot: Slot) {
        if self.entries.get(slot).is_some() {
            self.remove(slot);
        }
    }

    fn reindex(&mut self, alive: &dyn Fn(NodeId) -> bool) -> Result<(), NodeId> {
        for Entry { node, name, tags } in std::mem::take(&mut self.unchecked) {
            let is_twice = name.is_some() && self.name(node).is_some()
                || !tags.is_empty() && self.tags(node).next().is_some();
            if !alive(node) || is_twice {
                return Err(node);
            }
            if name.is_some() {
                self.set_name(node, name);
            }
            tags.iter().for_each(|tag| self.add_tag(node, tag));
        }
        Ok(())
    }
}

#[cfg(feature = "serde")]
impl crate::saved::Form<Labels> for crate::saved::v1::Labels {
    fn of(live: &Labels) -> Self {
        let entries = || live.entries.values().chain(&live.unchecked);
        let name = |entry: &Entry| Some((entry.node, entry.name.clone()?));
        let tags = |entry: &Entry| (entry.node, entry.tags.clone());
        let tagged = entries().filter(|entry| !entry.tags.is_empty());
        Self {
            names: entries().filter_map(name).collect(),
            tags: tagged.map(tags).collect(),
        }
    }

    fn live(self) -> Labels {
        let (names, tags) = (self.names.into_iter(), self.tags.into_iter());
        let names = names.map(|(node, name)| Entry::new(node, Some(name), Vec::new()));
        let tags = tags.map(|(node, tags)| Entry::new(node, None, tags));
        Labels {
            unchecked: names.chain(tags).collect(),
            ..Labels::default()
        }
    }
}
