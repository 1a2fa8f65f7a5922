//! What a server sends of an entity.

use std::sync::Arc;

use towline::glam::{DQuat, DVec3};
use towline::{NodeId, Scene};

use crate::Roster;

/// Where a server had an entity at one moment: a [`towline::Sample`] whose frame is an entity.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Sample<E> {
    /// The moment, on the server's clock.
    pub time: f64,
    /// The position in the frame, or else in the scene.
    pub position: DVec3,
    /// The rotation against the frame's.
    pub rotation: DQuat,
    /// The entity that it is relative to. A client [maps](Self::map) it to its own.
    pub frame: Option<E>,
    /// The socket below `frame` that it is relative to instead.
    pub socket: Option<Arc<str>>,
    /// How often the entity has jumped on the server. Between two samples that differ in it there is a cut.
    pub jumps: u32,
}

impl<E> Sample<E> {
    /// At a point of the scene, and not turned.
    pub fn new(time: f64, position: impl Into<DVec3>) -> Self {
        Self::of(towline::Sample::new(time, position), None)
    }

    /// The same sample on another entity, or on your own id for one.
    pub fn map<T>(self, map: impl FnOnce(E) -> T) -> Sample<T> {
        Sample::of(self.unframed(), self.frame.map(map))
    }

    fn of(sample: towline::Sample, frame: Option<E>) -> Self {
        Self {
            time: sample.time,
            position: sample.position,
            rotation: sample.rotation,
            frame,
            socket: sample.socket,
            jumps: sample.jumps,
        }
    }

    /// The core's sample, without the frame.
    pub(crate) fn unframed(&self) -> towline::Sample {
        let mut sample = towline::Sample::new(self.time, self.position);
        sample.socket.clone_from(&self.socket);
        sample.rotation(self.rotation).jumps(self.jumps)
    }
}

impl<E: Copy, X: Clone> Roster<E, X> {
    /// Counts the jumps of a step that has taken time.
    pub fn count_jumps(&mut self, scene: &Scene) {
        for node in scene.jumped_nodes() {
            if let Some(record) = self.get_mut(node) {
                record.jumps = record.jumps.wrapping_add(1);
            }
        }
    }

    /// Where a node is now, on a frame that a client can find too.
    pub fn sample(&self, scene: &Scene, node: NodeId) -> Option<Sample<E>> {
        let mut sample = scene.sample(node)?.jumps(self.get(node)?.jumps);
        let frame = sample.frame.and_then(|frame| self.entity(scene, frame));
        if frame.is_none() {
            (sample.position, sample.socket) = (scene.world_position(node)?, None);
            sample.rotation = scene.world_rotation(node)?;
        }
        Some(Sample::of(sample, frame))
    }
}
