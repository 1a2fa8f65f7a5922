//! The core's commands and handlers, with entities in place of nodes and names in place of clips.

use towline::glam::{DQuat, DVec3};
use towline::{
    Attach, Command, Ease, Error, EventKind, Inherit, Keep, NodeId, Playback, Pose, RigKind, Scene,
    Target, Tween,
};

use crate::{Play, Sample};

/// Stands in a command for the entity that it acts on.
const OWN: NodeId = NodeId::DANGLING;
/// Stands in a command for the other entity that it names.
const OTHER: NodeId = NodeId::from_bits(OWN.to_bits() + 1).unwrap();

/// One of the core's [`Command`]s, to be given to an entity now or by a [`Handler`].
///
/// Each constructor stands for the [`Scene`] call of its name.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Action<E> {
    verb: Verb,
    subject: Option<E>,
    other: Option<E>,
}

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Verb {
    Command(Command),
    /// Its names mean nothing until there is a model.
    Play(Box<Play>),
    /// With the seconds that had elapsed by a time of the scene's. No handler has it.
    Playback(Box<Playback>, f64, f64),
}

/// An adapter's own target, which names an entity `E`.
pub trait AsTarget<E> {
    /// The core's target, on the node that `node_of` gives for the entity.
    fn as_target(&self, node_of: impl FnOnce(E) -> NodeId) -> Target;
}

impl<E: Copy> Action<E> {
    fn new(verb: Verb) -> Self {
        Self {
            verb,
            subject: None,
            other: None,
        }
    }

    fn of(command: impl FnOnce(NodeId) -> Command) -> Self {
        Self::new(Verb::Command(command(OWN)))
    }

    fn naming(self, other: Option<E>) -> Self {
        Self { other, ..self }
    }

    /// Acts on this entity, and not on the one that it is given to.
    #[must_use]
    pub fn on(self, entity: E) -> Self {
        Self {
            subject: Some(entity),
            ..self
        }
    }

    /// Rides `parent`, keeping what `keep` says.
    pub fn attach_to(parent: E, keep: Keep) -> Self {
        Self::attach_with(parent, |how| how.keep(keep))
    }

    /// Rides `model`'s bone or descendant of this name, and waits if there is none yet.
    pub fn attach_to_socket(model: E, name: &str, keep: Keep) -> Self {
        Self::attach_with(model, |how| how.socket(name).keep(keep))
    }

    /// Leaves its parent, keeping what `keep` says.
    pub fn detach(keep: Keep) -> Self {
        Self::attach_with(None, |how| how.keep(keep))
    }

    /// Attaches, or with `None` detaches, with the options that `how` adds: a grip, momentum or channels.
    pub fn attach_with(parent: impl Into<Option<E>>, how: impl FnOnce(Attach) -> Attach) -> Self {
        let parent = parent.into();
        let how = Box::new(how(Attach::to(None)).retarget(parent.map(|_| OTHER)));
        Self::of(|node| Command::AttachWith { node, how }).naming(parent)
    }

    /// Dies with `owner` from now on, or with `None` with nobody.
    pub fn set_owner(owner: impl Into<Option<E>>) -> Self {
        let owner = owner.into();
        let by = owner.map(|_| OTHER);
        Self::of(|node| Command::Own { node, by }).naming(owner)
    }

    /// Despawns it, and all that it owns.
    pub fn despawn() -> Self {
        Self::of(|node| Command::Despawn { node })
    }

    /// Moves to a point in its parent's frame.
    pub fn set_position(position: impl Into<DVec3>) -> Self {
        Self::of(|node| Command::SetPosition {
            node,
            to: position.into(),
        })
    }

    /// Jumps to a world position.
    pub fn teleport(position: impl Into<DVec3>) -> Self {
        Self::of(|node| Command::Teleport {
            node,
            to: position.into(),
        })
    }

    /// Jumps to a world position and rotation.
    pub fn teleport_turned(position: impl Into<DVec3>, rotation: impl Into<DQuat>) -> Self {
        let (to, rotation) = (position.into(), rotation.into());
        Self::of(|node| Command::TeleportTurned { node, to, rotation })
    }

    /// Starts its path of this name.
    pub fn activate_path(name: &str) -> Self {
        Self::of(|node| Command::ActivatePath {
            node,
            path: name.into(),
        })
    }

    /// Stops its path where it is.
    pub fn deactivate_path() -> Self {
        Self::of(|node| Command::DeactivatePath { node })
    }

    /// Holds its path, or lets it go on.
    pub fn pause_path(paused: bool) -> Self {
        Self::of(|node| Command::PausePath { node, paused })
    }

    /// Starts a spin, move, turn or scaling of its local pose.
    pub fn tween(tween: Tween) -> Self {
        Self::of(|node| Command::Tween { node, tween })
    }

    /// Stops its tweens where they are.
    pub fn cancel_tweens() -> Self {
        Self::of(|node| Command::CancelTweens { node })
    }

