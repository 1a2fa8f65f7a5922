//! One command of a file: its tick, op, node and fields.

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::{Kind, Op, Range, Record};

/// The largest tick that a JSON number holds exactly.
pub(super) const TICKS: Range = Range::Whole(0, (1 << 53) - 1);

/// A command of the timeline or of a handler.
#[derive(Debug, Clone)]
pub(crate) struct FileCommand {
    /// `None` in a handler.
    pub(crate) tick: Option<u64>,
    pub(crate) op: &'static Op,
    /// The name of the entity acted on.
    pub(crate) node: Box<str>,
    pub(crate) fields: Record,
}

impl FileCommand {
    pub(crate) fn keeps_velocity(&self) -> bool {
        self.op.shape.has("keepVelocity") && self.fields.flag("keepVelocity")
    }

    /// The new parent, owner or camera that it names.
    pub(crate) fn other_entity(&self) -> Option<&str> {
        let mut fields = self.op.shape.fields.iter();
        let other = fields.find(|field| matches!(field.kind, Kind::Entity | Kind::EntityOrNull))?;
        self.fields.given_text(other.name)
    }
}

impl Serialize for FileCommand {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        if let Some(tick) = self.tick {
            map.serialize_entry("tick", &tick)?;
        }
        map.serialize_entry("op", self.op.name())?;
        map.serialize_entry("node", &self.node)?;
        self.fields.serialize_entries(&mut map)?;
        map.end()
    }
}
