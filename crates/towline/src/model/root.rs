//! Root motion: what a bone does over the ground, taken out of a clip's pose.

use std::f64::consts::TAU;

use glam::{DQuat, DVec2, DVec3};

use super::clip::Cursor;
use super::layers::{Keyed, layers};
use super::net_motion::{NetMotion, Pace};
use super::{Channel, ClipSample, Local, Mode, Model};
use crate::Axes;
use crate::math::{Matrix, Mirror, atan2, axis_angle, sin_cos, unit_or};

/// The bone whose motion goes to the entity, and the axes that tell the ground.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Root {
    pub(crate) bone: usize,
    pub(crate) axes: Axes,
    /// Whether the entity takes the bone's turn, if that is not left to each clip's net motion.
    pub(crate) turn: Option<bool>,
    pub(crate) height: bool,
}

/// A move over the ground and then a turn about up. Its x is forward, and a turn leads toward its y.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Stride {
    pub(crate) travel: DVec2,
    pub(crate) turn: f64,
    pub(crate) rise: f64,
}

fn turned(vector: DVec2, angle: f64) -> DVec2 {
    let (sin, cos) = sin_cos(angle);
    DVec2::new(cos, sin).rotate(vector)
}

fn within_half_turn(angle: f64) -> f64 {
    angle - TAU * (angle / TAU).round()
}

impl Stride {
    pub(crate) fn then(self, next: Self) -> Self {
        Self {
            travel: self.travel + turned(next.travel, self.turn),
            turn: self.turn + next.turn,
            rise: self.rise + next.rise,
        }
    }

    fn inverse(self) -> Self {
        Self {
            travel: -turned(self.travel, -self.turn),
            turn: -self.turn,
            rise: -self.rise,
        }
    }

    /// Repeated a whole number of times, which may be negative: the sum of a geometric series.
    fn times(self, count: f64) -> Self {
        let half = within_half_turn(self.turn) / 2.0;
        let chords = match half == 0.0 {
            true => count,
            false => sin_cos(count * half).0 / sin_cos(half).0,
        };
        Self {
            travel: turned(self.travel, (count - 1.0) * half) * chords,
            turn: 2.0 * half * count,
            rise: self.rise * count,
        }
    }
}

/// Where a clip is: whole laps, and seconds into the next.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Place {
    pub(crate) lap: f64,
    pub(crate) time: f64,
}

/// The root bone in one frame of one clip.
#[derive(Clone, Copy)]
pub(super) struct RootPose {
    keyed: Keyed,
    /// The bone's parent's frame in the model's, as a matrix and as a rotation and a mirror.
    above: (Matrix, DQuat, Mirror),
    ground: DVec2,
    pub(super) height: f64,
    rotation: DQuat,
}

impl Root {
    pub(crate) fn flat(self, vector: DVec3) -> DVec2 {
        let basis = self.axes.basis();
        DVec2::new(vector.dot(basis.z_axis), vector.dot(basis.x_axis))
    }

    pub(crate) fn raised(self, vector: DVec2, rise: f64) -> DVec3 {
        self.axes.basis() * DVec3::new(vector.y, rise, vector.x)
    }

    pub(super) fn pose_at(self, model: &Model, clip: usize, time: f64) -> RootPose {
        let mut cursor = Cursor::new(&model.clips()[clip], time);
        let (mut frame, mut turn, mut mirror) = (Matrix::IDENTITY, DQuat::IDENTITY, Mirror::NONE);
        let own = &model.bones()[self.bone];
        if let Some(parent) = own.parent() {
            model.data.skeleton.walk_down_to(parent, |link| {
                let (bone, keyed) = (&model.bones()[link], Keyed::read(&mut cursor, link));
                let pose = keyed.over(bone.rest());
                frame = frame
                    .then(&Local::of(bone, (!keyed.is_empty()).then_some(pose), None).matrix());
                turn *= mirror.reflect(pose.rotation);
                mirror = mirror ^ Mirror::of(bone.rest().scale);
            });
        }
        let keyed = Keyed::read(&mut cursor, self.bone);
        let pose = keyed.over(own.rest());
        let position = frame.point(pose.position);
        RootPose {
            keyed,
            above: (frame, turn, mirror),
            ground: self.flat(position),
            height: position.dot(self.axes.up()),
            rotation: turn * mirror.reflect(pose.rotation),
        }
    }

    /// The part of the rotation between two poses that is about up.
    pub(super) fn yaw(self, from: &RootPose, to: &RootPose) -> f64 {
        let turn = to.rotation * from.rotation.conjugate();
        within_half_turn(2.0 * atan2(turn.xyz().dot(self.axes.up()), turn.w))
    }

    /// The angle by which the rotation between two poses tips up over.
    pub(super) fn tilt(self, from: &RootPose, to: &RootPose) -> f64 {
        let up = self.axes.up();
        let tipped = to.rotation * from.rotation.conjugate() * up;
        atan2(tipped.cross(up).length(), tipped.dot(up))
    }

    /// The turn and the rise that the entity has taken over between the clip's start and `time`.
    fn taken(
        self,
        model: &Model,
        clip: usize,
        pace: Pace,
    ) -> impl Fn([&RootPose; 2], f64) -> (f64, f64) {
        let (net, duration) = (
            NetMotion::of(model, clip, self),
            model.clips()[clip].duration(),
        );
        let turn = net.even_turn(self, pace);
        move |[start, now], time| {
            let share = if duration > 0.0 {
                (time / duration).clamp(0.0, 1.0)
            } else {
                0.0
            };
            (
                turn.map_or_else(|| self.yaw(start, now), |turn| turn * share),
                if self.height { net.rise * share } else { 0.0 },
            )
        }
    }

