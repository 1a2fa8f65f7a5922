//! Sharing the world matrices among threads.
#![allow(unsafe_code)]

use std::marker::PhantomData;

use crate::hierarchy::schedule::Schedule;
use crate::math::Matrix;
use crate::store::Slot;

/// The world matrices, borrowed one at a time, so that each thread can hold a view of them all.
pub(in crate::hierarchy) struct Worlds<'a> {
    start: *mut Matrix,
    len: usize,
    borrow: PhantomData<&'a mut [Matrix]>,
}

// SAFETY: it stands for a `&mut [Matrix]`, which can be sent.
unsafe impl Send for Worlds<'_> {}

impl<'a> Worlds<'a> {
    #[inline]
    pub(in crate::hierarchy) fn new(worlds: &'a mut [Matrix]) -> Self {
        Self {
            start: worlds.as_mut_ptr(),
            len: worlds.len(),
            borrow: PhantomData,
        }
    }

    /// For prefetching only: it may lie past the end.
    #[cfg(target_arch = "x86_64")]
    #[inline]
    pub(super) fn address(&self, slot: Slot) -> *const Matrix {
        self.start.wrapping_add(slot as usize)
    }

    #[inline]
    pub(super) fn get(&self, slot: Slot) -> Option<&Matrix> {
        // SAFETY: the slot is in bounds, and no other view writes it: see `for_each_lane`.
        ((slot as usize) < self.len).then(|| unsafe { &*self.start.add(slot as usize) })
    }

    #[inline]
    pub(super) fn get_mut(&mut self, slot: Slot) -> &mut Matrix {
        assert!((slot as usize) < self.len);
        // SAFETY: the slot is in bounds, and no other view uses it: see `for_each_lane`.
        unsafe { &mut *self.start.add(slot as usize) }
    }
}

/// How many threads a request for `wanted` gets. Zero asks for all.
pub(in crate::hierarchy) fn thread_count(wanted: usize) -> usize {
    match wanted {
        #[cfg(feature = "parallel")]
        0 => rayon::current_num_threads(),
        _ if cfg!(feature = "parallel") => wanted,
        _ => 1,
    }
}

/// Runs `compose` on each lane, at the same time if there are several.
///
/// `compose` may write the matrices of its lane's slots and read those of their parents. The views
/// then never clash, because a schedule has each slot once and puts a parent in its child's lane
/// or in the trunk, which nobody writes meanwhile.
pub(in crate::hierarchy) fn for_each_lane(
    schedule: &Schedule,
    worlds: &mut [Matrix],
    compose: impl Fn(&[Slot], Worlds<'_>) + Sync,
) {
    #[cfg(feature = "parallel")]
    if let [first, rest @ ..] = schedule.lanes()
        && rest.iter().any(|lane| !lane.is_empty())
    {
        let (all, compose) = (Worlds::new(worlds), &compose);
        return rayon::in_place_scope(|scope| {
            for lane in rest {
                let view = Worlds { ..all };
                scope.spawn(move |_| compose(lane, view));
            }
            compose(first, Worlds { ..all });
        });
    }
    for lane in schedule.lanes() {
        compose(lane, Worlds::new(worlds));
    }
}
