//! Lays the blend over the true transforms, and lifts it.

use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_math::DAffine3;
use bevy_time::{Fixed, Time};
use bevy_transform::components::Transform;
use towline::{Inherit, NodeId, Pose, Scene};
use towline_host::grow_to;

use super::easing::{Offset, Offsets};
use super::glide::{Glide, Span};
use super::{Glides, NoInterpolation, Standing};
use crate::convert::{copy_edits, rotation_of, to_pose, to_transform};
use crate::{AttachedTo, Follow, LocalTransform, Towline};

/// Followers of followers are settled to this depth.
const MOST_ROUNDS: usize = 8;

#[derive(Default)]
pub(crate) struct Overlay {
    laid: Vec<Option<Laid>>,
    /// By the index of a node. Blank while no blend is laid.
    marks: Vec<Mark>,
    /// The nodes that are drawn somewhere else than they are, parents first, and where.
    displaced: Vec<(NodeId, DAffine3)>,
}

struct Laid {
    entity: Entity,
    truth: Transform,
    drawn: Transform,
    glide: Option<usize>,
}

/// A node's places in `Glides::moving`, in `Overlay::displaced` and in `Overlay::laid`.
#[derive(Clone, Copy, Default)]
struct Mark {
    glide: Option<usize>,
    displaced: Option<usize>,
    /// It may be out of date.
    laid: usize,
}

type Transforms<'w, 's> = Query<'w, 's, (&'static mut Transform, Option<&'static LocalTransform>)>;

/// Puts the true transforms back. A number that has been written over the blend is taken as true.
pub(crate) fn lift(world: &mut World) {
    crate::models::skeletons::lift(world);
    world.try_resource_scope(|world, glides: Mut<Glides>| {
        let glides = glides.into_inner();
        glides.overlay.forget_places();
        for laid in glides.overlay.laid.drain(..).flatten() {
            if let Some(mut transform) = world.get_mut::<Transform>(laid.entity) {
                *transform = laid.lift(&transform, &mut glides.moving);
            }
        }
    });
}

/// Puts one true `Transform` back at once, for a change of parent that is made while the blend is on.
/// It leaves no mark, which would pass for a pose that came with the change.
pub(crate) fn lift_one(world: &mut DeferredWorld, entity: Entity) -> Option<()> {
    let node = world.get_resource::<Towline>()?.node(entity)?;
    let own = *world.get::<Transform>(entity)?;
    let Glides {
        overlay, moving, ..
    } = world.get_resource_mut::<Glides>()?.into_inner();
    let place = overlay
        .laid
        .get_mut(overlay.marks.get(node.index() as usize)?.laid)?;
    let truth = place
        .take_if(|laid| laid.entity == entity)?
        .lift(&own, moving);
    *world
        .get_mut::<Transform>(entity)?
        .bypass_change_detection() = truth;
    Some(())
}

impl Laid {
    /// The true `Transform`, if the entity now has `own`.
    fn lift(mut self, own: &Transform, moving: &mut [Glide]) -> Transform {
        copy_edits(&mut self.truth, &self.drawn, own);
        if let Some(glide) = self.glide.and_then(|glide| moving.get_mut(glide)) {
            glide.shown.adopt(&self.drawn, own);
        }
        self.truth
    }
}

pub(crate) fn show(
    glides: ResMut<Glides>,
    mut towline: ResMut<Towline>,
    mut transforms: Transforms,
    follows: Query<&Follow>,
    opted_out: Query<(), With<NoInterpolation>>,
    reframed: Query<Entity, (With<AttachedTo>, With<ChildOf>)>,
    time: Option<Res<Time<Fixed>>>,
) {
    let glides = glides.into_inner();
    let (moving, overlay) = (&mut glides.moving, &mut glides.overlay);
    let jumped = towline.take_jumps();
    let towline = &*towline;
    overlay.forget_places();
    moving.retain_mut(|glide| {
        let now = match glide.entity {
            Some(entity) if jumped.contains(&entity) => None,
            Some(entity) => (transforms.get(entity).ok())
                .and_then(|(own, local)| Standing::of(towline, entity, own, local)),
            None => Standing::bare(towline, glide.node),
        };
        now.is_some_and(|now| glide.catch_up(&now))
    });
    let offsets = &mut glides.offsets;
    offsets.update(&towline.scene, Span::end_at);
    if moving.is_empty() && offsets.nodes().next().is_none() {
        return;
    }
    for (index, glide) in moving.iter().enumerate() {
        overlay.mark(glide.node).glide = Some(index);
    }
    overlay.pin_followers(moving, &towline.scene, &follows);
    let mut painter = Painter {
        overlay,
        moving,
        offsets,
        towline,
        fraction: time.map_or(1.0, |time| time.overstep_fraction()),
    };
    painter.displace(|entity| opted_out.contains(entity));

    // These are written relative to a parent that the scene does not see as theirs.
    let reframed = reframed.iter().filter_map(|entity| towline.node(entity));
    let reframed = Vec::from_iter(reframed.filter(|&node| painter.overlay.drawn(node).is_none()));
    let displaced = Vec::from_iter(painter.overlay.displaced.iter().map(|&(node, _)| node));
    for &node in displaced.iter().chain(&reframed) {
        painter.lay(node, &mut transforms);
    }

    for glide in moving {
        overlay.mark(glide.node).glide = None;
    }
}

