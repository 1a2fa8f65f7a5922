//! What each sample shows, and which of two things in one sample wins.

use std::ops::Range;

use towline::glam::Vec4;

use crate::Rgb;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Sample {
    /// One over the depth, which is linear on the screen. Zero is empty.
    pub(crate) nearness: f32,
    /// Which node's shape this is, so that its riders are not hidden by it.
    pub(crate) body: Body,
    pub(crate) color: Rgb,
    /// How brightly a shape is lit, from 1 up. Zero is a dot of a line, or empty.
    pub(crate) light: u8,
}

impl Sample {
    pub(crate) fn is_solid(&self) -> bool {
        self.light > 0
    }

    pub(crate) fn is_dot(&self) -> bool {
        self.light == 0 && self.nearness > 0.0
    }
}

/// A node's index plus one, or zero for no node.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Body(u32);

impl Body {
    pub(crate) const NONE: Self = Self(0);

    pub(crate) fn of(node: towline::NodeId) -> Self {
        Self(node.index().wrapping_add(1))
    }
}

/// Row by row. They start as plain zeros, which take no memory until they are drawn on.
#[derive(Debug, Clone)]
pub(crate) struct Samples {
    /// In samples.
    width: usize,
    nearness: Vec<f32>,
    /// The tone, the body and the rank. They count only where the nearness is not zero.
    contents: Vec<[u32; 3]>,
    /// For each row of cells, the columns that hold anything. A small shape then costs a small clear.
    touched: Vec<Range<usize>>,
    /// The rank of what is drawn now. At the same depth the lowest wins, and then the first drawn.
    pub(crate) rank: u32,
}

const UNTOUCHED: Range<usize> = 0..0;

impl Samples {
    pub(super) fn new(columns: usize, rows: usize) -> Self {
        Self {
            width: 2 * columns,
            nearness: vec![0.0; 8 * columns * rows],
            contents: vec![[0; 3]; 8 * columns * rows],
            touched: vec![UNTOUCHED; rows],
            rank: 0,
        }
    }

    pub(super) fn clear(&mut self) {
        self.rank = 0;
        for (row, columns) in self.touched.iter_mut().enumerate() {
            let columns = std::mem::replace(columns, UNTOUCHED);
            for y in 4 * row..4 * row + 4 {
                self.nearness[y * self.width..][2 * columns.start..2 * columns.end].fill(0.0);
            }
        }
    }

    /// Each row of cells, with the columns that may hold something.
    pub(crate) fn touched(&self) -> impl Iterator<Item = (usize, Range<usize>)> {
        self.touched.iter().cloned().enumerate()
    }

    /// One of a cell's eight, which count across and then down.
    #[inline]
    pub(crate) fn get(&self, column: usize, row: usize, sample: usize) -> Sample {
        let index = self.index(2 * column + sample % 2, 4 * row + sample / 2);
        let (nearness, [tone, body, _]) = (self.nearness[index], self.contents[index]);
        let [red, green, blue, light] = if nearness > 0.0 { tone } else { 0 }.to_le_bytes();
        Sample {
            nearness,
            body: Body(if nearness > 0.0 { body } else { 0 }),
            color: Rgb(red, green, blue),
            light,
        }
    }

    /// `None` if all eight are empty.
    #[inline]
    pub(crate) fn cell(&self, column: usize, row: usize) -> Option<[Sample; 8]> {
        let pair = |y| &self.nearness[self.index(2 * column, 4 * row + y)..][..2];
        let bits = (0..4).fold(0, |bits, y| {
            bits | pair(y)[0].to_bits() | pair(y)[1].to_bits()
        });
        (bits != 0).then(|| std::array::from_fn(|sample| self.get(column, row, sample)))
    }

    /// The nearness of each sample in part of a row.
    #[inline]
    pub(crate) fn nearness(&self, xs: Range<usize>, y: usize) -> &[f32] {
        &self.nearness[y * self.width..][xs]
    }

    #[inline]
    fn index(&self, x: usize, y: usize) -> usize {
        y * self.width + x
    }

    #[inline]
    pub(super) fn touch(&mut self, y: usize, xs: &Range<usize>) {
        let (old, new) = (&mut self.touched[y / 4], xs.start / 2..xs.end.div_ceil(2));
        *old = match *old == UNTOUCHED {
            true => new,
            false => old.start.min(new.start)..old.end.max(new.end),
        };
    }

    #[inline]
    pub(super) fn admits(&self, x: usize, y: usize, nearness: f32) -> bool {
        let index = self.index(x, y);
        let shown = self.nearness[index];
        nearness > shown || nearness == shown && self.rank < self.contents[index][2]
    }

    /// For a sample that [`admits`](Self::admits) it, and is touched before the frame ends.
    #[inline]
    pub(super) fn put(&mut self, x: usize, y: usize, nearness: f32, tone: Vec4, body: Body) {
        let index = self.index(x, y);
        let tone = u32::from_le_bytes(tone.to_array().map(|channel| channel as u8));
        self.nearness[index] = nearness;
        self.contents[index] = [tone, body.0, self.rank];
    }
}
