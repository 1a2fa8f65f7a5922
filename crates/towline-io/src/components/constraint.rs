use super::table::*;

const DOC: &str = "Mixes the mean of its sources' world poses into the node's own. One, or a list.";

pub(super) const COMPONENT: Component = Component::with_targets(&CONSTRAINT, DOC, install)
    .held_as("Constraint", Kind::Several(&CONSTRAINT));

static CONSTRAINT: Shape = Shape::new("Constraint", towline::constraint_fields!(fields![]));

towline::constraint_fields!(reader! { Constraint });

#[rustfmt::skip]
pub(super) static SOURCE: Shape = Shape::new("ConstraintSource", &[
    Field::new("entity", Kind::Entity, Required, "The source's name."),
    SOCKET,
    Field::new("offset", Kind::Point, Optional, "A point in its frame."),
    Field::new("weight", NOT_NEGATIVE, Number(1.0), "Its part in the mean."),
]);

fn install(director: &mut Director, scene: &mut Scene, change: Change) -> Outcome {
    let records = change.merged.several("Constraint");
    let rigs = records.map(|rig| read(rig, &director.roster));
    Ok(scene.set_constraints(change.node, rigs)?)
}
