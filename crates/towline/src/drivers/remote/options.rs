//! The options of a remote node, and what a server says of one.

use std::sync::Arc;

use glam::{DQuat, DVec3};

use crate::NodeId;
use crate::error::{Result, finite_vector};
use crate::fields::*;
use crate::math::unit;
use crate::runner::Copying;

/// The table of fields of a remote node.
#[doc(hidden)]
#[macro_export]
macro_rules! remote_fields {
    ($generator:ident! $arguments:tt) => {
        $generator! {
            $arguments
            /// Played a tenth of a second late, on a clock that is the server's.
            fn new();
            /// How many seconds late the samples are played. It should cover their way, and two of
            /// the gaps between them.
            delay: Number = 0.1, "delay", not_negative;
            /// The server's clock minus this scene's.
            clock_offset: Number, "clockOffset";
            /// For how many seconds it goes on past its last sample, before it stands still.
            extrapolation: Number, "extrapolation", not_negative;
        }
    };
}

remote_fields!(declare_options! {
    /// Makes a node play a server's [`Sample`]s, which may come late, twice or out of order.
    ///
    /// Samples on a frame are played on that frame as it is now. So a passenger stays exactly on
    /// his vehicle, and boards it without a streak. The node's own parent and scale are left alone.
    ///
    /// ```
    /// # use towline::{Pose, Remote, Sample, Scene};
    /// let mut scene = Scene::new();
    /// let truck = scene.spawn(Pose::IDENTITY)?;
    /// scene.set_remote(truck, Remote::new().delay(0.5))?;
    /// scene.add_sample(truck, &Sample::new(1.0, [8.0, 0.0, 0.0]))?;
    /// scene.add_sample(truck, &Sample::new(0.0, [0.0, 0.0, 0.0]))?;
    /// scene.step(0.75)?;
    /// assert_eq!(scene.world_position(truck), Some([2.0, 0.0, 0.0].into()));
    /// # Ok::<(), towline::Error>(())
    /// ```
    #[derive(Debug, Clone, PartialEq)]
    pub struct Remote
});
remote_fields!(checks! { Remote });
remote_fields!(stored_as_map! { Remote });

impl Default for Remote {
    fn default() -> Self {
        Self::new()
    }
}

impl Remote {
    /// The most samples that a node keeps. One more drops the oldest.
    pub const MOST_SAMPLES: usize = 256;

    /// The moment of the server's that is played at this time of the scene's. A shot is rewound to it.
    pub fn played_time(&self, scene_time: f64) -> f64 {
        scene_time + self.clock_offset - self.delay
    }
}

/// Where a server had a node at one moment: see [`Scene::sample`](crate::Scene::sample).
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Sample {
    /// The moment, on the server's clock.
    pub time: f64,
    /// The position in the frame.
    pub position: DVec3,
    /// The rotation against the frame's.
    pub rotation: DQuat,
    /// The node that it is relative to, or `None` for the world. A client puts its own handle here.
    pub frame: Option<NodeId>,
    /// The socket below `frame` that it is relative to instead.
    pub socket: Option<Arc<str>>,
    /// How often the node has [jumped](crate::Scene::jumped) on the server. Between two samples
    /// that differ in it there is a cut. A flag would be lost with its packet.
    pub jumps: u32,
}

impl Sample {
    /// At a point of the world, and not turned.
    pub fn new(time: f64, position: impl Into<DVec3>) -> Self {
        Self {
            time,
            position: position.into(),
            rotation: DQuat::IDENTITY,
            frame: None,
            socket: None,
            jumps: 0,
        }
    }

    /// With this rotation.
    #[must_use]
    pub fn rotation(mut self, rotation: impl Into<DQuat>) -> Self {
        self.rotation = rotation.into();
        self
    }

    /// Relative to this node.
    #[must_use]
    pub fn on(mut self, frame: impl Into<Option<NodeId>>) -> Self {
        self.frame = frame.into();
        self
    }

    /// Relative to the frame's socket of this name.
    #[must_use]
    pub fn socket(mut self, name: &str) -> Self {
        self.socket = Some(name.into());
        self
    }

    /// After this many jumps.
    #[must_use]
    pub fn jumps(mut self, jumps: u32) -> Self {
        self.jumps = jumps;
        self
    }

    pub(crate) fn copy(&mut self, copying: &mut Copying<'_>) {
        match (self.frame, &mut self.socket) {
            (None, _) => copying.moved.place(&mut self.position, &mut self.rotation),
            (Some(model), Some(name)) => copying.rename(model, name),
            (Some(_), None) => {}
        }
        copying.any_node(&mut self.frame);
    }

    pub(crate) fn validate(&self) -> Result {
        finite("a sample's time", self.time)?;
        finite_vector("a sample's position", self.position)?;
        unit(self.rotation).map(drop)
    }
}
