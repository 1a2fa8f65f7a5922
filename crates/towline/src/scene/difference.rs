//! Finding where two scenes differ, by going through their saved forms side by side.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

use super::Scene;
use crate::NodeId;

/// The first thing in which two scenes differ: see [`Scene::difference`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The node, unless it is something of the whole scene's, such as its clock.
    pub node: Option<NodeId>,
    /// The driver, by its key in saved states. The node's pose and links are `node`.
    pub driver: String,
    /// The keys and indices that lead to the value in a saved state, such as `followers.half_life`.
    pub field: String,
    /// The value in each scene.
    pub values: [String; 2],
}

impl Scene {
    /// The first thing in which the [saved](Self::save) states of two scenes differ, or `None`.
    ///
    /// The clock comes first, and then the nodes by handle. Within a node its drivers come before its
    /// pose, since they are the likelier cause. Numbers are compared by their bits.
    pub fn difference(&self, other: &Self) -> Option<Difference> {
        let [own, other] = [self, other].map(|scene| {
            let bytes = rmp_serde::to_vec_named(&scene.save().without_unnamed_drivers());
            let value = rmp_serde::from_slice(&bytes.map_err(|error| error.to_string())?);
            value.map_err(|error| error.to_string())
        });
        // Only a custom driver can fail to serialize, and then its error stands for the scene.
        let [own, other] = [own, other].map(|value| value.unwrap_or_else(SavedValue::Text));
        Difference::of_scenes(&own, &other)
    }
}

impl Difference {
    /// It is worded with `name` for its node.
    pub fn describe(&self, name: impl Fn(NodeId) -> String) -> String {
        let Self {
            driver,
            field,
            values: [own, other],
            ..
        } = self;
        let subject = self.node.map_or("the scene".to_owned(), name);
        let dot = if field.is_empty() { "" } else { "." };
        format!("{subject} differs in {driver}{dot}{field}: {own} against {other}")
    }

    /// For two values that were read from saved scenes.
    #[doc(hidden)]
    pub fn of_scenes(own: &SavedValue, other: &SavedValue) -> Option<Self> {
        let parts = [own, other].map(|scene| {
            let mut parts = Parts::new();
            scene.split(&mut Vec::new(), &mut parts);
            parts
        });
        let keys: BTreeSet<_> = parts.iter().flat_map(Parts::keys).collect();
        keys.into_iter().find_map(|key| {
            let [own, other] = parts.each_ref().map(|parts| parts.get(key).copied());
            let (_, node, _, path) = key;
            Self::of_values(*node, path, own, other)
        })
    }

    /// `path` leads to both values, and starts with the driver.
    #[doc(hidden)]
    pub fn of_values(
        node: Option<NodeId>,
        path: &[&str],
        own: Option<&SavedValue>,
        other: Option<&SavedValue>,
    ) -> Option<Self> {
        let mut field = Vec::from_iter(path.iter().map(|&key| key.to_owned()));
        let mut values = [own, other];
        if own == other {
            return None;
        }
        while let [Some(own), Some(other)] = values
            && let Some((key, inner)) = own.first_unequal(other)
        {
            field.push(key);
            values = inner;
        }
        Some(Self {
            node,
            driver: field.first().cloned().unwrap_or_default(),
            field: field.get(1..).unwrap_or_default().join("."),
            values: values.map(|value| value.map_or("nothing".to_owned(), SavedValue::brief)),
        })
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.describe(|node| format!("node {node}")))
    }
}

/// Any value of a format that describes itself.
#[doc(hidden)]
#[derive(Debug, PartialEq, Eq)]
pub enum SavedValue {
    Nothing,
    Flag(bool),
    Whole(i128),
    /// By its bits.
    Number(u64),
    Text(String),
    List(Vec<Self>),
    Map(Vec<(String, Self)>),
}

/// The parts of a scene in the order of comparing: by rank, node, being an effect, and path.
type Parts<'a> = BTreeMap<(u8, Option<NodeId>, bool, Vec<&'a str>), &'a SavedValue>;

/// Keys that only group others.
const GROUPS: [&str; 4] = ["parts", "drivers", "shared", "bearings"];
/// What follows from the rest.
const EFFECTS: [&str; 4] = ["node", "motion", "recorders", "jumped"];

impl SavedValue {
    /// The value under a key of a map.
    pub fn get(&self, key: &str) -> Option<&Self> {
        Some(&self.entries().iter().find(|entry| entry.0 == key)?.1)
    }

    /// Those of a map, and none for any other value.
    pub fn entries(&self) -> &[(String, Self)] {
        match self {
            Self::Map(entries) => entries,
            _ => &[],
        }
    }

