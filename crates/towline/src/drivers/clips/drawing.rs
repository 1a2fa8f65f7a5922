//! The matrices and poses of all of a model's bones, whether or not they have nodes.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use glam::DVec3;

use super::playback::Playback;
use super::{Clips, Instance, UNEXPANDED};
use crate::error::finite_vector;
use crate::hierarchy::at_once;
use crate::math::Matrix;
use crate::model::{GROUP, Group, Poser, Skin};
use crate::{Error, Kernel, NodeId, Pose, Scene};

/// How many instances a thread takes at a time.
const SHARE: usize = 32;
/// What a model without a pose gets. It draws nothing, and keeps bounds finite.
const NOTHING: [f32; 16] = {
    let mut matrix = [0.0; 16];
    matrix[15] = 1.0;
    matrix
};

#[derive(Debug, Default)]
pub(super) struct Buffers {
    /// Each thread takes one while it works.
    spare: Mutex<Vec<Box<Room>>>,
}

#[derive(Debug, Default)]
struct Room {
    group: Group,
    poser: Poser,
}

/// What is to be exported.
#[derive(Clone, Copy)]
pub(crate) struct SkinJob<'a> {
    pub(crate) nodes: &'a [NodeId],
    /// Whether it is the joints of the skins, or else all bones.
    pub(crate) is_skinned: bool,
    pub(crate) origin: DVec3,
    /// The seconds by which the clips are wound back.
    pub(crate) ago: f64,
}

/// What a model played when [`Scene::sample_bones`] last gave its poses.
#[doc(hidden)]
#[derive(Debug, Clone, Default)]
pub struct BoneStamp {
    playback: Weak<Playback>,
    /// The time of the poses, if time made any difference.
    time: Option<f64>,
}

/// # Skins
impl Scene {
    /// The nodes that have a model, in ascending order.
    pub fn models(&self) -> impl Iterator<Item = NodeId> {
        self.state_of::<Clips>()
            .models
            .sorted()
            .map(|(node, _)| node)
    }

    /// Fills `matrices` with the skinning matrices of the nodes' models, as column-major f32: for each node
    /// in turn, each joint of each of its [skins](crate::Model::skins). They take a vertex to the world, less `origin`.
    ///
    /// Rigs, springs and [corrections](Self::correct) are in them, and the bits are the same whether or
    /// not the model is [expanded](crate::Model::expanded). Many models are shared among [threads](Self::set_threads).
    /// A node without a model adds no matrix, and one without a pose gets matrices that draw nothing.
    ///
    /// # Errors
    ///
    /// [`Error::Model`] for skins that could not be read, or [`Error::Invalid`] for the origin. Nothing is written then.
    pub fn export_skins(
        &self,
        nodes: &[NodeId],
        origin: impl Into<DVec3>,
        matrices: &mut Vec<[f32; 16]>,
    ) -> Result<(), Error> {
        self.export_now(nodes, true, origin.into(), matrices)
    }

    /// [`export_skins`](Self::export_skins) for the world matrix of every bone, by its index, as rigid parts need.
    pub fn export_bones(
        &self,
        nodes: &[NodeId],
        origin: impl Into<DVec3>,
        matrices: &mut Vec<[f32; 16]>,
    ) -> Result<(), Error> {
        self.export_now(nodes, false, origin.into(), matrices)
    }

    fn export_now(
        &self,
        nodes: &[NodeId],
        is_skinned: bool,
        origin: DVec3,
        matrices: &mut Vec<[f32; 16]>,
    ) -> Result<(), Error> {
        let job = SkinJob {
            nodes,
            is_skinned,
            origin,
            ago: 0.0,
        };
        self.export_models(job, &|node| self.drawn_world(node), matrices)
    }

