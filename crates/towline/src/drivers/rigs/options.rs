//! The options of each kind of rig.

use crate::error::{Result, require};
use crate::fields::*;
use crate::model::secondary::MOST_COLLIDERS;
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
            /// How many ancestors share the turn with it evenly, as a neck and a spine do with a head.
            /// The limits are for the whole turn.
            bones: BoneCount, "bones", up_to_64;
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

/// The table of fields of a spring.
#[doc(hidden)]
#[macro_export]
macro_rules! spring_fields {
    ($generator:ident! $arguments:tt) => {
        $generator! {
            $arguments
            /// Swings one bone, without gravity.
            fn new();
            /// Makes the tip the bone or descendant of this name, as soon as there is one.
            bone: Option<Text>, "bone";
            /// How many ancestors swing, from 1 to 64.
            bones: BoneCount = 1, "bones", from_1_to_64;
            /// How hard each bone is pulled to its input direction.
            stiffness: Number = 1.0, "stiffness", not_negative;
            /// The share of its speed that each bone's tail loses in a sixtieth of a second.
            drag: Number = 0.4, "drag", share;
            /// A steady pull in the world, in the units of the stiffness.
            gravity: Vector, "gravity";
            /// The radius of the ball at each bone's tail.
            radius: Number, "radius", not_negative;
            /// Whose `Collider`s push the tails out, in this order.
            colliders: Links, "colliders";
            /// What the tails move along with, so that its motion is not felt.
            center: Option<Link>, "center";
            /// Scales each joint's turn, from 0 for the input pose to 1.
            weight: Number = 1.0, "weight", share;
        }
    };
}

spring_fields!(declare_options! {
    /// A rig that lets a node's ancestors lag and swing, as hair, tails and aerials do.
    ///
    /// It follows the VRM specification at 60 ticks a second, whatever the frame rate, and runs at most
    /// [`MOST_TICKS`](Self::MOST_TICKS) in a step. Forces and the radius take the world scale of the
    /// node that holds it.
    ///
    /// ```
    /// # use towline::{Pose, Scene, Spring, Velocity};
    /// let mut scene = Scene::new();
    /// let car = scene.spawn(Pose::IDENTITY)?;
    /// let mast = scene.spawn_child(car, Pose::IDENTITY)?;
    /// let tip = scene.spawn_child(mast, Pose::at(0.0, 1.0, 0.0))?;
    /// scene.set_velocity(car, Velocity::new([0.0, 0.0, 3.0], [0.0; 3]))?;
    /// scene.set_springs(tip, [Spring::new().stiffness(2.0).drag(0.5)])?;
    /// (0..5).try_for_each(|_| scene.step(1.0))?;
    /// let lean = scene.world_position(tip).unwrap() - scene.world_position(mast).unwrap();
    /// assert!(lean.distance([0.0, 0.8, -0.6].into()) < 1e-9);
    /// # Ok::<(), towline::Error>(())
    /// ```
    #[derive(Debug, Clone, PartialEq)]
    pub struct Spring
});
spring_fields!(checks! { Spring, then check_count });
spring_fields!(stored_as_map! { Spring });

impl Default for Spring {
    fn default() -> Self {
        Self::new()
    }
}

impl Spring {
    /// The most ticks in one step. Through the earlier part of a longer step the tails ride along.
    pub const MOST_TICKS: u32 = 120;

    fn check_count(&self) -> Result {
        let (count, field) = (self.colliders.len(), "the number of colliders");
        require(count <= MOST_COLLIDERS, field, "at most 1024", count as f64)
    }
}

/// The table of fields of feet.
#[doc(hidden)]
#[macro_export]
macro_rules! feet_fields {
    ($generator:ident! $arguments:tt) => {
        $generator! {
            $arguments
            /// Feet on legs of two bones, for a body of about a person's size.
            fn new(ankles: Texts);
            /// The bones or descendants at the ends of the legs, from 1 to 16 of them.
            ankles: Texts, "ankles";
            /// The bone that sinks to the lowest foot. Without one it is the nearest that is above every leg.
            pelvis: Option<Text>, "pelvis";
            /// How many ancestors of each ankle turn, from 2 to 64.
            bones: BoneCount = 2, "bones";
            /// How far above and below the node's origin ground is sought.
            max_step: Number = 0.5, "maxStep", positive;
            /// The steepest slope that a foot tilts to, in radians.
            max_tilt: Number = 0.6, "maxTilt", not_negative;
            /// The seconds in which a foot takes up half of a step in the ground, or of a change in its slope.
            half_life: Number = 0.04, "halfLife", not_negative;
            /// Scales the whole correction, from 0 for the input pose to 1.
            weight: Number = 1.0, "weight", share;
        }
    };
}

feet_fields!(declare_options! {
    /// A rig that sets a character's feet down on the ground, and sinks its pelvis to the lowest.
    ///
    /// Clips are taken to be made for a level floor through the node's origin. Each foot ends as high
    /// above the ground as the input pose has it above that floor, and tilts to the slope. The ground
    /// is the scene's [`Collider`](crate::Collider)s, or whatever a host finds through
    /// [`Scene::casting`](crate::Scene::casting). Lengths take the node's world scale.
    #[derive(Debug, Clone, PartialEq)]
    pub struct Feet
});
feet_fields!(checks! { Feet, then check_count });
feet_fields!(stored_as_map! { Feet });

impl Feet {
    fn check_count(&self) -> Result {
        let (count, field) = (self.ankles.len(), "the number of ankles");
        require(
            (1..=16).contains(&count),
            field,
            "from 1 to 16",
            count as f64,
        )
    }
}
