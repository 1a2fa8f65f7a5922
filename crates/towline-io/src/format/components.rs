//! The table of components.

use super::Absent::{Flag, Number, Optional, Required, Word};
use super::{Absent, Field, Kind, Range, Severity, Shape};

pub(super) const ANY: Kind = Kind::Number(Range::Any);
pub(super) const NOT_NEGATIVE: Kind = Kind::Number(Range::NotNegative);
const POSITIVE: Kind = Kind::Number(Range::Positive);
pub(super) const INDEX: Range = Range::Whole(0, u32::MAX as u64);
const CAPACITY: Kind = Kind::Number(Range::Whole(2, towline::History::MAX_SAMPLES as u64));

const fn number(name: &'static str, default: f64, doc: &'static str) -> Field {
    Field::new(name, ANY, Number(default), doc)
}

const fn switch(name: &'static str, doc: &'static str) -> Field {
    Field::new(name, Kind::Flag, Flag(false), doc)
}

const fn component(shape: &'static Shape, doc: &'static str) -> Field {
    Field::new(shape.name, Kind::Object(shape), Optional, doc)
}

const fn half_extent(name: &'static str, absent: Absent) -> Field {
    Field::new(name, NOT_NEGATIVE, absent, "Half the size along this axis.")
}

pub(super) const SOCKET: Field = Field::new(
    "socket",
    Kind::Text,
    Optional,
    "The name of a node below that entity, such as a bone.",
);
pub(super) const EASE: Field = Field::new(
    "ease",
    Kind::Ease,
    Word("linear"),
    "How progress follows time.",
);
pub(super) const TAGS: Field = Field::new(
    "tags",
    Kind::List(&Kind::Text),
    Optional,
    "Labels. freighter-head, waypoint and asteroid switch on a leader, a gate and an obstacle.",
);
pub(super) const COMPONENTS_FIELD: Field = Field::new(
    "components",
    Kind::Object(&COMPONENTS),
    Optional,
    "What the entity is and what moves it. Other systems' components are kept.",
);

#[rustfmt::skip]
pub(crate) static ENTITY: Shape = Shape::new("Entity", &[TAGS, COMPONENTS_FIELD]);

#[rustfmt::skip]
pub(crate) static COMPONENTS: Shape = Shape::new("Components", &[
    component(&TRANSFORM, "The local pose. Without it the node has no pose.").or("Transform6DOF"),
    component(&VELOCITY, "Linear and angular velocity, in the parent's frame.").or("Velocity6DOF"),
    component(&PARENT, "Where the node is: its pose is relative to this entity."),
    component(&OWNER, "How long the node lives: it dies with this entity."),
    component(&FOLLOW, "Tracks a target without being its child."),
    component(&FREIGHTER_HEAD, "Leads a convoy, if tagged freighter-head. With a velocity, the helm flies it."),
    component(&FREIGHTER_CAR, "Rides a leader's track."),
    component(&WAYPOINT, "A gate for helms, if tagged waypoint."),
    component(&RENDERABLE, "How the entity is drawn."),
    component(&COLLIDER, "The size of an obstacle, if tagged asteroid."),
    component(&SURFACE, "A shape on which paths can land."),
    Field::new("Paths", Kind::Named(&PATH), Optional, "Paths by name. One at most is active."),
    Field::new("On", Kind::List(&Kind::Object(&HANDLER)), Optional, "Commands to run on this entity's events, in order."),
    component(&MODEL, "A glTF model, whose nodes become sockets."),
]);

#[rustfmt::skip]
pub(super) static TRANSFORM: Shape = Shape::new("Transform", &[
    number("x", 0.0, "Position."), number("y", 0.0, "Position."), number("z", 0.0, "Position."),
    number("qx", 0.0, "Rotation, as a quaternion that is normalised on load."),
    number("qy", 0.0, "Rotation, as a quaternion that is normalised on load."),
    number("qz", 0.0, "Rotation, as a quaternion that is normalised on load."),
    number("qw", 1.0, "Rotation, as a quaternion that is normalised on load."),
    Field::new("angle", ANY, Optional, "Rotation about Z in radians, in place of a quaternion."),
    number("sx", 1.0, "Scale."), number("sy", 1.0, "Scale."), number("sz", 1.0, "Scale."),
]).either(&["qx", "qy", "qz", "qw"], &["angle"]);

