//! One model in a scene: its bone nodes, and writing what it plays into them.

use std::sync::Arc;

use super::playback::Playback;
use super::{Local, Model};
use crate::NodeId;
use crate::hierarchy::Hierarchy;
use crate::math::Mirror;

/// Every field is shared, so that a snapshot copies only pointers.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Instance {
    #[cfg_attr(feature = "serde", serde(rename = "source", with = "by_source"))]
    pub(crate) model: Model,
    /// The caller may have despawned any of them.
    pub(crate) bones: Arc<[NodeId]>,
    pub(crate) playback: Arc<Playback>,
    /// The bones that the playback writes. The others are left to the caller.
    #[cfg_attr(feature = "serde", serde(skip))]
    driven: Arc<[bool]>,
}

impl Instance {
    /// Puts new nodes, one for each bone, at rest.
    pub(crate) fn new(model: Model, bones: Arc<[NodeId]>, hierarchy: &mut Hierarchy) -> Self {
        let instance = Self {
            driven: vec![false; bones.len()].into(),
            playback: Arc::default(),
            model,
            bones,
        };
        for (index, bone) in instance.model.bones().iter().enumerate() {
            instance.write(hierarchy, index, &bone.rest_local());
        }
        instance
    }

    /// Poses the bones after the playback has changed. Those that it has let go return to rest.
    pub(crate) fn repose(&mut self, hierarchy: &mut Hierarchy, now: f64) {
        for (index, bone) in self.model.bones().iter().enumerate() {
            let driven = self.playback.drives(&self.model, index);
            if driven != self.driven[index] {
                Arc::make_mut(&mut self.driven)[index] = driven;
                self.write(hierarchy, index, &bone.rest_local());
            }
        }
        self.pose(hierarchy, now);
    }

    /// Poses the bones for a new time.
    #[inline]
    pub(crate) fn advance(&mut self, hierarchy: &mut Hierarchy, now: f64) {
        if self.playback.has_faded_voices(now) {
            Arc::make_mut(&mut self.playback).drop_faded_voices(now);
            self.repose(hierarchy, now);
        } else {
            self.pose(hierarchy, now);
        }
    }

    fn pose(&self, hierarchy: &mut Hierarchy, now: f64) {
        let Self {
            model, playback, ..
        } = self;
        if let Some((clip, time)) = playback.alone(model, now) {
            return model.sample_alone(clip, time, |bone, pose| {
                self.write(hierarchy, bone, &Local::Pose(pose))
            });
        }
        playback.with_samples(model, now, |samples| {
            model.blend_all(samples, |bone, pose| {
                if self.driven[bone] {
                    let local = Local::of(&model.bones()[bone], pose, playback.offset(bone));
                    self.write(hierarchy, bone, &local);
                }
            })
        });
    }

    #[inline(always)]
    fn write(&self, hierarchy: &mut Hierarchy, bone: usize, local: &Local) {
        let Some(slot) = hierarchy.slot(self.bones[bone]) else {
            return;
        };
        match local {
            Local::Pose(pose) => hierarchy.set_plain_local(slot, pose),
            Local::Matrix(matrix) => hierarchy.set_local_matrix(slot, matrix, Mirror::NONE),
        }
    }

    /// Gives an instance from a file its model, if the two fit.
    #[cfg(feature = "serde")]
    pub(crate) fn bind(&mut self, model: Model) -> Result<(), String> {
        let (saved, found) = (self.bones.len(), model.bones().len());
        if saved != found {
            return Err(format!(
                "it has {found} nodes, but had {saved} when it was saved"
            ));
        }
        self.playback.check(&model)?;
        self.driven = (0..found)
            .map(|bone| self.playback.drives(&model, bone))
            .collect();
        self.model = model;
        Ok(())
    }
}

/// A file holds only a model's source. Until `bind`, an empty model carries it.
#[cfg(feature = "serde")]
mod by_source {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    use super::Model;

    pub(super) fn serialize<S: Serializer>(
        model: &Model,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(model.source())
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Model, D::Error> {
        let empty = Model::new(Vec::new(), Vec::new()).map_err(D::Error::custom)?;
        Ok(empty.with_source(String::deserialize(deserializer)?))
    }
}
