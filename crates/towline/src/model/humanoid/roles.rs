//! The parts of a humanoid, which are those of VRM 1.0. A role is an index into [`Roles`].

/// The bone that plays each role.
pub(super) type Roles = [Option<usize>; ROLES];
pub(super) const ROLES: usize = RIGHT + PER_SIDE;

pub(super) const HIPS: usize = 0;
pub(super) const SPINE: usize = 1;
pub(super) const CHEST: usize = 2;
pub(super) const UPPER_CHEST: usize = 3;
pub(super) const NECK: usize = 4;
pub(super) const HEAD: usize = 5;

/// The first role of each side, to which one of the offsets below is added.
pub(super) const LEFT: usize = 7;
pub(super) const RIGHT: usize = LEFT + PER_SIDE;
pub(super) const SIDES: [usize; 2] = [LEFT, RIGHT];
const PER_SIDE: usize = FINGERS + 15;

pub(super) const SHOULDER: usize = 0;
/// The upper arm. The lower arm and the hand follow.
pub(super) const ARM: usize = 1;
pub(super) const HAND: usize = 3;
/// The upper leg. The lower leg and the foot follow.
pub(super) const LEG: usize = 4;
pub(super) const FOOT: usize = 6;
pub(super) const TOES: usize = 7;
const EYE: usize = 8;
/// Three joints for each finger, from the thumb on.
pub(super) const FINGERS: usize = 9;

/// The role's offset within its side, if it has a side.
pub(super) fn part(role: usize) -> Option<usize> {
    Some(role.checked_sub(LEFT)? % PER_SIDE)
}

pub(super) fn name(role: usize) -> String {
    let word = |words: &'static str, index| words.split(' ').nth(index).unwrap_or_default();
    let Some(part) = part(role) else {
        return word("hips spine chest upperChest neck head jaw", role).to_owned();
    };
    let side = if role < RIGHT { "left" } else { "right" };
    let Some(joint) = part.checked_sub(FINGERS) else {
        let parts = "Shoulder UpperArm LowerArm Hand UpperLeg LowerLeg Foot Toes Eye";
        return [side, word(parts, part)].concat();
    };
    let joints = match joint {
        ..3 => "Metacarpal Proximal Distal",
        _ => "Proximal Intermediate Distal",
    };
    let finger = word("Thumb Index Middle Ring Little", joint / 3);
    [side, finger, word(joints, joint % 3)].concat()
}

pub(super) fn named(wanted: &str) -> Option<usize> {
    (0..ROLES).find(|&role| name(role) == wanted)
}

/// The role that this one hangs from in a whole body.
pub(super) fn parent(role: usize) -> Option<usize> {
    Some(match part(role) {
        Some(SHOULDER) => UPPER_CHEST,
        Some(LEG) => HIPS,
        Some(EYE) => HEAD,
        Some(part @ FINGERS..) if (part - FINGERS).is_multiple_of(3) => role - part + HAND,
        _ => role.checked_sub(1)?,
    })
}

pub(super) fn role_of(roles: &Roles, bone: usize) -> Option<usize> {
    roles.iter().position(|&own| own == Some(bone))
}
