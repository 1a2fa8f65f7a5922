//! The few SVG elements that a plot is made of.

use towline::glam::DVec2;

use crate::output::printable;

pub(super) const FONT_SIZE: f64 = 12.0;

#[derive(Default)]
pub(super) struct Svg(String);

impl Svg {
    pub(super) fn finish(self, size: DVec2) -> String {
        let (width, height) = (size.x.round(), size.y.round());
        format!(
            "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' viewBox='0 0 {width} {height}' \
             font-family='DejaVu Sans, Verdana, sans-serif' font-size='{FONT_SIZE}' stroke-linejoin='round' stroke-linecap='round'>\n\
             <rect width='{width}' height='{height}' fill='#ffffff'/>\n{}</svg>\n",
            self.0
        )
    }

    /// A title is what a browser shows under the pointer.
    fn element(&mut self, tag: &str, place: &str, style: &str, title: Option<&str>) {
        self.0 += &match title.map(escaped) {
            Some(title) => format!("<{tag} {place} {style}><title>{title}</title></{tag}>\n"),
            None => format!("<{tag} {place} {style}/>\n"),
        };
    }

    pub(super) fn circle(&mut self, centre: DVec2, radius: f64, style: &str, title: Option<&str>) {
        let place = format!("cx='{:.1}' cy='{:.1}' r='{radius:.1}'", centre.x, centre.y);
        self.element("circle", &place, style, title);
    }

    pub(super) fn polygon(&mut self, points: &[DVec2], style: &str, title: Option<&str>) {
        self.element("polygon", &listed(points), style, title);
    }

    pub(super) fn line(&mut self, points: &[DVec2], style: &str, title: Option<&str>) {
        self.element("polyline", &(listed(points) + " fill='none'"), style, title);
    }

    pub(super) fn text(&mut self, at: DVec2, text: &str, style: &str) {
        let text = escaped(text);
        self.0 += &format!(
            "<text x='{:.1}' y='{:.1}' {style}>{text}</text>\n",
            at.x, at.y
        );
    }
}

fn listed(points: &[DVec2]) -> String {
    let pair = |point: &DVec2| format!("{:.1},{:.1}", point.x, point.y);
    let mut pairs: Vec<_> = points.iter().map(pair).collect();
    pairs.dedup();
    format!("points='{}'", pairs.join(" "))
}

/// XML has no way to write most control codes, nor U+FFFE and U+FFFF.
fn escaped(text: &str) -> String {
    let text = printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}