#[rustfmt::skip]
static VELOCITY: Shape = Shape::new("Velocity", &[
    number("vx", 0.0, "Units a second."), number("vy", 0.0, "Units a second."), number("vz", 0.0, "Units a second."),
    number("wx", 0.0, "Radians a second."), number("wy", 0.0, "Radians a second."), number("wz", 0.0, "Radians a second."),
    switch("external", "Followers read the velocity, but something else moves the body."),
]);

#[rustfmt::skip]
static PARENT: Shape = Shape::new("Parent", &[
    Field::new("entity", Kind::Entity, Required, "The parent's name."),
    SOCKET,
]);

#[rustfmt::skip]
static OWNER: Shape = Shape::new("Owner", &[
    Field::new("entity", Kind::Entity, Required, "The owner's name."),
]);

#[rustfmt::skip]
static FOLLOW: Shape = Shape::new("Follow", &[
    Field::new("target", Kind::LooseEntity, Required, "The name of the entity to follow."),
    SOCKET,
    switch("inheritVelocity", "Move along with the target's velocity."),
    switch("snapPosition", "Take the target's position."),
    switch("snapRotation", "Take the target's rotation."),
    switch("lookAt", "Turn the nose to the target, keeping upright."),
    Field::new("offset", Kind::Point, Optional, "Added to the position, in the target's frame."),
    Field::new("worldOffset", Kind::Point, Optional, "Added to the position, in the world's frame."),
    Field::new("lookOffset", Kind::Point, Optional, "The point to look at, in the target's frame."),
    Field::new("halfLife", NOT_NEGATIVE, Number(0.0), "Seconds in which half the gap closes."),
    Field::new("turnHalfLife", NOT_NEGATIVE, Optional, "The same for rotation. By default it is halfLife."),
    Field::new("stopDistance", NOT_NEGATIVE, Number(0.0), "How far short of the target to stop."),
    Field::new("maxSpeed", POSITIVE, Optional, "The top speed of the approach."),
]);

#[rustfmt::skip]
static FREIGHTER_HEAD: Shape = Shape::new("FreighterHead", &[
    Field::new("carSpacingSeconds", POSITIVE, Number(0.7), "Time between cars."),
    Field::new("carSpacingDistance", POSITIVE, Optional, "Distance between cars along the track, in place of a time."),
    Field::new("capacity", CAPACITY, Optional, "A fixed number of history samples. By default the history sizes itself."),
    number("clock", 0.0, "The helm's own clock, which drives its weave."),
    Field::new("currentWaypointIndex", Kind::Number(INDEX), Number(0.0), "The gate to steer for."),
    Field::new("cruiseSpeed", POSITIVE, Number(45.0), "Units a second."),
    Field::new("turnRate", POSITIVE, Number(1.0), "The fastest turn, in radians a second."),
]).either(&["carSpacingSeconds"], &["carSpacingDistance"]);

#[rustfmt::skip]
static FREIGHTER_CAR: Shape = Shape::new("FreighterCar", &[
    Field::new("index", Kind::Number(INDEX), Number(0.0), "The place in the convoy. 0 is nearest the leader."),
    Field::new("headEntityId", Kind::LooseEntity, Word(""), "The leader's name."),
]);

#[rustfmt::skip]
static WAYPOINT: Shape = Shape::new("Waypoint", &[
    Field::new("index", Kind::Number(INDEX), Number(0.0), "Gates are flown in ascending order."),
    Field::new("radius", POSITIVE, Number(10.0), "How near a leader must come."),
]);

