use crate::error::{Result, finite, not_negative};
use crate::{NodeId, Target};

/// What a rider does at an end of a [`Rail`](crate::Rail) that is not closed.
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

/// Keeps a node on another's [`Rail`](crate::Rail): see [`Scene::set_on_rail`](crate::Scene::set_on_rail).
///
/// Distances and speeds are in the rail's own units, before its node's scale.
#[derive(Debug, Clone, PartialEq)]
pub struct OnRail {
    pub(super) rail: NodeId,
    pub(super) distance: f64,
    pub(super) speed: f64,
    pub(super) ends: RailEnds,
    pub(super) face_forward: bool,
    pub(super) upright: bool,
    pub(super) wheelbase: f64,
    pub(super) behind: Option<(NodeId, f64)>,
    pub(super) nearest: Option<Box<Target>>,
}

crate::saved::open_serde! {
    OnRail from OnRail::new(NodeId::DANGLING);
    "rail" => rail,
    "distance" => distance,
    "speed" => speed,
    "ends" => ends,
    "face_forward" => face_forward,
    "upright" => upright,
    "wheelbase" => wheelbase,
    "behind" => behind,
    "nearest" => nearest,
}

impl OnRail {
    /// The most times that one rider raises [`RailEnd`](crate::EventKind::RailEnd) in one step.
    pub const STEP_LIMIT: usize = 1000;

    /// At rest at the start of this node's rail, facing along it and upright.
    pub fn new(rail: NodeId) -> Self {
        Self {
            rail,
            distance: 0.0,
            speed: 0.0,
            ends: RailEnds::Stop,
            face_forward: true,
            upright: true,
            wheelbase: 0.0,
            behind: None,
            nearest: None,
        }
    }

    /// The same options on another node's rail.
    #[must_use]
    pub fn retarget(self, rail: NodeId) -> Self {
        Self { rail, ..self }
    }

    /// How far along the rail it is.
    #[must_use]
    pub fn distance(self, distance: f64) -> Self {
        Self { distance, ..self }
    }

    /// Units of arc length a second. Negative goes back, with the nose still toward greater distance.
    #[must_use]
    pub fn speed(self, speed: f64) -> Self {
        Self { speed, ..self }
    }

    /// What it does at an end. On a closed rail it always loops.
    #[must_use]
    pub fn ends(self, ends: RailEnds) -> Self {
        Self { ends, ..self }
    }

    /// Off, the rail leaves the node's rotation alone.
    #[must_use]
    pub fn face_forward(self, face_forward: bool) -> Self {
        Self {
            face_forward,
            ..self
        }
    }

    /// On, its top is toward the world's up. Off, it rolls as [`Rail::top`](crate::Rail::top) does, in the rail's frame.
    #[must_use]
    pub fn upright(self, upright: bool) -> Self {
        Self { upright, ..self }
    }

    /// Puts it midway between two axles this far apart along the track, pointing from one to the other.
    #[must_use]
    pub fn wheelbase(self, wheelbase: f64) -> Self {
        Self { wheelbase, ..self }
    }

    /// Keeps it `gap` behind another rider of the same rail, in place of a distance and a speed.
    #[must_use]
    pub fn behind(self, leader: NodeId, gap: f64) -> Self {
        Self {
            behind: Some((leader, gap)),
            nearest: None,
            ..self
        }
    }

    /// Keeps it at the point that is nearest to a target, in place of a distance and a speed.
    #[must_use]
    pub fn nearest(self, target: impl Into<Target>) -> Self {
        Self {
            nearest: Some(Box::new(target.into())),
            behind: None,
            ..self
        }
    }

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

    pub(super) fn validate(&self) -> Result {
        finite("distance", self.distance)?;
        finite("speed", self.speed)?;
        not_negative("wheelbase", self.wheelbase)?;
        finite("gap", self.behind.map_or(0.0, |(_, gap)| gap))?;
        self.nearest
            .iter()
            .try_for_each(|target| target.validate("nearest"))
    }
}
