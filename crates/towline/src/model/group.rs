//! `Blend::pose` for a group of bones, four at a time and with the same bits.

use super::clip::Cursor;
use super::mean::FULL;
use super::{Channel, ClipSample, Model};
use crate::Pose;
use crate::math::lanes::{
    self, ALL_LANES, Arithmetic, Lanes, PoseOf, Quad, Work, but, positive_lanes,
};

/// How many bones are blended together. Their slerps do not wait for each other.
pub(crate) const GROUP: usize = 32;
const QUADS: usize = GROUP / 4;

/// Where each channel starts among a pose's numbers.
const POSITION: usize = 0;
const ROTATION: usize = 3;
const SCALE: usize = 7;

/// The running means of four bones.
#[derive(Clone, Copy, Default)]
struct Means {
    values: PoseOf<[f64; 4]>,
    /// The weight that each channel has gathered.
    weights: [[f64; 4]; 3],
}

/// Room for blending, which is used again for each group and each model.
#[derive(Default)]
pub(crate) struct Group {
    means: [Means; QUADS],
    pub(crate) poses: [Pose; GROUP],
    /// One bit for each bone that a sample has moved. The others are at rest.
    pub(crate) moved: u32,
    /// One bit for each bone whose scale is positive.
    pub(crate) plain: u32,
}

impl Group {
    /// Gives a bone another pose.
    #[inline]
    pub(crate) fn set(&mut self, bone: usize, pose: Pose, has_moved: bool) {
        let bit = bone % GROUP;
        self.poses[bit] = pose;
        self.moved = self.moved & !(1 << bit) | u32::from(has_moved) << bit;
        self.plain = self.plain & !(1 << bit) | u32::from(pose.is_plain()) << bit;
    }
}

/// Blends the bones from `first` on, for samples that are all plain blends.
pub(super) struct Blending<'a> {
    pub(super) group: &'a mut Group,
    pub(super) model: &'a Model,
    pub(super) samples: &'a [ClipSample],
    pub(super) first: usize,
}

impl Work for Blending<'_> {
    #[inline(always)]
    fn by(self, arithmetic: impl Arithmetic) {
        let (any, first) = (arithmetic.quad([0.0; 4]), self.first / 4);
        // For each quad and channel, the lanes that have been given a value.
        let mut given = [[0; 3]; QUADS];
        for sample in self.samples.iter().filter(|sample| sample.weight > 0.0) {
            let clip = &self.model.clips()[sample.clip];
            let mut cursor = Cursor::new(clip, sample.time);
            let start = match first {
                0 => 0,
                _ => clip.quads.partition_point(|keys| keys.quad < first),
            };
            for keys in &clip.quads[start..] {
                let Some(given) = given.get_mut(keys.quad - first) else {
                    break;
                };
                let lanes = keys.lanes
                    & sample
                        .mask
                        .as_ref()
                        .map_or(ALL_LANES, |mask| mask.lanes(keys.quad));
                if lanes == 0 {
                    continue;
                }
                let (means, track) = (
                    &mut self.group.means[keys.quad - first],
                    &clip.tracks()[keys.track],
                );
                let (span, weight) = (cursor.span(track), any.all(sample.weight));
                if keys.channel == Channel::Rotation {
                    let rotations = keys.rotations(any, track, span);
                    means.add(1, ROTATION, rotations, weight, lanes, &mut given[1]);
                } else {
                    let (channel, at) = if keys.channel == Channel::Position {
                        (0, POSITION)
                    } else {
                        (2, SCALE)
                    };
                    let vectors = keys.vectors(any, track, span);
                    means.add(channel, at, vectors, weight, lanes, &mut given[channel]);
                }
            }
        }

        let Group { means, poses, .. } = self.group;
        let (mut moved, mut plain) = (0, 0);
        let quads = self.model.rest_quads()[first..]
            .iter()
            .zip(poses.as_chunks_mut().0);
        for (index, (rest, poses)) in quads.enumerate() {
            let (means, given) = (&means[index], given[index]);
            let [px, py, pz] = means.over(any, 0, POSITION, rest, given[0]);
            let [x, y, z, w] = means.over(any, 1, ROTATION, rest, given[1]);
            let [sx, sy, sz] = means.over(any, 2, SCALE, rest, given[2]);
            arithmetic.one_by_one([px, py, pz, x, y, z, w, sx, sy, sz], poses);
            moved |= (given[0] | given[1] | given[2]) << (4 * index);
            plain |= positive_lanes([sx, sy, sz]) << (4 * index);
        }
        (self.group.moved, self.group.plain) = (moved, plain);
    }
}

#[inline(always)]
fn load<Q: Quad, const N: usize>(any: Q, numbers: &[[f64; 4]]) -> [Q; N] {
    let mut quads = [any; N];
    for (quad, &numbers) in quads.iter_mut().zip(&numbers[..N]) {
        *quad = any.with(numbers);
    }
    quads
}

/// `Mix::mix`, for three numbers or a rotation's four.
#[inline(always)]
fn mix<Q: Quad, const N: usize>(
    mut from: [Q; N],
    to: [Q; N],
    fraction: Q,
    wanted: Lanes,
) -> [Q; N] {
    if let (Some(from), Some(&to)) = (from.first_chunk_mut(), to.first_chunk()) {
        *from = lanes::unit_or(lanes::slerp(*from, to, fraction, wanted), *from, wanted);
    } else {
        for part in 0..N {
            from[part] = from[part] + (to[part] - from[part]) * fraction;
        }
    }
    from
}

impl Means {
    /// `Mean::add` in some lanes.
    #[inline(always)]
    fn add<Q: Quad, const N: usize>(
        &mut self,
        channel: usize,
        at: usize,
        mut values: [Q; N],
        mut weight: Q,
        lanes: Lanes,
        given: &mut Lanes,
    ) {
        if *given != 0 {
            let (old, old_weight) = (
                load(weight, &self.values[at..]),
                weight.with(self.weights[channel]),
            );
            let (both, sum) = (*given & lanes, old_weight + weight);
            if both != 0 {
                values = but(values, both, mix(old, values, weight / sum, both));
            }
            values = but(old, lanes, values);
            weight = old_weight.but(lanes, weight.but(both, sum));
        }
        for (numbers, value) in self.values[at..at + N].iter_mut().zip(values) {
            *numbers = value.numbers();
        }
        self.weights[channel] = weight.numbers();
        *given |= lanes;
    }

    /// `Mean::over` the rest pose, without negative zeros.
    #[inline(always)]
    fn over<Q: Quad, const N: usize>(
        &self,
        any: Q,
        channel: usize,
        at: usize,
        rest: &PoseOf<[f64; 4]>,
        given: Lanes,
    ) -> [Q; N] {
        let rest = load(any, &rest[at..]);
        if given == 0 {
            return rest;
        }
        let (mut values, weight) = (
            load(any, &self.values[at..]),
            any.with(self.weights[channel]),
        );
        let short = given & weight.lanes_at_most(FULL.next_down());
        if short != 0 {
            values = but(values, short, mix(rest, values, weight, short));
        }
        for value in &mut values {
            *value = *value + any.all(0.0);
        }
        if given == ALL_LANES {
            values
        } else {
            but(rest, given, values)
        }
    }
}
