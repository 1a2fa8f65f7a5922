//! Makes the scene's links agree with `AttachedTo`, `Socket`, `OwnedBy` and `ChildOf`.

use bevy_ecs::prelude::*;

use towline::{Attach, Keep, NodeId};

use crate::kinds::Outcome;
use crate::{AttachedTo, Inherit, LocalTransform, OwnedBy, Socket, Towline};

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
            self.want_socket(world, node, parent_node, name);
        }
        self.place_given(node, keep);
        let Some(slot) = self.table.slot(node) else {
            return Ok(());
        };
        let (entity, is_given) = (slot.entity, !slot.host.attached && !slot.host.shows_local);
        let local = world.get::<LocalTransform>(entity).filter(|_| is_given);
        // Before the link is made, or what waits for one of the parent's bones would take this one's.
        self.scene.set_rider(node, true)?;
        let keep = match (keep, local) {
            (Keep::World | Keep::Position, Some(_)) => Keep::Local,
            _ => keep,
        };
        let how = Attach::to(parent_node)
            .keep(keep)
            .inherit(Inherit::channels(world.get(entity)));
        let outcome = self.relink(entity, node, socket.into_iter().fold(how, Attach::socket));
        self.collect_events();
        if let Some(slot) = self.table.slot_mut(node).filter(|_| outcome.is_ok()) {
            // Attaching to the `ChildOf` parent raises no event to set this.
            slot.host.attached = true;
            slot.host.shows_local = true;
            slot.host.socket_is_spent = socket.is_none();
        }
        self.mark_rider(node);
        outcome?;
        self.cut_unless_kept(entity, keep);
        match (local, keep) {
            (Some(local), Keep::At(point)) => {
                self.set_local(node, &local.with_translation(point.as_vec3()))
            }
            (Some(local), _) => self.set_local(node, local),
            (None, _) => Ok(()),
        }
    }

    pub(crate) fn detach(&mut self, node: NodeId, keep: Keep) -> Outcome {
        if let Some(slot) = self.table.slot_mut(node).filter(|slot| slot.host.attached) {
            let entity = slot.entity;
            slot.host.socket_is_spent = true;
            self.place_given(node, keep);
            self.relink(entity, node, Attach::to(None).keep(keep))?;
            self.cut_unless_kept(entity, keep);
        }
        Ok(())
    }

    fn relink(&mut self, entity: Entity, node: NodeId, how: Attach) -> Outcome {
        let has_momentum = self.given.momentum.contains(&entity);
        self.table
            .roster
            .attach_with(&mut self.scene, node, &how.keep_velocity(has_momentum))?;
        if has_momentum {
            self.outbox.launched.push(node);
        }
        Ok(())
    }

    fn cut_unless_kept(&mut self, entity: Entity, keep: Keep) {
        if keep != Keep::World {
            self.note_jump(entity);
        }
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
        let Some(slot) = self.table.slot_mut(node) else {
            return Ok(());
        };
        let is_new = self.given.sockets.contains(&entity);
        slot.host.socket_is_spent &= !is_new;
        let is_spent = slot.host.socket_is_spent;
        // After a detach in this same frame, the `LocalTransform` is still the plugin's.
        let local_is_ours = slot.host.attached || slot.host.shows_local;
        let Some(&AttachedTo(parent)) = world.get(entity) else {
            return Ok(());
        };
        let link = self.link_of(node);
        let socket = world
            .get(entity)
            .map(Socket::name)
            .filter(|name| match link {
                _ if is_new || is_spent => is_new,
                // From one hand to another, but not from a hand to a table.
                Some((old, Some(_))) if old != parent => {
                    self.find_bone(world, parent, name).is_some()
                }
                _ => true,
            });
        if link == Some((parent, socket)) {
            self.place_given(node, Keep::Local);
            return Ok(());
        }
        self.attach(world, node, parent, socket, Keep::Local)?;
        match local_is_ours {
            true => Ok(()),
            false => self.follow_local(world, entity, node),
        }
    }

    /// Takes a `LocalTransform` that has been inserted, now or with the next attach.
    pub(crate) fn follow_local(&mut self, world: &World, entity: Entity, node: NodeId) -> Outcome {
        let (Some(slot), Some(local)) = (
            self.table.slot_mut(node),
            world.get::<LocalTransform>(entity),
        ) else {
            return Ok(());
        };
        slot.host.shows_local = slot.host.attached;
        if !slot.host.attached {
            return Ok(());
        }
        // It wins over a `Transform` that came with it, which is then written anew.
        if let Some(transform) = self.given.transforms.remove(&node) {
            slot.host.seen = transform;
            self.table.roster.relink(node);
        }
        self.set_local(node, local)
    }

    pub(crate) fn follow_detaching(
        &mut self,
        world: &World,
        entity: Entity,
        node: NodeId,
        old_parent: Entity,
    ) -> Outcome {
        if let Some(slot) = self.table.slot_mut(node) {
            slot.host.socket_is_spent = true;
        }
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
            Some(frame) => {
                let whole = Attach::to(frame)
                    .keep(Keep::Local)
                    .inherit(towline::Inherit::ALL);
                self.scene.attach_with(node, &whole)
            }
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
}
