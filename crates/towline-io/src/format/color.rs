//! The ways in which scenes write a colour.

use crate::json::Json;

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
    let are_shares = channels.iter().all(|&c| c <= 1.0);
    let scale = if are_shares { 255.0 } else { 1.0 };
    channels.iter().try_fold(0, |color, channel| {
        let level = (channel * scale).round();
        (0.0..=255.0)
            .contains(&level)
            .then_some(color << 8 | level as u32)
    })
}

/// Any opaque CSS colour. One that is see-through is left as it was written, for its own system.
fn from_text(text: &str) -> Option<u32> {
    let color = csscolorparser::parse(text.strip_prefix("0x").unwrap_or(text)).ok()?;
    let [red, green, blue, alpha] = color.to_rgba8();
    (alpha == u8::MAX).then(|| u32::from_be_bytes([0, red, green, blue]))
}
