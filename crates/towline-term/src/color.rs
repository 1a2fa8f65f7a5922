//! Colours, and what a terminal can show of them.

use ratatui_core::style::Color;
use towline::glam::Vec3;

/// A colour as red, green and blue, each 0 to 255.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Rgb(pub u8, pub u8, pub u8);

impl Rgb {
    /// The colour written as `0xrrggbb`. The top byte is ignored.
    pub const fn hex(value: u32) -> Self {
        Self((value >> 16) as u8, (value >> 8) as u8, value as u8)
    }

    /// The colour `amount` of the way to `other`, with `amount` held between 0 and 1.
    #[inline]
    #[must_use]
    pub fn mix(self, other: Self, amount: f64) -> Self {
        let amount = (amount.clamp(0.0, 1.0) * 256.0) as u32;
        let mix = |a, b| ((u32::from(a) * (256 - amount) + u32::from(b) * amount) >> 8) as u8;
        Self(
            mix(self.0, other.0),
            mix(self.1, other.1),
            mix(self.2, other.2),
        )
    }

    pub(crate) fn to_vec(self) -> Vec3 {
        Vec3::new(self.0.into(), self.1.into(), self.2.into())
    }

    pub(crate) fn from_vec(color: Vec3) -> Self {
        Self(color.x as u8, color.y as u8, color.z as u8)
    }
}

/// The colours that a terminal can show.
///
/// With 256 or more, shapes are solid and their edges are block glyphs. With fewer, they are drawn
/// with the ramp `.:-=+*#%@` alone.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Colors {
    /// 24-bit colour.
    #[default]
    True,
    /// The xterm palette.
    Ansi256,
    /// The sixteen standard colours.
    Ansi16,
    /// No colour.
    None,
}

impl Colors {
    pub(crate) fn fills_cells(self) -> bool {
        matches!(self, Self::True | Self::Ansi256)
    }

    #[inline]
    pub(crate) fn ink(self, color: Rgb) -> Ink {
        match self {
            Self::True => Ink::new(Ink::TRUE, color),
            Self::Ansi256 => Ink::new(Ink::INDEXED, Rgb(nearest_of_256(color), 0, 0)),
            Self::Ansi16 => Ink::new(Ink::STANDARD, Rgb(nearest_of_16(color), 0, 0)),
            Self::None => Ink::DEFAULT,
        }
    }
}

/// A colour as the terminal gets it, in one word so that cells compare quickly.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Ink(u32);

impl Ink {
    pub(crate) const DEFAULT: Self = Self(0);
    pub(crate) const TRUE: u8 = 1;
    pub(crate) const INDEXED: u8 = 2;
    pub(crate) const STANDARD: u8 = 3;

    fn new(kind: u8, Rgb(r, g, b): Rgb) -> Self {
        Self(u32::from_le_bytes([kind, r, g, b]))
    }

    /// The kind, then the channels or the palette index.
    pub(crate) fn parts(self) -> [u8; 4] {
        self.0.to_le_bytes()
    }

    pub(crate) fn to_ratatui(self) -> Option<Color> {
        match self.parts() {
            [Self::TRUE, r, g, b] => Some(Color::Rgb(r, g, b)),
            [Self::INDEXED | Self::STANDARD, index, ..] => Some(Color::Indexed(index)),
            _ => None,
        }
    }
}

/// The nearer of the palette's 6×6×6 cube and its 24 greys.
fn nearest_of_256(Rgb(r, g, b): Rgb) -> u8 {
    let step = |v: u8| match v {
        0..48 => 0,
        48..115 => 1,
        _ => (v - 35) / 40,
    };
    let level = |v: u8| if step(v) == 0 { 0 } else { 55 + 40 * step(v) };
    let miss = |to: [u8; 3]| -> u32 {
        let channels = [r, g, b].into_iter().zip(to);
        channels.map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum()
    };
    let mean = (u32::from(r) + u32::from(g) + u32::from(b)) / 3;
    let grey = (mean.saturating_sub(3) / 10).min(23) as u8;
    if miss([8 + 10 * grey; 3]) < miss([r, g, b].map(level)) {
        232 + grey
    } else {
        16 + 36 * step(r) + 6 * step(g) + step(b)
    }
}

/// By hue, not distance: themes redefine these sixteen, and black would vanish.
fn nearest_of_16(Rgb(r, g, b): Rgb) -> u8 {
    let (low, high) = (r.min(g).min(b), r.max(g).max(b));
    if high - low <= high / 4 {
        return if high < 128 { 8 } else { 7 };
    }
    let strong = |v: u8| u8::from(v > low.midpoint(high));
    strong(r) + 2 * strong(g) + 4 * strong(b) + if high > 200 { 8 } else { 0 }
}
