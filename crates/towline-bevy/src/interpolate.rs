//! Drawing between fixed steps.
//!
//! The scene always holds the last step's poses. Between steps a `Transform` shows a blend of the
//! last two, and is put back before the next step, so fixed systems never see the blend.

use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};
use bevy_transform::components::Transform;
use towline_host::grow_to;

use crate::convert::copy_edits;

use crate::{Towline, Tracked};

/// Keeps the plugin from drawing this entity between fixed steps, say because your physics does.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NoInterpolation;

#[derive(Resource, Default)]
pub(crate) struct Glides {
    /// Each tracked entity's transform when the step began, by entity index.
    starts: Vec<(Entity, Transform)>,
    /// Those that moved in the last step.
    moving: Vec<Glide>,
}

struct Glide {
    entity: Entity,
    from: Transform,
    to: Transform,
    shown: Transform,
}

impl Glide {
    /// A channel that someone has set since it was shown jumps to that value.
    fn adopt(&mut self, transform: &Transform) {
        copy_edits(&mut self.from, &self.shown, transform);
        copy_edits(&mut self.to, &self.shown, transform);
        self.shown = *transform;
    }

    /// A channel that towline has moved between steps carries its whole glide along, so that the
    /// entity keeps pace with what it is attached to.
    fn rebase(&mut self, transform: &Transform) {
        let before = self.to;
        copy_edits(&mut self.to, &self.shown, transform);
        self.from.translation += self.to.translation - before.translation;
        self.from.scale += self.to.scale - before.scale;
        if self.to.rotation != before.rotation {
            let turn = self.to.rotation * before.rotation.conjugate();
            self.from.rotation = (turn * self.from.rotation).normalize();
        }
        self.shown = *transform;
    }

    fn at(&self, fraction: f32) -> Transform {
        let (from, to) = (&self.from, &self.to);
        let blend = Transform {
            translation: from.translation.lerp(to.translation, fraction),
            rotation: from.rotation.slerp(to.rotation, fraction),
            scale: from.scale.lerp(to.scale, fraction),
        };
        // A channel at rest keeps its bits.
        let mut transform = *to;
        if from.translation != to.translation {
            transform.translation = blend.translation;
        }
        if from.rotation != to.rotation {
            transform.rotation = blend.rotation;
        }
        if from.scale != to.scale {
            transform.scale = blend.scale;
        }
        transform
    }

    /// Writes `value` so that the plugin will not read it back as an edit.
    fn show(&mut self, value: Transform, transform: &mut Mut<Transform>, towline: &mut Towline) {
        if let Some(slot) = towline.table.of(self.entity) {
            copy_edits(&mut slot.host.seen, &self.shown, &value);
        }
        self.shown = value;
        transform.set_if_neq(value);
    }
}

impl Glides {
    fn start_of(&mut self, entity: Entity) -> &mut (Entity, Transform) {
        let vacant = (Entity::PLACEHOLDER, Transform::IDENTITY);
        grow_to(&mut self.starts, entity.index_u32(), vacant)
    }

    fn for_each(
        &mut self,
        transforms: &mut Query<&mut Transform>,
        mut visit: impl FnMut(&mut Glide, &mut Mut<Transform>),
    ) {
        for glide in &mut self.moving {
            if let Ok(mut transform) = transforms.get_mut(glide.entity) {
                visit(glide, &mut transform);
            }
        }
    }
}

type Moved<'w, 's> = Query<
    'w,
    's,
    (Entity, &'static Transform, Has<NoInterpolation>),
    (With<Tracked>, Or<(Changed<Transform>, Added<Tracked>)>),
>;

pub(crate) fn rewind(
    mut glides: ResMut<Glides>,
    mut towline: ResMut<Towline>,
    mut queries: ParamSet<(Query<&mut Transform>, Moved)>,
) {
    glides.for_each(&mut queries.p0(), |glide, transform| {
        glide.adopt(transform);
        glide.show(glide.to, transform, &mut towline);
    });
    glides.moving.clear();
    for (entity, transform, _) in &queries.p1() {
        *glides.start_of(entity) = (entity, *transform);
    }
}

pub(crate) fn record(mut glides: ResMut<Glides>, towline: Res<Towline>, moved: Moved) {
    for (entity, &to, opted_out) in &moved {
        let (known, from) = std::mem::replace(glides.start_of(entity), (entity, to));
        let jumped = |node| towline.scene.jumped(node);
        if known == entity && from != to && !opted_out && !towline.node(entity).is_none_or(jumped) {
            glides.moving.push(Glide {
                entity,
                from,
                to,
                shown: to,
            });
        }
    }
}

pub(crate) fn show(
    mut glides: ResMut<Glides>,
    mut towline: ResMut<Towline>,
    mut transforms: Query<&mut Transform>,
    time: Res<Time<Fixed>>,
) {
    let fraction = time.overstep_fraction();
    glides.for_each(&mut transforms, |glide, transform| {
        glide.adopt(transform);
        glide.show(glide.at(fraction), transform, &mut towline);
    });
}

pub(crate) fn adopt_edits(mut glides: ResMut<Glides>, mut transforms: Query<&mut Transform>) {
    glides.for_each(&mut transforms, |glide, transform| glide.adopt(transform));
}

pub(crate) fn rebase(
    mut glides: ResMut<Glides>,
    mut towline: ResMut<Towline>,
    mut transforms: Query<&mut Transform>,
    time: Res<Time<Fixed>>,
) {
    let fraction = time.overstep_fraction();
    glides.for_each(&mut transforms, |glide, transform| {
        if **transform != glide.shown {
            glide.rebase(transform);
            glide.show(glide.at(fraction), transform, &mut towline);
        }
    });
}
