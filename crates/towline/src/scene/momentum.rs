//! How nodes were moving in the world, and the velocity that carries that on in a new frame.

use glam::DVec3;

use super::Scene;
use crate::hierarchy::ParentFrame;
use crate::math::fit;
use crate::solve::Motion;
use crate::store::Slot;
use crate::{Inherit, Velocity};

impl Scene {
    /// Works down from the nearest node at or above this one whose motion has been recorded.
    pub(super) fn motion(&mut self, slot: Slot) -> Motion {
        let (mut unrecorded, mut next, mut motion) = (Vec::new(), Some(slot), Motion::default());
        while let Some(slot) = next {
            if let Some(recorded) = self.recorded_motion(slot) {
                motion = recorded;
                break;
            }
            unrecorded.push(slot);
            next = self.hierarchy.frame(slot);
        }
        for slot in unrecorded.into_iter().rev() {
            let frame = self.hierarchy.parent_frame(slot);
            let carrier = self.passed_on(motion, frame);
            motion = carrier.at(self.hierarchy.fresh_position(slot));
            let is_free = !self.shared().taken.contains(slot);
            let own = self.shared().velocities.get(slot).filter(|_| is_free);
            let own = own.map(|own| (own.linear(), own.angular()));
            let measured = self.local_motion(self.hierarchy.id(slot));
            if let Some((linear, angular)) = measured.map(|own| (own.linear, own.angular)).or(own) {
                motion = motion.plus(self.out_of(frame, linear, angular));
                motion.span = measured.map_or(motion.span, |own| own.span);
            }
        }
        motion
    }

    fn recorded_motion(&mut self, slot: Slot) -> Option<Motion> {
        let node = self.hierarchy.id(slot);
        let here = self.hierarchy.fresh_position(slot);
        if let Some(own) = self.history(node).and_then(|history| history.last_motion()) {
            return Some(own.moved_to(here));
        }
        let (root, span, [before, after]) = self.last_step_of_bone(node)?;
        let whole = self.recorded_motion(root.index())?;
        let mirror = self.hierarchy.fresh_mirror(slot) ^ self.hierarchy.fresh_mirror(root.index());
        let own = Motion::between(&fit(&before, mirror).pose, &fit(&after, mirror).pose, span);
        let frame = ParentFrame::whole(root.index());
        let own = self.out_of(Some(frame), own.linear, own.angular);
        Some(whole.at(here).plus(own))
    }

    /// The motion of the frame that a parent with `motion` gives.
    fn passed_on(&mut self, motion: Motion, frame: Option<ParentFrame>) -> Motion {
        let Some(frame) = frame else {
            return Motion::default();
        };
        let part = |channel, value| match frame.inherit.contains(channel) {
            true => value,
            false => DVec3::ZERO,
        };
        Motion {
            origin: self.hierarchy.frame_world(frame).position(),
            linear: part(Inherit::POSITION, motion.linear),
            angular: part(Inherit::ROTATION, motion.angular),
            ..motion
        }
    }

    /// A linear and an angular velocity in a frame, as they are in the world.
    fn out_of(&mut self, frame: Option<ParentFrame>, linear: DVec3, angular: DVec3) -> [DVec3; 2] {
        let Some(frame) = frame else {
            return [linear, angular];
        };
        let angular = self.hierarchy.frame_mirror(frame).reflect_axis(angular);
        [
            self.hierarchy.frame_world(frame).direction(linear),
            self.hierarchy.frame_pose(frame).rotation * angular,
        ]
    }

    /// The velocity with which the node has `motion` in the world, unless its frame is flat.
    pub(super) fn velocity_for(&mut self, slot: Slot, motion: &Motion) -> Option<Velocity> {
        let (mut linear, mut angular) = (motion.linear, motion.angular);
        if let Some(frame) = self.hierarchy.parent_frame(slot) {
            let parent = self.motion(frame.slot);
            let carried = self
                .passed_on(parent, Some(frame))
                .at(self.hierarchy.fresh_position(slot));
            let world = self.hierarchy.frame_world(frame);
            linear = world.inverse()?.direction(linear - carried.linear);
            angular =
                self.hierarchy.frame_pose(frame).rotation.conjugate() * (angular - carried.angular);
            angular = self.hierarchy.frame_mirror(frame).reflect_axis(angular);
        }
        let old = self.shared().velocities.get(slot);
        let is_external = old.is_some_and(Velocity::is_external);
        let velocity = Velocity::new(linear, angular).external(is_external);
        velocity.validate().ok().map(|()| velocity)
    }
}
