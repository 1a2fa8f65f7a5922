//! Writes moved nodes to their `Transform`. Only what differs is written, so only that is marked changed.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemChangeTick;
use bevy_transform::components::Transform;
use towline::{Change, Pose, Scene};

use crate::convert::{copy_edits, rotation_of, round_trip, to_transform};
use crate::mirror::Slot;
use crate::{AttachedTo, LocalTransform, Towline};

pub(crate) fn transforms(world: &mut World) -> Result {
    // Writes made directly on the world share the next system's tick, and ours must be ours alone.
    world.increment_change_tick();
    Ok(world.run_system_cached(place_all)?)
}

// A change is listed only once, so a disabled entity must get it too.
fn place_all(
    mut towline: ResMut<Towline>,
    mut transforms: Query<&mut Transform, Allow<Disabled>>,
    mut locals: Query<&mut LocalTransform, Allow<Disabled>>,
    reframed: Query<Entity, (With<AttachedTo>, With<ChildOf>)>,
    ticks: SystemChangeTick,
) {
    let towline = &mut *towline;
    let mut others = towline.outbox.relinked.clone();
    // These are written relative to a parent that the scene does not see as theirs.
    others.extend(reframed.iter().filter_map(|entity| towline.node(entity)));

    let (now, last_read) = (ticks.this_run(), towline.last_read);
    let mut hid_an_edit = false;
    let mut show = |slot: &mut Slot, shown: Transform| {
        if shown != slot.seen
            && let Ok(mut transform) = transforms.get_mut(slot.entity)
        {
            // Channel by channel, to spare an edit that has not been read yet.
            hid_an_edit |= transform.last_changed().is_newer_than(last_read, now);
            copy_edits(&mut transform, &slot.seen, &shown);
            slot.seen = shown;
        }
    };

    // A handler can move any node.
    let all_driven = towline.outbox.has_scripts;
    for change in towline.scene.take_changes() {
        let Some(slot) = towline.table.slot_mut(change.node()) else {
            continue;
        };
        if slot.driven || all_driven {
            if let Some(shown) = place(&towline.scene, slot, &mut locals, Some(change)) {
                show(slot, shown);
            }
        } else if slot.attached
            && slot.frame.is_none()
            && let Some(shown) = in_the_world(&towline.scene, slot, change)
        {
            show(slot, shown);
        }
    }
    for node in others {
        if let Some(slot) = towline.table.slot_mut(node)
            && let Some(shown) = place(&towline.scene, slot, &mut locals, None)
        {
            show(slot, shown);
        }
    }
    towline.last_write = (!hid_an_edit).then_some(now);
}

/// Brings the `LocalTransform` up to date, and returns what the `Transform` should be.
fn place(
    scene: &Scene,
    slot: &Slot,
    locals: &mut Query<&mut LocalTransform, Allow<Disabled>>,
    change: Option<Change>,
) -> Option<Transform> {
    let local = scene.local(slot.node)?;
    if !slot.attached {
        return Some(round_trip(&local, &slot.seen));
    }
    if let Ok(mut component) = locals.get_mut(slot.entity) {
        let current = round_trip(&local, &component);
        component.set_if_neq(LocalTransform(current));
    }
    let pose = match (slot.frame, change) {
        (None, Some(change)) => return in_the_world(scene, slot, change),
        (Some(frame), _) if scene.local(frame).is_some() => {
            Pose::fit(scene.relative_matrix(slot.node, frame)?).pose()
        }
        _ => scene.world_pose(slot.node)?,
    };
    Some(to_transform(&pose))
}

/// The node's world pose. Decomposing a matrix is the dear part, so it works out only what changed.
#[inline(always)]
fn in_the_world(scene: &Scene, slot: &Slot, change: Change) -> Option<Transform> {
    if !change.scale() {
        let matrix = scene.world_matrix(slot.node)?;
        let rotation = match change.rotation() {
            true => rotation_of(&matrix.matrix3, slot.seen.scale),
            false => Some(slot.seen.rotation),
        };
        if let Some(rotation) = rotation {
            return Some(Transform {
                translation: matrix.translation.as_vec3(),
                rotation,
                scale: slot.seen.scale,
            });
        }
    }
    fitted(scene, slot)
}

#[inline(never)]
fn fitted(scene: &Scene, slot: &Slot) -> Option<Transform> {
    Some(to_transform(&scene.world_pose(slot.node)?))
}
