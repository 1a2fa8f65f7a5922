//! Links that pass on only some of the parent's channels.

use std::ops::BitOr;

use glam::{DQuat, DVec3};

use super::Hierarchy;
use super::nodes::{DROPS_POSITION, DROPS_ROTATION, DROPS_SCALE, Nodes};
use crate::Pose;
use crate::error::{Error, Result};
use crate::math::{Inverse, Matrix, Mirror, fit};
use crate::store::Slot;

/// The channels of its parent's world pose that a child composes with. Join them with `|`.
///
/// With fewer than all, the child's frame is made from the parent's nearest [`Fit`](crate::Fit).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Inherit {
    position: bool,
    rotation: bool,
    scale: bool,
}

impl Inherit {
    /// The whole world matrix, shear included. This is the default.
    pub const ALL: Self = Self::new(true, true, true);
    /// The position, as for a health bar.
    pub const POSITION: Self = Self::new(true, false, false);
    /// The rotation.
    pub const ROTATION: Self = Self::new(false, true, false);
    /// The scale.
    pub const SCALE: Self = Self::new(false, false, true);
    /// Position and rotation, as for a sword in the hand of a scaled model.
    pub const UNSCALED: Self = Self::new(true, true, false);

    /// Chooses each channel.
    pub const fn new(position: bool, rotation: bool, scale: bool) -> Self {
        Self {
            position,
            rotation,
            scale,
        }
    }

    /// Whether it has every channel of `other`.
    pub fn contains(self, other: Self) -> bool {
        self | other == self
    }

    /// The frame that a parent with this world pose gives.
    pub fn of(self, parent: Pose) -> Pose {
        Pose {
            position: if self.position {
                parent.position
            } else {
                DVec3::ZERO
            },
            rotation: if self.rotation {
                parent.rotation
            } else {
                DQuat::IDENTITY
            },
            scale: if self.scale { parent.scale } else { DVec3::ONE },
        }
    }

    pub(crate) fn frame(self, parent: &Matrix, mirror: Mirror) -> Matrix {
        match self {
            Self::ALL => *parent,
            Self::POSITION => Matrix::from_parts(&glam::DMat3::IDENTITY, parent.position()),
            _ => Matrix::from_pose(&self.of(fit(parent, mirror).pose)),
        }
    }

    pub(crate) fn mirror(self, parent: Mirror) -> Mirror {
        if self.scale { parent } else { Mirror::NONE }
    }

    fn flags(self) -> u8 {
        let flag = |kept: bool, flag| if kept { 0 } else { flag };
        flag(self.position, DROPS_POSITION)
            | flag(self.rotation, DROPS_ROTATION)
            | flag(self.scale, DROPS_SCALE)
    }
}

impl Default for Inherit {
    fn default() -> Self {
        Self::ALL
    }
}

impl BitOr for Inherit {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self::new(
            self.position | other.position,
            self.rotation | other.rotation,
            self.scale | other.scale,
        )
    }
}

/// What a node's local pose is relative to: some or all of a parent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct ParentFrame {
    pub(crate) slot: Slot,
    pub(crate) inherit: Inherit,
}

impl ParentFrame {
    #[inline(always)]
    pub(crate) fn whole(slot: Slot) -> Self {
        Self {
            slot,
            inherit: Inherit::ALL,
        }
    }

    #[inline(always)]
    pub(crate) fn is_whole(self) -> bool {
        self.inherit == Inherit::ALL
    }
}

impl Nodes {
    #[inline(always)]
    pub(super) fn channels_inherited(&self, slot: Slot) -> Inherit {
        if !self.frame(slot).is_special() {
            return Inherit::ALL;
        }
        let has = |flag| self.metas[slot as usize].flags & flag == 0;
        Inherit::new(has(DROPS_POSITION), has(DROPS_ROTATION), has(DROPS_SCALE))
    }
}

impl Hierarchy {
    #[inline(always)]
    pub(crate) fn inherit(&self, slot: Slot) -> Inherit {
        self.nodes.channels_inherited(slot)
    }

    /// Keeps the local pose.
    #[inline(always)]
    pub(crate) fn set_inherit(&mut self, slot: Slot, inherit: Inherit) {
        if self.inherit(slot) != inherit {
            self.set_flag(slot, DROPS_POSITION | DROPS_ROTATION | DROPS_SCALE, false);
            self.set_flag(slot, inherit.flags(), true);
            self.reframe(slot);
        }
    }

    /// What the node's local pose is relative to: `None` for a root, and while the node waits.
    #[inline(always)]
    pub(crate) fn parent_frame(&self, slot: Slot) -> Option<ParentFrame> {
        Some(ParentFrame {
            slot: self.frame(slot)?,
            inherit: self.inherit(slot),
        })
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn frame_world(&mut self, frame: ParentFrame) -> Matrix {
        let parent = self.refresh(frame.slot);
        if frame.is_whole() {
            return parent;
        }
        // Taken apart, or the quick case would pass through this call's memory too.
        let [x, y, z] = self.frame_now(frame).0;
        Matrix([x, y, z])
    }

    /// `frame_world` for a reader, which costs the parent's depth if that is stale.
    #[inline(never)]
    pub(crate) fn frame_now(&self, frame: ParentFrame) -> Matrix {
        let (parent, inherited) = self.world_and_inherited(frame.slot);
        frame.inherit.frame(&parent, inherited.mirror)
    }

    #[inline]
    pub(crate) fn frame_pose(&mut self, frame: ParentFrame) -> Pose {
        frame.inherit.of(self.fresh_pose(frame.slot))
    }

    pub(crate) fn frame_mirror(&mut self, frame: ParentFrame) -> Mirror {
        frame.inherit.mirror(self.fresh_mirror(frame.slot))
    }

    #[inline]
    pub(crate) fn frame_inverse(&mut self, frame: ParentFrame) -> Result<Inverse> {
        match self.frame_world(frame).inverse() {
            Some(inverse) => Ok(inverse),
            None => Err(Error::SingularParent(self.id(frame.slot))),
        }
    }
}
