//! Actions as data, and the handlers that run them on events.

mod run;

use glam::{DQuat, DVec3};

use crate::error::{Error, Result};
use crate::runner::Copying;
use crate::{Attach, Ease, EventKind, NodeId, Play, Pose, Target, Tween};

/// What stays the same when a node gets a new parent.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Keep {
    /// The whole world matrix, shear included.
    #[default]
    World,
    /// The world position. Local rotation and scale stay, now relative to the new parent.
    Position,
    /// The local pose, so the node jumps.
    Local,
    /// Local rotation and scale. The local position becomes this point.
    At(DVec3),
}

/// Which of a node's lists of rigs is meant.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum RigKind {
    /// Its [`Constraint`](crate::Constraint)s.
    Constraint,
    /// Its [`Reach`](crate::Reach)es.
    Reach,
    /// Its [`Aim`](crate::Aim)s.
    Aim,
    /// Its [`Spring`](crate::Spring)s, which take no target.
    Spring,
    /// Its [`Feet`](crate::Feet), at index 0, which take no target.
    Feet,
}

/// An action as data, for a [`Handler`] or for [`Scene::apply`](crate::Scene::apply).
// Saved states number the variants, so a new one goes last.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Command {
    /// [`Scene::attach`](crate::Scene::attach) or [`attach_to_socket`](crate::Scene::attach_to_socket).
    Attach {
        /// The child.
        node: NodeId,
        /// The parent, or the node under which the socket is.
        to: NodeId,
        /// The name of the socket.
        socket: Option<String>,
        /// What stays the same.
        keep: Keep,
    },
    /// [`Scene::detach`](crate::Scene::detach).
    Detach {
        /// The child.
        node: NodeId,
        /// What stays the same.
        keep: Keep,
    },
    /// [`Scene::set_owner`](crate::Scene::set_owner).
    Own {
        /// The owned node.
        node: NodeId,
        /// The owner, or `None` to release it.
        by: Option<NodeId>,
    },
    /// [`Scene::set_position`](crate::Scene::set_position).
    SetPosition {
        /// The node.
        node: NodeId,
        /// In its parent's frame.
        to: DVec3,
    },
    /// [`Scene::teleport`](crate::Scene::teleport).
    Teleport {
        /// The node.
        node: NodeId,
        /// In the world.
        to: DVec3,
    },
    /// [`Scene::despawn`](crate::Scene::despawn).
    Despawn {
        /// The node.
        node: NodeId,
    },
    /// [`Scene::activate_path`](crate::Scene::activate_path).
    ActivatePath {
        /// The mover.
        node: NodeId,
        /// The name of one of its paths.
        path: String,
    },
    /// [`Scene::deactivate_path`](crate::Scene::deactivate_path).
    DeactivatePath {
        /// The mover.
        node: NodeId,
    },
    /// [`Scene::tween`](crate::Scene::tween).
    Tween {
        /// The node.
        node: NodeId,
        /// The tween to start.
        tween: Tween,
    },
    /// [`Scene::cancel_tweens`](crate::Scene::cancel_tweens).
    CancelTweens {
        /// The node.
        node: NodeId,
    },
    /// Calls the closure of [`Scene::step_with`](crate::Scene::step_with), or without one raises an [`EventKind::Callback`].
    Callback {
        /// Passed on as the event's node.
        node: NodeId,
        /// The caller's own number for what is to be done.
        tag: u64,
    },
    /// [`Scene::teleport_turned`](crate::Scene::teleport_turned).
    TeleportTurned {
        /// The node.
        node: NodeId,
        /// In the world.
        to: DVec3,
        /// In the world.
        rotation: DQuat,
    },
    /// [`Scene::attach_with`](crate::Scene::attach_with).
    AttachWith {
        /// The child.
        node: NodeId,
        /// The new parent, and the options.
        how: Box<Attach>,
    },
    /// [`Scene::play`](crate::Scene::play).
    Play {
        /// The model's node.
        node: NodeId,
        /// The clip, and how to play it.
        play: Box<Play>,
    },
    /// [`Scene::stop_layer`](crate::Scene::stop_layer).
    StopLayer {
        /// The model's node.
        node: NodeId,
        /// The layer.
        layer: u32,
        /// The seconds over which it fades out.
        fade: f64,
    },
    /// [`Scene::blend_to`](crate::Scene::blend_to).
    BlendTo {
        /// The node that shows.
        node: NodeId,
        /// The node whose pose it is to take.
        to: NodeId,
        /// How long it takes.
        seconds: f64,
        /// How progress follows time.
        ease: Ease,
    },
    /// [`Scene::stop_blend`](crate::Scene::stop_blend).
    StopBlend {
        /// The node that shows.
        node: NodeId,
    },
    /// [`Scene::set_layer_weight`](crate::Scene::set_layer_weight), [`set_layer_speed`](crate::Scene::set_layer_speed)
    /// and [`set_layer_at`](crate::Scene::set_layer_at): all, or on an error none.
    SetLayer {
        /// The model's node.
        node: NodeId,
        /// A layer on which a clip plays.
        layer: u32,
        /// The new weight, or `None` to keep it.
        weight: Option<f64>,
        /// The new speed, or `None` to keep it.
        speed: Option<f64>,
        /// A blend's new point, or `None` to keep it.
        at: Option<crate::BlendPoint>,
    },
    /// [`Scene::set_bone_offset`](crate::Scene::set_bone_offset).
    SetBoneOffset {
        /// The model's node.
        node: NodeId,
        /// The bone's name.
        bone: String,
        /// The offset, or `None` to remove it.
        offset: Option<Box<Pose>>,
    },
    /// Changes one of the node's rigs, which goes on from where it is.
    SetRig {
        /// The node that holds the rig.
        node: NodeId,
        /// The list that the rig is in.
        kind: RigKind,
        /// The rig's place in that list, from 0.
        index: usize,
        /// The new weight, or `None` to keep it.
        weight: Option<f64>,
        /// The new target, or `None` to keep it. It becomes a constraint's only source.
        target: Option<Target>,
    },
    /// [`Scene::pause_clips`](crate::Scene::pause_clips).
    PauseClips {
        /// The model's node.
        node: NodeId,
        /// False resumes them.
        paused: bool,
    },
    /// [`Scene::pause_path`](crate::Scene::pause_path).
    PausePath {
        /// The mover.
        node: NodeId,
        /// False resumes it.
        paused: bool,
    },
    /// [`Scene::pause_tweens`](crate::Scene::pause_tweens).
    PauseTweens {
        /// The node.
        node: NodeId,
        /// False resumes them.
        paused: bool,
    },
    /// [`Scene::set_rail_speed`](crate::Scene::set_rail_speed).
    SetRailSpeed {
        /// The node on the rail.
        node: NodeId,
        /// The rail's own units a second.
        speed: f64,
    },
    /// [`Scene::record_window`](crate::Scene::record_window).
    RecordWindow {
        /// The node.
        node: NodeId,
        /// How much of its past it keeps, or `None` to stop.
        seconds: Option<f64>,
    },
    /// [`Scene::add_sample`](crate::Scene::add_sample).
    AddSample {
        /// The remote node.
        node: NodeId,
        /// Where the server had it.
        sample: Box<crate::Sample>,
    },
    /// [`Scene::correct`](crate::Scene::correct).
    Correct {
        /// The node.
        node: NodeId,
        /// Its right position in the world.
        to: DVec3,
        /// Its right rotation in the world, if that is to change.
        rotation: Option<Box<DQuat>>,
        /// The seconds in which half of what is drawn wrong goes away.
        half_life: f64,
    },
}

