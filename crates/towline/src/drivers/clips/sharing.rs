//! What a model plays, as a value that can be sent.

use super::playback;
use crate::{Error, NodeId, Scene};

/// What a model plays at one moment: its layers with their times, speeds, weights and fades, its bone
/// offsets, its blending and whether it is paused. See [`Scene::playback`].
#[derive(Debug, Clone, PartialEq)]
pub struct Playback {
    /// The moment, on the playback's own clock.
    clock: f64,
    playing: playback::Playback,
}

/// # Sending what a model plays
impl Scene {
    /// What the node's model plays now. `None` without a model.
    pub fn playback(&self, node: NodeId) -> Option<Playback> {
        let mut playing = (*self.instance(node)?.playback).clone();
        let clock = playing.clock(self.time());
        playing.root = None;
        Some(Playback { clock, playing })
    }

    /// Makes the node play what another instance of its model did `elapsed` seconds ago, so that their
    /// sockets are equal. For a [`Remote`](crate::Remote) node that is up to its
    /// [`played_time`](crate::Remote::played_time), and may be negative.
    ///
    /// The node keeps its own markers and root motion. No event is raised for the time that is skipped.
    ///
    /// # Errors
    ///
    /// It has a clip or a bone that the node's model lacks, or a number that is not finite.
    pub fn set_playback(
        &mut self,
        node: NodeId,
        playback: &Playback,
        elapsed: f64,
    ) -> Result<(), Error> {
        let Playback { clock, playing } = playback;
        crate::error::finite("elapsed", elapsed)?;
        let instance = self.instance(node);
        let instance = instance.ok_or(
            self.require(node)
                .map_or_else(|dead| dead, |_| Error::NoModel(node)),
        )?;
        let mut new = playing.resumed(*clock, elapsed, self.time());
        new.root = instance.playback.root;
        new.check_count()?;
        new.check(&instance.model)
            .map_err(|cause| Error::BadPlayback { node, cause })?;
        self.edit_playback(node, |old, _, _| {
            *old = new;
            Ok(())
        })
    }
}

crate::saved::stored! {
    struct StoredPlayback for Playback {
        "clock" => clock: f64,
        "playing" => playing: crate::drivers::clips::playback::stored::StoredPlayback,
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Playback {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        <stored::StoredPlayback as crate::saved::Form<Self>>::of(self).serialize(serializer)
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Playback {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        stored::StoredPlayback::deserialize(deserializer).map(crate::saved::Form::live)
    }
}
