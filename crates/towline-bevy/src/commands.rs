//! Attaching, teleporting and other one-off changes.

use std::borrow::Cow;

use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use towline::{Error, Keep, NodeId, Scene, Tween};

use crate::convert::widen;
use crate::fields::Resolver;
use crate::inbox::{self, Note};
use crate::kinds::Outcome;

mod sealed {
    pub struct Request(pub(crate) crate::inbox::Note);

    pub trait Post {
        fn post(&mut self, request: Request) -> &mut Self;
    }
}
use sealed::{Post, Request};

impl Post for EntityWorldMut<'_> {
    fn post(&mut self, Request(note): Request) -> &mut Self {
        let entity = self.id();
        self.world_scope(|world| inbox::post(&mut world.into(), entity, note));
        self
    }
}

impl Post for EntityCommands<'_> {
    fn post(&mut self, request: Request) -> &mut Self {
        self.queue_silenced(move |mut entity: EntityWorldMut| {
            entity.post(request);
        })
    }
}

fn request(edit: impl FnOnce(&mut Resolver) -> Outcome + Send + Sync + 'static) -> Request {
    Request(Note::Edit(Box::new(edit)))
}

fn relink(edit: impl FnOnce(&mut Resolver) -> Outcome + Send + Sync + 'static) -> Request {
    Request(Note::Relink(Box::new(edit)))
}

fn jump(edit: impl FnOnce(&mut Scene, NodeId) -> Outcome + Send + Sync + 'static) -> Request {
    request(|at| {
        edit(&mut at.towline.scene, at.node)?;
        at.towline.note_jump(at.entity);
        Ok(())
    })
}

/// towline's commands, on `EntityCommands` and `EntityWorldMut`.
///
/// They take effect in order in the next [`TowlineSystems::Read`](crate::TowlineSystems::Read),
/// against that frame's poses. One that is refused changes nothing, logs a warning and sends a
/// `Refused` event.
pub trait TowlineCommands: Post {
    /// Makes this entity ride `parent`, keeping what `keep` says, and cancels its path.
    ///
    /// A [`LocalTransform`](crate::LocalTransform) that was inserted for it is the pose on the parent.
    fn attach_to(&mut self, parent: Entity, keep: Keep) -> &mut Self {
        self.post(relink(move |at| at.attach(parent, None, keep)))
    }

    /// Makes this entity ride `model`'s descendant of this `Name`, and waits if there is none yet.
    fn attach_to_socket(
        &mut self,
        model: Entity,
        name: impl Into<Cow<'static, str>>,
        keep: Keep,
    ) -> &mut Self {
        let name = name.into();
        self.post(relink(move |at| at.attach(model, Some(&name), keep)))
    }

    /// Ends this entity's [`AttachedTo`](crate::AttachedTo) link, keeping what `keep` says. A
    /// `ChildOf` link is untouched.
    fn detach(&mut self, keep: Keep) -> &mut Self {
        self.post(relink(move |at| at.detach(keep)))
    }

    /// Has this entity carry on its world motion through the change of [`AttachedTo`](crate::AttachedTo)
    /// that comes with this command, by giving it a [`Velocity`](crate::Velocity).
    ///
    /// With [`RecordHistory`](crate::RecordHistory) that motion is exact, whatever caused it, and so
    /// is the new parent's. Without, it comes from the `Velocity` of the entity and its ancestors.
    fn keep_velocity(&mut self) -> &mut Self {
        self.post(Request(Note::KeepVelocity))
    }

    /// Jumps to a world position. Damped followers jump too, cars jump when they get there, and
    /// nothing is drawn across the gap.
    fn teleport(&mut self, position: Vec3) -> &mut Self {
        self.post(jump(move |scene, node| scene.teleport(node, position)))
    }

    /// [`teleport`](Self::teleport) that sets the world rotation too.
    fn teleport_turned(&mut self, position: Vec3, rotation: Quat) -> &mut Self {
        self.post(jump(move |scene, node| {
            scene.teleport_turned(node, position, widen(rotation))
        }))
    }

    /// Starts a spin, move, turn or scaling of the local pose.
    fn tween(&mut self, tween: Tween) -> &mut Self {
        self.post(request(move |at| at.towline.scene.tween(at.node, tween)))
    }

    /// Calls `edit` with the scene, this entity's node and the nodes of `others`, for whatever else
    /// the core offers: handlers, several named paths, pausing.
    ///
    /// Poses, links and despawns that result reach the ECS. The closure must not replace the scene,
    /// restore it (see [`Towline::restore`](crate::Towline::restore)), or take its events or changes.
    /// As a handler can move anything, the plugin then also compares the local pose of each entity that moves.
    ///
    /// ```
    /// # use bevy_ecs::prelude::*;
    /// use towline_bevy::game_prelude::*;
    /// use towline_bevy::towline::{Command, Handler};
    ///
    /// fn land(commands: &mut Commands, gull: Entity, barge: Entity) {
    ///     commands
    ///         .entity(gull)
    ///         .insert(Path::new(5.0).to(barge))
    ///         .edit_scene([barge], |scene, node, [to]| {
    ///             let attach = Command::Attach { node, to, socket: None, keep: Keep::World };
    ///             // Handlers stay, so the last landing's has to go.
    ///             scene.clear_handlers(node)?;
    ///             scene.add_handler(node, Handler::new(EventKind::PathComplete, attach))
    ///         });
    /// }
    /// ```
    fn edit_scene<const N: usize>(
        &mut self,
        others: [Entity; N],
        edit: impl FnOnce(&mut Scene, NodeId, [NodeId; N]) -> Result<(), Error> + Send + Sync + 'static,
    ) -> &mut Self {
        self.post(request(move |at| {
            let others = others.map(|other| at.track(other));
            at.towline.roster.lend(others.into_iter().chain([at.node]));
            edit(&mut at.towline.scene, at.node, others)
        }))
    }
}

impl TowlineCommands for EntityCommands<'_> {}
impl TowlineCommands for EntityWorldMut<'_> {}
