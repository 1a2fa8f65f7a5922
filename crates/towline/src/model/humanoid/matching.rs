//! Whether a file's clips fit a model as they are, can be retargeted, or neither.

use super::pairing::Pairing;
use super::rest::Rest;
use super::roles::{ROLES, role_of};
use super::{ClipsFrom, find};
use crate::Model;

/// How far rest offsets may differ, as a share of the model's size, and rest axes, as a share of their length.
const ALIKE: f64 = 1e-4;
/// How far rest rotations may differ, as the distance between two quaternions.
const TURNED_ALIKE: f64 = 1e-3;
/// How many children of one bone are searched for a name that the model has more than once.
const SIBLINGS: usize = 1024;
/// How many bones an error names.
const LISTED: usize = 6;

/// Which bone of a file goes to which bone of a model. Bones are given by their indices.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct BoneMatch {
    /// Each bone of the model that the file moves, as the file's bone and then the model's.
    pub pairs: Vec<(usize, usize)>,
    /// The file's bones that have keys and no partner.
    pub left_over: Vec<usize>,
    /// False if the skeletons are the same, so that the keys are used as they are.
    pub is_retargeted: bool,
}

pub(super) enum Fit<'a> {
    /// The model's bone for each of the file's that has keys.
    Same(Vec<Option<usize>>),
    Humanoid(Box<Pairing<'a>>),
}

impl<'a> Fit<'a> {
    pub(super) fn of(model: &'a Model, from: &'a ClipsFrom) -> Result<Self, String> {
        let (source, target) = (Rest::of(&from.source), Rest::of(model));
        let keyed = keyed(&from.source);
        let given = given_pairs(&source, &target, from)?;
        let mut roles = [&source, &target].map(|rest| find::roles(rest, &[None; ROLES]));
        // A bone that has been paired by hand takes the role of its partner.
        let mut lent = [[None; ROLES]; 2];
        for &(own, other) in &given {
            match (role_of(&roles[0], own), role_of(&roles[1], other)) {
                (None, Some(role)) => lent[0][role] = Some(own),
                (Some(role), None) => lent[1][role] = Some(other),
                _ => {}
            }
        }
        if !given.is_empty() {
            roles = [
                find::roles(&source, &lent[0]),
                find::roles(&target, &lent[1]),
            ];
        }
        let of_file = find::check(&source, &roles[0]).map_err(|cause| ("the file", cause));
        let of_model = find::check(&target, &roles[1]).map_err(|cause| ("the model", cause));
        let humanoid = of_file.and(of_model);
        match (
            same_skeleton(&source, &target, &keyed, &given, humanoid.is_ok()),
            humanoid,
        ) {
            (Ok(partners), _) => Ok(Self::Same(partners)),
            (_, Ok(())) => {
                let pairing = Pairing::new(source, target, roles, &keyed, &given);
                Ok(Self::Humanoid(Box::new(pairing)))
            }
            (Err(difference), Err((which, cause))) => Err(format!(
                "the skeletons are not the same, as {difference}; and they are not both humanoids, as {which} {cause}; \
                 if only names differ, map the file's to the model's with \"bones\""
            )),
        }
    }

    pub(super) fn summary(&self, source: &Model) -> BoneMatch {
        let mut is_left_over = keyed(source);
        let pairs: Vec<_> = match self {
            Self::Same(partners) => (0..partners.len())
                .filter_map(|own| Some((own, partners[own].filter(|_| is_left_over[own])?)))
                .collect(),
            Self::Humanoid(pairing) => (pairing.pairs.iter())
                .map(|pair| (pair.source, pair.target))
                .collect(),
        };
        for &(own, _) in &pairs {
            is_left_over[own] = false;
        }
        BoneMatch {
            pairs,
            left_over: (0..is_left_over.len())
                .filter(|&own| is_left_over[own])
                .collect(),
            is_retargeted: matches!(self, Self::Humanoid(_)),
        }
    }
}

/// For each bone, whether any clip has keys for it.
fn keyed(model: &Model) -> Vec<bool> {
    let mut keyed = vec![false; model.bones().len()];
    for track in model.clips().iter().flat_map(|clip| clip.tracks()) {
        keyed[track.bone()] = true;
    }
    keyed
}

fn given_pairs(
    source: &Rest,
    target: &Rest,
    from: &ClipsFrom,
) -> Result<Vec<(usize, usize)>, String> {
    let mut taken = [source, target].map(|rest| vec![false; rest.bones.len()]);
    let mut take = |side: usize, name: &str| {
        let (rest, which) = [(source, "file"), (target, "model")][side];
        match rest.model.bone_index(name) {
            None => Err(format!("bones: the {which} has no bone {name:?}")),
            Some(bone) if std::mem::replace(&mut taken[side][bone], true) => {
                Err(format!("bones: the {which}'s {name:?} is given twice"))
            }
            Some(bone) => Ok(bone),
        }
    };
    let mut pairs = Vec::new();
    for (own, other) in &from.bones {
        pairs.push((take(0, own)?, take(1, other)?));
    }
    Ok(pairs)
}

