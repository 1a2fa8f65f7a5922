//! A fixed track, measured by arc length.

mod clusters;
mod nearest;
mod piece;
mod spline;

use std::fmt;
use std::sync::{Arc, OnceLock};

use glam::DVec3;

use super::boxes::BoxTree;
use crate::Error;
use crate::error::require;
use crate::math::{atan2, sin_cos};
use piece::Piece;
use spline::Cubic;

/// The largest coordinate. Beyond it, squares of lengths would overflow.
const FARTHEST: f64 = 1e100;

/// How a [`Rail`] joins its points.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum RailCurve {
    /// A centripetal Catmull–Rom spline: through the points, with no loops or cusps between them.
    #[default]
    Smooth,
    /// Straight lines, with corners.
    Straight,
}

/// A fixed track through some points. A place on it is a true distance from its start.
///
/// It needs no scene, and is cheap to clone. A distance beyond an end is that end, and on a closed
/// rail goes round. Each query costs the logarithm of the points.
///
/// ```
/// use towline::{Rail, RailCurve};
///
/// let rail = Rail::new([[0.0, 0.0, 0.0], [10.0, 0.0, 0.0], [10.0, 0.0, 10.0]], RailCurve::Straight)?;
/// assert_eq!(rail.length(), 20.0);
/// assert_eq!(rail.point(15.0), [10.0, 0.0, 5.0].into());
/// assert!((rail.nearest([4.0, 0.0, -3.0]) - 4.0).abs() < 1e-12);
/// # Ok::<(), towline::Error>(())
/// ```
#[derive(Clone)]
pub struct Rail(Arc<Track>);

struct Track {
    plan: Plan,
    cubics: Vec<Cubic>,
    pieces: Vec<Piece>,
    /// Whether the pieces give only a first guess at a place.
    is_rough: bool,
    /// The distance at which each piece begins.
    starts: Vec<f64>,
    length: f64,
    /// The roll for each unit of distance that closes the seam.
    twist: f64,
    index: OnceLock<BoxTree>,
    /// The same rail at z = 0, unless it lies along Z.
    flat: OnceLock<Option<Rail>>,
    is_flat: bool,
}

/// What a rail is made from.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Plan {
    pub(crate) points: Vec<DVec3>,
    pub(crate) curve: RailCurve,
    pub(crate) closed: bool,
}

impl Rail {
    /// The most points of one rail.
    pub const MOST_POINTS: usize = 100_000;

    /// A rail with two ends. Points count as one if they are 500 times closer together than to their
    /// neighbours.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] for fewer than two different points, more than [`MOST_POINTS`](Self::MOST_POINTS),
    /// or a coordinate beyond 1e100.
    pub fn new(
        points: impl IntoIterator<Item = impl Into<DVec3>>,
        curve: RailCurve,
    ) -> Result<Self, Error> {
        Self::build(Plan::new(points, curve, false))
    }

    /// A rail that goes on from its last point to its first.
    ///
    /// # Errors
    ///
    /// As [`new`](Self::new).
    pub fn closed(
        points: impl IntoIterator<Item = impl Into<DVec3>>,
        curve: RailCurve,
    ) -> Result<Self, Error> {
        Self::build(Plan::new(points, curve, true))
    }

    #[cfg(feature = "serde")]
    pub(crate) fn plan(&self) -> &Plan {
        &self.0.plan
    }

