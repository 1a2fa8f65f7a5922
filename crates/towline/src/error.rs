mod model;

use glam::DVec3;

pub use model::ModelError;

use crate::NodeId;

/// Why a call was refused. Unless a variant says otherwise, the scene is unchanged.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{}", self.describe(|node| format!("node {node}")))]
#[non_exhaustive]
pub enum Error {
    /// The handle names no living node.
    NoSuchNode(NodeId),
    /// The call needs a pose, and the node has none.
    NoPose(NodeId),
    /// A link would close a loop.
    Cycle {
        /// The nodes of the loop, each linked to the next and the last to the first.
        members: Vec<NodeId>,
    },
    /// The parent's frame cannot be inverted, so no local pose gives the wanted world pose.
    SingularParent(NodeId),
    /// A number makes no sense where it was given.
    Invalid {
        /// What the number was for.
        field: &'static str,
        /// What it has to be.
        expected: &'static str,
        /// What it was.
        value: f64,
    },
    /// The forward and up axes lie on one line.
    ParallelAxes,
    /// The node has no path of that name.
    UnknownPath {
        /// The node that was asked.
        node: NodeId,
        /// The name that was asked for.
        name: String,
        /// The most similar name that it does have.
        nearest: Option<String>,
    },
    /// A path has no waypoints.
    EmptyPath,
    /// No easing has that name.
    UnknownEase {
        /// The name that was asked for.
        name: String,
        /// The most similar name of an easing.
        nearest: Option<String>,
    },
    /// A path aims at a spot on a node that has no surface.
    NoSurface(NodeId),
    /// The call needs a model, and the node has none.
    NoModel(NodeId),
    /// A [`Playback`](crate::Playback) is damaged, or is another model's.
    BadPlayback {
        /// The node that was to play it.
        node: NodeId,
        /// What does not fit.
        cause: String,
    },
    /// The call needs a [`Remote`](crate::Remote), and the node has none.
    NotRemote(NodeId),
    /// A clip, mask, layer or number does not suit the node's model.
    Model(ModelError),
    /// A handler waits for a kind of event that runs no handlers.
    UnhandledEvent,
    /// Handlers went on triggering each other. The step was finished without the rest of them.
    HandlerLoop {
        /// The node whose handler was next.
        node: NodeId,
        /// How many triggered commands had run.
        limit: usize,
    },
    /// A callback tried to step or restore the scene that was calling it.
    InsideCallback,
    /// Every handle is in use.
    TooManyNodes,
    /// A tree to spawn has children under a node without a pose.
    ChildOfPoseless,
    /// A saved state is damaged, or newer than this library.
    BadState(String),
    /// A [`CustomDriver`](crate::CustomDriver) cannot be set or registered.
    Driver {
        /// Its type, or the name under which it is saved.
        name: String,
        /// Why.
        cause: String,
    },
    /// A model that has arrived lacks a socket that is waited for.
    UnknownSocket {
        /// The node below which it was sought.
        model: NodeId,
        /// The name that was asked for.
        name: String,
        /// The most similar name that it does have.
        nearest: Option<String>,
    },
    /// An adapter cannot take or restore a snapshot, for this cause.
    Rollback(String),
    /// A [`Reach`](crate::Reach), an [`Aim`](crate::Aim) or a [`Spring`](crate::Spring) would turn more ancestors than its node has.
    ChainTooShort {
        /// The tip of the chain, or its model if that is a bone without a node.
        node: NodeId,
        /// How many it asks for.
        bones: usize,
        /// How many there are.
        found: usize,
    },
    /// A node on a rail would be behind a node that is on another.
    OtherRail {
        /// The node that was to be behind.
        node: NodeId,
        /// The node that was to be ahead.
        leader: NodeId,
    },
    /// An adapter cannot load a model's file.
    ModelNotLoaded {
        /// The file.
        path: String,
        /// Why.
        cause: String,
    },
    /// The call needs a node on a rail, and this one is on none.
    NotOnRail(NodeId),
    /// A command names a rig that the node does not hold.
    NoSuchRig {
        /// The node.
        node: NodeId,
        /// The list that was searched: `Constraint`, `Feet`, `Reach`, `Aim` or `Spring`.
        kind: &'static str,
        /// The place in it that was asked for.
        index: usize,
    },
    /// An [`Extract`](crate::Extract) from a file is damaged, or lacks a model.
    BadExtract(String),
    /// A model's own springs were asked for, and its file has them wrong.
    BadSprings {
        /// The node with the model.
        node: NodeId,
        /// What is wrong with them.
        cause: String,
    },
}

/// How many members of a cycle a message lists.
const MEMBERS_SHOWN: usize = 12;

