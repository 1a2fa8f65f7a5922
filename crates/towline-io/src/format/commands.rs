//! The table of commands.

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::Absent::{Flag, Number, Optional, Required, Word};
use super::fields::{
    ANY, COMPONENTS_FIELD, EASE, INDEX, INHERIT, NOT_NEGATIVE, SOCKET, TAGS, switch,
};
use super::{Field, Kind, Range, Record, Severity, Shape};
use crate::components::model::{LOOP, SPEED, TIME};
use crate::components::{COMPONENTS, transform::TRANSFORM};

/// The largest tick that a JSON number holds exactly.
pub(super) const TICKS: Range = Range::Whole(0, (1 << 53) - 1);

/// A command of the timeline or of a handler.
#[derive(Debug, Clone)]
pub(crate) struct Cue {
    /// `None` in a handler.
    pub(crate) tick: Option<u64>,
    pub(crate) op: Op,
    /// The name of the entity acted on.
    pub(crate) node: Box<str>,
    pub(crate) fields: Record,
}

impl Cue {
    pub(crate) fn keeps_velocity(&self) -> bool {
        matches!(self.op, Op::Attach | Op::Detach) && self.fields.flag("keepVelocity")
    }

    /// The new parent, owner or camera that it names.
    pub(crate) fn other_entity(&self) -> Option<&str> {
        match self.op {
            Op::Attach | Op::BlendTo => self.fields.given_text("to"),
            Op::Own => self.fields.given_text("by"),
            _ => None,
        }
    }
}

impl Serialize for Cue {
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

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Op {
    Attach,
    Detach,
    Own,
    Spawn,
    Set,
    Teleport,
    Despawn,
    ActivatePath,
    DeactivatePath,
    Spin,
    MoveTo,
    TurnTo,
    ScaleTo,
    CancelTweens,
    Play,
    StopLayer,
    BlendTo,
    StopBlend,
    SetLayer,
    SetBoneOffset,
    PauseClips,
    PausePath,
    PauseTweens,
    RecordWindow,
}

impl Op {
    pub(crate) fn name(self) -> &'static str {
        self.shape().name
    }

    /// The fields beside `tick`, `op` and `node`.
    pub(super) fn shape(self) -> &'static Shape {
        &OPS[self as usize].2
    }
}

const KEEP: Field = Field::new(
    "keep",
    Kind::Word(&["world", "position", "local"]),
    Word("world"),
    "What stays as it is: the world matrix, the world position or the local pose.",
);
const KEEP_VELOCITY: Field = switch(
    "keepVelocity",
    "Give the node the Velocity that carries on its world motion of the last step.",
);
const SECONDS: Field = Field::new("seconds", NOT_NEGATIVE, Required, "How long it takes.");

const LAYER: Field = Field::new(
    "layer",
    Kind::Number(INDEX),
    Number(0.0),
    "The layer, which plays one clip at a time.",
);
const FADE: Field = Field::new(
    "fade",
    NOT_NEGATIVE,
    Number(0.0),
    "Seconds over which what the layer shows now fades out.",
);
const PAUSED: Field = Field::new("paused", Kind::Flag, Flag(true), "False resumes.");

#[rustfmt::skip]
static FRAME: Shape = Shape::new("Frame", &[
    Field::new("clip", Kind::Clip, Required, "A clip's name or index."),
    Field::new("time", ANY, Number(0.0), "Seconds into it."),
]);

