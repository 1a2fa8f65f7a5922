//! Commands that change something under way: a layer, a rig, a pause or a history.

use towline::model::{Bone, Channel, Clip, Interpolation, Track};

use crate::support::*;

/// A model whose bone "arm" slides along X at one unit a second, and that bone.
fn slider(scene: &mut Scene) -> Result<(NodeId, NodeId), Error> {
    let values = vec![0.0, 0.0, 0.0, 100.0, 0.0, 0.0];
    let track = Track::new(
        0,
        Channel::Position,
        Interpolation::Linear,
        [0.0, 100.0],
        values,
    );
    let bones = vec![Bone::new(ORIGIN).with_name("arm")];
    let node = scene.spawn(ORIGIN)?;
    scene.set_model(
        node,
        Model::new(bones, vec![Clip::new("slide", vec![track])])?,
    )?;
    scene.play(node, Play::new(0))?;
    Ok((node, scene.bones(node)[0]))
}

fn set_layer(node: NodeId, weight: Option<f64>, speed: Option<f64>) -> Command {
    Command::SetLayer {
        node,
        layer: 0,
        weight,
        speed,
        at: None,
    }
}

fn set_rig(node: NodeId, kind: RigKind, weight: Option<f64>, target: Option<Target>) -> Command {
    Command::SetRig {
        node,
        kind,
        index: 1,
        weight,
        target,
    }
}

#[test]
fn a_clip_goes_on_from_where_it_is_through_speeds_weights_pauses_and_offsets() -> Outcome {
    let mut scene = Scene::new();
    let (node, arm) = slider(&mut scene)?;
    let pause = |paused| Command::PauseClips { node, paused };
    let offset = |pose: Option<Pose>| Command::SetBoneOffset {
        node,
        bone: "arm".into(),
        offset: pose.map(Box::new),
    };
    for (command, after_a_second) in [
        (set_layer(node, None, Some(4.0)), [4.0, 0.0, 0.0]),
        (set_layer(node, Some(0.5), None), [4.0, 0.0, 0.0]),
        (set_layer(node, Some(1.0), Some(2.0)), [10.0, 0.0, 0.0]),
        (pause(true), [10.0, 0.0, 0.0]),
        (offset(Some(Pose::at(0.0, 3.0, 0.0))), [10.0, 3.0, 0.0]),
        (pause(false), [12.0, 3.0, 0.0]),
        (offset(None), [14.0, 0.0, 0.0]),
    ] {
        scene.apply(&command)?;
        scene.step(1.0)?;
        assert_at(&scene, arm, after_a_second);
    }
    Ok(())
}

#[test]
fn a_layer_with_one_bad_number_keeps_the_other_too() -> Outcome {
    let mut scene = Scene::new();
    let (node, arm) = slider(&mut scene)?;
    for (weight, speed) in [(0.5, f64::NAN), (-1.0, 3.0)] {
        let outcome = scene.apply(&set_layer(node, Some(weight), Some(speed)));
        assert!(matches!(outcome, Err(Error::Model(_))));
    }
    scene.step(1.0)?;
    assert_at(&scene, arm, DVec3::X);
    Ok(())
}

#[test]
fn one_rig_changes_and_the_rest_of_its_list_stays() -> Outcome {
    let mut scene = Scene::new();
    let mut node = scene.spawn(ORIGIN)?;
    for _ in 0..2 {
        node = scene.spawn_child(node, Pose::at(0.0, 0.0, 1.0))?;
    }
    let (old, new) = (DVec3::X, DVec3::Y);
    let (constraint, reach) = (
        Constraint::new(old).scale(true),
        Reach::new(old).soften(0.1),
    );
    let aim = Aim::new(old).half_life(0.3);
    scene.set_constraints(node, [constraint.clone(), constraint.clone()])?;
    scene.set_reaches(node, [reach.clone(), reach.clone()])?;
    scene.set_aims(node, [aim.clone(), aim.clone()])?;
    for kind in [RigKind::Constraint, RigKind::Reach, RigKind::Aim] {
        scene.apply(&set_rig(node, kind, Some(0.25), None))?;
        scene.apply(&set_rig(node, kind, None, Some(new.into())))?;
    }
    let changed = Constraint::new(new).scale(true).weight(0.25);
    assert!(scene.constraints(node).eq([&constraint, &changed]));
    assert!(
        scene
            .reaches(node)
            .eq([&reach, &Reach::new(new).soften(0.1).weight(0.25)])
    );
    assert!(
        scene
            .aims(node)
            .eq([&aim, &Aim::new(new).half_life(0.3).weight(0.25)])
    );

    scene.set_aims(node, [aim])?;
    let (kind, index) = ("Aim", 1);
    let outcome = scene.apply(&set_rig(node, RigKind::Aim, Some(0.5), None));
    assert_eq!(outcome, Err(Error::NoSuchRig { node, kind, index }));
    Ok(())
}

