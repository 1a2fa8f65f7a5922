//! What paths and rigs go for.

use std::borrow::Cow;

use bevy_math::{DVec3, Vec3};
use towline::Spot;
use towline_host::AsTarget;

use crate::convert::Zero;
use crate::fields::*;

/// A waypoint or control point of a [`Path`](crate::Path), or what a rig, a boom or a tow goes for. One on an entity is read again on every step.
///
/// A `Vec3` converts to a fixed point, and an `Entity` to its origin.
#[derive(Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(opaque)]
#[reflect(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    entity: Option<Entity>,
    socket: Option<Cow<'static, str>>,
    place: Place,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Place {
    Point(Vec3),
    Spot(Spot),
    Absolute(DVec3),
}

impl Target {
    /// A fixed point: for a path in the mover's parent frame, and for a rig in the world.
    ///
    /// In the world it counts from the [`Origin`](crate::Origin), and stays where it is when that
    /// moves: a rig's, a boom's or a tow's then becomes [`absolute`](Self::absolute).
    pub fn point(point: Vec3) -> Self {
        Self {
            entity: None,
            socket: None,
            place: Place::Point(point),
        }
    }

    /// A fixed point in f64, which does not count from the [`Origin`](crate::Origin).
    pub fn absolute(point: DVec3) -> Self {
        Self {
            place: Place::Absolute(point),
            ..Self::point(Vec3::ZERO)
        }
    }

    /// The point `offset` in an entity's frame.
    pub fn on(entity: Entity, offset: Vec3) -> Self {
        Self {
            entity: Some(entity),
            ..Self::point(offset)
        }
    }

    /// The point `offset` in the frame of the entity's descendant of this `Name`.
    pub fn socket(entity: Entity, name: impl Into<Cow<'static, str>>, offset: Vec3) -> Self {
        Self {
            socket: Some(name.into()),
            ..Self::on(entity, offset)
        }
    }

    /// A spot on an entity's [`Surface`](crate::Surface).
    pub fn spot(entity: Entity, spot: Spot) -> Self {
        Self {
            place: Place::Spot(spot),
            ..entity.into()
        }
    }

    /// A spot on the [`Surface`](crate::Surface) of the entity's descendant of this `Name`.
    pub fn socket_spot(entity: Entity, name: impl Into<Cow<'static, str>>, spot: Spot) -> Self {
        Self {
            socket: Some(name.into()),
            ..Self::spot(entity, spot)
        }
    }

    /// The entity that it is on, or below which its socket is sought. A fixed point has none.
    pub fn entity(&self) -> Option<Entity> {
        self.entity
    }

    /// The name of its socket.
    pub fn socket_name(&self) -> Option<&str> {
        self.socket.as_deref()
    }

    /// The fixed point, or the offset on the entity. A spot or an absolute point has none.
    pub fn local_point(&self) -> Option<Vec3> {
        match self.place {
            Place::Point(point) => Some(point),
            _ => None,
        }
    }

    /// The point, if it is [`absolute`](Self::absolute).
    pub fn absolute_point(&self) -> Option<DVec3> {
        match self.place {
            Place::Absolute(point) => Some(point),
            _ => None,
        }
    }

    /// Its spot on the entity's surface.
    pub fn surface_spot(&self) -> Option<Spot> {
        match self.place {
            Place::Spot(spot) => Some(spot),
            _ => None,
        }
    }

    /// Makes a fixed point absolute.
    pub(crate) fn pin(&mut self, zero: Zero) {
        if let (None, Place::Point(point)) = (self.entity, &self.place) {
            self.place = Place::Absolute(zero.absolute(*point));
        }
    }

    pub(crate) fn move_to(&mut self, point: DVec3) {
        if self.entity.is_none() {
            self.place = Place::Absolute(point);
        }
    }

    pub(crate) fn resolve(&self, at: &mut Resolver) -> towline::Target {
        self.resolve_from(at.towline.zero, at)
    }

    /// The core's target, if a fixed point counts from `zero`.
    pub(crate) fn resolve_from(&self, zero: Zero, at: &mut Resolver) -> towline::Target {
        let mut own = self.clone();
        own.pin(zero);
        let target = own.as_target(|entity| at.track(entity));
        if let Some(node) = target.base_node() {
            at.want_socket(node, self.socket_name());
        }
        target
    }

    pub(crate) fn remap(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        self.entity = self.entity.map(map);
    }
}

impl AsTarget<Entity> for Target {
    fn as_target(&self, node_of: impl FnOnce(Entity) -> NodeId) -> towline::Target {
        let Some(node) = self.entity.map(node_of) else {
            let point = self
                .local_point()
                .map(DVec3::from)
                .or(self.absolute_point());
            return towline::Target::point(point.unwrap_or_default());
        };
        let anchor = match self.socket_name() {
            Some(name) => towline::Target::socket(node, name),
            None => towline::Target::node(node),
        };
        match self.place {
            Place::Point(offset) => anchor.offset(offset),
            Place::Absolute(offset) => anchor.offset(offset),
            Place::Spot(spot) => anchor.spot(spot),
        }
    }
}

impl From<Vec3> for Target {
    fn from(point: Vec3) -> Self {
        Self::point(point)
    }
}

impl From<Entity> for Target {
    fn from(entity: Entity) -> Self {
        Self::on(entity, Vec3::ZERO)
    }
}

impl MapEntities for Target {
    fn map_entities<E: EntityMapper>(&mut self, mapper: &mut E) {
        self.entity.map_entities(mapper);
    }
}
