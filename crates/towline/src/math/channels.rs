//! Which parts of a pose a write has changed.

use std::ops::{BitOr, BitOrAssign};

use crate::Pose;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Channels(u8);

impl Channels {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const POSITION: Self = Self(1);
    pub(crate) const ROTATION: Self = Self(2);
    pub(crate) const SCALE: Self = Self(4);
    pub(crate) const ALL: Self = Self(7);
    pub(crate) const CAME_BACK: Self = Self(8);
    pub(crate) const WENT: Self = Self(16);

    #[inline]
    pub(crate) fn between(old: &Pose, new: &Pose) -> Self {
        let channels = Self::between_places(old, new);
        if old.scale != new.scale {
            channels | Self::SCALE
        } else {
            channels
        }
    }

    /// `between`, leaving out the scale.
    #[inline(always)]
    pub(crate) fn between_places(old: &Pose, new: &Pose) -> Self {
        let mut channels = Self::NONE;
        if old.position != new.position {
            channels |= Self::POSITION;
        }
        if old.rotation != new.rotation {
            channels |= Self::ROTATION;
        }

        channels
    }

    /// Overwrites a pose with one that differs, and says how. Both must have positive scale.
    #[inline(always)]
    pub(crate) fn store(old: &mut Pose, new: &Pose) -> Self {
        let channels = Self::between(old, new);
        if channels != Self::NONE {
            *old = *new;
        }
        channels
    }

    #[inline(always)]
    pub(crate) const fn new(position: bool, rotation: bool, scale: bool) -> Self {
        Self(position as u8 | (rotation as u8) << 1 | (scale as u8) << 2)
    }

    /// Like `between`, for poses whose scale may be zero, which hides the rotation from a fit, or
    /// negative, which can pass for a turn.
    pub(crate) fn between_any(old: &Pose, new: &Pose) -> Self {
        let channels = Self::between(old, new);
        let degenerate = old.scale.min(new.scale).min_element() <= 0.0;
        if degenerate && channels.contains(Self::SCALE) {
            channels | Self::ROTATION
        } else {
            channels
        }
    }

    #[inline]
    pub(crate) fn contains(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// A bit for each of the first 64 that has all the `wanted` channels.
    #[inline(always)]
    pub(crate) fn having_all(wanted: Self, list: &[Self]) -> u64 {
        let mut padded = [Self::NONE; 64];
        let list = list.first_chunk().unwrap_or_else(|| {
            padded[..list.len()].copy_from_slice(list);
            &padded
        });
        let has = list.map(|channels| u8::from(channels.0 & wanted.0 == wanted.0));
        // The product gathers the low bits of eight bytes in its top byte.
        let gather =
            |eight| (u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
        u64::from_le_bytes(std::array::from_fn(|byte| gather(has.as_chunks().0[byte])))
    }

    /// What a change of these channels in a parent's world pose can do to a child's.
    #[inline]
    pub(crate) fn passed_down(self) -> Self {
        // A scale can change all three, and a rotation the position too.
        let own = self.0 & Self::ALL.0;
        Self(own | own >> 1 | own >> 2)
    }
}

impl BitOr for Channels {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Channels {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}