impl Error {
    /// [`UnknownSocket`](Self::UnknownSocket), with the most similar of the `names` that there are.
    pub fn unknown_socket<'a>(
        model: NodeId,
        name: &str,
        names: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        Self::UnknownSocket {
            model,
            name: name.into(),
            nearest: nearest_name(name, names.into_iter()),
        }
    }

    /// The message, with nodes called what `name` calls them.
    pub fn describe(&self, name: impl Fn(NodeId) -> String) -> String {
        let label = |node: &NodeId| name(*node);
        let lacks = |node, what: &str, name: &str, nearest| {
            let (node, hint) = (label(node), did_you_mean(nearest));
            format!("{node} has no {what} {name:?}{hint}")
        };
        match self {
            Self::NoSuchNode(node) => format!("{} does not exist", label(node)),
            Self::NoPose(node) => format!("{} has no pose", label(node)),
            Self::Cycle { members } => {
                let shown = members.iter().take(MEMBERS_SHOWN);
                let mut names: Vec<_> = shown.map(label).collect();
                if members.len() > MEMBERS_SHOWN {
                    names.push(format!("{} more", members.len() - MEMBERS_SHOWN));
                }
                names.extend(members.first().map(label));
                format!("the links would form a cycle: {}", names.join(" -> "))
            }
            Self::SingularParent(node) => format!(
                "{} has zero scale on an axis, so only a local pose can be set under it",
                label(node)
            ),
            Self::Invalid {
                field,
                expected,
                value,
            } => format!("{field} must be {expected}, not {value:?}"),
            Self::ParallelAxes => "the forward and up axes must be at right angles".into(),
            Self::UnknownPath {
                node,
                name,
                nearest,
            } => lacks(node, "path", name, nearest),
            Self::UnknownSocket {
                model,
                name,
                nearest,
            } => lacks(model, "socket", name, nearest),
            Self::Rollback(cause) => format!("the world cannot be rolled back: {cause}"),
            Self::ChainTooShort { node, bones, found } => {
                let node = label(node);
                format!("bones is {bones}, but {node} has only {found} above it")
            }
            Self::OtherRail { node, leader } => {
                let (node, leader) = (label(node), label(leader));
                format!("{node} cannot be behind {leader}, which is on another rail")
            }
            Self::BadSprings { node, cause } => {
                format!(
                    "the springs of the model of {} cannot play: {cause}",
                    label(node)
                )
            }
            Self::NotOnRail(node) => format!("{} is not on a rail", label(node)),
            Self::NoSuchRig { node, kind, index } => {
                format!("{} has no {kind} at index {index}", label(node))
            }
            Self::EmptyPath => "a path needs at least one waypoint".into(),
            Self::UnknownEase { name, nearest } => {
                format!("there is no easing {name:?}{}", did_you_mean(nearest))
            }
            Self::NoSurface(node) => format!("{} has no surface to find a spot on", label(node)),
            Self::BadPlayback { node, cause } => {
                format!("{} cannot play that: {cause}", label(node))
            }
            Self::NotRemote(node) => format!("{} has no Remote to play samples", label(node)),
            Self::NoModel(node) => format!("{} has no model", label(node)),
            Self::Model(error) => error.to_string(),
            Self::ModelNotLoaded { path, cause } => {
                format!("the model {path:?} cannot be used: {cause}")
            }
            Self::UnhandledEvent => {
                "handlers cannot wait for despawned, refused or callback events".into()
            }
            Self::HandlerLoop { node, limit } => format!(
                "handlers trigger each other without end: stopped at {}, at the limit of {limit} \
                 commands in one step",
                label(node)
            ),
            Self::InsideCallback => "a callback cannot step or restore its scene".into(),
            Self::TooManyNodes => "the scene has run out of node handles".into(),
            Self::ChildOfPoseless => "a tree has children under a node without a pose".into(),
            Self::Driver { name, cause } => format!("the driver {name:?} cannot be used: {cause}"),
            Self::BadExtract(cause) => format!("the extract cannot be used: {cause}"),
            Self::BadState(cause) => format!("the saved state cannot be used: {cause}"),
        }
    }
}

impl From<ModelError> for Error {
    fn from(error: ModelError) -> Self {
        Self::Model(error)
    }
}

pub(crate) type Result<T = ()> = std::result::Result<T, Error>;

pub(crate) fn require(
    holds: bool,
    field: &'static str,
    expected: &'static str,
    value: f64,
) -> Result {
    if holds {
        Ok(())
    } else {
        Err(Error::Invalid {
            field,
            expected,
            value,
        })
    }
}

pub(crate) fn finite(field: &'static str, value: f64) -> Result {
    require(value.is_finite(), field, "finite", value)
}

pub(crate) fn finite_vector(field: &'static str, vector: DVec3) -> Result {
    (0..3).try_for_each(|axis| finite(field, vector[axis]))
}

pub(crate) fn positive(field: &'static str, value: f64) -> Result {
    let holds = value > 0.0 && value.is_finite();
    require(holds, field, "positive and finite", value)
}

pub(crate) fn not_negative(field: &'static str, value: f64) -> Result {
    let holds = value >= 0.0 && value.is_finite();
    require(holds, field, "finite and not negative", value)
}

pub(crate) fn share(field: &'static str, value: f64) -> Result {
    require((0.0..=1.0).contains(&value), field, "from 0 to 1", value)
}

/// The candidate fewest edits away from `name`, ignoring letter case.
pub(crate) fn nearest_name<'a>(
    name: &str,
    candidates: impl Iterator<Item = &'a str>,
) -> Option<String> {
    // Long names are cut, because the distance is quadratic in their length.
    let letters =
        |text: &str| -> String { text.chars().take(64).flat_map(char::to_lowercase).collect() };
    let name = letters(name);
    let distance = |candidate: &&str| strsim::levenshtein(&name, &letters(candidate));
    candidates.min_by_key(distance).map(String::from)
}

/// The error for a node of a saved state.
#[cfg(feature = "serde")]
pub(crate) fn bad_state(node: NodeId, cause: impl std::fmt::Display) -> Error {
    Error::BadState(format!("node {node}: {cause}"))
}

/// Checks every row of a table from a file.
#[cfg(feature = "serde")]
pub(crate) fn each<T>(table: &crate::store::Table<T>, validate: impl Fn(&T) -> Result) -> Result {
    let mut rows = table.iter();
    rows.try_for_each(|(node, value)| validate(value).map_err(|error| bad_state(node, error)))
}

/// The end of a message about a name that is not known.
pub(crate) fn did_you_mean(nearest: &Option<String>) -> String {
    let hint = |nearest| format!("; did you mean {nearest:?}?");
    nearest.as_ref().map_or_else(String::new, hint)
}
