//! Finds a humanoid's bones. Names give the limbs, and the tree gives the trunk between them.

use super::names::{Name, Part};
use super::rest::Rest;
use super::roles::*;

/// How many levels above a hand or a foot its limb may begin. Twists and FBX pivots lie between joints.
const REACH: usize = 32;

/// What the bones of a limb are called, from the top: the upper bone, a word that may mean either
/// bone, the lower bone, the joint below it, and the end.
type Limb = [Part; 5];
const ARM_PARTS: Limb = [Part::Arm, Part::Arm, Part::Forearm, Part::Wrist, Part::Hand];
const LEG_PARTS: Limb = [Part::Thigh, Part::Leg, Part::Shin, Part::Ankle, Part::Foot];

struct Finder<'a> {
    rest: &'a Rest<'a>,
    names: Vec<Name>,
    given: &'a Roles,
    roles: Roles,
}

/// The roles that the model declares or shows. Those that are `given` win.
pub(super) fn roles(rest: &Rest, given: &Roles) -> Roles {
    if let Some(declared) = &rest.model.extras.humanoid.0 {
        return std::array::from_fn(|role| given[role].or(declared[role]));
    }
    let names = (0..rest.bones.len()).map(|bone| Name::read(rest.name(bone)));
    let mut finder = Finder {
        rest,
        names: names.collect(),
        given,
        roles: *given,
    };
    for side in SIDES {
        finder.limb(side, ARM, ARM_PARTS);
        finder.limb(side, LEG, LEG_PARTS);
        finder.extremities(side);
    }
    finder.trunk();
    finder.roles
}

/// Says why the roles make no humanoid, in words that follow "it".
pub(super) fn check(rest: &Rest, roles: &Roles) -> Result<(), String> {
    if rest.model.extras.humanoid.0.is_some() {
        return Ok(());
    }
    let limbs = [ARM, ARM + 1, LEG, LEG + 1].map(|part| SIDES.map(|side| side + part));
    let needed = limbs.as_flattened().iter().copied().chain([HIPS]);
    let missing = Vec::from_iter(needed.filter(|&role| roles[role].is_none()).map(name));
    let [legs, trunk] = rest.stance(roles);
    match missing.len() {
        0 if legs.normalize_or_zero().dot(trunk.normalize_or_zero()) > 0.5 => Ok(()),
        0 => Err("does not stand on two legs".to_owned()),
        9 => Err("shows no arms or legs".to_owned()),
        _ => Err(format!("shows no {}", missing.join(", "))),
    }
}