    /// Whether the clip can move the bone over the ground, and whether it can turn it.
    fn is_moved_by(self, model: &Model, clip: usize) -> (bool, bool) {
        let mut cursor = Cursor::new(&model.clips()[clip], 0.0);
        let (mut moves, mut turns) = (false, false);
        model.data.skeleton.walk_down_to(self.bone, |link| {
            for track in cursor.tracks_of(link) {
                moves |= link != self.bone || track.channel() == Channel::Position;
                turns |= track.channel() == Channel::Rotation;
            }
        });
        (moves, turns)
    }

    /// The bone's channels, with its travel and its turn since the start of the clip taken out.
    pub(super) fn in_place(self, model: &Model, clip: usize, time: f64, pace: Pace) -> Keyed {
        let (start, now) = (
            self.pose_at(model, clip, 0.0),
            self.pose_at(model, clip, time),
        );
        let (moves, turns) = self.is_moved_by(model, clip);
        let (turn, rise) = self.taken(model, clip, pace)([&start, &now], time);
        let ((frame, above, mirror), mut keyed) = (now.above, now.keyed);
        let pose = keyed.over(model.bones()[self.bone].rest());
        if let Some(inverse) = frame.inverse().filter(|_| moves) {
            let position =
                pose.position - inverse.direction(self.raised(now.ground - start.ground, rise));
            keyed.position = Some(position)
                .filter(|position| position.is_finite())
                .or(keyed.position);
        }
        if turns {
            let back = axis_angle(above.conjugate() * self.axes.up(), -turn);
            keyed.rotation = Some(unit_or(mirror.reflect(back) * pose.rotation, pose.rotation));
        }
        keyed
    }

    /// What one clip alone does to the entity between two places.
    fn share(self, model: &Model, sample: &ClipSample, [from, to]: [Place; 2]) -> Share {
        let clip = sample.clip;
        let (start, taken) = (
            self.pose_at(model, clip, 0.0),
            self.taken(model, clip, sample.pace),
        );
        let since_start = |time| {
            let now = self.pose_at(model, clip, time);
            let (turn, rise) = taken([&start, &now], time);
            let travel = now.ground - turned(start.ground, turn);
            Stride { travel, turn, rise }
        };
        let mut stride = since_start(from.time).inverse();
        if to.lap != from.lap {
            stride =
                stride.then(since_start(model.clips()[clip].duration()).times(to.lap - from.lap));
        }
        let Stride { travel, turn, rise } = stride.then(since_start(to.time));
        let turn = within_half_turn(turn);
        let orbit = turned(start.ground - turned(start.ground, turn), -turn / 2.0);
        Share {
            travel: (turned(travel, -turn / 2.0) - orbit).extend(rise),
            turn: orbit.extend(turn),
        }
    }

    /// The stride of `samples`, mixed as their poses are. `places` gives the two ends for each.
    pub(crate) fn stride(
        self,
        model: &Model,
        samples: &[ClipSample],
        places: impl Fn(usize) -> [Place; 2],
    ) -> Stride {
        let sums = |among: std::ops::Range<usize>, is_wanted: fn(Mode) -> bool| {
            let (mut travel, mut turn) = (Sum::default(), Sum::default());
            for index in among {
                let sample = &samples[index];
                if is_wanted(sample.mode)
                    && sample.reaches(self.bone)
                    && let (moves, turns) = self.is_moved_by(model, sample.clip)
                    && (moves || turns)
                {
                    let share = match sample.pace {
                        Pace::ByHand => Share::default(),
                        _ => self.share(model, sample, places(index)),
                    };
                    travel.add(share.travel, if moves { sample.weight } else { 0.0 });
                    turn.add(share.turn, if turns { sample.weight } else { 0.0 });
                }
            }
            (travel, turn)
        };
        let blends = sums(0..samples.len(), |mode| mode == Mode::Blend);
        let (mut travel, mut turn) = (blends.0.over(DVec3::ZERO), blends.1.over(DVec3::ZERO));
        for layer in layers(samples) {
            let overrides = sums(layer.clone(), |mode| mode == Mode::Override);
            let additives = sums(layer, |mode| matches!(mode, Mode::Additive(_)));
            travel = overrides.0.over(travel) + additives.0.value;
            turn = overrides.1.over(turn) + additives.1.value;
        }
        Stride {
            travel: turned((travel + turn).truncate(), turn.z / 2.0),
            turn: turn.z,
            rise: travel.z,
        }
    }
}

/// A stride in a form that can be averaged: as seen halfway through its turn.
#[derive(Default)]
struct Share {
    /// Over the ground, and then the rise.
    travel: DVec3,
    /// How the turn swings the entity round a bone that is off its origin, and then the angle.
    turn: DVec3,
}

#[derive(Default)]
struct Sum {
    value: DVec3,
    weight: f64,
}

impl Sum {
    fn add(&mut self, value: DVec3, weight: f64) {
        self.value += value * weight;
        self.weight += weight;
    }

    /// The weighted mean, in which `below` makes up any weight short of 1.
    fn over(&self, below: DVec3) -> DVec3 {
        self.value * self.weight.max(1.0).recip() + below * (1.0 - self.weight).max(0.0)
    }
}
