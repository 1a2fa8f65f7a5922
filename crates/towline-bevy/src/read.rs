//! From the ECS into the scene: components and commands, in the order they were made.

use bevy_transform::components::Transform;
use towline::Error;
use towline_host::link_in_rounds;

use crate::fields::*;
use crate::inbox::{Inbox, Note, Notes};
use crate::interpolate::lift;
use crate::models::bones;
use crate::models::skeletons::{self, Task};
use crate::relinking::transform_of;
use crate::{Action, AttachedTo, KINDS, arrivals, edits, origin};

pub(crate) fn read(world: &mut World) -> Result {
    // It is still on if the game runs the plugin's schedule by itself.
    lift(world);
    note_edits(world)?;
    skeletons::run(world, Task::Nothing);
    let mut inbox = world.resource_mut::<Inbox>();
    let lost_bones = std::mem::take(&mut inbox.lost_bones);
    let mut notes = std::mem::take(&mut inbox.notes);
    let mut edited = std::mem::take(&mut inbox.edited);
    let mut relinkings = std::mem::take(&mut inbox.relinkings);
    for (&entity, relinking) in &mut relinkings {
        transform_of(world, entity).inspect(|&own| relinking.end(own));
    }
    for (entity, note) in notes.iter_mut().chain(&mut edited) {
        mend(world, *entity, note);
    }
    world.resource_mut::<Towline>().given.relinkings = relinkings;
    arrivals::receive(world, &mut notes, &mut edited);
    let mut towline = world.resource_mut::<Towline>();
    towline.lose_bare_bones(lost_bones);
    towline.note_unedited(entities_with(&notes, |note| {
        matches!(note, Note::RestChanged)
    }));
    edits::read(world)?;
    let unbound = world.run_system_cached(bones::unbound)?;
    world.resource_scope(|world, mut towline: Mut<Towline>| {
        towline.learn_model_roots(world);
        towline.follow_frames(
            world,
            entities_with(&notes, |note| matches!(note, Note::FrameChanged)),
        );
        towline.take_bone_edits(world);
        for &model in &unbound {
            towline.bind_bones(world, model);
        }
        towline.take_in(world, notes);
        towline.take_rig_inputs(world);
        #[cfg(feature = "asset")]
        towline.poll_models(world);
        towline.follow_models(world, &mut edited);
        // The order of rows is an accident, which a rollback does not restore.
        edited.sort_by_key(|(entity, note)| {
            let places = matches!(note, Note::Setting(setting) if setting.places);
            let is_last = matches!(note, Note::Setting(setting) if setting.comes_last);
            (!places, is_last, towline.node(*entity))
        });
        towline.take_in(world, edited);
        towline.act_late();
        towline.place_leftovers();
        towline.end_relinkings(world);
        towline.restart_woken();
        towline.look_for_sockets(world);
    });
    mark_newcomers(world);
    skeletons::mark(world);
    origin::update(world)
}

/// Binds the bones that have got nodes, and marks the entities that have.
pub(crate) fn mark_newcomers(world: &mut World) {
    let newcomers = world.resource_scope(|world, mut towline: Mut<Towline>| {
        towline.bind_new_nodes(world);
        std::mem::take(&mut towline.outbox.newcomers)
    });
    for entity in newcomers {
        if let Ok(mut entity) = world.get_entity_mut(entity) {
            entity.insert_if_new(Tracked);
        }
    }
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
        Note::Act(action) => action.link().is_some(),
        _ => false,
    };
    let towline = world.resource::<Towline>();
    let is_overlaid = towline.jumped.is_some() || towline.scene.easing().next().is_some();
    let Ok(mut entity) = world.get_entity_mut(entity) else {
        return;
    };
    // Requiring it instead would have `remove_with_requires` take it away.
    if needs_pose && !entity.contains::<Transform>() {
        entity.insert(Transform::IDENTITY);
    }
    // Bevy's propagation has missed whatever was written meanwhile, or a blend that was lifted early.
    let is_stale = matches!(note, Note::Enabled | Note::Reframed { .. })
        || is_overlaid && note.keep().is_some();
    if is_stale && let Some(mut own) = entity.get_mut::<Transform>() {
        own.set_changed();
    }
    // It lives, so the mark only went along with another component.
    if let Note::Untracked = note {
        entity.insert_if_new(Tracked);
        *note = Note::FrameChanged;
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
            let is_command = matches!(note, Note::Edit(_) | Note::Act(_) | Note::Teleport(..));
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
        Note::Reframed { to, keeps_local } => at.follow_reframing(to, keeps_local),
        Note::RiderChanged => at.towline.mark_if_nested(world, entity, node),
        Note::RestChanged => at.follow_resting(),
        Note::Enabled => at.towline.note_jump(entity),
        Note::Setting(setting) => drive(at, setting.apply)?,
        Note::Edit(edit) => drive(at, edit)?,
        Note::Act(action) => drive(at, |at| at.act(&action))?,
        Note::Teleport(to, rotation) => {
            let to = at.towline.zero.absolute(to);
            let turned = rotation.map(|rotation| Action::teleport_turned(to, rotation));
            drive(at, |at| {
                at.act(&turned.unwrap_or_else(|| Action::teleport(to)))
            })?
        }
        // The others have been dealt with.
        _ => {}
    }
    Ok(())
}

/// Does something after which the scene may move the entity.
fn drive(at: &mut Resolver, change: impl FnOnce(&mut Resolver) -> Outcome) -> Outcome {
    let (world, entity, node) = (at.world, at.entity, at.node);
    at.towline.roster.mark_driven(node);
    (at.towline).as_if_awake(&[node], |towline| {
        change(&mut Resolver {
            towline,
            world,
            entity,
            node,
        })
    })
}
