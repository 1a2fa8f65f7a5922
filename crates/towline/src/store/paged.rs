//! Containers that share their pages with their copies. A copy costs nothing, and the first write
//! after it copies one page and the list of pages.

use std::sync::Arc;

use super::Slot;

const PAGE: usize = 64;

/// A value for some of the slots.
#[derive(Debug, Clone)]
pub(crate) struct Pages<T>(Arc<Vec<Option<Page<T>>>>);

type Page<T> = Arc<[Option<T>; PAGE]>;

impl<T> Default for Pages<T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<T: Clone> Pages<T> {
    #[inline]
    pub(crate) fn get(&self, slot: Slot) -> Option<&T> {
        self.0.get(slot as usize / PAGE)?.as_ref()?[slot as usize % PAGE].as_ref()
    }

    pub(crate) fn entry(&mut self, slot: Slot) -> &mut Option<T> {
        let (pages, page) = (Arc::make_mut(&mut self.0), slot as usize / PAGE);
        if pages.len() <= page {
            pages.resize(page + 1, None);
        }
        let page = pages[page].get_or_insert_with(|| Arc::new([const { None }; PAGE]));
        &mut Arc::make_mut(page)[slot as usize % PAGE]
    }

    /// The values, in the order of their slots.
    pub(crate) fn values(&self) -> impl Iterator<Item = &T> {
        self.0
            .iter()
            .flatten()
            .flat_map(|page| page.iter().flatten())
    }
}

/// A run of a `SortedSet` is split at this length.
const LONGEST_RUN: usize = 512;

/// Keys in ascending order.
#[derive(Debug, Clone, Default)]
pub(crate) struct SortedSet<K>(Arc<Vec<Run<K>>>);

/// Some neighbouring keys, at least one. The last key is repeated, so that a search reads only the run that it ends in.
#[derive(Debug, Clone)]
struct Run<K> {
    last: K,
    keys: Arc<Vec<K>>,
}

impl<K: Copy + Ord> SortedSet<K> {
    /// The keys from `first` on.
    pub(crate) fn from(&self, first: K) -> impl Iterator<Item = K> + use<'_, K> {
        let runs = &self.0[self.0.partition_point(|run| run.last < first)..];
        let start = runs
            .first()
            .map_or(0, |run| run.keys.partition_point(|&key| key < first));
        let head = runs.first().map_or(&[][..], |run| &run.keys[start..]);
        head.iter()
            .chain(runs.iter().skip(1).flat_map(|run| run.keys.iter()))
            .copied()
    }

    pub(crate) fn set(&mut self, key: K, is_in: bool) {
        let runs = Arc::make_mut(&mut self.0);
        let index = runs
            .partition_point(|run| run.last < key)
            .min(runs.len().saturating_sub(1));
        if runs.is_empty() {
            runs.push(Run {
                last: key,
                keys: Arc::default(),
            });
        }
        let keys = Arc::make_mut(&mut runs[index].keys);
        match keys.binary_search(&key) {
            Err(place) if is_in => keys.insert(place, key),
            Ok(place) if !is_in => _ = keys.remove(place),
            _ => {}
        }
        let upper = (keys.len() == LONGEST_RUN).then(|| keys.split_off(LONGEST_RUN / 2));
        match keys.last().copied() {
            Some(last) => runs[index].last = last,
            None => _ = runs.remove(index),
        }
        if let Some(keys) = upper {
            runs.insert(
                index + 1,
                Run {
                    last: keys[keys.len() - 1],
                    keys: Arc::new(keys),
                },
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn a_sorted_set_and_its_earlier_copy_agree_with_the_standard_one() {
        let (mut set, mut model) = (SortedSet::default(), BTreeSet::new());
        let mut rng = fastrand::Rng::with_seed(1);
        for share_added in [0.9, 0.5, 0.0, 0.0, 0.7] {
            let (copy, model_then) = (set.clone(), model.clone());
            for _ in 0..20_000 {
                let (key, is_in) = (rng.u32(..4000), rng.f64() < share_added);
                set.set(key, is_in);
                _ = if is_in {
                    model.insert(key)
                } else {
                    model.remove(&key)
                };
                let first = rng.u32(..4100);
                assert!(
                    set.from(first)
                        .take(3)
                        .eq(model.range(first..).copied().take(3))
                );
            }
            assert!(set.from(0).eq(model.iter().copied()));
            assert!(copy.from(0).eq(model_then));
        }
    }
}
