//! Lays out the two views. They share a scale and a horizontal axis, as in a technical drawing.

use towline::glam::{DVec2, DVec3, dvec2};
use towline_io::Stage;

use super::Plot;
use super::figures::{self, Figure, Role};
use super::svg::Svg;
use super::view::{Contents, FAINT, GATE, INK, RAIL, ROCK, View, start_style, text_width};
use crate::output::rounded;

const WIDTH: f64 = 1000.0;
const LEFT: f64 = 76.0;
const PADDING: f64 = 36.0;
const HEIGHTS: std::ops::RangeInclusive<f64> = 130.0..=640.0;

const PALETTE: [&str; 8] = [
    "#2563eb", "#ea580c", "#9333ea", "#0891b2", "#db2777", "#a16207", "#4f46e5", "#dc2626",
];

pub(crate) fn to_svg(plot: &Plot, stage: &Stage) -> String {
    let (figures, left_out) = figures::gather(stage);
    let colors = plot.tracks.iter().zip(PALETTE.iter().cycle());
    let colors =
        colors.map(|(track, spare)| (track.node, track.color.map_or(spare.to_string(), legible)));
    let still = figures.iter().filter_map(|figure| {
        let color = figure.entity.renderable()?.color()?;
        Some((figure.entity.node(), legible(color)))
    });
    let colors = still.chain(colors).collect();
    let contents = Contents {
        tracks: &plot.tracks,
        figures,
        colors,
    };

    let tracked = plot.tracks.iter().flat_map(|track| &track.points);
    let extremes = contents.figures.iter().flat_map(Figure::extremes);
    let points = tracked.map(|&(point, _)| point).chain(extremes);
    let bounds = points
        .map(|point| (point, point))
        .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    let (low, high) = bounds.unwrap_or_default();
    let extent = |axis: DVec3| (high - low).dot(axis).abs();

    let up = stage.scene().axes().up();
    let level = DVec3::AXES.into_iter().filter(|axis| axis.dot(up) == 0.0);
    let longest = level.reduce(|a, b| if extent(b) > extent(a) { b } else { a });
    let across = longest.unwrap_or(DVec3::X);
    let away = up.cross(across);
    let fit = |room: f64, axis| (room - 2.0 * PADDING) / extent(axis);
    let scale = fit(WIDTH, across)
        .min(fit(*HEIGHTS.end(), away))
        .min(fit(*HEIGHTS.end(), up));
    let scale = if scale < 1e12 { scale } else { 50.0 };

    let mut svg = Svg::default();
    let ticks = format!("ticks {} to {}", plot.first_tick.unwrap_or(0), stage.tick());
    let title = format!("{}: {ticks} ({} s)", stage.name(), rounded(stage.time()));
    let heading = |size: u8| format!("{INK} font-size='{size}' font-weight='bold'");
    svg.text(dvec2(LEFT, 32.0), &title, &heading(18));
    draw_legend(&mut svg, &contents, 58.0);
    let mut top = 98.0;
    for (title, upward) in [("From above", away), ("From the side", up)] {
        let wanted = extent(upward) * scale + 2.0 * PADDING;
        let height = wanted.clamp(*HEIGHTS.start(), *HEIGHTS.end()).round();
        let view = View {
            corner: dvec2(LEFT, top),
            size: dvec2(WIDTH, height),
            centre: (low + high) / 2.0,
            across,
            upward,
            scale,
        };
        svg.text(dvec2(LEFT, top - 8.0), title, &heading(14));
        view.draw(&mut svg, &contents);
        top += height + 60.0;
    }
    let untracked = plot.untracked;
    if untracked + left_out > 0 {
        let note = format!("Not drawn: {untracked} more tracks and {left_out} more entities");
        svg.text(dvec2(LEFT, top - 22.0), &note, FAINT);
    }
    svg.finish(dvec2(LEFT + WIDTH + 28.0, top - 12.0))
}

/// A colour chosen for a dark screen, dimmed until it shows on white.
fn legible(color: [u8; 3]) -> String {
    let color = DVec3::from(color.map(f64::from));
    let brightness = color.dot(DVec3::new(0.3, 0.59, 0.11));
    let dimmed = color * (135.0 / brightness).min(1.0);
    let [red, green, blue] = dimmed.to_array().map(|level| level as u8);
    format!("#{red:02x}{green:02x}{blue:02x}")
}

fn draw_legend(svg: &mut Svg, contents: &Contents, y: f64) {
    let mut x = LEFT + 8.0;
    let mut entry = |svg: &mut Svg, label: &str| {
        let at = dvec2(x, y - 4.0);
        svg.text(dvec2(x + 14.0, y), label, FAINT);
        x += text_width(label) + 40.0;
        at
    };
    if let Some(track) = contents.tracks.first() {
        let color = &contents.colors[&track.node];
        let at = entry(svg, "track");
        let style = format!("stroke='{color}' stroke-width='2.4'");
        svg.line(&[at - DVec2::X * 8.0, at + DVec2::X * 8.0], &style, None);
        let at = entry(svg, "start");
        svg.circle(at, 3.5, &start_style(color), None);
        let at = entry(svg, "end");
        svg.circle(at, 4.0, &format!("fill='{color}'"), None);
    }
    let roles = || contents.figures.iter().map(|figure| figure.role);
    if roles().any(|role| matches!(role, Role::Gate(_))) {
        let at = entry(svg, "gate, with its index");
        svg.circle(at, 7.0, GATE, None);
    }
    if roles().any(|role| role == Role::Obstacle) {
        let at = entry(svg, "obstacle");
        svg.circle(at, 7.0, ROCK, None);
    }
    if roles().any(|role| role == Role::Rail) {
        let at = entry(svg, "rail");
        svg.line(&[at - DVec2::X * 6.0, at + DVec2::X * 6.0], RAIL, None);
    }
}
