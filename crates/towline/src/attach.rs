use std::sync::Arc;

use crate::error::{Result, finite_vector};
use crate::open_serde::open_serde;
use crate::{Inherit, Keep, NodeId, Pose};

/// A change of parent with all its options, for [`Scene::attach_with`](crate::Scene::attach_with).
///
/// ```
/// # use towline::{Attach, Inherit, Pose, Scene};
/// let mut scene = Scene::new();
/// let hand = scene.spawn(Pose::at(5.0, 0.0, 0.0).with_scale([0.01; 3]))?;
/// let sword = scene.spawn(Pose::IDENTITY)?;
/// let grip = Pose::at(0.0, 0.1, 0.0);
/// scene.attach_with(sword, &Attach::to(hand).inherit(Inherit::UNSCALED).pose(grip))?;
/// assert_eq!(scene.world_pose(sword), Some(Pose::at(5.0, 0.1, 0.0)));
/// # Ok::<(), towline::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Attach {
    pub(crate) parent: Option<NodeId>,
    pub(crate) socket: Option<Arc<str>>,
    pub(crate) keep: Keep,
    inherit: Inherit,
    /// Whether `inherit` was given. If not, a node that inherits only some channels goes on doing so.
    has_inherit: bool,
    pub(crate) pose: Option<Pose>,
    pub(crate) keep_velocity: bool,
}

impl Attach {
    /// To a parent, or with `None` to the world, which is a detach. It keeps the world pose.
    pub fn to(parent: impl Into<Option<NodeId>>) -> Self {
        Self {
            parent: parent.into(),
            socket: None,
            keep: Keep::World,
            inherit: Inherit::ALL,
            has_inherit: false,
            pose: None,
            keep_velocity: false,
        }
    }

    /// The parent, or the node below which the socket is sought.
    pub fn parent(&self) -> Option<NodeId> {
        self.parent
    }

    /// The name of the socket.
    pub fn socket_name(&self) -> Option<&str> {
        self.socket.as_deref()
    }

    /// The same options with another parent.
    #[must_use]
    pub fn retarget(mut self, parent: impl Into<Option<NodeId>>) -> Self {
        self.parent = parent.into();
        self
    }

    /// To the parent's socket of this name instead, waiting for it if need be.
    #[must_use]
    pub fn socket(mut self, name: &str) -> Self {
        self.socket = Some(name.into());
        self
    }

    /// What stays the same.
    #[must_use]
    pub fn keep(self, keep: Keep) -> Self {
        Self { keep, ..self }
    }

    /// The parent's channels that the child composes with, from parent to parent until others are given.
    #[must_use]
    pub fn inherit(mut self, inherit: Inherit) -> Self {
        (self.inherit, self.has_inherit) = (inherit, true);
        self
    }

    /// What [`keep`](Self::keep) has set.
    pub fn given_keep(&self) -> Keep {
        self.keep
    }

    /// What [`inherit`](Self::inherit) has set, if anything.
    pub fn given_inherit(&self) -> Option<Inherit> {
        // A state of version 2 has no `has_inherit`.
        (self.has_inherit || self.inherit != Inherit::ALL).then_some(self.inherit)
    }

    /// The whole local pose on the new parent: a grip. It wins over [`keep`](Self::keep).
    #[must_use]
    pub fn pose(mut self, pose: Pose) -> Self {
        self.pose = Some(pose);
        self
    }

    /// Gives the node the [`Velocity`](crate::Velocity), in its new frame, that carries on its world
    /// motion of the last step.
    ///
    /// That motion, and the new parent's, is exact for a node that
    /// [records](crate::Scene::record_window) and for the bones of a model that does. For any other it
    /// is its own velocity, or its [recorded motion](crate::Scene::record_motion), on top of its parent's motion.
    #[must_use]
    pub fn keep_velocity(mut self, keep_velocity: bool) -> Self {
        self.keep_velocity = keep_velocity;
        self
    }

    pub(crate) fn validate(&self) -> Result {
        if let Keep::At(point) = self.keep {
            finite_vector("position", point)?;
        }
        self.pose.map_or(Ok(()), |pose| pose.checked().map(drop))
    }
}

open_serde! {
    Attach from Attach::to(None);
    "parent" => parent,
    "socket" => socket,
    "keep" => keep,
    "inherit" => inherit,
    "pose" => pose,
    "keep_velocity" => keep_velocity,
    "has_inherit" => has_inherit,
}
