//! The options of a node on a rail.

use crate::fields::*;
use crate::{NodeId, Target};

type Ends = RailEnds;
/// A leader, and the gap to it.
type Behind = (NodeId, f64);
/// Boxed, because few nodes have one.
type Nearest = Box<Target>;

/// What a node does at an end of a [`Rail`](crate::Rail) that is not closed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum RailEnds {
    /// It waits there for a speed that takes it back.
    #[default]
    Stop,
    /// It jumps to the other end, and goes on.
    Loop,
    /// Its speed changes sign.
    Bounce,
}

/// The table of fields of a node on a rail.
#[doc(hidden)]
#[macro_export]
macro_rules! on_rail_fields {
    ($generator:ident! $arguments:tt) => {
        $generator! {
            $arguments
            /// At rest at the start of a rail, facing along it and upright.
            fn new(rail: Link);
            /// What has the rail.
            rail: Link, "rail";
            /// How far along the rail it is, in the rail's own units.
            distance: Number, "distance";
            /// The rail's units a second. Negative goes back, with the nose still toward greater distance.
            speed: Number, "speed";
            /// What it does at an end: by default it stops. On a closed rail it always loops.
            ends: Ends, "ends";
            /// Turns the nose toward greater distance. Off, the rail leaves the rotation alone.
            face_forward: bool = true, "faceForward";
            /// Keeps its top toward the world's up. Off, it rolls as little as it can, as through a vertical loop.
            upright: bool = true, "upright";
            /// Puts it midway between two axles this far apart along the track, pointing from one to the other.
            wheelbase: Number, "wheelbase", not_negative;
            /// Keeps it a gap behind a leader on the same rail, in place of a distance and a speed.
            behind: Option<Behind>, "behind";
            /// Keeps it at the point that is nearest to a target, in place of a distance and a speed.
            nearest: Option<Nearest>, "nearest";
        }
    };
}

on_rail_fields!(declare_options! {
    /// Keeps a node on another's [`Rail`](crate::Rail): see [`Scene::set_on_rail`](crate::Scene::set_on_rail).
    ///
    /// Distances and speeds are in the rail's own units, before its node's scale.
    #[derive(Debug, Clone, PartialEq)]
    pub struct OnRail
});
on_rail_fields!(checks! { OnRail });
on_rail_fields!(stored_as_map! { OnRail });

impl OnRail {
    /// The most times that one node raises [`RailEnd`](crate::EventKind::RailEnd) in one step.
    pub const STEP_LIMIT: usize = 1000;

    /// The node that has the rail.
    pub fn rail(&self) -> NodeId {
        self.rail
    }

    /// The distance. From [`Scene::on_rail`](crate::Scene::on_rail) it is that of now.
    pub fn current_distance(&self) -> f64 {
        self.distance
    }

    /// The speed, whose sign a bounce changes.
    pub fn current_speed(&self) -> f64 {
        self.speed
    }

    pub(super) fn leader(&self) -> Option<NodeId> {
        Some(self.behind?.0)
    }
}
