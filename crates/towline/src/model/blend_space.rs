//! Clips at points of a line or a plane, and their weights at any other point.

use std::sync::Arc;

use glam::{DVec2, Vec2};

use super::{ModelError, check_number};

/// A triangle that is no higher than this share of its length is a line. Points that were f32 are that far off one.
const SLIVER: f64 = 1e-6;
/// What rounding may put a point inside a circle or a triangle by, as a share of its size.
const ROUNDING: f64 = 1e-10;

/// A place in a blend, such as a speed or a velocity over the ground. One number `x` is `[x, 0]`.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(transparent))]
pub struct BlendPoint(pub DVec2);

macro_rules! points_from {
    ($($value:ident: $kind:ty => $point:expr;)*) => {$(
        impl From<$kind> for BlendPoint {
            fn from($value: $kind) -> Self {
                Self($point)
            }
        }
    )*};
}

points_from! {
    x: f64 => DVec2::new(x, 0.0);
    x: f32 => DVec2::new(x.into(), 0.0);
    pair: [f64; 2] => pair.into();
    pair: [f32; 2] => pair.map(f64::from).into();
    pair: DVec2 => pair;
    pair: Vec2 => pair.as_dvec2();
}

impl BlendPoint {
    pub(crate) fn check(self) -> Result<(), ModelError> {
        check_number("a blend's point", self.0.x).and(check_number("a blend's point", self.0.y))
    }
}

/// One of the clips of [`Play::blend`](crate::Play::blend). A `Clip` is an index here, and a name in the adapters.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct BlendClip<Clip = usize> {
    /// Which clip it is.
    pub clip: Clip,
    /// Where it has all the weight.
    pub at: BlendPoint,
    /// The share of a lap by which it is ahead of the blend, to put the same foot down with the others.
    pub phase: f64,
    /// Whether it keeps step with the others. An idle does not, and runs on its own clock.
    pub sync: bool,
}

impl<Clip> BlendClip<Clip> {
    /// The clip at this point, in step with the others.
    pub fn new(clip: impl Into<Clip>, at: impl Into<BlendPoint>) -> Self {
        Self {
            clip: clip.into(),
            at: at.into(),
            phase: 0.0,
            sync: true,
        }
    }

    /// Puts it this share of a lap ahead.
    #[must_use]
    pub fn phase(self, phase: f64) -> Self {
        Self { phase, ..self }
    }

    /// With `false` it runs on its own clock.
    #[must_use]
    pub fn sync(self, sync: bool) -> Self {
        Self { sync, ..self }
    }

    /// The same, for another clip or another way to name it.
    pub fn with_clip<T>(&self, clip: T) -> BlendClip<T> {
        BlendClip {
            clip,
            at: self.at,
            phase: self.phase,
            sync: self.sync,
        }
    }
}

/// What can be checked before there is a model.
pub(super) fn check_clips(clips: &[BlendClip]) -> Result<(), ModelError> {
    if clips.len() > super::Play::MOST_BLEND_CLIPS {
        return Err(ModelError::BadNumber {
            field: "the number of a blend's clips",
            expected: "at most 32",
            value: clips.len() as f64,
        });
    }
    for (second, clip) in clips.iter().enumerate() {
        clip.at.check()?;
        check_number("a clip's phase", clip.phase)?;
        let is_there = |other: &BlendClip| other.at.0.distance_squared(clip.at.0) == 0.0;
        if let Some(first) = clips[..second].iter().position(is_there) {
            return Err(ModelError::SameBlendPoint(first, second));
        }
    }
    Ok(())
}

/// Up to three places in a blend's list of clips, in order, each with its weight. They add up to 1.
pub(crate) type Weights = [(u8, f64); 3];

/// A blend's clips, with the Delaunay triangles between them.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct BlendSpace {
    pub(crate) clips: Arc<[BlendClip]>,
    triangles: Vec<[u8; 3]>,
    /// The triangles' sides, and the lines between neighbours that make no triangle.
    edges: Vec<[u8; 2]>,
}

