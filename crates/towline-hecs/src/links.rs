//! The components of the two hierarchies.

use hecs::{Entity, World};
use towline::{Attach, Inherit, Keep};

use crate::Towline;
use crate::settings::{Outcome, Resolver, Setting, accept};

/// Makes an entity ride another, without dying with it: see [`Owner`] for that.
///
/// Adding or changing it keeps the [`LocalPose`](crate::LocalPose); the other modes are in
/// [`Towline::attach`](crate::Towline::attach). When it is removed, or the parent is despawned, the
/// entity stays where it is. A link to a dead entity, or one that would close a cycle, is undone
/// with a `Refused` event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Parent(pub Entity);

/// Narrows [`Parent`] to its bone or descendant of this [`Name`]. The entity waits until there is one,
/// and again if that is despawned. `Attached` comes when it is found, and `SocketMissing` if the
/// parent has other named parts but not this one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Socket(pub String);

/// Despawns an entity in the first step after another is despawned. Neither needs a pose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Owner(pub Entity);

/// A name for sockets to find.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Name(pub String);

impl Setting for Name {
    const DRIVES: bool = false;

    fn apply(name: Option<Self>, at: Resolver) -> Outcome {
        let name = name.as_ref().map(|name| name.0.as_str());
        at.towline.scene.set_name(at.node, name)
    }
}

impl Setting for Owner {
    const DRIVES: bool = false;

    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        self.0 = map(self.0);
    }

    fn apply(owner: Option<Self>, at: Resolver) -> Outcome {
        if owner.is_some_and(|Owner(owner)| !at.world.contains(owner)) {
            // The owner came and went between two steps.
            at.towline.orphans.push(at.node);
            return at.towline.scene.set_owner(at.node, None);
        }
        let owner = owner.map(|Owner(owner)| at.towline.track(at.world, owner));
        at.towline.scene.set_owner(at.node, owner)
    }
}

impl Setting for Parent {
    const DRIVES: bool = false;

    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity) {
        self.0 = map(self.0);
    }

    fn apply(parent: Option<Self>, at: Resolver) -> Outcome {
        let Some(Parent(parent)) = parent else {
            return at.towline.scene.detach(at.node, Keep::World);
        };
        let parent = at.towline.track(at.world, parent);
        let inherit = inherit_of(at.world, at.entity);
        let mut how = Attach::to(parent).keep(Keep::Local).inherit(inherit);
        if let Ok(Socket(name)) = at.world.query_one_mut::<&Socket>(at.entity) {
            how = how.socket(name);
        }
        let Towline { roster, scene, .. } = at.towline;
        roster.attach(scene, at.node, &how)?;
        accept::<Socket>(at.world, at.entity);
        Ok(())
    }
}

impl Setting for Socket {
    const DRIVES: bool = false;

    fn apply(_: Option<Self>, at: Resolver) -> Outcome {
        match at.world.query_one_mut::<&Parent>(at.entity) {
            Ok(&parent) => Parent::apply(Some(parent), at),
            Err(_) => Ok(()),
        }
    }
}

impl Setting for Inherit {
    const DRIVES: bool = false;

    fn apply(inherit: Option<Self>, at: Resolver) -> Outcome {
        at.towline
            .scene
            .set_inherit(at.node, inherit.unwrap_or_default())
    }
}

pub(crate) fn inherit_of(world: &World, entity: Entity) -> Inherit {
    world
        .get::<&Inherit>(entity)
        .map_or(Inherit::ALL, |inherit| *inherit)
}
