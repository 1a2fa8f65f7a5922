//! What drivers go for.

use std::sync::Arc;

use glam::DVec3;

use crate::error::{Result, finite_vector};
use crate::{NodeId, Spot, Surface};

/// A waypoint or control point of a [`Path`](crate::Path), or what a rig goes for. All but a fixed point are read again on every step.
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

    /// A spot on the node's [`Surface`] instead of its origin. A fixed point has no surface, and stays as it is.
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
        self.anchor.node()
    }

    pub(crate) fn base_node_mut(&mut self) -> Option<&mut NodeId> {
        match &mut self.anchor {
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

impl Anchor {
    pub(crate) fn node(&self) -> Option<NodeId> {
        match *self {
            Self::Node(node) | Self::Socket(node, _) => Some(node),
            Self::Parent | Self::World => None,
        }
    }
}

impl Place {
    /// The point in its anchor's frame, or `None` for a spot without a surface.
    #[inline]
    pub(crate) fn point<'a>(self, surface: impl FnOnce() -> Option<&'a Surface>) -> Option<DVec3> {
        match self {
            Self::Point(point) => Some(point),
            Self::Spot(spot) => Some(surface()?.point(spot)),
        }
    }
}

crate::saved::stored_as!(pub v1::Target for Target { anchor, place });
crate::saved::stored_as!(v1::Anchor for enum Anchor { Parent, World, Node(node), Socket(node, name) });
crate::saved::stored_as!(v1::Place for enum Place { Point(point), Spot(spot) });