impl BlendSpace {
    /// Clips that are not valid get no triangles, and fail `check`.
    pub(crate) fn new(clips: Arc<[BlendClip]>) -> Self {
        let count = check_clips(&clips).map_or(0, |()| clips.len() as u8);
        let mut space = Self {
            clips,
            ..Self::default()
        };
        for a in 0..count {
            for b in a + 1..count {
                for c in b + 1..count {
                    // Four points on one circle allow two pairs of triangles. The first pair is kept.
                    let is_apart = |&other: &[u8; 3]| {
                        space.lies_outside([a, b, c], other) || space.lies_outside(other, [a, b, c])
                    };
                    if space.has_empty_circle([a, b, c]) && space.triangles.iter().all(is_apart) {
                        space.triangles.push([a, b, c]);
                    }
                }
            }
        }
        let has = |a, b| {
            (space.triangles.iter()).any(|corners| corners.contains(&a) && corners.contains(&b))
        };
        for a in 0..count {
            for b in a + 1..count {
                let [from, to] = space.points([a, b]);
                let is_between = |clip: &BlendClip| (from - clip.at.0).dot(to - clip.at.0) < 0.0;
                if has(a, b) || !(has(a, a) && has(b, b) || space.clips.iter().any(is_between)) {
                    space.edges.push([a, b]);
                }
            }
        }
        space
    }

    pub(crate) fn check(&self) -> Result<(), ModelError> {
        check_clips(&self.clips)
    }

    fn points<const N: usize>(&self, places: [u8; N]) -> [DVec2; N] {
        places.map(|place| self.clips[usize::from(place)].at.0)
    }

    /// False for a sliver too.
    fn has_empty_circle(&self, corners: [u8; 3]) -> bool {
        let [a, b, c] = self.points(corners);
        let (b, c) = (b - a, c - a);
        let (area, [bb, cc]) = (b.perp_dot(c), [b, c].map(DVec2::length_squared));
        let longest = bb.max(cc).max(b.distance_squared(c));
        // The centre of the circle, from `a`, doubled.
        let across = (b.perp() * cc - c.perp() * bb) / area;
        let is_inside = |clip: &BlendClip| {
            let point = clip.at.0 - a;
            let slack = ROUNDING * point.length() * across.length();
            point.length_squared() + slack < point.dot(across)
        };
        area.abs() > SLIVER * longest && !self.clips.iter().any(is_inside)
    }

    /// The weights whose mean point is `at`. One is negative for a point beyond the opposite side.
    fn barycentric(&self, corners: [u8; 3], at: DVec2) -> [f64; 3] {
        let [a, b, c] = self.points(corners);
        let area = (b - a).perp_dot(c - a);
        [(b, c), (c, a), (a, b)].map(|(from, to)| (to - from).perp_dot(at - from) / area)
    }

    /// Whether one side of `corners` has all of `other` beyond it.
    fn lies_outside(&self, corners: [u8; 3], other: [u8; 3]) -> bool {
        let weights = self.points(other).map(|at| self.barycentric(corners, at));
        (0..3).any(|side| weights.iter().all(|weights| weights[side] <= ROUNDING))
    }

    pub(crate) fn weights(&self, BlendPoint(at): BlendPoint) -> Weights {
        for &corners in &self.triangles {
            let weights = self.barycentric(corners, at);
            let sum: f64 = weights.iter().sum();
            if sum > 0.0 && weights.iter().all(|&weight| weight >= 0.0) {
                return [0, 1, 2].map(|corner| (corners[corner], weights[corner] / sum));
            }
        }
        let mut nearest = (None, [(0, 1.0), (0, 0.0), (0, 0.0)]);
        for &[a, b] in &self.edges {
            let [from, to] = self.points([a, b]);
            let share = ((at - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
            let point = from * (1.0 - share) + to * share;
            // The difference of the squared distances, which keeps its digits however far `at` is.
            let is_nearer = |best: DVec2| (point - best).dot((point - at) + (best - at)) < 0.0;
            if nearest.0.is_none_or(is_nearer) {
                nearest = (Some(point), [(a, 1.0 - share), (b, share), (b, 0.0)]);
            }
        }
        nearest.1
    }
}
