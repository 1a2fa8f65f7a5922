//! How the text looks at home.

use towline::glam::{DVec2, DVec3};

use crate::projection::BATCH;
use crate::raster::Body;
use crate::{Colors, Frame, Layout, Rgb};

/// From the top left of the text to its bottom right. All read on light and dark terminals.
const COLORS: [Rgb; 3] = [
    Rgb::hex(0x1f_b8d8),
    Rgb::hex(0x8f_86ff),
    Rgb::hex(0xf5_68b0),
];

/// Each character's colour.
pub(super) fn gradient(homes: impl Iterator<Item = DVec3> + Clone) -> Vec<Rgb> {
    let slant = DVec2::new(1.0, -1.0);
    let places = homes.map(|home| home.truncate().dot(slant));
    let first = places.clone().fold(f64::INFINITY, f64::min);
    let length = (places.clone().fold(first, f64::max) - first).max(1.0);
    let [start, middle, end] = COLORS;
    let color = |along: f64| start.mix(middle, along).mix(end, along - 1.0);
    let alongs = places.map(|at| 2.0 * (at - first) / length);
    alongs.map(color).collect()
}

pub(super) fn draw(layout: &Layout, colors: Colors) -> Frame {
    let mut canvas = layout.canvas(colors);
    let (projection, mut homes) = (canvas.projection(), [DVec3::NAN; BATCH]);
    let gradient = gradient(layout.placed.iter().map(|placed| layout.home(placed)));
    for (batch, gradient) in layout.placed.chunks(BATCH).zip(gradient.chunks(BATCH)) {
        for (home, placed) in homes.iter_mut().zip(batch) {
            *home = layout.home(placed);
        }
        let hits = projection.hits(&homes);
        for (i, (placed, &color)) in batch.iter().zip(gradient).enumerate() {
            if canvas.is_free(&hits.get(i)) {
                let glyph = placed.symbol.glyph(canvas.frame_mut());
                canvas.character(hits.get(i), glyph, color, Body::NONE);
            }
        }
    }
    canvas.finish().clone()
}
