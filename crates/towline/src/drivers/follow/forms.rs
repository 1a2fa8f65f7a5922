//! `Follow` in serde. One that does not ride has the first release's form, to the byte.
//!
//! Formats without field names leave no room for another field. So there a follow that rides is
//! written as a zero, which is no target's handle, and then the longer form.

use std::fmt;

use glam::DVec3;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Follow, Follower};
use crate::NodeId;
use crate::saved::{Form, v1};

const FIELDS: &[&str] = &[
    "target",
    "inherit_velocity",
    "snap_position",
    "snap_rotation",
    "look_at",
    "offset",
    "extras",
    "ride",
];

#[derive(Serialize, Deserialize)]
#[serde(rename = "Follow")]
struct Longer {
    target: NodeId,
    inherit_velocity: bool,
    snap_position: bool,
    snap_rotation: bool,
    look_at: bool,
    offset: DVec3,
    extras: Option<v1::Extras>,
    #[serde(default)]
    ride: bool,
}

crate::saved::stored_as!(@fields Longer, Follow {
    target, inherit_velocity, snap_position, snap_rotation, look_at, offset, extras, ride
});

impl Serialize for Follow {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let follow = &self.clone().sharing_extras(None);
        match (self.ride, serializer.is_human_readable()) {
            (false, _) => v1::Follow::of(follow).serialize(serializer),
            (true, true) => Longer::of(follow).serialize(serializer),
            (true, false) => (0_u64, Longer::of(follow)).serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Follow {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer
            .deserialize_struct("Follow", FIELDS, EitherForm)
            .map(Form::live)
    }
}

struct EitherForm;

impl<'de> Visitor<'de> for EitherForm {
    type Value = Longer;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the fields of a Follow")
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Longer, A::Error> {
        Longer::deserialize(MapAccessDeserializer::new(fields))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<Longer, A::Error> {
        fn next<'de, A: SeqAccess<'de>, T: Deserialize<'de>>(
            fields: &mut A,
        ) -> Result<T, A::Error> {
            fields
                .next_element()?
                .ok_or_else(|| Error::custom("a Follow ends too soon"))
        }
        let bits = next(&mut fields)?;
        if bits == 0 {
            return next(&mut fields);
        }
        let target = NodeId::from_bits(bits);
        Ok(Longer {
            target: target.ok_or_else(|| Error::custom(format!("{bits} is not a node handle")))?,
            inherit_velocity: next(&mut fields)?,
            snap_position: next(&mut fields)?,
            snap_rotation: next(&mut fields)?,
            look_at: next(&mut fields)?,
            offset: next(&mut fields)?,
            extras: next(&mut fields)?,
            ride: false,
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Follower")]
pub(crate) struct StoredFollower {
    pub(crate) follow: Follow,
    pub(crate) aim: NodeId,
}

impl Form<Follower> for StoredFollower {
    fn of(Follower { follow, aim }: &Follower) -> Self {
        Self {
            follow: follow.clone(),
            aim: *aim,
        }
    }

    fn live(self) -> Follower {
        Follower {
            follow: self.follow,
            aim: self.aim,
        }
    }
}
