use std::{fmt, sync::Arc};

use glam::{DQuat, DVec3, DVec4};

use super::in_range;
use crate::math::{self, unit, unit_or};

/// The part of a bone's local pose that a [`Track`] sets.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Channel {
    /// Three numbers a value.
    Position,
    /// Four numbers a value: a quaternion, `x y z w`, which need not be normalised.
    Rotation,
    /// Three numbers a value.
    Scale,
}

impl Channel {
    /// How many numbers make one value.
    pub fn width(self) -> usize {
        if self == Self::Rotation { 4 } else { 3 }
    }
}

impl fmt::Display for Channel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Position => "position",
            Self::Rotation => "rotation",
            Self::Scale => "scale",
        })
    }
}

/// How a [`Track`] gets from one key to the next. The three are those of glTF.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Interpolation {
    /// Holds each key until the next.
    Step,
    /// Moves evenly; a rotation takes the shortest arc.
    Linear,
    /// A Hermite spline. Each key has three values: the tangent in, the value and the tangent
    /// out. Tangents are per second.
    CubicSpline,
}

impl Interpolation {
    /// How many values each key has.
    pub fn values_per_key(self) -> usize {
        if self == Self::CubicSpline { 3 } else { 1 }
    }
}

/// The keys of one channel of one bone. Before the first and after the last, it holds that key.
#[derive(Debug, Clone, PartialEq)]
pub struct Track {
    bone: usize,
    channel: Channel,
    interpolation: Interpolation,
    pub(super) times: Arc<[f64]>,
    values: Vec<f64>,
    /// For linear rotations, the arc from each key to the next.
    arcs: Vec<KeyArc>,
}

/// The part of a slerp that depends only on its two ends, worked out once on import.
#[derive(Debug, Clone, Copy, PartialEq)]
struct KeyArc {
    angle: f64,
    /// The unit quaternion a right angle along the arc from its start.
    across: DVec4,
}

impl KeyArc {
    fn between(from: DVec4, to: DVec4) -> Self {
        let to = if from.dot(to) < 0.0 { -to } else { to };
        let chord = to - from;
        Self {
            // Unlike the arc cosine, this keeps its digits when the keys are close.
            angle: 2.0 * math::atan2(chord.length(), (to + from).length()),
            across: (chord - from * from.dot(chord)).normalize_or_zero(),
        }
    }
}

/// Where a time falls among a track's keys. Tracks with the same key times share one.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Span {
    pub(super) key: usize,
    /// The share of the way to the next key. Zero on a key and outside the keys.
    pub(super) fraction: f64,
    seconds: f64,
}

impl Span {
    pub(super) fn find(times: &[f64], time: f64) -> Self {
        // Most clips have evenly spaced keys.
        let (first, last) = (times[0], times[times.len() - 1]);
        let guess = ((time - first) * ((times.len() - 1) as f64 / (last - first))) as u32 as usize;
        let mut next = match times.get(guess..).and_then(<[f64]>::first_chunk) {
            Some(&[from, to]) if (from..to).contains(&time) => guess + 1,
            _ => times.partition_point(|&key| key <= time),
        };
        // Key times are f32, so a time that rounds to a key has reached it.
        let rounds_to = |key: &f64| *key as f32 == time as f32;
        if times.get(next).is_some_and(rounds_to) {
            next += times[next..].partition_point(rounds_to);
        }
        let key = next.saturating_sub(1);
        if next == 0 || next == times.len() {
            return Self {
                key,
                ..Self::default()
            };
        }
        let seconds = times[next] - times[key];
        Self {
            key,
            fraction: ((time - times[key]) / seconds).max(0.0),
            seconds,
        }
    }

    /// The weights of a value, its tangent out, the next tangent in and the next value.
    fn hermite(self) -> [f64; 4] {
        let t = self.fraction;
        let (square, cube) = (t * t, t * t * t);
        [
            2.0 * cube - 3.0 * square + 1.0,
            (cube - 2.0 * square + t) * self.seconds,
            (cube - square) * self.seconds,
            3.0 * square - 2.0 * cube,
        ]
    }
}

