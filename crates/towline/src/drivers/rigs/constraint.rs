use std::sync::Arc;

use glam::{BVec3, DVec3};

use super::{Memory, Rig, Work, listed_rig};
use crate::error::{Result, not_negative, share};
use crate::math::{Matrix, fit, slerp, unit_or};
use crate::saved::open_serde;
use crate::solve::mean;
use crate::{Pose, Target};

/// A rig that mixes the weighted mean of its sources' world poses into a node's input pose.
///
/// A source that is dead or has not arrived drops out, and with none left the input stays.
///
/// ```
/// # use towline::{Constraint, Pose, Scene};
/// let mut scene = Scene::new();
/// let left = scene.spawn(Pose::at(0.0, 1.0, 0.0))?;
/// let right = scene.spawn(Pose::at(8.0, 1.0, 0.0))?;
/// let shadow = scene.spawn(Pose::IDENTITY)?;
/// let between = Constraint::between([(left, 1.0), (right, 3.0)]);
/// scene.set_constraints(shadow, [between.position_axes([true, false, true])])?;
/// scene.step(1.0 / 60.0)?;
/// assert_eq!(scene.world_position(shadow), Some([6.0, 0.0, 0.0].into()));
/// # Ok::<(), towline::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Constraint {
    bone: Option<Arc<str>>,
    sources: Arc<[(Target, f64)]>,
    position: [bool; 3],
    rotation: bool,
    scale: bool,
    weight: f64,
}

impl Constraint {
    /// Takes the position and the rotation of one source.
    pub fn new(source: impl Into<Target>) -> Self {
        Self::between([(source, 1.0)])
    }

    /// Takes them from several, each with a weight that is not negative. Their order does not matter.
    pub fn between(sources: impl IntoIterator<Item = (impl Into<Target>, f64)>) -> Self {
        Self {
            bone: None,
            sources: sources
                .into_iter()
                .map(|(source, weight)| (source.into(), weight))
                .collect(),
            position: [true; 3],
            rotation: true,
            scale: false,
            weight: 1.0,
        }
    }

    /// The same options with other sources.
    #[must_use]
    pub fn retarget(self, sources: impl IntoIterator<Item = (impl Into<Target>, f64)>) -> Self {
        Self {
            sources: Self::between(sources).sources,
            ..self
        }
    }

    /// Acts on the node of this name below its holder, as soon as there is one.
    #[must_use]
    pub fn bone(self, name: &str) -> Self {
        Self {
            bone: Some(name.into()),
            ..self
        }
    }

    /// Whether it takes the position. It does by default.
    #[must_use]
    pub fn position(self, on: bool) -> Self {
        self.position_axes([on; 3])
    }

    /// Takes the position only along these of the world's x, y and z.
    #[must_use]
    pub fn position_axes(self, position: [bool; 3]) -> Self {
        Self { position, ..self }
    }

    /// Whether it takes the rotation. It does by default.
    #[must_use]
    pub fn rotation(self, rotation: bool) -> Self {
        Self { rotation, ..self }
    }

    /// Whether it takes the scale. By default it does not.
    #[must_use]
    pub fn scale(self, scale: bool) -> Self {
        Self { scale, ..self }
    }

    /// From 0 for the input to 1, the default, for the sources.
    #[must_use]
    pub fn weight(self, weight: f64) -> Self {
        Self { weight, ..self }
    }

    /// The mean, or with `unjumped` what it would be but for jumps. Also whether that differs, and by a cut.
    fn goal(&self, work: &mut Work<'_, '_>, unjumped: bool) -> Option<(Pose, Option<bool>)> {
        let mut has_cut = None;
        work.sources.clear();
        for (index, (source, weight)) in self.sources.iter().enumerate() {
            let Some(source) = work.sight(index, source).filter(|_| *weight > 0.0) else {
                continue;
            };
            let mut pose = work.pose_of(source);
            if let Some(unjump) = work.unjump(work.slot, source) {
                has_cut = has_cut.max(Some(work.is_cut(source)));
                if unjumped {
                    (pose.position, pose.rotation) =
                        (unjump.point(pose.position), unjump.turn() * pose.rotation);
                }
            }
            work.sources.push((pose, *weight));
        }
        Some((mean(work.sources)?, has_cut))
    }

    /// The local pose that mixes a world pose into the input.
    fn mix(&self, goal: &Pose, work: &mut Work<'_, '_>) -> Pose {
        let (space, slot) = (&mut work.cx.space, work.slot);
        let (mut pose, frame) = (*space.local(slot), space.frame(slot));
        let lerp = |from: DVec3, to: DVec3| {
            if self.weight == 1.0 {
                to
            } else {
                from + (to - from) * self.weight
            }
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
            pose.scale = lerp(
                pose.scale,
                DVec3::select(to.is_finite_mask(), to, pose.scale),
            );
        }
        pose
    }
}

impl Rig for Constraint {
    listed_rig!("constraints");

    fn targets(&self) -> impl Iterator<Item = &Target> {
        self.sources.iter().map(|(source, _)| source)
    }

    fn validate(&self) -> Result {
        share("weight", self.weight)?;
        self.sources.iter().try_for_each(|(source, weight)| {
            not_negative("a source's weight", *weight).and(source.validate("a source's offset"))
        })
    }

    fn solve(&self, work: &mut Work<'_, '_>, _: &mut Memory) {
        let Some((goal, has_cut)) = self.goal(work, false).filter(|_| self.weight > 0.0) else {
            return;
        };
        let output = self.mix(&goal, work);
        let unjumped = has_cut
            .and_then(|_| self.goal(work, true))
            .map(|(goal, _)| self.mix(&goal, work));
        work.write(work.slot, &output);
        if let Some(unjumped) = unjumped {
            work.note_jump(work.slot, &unjumped, has_cut == Some(true));
        }
    }
}

open_serde! {
    Constraint from Constraint::between([(DVec3::ZERO, 0.0); 0]);
    "bone" => bone,
    "sources" => sources,
    "position" => position,
    "rotation" => rotation,
    "scale" => scale,
    "weight" => weight,
}
