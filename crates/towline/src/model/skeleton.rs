use std::sync::Arc;

use glam::DAffine3;

use super::{Local, ModelError, blend::without_negative_zeros};
use crate::store::Sort;
use crate::{
    Pose,
    math::{Matrix, unit},
};

/// Chains up to this deep are walked without allocating.
const INLINE_DEPTH: usize = 64;
/// How many members of a cycle an error names.
const MEMBERS_LISTED: usize = 12;

/// One node of a model: a joint, a socket or a part.
#[derive(Debug, Clone, PartialEq)]
pub struct Bone {
    name: Option<Arc<str>>,
    parent: Option<usize>,
    rest: Pose,
    /// The exact rest matrix, where `rest` does not give it.
    matrix: Option<Box<DAffine3>>,
    is_spare: bool,
}

impl Bone {
    /// A root bone with no name, at `rest` in the model's frame.
    pub fn new(rest: Pose) -> Self {
        Self {
            name: None,
            parent: None,
            rest,
            matrix: None,
            is_spare: false,
        }
    }

    /// A bone that keeps this exact matrix at rest, shear included.
    ///
    /// While a clip or an offset moves it, it starts from the nearest [`Pose`] instead.
    pub fn from_matrix(rest: DAffine3) -> Self {
        Self {
            matrix: Some(Box::new(rest)),
            ..Self::new(Pose::fit(rest).pose())
        }
    }

    /// Names the bone, which makes it a socket. An empty name is no name.
    #[must_use]
    pub fn with_name(mut self, name: impl AsRef<str>) -> Self {
        self.name = Some(name.as_ref())
            .filter(|name| !name.is_empty())
            .map(Arc::from);
        self
    }

    /// Puts the bone, and its rest pose, in the frame of the bone with this index.
    #[must_use]
    pub fn with_parent(mut self, parent: usize) -> Self {
        self.parent = Some(parent);
        self
    }

    /// Lets its name mean this bone only if no other has it, as for one outside an asset's default scene.
    #[must_use]
    pub fn spare(mut self, is_spare: bool) -> Self {
        self.is_spare = is_spare;
        self
    }

    /// The name, which need not be unique.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The parent's index, or `None` for a root.
    pub fn parent(&self) -> Option<usize> {
        self.parent
    }

    /// The pose in the parent's frame when no clip plays.
    pub fn rest(&self) -> Pose {
        self.rest
    }

    pub(super) fn is_spare(&self) -> bool {
        self.is_spare
    }

    pub(crate) fn shared_name(&self) -> Option<Arc<str>> {
        self.name.clone()
    }

    pub(crate) fn rest_local(&self) -> Local {
        match &self.matrix {
            Some(matrix) => Local::Matrix(Matrix::from_parts(&matrix.matrix3, self.rest.position)),
            None => Local::Pose(self.rest),
        }
    }

    fn prepare(&mut self, bones: usize) -> Result<(), String> {
        if let Some(parent) = self.parent.filter(|&parent| parent >= bones) {
            return Err(format!(
                "its parent is {parent}, but there are {bones} nodes"
            ));
        }
        let rest = &mut self.rest;
        let finite = self.matrix.as_ref().is_none_or(|matrix| matrix.is_finite())
            && rest.position.is_finite()
            && rest.rotation.is_finite()
            && rest.scale.is_finite();
        if !finite {
            return Err("its pose is not finite".to_owned());
        }
        rest.rotation = unit(rest.rotation).map_err(|_| "its rotation is all zero")?;
        *rest = without_negative_zeros(*rest);
        self.matrix
            .take_if(|matrix| **matrix == Matrix::from_pose(rest).to_affine());
        Ok(())
    }
}

/// Bones that are known to form a forest, with the orders that queries need.
pub(super) struct Skeleton {
    bones: Vec<Bone>,
    /// The number of ancestors of each bone.
    depths: Vec<usize>,
    parents_first: Vec<usize>,
    /// The named bones, by name, then spare ones last, then by depth and index.
    by_name: Vec<usize>,
}

