use crate::math::{Matrix, Mirror, fit};
use crate::saved::stored;
use crate::solve::Jump;
use crate::store::reusing_clone;
use crate::{History, Pose};

reusing_clone! {
    /// A history that is being recorded.
    #[derive(Debug, Default)]
    pub(crate) struct Tape {
        pub(crate) history: History,
        /// How many of the newest samples are of a step that has not ended, and may be replaced.
        pub(crate) open: u8,
    }
}

stored! {
    struct StoredTape for Tape {
        "history" => history: v1::History,
        "open" => open: u8,
    }
}

/// A node as a step has left it.
pub(super) struct Observation {
    pub(super) time: f64,
    pub(super) pose: Pose,
    pub(super) jump: Option<Jump>,
    pub(super) is_root: bool,
    /// Whether a change of z adds nothing to the track.
    pub(super) is_planar: bool,
}

impl Observation {
    /// Where the node would be if it had not jumped since `last`, if it has.
    fn departure(&self, last: &Pose) -> Option<Pose> {
        let mirror = Mirror::of(last.scale);
        let unjumped = self.jump.map(|jump| match jump.only_shifts() {
            true => Pose {
                position: jump.inverse().point(self.pose.position),
                ..self.pose
            },
            false => {
                let world = Matrix::from_pose(&self.pose);
                fit(&jump.inverse().matrix(&world), mirror).pose
            }
        });
        let pose = unjumped.unwrap_or(self.pose);
        if Mirror::of(pose.scale) == mirror {
            return unjumped.filter(|pose| pose.position.is_finite());
        }
        // A flip that no call reported. An ancestor's may have swung the node round, so it waits.
        let position = Some(pose.position).filter(|position| self.is_root && position.is_finite());
        Some(Pose {
            position: position.unwrap_or(last.position),
            ..*last
        })
    }
}

impl Tape {
    /// Records an observation in place of any that this step recorded. A node that stays within
    /// `parked` of one place keeps only the two ends of its stay.
    pub(super) fn record(&mut self, seen: &Observation, capacity: usize, parked: Option<f64>) {
        let history = &mut self.history;
        for _ in 0..std::mem::replace(&mut self.open, 1) {
            history.samples.pop_back();
        }
        let recent = |back| history.samples.recent(back);
        let is_now = |back| recent(back).is_some_and(|sample| sample.time == seen.time);
        let is_here = |back| {
            let gap = recent(back).map(|sample| sample.gap_to(seen.pose.position, seen.is_planar));
            gap.zip(parked).is_some_and(|(gap, parked)| gap <= parked)
        };
        let departure = recent(0).and_then(|last| seen.departure(&last.pose));
        if is_now(0) {
            if departure.is_none() || is_now(1) {
                history.samples.pop_back();
            }
        } else if let Some(departure) = departure {
            history.append(seen.time, departure, seen.is_planar);
            self.open = 2;
        } else if parked.is_some() && is_here(0) && is_here(1) {
            history.samples.pop_back();
        }
        history.append(seen.time, seen.pose, seen.is_planar);
        while history.len() > capacity {
            history.drop_oldest();
        }
    }
}
