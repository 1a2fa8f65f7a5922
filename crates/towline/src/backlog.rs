use std::collections::VecDeque;

/// Events that wait to be taken, and do not gather without end if nobody does.
///
/// A scene keeps its events and warnings in these, and so can a host that passes them on.
#[derive(Debug, Clone)]
pub struct Backlog<T> {
    entries: VecDeque<Entry<T>>,
    /// How many items have ever been pushed.
    pushed: u64,
    steps: u64,
    has_dropped: bool,
}

#[derive(Debug, Clone)]
struct Entry<T> {
    /// `pushed` and `steps` as they were when the item came.
    number: u64,
    step: u64,
    item: T,
}

/// Past this many untaken events, a [`Backlog`] drops the oldest.
pub const BACKLOG_LIMIT: usize = 65_536;

/// The items of this many of the latest steps stay, however many they are.
const KEPT_STEPS: u64 = 100;

impl<T> Default for Backlog<T> {
    fn default() -> Self {
        Self {
            entries: VecDeque::new(),
            pushed: 0,
            steps: 0,
            has_dropped: false,
        }
    }
}

impl<T> Backlog<T> {
    /// Adds an item at the end.
    #[inline]
    pub fn push(&mut self, item: T) {
        let (number, step) = (self.pushed, self.steps);
        self.entries.push_back(Entry { number, step, item });
        self.pushed += 1;
    }

    /// Takes every item, in order.
    pub fn take(&mut self) -> impl ExactSizeIterator<Item = T> + use<T> {
        // The next frame will probably need as much room.
        let room = self.entries.capacity().min(8 * self.entries.len());
        let next = VecDeque::with_capacity(room.min(1 << 14));
        self.has_dropped = false;
        let taken = std::mem::replace(&mut self.entries, next);
        taken.into_iter().map(|entry| entry.item)
    }

    /// Drops the oldest items past [`BACKLOG_LIMIT`], but none of the last 100 steps. Returns true
    /// for the first drop since the items were last taken, which deserves a warning.
    #[inline]
    pub fn end_step(&mut self) -> bool {
        self.steps += 1;
        let had_dropped = self.has_dropped;
        while self.entries.len() > BACKLOG_LIMIT && self.steps - self.entries[0].step > KEPT_STEPS {
            self.entries.pop_front();
            self.has_dropped = true;
        }
        self.has_dropped && !had_dropped
    }

    /// This moment, for [`drop_since`](Self::drop_since).
    pub fn mark(&self) -> u64 {
        self.pushed
    }

    /// Drops the items that came after a [`mark`](Self::mark), which a replay will push again.
    pub fn drop_since(&mut self, mark: u64) {
        let kept = self.entries.partition_point(|entry| entry.number < mark);
        self.entries.truncate(kept);
    }
}

impl<T> Extend<T> for Backlog<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        items.into_iter().for_each(|item| self.push(item));
    }
}
