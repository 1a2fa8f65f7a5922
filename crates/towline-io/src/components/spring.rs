use towline::model::secondary::MOST_COLLIDERS;

use super::Lacks;
use super::table::*;

const DOC: &str = "Lets the node's ancestors lag and swing, as hair does. One, or a list.";

pub(super) const COMPONENT: Component = Component {
    check,
    loose_end,
    ..Component::with_targets(&SPRING, DOC, install).held_as("Spring", Kind::Several(&SPRING))
};

static SPRING: Shape = Shape::new("Spring", towline::spring_fields!(fields![]));

towline::spring_fields!(reader! { Spring });

fn check(director: &Director, scene: &Scene, change: Change) -> Outcome {
    let counts = change
        .merged
        .several("Spring")
        .map(|rig| rig.list("colliders").len());
    if let Some(count) = counts.max().filter(|&count| count > MOST_COLLIDERS) {
        return Err(format!(
            "Spring.colliders: there are {count}, and the limit is {MOST_COLLIDERS}"
        )
        .into());
    }
    super::reach::check_chains("Spring", director, scene, change)
}

fn loose_end(record: &Record, lacks: Lacks) -> Option<String> {
    let name = quoted(
        record
            .texts("colliders")
            .find(|name| lacks(name, "Collider"))?,
    );
    Some(format!(
        "has a Spring that lists {name}, which has no Collider"
    ))
}

fn install(director: &mut Director, scene: &mut Scene, change: Change) -> Outcome {
    let records = change.merged.several("Spring");
    let rigs = records.map(|rig| read(rig, &director.roster));
    Ok(scene.set_springs(change.node, rigs)?)
}
