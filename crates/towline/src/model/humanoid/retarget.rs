//! One humanoid's clip, made again for another.
//!
//! A bone's *swing* is its turn from rest in model space, G·W⁻¹. It is the product of what each of its
//! ancestors' tracks and its own add, so that between two bones only the tracks on the way count.

use glam::{DQuat, DVec3};

use super::keys::{Budget, Curve};
use super::pairing::{Pair, Pairing, Place};
use crate::math::Matrix;
use crate::model::clip::Cursor;
use crate::model::track::Span;
use crate::model::{Channel, Clip, Track};

/// The most levels between two bones that follow one another, or above the hips.
const MOST_LEVELS: usize = 256;
/// How far a retargeted clip may stray between its keys, in radians or in lengths of a leg.
const TOLERANCE: f64 = 5e-4;
/// A bone without keys that is lined up by fewer radians than this stays at rest.
const AT_REST: f64 = 1e-5;

struct Retargeting<'a> {
    pairing: &'a Pairing<'a>,
    clip: &'a Clip,
}

impl Pairing<'_> {
    pub(super) fn tracks(&self, clip: &Clip, budget: &mut Budget) -> Result<Vec<Track>, String> {
        let own = Retargeting {
            pairing: self,
            clip,
        };
        let mut tracks = Vec::new();
        for pair in &self.pairs {
            tracks.extend(own.rotation(pair, budget)?);
            if pair.place != Place::Parent {
                tracks.extend(own.position(pair, budget)?);
            }
        }
        Ok(tracks)
    }
}

