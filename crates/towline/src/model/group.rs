//! `Blend::pose` for a group of bones, four at a time and with the same bits.

use super::clip::Cursor;
use super::mean::FULL;
use super::quads::{QuadPose, STARTS};
use super::{ClipSample, Model};
use crate::math::lanes::{
    self, ALL_LANES, Arithmetic, Lanes, Quad, Slerp, Work, but, positive_lanes,
};
use crate::{Kernel, Pose};

/// How many bones are blended together. Their slerps do not wait for each other.
pub(crate) const GROUP: usize = 32;
pub(super) const QUADS: usize = GROUP / 4;

/// Room for blending, which is used again for each group and each model.
#[derive(Debug, Default)]
#[repr(C, align(32))]
pub(crate) struct Group {
    /// The bones' poses, which are running means while clips are added.
    pub(super) quads: [QuadPose; QUADS],
    /// The weight that each channel has gathered.
    weights: [[[f64; 4]; 3]; QUADS],
    /// What one clip gives.
    sampled: [QuadPose; QUADS],
    /// The same poses one by one, after `unpack`.
    pub(crate) poses: [Pose; GROUP],
    /// One bit for each bone that a sample has moved. The others are at rest.
    pub(crate) moved: u32,
    /// One bit for each bone whose scale is positive, after `unpack`.
    pub(crate) plain: u32,
}

impl Group {
    pub(crate) fn get(&self, bone: usize) -> Pose {
        let [px, py, pz, x, y, z, w, sx, sy, sz] =
            self.quads[bone / 4 % QUADS].map(|four| four[bone % 4]);
        Pose::new(
            [px, py, pz],
            glam::DQuat::from_xyzw(x, y, z, w),
            [sx, sy, sz],
        )
    }

    /// Gives a bone another pose.
    pub(crate) fn set(&mut self, bone: usize, pose: Pose, has_moved: bool) {
        let bit = bone % GROUP;
        for (four, number) in self.quads[bit / 4].iter_mut().zip(pose.numbers()) {
            four[bit % 4] = number;
        }
        self.moved = self.moved & !(1 << bit) | u32::from(has_moved) << bit;
    }

    /// Fills `poses` and `plain` for the bones that have moved.
    #[inline]
    pub(crate) fn unpack(&mut self, kernel: Kernel) {
        kernel.work(Unpacking(self));
    }
}

struct Unpacking<'a>(&'a mut Group);

impl Work for Unpacking<'_> {
    #[inline(always)]
    fn by(self, arithmetic: impl Arithmetic) {
        let Group {
            quads,
            poses,
            moved,
            plain,
            ..
        } = self.0;
        *plain = 0;
        for (index, poses) in poses.as_chunks_mut().0.iter_mut().enumerate() {
            if lanes_of(*moved, index) != 0 {
                let pose: [_; 10] = load(arithmetic.quad([0.0; 4]), &quads[index]);
                arithmetic.one_by_one(pose, poses);
                *plain |= positive_lanes([pose[7], pose[8], pose[9]]) << (4 * index);
            }
        }
    }
}

#[inline(always)]
pub(super) fn lanes_of(bones: u32, quad: usize) -> Lanes {
    bones >> (4 * quad) & ALL_LANES
}

/// Blends the wanted bones from `first` on, for samples that are all plain blends.
pub(super) struct Blending<'a> {
    pub(super) group: &'a mut Group,
    pub(super) model: &'a Model,
    pub(super) samples: &'a [ClipSample],
    pub(super) first: usize,
    /// One bit for each bone whose pose is read.
    pub(super) wanted: u32,
}

impl Work for Blending<'_> {
    #[inline(always)]
    fn by(self, arithmetic: impl Arithmetic) {
        let (any, first) = (arithmetic.quad([0.0; 4]), self.first / 4);
        let Group {
            quads,
            weights,
            sampled,
            ..
        } = self.group;
        let weighted = self.samples.iter().filter(|sample| sample.weight > 0.0);
        let is_whole = |sample: &ClipSample| sample.weight >= FULL && sample.mask.is_none();
        // One clip at full weight is its own mean.
        let is_alone = weighted.clone().count() == 1 && weighted.clone().all(is_whole);
        // For each channel, the bones that have been given a value.
        let mut given = [0; 3];
        for sample in weighted {
            let clip = &self.model.clips()[sample.clip];
            let place = clip.groups.partition_point(|keys| keys.first < self.first);
            let Some(keys) = clip
                .groups
                .get(place)
                .filter(|keys| keys.first == self.first)
            else {
                continue;
            };
            let allowed = self.wanted
                & sample
                    .mask
                    .as_ref()
                    .map_or(u32::MAX, |mask| mask.bits(self.first));
            let new = [
                keys.keyed[0] & allowed,
                keys.keyed[1] & allowed,
                keys.keyed[2] & allowed,
            ];
            let poses = if is_alone { &mut *quads } else { &mut *sampled };
            keys.sample(
                any,
                clip.tracks(),
                &mut Cursor::new(clip, sample.time),
                allowed,
                poses,
            );
            if !is_alone {
                let weight = any.all(sample.weight);
                mix_rotations(quads, weights, given[1] & new[1], weight, sampled);
                for index in 0..QUADS {
                    let mut means = Means::of(&mut quads[index], &mut weights[index], given, index);
                    means.add::<_, 3>(0, &sampled[index], weight, lanes_of(new[0], index));
                    means.add::<_, 4>(1, &sampled[index], weight, lanes_of(new[1], index));
                    means.add::<_, 3>(2, &sampled[index], weight, lanes_of(new[2], index));
                }
            }
            given = [given[0] | new[0], given[1] | new[1], given[2] | new[2]];
        }

        let moved = given[0] | given[1] | given[2];
        let rests = self.model.layout().quads[first..].iter().take(QUADS);
        for (index, rest) in rests.enumerate() {
            if lanes_of(self.wanted, index) == 0 {
                continue;
            } else if lanes_of(moved, index) == 0 {
                quads[index] = *rest;
            } else if !is_alone {
                let mut means = Means::of(&mut quads[index], &mut weights[index], given, index);
                means.over::<_, 3>(any, 0, rest);
                means.over::<_, 4>(any, 1, rest);
                means.over::<_, 3>(any, 2, rest);
            }
        }
        self.group.moved = moved;
    }
}

