//! From a user's text to graphemes in cells.

use std::str::FromStr;

use anstyle_parse::{DefaultCharAccumulator, Parser, Perform};
use ratatui_core::buffer::CellWidth;
use towline::glam::{DVec3, dvec3};
use unicode_segmentation::UnicodeSegmentation;

use crate::symbol::Symbol;
use crate::{Canvas, Error};

/// The edge or corner of the canvas that text is pushed against, and so the part that survives a
/// crop. It parses from `n`, `ne`, `e`, `se`, `s`, `sw`, `w`, `nw` or `c`, in any case.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Anchor {
    /// The top.
    North,
    /// The top right.
    NorthEast,
    /// The right.
    East,
    /// The bottom right.
    SouthEast,
    /// The bottom.
    South,
    /// The bottom left.
    #[default]
    SouthWest,
    /// The left.
    West,
    /// The top left.
    NorthWest,
    /// The centre.
    Center,
}

impl Anchor {
    /// How many halves of the spare room lie left of the text, and above it.
    fn halves(self) -> (isize, isize) {
        match self {
            Self::NorthWest => (0, 0),
            Self::North => (1, 0),
            Self::NorthEast => (2, 0),
            Self::West => (0, 1),
            Self::Center => (1, 1),
            Self::East => (2, 1),
            Self::SouthWest => (0, 2),
            Self::South => (1, 2),
            Self::SouthEast => (2, 2),
        }
    }
}

impl FromStr for Anchor {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Ok(match name.to_ascii_lowercase().as_str() {
            "n" => Self::North,
            "ne" => Self::NorthEast,
            "e" => Self::East,
            "se" => Self::SouthEast,
            "s" => Self::South,
            "sw" => Self::SouthWest,
            "w" => Self::West,
            "nw" => Self::NorthWest,
            "c" => Self::Center,
            _ => return Err(Error::UnknownAnchor(name.to_owned())),
        })
    }
}

/// How text is laid out. The default canvas fits the text, with tab stops every 4 columns.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TextOptions {
    width: Option<u16>,
    height: Option<u16>,
    limit: (usize, usize),
    anchor: Anchor,
    tab_width: u8,
    wrap: bool,
}

impl Default for TextOptions {
    fn default() -> Self {
        Self {
            width: None,
            height: None,
            limit: (Canvas::MAX_SIDE.into(), Canvas::MAX_SIDE.into()),
            anchor: Anchor::default(),
            tab_width: 4,
            wrap: false,
        }
    }
}

impl TextOptions {
    /// Sets the canvas's columns. `None` fits the text.
    #[must_use]
    pub fn width(mut self, columns: impl Into<Option<u16>>) -> Self {
        self.width = columns.into();
        self
    }

    /// Sets the canvas's rows. `None` fits the text.
    #[must_use]
    pub fn height(mut self, rows: impl Into<Option<u16>>) -> Self {
        self.height = rows.into();
        self
    }

    /// Keeps the canvas within this size, such as the terminal's. The default is the largest
    /// [`Canvas`]; a layout beyond that can be read with [`Layout::rows`] but not drawn whole.
    #[must_use]
    pub fn within(mut self, columns: usize, rows: usize) -> Self {
        self.limit = (columns, rows);
        self
    }

    /// Sets where the text sits on the canvas.
    #[must_use]
    pub fn anchor(mut self, anchor: Anchor) -> Self {
        self.anchor = anchor;
        self
    }

    /// Sets the columns between tab stops. Zero counts as one.
    #[must_use]
    pub fn tab_width(mut self, columns: u8) -> Self {
        self.tab_width = columns.max(1);
        self
    }

    /// Continues long lines on the next row, instead of cropping them.
    #[must_use]
    pub fn wrap(mut self, wrap: bool) -> Self {
        self.wrap = wrap;
        self
    }
}