/// The field `node` of any command, borrowed as the command is.
macro_rules! node_of {
    ($command:expr) => {
        match $command {
            Command::Attach { node, .. }
            | Command::Detach { node, .. }
            | Command::AttachWith { node, .. }
            | Command::Play { node, .. }
            | Command::StopLayer { node, .. }
            | Command::BlendTo { node, .. }
            | Command::StopBlend { node, .. }
            | Command::SetLayer { node, .. }
            | Command::SetBoneOffset { node, .. }
            | Command::SetRig { node, .. }
            | Command::PauseClips { node, .. }
            | Command::PausePath { node, .. }
            | Command::PauseTweens { node, .. }
            | Command::SetRailSpeed { node, .. }
            | Command::RecordWindow { node, .. }
            | Command::AddSample { node, .. }
            | Command::Correct { node, .. }
            | Command::Own { node, .. }
            | Command::SetPosition { node, .. }
            | Command::Teleport { node, .. }
            | Command::TeleportTurned { node, .. }
            | Command::Despawn { node, .. }
            | Command::ActivatePath { node, .. }
            | Command::DeactivatePath { node, .. }
            | Command::Tween { node, .. }
            | Command::CancelTweens { node, .. }
            | Command::Callback { node, .. } => node,
        }
    };
}

impl Command {
    /// The node that the command acts on.
    pub fn node(&self) -> NodeId {
        *node_of!(self)
    }

