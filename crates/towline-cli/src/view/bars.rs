//! The line of status above the picture, and the line of keys below it.

use towline_term::{Frame, Rgb};

const BAR: Rgb = Rgb::hex(0x16_1b33);
const ACCENT: Rgb = Rgb::hex(0xff_b347);
const BRIGHT: Rgb = Rgb::hex(0xdc_e2f4);
const DIM: Rgb = Rgb::hex(0x86_90b8);

/// The most needed first, since a narrow terminal drops the last.
const KEYS: [(&str, &str); 12] = [
    ("q", "quit"),
    ("space", "pause"),
    (".", "step"),
    ("[ ]", "speed"),
    ("←↑↓→", "orbit"),
    ("+ -", "zoom"),
    ("c", "camera"),
    ("l", "links"),
    ("t", "trails"),
    ("n", "names"),
    ("r", "restart"),
    ("e", "eye"),
];

/// Smaller than this, the picture gets every row.
const FEWEST_ROWS: u16 = 6;

/// `status` is shown left to right after `title`, and `news` after that.
pub(super) fn draw(frame: &mut Frame, title: &str, status: &[String], news: &str) {
    let (width, height) = frame.size();
    if height < FEWEST_ROWS {
        return;
    }
    frame.clear_row(0, BAR);
    let mut column = frame.print(1, 0, title, ACCENT);
    for item in status {
        column = frame.print(column + 2, 0, item, BRIGHT);
    }
    frame.print(column + 3, 0, news, DIM);

    // Two rows if one is too short for all the keys.
    let length = |(key, action): &(&str, &str)| (key.chars().count() + action.len() + 3) as u16;
    let is_wide = KEYS.iter().map(length).sum::<u16>() <= width + 1;
    let mut keys = KEYS.iter().peekable();
    for row in height - if is_wide { 1 } else { 2 }..height {
        frame.clear_row(row, BAR);
        let mut column = 1;
        while let Some((key, action)) = keys.next_if(|&item| column + length(item) <= width + 2) {
            column = frame.print(column, row, key, BRIGHT);
            column = frame.print(column + 1, row, action, DIM) + 2;
        }
    }
}
