//! Tells the ECS what the scene did, poses aside: helms, links, events and deaths.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use towline::EventKind;

use crate::convert::to_transform;
use crate::inbox::Inbox;
use crate::{
    AttachedTo, Helm, LocalTransform, OwnedBy, Path, PathEnded, Socket, Towline, Velocity, place,
};

pub(crate) fn write(world: &mut World) -> Result {
    place::transforms(world)?;
    world.run_system_cached(helms)?;
    world.run_system_cached(crate::rails::write_on_rails)?;
    world.run_system_cached(links)?;
    world.run_system_cached(paths)?;
    world.run_system_cached(crate::rig_input::write)?;
    Ok(world.run_system_cached(events)?)
}

type Flights<'w, 's> = Query<
    'w,
    's,
    (Entity, Has<Path>, Has<PathEnded>),
    (Or<(With<Path>, With<PathEnded>)>, Allow<Disabled>),
>;

fn paths(mut towline: ResMut<Towline>, flights: Flights, mut commands: Commands) {
    let Towline { table, scene, .. } = &mut *towline;
    for (entity, has_path, is_marked) in &flights {
        let Some(slot) = table.of(entity).filter(|slot| slot.host.knows_path) else {
            continue;
        };
        slot.host.knows_path = has_path;
        let has_ended = has_path && scene.active_path(slot.node).is_none();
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
);

fn links(
    mut towline: ResMut<Towline>,
    components: Query<LinkComponents<'static>, Allow<Disabled>>,
    mut commands: Commands,
) {
    let towline = &mut *towline;
    towline.report_bound();
    for node in std::mem::take(&mut towline.outbox.launched) {
        if let Some((entity, velocity)) = towline.entity(node).zip(Velocity::of(towline, node)) {
            commands.entity(entity).try_insert(velocity);
        }
    }
    for node in towline.table.roster.take_relinked(&towline.scene) {
        let Some(entity) = towline.entity(node) else {
            continue;
        };
        let Ok((parent, socket, owner, has_local)) = components.get(entity) else {
            continue;
        };
        let link = towline.link_of(node);
        if link != parent.map(|parent| (parent.0, socket.map(Socket::name))) {
            let link = link.map(|(to, name)| (to, name.map(|name| Socket::new(name.to_owned()))));
            commands.queue(unheard(entity, |mut entity| {
                match link {
                    Some((to, Some(socket))) => entity.insert((AttachedTo(to), socket)),
                    Some((to, None)) => entity.insert(AttachedTo(to)).remove::<Socket>(),
                    None => entity.remove::<(AttachedTo, Socket)>(),
                };
            }));
        } else if link.is_none() && socket.is_some() && has_local {
            commands.queue(unheard(entity, |mut entity| _ = entity.remove::<Socket>()));
        }
        let local = towline.scene.local(node).filter(|_| link.is_some());
        let slot = towline.table.slot_mut(node);
        let was_ours =
            slot.is_some_and(|slot| std::mem::replace(&mut slot.host.shows_local, local.is_some()));
        match local.map(|local| LocalTransform(to_transform(&local))) {
            Some(local) if !has_local => {
                commands.queue(unheard(entity, move |mut entity| _ = entity.insert(local)))
            }
            None if has_local && was_ours => {
                _ = commands.entity(entity).try_remove::<LocalTransform>()
            }
            _ => {}
        }
        let true_owner = towline.scene.owner(node).and_then(|n| towline.entity(n));
        if true_owner != owner.map(|owner| owner.0) {
            commands.queue(unheard(entity, move |mut entity| {
                match true_owner {
                    Some(owner) => entity.insert(OwnedBy(owner)),
                    None => entity.remove::<OwnedBy>(),
                };
            }));
        }
    }
}

/// Rewrites an entity's links without the plugin taking that for a user's edit.
fn unheard(
    entity: Entity,
    rewrite: impl FnOnce(EntityWorldMut) + Send + 'static,
) -> impl FnOnce(&mut World) + Send + 'static {
    move |world| {
        world.resource_mut::<Inbox>().echo = Some(entity);
        if let Ok(entity) = world.get_entity_mut(entity) {
            rewrite(entity);
        }
        world.resource_mut::<Inbox>().echo = None;
    }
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
            if let Ok(entity) = world.get_entity_mut(entity) {
                entity.despawn();
            }
        }
    });
}
