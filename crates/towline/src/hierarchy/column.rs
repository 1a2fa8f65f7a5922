use crate::math::Matrix;
use crate::store::Slot;

const ENTRIES: usize = 12;
const CACHE_LINE: usize = 64;
const SLACK: usize = CACHE_LINE / size_of::<f64>();

/// The world matrices, starting on a cache line, so that no row straddles two.
///
/// It aligns by hand within a plain `Vec<f64>`. An over-aligned element would rule out growing in
/// place, and getting zeroed pages that the threads of the first update are the first to touch.
#[derive(Debug, Default)]
pub(super) struct WorldColumn {
    numbers: Vec<f64>,
    start: usize,
}

impl Clone for WorldColumn {
    fn clone(&self) -> Self {
        let mut copy = Self {
            numbers: self.numbers.clone(),
            start: self.start,
        };
        copy.align();
        copy
    }
}

impl WorldColumn {
    /// Makes room for this many matrices in all.
    pub(super) fn grow_to(&mut self, slots: usize) {
        let len = slots * ENTRIES + SLACK;
        if self.numbers.is_empty() {
            self.numbers = vec![0.0; len];
            self.start = self.aligned_start();
        } else if len > self.numbers.len() {
            self.numbers.reserve_exact(len - self.numbers.len());
            self.numbers.resize(len, 0.0);
            self.align();
        }
    }

    fn aligned_start(&self) -> usize {
        self.numbers.as_ptr().addr().wrapping_neg() % CACHE_LINE / size_of::<f64>()
    }

    fn align(&mut self) {
        let start = self.aligned_start();
        if start != self.start && !self.numbers.is_empty() {
            let len = self.numbers.len() - SLACK;
            self.numbers
                .copy_within(self.start..self.start + len, start);
            self.start = start;
        }
    }

    #[inline(always)]
    pub(super) fn get(&self, slot: Slot) -> Matrix {
        let (rows, _) = self.numbers[self.start + slot as usize * ENTRIES..][..ENTRIES].as_chunks();
        Matrix([rows[0], rows[1], rows[2]])
    }

    #[inline(always)]
    pub(super) fn set(&mut self, slot: Slot, matrix: &Matrix) {
        let (rows, _) =
            self.numbers[self.start + slot as usize * ENTRIES..][..ENTRIES].as_chunks_mut();
        [rows[0], rows[1], rows[2]] = matrix.0;
    }

    /// The address of a slot's matrix, for prefetching only: it may lie past the end.
    #[inline(always)]
    pub(super) fn address(&self, slot: Slot) -> *const Matrix {
        let first = self.numbers.as_ptr().wrapping_add(self.start);
        first.cast::<Matrix>().wrapping_add(slot as usize)
    }

    pub(super) fn as_slice(&self) -> &[[[f64; 4]; 3]] {
        self.numbers[self.start..].as_chunks().0.as_chunks().0
    }

    pub(super) fn as_mut_slice(&mut self) -> &mut [[[f64; 4]; 3]] {
        self.numbers[self.start..]
            .as_chunks_mut()
            .0
            .as_chunks_mut()
            .0
    }
}