#[test]
fn a_rig_that_a_handler_changes_shows_in_the_same_step() -> Outcome {
    let mut scene = Scene::new();
    let [drone, shadow] = [(); 2].map(|()| scene.spawn(ORIGIN).unwrap());
    go(&mut scene, drone, Path::new(8.0).to([8.0, 0.0, 0.0]));
    let idle = Constraint::new(DVec3::Y).weight(0.0);
    scene.set_constraints(shadow, [idle.clone(), idle])?;
    let command = set_rig(shadow, RigKind::Constraint, Some(0.25), Some(drone.into()));
    scene.add_handler(drone, Handler::new(EventKind::PathComplete, command))?;
    scene.step(1.0)?;
    assert_at(&scene, shadow, [2.0, 0.0, 0.0]);
    Ok(())
}

#[test]
fn paths_tweens_rails_and_blends_stop_and_go_on_by_command() -> Outcome {
    let mut scene = Scene::new();
    let [flier, slider, cart, camera, rail] = [(); 5].map(|()| scene.spawn(ORIGIN).unwrap());
    let end = dvec3(10.0, 0.0, 0.0);
    go(&mut scene, flier, Path::new(1.0).to(end));
    scene.tween(slider, Tween::move_to(end, 10.0))?;
    scene.set_rail(rail, Rail::new([DVec3::ZERO, end], RailCurve::Straight)?)?;
    scene.set_on_rail(cart, OnRail::new(rail))?;
    scene.blend_to(camera, flier, 0.0, Ease::Linear)?;
    for (paused, speed, x) in [(false, 1.0, 1.0), (true, 0.0, 1.0), (false, 1.0, 2.0)] {
        scene.apply(&Command::PausePath {
            node: flier,
            paused,
        })?;
        scene.apply(&Command::PauseTweens {
            node: slider,
            paused,
        })?;
        scene.apply(&Command::SetRailSpeed { node: cart, speed })?;
        scene.step(1.0)?;
        for node in [flier, slider, cart] {
            assert_at(&scene, node, [x, 0.0, 0.0]);
        }
        scene.apply(&Command::StopBlend { node: camera })?;
    }
    assert_at(&scene, camera, DVec3::X);
    Ok(())
}

#[test]
fn a_window_answers_for_its_seconds_and_no_more() -> Outcome {
    let mut scene = Scene::new();
    let node = mover(&mut scene, DVec3::X);
    let record = |seconds| Command::RecordWindow { node, seconds };
    scene.apply(&record(Some(2.0)))?;
    run(&mut scene, 5, 1.0);
    assert_near(scene.pose_at(node, 3.5).unwrap().position, [3.5, 0.0, 0.0]);
    assert_eq!(scene.pose_at(node, 2.5), None);
    scene.apply(&record(None))?;
    assert!(scene.history(node).is_none());
    Ok(())
}

#[test]
fn a_handler_cannot_hold_a_number_that_is_not_finite() -> Outcome {
    let mut scene = Scene::new();
    let (node, bad) = (scene.spawn(ORIGIN)?, f64::INFINITY);
    let offset = Some(Box::new(Pose::at(bad, 0.0, 0.0)));
    for command in [
        set_layer(node, Some(bad), None),
        set_layer(node, None, Some(bad)),
        set_rig(node, RigKind::Aim, Some(bad), None),
        set_rig(node, RigKind::Aim, None, Some([bad; 3].into())),
        Command::SetBoneOffset {
            node,
            bone: "arm".into(),
            offset,
        },
        Command::SetRailSpeed { node, speed: bad },
        Command::RecordWindow {
            node,
            seconds: Some(bad),
        },
    ] {
        assert!(
            scene
                .add_handler(node, Handler::new(EventKind::Attached, command))
                .is_err()
        );
    }
    assert_eq!(scene.handler_commands(node).count(), 0);
    Ok(())
}
