//! Components that name another entity. The rest are the core's own types.

use hecs::Entity;
use towline::NodeId;
use towline::glam::DVec3;

/// Makes an entity ride another, without dying with it: see [`Owner`] for that.
///
/// Adding or changing it keeps the [`LocalPose`](crate::LocalPose); the other modes are in
/// [`Towline::attach`](crate::Towline::attach). When it is removed, or the parent is despawned, the
/// entity stays where it is. A link to a dead entity, or one that would close a cycle, is undone
/// with a `Refused` event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parent(pub Entity);

/// Narrows [`Parent`] to its bone or descendant of this [`Name`]. The entity waits until there is one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Socket(pub String);

/// Despawns an entity in the first step after another is despawned. Neither needs a pose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Owner(pub Entity);

/// A name for sockets to find.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name(pub String);

/// Places an entity on the track of one that has a [`Trail`](crate::Trail).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Car {
    /// Whose track it runs on.
    pub leader: Entity,
    /// Its place in the convoy: 0 is one spacing behind the leader.
    pub index: u32,
}

impl Car {
    /// Car number `index` of `leader`.
    pub fn new(leader: Entity, index: u32) -> Self {
        Self { leader, index }
    }
}

/// Tracks another entity in world space, without becoming its child.
///
/// It has the options of [`towline::Follow`], and every switch starts off.
#[derive(Clone, Debug, PartialEq)]
pub struct Follow {
    /// What is followed.
    pub target: Entity,
    pub(crate) options: towline::Follow,
}

macro_rules! forward {
    ($($option:ident($value:ty)),* $(,)?) => {$(
        #[doc = concat!("See [`towline::Follow::", stringify!($option), "`].")]
        #[must_use]
        pub fn $option(mut self, value: $value) -> Self {
            self.options = self.options.$option(value);
            self
        }
    )*};
}

impl Follow {
    /// Follows `target`, once a switch is turned on.
    pub fn new(target: Entity) -> Self {
        Self {
            target,
            options: towline::Follow::new(NodeId::DANGLING),
        }
    }

    forward! {
        socket(&str),
        inherit_velocity(bool),
        snap_position(bool),
        snap_rotation(bool),
        look_at(bool),
        offset(impl Into<DVec3>),
        world_offset(impl Into<DVec3>),
        look_offset(impl Into<DVec3>),
        half_life(f64),
        turn_half_life(f64),
        stop_distance(f64),
        max_speed(f64),
    }
}
