//! A skeleton, laid out for posing all of it at once.

use std::array::from_fn;

use super::quads::QuadPose;
use super::{Bone, Local, Skeleton};
use crate::Pose;
use crate::store::Sort;

pub(super) struct Layout {
    /// The rest poses, four bones side by side.
    pub(super) quads: Vec<QuadPose>,
    /// Each bone and its parent, level by level, so that neighbours seldom wait for each other.
    /// A root's parent is the number of bones.
    pub(super) links: Vec<[u32; 2]>,
    /// The bones that rest as a matrix which their pose does not give.
    pub(super) exact: Vec<usize>,
}

impl Layout {
    pub(super) fn of(skeleton: &Skeleton) -> Self {
        let bones = skeleton.bones();
        let quads = bones.chunks(4).map(|bones| {
            let number = |lane: usize, at: usize| {
                bones.get(lane).map_or(Pose::IDENTITY, Bone::rest).numbers()[at]
            };
            from_fn(|at| from_fn(|lane| number(lane, at)))
        });
        let mut levels =
            Vec::from_iter((0..bones.len()).map(|bone| (skeleton.depth(bone) as u32, bone as u32)));
        levels.order_unstable_by_key(|&item| item);
        let parent = |bone: u32| bones[bone as usize].parent().unwrap_or(bones.len()) as u32;
        let is_exact = |&bone: &usize| matches!(bones[bone].rest_local(), Local::Matrix(_));
        Self {
            quads: quads.collect(),
            links: levels
                .iter()
                .map(|&(_, bone)| [bone, parent(bone)])
                .collect(),
            exact: (0..bones.len()).filter(is_exact).collect(),
        }
    }
}
