//! One model in a scene: its bone nodes, and writing what it plays into them.

use std::ops::Range;
use std::sync::Arc;

use super::markers::Marker;
use super::playback::Playback;
use crate::model::{GROUP, Group, Local, offset_by};
use crate::runner::Space;
use crate::store::Bits;
use crate::{Kernel, Model, NodeId};

/// Every field is shared, so that a snapshot copies only pointers.
#[derive(Debug, Clone)]
pub(crate) struct Instance {
    pub(crate) model: Model,
    /// The bones' nodes. The caller may have despawned any of them.
    pub(crate) bones: Arc<[NodeId]>,
    pub(crate) playback: Arc<Playback>,
    /// The markers, by clip and time.
    pub(super) markers: Arc<[Marker]>,
    /// Whether root motion leaves the entity to the host.
    pub(super) is_external: bool,
    /// For each group, a bit for each bone that the playback writes. The others are left to the caller.
    driven: Arc<[u32]>,
}

impl Instance {
    /// Puts new nodes, one for each bone, at rest.
    pub(crate) fn new(model: Model, bones: Arc<[NodeId]>, space: &mut Space<'_>) -> Self {
        let instance = Self {
            driven: vec![0; bones.len().div_ceil(GROUP)].into(),
            playback: Arc::default(),
            markers: Arc::default(),
            is_external: false,
            model,
            bones,
        };
        for (index, bone) in instance.model.bones().iter().enumerate() {
            write(space, instance.bones[index], &bone.rest_local());
        }
        instance
    }

    /// Poses the bones after the playback has changed.
    pub(crate) fn repose(&mut self, space: &mut Space<'_>, now: f64) {
        self.note_driven(space);
        self.resample(space, now);
    }

    /// Poses the bones after only times or weights have changed.
    pub(crate) fn resample(&mut self, space: &mut Space<'_>, now: f64) {
        let (kernel, mut group) = (space.kernel(), Group::default());
        self.sample(&mut group, kernel, now, |bones, group, resting| {
            for bit in Bits::slots(0, (group.moved | resting).into()) {
                let (node, local) = self.local_in(group, bones.start, bit);
                write(space, node, &local);
            }
        });
    }

    /// Bones that the playback has let go return to rest.
    fn note_driven(&mut self, space: &mut Space<'_>) {
        for (index, bone) in self.model.bones().iter().enumerate() {
            let is_driven = self.playback.drives(&self.model, index);
            if set_driven(&mut self.driven, index, is_driven) != is_driven {
                write(space, self.bones[index], &bone.rest_local());
            }
        }
    }

    /// Poses some bones after their offsets have changed, and leaves the others as they are.
    pub(crate) fn repose_bones(
        &mut self,
        space: &mut Space<'_>,
        bones: impl Iterator<Item = usize>,
        now: f64,
    ) {
        let (model, playback) = (&self.model, &self.playback);
        playback.with_blend(model, now, |blend| {
            for bone in bones {
                let is_driven = playback.drives(model, bone);
                if set_driven(&mut self.driven, bone, is_driven) || is_driven {
                    let local = blend.local(bone, playback.offset(bone));
                    write(space, self.bones[bone], &local);
                }
            }
        });
    }

    /// Drops what the playback has finished with. The bones are still to be posed.
    #[inline]
    pub(crate) fn advance(&mut self, space: &mut Space<'_>, now: f64) {
        if self.playback.is_starting() {
            Arc::make_mut(&mut self.playback).mark_started();
        }
        if self.playback.has_faded_clips(now) {
            Arc::make_mut(&mut self.playback).drop_faded_clips(now);
            self.note_driven(space);
        }
    }

    /// Gives `put` each group of bones with their poses, and a bit for each that is driven and at rest.
    #[inline(always)]
    pub(super) fn sample(
        &self,
        group: &mut Group,
        kernel: Kernel,
        now: f64,
        mut put: impl FnMut(Range<usize>, &Group, u32),
    ) {
        let (model, mut offsets) = (&self.model, &self.playback.offsets[..]);
        self.playback.with_blend(model, now, |blend| {
            let groups = self.driven.iter().enumerate();
            for (index, &driven) in groups.filter(|&(_, &bits)| bits != 0) {
                let bones = index * GROUP..self.bones.len().min((index + 1) * GROUP);
                blend.fill(group, bones.start, kernel);
                while let [(bone, offset), later @ ..] = offsets
                    && *bone < bones.end
                {
                    group.set(*bone, offset_by(group.poses[bone % GROUP], offset), true);
                    offsets = later;
                }
                put(bones, group, driven & !group.moved);
            }
        });
    }

    /// A bone of a group that starts at `first`, and what it is to hold.
    #[inline]
    pub(super) fn local_in(&self, group: &Group, first: usize, bit: u32) -> (NodeId, Local) {
        let (bone, pose) = (first + bit as usize, group.poses[bit as usize]);
        let pose = (group.moved >> bit & 1 != 0).then_some(pose);
        let local = Local::of(&self.model.bones()[bone], pose, None);
        (self.bones[bone], local)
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
        self.driven = vec![0; found.div_ceil(GROUP)].into();
        for bone in 0..found {
            set_driven(&mut self.driven, bone, self.playback.drives(&model, bone));
        }
        self.model = model;
        Ok(())
    }
}

/// Returns whether the bone was driven. Shared bits are copied only to change them.
fn set_driven(driven: &mut Arc<[u32]>, bone: usize, is_driven: bool) -> bool {
    let was = driven[bone / GROUP] >> (bone % GROUP) & 1 != 0;
    if was != is_driven {
        Arc::make_mut(driven)[bone / GROUP] ^= 1 << (bone % GROUP);
    }
    was
}

#[inline(always)]
pub(super) fn write(space: &mut Space<'_>, bone: NodeId, local: &Local) {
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
        "model" => model: String,
        "bones" => bones: Vec<NodeId>,
        "playback" => playback: crate::drivers::clips::playback::stored::StoredPlayback,
        "markers" => markers: Vec<Marker>,
        "is_external" => is_external: bool,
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