    /// The same command for other nodes: `map` is given each that it names, its own first.
    #[must_use]
    pub fn map_nodes(mut self, mut map: impl FnMut(NodeId) -> NodeId) -> Self {
        let node = node_of!(&mut self);
        *node = map(*node);
        let other = match &mut self {
            Self::Attach { to, .. } | Self::BlendTo { to, .. } => Some(to),
            Self::Own { by, .. } => by.as_mut(),
            Self::AttachWith { how, .. } => how.parent.as_mut(),
            Self::AddSample { sample, .. } => sample.frame.as_mut(),
            Self::SetRig { target, .. } => target.as_mut().and_then(Target::base_node_mut),
            _ => None,
        };
        if let Some(other) = other {
            *other = map(*other);
        }
        self
    }
}

impl Command {
    /// Makes it a command of a copy, with its goals moved along.
    fn copy(&mut self, copying: &mut Copying<'_>) {
        let (node, moved) = (self.node(), copying.moved);
        match self {
            Self::SetPosition { to, .. } => copying.local_point(node, to),
            Self::Tween { tween, .. } => tween.copy(node, copying),
            Self::Teleport { to, .. }
            | Self::Detach {
                keep: Keep::At(to), ..
            } => moved.point(to),
            Self::TeleportTurned { to, rotation, .. } => moved.place(to, rotation),
            Self::Correct { to, rotation, .. } => {
                moved.point(to);
                rotation
                    .iter_mut()
                    .for_each(|rotation| moved.rotation(rotation));
            }
            Self::AddSample { node, sample } => {
                sample.copy(copying);
                return copying.node(node);
            }
            Self::AttachWith { how, .. } if how.parent.is_none() => {
                if let Keep::At(to) = &mut how.keep {
                    moved.point(to);
                }
                if let Some(pose) = &mut how.pose {
                    moved.place(&mut pose.position, &mut pose.rotation);
                }
            }
            Self::AttachWith { how, .. } => {
                if let Some((model, name)) = how.parent.zip(how.socket.as_mut()) {
                    copying.rename(model, name);
                }
            }
            Self::Attach {
                to,
                socket: Some(name),
                ..
            } => {
                if let Some(new) = copying.socket(*to, name) {
                    *name = new.to_string();
                }
            }
            Self::SetRig {
                node,
                target: Some(target),
                ..
            } => {
                copying.target(target, None);
                return copying.node(node);
            }
            _ => {}
        }
        *self = self
            .clone()
            .map_nodes(|node| copying.living(node).unwrap_or(NodeId::DANGLING));
    }
}

/// A command to run when a node raises an event. It is data, so it is saved and restored with the scene.
#[derive(Debug, Clone, PartialEq)]
pub struct Handler {
    pub(crate) event: EventKind,
    pub(crate) path: Option<String>,
    pub(crate) other: Option<NodeId>,
    pub(crate) command: Command,
}

impl Handler {
    /// How many commands handlers may run in one step on events that handlers raised, beyond
    /// 16 for each handler in the scene. Past that the step ends with [`Error::HandlerLoop`].
    pub const CHAIN_LIMIT: usize = 10_000;

    /// Runs `command` on every event of this kind.
    pub fn new(event: EventKind, command: Command) -> Self {
        Self {
            event,
            path: None,
            other: None,
            command,
        }
    }

    /// Only for events about the path of this name.
    #[must_use]
    pub fn for_path(mut self, name: &str) -> Self {
        self.path = Some(name.into());
        self
    }

    /// Only for the marker or the finished clip of this name.
    #[must_use]
    pub fn for_name(self, name: &str) -> Self {
        self.for_path(name)
    }

    /// Only for events whose other node is this one, or a bone of this model.
    #[must_use]
    pub fn for_other(mut self, other: NodeId) -> Self {
        self.other = Some(other);
        self
    }

    /// What it runs.
    pub fn command(&self) -> &Command {
        &self.command
    }

    /// The same handler with another command.
    #[must_use]
    pub fn with_command(self, command: Command) -> Self {
        Self { command, ..self }
    }

    pub(crate) fn copy(&mut self, copying: &mut Copying<'_>) {
        copying.any_node(&mut self.other);
        self.command.copy(copying);
    }

    pub(crate) fn validate(&self) -> Result {
        use EventKind::{Callback, Despawned, Refused, SocketMissing};
        match self.event {
            Despawned | Refused | Callback | SocketMissing => Err(Error::UnhandledEvent),
            _ => self.command.validate(),
        }
    }
}

crate::saved::stored_as!(pub v1::Handler for Handler { event, path, other, command });
