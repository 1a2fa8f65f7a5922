//! Attaching with a grip, with some of the parent's channels, or with momentum.

use super::Scene;
use crate::{Attach, Error, Inherit, Keep, NodeId};

/// # Carrying
impl Scene {
    /// [`attach`](Self::attach), [`attach_to_socket`](Self::attach_to_socket) or
    /// [`detach`](Self::detach), with more options. A refusal changes nothing.
    pub fn attach_with(&mut self, child: NodeId, how: &Attach) -> Result<(), Error> {
        how.validate()?;
        let grip = how.pose.map(crate::Pose::checked).transpose()?;
        let keep = grip.map_or(how.keep, |_| Keep::Local);
        let socket = how.parent.zip(how.socket.as_deref());
        let (slot, parent, awaited) = match socket {
            Some(socket) => {
                let (slot, parent, awaited) =
                    self.socket_or_wait(child, socket, keep, how.given_inherit())?;
                (slot, Some(parent), awaited)
            }
            None => {
                let slot = self.require(child)?;
                let parent = how.parent.map(|parent| self.require(parent)).transpose()?;
                (slot, parent, None)
            }
        };
        let motion = how.keep_velocity.then(|| self.motion(slot));

        self.move_under(slot, parent, awaited, keep, how.given_inherit())?;
        if let Some((model, name)) = socket {
            self.note_socket_link(child, model, name);
        }
        if let Some(grip) = grip {
            self.as_jump(slot, |scene| scene.hierarchy.set_plain_local(slot, &grip));
        }
        match motion.and_then(|motion| self.velocity_for(slot, &motion)) {
            Some(velocity) => self.set_velocity(child, velocity),
            None => Ok(()),
        }
    }

    /// The channels of its parent that the node composes with. A root keeps them for its next parent.
    pub fn inherit(&self, node: NodeId) -> Option<Inherit> {
        Some(self.hierarchy.inherit(self.hierarchy.slot(node)?))
    }

    /// Changes which channels the node takes from its parent, and from later ones. It keeps the
    /// local pose, and raises no event.
    pub fn set_inherit(&mut self, node: NodeId, inherit: Inherit) -> Result<(), Error> {
        let slot = self.require(node)?;
        if self.hierarchy.inherit(slot) != inherit {
            let parent = self.hierarchy.parent(slot);
            let awaited = self.awaited_socket(node).map(str::to_owned);
            self.as_jump(slot, |scene| {
                scene.set_link(slot, parent, awaited.as_deref(), Some(inherit))
            });
        }
        Ok(())
    }
}
