use super::Motion;
use glam::DVec3;

use super::Jump;
use crate::Pose;
use crate::error::{Error, finite, require};
use crate::math::{Mirror, from_rotation_vector, slerp, to_rotation_vector};
use crate::solve::ON_TIME;
use crate::store::{Ring, reusing_clone};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Sample {
    pub(crate) time: f64,
    /// The length of the track up to here. A teleport adds nothing.
    pub(crate) distance: f64,
    pub(crate) pose: Pose,
}

impl Sample {
    /// How far it is to a point, in space or in the plane.
    #[inline]
    pub(crate) fn gap_to(&self, point: DVec3, is_planar: bool) -> f64 {
        let way = self.pose.position - point;
        if is_planar {
            way.truncate().length()
        } else {
            way.length()
        }
    }
}

/// What a place on the track is measured in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Measure {
    Time,
    Distance,
}

impl Measure {
    #[inline]
    pub(crate) fn of(self, sample: &Sample) -> f64 {
        match self {
            Self::Time => sample.time,
            Self::Distance => sample.distance,
        }
    }
}

/// The samples on either side of a place.
pub(crate) struct Interval<'a> {
    pub(crate) index: usize,
    from: &'a Sample,
    to: Option<&'a Sample>,
}

impl Interval<'_> {
    #[inline(always)]
    pub(crate) fn pose(&self, measure: Measure, place: f64) -> Pose {
        let start = measure.of(self.from);
        let Some(to) = self.to.filter(|_| place > start) else {
            return self.from.pose;
        };
        let t = ((place - start) / (measure.of(to) - start)).min(1.0);
        let (from, to) = (&self.from.pose, &to.pose);
        Pose {
            position: from.position + (to.position - from.position) * t,
            rotation: slerp(from.rotation, to.rotation, t),
            scale: from.scale + (to.scale - from.scale) * t,
        }
    }
}

reusing_clone! {
    /// Poses over time. A scene keeps one for each node that records; it also works on its own.
    ///
    /// Nothing is interpolated between two samples of the same time, which are a jump, or between
    /// two whose scales differ in sign.
    /// A clone shares all but the newest samples.
    #[derive(Debug, Default)]
    pub struct History {
        pub(crate) samples: Ring<Sample>,
        /// How many samples have been forgotten, so that a sample's number never changes.
        pub(crate) dropped: u64,
        /// No teleport lands on a sample with a higher number.
        pub(crate) last_landing: u64,
    }
}

impl History {
    /// The most samples that a scene keeps for one node, at 96 bytes each.
    pub const MAX_SAMPLES: usize = 1 << 20;

    /// The most samples that a scene keeps in all. Its histories get equal shares, but at least 480 each.
    pub const MAX_SAMPLES_IN_SCENE: usize = 1 << 23;

    /// An empty history.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of samples.
    #[inline]
    pub fn len(&self) -> usize {
        self.samples.len()
    }

    /// Whether there are no samples.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The times and poses, oldest first.
    pub fn samples(&self) -> impl ExactSizeIterator<Item = (f64, Pose)> + DoubleEndedIterator {
        self.samples.iter().map(|sample| (sample.time, sample.pose))
    }

    /// Adds the newest sample.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if a number is not finite, or `time` is before that of the last sample.
    pub fn push(&mut self, time: f64, pose: Pose) -> Result<(), Error> {
        finite("time", time)?;
        let in_order = self.samples.recent(0).is_none_or(|last| last.time <= time);
        require(in_order, "time", "no earlier than the last sample", time)?;
        self.append(time, pose.checked()?, false);
        Ok(())
    }

    /// Adds a sample of any time, as a client gets them: late, out of order or twice. It replaces
    /// the newest sample of the same time. The cost follows the number of later samples.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if a number is not finite.
    pub fn insert(&mut self, time: f64, pose: Pose) -> Result<(), Error> {
        finite("time", time)?;
        let pose = pose.checked()?;
        let mut later = Vec::new();
        while self.samples.recent(0).is_some_and(|last| last.time > time) {
            later.extend(self.samples.pop_back());
        }
        if self.samples.recent(0).is_some_and(|last| last.time == time) {
            self.samples.pop_back();
        }
        self.append(time, pose, false);
        for sample in later.into_iter().rev() {
            self.append(sample.time, sample.pose, false);
        }
        Ok(())
    }

