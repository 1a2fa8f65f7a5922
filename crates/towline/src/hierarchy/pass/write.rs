//! Checking and storing the poses that a caller has given for a word of slots, four at a time.

use super::ask::Answers;
use super::dense::Locals;
use crate::Pose;
use crate::hierarchy::fetch_all;
use crate::hierarchy::nodes::Meta;
use crate::math::Channels;
use crate::math::lanes::{ALL_LANES, Arithmetic, Lanes, PoseOf, plain_lanes};
use crate::store::{Bits, Slot};

/// How many fours ahead memory is asked for.
const AHEAD: usize = 16;

pub(super) struct Writing<'a> {
    metas: &'a mut [Meta],
    locals: &'a mut [Pose],
    answers: &'a Answers,
    is_far: bool,
    changed: u64,
    /// The slots that take more than a store.
    left: u64,
}

impl<'a> Writing<'a> {
    #[inline(always)]
    pub(super) fn new(
        metas: &'a mut [Meta],
        locals: &'a mut [Pose],
        answers: &'a Answers,
        is_far: bool,
    ) -> Self {
        Self {
            left: 0,
            changed: 0,
            locals: &mut locals[..metas.len()],
            metas,
            answers,
            is_far,
        }
    }

    #[inline(always)]
    pub(super) fn store_all(&mut self, arithmetic: impl Arithmetic) {
        let (poses, given) = (&self.answers.poses, self.answers.given);
        if given == 0 {
            return;
        }
        let fetches = self.is_far && given.count_ones() > 8;
        // No branch for each four, since which are given is often as good as random.
        let mut plain = 0;
        for (four, poses) in poses.as_chunks().0.iter().enumerate() {
            plain |= u64::from(plain_lanes(arithmetic.side_by_side(poses))) << (4 * four);
            if fetches {
                fetch_all(
                    self.locals
                        .as_ptr()
                        .cast::<[Pose; 4]>()
                        .wrapping_add(four + AHEAD),
                );
            }
        }
        self.left = given & !plain;
        for own in Bits::slots(0, given & plain).map(|own| own as usize % 64) {
            let (meta, local) = (&mut self.metas[own], &mut self.locals[own]);
            match meta.flags {
                0 => self.changed |= u64::from(store(arithmetic, meta, local, &poses[own])) << own,
                _ => self.left |= 1 << own,
            }
        }
    }

    /// For a full word. Returns the four local poses, if they have all changed.
    #[inline(always)]
    fn store<A: Arithmetic>(&mut self, arithmetic: A, four: usize) -> Option<PoseOf<A::Quad>> {
        let metas = &mut self.metas.as_chunks_mut::<4>().0[four];
        let locals = &mut self.locals.as_chunks_mut::<4>().0[four];
        let (poses, shift) = (&self.answers.poses.as_chunks().0[four % 16], 4 * four % 64);
        if self.is_far {
            fetch_all(std::ptr::from_ref(locals).wrapping_add(AHEAD));
        }
        let (numbers, wanted) = (
            arithmetic.side_by_side(poses),
            (self.answers.given >> shift) as Lanes & ALL_LANES,
        );
        let (mut plain, mut changed) = (wanted & plain_lanes(numbers), 0);
        if plain == ALL_LANES
            && metas[0].flags | metas[1].flags | metas[2].flags | metas[3].flags == 0
        {
            for lane in 0..4 {
                changed |= store(
                    arithmetic,
                    &mut metas[lane],
                    &mut locals[lane],
                    &poses[lane],
                ) << lane;
            }
        } else {
            for lane in Bits::slots(0, plain.into()).map(|lane| lane as usize % 4) {
                match metas[lane].flags {
                    0 => {
                        changed |= store(
                            arithmetic,
                            &mut metas[lane],
                            &mut locals[lane],
                            &poses[lane],
                        ) << lane
                    }
                    _ => plain &= !(1 << lane),
                }
            }
            self.left |= u64::from(wanted & !plain) << shift;
        }
        self.changed |= u64::from(changed) << shift;
        (changed == ALL_LANES).then_some(numbers)
    }

    /// Stores those poses that only need normalising, as a rotation from f32 does, and adds the rest
    /// to `unusual`. Returns the slots that have changed, and whether any did so only now.
    #[inline(always)]
    pub(super) fn finish(self, first: Slot, unusual: &mut Vec<(Slot, Pose)>) -> (u64, bool) {
        #[inline(never)]
        fn tidy(writing: Writing<'_>, first: Slot, unusual: &mut Vec<(Slot, Pose)>) -> (u64, bool) {
            let mut late = 0;
            for bit in Bits::slots(0, writing.left) {
                let (own, pose) = (bit as usize, writing.answers.poses[bit as usize]);
                match writing.metas[own].store_tidied(&mut writing.locals[own], pose) {
                    Some(channels) => late |= u64::from(channels != Channels::NONE) << bit,
                    None => unusual.push((first + bit, pose)),
                }
            }
            (writing.changed | late, late != 0)
        }
        match self.left {
            0 => (self.changed, false),
            _ => tidy(Writing { ..self }, first, unusual),
        }
    }
}

impl Locals for Writing<'_> {
    #[inline(always)]
    fn four<A: Arithmetic>(&mut self, arithmetic: A, four: usize) -> PoseOf<A::Quad> {
        match self.store(arithmetic, four) {
            Some(numbers) => numbers,
            None => arithmetic.side_by_side(&self.locals.as_chunks().0[four]),
        }
    }
}

/// Returns 1 if the pose is another.
#[inline(always)]
fn store(arithmetic: impl Arithmetic, meta: &mut Meta, local: &mut Pose, pose: &Pose) -> Lanes {
    let channels = arithmetic.store(local, pose);
    if channels == Channels::NONE {
        return 0;
    }
    meta.channels |= channels;
    1
}
