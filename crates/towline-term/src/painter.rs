//! Frames as escape codes.

use std::sync::Arc;

use crate::Frame;
use crate::color::Ink;
use crate::frame::{Cell, Glyph};

/// Turns frames into the escape codes that change one into the next, for a program with no TUI.
///
/// All cursor movement is relative to the row the cursor is on, so it works inline as well as on
/// the alternate screen. It allocates only when the size changes or a new cluster appears.
#[derive(Debug, Clone, Default)]
pub struct Painter {
    size: (u16, u16),
    shown: Vec<Cell>,
    clusters: Vec<Arc<str>>,
}

impl Painter {
    /// A painter that has shown nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Appends the codes that draw the cells that changed since the last call: none if none did.
    ///
    /// The cursor must be in the first column of the frame's top row, and is left there. The first
    /// frame, and one of a new size, erases the screen from there down and scrolls to make room.
    pub fn paint(&mut self, frame: &Frame, out: &mut Vec<u8>) {
        let (width, height) = frame.size();
        if self.size != frame.size() || !frame.clusters.starts_with(&self.clusters) {
            self.start_over(frame, out);
        }
        let known = self.clusters.len();
        self.clusters.extend_from_slice(&frame.clusters[known..]);

        let mut pen = Pen::default();
        let mut cursor_row = 0;
        for (row, shown) in (0..height).zip(self.shown.chunks_mut(width.max(1).into())) {
            let mut cursor_column = None;
            for (column, (&cell, shown)) in (0..width).zip(frame.row(row).iter().zip(shown)) {
                if cell == *shown {
                    continue;
                }
                *shown = cell;
                if cell.glyph == Glyph::TAIL {
                    continue;
                }
                move_cursor(out, row - cursor_row, b'B');
                cursor_row = row;
                if cursor_column != Some(column) {
                    move_cursor(out, column + 1, b'G');
                }
                pen.write(frame, cell, out);
                // Terminals disagree on the width of emoji and clusters, so do not count on it.
                cursor_column = cell.glyph.as_narrow().map(|_| column + 1);
            }
        }
        pen.lift(out);
        move_cursor(out, cursor_row, b'A');
        if pen.has_written {
            out.push(b'\r');
        }
    }

    /// Replaces what was painted with `frame` as ordinary lines, which read well in the scrollback,
    /// and leaves the cursor on the line below.
    pub fn finish(self, frame: &Frame, out: &mut Vec<u8>) {
        out.extend_from_slice(ERASE_DOWN);
        for row in 0..frame.size().1 {
            let cells = frame.row(row);
            let is_inked = |cell: &Cell| cell.glyph != Glyph::SPACE || cell.bg != Ink::DEFAULT;
            let length = cells.iter().rposition(is_inked).map_or(0, |last| last + 1);
            let mut pen = Pen::default();
            for &cell in &cells[..length] {
                pen.write(frame, cell, out);
            }
            pen.lift(out);
            out.extend_from_slice(b"\r\n");
        }
    }

    fn start_over(&mut self, frame: &Frame, out: &mut Vec<u8>) {
        self.size = frame.size();
        self.shown.clear();
        self.shown.resize(frame.cells.len(), Cell::BLANK);
        self.clusters.clear();
        let rows_below = self.size.1.saturating_sub(1);
        out.extend_from_slice(ERASE_DOWN);
        out.extend(std::iter::repeat_n(b'\n', rows_below.into()));
        move_cursor(out, rows_below, b'A');
    }
}

/// From the second column, then the first row on its own: an erase from the very top left counts as
/// clearing the screen, which some terminals answer by copying it to the scrollback.
const ERASE_DOWN: &[u8] = b"\x1b[2G\x1b[J\r\x1b[K";

/// The colours that the terminal is set to.
#[derive(Default)]
struct Pen {
    fg: Ink,
    bg: Ink,
    has_written: bool,
}

impl Pen {
    fn write(&mut self, frame: &Frame, cell: Cell, out: &mut Vec<u8>) {
        if cell.fg != self.fg && cell.glyph != Glyph::SPACE {
            self.fg = cell.fg;
            set_color(out, cell.fg, 30);
        }
        if cell.bg != self.bg {
            self.bg = cell.bg;
            set_color(out, cell.bg, 40);
        }
        out.extend_from_slice(frame.symbol(cell.glyph, &mut [0; 4]).as_bytes());
        self.has_written = true;
    }

    fn lift(&self, out: &mut Vec<u8>) {
        if self.fg != Ink::DEFAULT || self.bg != Ink::DEFAULT {
            out.extend_from_slice(b"\x1b[m");
        }
    }
}

/// `base` is 30 for the foreground and 40 for the background.
fn set_color(out: &mut Vec<u8>, ink: Ink, base: u8) {
    match ink.parts() {
        [Ink::TRUE, r, g, b] => command(out, [base + 8, 2, r, g, b], b'm'),
        [Ink::INDEXED, index, ..] => command(out, [base + 8, 5, index], b'm'),
        [Ink::STANDARD, index @ 0..8, ..] => command(out, [base + index], b'm'),
        [Ink::STANDARD, index, ..] => command(out, [base + 52 + index], b'm'),
        _ => command(out, [base + 9], b'm'),
    }
}

fn move_cursor(out: &mut Vec<u8>, amount: u16, direction: u8) {
    if amount > 0 {
        command(out, [amount], direction);
    }
}

/// Written by hand, since `write!` would take most of a frame's time.
#[inline]
fn command<const N: usize>(out: &mut Vec<u8>, numbers: [impl Into<u16>; N], end: u8) {
    out.extend_from_slice(b"\x1b[");
    for (i, number) in numbers.into_iter().enumerate() {
        let number: u16 = number.into();
        for unit in [10_000, 1000, 100, 10] {
            if number >= unit {
                out.push(b'0' + (number / unit % 10) as u8);
            }
        }
        let after = if i + 1 == N { end } else { b';' };
        out.extend_from_slice(&[b'0' + (number % 10) as u8, after]);
    }
}
