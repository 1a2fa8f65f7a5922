//! Asking a caller for the local poses of a word of slots.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::hierarchy::nodes::Meta;
use crate::math::lanes::Arithmetic;
use crate::store::Slot;
use crate::{NodeId, Pose};

/// The poses of a word, on whole cache lines.
#[repr(C, align(64))]
pub(super) struct Answers {
    pub(super) poses: [Pose; 64],
    /// The slots for which there is one.
    pub(super) given: u64,
}

impl Answers {
    pub(super) const NONE: Self = Self {
        poses: [Pose::IDENTITY; 64],
        given: 0,
    };

    /// Asks for the pose of each living node but those already `asked`. What was given before a panic is kept.
    #[inline(always)]
    pub(super) fn gather(
        &mut self,
        arithmetic: impl Arithmetic,
        (first, metas): (Slot, &[Meta]),
        asked: u64,
        pose_of: &impl Fn(NodeId) -> Option<Pose>,
    ) -> std::thread::Result<()> {
        catch_unwind(AssertUnwindSafe(|| match asked {
            0 => ask(arithmetic, first, metas, pose_of, self),
            _ => {
                let is_new = |node: &NodeId| asked >> (node.index() % 64) & 1 == 0;
                let pose_of = |node| Some(node).filter(is_new).and_then(pose_of);
                ask(arithmetic, first, metas, &pose_of, self);
            }
        }))
    }
}

/// Works out `Answers::given` when the asking ends, in whatever way.
struct Progress<'a> {
    given: &'a mut u64,
    answered: u32,
    missing: u64,
}

impl Drop for Progress<'_> {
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
            let mut progress = Progress {
                given,
                answered: 0,
                missing: 0,
            };
            for (meta, place) in metas.iter().zip(poses) {
                if meta.is_alive()
                    && let Some(pose) =
                        pose_of(NodeId::new(first + progress.answered, meta.generation))
                {
                    *place = pose;
                } else {
                    progress.missing |= 1 << progress.answered;
                }
                progress.answered += 1;
            }
        },
    );
}
