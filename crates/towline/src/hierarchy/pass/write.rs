//! Asking for the local poses of a word of slots, checking them and storing them.
//!
//! Asking is a short loop of its own, so that the poses can be checked four at a time.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::strip::Strip;
use crate::hierarchy::changes::Channels;
use crate::hierarchy::fetch_all;
use crate::hierarchy::kernel::{ALL_LANES, Arithmetic, Lanes, Rows, plain_lanes};
use crate::hierarchy::nodes::Meta;
use crate::store::{Bits, Slot};
use crate::{NodeId, Pose};

/// How many nodes ahead memory is asked for.
const AHEAD: usize = 64;

/// Room for the poses of a word, on whole cache lines.
#[repr(C, align(64))]
pub(super) struct Answers {
    poses: [Pose; 64],
    /// The slots for which there is one.
    given: u64,
}

impl Answers {
    pub(super) const NONE: Self = Self {
        poses: [Pose::IDENTITY; 64],
        given: 0,
    };
}

impl<F: Fn(NodeId) -> Option<Pose>> Strip<'_, F> {
    /// Returns the slots whose poses it has changed. It leaves out those that have been `asked`.
    /// If it `FETCHES`, it does so for the steps that follow.
    #[inline(always)]
    pub(super) fn write<const FETCHES: bool>(
        &mut self,
        arithmetic: impl Arithmetic,
        index: usize,
        asked: u64,
        pose_of: &F,
        answers: &mut Answers,
    ) -> u64 {
        let slots = index * 64..self.frames.len().min(index * 64 + 64);
        let first = self.first + slots.start as Slot;
        let worlds = self.worlds[slots.clone()].as_ptr();
        let matrices = self
            .export
            .as_ref()
            .map(|(all, _)| all[slots.clone()].as_ptr());
        let (metas, locals) = (&mut self.metas[slots.clone()], &mut self.locals[slots]);
        // The poses given before a panic are still stored.
        let outcome = catch_unwind(AssertUnwindSafe(|| match asked {
            0 => ask(arithmetic, first, metas, pose_of, answers),
            _ => {
                let is_new = |node: &NodeId| asked >> (node.index() % 64) & 1 == 0;
                let pose_of = |node| Some(node).filter(is_new).and_then(pose_of);
                ask(arithmetic, first, metas, &pose_of, answers);
            }
        }));
        let (poses, given) = (&answers.poses, answers.given);
        if given == 0 && outcome.is_ok() {
            return 0;
        }

        let (mut changed, mut left) = (0, 0);
        let fours = (metas.as_chunks_mut::<4>().0.iter_mut()).zip(locals.as_chunks_mut::<4>().0);
        for (four, ((metas, locals), poses)) in fours.zip(poses.as_chunks().0).enumerate() {
            let wanted = (given >> (4 * four % 64)) as Lanes & ALL_LANES;
            if FETCHES {
                fetch_all(locals.as_ptr().wrapping_add(AHEAD).cast::<[Pose; 4]>());
                fetch_all(worlds.cast::<[Rows; 4]>().wrapping_add(four));
                if let Some(matrices) = matrices {
                    fetch_all(matrices.cast::<[[f32; 16]; 4]>().wrapping_add(four));
                }
            }
            let mut plain = wanted & plain_lanes(arithmetic.side_by_side(poses));
            if metas[0].flags | metas[1].flags | metas[2].flags | metas[3].flags != 0 {
                std::hint::cold_path();
                (0..4).for_each(|lane| plain &= !(Lanes::from(metas[lane].flags != 0) << lane));
            }
            let mut stored = 0;
            if plain == ALL_LANES {
                for lane in 0..4 {
                    stored |= store(
                        arithmetic,
                        &mut metas[lane],
                        &mut locals[lane],
                        &poses[lane],
                    ) << lane;
                }
            } else {
                for lane in Bits::slots(0, plain.into()).map(|lane| lane as usize % 4) {
                    stored |= store(
                        arithmetic,
                        &mut metas[lane],
                        &mut locals[lane],
                        &poses[lane],
                    ) << lane;
                }
                left |= u64::from(wanted & !plain) << (4 * four % 64);
            }
            changed |= stored << (4 * four % 64);
        }
        left |= given & u64::MAX.unbounded_shl(metas.len() as u32 / 4 * 4);
        if left != 0 {
            changed |= self.tidy(index, left, poses);
        }
        outcome.map_or_else(|panic| resume_unwind(panic), |()| changed)
    }

    /// Stores those poses that only need normalising, as a rotation from f32 does. Returns the
    /// slots that they have changed.
    #[inline(never)]
    fn tidy(&mut self, index: usize, slots: u64, poses: &[Pose; 64]) -> u64 {
        let mut changed = 0;
        for own in Bits::slots(index, slots).map(|own| own as usize) {
            let pose = poses[own % 64];
            match self.metas[own].store_tidied(&mut self.locals[own], pose) {
                Some(channels) => changed |= u64::from(channels != Channels::NONE) << (own % 64),
                None => self.unusual.push((self.first + own as Slot, pose)),
            }
        }
        changed
    }
}

/// Returns 1 if the pose is another.
#[inline(always)]
fn store(arithmetic: impl Arithmetic, meta: &mut Meta, local: &mut Pose, pose: &Pose) -> u64 {
    let channels = arithmetic.store(local, pose);
    if channels == Channels::NONE {
        return 0;
    }
    meta.channels |= channels;
    1
}

/// Works out `Answers::given` when the asking ends, in whatever way.
struct Tally<'a> {
    given: &'a mut u64,
    answered: u32,
    missing: u64,
}

impl Drop for Tally<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        *self.given = !self.missing & !u64::MAX.unbounded_shl(self.answered);
    }
}

#[inline(always)]
fn ask(
    arithmetic: impl Arithmetic,
    first: Slot,
    metas: &[Meta],
    pose_of: &impl Fn(NodeId) -> Option<Pose>,
    answers: &mut Answers,
) {
    arithmetic.apart(
        answers,
        pose_of,
        #[inline(always)]
        move |Answers { poses, given }, pose_of| {
            let mut tally = Tally {
                given,
                answered: 0,
                missing: 0,
            };
            for (meta, place) in metas.iter().zip(poses) {
                if meta.is_alive()
                    && let Some(pose) =
                        pose_of(NodeId::new(first + tally.answered, meta.generation))
                {
                    *place = pose;
                } else {
                    std::hint::cold_path();
                    tally.missing |= 1 << tally.answered;
                }
                tally.answered += 1;
            }
        },
    );
}