    /// Holds its tweens, or lets them go on.
    pub fn pause_tweens(paused: bool) -> Self {
        Self::of(|node| Command::PauseTweens { node, paused })
    }

    /// Starts a clip afresh, also the one that its layer plays already.
    pub fn play(play: impl Into<Play>) -> Self {
        Self::new(Verb::Play(Box::new(play.into())))
    }

    /// Stops what plays on a layer, over `fade` seconds.
    pub fn stop_layer(layer: u32, fade: impl Into<f64>) -> Self {
        Self::of(|node| Command::StopLayer {
            node,
            layer,
            fade: fade.into(),
        })
    }

    /// Changes the weight of the clip on a layer.
    pub fn set_layer_weight(layer: u32, weight: impl Into<f64>) -> Self {
        Self::set_layer(layer, Some(weight.into()), None, None)
    }

    /// Changes the speed of the clip on a layer.
    pub fn set_layer_speed(layer: u32, speed: impl Into<f64>) -> Self {
        Self::set_layer(layer, None, Some(speed.into()), None)
    }

    /// Moves the blend on a layer to another point.
    pub fn set_layer_at(layer: u32, at: impl Into<towline::BlendPoint>) -> Self {
        Self::set_layer(layer, None, None, Some(at.into()))
    }

    fn set_layer(
        layer: u32,
        weight: Option<f64>,
        speed: Option<f64>,
        at: Option<towline::BlendPoint>,
    ) -> Self {
        Self::of(|node| Command::SetLayer {
            node,
            layer,
            weight,
            speed,
            at,
        })
    }

    /// Holds all its clips and fades, or lets them go on.
    pub fn pause_clips(paused: bool) -> Self {
        Self::of(|node| Command::PauseClips { node, paused })
    }

    /// Moves, turns and scales a bone after the clips, or with `None` no longer.
    pub fn set_bone_offset(bone: &str, offset: impl Into<Option<Pose>>) -> Self {
        let (bone, offset) = (bone.into(), offset.into().map(Box::new));
        Self::of(|node| Command::SetBoneOffset { node, bone, offset })
    }

    /// Goes from what it shows to the live pose of `to`, and stays there.
    pub fn blend_to(to: E, seconds: impl Into<f64>, ease: Ease) -> Self {
        let seconds = seconds.into();
        Self::of(|node| Command::BlendTo {
            node,
            to: OTHER,
            seconds,
            ease,
        })
        .naming(Some(to))
    }

    /// Ends its blends where it is.
    pub fn stop_blend() -> Self {
        Self::of(|node| Command::StopBlend { node })
    }

    /// Changes the weight of its rig at `index`, from 0, among those of a kind.
    pub fn set_rig_weight(kind: RigKind, index: usize, weight: impl Into<f64>) -> Self {
        let (weight, target) = (Some(weight.into()), None);
        Self::of(|node| Command::SetRig {
            node,
            kind,
            index,
            weight,
            target,
        })
    }

    /// Gives that rig another target.
    pub fn set_rig_target(kind: RigKind, index: usize, target: impl AsTarget<E>) -> Self {
        let mut other = None;
        let target = Some(target.as_target(|entity| {
            other = Some(entity);
            OTHER
        }));
        Self::of(|node| Command::SetRig {
            node,
            kind,
            index,
            weight: None,
            target,
        })
        .naming(other)
    }

    /// Changes its speed along its rail.
    pub fn set_rail_speed(speed: impl Into<f64>) -> Self {
        Self::of(|node| Command::SetRailSpeed {
            node,
            speed: speed.into(),
        })
    }

    /// Keeps exactly the last `seconds` of its world pose, or with `None` no more.
    pub fn record_window(seconds: impl Into<Option<f64>>) -> Self {
        Self::of(|node| Command::RecordWindow {
            node,
            seconds: seconds.into(),
        })
    }

    /// Gives a `Remote` entity a server's sample.
    pub fn add_sample(sample: Sample<E>) -> Self {
        let (frame, sample) = (sample.frame, sample.unframed());
        let sample = Box::new(sample.on(frame.map(|_| OTHER)));
        Self::of(|node| Command::AddSample { node, sample }).naming(frame)
    }

    /// Puts it right at once, in the world, while it is drawn easing over by a half-life in seconds.
    pub fn correct(position: impl Into<DVec3>, rotation: Option<DQuat>, half_life: f64) -> Self {
        Self::of(|node| Command::Correct {
            node,
            to: position.into(),
            rotation: rotation.map(Box::new),
            half_life,
        })
    }

    /// Raises a `Callback` event with this tag, for the game to answer.
    pub fn callback(tag: u64) -> Self {
        Self::of(|node| Command::Callback { node, tag })
    }
}

/// For the adapters.
#[doc(hidden)]
impl<E: Copy> Action<E> {
    /// Sets a playback, `elapsed` seconds of which have passed when the scene's clock says `time`.
    pub fn set_playback(playback: Playback, elapsed: f64, time: f64) -> Self {
        Self::new(Verb::Playback(Box::new(playback), elapsed, time))
    }