impl Skeleton {
    pub(super) fn new(mut bones: Vec<Bone>) -> Result<Self, ModelError> {
        let count = bones.len();
        for (index, bone) in bones.iter_mut().enumerate() {
            bone.prepare(count)
                .map_err(|cause| bad_bone(index, bone, cause))?;
        }
        let (depths, parents_first) = order(&bones)?;
        let mut by_name: Vec<_> = (0..count).filter(|&i| bones[i].name.is_some()).collect();
        by_name.order_unstable_by_key(|&i| (bones[i].name(), bones[i].is_spare, depths[i], i));
        Ok(Self {
            bones,
            depths,
            parents_first,
            by_name,
        })
    }

    pub(super) fn bones(&self) -> &[Bone] {
        &self.bones
    }

    pub(super) fn parents_first(&self) -> &[usize] {
        &self.parents_first
    }

    pub(super) fn depth(&self, bone: usize) -> usize {
        self.depths[bone]
    }

    pub(super) fn find(&self, name: &str) -> Option<usize> {
        let name_of = |bone: usize| self.bones[bone].name();
        let first = self
            .by_name
            .partition_point(|&bone| name_of(bone) < Some(name));
        let bone = *self.by_name.get(first)?;
        (name_of(bone) == Some(name)).then_some(bone)
    }

    /// Visits the ancestors of `bone` from the top, and then `bone`.
    pub(super) fn walk_down_to(&self, bone: usize, visit: impl FnMut(usize)) {
        let length = self.depths[bone] + 1;
        let (mut inline, mut spilled) = ([0; INLINE_DEPTH], Vec::new());
        let chain = inline.get_mut(..length).unwrap_or_else(|| {
            spilled.resize(length, 0);
            &mut spilled
        });
        let upwards = std::iter::successors(Some(bone), |&link| self.bones[link].parent);
        for (place, link) in chain.iter_mut().rev().zip(upwards) {
            *place = link;
        }
        chain.iter().copied().for_each(visit);
    }
}

/// Each bone's depth, and an order with parents first that otherwise keeps to the asset's.
fn order(bones: &[Bone]) -> Result<(Vec<usize>, Vec<usize>), ModelError> {
    const UNSEEN: usize = usize::MAX;
    const CLIMBING: usize = usize::MAX - 1;
    let mut depths = vec![UNSEEN; bones.len()];
    let mut parents_first = Vec::with_capacity(bones.len());
    let mut climbed = Vec::new();
    for start in 0..bones.len() {
        let mut next = Some(start);
        while let Some(bone) = next.filter(|&bone| depths[bone] == UNSEEN) {
            depths[bone] = CLIMBING;
            climbed.push(bone);
            next = bones[bone].parent;
        }
        if let Some(bone) = next.filter(|&bone| depths[bone] == CLIMBING) {
            let members = climbed.iter().skip_while(|&&member| member != bone);
            return Err(bad_bone(bone, &bones[bone], cycle(members)));
        }
        while let Some(bone) = climbed.pop() {
            depths[bone] = bones[bone].parent.map_or(0, |parent| depths[parent] + 1);
            parents_first.push(bone);
        }
    }
    Ok((depths, parents_first))
}

fn cycle<'a>(mut members: impl Iterator<Item = &'a usize>) -> String {
    let listed: Vec<_> = members
        .by_ref()
        .take(MEMBERS_LISTED)
        .map(usize::to_string)
        .collect();
    let more = match members.count() {
        0 => String::new(),
        more => format!(" and {more} more"),
    };
    format!(
        "it is its own ancestor, in a cycle of nodes {}{more}",
        listed.join(", ")
    )
}

fn bad_bone(index: usize, bone: &Bone, cause: String) -> ModelError {
    ModelError::BadBone {
        index,
        name: bone.name().unwrap_or_default().to_owned(),
        cause,
    }
}
