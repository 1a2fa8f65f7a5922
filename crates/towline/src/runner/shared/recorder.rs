use super::tape::{Observation, Tape};
use crate::runner::{Copying, SeenJump, Space};
use crate::saved::stored;
use crate::solve::ON_TIME;
use crate::store::{Slot, reusing_clone};
use crate::{History, NodeId, Trail};

/// A self-sizing track never keeps fewer samples than this, for the cars that may join.
const LEAST_SAMPLES: usize = 480;

/// A leader whose cars are spaced by distance is parked while it stays within this share of their
/// spacing. Otherwise a physics engine's jitter would push the track out from under them.
const PARKED: f64 = 1e-4;

/// Why a history does not reach as far as it should.
pub(crate) enum Shortfall {
    Capacity { needed: usize },
    Limit,
}

reusing_clone! {
    /// A node's history and the reasons for keeping it.
    #[derive(Debug, Default)]
    pub(crate) struct Recorder {
        main: Tape,
        /// For cars spaced by distance, if `main` must also hold the times at which nothing moved.
        side: Option<Tape>,
        pub(crate) trail: Option<Trail>,
        pub(crate) keep_seconds: Option<f64>,
        /// Whether it answers for `keep_seconds` only.
        pub(crate) is_window: bool,
        /// How far back the last car asked to be.
        pub(crate) reach: f64,
        /// The node's jump as it was when samples were last made final.
        seen: Option<Box<SeenJump>>,
        /// Where the last car was, for guessing which samples to fetch.
        pub(crate) last_placed: usize,
    }
}

stored! {
    struct StoredRecorder for Recorder {
        "main" => main: crate::runner::StoredTape,
        "side" => side: Option<crate::runner::StoredTape>,
        "trail" => trail: Option<v1::Trail>,
        "keep_seconds" => keep_seconds: Option<f64>,
        "is_window" => is_window: bool,
        "reach" => reach: f64,
        "seen" => seen: Option<crate::runner::StoredSeenJump>,
        .. last_placed
    }
}

impl Recorder {
    /// The most samples that each of `count` histories may hold.
    #[inline]
    pub(crate) fn limit(count: usize) -> usize {
        (History::MAX_SAMPLES_IN_SCENE / count.max(1)).clamp(LEAST_SAMPLES, History::MAX_SAMPLES)
    }

    /// The most samples of the track.
    #[inline]
    pub(crate) fn capacity(&self, limit: usize) -> usize {
        let capacity = self.trail.and_then(|trail| trail.capacity);
        capacity.map_or(limit, |capacity| capacity.min(limit))
    }

    /// What queries read.
    pub(crate) fn history(&self) -> &History {
        &self.main.history
    }

    /// What cars read.
    #[inline(always)]
    pub(crate) fn track(&self) -> &Tape {
        self.side.as_ref().unwrap_or(&self.main)
    }

    fn tapes(&mut self) -> impl Iterator<Item = &mut Tape> {
        std::iter::once(&mut self.main).chain(&mut self.side)
    }

    #[inline]
    pub(crate) fn is_open(&self) -> bool {
        self.main.open > 0
    }

    /// False for a time that a window has let go of, whatever samples are left.
    pub(crate) fn answers_for(&self, time: f64) -> bool {
        let window = self.keep_seconds.filter(|_| self.is_window);
        let newest = window.zip(self.history().samples.recent(0));
        newest.is_none_or(|(seconds, newest)| time >= newest.time - seconds - ON_TIME)
    }

    /// Records the node's pose at `time`, in place of any that this step recorded.
    pub(crate) fn record(&mut self, slot: Slot, space: &mut Space<'_>, time: f64, limit: usize) {
        let seen = Observation {
            time,
            pose: space.whole_pose(slot),
            is_planar: space.is_planar(),
            jump: space.whole_jump_since(slot, self.seen.as_deref()),
            is_root: space.frame(slot).is_none(),
        };
        let by_distance = self.trail.filter(Trail::is_by_distance);
        let parked = by_distance.map(|trail| trail.spacing * PARKED);
        let capacity = self.capacity(limit);
        if parked.is_some() && self.keep_seconds.is_some() {
            let side = self.side.get_or_insert_with(|| self.main.clone());
            side.record(&seen, capacity, parked);
            return self.main.record(&seen, limit, None);
        }
        if let Some(side) = self.side.take().filter(|_| parked.is_some()) {
            self.main = side;
        }
        self.main.record(&seen, capacity, parked);
    }

