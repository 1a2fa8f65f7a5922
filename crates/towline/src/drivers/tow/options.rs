//! The options of a tow.

use crate::Target;
use crate::fields::*;

/// The table of fields of a tow.
#[doc(hidden)]
#[macro_export]
macro_rules! tow_fields {
    ($generator:ident! $arguments:tt) => {
        $generator! {
            $arguments
            /// A bar of `length` world units, from the hitch at `target`.
            fn new(target: Target, length: Number);
            /// The hitch. A bare point is in the world.
            target: Target, "target";
            /// From the hitch to the axle. It may change, as a winch's does.
            length: Number, "length", positive;
            /// Makes it a free rope, which only pulls.
            slack: bool, "slack";
            /// Lets it swing every way, as in space, and not on a hinge about the target's up axis.
            /// So does one that begins a whole length above or below its hitch.
            free: bool, "free";
        }
    };
}

tow_fields!(declare_options! {
    /// Makes a node an axle at a fixed length from a hitch, with its nose toward it.
    ///
    /// It moves only along that line, so it cuts corners as a trailer does, and can be backed up. The
    /// hitch counts as moving evenly through a step, and the curve is exact for that. The node's parent is
    /// the ground that it rolls on.
    ///
    /// It hinges about its target's up axis, and keeps the height under the hitch that it began with. On
    /// flat ground it stays level, and pulled up a ramp it follows the slope.
    ///
    /// ```
    /// # use towline::{Pose, Scene, Tow};
    /// let mut scene = Scene::new();
    /// let (lorry, trailer) = (scene.spawn(Pose::IDENTITY)?, scene.spawn(Pose::at(0.0, 0.0, -4.0))?);
    /// scene.set_tow(trailer, Tow::new(lorry, 4.0))?;
    /// scene.set_position(lorry, [0.0, 0.0, 10.0])?;
    /// scene.step(1.0)?;
    /// assert_eq!(scene.world_position(trailer), Some([0.0, 0.0, 6.0].into()));
    /// # Ok::<(), towline::Error>(())
    /// ```
    #[derive(Debug, Clone, PartialEq)]
    pub struct Tow
});
tow_fields!(checks! { Tow });
tow_fields!(stored_as_map! { Tow });
