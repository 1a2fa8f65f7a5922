//! Makes the scene's links agree with `AttachedTo`, `Socket`, `OwnedBy` and `ChildOf`.

use std::collections::VecDeque;

use bevy_ecs::prelude::*;
use towline::{Keep, NodeId};

use crate::inbox::Outcome;
use crate::{AttachedTo, LocalTransform, OwnedBy, Socket, Towline};

impl Towline {
    pub(crate) fn attach(
        &mut self,
        world: &World,
        node: NodeId,
        parent: Entity,
        socket: Option<&str>,
        keep: Keep,
    ) -> Outcome {
        let parent_node = self.track(world, parent);
        if let Some(name) = socket {
            self.want_socket(world, parent, name);
        }
        self.table
            .roster
            .attach(&mut self.scene, node, parent_node, socket, keep)?;
        self.collect_events();
        // Attaching to the `ChildOf` parent raises no event to set this.
        if let Some(slot) = self.table.slot_mut(node) {
            slot.host.attached = true;
        }
        Ok(())
    }

    pub(crate) fn detach(&mut self, node: NodeId, keep: Keep) -> Outcome {
        if self.table.slot(node).is_some_and(|slot| slot.host.attached) {
            self.scene.detach(node, keep)?;
        }
        Ok(())
    }

    /// What `AttachedTo` and `Socket` should say of this node.
    pub(crate) fn link_of(&self, node: NodeId) -> Option<(Entity, Option<&str>)> {
        if !self.table.slot(node)?.host.attached {
            return None;
        }
        self.table.roster.link_of(&self.scene, node)
    }

    pub(crate) fn follow_attached_to(
        &mut self,
        world: &World,
        entity: Entity,
        node: NodeId,
    ) -> Outcome {
        let Some(&AttachedTo(parent)) = world.get(entity) else {
            return Ok(());
        };
        let socket = world.get(entity).map(Socket::name);
        if self.link_of(node) == Some((parent, socket)) {
            return Ok(());
        }
        self.attach(world, node, parent, socket, Keep::Local)?;
        match world.get::<LocalTransform>(entity) {
            Some(local) => self.set_local(node, local),
            None => Ok(()),
        }
    }

    pub(crate) fn follow_detaching(
        &mut self,
        world: &World,
        entity: Entity,
        node: NodeId,
        old_parent: Entity,
    ) -> Outcome {
        // A command may have moved the node to another parent in the meantime.
        let is_current = matches!(self.link_of(node), Some((parent, _)) if parent == old_parent);
        if is_current && world.get::<AttachedTo>(entity).is_none() {
            self.detach(node, Keep::World)?;
        }
        Ok(())
    }

    pub(crate) fn follow_owned_by(
        &mut self,
        world: &World,
        entity: Entity,
        node: NodeId,
    ) -> Outcome {
        let owner = world.get(entity);
        let owner = owner.map(|&OwnedBy(owner)| self.track(world, owner));
        self.scene.set_owner(node, owner)
    }

    /// Records the node's `ChildOf` parent, which is also its parent in the scene unless it is
    /// attached. That is what lets a bone move in the same step as the follower at its root.
    pub(crate) fn set_frame(&mut self, node: NodeId, frame: Option<NodeId>) {
        let Some(slot) = self.table.slot_mut(node) else {
            return;
        };
        if std::mem::replace(&mut slot.host.frame, frame) == frame {
            return;
        }
        if slot.host.attached {
            self.table.roster.relink(node);
            return;
        }
        let (entity, seen) = (slot.entity, slot.host.seen);
        self.collect_events();
        let mut outcome = match frame {
            Some(frame) => self.scene.attach(node, frame, Keep::Local),
            None => self.scene.detach(node, Keep::Local),
        };
        // Bevy's own links raise no events of ours.
        self.scene.take_events().for_each(drop);
        // If the old parent died, the scene has kept the world pose, but Bevy keeps the local one.
        if self.scene.local(node).is_some() {
            outcome = outcome.and(self.set_local(node, &seen));
        }
        self.settle(entity, outcome);
    }

    /// Puts a node that was detached back under its `ChildOf` parent, without moving it.
    pub(crate) fn return_to_frame(&mut self, node: NodeId) {
        let Some(slot) = self.table.slot(node).filter(|slot| !slot.host.attached) else {
            return;
        };
        let Some(frame) = slot.host.frame.filter(|&frame| self.scene.contains(frame)) else {
            return;
        };
        if !self.scene.contains(node) || self.scene.parent(node).is_some() {
            return;
        }
        let entity = slot.entity;
        let matrix = self.scene.world_matrix(node);
        let outcome = self.scene.set_parents(&[(node, frame)]).and_then(|()| {
            matrix.map_or(Ok(()), |matrix| self.scene.set_world_matrix(node, matrix))
        });
        if let Err(error) = outcome {
            self.refuse(entity, error);
        }
    }

    /// Tracks `model`'s descendant of this name, now or when it appears, so that the scene finds it.
    pub(crate) fn want_socket(&mut self, world: &World, model: Entity, name: &str) {
        let key = (model, name.to_owned());
        if !self.sockets.contains_key(&key) {
            let bone = self.track_socket(world, model, name);
            self.sockets.insert(key, bone);
        }
    }

    pub(crate) fn look_for_sockets(&mut self, world: &World) {
        let mut sockets = std::mem::take(&mut self.sockets);
        sockets.retain(|(model, name), bone| {
            if bone.is_none_or(|bone| self.node(bone).is_none()) {
                *bone = self.track_socket(world, *model, name);
            }
            bone.is_some() || world.get_entity(*model).is_ok()
        });
        self.sockets = sockets;
    }

    fn track_socket(&mut self, world: &World, model: Entity, name: &str) -> Option<Entity> {
        let bone = find_descendant(world, model, name)?;
        let node = self.track(world, bone);
        let outcome = self.scene.set_name(node, name);
        self.settle(bone, outcome);
        Some(bone)
    }
}

/// The shallowest `ChildOf` descendant with this name.
fn find_descendant(world: &World, root: Entity, name: &str) -> Option<Entity> {
    let mut queue = VecDeque::from([root]);
    while let Some(parent) = queue.pop_front() {
        let children = world.get::<Children>(parent).into_iter().flatten();
        for &child in children.filter(|&&child| child != root) {
            if world.get::<Name>(child).map(Name::as_str) == Some(name) {
                return Some(child);
            }
            queue.push_back(child);
        }
    }
    None
}
