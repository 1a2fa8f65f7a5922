//! Which bone of one humanoid follows which of another, and how their rest poses are lined up.

use glam::{DQuat, DVec3};

use super::names::without_namespace;
use super::rest::Rest;
use super::roles::*;
use crate::math::{arc, arc_about};

/// How many children of one bone are searched for a name.
const SIBLINGS: usize = 64;

pub(super) struct Pairing<'a> {
    pub(super) source: Rest<'a>,
    pub(super) target: Rest<'a>,
    pub(super) pairs: Vec<Pair>,
    /// Turns the source to face as the model does.
    pub(super) facing: DQuat,
    /// How much further the model's hips move than the source's.
    pub(super) ratio: f64,
    /// The length of the model's leg.
    pub(super) size: f64,
}

/// A bone of the source, and the bone of the model that follows it. It names other pairs by their indices.
#[derive(Clone, Copy)]
pub(super) struct Pair {
    pub(super) source: usize,
    pub(super) target: usize,
    /// Turns the model's bone, at rest, to point where the source's does.
    pub(super) lining: DQuat,
    /// The pair of the model's nearest ancestor that has one.
    pub(super) above: Option<usize>,
    pub(super) place: Place,
}

/// What decides where a bone is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Parent,
    /// It moves as the source's bone does.
    Source,
    /// It goes along with this pair, which the tree does not have above it.
    With(usize),
}

impl<'a> Pairing<'a> {
    pub(super) fn new(
        source: Rest<'a>,
        target: Rest<'a>,
        [mut from, to]: [Roles; 2],
        keyed: &[bool],
        given: &[(usize, usize)],
    ) -> Self {
        let is_declared = |rest: &Rest| rest.model.extras.humanoid.0.is_some();
        let are_in_t_pose = is_declared(&source) && is_declared(&target);
        if to[UPPER_CHEST].is_none() && !are_in_t_pose {
            // The arms hang from the top of each spine.
            let top = if to[CHEST].is_some() { CHEST } else { SPINE };
            from[top] = from[UPPER_CHEST].or(from[CHEST]).or(from[SPINE]);
        }
        let (facing, ratio) = stand_alike(&source, &from, &target, &to);
        let mut own = Self {
            size: target.leg_length(&to),
            pairs: Vec::new(),
            source,
            target,
            facing,
            ratio,
        };
        let mut pair_of = vec![None; own.target.bones.len()];
        let mut is_given = vec![false; keyed.len()];
        for &(source, target) in given {
            own.add(&mut pair_of, source, target);
            is_given[source] = true;
        }
        let root = own.source.root(&from).filter(|&root| keyed[root]);
        let root = (root, own.target.root(&to));
        for (source, target) in from.into_iter().zip(to).chain([root]) {
            if let (Some(source), Some(target)) = (source, target)
                && !is_given[source]
            {
                own.add(&mut pair_of, source, target);
            }
        }
        let pair_in = |role: usize| pair_of[to[role]?];
        let mut linings = [DQuat::IDENTITY; ROLES];
        for role in 0..ROLES {
            if !are_in_t_pose && let Some(above) = parent(role) {
                let source = pair_in(role).map(|pair| own.pairs[pair].source);
                let pointing = source.and_then(|bone| role_of(&from, bone));
                linings[role] = own.lining([&from, &to], [pointing, Some(role)], linings[above]);
            }
            let Some(pair) = pair_in(role) else { continue };
            own.pairs[pair].lining = linings[role];
            let carrier =
                std::iter::successors(parent(role), |&role| parent(role)).find_map(pair_in);
            own.pairs[pair].place = match carrier {
                None => Place::Source,
                Some(carrier) => own.place_with(pair, carrier),
            };
        }
        // The hips' ancestors travel, where they are paired at all.
        let hips = to[HIPS].filter(|&hips| pair_of[hips].is_some());
        for pair in own.target.upward(hips).filter_map(|bone| pair_of[bone]) {
            own.pairs[pair].place = Place::Source;
        }
        own.add_twins(&mut pair_of);
        own.add_namesakes(&mut pair_of, &to);
        own
    }

    fn add(&mut self, pair_of: &mut [Option<usize>], source: usize, target: usize) -> bool {
        let is_new = pair_of[target].is_none();
        if is_new {
            pair_of[target] = Some(self.pairs.len());
            self.pairs.push(Pair {
                source,
                target,
                lining: DQuat::IDENTITY,
                above: None,
                place: Place::Parent,
            });
        }
        is_new
    }

    fn place_with(&self, pair: usize, carrier: usize) -> Place {
        let [own, other] = [pair, carrier].map(|pair| self.pairs[pair].target);
        match self.target.is_within(own, other) || self.target.is_within(other, own) {
            true => Place::Parent,
            false => Place::With(carrier),
        }
    }

