//! A finished picture: a grid of glyphs and colours.

use std::collections::HashMap;
use std::sync::Arc;

use ratatui_core::buffer::Buffer;
use ratatui_core::layout::Rect;
use ratatui_core::widgets::Widget;

use crate::color::Ink;
use crate::{Colors, Rgb, text};

/// A `char`, or past the last `char` an index into the frame's clusters; and a bit for wide.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Glyph(u32);

impl Glyph {
    pub(crate) const SPACE: Self = Self(' ' as u32);
    /// The right half of a wide glyph.
    pub(crate) const TAIL: Self = Self(0);
    const WIDE: u32 = 1 << 31;
    const FIRST_CLUSTER: u32 = char::MAX as u32 + 1;

    pub(crate) fn narrow(glyph: char) -> Self {
        Self(glyph.into())
    }

    /// The glyph of a cluster that is a single `char`.
    pub(crate) fn single(cluster: &str, width: usize) -> Option<Self> {
        Some(Self::narrow(cluster.parse().ok()?).with_width(width))
    }

    fn with_width(self, width: usize) -> Self {
        Self(self.0 | if width > 1 { Self::WIDE } else { 0 })
    }

    pub(crate) fn is_wide(self) -> bool {
        self.0 & Self::WIDE != 0
    }

    /// The `char` of a glyph that is one `char` and one column.
    pub(crate) fn as_narrow(self) -> Option<char> {
        char::from_u32(self.0)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Cell {
    pub(crate) glyph: Glyph,
    pub(crate) fg: Ink,
    pub(crate) bg: Ink,
}

impl Cell {
    pub(crate) const BLANK: Self = Self {
        glyph: Glyph::SPACE,
        fg: Ink::DEFAULT,
        bg: Ink::DEFAULT,
    };
}

/// A finished picture. `&Frame` is a ratatui widget, and a [`Painter`](crate::Painter) writes it to
/// a terminal.
///
/// As a widget it starts at the top left of its area and is clipped to it. Where it has no
/// background of its own, the buffer's stays.
#[derive(Debug, Clone)]
pub struct Frame {
    width: u16,
    height: u16,
    pub(crate) colors: Colors,
    pub(crate) cells: Vec<Cell>,
    /// Graphemes of several `char`s. It only grows, so a glyph means the same in the next frame.
    pub(crate) clusters: Vec<Arc<str>>,
    cluster_indices: HashMap<Arc<str>, u32>,
}

impl Frame {
    pub(crate) fn new(width: u16, height: u16, colors: Colors) -> Self {
        Self {
            width,
            height,
            colors,
            cells: vec![Cell::BLANK; usize::from(width) * usize::from(height)],
            clusters: Vec::new(),
            cluster_indices: HashMap::new(),
        }
    }

    /// Columns and rows.
    pub fn size(&self) -> (u16, u16) {
        (self.width, self.height)
    }

    /// Each row as plain text, padded with spaces to the full width.
    pub fn rows(&self) -> impl Iterator<Item = String> {
        (0..self.height).map(|row| {
            let mut line = String::with_capacity(self.width.into());
            for cell in self.row(row) {
                match cell.glyph.as_narrow() {
                    Some(single @ ' '..='~') => line.push(single),
                    _ => line.push_str(self.symbol(cell.glyph, &mut [0; 4])),
                }
            }
            line
        })
    }

    /// Writes one line of text over the picture, clipped to it, and returns the column after it.
    ///
    /// Control codes are left out. The background stays as it is.
    pub fn print(&mut self, column: u16, row: u16, line: &str, color: Rgb) -> u16 {
        self.print_on(column, row, line, color, None)
    }

    pub(crate) fn print_on(
        &mut self,
        column: u16,
        row: u16,
        line: &str,
        color: Rgb,
        background: Option<Ink>,
    ) -> u16 {
        let mut column = usize::from(column);
        for (cluster, width) in text::clusters(line) {
            if row >= self.height || column + width > self.width.into() {
                break;
            }
            let glyph = self.glyph(cluster, width);
            let index = usize::from(row) * usize::from(self.width) + column;
            self.put(index, glyph, self.colors.ink(color));
            self.cells[index].bg = background.unwrap_or(self.cells[index].bg);
            column += width;
        }
        column as u16
    }

    /// Blanks a whole row to one background, for a status bar. With fewer than 256 colours the
    /// background is the terminal's own.
    pub fn clear_row(&mut self, row: u16, background: Rgb) {
        let blank = self.blank(Some(background));
        if let Some(cells) = self
            .cells
            .chunks_mut(self.width.max(1).into())
            .nth(row.into())
        {
            cells.fill(blank);
        }
    }

    pub(crate) fn blank(&self, background: Option<Rgb>) -> Cell {
        let background = background.filter(|_| self.colors.fills_cells());
        Cell {
            bg: background.map_or(Ink::DEFAULT, |color| self.colors.ink(color)),
            ..Cell::BLANK
        }
    }

    pub(crate) fn row(&self, row: u16) -> &[Cell] {
        &self.cells[usize::from(row) * usize::from(self.width)..][..self.width.into()]
    }

    pub(crate) fn glyph(&mut self, cluster: &str, width: usize) -> Glyph {
        Glyph::single(cluster, width).unwrap_or_else(|| {
            let index = self.cluster_indices.get(cluster).copied();
            let index = index.unwrap_or_else(|| {
                let (cluster, index) = (Arc::from(cluster), self.clusters.len() as u32);
                self.clusters.push(Arc::clone(&cluster));
                self.cluster_indices.insert(cluster, index);
                index
            });
            Glyph(Glyph::FIRST_CLUSTER + index).with_width(width)
        })
    }

    /// The text of a glyph, which is empty for a tail.
    pub(crate) fn symbol<'a>(&'a self, glyph: Glyph, scratch: &'a mut [u8; 4]) -> &'a str {
        let code = glyph.0 & !Glyph::WIDE;
        match char::from_u32(code) {
            Some('\0') => "",
            Some(single) => single.encode_utf8(scratch),
            None => &self.clusters[(code - Glyph::FIRST_CLUSTER) as usize],
        }
    }

    /// Sets a cell's glyph. A wide one must have room in its row.
    #[inline]
    pub(crate) fn put(&mut self, index: usize, glyph: Glyph, fg: Ink) {
        self.erase(index);
        if glyph.is_wide() {
            self.erase(index + 1);
            self.cells[index + 1].glyph = Glyph::TAIL;
        }
        self.cells[index].glyph = glyph;
        self.cells[index].fg = fg;
    }

    /// Removes the glyph in a cell, and its other half if it is wide.
    #[inline]
    pub(crate) fn erase(&mut self, index: usize) {
        let old = std::mem::replace(&mut self.cells[index].glyph, Glyph::SPACE);
        if old.is_wide() {
            self.cells[index + 1].glyph = Glyph::SPACE;
        } else if old == Glyph::TAIL {
            self.cells[index - 1].glyph = Glyph::SPACE;
        }
    }
}

impl Widget for &Frame {
    fn render(self, area: Rect, buffer: &mut Buffer) {
        let shown = area.intersection(buffer.area);
        for at in shown.positions() {
            let (column, row) = (at.x - area.x, at.y - area.y);
            if column >= self.width || row >= self.height {
                continue;
            }
            let cell = self.row(row)[usize::from(column)];
            let cut_in_half = cell.glyph.is_wide() && at.x + 1 == shown.right();
            let glyph = match cut_in_half || cell.glyph == Glyph::TAIL {
                true => Glyph::SPACE,
                false => cell.glyph,
            };
            let target = buffer[at].set_symbol(self.symbol(glyph, &mut [0; 4]));
            target.fg = cell.fg.to_ratatui().unwrap_or(target.fg);
            target.bg = cell.bg.to_ratatui().unwrap_or(target.bg);
        }
    }
}
