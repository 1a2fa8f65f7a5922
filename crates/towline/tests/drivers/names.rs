//! Bones and sockets that a model lacks.

use towline::model::Bone;

use crate::support::*;

fn arm() -> Model {
    let bones = ["shoulder", "elbow", "hand_r"].into_iter().enumerate();
    let bones = bones.map(|(index, name)| {
        let bone = Bone::new(Pose::at(0.0, 1.0, 0.0)).with_name(name);
        index
            .checked_sub(1)
            .into_iter()
            .fold(bone, Bone::with_parent)
    });
    Model::new(bones.collect(), vec![]).unwrap()
}

type Naming = fn(&mut Scene, NodeId, NodeId, &str) -> Outcome;

/// Each way for a node to name a socket of a model.
const NAMINGS: [Naming; 9] = [
    |scene, node, model, name| scene.attach_to_socket(node, model, name, Keep::Local),
    |scene, node, model, name| scene.set_follow(node, Follow::new(model).socket(name)),
    |scene, node, model, name| scene.set_boom(node, Boom::new(Target::socket(model, name))),
    |scene, node, model, name| scene.set_tow(node, Tow::new(Target::socket(model, name), 1.0)),
    |scene, node, model, name| {
        scene.set_on_rail(
            node,
            OnRail::new(model).nearest(Target::socket(model, name)),
        )
    },
    |scene, node, model, name| {
        scene.set_path(node, "go", Path::new(1.0).to(Target::socket(model, name)))?;
        scene.activate_path(node, "go")
    },
    |scene, node, model, name| scene.set_aims(node, [Aim::new(Target::socket(model, name))]),
    |scene, node, model, name| {
        scene.set_constraints(node, [Constraint::new(Target::socket(model, name))])
    },
    |scene, _, model, name| scene.set_reaches(model, [Reach::new(DVec3::X).bone(name)]),
];

#[test]
fn a_name_that_a_model_lacks_is_warned_of_once_with_the_nearest_however_it_was_given() -> Outcome {
    for (way, naming) in NAMINGS.into_iter().enumerate() {
        for is_model_first in [true, false] {
            let mut scene = Scene::new();
            let (model, other) = (scene.spawn(ORIGIN)?, scene.spawn(ORIGIN)?);
            scene.set_model(model, is_model_first.then(arm))?;
            naming(&mut scene, other, model, "Hand_R")?;
            if !is_model_first {
                run(&mut scene, 2, 0.1);
                assert_eq!(scene.take_warnings().count(), 0, "{way}");
                scene.set_model(model, arm())?;
            }
            run(&mut scene, 2, 0.1);
            naming(&mut scene, other, model, "Hand_R")?;
            run(&mut scene, 2, 0.1);
            let expected = Warning::SocketMissing {
                node: if way == 8 { model } else { other },
                model,
                name: "Hand_R".into(),
                nearest: Some("hand_r".into()),
            };
            assert_eq!(Vec::from_iter(scene.take_warnings()), [expected], "{way}");
        }
    }
    Ok(())
}

#[test]
fn a_socket_that_arrives_before_the_step_is_not_warned_of() -> Outcome {
    for (way, naming) in NAMINGS.into_iter().enumerate() {
        let mut scene = Scene::new();
        let (model, other) = (scene.spawn(ORIGIN)?, scene.spawn(ORIGIN)?);
        scene.set_model(model, arm())?;
        naming(&mut scene, other, model, "muzzle")?;
        let muzzle = scene.spawn_child(scene.bones(model)[2], Pose::at(0.0, 0.0, 1.0))?;
        scene.set_name(muzzle, "muzzle")?;
        scene.check_sockets();
        run(&mut scene, 2, 0.1);
        assert_eq!(scene.take_warnings().count(), 0, "{way}");
    }
    Ok(())
}

#[test]
fn a_socket_that_a_new_model_has_lost_is_warned_of() -> Outcome {
    let mut scene = Scene::new();
    let model = scene.spawn(ORIGIN)?;
    scene.set_model(model, arm())?;
    let light = follower(&mut scene, ORIGIN, Follow::new(model).socket("hand_r"));
    scene.step(0.1)?;
    let hook = Model::new(vec![Bone::new(ORIGIN).with_name("hook_r")], vec![])?;
    scene.swap_model(model, hook)?;
    scene.step(0.1)?;
    let name = |node| {
        String::from(if node == light {
            "the light"
        } else {
            "the pirate"
        })
    };
    let warnings = Vec::from_iter(scene.take_warnings().map(|warning| warning.describe(name)));
    let expected = r#"the light waits for the socket "hand_r", which the pirate does not have; did you mean "hook_r"?"#;
    assert_eq!(warnings, [expected]);
    Ok(())
}