impl<'a> Retargeting<'a> {
    fn above(&self, pair: &Pair) -> Option<&'a Pair> {
        Some(&self.pairing.pairs[pair.above?])
    }

    fn tracks_of(&self, bone: usize) -> &'a [Track] {
        Cursor::new(self.clip, 0.0).tracks_of(bone)
    }

    /// The source's bones from just below `top` down to `bone`.
    fn line(
        &self,
        top: Option<usize>,
        bone: Option<usize>,
        budget: &mut Budget,
    ) -> Result<Vec<usize>, String> {
        let source = &self.pairing.source;
        let count = source.depth(bone) - source.depth(top);
        if let Some(bone) = bone.filter(|_| count > MOST_LEVELS) {
            let bone = source.label(bone);
            return Err(format!(
                "{bone} hangs past the limit of {MOST_LEVELS} levels below the bone that it follows"
            ));
        }
        budget.spend(1 + count)?;
        let mut line = Vec::from_iter(source.upward(bone).take(count));
        line.reverse();
        Ok(line)
    }

    fn rotations(&self, line: &[usize]) -> Vec<&'a Track> {
        let tracks = line.iter().flat_map(|&bone| self.tracks_of(bone));
        let is_rotation = |track: &&Track| track.channel() == Channel::Rotation;
        tracks.filter(is_rotation).collect()
    }

    /// The swing that the model's bone of this pair gets from these tracks.
    fn swing(&self, pair: Option<&Pair>, tracks: &[&Track], time: f64) -> DQuat {
        let Pairing { source, facing, .. } = self.pairing;
        let mut swing = *facing;
        for track in tracks {
            let rest = &source.bones[track.bone()];
            let local = track.rotation(Span::find(track.times(), time));
            swing *= rest.turns[1] * rest.mirrors[1].reflect(local) * rest.turns[0].conjugate();
        }
        swing * facing.conjugate() * pair.map_or(DQuat::IDENTITY, |pair| pair.lining)
    }

    fn rotation(&self, pair: &Pair, budget: &mut Budget) -> Result<Option<Track>, String> {
        let Pairing { source, target, .. } = self.pairing;
        let (above, rest) = (self.above(pair), &target.bones[pair.target]);
        let ends = [Some(pair.source), above.map(|above| above.source)];
        let fork = source.fork(ends[0], ends[1]);
        let mut inputs = self.rotations(&self.line(fork, ends[0], budget)?);
        let own_count = inputs.len();
        inputs.extend(self.rotations(&self.line(fork, ends[1], budget)?));
        let value = |time| {
            let (own, others) = inputs.split_at(own_count);
            let swing =
                self.swing(above, others, time).conjugate() * self.swing(Some(pair), own, time);
            let local = rest.turns[1].conjugate() * swing * rest.turns[0];
            rest.mirrors[1].reflect(local).normalize().into()
        };
        let curve = Curve {
            channel: Channel::Rotation,
            inputs: &inputs,
            value: &value,
            tolerance: TOLERANCE,
        };
        // A bone that the clip leaves alone is left to other layers.
        let at_rest = target.model.bones()[pair.target].rest().rotation;
        if inputs.is_empty() && curve.distance(value(0.0), at_rest.into()) < AT_REST {
            return Ok(None);
        }
        curve.track(pair.target, budget).map(Some)
    }

    /// The pairs that decide where this one is: itself, and on up to one that moves with the source.
    fn carriers(
        &self,
        pair: Option<&Pair>,
        budget: &mut Budget,
    ) -> Result<Vec<Carrier<'a>>, String> {
        let next = |pair: &Pair| match pair.place {
            Place::Source => None,
            Place::Parent => self.above(pair).copied(),
            Place::With(carrier) => Some(self.pairing.pairs[carrier]),
        };
        let mut carriers = Vec::new();
        for pair in std::iter::successors(pair.copied(), next).take(MOST_LEVELS) {
            let line = self.line(None, Some(pair.source), budget)?;
            carriers.push(Carrier {
                rotations: self.rotations(&line),
                line,
                pair,
            });
        }
        Ok(carriers)
    }

    /// Where the model's bone of the first carrier is, in model space.
    fn place(&self, carriers: &[Carrier], time: f64) -> DVec3 {
        let Pairing { source, target, .. } = self.pairing;
        let Some(last) = carriers.last() else {
            return DVec3::ZERO;
        };
        let mut place = target.position(last.pair.target);
        if last.pair.place == Place::Source {
            let moved = self.source_position(&last.line, time) - source.position(last.pair.source);
            place += self.pairing.facing * moved * self.pairing.ratio;
        }
        for link in carriers.windows(2) {
            let offset = target.span(Some(link[1].pair.target), Some(link[0].pair.target));
            place += self.swing(Some(&link[1].pair), &link[1].rotations, time) * offset;
        }
        place
    }

    fn source_position(&self, line: &[usize], time: f64) -> DVec3 {
        let mut frame = Matrix::IDENTITY;
        for &index in line {
            let (bone, tracks) = (
                &self.pairing.source.model.bones()[index],
                self.tracks_of(index),
            );
            let mut pose = bone.rest();
            for track in tracks {
                let span = Span::find(track.times(), time);
                match track.channel() {
                    Channel::Position => pose.position = track.vector(span),
                    Channel::Rotation => pose.rotation = track.rotation(span),
                    Channel::Scale => pose.scale = track.vector(span),
                }
            }
            frame = frame.then(&match tracks {
                [] => bone.rest_local().matrix(),
                _ => Matrix::from_pose(&pose),
            });
        }
        frame.position()
    }

    fn position(&self, pair: &Pair, budget: &mut Budget) -> Result<Option<Track>, String> {
        let target = &self.pairing.target;
        let own = self.carriers(Some(pair), budget)?;
        let above = self.carriers(self.above(pair), budget)?;
        let mut inputs: Vec<&Track> = Vec::new();
        for (place, carrier) in own.iter().chain(&above).enumerate() {
            for track in carrier.line.iter().flat_map(|&bone| self.tracks_of(bone)) {
                let counts = match track.channel() {
                    Channel::Rotation => place > 0 || track.bone() != pair.source,
                    _ => carrier.pair.place == Place::Source,
                };
                budget.spend(inputs.len() / 16)?;
                if counts && !inputs.iter().any(|&known| std::ptr::eq(known, track)) {
                    inputs.push(track);
                }
            }
        }
        let frame = target.bones[pair.target].frames[1];
        let is_still = inputs.is_empty() && pair.place == Place::Source;
        let Some(inverse) = frame.inverse().filter(|_| !is_still) else {
            return Ok(None);
        };
        let value = |time| {
            let mut place = self.place(&own, time);
            if let Some(first) = above.first() {
                let swing = self.swing(Some(&first.pair), &first.rotations, time);
                place = swing.conjugate() * (place - self.place(&above, time))
                    + target.position(first.pair.target);
            }
            inverse.point(place).extend(0.0)
        };
        let curve = Curve {
            channel: Channel::Position,
            inputs: &inputs,
            value: &value,
            tolerance: TOLERANCE * self.pairing.size / frame.column(0).length(),
        };
        curve.track(pair.target, budget).map(Some)
    }
}

/// A pair, with the source's bones down to its own and their rotation tracks.
struct Carrier<'a> {
    pair: Pair,
    line: Vec<usize>,
    rotations: Vec<&'a Track>,
}
