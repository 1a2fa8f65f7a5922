//! From the ECS into the scene: components and commands, in the order they were made.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use towline::{Error, NodeId};
use towline_host::link_in_rounds;

use crate::global_only::before_new_frame;
use crate::inbox::{Inbox, Note};
use crate::kinds::{Outcome, has};
use crate::{AttachedTo, KINDS, Towline, Tracked, edits};

type Notes = Vec<(Entity, Note)>;

pub(crate) fn read(world: &mut World) -> Result {
    note_edits(world)?;
    let mut inbox = world.resource_mut::<Inbox>();
    let mut notes = std::mem::take(&mut inbox.notes);
    let mut edited = std::mem::take(&mut inbox.edited);
    for (entity, note) in notes.iter_mut().chain(&mut edited) {
        mend(world, *entity, note);
    }
    let reframed = notes
        .iter()
        .filter(|(_, note)| matches!(note, Note::FrameChanged));
    reframed.for_each(|&(entity, _)| before_new_frame(world, entity));
    edits::read(world)?;
    let newcomers = world.resource_scope(|world, mut towline: Mut<Towline>| {
        towline.learn_model_roots(world);
        towline.take_in(world, notes);
        towline.take_rig_inputs(world);
        // The order of rows is an accident, which a rollback does not restore.
        edited.sort_by_key(|(entity, note)| {
            let places = matches!(note, Note::Setting(setting) if setting.places);
            (!places, towline.node(*entity))
        });
        towline.take_in(world, edited);
        towline.place_leftovers();
        towline.look_for_sockets(world);
        std::mem::take(&mut towline.outbox.newcomers)
    });
    for entity in newcomers {
        if let Ok(mut entity) = world.get_entity_mut(entity) {
            entity.insert_if_new(Tracked);
        }
    }
    Ok(())
}

pub(crate) fn note_edits(world: &mut World) -> Result {
    KINDS
        .iter()
        .filter_map(|kind| kind.note_edits)
        .try_for_each(|note| note(world))
}

/// Gives the entity what the note takes for granted.
fn mend(world: &mut World, entity: Entity, note: &mut Note) {
    let needs_pose = match note {
        Note::Attached => has::<AttachedTo>(world, entity),
        Note::Setting(setting) => (setting.is_on)(world, entity),

        Note::Relink(_) => true,
        _ => false,
    };
    let Ok(mut entity) = world.get_entity_mut(entity) else {
        return;
    };
    // Requiring it instead would have `remove_with_requires` take it away.
    if needs_pose && !entity.contains::<Transform>() {
        entity.insert(Transform::IDENTITY);
    }
    match note {
        // It lives, so the mark only went along with another component.
        Note::Untracked => {
            entity.insert_if_new(Tracked);
            *note = Note::FrameChanged;
        }
        // Bevy's propagation has missed whatever was written meanwhile.
        Note::Enabled => {
            _ = entity
                .get_mut::<Transform>()
                .map(|mut own| own.set_changed())
        }
        _ => {}
    }
}

impl Towline {
    fn take_in(&mut self, world: &World, notes: Notes) {
        let with = |is_it: fn(&Note) -> bool| {
            notes
                .iter()
                .filter(|(_, note)| is_it(note))
                .map(|&(entity, _)| entity)
                .collect()
        };
        self.given.sockets = with(|note| matches!(note, Note::SocketGiven));
        self.given.momentum = with(|note| matches!(note, Note::KeepVelocity));
        let mut cycles = Vec::new();
        for (entity, note) in notes {
            if let Note::Untracked = note {
                self.untrack(world, entity);
                continue;
            }
            // A stray `Socket` or a removed component is no reason to start tracking.
            let is_command = matches!(note, Note::Edit(_) | Note::Relink(_));
            let wanted = is_command || has::<Tracked>(world, entity) || self.node(entity).is_some();
            if !wanted || world.get_entity(entity).is_err() {
                continue;
            }
            let node = self.track(world, entity);
            let link: Relink = match note {
                Note::Attached | Note::SocketGiven => Self::follow_attached_to,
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
        match note {
            Note::DetachedFrom(parent) => self.follow_detaching(world, entity, node, parent),
            Note::LocalGiven => self.follow_local(world, entity, node),
            Note::FrameChanged => {
                let parent = world.get::<ChildOf>(entity).map(ChildOf::parent);
                let frame = parent.map(|parent| self.track(world, parent));
                self.mark_if_nested(world, entity, node);
                self.set_frame(node, frame);
                Ok(())
            }
            Note::RestChanged => {
                self.follow_resting(world, entity, node);
                Ok(())
            }
            Note::OutputChanged => {
                self.follow_global_only(world, entity);
                Ok(())
            }
            Note::Enabled => {
                self.note_jump(entity);
                Ok(())
            }
            Note::Setting(setting) => {
                self.table.mark_driven(node);
                (setting.apply)(self, world, entity, node)
            }
            Note::Edit(edit) | Note::Relink(edit) => {
                self.table.mark_driven(node);
                let outcome = edit(self, world, node);
                self.pause_if_resting(world, entity, node);
                outcome
            }
            Note::Tracked
            | Note::Untracked
            | Note::Attached
            | Note::SocketGiven
            | Note::KeepVelocity
            | Note::OwnerChanged => Ok(()),
        }
    }
}

type Relink = fn(&mut Towline, &World, Entity, NodeId) -> Outcome;