    /// A limb's bone is turned on from its parent's lining, so that an elbow keeps its hinge.
    fn lining(&self, roles: [&Roles; 2], own: [Option<usize>; 2], above: DQuat) -> DQuat {
        let direction = |rest: &Rest, side: usize| {
            let role = own[side]?;
            part(role).filter(|part| [ARM, ARM + 1, LEG, LEG + 1].contains(part))?;
            let span = rest.span(roles[side][role], roles[side][role + 1]);
            span.try_normalize()
        };
        match (direction(&self.source, 0), direction(&self.target, 1)) {
            (Some(wanted), Some(now)) => arc(above * now, self.facing * wanted) * above,
            // A foot rests on the ground however its leg does.
            _ if own[1].and_then(part) == Some(FOOT) => DQuat::IDENTITY,
            _ => above,
        }
    }

    /// Rigify hangs a face, palms and props from the `ORG-` twins of its `DEF-` bones.
    fn add_twins(&mut self, pair_of: &mut [Option<usize>]) {
        for index in 0..self.pairs.len() {
            let pair = self.pairs[index];
            let name = self.target.name(pair.target).strip_prefix("DEF-");
            let twin = name.and_then(|name| self.target.model.bone_index(&["ORG-", name].concat()));
            if twin.is_some_and(|twin| self.add(pair_of, pair.source, twin)) {
                let last = self.pairs.len() - 1;
                self.pairs[last].lining = pair.lining;
                self.pairs[last].place = Place::With(index);
            }
        }
    }

    /// Pairs the bones that have one name under paired parents, such as a tail, and finds what is above each pair.
    fn add_namesakes(&mut self, pair_of: &mut [Option<usize>], roles: &Roles) {
        let mut is_taken = vec![false; self.source.bones.len()];
        for pair in &self.pairs {
            is_taken[pair.source] = true;
        }
        let mut nearest: Vec<Option<usize>> = vec![None; pair_of.len()];
        let mut is_in_body = vec![false; pair_of.len()];
        for &bone in self.target.model.data.skeleton.parents_first() {
            let (parent, name) = (
                self.target.parent(bone),
                without_namespace(self.target.name(bone)),
            );
            let (above, has_role) = (
                parent.and_then(|up| nearest[up]),
                roles.contains(&Some(bone)),
            );
            is_in_body[bone] = has_role || parent.is_some_and(|up| is_in_body[up]);
            if let Some(pair) = parent.and_then(|up| pair_of[up])
                && is_in_body[bone]
                && !has_role
                && !name.is_empty()
            {
                let children = &self.source.bones[self.pairs[pair].source].children;
                let is_it = |&own: &usize| {
                    !is_taken[own] && without_namespace(self.source.name(own)) == name
                };
                if let Some(own) = children.iter().copied().take(SIBLINGS).find(is_it) {
                    is_taken[own] = self.add(pair_of, own, bone);
                }
            }
            if let Some(pair) = pair_of[bone] {
                self.pairs[pair].above = above;
                if let (Some(above), Place::Parent, false) =
                    (above, self.pairs[pair].place, has_role)
                {
                    self.pairs[pair].lining = self.pairs[above].lining;
                }
            }
            nearest[bone] = pair_of[bone].or(above);
        }
    }
}

/// The turn that makes the source stand and face as the model does, and the ratio of their sizes.
fn stand_alike(source: &Rest, from: &Roles, target: &Rest, to: &Roles) -> (DQuat, f64) {
    let measure = |rest: &Rest, roles: &Roles| {
        let up = rest.up(roles);
        let across = rest.span(roles[RIGHT + LEG], roles[LEFT + LEG]);
        let left = across.reject_from_normalized(up).try_normalize();
        let height = roles[HIPS].map_or(0.0, |hips| rest.position(hips).dot(up));
        (up, left, height, rest.leg_length(roles))
    };
    let (own_up, own_left, own_height, own_leg) = measure(source, from);
    let (up, left, height, leg) = measure(target, to);
    let upright = arc(own_up, up);
    let left_of =
        |left: Option<DVec3>| left.unwrap_or_else(|| up.cross(DVec3::Z).normalize_or(DVec3::X));
    let facing = arc_about(
        up,
        left_of(own_left.map(|own| upright * own)),
        left_of(left),
    );
    // A height says nothing of a body whose origin is at its hips.
    let ratio = match own_height > 0.25 * own_leg && height > 0.25 * leg {
        true => height / own_height,
        false => leg / own_leg,
    };
    let ratio = if ratio.is_finite() { ratio } else { 1.0 };
    (facing * upright, ratio)
}