/// Text placed on a canvas: each grapheme cluster but the spaces, in its cell.
///
/// Tabs go to tab stops, and LF, CRLF and CR end a line. Escape sequences, other control codes and
/// a byte-order mark are dropped, so none can reach a terminal.
///
/// ```
/// use towline_term::{Layout, TextOptions};
///
/// let layout = Layout::new("\x1b[1m猫\x1b[m\tcat\r\n", TextOptions::default());
/// assert_eq!(layout.size(), (7, 1));
/// assert_eq!(layout.rows(), ["猫  cat"]);
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Layout {
    size: (usize, usize),
    text_size: (usize, usize),
    cropped: usize,
    /// In reading order.
    pub(crate) placed: Vec<Placed>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Placed {
    pub(crate) symbol: Symbol,
    pub(crate) column: usize,
    pub(crate) row: usize,
}

impl Layout {
    /// Lays `text` out.
    pub fn new(text: &str, options: TextOptions) -> Self {
        let fixed = |side: Option<u16>, limit: usize| side.map(|s| usize::from(s).min(limit));
        let width = fixed(options.width, options.limit.0);
        let height = fixed(options.height, options.limit.1);
        let wrap_at = options.wrap.then(|| width.unwrap_or(options.limit.0));
        let (mut placed, rows) = flow(text, options.tab_width.into(), wrap_at);

        let ends = placed.iter().map(|p| p.column + p.symbol.width());
        let columns = ends.max().unwrap_or(0);
        let width = width.unwrap_or(columns.min(options.limit.0));
        let height = height.unwrap_or(rows.min(options.limit.1));
        let (across, down) = options.anchor.halves();
        let left = (width as isize - columns as isize) * across / 2;
        let top = (height as isize - rows as isize) * down / 2;

        let count = placed.len();
        placed.retain_mut(|p| {
            // What falls off the left or the top wraps round to a huge number.
            p.column = p.column.wrapping_add_signed(left);
            p.row = p.row.wrapping_add_signed(top);
            p.column.saturating_add(p.symbol.width()) <= width && p.row < height
        });
        placed.shrink_to_fit();
        Self {
            size: (width, height),
            text_size: (columns, rows),
            cropped: count - placed.len(),
            placed,
        }
    }

    /// The canvas's columns and rows.
    pub fn size(&self) -> (usize, usize) {
        self.size
    }

    /// The columns and rows that the whole text needs.
    pub fn text_size(&self) -> (usize, usize) {
        self.text_size
    }

    /// How many characters did not fit and were left out.
    pub fn cropped(&self) -> usize {
        self.cropped
    }

    /// Each row of the canvas as plain text, without trailing spaces.
    pub fn rows(&self) -> Vec<String> {
        let mut rows = vec![String::new(); self.size.1];
        for line in self.placed.chunk_by(|a, b| a.row == b.row) {
            let mut column = 0;
            for placed in line {
                rows[placed.row].extend(std::iter::repeat_n(' ', placed.column - column));
                rows[placed.row].push_str(placed.symbol.as_str());
                column = placed.column + placed.symbol.width();
            }
        }
        rows
    }

    /// The centre of a character's cell, on a text plane.
    pub(crate) fn home(&self, placed: &Placed) -> DVec3 {
        let x = placed.column as f64 + 0.5 - self.size.0 as f64 / 2.0;
        dvec3(x, self.size.1 as f64 - 2.0 * placed.row as f64 - 1.0, 0.0)
    }

    /// A blank canvas of this size.
    pub(crate) fn canvas(&self, colors: crate::Colors) -> Canvas {
        let side = |length: usize| u16::try_from(length).unwrap_or(u16::MAX);
        Canvas::new(side(self.size.0), side(self.size.1), colors)
    }
}

/// Places the text from the top left, and counts its rows.
fn flow(text: &str, tab_width: usize, wrap_at: Option<usize>) -> (Vec<Placed>, usize) {
    let text = text.replace("\r\n", "\n");
    let text = text.replace(['\r', '\u{85}', '\u{2028}', '\u{2029}'], "\n");
    let mut placed: Vec<Placed> = Vec::new();
    let mut row = 0;
    for raw in text.split_inclusive('\n') {
        let line = without_escapes(raw);
        // A last "line" that only resets the colours is not a line.
        if line.is_empty() && !raw.ends_with('\n') {
            break;
        }
        let (mut column, mut marks) = (0, String::new());
        for field in line.split('\t') {
            for (symbol, width) in all_clusters(field) {
                // What takes no room, such as a direction mark, travels with the character that it touches.
                if width == 0 {
                    let touched = placed.last_mut().filter(|last| {
                        (last.row, last.column + last.symbol.width()) == (row, column)
                    });
                    match touched {
                        Some(last) => last.symbol.push_str(symbol),
                        None => marks.push_str(symbol),
                    }
                } else if symbol != " " || !marks.is_empty() {
                    if let Some(limit) = wrap_at.filter(|&limit| column + width > limit.max(width))
                    {
                        // Spaces past the edge carry over, but never make a row of their own.
                        column = column.saturating_sub(limit);
                        column = if column + width > limit { 0 } else { column };
                        row += 1;
                    }
                    marks.push_str(symbol);
                    let symbol = Symbol::new(&marks, width);
                    marks.clear();
                    placed.push(Placed {
                        symbol,
                        column,
                        row,
                    });
                }
                column += width;
            }
            column += tab_width - column % tab_width;
        }
        if let Some(last) = placed.last_mut().filter(|last| last.row == row) {
            last.symbol.push_str(&marks);
        }
        row += 1;
    }
    (placed, row)
}

/// The grapheme clusters of a line that take up room, each with its width: 1 or 2.
pub(crate) fn clusters(line: &str) -> impl Iterator<Item = (&str, usize)> {
    all_clusters(line).filter(|&(_, width)| width > 0)
}

fn all_clusters(line: &str) -> impl Iterator<Item = (&str, usize)> {
    line.graphemes(true)
        .filter(|cluster| !cluster.contains(char::is_control))
        // A byte-order mark, and the two overrides, which would reverse whatever is drawn after them.
        .filter(|cluster| !matches!(*cluster, "\u{feff}" | "\u{202d}" | "\u{202e}"))
        .map(|cluster| (cluster, usize::from(cluster.cell_width().min(2))))
}

/// Works on one line, so that a sequence with no end cannot swallow the rest of the text.
fn without_escapes(line: &str) -> String {
    struct Printed(String);

    impl Perform for Printed {
        fn print(&mut self, c: char) {
            self.0.push(c);
        }

        fn execute(&mut self, control: u8) {
            match control {
                b'\t' => self.0.push('\t'),
                // Manual pages make bold and underlined letters by striking over.
                b'\x08' => drop(self.0.pop()),
                _ => {}
            }
        }
    }

    let mut parser = Parser::<DefaultCharAccumulator>::new();
    let mut printed = Printed(String::with_capacity(line.len()));
    for byte in line.bytes() {
        parser.advance(&mut printed, byte);
    }
    printed.0
}