impl Overlay {
    fn forget_places(&mut self) {
        for (node, _) in self.displaced.drain(..) {
            self.marks[node.index() as usize].displaced = None;
        }
    }

    fn mark(&mut self, node: NodeId) -> &mut Mark {
        grow_to(&mut self.marks, node.index(), Mark::default())
    }

    fn glide(&self, node: NodeId) -> Option<usize> {
        self.marks.get(node.index() as usize)?.glide
    }

    pub(super) fn drawn(&self, node: NodeId) -> Option<DAffine3> {
        Some(self.displaced[self.marks.get(node.index() as usize)?.displaced?].1)
    }

    /// The highest of the node and its ancestors that is drawn on its way.
    fn top_mover(&self, moving: &[Glide], scene: &Scene, node: NodeId) -> Option<NodeId> {
        let upward = std::iter::once(node).chain(scene.spatial().ancestors(node));
        upward
            .filter(|&node| self.glide(node).is_some_and(|glide| moving[glide].moves()))
            .last()
    }

    /// What is pinned to a target that is drawn where it is must be drawn where it is too.
    fn pin_followers(&self, moving: &mut [Glide], scene: &Scene, follows: &Query<&Follow>) {
        for _ in 0..MOST_ROUNDS {
            let mut has_changed = false;
            for index in 0..moving.len() {
                let Glide { entity, node, .. } = moving[index];
                let follow = entity.and_then(|entity| follows.get(entity).ok());
                let Some(follow) = follow.filter(|follow| follow.is_pinned()) else {
                    continue;
                };
                let target = scene.follow(node).and_then(|own| match &follow.socket {
                    Some(name) => scene.find_socket(own.target(), name),
                    None => Some(own.target()),
                });
                let is_still = |target| {
                    scene.contains(target) && self.top_mover(moving, scene, target).is_none()
                };
                if target.is_some_and(is_still) && scene.parent(node).is_none() {
                    let span = &mut moving[index].shown;
                    let before = span.from;
                    span.from.translation = span.to.translation;
                    if follow.snap_rotation && follow.turn_half_life.is_none() {
                        span.from.rotation = span.to.rotation;
                    }
                    has_changed |= span.from != before;
                }
            }
            if !has_changed {
                break;
            }
        }
    }
}

struct Painter<'a> {
    overlay: &'a mut Overlay,
    moving: &'a [Glide],
    offsets: &'a Offsets,
    towline: &'a Towline,
    fraction: f32,
}

