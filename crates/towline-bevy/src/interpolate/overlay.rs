//! Lays the blend over the true transforms, and lifts it.

use bevy_ecs::prelude::*;
use bevy_math::DAffine3;
use bevy_time::{Fixed, Time};
use bevy_transform::components::Transform;
use towline::{Inherit, NodeId, Pose, Scene};
use towline_host::grow_to;

use super::glide::Glide;
use super::{Glides, NoInterpolation, Standing};
use crate::convert::{copy_edits, rotation_of, to_pose, to_transform};
use crate::{AttachedTo, Follow, LocalTransform, Towline};

/// Followers of followers are settled to this depth.
const MOST_ROUNDS: usize = 8;

#[derive(Default)]
pub(super) struct Overlay {
    laid: Vec<Laid>,
    /// By the index of a node. Blank between frames.
    marks: Vec<Mark>,
    /// The nodes that are drawn somewhere else than they are, parents first, and where.
    pub(super) displaced: Vec<(NodeId, DAffine3)>,
}

struct Laid {
    entity: Entity,
    truth: Transform,
    drawn: Transform,
    glide: Option<usize>,
}

/// A node's places in `Glides::moving` and in `Overlay::displaced`.
#[derive(Clone, Copy, Default)]
struct Mark {
    glide: Option<usize>,
    displaced: Option<usize>,
}

/// Puts the true transforms back. A number that has been written over the blend is taken as true.
pub(crate) fn lift(world: &mut World) {
    world.try_resource_scope(|world, glides: Mut<Glides>| {
        let Glides {
            overlay, moving, ..
        } = glides.into_inner();
        for Laid {
            entity,
            mut truth,
            drawn,
            glide,
        } in overlay.laid.drain(..)
        {
            if let Some(mut transform) = world.get_mut::<Transform>(entity) {
                copy_edits(&mut truth, &drawn, &transform);
                if let Some(glide) = glide.and_then(|glide| moving.get_mut(glide)) {
                    glide.shown.adopt(&drawn, &transform);
                }
                *transform = truth;
            }
        }
    });
}

pub(crate) fn show(
    glides: ResMut<Glides>,
    mut towline: ResMut<Towline>,
    mut transforms: Query<(&mut Transform, Option<&LocalTransform>)>,
    follows: Query<&Follow>,
    opted_out: Query<(), With<NoInterpolation>>,
    reframed: Query<Entity, (With<AttachedTo>, With<ChildOf>)>,
    time: Res<Time<Fixed>>,
) {
    let Glides {
        moving, overlay, ..
    } = glides.into_inner();
    let jumped = towline
        .jumped
        .replace(Default::default())
        .unwrap_or_default();
    let towline = &*towline;
    overlay.displaced.clear();
    moving.retain_mut(|glide| {
        let own = transforms
            .get(glide.entity)
            .ok()
            .filter(|_| !jumped.contains(&glide.entity));
        let now = own
            .and_then(|(transform, local)| Standing::of(towline, glide.entity, transform, local));
        now.is_some_and(|now| glide.catch_up(&now))
    });
    if moving.is_empty() {
        return;
    }
    for (index, glide) in moving.iter().enumerate() {
        overlay.mark(glide.node).glide = Some(index);
    }
    overlay.pin_followers(moving, &towline.scene, &follows);
    let mut painter = Painter {
        overlay,
        moving,
        towline,
        fraction: time.overstep_fraction(),
    };
    painter.displace(|entity| opted_out.contains(entity));

    // These are written relative to a parent that the scene does not see as theirs.
    let reframed = reframed.iter().filter_map(|entity| towline.node(entity));
    let reframed = Vec::from_iter(reframed.filter(|&node| painter.overlay.drawn(node).is_none()));
    for index in 0..painter.overlay.displaced.len() {
        painter.lay(painter.overlay.displaced[index].0, &mut transforms);
    }
    reframed
        .into_iter()
        .for_each(|node| painter.lay(node, &mut transforms));

    let displaced = overlay.displaced.iter().map(|&(node, _)| node);
    for node in displaced.chain(moving.iter().map(|glide| glide.node)) {
        overlay.marks[node.index() as usize] = Mark::default();
    }
}

impl Overlay {
    fn mark(&mut self, node: NodeId) -> &mut Mark {
        grow_to(&mut self.marks, node.index(), Mark::default())
    }

    fn glide(&self, node: NodeId) -> Option<usize> {
        self.marks.get(node.index() as usize)?.glide
    }

