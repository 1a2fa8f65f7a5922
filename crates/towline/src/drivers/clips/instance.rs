//! One model in a scene: its bone nodes, and writing what it plays into them.

use std::sync::Arc;

use super::markers::Marker;
use super::playback::Playback;
use crate::math::lanes::fetch_all;
use crate::model::{Blend, GROUP, Group, Local, offset_by};
use crate::runner::Space;
use crate::store::{Bits, Slot};
use crate::{Kernel, Model, NodeId};

/// What a bone has in place of a node until something names it.
pub(crate) const UNEXPANDED: NodeId = NodeId::DANGLING;
/// What a copy has for a bone whose node was dead, or not copied.
pub(super) const LOST: NodeId = NodeId::new(u32::MAX, 2);

/// Every field is shared, so that a snapshot copies only pointers.
#[derive(Debug, Clone)]
pub(crate) struct Instance {
    pub(crate) model: Model,
    /// The bones' nodes, with [`UNEXPANDED`] for those that have none yet. The caller may have despawned any of them.
    pub(crate) bones: Arc<[NodeId]>,
    /// For a model that is not expanded: how many bones it has, and which of them have got nodes.
    pub(super) sparse: Option<(usize, Arc<[usize]>)>,
    /// The lowest slot of a bone's node, and how many nodes there are.
    pub(super) extent: (Slot, u32),
    pub(crate) playback: Arc<Playback>,
    /// The markers, by clip and time.
    pub(super) markers: Arc<[Marker]>,
    /// Whether root motion leaves the entity to the host.
    pub(super) is_external: bool,
    /// For each group, a bit for each bone whose node the playback writes. The others are left to the caller.
    driven: Arc<[u32]>,
}

impl Instance {
    /// Puts the bones' new nodes at rest.
    pub(crate) fn new(model: Model, bones: Arc<[NodeId]>, space: &mut Space<'_>) -> Self {
        let mut instance = Self {
            driven: vec![0; bones.len().div_ceil(GROUP)].into(),
            playback: Arc::default(),
            markers: Arc::default(),
            is_external: false,
            sparse: None,
            extent: (0, 0),
            model,
            bones,
        };
        instance.count_nodes();
        for (index, bone) in instance.model.bones().iter().enumerate() {
            write(space, instance.bones[index], &bone.rest_local());
        }
        instance
    }

    /// Takes note of a change to `bones`.
    pub(super) fn count_nodes(&mut self) {
        let with_nodes = (0..self.bones.len()).filter(|&bone| self.bones[bone] != UNEXPANDED);
        let first = self.bones.iter().min().unwrap_or(&UNEXPANDED).index();
        self.extent = (first, with_nodes.clone().count() as u32);
        self.sparse = (!self.model.is_expanded()).then(|| (self.bones.len(), with_nodes.collect()));
    }

