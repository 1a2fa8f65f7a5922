//! The renderer, the text plane and Flight, through the public API.

mod canvas;
mod flight;
mod layout;
mod painter;
mod plane;
mod viewer;

use towline_term::Frame;

/// The frame's rows without trailing spaces.
fn rows(frame: &Frame) -> Vec<String> {
    frame.rows().map(|row| row.trim_end().to_owned()).collect()
}

/// The first and last column, then the first and last row, that hold anything.
fn extent(frame: &Frame) -> Option<[usize; 4]> {
    let mut extent = None;
    for (y, row) in frame.rows().enumerate() {
        for (x, _) in row.chars().enumerate().filter(|&(_, c)| c != ' ') {
            let [left, right, top, _] = extent.unwrap_or([x, x, y, y]);
            extent = Some([x.min(left), x.max(right), top, y]);
        }
    }
    extent
}