    /// Makes the recorded samples final. They hold the node's jump so far, which is `seen`.
    pub(crate) fn close(&mut self, seen: Option<SeenJump>) {
        self.tapes().for_each(|tape| tape.open = 0);
        self.seen = seen.map(Box::new);
    }

    /// Forgets what nobody needs, once the cars have been placed.
    pub(crate) fn trim(&mut self, limit: usize) -> Option<Shortfall> {
        let reach = std::mem::take(&mut self.reach);
        let (trail, track) = (self.trail.unwrap_or_default(), &self.track().history);
        let (newest, measure, samples) = (*track.samples.recent(0)?, trail.measure, track.len());
        let span = measure.of(&newest) - measure.of(&track.samples[0]);
        let shortfall = (samples >= self.capacity(limit) && reach > span + ON_TIME).then(|| {
            let needed = ((reach / span * (samples - 1) as f64 - 1e-6).ceil() + 1.0) as usize;
            if samples < limit {
                Shortfall::Capacity { needed }
            } else {
                Shortfall::Limit
            }
        });
        let earliest = newest.time - self.keep_seconds.unwrap_or(0.0);
        let furthest =
            measure.of(&newest) - reach.max(f64::from(trail.reserved_cars) * trail.spacing);
        let has_cars = self.trail.is_some() && self.side.is_none();
        let forget = |history: &mut History, has_cars: bool, earliest: f64| {
            let least = if has_cars { LEAST_SAMPLES } else { 1 };
            while history.len() > least
                && history.samples[1].time < earliest
                && (!has_cars
                    || trail.capacity.is_none() && measure.of(&history.samples[1]) <= furthest)
            {
                history.drop_oldest();
            }
        };
        forget(&mut self.main.history, has_cars, earliest);
        if let Some(side) = &mut self.side {
            forget(&mut side.history, true, newest.time);
        }
        let history = self.history();
        let is_cut_short = history.len() >= limit && history.samples[0].time > earliest;
        shortfall.or(is_cut_short.then_some(Shortfall::Limit))
    }

    pub(super) fn copy(&mut self, node: NodeId, copying: &mut Copying<'_>) {
        self.seen
            .iter_mut()
            .for_each(|seen| seen.copy(node, copying));
        for tape in self.tapes().filter(|_| !copying.is_in_place()) {
            tape.history.samples.change(|sample| {
                copying.time(&mut sample.time);
                copying
                    .moved
                    .place(&mut sample.pose.position, &mut sample.pose.rotation);
            });
        }
    }

    pub(crate) fn size_in_bytes(&self) -> usize {
        let tapes = std::iter::once(&self.main).chain(&self.side);
        tapes.map(|tape| tape.history.samples.size_in_bytes()).sum()
    }

    #[cfg(feature = "serde")]
    pub(crate) fn forget_history(&mut self) {
        self.tapes().for_each(|tape| tape.history = History::new());
    }

    #[cfg(feature = "serde")]
    pub(crate) fn validate(&self, now: f64) -> crate::error::Result {
        use crate::error::{not_negative, require};
        self.trail.as_ref().map_or(Ok(()), Trail::validate)?;
        not_negative("seconds", self.keep_seconds.unwrap_or(0.0))?;
        not_negative("reach", self.reach)?;
        let mut tapes = std::iter::once(&self.main).chain(&self.side);
        tapes.try_for_each(|tape| {
            require(tape.open <= 2, "open", "at most 2", tape.open.into())?;
            tape.history.validate(now)
        })
    }
}