impl Track {
    /// Keys at `times`, in seconds, with their numbers one after another in `values`.
    ///
    /// Times must not decrease; two keys at one time make a jump.
    /// [`Model::new`](super::Model::new) checks the track.
    pub fn new(
        bone: usize,
        channel: Channel,
        interpolation: Interpolation,
        times: impl Into<Arc<[f64]>>,
        values: Vec<f64>,
    ) -> Self {
        Self {
            bone,
            channel,
            interpolation,
            times: times.into(),
            values,
            arcs: Vec::new(),
        }
    }

    /// The index of the bone that it moves.
    pub fn bone(&self) -> usize {
        self.bone
    }

    /// What it sets.
    pub fn channel(&self) -> Channel {
        self.channel
    }

    /// How it gets from key to key.
    pub fn interpolation(&self) -> Interpolation {
        self.interpolation
    }

    /// The time of each key.
    pub fn times(&self) -> &[f64] {
        &self.times
    }

    /// The keys' numbers. In a model, step and linear rotations have been normalised.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The same keys for another bone.
    pub(super) fn for_bone(&self, bone: usize) -> Self {
        Self {
            bone,
            ..self.clone()
        }
    }

    /// The times at which the track's value jumps.
    pub(super) fn jumps(&self) -> impl Iterator<Item = f64> {
        let pairs = self.times.windows(2);
        pairs
            .filter(|pair| self.interpolation == Interpolation::Step || pair[0] == pair[1])
            .map(|pair| pair[1])
    }

    pub(super) fn prepare(&mut self) -> Result<(), String> {
        check_times(&self.times)?;
        let keys = self.times.len();
        let per_key = self.channel.width() * self.interpolation.values_per_key();
        if self.values.len() != keys * per_key {
            let (needed, found) = (keys * per_key, self.values.len());
            return Err(format!(
                "{keys} key times need {needed} numbers, but the count is {found}"
            ));
        }
        if let Some(at) = self.values.iter().position(|&value| !in_range(value)) {
            let (key, value) = (at / per_key, self.values[at]);
            return Err(format!(
                "key {key} holds {value:?}, which is not a finite f32"
            ));
        }
        // See `without_negative_zeros`.
        self.values.iter_mut().for_each(|value| *value += 0.0);
        if self.channel == Channel::Rotation {
            self.prepare_rotations()?;
        }
        Ok(())
    }

    fn prepare_rotations(&mut self) -> Result<(), String> {
        let per_key = self.interpolation.values_per_key();
        let (values, _) = self.values.as_chunks_mut::<4>();
        for (key, values) in values.chunks_exact_mut(per_key).enumerate() {
            let value = &mut values[per_key / 2];
            let rotation = unit(DQuat::from_array(*value))
                .map_err(|_| format!("key {key} is all zero, which is no rotation"))?;
            // A spline's tangents belong to its values as they are; the result is normalised.
            if self.interpolation != Interpolation::CubicSpline {
                *value = rotation.to_array();
            }
        }
        if self.interpolation == Interpolation::Linear {
            let arc = |pair: &[[f64; 4]]| KeyArc::between(pair[0].into(), pair[1].into());
            self.arcs = values.windows(2).map(arc).collect();
        }
        Ok(())
    }

    /// The numbers of its one value if it never changes, and otherwise none.
    pub(super) fn constant(&self) -> &[f64] {
        let (first, later) = self.values.split_at(self.channel.width());
        let is_still =
            self.interpolation != Interpolation::CubicSpline && self.values.starts_with(later);
        if is_still { first } else { &[] }
    }

    /// A linear key's value, and then its arc or the way to the next key, if there is one.
    pub(super) fn numbers_of_key(&self, key: usize) -> impl Iterator<Item = f64> {
        let (value, later) =
            self.values[key * self.channel.width()..].split_at(self.channel.width());
        let arc = self.arcs.get(key).into_iter();
        let arc = arc.flat_map(|arc| arc.across.to_array().into_iter().chain([arc.angle]));
        let next = if self.channel == Channel::Rotation {
            &[]
        } else {
            later
        };
        let way = next.iter().zip(value).map(|(to, from)| to - from);
        value.iter().copied().chain(arc).chain(way)
    }

