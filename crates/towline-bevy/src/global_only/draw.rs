//! The last part of transform propagation: bypassed entities, and the `ChildOf` trees below them.

use bevy_ecs::change_detection::ContiguousMut;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_math::{Affine3A, DAffine3, Vec3A, Vec4};
use bevy_transform::components::{GlobalTransform, Transform};

use super::pending::{Batch, Pending};
use super::{Bypassed, GlobalOnly};
use crate::interpolate::Glides;
use crate::table::{Slot, Table};
use crate::{AttachedTo, Towline};

type Overwritten<'w, 's> = Query<'w, 's, Entity, (With<GlobalOnly>, Changed<GlobalTransform>)>;
type Attached<'w, 's> = Query<
    'w,
    's,
    (Entity, &'static mut GlobalTransform, Has<Children>),
    (With<GlobalOnly>, With<AttachedTo>),
>;
type Any<'w, 's> = Query<
    'w,
    's,
    (
        &'static Transform,
        &'static mut GlobalTransform,
        Has<Children>,
    ),
    Allow<Disabled>,
>;

/// Entities whose children have yet to follow them, and where they are.
type Parents = Vec<(Entity, GlobalTransform)>;

pub(crate) fn draw(
    towline: Res<Towline>,
    mut bypassed: ResMut<Bypassed>,
    glides: Option<Res<Glides>>,
    mut globals: ParamSet<(Overwritten, Attached, Any)>,
    children: Query<&Children>,
    mut parents: Local<Parents>,
) {
    let (table, scene, undrawn) = (&towline.table, &towline.scene, &mut bypassed.undrawn);
    // Bevy has worked these out from a stale `Transform`, for a change above or below them.
    globals
        .p0()
        .iter()
        .for_each(|entity| note_overwritten(entity, table, undrawn));

    // For the next frame: a blend lasts only for one, and a hidden entity may be back.
    let mut again = Vec::new();
    let mut any = globals.p2();
    for (node, blend) in glides.iter().flat_map(|glides| glides.displaced()) {
        if let Some(slot) = table.slot(*node).filter(|slot| slot.host.is_bypassed) {
            put(slot, blend, &mut any, &mut parents);
            undrawn.remove(*node);
            again.push(*node);
        }
    }
    if undrawn.is_worth_a_sweep(scene) {
        for (entities, column, has_children) in
            globals.p1().contiguous_iter_mut().into_iter().flatten()
        {
            undrawn.sweep(
                scene,
                &table.directory,
                (entities, column),
                |batch, column| put_batch(batch, column, has_children.then_some(&mut parents)),
            );
        }
    }
    let mut any = globals.p2();
    undrawn.drain(|index| {
        if let Some(slot) = table.roster.at(index).filter(|slot| slot.host.is_bypassed)
            && let Some(matrix) = scene.world_matrix(slot.node)
            && !put(slot, &matrix, &mut any, &mut parents)
        {
            again.push(slot.node);
        }
    });
    again.into_iter().for_each(|node| undrawn.insert(node));

    while let Some((parent, above)) = parents.pop() {
        for &child in children.get(parent).into_iter().flatten() {
            if table.bypassed(child).is_none()
                && let Ok((transform, mut global, has_children)) = any.get_mut(child)
                && global.set_if_neq(above * *transform)
                && has_children
            {
                parents.push((child, *global));
            }
        }
    }
}

#[inline(never)]
fn note_overwritten(entity: Entity, table: &Table, undrawn: &mut Pending) {
    if let Some(slot) = table.bypassed(entity) {
        undrawn.insert(slot.node);
    }
}

/// Returns false if a disabling component of the game's own has hidden the entity.
#[inline(always)]
fn put(slot: &Slot, matrix: &DAffine3, globals: &mut Any, parents: &mut Parents) -> bool {
    let Ok((_, mut global, has_children)) = globals.get_mut(slot.entity) else {
        return false;
    };
    let (axes, translation) = (matrix.matrix3, matrix.translation.as_vec3a());
    let drawn = Affine3A::from_cols(
        axes.x_axis.as_vec3a(),
        axes.y_axis.as_vec3a(),
        axes.z_axis.as_vec3a(),
        translation,
    );
    if global.set_if_neq(drawn.into()) && has_children {
        parents.push((slot.entity, *global));
    }
    true
}

/// `put` for a sweep.
#[inline(never)]
fn put_batch(
    batch: Batch,
    column: &mut ContiguousMut<GlobalTransform>,
    parents: Option<&mut Parents>,
) -> u64 {
    let (globals, mut changed) = (column.bypass_change_detection(), 0);
    for (&row, matrix) in batch.rows.iter().zip(batch.matrices) {
        let column = |index: usize| Vec3A::from_vec4(Vec4::from_slice(&matrix[4 * index..]));
        let drawn = Affine3A::from_cols(column(0), column(1), column(2), column(3));
        let global = &mut globals[usize::from(row)];
        if matrix[15] != 0.0 && global.affine() != drawn {
            *global = drawn.into();
            changed |= 1 << row;
        }
    }
    if let Some(parents) = parents {
        let rows = batch
            .rows
            .iter()
            .map(|&row| usize::from(row))
            .filter(|row| changed >> row & 1 != 0);
        parents.extend(rows.map(|row| (batch.entities[row], globals[row])));
    }
    changed
}