    /// The bones that have nodes.
    #[inline]
    pub(super) fn with_nodes(&self) -> impl Iterator<Item = usize> + use<'_> {
        let (all, some) = match &self.sparse {
            Some(_) if self.extent.1 == 0 => (0, &[][..]),
            Some((_, some)) => (0, &some[..]),
            None => (self.bones.len(), &[][..]),
        };
        (0..all).chain(some.iter().copied())
    }

    /// Gives bones their new nodes, and poses those.
    pub(super) fn take_nodes(
        &mut self,
        nodes: &[(usize, NodeId)],
        space: &mut Space<'_>,
        now: f64,
    ) {
        for &(bone, node) in nodes {
            Arc::make_mut(&mut self.bones)[bone] = node;
            write(space, node, &self.model.bones()[bone].rest_local());
        }
        self.count_nodes();
        self.repose_bones(space, &mut nodes.iter().map(|&(bone, _)| bone), now);
    }

    /// Poses the bones after the playback has changed.
    pub(crate) fn repose(&mut self, space: &mut Space<'_>, now: f64) {
        self.note_driven(space);
        self.resample(space, now);
    }

    /// Poses the bones after only times or weights have changed.
    pub(crate) fn resample(&mut self, space: &mut Space<'_>, now: f64) {
        if self.extent.1 == 0 {
            return;
        }
        let (kernel, mut group) = (space.kernel(), Group::default());
        self.sample_nodes(&mut group, kernel, now, |first, group, driven| {
            for bit in Bits::slots(0, driven.into()) {
                let (node, local) = self.local_in(group, first, bit);
                write(space, node, &local);
            }
        });
    }

    /// Bones that the playback has let go return to rest.
    fn note_driven(&mut self, space: &mut Space<'_>) {
        let mut driven = self.driven.clone();
        for bone in self.with_nodes() {
            let is_driven = self.playback.drives(&self.model, bone);
            if set_driven(&mut driven, bone, is_driven) != is_driven {
                write(
                    space,
                    self.bones[bone],
                    &self.model.bones()[bone].rest_local(),
                );
            }
        }
        self.driven = driven;
    }

    /// Poses some bones after their offsets have changed, and leaves the others as they are.
    pub(crate) fn repose_bones(
        &mut self,
        space: &mut Space<'_>,
        bones: &mut dyn Iterator<Item = usize>,
        now: f64,
    ) {
        let (model, playback) = (&self.model, &self.playback);
        playback.with_blend(model, now, |blend| {
            for bone in bones.filter(|&bone| self.bones[bone] != UNEXPANDED) {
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

    /// Gives `put` each group's first bone, its poses one by one, and a bit for each node that is to be written.
    #[inline(always)]
    pub(super) fn sample_nodes(
        &self,
        group: &mut Group,
        kernel: Kernel,
        now: f64,
        mut put: impl FnMut(usize, &Group, u32),
    ) {
        self.playback.with_blend(&self.model, now, |blend| {
            for (index, &driven) in self
                .driven
                .iter()
                .enumerate()
                .filter(|&(_, &bits)| bits != 0)
            {
                self.fill(blend, group, index * GROUP, driven, kernel);
                group.unpack(kernel);
                put(index * GROUP, group, driven);
            }
        });
    }

    /// For a loop over instances, which are `coming` in so many turns. What plays is two pointers away.
    #[inline(always)]
    pub(super) fn fetch<'a>(coming: impl Fn(usize) -> Option<&'a Self>) {
        if let Some(later) = coming(2) {
            fetch_all(Arc::as_ptr(&later.playback));
        }
        if let Some(next) = coming(1) {
            fetch_all(next.playback.states.as_ptr());
        }
    }

    /// `Blend::fill`, and then the offsets.
    #[inline]
    pub(super) fn fill(
        &self,
        blend: &mut Blend<'_>,
        group: &mut Group,
        first: usize,
        wanted: u32,
        kernel: Kernel,
    ) {
        blend.fill(group, first, wanted, kernel);
        let offsets = &self.playback.offsets;
        let own = offsets[offsets.partition_point(|&(bone, _)| bone < first)..].iter();
        for (bone, offset) in own.take_while(|&&(bone, _)| bone < first + GROUP) {
            if wanted >> (bone - first) & 1 != 0 {
                group.set(*bone, offset_by(group.get(*bone), offset), true);
            }
        }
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
        let saved = self
            .sparse
            .as_ref()
            .map_or(self.bones.len(), |sparse| sparse.0);
        let found = model.bones().len();
        if saved != found {
            return Err(format!(
                "it has {found} nodes, but had {saved} when it was saved"
            ));
        }
        self.playback.check(&model)?;
        self.markers = super::markers::sorted(&model, self.markers.to_vec())
            .map_err(|error| error.to_string())?;
        if let Some((_, some)) = &self.sparse {
            self.bones = spread(&model, some, &self.bones)?;
        }
        self.model = model.expanded(self.sparse.is_none());
        self.count_nodes();
        let mut driven = vec![0; found.div_ceil(GROUP)].into();
        for bone in self.with_nodes() {
            set_driven(&mut driven, bone, self.playback.drives(&self.model, bone));
        }
        self.driven = driven;
        Ok(())
    }
}

/// One handle for each bone, from the nodes of `some` of them.
#[cfg(feature = "serde")]
fn spread(model: &Model, some: &[usize], nodes: &[NodeId]) -> Result<Arc<[NodeId]>, String> {
    let mut all = vec![UNEXPANDED; model.bones().len()];
    let mut nodes = nodes.iter().filter(|&&node| node != UNEXPANDED);
    for &bone in some {
        *all.get_mut(bone)
            .ok_or("a node is for a bone that it lacks")? =
            *nodes.next().ok_or("a bone lacks its node")?;
    }
    let is_orphan = |&bone: &usize| {
        model.bones()[bone]
            .parent()
            .is_some_and(|parent| all[parent] == UNEXPANDED)
    };
    match some.iter().any(is_orphan) {
        true => Err("a bone has a node, and its parent has none".to_owned()),
        false => Ok(all.into()),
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
        "bones" => bones: StoredNodes,
        "playback" => playback: crate::drivers::clips::playback::stored::StoredPlayback,
        "markers" => markers: Vec<Marker>,
        "is_external" => is_external: bool,
        #[serde(default, deserialize_with = "since_v3")]
        "unexpanded" => sparse: Option<(usize, Vec<usize>)>,
        .. driven, extent
    }
}

/// A file holds only the nodes that there are. Until `bind`, so does an instance.
#[cfg(feature = "serde")]
#[derive(serde::Serialize, serde::Deserialize)]
#[serde(transparent)]
pub(crate) struct StoredNodes(pub(super) Vec<NodeId>);

#[cfg(feature = "serde")]
impl crate::saved::Form<Arc<[NodeId]>> for StoredNodes {
    fn of(live: &Arc<[NodeId]>) -> Self {
        Self(
            live.iter()
                .copied()
                .filter(|&node| node != UNEXPANDED)
                .collect(),
        )
    }

    fn live(self) -> Arc<[NodeId]> {
        self.0.into()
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
