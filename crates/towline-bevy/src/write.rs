//! Tells the ECS what the scene did, poses aside: helms, links, events and deaths.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use towline::{EventKind, NodeId};

use crate::convert::to_transform;
use crate::inbox::{Inbox, Note, post};
use crate::models::skeletons::{self, Task};
use crate::{
    AttachedTo, Helm, Inherit, KINDS, LocalTransform, OwnedBy, Path, PathEnded, RigInput, Socket,
    Towline, Tracked, Velocity, origin, place,
};

pub(crate) fn write(world: &mut World) -> Result {
    origin::update(world)?;
    crate::read::mark_newcomers(world);
    place::transforms(world)?;
    skeletons::run(world, Task::Show(0.0));
    world.run_system_cached(helms)?;
    world.run_system_cached(crate::rails::write_on_rails)?;
    world.run_system_cached(crate::models::clips::write)?;
    release(world);
    world.run_system_cached(links)?;
    world.run_system_cached(paths)?;
    world.run_system_cached(crate::rig_input::write)?;
    Ok(world.run_system_cached(events)?)
}

/// Takes the plugin's marks from the entities that have ceased to stand for a bone.
fn release(world: &mut World) {
    for entity in std::mem::take(&mut world.resource_mut::<Towline>().outbox.released) {
        if world.get_entity(entity).is_err() || world.resource::<Towline>().node(entity).is_some() {
            continue;
        }
        rewrite::<(Tracked, RigInput)>(&mut world.commands(), entity, None);
        world.flush();
        // With components of the game's own it gets a node of its own.
        for kind in KINDS {
            if let Some(setting) = kind.setting.filter(|_| (kind.is_on)(world, entity)) {
                world.entity_mut(entity).insert_if_new(Tracked);
                post(&mut world.into(), entity, Note::Setting(setting));
            }
        }
    }
}

type Flights<'w, 's> = Query<
    'w,
    's,
    (Entity, Has<Path>, Has<PathEnded>),
    (Or<(With<Path>, With<PathEnded>)>, Allow<Disabled>),
>;

fn paths(mut towline: ResMut<Towline>, flights: Flights, mut commands: Commands) {
    for (entity, has_path, is_marked) in &flights {
        let node = towline.node(entity).unwrap_or(NodeId::DANGLING);
        let slot = towline.roster.get_mut(node);
        let Some(slot) = slot.filter(|slot| slot.host.knows_path) else {
            continue;
        };
        slot.host.knows_path = has_path;
        let has_ended = has_path && towline.scene.active_path(node).is_none();
        match (has_ended, is_marked) {
            (true, false) => _ = commands.entity(entity).try_insert(PathEnded),
            (false, true) => _ = commands.entity(entity).try_remove::<PathEnded>(),
            _ => {}
        }
    }
}

fn helms(towline: Res<Towline>, mut helms: Query<(Entity, &mut Helm, &mut Velocity)>) {
    for (entity, mut helm, mut velocity) in &mut helms {
        let Some(node) = towline.node(entity) else {
            continue;
        };
        if let Some(live) = towline.scene.helm(node) {
            // Its clock runs on every step, which is no edit.
            helm.bypass_change_detection().0 = live;
        }
        if let Some(live) = Velocity::of(&towline, node) {
            velocity.set_if_neq(live);
        }
    }
}

type LinkComponents<'a> = (
    Option<&'a AttachedTo>,
    Option<&'a Socket>,
    Option<&'a OwnedBy>,
    Has<LocalTransform>,
    Option<&'a Velocity>,
    Option<&'a Inherit>,
);

fn links(
    mut towline: ResMut<Towline>,
    components: Query<LinkComponents<'static>, Allow<Disabled>>,
    mut commands: Commands,
) {
    let (towline, commands) = (&mut *towline, &mut commands);
    towline.report_bound();
    for node in towline.roster.take_relinked(&towline.scene) {
        let Some(entity) = towline.entity(node) else {
            continue;
        };
        let Ok((parent, socket, owner, has_local, velocity, inherit)) = components.get(entity)
        else {
            continue;
        };
        let link = towline.link_of(node);
        if link != parent.map(|parent| (parent.0, socket.map(Socket::name))) {
            match link {
                Some((to, Some(name))) => {
                    let both = (AttachedTo(to), Socket::new(name.to_owned()));
                    rewrite(commands, entity, Some(both));
                }
                Some((to, None)) => {
                    rewrite(commands, entity, Some(AttachedTo(to)));
                    rewrite::<Socket>(commands, entity, None);
                }
                None => rewrite::<(AttachedTo, Socket)>(commands, entity, None),
            }
        } else if link.is_none() && socket.is_some() && has_local {
            rewrite::<Socket>(commands, entity, None);
        }
        // A change of parent may bring either along.
        if let Some(live) = Velocity::of(towline, node).filter(|live| Some(live) != velocity) {
            rewrite(commands, entity, Some(live));
        }
        let live = link.and(towline.scene.inherit(node));
        if let Some(live) = live.filter(|&live| live != Inherit::channels(inherit)) {
            rewrite(commands, entity, Some(Inherit::of(live)));
        }
        let local = towline.scene.local(node).filter(|_| link.is_some());
        let slot = towline.roster.get_mut(node);
        let was_ours =
            slot.is_some_and(|slot| std::mem::replace(&mut slot.host.shows_local, local.is_some()));
        let local = local.map(|local| LocalTransform(to_transform(&local)));
        match local {
            Some(_) if !has_local => rewrite(commands, entity, local),
            None if has_local && was_ours => rewrite(commands, entity, local),
            _ => {}
        }
        let true_owner = towline.scene.owner(node).and_then(|n| towline.entity(n));
        let is_bone = towline
            .roster
            .get(node)
            .is_some_and(|slot| slot.host.is_bone);
        if true_owner != owner.map(|owner| owner.0) && !is_bone {
            rewrite(commands, entity, true_owner.map(OwnedBy));
        }
    }
}

/// Sets or removes some of an entity's components, without the plugin taking that for an edit.
pub(crate) fn rewrite<T: Bundle>(commands: &mut Commands, entity: Entity, value: Option<T>) {
    commands.queue(move |world: &mut World| {
        world.resource_mut::<Inbox>().echo = Some(entity);
        if let Ok(mut entity) = world.get_entity_mut(entity) {
            match value {
                Some(value) => entity.insert(value),
                None => entity.remove::<T>(),
            };
        }
        world.resource_mut::<Inbox>().echo = None;
    });
}

fn events(mut towline: ResMut<Towline>, mut commands: Commands) {
    let events = std::mem::take(&mut towline.outbox.events);
    let dead = std::mem::take(&mut towline.outbox.dead);
    if events.is_empty() && dead.is_empty() {
        return;
    }
    commands.queue(|world: &mut World| {
        for event in events {
            // Those that die together are not detached from one another.
            if event.kind != EventKind::Detached || world.get_entity(event.entity).is_ok() {
                world.write_message(event.clone());
                world.trigger(event);
            }
        }
        for entity in dead {
            _ = world.try_despawn(entity);
        }
    });
}
