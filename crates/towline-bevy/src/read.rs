//! From the ECS into the scene.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemChangeTick;
use bevy_transform::components::Transform;
use towline::{Error, NodeId, Pose};
use towline_host::link_in_rounds;

use crate::convert::{round_trip, to_pose, with_edits};
use crate::inbox::{Inbox, Note, Outcome, Setting};
use crate::{AttachedTo, EDITABLE, LocalTransform, Towline, Tracked};

// The systems are cached so that every schedule shares one memory of what has been read.
pub(crate) fn read(world: &mut World) -> Result {
    poses(world)?;
    for note_changes in EDITABLE {
        note_changes(world)?;
    }
    let notes = std::mem::take(&mut world.resource_mut::<Inbox>().notes);
    let newcomers = world.resource_scope(|world, mut towline: Mut<Towline>| {
        towline.take_in(world, notes);
        towline.look_for_sockets(world);
        std::mem::take(&mut towline.outbox.newcomers)
    });
    for entity in newcomers {
        if let Ok(mut entity) = world.get_entity_mut(entity)
            && !entity.contains::<Tracked>()
        {
            entity.insert(Tracked);
        }
    }
    Ok(())
}

pub(crate) fn poses(world: &mut World) -> Result {
    Ok(world.run_system_cached(read_poses)?)
}

pub(crate) fn changes_to<T: Setting>(world: &mut World) -> Result {
    Ok(world.run_system_cached(note_changes::<T>)?)
}

fn note_changes<T: Setting>(
    changed: Query<Entity, (Changed<T>, Allow<Disabled>)>,
    mut inbox: ResMut<Inbox>,
) {
    let notes = changed.iter().map(|entity| (entity, Note::setting::<T>()));
    inbox.notes.extend(notes);
}

type Edited = (With<Tracked>, Changed<Transform>, Allow<Disabled>);
type LocalEdited = (With<AttachedTo>, Changed<LocalTransform>, Allow<Disabled>);

fn read_poses(
    mut towline: ResMut<Towline>,
    transforms: Query<(Entity, Ref<Transform>), Edited>,
    locals: Query<(Entity, Ref<LocalTransform>), LocalEdited>,
    poseless: Query<Entity, (With<Tracked>, Without<Transform>)>,
    ticks: SystemChangeTick,
) {
    let towline = &mut *towline;
    towline.last_read = ticks.this_run();
    for entity in &poseless {
        if let Some(node) = towline.node(entity)
            && towline.scene.local(node).is_some()
        {
            let outcome = towline.scene.remove_pose(node);
            towline.settle(entity, outcome);
        }
    }
    locals.iter().for_each(|(entity, local)| {
        let has_scripts = towline.table.roster.has_scripts();
        let Some(slot) = towline.table.of(entity).filter(|slot| slot.host.attached) else {
            return;
        };
        let node = slot.node;
        // Any of these may be our own write.
        let outcome = match slot.driven || has_scripts || local.is_added() {
            true => towline.set_local(node, &local),
            false => towline.scene.set_local(node, to_pose(&local)),
        };
        if let Err(error) = outcome {
            towline.refuse(entity, error);
        }
    });
    let mut world_edits = Vec::new();
    let last_write = towline.last_write;
    let edited = transforms.iter();
    let edited = edited.filter(|(_, transform)| Some(transform.last_changed()) != last_write);
    edited.for_each(|(entity, transform)| {
        let transform = transform.into_inner();
        let Some(slot) = towline.table.of(entity) else {
            return;
        };
        let local = towline.scene.local(slot.node);
        let pose = match local {
            None => to_pose(transform),
            Some(_) if *transform == slot.host.seen => return,
            Some(_) if slot.host.attached => return world_edits.push((slot.node, *transform)),
            Some(local) => with_edits(local, &slot.host.seen, transform),
        };
        match towline.scene.set_local(slot.node, pose) {
            Ok(()) => slot.host.seen = *transform,
            Err(error) => towline.refuse(entity, error),
        }
    });
    // Parents first, or moving one would carry off a child that was already placed.
    world_edits.sort_by_cached_key(|&(node, _)| towline.scene.spatial().ancestors(node).count());
    for (node, transform) in world_edits {
        towline.set_shown(node, &transform);
    }
}

