use std::fmt;
use std::sync::Arc;

use crate::error::did_you_mean;
use crate::{Error, NodeId};

/// What an [`Event`] reports.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum EventKind {
    /// The node has a new parent, which is `other`.
    Attached,
    /// The node has left its parent, which is `other`, or that parent has died.
    Detached,
    /// The node has died.
    Despawned,
    /// One of the node's paths has been activated.
    PathActivated,
    /// The node has reached the end of its path, and held there for as long as the path says.
    PathComplete,
    /// A target of the node's path, which is `other`, has died and is held at its last place.
    TargetLost,
    /// The node's helm has entered its gate, which is `other`.
    GateCleared,
    /// A [`Command`](crate::Command) on the node was refused, and changed nothing.
    Refused,
    /// A [`Command::Callback`](crate::Command::Callback) has run. `other` and `path` are those of the event that triggered it.
    Callback,
    /// Only from an adapter: `other` has arrived without a socket that the node waits for. It goes on waiting.
    SocketMissing,
    /// One of the node's clips has reached or passed the [`Marker`](crate::Marker) with the event's `name`.
    Marker,
    /// The node's clip with the event's `name` has ended: it does not loop, and no other has replaced it on its layer.
    ClipFinished,
    /// The node has come to an end of its rail, or passed the seam of a closed one. The rail's node is `other`.
    RailEnd,
}

impl EventKind {
    /// Whether its events have a [`name`](Event::name) where others have a path.
    pub fn is_of_a_clip(self) -> bool {
        matches!(self, Self::Marker | Self::ClipFinished)
    }
}

/// The part of an event that handlers match.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Cause {
    pub(crate) kind: EventKind,
    pub(crate) node: NodeId,
    pub(crate) other: Option<NodeId>,
    /// Or the name of a marker or clip.
    pub(crate) path: Option<Arc<str>>,
}

