//! Arithmetic that works without a scene.

pub(crate) mod aiming;
pub(crate) mod boxes;
pub(crate) mod limb;
pub(crate) mod rail;
pub(crate) mod spring;

mod bezier;
mod curl;
mod decay;
mod ease;
mod gaze;
mod history;
mod horizon;
mod jump;
mod mean;
mod motion;
mod route;
mod surface;
mod sweep;
mod tractrix;

pub(crate) use decay::Decay;
pub use ease::Ease;
pub(crate) use gaze::Gaze;
pub use history::History;
pub(crate) use history::Measure;
#[cfg(feature = "serde")]
pub(crate) use history::Sample;
pub(crate) use horizon::Horizon;
pub(crate) use jump::Jump;
pub(crate) use mean::mean;
pub(crate) use motion::Motion;
pub use rail::{Rail, RailCurve};
pub use route::Route;
pub use surface::{Shape, Spot, Surface};
pub(crate) use sweep::{Solid, Sweep};
pub(crate) use tractrix::{tow, tow_hinged};

/// A duration has passed once the time is within this many seconds of it.
pub(crate) const ON_TIME: f64 = 1e-9;
