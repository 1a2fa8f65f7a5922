//! One model in a scene: its bone nodes, and writing what it plays into them.

use std::sync::Arc;

use super::playback::Playback;
use crate::driver::Space;
use crate::model::{Blend, Local};
use crate::{Model, NodeId};

/// Every field is shared, so that a snapshot copies only pointers.
#[derive(Debug, Clone)]
pub(crate) struct Instance {
    pub(crate) model: Model,
    /// The caller may have despawned any of them.
    pub(crate) bones: Arc<[NodeId]>,
    pub(crate) playback: Arc<Playback>,
    /// The bones that the playback writes. The others are left to the caller.
    driven: Arc<[bool]>,
}

impl Instance {
    /// Puts new nodes, one for each bone, at rest.
    pub(crate) fn new(model: Model, bones: Arc<[NodeId]>, space: &mut Space<'_>) -> Self {
        let instance = Self {
            driven: vec![false; bones.len()].into(),
            playback: Arc::default(),
            model,
            bones,
        };
        for (index, bone) in instance.model.bones().iter().enumerate() {
            instance.write(space, index, &bone.rest_local());
        }
        instance
    }

    /// Poses the bones after the playback has changed. Those that it has let go return to rest.
    pub(crate) fn repose(&mut self, space: &mut Space<'_>, now: f64) {
        for (index, bone) in self.model.bones().iter().enumerate() {
            let driven = self.playback.drives(&self.model, index);
            if driven != self.driven[index] {
                Arc::make_mut(&mut self.driven)[index] = driven;
                self.write(space, index, &bone.rest_local());
            }
        }
        self.pose(space, now);
    }

    /// Poses one bone after its offset has changed, and leaves the others as they are.
    pub(crate) fn repose_bone(&mut self, space: &mut Space<'_>, bone: usize, now: f64) {
        let Self {
            model, playback, ..
        } = &*self;
        let driven = playback.drives(model, bone);
        if driven || self.driven[bone] {
            let local = playback.with_samples(model, now, |samples| {
                Blend::new(model, samples).local(bone, playback.offset(bone))
            });
            self.write(space, bone, &local);
        }
        if driven != self.driven[bone] {
            Arc::make_mut(&mut self.driven)[bone] = driven;
        }
    }

    /// Poses the bones for a new time.
    #[inline]
    pub(crate) fn advance(&mut self, space: &mut Space<'_>, now: f64) {
        if self.playback.has_faded_voices(now) {
            Arc::make_mut(&mut self.playback).drop_faded_voices(now);
            self.repose(space, now);
        } else {
            self.pose(space, now);
        }
    }

    fn pose(&self, space: &mut Space<'_>, now: f64) {
        let Self {
            model, playback, ..
        } = self;
        if let Some((clip, time)) = playback.alone(model, now) {
            return model.sample_alone(clip, time, |bone, pose| {
                self.write(space, bone, &Local::Pose(pose))
            });
        }
        playback.with_samples(model, now, |samples| {
            model.blend_all(samples, |bone, pose| {
                if self.driven[bone] {
                    let local = Local::of(&model.bones()[bone], pose, playback.offset(bone));
                    self.write(space, bone, &local);
                }
            })
        });
    }

    #[inline(always)]
    fn write(&self, space: &mut Space<'_>, bone: usize, local: &Local) {
        let Some(slot) = space.slot(self.bones[bone]) else {
            return;
        };
        match local {
            Local::Pose(pose) => space.repose(slot, pose),
            Local::Matrix(matrix) => space.repose_matrix(slot, matrix),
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
impl crate::saved::Form<Instance> for crate::saved::v1::Instance {
    fn of(live: &Instance) -> Self {
        use crate::saved::Form;
        Self {
            source: live.model.source().to_owned(),
            bones: live.bones.to_vec(),
            playback: Form::of(&live.playback),
        }
    }

    fn live(self) -> Instance {
        let empty = Model::new(Vec::new(), Vec::new()).expect("an empty model has no fault");
        Instance {
            model: empty.with_source(self.source),
            bones: self.bones.into(),
            playback: self.playback.live(),
            driven: Arc::default(),
        }
    }
}
