//! The order in which a model's constraints and joints are worked out, which all its instances share.

use super::{Constraint, ConstraintKind, Joint, Secondary, Tail};
use crate::Model;

#[derive(Debug, Clone, Default)]
pub(crate) struct Plan {
    /// Each comes after those that move what it reads.
    pub(crate) constraints: Vec<Constraint>,
    /// The bones that are centers, or carry colliders and do not swing.
    pub(crate) anchors: Vec<usize>,
    /// The joints, and the bones between them and the joints, tails and colliders below. Parents come first.
    pub(crate) links: Vec<Link>,
    /// What each collider is on.
    pub(crate) colliders: Vec<Spot>,
    /// For each chain its center among the anchors, and where its colliders start among those of all chains.
    pub(crate) chains: Vec<(Option<usize>, usize)>,
}

/// An index into the anchors or the links.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Spot {
    Anchor(usize),
    Link(usize),
}

#[derive(Debug, Clone)]
pub(crate) struct Link {
    pub(crate) bone: usize,
    /// A link.
    pub(crate) parent: Option<usize>,
    /// With the index of its chain. A tail that is a bone is a link here.
    pub(crate) joint: Option<(Joint, usize)>,
}

/// It follows from the parts, so it plays no part in comparing them.
impl PartialEq for Plan {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Plan {
    /// The bones that it reads or writes, some of them twice.
    pub(crate) fn bones(&self) -> impl Iterator<Item = usize> {
        let constrained = self
            .constraints
            .iter()
            .flat_map(|one| [one.bone, one.source]);
        let linked = self.links.iter().map(|link| link.bone);
        constrained
            .chain(linked)
            .chain(self.anchors.iter().copied())
    }

    /// The parts have been checked against the model.
    pub(super) fn new(secondary: &Secondary, model: &Model) -> Self {
        let (bones, order) = (model.bones(), model.data.skeleton.parents_first());
        let (mut joints, mut is_needed) = (vec![None; bones.len()], vec![false; bones.len()]);
        for (index, chain) in secondary.chains().iter().enumerate() {
            for &joint in &chain.joints {
                (joints[joint.bone], is_needed[joint.bone]) = (Some((joint, index)), true);
                if let Tail::Bone(tail) = joint.tail {
                    is_needed[tail] = true;
                }
            }
        }
        for collider in secondary.colliders() {
            is_needed[collider.bone] = true;
        }
        for &bone in order.iter().rev() {
            if let Some(parent) = bones[bone].parent() {
                is_needed[parent] |= is_needed[bone];
            }
        }
        let (mut plan, mut link_of) = (Self::default(), vec![None; bones.len()]);
        for &bone in order {
            let (parent, joint) = (
                bones[bone].parent().and_then(|up| link_of[up]),
                joints[bone],
            );
            if joint.is_some() || parent.is_some() && is_needed[bone] {
                link_of[bone] = Some(plan.links.len());
                plan.links.push(Link {
                    bone,
                    parent,
                    joint,
                });
            }
        }
        for (joint, _) in plan.links.iter_mut().filter_map(|link| link.joint.as_mut()) {
            if let Tail::Bone(tail) = &mut joint.tail {
                *tail = link_of[*tail].expect("a tail is below its joint");
            }
        }
        let mut anchor_of = vec![None; bones.len()];
        let mut anchor = |bone: usize| {
            *anchor_of[bone].get_or_insert_with(|| {
                plan.anchors.push(bone);
                plan.anchors.len() - 1
            })
        };
        for collider in secondary.colliders() {
            let link = link_of[collider.bone].map(Spot::Link);
            (plan.colliders).push(link.unwrap_or_else(|| Spot::Anchor(anchor(collider.bone))));
        }
        let mut first = 0;
        for chain in secondary.chains() {
            plan.chains.push((chain.center.map(&mut anchor), first));
            first += chain.colliders.len();
        }
        plan.constraints = in_order(secondary.constraints(), model);
        plan
    }

    /// The bones that it turns, and those between them. Some may come twice.
    pub(crate) fn written(&self) -> impl Iterator<Item = usize> {
        let constrained = self.constraints.iter().map(|constraint| constraint.bone);
        constrained.chain(self.links.iter().map(|link| link.bone))
    }

    pub(crate) fn read(&self) -> impl Iterator<Item = usize> {
        let sources = self.constraints.iter().map(|constraint| constraint.source);
        sources.chain(self.anchors.iter().copied())
    }
}

/// A walk through what each bone's local pose and world pose depend on, which are the vertices
/// `2 × bone` and the one after it.
fn in_order(constraints: &[Constraint], model: &Model) -> Vec<Constraint> {
    let bones = model.bones();
    let mut on = vec![None; bones.len()];
    for constraint in constraints {
        on[constraint.bone] = Some(constraint);
    }
    let needs = |vertex: usize| {
        let above = bones[vertex / 2].parent().map(|parent| 2 * parent + 1);
        match on[vertex / 2] {
            _ if vertex % 2 == 1 => [Some(vertex - 1), above],
            Some(&Constraint {
                source,
                kind: ConstraintKind::Aim(_),
                ..
            }) => [above, Some(2 * source + 1)],
            own => [own.map(|own| 2 * own.source), None],
        }
    };
    let (mut is_seen, mut stack, mut sorted) =
        (vec![false; 2 * bones.len()], Vec::new(), Vec::new());
    for constraint in constraints {
        if !std::mem::replace(&mut is_seen[2 * constraint.bone], true) {
            stack.push(2 * constraint.bone);
        }
        while let Some(&vertex) = stack.last() {
            if let Some(next) = needs(vertex)
                .into_iter()
                .flatten()
                .find(|&next| !is_seen[next])
            {
                is_seen[next] = true;
                stack.push(next);
            } else {
                stack.pop();
                sorted.extend(on[vertex / 2].filter(|_| vertex % 2 == 0));
            }
        }
    }
    sorted
}
