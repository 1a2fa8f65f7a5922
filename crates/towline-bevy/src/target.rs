//! What paths and rigs go for.

use std::borrow::Cow;

use bevy_ecs::entity::MapEntities;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_reflect::prelude::*;
use serde::{Deserialize, Serialize};
use towline::{NodeId, Spot};

use crate::Towline;

/// A waypoint or control point of a [`Path`](crate::Path), or the goal of a rig. One on an entity is read again on every step.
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
}

impl Target {
    /// A fixed point: for a path in the mover's parent frame, and for a rig in the world.
    pub fn point(point: Vec3) -> Self {
        Self {
            entity: None,
            socket: None,
            place: Place::Point(point),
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

    /// The same socket and point, on this entity.
    pub(crate) fn on_entity(&self, entity: Entity) -> Self {
        Self {
            entity: Some(entity),
            ..self.clone()
        }
    }

    pub(crate) fn resolve(
        &self,
        towline: &mut Towline,
        world: &World,
        mover: NodeId,
    ) -> towline::Target {
        let anchor = match (self.entity, &self.socket) {
            (None, _) => towline::Target::point(Vec3::ZERO),
            (Some(entity), None) => towline::Target::node(towline.track(world, entity)),
            (Some(entity), Some(name)) => {
                let model = towline.track(world, entity);
                towline.want_socket(world, mover, model, name);
                towline::Target::socket(model, name.as_ref())
            }
        };
        match self.place {
            Place::Point(point) if self.entity.is_none() => towline::Target::point(point),
            Place::Point(offset) => anchor.offset(offset),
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
