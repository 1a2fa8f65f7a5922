use super::table::*;

const DOC: &str = "How long the node lives: it dies with this entity.";

pub(super) const COMPONENT: Component = Component {
    phase: Phase::Owner,
    is_live: true,
    check,
    ..Component::new(&OWNER, DOC, install)
};

#[rustfmt::skip]
static OWNER: Shape = Shape::new("Owner", &[
    Field::new("entity", Kind::Entity, Required, "The owner's name."),
]);

fn check(director: &Director, scene: &Scene, change: Change) -> Outcome {
    change.patch.record("Owner").map_or(Ok(()), |link| {
        let owner = director.roster.node(link.text("entity"));
        director.check_link(scene, "Owner", [change.node, owner], scene.ownership())
    })
}

fn install(director: &mut Director, scene: &mut Scene, change: Change) -> Outcome {
    let owner = |link: &Record| director.roster.node(link.text("entity"));
    Ok(scene.set_owner(change.node, change.own.map(owner))?)
}
