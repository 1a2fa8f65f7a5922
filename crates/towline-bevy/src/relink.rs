//! Makes the scene's links agree with `AttachedTo`, `Socket`, `OwnedBy` and `ChildOf`.

use bevy_ecs::entity::EntityHashSet;
use towline::{Attach, Keep};

use crate::fields::*;
use crate::slots::Shown;
use crate::{AttachedTo, Inherit, LocalTransform, OwnedBy, Socket};

impl Resolver<'_> {
    /// What the plugin remembers of the entity.
    pub(crate) fn shown(&mut self) -> Result<&mut Shown, towline::Error> {
        let slot = self.towline.roster.get_mut(self.node);
        Ok(&mut slot.ok_or(towline::Error::NoSuchNode(self.node))?.host)
    }

    pub(crate) fn attach(&mut self, parent: Entity, how: Attach) -> Outcome {
        let (world, entity, node) = (self.world, self.entity, self.node);
        let (parent, keep, has_socket) = (
            self.track(parent),
            how.given_keep(),
            how.socket_name().is_some(),
        );
        self.want_socket(parent, how.socket_name());
        self.towline.place_given(node, keep);
        let is_given = !self.shown()?.has_our_local();
        let local = world.get::<LocalTransform>(entity).filter(|_| is_given);
        // Before the link is made, or what waits for one of the parent's bones would take this one's.
        self.towline.scene.set_rider(node, true)?;
        let keep = match (keep, local) {
            (Keep::World | Keep::Position, Some(_)) => Keep::Local,
            _ => keep,
        };
        let inherit = how
            .given_inherit()
            .unwrap_or(Inherit::channels(world.get(entity)));
        let outcome = self.relink(how.retarget(parent).inherit(inherit).keep(keep));
        self.towline.collect_events();
        if outcome.is_ok() {
            let shown = self.shown()?;
            // Attaching to the `ChildOf` parent raises no event to set this.
            shown.attached = true;
            shown.shows_local = true;
            shown.socket_is_spent = !has_socket;
        }
        self.towline.mark_rider(node);
        outcome?;
        let Some(&LocalTransform(mut local)) = local else {
            return Ok(());
        };
        if let Keep::At(point) = keep {
            local.translation = point.as_vec3();
        }
        self.towline.set_local(node, &local)
    }

    pub(crate) fn detach(&mut self, how: Attach) -> Outcome {
        if self.shown()?.attached {
            self.shown()?.socket_is_spent = true;
            self.towline.place_given(self.node, how.given_keep());
            self.relink(how)?;
            self.towline.collect_events();
        }
        Ok(())
    }

    fn relink(&mut self, mut how: Attach) -> Outcome {
        let towline = &mut *self.towline;
        if towline.given.momentum.contains(&self.entity) {
            how = how.keep_velocity(true);
        }
        if how.given_keep() == Keep::Local {
            let slot = towline.roster.get(self.node);
            let was_root =
                slot.is_some_and(|slot| !slot.host.attached && slot.host.frame.is_none());
            let keep = towline.keep_local(self.node, was_root, how.parent().is_none());
            how = how.keep(keep);
        }
        towline.roster.attach(&mut towline.scene, self.node, &how)?;
        if how.given_keep() != Keep::World {
            towline.note_jump(self.entity);
        }
        Ok(())
    }

    pub(crate) fn follow_attached_to(&mut self) -> Outcome {
        let (world, entity) = (self.world, self.entity);
        let is_new = self.towline.given.sockets.contains(&entity);
        let shown = self.shown()?;
        shown.socket_is_spent &= !is_new;
        let (is_spent, local_is_ours) = (shown.socket_is_spent, shown.has_our_local());
        let Some(&AttachedTo(parent)) = world.get(entity) else {
            return Ok(());
        };
        let link = self.towline.link_of(self.node);
        let socket = world.get(entity).map(Socket::name);
        let socket = socket.filter(|name| match link {
            _ if is_new || is_spent => is_new,
            // From one hand to another, but not from a hand to a table.
            Some((old, Some(_))) if old != parent => {
                self.towline.find_bone(world, parent, name).is_some()
            }
            _ => true,
        });
        if link == Some((parent, socket)) {
            self.towline.place_given(self.node, Keep::Local);
            return Ok(());
        }
        let how = Attach::to(None).keep(Keep::Local);
        self.attach(parent, socket.into_iter().fold(how, Attach::socket))?;
        match local_is_ours {
            true => Ok(()),
            false => self.follow_local(),
        }
    }

    /// Takes a `LocalTransform` that has been inserted, now or with the next attach.
    pub(crate) fn follow_local(&mut self) -> Outcome {
        let Some(local) = self.world.get::<LocalTransform>(self.entity) else {
            return Ok(());
        };
        let shown = self.shown()?;
        shown.shows_local = shown.attached;
        if !shown.attached {
            return Ok(());
        }
        // It wins over a `Transform` that came with it, which is then written anew.
        if let Some(transform) = self.towline.given.transforms.remove(&self.node) {
            self.shown()?.seen = transform;
            self.towline.roster.relink(self.node);
        }
        self.towline.set_local(self.node, local)
    }

    pub(crate) fn follow_detaching(&mut self, old_parent: Entity) -> Outcome {
        self.shown()?.socket_is_spent = true;
        // A command may have moved the node to another parent in the meantime.
        let (parent, _) = self.towline.link_of(self.node).unzip();
        match parent {
            _ if has::<AttachedTo>(self.world, self.entity) => {}
            Some(parent) if parent == old_parent => self.detach(Attach::to(None))?,
            Some(_) => {}
            // The link never took effect, and a `LocalTransform` that came with it goes too.
            None => {
                self.shown()?.shows_local = true;
                self.towline.roster.relink(self.node);
            }
        }
        Ok(())
    }

    /// Takes a change of `ChildOf` in its turn, and what was written to the `Transform` after it.
    pub(crate) fn follow_reframing(&mut self, to: Option<Entity>, keeps_local: bool) {
        let (entity, node, frame) = (self.entity, self.node, to.map(|parent| self.track(parent)));
        self.towline.mark_if_nested(self.world, entity, node);
        let was_root = self.shown().is_ok_and(|shown| shown.frame.is_none());
        let keep = match keeps_local {
            true => self.towline.keep_local(node, was_root, frame.is_none()),
            false => Keep::World,
        };
        self.towline.set_frame(node, frame, keep);
        let relinking = self.towline.given.relinkings.get_mut(&entity);
        if let Some(written) = relinking
            .filter(|_| !keeps_local)
            .and_then(|own| own.stretches.pop_front())
        {
            self.towline.take_written(node, written);
        }
    }

    pub(crate) fn follow_owned_by(&mut self) -> Outcome {
        let owner = self.world.get(self.entity);
        let owner = owner.map(|&OwnedBy(owner)| self.track(owner));
        self.towline.scene.set_owner(self.node, owner)
    }
}

