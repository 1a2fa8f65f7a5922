//! Makes the scene's links agree with `AttachedTo`, `Socket`, `OwnedBy` and `ChildOf`.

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

    pub(crate) fn attach(&mut self, parent: Entity, socket: Option<&str>, keep: Keep) -> Outcome {
        let (world, entity, node) = (self.world, self.entity, self.node);
        let parent = self.track(parent);
        self.want_socket(parent, socket);
        self.towline.place_given(node, keep);
        let is_given = !self.shown()?.has_our_local();
        let local = world.get::<LocalTransform>(entity).filter(|_| is_given);
        // Before the link is made, or what waits for one of the parent's bones would take this one's.
        self.towline.scene.set_rider(node, true)?;
        let keep = match (keep, local) {
            (Keep::World | Keep::Position, Some(_)) => Keep::Local,
            _ => keep,
        };
        let how = Attach::to(parent).inherit(Inherit::channels(world.get(entity)));
        let outcome = self.relink(socket.into_iter().fold(how, Attach::socket), keep);
        self.towline.collect_events();
        if outcome.is_ok() {
            let shown = self.shown()?;
            // Attaching to the `ChildOf` parent raises no event to set this.
            shown.attached = true;
            shown.shows_local = true;
            shown.socket_is_spent = socket.is_none();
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

    pub(crate) fn detach(&mut self, keep: Keep) -> Outcome {
        if self.shown()?.attached {
            self.shown()?.socket_is_spent = true;
            self.towline.place_given(self.node, keep);
            self.relink(Attach::to(None), keep)?;
        }
        Ok(())
    }

    fn relink(&mut self, how: Attach, keep: Keep) -> Outcome {
        let towline = &mut *self.towline;
        let has_momentum = towline.given.momentum.contains(&self.entity);
        let how = how.keep(keep).keep_velocity(has_momentum);
        towline.roster.attach(&mut towline.scene, self.node, &how)?;
        if has_momentum {
            towline.outbox.launched.push(self.node);
        }
        if keep != Keep::World {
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
        self.attach(parent, socket, Keep::Local)?;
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
        if parent == Some(old_parent) && !has::<AttachedTo>(self.world, self.entity) {
            self.detach(Keep::World)?;
        }
        Ok(())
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

    /// Records the node's `ChildOf` parent, which is also its parent in the scene unless it is
    /// attached. That is what lets a bone move in the same step as the follower at its root.
    pub(crate) fn set_frame(&mut self, node: NodeId, frame: Option<NodeId>) {
        let Some(slot) = self.roster.get_mut(node) else {
            return;
        };
        if std::mem::replace(&mut slot.host.frame, frame) == frame {
            return;
        }
        if slot.host.attached {
            self.roster.relink(node);
            return;
        }
        let (entity, seen) = (slot.entity, slot.host.seen);
        self.collect_events();
        let whole = Attach::to(frame).inherit(towline::Inherit::ALL);
        let mut outcome = match frame {
            Some(_) => self.scene.attach_with(node, &whole.keep(Keep::Local)),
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