#[rustfmt::skip]
static RENDERABLE: Shape = Shape::new("Renderable", &[
    Field::new("shape", Kind::OpenWord(&["plane", "box", "sphere", "cylinder", "freighter-head", "freighter-car"]),
        Word("box"), "Any other word draws as a box."),
    Field::new("glbSrc", Kind::Text, Optional, "A model to draw, relative to the scene file."),
    Field::new("color", Kind::Color, Optional, "\"#rrggbb\", \"#rgb\", a basic colour's name, 0xRRGGBB as a number, or [r, g, b]."),
    Field::new("radius", POSITIVE, Optional, "The size of a round shape."),
    half_extent("hx", Optional), half_extent("hy", Optional), half_extent("hz", Optional),
]);

#[rustfmt::skip]
static COLLIDER: Shape = Shape::new("Collider", &[
    Field::new("radius", POSITIVE, Optional, "The size of a sphere."),
    half_extent("hx", Optional), half_extent("hy", Optional), half_extent("hz", Optional),
]).either(&["radius"], &["hx", "hy", "hz"]);

#[rustfmt::skip]
static SURFACE: Shape = Shape::new("Surface", &[
    Field::new("shape", Kind::Word(&["plane", "box", "sphere", "cylinder"]), Required,
        "A plane faces +Y, and a cylinder stands along Y."),
    Field::new("radius", POSITIVE, Number(1.0), "The size of a sphere or a cylinder."),
    half_extent("hx", Number(1.0)), half_extent("hy", Number(1.0)), half_extent("hz", Number(1.0)),
]);

#[rustfmt::skip]
pub(super) static PATH: Shape = Shape::new("Path", &[
    Field::new("speed", POSITIVE, Required, "Units a second."),
    EASE,
    Field::new("waypoints", Kind::List(&Kind::Object(&LEG)), Required, "Where to go, in order. At least one."),
    switch("active", "Start at once."),
    Field::new("hold", NOT_NEGATIVE, Number(0.0), "Seconds to stay at the end before completing."),
    switch("loop", "Start again at the end."),
    switch("faceForward", "Turn the nose along the direction of travel."),
]);

#[rustfmt::skip]
static LEG: Shape = Shape::new("PathWaypoint", &[
    Field::new("to", Kind::Target, Required, "Where this leg ends."),
    Field::new("controls", Kind::List(&Kind::Target), Optional, "Bézier control points."),
]);

#[rustfmt::skip]
pub(super) static TARGET: Shape = Shape::new("Target", &[
    Field::new("entity", Kind::Entity, Required, "The entity to go to, wherever it moves."),
    SOCKET,
    Field::new("offset", Kind::Point, Optional, "A point in its frame."),
    Field::new("surface", Kind::Point, Optional, "A spot on its Surface, as [u, v, height]."),
]).either(&["offset"], &["surface"]);

#[rustfmt::skip]
pub(super) static HANDLER: Shape = Shape::new("Handler", &[
    Field::new("event", Kind::Word(&["pathComplete", "pathActivated", "attached", "detached", "targetLost", "gateCleared"]),
        Required, "The event of this entity that runs the command."),
    Field::new("path", Kind::PathName(Severity::Warning), Optional, "Only for this path."),
    Field::new("other", Kind::Entity, Optional, "Only when this is the other entity."),
    Field::new("do", Kind::Command, Required, "The command. Its node defaults to this entity."),
]);

#[rustfmt::skip]
pub(super) static MODEL: Shape = Shape::new("Model", &[
    Field::new("src", Kind::Text, Required, "A .glb or .gltf file, relative to the scene file, or builtin:knight."),
    Field::new("clip", Kind::Clip, Optional, "The clip to play, by name or index. Without one the model rests."),
    number("time", 0.0, "Where in the clip to start, in seconds."),
    number("speed", 1.0, "A negative speed plays backwards."),
    Field::new("loop", Kind::Flag, Flag(true), "Start again at the end, or hold the last pose."),
]);

const AXIS: Kind = Kind::Word(&["+x", "-x", "+y", "-y", "+z", "-z"]);

#[rustfmt::skip]
pub(super) static AXES: Shape = Shape::new("Axes", &[
    Field::new("forward", AXIS, Word("+z"), "Where a nose points."),
    Field::new("up", AXIS, Word("+y"), "What upright means."),
]);
