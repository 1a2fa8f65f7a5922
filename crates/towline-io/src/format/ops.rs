//! The table of commands: the fields of each, and the core's [`Command`] that it stands for.

use towline::glam::{DQuat, DVec3, DVec4};
use towline::{Attach, Command, Keep, NodeId, Pose, Sample, Tween};

use self::Action::{Core, Play, Set, Spawn};
use super::Absent::{Flag, Number, Optional, Required, Word};
use super::fields::{
    ANY, COMPONENTS_FIELD, EASE, INDEX, INHERIT, NOT_NEGATIVE, SOCKET, TAGS, switch,
};
use super::{Field, Kind, Record, Severity, Shape, about_z, unit};
use crate::components::COMPONENTS;
use crate::components::model::{LOOP, SPEED, TIME};
use crate::components::transform::{self, TRANSFORM};

#[derive(Debug)]
pub(crate) struct Op {
    pub(super) doc: &'static str,
    /// The op's name, and its fields beside `tick`, `op` and `node`.
    pub(super) shape: Shape,
    pub(crate) action: Action,
}

/// What an op does. Those that name components, clips or masks need the stage.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Action {
    /// Makes the command from the node, the other entity's node and the checked fields.
    Core(fn(NodeId, Option<NodeId>, &Record) -> Command),
    Spawn,
    Set,
    Play,
    Copy,
}

impl Op {
    const fn new(doc: &'static str, shape: Shape, action: Action) -> Self {
        Self { doc, shape, action }
    }