#[inline(always)]
pub(super) fn load<Q: Quad, const N: usize>(any: Q, numbers: &[[f64; 4]]) -> [Q; N] {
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

#[inline(always)]
pub(super) fn store<Q: Quad, const N: usize>(values: [Q; N], numbers: &mut [[f64; 4]]) {
    for (numbers, value) in numbers[..N].iter_mut().zip(values) {
        *numbers = value.numbers();
    }
}

/// Replaces the `sampled` rotation of each of these bones with its new mean.
///
/// A slerp is one long chain of arithmetic. Taking all quads through one link at a time keeps the processor busy.
#[inline(always)]
fn mix_rotations<Q: Quad>(
    means: &[QuadPose; QUADS],
    weights: &[[[f64; 4]; 3]; QUADS],
    bones: u32,
    weight: Q,
    sampled: &mut [QuadPose; QUADS],
) {
    if bones == 0 {
        return;
    }
    let (at, mut arcs) = (STARTS[1], [Slerp::none(weight); QUADS]);
    let quads = || (0..QUADS).filter(|&index| lanes_of(bones, index) != 0);
    for index in quads() {
        let [from, to] = [
            load(weight, &means[index][at..]),
            load(weight, &sampled[index][at..]),
        ];
        arcs[index] = Slerp::between(from, to, lanes_of(bones, index));
    }
    for index in quads() {
        arcs[index].find_angle(weight / (weight.with(weights[index][1]) + weight));
    }
    for index in quads() {
        arcs[index].shorten();
    }
    for index in quads() {
        let (lanes, from) = (lanes_of(bones, index), load(weight, &means[index][at..]));
        let mixed = lanes::unit_or(arcs[index].apply(from), from, lanes);
        let to = &mut sampled[index][at..];
        store(but(load(weight, to), lanes, mixed), to);
    }
}

/// The running means of four bones.
struct Means<'a> {
    values: &'a mut QuadPose,
    weights: &'a mut [[f64; 4]; 3],
    /// For each channel, the lanes that have a value so far.
    given: [Lanes; 3],
}

impl<'a> Means<'a> {
    #[inline(always)]
    fn of(
        values: &'a mut QuadPose,
        weights: &'a mut [[f64; 4]; 3],
        [a, b, c]: [u32; 3],
        quad: usize,
    ) -> Self {
        let given = [lanes_of(a, quad), lanes_of(b, quad), lanes_of(c, quad)];
        Self {
            values,
            weights,
            given,
        }
    }

    /// `Mean::add` in some lanes. Rotations have been through `mix_rotations`.
    #[inline(always)]
    fn add<Q: Quad, const N: usize>(
        &mut self,
        channel: usize,
        pose: &QuadPose,
        mut weight: Q,
        lanes: Lanes,
    ) {
        if lanes == 0 {
            return;
        }
        let (at, given) = (STARTS[channel], self.given[channel]);
        let mut values: [Q; N] = load(weight, &pose[at..]);
        if given != 0 {
            let (old, old_weight) = (
                load(weight, &self.values[at..]),
                weight.with(self.weights[channel]),
            );
            let (both, sum) = (given & lanes, old_weight + weight);
            let mixed = if N == 4 {
                values
            } else {
                mix(old, values, weight / sum, both)
            };
            (values, weight) = match given == lanes {
                true => (mixed, sum),
                false => (
                    but(old, lanes, but(values, both, mixed)),
                    old_weight.but(lanes, weight.but(both, sum)),
                ),
            };
        }
        store(values, &mut self.values[at..]);
        self.weights[channel] = weight.numbers();
    }

    /// `Mean::over` the rest pose, without negative zeros.
    #[inline(always)]
    fn over<Q: Quad, const N: usize>(&mut self, any: Q, channel: usize, rest: &QuadPose) {
        let (at, given) = (STARTS[channel], self.given[channel]);
        let rest: [Q; N] = load(any, &rest[at..]);
        if given == 0 {
            return store(rest, &mut self.values[at..]);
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
        if given != ALL_LANES {
            values = but(rest, given, values);
        }
        store(values, &mut self.values[at..]);
    }
}
