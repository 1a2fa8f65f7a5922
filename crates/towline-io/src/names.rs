//! Finds an entity's place from its name.

use std::hash::BuildHasher;

use hashbrown::hash_table::Entry;
use hashbrown::{DefaultHashBuilder, HashTable};

/// From name to place. It holds only places, so that a million fit in the cache; the caller has the names.
#[derive(Clone, Default)]
pub(crate) struct NameIndex {
    places: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

impl NameIndex {
    pub(crate) fn with_capacity(capacity: usize) -> Self {
        Self {
            places: HashTable::with_capacity(capacity),
            ..Self::default()
        }
    }

    pub(crate) fn find<'a>(&self, name: &str, name_at: impl Fn(usize) -> &'a str) -> Option<usize> {
        let is_it = |&place: &u32| name_at(place as usize) == name;
        let found = self.places.find(self.hasher.hash_one(name), is_it);
        found.map(|&place| place as usize)
    }

    /// False, with nothing changed, if the name is taken.
    pub(crate) fn insert<'a>(
        &mut self,
        name: &str,
        place: usize,
        name_at: impl Fn(usize) -> &'a str,
    ) -> bool {
        let entry = self.places.entry(
            self.hasher.hash_one(name),
            |&other| name_at(other as usize) == name,
            |&other| self.hasher.hash_one(name_at(other as usize)),
        );
        let is_new = matches!(entry, Entry::Vacant(_));
        entry.or_insert(place as u32);
        is_new
    }

    pub(crate) fn remove(&mut self, name: &str, place: usize) {
        let is_it = |&other: &u32| other as usize == place;
        if let Ok(entry) = self.places.find_entry(self.hasher.hash_one(name), is_it) {
            entry.remove();
        }
    }
}

/// The names in a file that is being read, in file order.
pub(crate) struct Names<'a> {
    list: Vec<&'a str>,
    pub(crate) index: NameIndex,
}

impl<'a> Names<'a> {
    pub(crate) fn with_capacity(capacity: usize) -> Self {
        Self {
            list: Vec::with_capacity(capacity),
            index: NameIndex::with_capacity(capacity),
        }
    }

    /// False if it was there already.
    pub(crate) fn insert(&mut self, name: &'a str) -> bool {
        let is_new = self
            .index
            .insert(name, self.list.len(), |place| self.list[place]);
        self.list.extend(is_new.then_some(name));
        is_new
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &'a str> + Clone {
        self.list.iter().copied()
    }

    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        self.index.find(name, |place| self.list[place])
    }
}