    /// The same action on other entities, or on their nodes.
    pub fn map<T>(&self, mut map: impl FnMut(E) -> T) -> Action<T> {
        Action {
            verb: self.verb.clone(),
            subject: self.subject.map(&mut map),
            other: self.other.map(map),
        }
    }

    pub fn subject(&self) -> Option<E> {
        self.subject
    }

    pub fn other(&self) -> Option<E> {
        self.other
    }

    /// Its command, whose nodes are only stand-ins. A clip to play has none yet.
    pub fn form(&self) -> Option<&Command> {
        match &self.verb {
            Verb::Command(command) => Some(command),
            Verb::Play(_) | Verb::Playback(..) => None,
        }
    }

    /// Its options, if it attaches to the [`other`](Self::other) entity or detaches.
    pub fn link(&self) -> Option<&Attach> {
        match self.form()? {
            Command::AttachWith { how, .. } => Some(how),
            _ => None,
        }
    }

    /// Gives an attach these channels, unless it has its own.
    #[must_use]
    pub fn or_inherit(mut self, inherit: Inherit) -> Self {
        if let Verb::Command(Command::AttachWith { how, .. }) = &mut self.verb
            && how.parent().is_some()
        {
            **how = how.clone().inherit(how.given_inherit().unwrap_or(inherit));
        }
        self
    }

    /// The socket that it names below the [`other`](Self::other) entity.
    pub fn socket(&self) -> Option<&str> {
        match self.form()? {
            Command::SetRig { target, .. } => target.as_ref()?.socket_name(),
            Command::AddSample { sample, .. } => sample.socket.as_deref(),
            _ => self.link()?.socket_name(),
        }
    }

    pub fn needs_model(&self) -> bool {
        use Command::{PauseClips, SetBoneOffset, SetLayer, StopLayer};
        matches!(
            self.form(),
            None | Some(
                StopLayer { .. } | SetLayer { .. } | PauseClips { .. } | SetBoneOffset { .. }
            )
        )
    }
}

#[doc(hidden)]
impl Action<NodeId> {
    /// The core's command, when the action is given to `own`.
    pub fn command(&self, scene: &Scene, own: NodeId) -> Result<Command, Error> {
        let node = self.subject.unwrap_or(own);
        let map = |stand_in| match stand_in {
            OWN => node,
            _ => self.other.unwrap_or(NodeId::DANGLING),
        };
        Ok(match &self.verb {
            Verb::Command(command) => command.clone().map_nodes(map),
            Verb::Playback(..) => {
                let cause = "a handler cannot set a playback".into();
                return Err(Error::BadPlayback { node, cause });
            }
            Verb::Play(_) if !scene.contains(node) => return Err(Error::NoSuchNode(node)),
            Verb::Play(play) => {
                let play = play.resolve(scene.model(node).ok_or(Error::NoModel(node))?)?;
                Command::Play {
                    node,
                    play: Box::new(play),
                }
            }
        })
    }

    /// Runs it now. A refusal changes nothing, and raises no event.
    pub fn run(&self, scene: &mut Scene, own: NodeId) -> Result<(), Error> {
        if let Verb::Playback(playback, elapsed, time) = &self.verb {
            return scene.set_playback(own, playback, elapsed + (scene.time() - time));
        }
        match self.command(scene, own)? {
            callback @ Command::Callback { .. } => scene.apply(&callback),
            command => command.run(scene),
        }
    }
}

/// An [`Action`] that runs in the very step in which its entity raises an event.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Handler<E> {
    pub(crate) event: EventKind,
    pub(crate) name: Option<String>,
    pub(crate) other: Option<E>,
    pub(crate) action: Action<E>,
}

impl<E: Copy> Handler<E> {
    /// Runs `action` on every event of this kind.
    pub fn new(event: EventKind, action: Action<E>) -> Self {
        Self {
            event,
            name: None,
            other: None,
            action,
        }
    }

    /// Only for the path, the marker or the finished clip of this name.
    #[must_use]
    pub fn for_name(self, name: &str) -> Self {
        Self {
            name: Some(name.into()),
            ..self
        }
    }

    /// Only for events whose other entity is this one, or a bone of this model.
    #[must_use]
    pub fn for_other(self, other: E) -> Self {
        Self {
            other: Some(other),
            ..self
        }
    }

    /// What it does.
    pub fn action(&self) -> &Action<E> {
        &self.action
    }

    /// The same handler with another action.
    #[must_use]
    pub fn with_action(self, action: Action<E>) -> Self {
        Self { action, ..self }
    }

    /// The same handler on other entities, or on their nodes.
    #[doc(hidden)]
    pub fn map<T>(&self, mut map: impl FnMut(E) -> T) -> Handler<T> {
        Handler {
            event: self.event,
            name: self.name.clone(),
            other: self.other.map(&mut map),
            action: self.action.map(map),
        }
    }
}
