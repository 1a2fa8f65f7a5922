//! The options of aims, reaches and constraints.

use crate::fields::*;
use crate::{Axes, Target};

/// Each target with its weight.
type Sources = std::sync::Arc<[(Target, f64)]>;

/// The table of fields of an aim.
#[doc(hidden)]
#[macro_export]
macro_rules! aim_fields {
    ($generator:ident! $arguments:tt) => {
        $crate::aim_fields! { $generator! $arguments with {
            /// A nose and an up axis in place of its own, as a bone often needs.
            axes: Option<Axes>, "axes";
        }}
    };
    // Bevy and scene files have other names for the axes, and give their own last row.
    ($generator:ident! $arguments:tt with { $($axes:tt)* }) => {
        $generator! {
            $arguments
            /// Aims at once, and with no limits.
            fn new(target: Target);
            /// What to aim at. A bare point is in the world.
            target: Target, "target";
            /// Acts on the bone or descendant of this name instead, as soon as there is one.
            bone: Option<Text>, "bone";
            /// The least and the most yaw, right-handed about the input pose's up axis. The range must
            /// include zero, and the aim never sweeps through what lies outside it.
            yaw: Option<Limits>, "yaw";
            /// The least and the most pitch, which is positive upward. The range must include zero.
            pitch: Option<Limits>, "pitch";
            /// Scales both angles, from 0 for the input pose to 1.
            weight: Number = 1.0, "weight", share;
            /// The seconds in which half of each remaining angle closes, alike at any frame rate.
            half_life: Number, "halfLife", not_negative;
            /// Limits each angle to this many radians a second.
            max_turn_rate: Option<Number>, "maxTurnRate", positive;
            /// The local point from which the ray along the nose hits the target.
            muzzle: Vector, "muzzle";
            $($axes)*
        }
    };
}

aim_fields!(declare_options! {
    /// A rig that turns a node's nose to a target: by a yaw about the input pose's up axis, and then by
    /// a pitch toward that axis.
    ///
    /// Both angles count from the input pose. They are clamped to their limits, scaled by the weight,
    /// and then approached from zero. It keeps its yaw while the target is straight above or below,
    /// and goes back to its input at its own rate when the target dies.
    ///
    /// ```
    /// # use towline::{Aim, Pose, Scene, glam::DVec3};
    /// let mut scene = Scene::new();
    /// let turret = scene.spawn(Pose::IDENTITY)?;
    /// let drone = scene.spawn(Pose::at(3.0, 9.0, 4.0))?;
    /// scene.set_aims(turret, [Aim::new(drone).pitch(0.0, 0.0)])?;
    /// scene.step(1.0 / 60.0)?;
    /// let nose = scene.direction_to_world(turret, DVec3::Z).unwrap();
    /// assert!(nose.distance(DVec3::new(0.6, 0.0, 0.8)) < 1e-12);
    /// # Ok::<(), towline::Error>(())
    /// ```
    #[derive(Debug, Clone, PartialEq)]
    pub struct Aim
});
aim_fields!(checks! { Aim });
aim_fields!(stored_as_map! { Aim, bone_first });

/// The table of fields of a reach.
#[doc(hidden)]
#[macro_export]
macro_rules! reach_fields {
    ($generator:ident! $arguments:tt) => {
        $generator! {
            $arguments
            /// Reaches with two bones.
            fn new(target: Target);
            /// Where the tip is to land. A bare point is in the world.
            target: Target, "target";
            /// Makes the tip the bone or descendant of this name, as soon as there is one.
            bone: Option<Text>, "bone";
            /// What the chain bends toward. Without one it keeps the side to which the input pose bends it.
            pole: Option<Target>, "pole";
            /// How many ancestors turn, from 2 to 64.
            bones: BoneCount = 2, "bones";
            /// Mixes each joint's local rotation, from 0 for the input pose to 1 for the solution.
            weight: Number = 1.0, "weight", share;
            /// Over this last share of its length the chain falls short of the target, so that a knee does
            /// not snap. It is straight once the target is as far beyond its reach.
            soften: Number, "soften", share;
            /// Also gives the tip the target's world rotation.
            match_rotation: bool, "matchRotation";
        }
    };
}

reach_fields!(declare_options! {
    /// A rig that turns a node's ancestors so that the node lands on a target: inverse kinematics.
    ///
    /// No local position or scale changes. A target that is too far or too near gives the closest pose
    /// there is, and without a living one the chain has its input.
    ///
    /// ```
    /// # use towline::{Pose, Reach, Scene};
    /// let mut scene = Scene::new();
    /// let shoulder = scene.spawn(Pose::IDENTITY)?;
    /// let elbow = scene.spawn_child(shoulder, Pose::at(0.0, 0.0, 3.0))?;
    /// let hand = scene.spawn_child(elbow, Pose::at(0.0, 0.0, 4.0))?;
    /// scene.set_reaches(hand, [Reach::new([0.0, 0.0, 5.0]).pole([0.0, 9.0, 0.0])])?;
    /// scene.step(1.0 / 60.0)?;
    /// assert!(scene.world_position(elbow).unwrap().distance([0.0, 2.4, 1.8].into()) < 1e-12);
    /// # Ok::<(), towline::Error>(())
    /// ```
    #[derive(Debug, Clone, PartialEq)]
    pub struct Reach
});
reach_fields!(checks! { Reach });
reach_fields!(stored_as_map! { Reach, bone_first });

/// The table of fields of a constraint.
#[doc(hidden)]
#[macro_export]
macro_rules! constraint_fields {
    ($generator:ident! $arguments:tt) => {
        $generator! {
            $arguments
            /// Takes the position and the rotation of several sources, each with a weight.
            fn between(sources: Sources);
            /// What to take the pose of, in any order, each with a weight that is not negative.
            sources: Sources, "sources";
            /// Acts on the bone or descendant of this name instead, as soon as there is one.
            bone: Option<Text>, "bone";
            /// Takes the position, along all or some of the world's x, y and z.
            position: AxisSet = [true; 3], "position";
            /// Takes the rotation.
            rotation: bool = true, "rotation";
            /// Takes the scale.
            scale: bool, "scale";
            /// From 0 for the input pose to 1 for the sources.
            weight: Number = 1.0, "weight", share;
        }
    };
}

constraint_fields!(declare_options! {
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
    pub struct Constraint
});
constraint_fields!(checks! { Constraint });
constraint_fields!(stored_as_map! { Constraint, bone_first });

impl Constraint {
    /// Takes the position and the rotation of one source.
    pub fn new(source: impl Into<Target>) -> Self {
        Self::between([(source, 1.0)])
    }
}
