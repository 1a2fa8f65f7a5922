//! From the scene back to the world.

use hecs::{Entity, World};
use towline::{EventKind, Helm, NodeId, Velocity};

use crate::mirror::Tracked;
use crate::settings::{Seen, is_unread, rewrite};
use crate::{Event, LocalPose, Owner, Parent, Socket, Towline, WorldPose};

impl Towline {
    pub(crate) fn write(&mut self, world: &mut World) {
        self.scene.update();
        self.collect_events(world);
        self.write_poses(world);
        let mut nodes = std::mem::take(&mut self.relinked);
        if std::mem::take(&mut self.check_lent) {
            self.lent.retain(|&node| self.scene.contains(node));
            nodes.extend(&self.lent);
        }
        for node in nodes {
            self.write_links(world, node);
        }
    }

    fn write_poses(&mut self, world: &mut World) {
        let mut poses = world.view_mut::<(&mut LocalPose, &mut WorldPose)>();
        for node in self.scene.take_changes().map(|change| change.node()) {
            let Some((local, placed)) = self.last_entity(node).and_then(|e| poses.get_mut(e))
            else {
                continue;
            };
            if let Some(matrix) = self.scene.world_matrix(node) {
                placed.0 = matrix;
            }
            // An edit that has not been read yet stands.
            if (self.has_scripts || self.driven[node.index() as usize])
                && local.in_step_with == node
                && let Some(pose) = self.scene.local(node)
                && pose != local.pose
            {
                local.pose = pose;
            }
        }
    }

    fn write_links(&mut self, world: &mut World, node: NodeId) {
        let Some(entity) = self.entity(node) else {
            return;
        };
        if !is_unread::<Parent>(world, entity) && !is_unread::<Socket>(world, entity) {
            let (parent, socket) = self.link_of(world, entity, node).unzip();
            rewrite(world, entity, parent.map(Parent));
            rewrite(
                world,
                entity,
                socket.flatten().map(|name| Socket(name.into())),
            );
        }
        if !is_unread::<Owner>(world, entity) {
            let owner = self.scene.owner(node).and_then(|owner| self.entity(owner));
            rewrite(world, entity, owner.map(Owner));
        }
    }

    /// What `Parent` and `Socket` should say.
    fn link_of(
        &self,
        world: &World,
        entity: Entity,
        node: NodeId,
    ) -> Option<(Entity, Option<&str>)> {
        let parent = self.scene.parent(node)?;
        if let Some(name) = self.scene.awaited_socket(node) {
            return Some((self.entity(parent)?, Some(name)));
        }
        // The scene forgets the model once a socket is found, and a model's bone has no entity.
        let name = self.scene.name(parent);
        let mut above = self
            .scene
            .spatial()
            .ancestors(parent)
            .filter_map(|n| self.entity(n));
        if let Ok((&Parent(model), Socket(socket))) =
            world.query_one::<(&Parent, &Socket)>(entity).get()
            && name == Some(socket)
            && self
                .scene
                .spatial()
                .ancestors(parent)
                .any(|n| self.entity(n) == Some(model))
        {
            return Some((model, name));
        }
        match self.entity(parent) {
            Some(parent) => Some((parent, None)),
            None => Some((above.next()?, name)),
        }
    }

    pub(crate) fn write_helms(&mut self, world: &mut World) {
        type Pair<'a, T> = (&'a mut T, &'a mut Seen<T>);
        let helms = world.query_mut::<(&Tracked, Pair<Helm>, Pair<Velocity>)>();
        for (tracked, (helm, seen_helm), (velocity, seen_velocity)) in helms {
            if let Some(live) = self.scene.helm(tracked.node) {
                (*helm, seen_helm.0) = (live, live);
            }
            if let Some(live) = self.scene.velocity(tracked.node) {
                (*velocity, seen_velocity.0) = (live, live);
            }
        }
    }

    /// Must follow a despawn before the next spawn, while handles still mean the same entities.
    pub(crate) fn collect_events(&mut self, world: &mut World) {
        for event in self.scene.take_events() {
            self.check_lent = true;
            let Some(entity) = self.last_entity(event.node()) else {
                continue;
            };
            match event.kind() {
                EventKind::Detached if !world.contains(entity) => continue,
                EventKind::Attached => self.relinked.push(event.node()),
                EventKind::Detached => {
                    self.relinked.push(event.node());
                    self.mark_driven(event.node());
                }
                EventKind::Despawned => self.despawn_entity(world, entity, event.node()),
                _ => {}
            }
            self.events.push(Event {
                other: event.other().and_then(|other| self.last_entity(other)),
                error: event.error().cloned(),
                path: event.path().map(str::to_owned),
                tag: event.tag(),
                ..Event::new(event.kind(), entity)
            });
        }
    }

    fn despawn_entity(&mut self, world: &mut World, entity: Entity, node: NodeId) {
        self.tracked -= 1;
        // `spawn_at` may have put another entity under the same handle.
        let tracked = world.query_one_mut::<&Tracked>(entity);
        if tracked.is_ok_and(|tracked| tracked.node == node) {
            _ = world.despawn(entity);
        }
    }
}