    /// Whether the value is on its even way from one key to the next.
    #[inline(always)]
    fn is_between_keys(&self, span: Span) -> bool {
        self.interpolation == Interpolation::Linear && span.fraction > 0.0
    }

    /// The value of a position or scale track.
    #[inline]
    pub(super) fn vector(&self, span: Span) -> DVec3 {
        let value = |index: usize| DVec3::from_array(self.values.as_chunks().0[index]);
        match self.interpolation {
            Interpolation::CubicSpline => self.spline(span).into(),
            _ if self.is_between_keys(span) => {
                let from = value(span.key);
                from + (value(span.key + 1) - from) * span.fraction
            }
            _ => value(span.key),
        }
    }

    /// The value of a rotation track.
    // Left to itself the compiler passes each quaternion through memory, which stalls the loop.
    #[inline(always)]
    pub(super) fn rotation(&self, span: Span) -> DQuat {
        let value = |index: usize| DVec4::from_array(self.values.as_chunks().0[index]);
        match self.interpolation {
            Interpolation::CubicSpline => {
                let DQuat { x, y, z, w } = self.spline_rotation(span);
                DQuat::from_xyzw(x, y, z, w)
            }
            _ if self.is_between_keys(span) => {
                let arc = &self.arcs[span.key];
                let (sin, cos) = sin_cos(arc.angle * span.fraction);
                let rotation = DQuat::from_vec4(value(span.key) * cos + arc.across * sin);
                unit_or(rotation, rotation)
            }
            _ => DQuat::from_vec4(value(span.key)),
        }
    }

    #[inline(never)]
    fn spline_rotation(&self, span: Span) -> DQuat {
        let on_key = Span {
            fraction: 0.0,
            ..span
        };
        // Between a quaternion and its negative the spline passes through zero.
        unit(DQuat::from_array(self.spline(span)))
            .or_else(|_| unit(DQuat::from_array(self.spline(on_key))))
            .unwrap_or(DQuat::IDENTITY)
    }

    fn spline<const N: usize>(&self, span: Span) -> [f64; N] {
        let values = &self.values.as_chunks::<N>().0[span.key * 3 + 1..];
        if span.fraction == 0.0 {
            return values[0];
        }
        let [a, b, c, d] = span.hermite();
        std::array::from_fn(|i| {
            a * values[0][i] + b * values[1][i] + c * values[2][i] + d * values[3][i]
        })
    }
}

/// The first term that the series leave out is below 1e-17 up to here.
pub(super) const SMALL_ANGLE: f64 = 0.125;
pub(super) const SIN_SERIES: [f64; 5] = [
    -1.0 / 6.0,
    1.0 / 120.0,
    -1.0 / 5040.0,
    1.0 / 362_880.0,
    -1.0 / 39_916_800.0,
];
pub(super) const COS_SERIES: [f64; 5] = [
    -0.5,
    1.0 / 24.0,
    -1.0 / 720.0,
    1.0 / 40_320.0,
    -1.0 / 3_628_800.0,
];

/// Neighbouring keys are nearly always close, and there the Taylor series is exact to rounding
/// and cheaper than a call. It is plain arithmetic, so its bits are the same everywhere too.
#[inline]
fn sin_cos(angle: f64) -> (f64, f64) {
    if angle > SMALL_ANGLE {
        return math::sin_cos(angle);
    }
    let square = angle * angle;
    let series = |terms: [f64; 5]| terms.iter().rfold(0.0, |sum, term| (sum + term) * square);
    (angle + angle * series(SIN_SERIES), 1.0 + series(COS_SERIES))
}

fn check_times(times: &[f64]) -> Result<(), String> {
    if times.is_empty() {
        return Err("it has no keys".to_owned());
    }
    if let Some(key) = times.iter().position(|&time| !in_range(time)) {
        return Err(format!(
            "the time of key {key} is {:?}, which is not a finite f32",
            times[key]
        ));
    }
    match times.windows(2).position(|pair| pair[1] < pair[0]) {
        None => Ok(()),
        Some(key) => Err(format!(
            "key times are out of order: key {} is at {} s, before key {key} at {} s",
            key + 1,
            times[key + 1] as f32,
            times[key] as f32,
        )),
    }
}
