//! A clip's keys, laid out again so that four neighbouring bones are sampled at once.

use std::sync::Arc;

use super::clip::Cursor;
use super::group::{GROUP, QUADS, lanes_of, load, store};
use super::track::{COS_SERIES, SIN_SERIES, SMALL_ANGLE, Span};
use super::{Channel, Interpolation, Track};
use crate::math::lanes::{self, ALL_LANES, PoseOf, Quad};

/// A rotation's key: the value, the quaternion across its arc, and the arc's angle.
const ROTATION_KEY: usize = 9;
/// A position's or a scale's key: the value, and the way to the next.
const VECTOR_KEY: usize = 6;

/// How many quads of keys a model may hold, which is 64 MiB. Further tracks are sampled one by one.
pub(super) const MOST_QUADS: usize = 1 << 21;

/// Where each channel starts among a pose's numbers.
pub(super) const STARTS: [usize; 3] = [0, 3, 7];

/// The poses of four bones.
pub(crate) type QuadPose = PoseOf<[f64; 4]>;

/// What one clip does to one group of bones.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct GroupClip {
    /// The group's first bone.
    pub(super) first: usize,
    /// For each channel, a bit for each bone that has a track.
    pub(super) keyed: [u32; 3],
    /// For each quad that has a track: the values that never change, and elsewhere the rest pose.
    /// Many exporters key every channel.
    still: Vec<(usize, QuadPose)>,
    tables: Vec<KeyTable>,
    /// The changing tracks that are in no table, and are sampled as they are.
    lone: Vec<usize>,
}

/// Linear tracks with the same key times. All that one moment needs lies together, in one row.
#[derive(Debug, Clone, PartialEq)]
struct KeyTable {
    times: Arc<[f64]>,
    /// The quads whose rotations begin each row. Lanes without a track hold their still values.
    rotations: Vec<u8>,
    /// The quads whose positions or scales follow, each with where those are in a pose.
    vectors: Vec<(u8, u8)>,
    rows: Vec<[f64; 4]>,
}

impl GroupClip {
    /// Packs tracks that are sorted by bone and share equal key times. The result is sorted by bone.
    pub(super) fn all_of(tracks: &[Track], rest: &[QuadPose], room: &mut usize) -> Vec<Self> {
        let indices: Vec<usize> = (0..tracks.len()).collect();
        let groups =
            indices.chunk_by(|&a, &b| tracks[a].bone() / GROUP == tracks[b].bone() / GROUP);
        groups
            .map(|own| Self::new(tracks, own.to_vec(), rest, room))
            .collect()
    }

    fn new(tracks: &[Track], mut left: Vec<usize>, rest: &[QuadPose], room: &mut usize) -> Self {
        let first = tracks[left[0]].bone() / GROUP * GROUP;
        let (mut keyed, mut still) = ([0; 3], Vec::<(usize, QuadPose)>::new());
        left.retain(|&index| {
            let (track, bit) = (&tracks[index], tracks[index].bone() - first);
            keyed[track.channel() as usize] |= 1 << bit;
            if still.last().is_none_or(|last| last.0 != bit / 4) {
                still.push((bit / 4, rest[track.bone() / 4]));
            }
            if let Some((_, pose)) = still.last_mut() {
                put_lane(pose, track, track.constant());
            }
            track.constant().is_empty()
        });

        // A table writes all four lanes, so one channel of one quad is in only one.
        let place =
            |track: &Track| 1_u32 << ((track.bone() - first) / 4 * 3 + track.channel() as usize);
        let (mut tables, mut lone, mut taken) = (Vec::new(), Vec::new(), 0);
        while let Some(&lead) = left.first() {
            let times = &tracks[lead].times;
            let joins = |index: &mut usize| Arc::ptr_eq(times, &tracks[*index].times);
            let (mut members, mut places) = (Vec::new(), 0);
            for index in left.extract_if(.., joins) {
                let track = &tracks[index];
                if track.interpolation() == Interpolation::Linear && taken & place(track) == 0 {
                    places |= place(track);
                    members.push(index);
                } else {
                    lone.push(index);
                }
            }
            let most = (places.count_ones() as usize * ROTATION_KEY).saturating_mul(times.len());
            if members.len() > 1 && most <= *room {
                let table = KeyTable::new(
                    &Vec::from_iter(members.iter().map(|&index| &tracks[index])),
                    &still,
                );
                (*room, taken) = (*room - table.rows.len(), taken | places);
                tables.push(table);
            } else {
                lone.extend(members);
            }
        }
        Self {
            first,
            keyed,
            still,
            tables,
            lone,
        }
    }

    /// Writes each quad that has a track and a wanted bone: the clip's values, and elsewhere the rest pose.
    /// There is no negative zero.
    #[inline(always)]
    pub(super) fn sample<'a, Q: Quad>(
        &'a self,
        any: Q,
        tracks: &'a [Track],
        cursor: &mut Cursor<'a>,
        wanted: u32,
        poses: &mut [QuadPose; QUADS],
    ) {
        for (quad, still) in &self.still {
            if lanes_of(wanted, *quad) != 0 {
                store(load::<Q, 10>(any, still), &mut poses[quad % QUADS]);
            }
        }
        for table in &self.tables {
            table.sample(any, cursor.span_in(&table.times), wanted, poses);
        }
        if !self.lone.is_empty() {
            self.sample_lone(tracks, cursor, wanted, poses);
        }
    }

    #[inline(never)]
    fn sample_lone<'a>(
        &self,
        tracks: &'a [Track],
        cursor: &mut Cursor<'a>,
        wanted: u32,
        poses: &mut [QuadPose; QUADS],
    ) {
        for track in self.lone.iter().map(|&index| &tracks[index]) {
            let bit = track.bone() % GROUP;
            if wanted >> bit & 1 != 0 {
                let (span, pose) = (cursor.span(track), &mut poses[bit / 4]);
                match track.channel() {
                    Channel::Rotation => put_lane(pose, track, &track.rotation(span).to_array()),
                    _ => put_lane(pose, track, &track.vector(span).to_array()),
                }
            }
        }
    }
}