    /// `world` gives the matrix of a model's node, and of each bone that has one.
    pub(crate) fn export_models(
        &self,
        job: SkinJob<'_>,
        world: &(dyn Fn(NodeId) -> Option<Matrix> + Sync),
        matrices: &mut Vec<[f32; 16]>,
    ) -> Result<(), Error> {
        finite_vector("origin", job.origin)?;
        let clips = self.state_of::<Clips>();
        let instances =
            |nodes| <[_]>::iter(nodes).filter_map(|&node| Some((node, clips.models.of(node)?)));
        let mut total = 0;
        for (_, instance) in instances(job.nodes) {
            if job.is_skinned {
                instance.model.skins()?;
            }
            total += job.count(instance);
        }
        matrices.resize(total, NOTHING);

        let (threads, kernel) = self.threads_and_kernel(total);
        let (now, mut rest) = (self.time(), &mut matrices[..]);
        let shares = job
            .nodes
            .chunks(if threads > 1 { SHARE } else { usize::MAX })
            .map(|nodes| {
                let counts = instances(nodes).map(|(_, instance)| job.count(instance));
                let count = if threads > 1 { counts.sum() } else { total };
                (nodes, rest.split_off_mut(..count).unwrap_or_default())
            });
        let spare = || {
            clips
                .export
                .spare
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
        };
        at_once(threads, shares, |(nodes, mut rest)| {
            let mut room = spare().pop().unwrap_or_default();
            for (place, &node) in nodes.iter().enumerate() {
                Instance::fetch(|turns| clips.models.of(*nodes.get(place + turns)?));
                let Some(instance) = clips.models.of(node) else {
                    continue;
                };
                let own = rest
                    .split_off_mut(..job.count(instance))
                    .unwrap_or_default();
                match world(node) {
                    Some(root) if !own.is_empty() => {
                        room.poser.begin(&instance.model, &root);
                        instance.pose(&mut room, world, kernel, [now, job.ago]);
                        (room.poser).finish(
                            &instance.model,
                            job.skins(instance),
                            job.origin,
                            kernel,
                            own,
                        );
                    }
                    _ => own.fill(NOTHING),
                }
            }
            spare().push(room);
        });
        Ok(())
    }

    /// For a host that poses bones of its own: gives `put` the local pose of each bone that has no node, as it was
    /// `ago` seconds back within the last step. `None` is for a bone that nothing moves.
    ///
    /// It does nothing, and returns false, if the poses are those that it gave with this `stamp`.
    #[doc(hidden)]
    pub fn sample_bones(
        &self,
        node: NodeId,
        ago: f64,
        stamp: &mut BoneStamp,
        mut put: impl FnMut(usize, Option<&Pose>),
    ) -> bool {
        let Some(
            instance @ Instance {
                model,
                playback,
                bones,
                ..
            },
        ) = self.instance(node)
        else {
            return false;
        };
        let (now, kernel) = (self.time(), self.threads_and_kernel(0).1);
        let time = Some(now - ago).filter(|&time| playback.is_moving(model, time));
        let is_same = std::ptr::eq(stamp.playback.as_ptr(), Arc::as_ptr(playback));
        if model.is_expanded() || is_same && stamp.time == time {
            return false;
        }
        if !is_same {
            stamp.playback = Arc::downgrade(playback);
        }
        stamp.time = time;
        let mut group = Group::default();
        playback.with_earlier_blend(model, [now, ago], |blend| {
            for (first, nodes) in (0..).step_by(GROUP).zip(bones.chunks(GROUP)) {
                instance.fill(blend, &mut group, first, u32::MAX, kernel);
                group.unpack(kernel);
                for bit in (0..nodes.len()).filter(|&bit| nodes[bit] == UNEXPANDED) {
                    put(
                        first + bit,
                        (group.moved >> bit & 1 != 0).then(|| &group.poses[bit]),
                    );
                }
            }
        });
        true
    }
}

impl SkinJob<'_> {
    #[inline]
    fn skins(self, instance: &Instance) -> Option<&[Skin]> {
        self.is_skinned
            .then(|| instance.model.skins().unwrap_or_default())
    }

    #[inline]
    fn count(self, instance: &Instance) -> usize {
        if self.is_skinned {
            instance.model.joint_count()
        } else {
            instance.bones.len()
        }
    }
}

impl Instance {
    /// Gives the poser the world matrix of each bone that has a node, and the local pose of the others.
    fn pose(
        &self,
        Room { group, poser }: &mut Room,
        world: &dyn Fn(NodeId) -> Option<Matrix>,
        kernel: Kernel,
        times: [f64; 2],
    ) {
        let mut unknown = self.bones.len();
        for bone in self.with_nodes() {
            if let Some(world) = world(self.bones[bone]) {
                poser.give_world(bone, &world);
                unknown -= 1;
            }
        }
        if unknown > 0 {
            self.playback
                .with_earlier_blend(&self.model, times, |blend| {
                    for first in (0..self.bones.len()).step_by(GROUP) {
                        self.fill(blend, group, first, poser.unknown(first / GROUP), kernel);
                        poser.take_locals(&self.model, first, group, kernel);
                    }
                });
        }
    }
}
