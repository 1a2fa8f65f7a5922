//! Drawing with shear: writing world matrices over what Bevy's propagation has made of a `Transform`.

use bevy_math::{Affine3A, DAffine3};
use bevy_transform::components::{GlobalTransform, Transform};

use crate::AttachedTo;
use crate::fields::*;
use crate::interpolate::{Glides, drawn};

/// Draws an attached entity with its shear, which only a `GlobalTransform` can hold. Its `ChildOf`
/// descendants have it too.
///
/// Nothing else changes: its `Transform` holds the nearest pose, and may be edited.
#[derive(
    Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize,
)]
#[reflect(Component, Clone, Debug, PartialEq, Default)]
#[require(Tracked)]
pub struct GlobalOnly;

pub(crate) type Sheared = (With<GlobalOnly>, With<AttachedTo>);
type Written<'w, 's> = Query<'w, 's, Entity, (Sheared, Changed<GlobalTransform>)>;
type Globals<'w, 's> = Query<'w, 's, (&'static mut GlobalTransform, Option<&'static Children>)>;
type Newcomers<'w, 's> =
    Query<'w, 's, Entity, (Sheared, Or<(Added<GlobalOnly>, Changed<AttachedTo>)>)>;

/// Has Bevy's propagation go over the entities that begin or cease to be drawn here.
pub(crate) fn redraw(
    newcomers: Newcomers,
    mut unmarked: RemovedComponents<GlobalOnly>,
    mut detached: RemovedComponents<AttachedTo>,
    marked: Query<(), With<GlobalOnly>>,
    mut transforms: Query<&mut Transform>,
) {
    let detached = detached.read().filter(|&entity| marked.contains(entity));
    for entity in unmarked.read().chain(detached).chain(&newcomers) {
        if let Ok(mut transform) = transforms.get_mut(entity) {
            transform.set_changed();
        }
    }
}

/// Runs last in transform propagation, and mends what that has written.
pub(crate) fn draw(
    (towline, glides): (Res<Towline>, Res<Glides>),
    sheared: Query<(), Sheared>,
    mut globals: ParamSet<(Written, Globals)>,
    transforms: Query<&Transform>,
    mut pending: Local<Vec<(Entity, GlobalTransform)>>,
) {
    let written = Vec::from_iter(globals.p0().iter());
    let mut globals = globals.p1();
    for top in written {
        let matrix = (towline.node(top)).and_then(|node| drawn(&towline, &glides, node));
        pending.extend(matrix.map(|matrix| (top, narrow(&matrix))));
        while let Some((entity, global)) = pending.pop() {
            if let Ok((mut own, children)) = globals.get_mut(entity)
                && own.set_if_neq(global)
            {
                let below = children
                    .into_iter()
                    .flatten()
                    .filter(|&&child| !sheared.contains(child));
                let place = |&child| Some((child, global * *transforms.get(child).ok()?));
                pending.extend(below.filter_map(place));
            }
        }
    }
}

fn narrow(matrix: &DAffine3) -> GlobalTransform {
    let axis = |index| matrix.matrix3.col(index).as_vec3a();
    Affine3A::from_cols(axis(0), axis(1), axis(2), matrix.translation.as_vec3a()).into()
}
