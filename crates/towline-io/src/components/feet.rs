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
        return worded(scene.check_feet(change.node, &feet), scene);
    };
    let mut trial = Scene::new();
    let node = trial.spawn(towline::Pose::IDENTITY)?;
    trial.set_model(node, model.clone().expanded(true))?;
    worded(trial.check_feet(node, &feet), &trial)
}

/// An ankle is seldom an entity, so it goes by its own name.
fn worded(outcome: Result<(), Error>, scene: &Scene) -> Outcome {
    match outcome {
        Err(Error::ChainTooShort { node, bones, found }) => {
            // One that has no node yet is reported as its model.
            let name = scene.name(node).filter(|_| scene.model(node).is_none());
            let ankle = name.map_or_else(|| "an ankle".to_owned(), |name| quoted(name).to_string());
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