    /// The items of a list, and none for any other value.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::List(items) => items,
            _ => &[],
        }
    }

    /// The handle that it is, if it can be one.
    pub fn node(&self) -> Option<NodeId> {
        match *self {
            Self::Whole(bits) => NodeId::from_bits(bits.try_into().ok()?),
            _ => None,
        }
    }

    /// The node and the value of a row of a table, or of the list of nodes.
    fn row(&self) -> Option<(NodeId, &Self)> {
        match self.items() {
            [node, value] => Some((node.node()?, value)),
            _ => Some((self.get("id")?.node()?, self)),
        }
    }

    /// Goes down through maps, as far as the tables. The formats' readers limit the depth.
    fn split<'a>(&'a self, path: &mut Vec<&'a str>, parts: &mut Parts<'a>) {
        let shown = match path[..] {
            ["nodes", "living"] => vec!["node"],
            _ => Vec::from_iter(path.iter().copied().filter(|key| !GROUPS.contains(key))),
        };
        let is_effect = shown.first().is_some_and(|first| EFFECTS.contains(first));
        let rows: Option<Vec<_>> = self.items().iter().map(Self::row).collect();
        match (self, rows) {
            (Self::Map(entries), _) => {
                for (key, value) in entries {
                    path.push(key);
                    value.split(path, parts);
                    path.pop();
                }
            }
            (Self::List(_), Some(rows)) => {
                for (node, value) in rows {
                    parts.insert((1, Some(node), is_effect, shown.clone()), value);
                }
            }
            _ => {
                // A step too many shows in the time, and only by chance in what rounding has left of it.
                let rank = if shown == ["clock", "time"] { 0 } else { 2 };
                parts.insert((rank, None, is_effect, shown), self);
            }
        }
    }

    /// The first key or index under which two lists or two maps differ.
    fn first_unequal<'a>(&'a self, other: &'a Self) -> Option<(String, [Option<&'a Self>; 2])> {
        match (self, other) {
            (Self::List(own), Self::List(other)) => {
                let index =
                    (0..own.len().max(other.len())).find(|&at| own.get(at) != other.get(at))?;
                Some((index.to_string(), [own.get(index), other.get(index)]))
            }
            (Self::Map(own), Self::Map(theirs)) => {
                let index =
                    (0..own.len().max(theirs.len())).find(|&at| own.get(at) != theirs.get(at))?;
                let mut keys = [own.get(index), theirs.get(index)].into_iter().flatten();
                let (key, _) = keys.find(|(key, _)| self.get(key) != other.get(key))?;
                Some((key.clone(), [self.get(key), other.get(key)]))
            }
            _ => None,
        }
    }

    fn brief(&self) -> String {
        match self {
            Self::Nothing => "null".to_owned(),
            Self::Flag(flag) => flag.to_string(),
            Self::Whole(number) => number.to_string(),
            Self::Number(bits) => format!("{:?}", f64::from_bits(*bits)),
            Self::Text(text) => format!("{:?}", String::from_iter(text.chars().take(80))),
            Self::List(_) => "[…]".to_owned(),
            Self::Map(_) => "{…}".to_owned(),
        }
    }
}

impl<'de> Deserialize<'de> for SavedValue {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::Nothing)
    }
}

macro_rules! visit {
    ($($method:ident($($argument:ident: $kind:ty)?) => $value:expr;)*) => {$(
        fn $method<E>(self $(, $argument: $kind)?) -> Result<Self, E> {
            Ok($value)
        }
    )*};
}

impl<'de> Visitor<'de> for SavedValue {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    visit! {
        visit_unit() => Self::Nothing;
        visit_bool(flag: bool) => Self::Flag(flag);
        visit_u64(number: u64) => Self::Whole(number.into());
        visit_i64(number: i64) => Self::Whole(number.into());
        visit_f64(number: f64) => Self::Number(number.to_bits());
        visit_str(text: &str) => Self::Text(text.to_owned());
        visit_bytes(bytes: &[u8]) => Self::List(bytes.iter().map(|&byte| Self::Whole(byte.into())).collect());
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        let all = std::iter::from_fn(|| items.next_element().transpose());
        all.collect::<Result<_, _>>().map(Self::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self, A::Error> {
        let all = std::iter::from_fn(|| entries.next_entry().transpose());
        let keyed = |(key, value)| match key {
            Self::Text(key) => (key, value),
            key => (key.brief(), value),
        };
        all.map(|entry| entry.map(keyed))
            .collect::<Result<_, _>>()
            .map(Self::Map)
    }
}
