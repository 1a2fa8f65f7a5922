use towline::Error;

use super::parent;
use super::table::*;

const DOC: &str = "Turns the node's ancestors so that it lands on a target. One, or a list.";

pub(super) const COMPONENT: Component = Component {
    check: |director, scene, change| check_chains("Reach", director, scene, change),
    ..Component::with_targets(&REACH, DOC, install).held_as("Reach", Kind::Several(&REACH))
};

static REACH: Shape = Shape::new("Reach", towline::reach_fields!(fields![]));

towline::reach_fields!(reader! { Reach });

/// Refuses a rig of this component whose node has fewer ancestors than its `bones`.
pub(super) fn check_chains(
    name: &str,
    director: &Director,
    scene: &Scene,
    change: Change,
) -> Outcome {
    let records = change.merged.several(name);
    for record in records.filter(|_| change.patch.names(name)) {
        let (node, bones) = (change.node, record.number("bones") as usize);
        if bones > 0
            && let Some(found) = ancestors_after(director, scene, change, record, bones)
            && found < bones
        {
            return Err(Error::ChainTooShort { node, bones, found }.into());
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
    let mut above = 0;
    if let Some(parent) = parent::after(director, scene, change) {
        let link = change.merged.record("Parent");
        let socket = link.and_then(|link| link.given_text("socket"));
        let lacks_socket = socket.is_some_and(|socket| scene.name(parent) != Some(socket));
        let still_waits = !change.patch.names("Parent") && scene.is_waiting(change.node);
        if scene.local(parent).is_none() || scene.is_waiting(parent) || lacks_socket || still_waits
        {
            return None;
        }
        above = 1 + scene.spatial().ancestors(parent).take(most).count();
    }
    let Some(bone) = record.given_text("bone") else {
        return Some(above);
    };
    if let Some(component) = change.merged.record("Model")
        && let Ok(model) = director.models.get(component.text("src"))
        && let Some(bone) = model.bone_index(bone)
    {
        let chain = std::iter::successors(Some(bone), |&bone| model.bones()[bone].parent());
        return Some(above + chain.take(most).count());
    }
    let socket = scene.find_socket(change.node, bone)?;
    let mut upward = scene.spatial().ancestors(socket);
    Some(above + 1 + upward.position(|node| node == change.node)?)
}

fn install(director: &mut Director, scene: &mut Scene, change: Change) -> Outcome {
    let records = change.merged.several("Reach");
    let rigs = records.map(|rig| read(rig, &director.roster));
    Ok(scene.set_reaches(change.node, rigs)?)
}
