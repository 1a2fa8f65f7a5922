//! The ways in which scenes write a colour.

use crate::json::Json;

#[rustfmt::skip]
const NAMED: [(&str, u32); 20] = [
    ("black", 0x000000), ("silver", 0xc0c0c0), ("gray", 0x808080), ("grey", 0x808080),
    ("white", 0xffffff), ("maroon", 0x800000), ("red", 0xff0000), ("purple", 0x800080),
    ("magenta", 0xff00ff), ("green", 0x008000), ("lime", 0x00ff00), ("olive", 0x808000),
    ("yellow", 0xffff00), ("navy", 0x000080), ("blue", 0x0000ff), ("teal", 0x008080),
    ("cyan", 0x00ffff), ("orange", 0xffa500), ("brown", 0xa52a2a), ("gold", 0xffd700),
];

/// The colour as `0xRRGGBB`.
pub(super) fn parse(json: Json) -> Option<u32> {
    if let Some(number) = json.number() {
        let fits = number.fract() == 0.0 && (0.0..=f64::from(0xff_ffff)).contains(&number);
        fits.then_some(number as u32)
    } else if json.is_list() {
        from_channels(json.read().ok()?)
    } else {
        from_text(json.string().ok()?.trim())
    }
}

/// Channels run from 0 to 1, or to 255 if any is above 1.
fn from_channels(channels: [f64; 3]) -> Option<u32> {
    let scale = if channels.iter().all(|&c| c <= 1.0) {
        255.0
    } else {
        1.0
    };
    channels.iter().try_fold(0, |color, channel| {
        let level = (channel * scale).round();
        (0.0..=255.0)
            .contains(&level)
            .then_some(color << 8 | level as u32)
    })
}

fn from_text(text: &str) -> Option<u32> {
    if let Some((_, color)) = NAMED
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(text))
    {
        return Some(*color);
    }
    let digits = text
        .strip_prefix('#')
        .or(text.strip_prefix("0x"))
        .unwrap_or(text);
    let mut values = digits.chars().map(|digit| digit.to_digit(16));
    match digits.len() {
        3 => values.try_fold(0, |color, value| Some((color << 8) | (value? * 0x11))),
        6 => values.try_fold(0, |color, value| Some(color << 4 | value?)),
        _ => None,
    }
}
