//! One node's samples, and the place that they give it.

use glam::{DQuat, DVec3};

use super::{Remote, Sample};
use crate::NodeId;
use crate::math::{slerp, unit_or};
use crate::runner::{Context, Copying, Name, Space};
use crate::store::Slot;

#[derive(Debug, Clone)]
pub(crate) struct Buffer {
    pub(super) remote: Remote,
    /// By time.
    pub(super) samples: Vec<Held>,
    /// The count of jumps that the last step played, if it played anything.
    played: Option<u32>,
    /// Where that step left the node, from which a cut is measured.
    last: Option<(DVec3, DQuat)>,
}

#[derive(Debug, Clone)]
pub(crate) struct Held {
    pub(super) sample: Sample,
    /// The sample's frame, or the node of its socket, which is dead until it is found.
    pub(super) frame: Option<NodeId>,
}

impl Held {
    pub(super) fn name(&self) -> Option<Name<'_>> {
        Some(Name {
            model: self.sample.frame?,
            name: self.sample.socket.as_deref()?,
            node: self.frame?,
        })
    }
}

/// Two samples, and how far from the first to the second. Past the last sample that is over 1.
struct Stretch<'a> {
    ends: [&'a Held; 2],
    share: f64,
}

type Place = (DVec3, DQuat);

impl Buffer {
    pub(super) fn new(remote: Remote) -> Self {
        Self {
            remote,
            samples: Vec::new(),
            played: None,
            last: None,
        }
    }

    /// The samples stay on the server's clock, and the same moment of it is played.
    pub(super) fn copy(&mut self, copying: &mut Copying<'_>) {
        let offset = self.remote.clock_offset - copying.delay();
        self.remote.clock_offset = offset.clamp(f64::MIN, f64::MAX);
        if let Some((position, rotation)) = &mut self.last {
            copying.moved.place(position, rotation);
        }
        for Held { sample, frame } in &mut self.samples {
            sample.copy(copying);
            copying.any_node(frame);
        }
    }

    /// Each frame, once for every run of samples that are on it.
    pub(super) fn frames(&self) -> impl Iterator<Item = NodeId> {
        let runs = self.samples.chunk_by(|a, b| a.frame == b.frame);
        runs.filter_map(|run| run[0].frame)
    }

    /// Says whether the job may now read other nodes, or hold its own.
    pub(super) fn add(&mut self, sample: &Sample) -> bool {
        let is_alike = |held: &&Held| {
            (held.sample.frame, &held.sample.socket) == (sample.frame, &sample.socket)
        };
        let unbound = sample.socket.as_ref().map(|_| NodeId::DANGLING);
        let alike = self.samples.iter().rfind(is_alike).map(|held| held.frame);
        let is_usual = alike.is_some() && self.samples.iter().all(|held| is_alike(&held));
        let held = Held {
            sample: sample
                .clone()
                .rotation(unit_or(sample.rotation, DQuat::IDENTITY)),
            frame: alike.unwrap_or(sample.frame.map(|frame| unbound.unwrap_or(frame))),
        };
        let place = self
            .samples
            .partition_point(|old| old.sample.time < sample.time);
        match self.samples.get_mut(place) {
            Some(old) if old.sample.time == sample.time => *old = held,
            _ => self.samples.insert(place, held),
        }
        if self.samples.len() > Remote::MOST_SAMPLES {
            self.samples.remove(0);
        }
        !is_usual
    }

    /// How many samples are due by now.
    fn due(&self, time: f64) -> usize {
        let now = self.remote.played_time(time);
        self.samples.partition_point(|held| held.sample.time <= now)
    }

