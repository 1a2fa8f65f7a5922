//! Doing jobs on this thread and on those of rayon's pool that are free.
#![allow(unsafe_code)]

use std::sync::Mutex;

/// Below this many nodes for each, threads cost more to wake than they save.
const NODES_A_THREAD: usize = 8192;
const MOST_THREADS: usize = 64;

/// How many ways to split work on this many nodes. A `wanted` of zero asks for all threads.
pub(super) fn thread_count(wanted: usize, nodes: usize) -> usize {
    let most = (nodes / NODES_A_THREAD).min(MOST_THREADS);
    match wanted {
        _ if most < 2 || !cfg!(feature = "parallel") => 1,
        #[cfg(feature = "parallel")]
        0 => rayon::current_num_threads().min(most),
        _ => wanted.min(most),
    }
}

/// Does the jobs on this thread and up to `threads - 1` others. Each takes the next when it is free,
/// so a core that is slow to wake holds up no more than one job, and a pool that is busy none.
pub(crate) fn at_once<T>(
    threads: usize,
    jobs: impl Iterator<Item = T> + Send,
    work: impl Fn(T) + Sync,
) {
    if threads < 2 || cfg!(target_family = "wasm") {
        return jobs.for_each(work);
    }
    let jobs = Mutex::new(jobs);
    let next = || jobs.lock().ok()?.next();
    let work_to_the_end = || std::iter::from_fn(next).for_each(&work);
    #[cfg(feature = "parallel")]
    helpers::run(threads - 1, &work_to_the_end);
    #[cfg(not(feature = "parallel"))]
    work_to_the_end();
}

/// rayon's own scope waits for every task that it has spawned, also for one that is queued behind
/// the host's long tasks when the work is long done. This waits only for those that have begun.
#[cfg(feature = "parallel")]
mod helpers {
    use std::any::Any;
    use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

    type Work<'a> = dyn Fn() + Sync + 'a;

    /// The helpers that the pool has not got round to. Past the most, no more are queued.
    static QUEUED: AtomicUsize = AtomicUsize::new(0);
    const MOST_QUEUED: usize = 4096;

    /// A helper that has begun is in its last job, which ends sooner than a sleeping thread wakes.
    const YIELDS: usize = 256;

    #[derive(Default)]
    struct Offer {
        state: Mutex<State>,
        finished: Condvar,
    }

    #[derive(Default)]
    struct State {
        /// `None` once the caller has finished.
        work: Option<&'static Work<'static>>,
        running: usize,
        panic: Option<Box<dyn Any + Send>>,
    }

    impl Offer {
        fn lock(&self) -> MutexGuard<'_, State> {
            self.state.lock().unwrap_or_else(PoisonError::into_inner)
        }

        fn help(&self) {
            let mut state = self.lock();
            let Some(work) = state.work else {
                return;
            };
            state.running += 1;
            drop(state);
            let panic = catch_unwind(AssertUnwindSafe(work)).err();
            let mut state = self.lock();
            state.running -= 1;
            state.panic = panic.or(state.panic.take());
            self.finished.notify_all();
        }
    }

    /// Takes the work back when it is dropped, as it is in a panic too.
    struct Recall<'a>(&'a Offer);

    impl Drop for Recall<'_> {
        fn drop(&mut self) {
            self.0.lock().work = None;
            for _ in (0..YIELDS).take_while(|_| self.0.lock().running > 0) {
                std::thread::yield_now();
            }
            let is_running = |state: &mut State| state.running > 0;
            drop(self.0.finished.wait_while(self.0.lock(), is_running));
        }
    }

    /// Calls `work` here, and on up to `count` other threads that come free before that returns.
    pub(super) fn run(count: usize, work: &Work<'_>) {
        let offer = Arc::new(Offer::default());
        let recall = Recall(&offer);
        // SAFETY: a helper uses the reference only while it counts as running. The recall takes
        // it away and waits for those helpers before this function returns or unwinds.
        let lent = unsafe { std::mem::transmute::<&Work<'_>, &'static Work<'static>>(work) };
        offer.lock().work = Some(lent);
        for _ in (0..count).take_while(|_| QUEUED.load(Relaxed) < MOST_QUEUED) {
            let offer = offer.clone();
            QUEUED.fetch_add(1, Relaxed);
            rayon::spawn(move || {
                QUEUED.fetch_sub(1, Relaxed);
                offer.help();
            });
        }
        work();
        drop(recall);
        let panic = offer.lock().panic.take();
        if let Some(panic) = panic {
            resume_unwind(panic);
        }
    }
}

#[cfg(all(test, feature = "parallel"))]
mod tests {
    use std::collections::HashSet;
    use std::sync::Condvar;
    use std::time::Duration;

    use super::*;

    const PATIENCE: Duration = Duration::from_secs(20);

    /// Each job waits for the other, so one thread could not finish them without timing out.
    fn meet(then: impl Fn() + Sync) -> usize {
        let (seen, arrived) = (Mutex::new(HashSet::new()), Condvar::new());
        at_once(thread_count(2, 40_000), 0..2, |_| {
            let mut seen = seen.lock().unwrap();
            seen.insert(std::thread::current().id());
            arrived.notify_all();
            drop(arrived.wait_timeout_while(seen, PATIENCE, |seen| seen.len() < 2));
            then();
        });
        seen.into_inner().unwrap().len()
    }

    #[test]
    fn a_large_scene_is_really_shared_among_threads() {
        assert_eq!(meet(|| {}), 2);
    }

    #[test]
    #[should_panic = "on a helper"]
    fn a_helpers_panic_reaches_the_caller() {
        meet(|| assert!(rayon::current_thread_index().is_none(), "on a helper"));
    }

    /// Every thread of the pool is held until the jobs are done, so waiting for one would time out.
    #[test]
    fn a_busy_pool_holds_nothing_up() {
        static GATE: (Mutex<bool>, Condvar) = (Mutex::new(false), Condvar::new());
        let (begun, news) = std::sync::mpsc::channel();
        rayon::spawn_broadcast(move |_| {
            begun.send(true).unwrap();
            let held = GATE
                .1
                .wait_timeout_while(GATE.0.lock().unwrap(), PATIENCE, |open| !*open);
            begun.send(!held.unwrap().1.timed_out()).unwrap();
        });
        news.iter()
            .take(rayon::current_num_threads())
            .for_each(drop);
        let sum = Mutex::new(0);
        at_once(2, 1..=8, |job| *sum.lock().unwrap() += job);
        *GATE.0.lock().unwrap() = true;
        GATE.1.notify_all();
        assert_eq!(sum.into_inner().unwrap(), 36);
        assert!(news.iter().all(|was_released| was_released));
    }
}