    pub(crate) fn build(plan: Plan) -> Result<Self, Error> {
        let points = plan.distinct_points()?;
        let is_smooth = plan.curve == RailCurve::Smooth;
        let cubics = match is_smooth {
            true => spline::smooth(&points, plan.closed),
            false => {
                let next = points[1..]
                    .iter()
                    .chain(points.first().filter(|_| plan.closed));
                points
                    .iter()
                    .zip(next)
                    .map(|(&from, &to)| Cubic::line(from, to))
                    .collect()
            }
        };
        let (mut pieces, is_rough) = match is_smooth {
            true => piece::cut(&cubics),
            false => (cubics.iter().enumerate().map(Piece::line).collect(), false),
        };
        let mut length = 0.0;
        let advance = |piece: &Piece| {
            let start = length;
            length += piece.length;
            start
        };
        let starts = pieces.iter().map(advance).collect();
        let back = piece::carry_normal(&mut pieces, &cubics);
        let (first, heading) = (
            pieces[0].normal_at(&cubics[0], 0.0),
            cubics[0].velocity(0.0).normalize(),
        );
        let seam = atan2(back.cross(first).dot(heading), back.dot(first));
        let twist = if plan.closed { seam / length } else { 0.0 };
        Ok(Self(Arc::new(Track {
            is_flat: plan.points.iter().all(|point| point.z == 0.0),
            flat: OnceLock::new(),
            plan,
            cubics,
            pieces,
            is_rough,
            starts,
            length,
            twist,
            index: OnceLock::new(),
        })))
    }

    /// The rail as it is seen along Z, unless that is a point.
    pub(crate) fn flat(&self) -> Option<&Self> {
        if self.0.is_flat {
            return Some(self);
        }
        let points = self.points().iter().map(|point| point.with_z(0.0));
        let build = || Self::build(Plan::new(points, self.curve(), self.is_closed())).ok();
        self.0.flat.get_or_init(build).as_ref()
    }

    /// The points as they were given.
    pub fn points(&self) -> &[DVec3] {
        &self.0.plan.points
    }

    /// How it joins them.
    pub fn curve(&self) -> RailCurve {
        self.0.plan.curve
    }

    /// Whether it is a loop.
    #[inline]
    pub fn is_closed(&self) -> bool {
        self.0.plan.closed
    }

    /// From end to end, or once round.
    #[inline]
    pub fn length(&self) -> f64 {
        self.0.length
    }

    /// The point at a distance along it.
    #[inline]
    pub fn point(&self, distance: f64) -> DVec3 {
        let (_, cubic, t) = self.locate(self.within(distance));
        cubic.point(t)
    }

    /// The point, and the unit direction toward greater distance. A corner has that of the stretch after it.
    #[inline]
    pub fn point_and_direction(&self, distance: f64) -> (DVec3, DVec3) {
        let (_, cubic, t) = self.locate(self.within(distance));
        (cubic.point(t), cubic.velocity(t).normalize())
    }

    /// `point_and_direction`, on a track that goes straight on beyond its ends.
    #[inline(always)]
    pub(crate) fn extended(&self, distance: f64) -> (DVec3, DVec3) {
        let (point, direction) = self.point_and_direction(distance);
        match self.is_closed() || (0.0..=self.length()).contains(&distance) {
            true => (point, direction),
            false => (
                point + direction * (distance - self.within(distance)),
                direction,
            ),
        }
    }

    /// The top of a body that starts with its top toward `up` and rolls as little as it can. On a
    /// closed rail it also rolls evenly by what it takes to end as it began.
    pub fn top(&self, distance: f64, up: impl Into<DVec3>) -> DVec3 {
        let frame = |distance| {
            let (piece, cubic, t) = self.locate(distance);
            let normal = piece.normal_at(cubic, t);
            (normal, cubic.velocity(t).normalize().cross(normal))
        };
        let (distance, up) = (self.within(distance), up.into());
        let ((first, first_side), (normal, side)) = (frame(0.0), frame(distance));
        let upright = glam::dvec2(up.dot(first), up.dot(first_side));
        let upright = if upright.length() > 1e-9 * up.length() {
            upright.normalize()
        } else {
            glam::DVec2::X
        };
        let (sin, cos) = sin_cos(self.0.twist * distance);
        let rolled = glam::dvec2(cos, sin).rotate(upright);
        normal * rolled.x + side * rolled.y
    }

