//! Drawing between fixed steps.
//!
//! The scene always holds the last step's poses, and so does every `Transform` while game code runs.
//! A blend of the last two steps is laid over them for Bevy's propagation, and lifted again before
//! the next frame begins.

mod glide;
mod overlay;

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_math::DAffine3;
use bevy_reflect::prelude::*;
use bevy_transform::components::Transform;
use serde::{Deserialize, Serialize};
use towline::NodeId;
use towline_host::grow_to;

use crate::global_only::Bypassed;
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

    /// The nodes that this frame draws somewhere else than they are, and where.
    pub(crate) fn displaced(&self) -> &[(NodeId, DAffine3)] {
        &self.overlay.displaced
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
            transform: towline.true_transform(entity, transform),
            seat: parent.zip(local.map(|local| local.0)),
        })
    }
}

type Poses = (
    Entity,
    &'static Transform,
    Option<&'static LocalTransform>,
    Has<NoInterpolation>,
);
type Touched = Or<(Changed<Transform>, Changed<LocalTransform>, Added<Tracked>)>;

/// The entities that have moved since the system last ran. One may come twice.
#[derive(SystemParam)]
pub(crate) struct Moved<'w, 's> {
    touched: Query<'w, 's, Poses, (With<Tracked>, Allow<Disabled>, Touched)>,
    all: Query<'w, 's, Poses, Allow<Disabled>>,
    bypassed: ResMut<'w, Bypassed>,
}

impl Moved<'_, '_> {
    /// With whether each has opted out.
    fn for_each(&mut self, towline: &Towline, mut visit: impl FnMut(Entity, Standing, bool)) {
        let mut visit = |(entity, transform, local, opted_out)| {
            if let Some(standing) = Standing::of(towline, entity, transform, local) {
                visit(entity, standing, opted_out);
            }
        };
        self.touched.iter().for_each(&mut visit);
        self.bypassed.drain_unrecorded(&towline.table, |entity| {
            self.all.get(entity).into_iter().for_each(&mut visit)
        });
    }
}

pub(crate) fn begin(mut glides: ResMut<Glides>, towline: Res<Towline>, mut moved: Moved) {
    glides.moving.clear();
    moved.for_each(&towline, |_, start, _| {
        *grow_to(&mut glides.starts, start.node.index(), None) = Some(start);
    });
}

pub(crate) fn record(mut glides: ResMut<Glides>, mut towline: ResMut<Towline>, mut moved: Moved) {
    let jumped = towline
        .jumped
        .replace(Default::default())
        .unwrap_or_default();
    moved.for_each(&towline, |entity, end, opted_out| {
        let start = grow_to(&mut glides.starts, end.node.index(), None).replace(end);
        let has_jumped = towline.scene.jumped(end.node) || jumped.contains(&entity);
        if let Some(start) = start.filter(|_| !has_jumped && !opted_out) {
            glides.moving.extend(Glide::between(entity, &start, &end));
        }
    });
}

/// What has moved between the last step and here is drawn by someone else, such as a physics crate.
pub(crate) fn yield_to_others(
    mut glides: ResMut<Glides>,
    towline: Res<Towline>,
    transforms: Query<&Transform>,
) {
    glides.moving.retain(|glide| {
        let own = transforms.get(glide.entity);
        own.is_ok_and(|own| towline.true_transform(glide.entity, own) == glide.shown.to)
    });
}
