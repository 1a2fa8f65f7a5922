//! Writes moved nodes to their `Transform`. Only what differs is written, so only that is marked changed.

use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemChangeTick;
use bevy_transform::components::Transform;
use towline::{Change, NodeId, Pose, Scene};

use crate::convert::{Zero, copy_edits, rotation_of, round_trip, to_transform};
use crate::global_only::Sheared;
use crate::slots::Slot;
use crate::{AttachedTo, LocalTransform, Towline};

/// These are written relative to a parent that the scene does not see as theirs.
type Reframed<'w, 's> = Query<'w, 's, Entity, (With<AttachedTo>, With<ChildOf>, Allow<Disabled>)>;

pub(crate) fn transforms(world: &mut World) -> Result {
    // Writes made directly on the world share the next system's tick, and ours must be ours alone.
    world.increment_change_tick();
    Ok(world.run_system_cached(place_all)?)
}

// A change is listed only once, so a disabled entity must get it too.
fn place_all(
    mut towline: ResMut<Towline>,
    mut transforms: Query<&'static mut Transform, Allow<Disabled>>,
    mut locals: Query<&mut LocalTransform, Allow<Disabled>>,
    (reframed, sheared): (Reframed, Query<(), Sheared>),
    ticks: SystemChangeTick,
) {
    let towline = &mut *towline;
    let mut others = std::mem::take(&mut towline.unwritten);
    others.extend(towline.roster.relinked());
    others.extend(reframed.iter().filter_map(|entity| towline.node(entity)));

    let mut output = Output {
        transforms: transforms.reborrow(),
        zero: towline.zero,
        now: ticks.this_run(),
        last_read: towline.last_read,
        hid_an_edit: false,
        unwritten: Vec::new(),
    };

    let interpolates = towline.jumped.is_some();
    let Towline {
        scene,
        roster,
        moved_bare,
        ..
    } = towline;
    roster.mark_rigged(scene);
    // A handler can move any node.
    let (all_driven, has_sheared) = (roster.has_scripts(), !sheared.is_empty());
    for change in scene.take_changes() {
        if let Some(slot) = roster.get_mut(change.node()) {
            let is_driven = slot.driven || all_driven;
            if is_driven {
                write_local(scene, slot, &mut locals);
            }
            output.show_change(scene, slot, change, is_driven);
            // Two shears may have one nearest `Transform`.
            if has_sheared && sheared.contains(slot.entity) {
                output.touch(slot.entity);
            }
        } else if interpolates {
            moved_bare.insert(change.node());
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
    transforms: Query<'w, 's, &'static mut Transform, Allow<Disabled>>,
    zero: Zero,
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
        if is_in_world && let Some(shown) = moved_or_turned(scene, slot, self.zero, change) {
            self.show(slot, shown);
        } else if is_in_world || is_driven {
            self.show_afresh(scene, slot);
        }
    }

    fn touch(&mut self, entity: Entity) {
        if let Ok(mut transform) = self.transforms.get_mut(entity) {
            let last = transform.last_changed();
            self.hid_an_edit |= last != self.now && last.is_newer_than(self.last_read, self.now);
            transform.set_changed();
        }
    }

    #[inline(never)]
    fn show_afresh(&mut self, scene: &Scene, slot: &mut Slot) {
        if let Some(shown) = transform_of(scene, slot, self.zero) {
            self.show(slot, shown);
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
fn transform_of(scene: &Scene, slot: &Slot, origin: Zero) -> Option<Transform> {
    let zero = origin.only_if(slot.host.frame.is_none());
    // One that is attached to its `ChildOf` parent needs no inverse, which a flat parent lacks.
    let is_on_frame = || {
        slot.host
            .frame
            .is_some_and(|frame| scene.parent(slot.node) == Some(frame))
            && scene.inherit(slot.node) == Some(towline::Inherit::ALL)
            && !scene.is_waiting(slot.node)
    };
    if !slot.host.attached || is_on_frame() {
        return Some(round_trip(
            &zero.see(scene.local(slot.node)?),
            &slot.host.seen,
        ));
    }
    let pose = match slot.host.frame {
        Some(frame) if scene.local(frame).is_some() => {
            Pose::fit(scene.relative_matrix(slot.node, frame)?).pose()
        }
        _ => zero.see(scene.world_pose(slot.node)?),
    };
    Some(to_transform(&pose))
}

/// The node's world pose, if its scale is as it was. That spares decomposing the matrix.
#[inline(always)]
fn moved_or_turned(scene: &Scene, slot: &Slot, origin: Zero, change: Change) -> Option<Transform> {
    if change.scale() {
        return None;
    }
    let matrix = scene.world_matrix(slot.node)?;
    let rotation = match change.rotation() {
        true => rotation_of(&matrix.matrix3, slot.host.seen.scale)?,
        false => slot.host.seen.rotation,
    };
    Some(Transform {
        translation: origin.relative(matrix.translation),
        rotation,
        scale: slot.host.seen.scale,
    })
}
