//! Attaching, teleporting and other one-off changes.

use std::borrow::Cow;

use bevy_ecs::prelude::*;
use bevy_math::{DQuat, DVec3, Quat, Vec3};
use towline::{Error, Keep, NodeId, Scene, Tween};

use crate::convert::widen;
use crate::inbox::{self, Note};
use crate::{Action, Play, Playback, Sample};

mod sealed {
    pub struct Request(pub(crate) crate::inbox::Note);

    pub trait Post {
        fn post(&mut self, request: Request) -> &mut Self;
    }
}
use sealed::{Post, Request};

impl Post for EntityWorldMut<'_> {
    fn post(&mut self, Request(note): Request) -> &mut Self {
        let subject = match &note {
            Note::Act(action) => action.subject(),
            _ => None,
        };
        let entity = subject.unwrap_or(self.id());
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

/// towline's commands, on `EntityCommands` and `EntityWorldMut`.
///
/// They take effect in order in the next [`TowlineSystems::Read`](crate::TowlineSystems::Read),
/// against that frame's poses. One that is refused changes nothing, logs a warning and sends a
/// `Refused` event.
pub trait TowlineCommands: Post {
    /// Gives this entity any of the core's commands.
    ///
    /// One for its clips, rigs, rail or samples comes after this frame's changes to those components, and one
    /// for its clips waits while its [`Model`](crate::Model) loads.
    fn act(&mut self, action: Action) -> &mut Self {
        self.post(Request(Note::Act(Box::new(action))))
    }

    /// Starts a clip afresh, also the one that its layer plays already.
    fn play(&mut self, play: Play) -> &mut Self {
        self.act(Action::play(&play))
    }

    /// Makes this entity ride `parent`, keeping what `keep` says, and cancels its path.
    ///
    /// A [`LocalTransform`](crate::LocalTransform) that was inserted for it is the pose on the parent.
    fn attach_to(&mut self, parent: Entity, keep: Keep) -> &mut Self {
        self.act(Action::attach_to(parent, keep))
    }

    /// Makes this entity ride `model`'s descendant of this `Name`, and waits if there is none yet.
    fn attach_to_socket(
        &mut self,
        model: Entity,
        name: impl Into<Cow<'static, str>>,
        keep: Keep,
    ) -> &mut Self {
        self.act(Action::attach_to_socket(model, &name.into(), keep))
    }

    /// Ends this entity's [`AttachedTo`](crate::AttachedTo) link, keeping what `keep` says. A
    /// `ChildOf` link is untouched.
    fn detach(&mut self, keep: Keep) -> &mut Self {
        self.act(Action::detach(keep))
    }

    /// Has this entity carry on its world motion through the change of [`AttachedTo`](crate::AttachedTo)
    /// that comes with this command, by giving it a [`Velocity`](crate::Velocity).
    ///
    /// With [`RecordHistory`](crate::RecordHistory) that motion is exact, whatever caused it, and so
    /// is the new parent's. Without, it comes from the `Velocity` of the entity and its ancestors.
    fn keep_velocity(&mut self) -> &mut Self {
        self.post(Request(Note::KeepVelocity))
    }

    /// Jumps to a world position, which counts from the [`Origin`](crate::Origin). Damped followers
    /// jump too, cars jump when they get there, and nothing is drawn across the gap.
    fn teleport(&mut self, position: Vec3) -> &mut Self {
        self.post(Request(Note::Teleport(position, None)))
    }

    /// [`teleport`](Self::teleport) to a point of the scene, in f64. It also places a new entity.
    fn teleport_absolute(&mut self, position: DVec3) -> &mut Self {
        self.act(Action::teleport(position))
    }

    /// [`teleport`](Self::teleport) that sets the world rotation too.
    fn teleport_turned(&mut self, position: Vec3, rotation: Quat) -> &mut Self {
        self.post(Request(Note::Teleport(position, Some(widen(rotation)))))
    }

    /// Starts a spin, move, turn or scaling of the local pose.
    fn tween(&mut self, tween: Tween) -> &mut Self {
        self.act(Action::tween(tween))
    }

    /// Gives this [`Remote`](crate::Remote) entity a server's sample.
    fn add_sample(&mut self, sample: Sample) -> &mut Self {
        self.act(Action::add_sample(sample))
    }

    /// Puts this entity right at once, at a point of the scene, while it is drawn easing over by a
    /// half-life in seconds. So is whatever rides it, follows it or is towed by it.
    fn correct(&mut self, position: DVec3, rotation: Option<DQuat>, half_life: f64) -> &mut Self {
        self.act(Action::correct(position, rotation, half_life))
    }

    /// Plays what another entity with this model did `elapsed` seconds ago. It waits while the
    /// model loads, and that time counts too.
    fn set_playback(&mut self, playback: Playback, elapsed: f64) -> &mut Self {
        self.post(Request(Note::Edit(Box::new(move |at| {
            at.act(&Action::set_playback(
                playback,
                elapsed,
                at.towline.scene.time(),
            ))
        }))))
    }

    /// Calls `edit` with the scene, this entity's node and the nodes of `others`, for whatever else
    /// the core offers: drivers of your own, samples from your own animation, tags.
    ///
    /// Poses, links and despawns that result reach the ECS. The closure must not replace the scene,
    /// restore it (see [`Towline::restore`](crate::Towline::restore)), or take its events or changes.
    /// As a handler can move anything, the plugin then also compares the local pose of each entity that moves.
    ///
    /// ```
    /// # use bevy_ecs::prelude::*;
    /// use towline_bevy::game_prelude::*;
    /// use towline_bevy::towline::ClipSample;
    ///
    /// fn scrub(commands: &mut Commands, door: Entity, seconds: f64) {
    ///     commands.entity(door).edit_scene([], move |scene, node, []| {
    ///         scene.set_clip_samples(node, &[ClipSample::new(0, seconds)])
    ///     });
    /// }
    /// ```
    fn edit_scene<const N: usize>(
        &mut self,
        others: [Entity; N],
        edit: impl FnOnce(&mut Scene, NodeId, [NodeId; N]) -> Result<(), Error> + Send + Sync + 'static,
    ) -> &mut Self {
        self.post(Request(Note::Edit(Box::new(move |at| {
            let (node, others) = (at.node, others.map(|other| at.track(other)));
            at.towline.roster.lend(others.into_iter().chain([node]));
            (at.towline).as_if_awake(&others, |own| edit(&mut own.scene, node, others))
        }))))
    }
}

impl TowlineCommands for EntityCommands<'_> {}
impl TowlineCommands for EntityWorldMut<'_> {}
