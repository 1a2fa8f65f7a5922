//! Sharing the world matrices among threads.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Mutex;

use crate::hierarchy::column::WorldColumn;
use crate::hierarchy::runs::Subtrees;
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
    pub(in crate::hierarchy) fn new(column: &'a mut WorldColumn) -> Self {
        let rows = column.as_mut_slice();
        // `Matrix` is a transparent wrapper of these rows.
        Self {
            start: rows.as_mut_ptr().cast(),
            len: rows.len(),
            borrow: PhantomData,
        }
    }

    /// Another view of the same matrices. The two callers below say why theirs never clash.
    fn again(&self) -> Self {
        Self { ..*self }
    }

    /// The same view for the length of a borrow, which the compiler can keep in registers.
    #[cfg(target_arch = "x86_64")]
    #[inline]
    pub(super) fn first(&mut self, len: usize) -> Worlds<'_> {
        assert!(len <= self.len);
        Worlds { len, ..*self }
    }

    /// For prefetching only: it may lie past the end.
    #[cfg(target_arch = "x86_64")]
    #[inline]
    pub(super) fn address(&self, slot: usize) -> *const Matrix {
        self.start.wrapping_add(slot)
    }

    #[inline]
    pub(super) fn get(&self, slot: Slot) -> Option<&Matrix> {
        // SAFETY: the slot is in bounds, and no other view writes it: see `again`.
        ((slot as usize) < self.len).then(|| unsafe { &*self.start.add(slot as usize) })
    }

    #[inline]
    pub(super) fn get_mut(&mut self, slot: Slot) -> &mut Matrix {
        assert!((slot as usize) < self.len);
        // SAFETY: the slot is in bounds, and no other view uses it: see `again`.
        unsafe { &mut *self.start.add(slot as usize) }
    }
}

/// Below this many nodes for each, threads cost more to wake than they save.
const NODES_A_THREAD: usize = 8192;
const MOST_THREADS: usize = 64;

/// How many ways to split work on this many nodes. A `wanted` of zero asks for all threads.
pub(in crate::hierarchy) fn thread_count(wanted: usize, nodes: usize) -> usize {
    let most = (nodes / NODES_A_THREAD).min(MOST_THREADS);
    match wanted {
        _ if most < 2 || !cfg!(feature = "parallel") => 1,
        #[cfg(feature = "parallel")]
        0 => rayon::current_num_threads().min(most),
        _ => wanted.min(most),
    }
}

/// Does the jobs on this thread and `threads - 1` others. Each takes the next when it is free, so
/// a core that is slow to wake, or busy with other work, holds up no more than one job.
pub(in crate::hierarchy) fn at_once<T>(
    threads: usize,
    jobs: impl Iterator<Item = T> + Send,
    work: impl Fn(T) + Sync,
) {
    if threads < 2 {
        return jobs.for_each(work);
    }
    let jobs = Mutex::new(jobs);
    let next = || jobs.lock().ok()?.next();
    let work_to_the_end = || std::iter::from_fn(next).for_each(&work);
    #[cfg(feature = "parallel")]
    rayon::in_place_scope(|scope| {
        (1..threads).for_each(|_| scope.spawn(|_| work_to_the_end()));
        work_to_the_end();
    });
    #[cfg(not(feature = "parallel"))]
    work_to_the_end();
}

/// Runs `compose` on each lane, at the same time if there are several.
///
/// `compose` may write the matrices of its lane's slots and read those of their parents. The views
/// then never clash, because a schedule has each slot once and puts a parent in its child's lane
/// or in the trunk, which nobody writes meanwhile.
pub(in crate::hierarchy) fn for_each_lane(
    schedule: &Schedule,
    worlds: &mut WorldColumn,
    compose: impl Fn(&[Slot], Worlds<'_>) + Sync,
) {
    let all = Worlds::new(worlds);
    let lanes = schedule.lanes().iter().filter(|lane| !lane.is_empty());
    at_once(
        schedule.threads(),
        lanes.map(move |lane| (lane, all.again())),
        |(lane, view)| compose(lane, view),
    );
}

/// Runs `compose` on each share of the subtrees, at the same time if there are threads.
///
/// `compose` may write the matrices of its subtrees and read those of their tops' parents. The
/// views then never clash, because no subtree holds a node, or the parent of a node, of another.
pub(in crate::hierarchy) fn for_each_share(
    subtrees: &Subtrees,
    threads: usize,
    worlds: &mut WorldColumn,
    compose: impl Fn(&[Range<Slot>], Worlds<'_>) + Sync,
) {
    let all = Worlds::new(worlds);
    let shares = subtrees.shares().map(move |runs| (runs, all.again()));
    at_once(threads, shares, |(runs, view)| compose(runs, view));
}
