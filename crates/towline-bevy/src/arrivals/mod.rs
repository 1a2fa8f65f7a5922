//! Clones and the entities of saved worlds, which go on from their originals' state.
//!
//! Their nodes are inserted from an extract before a read, and their components are then read over
//! those. So what the game has changed or left out counts, and the rest goes on.

mod original;
mod stowage;

use std::collections::BTreeSet;

use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::world::DeferredWorld;

use crate::fields::*;
use crate::inbox::{Inbox, Note, Notes};
use crate::models::Loading;
use crate::{AttachedTo, Insert, KINDS, Socket};
pub(crate) use original::Original;
pub use stowage::Stowage;

fn stowage_inserted(mut world: DeferredWorld, hook: HookContext) {
    if let Some(mut inbox) = world.get_resource_mut::<Inbox>() {
        inbox.arrivals.stowed.push(hook.entity);
    }
}

/// What has arrived since the last read.
#[derive(Default)]
pub(crate) struct Arrivals {
    /// The originals of each run of Bevy's cloning, with their clones.
    clones: Vec<Vec<(Original, Entity)>>,
    /// The entities that have been given a [`Stowage`].
    stowed: Vec<Entity>,
    /// Copies that have their nodes, and whose components have yet to be read.
    expected: Vec<Original>,
    /// Saved worlds whose models are loading, with the notes of their entities.
    waiting: Vec<(Stowage, Loading, Notes)>,
}

/// Has the next read take the components of copies for their originals'.
pub(crate) fn expect(world: &mut World, copies: Vec<Original>) {
    world
        .resource_mut::<Inbox>()
        .arrivals
        .expected
        .extend(copies);
}

/// Takes note of a clone, before it has its components.
pub(crate) fn note_clone(
    world: &mut World,
    mapper: &mut dyn EntityMapper,
    source: Entity,
    clone: Entity,
) {
    let Some(towline) = world.get_resource::<Towline>() else {
        return;
    };
    let is_read = |tick: Tick| !tick.is_newer_than(towline.last_read, world.read_change_tick());
    let pair = (Original::of(world, source, is_read), clone);
    let runs = &mut world.resource_mut::<Inbox>().into_inner().arrivals.clones;
    // Each run has a mapper of its own.
    match runs.last_mut() {
        Some(run) if mapper.get_mapped(run[0].0.entity) == run[0].1 => run.push(pair),
        _ => runs.push(vec![pair]),
    }
}

/// Gives those who have arrived their nodes, and makes the `notes` suit that. Those of the
/// `edited` components are held back too while a model loads.
pub(crate) fn receive(world: &mut World, notes: &mut Notes, edited: &mut Notes) {
    let Arrivals {
        clones,
        stowed,
        mut expected,
        mut waiting,
    } = std::mem::take(&mut world.resource_mut::<Inbox>().arrivals);
    for holder in stowed {
        let own = world
            .get_entity_mut(holder)
            .ok()
            .and_then(|mut own| own.take::<Stowage>());
        // On an entity that has its node it has only been there to be saved.
        let own = own.filter(|_| world.resource::<Towline>().node(holder).is_none());
        waiting.extend(own.map(|own| (own, Loading::default(), Notes::new())));
    }
    if clones.is_empty() && expected.is_empty() && waiting.is_empty() {
        return;
    }
    let mut still_waiting = Vec::new();
    world.resource_scope(|world, mut towline: Mut<Towline>| {
        for run in clones {
            let first = run[0].1;
            let mut map =
                EntityHashMap::from_iter(run.iter().map(|(own, clone)| (own.entity, *clone)));
            let outcome = towline
                .stowage(run.into_iter().map(|pair| pair.0).collect())
                .and_then(|mut own| {
                    MapEntities::map_entities(&mut own, &mut map);
                    towline.unpack(world, own, Insert::same_world())
                });
            expected.extend(
                outcome
                    .map_err(|error| towline.refuse(first, error))
                    .into_iter()
                    .flatten(),
            );
        }
        for (own, mut loading, mut held) in waiting {
            let entities = EntityHashSet::from_iter(own.extract.entities().iter().copied());
            let Some(extract) = loading.poll(world, &own.extract).transpose() else {
                for list in [&mut *notes, &mut *edited] {
                    held.extend(list.extract_if(.., |note| entities.contains(&note.0)));
                }
                still_waiting.push((own, loading, held));
                continue;
            };
            notes.splice(..0, held);
            let first = own
                .extract
                .entities()
                .first()
                .copied()
                .unwrap_or(Entity::PLACEHOLDER);
            let outcome = extract.and_then(|extract| {
                let living = extract
                    .outside_entities()
                    .filter(|&own| world.get_entity(own).is_ok());
                let how = living.fold(Insert::other_world(), |how, own| how.map(own, own));
                towline.unpack(world, Stowage { extract, ..own }, how)
            });
            expected.extend(
                outcome
                    .map_err(|error| towline.refuse(first, error))
                    .into_iter()
                    .flatten(),
            );
        }
        towline.suit_notes(world, &expected, notes, edited);
    });
    world.resource_mut::<Inbox>().arrivals.waiting = still_waiting;
}

impl Towline {
    /// Makes the notes of copies say only how those differ from their originals.
    fn suit_notes(
        &mut self,
        world: &World,
        copies: &[Original],
        notes: &mut Notes,
        edited: &mut Notes,
    ) {
        let (mut linked, mut going_on, mut more) =
            (EntityHashSet::new(), BTreeSet::new(), Notes::new());
        let mut bones = EntityHashSet::new();
        for (original, entity) in copies.iter().map(|own| (own, own.entity)) {
            let Some(node) = self.node(entity) else {
                continue;
            };
            let mut add = |note| more.push((entity, note));
            let socket = world.get(entity).map(Socket::name);
            let said = world
                .get(entity)
                .map(|&AttachedTo(parent)| (parent, socket));
            match self.link_of(node) {
                link if link == said => _ = linked.insert(entity),
                Some((parent, _)) if said.is_none() => add(Note::DetachedFrom(parent)),
                _ => {}
            }
            if self.roster.get(node).is_some_and(|slot| slot.host.is_bone) {
                bones.insert(entity);
            } else {
                add(Note::FrameChanged);
                add(Note::OwnerChanged);
            }
            if self.resting.contains_key(&node) {
                add(Note::RestChanged);
            }
            for setting in KINDS.iter().filter_map(|kind| kind.setting) {
                let was_held = original
                    .settings
                    .iter()
                    .any(|name| name == (setting.name)());
                if was_held && !(setting.is_on)(world, entity) {
                    add(Note::Setting(setting));
                }
            }
            going_on.extend(
                original
                    .started
                    .going_on(world, entity)
                    .map(|own| (entity, (own.name)())),
            );
        }
        (self.given.relinkings).retain(|entity, _| !linked.contains(entity));
        notes.retain(|(entity, note)| match note {
            Note::Reframed { .. } => !linked.contains(entity),
            // A bone's frame is its model's business.
            Note::FrameChanged => !bones.contains(entity),
            _ => true,
        });
        for (entity, note) in notes.iter_mut().chain(edited) {
            if let Note::Setting(setting) = note
                && going_on.remove(&(*entity, (setting.name)()))
            {
                setting.apply = setting.resume;
            }
        }
        notes.append(&mut more);
    }
}