#[inline(always)]
fn put_lane(pose: &mut QuadPose, track: &Track, value: &[f64]) {
    for (numbers, number) in pose[STARTS[track.channel() as usize]..]
        .iter_mut()
        .zip(value)
    {
        numbers[track.bone() % 4] = number + 0.0;
    }
}

impl KeyTable {
    fn new(members: &[&Track], still: &[(usize, QuadPose)]) -> Self {
        let place = |track: &Track| {
            (
                (track.bone() % GROUP / 4) as u8,
                STARTS[track.channel() as usize] as u8,
            )
        };
        let (mut rotations, mut vectors) = (Vec::new(), Vec::new());
        for &track in members {
            let (quad, start) = place(track);
            match track.channel() {
                Channel::Rotation if !rotations.contains(&quad) => rotations.push(quad),
                Channel::Rotation => {}
                _ if !vectors.contains(&(quad, start)) => vectors.push((quad, start)),
                _ => {}
            }
        }
        let turning = rotations
            .iter()
            .map(|&quad| ((quad, STARTS[1] as u8), 4, ROTATION_KEY));
        let (mut row, mut offsets) = (Vec::new(), Vec::new());
        for ((quad, start), width, length) in
            turning.chain(vectors.iter().map(|&place| (place, 3, VECTOR_KEY)))
        {
            let (offset, pose) = (row.len(), still.iter().filter(|one| one.0 == quad.into()));
            row.extend(pose.flat_map(|(_, pose)| &pose[start.into()..][..width]));
            row.resize(offset + length, [0.0; 4]);
            offsets.push(((quad, start), offset));
        }
        let times = members[0].times.clone();
        let mut rows: Vec<[f64; 4]> = row.repeat(times.len());
        for &track in members {
            let offset = offsets
                .iter()
                .find(|one| one.0 == place(track))
                .map_or(0, |one| one.1);
            for (key, row) in rows.chunks_mut(row.len()).enumerate() {
                for (numbers, number) in row[offset..].iter_mut().zip(track.numbers_of_key(key)) {
                    numbers[track.bone() % 4] = number;
                }
            }
        }
        Self {
            times,
            rotations,
            vectors,
            rows,
        }
    }

    /// `Track::rotation` and `Track::vector` in each lane. On a key their arithmetic gives that key.
    #[inline(always)]
    fn sample<Q: Quad>(&self, any: Q, span: Span, wanted: u32, poses: &mut [QuadPose; QUADS]) {
        let turning = self.rotations.len() * ROTATION_KEY;
        let length = turning + self.vectors.len() * VECTOR_KEY;
        let (rotations, vectors) = self.rows[span.key * length..][..length].split_at(turning);
        let (fraction, zero) = (any.all(span.fraction), any.all(0.0));
        let rotations = || {
            self.rotations
                .iter()
                .zip(rotations.as_chunks::<ROTATION_KEY>().0)
        };

        // Two short loops let the processor work on several quads at once, where one long one would not.
        for (&quad, key) in rotations() {
            if lanes_of(wanted, quad.into()) != 0 {
                let pose = &mut poses[usize::from(quad) % QUADS];
                store(sin_cos(any.with(key[8]) * fraction), &mut pose[STARTS[1]..]);
            }
        }
        for (&quad, key) in rotations() {
            if lanes_of(wanted, quad.into()) != 0 {
                let pose = &mut poses[usize::from(quad) % QUADS][STARTS[1]..];
                let ([sin, cos], mut rotation) = (load(any, pose), load::<Q, 4>(any, key));
                for (part, &across) in rotation.iter_mut().zip(&key[4..]) {
                    *part = *part * cos + any.with(across) * sin + zero;
                }
                store(lanes::unit_or(rotation, rotation, ALL_LANES), pose);
            }
        }
        for (&(quad, start), key) in self.vectors.iter().zip(vectors.as_chunks::<VECTOR_KEY>().0) {
            if lanes_of(wanted, quad.into()) != 0 {
                let mut vector = load::<Q, 3>(any, key);
                for (part, &way) in vector.iter_mut().zip(&key[3..]) {
                    *part = *part + any.with(way) * fraction;
                }
                store(
                    vector,
                    &mut poses[usize::from(quad) % QUADS][start.into()..],
                );
            }
        }
    }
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
        let values = vec![1.0, 1.0, 1.0, 2.0, 2.0, 2.0];
        let track = |bone| {
            Track::new(
                bone,
                Channel::Scale,
                Interpolation::Linear,
                times.clone(),
                values.clone(),
            )
        };
        let (rest, mut room) = ([QuadPose::default(); 9], 20);
        let groups = GroupClip::all_of(&[0, 2, 32, 33].map(track), &rest, &mut room);
        let found = Vec::from_iter(
            groups
                .iter()
                .map(|one| (one.tables.len(), one.lone.clone())),
        );
        assert_eq!((found, room), (vec![(1, vec![]), (0, vec![2, 3])], 8));
    }
}
