//! Writes moved nodes to their `Transform`. Only what differs is written, so only that is marked changed.

use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemChangeTick;
use bevy_transform::components::Transform;
use towline::{Change, NodeId, Pose, Scene};

use crate::convert::{copy_edits, rotation_of, round_trip, to_transform};
use crate::global_only::Bypassed;
use crate::slots::Slot;
use crate::{AttachedTo, GlobalOnly, LocalTransform, Towline};

/// These are written relative to a parent that the scene does not see as theirs.
type Reframed<'w, 's> = Query<'w, 's, (Entity, Has<GlobalOnly>), (With<AttachedTo>, With<ChildOf>)>;

pub(crate) fn transforms(world: &mut World) -> Result {
    // Writes made directly on the world share the next system's tick, and ours must be ours alone.
    world.increment_change_tick();
    Ok(world.run_system_cached(place_all)?)
}

// A change is listed only once, so a disabled entity must get it too.
fn place_all(
    (mut towline, mut bypassed): (ResMut<Towline>, ResMut<Bypassed>),
    mut transforms: Query<&'static mut Transform, Allow<Disabled>>,
    mut locals: Query<&mut LocalTransform, Allow<Disabled>>,
    reframed: Reframed,
    ticks: SystemChangeTick,
) {
    let towline = &mut *towline;
    let mut others = std::mem::take(&mut towline.unwritten);
    others.extend(towline.roster.relinked());
    let interpolates = towline.jumped.is_some();
    for &node in others.iter().filter(|_| interpolates) {
        bypassed.unrecorded.set(node, true);
    }
    let reframed = reframed
        .iter()
        .filter(|&(_, is_global_only)| interpolates || !is_global_only);
    others.extend(reframed.filter_map(|(entity, _)| towline.node(entity)));

    let mut output = Output {
        transforms: transforms.reborrow(),
        bypassed: &mut bypassed,
        interpolates,
        now: ticks.this_run(),
        last_read: towline.last_read,
        hid_an_edit: false,
        unwritten: Vec::new(),
    };

    let Towline { scene, roster, .. } = towline;
    roster.mark_rigged(scene);
    // A handler can move any node.
    let all_driven = roster.has_scripts();
    for change in scene.take_changes() {
        if let Some(slot) = roster.get_mut(change.node()) {
            let is_driven = slot.driven || all_driven;
            if is_driven {
                write_local(scene, slot, &mut locals);
            }
            output.show_change(scene, slot, change, is_driven);
        }
    }
    for node in others {
        if let Some(slot) = roster.get_mut(node) {
            write_local(scene, slot, &mut locals);
            output.show_afresh(scene, slot);
        }
    }
    towline.last_write = (!output.hid_an_edit).then_some(output.now);
    output.unwritten.sort_unstable();
    output.unwritten.dedup();
    towline.unwritten = output.unwritten;
}

/// The transforms, and what writing them has come across.
struct Output<'w, 's> {
    bypassed: &'w mut Bypassed,
    interpolates: bool,
    transforms: Query<'w, 's, &'static mut Transform, Allow<Disabled>>,
    now: Tick,
    last_read: Tick,
    hid_an_edit: bool,
    /// Those that a disabling component of the game's own has hidden.
    unwritten: Vec<NodeId>,
}

impl Output<'_, '_> {
    #[inline(always)]
    fn show(&mut self, slot: &mut Slot, shown: Transform) {
        if shown == slot.host.seen {
            return;
        }
        let Ok(mut transform) = self.transforms.get_mut(slot.entity) else {
            return self.unwritten.push(slot.node);
        };
        let is_unread = transform
            .last_changed()
            .is_newer_than(self.last_read, self.now);
        if is_unread || *transform != slot.host.seen {
            self.hid_an_edit |= is_unread;
            copy_edits(&mut transform, &slot.host.seen, &shown);
        } else {
            *transform = shown;
        }
        slot.host.seen = shown;
    }

    #[inline(always)]
    fn show_change(&mut self, scene: &Scene, slot: &mut Slot, change: Change, is_driven: bool) {
        let is_in_world = slot.host.attached && slot.host.frame.is_none();
        let quick = || is_in_world.then(|| moved_or_turned(scene, slot, change))?;
        if slot.host.is_bypassed {
            self.bypassed.note_moved(slot.node, self.interpolates);
            // A change of parent is drawn from where the entity was in the world.
            if self.interpolates
                && let Some(shown) = quick().or_else(|| transform_of(scene, slot))
            {
                slot.host.seen = shown;
            }
        } else if let Some(shown) = quick() {
            self.show(slot, shown);
        } else if is_in_world || is_driven {
            self.show_afresh(scene, slot);
        }
    }

    /// It is also where a `Transform` begins and ceases to be bypassed.
    #[inline(never)]
    fn show_afresh(&mut self, scene: &Scene, slot: &mut Slot) {
        let Some(shown) = transform_of(scene, slot) else {
            return;
        };
        if slot.host.attached && slot.host.is_global_only {
            (slot.host.is_bypassed, slot.host.seen) = (true, shown);
            self.bypassed.note_moved(slot.node, self.interpolates);
        } else if !slot.host.is_bypassed {
            self.show(slot, shown);
        } else if let Ok(mut transform) = self.transforms.get_mut(slot.entity) {
            // Even if it is the same, so that Bevy takes the `GlobalTransform` back.
            (*transform, slot.host.seen, slot.host.is_bypassed) = (shown, shown, false);
            self.bypassed.undrawn.set(slot.node, false);
        } else {
            self.unwritten.push(slot.node);
        }
    }
}

fn write_local(
    scene: &Scene,
    slot: &Slot,
    locals: &mut Query<&mut LocalTransform, Allow<Disabled>>,
) {
    if slot.host.attached
        && let Some(local) = scene.local(slot.node)
        && let Ok(mut component) = locals.get_mut(slot.entity)
    {
        let current = round_trip(&local, &component);
        component.set_if_neq(LocalTransform(current));
    }
}

/// What the entity's `Transform` should be.
pub(crate) fn transform_of(scene: &Scene, slot: &Slot) -> Option<Transform> {
    if !slot.host.attached {
        return Some(round_trip(&scene.local(slot.node)?, &slot.host.seen));
    }
    let pose = match slot.host.frame {
        Some(frame) if scene.local(frame).is_some() => {
            Pose::fit(scene.relative_matrix(slot.node, frame)?).pose()
        }
        _ => scene.world_pose(slot.node)?,
    };
    Some(to_transform(&pose))
}

/// The node's world pose, if its scale is as it was. That spares decomposing the matrix.
#[inline(always)]
fn moved_or_turned(scene: &Scene, slot: &Slot, change: Change) -> Option<Transform> {
    if change.scale() {
        return None;
    }
    let matrix = scene.world_matrix(slot.node)?;
    let rotation = match change.rotation() {
        true => rotation_of(&matrix.matrix3, slot.host.seen.scale)?,
        false => slot.host.seen.rotation,
    };
    Some(Transform {
        translation: matrix.translation.as_vec3(),
        rotation,
        scale: slot.host.seen.scale,
    })
}
