//! Paths, and the targets that they and other drivers go for.

use std::sync::Arc;

use glam::DVec3;

use crate::error::{Error, Result, finite_vector};
use crate::fields::*;
use crate::{Ease, NodeId, Spot};

/// A waypoint or control point of a [`Path`], or what a rig goes for. All but a fixed point are read again on every step.
#[derive(Debug, Clone, PartialEq)]
pub struct Target {
    pub(crate) anchor: Anchor,
    pub(crate) place: Place,
}

/// The frame that a target's place is in.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Anchor {
    Parent,
    /// Where a lost target is held.
    World,
    Node(NodeId),
    Socket(NodeId, Arc<str>),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Place {
    Point(DVec3),
    Spot(Spot),
}

impl Target {
    /// A fixed point: for a path in the mover's parent frame, and for a rig in the world.
    pub fn point(point: impl Into<DVec3>) -> Self {
        Self {
            anchor: Anchor::Parent,
            place: Place::Point(point.into()),
        }
    }

    /// A node's origin.
    pub fn node(node: NodeId) -> Self {
        Self {
            anchor: Anchor::Node(node),
            ..Self::point(DVec3::ZERO)
        }
    }

    /// The origin of the node called `name` below `model`. A path waits until there is one.
    pub fn socket(model: NodeId, name: &str) -> Self {
        Self {
            anchor: Anchor::Socket(model, name.into()),
            ..Self::point(DVec3::ZERO)
        }
    }

    /// A point in the node's frame instead of its origin.
    #[must_use]
    pub fn offset(self, offset: impl Into<DVec3>) -> Self {
        let from = match self.place {
            Place::Point(point) if self.anchor == Anchor::Parent => point,
            _ => DVec3::ZERO,
        };
        Self {
            place: Place::Point(from + offset.into()),
            ..self
        }
    }

    /// A spot on the node's [`Surface`](crate::Surface) instead of its origin. A fixed point has no surface, and stays as it is.
    #[must_use]
    pub fn spot(self, spot: Spot) -> Self {
        if self.anchor == Anchor::Parent {
            self
        } else {
            Self {
                place: Place::Spot(spot),
                ..self
            }
        }
    }

    /// The node that it is on, or below which its socket is sought. A fixed point has none.
    pub fn base_node(&self) -> Option<NodeId> {
        match self.anchor {
            Anchor::Node(node) | Anchor::Socket(node, _) => Some(node),
            Anchor::Parent | Anchor::World => None,
        }
    }

    /// The name of its socket.
    pub fn socket_name(&self) -> Option<&str> {
        match &self.anchor {
            Anchor::Socket(_, name) => Some(name),
            _ => None,
        }
    }

    /// The fixed point, or the offset on the node. A spot on a surface has none.
    pub fn local_point(&self) -> Option<DVec3> {
        match self.place {
            Place::Point(point) => Some(point),
            Place::Spot(_) => None,
        }
    }

    /// Its spot on the node's surface.
    pub fn surface_spot(&self) -> Option<Spot> {
        match self.place {
            Place::Point(_) => None,
            Place::Spot(spot) => Some(spot),
        }
    }

    pub(crate) fn validate(&self, field: &'static str) -> Result {
        match self.place {
            Place::Point(point) => finite_vector(field, point),
            Place::Spot(Spot { u, v, height, .. }) => {
                finite_vector("a surface spot", DVec3::new(u, v, height))
            }
        }
    }
}

impl From<DVec3> for Target {
    fn from(point: DVec3) -> Self {
        Self::point(point)
    }
}

impl From<[f64; 3]> for Target {
    fn from(point: [f64; 3]) -> Self {
        Self::point(point)
    }
}

impl From<NodeId> for Target {
    fn from(node: NodeId) -> Self {
        Self::node(node)
    }
}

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
crate::saved::stored_as!(pub v1::Target for Target { anchor, place });
crate::saved::stored_as!(v1::Knot for Knot { target, ends_leg });
crate::saved::stored_as!(v1::Anchor for enum Anchor { Parent, World, Node(node), Socket(node, name) });
crate::saved::stored_as!(v1::Place for enum Place { Point(point), Spot(spot) });
