use glam::DVec3;

use super::bezier::{Bezier, Speed, with_speed};

/// Lines and Bézier curves through fixed points, walked by arc length. It needs no scene.
///
/// ```
/// # use towline::{Route, glam::DVec3};
/// let mut route = Route::new([0.0, 0.0, 0.0]);
/// route.line_to([1.0, 0.0, 0.0]).line_to([1.0, 3.0, 0.0]);
/// assert_eq!(route.length(), 4.0);
/// assert_eq!(route.point_at(0.625), DVec3::new(1.0, 1.5, 0.0));
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Route {
    /// The start, then each leg's control points and end.
    points: Vec<DVec3>,
    /// Where the leg that is being added starts in `points`.
    open_leg: usize,
    spans: Vec<Span>,
}

/// A line, or a short part of a curve. None has zero length.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Span {
    /// The length of the route up to its end.
    end: f64,
    /// The indices of the first and the last point of the span's leg.
    leg: (usize, usize),
    /// The span's range of the leg's parameter.
    from: f64,
    to: f64,
}

impl Default for Route {
    fn default() -> Self {
        Self::new(DVec3::ZERO)
    }
}

impl Route {
    /// A route of no length.
    pub fn new(start: impl Into<DVec3>) -> Self {
        Self {
            points: vec![start.into()],
            open_leg: 0,
            spans: Vec::new(),
        }
    }

    /// Adds a straight leg.
    pub fn line_to(&mut self, end: impl Into<DVec3>) -> &mut Self {
        self.push(end.into(), true);
        self
    }

    /// Adds a Bézier curve with any number of control points.
    pub fn curve_to(
        &mut self,
        controls: impl IntoIterator<Item = impl Into<DVec3>>,
        end: impl Into<DVec3>,
    ) -> &mut Self {
        self.points.extend(controls.into_iter().map(Into::into));
        self.line_to(end)
    }

    /// The arc length. Its cost follows the number of curves, which it measures finely.
    pub fn length(&self) -> f64 {
        const PARTS: u32 = 16;
        let length = |span: &Span| {
            let (leg, width) = (self.leg(span), (span.to - span.from) / f64::from(PARTS));
            let edge = |part| span.from + width * f64::from(part);
            match leg.0 {
                [from, to] => from.distance(*to),
                _ => with_speed!(leg, |speed| (0..PARTS)
                    .map(|part| speed.length(edge(part), edge(part + 1)))
                    .sum()),
            }
        };
        self.spans
            .iter()
            .map(length)
            .fold(0.0, |sum, length| sum + length)
    }

    /// The point a `fraction` of the way along. Outside `0..=1` the route goes on straight from its ends.
    pub fn point_at(&self, fraction: f64) -> DVec3 {
        self.sample(fraction).0
    }

    #[inline]
    pub(crate) fn restart(&mut self, start: DVec3) {
        self.points.clear();
        self.points.push(start);
        self.open_leg = 0;
        self.spans.clear();
    }

    /// Adds a control point, or the end of a leg.
    #[inline]
    pub(crate) fn push(&mut self, point: DVec3, ends_leg: bool) {
        self.points.push(point);
        if !ends_leg {
            return;
        }
        let leg = (self.open_leg, self.points.len() - 1);
        self.open_leg = leg.1;
        let curve = Bezier(&self.points[leg.0..]);
        let mut end = self.spans.last().map_or(0.0, |span| span.end);
        let parts = (8 * (leg.1 - leg.0 - 1)).clamp(1, 64) as u32;
        let width = 1.0 / f64::from(parts);
        let edge = |part: u32| f64::from(part) * width;
        for first in (0..parts).step_by(8) {
            // Eight at a time, in a loop that can be vectorised.
            let mut lengths = [0.0; 8];
            with_speed!(
                curve,
                |speed| for (part, length) in (first..).zip(&mut lengths) {
                    *length = speed.length(edge(part), edge(part + 1));
                }
            );
            for (part, length) in (first..parts).zip(lengths) {
                let (start, from, to) = (end, edge(part), edge(part + 1));
                end += length;
                if end > start {
                    self.spans.push(Span { end, leg, from, to });
                }
            }
        }
    }

    #[inline]
    fn leg(&self, span: &Span) -> Bezier<'_> {
        Bezier(&self.points[span.leg.0..=span.leg.1])
    }

    /// The point a `fraction` of the way along, and a vector in the direction of travel there.
    #[inline]
    pub(crate) fn sample(&self, fraction: f64) -> (DVec3, DVec3) {
        let (start, end) = (self.points[0], self.points[self.open_leg]);
        let Some(last) = self.spans.last() else {
            return (end, DVec3::ZERO);
        };
        let along = fraction * last.end;
        // A control point may lie on the end, so the direction there is to the nearest point that does not.
        let leaving = |from: DVec3, point: &DVec3| (*point - from).try_normalize();
        if along <= 0.0 {
            let direction = self
                .points
                .iter()
                .find_map(|point| leaving(start, point))
                .unwrap_or_default();
            return (start + direction * along, direction);
        }
        if along >= last.end || along.is_nan() {
            let direction = -self
                .points
                .iter()
                .rev()
                .find_map(|point| leaving(end, point))
                .unwrap_or_default();
            return (end + direction * (along - last.end), direction);
        }
        let index = self.spans.partition_point(|span| span.end <= along);
        let span = &self.spans[index];
        let before = index
            .checked_sub(1)
            .map_or(0.0, |index| self.spans[index].end);
        let leg = self.leg(span);
        let t = with_speed!(leg, |speed| speed.parameter(
            span.from,
            span.to,
            along - before,
            span.end - before
        ));
        (leg.point(t), leg.velocity(t))
    }
}
