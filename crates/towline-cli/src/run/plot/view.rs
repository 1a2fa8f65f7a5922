//! Draws one view: its grid, figures, tracks and labels.

use std::collections::HashMap;

use towline::NodeId;
use towline::glam::{DVec2, DVec3, dvec2};
use unicode_width::UnicodeWidthStr;

use super::Track;
use super::figures::{self, Figure, Outline, Role};
use super::svg::{FONT_SIZE, Svg};
use crate::output::rounded;

const ARROW_SPACING: f64 = 170.0;

pub(super) const INK: &str = "fill='#1f2937'";
pub(super) const FAINT: &str = "fill='#6b7280'";
pub(super) const ROCK: &str =
    "fill='#a8a29e' fill-opacity='0.75' stroke='#57534e' stroke-width='1.2'";
pub(super) const RAIL: &str = "stroke='#cbd5e1' stroke-width='7'";
pub(super) const GATE: &str =
    "fill='#22c55e' fill-opacity='0.16' stroke='#15803d' stroke-width='2'";

pub(super) struct Contents<'a> {
    pub(super) tracks: &'a [Track],
    pub(super) figures: Vec<Figure<'a>>,
    pub(super) colors: HashMap<NodeId, String>,
}

pub(super) fn start_style(color: &str) -> String {
    format!("fill='#ffffff' stroke='{color}' stroke-width='1.6'")
}

pub(super) fn text_width(text: &str) -> f64 {
    text.width() as f64 * FONT_SIZE * 0.6
}

/// One rectangle of the picture, and the direction from which it sees the world.
pub(super) struct View {
    pub(super) corner: DVec2,
    pub(super) size: DVec2,
    /// The point of the world in the middle, and the world's axes to the right and to the top.
    pub(super) centre: DVec3,
    pub(super) across: DVec3,
    pub(super) upward: DVec3,
    pub(super) scale: f64,
}

impl View {
    fn place(&self, point: DVec3) -> DVec2 {
        let offset = (point - self.centre) * self.scale;
        self.corner + self.size / 2.0 + dvec2(offset.dot(self.across), -offset.dot(self.upward))
    }

    pub(super) fn draw(&self, svg: &mut Svg, contents: &Contents) {
        let (near, far) = (self.corner, self.corner + self.size);
        let border = [near, dvec2(far.x, near.y), far, dvec2(near.x, far.y)];
        svg.polygon(&border, "fill='#f9fafb' stroke='#9ca3af'", None);
        self.draw_grid(svg);
        let color_of = |figure: &Figure| {
            let color = contents.colors.get(&figure.entity.node());
            color.map_or("#4b5563", String::as_str)
        };
        for figure in &contents.figures {
            let color = color_of(figure);
            let body = format!("fill='{color}' fill-opacity='0.2' stroke='{color}'");
            let style = match figure.role {
                Role::Rail => RAIL,
                Role::Obstacle => ROCK,
                Role::Gate(_) => GATE,
                Role::Body => &body,
            };
            self.draw_outline(svg, figure, style);
        }
        // Cars share their leader's track, so it goes on top.
        let (leaders, others): (Vec<_>, _) = contents.tracks.iter().partition(|t| t.is_leader);
        for track in others.into_iter().chain(leaders) {
            self.draw_track(svg, track, &contents.colors[&track.node]);
        }
        let mut labels = Labels {
            view: self,
            taken: Vec::new(),
        };
        for figure in &contents.figures {
            let at = self.place(figure.centre);
            if let (Role::Gate(index), Outline::Ball(radius)) = (figure.role, &figure.outline) {
                let style = "fill='#15803d' font-size='14' font-weight='bold'";
                let gap = (radius * self.scale).min(60.0) * 0.75 + 4.0;
                labels.add(svg, at, gap, &index.to_string(), style);
            } else if figure.role == Role::Body {
                let radius = if figure.entity.is_leader() { 5.5 } else { 3.5 };
                let style = format!("fill='{}' stroke='#ffffff'", color_of(figure));
                svg.circle(at, radius, &style, Some(figure.entity.name()));
            }
        }
        let is_named = |f: &&Figure| f.role == Role::Body && f.entity.leader().is_none();
        for figure in contents.figures.iter().filter(is_named).take(60) {
            let name: String = figure.entity.name().chars().take(24).collect();
            let style = format!("fill='{}'", color_of(figure));
            labels.add(svg, self.place(figure.centre), 7.0, &name, &style);
        }
    }

