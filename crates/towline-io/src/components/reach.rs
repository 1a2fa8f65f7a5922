use towline::{Error, Reach, Scene};

use super::{Change, Component, Outcome, parent};
use crate::format::Absent::{Number, Optional, Required};
use crate::format::fields::{BONE, SHARE, switch};
use crate::format::{Field, Kind, Range, Record, Shape};
use crate::stage::{Director, check_rigs};

const DOC: &str = "Turns the node's ancestors so that it lands on a target. One, or a list.";

const TARGETS: &[&str] = &["target", "pole"];

pub(super) const COMPONENT: Component = Component {
    check,
    loose_end: |director, scene, rig, _| director.unknown_target_socket(scene, rig, TARGETS),
    ..Component::new(&REACH, DOC, install)
        .newer()
        .held_as("Reach", Kind::Several(&REACH))
};

#[rustfmt::skip]
static REACH: Shape = Shape::new("Reach", &[
    Field::new("target", Kind::Target, Required, "Where the node is to land. A bare point is in the world."),
    BONE,
    Field::new("pole", Kind::Target, Optional, "What the limb bends toward. Without one it keeps the input's side."),
    Field::new("bones", Kind::Number(Range::Whole(2, 64)), Number(2.0), "How many ancestors turn."),
    Field::new("weight", SHARE, Number(1.0), "From 0 for the input pose to 1 for the solution."),
    Field::new("soften", SHARE, Number(0.0), "The share of its length over which the limb eases into being straight."),
    switch("matchRotation", "Also take the target's world rotation."),
]);

fn check(director: &Director, scene: &Scene, change: Change) -> Outcome {
    check_rigs(change, "Reach", TARGETS)?;
    for record in change
        .merged
        .several("Reach")
        .filter(|_| change.patch.names("Reach"))
    {
        let bones = record.number("bones") as usize;
        if let Some(found) =
            ancestors_after(director, scene, change, record, bones).filter(|&found| found < bones)
        {
            let node = change.node;
            return director.blame("Reach", Err(Error::ChainTooShort { node, bones, found }));
        }
    }
    Ok(())
}

/// How many ancestors, up to `most`, the tip will have once the change is made. None if it will wait.
fn ancestors_after(
    director: &Director,
    scene: &Scene,
    change: Change,
    record: &Record,
    most: usize,
) -> Option<usize> {
    let above = match parent::after(director, scene, change) {
        Some(parent) => {
            let socket = change
                .merged
                .record("Parent")
                .and_then(|link| link.given_text("socket"));
            let lacks_socket = socket.is_some_and(|socket| scene.name(parent) != Some(socket));
            let still_waits = !change.patch.names("Parent") && scene.is_waiting(change.node);
            scene
                .local(parent)
                .filter(|_| !(scene.is_waiting(parent) || lacks_socket || still_waits))?;
            1 + scene.spatial().ancestors(parent).take(most).count()
        }
        None => 0,
    };
    let Some(bone) = record.given_text("bone") else {
        return Some(above);
    };
    let model = change
        .merged
        .record("Model")
        .and_then(|model| director.models.get(model.text("src")).ok());
    let below = match model.and_then(|model| Some((model.bones(), model.bone_index(bone)?))) {
        Some((bones, bone)) => std::iter::successors(Some(bone), |&bone| bones[bone].parent())
            .take(most)
            .count(),
        None => {
            1 + scene
                .spatial()
                .ancestors(scene.find_socket(change.node, bone)?)
                .position(|above| above == change.node)?
        }
    };
    Some(above + below)
}

fn install(director: &mut Director, scene: &mut Scene, change: Change) -> Outcome {
    if !change.patch.names("Reach") {
        return Ok(());
    }
    let rigs = change
        .merged
        .several("Reach")
        .filter_map(|rig| reach(rig, director));
    director.blame("Reach", scene.set_reaches(change.node, rigs))
}

fn reach(record: &Record, director: &Director) -> Option<Reach> {
    let reach = Reach::new(director.rig_target(record, "target")?)
        .bones(record.number("bones") as usize)
        .weight(record.number("weight"))
        .soften(record.number("soften"))
        .match_rotation(record.flag("matchRotation"));
    let reach = director
        .rig_target(record, "pole")
        .into_iter()
        .fold(reach, Reach::pole);
    Some(
        record
            .given_text("bone")
            .into_iter()
            .fold(reach, Reach::bone),
    )
}
