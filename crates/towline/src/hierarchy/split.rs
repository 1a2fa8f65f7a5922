//! Sharing the world matrices among threads.
#![allow(unsafe_code)]

use std::marker::PhantomData;

use super::at_once;
use super::column::WorldColumn;
use super::nodes::Frame;
use crate::math::Matrix;
use crate::store::Slot;

/// The world matrices, borrowed one at a time, so that each thread can hold a view of them all.
pub(super) struct Worlds<'a> {
    start: *mut Matrix,
    len: usize,
    borrow: PhantomData<&'a mut [Matrix]>,
}

// SAFETY: it stands for a `&mut [Matrix]`, which can be sent.
unsafe impl Send for Worlds<'_> {}

impl<'a> Worlds<'a> {
    #[inline]
    pub(super) fn new(column: &'a mut WorldColumn) -> Self {
        let rows = column.as_mut_slice();
        // `Matrix` is a transparent wrapper of these rows.
        Self {
            start: rows.as_mut_ptr().cast(),
            len: rows.len(),
            borrow: PhantomData,
        }
    }

    /// Another view of the same matrices.
    ///
    /// # Safety
    ///
    /// While both exist, neither may read or write a matrix that the other writes.
    unsafe fn alias(&self) -> Self {
        Self { ..*self }
    }

    /// A view of the first `len` matrices, which the compiler can keep in registers.
    #[inline]
    pub(super) fn first(&mut self, len: usize) -> Worlds<'_> {
        assert!(len <= self.len);
        Worlds { len, ..*self }
    }

    /// The address of a slot's matrix, for prefetching only: it may lie past the end.
    #[inline]
    pub(super) fn address(&self, slot: Slot) -> *const Matrix {
        self.start.wrapping_add(slot as usize)
    }

    #[inline]
    pub(super) fn get(&self, slot: Slot) -> Option<&Matrix> {
        // SAFETY: the slot is in bounds, and no other view writes it: see `alias`.
        ((slot as usize) < self.len).then(|| unsafe { &*self.start.add(slot as usize) })
    }

    #[inline]
    pub(super) fn get_mut(&mut self, slot: Slot) -> &mut Matrix {
        assert!((slot as usize) < self.len);
        // SAFETY: the slot is in bounds, and no other view uses it: see `alias`.
        unsafe { &mut *self.start.add(slot as usize) }
    }
}

/// Runs `compose` on each part, at the same time if there are threads, with a view of all matrices.
///
/// # Safety
///
/// `compose` may write only the matrices of its part's slots, and read only those and their
/// parents'. No slot may be in two parts, nor be the parent of a slot in another part.
pub(super) unsafe fn for_each_part<P>(
    threads: usize,
    parts: impl Iterator<Item = P> + Send,
    worlds: &mut WorldColumn,
    compose: impl Fn(P, Worlds<'_>) + Sync,
) {
    let all = Worlds::new(worlds);
    // SAFETY: the caller promises that no part touches a matrix that another writes.
    let views = parts.map(move |part| (part, unsafe { all.alias() }));
    at_once(threads, views, |(part, view)| compose(part, view));
}

/// Checks what `for_each_part` needs of its parts. Debug builds call it before any thread starts.
pub(super) fn assert_disjoint(
    parts: impl Iterator<Item = impl Iterator<Item = Slot>>,
    frames: &[Frame],
) {
    let mut writers = vec![None; frames.len()];
    for (part, slots) in parts.enumerate() {
        for slot in slots {
            let earlier = writers[slot as usize].replace(part);
            assert!(earlier.is_none(), "slot {slot} is written twice");
        }
    }
    for (slot, (writer, frame)) in writers.iter().zip(frames).enumerate() {
        let above = frame.parent().and_then(|parent| writers[parent as usize]);
        let is_raced = writer.is_some() && above.is_some() && above != *writer;
        assert!(!is_raced, "the parent of slot {slot} is in another part");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Slot 0 is the parent of 1 and 2, and 2 of 3.
    fn check(parts: &[&[Slot]]) {
        let frames = [None, Some(0), Some(0), Some(2)].map(|parent| Frame::new(parent, false));
        assert_disjoint(parts.iter().map(|part| part.iter().copied()), &frames);
    }

    #[test]
    fn parts_may_share_a_parent_that_none_writes() {
        check(&[&[1], &[2, 3]]);
    }

    #[test]
    #[should_panic = "slot 1 is written twice"]
    fn a_slot_in_two_parts_is_caught() {
        check(&[&[1], &[1, 2]]);
    }

    #[test]
    #[should_panic = "the parent of slot 3"]
    fn a_parent_in_another_part_is_caught() {
        check(&[&[1, 3], &[2]]);
    }
}