/// In the order of [`Op`].
#[rustfmt::skip]
pub(super) static OPS: [(Op, &str, Shape); 24] = [
    (Op::Attach, "Gives the node a parent, and cancels its active path.", Shape::new("attach", &[
        Field::new("to", Kind::Entity, Required, "The new parent."),
        SOCKET,
        KEEP,
        Field::new("at", Kind::Point, Optional, "The new local position, in place of keep."),
        Field::new("pose", Kind::Object(&TRANSFORM), Optional, "The whole new local pose, which wins over keep and at."),
        INHERIT,
        KEEP_VELOCITY,
    ]).either(&["keep"], &["at"])),
    (Op::Detach, "Makes the node a root.", Shape::new("detach", &[
        KEEP,
        Field::new("at", Kind::Point, Optional, "The new position, in place of keep."),
        KEEP_VELOCITY,
    ]).either(&["keep"], &["at"])),
    (Op::Own, "Gives the node an owner.", Shape::new("own", &[
        Field::new("by", Kind::EntityOrNull, Required, "The new owner, or null to release."),
    ])),
    (Op::Spawn, "Makes a new entity of this name.", Shape::new("spawn", &[TAGS, COMPONENTS_FIELD])),
    (Op::Set, "Changes the named fields, and adds components that were absent.", Shape::new("set", &[
        Field::new("components", Kind::Patch(&COMPONENTS), Required, "Null removes a component or resets a field."),
        Field::new("rig", Kind::Number(INDEX), Optional, "The place, from 0, of the one Constraint, Reach or Aim of a list that changes."),
    ])),
    (Op::Teleport, "Moves the node at once, and breaks its track.", Shape::new("teleport", &[
        Field::new("to", Kind::Point, Required, "A position in the world."),
        Field::new("rotation", Kind::Rotation, Optional, "A rotation in the world: a quaternion [x, y, z, w], or an angle about Z."),
    ])),
    (Op::Despawn, "Removes the node and all that it owns.", Shape::new("despawn", &[])),
    (Op::ActivatePath, "Starts one of the node's paths.", Shape::new("activatePath", &[
        Field::new("path", Kind::PathName(Severity::Error), Required, "The path's name."),
    ])),
    (Op::DeactivatePath, "Stops the active path.", Shape::new("deactivatePath", &[
        Field::new("path", Kind::Text, Optional, "Ignored: whichever path is active stops."),
    ])),
    (Op::Spin, "Turns the node about an axis.", Shape::new("spin", &[
        Field::new("axis", Kind::Direction, Required, "The axis to turn about."),
        Field::new("turns", ANY, Required, "How many whole turns. Negative turns go the other way."),
        SECONDS,
        Field::new("local", Kind::Flag, Flag(true), "The axis is in the node's own frame, not its parent's."),
        EASE,
    ])),
    (Op::MoveTo, "Moves the node to a local position.", Shape::new("moveTo", &[
        Field::new("to", Kind::Point, Required, "The position to reach."), SECONDS, EASE,
    ])),
    (Op::TurnTo, "Turns the node to a local rotation.", Shape::new("turnTo", &[
        Field::new("to", Kind::Rotation, Required, "A quaternion [x, y, z, w], or an angle about Z."), SECONDS, EASE,
    ])),
    (Op::ScaleTo, "Scales the node to a local scale.", Shape::new("scaleTo", &[
        Field::new("to", Kind::Scale, Required, "[x, y, z], or one number for all three."), SECONDS, EASE,
    ])),
    (Op::CancelTweens, "Stops the node's tweens where they are.", Shape::new("cancelTweens", &[])),
    (Op::Play, "Starts a clip on one layer of the node's model.", Shape::new("play", &[
        Field::new("clip", Kind::Clip, Required, "The clip's name or index."),
        LAYER,
        Field::new("mode", Kind::Word(&["blend", "override", "additive"]), Word("blend"), "How it meets the other layers."),
        Field::new("weight", NOT_NEGATIVE, Number(1.0), "How much of it shows."),
        FADE, TIME, SPEED, LOOP,
        Field::new("mask", Kind::Bone, Optional, "It moves only this bone and those below it."),
        Field::new("reference", Kind::WordOr(&["first", "rest"], &FRAME), Word("first"), "The pose at which an additive clip adds nothing."),
    ])),
    (Op::StopLayer, "Stops the clip on a layer.", Shape::new("stopLayer", &[LAYER, FADE])),
    (Op::BlendTo, "Takes the node to the live pose of another, and keeps it there.", Shape::new("blendTo", &[
        Field::new("to", Kind::Entity, Required, "The other entity, or this one to go back to its own drivers."), SECONDS, EASE,
    ])),
    (Op::StopBlend, "Ends the node's blends, and leaves it where it is.", Shape::new("stopBlend", &[])),
    (Op::SetLayer, "Changes the clip on a layer, which goes on from where it is.", Shape::new("setLayer", &[
        LAYER,
        Field::new("weight", NOT_NEGATIVE, Optional, "How much of it shows."),
        Field::new("speed", ANY, Optional, "A negative speed plays backwards."),
    ])),
    (Op::SetBoneOffset, "Moves, turns and scales a bone after the clips.", Shape::new("setBoneOffset", &[
        Field::new("bone", Kind::Text, Required, "The bone's name."),
        Field::new("offset", Kind::Object(&TRANSFORM), Optional, "A pose in the frame that the clips gave it. Without one the offset is removed."),
    ])),
    (Op::PauseClips, "Holds the node's clips and fades where they are.", Shape::new("pauseClips", &[PAUSED])),
    (Op::PausePath, "Holds the active path where it is.", Shape::new("pausePath", &[PAUSED])),
    (Op::PauseTweens, "Holds the node's tweens where they are.", Shape::new("pauseTweens", &[PAUSED])),
    (Op::RecordWindow, "Keeps the last seconds of the node's world pose.", Shape::new("recordWindow", &[
        Field::new("seconds", NOT_NEGATIVE, Optional, "How much to keep. Without it the node stops recording."),
    ])),
];

#[cfg(test)]
mod tests {
    #[test]
    fn every_op_finds_its_own_row() {
        for (op, _, shape) in &super::OPS {
            assert_eq!(op.name(), shape.name);
        }
    }
}
