//! A clip's keys, laid out again so that four neighbouring bones are sampled at once.

use std::sync::Arc;

use super::track::{COS_SERIES, SIN_SERIES, SMALL_ANGLE, Span};
use super::{Channel, Interpolation, Track};
use crate::math::lanes::{self, ALL_LANES, Lanes, Quad};

/// A rotation's key: the value, the quaternion across its arc, and the arc's angle.
const ROTATION_KEY: usize = 9;

/// How many quads of keys a model may hold, which is 64 MiB. Further tracks are sampled one by one.
pub(super) const MOST_QUADS: usize = 1 << 21;

/// The tracks that one channel of four bones has with the same key times.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct QuadTrack {
    /// The bones are four times this, and the next three.
    pub(super) quad: usize,
    pub(super) channel: Channel,
    pub(super) lanes: Lanes,
    /// The index of one of the tracks.
    pub(super) track: usize,
    /// Empty for a track on its own, or a spline, which is sampled as it is.
    keys: Vec<[f64; 4]>,
}

impl QuadTrack {
    /// Packs tracks that are sorted by bone and share equal key times. The result is sorted by quad.
    pub(super) fn all_of(tracks: &[Track], room: &mut usize) -> Vec<Self> {
        let mut all = Vec::new();
        let indices: Vec<usize> = (0..tracks.len()).collect();
        for quad in indices.chunk_by(|&a, &b| tracks[a].bone() / 4 == tracks[b].bone() / 4) {
            let mut left = quad.to_vec();
            while let Some(&first) = left.first() {
                let (lead, joins) = (&tracks[first], |a: &Track, b: &Track| {
                    (a.channel(), a.interpolation()) == (b.channel(), b.interpolation())
                        && a.interpolation() != Interpolation::CubicSpline
                        && Arc::ptr_eq(&a.times, &b.times)
                });
                let fits = lead.times.len() <= *room / ROTATION_KEY;
                let members = left.extract_if(.., |&mut index| {
                    index == first || fits && joins(lead, &tracks[index])
                });
                let members: Vec<_> = members.map(|index| &tracks[index]).collect();
                let packed = Self::new(first, &members);
                *room -= packed.keys.len();
                all.push(packed);
            }
        }
        all
    }

    fn new(track: usize, members: &[&Track]) -> Self {
        let (channel, mut keys) = (members[0].channel(), Vec::new());
        let per_key = if channel == Channel::Rotation {
            ROTATION_KEY
        } else {
            3
        };
        if members.len() > 1 {
            keys.resize(members[0].times.len() * per_key, [0.0; 4]);
        }
        for member in members {
            for (key, quads) in keys.chunks_mut(per_key).enumerate() {
                for (quad, number) in quads.iter_mut().zip(member.numbers_of_key(key)) {
                    quad[member.bone() % 4] = number;
                }
            }
        }
        Self {
            quad: members[0].bone() / 4,
            channel,
            lanes: members.iter().map(|member| 1 << (member.bone() % 4)).sum(),
            track,
            keys,
        }
    }

    /// `Track::vector` in each lane that has a track.
    #[inline(always)]
    pub(super) fn vectors<Q: Quad>(&self, any: Q, track: &Track, span: Span) -> [Q; 3] {
        let keys = self.keys.as_chunks::<3>().0;
        let Some(&[x, y, z]) = keys.get(span.key) else {
            let vector = track.vector(span);
            return [any.all(vector.x), any.all(vector.y), any.all(vector.z)];
        };
        let mut vectors = [any.with(x), any.with(y), any.with(z)];
        if track.is_between_keys(span) {
            for (from, &to) in vectors.iter_mut().zip(&keys[span.key + 1]) {
                *from = *from + (any.with(to) - *from) * any.all(span.fraction);
            }
        }
        vectors
    }

    /// `Track::rotation` in each lane that has a track.
    #[inline(always)]
    pub(super) fn rotations<Q: Quad>(&self, any: Q, track: &Track, span: Span) -> [Q; 4] {
        let Some(key) = self.keys.as_chunks::<ROTATION_KEY>().0.get(span.key) else {
            let [x, y, z, w] = lone_rotation(track, span);
            return [any.all(x), any.all(y), any.all(z), any.all(w)];
        };
        let mut rotations = [
            any.with(key[0]),
            any.with(key[1]),
            any.with(key[2]),
            any.with(key[3]),
        ];
        if !track.is_between_keys(span) {
            return rotations;
        }
        let [sin, cos] = sin_cos(any.with(key[8]) * any.all(span.fraction));
        for (part, &across) in rotations.iter_mut().zip(&key[4..]) {
            *part = *part * cos + any.with(across) * sin;
        }
        lanes::unit_or(rotations, rotations, self.lanes)
    }
}

#[inline(never)]
fn lone_rotation(track: &Track, span: Span) -> [f64; 4] {
    track.rotation(span).to_array()
}

/// `track::sin_cos` in each lane.
#[inline(always)]
fn sin_cos<Q: Quad>(angle: Q) -> [Q; 2] {
    let square = angle * angle;
    let (mut sin, mut cos) = (
        angle.all(SIN_SERIES[4]) * square,
        angle.all(COS_SERIES[4]) * square,
    );
    for term in (0..4).rev() {
        sin = (sin + angle.all(SIN_SERIES[term])) * square;
        cos = (cos + angle.all(COS_SERIES[term])) * square;
    }
    let small = [angle + angle * sin, angle.all(1.0) + cos];
    match ALL_LANES & !angle.lanes_at_most(SMALL_ANGLE) {
        0 => small,
        wide => lanes::but(small, wide, lanes::sin_cos(angle, wide)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tracks_stay_apart_once_the_room_is_used_up() {
        let times: Arc<[f64]> = [0.0, 1.0].into();
        let track = |bone| {
            Track::new(
                bone,
                Channel::Scale,
                Interpolation::Linear,
                times.clone(),
                vec![1.0; 6],
            )
        };
        let mut room = 20;
        let quads = QuadTrack::all_of(&[0, 2, 4, 5].map(track), &mut room);
        let lanes: Vec<_> = quads.iter().map(|keys| (keys.quad, keys.lanes)).collect();
        assert_eq!((lanes, room), (vec![(0, 0b101), (1, 0b1), (1, 0b10)], 14));
    }
}
