//! One model in a scene: its bone nodes, and writing what it plays into them.

use std::sync::Arc;

use super::markers::Marker;
use super::playback::Playback;
use crate::driver::Space;
use crate::model::Local;
use crate::{Model, NodeId};

/// Every field is shared, so that a snapshot copies only pointers.
#[derive(Debug, Clone)]
pub(crate) struct Instance {
    pub(crate) model: Model,
    /// The caller may have despawned any of them.
    pub(crate) bones: Arc<[NodeId]>,
    pub(crate) playback: Arc<Playback>,
    /// By clip and time.
    pub(super) markers: Arc<[Marker]>,
    /// Whether root motion leaves the entity to the host.
    pub(super) is_external: bool,
    /// The bones that the playback writes. The others are left to the caller.
    driven: Arc<[bool]>,
}

impl Instance {
    /// Puts new nodes, one for each bone, at rest.
    pub(crate) fn new(model: Model, bones: Arc<[NodeId]>, space: &mut Space<'_>) -> Self {
        let instance = Self {
            driven: vec![false; bones.len()].into(),
            playback: Arc::default(),
            markers: Arc::default(),
            is_external: false,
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

    /// Poses some bones after their offsets have changed, and leaves the others as they are.
    pub(crate) fn repose_bones(
        &mut self,
        space: &mut Space<'_>,
        bones: impl Iterator<Item = usize>,
        now: f64,
    ) {
        let Self {
            model,
            playback,
            driven,
            bones: nodes,
            ..
        } = self;
        playback.with_blend(model, now, |blend| {
            for bone in bones {
                let is_driven = playback.drives(model, bone);
                if is_driven || driven[bone] {
                    write(
                        space,
                        nodes[bone],
                        &blend.local(bone, playback.offset(bone)),
                    );
                }
                if is_driven != driven[bone] {
                    Arc::make_mut(driven)[bone] = is_driven;
                }
            }
        });
    }

    /// Poses the bones for a new time.
    #[inline]
    pub(crate) fn advance(&mut self, space: &mut Space<'_>, now: f64) {
        if self.playback.is_opening() {
            Arc::make_mut(&mut self.playback).end_openings();
        }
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
            let root = playback.root.map(|root| root.bone);
            model.sample_alone(clip, time, |bone, pose| {
                if Some(bone) != root {
                    self.write(space, bone, &Local::Pose(pose));
                }
            });
            if let Some(root) = root {
                self.write(
                    space,
                    root,
                    &playback.with_blend(model, now, |blend| blend.local(root, None)),
                );
            }
            return;
        }
        playback.with_blend(model, now, |blend| {
            blend.all(|bone, pose| {
                if self.driven[bone] {
                    let local = Local::of(&model.bones()[bone], pose, playback.offset(bone));
                    self.write(space, bone, &local);
                }
            })
        });
    }

    #[inline(always)]
    fn write(&self, space: &mut Space<'_>, bone: usize, local: &Local) {
        write(space, self.bones[bone], local);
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
        self.markers = super::markers::sorted(&model, self.markers.to_vec())
            .map_err(|error| error.to_string())?;
        self.driven = (0..found)
            .map(|bone| self.playback.drives(&model, bone))
            .collect();
        self.model = model;
        Ok(())
    }
}

#[inline(always)]
fn write(space: &mut Space<'_>, bone: NodeId, local: &Local) {
    let Some(slot) = space.slot(bone) else {
        return;
    };
    match local {
        Local::Pose(pose) => space.repose(slot, pose),
        Local::Matrix(matrix) => space.repose_matrix(slot, matrix),
    }
}

crate::saved::stored! {
    struct StoredInstance for Instance {
        model: String,
        bones: Vec<NodeId>,
        playback: crate::drivers::clips::playback::stored::StoredPlayback,
        markers: Vec<Marker>,
        is_external: bool,
        .. driven
    }
}

/// A file holds only a model's source. Until `bind`, an empty model carries it.
#[cfg(feature = "serde")]
impl crate::saved::Form<Model> for String {
    fn of(live: &Model) -> Self {
        live.source().to_owned()
    }

    fn live(self) -> Model {
        let empty = Model::new(Vec::new(), Vec::new()).expect("an empty model has no fault");
        empty.with_source(self)
    }
}
