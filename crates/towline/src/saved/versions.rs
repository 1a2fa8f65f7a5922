//! Writes today's version, and reads any.
//!
//! A saved scene is `version`, `nodes`, and the rest under a key that its version chooses. So a
//! format that sorts its keys, and gives the version last, can be read in one pass too.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::ser::SerializeStruct;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Form, migrate, v1};
use crate::SavedScene;
use crate::scene::StoredState;

impl Serialize for SavedScene {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("SavedScene", 3)?;
        fields.serialize_field("version", &Self::VERSION)?;
        fields.serialize_field("nodes", &self.nodes)?;
        fields.serialize_field("parts", &StoredState::of(&self.state))?;
        fields.end()
    }
}

impl<'de> Deserialize<'de> for SavedScene {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        const FIELDS: &[&str] = &["version", "nodes", "parts", "state"];
        deserializer.deserialize_struct("SavedScene", FIELDS, AnyVersion)
    }
}

#[derive(Deserialize)]
#[serde(field_identifier, rename_all = "lowercase")]
enum Key {
    Version,
    Nodes,
    /// The key of the state from version 2 on.
    Parts,
    /// The key of the state in version 1.
    State,
    #[serde(other)]
    Other,
}

fn known<E: de::Error>(version: u32) -> Result<u32, E> {
    match version {
        1..=SavedScene::VERSION => Ok(version),
        _ => Err(E::custom(format!(
            "the saved state has format version {version}, and this towline reads up to version {}",
            SavedScene::VERSION
        ))),
    }
}

thread_local! {
    /// The version of the state that is being read from a format without keys. There nothing in the
    /// bytes tells that a field is missing, and serde passes no context down.
    static READING: Cell<u32> = const { Cell::new(SavedScene::VERSION) };
}

/// Sets `READING` for as long as it lives.
struct Reading {
    earlier: u32,
}

impl Reading {
    fn begin(version: u32) -> Self {
        let earlier = READING.replace(version);
        Self { earlier }
    }
}

impl Drop for Reading {
    fn drop(&mut self) {
        READING.set(self.earlier);
    }
}

/// Reads a field that version 3 added. An older state has its default.
pub(crate) fn since_v3<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    deserializer: D,
) -> Result<T, D::Error> {
    match READING.get() {
        3.. => T::deserialize(deserializer),
        _ => Ok(T::default()),
    }
}

fn assemble(nodes: v1::Nodes, parts: StoredState) -> SavedScene {
    let state = parts.live();
    SavedScene { nodes, state }
}

struct AnyVersion;

impl<'de> Visitor<'de> for AnyVersion {
    type Value = SavedScene;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a saved scene")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<SavedScene, A::Error> {
        let missing = de::Error::missing_field;
        let version = known(fields.next_element()?.ok_or_else(|| missing("version"))?)?;
        let nodes = fields.next_element()?.ok_or_else(|| missing("nodes"))?;
        let parts = match version {
            1 => fields
                .next_element()?
                .map(|old| migrate::from_v1(&nodes, old)),
            _ => {
                let _reading = Reading::begin(version);
                fields.next_element()?
            }
        };
        Ok(assemble(nodes, parts.ok_or_else(|| missing("parts"))?))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<SavedScene, A::Error> {
        let (mut version, mut nodes, mut parts, mut old) = (None, None, None, None);
        while let Some(key) = fields.next_key()? {
            match key {
                Key::Version => version = Some(known(fields.next_value()?)?),
                Key::Nodes => nodes = Some(fields.next_value()?),
                Key::Parts => parts = Some(fields.next_value()?),
                Key::State => old = Some(fields.next_value()?),
                Key::Other => _ = fields.next_value::<IgnoredAny>()?,
            }
        }
        let missing = de::Error::missing_field;
        let version = version.ok_or_else(|| missing("version"))?;
        let nodes = nodes.ok_or_else(|| missing("nodes"))?;
        let parts = match version {
            1 => migrate::from_v1(&nodes, old.ok_or_else(|| missing("state"))?),
            _ => parts.ok_or_else(|| missing("parts"))?,
        };
        Ok(assemble(nodes, parts))
    }
}