    fn draw_grid(&self, svg: &mut Svg) {
        let mut step = 1e-12;
        for factor in [2.0, 2.5, 2.0].into_iter().cycle() {
            if step * self.scale >= 52.0 {
                break;
            }
            step *= factor;
        }
        let (near, far) = (self.corner, self.corner + self.size);
        for (axis, room, is_across) in [
            (self.across, self.size.x, true),
            (self.upward.abs(), self.size.y, false),
        ] {
            let (middle, reach) = (self.centre.dot(axis), room / 2.0 / self.scale);
            let first = ((middle - reach) / step).ceil();
            let values = (0..20).map(|line| (first + f64::from(line)) * step);
            for value in values.take_while(|value| *value < middle + reach) {
                let at = self.place(self.centre + axis * (value - middle));
                let label = if step < 0.001 {
                    format!("{value:.2e}")
                } else {
                    rounded(value)
                };
                let (ends, label_at, anchor) = if is_across {
                    let ends = [dvec2(at.x, near.y), dvec2(at.x, far.y)];
                    (ends, dvec2(at.x, far.y + 16.0), "middle")
                } else {
                    let ends = [dvec2(near.x, at.y), dvec2(far.x, at.y)];
                    (ends, dvec2(near.x - 6.0, at.y + 4.0), "end")
                };
                svg.line(&ends, "stroke='#e5e7eb'", None);
                let style = format!("{FAINT} font-size='11' text-anchor='{anchor}'");
                svg.text(label_at, &label, &style);
            }
            let name_at = if is_across {
                far + dvec2(10.0, 4.0)
            } else {
                dvec2(12.0, near.y + self.size.y / 2.0 + 4.0)
            };
            let name = ["x", "y", "z"][axis.max_position()];
            svg.text(name_at, name, &format!("{INK} font-weight='bold'"));
        }
    }

    fn draw_outline(&self, svg: &mut Svg, figure: &Figure, style: &str) {
        let name = Some(figure.entity.name());
        let placed = |points: &[DVec3]| Vec::from_iter(points.iter().map(|&at| self.place(at)));
        match &figure.outline {
            Outline::Point => {}
            Outline::Line(points) => svg.line(&placed(points), style, name),
            Outline::Corners(corners) => svg.polygon(&figures::hull(placed(corners)), style, name),
            Outline::Ball(radius) => {
                let radius = (radius * self.scale).max(3.0);
                svg.circle(self.place(figure.centre), radius, style, name);
            }
        }
    }

    fn draw_track(&self, svg: &mut Svg, track: &Track, color: &str) {
        let width = match (track.is_leader, track.is_car) {
            (true, _) => 2.4,
            (_, true) => 1.0,
            _ => 1.6,
        };
        let style = format!("stroke='{color}' stroke-width='{width}'");
        let mut to_next_arrow = ARROW_SPACING / 2.0;
        let mut arrows = if track.is_car { 0 } else { 24 };
        for stretch in track.points.chunk_by(|_, (_, jumped)| !jumped) {
            let points: Vec<_> = stretch.iter().map(|&(at, _)| self.place(at)).collect();
            svg.line(&points, &style, Some(&track.name));
            for &[from, to] in points.array_windows() {
                to_next_arrow -= from.distance(to);
                if to_next_arrow < 0.0 && arrows > 0 {
                    let ahead = (to - from).normalize_or_zero() * (2.5 + 1.5 * width);
                    let side = ahead.perp() * 0.8;
                    let head = [to + ahead, to - ahead + side, to - ahead - side];
                    svg.polygon(&head, &format!("fill='{color}'"), None);
                    (to_next_arrow, arrows) = (ARROW_SPACING, arrows - 1);
                }
            }
        }
        if !track.is_car {
            let start = self.place(track.points[0].0);
            svg.circle(start, 3.5, &start_style(color), Some(&track.name));
        }
    }
}

/// Puts each label at the first corner of its mark that is free, or leaves it out.
struct Labels<'a> {
    view: &'a View,
    taken: Vec<(DVec2, DVec2)>,
}

impl Labels<'_> {
    fn add(&mut self, svg: &mut Svg, mark: DVec2, gap: f64, text: &str, style: &str) {
        let size = dvec2(text_width(text) + 2.0, FONT_SIZE + 2.0);
        let (right, left, above, below) = (gap, -gap - size.x, -gap - size.y, gap);
        let corners = [(right, above), (right, below), (left, above), (left, below)];
        let is_free = |&near: &DVec2| {
            let (far, corner, room) = (near + size, self.view.corner, self.view.size);
            let overlaps =
                |(low, high): &(DVec2, DVec2)| near.cmplt(*high).all() && far.cmpgt(*low).all();
            near.cmpge(corner).all()
                && far.cmple(corner + room).all()
                && !self.taken.iter().any(overlaps)
        };
        let places = corners.map(|corner| mark + DVec2::from(corner));
        if let Some(near) = places.into_iter().find(is_free) {
            self.taken.push((near, near + size));
            let halo = "stroke='#f9fafb' stroke-width='3' paint-order='stroke'";
            let baseline = near + dvec2(0.0, FONT_SIZE);
            svg.text(baseline, text, &format!("{style} {halo}"));
        }
    }
}
