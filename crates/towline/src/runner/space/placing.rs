//! Turning a place in the world into a local one, and writing that.

use glam::{DQuat, DVec3};

use super::Space;
use crate::hierarchy::ParentFrame;
use crate::math::{is_unit, unit_or};
use crate::store::Slot;

/// How a node is to be turned, in the world.
#[derive(Clone, Copy)]
pub(crate) enum Turn {
    Stay,
    To(DQuat),
    /// With its nose along this.
    Along(DVec3),
}

/// Where a node is to go in its parent's frame.
#[derive(Clone, Copy)]
pub(crate) enum Placement {
    /// Under a flat parent there is nowhere to go.
    Stay,
    At(DVec3, DQuat),
    Overflow,
}

impl Placement {
    #[inline(always)]
    fn checked(position: DVec3, rotation: DQuat) -> Self {
        if position.element_sum() * 0.0 == 0.0 && is_unit(rotation) {
            return Self::At(position, rotation);
        }
        std::hint::cold_path();
        let rotation = unit_or(rotation, DQuat::NAN);
        match position.is_finite() && rotation.is_finite() {
            true => Self::At(position, rotation),
            false => Self::Overflow,
        }
    }
}

impl Space<'_> {
    /// The local place for a world position, if any, and a turn with the top toward the unit vector `up`.
    #[inline(always)]
    pub(crate) fn placement(
        &self,
        slot: Slot,
        position: Option<DVec3>,
        turn: Turn,
        up: DVec3,
    ) -> Placement {
        if let Some(frame) = self.frame(slot) {
            return self.placement_in(frame, slot, position, turn, up);
        }
        let local = self.local(slot);
        let rotation = match turn {
            Turn::Stay => local.rotation,
            Turn::To(rotation) => rotation,
            Turn::Along(nose) => self.facing(slot, nose, up),
        };
        Placement::checked(position.unwrap_or(local.position), rotation)
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn placement_in(
        &self,
        frame: ParentFrame,
        slot: Slot,
        position: Option<DVec3>,
        turn: Turn,
        up: DVec3,
    ) -> Placement {
        let (mut local, world) = (*self.local(slot), self.read_frame(frame));
        if position.is_some() || matches!(turn, Turn::Along(_)) {
            let Some((solid, inverse)) = world.solid() else {
                return Placement::Stay;
            };
            local.position = position.map_or(local.position, |position| inverse.point(position));
            if let Turn::Along(nose) = turn {
                // What is at right angles to this in the frame is level in the world.
                let up = (solid.linear().transpose() * up).normalize_or(up);
                local.rotation = self.facing(slot, inverse.direction(nose), up);
            }
        }
        if let Turn::To(rotation) = turn {
            let rotation = unit_or(rotation, DQuat::NAN);
            let mirror = self.hierarchy.world_and_inherited(frame.slot).1.mirror;
            let relative = self.read_frame_pose(frame).rotation.conjugate() * rotation;
            local.rotation = frame.inherit.mirror(mirror).reflect(relative);
        }
        Placement::checked(local.position, local.rotation)
    }

    /// Returns false if the pose would overflow.
    #[inline(always)]
    pub(crate) fn put(&mut self, slot: Slot, placement: Placement) -> bool {
        if let Placement::At(position, rotation) = placement {
            self.drive(slot, position, rotation);
        }
        !matches!(placement, Placement::Overflow)
    }

    /// Sets the world position, rotation or both. It returns false if the pose would overflow.
    #[inline(always)]
    pub(crate) fn place(
        &mut self,
        slot: Slot,
        position: Option<DVec3>,
        rotation: Option<DQuat>,
    ) -> bool {
        let turn = rotation.map_or(Turn::Stay, Turn::To);
        self.place_turned(slot, position, turn, DVec3::ZERO)
    }

    /// Like `place`, but it points the nose along a world direction, with the top toward the unit vector `up`.
    #[inline(always)]
    pub(crate) fn place_along(
        &mut self,
        slot: Slot,
        position: Option<DVec3>,
        nose: DVec3,
        up: DVec3,
    ) -> bool {
        self.place_turned(slot, position, Turn::Along(nose), up)
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    fn place_turned(&mut self, slot: Slot, position: Option<DVec3>, turn: Turn, up: DVec3) -> bool {
        self.refresh_above(slot);
        self.put(slot, self.placement(slot, position, turn, up))
    }
}
