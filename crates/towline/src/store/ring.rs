use std::collections::VecDeque;
use std::ops::Index;
use std::sync::Arc;

const CHUNK: usize = 32;

/// How many of the newest items are never sealed, and so can be taken back.
const OPEN: usize = 2;

/// A queue whose older items lie in shared, unchanging chunks, so that a copy costs the same at any length.
#[derive(Debug)]
pub(crate) struct Ring<T> {
    sealed: Arc<VecDeque<Arc<[T]>>>,
    tail: Vec<T>,
    /// How many items at the front of the storage have been dropped.
    skipped: usize,
    /// A dropped chunk to fill again, so that a ring of steady length does not allocate.
    spare: Option<Arc<[T]>>,
}

impl<T> Default for Ring<T> {
    fn default() -> Self {
        Self {
            sealed: Arc::default(),
            tail: Vec::new(),
            skipped: 0,
            spare: None,
        }
    }
}

impl<T: Clone> Clone for Ring<T> {
    fn clone(&self) -> Self {
        Self {
            sealed: self.sealed.clone(),
            tail: self.tail.clone(),
            skipped: self.skipped,
            spare: None,
        }
    }

    fn clone_from(&mut self, source: &Self) {
        self.sealed.clone_from(&source.sealed);
        self.tail.clone_from(&source.tail);
        self.skipped = source.skipped;
    }
}

impl<T> Index<usize> for Ring<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: usize) -> &T {
        self.get(index).expect("an index within the ring")
    }
}

impl<T> Ring<T> {
    #[inline(always)]
    pub(crate) fn get(&self, index: usize) -> Option<&T> {
        let place = index.checked_add(self.skipped)?;
        match self.sealed.get(place / CHUNK) {
            Some(chunk) => chunk.get(place % CHUNK),
            None => self.tail.get(place - self.sealed.len() * CHUNK),
        }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.sealed.len() * CHUNK + self.tail.len() - self.skipped
    }

    /// The item that is `back` places before the newest.
    #[inline]
    pub(crate) fn recent(&self, back: usize) -> Option<&T> {
        Some(&self[self.len().checked_sub(back + 1)?])
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = &T> + DoubleEndedIterator {
        (0..self.len()).map(|index| &self[index])
    }

    /// How many items at the front satisfy `before`, which no later item may.
    pub(crate) fn partition_point(&self, before: impl Fn(&T) -> bool) -> usize {
        let (mut low, mut high) = (0, self.len());
        while low < high {
            let middle = low.midpoint(high);
            if before(&self[middle]) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        low
    }

    /// The bytes that a copy moves.
    pub(crate) fn size_in_bytes(&self) -> usize {
        size_of_val(&*self.tail)
    }
}

impl<T: Clone> Ring<T> {
    pub(crate) fn push(&mut self, item: T) {
        if self.tail.len() == CHUNK + OPEN {
            self.seal();
        }
        self.tail.push(item);
    }

    fn seal(&mut self) {
        let items = &self.tail[..CHUNK];
        if self.sealed.is_empty() && self.skipped >= CHUNK {
            self.skipped -= CHUNK;
        } else {
            let reused = self.spare.take().and_then(|mut chunk| {
                Arc::get_mut(&mut chunk)?.clone_from_slice(items);
                Some(chunk)
            });
            Arc::make_mut(&mut self.sealed).push_back(reused.unwrap_or_else(|| items.into()));
        }
        self.tail.drain(..CHUNK);
    }

    /// Changes every item, after which none is shared.
    pub(crate) fn change(&mut self, mut change: impl FnMut(&mut T)) {
        let changed = self.iter().cloned().map(|mut item| {
            change(&mut item);
            item
        });
        *self = changed.collect();
    }

    /// Takes back the newest item.
    pub(crate) fn pop_back(&mut self) -> Option<T> {
        if self.len() == 0 {
            return None;
        }
        if self.tail.is_empty() {
            self.tail
                .extend_from_slice(&Arc::make_mut(&mut self.sealed).pop_back()?);
        }
        self.tail.pop()
    }

    /// Drops the oldest item.
    pub(crate) fn pop_front(&mut self) {
        self.skipped += self.len().min(1);
        if self.skipped >= CHUNK && !self.sealed.is_empty() {
            self.spare = Arc::make_mut(&mut self.sealed).pop_front();
            self.skipped -= CHUNK;
        }
    }
}

impl<T: Clone> FromIterator<T> for Ring<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut ring = Self::default();
        items.into_iter().for_each(|item| ring.push(item));
        ring
    }
}
