//! A model's tree and rest pose in model space.

use glam::{DQuat, DVec3};

use super::roles::{ARM, HIPS, LEFT, LEG, RIGHT, Roles};
use crate::Model;
use crate::math::{Matrix, Mirror};

pub(super) struct Rest<'a> {
    pub(super) model: &'a Model,
    pub(super) bones: Vec<RestBone>,
}

#[derive(Clone)]
pub(super) struct RestBone {
    /// The bone's frame, and its parent's.
    pub(super) frames: [Matrix; 2],
    /// The rotations of the same two frames, which leave their mirrors out.
    pub(super) turns: [DQuat; 2],
    /// The mirrors of the same two frames.
    pub(super) mirrors: [Mirror; 2],
    pub(super) depth: usize,
    pub(super) children: Vec<usize>,
}

impl<'a> Rest<'a> {
    pub(super) fn of(model: &'a Model) -> Self {
        let top = RestBone {
            frames: [Matrix::IDENTITY; 2],
            turns: [DQuat::IDENTITY; 2],
            mirrors: [Mirror::NONE; 2],
            depth: 0,
            children: Vec::new(),
        };
        let mut bones = vec![top.clone(); model.bones().len()];
        for &index in model.data.skeleton.parents_first() {
            let bone = &model.bones()[index];
            let above = bone.parent().map_or(&top, |parent| &bones[parent]);
            let (frame, turn, mirror) = (above.frames[0], above.turns[0], above.mirrors[0]);
            bones[index] = RestBone {
                frames: [frame.then(&bone.rest_local().matrix()), frame],
                turns: [turn * mirror.reflect(bone.rest().rotation), turn],
                mirrors: [mirror ^ Mirror::of(bone.rest().scale), mirror],
                depth: above.depth + 1,
                children: Vec::new(),
            };
            if let Some(parent) = bone.parent() {
                bones[parent].children.push(index);
            }
        }
        Self { model, bones }
    }

    pub(super) fn name(&self, bone: usize) -> &'a str {
        self.model.bones()[bone].name().unwrap_or_default()
    }

    /// The name in quotes, or the index of a bone without one.
    pub(super) fn label(&self, bone: usize) -> String {
        match self.name(bone) {
            "" => format!("node {bone}"),
            name => format!("{name:?}"),
        }
    }

    pub(super) fn parent(&self, bone: usize) -> Option<usize> {
        self.model.bones()[bone].parent()
    }

    /// The bone and then its ancestors.
    pub(super) fn upward(&self, bone: Option<usize>) -> impl Iterator<Item = usize> + use<'a> {
        let bones = self.model.bones();
        std::iter::successors(bone, |&bone| bones[bone].parent())
    }

    /// Zero for no bone, which stands for the model's own frame.
    pub(super) fn depth(&self, bone: Option<usize>) -> usize {
        bone.map_or(0, |bone| self.bones[bone].depth)
    }

    /// The lowest bone that is, or is above, each of the two.
    pub(super) fn fork(&self, mut a: Option<usize>, mut b: Option<usize>) -> Option<usize> {
        while a != b {
            if self.depth(a) < self.depth(b) {
                (a, b) = (b, a);
            }
            a = self.parent(a?);
        }
        a
    }

    /// Whether `top` is the bone or one of its ancestors.
    pub(super) fn is_within(&self, bone: usize, top: usize) -> bool {
        self.fork(Some(bone), Some(top)) == Some(top)
    }

    pub(super) fn position(&self, bone: usize) -> DVec3 {
        self.bones[bone].frames[0].position()
    }

    /// The way from one bone to another, which is zero if either is missing.
    pub(super) fn span(&self, from: Option<usize>, to: Option<usize>) -> DVec3 {
        let both = from.zip(to);
        both.map_or(DVec3::ZERO, |(from, to)| {
            self.position(to) - self.position(from)
        })
    }

    /// The ways from the knees up to the upper legs, and from there to the upper arms, each for both sides together.
    pub(super) fn stance(&self, roles: &Roles) -> [DVec3; 2] {
        [(LEG + 1, LEG), (LEG, ARM)].map(|(from, to)| {
            self.span(roles[LEFT + from], roles[LEFT + to])
                + self.span(roles[RIGHT + from], roles[RIGHT + to])
        })
    }

    /// The axis along which the body stands.
    pub(super) fn up(&self, roles: &Roles) -> DVec3 {
        let [legs, trunk] = self.stance(roles);
        let body = legs + trunk;
        let axis = body.abs().max_position();
        match body[axis].abs() > body.y.abs() {
            true => DVec3::AXES[axis] * body[axis].signum(),
            false => DVec3::Y * body.y.signum(),
        }
    }

    pub(super) fn leg_length(&self, roles: &Roles) -> f64 {
        let length = |role: usize| self.span(roles[role], roles[role + 1]).length();
        length(LEFT + LEG) + length(LEFT + LEG + 1)
    }

    /// The lowest ancestor of the hips that rests on the ground: the bone that root motion is keyed on.
    pub(super) fn root(&self, roles: &Roles) -> Option<usize> {
        let up = self.up(roles);
        let height = |bone| self.position(bone).dot(up);
        let limit = 0.2 * height(roles[HIPS]?);
        let mut above = self.upward(roles[HIPS]).skip(1);
        above.find(|&bone| height(bone).abs() < limit)
    }

    /// The diagonal of the box around the bones and the origin.
    pub(super) fn size(&self) -> f64 {
        let (mut low, mut high) = (DVec3::ZERO, DVec3::ZERO);
        for bone in 0..self.bones.len() {
            (low, high) = (low.min(self.position(bone)), high.max(self.position(bone)));
        }
        low.distance(high)
    }
}
