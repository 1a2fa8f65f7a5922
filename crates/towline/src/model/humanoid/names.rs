//! What a bone's name hints at.

use super::roles::{LEFT, RIGHT};

/// The part of a body that a name speaks of. What the bone really is depends on the tree too.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) enum Part {
    #[default]
    Unknown,
    Hips,
    Spine,
    Neck,
    Head,
    Shoulder,
    Arm,
    Forearm,
    Wrist,
    Hand,
    Thigh,
    Leg,
    Shin,
    Ankle,
    Foot,
    Toes,
    /// From 0 for the thumb.
    Finger(u8),
    /// A control, a twist, a tip or a socket, which is no joint whatever else its name says.
    Helper,
}

impl Part {
    fn is_trunk(self) -> bool {
        matches!(self, Self::Hips | Self::Spine | Self::Neck | Self::Head)
    }
}

const WORDS: [(Part, &str); 22] = [
    (Part::Hips, "hips hip pelvis"),
    (
        Part::Spine,
        "spine chest upperchest torso waist abdomen back belly ribcage",
    ),
    (Part::Neck, "neck"),
    (Part::Head, "head"),
    (Part::Shoulder, "shoulder shldr clavicle collar collarbone"),
    (Part::Arm, "arm upperarm uparm armupper bicep"),
    (
        Part::Forearm,
        "forearm lowerarm lowarm armlower elbow armfore",
    ),
    (Part::Wrist, "wrist"),
    (Part::Hand, "hand"),
    (Part::Thigh, "thigh upperleg upleg legupper"),
    (Part::Leg, "leg"),
    (Part::Shin, "shin calf lowerleg lowleg leglower knee"),
    (Part::Ankle, "ankle"),
    (Part::Foot, "foot"),
    (Part::Toes, "toe toes toebase ball"),
    (Part::Finger(0), "thumb"),
    (Part::Finger(1), "index"),
    (Part::Finger(2), "middle mid"),
    (Part::Finger(3), "ring"),
    (Part::Finger(4), "little pinky pinkie"),
    (
        Part::Helper,
        "ik fk pole target ctrl control mch tweak vis wgt assimp",
    ),
    (
        Part::Helper,
        "twist roll share corrective end nub leaf tip slot socket",
    ),
];

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Name {
    pub(super) part: Part,
    /// `LEFT`, `RIGHT`, or zero for neither.
    pub(super) side: usize,
    /// Whether it is one of the bones that Rigify skins to, which have look-alikes among its controls.
    pub(super) deforms: bool,
    /// How many words it has. Of two bones that fit, the one with the plainer name is meant.
    pub(super) words: usize,
}

impl Name {
    pub(super) fn read(name: &str) -> Self {
        let words = words(without_namespace(name));
        let mut own = Self {
            words: words.len(),
            ..Self::default()
        };
        let (mut is_helper, mut before) = (false, "");
        for (place, word) in words.iter().enumerate() {
            let (side, word) = split_side(word);
            let next = words.get(place + 1).map_or("", |next| next);
            if side != 0 {
                own.side = side;
                // What comes before the side in `Target_Dummy_LeftArm` is a prefix.
                is_helper &= !words[place].starts_with("left")
                    && !words[place].starts_with("right")
                    || next.is_empty();
            }
            own.deforms |= word == "def";
            let mut part = match part_of(&[before, word].concat()) {
                Part::Unknown => part_of(word),
                part => part,
            };
            // 3ds Max's Biped counts the fingers.
            if word == "finger"
                && words[0] == "bip"
                && let Some(digit @ b'0'..=b'4') = next.bytes().next()
            {
                part = Part::Finger(digit - b'0');
            }
            // The side in `R2_Head` belongs to a prefix.
            if part.is_trunk() && side == 0 && !before.is_empty() {
                own.side = 0;
            }
            match part {
                Part::Helper => is_helper = true,
                Part::Unknown => {}
                part => own.part = part,
            }
            before = word;
        }
        own.part = match own.part {
            // Character Creator has no other neck than its `NeckTwist01`.
            Part::Neck if words.iter().any(|word| word == "twist") => Part::Neck,
            _ if is_helper => Part::Helper,
            Part::Hips if own.side != 0 => Part::Unknown,
            part => part,
        };
        own
    }

    pub(super) fn is_trunk(self) -> bool {
        self.side == 0 && self.part.is_trunk()
    }
}

pub(super) fn without_namespace(name: &str) -> &str {
    let start = name.bytes().rposition(|byte| byte == b':' || byte == b'|');
    &name[start.map_or(0, |colon| colon + 1)..]
}

fn part_of(word: &str) -> Part {
    let has = |(_, words): &&(Part, &str)| words.split(' ').any(|known| known == word);
    WORDS.iter().find(has).map_or(Part::Unknown, |row| row.0)
}

/// The side that a word is or starts with, and the rest of the word.
fn split_side(word: &str) -> (usize, &str) {
    match (word, word.strip_prefix("left"), word.strip_prefix("right")) {
        ("l", ..) => (LEFT, ""),
        ("r", ..) => (RIGHT, ""),
        (_, Some(rest), _) => (LEFT, rest),
        (.., Some(rest)) => (RIGHT, rest),
        _ => (0, word),
    }
}

/// Splits at punctuation, at capitals and around numbers, and gives lower case.
fn words(name: &str) -> Vec<String> {
    let (bytes, mut words) = (name.as_bytes(), Vec::<String>::new());
    let mut last = b' ';
    for (place, &byte) in bytes.iter().enumerate() {
        if byte.is_ascii_alphanumeric() {
            let lower_follows = bytes.get(place + 1).is_some_and(u8::is_ascii_lowercase);
            let goes_on = last.is_ascii_alphanumeric()
                && last.is_ascii_digit() == byte.is_ascii_digit()
                && !(byte.is_ascii_uppercase() && (last.is_ascii_lowercase() || lower_follows));
            let letter = char::from(byte.to_ascii_lowercase());
            match words.last_mut().filter(|_| goes_on) {
                Some(word) => word.push(letter),
                None => words.push(letter.to_string()),
            }
        }
        last = byte;
    }
    words
}
