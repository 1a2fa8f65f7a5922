//! Sorts whose code is shared in WebAssembly, where each copy of std's is 5 kB to download.

use std::cmp::Ordering;

const IS_SHARED: bool = cfg!(target_family = "wasm");

/// The slice's own sorts, by other names.
pub(crate) trait Sort<T> {
    /// `sort_by`.
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    /// `sort_by_key`.
    #[inline]
    fn order_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }

    /// `sort_unstable_by_key`.
    fn order_unstable_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K);
}

impl<T> Sort<T> for [T] {
    #[inline]
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        match IS_SHARED {
            true => sort_by_places(self, compare),
            false => self.sort_by(compare),
        }
    }

    #[inline]
    fn order_unstable_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        match IS_SHARED {
            true => self.order_by_key(key),
            false => self.sort_unstable_by_key(key),
        }
    }
}

fn sort_by_places<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let swaps = swaps(items.len(), &|a, b| compare(&items[a], &items[b]));
    for (place, other) in swaps.into_iter().enumerate() {
        items.swap(place, other);
    }
}

/// What to swap each place with in turn, for a stable sort. It is empty if all are in order.
#[inline(never)]
fn swaps(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    if (1..len).all(|place| compare(place - 1, place).is_le()) {
        return Vec::new();
    }
    let mut order = Vec::from_iter(0..len);
    order.sort_by(|&a, &b| compare(a, b));
    for place in 0..len {
        // An item that stood before this place has been swapped on from there.
        while order[place] < place {
            order[place] = order[order[place]];
        }
    }
    order
}

#[cfg(test)]
mod tests {
    #[test]
    fn sorting_by_places_gives_what_stds_stable_sort_does() {
        let mut rng = fastrand::Rng::with_seed(1);
        for len in 0..200 {
            let mut ours = Vec::from_iter((0..len).map(|place| (rng.u8(..20), place)));
            let mut theirs = ours.clone();
            super::sort_by_places(&mut ours, |a, b| a.0.cmp(&b.0));
            theirs.sort_by_key(|item| item.0);
            assert_eq!(ours, theirs);
        }
    }
}