impl Painter<'_> {
    fn glide(&self, node: NodeId) -> Option<&Glide> {
        Some(&self.moving[self.overlay.glide(node)?]).filter(|glide| glide.moves())
    }

    fn offset(&self, node: NodeId) -> Option<Offset> {
        (self.offsets).at(node, self.fraction, self.glide(node).is_some())
    }

    /// Where a parent is drawn. One without a pose, like none, leaves its children in the world.
    fn frame(&self, frame: Option<NodeId>) -> DAffine3 {
        let (overlay, scene) = (&self.overlay, &self.towline.scene);
        let place = |frame| overlay.drawn(frame).or_else(|| scene.world_matrix(frame));
        frame.and_then(place).unwrap_or(DAffine3::IDENTITY)
    }

    /// Where the frame of a `Transform` is drawn, which for a root is the origin.
    fn transform_frame(&self, frame: Option<NodeId>) -> DAffine3 {
        match frame {
            Some(_) => self.frame(frame),
            None => DAffine3::from_translation(self.towline.zero.0),
        }
    }

    /// As much of a parent's frame as a node inherits.
    fn frame_for(&self, node: NodeId, parent: Option<NodeId>) -> DAffine3 {
        let (scene, whole) = (&self.towline.scene, self.frame(parent));
        let inherit = scene.inherit(node).filter(|&own| own != Inherit::ALL);
        let truth = inherit.and_then(|_| scene.world_pose(parent?));
        let Some((inherit, truth)) = inherit.zip(truth) else {
            return whole;
        };
        // A matrix cannot tell which of its axes are mirrored.
        let signs = truth.scale.signum();
        let upright = Pose::fit(whole * DAffine3::from_scale(signs)).pose();
        inherit
            .of(upright.with_scale(upright.scale * signs))
            .to_affine()
    }

    /// Works out where each mover is drawn, and everything below it.
    fn displace(&mut self, has_opted_out: impl Fn(Entity) -> bool) {
        let scene = &self.towline.scene;
        let gliding = self.moving.iter().filter(|glide| glide.moves());
        for mover in gliding.map(|glide| glide.node).chain(self.offsets.nodes()) {
            if self.overlay.drawn(mover).is_some() {
                continue;
            }
            let is_mover = |&node: &NodeId| self.glide(node).is_some() || self.offsets.has(node);
            let top = scene.spatial().ancestors(mover).filter(is_mover).last();
            let top = top.unwrap_or(mover);
            for node in std::iter::once(top).chain(scene.spatial().descendants(top)) {
                if let Some(drawn) = self.place(node, &has_opted_out) {
                    self.overlay.mark(node).displaced = Some(self.overlay.displaced.len());
                    self.overlay.displaced.push((node, drawn));
                }
            }
        }
        // One that has just got a new parent is drawn in its `ChildOf` frame, which may have come after it.
        let roster = &self.towline.roster;
        let is_reframed = |glide: &&Glide| {
            let slot = roster.get(glide.node).filter(|_| glide.seat.is_none());
            slot.is_some_and(|slot| slot.host.attached && slot.host.frame.is_some())
        };
        for _ in self.moving.iter().filter(is_reframed).take(MOST_ROUNDS) {
            for index in 0..self.overlay.displaced.len() {
                let (node, before) = self.overlay.displaced[index];
                self.overlay.displaced[index].1 =
                    self.place(node, &has_opted_out).unwrap_or(before);
            }
        }
    }

    /// Where a node is drawn, once its parent's place is known.
    fn place(&self, node: NodeId, has_opted_out: impl Fn(Entity) -> bool) -> Option<DAffine3> {
        let (scene, slot) = (&self.towline.scene, self.towline.roster.get(node));
        if slot.is_some_and(|slot| slot.host.attached && has_opted_out(slot.entity)) {
            return scene.drawn_matrix(node);
        }
        let is_waiting = scene.awaited_socket(node).is_some();
        let parent = scene.parent(node).filter(|_| !is_waiting);
        let (frame, offset) = (self.frame_for(node, parent), self.offset(node));
        let blend = |span: &Span| to_pose(&span.at(self.fraction)).to_affine();
        let local = match self.glide(node).map(|glide| (glide, &glide.seat)) {
            None => scene.local_matrix(node)?,
            Some((_, Some((_, span)))) => blend(span),
            Some((glide, None)) => {
                let drawn = self.transform_frame(glide.frame) * blend(&glide.shown);
                if offset.is_none() {
                    return Some(drawn);
                }
                frame.inverse() * drawn
            }
        };
        Some(frame * offset.map_or(local, |offset| offset.on_matrix(local)))
    }

    fn lay(&mut self, node: NodeId, transforms: &mut Transforms) {
        let Some(slot) = self.towline.roster.get(node) else {
            return;
        };
        let Ok((mut transform, _)) = transforms.get_mut(slot.entity) else {
            return;
        };
        let is_displaced = |node| self.overlay.drawn(node).is_some();
        let drawn = match (self.glide(node), self.offset(node)) {
            (Some(glide), None) if glide.seat.is_none() => glide.shown.at(self.fraction),
            (glide, Some(offset)) if !slot.host.attached => {
                offset.on_transform(glide.map_or(*transform, |own| own.shown.at(self.fraction)))
            }
            _ if slot.host.attached
                && (is_displaced(node) || slot.host.frame.is_some_and(is_displaced)) =>
            {
                let mut matrix = self.frame(Some(node));
                match slot.host.frame {
                    Some(_) => matrix = self.frame(slot.host.frame).inverse() * matrix,
                    None => matrix.translation -= self.towline.zero.0,
                }
                nearest_transform(&matrix, &transform)
            }
            _ => return,
        };
        if drawn != *transform && drawn.is_finite() {
            self.overlay.mark(node).laid = self.overlay.laid.len();
            self.overlay.laid.push(Some(Laid {
                entity: slot.entity,
                truth: std::mem::replace(&mut *transform, drawn),
                drawn,
                glide: self.overlay.glide(node),
            }));
        }
    }
}

/// It is quickest where the scale is still that of `like`.
fn nearest_transform(matrix: &DAffine3, like: &Transform) -> Transform {
    match rotation_of(&matrix.matrix3, like.scale) {
        Some(rotation) => Transform {
            translation: matrix.translation.as_vec3(),
            rotation,
            scale: like.scale,
        },
        None => to_transform(&Pose::fit(*matrix).pose()),
    }
}