impl Towline {
    /// What `AttachedTo` and `Socket` should say of this node.
    pub(crate) fn link_of(&self, node: NodeId) -> Option<(Entity, Option<&str>)> {
        self.roster.get(node).filter(|slot| slot.host.attached)?;
        self.roster.link_of(&self.scene, node)
    }

    /// Takes the new `ChildOf` parents of free entities, under which their transforms have been read.
    pub(crate) fn follow_frames(&mut self, world: &World, entities: impl Iterator<Item = Entity>) {
        let (mut moves, mut done) = (Vec::new(), EntityHashSet::new());
        for entity in entities.filter(|&entity| world.get_entity(entity).is_ok()) {
            let Some(slot) = self.slot(entity).filter(|_| done.insert(entity)) else {
                continue;
            };
            let (node, old, parent) = (
                slot.node,
                slot.host.frame,
                self.parent_as_found(world, entity),
            );
            self.mark_if_nested(world, entity, node);
            // All leave their parents first, or two that change places would close a cycle.
            if old.is_some() && old != parent.and_then(|parent| self.node(parent)) {
                self.set_frame(node, None, self.keep_local(node, false, parent.is_none()));
            }
            let keep = self.keep_local(node, old.is_none(), false);
            moves.extend(parent.map(|parent| (node, parent, keep)));
        }
        for (node, parent, keep) in moves {
            let frame = self.track(world, parent);
            self.set_frame(node, Some(frame), keep);
        }
    }

    /// Records the node's `ChildOf` parent, which is also its parent in the scene unless it is
    /// attached. That is what lets a bone move in the same step as the follower at its root.
    pub(crate) fn set_frame(&mut self, node: NodeId, frame: Option<NodeId>, keep: Keep) {
        let Some(slot) = self.roster.get_mut(node) else {
            return;
        };
        if std::mem::replace(&mut slot.host.frame, frame) == frame {
            return;
        }
        let (entity, is_attached) = (slot.entity, slot.host.attached);
        if is_attached || keep == Keep::World {
            self.roster.relink(node);
        }
        if is_attached {
            return;
        }
        self.collect_events();
        let outcome = match frame {
            Some(_) => {
                let whole = Attach::to(frame).inherit(towline::Inherit::ALL);
                self.scene.attach_with(node, &whole.keep(keep))
            }
            None => self.scene.detach(node, keep),
        };
        // Bevy's own links raise no events of ours.
        self.scene.take_events().for_each(drop);
        self.settle(entity, outcome);
    }

    /// Puts a node that was detached back under its `ChildOf` parent, without moving it.
    pub(crate) fn return_to_frame(&mut self, node: NodeId) {
        if let Some(slot) = self.roster.get(node).filter(|slot| !slot.host.attached)
            && let Some(frame) = slot.host.frame.filter(|&frame| self.scene.contains(frame))
            && self.scene.contains(node)
            && self.scene.parent(node).is_none()
        {
            let matrix = self.scene.world_matrix(node);
            let outcome = self.scene.set_parents(&[(node, frame)]).and_then(|()| {
                matrix.map_or(Ok(()), |matrix| self.scene.set_world_matrix(node, matrix))
            });
            if let Err(error) = outcome {
                self.refuse(slot.entity, error);
            }
        }
    }
}