    pub(crate) fn name(&self) -> &'static str {
        self.shape.name
    }

    pub(crate) fn is_spawn(&self) -> bool {
        matches!(self.action, Spawn)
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

#[rustfmt::skip]
static BLEND_CLIP: Shape = Shape::new("BlendClip", &[
    Field::new("clip", Kind::Clip, Required, "A clip's name or index."),
    Field::new("at", Kind::BlendPoint, Required, "Where it has all the weight: a number or [x, y]."),
    Field::new("phase", ANY, Number(0.0), "The share of a lap by which it is ahead of the blend."),
    Field::new("sync", Kind::Flag, Flag(true), "False lets it run on its own clock, as an idle does."),
]);

fn check_play(play: &Record, _: bool) -> Result<(), String> {
    match (play.get("clip"), play.list("clips"), play.get("at")) {
        (None, [], _) => {
            Err("the field \"clip\" is missing, and there are no \"clips\" to blend".into())
        }
        (_, [], Some(_)) => Err("\"at\" needs \"clips\" to blend".into()),
        _ => Ok(()),
    }
}

#[rustfmt::skip]
pub(super) static OPS: [Op; 27] = [
    Op::new("Gives the node a parent, and cancels its active path.", Shape::new("attach", &[
        Field::new("to", Kind::Entity, Required, "The new parent."),
        SOCKET,
        KEEP,
        Field::new("at", Kind::Point, Optional, "The new local position, in place of keep."),
        Field::new("pose", Kind::Object(&TRANSFORM), Optional, "The whole new local pose, which wins over keep and at."),
        INHERIT,
        KEEP_VELOCITY,
    ]).either(&["keep"], &["at"]), Core(attach)),
    Op::new("Makes the node a root.", Shape::new("detach", &[
        KEEP,
        Field::new("at", Kind::Point, Optional, "The new position, in place of keep."),
        KEEP_VELOCITY,
    ]).either(&["keep"], &["at"]), Core(detach)),
    Op::new("Gives the node an owner.", Shape::new("own", &[
        Field::new("by", Kind::EntityOrNull, Required, "The new owner, or null to release."),
    ]), Core(|node, by, _| Command::Own { node, by })),
    Op::new("Makes a new entity of this name.", Shape::new("spawn", &[TAGS, COMPONENTS_FIELD]), Spawn),
    Op::new("Copies the entity and all that it owns, in mid-motion.", Shape::new("copy", &[
        Field::new("suffix", Kind::Text, Required, "What is added to the name of each entity that is copied."),
    ]), Action::Copy),
    Op::new("Changes the named fields, and adds components that were absent.", Shape::new("set", &[
        Field::new("components", Kind::Patch(&COMPONENTS), Required, "Null removes a component or resets a field."),
        Field::new("rig", Kind::Number(INDEX), Optional, "The place, from 0, of the one Constraint, Reach, Aim or Spring of a list that changes."),
    ]), Set),
    Op::new("Moves the node at once, and breaks its track.", Shape::new("teleport", &[
        Field::new("to", Kind::Point, Required, "A position in the world."),
        Field::new("rotation", Kind::Rotation, Optional, "A rotation in the world: a quaternion [x, y, z, w], or an angle about Z."),
    ]), Core(teleport)),
    Op::new("Removes the node and all that it owns.", Shape::new("despawn", &[]),
        Core(|node, _, _| Command::Despawn { node })),
    Op::new("Starts one of the node's paths.", Shape::new("activatePath", &[
        Field::new("path", Kind::PathName(Severity::Error), Required, "The path's name."),
    ]), Core(|node, _, f| Command::ActivatePath { node, path: f.text("path").into() })),
    Op::new("Stops the active path.", Shape::new("deactivatePath", &[
        Field::new("path", Kind::Text, Optional, "Ignored: whichever path is active stops."),
    ]), Core(|node, _, _| Command::DeactivatePath { node })),
    Op::new("Turns the node about an axis.", Shape::new("spin", &[
        Field::new("axis", Kind::Direction, Required, "The axis to turn about."),
        Field::new("turns", ANY, Required, "How many whole turns. Negative turns go the other way."),
        SECONDS,
        Field::new("local", Kind::Flag, Flag(true), "The axis is in the node's own frame, not its parent's."),
        EASE,
    ]), Core(spin)),
    Op::new("Moves the node to a local position.", Shape::new("moveTo", &[
        Field::new("to", Kind::Point, Required, "The position to reach."), SECONDS, EASE,
    ]), Core(|node, _, f| tween(node, f, Tween::move_to(point(f, "to"), f.number("seconds"))))),
    Op::new("Turns the node to a local rotation.", Shape::new("turnTo", &[
        Field::new("to", Kind::Rotation, Required, "A quaternion [x, y, z, w], or an angle about Z."), SECONDS, EASE,
    ]), Core(|node, _, f| tween(node, f, Tween::turn_to(rotation(f, "to").unwrap_or_default(), f.number("seconds"))))),
    Op::new("Scales the node to a local scale.", Shape::new("scaleTo", &[
        Field::new("to", Kind::Scale, Required, "[x, y, z], or one number for all three."), SECONDS, EASE,
    ]), Core(|node, _, f| tween(node, f, Tween::scale_to(point(f, "to"), f.number("seconds"))))),
    Op::new("Stops the node's tweens where they are.", Shape::new("cancelTweens", &[]),
        Core(|node, _, _| Command::CancelTweens { node })),
    Op::new("Starts a clip or a blend on one layer of the node's model.", Shape::new("play", &[
        Field::new("clip", Kind::Clip, Optional, "The clip's name or index."),
        Field::new("clips", Kind::List(&Kind::Object(&BLEND_CLIP)), Optional, "In place of clip: up to 32 on a line or a plane, which keep one phase."),
        Field::new("at", Kind::BlendPoint, Optional, "Where among the clips the blend is. By default 0."),
        LAYER,
        Field::new("mode", Kind::Word(&["blend", "override", "additive"]), Word("blend"), "How it meets the other layers."),
        Field::new("weight", NOT_NEGATIVE, Number(1.0), "How much of it shows."),
        FADE, TIME, SPEED, LOOP,
        Field::new("mask", Kind::Bone, Optional, "It moves only this bone and those below it."),
        Field::new("reference", Kind::WordOr(&["first", "rest"], &FRAME), Word("first"), "The pose at which an additive clip adds nothing."),
    ]).either(&["clip"], &["clips"]).ruled_by(check_play), Play),
    Op::new("Stops the clip on a layer.", Shape::new("stopLayer", &[LAYER, FADE]),
        Core(|node, _, f| Command::StopLayer { node, layer: layer(f), fade: f.number("fade") })),
    Op::new("Takes the node to the live pose of another, and keeps it there.", Shape::new("blendTo", &[
        Field::new("to", Kind::Entity, Required, "The other entity, or this one to go back to its own drivers."), SECONDS, EASE,
    ]), Core(|node, to, f| Command::BlendTo { node, to: to.unwrap_or(node), seconds: f.number("seconds"), ease: f.ease() })),
    Op::new("Ends the node's blends, and leaves it where it is.", Shape::new("stopBlend", &[]),
        Core(|node, _, _| Command::StopBlend { node })),
    Op::new("Changes the clip on a layer, which goes on from where it is.", Shape::new("setLayer", &[
        LAYER,
        Field::new("weight", NOT_NEGATIVE, Optional, "How much of it shows."),
        Field::new("speed", ANY, Optional, "A negative speed plays backwards."),
        Field::new("at", Kind::BlendPoint, Optional, "Where among its clips a blend is."),
    ]), Core(|node, _, f| Command::SetLayer { node, layer: layer(f), weight: f.given_number("weight"), speed: f.given_number("speed"), at: f.blend_point("at") })),
    Op::new("Moves, turns and scales a bone after the clips.", Shape::new("setBoneOffset", &[
        Field::new("bone", Kind::Text, Required, "The bone's name."),
        Field::new("offset", Kind::Object(&TRANSFORM), Optional, "A pose in the frame that the clips gave it. Without one the offset is removed."),
    ]), Core(|node, _, f| Command::SetBoneOffset { node, bone: f.text("bone").into(), offset: pose(f, "offset").map(Box::new) })),
    Op::new("Holds the node's clips and fades where they are.", Shape::new("pauseClips", &[PAUSED]),
        Core(|node, _, f| Command::PauseClips { node, paused: f.flag("paused") })),
    Op::new("Holds the active path where it is.", Shape::new("pausePath", &[PAUSED]),
        Core(|node, _, f| Command::PausePath { node, paused: f.flag("paused") })),
    Op::new("Holds the node's tweens where they are.", Shape::new("pauseTweens", &[PAUSED]),
        Core(|node, _, f| Command::PauseTweens { node, paused: f.flag("paused") })),
    Op::new("Keeps the last seconds of the node's world pose.", Shape::new("recordWindow", &[
        Field::new("seconds", NOT_NEGATIVE, Optional, "How much to keep. Without it the node stops recording."),
    ]), Core(|node, _, f| Command::RecordWindow { node, seconds: f.given_number("seconds") })),
    Op::new("Gives a Remote node the place that a server had it in.", Shape::new("addSample", &[
        Field::new("time", ANY, Required, "The moment, on the server's clock."),
        Field::new("position", Kind::Point, Required, "A position in the world, or in the frame."),
        Field::new("rotation", Kind::Rotation, Optional, "A quaternion [x, y, z, w], or an angle about Z."),
        Field::new("frame", Kind::Entity, Optional, "The entity that it is relative to."),
        SOCKET,
        Field::new("jumps", Kind::Number(INDEX), Number(0.0), "How often it has jumped on the server. Where that changes there is a cut."),
    ]), Core(add_sample)),
    Op::new("Puts the node right at once, while it is drawn easing over.", Shape::new("correct", &[
        Field::new("to", Kind::Point, Required, "A position in the world."),
        Field::new("rotation", Kind::Rotation, Optional, "A rotation in the world: a quaternion [x, y, z, w], or an angle about Z."),
        Field::new("halfLife", NOT_NEGATIVE, Number(0.1), "The seconds in which half of what is drawn wrong goes away."),
    ]), Core(correct)),
];

fn add_sample(node: NodeId, frame: Option<NodeId>, fields: &Record) -> Command {
    let mut sample = Sample::new(fields.number("time"), point(fields, "position"))
        .rotation(rotation(fields, "rotation").unwrap_or_default())
        .on(frame)
        .jumps(fields.number("jumps") as u32);
    sample.socket = fields.given_text("socket").map(Into::into);
    let sample = Box::new(sample);
    Command::AddSample { node, sample }
}

fn correct(node: NodeId, _: Option<NodeId>, fields: &Record) -> Command {
    Command::Correct {
        node,
        to: point(fields, "to"),
        rotation: rotation(fields, "rotation").map(Box::new),
        half_life: fields.number("halfLife"),
    }
}

fn attach(node: NodeId, parent: Option<NodeId>, fields: &Record) -> Command {
    let mut how = Attach::to(parent)
        .keep(keep(fields))
        .keep_velocity(fields.flag("keepVelocity"));
    if fields.get("inherit").is_some() {
        how = how.inherit(fields.inherit());
    }
    if let Some(socket) = fields.given_text("socket") {
        how = how.socket(socket);
    }
    if let Some(grip) = pose(fields, "pose") {
        how = how.pose(grip);
    }
    let how = Box::new(how);
    Command::AttachWith { node, how }
}

fn detach(node: NodeId, _: Option<NodeId>, fields: &Record) -> Command {
    let keep = keep(fields);
    if !fields.flag("keepVelocity") {
        return Command::Detach { node, keep };
    }
    let how = Box::new(Attach::to(None).keep(keep).keep_velocity(true));
    Command::AttachWith { node, how }
}

fn teleport(node: NodeId, _: Option<NodeId>, fields: &Record) -> Command {
    let to = point(fields, "to");
    match rotation(fields, "rotation") {
        Some(rotation) => Command::TeleportTurned { node, to, rotation },
        None => Command::Teleport { node, to },
    }
}

fn spin(node: NodeId, _: Option<NodeId>, fields: &Record) -> Command {
    let axis = unit(point(fields, "axis").extend(0.0)).unwrap_or_default();
    let (turns, seconds) = (fields.number("turns"), fields.number("seconds"));
    let spin = Tween::spin(axis.truncate(), turns, seconds);
    tween(node, fields, spin.local(fields.flag("local")))
}

fn tween(node: NodeId, fields: &Record, tween: Tween) -> Command {
    let tween = tween.ease(fields.ease());
    Command::Tween { node, tween }
}

fn keep(fields: &Record) -> Keep {
    match (fields.point("at"), fields.text("keep")) {
        (Some(point), _) => Keep::At(point),
        (_, "position") => Keep::Position,
        (_, "local") => Keep::Local,
        _ => Keep::World,
    }
}

fn layer(fields: &Record) -> u32 {
    fields.number("layer") as u32
}

fn point(fields: &Record, name: &str) -> DVec3 {
    fields.point(name).unwrap_or_default()
}

fn pose(fields: &Record, name: &str) -> Option<Pose> {
    transform::pose(fields.record(name)?, Pose::IDENTITY).ok()
}

fn rotation(fields: &Record, name: &str) -> Option<DQuat> {
    let quaternion = || unit(DVec4::from_array(fields.numbers(name)?)).map(DQuat::from_vec4);
    fields.given_number(name).map(about_z).or_else(quaternion)
}
