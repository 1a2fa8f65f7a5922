use towline::{Follow, Scene};

use super::{Change, Component, Outcome};
use crate::format::Absent::{Number, Optional, Required};
use crate::format::fields::{NOT_NEGATIVE, POSITIVE, SOCKET, switch};
use crate::format::{Field, Kind, Record, Shape};
use crate::stage::Cast;
use crate::stage::Director;

const DOC: &str = "Tracks a target without being its child.";

pub(super) const COMPONENT: Component = Component {
    loose_end: |director, scene, link, _| director.unknown_socket(scene, link, "target"),
    ..Component::new(&FOLLOW, DOC, install)
};

#[rustfmt::skip]
static FOLLOW: Shape = Shape::new("Follow", &[
    Field::new("target", Kind::LooseEntity, Required, "The name of the entity to follow."),
    SOCKET,
    switch("inheritVelocity", "Move along with the target's velocity."),
    switch("ride", "Move and turn with the target, whatever moves it. It wins over inheritVelocity."),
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

fn install(director: &mut Director, scene: &mut Scene, change: Change) -> Outcome {
    let Some(record) = change.touched("Follow") else {
        return Ok(());
    };
    let follow = record.map(|record| follow(record, &director.cast));
    director.blame("Follow", scene.set_follow(change.node, follow))
}

fn follow(record: &Record, cast: &Cast) -> Follow {
    let offset = |name| record.point(name).unwrap_or_default();
    let mut follow = Follow::new(cast.node(record.text("target")))
        .inherit_velocity(record.flag("inheritVelocity"))
        .ride(record.flag("ride"))
        .snap_position(record.flag("snapPosition"))
        .snap_rotation(record.flag("snapRotation"))
        .look_at(record.flag("lookAt"))
        .offset(offset("offset"))
        .world_offset(offset("worldOffset"))
        .look_offset(offset("lookOffset"))
        .half_life(record.number("halfLife"))
        .stop_distance(record.number("stopDistance"));
    if let Some(socket) = record.given_text("socket") {
        follow = follow.socket(socket);
    }
    if let Some(seconds) = record.given_number("turnHalfLife") {
        follow = follow.turn_half_life(seconds);
    }
    if let Some(speed) = record.given_number("maxSpeed") {
        follow = follow.max_speed(speed);
    }
    follow
}