impl Cause {
    #[inline]
    pub(crate) fn new(kind: EventKind, node: NodeId, other: Option<NodeId>) -> Self {
        Self {
            kind,
            node,
            other,
            path: None,
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Detail {
    None,
    Tag(u64),
    Error(Box<Error>),
    Clip(Box<PlayingClip>),
}

/// The clip that has raised an event: see [`Event::clip`].
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct PlayingClip {
    /// Its index in the model.
    pub clip: usize,
    /// The layer on which it plays.
    pub layer: u32,
    /// Its weight at the end of the step, with any fade.
    pub weight: f64,
}

/// Something that happened to a node, from [`Scene::take_events`](crate::Scene::take_events).
#[derive(Debug, Clone, PartialEq)]
pub struct Event {
    pub(crate) cause: Cause,
    pub(crate) detail: Detail,
}

impl Event {
    /// What happened.
    pub fn kind(&self) -> EventKind {
        self.cause.kind
    }

    /// To whom. It may be dead by now.
    pub fn node(&self) -> NodeId {
        self.cause.node
    }

    /// The other node, for the kinds that have one.
    pub fn other(&self) -> Option<NodeId> {
        self.cause.other
    }

    /// The name of the path, for the kinds that concern one.
    pub fn path(&self) -> Option<&str> {
        self.name().filter(|_| !self.kind().is_of_a_clip())
    }

    /// The name of the marker, clip or path that it concerns. A clip without one goes by its index.
    pub fn name(&self) -> Option<&str> {
        self.cause.path.as_deref()
    }

    /// The clip of a marker, or that has finished. Of two walks that are blended, a game can play
    /// only the heavier one's footfalls.
    pub fn clip(&self) -> Option<PlayingClip> {
        match &self.detail {
            Detail::Clip(clip) => Some(**clip),
            _ => None,
        }
    }

    /// Why a command was refused.
    pub fn error(&self) -> Option<&Error> {
        match &self.detail {
            Detail::Error(error) => Some(error),
            _ => None,
        }
    }

    /// The tag of a callback.
    pub fn tag(&self) -> Option<u64> {
        match self.detail {
            Detail::Tag(tag) => Some(tag),
            _ => None,
        }
    }
}

/// Something that is probably not what was meant. Each is given once for a node.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Warning {
    /// A car has a velocity, which is ignored.
    CarHasVelocity {
        /// The car.
        car: NodeId,
    },
    /// A leader's fixed ring does not reach its last car, which waits at the oldest sample.
    HistoryTooShort {
        /// The leader.
        leader: NodeId,
        /// The capacity that would reach it, at the frame rate so far.
        needed: usize,
    },
    /// A history has reached its memory limit, and covers less than was asked for.
    HistoryAtLimit {
        /// The node that records.
        leader: NodeId,
        /// The most samples that it may hold.
        limit: usize,
    },
    /// A driver would have given the node a pose that is not finite, so it stays where it was.
    Overflow {
        /// The node.
        node: NodeId,
    },
    /// A custom driver used a node that it lists neither as read nor as written, to no effect.
    UndeclaredNode {
        /// The driver's node.
        node: NodeId,
        /// The node that it used.
        other: NodeId,
    },
    /// A custom driver from a saved state is idle, because its name has not been registered.
    DriverNotRegistered {
        /// The driver's node.
        node: NodeId,
    },
    /// A rig is idle, because its node has fewer ancestors than it would turn.
    ChainTooShort {
        /// The tip of the chain.
        node: NodeId,
    },
    /// A clip passed more than [`Marker::STEP_LIMIT`](crate::Marker::STEP_LIMIT) markers in one step, and the rest raised nothing.
    MarkersSkipped {
        /// The model's node.
        node: NodeId,
    },
    /// A link or a driver names a bone or socket that a loaded model lacks, and goes on waiting for
    /// it. It is given once for each name, when followers are next placed.
    SocketMissing {
        /// The node that waits.
        node: NodeId,
        /// The model's node.
        model: NodeId,
        /// The name that was given.
        name: String,
        /// The most alike of the model's names.
        nearest: Option<String>,
    },
    /// More than [`BACKLOG_LIMIT`](crate::BACKLOG_LIMIT) events were left untaken, and the oldest are being dropped.
    EventsDropped,
}

impl Warning {
    /// The message, with nodes called what `name` calls them.
    pub fn describe(&self, name: impl Fn(NodeId) -> String) -> String {
        match *self {
            Self::CarHasVelocity { car } => {
                format!(
                    "the velocity of {} is ignored, because the trail alone places a car",
                    name(car)
                )
            }
            Self::HistoryTooShort { leader, needed } => {
                format!(
                    "the history of {} does not reach its last car; that needs a capacity of {needed}",
                    name(leader)
                )
            }
            Self::HistoryAtLimit { leader, limit } => {
                format!(
                    "the history of {} is at its limit of {limit} samples, and covers less than is needed",
                    name(leader)
                )
            }
            Self::UndeclaredNode { node, other } => format!(
                "a driver of {} uses {} to no effect; list it in the driver's `reads` or `writes`",
                name(node),
                name(other)
            ),
            Self::DriverNotRegistered { node } => format!(
                "a saved driver of {} is idle until `register_driver` is called for it",
                name(node)
            ),
            Self::ChainTooShort { node } => format!(
                "the rig of {} is idle, because it has fewer ancestors than its `bones`",
                name(node)
            ),
            Self::MarkersSkipped { node } => format!(
                "a clip of {} passed more than {} markers in one step, and the rest were skipped",
                name(node),
                crate::Marker::STEP_LIMIT
            ),
            Self::SocketMissing {
                node,
                model,
                name: ref socket,
                ref nearest,
            } => format!(
                "{} waits for the socket {socket:?}, which {} does not have{}",
                name(node),
                name(model),
                did_you_mean(nearest)
            ),
            Self::EventsDropped => format!(
                "more than {} events have not been taken, so the oldest are dropped",
                crate::BACKLOG_LIMIT
            ),
            Self::Overflow { node } => format!(
                "the pose of {} would overflow, so it stays where it was",
                name(node)
            ),
        }
    }

    /// The node, and a bit for the kind.
    pub(crate) fn key(&self) -> Option<(NodeId, u8)> {
        match *self {
            Self::CarHasVelocity { car } => Some((car, 1)),
            Self::HistoryTooShort { leader, .. } => Some((leader, 2)),
            Self::HistoryAtLimit { leader, .. } => Some((leader, 4)),
            Self::Overflow { node } => Some((node, 8)),
            Self::UndeclaredNode { node, .. } => Some((node, 16)),
            Self::DriverNotRegistered { node } => Some((node, 32)),
            Self::ChainTooShort { node } => Some((node, 64)),
            Self::MarkersSkipped { node } => Some((node, 128)),
            Self::SocketMissing { .. } | Self::EventsDropped => None,
        }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.describe(|node| format!("node {node}")))
    }
}

crate::saved::stored_as!(v1::Cause for Cause { kind, node, other, path });
