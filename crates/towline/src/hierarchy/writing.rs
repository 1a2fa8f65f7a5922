//! Writing plain local poses into a run of slots, which a thread can have to itself.

use super::nodes::Meta;
use crate::Pose;
use crate::math::Channels;
use crate::math::lanes::{Arithmetic, Portable};

/// The columns that a write touches, for a run of slots. They are of one length.
pub(super) struct PoseColumns<'a> {
    pub(super) metas: &'a [Meta],
    pub(super) locals: &'a mut [Pose],
    pub(super) channels: &'a mut [Channels],
}

impl<'a> PoseColumns<'a> {
    #[inline(always)]
    pub(super) fn new(
        metas: &'a [Meta],
        locals: &'a mut [Pose],
        channels: &'a mut [Channels],
    ) -> Self {
        // With one length for all columns, one check covers a slot.
        Self {
            locals: &mut locals[..metas.len()],
            channels: &mut channels[..metas.len()],
            metas,
        }
    }

    /// Takes away the first `len` slots, or all if there are fewer.
    pub(super) fn split_off(&mut self, len: usize) -> Self {
        let len = len.min(self.metas.len());
        Self {
            metas: self.metas.split_off(..len).unwrap_or_default(),
            locals: self.locals.split_off_mut(..len).unwrap_or_default(),
            channels: self.channels.split_off_mut(..len).unwrap_or_default(),
        }
    }

    /// Borrows some of the slots.
    #[inline(always)]
    pub(super) fn part(&mut self, slots: std::ops::Range<usize>) -> PoseColumns<'_> {
        let (locals, channels) = (
            &mut self.locals[slots.start..],
            &mut self.channels[slots.start..],
        );
        PoseColumns::new(&self.metas[slots], locals, channels)
    }

    /// Stores a plain pose for a node without flags, and says whether it differs from the last.
    #[inline(always)]
    pub(super) fn store(&mut self, arithmetic: impl Arithmetic, index: usize, pose: &Pose) -> bool {
        let changed = arithmetic.store(&mut self.locals[index], pose);
        self.channels[index] |= changed;
        changed != Channels::NONE
    }

    /// `store` for a pose that nobody has checked. `None` if the node or the pose needs more than normalising.
    #[inline]
    pub(super) fn store_normalised(&mut self, index: usize, pose: Pose) -> Option<bool> {
        let pose = pose.checked().ok()?;
        (self.metas[index].flags == 0 && pose.is_plain())
            .then(|| self.store(Portable, index, &pose))
    }
}
