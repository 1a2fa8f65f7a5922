//! What a solver reads, which other threads may be reading too.

use glam::{DQuat, DVec3};

use super::Space;
use crate::Pose;
use crate::hierarchy::ParentFrame;
use crate::math::Matrix;
use crate::runner::{Pass, Shared};
use crate::store::Slot;

/// The calls of `Space` that need no `&mut`, and its reads of poses in a form that needs none.
/// Such reads are never stale, but cost a node's depth unless it has been refreshed.
#[derive(Clone, Copy)]
pub(crate) struct Inputs<'a> {
    pub(in crate::runner) space: &'a Space<'a>,
    pub(crate) shared: &'a Shared,
    pub(crate) dt: f64,
    pub(crate) pass: Pass,
}

impl<'a> std::ops::Deref for Inputs<'a> {
    type Target = Space<'a>;

    #[inline(always)]
    fn deref(&self) -> &Space<'a> {
        self.space
    }
}

impl Space<'_> {
    #[inline(always)]
    pub(super) fn read_frame(&self, frame: ParentFrame) -> Matrix {
        match frame.is_whole() {
            true => self.hierarchy.world(frame.slot),
            false => self.hierarchy.frame_now(frame),
        }
    }

    #[inline(always)]
    pub(super) fn read_frame_pose(&self, frame: ParentFrame) -> Pose {
        frame.inherit.of(self.hierarchy.world_fit(frame.slot).pose)
    }
}

impl Inputs<'_> {
    #[inline(always)]
    pub(crate) fn world(&self, slot: Slot) -> Matrix {
        self.flat_matrix(self.hierarchy.world(slot))
    }

    #[inline(always)]
    pub(crate) fn frame_world(&self, frame: ParentFrame) -> Matrix {
        self.read_frame(frame)
    }

    #[inline(always)]
    pub(crate) fn frame_pose(&self, frame: ParentFrame) -> Pose {
        self.read_frame_pose(frame)
    }

    #[inline(always)]
    pub(crate) fn position(&self, slot: Slot) -> DVec3 {
        let local = self.local(slot).position;
        self.flat((self.frame(slot)).map_or(local, |frame| self.frame_world(frame).point(local)))
    }

    #[inline(always)]
    pub(crate) fn rotation(&self, slot: Slot) -> DQuat {
        self.hierarchy.world_rotation(slot)
    }

    /// A world point as a finite point in `frame`.
    #[inline(always)]
    pub(crate) fn point_in(&self, frame: Option<ParentFrame>, point: DVec3) -> Option<DVec3> {
        let local = match frame {
            Some(frame) => self.frame_world(frame).solid()?.1.point(point),
            None => point,
        };
        local.is_finite().then_some(local)
    }
}
