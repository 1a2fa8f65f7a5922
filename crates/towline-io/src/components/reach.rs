use towline::Error;

use super::parent;
use super::table::*;

const DOC: &str = "Turns the node's ancestors so that it lands on a target. One, or a list.";

pub(super) const COMPONENT: Component = Component {
    check,
    ..Component::with_targets(&REACH, DOC, install).held_as("Reach", Kind::Several(&REACH))
};

static REACH: Shape = Shape::new("Reach", towline::reach_fields!(fields![]));

towline::reach_fields!(reader! { Reach });

fn check(director: &Director, scene: &Scene, change: Change) -> Outcome {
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
        .map(|rig| read(rig, &director.roster));
    director.blame("Reach", scene.set_reaches(change.node, rigs))
}
