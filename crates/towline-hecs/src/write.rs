//! From the scene back to the world.

use std::collections::BTreeMap;

use hecs::{Entity, World};
use towline::{Error, EventKind, Helm, Inherit, NodeId, Velocity};

use crate::links::inherit_of;
use crate::mirror::Tracked;
use crate::settings::{Seen, is_unread, rewrite};
use crate::{LocalPose, Owner, Parent, Socket, Towline, WorldPose};

impl Towline {
    pub(crate) fn write(&mut self, world: &mut World) {
        self.scene.update();
        self.collect_events(world);
        self.roster.mark_rigged(&self.scene);
        self.write_poses(world);
        for node in self.roster.take_relinked(&self.scene) {
            self.write_links(world, node);
        }
    }

    fn write_poses(&mut self, world: &mut World) {
        let mut poses = world.view_mut::<(&Tracked, &mut LocalPose, &mut WorldPose)>();
        for node in self.scene.take_changes().map(|change| change.node()) {
            let Some(record) = self.roster.get(node) else {
                continue;
            };
            let Some((tracked, local, placed)) = poses.get_mut(record.entity) else {
                continue;
            };
            if let Some(matrix) = self.scene.world_matrix(node) {
                placed.0 = matrix;
            }
            // An edit that has not been read yet stands.
            if (record.driven || self.roster.has_scripts())
                && local.revision == tracked.revision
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
            let socket = socket.flatten().map(|name| Socket(name.into()));
            rewrite(world, entity, socket);
        }
        if !is_unread::<Owner>(world, entity) {
            let owner = self.scene.owner(node).and_then(|owner| self.entity(owner));
            rewrite(world, entity, owner.map(Owner));
        }
        // A change of parent may bring either along.
        if let Some(velocity) = self.scene.velocity(node)
            && !is_unread::<Velocity>(world, entity)
        {
            rewrite(world, entity, Some(velocity));
        }
        if let Some(inherit) = self.scene.parent(node).and(self.scene.inherit(node))
            && inherit != inherit_of(world, entity)
            && !is_unread::<Inherit>(world, entity)
        {
            rewrite(world, entity, Some(inherit));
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

    /// Reports the sockets that have been found, and once each those that a model lacks.
    pub(crate) fn report_sockets(&mut self) {
        let scene = &self.scene;
        self.events.extend(self.roster.take_bound(scene));
        self.missing
            .retain(|(node, name)| scene.awaited_socket(*node) == Some(name));
        let mut parts: BTreeMap<NodeId, Vec<&str>> = BTreeMap::new();
        for (node, model) in self.roster.waiting() {
            let names = parts.entry(model).or_insert_with(|| {
                let below = scene.spatial().descendants(model);
                let placed = below.filter(|&part| !scene.is_waiting(part));
                placed.filter_map(|part| scene.name(part)).collect()
            });
            if let Some(name) = scene.awaited_socket(node)
                && !names.is_empty()
                && self.missing.insert((node, name.into()))
            {
                let error = Error::unknown_socket(model, name, names.iter().copied());
                self.events
                    .extend(self.roster.socket_missing(scene, node, model, error));
            }
        }
    }

    /// Must follow a despawn before the next spawn, while handles still mean the same entities.
    pub(crate) fn collect_events(&mut self, world: &mut World) {
        for event in self.scene.take_events() {
            let Some(report) = self.roster.report(&self.scene, &event) else {
                continue;
            };
            match report.kind {
                EventKind::Detached if !world.contains(report.entity) => continue,
                EventKind::Despawned => self.despawn_entity(world, report.entity, event.node()),
                _ => {}
            }
            self.events.push(report);
        }
    }

    fn despawn_entity(&mut self, world: &mut World, entity: Entity, node: NodeId) {
        self.tracked -= 1;
        // `spawn_at` may have put another entity under the same handle.
        if (world.query_one_mut::<&Tracked>(entity))
            .is_ok_and(|own| self.is_mark(own, entity) && own.node == node)
        {
            _ = world.despawn(entity);
        }
    }
}
