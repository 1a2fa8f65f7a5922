use glam::{BVec3, DVec3};

use super::{Constraint, Memory, Rig, Work, listed_rig};
use crate::math::{Matrix, fit, slerp, unit_or};
use crate::solve::mean;
use crate::{Pose, Target};

impl Constraint {
    /// The mean, or with `unjumped` what it would be but for jumps. Also whether that differs, and by a teleport.
    fn goal(&self, work: &mut Work<'_, '_>, unjumped: bool) -> Option<(Pose, Option<bool>)> {
        let mut has_teleport = None;
        work.buffers.sources.clear();
        for (index, (source, weight)) in self.sources.iter().enumerate() {
            let Some(source) = work.locate(index, source).filter(|_| *weight > 0.0) else {
                continue;
            };
            let mut pose = work.pose_of(source);
            if let Some(unjump) = work.unjump(work.slot, source) {
                has_teleport = has_teleport.max(Some(work.is_teleport(source)));
                if unjumped {
                    (pose.position, pose.rotation) =
                        (unjump.point(pose.position), unjump.turn() * pose.rotation);
                }
            }
            work.buffers.sources.push((pose, *weight));
        }
        Some((mean(&mut work.buffers.sources)?, has_teleport))
    }

    /// The local pose that mixes a world pose into the input.
    fn mix(&self, goal: &Pose, work: &mut Work<'_, '_>) -> Pose {
        let (space, slot) = (&mut work.cx.space, work.slot);
        let (mut pose, frame) = (*space.local(slot), space.frame(slot));
        let lerp = |from: DVec3, to: DVec3| match self.weight == 1.0 {
            true => to,
            false => from + (to - from) * self.weight,
        };
        if self.position.contains(&true) {
            let here = space.position(slot);
            let there = DVec3::select(BVec3::from(self.position), lerp(here, goal.position), here);
            pose.position = space.point_in(frame, there).unwrap_or(pose.position);
        }
        if self.rotation {
            let to = space
                .rotation_in(frame, goal.rotation)
                .unwrap_or(pose.rotation);
            let mixed = if self.weight == 1.0 {
                to
            } else {
                slerp(pose.rotation, to, self.weight)
            };
            pose.rotation = unit_or(mixed, pose.rotation);
        }
        if self.scale {
            let unscaled = space
                .world_above(slot)
                .then(&Matrix::from_pose(&pose.with_scale(DVec3::ONE)));
            let above = frame.map_or(DVec3::ONE, |_| {
                fit(&unscaled, space.mirror_above(slot)).pose.scale
            });
            let to = goal.scale / above;
            let to = DVec3::select(to.is_finite_mask(), to, pose.scale);
            pose.scale = lerp(pose.scale, to);
        }
        pose
    }
}

impl Rig for Constraint {
    type Memory = Memory;

    listed_rig!("constraint", "constraints");

    fn targets(&self) -> impl Iterator<Item = &Target> {
        self.sources.iter().map(|(source, _)| source)
    }

    fn targets_mut(&mut self) -> impl Iterator<Item = &mut Target> {
        std::sync::Arc::make_mut(&mut self.sources)
            .iter_mut()
            .map(|(source, _)| source)
    }

    fn solve(&self, work: &mut Work<'_, '_>, _: &mut Memory) {
        let Some((goal, has_teleport)) = self.goal(work, false).filter(|_| self.weight > 0.0)
        else {
            return;
        };
        let output = self.mix(&goal, work);
        let unjumped = has_teleport
            .and_then(|_| self.goal(work, true))
            .map(|(goal, _)| self.mix(&goal, work));
        work.write(work.slot, &output);
        if let Some(unjumped) = unjumped {
            work.note_jump(work.slot, &unjumped, has_teleport == Some(true));
        }
    }
}
