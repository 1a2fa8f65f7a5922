//! Drawing between fixed steps.
//!
//! The scene always holds the last step's poses, and so does every `Transform` while game code runs.
//! A blend of the last two steps is laid over them for Bevy's propagation, and lifted again before
//! the next frame begins.

mod glide;
mod overlay;

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;
use serde::{Deserialize, Serialize};
use towline::NodeId;
use towline_host::grow_to;

use crate::{LocalTransform, Towline, Tracked};
use glide::Glide;
pub(crate) use overlay::{lift, show};

/// Keeps the plugin from drawing this entity between fixed steps. What rides it is drawn on it.
#[derive(
    Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize,
)]
#[reflect(Component, Clone, Debug, PartialEq, Default)]
pub struct NoInterpolation;

#[derive(Resource, Default)]
pub(crate) struct Glides {
    /// Where each tracked entity was when the step began, by the index of its node.
    starts: Vec<Option<Standing>>,
    /// Those that moved in the last step.
    moving: Vec<Glide>,
    overlay: overlay::Overlay,
}

impl Glides {
    /// After a rollback nothing is on its way.
    pub(crate) fn clear(&mut self) {
        self.moving.clear();
    }
}

/// Where an entity is, and in whose frame.
#[derive(Clone, Copy)]
struct Standing {
    node: NodeId,
    frame: Option<NodeId>,
    transform: Transform,
    /// What it is attached to, and its pose on that.
    seat: Option<(NodeId, Transform)>,
}

impl Standing {
    fn of(
        towline: &Towline,
        entity: Entity,
        transform: &Transform,
        local: Option<&LocalTransform>,
    ) -> Option<Self> {
        let slot = towline.table.slot(towline.node(entity)?)?;
        let parent = towline
            .scene
            .parent(slot.node)
            .filter(|_| slot.host.attached);
        Some(Self {
            node: slot.node,
            frame: slot.host.frame,
            transform: *transform,
            seat: parent.zip(local.map(|local| local.0)),
        })
    }
}

type Moved<'w, 's> = Query<
    'w,
    's,
    (
        Entity,
        &'static Transform,
        Option<&'static LocalTransform>,
        Has<NoInterpolation>,
    ),
    (
        With<Tracked>,
        Allow<Disabled>,
        Or<(Changed<Transform>, Changed<LocalTransform>, Added<Tracked>)>,
    ),
>;

pub(crate) fn begin(mut glides: ResMut<Glides>, towline: Res<Towline>, moved: Moved) {
    glides.moving.clear();
    for (entity, transform, local, _) in &moved {
        if let Some(start) = Standing::of(&towline, entity, transform, local) {
            *grow_to(&mut glides.starts, start.node.index(), None) = Some(start);
        }
    }
}

pub(crate) fn record(mut glides: ResMut<Glides>, mut towline: ResMut<Towline>, moved: Moved) {
    let cuts = towline.cuts.replace(Default::default()).unwrap_or_default();
    for (entity, transform, local, opted_out) in &moved {
        let Some(end) = Standing::of(&towline, entity, transform, local) else {
            continue;
        };
        let start = grow_to(&mut glides.starts, end.node.index(), None).replace(end);
        let jumped = towline.scene.jumped(end.node) || cuts.contains(&entity);
        if let Some(start) = start.filter(|_| !jumped && !opted_out) {
            glides.moving.extend(Glide::between(entity, &start, &end));
        }
    }
}

/// What has moved between the last step and here is drawn by someone else, such as a physics crate.
pub(crate) fn yield_to_others(mut glides: ResMut<Glides>, transforms: Query<&Transform>) {
    glides
        .moving
        .retain(|glide| transforms.get(glide.entity) == Ok(&glide.shown.to));
}