impl Towline {
    #[inline]
    pub(crate) fn set_local(&mut self, node: NodeId, local: &Transform) -> Outcome {
        let pose = match self.scene.local(node) {
            Some(pose) => {
                let before = round_trip(&pose, local);
                if before == *local {
                    return Ok(());
                }
                with_edits(pose, &before, local)
            }
            None => to_pose(local),
        };
        self.scene.set_local(node, pose)
    }

    /// Takes an edit to an attached entity's `Transform`, which is not relative to its parent.
    fn set_shown(&mut self, node: NodeId, transform: &Transform) {
        let Some(slot) = self.table.slot_mut(node) else {
            return;
        };
        slot.driven = true;
        let scene = &mut self.scene;
        let mut pose = to_pose(transform);
        if let Some(frame) = slot.host.frame.and_then(|frame| scene.world_matrix(frame)) {
            pose = Pose::fit(frame * pose.to_affine()).pose();
        }
        let moved = transform.translation != slot.host.seen.translation;
        let turned = transform.rotation != slot.host.seen.rotation;
        let outcome = match (moved, turned, transform.scale != slot.host.seen.scale) {
            (true, false, false) => scene.set_world_position(node, pose.position),
            (false, true, false) => scene.set_world_rotation(node, pose.rotation),
            (true, ..) => scene.set_world(node, pose),
            (false, ..) => {
                pose.position = scene.world_position(node).unwrap_or(pose.position);
                scene.set_world(node, pose)
            }
        };
        if outcome.is_ok() {
            slot.host.seen = *transform;
        }
        let entity = slot.entity;
        self.settle(entity, outcome);
    }

    fn take_in(&mut self, world: &World, notes: Vec<(Entity, Note)>) {
        let mut cycles = Vec::new();
        for (entity, note) in notes {
            if let Note::Untracked = note {
                self.untrack(world, entity);
                continue;
            }
            // A stray `Socket` or a removed component is no reason to start tracking.
            let wanted = matches!(note, Note::Edit(_)) || world.get::<Tracked>(entity).is_some();
            if !wanted || world.get_entity(entity).is_err() {
                continue;
            }
            let node = self.track(world, entity);
            let link: Relink = match note {
                Note::Attached => Self::follow_attached_to,
                Note::OwnerChanged => Self::follow_owned_by,
                note => {
                    let outcome = self.apply(world, entity, node, note);
                    self.settle(entity, outcome);
                    continue;
                }
            };
            // In its turn if it can be, because a later command may depend on it.
            match self.try_link(world, entity, link) {
                Ok(()) => {}
                Err(Error::Cycle { .. }) => cycles.push((entity, link)),
                Err(error) => self.refuse(entity, error),
            }
        }
        for ((entity, _), error) in
            link_in_rounds(cycles, |&(entity, link)| self.try_link(world, entity, link))
        {
            self.refuse(entity, error);
        }
    }

    fn try_link(&mut self, world: &World, entity: Entity, link: Relink) -> Outcome {
        let Some(node) = self.node(entity) else {
            return Ok(());
        };
        let outcome = link(self, world, entity, node);
        self.table.roster.relink(node);
        self.collect_events();
        outcome
    }

    fn apply(&mut self, world: &World, entity: Entity, node: NodeId, note: Note) -> Outcome {
        if let (Note::Setting(_) | Note::Edit(_), Some(slot)) = (&note, self.table.slot_mut(node)) {
            slot.driven = true;
        }
        match note {
            Note::DetachedFrom(parent) => self.follow_detaching(world, entity, node, parent),
            Note::ChildOfChanged => {
                let parent = world.get::<ChildOf>(entity).map(ChildOf::parent);
                let frame = parent.map(|parent| self.track(world, parent));
                self.set_frame(node, frame);
                Ok(())
            }
            Note::Setting(apply) => apply(self, world, entity, node),
            Note::Edit(edit) => edit(self, world, node),
            Note::Tracked | Note::Untracked | Note::Attached | Note::OwnerChanged => Ok(()),
        }
    }
}

type Relink = fn(&mut Towline, &World, Entity, NodeId) -> Outcome;
