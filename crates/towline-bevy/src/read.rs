//! From the ECS into the scene: components and commands, in the order they were made.

use bevy_transform::components::Transform;
use towline::Error;
use towline_host::link_in_rounds;

use crate::fields::*;
use crate::global_only::before_new_frame;
use crate::inbox::{Inbox, Note};
use crate::{AttachedTo, GlobalOnly, KINDS, edits};

type Notes = Vec<(Entity, Note)>;

pub(crate) fn read(world: &mut World) -> Result {
    note_edits(world)?;
    let mut inbox = world.resource_mut::<Inbox>();
    let mut notes = std::mem::take(&mut inbox.notes);
    let mut edited = std::mem::take(&mut inbox.edited);
    for (entity, note) in notes.iter_mut().chain(&mut edited) {
        mend(world, *entity, note);
    }
    for entity in entities_with(&notes, |note| matches!(note, Note::FrameChanged)) {
        before_new_frame(world, entity);
    }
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

fn entities_with(notes: &Notes, is_it: fn(&Note) -> bool) -> impl Iterator<Item = Entity> {
    let found = notes.iter().filter(move |(_, note)| is_it(note));
    found.map(|&(entity, _)| entity)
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
        Note::Enabled if let Some(mut own) = entity.get_mut::<Transform>() => own.set_changed(),
        _ => {}
    }
}

impl Towline {
    fn take_in(&mut self, world: &World, notes: Notes) {
        let with = |is_it| entities_with(&notes, is_it).collect();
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
            let at = &mut Resolver::new(self, world, entity);
            let link: Relink = match note {
                Note::Attached | Note::SocketGiven => |at| at.follow_attached_to(),
                Note::OwnerChanged => |at| at.follow_owned_by(),
                note => {
                    let outcome = apply(at, note);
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
        let refused = link_in_rounds(cycles, |&(entity, link)| self.try_link(world, entity, link));
        for ((entity, _), error) in refused {
            self.refuse(entity, error);
        }
    }

    fn try_link(&mut self, world: &World, entity: Entity, link: Relink) -> Outcome {
        let Some(node) = self.node(entity) else {
            return Ok(());
        };
        let outcome = link(&mut Resolver::new(self, world, entity));
        self.roster.relink(node);
        self.collect_events();
        outcome
    }
}

type Relink = fn(&mut Resolver) -> Outcome;

fn apply(at: &mut Resolver, note: Note) -> Outcome {
    let (world, entity, node) = (at.world, at.entity, at.node);
    match note {
        Note::DetachedFrom(parent) => at.follow_detaching(parent)?,
        Note::LocalGiven => at.follow_local()?,
        Note::FrameChanged => {
            let frame = world.get(entity).map(|&ChildOf(parent)| at.track(parent));
            at.towline.mark_if_nested(world, entity, node);
            at.towline.set_frame(node, frame);
        }
        Note::RestChanged => at.follow_resting(),
        Note::OutputChanged => {
            at.shown()?.is_global_only = has::<GlobalOnly>(world, entity);
            at.towline.roster.relink(node);
        }
        Note::Enabled => at.towline.note_jump(entity),
        Note::Setting(setting) => {
            at.towline.roster.mark_driven(node);
            (setting.apply)(at)?;
        }
        Note::Edit(edit) | Note::Relink(edit) => {
            at.towline.roster.mark_driven(node);
            let outcome = edit(at);
            at.pause_if_resting();
            outcome?;
        }
        // `take_in` has dealt with the others.
        _ => {}
    }
    Ok(())
}
