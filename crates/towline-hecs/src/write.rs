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
        for node in self.roster.take_relinked(&self.scene) {
            self.write_links(world, node);
        }
    }

    fn write_poses(&mut self, world: &mut World) {
        let mut poses = world.view_mut::<(&mut LocalPose, &mut WorldPose)>();
        for node in self.scene.take_changes().map(|change| change.node()) {
            let Some(record) = self.roster.get(node) else {
                continue;
            };
            let Some((local, placed)) = poses.get_mut(record.entity) else {
                continue;
            };
            if let Some(matrix) = self.scene.world_matrix(node) {
                placed.0 = matrix;
            }
            // An edit that has not been read yet stands.
            if (record.driven || self.roster.has_scripts())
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
            let (parent, socket) = self.roster.link_of(&self.scene, node).unzip();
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
            let Some(report) = self.roster.report(&event) else {
                continue;
            };
            match report.kind {
                EventKind::Detached if !world.contains(report.entity) => continue,
                EventKind::Despawned => self.despawn_entity(world, report.entity, event.node()),
                _ => {}
            }
            self.events.push(Event::of(report));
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