/// The model's bone for each of the file's, if the keys can be used as they are. The error says what differs.
fn same_skeleton(
    source: &Rest,
    target: &Rest,
    keyed: &[bool],
    given: &[(usize, usize)],
    is_humanoid: bool,
) -> Result<Vec<Option<usize>>, String> {
    let partners = by_name(source, target, given);
    let lacking = (0..keyed.len()).filter(|&own| keyed[own] && partners[own].is_none());
    let names = Vec::from_iter(lacking.clone().take(LISTED).map(|own| source.label(own)));
    match lacking.count() {
        0 => {}
        1..=LISTED => return Err(format!("the model lacks {}", names.join(", "))),
        all => {
            let (names, more) = (names.join(", "), all - LISTED);
            return Err(format!("the model lacks {names} and {more} more"));
        }
    }
    let (order, slack) = (
        source.model.data.skeleton.parents_first(),
        ALIKE * target.size(),
    );
    let mut is_below_keys = vec![false; keyed.len()];
    for &own in order {
        is_below_keys[own] = (source.parent(own)).is_some_and(|up| keyed[up] || is_below_keys[up]);
    }
    // The bones between two keyed ones matter as much as those do.
    let mut matters = keyed.to_vec();
    for &own in order.iter().rev() {
        if let Some(up) = source.parent(own).filter(|_| matters[own]) {
            matters[up] |= is_below_keys[up];
        }
    }
    for &own in order.iter().filter(|&&own| matters[own]) {
        let differs = |what: &str| Err(format!("{} {what}", source.label(own)));
        let Some(other) = partners[own] else {
            return differs("is not in the model");
        };
        let (a, b) = (
            source.model.bones()[own].rest(),
            target.model.bones()[other].rest(),
        );
        let (above, other_above) = (source.bones[own].frames[1], target.bones[other].frames[1]);
        let is_turned_alike = a.rotation.abs_diff_eq(b.rotation, TURNED_ALIKE)
            || a.rotation.abs_diff_eq(-b.rotation, TURNED_ALIKE);
        if !is_below_keys[own] {
            let (axes, length) = (above.linear(), above.column(0).length());
            if !axes.abs_diff_eq(other_above.linear(), 2.0 * TURNED_ALIKE * length)
                || above.position().distance(other_above.position()) > slack
            {
                return differs("is under nodes that rest otherwise");
            }
        } else if source.parent(own).and_then(|up| partners[up]) != target.parent(other) {
            return differs("has another parent");
        } else if other_above.direction(a.position - b.position).length() > slack {
            return differs("has another rest offset");
        }
        let is_scaled_alike = (a.scale - b.scale).length() <= TURNED_ALIKE * b.scale.length();
        if (is_humanoid || !keyed[own]) && !(is_turned_alike && is_scaled_alike) {
            return differs("has another rest rotation or scale");
        }
    }
    Ok(partners)
}

/// The model's bone of the same name for each of the file's. Of several, one under the same parent is meant.
fn by_name(source: &Rest, target: &Rest, given: &[(usize, usize)]) -> Vec<Option<usize>> {
    let (mut partners, mut taken) = (
        vec![None; source.bones.len()],
        vec![false; target.bones.len()],
    );
    for &(own, other) in given {
        (partners[own], taken[other]) = (Some(other), true);
    }
    let roots = (0..taken.len()).filter(|&bone| target.parent(bone).is_none());
    let roots = Vec::from_iter(roots.take(SIBLINGS));
    for &own in source.model.data.skeleton.parents_first() {
        let (name, parent) = (
            source.name(own),
            source.parent(own).and_then(|up| partners[up]),
        );
        let is_free = |&bone: &usize| !taken[bone] && target.name(bone) == name;
        let is_in_place = |bone: &usize| is_free(bone) && target.parent(*bone) == parent;
        let first = target.model.bone_index(name);
        let siblings = parent.map_or(&roots, |parent| &target.bones[parent].children);
        let found = partners[own]
            .or(first.filter(is_in_place))
            .or(Some(own).filter(|own| *own < taken.len() && is_in_place(own)))
            .or_else(|| siblings.iter().copied().take(SIBLINGS).find(is_free))
            .or(first.filter(is_free));
        if let Some(other) = found {
            (partners[own], taken[other]) = (found, true);
        }
    }
    partners
}
