//! The options of booms.

use crate::Target;
use crate::fields::*;

/// The table of fields of a boom.
#[doc(hidden)]
#[macro_export]
macro_rules! boom_fields {
    ($generator:ident! $arguments:tt) => {
        $generator! {
            $arguments
            /// A boom of length 5 along the scene's forward, with no lag.
            fn new(target: Target);
            /// What the pivot keeps to. A bare point is in the world.
            target: Target, "target";
            /// From the pivot to the camera, when nothing is in the way.
            length: Number = 5.0, "length", positive;
            /// Turns the view about up, right-handed.
            yaw: Number, "yaw";
            /// Turns the view toward up, so a negative one looks down.
            pitch: Number, "pitch";
            /// Adds the heading of the target's nose to the yaw.
            turn_with_target: bool, "turnWithTarget";
            /// The seconds in which the pivot closes half of what lies outside the dead zone.
            half_life: Number, "halfLife", not_negative;
            /// The half-extents of a box round the pivot, turned by the yaw, in which the target moves freely.
            dead_zone: Vector, "deadZone", not_negative;
            /// Leads the target by this many seconds of its velocity over the last step.
            look_ahead: Number, "lookAhead", not_negative;
            /// The radius of the ball that is cast from the target to the camera.
            radius: Number = 0.2, "radius", not_negative;
            /// The seconds in which the boom grows back half way. It shortens at once.
            return_half_life: Number = 0.3, "returnHalfLife", not_negative;
            /// The seconds in which the view takes up half of a change in the target's heading.
            turn_half_life: Number, "turnHalfLife", not_negative;
        }
    };
}

boom_fields!(declare_options! {
    /// Holds a camera behind a pivot, looking along itself and level, and keeps it out of walls.
    ///
    /// It meets the scene's [`Collider`](crate::Collider)s, or whatever a host finds for it through
    /// [`Scene::casting`](crate::Scene::casting).
    ///
    /// ```
    /// # use towline::{Boom, Collider, Pose, Scene};
    /// let mut scene = Scene::new();
    /// let [hero, camera, wall] = [0.0, 0.0, -4.0].map(|z| scene.spawn(Pose::at(0.0, 0.0, z)).unwrap());
    /// scene.set_collider(wall, Collider::cuboid([9.0, 9.0, 0.5]))?;
    /// scene.set_boom(camera, Boom::new(hero).length(6.0).radius(0.25))?;
    /// scene.step(1.0 / 60.0)?;
    /// assert_eq!(scene.world_position(camera), Some([0.0, 0.0, -3.25].into()));
    /// # Ok::<(), towline::Error>(())
    /// ```
    #[derive(Debug, Clone, PartialEq)]
    pub struct Boom
});
boom_fields!(checks! { Boom });
boom_fields!(stored_as_map! { Boom });
