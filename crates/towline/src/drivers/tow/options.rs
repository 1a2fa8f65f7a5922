//! The options of a tow.

use crate::Target;
use crate::error::{Result, positive};

/// Makes a node an axle at a fixed length from a hitch, with its nose toward it.
///
/// It moves only along that line, so it cuts corners as a trailer does, and can be backed up. The
/// hitch counts as moving evenly through a step, and the curve is exact for that. The node's parent is
/// the ground that it rolls on.
///
/// It hinges about its target's up axis, and keeps the height under the hitch that it began with. On
/// flat ground it stays level, and pulled up a ramp it follows the slope.
///
/// ```
/// # use towline::{Pose, Scene, Tow};
/// let mut scene = Scene::new();
/// let (lorry, trailer) = (scene.spawn(Pose::IDENTITY)?, scene.spawn(Pose::at(0.0, 0.0, -4.0))?);
/// scene.set_tow(trailer, Tow::new(lorry, 4.0))?;
/// scene.set_position(lorry, [0.0, 0.0, 10.0])?;
/// scene.step(1.0)?;
/// assert_eq!(scene.world_position(trailer), Some([0.0, 0.0, 6.0].into()));
/// # Ok::<(), towline::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Tow {
    pub(super) target: Target,
    pub(super) length: f64,
    pub(super) slack: bool,
    pub(super) free: bool,
}

crate::saved::open_serde! {
    Tow from Tow::new([0.0; 3], 1.0);
    "target" => target,
    "length" => length,
    "slack" => slack,
    "free" => free,
}

impl Tow {
    /// A bar of `length` world units, from the hitch to the node.
    pub fn new(hitch: impl Into<Target>, length: f64) -> Self {
        Self {
            target: hitch.into(),
            length,
            slack: false,
            free: false,
        }
    }

    /// The same options with another hitch.
    #[must_use]
    pub fn retarget(self, hitch: impl Into<Target>) -> Self {
        Self {
            target: hitch.into(),
            ..self
        }
    }

    /// Another length, as of a winch.
    #[must_use]
    pub fn length(self, length: f64) -> Self {
        Self { length, ..self }
    }

    /// Lets it swing every way, as in space. So does one that begins a whole length above or below its hitch.
    #[must_use]
    pub fn free(self, free: bool) -> Self {
        Self { free, ..self }
    }

    /// Makes it a free rope, which only pulls.
    #[must_use]
    pub fn slack(self, slack: bool) -> Self {
        Self { slack, ..self }
    }

    pub(super) fn validate(&self) -> Result {
        positive("length", self.length)?;
        self.target.validate("target")
    }
}
