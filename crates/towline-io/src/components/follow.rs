use super::table::*;

const DOC: &str = "Tracks a target without being its child.";

pub(super) const COMPONENT: Component = Component::new(&FOLLOW, DOC, install);

static FOLLOW: Shape = Shape::new("Follow", towline::follow_fields!(fields![]));

towline::follow_fields!(reader! { Follow });

fn install(director: &mut Director, scene: &mut Scene, change: Change) -> Outcome {
    let Some(record) = change.touched("Follow") else {
        return Ok(());
    };
    let follow = record.map(|record| read(record, &director.roster));
    director.blame("Follow", scene.set_follow(change.node, follow))
}