    /// Points along it from start to end, for drawing: at most `most`, and at least two.
    pub fn outline(&self, most: usize) -> Vec<DVec3> {
        let track = &*self.0;
        if self.curve() == RailCurve::Straight && track.starts.len() < most {
            return track
                .starts
                .iter()
                .chain([&track.length])
                .map(|&distance| self.point(distance))
                .collect();
        }
        let gaps = (most.max(2) - 1).min(8 * track.pieces.len());
        (0..=gaps)
            .map(|gap| self.point(track.length * (gap as f64 / gaps as f64)))
            .collect()
    }

    /// The same place, as a distance from 0 to the length.
    #[inline(always)]
    pub(crate) fn within(&self, distance: f64) -> f64 {
        let length = self.length();
        match distance {
            _ if (0.0..=length).contains(&distance) => distance,
            _ if self.is_closed() && distance.is_finite() => distance.rem_euclid(length),
            _ if distance > 0.0 => length,
            _ => 0.0,
        }
    }

    #[inline(always)]
    fn locate(&self, distance: f64) -> (&Piece, &Cubic, f64) {
        let track = &*self.0;
        let index = track.starts[1..].partition_point(|&start| start <= distance);
        let piece = &track.pieces[index];
        let share = ((distance - track.starts[index]) / piece.length).min(1.0);
        let cubic = &track.cubics[piece.cubic as usize];
        let t = match track.is_rough {
            true => piece.searched_t_at(cubic, share),
            false => piece.t_at(share),
        };
        (piece, cubic, t)
    }
}

impl Plan {
    fn new(
        points: impl IntoIterator<Item = impl Into<DVec3>>,
        curve: RailCurve,
        closed: bool,
    ) -> Self {
        let points = points
            .into_iter()
            .take(Rail::MOST_POINTS + 1)
            .map(Into::into)
            .collect();
        Self {
            points,
            curve,
            closed,
        }
    }

    fn distinct_points(&self) -> Result<Vec<DVec3>, Error> {
        let count = self.points.len();
        require(
            count <= Rail::MOST_POINTS,
            "the number of points",
            "at most 100000",
            count as f64,
        )?;
        for number in self.points.iter().flat_map(DVec3::to_array) {
            require(
                number.abs() <= FARTHEST,
                "a coordinate of points",
                "at most 1e100 in size",
                number,
            )?;
        }
        // A step that is only rounding would give a heading that is noise.
        let size = self
            .points
            .iter()
            .fold(0.0, |size, point| point.abs().max_element().max(size));
        let are_alike = |a: DVec3, b: DVec3| a.distance(b) <= (1e-13 * size).max(1.0 / FARTHEST);
        let mut points = self.points.clone();
        points.dedup_by(|a, b| are_alike(*a, *b));
        while self.closed && points.len() > 1 && are_alike(points[0], points[points.len() - 1]) {
            points.pop();
        }
        require(
            points.len() >= 2,
            "the number of different points",
            "at least 2",
            points.len() as f64,
        )?;
        clusters::merge(&mut points, self.closed);
        Ok(points)
    }
}

impl PartialEq for Rail {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.plan == other.0.plan
    }
}

impl fmt::Debug for Rail {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Rail").field(&self.0.plan).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Rng;

    #[test]
    fn a_jagged_rail_takes_little_memory_and_its_speed_is_still_true() {
        let mut rng = Rng::new(1);
        let points = (0..500).map(|_| [(); 3].map(|()| rng.next_f64()));
        let rail = Rail::new(points, RailCurve::Smooth).unwrap();
        let bytes = size_of_val(&rail.0.pieces[..]) / 500;
        assert!(bytes < 1500, "{bytes} for each point");
        for _ in 0..2000 {
            let distance = rng.next_f64() * (rail.length() - 1.0);
            let speed = rail.point(distance).distance(rail.point(distance + 1e-6)) / 1e-6;
            assert!((speed - 1.0).abs() < 1e-6, "{speed} at {distance}");
        }
    }
}