    fn stretch(&self, time: f64) -> Option<Stretch<'_>> {
        let (now, index) = (self.remote.played_time(time), self.due(time).max(1) - 1);
        let (last, next) = (self.samples.get(index)?, self.samples.get(index + 1));
        let is_joined = |other: &&Held| other.sample.jumps == last.sample.jumps;
        let before = index.checked_sub(1).map(|index| &self.samples[index]);
        let (ends, now) = match (next.filter(is_joined), before.filter(is_joined)) {
            (Some(next), _) => ([last, next], now),
            // Up to a cut it goes on as it went, since the server's node did so too.
            (None, Some(before)) if next.is_some() => {
                let gap = last.sample.time - before.sample.time;
                (
                    [before, last],
                    now.min(last.sample.time + gap.max(self.remote.extrapolation)),
                )
            }
            (None, Some(before)) => (
                [before, last],
                now.min(last.sample.time + self.remote.extrapolation),
            ),
            (None, None) => ([last, last], now),
        };
        let [from, to] = ends.map(|held| held.sample.time);
        let share = Some((now - from) / (to - from)).filter(|share| share.is_finite());
        // What changes its frame has no steady motion to go on with.
        let most = if ends[0].frame == ends[1].frame {
            f64::MAX
        } else {
            1.0
        };
        let share = share.unwrap_or(1.0).clamp(0.0, most);
        Some(Stretch { ends, share })
    }

    pub(super) fn place(&self, slot: Slot, cx: &mut Context<'_>) {
        let space = &mut cx.space;
        let Some(stretch) = self.stretch(cx.time) else {
            return;
        };
        let Some((position, rotation)) = stretch.place(space, false) else {
            return;
        };
        let is_cut = self.played != Some(stretch.ends[0].sample.jumps);
        let placed = space.place(slot, Some(position), Some(rotation));
        if placed && (is_cut || space.any_jump()) {
            let frames = stretch.ends.map(|held| space.posed(held.frame?));
            let is_teleport = is_cut
                || frames
                    .into_iter()
                    .flatten()
                    .any(|frame| space.is_teleport(frame));
            let unjumped = if is_cut {
                self.last
            } else {
                stretch.place(space, true)
            };
            if let Some((from, turned)) = unjumped {
                let turn = unit_or(rotation * turned.conjugate(), DQuat::IDENTITY);
                let turn = if turned == rotation {
                    DQuat::IDENTITY
                } else {
                    turn
                };
                space.set_jump_from(slot, from, turn, is_teleport);
            }
        }
        cx.warn_unless(placed, slot);
    }

    /// Remembers what a step has played, and drops the samples that no later one needs.
    pub(super) fn close(&mut self, slot: Slot, cx: &mut Context<'_>) {
        let has_pose = cx.space.has_pose(slot);
        let stretch = self.stretch(cx.time);
        let shown =
            stretch.filter(|stretch| has_pose && stretch.place(&mut cx.space, false).is_some());
        self.played = shown.map(|stretch| stretch.ends[0].sample.jumps);
        self.note_place(slot, &mut cx.space);
        let spent = self.due(cx.time).saturating_sub(2);
        let kept = self.samples.get(spent).map(|held| held.frame);
        if self
            .samples
            .drain(..spent)
            .any(|held| Some(held.frame) != kept)
        {
            cx.outbox.unlink(slot);
        }
    }

    pub(super) fn note_place(&mut self, slot: Slot, space: &mut Space<'_>) {
        let place = space
            .has_pose(slot)
            .then(|| (space.position(slot), space.rotation(slot)));
        self.last =
            place.filter(|(position, rotation)| position.is_finite() && rotation.is_finite());
    }

    #[cfg(feature = "serde")]
    pub(super) fn validate(&self) -> crate::error::Result {
        use crate::error::{finite_vector, require};
        self.remote.validate()?;
        self.samples
            .iter()
            .try_for_each(|held| held.sample.validate())?;
        if let Some((position, rotation)) = self.last {
            finite_vector("a position", position).and(crate::math::unit(rotation).map(drop))?;
        }
        let count = self.samples.len();
        let is_sound = self
            .samples
            .is_sorted_by(|a, b| a.sample.time < b.sample.time)
            && count <= Remote::MOST_SAMPLES;
        require(
            is_sound,
            "the samples",
            "at most 256, in order",
            count as f64,
        )
    }
}

impl Stretch<'_> {
    /// In the world. With `is_unjumped`, as if no frame had jumped. `None` if neither frame is there.
    fn place(&self, space: &mut Space<'_>, is_unjumped: bool) -> Option<Place> {
        let [from, to] = self
            .ends
            .map(|held| (held.sample.position, held.sample.rotation));
        let mut in_world = |held: &Held, (position, rotation): Place| {
            let Some(frame) = held.frame else {
                return Some((position, rotation));
            };
            let frame = space.posed(frame)?;
            let back = space
                .jump(frame)
                .filter(|_| is_unjumped)
                .map(|jump| jump.inverse());
            let place = (
                space.world(frame).point(position),
                space.rotation(frame) * rotation,
            );
            Some(back.map_or(place, |back| (back.point(place.0), back.turn() * place.1)))
        };
        // Mixing comes first on one frame, so that a node at rest there is exactly on it.
        if self.ends[0].frame == self.ends[1].frame {
            return in_world(self.ends[0], mix(from, to, self.share));
        }
        match (in_world(self.ends[0], from), in_world(self.ends[1], to)) {
            (Some(from), Some(to)) => Some(mix(from, to, self.share)),
            (from, to) => to.or(from),
        }
    }
}

fn mix(from: Place, to: Place, share: f64) -> Place {
    match share == 1.0 {
        true => to,
        false => (from.0 + (to.0 - from.0) * share, slerp(from.1, to.1, share)),
    }
}

crate::saved::stored! {
    struct StoredBuffer for Buffer {
        "remote" => remote: Remote,
        "samples" => samples: Vec<StoredHeld>,
        "played" => played: Option<u32>,
        "last" => last: Option<(DVec3, DQuat)>,
    }

    struct StoredHeld for Held {
        "sample" => sample: Sample,
        "frame" => frame: Option<NodeId>,
    }
}
