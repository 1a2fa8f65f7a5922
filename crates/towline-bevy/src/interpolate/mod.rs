//! Drawing between fixed steps, and easing over corrections.
//!
//! The scene always holds the last step's poses, and so does every `Transform` while game code runs.
//! A blend of the last two steps is laid over them for Bevy's propagation, and lifted again before
//! the next frame begins.

mod easing;
mod glide;
mod overlay;

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::system::SystemParam;
use bevy_math::{DAffine3, Vec3};
use bevy_transform::components::Transform;
use towline_host::grow_to;

use crate::LocalTransform;
use crate::convert::to_transform;
use crate::fields::*;
use glide::Glide;
pub(crate) use overlay::{lift, lift_one, show};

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
    pub(crate) offsets: easing::Offsets,
    overlay: overlay::Overlay,
}

impl Glides {
    /// Replaces every translation that it holds of a root.
    pub(crate) fn shift_roots(&mut self, shifted: impl Fn(NodeId, Vec3) -> Vec3) {
        let shift = |node, own: &mut Transform| own.translation = shifted(node, own.translation);
        for start in self
            .starts
            .iter_mut()
            .flatten()
            .filter(|own| own.frame.is_none())
        {
            shift(start.node, &mut start.transform);
        }
        for glide in self.moving.iter_mut().filter(|own| own.frame.is_none()) {
            shift(glide.node, &mut glide.shown.from);
            shift(glide.node, &mut glide.shown.to);
        }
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
        let slot = towline.slot(entity)?;
        let local = local.filter(|_| slot.host.attached).map(|local| local.0);
        Some(Self {
            node: slot.node,
            frame: slot.host.frame,
            transform: *transform,
            seat: towline.scene.parent(slot.node).zip(local),
        })
    }

    /// That of a node without an entity, such as a bone that Bevy does not draw.
    fn bare(towline: &Towline, node: NodeId) -> Option<Self> {
        let local = towline
            .scene
            .local(node)
            .filter(|_| towline.entity(node).is_none())?;
        let frame = towline.scene.parent(node);
        Some(Self {
            node,
            frame,
            transform: to_transform(&towline.zero.only_if(frame.is_none()).see(local)),
            seat: None,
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

/// The nodes that have moved since the system last ran.
#[derive(SystemParam)]
pub(crate) struct Moved<'w, 's> {
    touched: Query<'w, 's, Poses, (With<Tracked>, Allow<Disabled>, Touched)>,
    towline: ResMut<'w, Towline>,
}

impl Moved<'_, '_> {
    /// With whether each has opted out.
    fn for_each(&mut self, mut visit: impl FnMut(&Towline, Option<Entity>, Standing, bool)) {
        let (bare, towline) = (std::mem::take(&mut self.towline.moved_bare), &*self.towline);
        for (entity, transform, local, opted_out) in &self.touched {
            if let Some(standing) = Standing::of(towline, entity, transform, local) {
                visit(towline, Some(entity), standing, opted_out);
            }
        }
        for standing in bare
            .into_iter()
            .filter_map(|node| Standing::bare(towline, node))
        {
            visit(towline, None, standing, false);
        }
    }
}

/// Where a node is drawn in this frame, from the origin.
pub(crate) fn drawn(towline: &Towline, glides: &Glides, node: NodeId) -> Option<DAffine3> {
    let blend = glides.overlay.drawn(node);
    let mut matrix = blend.or_else(|| towline.scene.world_matrix(node))?;
    matrix.translation -= towline.zero.0;
    Some(matrix)
}

pub(crate) fn begin(mut glides: ResMut<Glides>, mut moved: Moved) {
    glides.moving.clear();
    (glides.offsets).update(&moved.towline.scene, |span, now| {
        (span.from, span.to) = (now, now)
    });
    moved.for_each(|_, _, start, _| {
        *grow_to(&mut glides.starts, start.node.index(), None) = Some(start);
    });
}

pub(crate) fn record(mut glides: ResMut<Glides>, mut moved: Moved) {
    let jumped = moved.towline.take_jumps();
    (glides.offsets).update(&moved.towline.scene, |span, now| span.to = now);
    moved.for_each(|towline, entity, end, opted_out| {
        let start = grow_to(&mut glides.starts, end.node.index(), None).replace(end);
        let has_jumped =
            towline.scene.jumped(end.node) || entity.is_some_and(|entity| jumped.contains(&entity));
        if let Some(start) = start.filter(|_| !has_jumped && !opted_out) {
            glides.moving.extend(Glide::between(entity, &start, &end));
        }
    });
}

/// What has moved between the last step and here is drawn by someone else, such as a physics crate.
pub(crate) fn yield_to_others(mut glides: ResMut<Glides>, transforms: Query<&Transform>) {
    glides.moving.retain(|glide| {
        let is_ours = |entity| transforms.get(entity) == Ok(&glide.shown.to);
        glide.entity.is_none_or(is_ours)
    });
}
