//! The options of a path.

use std::sync::Arc;

use crate::error::{Error, Result};
use crate::fields::*;
use crate::runner::Copying;
use crate::{Ease, NodeId, Target};

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Knot {
    pub(crate) target: Target,
    /// A waypoint, not a control point.
    pub(crate) ends_leg: bool,
}

/// The table of fields of a path, apart from its waypoints.
#[doc(hidden)]
#[macro_export]
macro_rules! path_fields {
    ($generator:ident! $arguments:tt) => {
        $generator! {
            $arguments
            /// A path without waypoints yet.
            fn new(speed: Number);
            /// Units a second, in the frame of the mover's parent.
            speed: Number, "speed", positive;
            /// Stays on the last target for this many seconds before completing.
            hold: Number, "hold", not_negative;
            /// One easing over the whole way. The default is linear.
            ease: Ease, "ease";
            /// Goes on from the last waypoint to the first, measuring each lap anew, and never completes.
            looped: bool, "loop";
            /// Turns the mover's nose along the path, upright in its parent's frame.
            face_forward: bool, "faceForward";
        }
    };
}

path_fields!(declare_options! {
    /// A way to travel from wherever a node is, through waypoints that may move.
    ///
    /// The duration is fixed at activation, as the length then divided by the speed. The mover lands
    /// exactly on the last target when that time has passed, wherever the target has gone.
    ///
    /// ```
    /// # use towline::{Path, Pose, Scene};
    /// let mut scene = Scene::new();
    /// let coin = scene.spawn(Pose::IDENTITY)?;
    /// let player = scene.spawn(Pose::at(10.0, 0.0, 0.0))?;
    /// scene.set_path(coin, "collect", Path::new(5.0).to(player))?;
    /// scene.activate_path(coin, "collect")?;
    /// scene.set_position(player, [0.0, 40.0, 0.0])?;
    /// scene.step(2.0)?;
    /// assert_eq!(scene.world_position(coin), scene.world_position(player));
    /// # Ok::<(), towline::Error>(())
    /// ```
    #[derive(Debug, Clone, PartialEq)]
    pub struct Path { pub(crate) knots: Arc<Vec<Knot>> }
});
path_fields!(checks! { Path, then check_waypoints });

impl Path {
    /// Adds a straight leg.
    #[must_use]
    pub fn to(mut self, target: impl Into<Target>) -> Self {
        let knots = Arc::make_mut(&mut self.knots);
        // Most paths are short, and a scene may have a great many.
        if knots.len() < 4 {
            knots.reserve_exact(1);
        }
        knots.push(Knot {
            target: target.into(),
            ends_leg: true,
        });
        self
    }

    /// Adds a Bézier curve with any number of control points.
    #[must_use]
    pub fn curve_to(
        mut self,
        target: impl Into<Target>,
        controls: impl IntoIterator<Item = impl Into<Target>>,
    ) -> Self {
        let controls = controls.into_iter().map(|control| Knot {
            target: control.into(),
            ends_leg: false,
        });
        Arc::make_mut(&mut self.knots).extend(controls);
        self.to(target)
    }

    /// Each waypoint, with the control points of the curve that leads to it.
    pub fn waypoints(&self) -> impl Iterator<Item = (&Target, impl Iterator<Item = &Target>)> {
        let legs = self.knots.split_inclusive(|knot| knot.ends_leg);
        legs.filter_map(<[Knot]>::split_last)
            .map(|(end, controls)| (&end.target, controls.iter().map(|knot| &knot.target)))
    }

    pub(super) fn copy(&mut self, mover: NodeId, copying: &mut Copying<'_>) {
        for knot in Arc::make_mut(&mut self.knots) {
            copying.target(&mut knot.target, Some(mover));
        }
    }

    fn check_waypoints(&self) -> Result {
        if !self.knots.last().is_some_and(|knot| knot.ends_leg) {
            return Err(Error::EmptyPath);
        }
        self.knots
            .iter()
            .try_for_each(|knot| knot.target.validate("a waypoint"))
    }
}

crate::saved::stored_as!(pub v1::Path for Path { knots, speed, hold, ease, looped, face_forward });
crate::saved::stored_as!(v1::Knot for Knot { target, ends_leg });
