//! Drawing between fixed steps.
//!
//! The scene always holds the last step's poses, and so does every `Transform` while game code runs.
//! A blend of the last two steps is laid over them for Bevy's propagation, and lifted again before
//! the next frame begins.

mod glide;
mod overlay;

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::system::SystemParam;
use bevy_transform::components::Transform;
use towline_host::grow_to;

use crate::LocalTransform;
use crate::fields::*;
use crate::global_only::Bypassed;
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
    pub(crate) moving: Vec<Glide>,
    pub(crate) overlay: overlay::Overlay,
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
        let slot = towline.slot(entity)?;
        let local = local.filter(|_| slot.host.attached).map(|local| local.0);
        Some(Self {
            node: slot.node,
            frame: slot.host.frame,
            transform: towline.true_transform(entity, transform),
            seat: towline.scene.parent(slot.node).zip(local),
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
        self.bypassed.unrecorded.drain(&towline.roster, |slot| {
            self.all.get(slot.entity).into_iter().for_each(&mut visit)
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
    let jumped = towline.take_jumps();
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
