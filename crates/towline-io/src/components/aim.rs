use towline::{Aim, Axes, Scene};

use super::{Change, Component, Outcome, axes};
use crate::format::Absent::{Number, Optional, Required};
use crate::format::fields::{AXIS, BONE, NOT_NEGATIVE, POSITIVE, SHARE};
use crate::format::{Field, Kind, Record, Shape};
use crate::stage::{Director, check_rigs};

const DOC: &str = "Turns the nose to a target, within limits. One, or a list.";

pub(super) const COMPONENT: Component = Component {
    check: |director, scene, change| {
        check_rigs(change, "Aim", &["target"]).and(aims(director, scene, change).map(drop))
    },
    loose_end: |director, scene, rig, _| director.unknown_target_socket(scene, rig, &["target"]),
    ..Component::new(&AIM, DOC, install)
        .newer()
        .held_as("Aim", Kind::Several(&AIM))
};

#[rustfmt::skip]
static AIM: Shape = Shape::new("Aim", &[
    Field::new("target", Kind::Target, Required, "What to aim at. A bare point is in the world."),
    BONE,
    Field::new("yaw", Kind::Limits, Optional, "The least and the most yaw, right-handed about the input pose's up axis."),
    Field::new("pitch", Kind::Limits, Optional, "The least and the most pitch toward that axis."),
    Field::new("weight", SHARE, Number(1.0), "Scales both angles."),
    Field::new("halfLife", NOT_NEGATIVE, Number(0.0), "Seconds in which half of each angle closes."),
    Field::new("maxTurnRate", POSITIVE, Optional, "The most radians a second for each angle."),
    Field::new("muzzle", Kind::Point, Optional, "The local point from which the ray along the nose starts."),
    Field::new("forward", AXIS, Optional, "The nose, in place of the node's."),
    Field::new("up", AXIS, Optional, "The up axis, in place of the node's."),
]);

fn install(director: &mut Director, scene: &mut Scene, change: Change) -> Outcome {
    let has_new_axes = change.patch.names("Axes") && change.merged.names("Aim");
    if !change.patch.names("Aim") && !has_new_axes {
        return Ok(());
    }
    let aims = aims(director, scene, change)?;
    director.blame("Aim", scene.set_aims(change.node, aims))
}

fn aims(director: &Director, scene: &Scene, change: Change) -> Result<Vec<Aim>, String> {
    let own = axes::own(director, scene, change)?;
    let axes = |aim: &Record| {
        own.filter(|_| aim.get("bone").is_none())
            .unwrap_or(scene.axes())
    };
    let records = change.merged.several("Aim");
    records
        .map(|record| aim(record, director, axes(record)))
        .collect()
}

fn aim(record: &Record, director: &Director, axes: Axes) -> Result<Aim, String> {
    let mut aim = Aim::new(
        director
            .rig_target(record, "target")
            .ok_or("Aim needs \"target\"")?,
    )
    .weight(record.number("weight"))
    .half_life(record.number("halfLife"))
    .muzzle(record.point("muzzle").unwrap_or_default());
    if let Some(bone) = record.given_text("bone") {
        aim = aim.bone(bone);
    }
    if let Some([least, most]) = record.pair("yaw") {
        aim = aim.yaw(least, most);
    }
    if let Some([least, most]) = record.pair("pitch") {
        aim = aim.pitch(least, most);
    }
    if let Some(rate) = record.given_number("maxTurnRate") {
        aim = aim.max_turn_rate(rate);
    }
    if record.get("forward").or(record.get("up")).is_some() {
        aim = aim.axes(director.blame("Aim.forward and Aim.up", record.axes(axes))?);
    }
    Ok(aim)
}
