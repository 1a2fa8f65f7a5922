//! The last part of transform propagation: bypassed entities, and the `ChildOf` trees below them.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_math::{Affine3A, DAffine3};
use bevy_transform::components::{GlobalTransform, Transform};

use super::{Bypassed, GlobalOnly};
use crate::Towline;
use crate::interpolate::Glides;

type Overwritten<'w, 's> = Query<'w, 's, Entity, (With<GlobalOnly>, Changed<GlobalTransform>)>;
type Globals<'w, 's> =
    Query<'w, 's, (&'static mut GlobalTransform, Has<Children>), Allow<Disabled>>;

pub(crate) fn draw(
    towline: Res<Towline>,
    mut bypassed: ResMut<Bypassed>,
    glides: Option<Res<Glides>>,
    mut globals: ParamSet<(Overwritten, Globals)>,
    children: Query<&Children>,
    transforms: Query<&Transform, Allow<Disabled>>,
) {
    let (roster, undrawn) = (&towline.roster, &mut bypassed.undrawn);
    // Bevy has worked these out from a stale `Transform`, for a change above or below them.
    for slot in globals.p0().iter().filter_map(|own| towline.bypassed(own)) {
        undrawn.set(slot.node, true);
    }

    let mut globals = globals.p1();
    // Entities whose children have yet to follow them, and where they are.
    let mut parents = Vec::new();
    // Gives `None` if a disabling component of the game's own has hidden the entity.
    let mut put = |entity, drawn: GlobalTransform, parents: &mut Vec<_>| {
        let (mut global, has_children) = globals.get_mut(entity).ok()?;
        if global.set_if_neq(drawn) && has_children {
            parents.push((entity, drawn));
        }
        Some(())
    };
    // For the next frame: a blend lasts only for one, and a hidden entity may be back.
    let mut again = Vec::new();
    for (node, blend) in glides.iter().flat_map(|glides| &glides.overlay.displaced) {
        if let Some(slot) = roster.get(*node).filter(|slot| slot.host.is_bypassed) {
            put(slot.entity, narrow(blend), &mut parents);
            undrawn.set(*node, false);
            again.push(*node);
        }
    }
    undrawn.drain(roster, |slot| {
        if slot.host.is_bypassed
            && let Some(matrix) = towline.scene.world_matrix(slot.node)
            && put(slot.entity, narrow(&matrix), &mut parents).is_none()
        {
            again.push(slot.node);
        }
    });
    again.into_iter().for_each(|node| undrawn.set(node, true));

    while let Some((parent, above)) = parents.pop() {
        for &child in children.get(parent).into_iter().flatten() {
            if let (None, Ok(&transform)) = (towline.bypassed(child), transforms.get(child)) {
                put(child, above * transform, &mut parents);
            }
        }
    }
}

#[inline]
fn narrow(matrix: &DAffine3) -> GlobalTransform {
    let axis = |index| matrix.matrix3.col(index).as_vec3a();
    Affine3A::from_cols(axis(0), axis(1), axis(2), matrix.translation.as_vec3a()).into()
}