impl Finder<'_> {
    fn set(&mut self, role: usize, bone: Option<usize>) {
        if self.given[role].is_none() && bone.is_some() && !self.roles.contains(&bone) {
            self.roles[role] = bone;
        }
    }

    fn is(&self, bone: usize, side: usize, part: Part) -> bool {
        (self.names[bone].side, self.names[bone].part) == (side, part)
    }

    /// The nearest ancestor that is no helper.
    fn above(&self, bone: usize) -> Option<usize> {
        let mut above = self.rest.upward(Some(bone)).skip(1).take(REACH);
        above.find(|&bone| self.names[bone].part != Part::Helper)
    }

    /// The top of the run of bones that have the same part as this one.
    fn first_of_run(&self, bone: usize) -> usize {
        let Name { side, part, .. } = self.names[bone];
        let above = |&bone: &usize| self.above(bone).filter(|&up| self.is(up, side, part));
        let run = std::iter::successors(Some(bone), above).take(REACH);
        run.last().unwrap_or(bone)
    }

    /// The likeliest of the bones that `fits`.
    fn best(&self, fits: &dyn Fn(usize) -> bool) -> Option<usize> {
        let doubt = |&bone: &usize| {
            let is_spare = self.rest.model.bones()[bone].is_spare();
            (is_spare, !self.names[bone].deforms, self.names[bone].words)
        };
        (0..self.names.len())
            .filter(|&bone| fits(bone))
            .min_by_key(doubt)
    }

    /// The upper and the lower bone of the limb that `low` is in, or that it ends.
    fn segments(&self, low: usize, is_end: bool, side: usize, limb: Limb) -> Option<[usize; 2]> {
        let [upper, either, lower, joint, end] = limb;
        let mut line = Vec::from_iter(self.rest.upward(Some(low)).take(REACH));
        line.retain(|&bone| self.names[bone].part != Part::Helper);
        // A wrist below the hand, or an ankle below the foot, only corrects the skin.
        if self.is(low, side, joint) && line.iter().any(|&bone| self.is(bone, side, end)) {
            return None;
        }
        let sided_above = |bone| self.above(bone).filter(|&up| self.names[up].side == side);
        let all = |part| {
            let downward = line.iter().rev().copied();
            Vec::from_iter(downward.filter(|&bone| self.is(bone, side, part)))
        };
        let (uppers, eithers) = (all(upper), all(either));
        let top = uppers.first().or(eithers.first()).copied();
        let pair = match (all(lower).first(), top) {
            (Some(&lower), Some(top)) => [top, lower],
            // In `Shoulder`, `Elbow` and `Hip`, `Knee` the bones are named for the joints above them.
            (Some(&lower), None) => [sided_above(lower)?, lower],
            (None, Some(top)) if eithers.len() > 1 && eithers[0] == top => {
                [top, eithers[eithers.len() / 2]]
            }
            (None, Some(top)) if eithers.first().is_some_and(|&first| first != top) => {
                [top, eithers[0]]
            }
            // No name tells the lower bone, so it is the one above the end.
            (None, top) => {
                let (top, lower) = (top?, self.above(self.first_of_run(low)).filter(|_| is_end)?);
                [
                    Some(top)
                        .filter(|&top| top != lower)
                        .or(sided_above(lower))?,
                    lower,
                ]
            }
        };
        (self.rest.depth(Some(pair[0])) < self.rest.depth(Some(pair[1]))).then_some(pair)
    }

    fn limb(&mut self, side: usize, first: usize, limb: Limb) {
        let [upper, either, lower, joint, end] = limb;
        // A hand may be below a wrist, but a foot below an ankle is the toes.
        let ends = if first == ARM {
            [end, joint]
        } else {
            [joint, end]
        };
        let named = |part| self.best(&|bone| self.is(bone, side, part));
        let chained = |part, is_end| {
            let segments = |bone| self.segments(bone, is_end, side, limb);
            let bone = self.best(&|bone| self.is(bone, side, part) && segments(bone).is_some())?;
            Some((bone, segments(bone)?))
        };
        let found = if let Some((last, [upper, lower])) =
            chained(ends[0], true).or_else(|| chained(ends[1], true))
        {
            [Some(upper), Some(lower), Some(self.first_of_run(last))]
        } else if let Some((_, [upper, lower])) =
            chained(lower, false).or_else(|| chained(either, false))
        {
            // The end hangs elsewhere, as a foot that is its own IK target does, or its name tells nothing.
            let last = named(ends[0]).or_else(|| named(ends[1]));
            [Some(upper), Some(lower), last.or(self.only_child(lower))]
        } else {
            let lower = named(lower).or_else(|| named(either).filter(|_| either != upper));
            [named(upper), lower, named(end)]
        };
        for (joint, bone) in found.into_iter().enumerate() {
            self.set(side + first + joint, bone);
        }
    }

    fn only_child(&self, bone: usize) -> Option<usize> {
        match *self.rest.bones[bone].children {
            [child] => Some(child),
            _ => None,
        }
    }

    /// The collar bone, the toes and the fingers.
    fn extremities(&mut self, side: usize) {
        let collar = self.roles[side + ARM].and_then(|arm| self.above(arm));
        let collar = collar.filter(|&bone| self.is(bone, side, Part::Shoulder));
        let named = |part| {
            let fits = |bone: usize| self.is(bone, side, part) && self.names[bone].deforms;
            self.best(&fits)
        };
        let collar = collar.or_else(|| named(Part::Shoulder));
        self.set(side + SHOULDER, collar.map(|bone| self.first_of_run(bone)));

        if let Some(foot) = self.roles[side + FOOT] {
            let below = |part| {
                self.best(&|bone| self.is(bone, side, part) && self.above(bone) == Some(foot))
            };
            let is_ankle = self.names[foot].part == Part::Ankle;
            let toes = below(Part::Toes).or_else(|| below(Part::Foot).filter(|_| is_ankle));
            self.set(side + TOES, toes);
        }
        for finger in 0..5 {
            let joints = self.finger(side, Part::Finger(finger));
            for (joint, &bone) in joints.iter().take(3).enumerate() {
                self.set(side + FINGERS + 3 * usize::from(finger) + joint, Some(bone));
            }
        }
    }

    fn finger(&self, side: usize, part: Part) -> Vec<usize> {
        let (rest, hand) = (self.rest, self.roles[side + HAND]);
        let is_in_hand = |bone: usize| {
            let mut line = rest.upward(Some(bone)).take(REACH);
            self.names[bone].deforms || line.any(|above| Some(above) == hand)
        };
        let any = self.best(&|bone| self.is(bone, side, part) && is_in_hand(bone));
        let next = |&joint: &usize| {
            self.best(&|bone| self.is(bone, side, part) && self.above(bone) == Some(joint))
        };
        let first = any.map(|bone| self.first_of_run(bone));
        let mut joints = Vec::from_iter(std::iter::successors(first, next).take(4));
        // A finger's first bone lies in the palm if it is longer than the way to it.
        if let [first, second, _, _] = *joints
            && part != Part::Finger(0)
            && rest.span(Some(first), Some(second)).length() > rest.span(hand, Some(first)).length()
        {
            joints.remove(0);
        }
        joints
    }

    fn trunk(&mut self) {
        let (rest, roles) = (self.rest, self.roles);
        let both = |part: usize| rest.fork(roles[LEFT + part], roles[RIGHT + part]);
        let (Some(leg), Some(arm)) = (roles[LEFT + LEG], roles[LEFT + ARM]) else {
            return;
        };
        let up = rest.up(&roles);
        let is_over_arms = |bone| rest.span(Some(arm), Some(bone)).dot(up) > 0.0;
        let head = roles[HEAD].or_else(|| self.head(both(ARM), leg, &is_over_arms));
        let top = head.or(both(ARM));
        let mut line = Vec::from_iter(rest.upward(top));
        line.retain(|&bone| self.names[bone].part != Part::Helper || Some(bone) == top);
        line.reverse();
        let place_of = |bone: Option<usize>| line.iter().position(|&own| Some(own) == bone);

        // The hips are where the legs part from the spine, unless that is a root on the ground.
        let is_hips = |&bone: &usize| {
            let gap = rest.span(Some(bone), Some(leg)).length();
            self.names[bone].is_trunk() || gap < 0.75 * rest.leg_length(&roles)
        };
        let is_named = |&bone: &usize| self.is(bone, 0, Part::Hips);
        let hips = match rest.fork(both(LEG), top).filter(is_hips) {
            // A Biped's legs hang from its first spine.
            fork @ Some(_) => rest.upward(fork).take(2).find(is_named).or(fork),
            None => (line.iter().copied()).find(|&bone| self.names[bone].is_trunk()),
        };
        let hips = roles[HIPS].or(hips);
        let over_hips = |&&bone: &&usize| rest.depth(Some(bone)) > rest.depth(hips);
        let chest = place_of(both(ARM)).filter(|&place| over_hips(&&line[place]));
        let (mut spine, mut neck) = (Vec::new(), None);
        for (place, bone) in line.iter().enumerate() {
            if !over_hips(&bone) || Some(*bone) == head || neck.is_some() {
                continue;
            }
            let is_over_chest = chest.map_or(is_over_arms(*bone), |chest| place > chest);
            match is_over_chest || self.names[*bone].part == Part::Neck {
                true => neck = Some(*bone),
                false => spine.push(*bone),
            }
        }
        self.set(HIPS, hips);
        self.set(SPINE, spine.first().copied());
        self.set(CHEST, spine.get(spine.len() / 2).copied());
        self.set(UPPER_CHEST, spine.last().copied());
        self.set(NECK, neck);
        self.set(HEAD, head);
    }

    /// The bone that is called the head, or else the end of the longest spine, if that is high enough.
    fn head(
        &self,
        chest: Option<usize>,
        leg: usize,
        is_over_arms: &dyn Fn(usize) -> bool,
    ) -> Option<usize> {
        let is_trunk = |bone: usize| {
            self.names[bone].is_trunk() && (self.names[bone].deforms || !self.names[leg].deforms)
        };
        let named = self.best(&|bone| {
            let mut line = self.rest.upward(Some(bone)).skip(1).take(REACH);
            is_trunk(bone)
                && self.names[bone].part == Part::Head
                && line.any(|above| is_trunk(above) || Some(above) == chest)
        });
        if let Some(head) = named {
            return Some(self.first_of_run(head));
        }
        let length = |&bone: &usize| {
            let line = self.rest.upward(Some(bone)).take(REACH);
            line.take_while(|&bone| is_trunk(bone)).count()
        };
        let high = (0..self.names.len()).filter(|&bone| is_trunk(bone) && is_over_arms(bone));
        let end = high.max_by_key(length)?;
        // What a neck alone carries is the head, whatever it is called.
        let carried = self
            .only_child(end)
            .filter(|_| self.names[end].part == Part::Neck);
        let end = carried.unwrap_or(end);
        (chest.is_none_or(|chest| chest != end)).then_some(end)
    }
}
