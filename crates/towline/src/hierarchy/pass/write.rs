//! Checking and storing the poses that a caller has given for a word of slots, four at a time.

use super::ask::Answers;
use super::dense::Locals;
use crate::Pose;
use crate::hierarchy::writing::PoseColumns;
use crate::math::lanes::{ALL_LANES, Arithmetic, PoseOf, fetch_all, plain_lanes};
use crate::store::{Bits, Slot};

/// How many fours ahead memory is asked for.
const AHEAD: usize = 16;

pub(super) struct Writing<'a> {
    columns: PoseColumns<'a>,
    answers: &'a Answers,
    changed: u64,
    /// The slots that take more than a store.
    left: u64,
}

impl<'a> Writing<'a> {
    #[inline(always)]
    pub(super) fn new(columns: PoseColumns<'a>, answers: &'a Answers) -> Self {
        Self {
            left: 0,
            changed: 0,
            columns,
            answers,
        }
    }

    #[inline(always)]
    pub(super) fn store_all(&mut self, arithmetic: impl Arithmetic) {
        let given = self.answers.given;
        if given == 0 {
            return;
        }
        // No branch for each four, since which are given is often as good as random.
        let (mut plain, is_dense) = (0, given.count_ones() > 8);
        for (four, poses) in self.answers.poses.as_chunks().0.iter().enumerate() {
            plain |= u64::from(plain_lanes(arithmetic.side_by_side(poses))) << (4 * four);
            if is_dense {
                self.fetch_after(four);
            }
        }
        self.store_each(arithmetic, given, plain);
    }

    #[inline(always)]
    fn fetch_after(&self, four: usize) {
        let fours = self.columns.locals.as_ptr().cast::<[Pose; 4]>();
        fetch_all(fours.wrapping_add(four + AHEAD));
    }

    #[inline(always)]
    fn store_each(&mut self, arithmetic: impl Arithmetic, wanted: u64, plain: u64) {
        self.left |= wanted & !plain;
        for own in Bits::slots(0, wanted & plain).map(|own| own as usize % 64) {
            if self.columns.metas[own].flags == 0 {
                let differs = self
                    .columns
                    .store(arithmetic, own, &self.answers.poses[own]);
                self.changed |= u64::from(differs) << own;
            } else {
                self.left |= 1 << own;
            }
        }
    }

    /// Stores those poses that only need normalising, as a rotation from f32 does, and adds the rest
    /// to `unusual`. Returns the slots that have changed, and whether any did so only now.
    #[inline(always)]
    pub(super) fn finish(self, first: Slot, unusual: &mut Vec<(Slot, Pose)>) -> (u64, bool) {
        let late = match self.left {
            0 => 0,
            // A copy, so that `self` can stay in registers.
            _ => Writing { ..self }.store_left(first, unusual),
        };
        (self.changed | late, late != 0)
    }

    #[inline(never)]
    fn store_left(mut self, first: Slot, unusual: &mut Vec<(Slot, Pose)>) -> u64 {
        let mut changed = 0;
        for bit in Bits::slots(0, self.left) {
            let (own, pose) = (bit as usize, self.answers.poses[bit as usize]);
            match self.columns.store_normalised(own, pose) {
                Some(differs) => changed |= u64::from(differs) << bit,
                None => unusual.push((first + bit, pose)),
            }
        }
        changed
    }
}

/// For a full word: each four is stored as it is asked for.
impl Locals for Writing<'_> {
    #[inline(always)]
    fn four<A: Arithmetic>(&mut self, arithmetic: A, four: usize) -> PoseOf<A::Quad> {
        self.fetch_after(four);
        let mut columns = self.columns.part(4 * four..4 * four + 4);
        let (poses, shift) = (&self.answers.poses.as_chunks().0[four % 16], 4 * four % 64);
        let (numbers, all) = (arithmetic.side_by_side(poses), u64::from(ALL_LANES));
        let (wanted, plain) = (
            self.answers.given >> shift & all,
            u64::from(plain_lanes(numbers)),
        );
        let flags = columns.metas.iter().fold(0, |any, meta| any | meta.flags);
        if wanted & plain == all && flags == 0 {
            let mut changed = 0;
            for (lane, pose) in poses.iter().enumerate() {
                changed |= u64::from(columns.store(arithmetic, lane, pose)) << lane;
            }
            self.changed |= changed << shift;
            // A pose that was ignored may differ from the stored one in the sign of a zero.
            if changed == all {
                return numbers;
            }
        } else {
            self.store_each(arithmetic, wanted << shift, plain << shift);
        }
        arithmetic.side_by_side(&self.columns.locals.as_chunks().0[four])
    }
}
