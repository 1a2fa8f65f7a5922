//! The core's `Target`, with an entity in place of a node.

use std::sync::Arc;

use hecs::Entity;
use towline::glam::DVec3;
use towline::{NodeId, Spot, Target};
use towline_host::AsTarget;

use crate::settings::Resolver;

/// What a rig, a boom or a tow goes for. An `Entity` converts to its origin, and a point to that place in the world.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Goal {
    /// What it is on. Without one it is a point in the world.
    pub entity: Option<Entity>,
    /// The entity's bone or descendant of this name, in place of the entity.
    pub socket: Option<Arc<str>>,
    /// A point in that frame.
    pub offset: DVec3,
    /// A spot on its surface, in place of the offset.
    pub spot: Option<Spot>,
}

impl Goal {
    /// The point `offset` in an entity's frame.
    pub fn on(entity: Entity, offset: impl Into<DVec3>) -> Self {
        Self {
            entity: Some(entity),
            ..offset.into().into()
        }
    }

    /// The point `offset` in the frame of the entity's bone or descendant of this name.
    pub fn socket(entity: Entity, name: &str, offset: impl Into<DVec3>) -> Self {
        Self {
            socket: Some(name.into()),
            ..Self::on(entity, offset)
        }
    }

    /// A spot on an entity's [`Surface`](crate::Surface).
    pub fn spot(entity: Entity, spot: Spot) -> Self {
        Self {
            spot: Some(spot),
            ..entity.into()
        }
    }

    pub(crate) fn remap(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        self.entity = self.entity.map(map);
    }

    pub(crate) fn move_to(&mut self, point: DVec3) {
        if self.entity.is_none() {
            self.offset = point;
        }
    }

    pub(crate) fn resolve(&self, at: &mut Resolver) -> Target {
        self.as_target(|entity| at.track(entity))
    }
}

impl AsTarget<Entity> for Goal {
    fn as_target(&self, node_of: impl FnOnce(Entity) -> NodeId) -> Target {
        let Some(node) = self.entity.map(node_of) else {
            return Target::point(self.offset);
        };
        let target = self
            .socket
            .as_ref()
            .map_or(Target::node(node), |name| Target::socket(node, name));
        self.spot
            .into_iter()
            .fold(target.offset(self.offset), Target::spot)
    }
}

impl From<DVec3> for Goal {
    fn from(offset: DVec3) -> Self {
        Self {
            entity: None,
            socket: None,
            offset,
            spot: None,
        }
    }
}

impl From<[f64; 3]> for Goal {
    fn from(point: [f64; 3]) -> Self {
        DVec3::from(point).into()
    }
}

impl From<Entity> for Goal {
    fn from(entity: Entity) -> Self {
        Self::on(entity, DVec3::ZERO)
    }
}