    pub(crate) fn append(&mut self, time: f64, pose: Pose, is_planar: bool) {
        let distance = match self.samples.recent(0) {
            Some(last) if last.time == time => {
                self.last_landing = self.number(self.len());
                last.distance
            }
            Some(last) => (last.distance + last.gap_to(pose.position, is_planar)).min(f64::MAX),
            None => 0.0,
        };
        self.samples.push(Sample {
            time,
            distance,
            pose,
        });
    }

    /// Drops the samples that no answer from `time` on needs.
    pub fn forget_before(&mut self, time: f64) {
        while self.len() > 1 && self.samples[1].time < time {
            self.drop_oldest();
        }
    }

    pub(crate) fn drop_oldest(&mut self) {
        self.samples.pop_front();
        self.dropped = self.dropped.wrapping_add(1);
    }

    /// The pose at `time`, linear between samples and by the shortest arc, or `None` outside the history.
    pub fn pose_at(&self, time: f64) -> Option<Pose> {
        let (first, last) = (self.samples.iter().next()?, self.samples.recent(0)?);
        (time >= first.time - ON_TIME && time <= last.time + ON_TIME).then(|| {
            let mut interval = self.locate(Measure::Time, time, None);
            interval
                .to
                .take_if(|to| Mirror::of(to.pose.scale) != Mirror::of(interval.from.pose.scale));
            interval.pose(Measure::Time, time)
        })
    }

    /// [`pose_at`](Self::pose_at), but past the newest sample it goes on moving and turning as over
    /// the last interval, for at most `limit` seconds, and then holds still. So a lost packet shows
    /// as nothing, and a lost connection as a stop.
    ///
    /// The scale stays, and nothing is carried on through a jump. It is `None` before the oldest
    /// sample, and for a `limit` that is negative or not a number.
    ///
    /// ```
    /// # use towline::{History, Pose};
    /// let mut remote = History::new();
    /// remote.insert(2.0, Pose::at(8.0, 0.0, 0.0))?;
    /// remote.insert(1.0, Pose::at(4.0, 0.0, 0.0))?;
    /// assert_eq!(remote.extrapolate(2.25, 0.5), Some(Pose::at(9.0, 0.0, 0.0)));
    /// assert_eq!(remote.extrapolate(60.0, 0.5), Some(Pose::at(10.0, 0.0, 0.0)));
    /// # Ok::<(), towline::Error>(())
    /// ```
    pub fn extrapolate(&self, time: f64, limit: f64) -> Option<Pose> {
        let last = self.samples.recent(0).filter(|_| limit >= 0.0)?;
        if time.is_nan() || time <= last.time {
            return self.pose_at(time);
        }
        let is_move = |from: &&Sample| {
            from.time < last.time && Mirror::of(from.pose.scale) == Mirror::of(last.pose.scale)
        };
        let ahead = self.samples.recent(1).filter(is_move).and_then(|from| {
            let share = (time - last.time).min(limit) / (last.time - from.time);
            let (from, to) = (from.pose, last.pose);
            let turned = to_rotation_vector(to.rotation * from.rotation.conjugate());
            let pose = Pose {
                position: to.position + (to.position - from.position) * share,
                rotation: from_rotation_vector(turned * share) * to.rotation,
                scale: to.scale,
            };
            pose.checked().ok()
        });
        Some(ahead.unwrap_or(last.pose))
    }

    /// The ends of the newest interval, and the newest sample. They differ if the interval ended in
    /// a teleport, and so is measured on the near side.
    fn last_interval(&self) -> Option<[&Sample; 3]> {
        let now = self.samples.recent(0)?;
        let after = self
            .samples
            .partition_point(|sample| sample.time < now.time);
        Some([
            &self.samples[after.checked_sub(1)?],
            &self.samples[after],
            now,
        ])
    }

    /// The times at which the newest interval began and ended.
    pub(crate) fn last_step(&self) -> Option<[f64; 2]> {
        self.last_interval()
            .map(|[from, to, _]| [from.time, to.time])
    }

