//! From a surface and a light to a colour, and from a cell's eight samples to a glyph.

use towline::glam::{DVec3, Vec3, Vec3A, Vec4, vec3};

use crate::Rgb;
use crate::mesh::Finish;
use crate::raster::Sample;

/// Dark to bright.
const RAMP: &[u8; 9] = b".:-=+*#%@";

/// What a face turned from the light still gets: dim and cool, like sky light.
const SHADOW: Vec3 = vec3(0.27, 0.28, 0.42);

/// The colour and brightness of a point, with everything in the camera's frame.
///
/// `lean` is how far the point is from its shape's centre toward the light, within about ±0.5. It
/// grades a flat face from bright to dim, as a lamp nearby would.
pub(crate) fn tone(
    color: Rgb,
    finish: Finish,
    at: DVec3,
    normal: DVec3,
    light: DVec3,
    lean: f64,
) -> Vec4 {
    let color = color.to_vec();
    let (color, gloss, glow) = match finish {
        Finish::Paint => (color, 70.0, 0.0),
        Finish::Trim => (color.lerp(vec3(90.0, 98.0, 124.0), 0.8), 40.0, 0.0),
        Finish::Stone => (color, 0.0, 0.0),
        Finish::Glass => (vec3(70.0, 200.0, 255.0), 140.0, 0.5),
        Finish::Flame => (vec3(170.0, 235.0, 255.0), 0.0, 1.0),
        Finish::Neon => (color, 90.0, 0.45),
    };
    // The light wraps a little past the terminator, or half of every shape would be one flat tone.
    let facing = ((normal.dot(light) as f32 + 0.2) / 1.2).max(0.0);
    let lit = glow + (1.0 - glow) * facing;
    let halfway = (light - at.normalize_or_zero()).normalize_or_zero();
    let shine = (0..4).fold(normal.dot(halfway).max(0.0) as f32, |x, _| x * x);
    let color =
        color * SHADOW.lerp(Vec3::splat(1.15), lit * lit.sqrt()) * (1.0 + 0.5 * lean as f32)
            + gloss * shine;
    color.min(Vec3::splat(255.0)).extend(2.0 + 253.0 * lit)
}

/// What a cell shows. Colours that are `None` are the terminal's own.
pub(crate) struct Look {
    pub(crate) glyph: char,
    pub(crate) fg: Rgb,
    pub(crate) bg: Option<Rgb>,
}

/// Block glyphs, and the samples each covers: bit `2 × row + column`.
const BLOCKS: [(char, u8); 17] = [
    ('▄', 0xf0),
    ('▌', 0x55),
    ('▂', 0xc0),
    ('▆', 0xfc),
    ('▘', 0x05),
    ('▝', 0x0a),
    ('▖', 0x50),
    ('▗', 0xa0),
    ('▞', 0x5a),
    // With two colours to choose, the rest repeat those above.
    ('▟', 0xfa),
    ('▙', 0xf5),
    ('▜', 0xaf),
    ('▛', 0x5f),
    // Last, since later ones win ties: a quadrant would make teeth of a level edge.
    ('▀', 0x0f),
    ('▐', 0xaa),
    ('█', 0xff),
    (' ', 0x00),
];
const TWO_COLOR_BLOCKS: usize = 9;

/// The bit of each sample in a Braille pattern.
const BRAILLE: [u32; 8] = [0x01, 0x08, 0x02, 0x10, 0x04, 0x20, 0x40, 0x80];

/// Squared colour error that a block glyph must save to be worth more than the ramp.
const EDGE_CONTRAST: f32 = 400.0;

fn mask(samples: &[Sample; 8], test: impl Fn(&Sample) -> bool) -> u8 {
    (0..8).fold(0, |mask, i| mask | u8::from(test(&samples[i])) << i)
}

fn chosen<T>(items: &[T; 8], mask: u8) -> impl Iterator<Item = &T> {
    (0..8)
        .filter(move |i| mask >> i & 1 == 1)
        .map(|i| &items[i])
}

fn mean(samples: &[Sample; 8], mask: u8) -> Rgb {
    let sum = sum(&samples.each_ref().map(|s| s.color.to_vec().into()), mask);
    Rgb::from_vec((sum / mask.count_ones() as f32).into())
}

