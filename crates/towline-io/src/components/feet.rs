use towline::Error;

use super::table::*;

const DOC: &str = "Sets the feet down on the Colliders below, and sinks the pelvis to the lowest.";

pub(super) const COMPONENT: Component = Component {
    check,
    ..Component::new(&FEET, DOC, install).newer()
};

static FEET: Shape = Shape::new("Feet", towline::feet_fields!(fields![]));

towline::feet_fields!(reader! { Feet });

fn check(director: &Director, scene: &Scene, change: Change) -> Outcome {
    let Some(feet) = change.own.map(|record| read(record, &director.roster)) else {
        return Ok(());
    };
    let coming = change
        .merged
        .record("Model")
        .filter(|_| change.patch.names("Model"));
    let Some(model) = coming.and_then(|model| director.models.get(model.text("src")).ok()) else {
        return worded(scene.find_feet(change.node, &feet).map(drop), scene);
    };
    let mut trial = Scene::new();
    let node = trial.spawn(towline::Pose::IDENTITY)?;
    trial.set_model(node, model.clone())?;
    worded(trial.find_feet(node, &feet).map(drop), &trial)
}

/// An ankle is seldom an entity, so it goes by its own name.
fn worded(outcome: Result<(), Error>, scene: &Scene) -> Outcome {
    match outcome {
        Err(Error::ChainTooShort { node, bones, found }) => {
            let ankle = quoted(scene.name(node).unwrap_or_default());
            Err(
                format!("Feet: bones is {bones}, but {ankle} has only {found} below the pelvis")
                    .into(),
            )
        }
        outcome => Ok(outcome?),
    }
}

fn install(director: &mut Director, scene: &mut Scene, change: Change) -> Outcome {
    let feet = change.own.map(|record| read(record, &director.roster));
    worded(scene.set_feet(change.node, feet), scene)
}