    /// The motion over the newest interval. A teleport that turns the body turns its spin too.
    pub(crate) fn last_motion(&self) -> Option<Motion> {
        let [from, to, now] = self.last_interval()?;
        let mut motion = Motion::between(&from.pose, &to.pose, to.time - from.time);
        if now.pose.rotation != to.pose.rotation {
            motion.angular = now.pose.rotation * (to.pose.rotation.conjugate() * motion.angular);
        }
        Some(motion)
    }

    /// The velocity, over the newest interval, of a point in the recorded frame.
    pub(crate) fn point_velocity(&self, point: DVec3) -> Option<DVec3> {
        let [from, to, now] = self.last_interval()?;
        let (dt, from, to) = (to.time - from.time, from.pose, to.pose);
        let mut turned = to_rotation_vector(to.rotation * from.rotation.conjugate());
        let now = now.pose;
        if now.rotation != to.rotation {
            turned = now.rotation * (to.rotation.conjugate() * turned);
        }
        let flip = (Mirror::of(now.scale) ^ Mirror::of(to.scale)).signs();
        let grown = now.rotation * ((to.scale - from.scale) * flip * point);
        let swung = turned.cross(now.rotation * (now.scale * point));
        Some((to.position - from.position + swung + grown) / dt)
    }

    #[inline]
    pub(crate) fn number(&self, index: usize) -> u64 {
        self.dropped.wrapping_add(index as u64)
    }

    /// The last sample at or before `place`, or else the oldest, and the next. The number of a
    /// sample just before it speeds the search. The history must not be empty.
    #[inline(always)]
    pub(crate) fn locate(&self, measure: Measure, place: f64, near: Option<u64>) -> Interval<'_> {
        // Rounding must not decide on which side of a teleport a car is.
        let place = place + place.abs() * 1e-12;
        if let Some(near) =
            near.and_then(|near| u32::try_from(near.wrapping_sub(self.dropped)).ok())
            && let Some(mut from) = self
                .samples
                .get(near as usize)
                .filter(|from| measure.of(from) <= place)
        {
            for index in near as usize..near as usize + 3 {
                match self.samples.get(index + 1) {
                    Some(to) if measure.of(to) <= place => from = to,
                    to => return Interval { index, from, to },
                }
            }
        }
        self.search(measure, place)
    }

    fn search(&self, measure: Measure, place: f64) -> Interval<'_> {
        let index = self
            .samples
            .partition_point(|sample| measure.of(sample) <= place)
            .saturating_sub(1);
        Interval {
            index,
            from: &self.samples[index],
            to: self.samples.get(index + 1),
        }
    }

    /// The jumps after the sample numbered `since`, up to the one at `index`, as one. They turn about `now`.
    #[inline]
    pub(crate) fn jump_between(&self, since: u64, index: usize, now: DVec3) -> Option<Jump> {
        if self.last_landing <= since {
            return None;
        }
        let start = usize::try_from(since.saturating_sub(self.dropped)).unwrap_or(index);
        let pairs = (start..index).map(|index| (&self.samples[index], &self.samples[index + 1]));
        let jumps = pairs
            .filter(|(from, to)| from.time == to.time)
            .map(|(from, to)| {
                (
                    to.pose.position - from.pose.position,
                    to.pose.rotation * from.pose.rotation.conjugate(),
                )
            });
        let (shift, turn) = jumps.reduce(|sum, next| (sum.0 + next.0, next.1 * sum.1))?;
        Jump::derived(now - shift, now, turn).if_any()
    }

    #[cfg(feature = "serde")]
    pub(crate) fn validate(&self, now: f64) -> Result<(), Error> {
        // A copy may be older than its scene.
        let mut last = (f64::MIN, 0.0);
        self.samples.iter().try_for_each(|sample| {
            require(
                (last.0..=now).contains(&sample.time),
                "a sample's time",
                "in order",
                sample.time,
            )?;
            require(
                (last.1..=f64::MAX).contains(&sample.distance),
                "a sample's distance",
                "in order",
                sample.distance,
            )?;
            last = (sample.time, sample.distance);
            sample.pose.checked().map(drop)
        })
    }
}