/// The colours are whole numbers, so no order of adding them rounds.
#[inline(always)]
fn sum(colors: &[Vec3A; 8], mask: u8) -> Vec3A {
    (0..8).fold(Vec3A::ZERO, |sum, i| {
        if mask >> i & 1 == 1 {
            sum + colors[i]
        } else {
            sum
        }
    })
}

fn ramp(samples: &[Sample; 8]) -> char {
    let light: usize = samples.iter().map(|s| usize::from(s.light)).sum();
    RAMP[light * RAMP.len() / (8 * 256)].into()
}

/// The colour behind a character that stands in this cell, if a shape fills most of it.
pub(crate) fn ground(samples: &[Sample; 8]) -> Option<Rgb> {
    let solid = mask(samples, Sample::is_solid);
    (solid.count_ones() > 4).then(|| mean(samples, solid))
}

/// A character's colour, paled or darkened as far as it needs to stand out from `ground`.
pub(crate) fn legible(color: Rgb, ground: Rgb) -> Rgb {
    const CONTRAST: f32 = 110.0;
    let luma = |color: Rgb| color.to_vec().dot(vec3(0.3, 0.59, 0.11));
    let (own, behind) = (luma(color), luma(ground));
    if (own - behind).abs() >= CONTRAST {
        color
    } else if behind < 170.0 {
        let amount = (behind + CONTRAST - own) / (256.0 - own);
        color.mix(Rgb::hex(0xff_ffff), amount.into())
    } else {
        color.mix(Rgb::hex(0), (1.0 - (behind - CONTRAST) / own).into())
    }
}

/// The glyph and colours nearest to a cell's samples, or `None` if it shows nothing.
pub(crate) fn look(samples: &[Sample; 8], filled: bool, backdrop: Option<Rgb>) -> Option<Look> {
    let solid = mask(samples, Sample::is_solid);
    let dots = mask(samples, Sample::is_dot);
    // On a shape's edge a line gives way, or it would bite a whole cell out of the outline.
    if dots != 0 && (solid.count_ones() < 2 || solid | dots == 0xff) {
        let is_on_shape = filled && solid != 0 && solid | dots == 0xff;
        return Some(Look {
            glyph: char::from_u32(0x2800 + chosen(&BRAILLE, dots).sum::<u32>())?,
            fg: mean(samples, dots),
            bg: is_on_shape.then(|| mean(samples, solid)).or(backdrop),
        });
    }
    if solid == 0 {
        return None;
    }
    if filled && (solid == 0xff || backdrop.is_some()) {
        return Some(two_colors(samples, solid, backdrop.unwrap_or_default()));
    }
    let misses = |(_, block): &&(char, u8)| (block ^ solid).count_ones();
    let glyph = match filled {
        true => BLOCKS.iter().rev().min_by_key(misses)?.0,
        false => ramp(samples),
    };
    let fg = mean(samples, solid);
    (glyph != ' ').then_some(Look {
        glyph,
        fg,
        bg: None,
    })
}

/// The least-squares split of a cell into a block glyph and its background.
fn two_colors(samples: &[Sample; 8], solid: u8, backdrop: Rgb) -> Look {
    let colors: [Vec3A; 8] = std::array::from_fn(|i| match samples[i].is_solid() {
        true => samples[i].color.to_vec().into(),
        false => backdrop.to_vec().into(),
    });
    let total = sum(&colors, 0xff);
    let average = total / 8.0;
    let spread: f32 = colors.iter().map(|c| c.distance_squared(average)).sum();
    let bg = Rgb::from_vec(average.into());
    if spread < EDGE_CONTRAST {
        return Look {
            glyph: if solid == 0xff { ramp(samples) } else { ' ' },
            fg: bg.mix(Rgb::hex(0xff_ffff), 0.1),
            bg: Some(bg),
        };
    }
    let mut best = (0.0, ' ', average, average);
    for &(glyph, block) in &BLOCKS[..TWO_COLOR_BLOCKS] {
        let count = block.count_ones() as f32;
        let inside = sum(&colors, block);
        let (fg, bg) = (inside / count, (total - inside) / (8.0 - count));
        let saved = fg.distance_squared(bg) * count * (8.0 - count);
        if saved > best.0 {
            best = (saved, glyph, fg, bg);
        }
    }
    Look {
        glyph: best.1,
        fg: Rgb::from_vec(best.2.into()),
        bg: Some(Rgb::from_vec(best.3.into())),
    }
}
