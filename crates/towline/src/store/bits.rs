use std::ops::Range;

use super::{Slot, reusing_clone};

reusing_clone! {
    /// A set of slots that is read in ascending order, at a cost that follows its members.
    #[derive(Debug, Default)]
    pub(crate) struct Bits {
        words: Vec<u64>,
        /// One bit for each word that is not zero.
        summary: Vec<u64>,
        /// No summary word before this one is in use. Meaningless while the set is empty.
        lowest: usize,
        len: usize,
    }
}

/// The positions of the set bits, ascending.
fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        bit
    })
}

impl Bits {
    /// The slots of a word, ascending.
    #[inline]
    pub(crate) fn slots(index: usize, word: u64) -> impl Iterator<Item = Slot> {
        ones(word).map(move |bit| (index * 64 + bit) as Slot)
    }

    /// The slots of a word that are less than `end`.
    #[inline]
    pub(crate) fn below(end: usize, index: usize) -> u64 {
        !u64::MAX.unbounded_shl(end.saturating_sub(index * 64).min(64) as u32)
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    pub(crate) fn word(&self, index: usize) -> u64 {
        self.words.get(index).copied().unwrap_or(0)
    }

    #[inline]
    pub(crate) fn contains(&self, slot: Slot) -> bool {
        self.word(slot as usize / 64) >> (slot % 64) & 1 != 0
    }

    /// Whether the slot is new to the set.
    #[inline(always)]
    pub(crate) fn insert(&mut self, slot: Slot) -> bool {
        let (index, bit) = (slot as usize / 64, 1 << (slot % 64));
        let old = self.word(index);
        if old == 0 {
            self.open_word(index);
        }
        self.words[index] = old | bit;
        self.len += usize::from(old & bit == 0);
        old & bit == 0
    }

    /// Adds the slots of a word, and returns those that are new.
    #[inline]
    pub(crate) fn insert_word(&mut self, index: usize, word: u64) -> u64 {
        let new = word & !self.word(index);
        if new != 0 {
            self.open_word(index);
            self.words[index] |= new;
            self.len += new.count_ones() as usize;
        }
        new
    }

    #[inline]
    pub(crate) fn insert_run(&mut self, run: Range<Slot>) {
        for index in run.start / 64..run.end.div_ceil(64) {
            let from = |slot: Slot| u64::MAX.unbounded_shl(slot.saturating_sub(index * 64));
            self.insert_word(index as usize, from(run.start) & !from(run.end));
        }
    }

    #[inline]
    fn open_word(&mut self, index: usize) {
        if index >= self.words.len() {
            self.grow(index);
        }
        self.summary[index / 64] |= 1 << (index % 64);
        self.lowest = if self.len == 0 {
            index / 64
        } else {
            self.lowest.min(index / 64)
        };
    }

    #[cold]
    fn grow(&mut self, index: usize) {
        self.words.resize(index + 1, 0);
        self.summary.resize(index / 64 + 1, 0);
    }

    /// Whether the slot was in the set.
    #[inline(always)]
    pub(crate) fn remove(&mut self, slot: Slot) -> bool {
        let present = !self.is_empty() && self.contains(slot);
        if present {
            let index = slot as usize / 64;
            self.words[index] &= !(1 << (slot % 64));
            self.len -= 1;
            if self.words[index] == 0 {
                self.summary[index / 64] &= !(1 << (index % 64));
            }
        }
        present
    }

    #[inline]
    pub(crate) fn remove_word(&mut self, index: usize, word: u64) {
        let gone = word & self.word(index);
        if gone != 0 {
            self.words[index] &= !gone;
            self.len -= gone.count_ones() as usize;
            self.summary[index / 64] &= !(u64::from(self.words[index] == 0) << (index % 64));
        }
    }

    /// Whether it has a member in the same 64 words as this one.
    #[inline]
    pub(crate) fn has_any_near(&self, index: usize) -> bool {
        self.summary
            .get(index / 64)
            .is_some_and(|&words| words != 0)
    }

    #[inline]
    fn first_word(&mut self) -> Option<usize> {
        if self.len == 0 {
            return None;
        }
        while self.summary[self.lowest] == 0 {
            self.lowest += 1;
        }
        Some(self.lowest * 64 + self.summary[self.lowest].trailing_zeros() as usize)
    }

    /// Removes the lowest word in use, and returns its index and bits.
    #[inline]
    pub(crate) fn pop_word(&mut self) -> Option<(usize, u64)> {
        let index = self.first_word()?;
        let word = std::mem::take(&mut self.words[index]);
        self.summary[index / 64] &= !(1 << (index % 64));
        self.len -= word.count_ones() as usize;
        Some((index, word))
    }

    #[inline]
    pub(crate) fn pop_first(&mut self) -> Option<Slot> {
        let index = self.first_word()?;
        let slot = index as Slot * 64 + self.words[index].trailing_zeros();
        self.remove(slot);
        Some(slot)
    }

    /// The words in use, ascending, with their indices.
    pub(crate) fn words(&self) -> impl Iterator<Item = (usize, u64)> {
        let start = if self.len == 0 {
            self.summary.len()
        } else {
            self.lowest
        };
        let summary = self.summary.iter().enumerate().skip(start);
        summary
            .flat_map(|(high, &word)| ones(word).map(move |low| high * 64 + low))
            .map(|index| (index, self.words[index]))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Slot> {
        self.words()
            .flat_map(|(index, word)| Self::slots(index, word))
    }

    /// The members as runs that do not touch, ascending.
    pub(crate) fn runs(&self) -> impl Iterator<Item = Range<usize>> {
        let mut edges = self.words().flat_map(|(index, word)| {
            let before = index.checked_sub(1).map_or(0, |last| self.word(last) >> 63);
            let after = self.word(index + 1) << 63;
            let (starts, ends) = (word & !(word << 1 | before), word & !(word >> 1 | after));
            ones(starts | ends).flat_map(move |bit| {
                let edge = |of: u64, past| (of >> bit & 1 != 0).then_some(index * 64 + bit + past);
                edge(starts, 0).into_iter().chain(edge(ends, 1))
            })
        });
        std::iter::from_fn(move || Some(edges.next()?..edges.next()?))
    }

    pub(crate) fn add_all(&mut self, other: &Self) {
        for (index, word) in other.words() {
            self.insert_word(index, word);
        }
    }

    /// Moves every member of `other` into this set.
    pub(crate) fn absorb(&mut self, other: &mut Self) {
        while let Some((index, word)) = other.pop_word() {
            self.insert_word(index, word);
        }
    }

    pub(crate) fn clear(&mut self) {
        while self.pop_word().is_some() {}
    }
}
