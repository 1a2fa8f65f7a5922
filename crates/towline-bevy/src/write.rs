//! Tells the ECS what the scene did, poses aside: helms, links, events and deaths.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use towline::EventKind;

use crate::convert::to_transform;
use crate::inbox::Inbox;
use crate::{AttachedTo, Helm, LocalTransform, OwnedBy, Socket, Towline, Velocity};

pub(crate) fn helms(towline: Res<Towline>, mut helms: Query<(Entity, &mut Helm, &mut Velocity)>) {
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

pub(crate) fn links(
    mut towline: ResMut<Towline>,
    components: Query<LinkComponents<'static>, Allow<Disabled>>,
    mut commands: Commands,
) {
    let towline = &mut *towline;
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
        match towline.scene.local(node).filter(|_| link.is_some()) {
            Some(local) if !has_local => {
                let local = LocalTransform(to_transform(&local));
                commands.entity(entity).try_insert(local);
            }
            None if has_local => _ = commands.entity(entity).try_remove::<LocalTransform>(),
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

pub(crate) fn events(mut towline: ResMut<Towline>, mut commands: Commands) {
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