    fn drawn(&self, node: NodeId) -> Option<DAffine3> {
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
                let Some(follow) = follows.get(entity).ok().filter(|follow| follow.is_pinned())
                else {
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
    towline: &'a Towline,
    fraction: f32,
}

impl Painter<'_> {
    fn glide(&self, node: NodeId) -> Option<&Glide> {
        Some(&self.moving[self.overlay.glide(node)?]).filter(|glide| glide.moves())
    }

    /// Where a parent is drawn. One without a pose, like none, leaves its children in the world.
    fn frame(&self, frame: Option<NodeId>) -> DAffine3 {
        let place = |frame| {
            self.overlay
                .drawn(frame)
                .or_else(|| self.towline.scene.world_matrix(frame))
        };
        frame.and_then(place).unwrap_or(DAffine3::IDENTITY)
    }

    /// As much of that as a node inherits.
    fn frame_for(&self, node: NodeId, parent: Option<NodeId>) -> DAffine3 {
        let (scene, whole) = (&self.towline.scene, self.frame(parent));
        let inherit = scene
            .inherit(node)
            .filter(|&inherit| inherit != Inherit::ALL);
        let Some((inherit, truth)) =
            inherit.and_then(|inherit| Some((inherit, scene.world_pose(parent?)?)))
        else {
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
        for glide in self.moving.iter().filter(|glide| glide.moves()) {
            if self.overlay.drawn(glide.node).is_some() {
                continue;
            }
            let top = self
                .overlay
                .top_mover(self.moving, scene, glide.node)
                .unwrap_or(glide.node);
            for node in std::iter::once(top).chain(scene.spatial().descendants(top)) {
                if let Some(drawn) = self.place(node, &has_opted_out) {
                    self.overlay.mark(node).displaced = Some(self.overlay.displaced.len());
                    self.overlay.displaced.push((node, drawn));
                }
            }
        }
        // One that has just got a new parent is drawn in its `ChildOf` frame, which may have come after it.
        let table = &self.towline.table;
        let is_reframed = |glide: &&Glide| {
            let slot = table.slot(glide.node).filter(|_| glide.seat.is_none());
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

    fn place(&self, node: NodeId, has_opted_out: impl Fn(Entity) -> bool) -> Option<DAffine3> {
        let slot = self.towline.table.slot(node);
        match slot.is_some_and(|slot| slot.host.attached && has_opted_out(slot.entity)) {
            true => self.towline.scene.world_matrix(node),
            false => self.compose(node),
        }
    }

    fn compose(&self, node: NodeId) -> Option<DAffine3> {
        let scene = &self.towline.scene;
        let parent = scene
            .parent(node)
            .filter(|_| scene.awaited_socket(node).is_none());
        let (frame, span) = match self.glide(node) {
            None => return Some(self.frame_for(node, parent) * scene.local_matrix(node)?),
            Some(Glide {
                seat: Some((_, span)),
                ..
            }) => (self.frame_for(node, parent), span),
            Some(glide) => (
                self.frame(self.towline.table.slot(node)?.host.frame),
                &glide.shown,
            ),
        };
        Some(frame * to_pose(&span.at(self.fraction)).to_affine())
    }

    fn lay(
        &mut self,
        node: NodeId,
        transforms: &mut Query<(&mut Transform, Option<&LocalTransform>)>,
    ) {
        let Some(slot) = self.towline.table.slot(node) else {
            return;
        };
        if slot.host.is_bypassed {
            return;
        }
        let Ok((mut transform, _)) = transforms.get_mut(slot.entity) else {
            return;
        };
        let is_displaced = |node| self.overlay.drawn(node).is_some();
        let drawn = match self.glide(node) {
            Some(Glide {
                seat: None, shown, ..
            }) => shown.at(self.fraction),
            _ if slot.host.attached
                && (is_displaced(node) || slot.host.frame.is_some_and(is_displaced)) =>
            {
                let mut matrix = self.frame(Some(node));
                if slot.host.frame.is_some() {
                    matrix = self.frame(slot.host.frame).inverse() * matrix;
                }
                nearest_transform(&matrix, &transform)
            }
            _ => return,
        };
        if drawn != *transform && drawn.is_finite() {
            self.overlay.laid.push(Laid {
                entity: slot.entity,
                truth: std::mem::replace(&mut *transform, drawn),
                drawn,
                glide: self.overlay.glide(node),
            });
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
