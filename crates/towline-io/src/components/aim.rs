use towline::Aim;

use super::axes;
use super::table::*;

const DOC: &str = "Turns the nose to a target, within limits. One, or a list.";

pub(super) const COMPONENT: Component = Component {
    check: |director, scene, change| {
        aims(director, scene, change)?;
        super::reach::check_chains("Aim", director, scene, change)
    },
    is_affected: |change| change.patch.names("Axes") && change.merged.names("Aim"),
    ..Component::with_targets(&AIM, DOC, install).held_as("Aim", Kind::Several(&AIM))
};

#[rustfmt::skip]
static AIM: Shape = Shape::new("Aim", towline::aim_fields!(fields! [
    Field::new("forward", AXIS, Absent::Optional, "The nose, in place of the node's."),
    Field::new("up", AXIS, Absent::Optional, "The up axis, in place of the node's."),
] with {}));

towline::aim_fields!(reader! { Aim } with {});

fn install(director: &mut Director, scene: &mut Scene, change: Change) -> Outcome {
    Ok(scene.set_aims(change.node, aims(director, scene, change)?)?)
}

fn aims(director: &Director, scene: &Scene, change: Change) -> Result<Vec<Aim>, String> {
    let own = axes::own(director, scene, change)?;
    let aim = |record: &Record| {
        let mut aim = read(record, &director.roster);
        if record.get("forward").or(record.get("up")).is_some() {
            let otherwise = own.filter(|_| aim.bone.is_none()).unwrap_or(scene.axes());
            aim.axes = Some(director.blame("Aim.forward and Aim.up", record.axes(otherwise))?);
        }
        Ok(aim)
    };
    change.merged.several("Aim").map(aim).collect()
}
