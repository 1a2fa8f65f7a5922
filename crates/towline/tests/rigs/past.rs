//! Socket queries that rigs and hit boxes have a part in.

use towline::model::{Bone, Channel, Clip, Interpolation, Track};

use crate::support::*;

/// A head that rises by one a second, and a nose one ahead of it.
fn model() -> Model {
    let rise = Track::new(
        0,
        Channel::Position,
        Interpolation::Linear,
        [0.0, 8.0],
        vec![0.0, 0.0, 0.0, 0.0, 8.0, 0.0],
    );
    let bones = vec![
        Bone::new(ORIGIN).with_name("head"),
        Bone::new(Pose::at(0.0, 0.0, 1.0))
            .with_name("nose")
            .with_parent(0),
    ];
    Model::new(bones, vec![Clip::new("rise", vec![rise])])
        .unwrap()
        .with_source("guard")
}

/// He walks along x at one a second, and his head turns by half a radian a second.
fn guard() -> Result<(Scene, NodeId, NodeId), Error> {
    let mut scene = Scene::new();
    let guard = mover(&mut scene, DVec3::X);
    scene.set_model(guard, model())?;
    scene.play(guard, Play::new(0))?;
    let hub = scene.spawn_child(guard, ORIGIN)?;
    scene.set_velocity(hub, Velocity::new(DVec3::ZERO, DVec3::Y * 0.5))?;
    scene.set_aims(
        guard,
        [Aim::new(Target::node(hub).offset(DVec3::Z))
            .bone("head")
            .pitch(0.0, 0.0)],
    )?;
    let hit_box = scene.spawn(ORIGIN)?;
    scene.set_name(hit_box, "face")?;
    scene.attach_with(
        hit_box,
        &Attach::to(guard)
            .socket("head")
            .pose(Pose::at(0.0, 0.0, 2.0)),
    )?;
    scene.record_window(guard, 3.0)?;
    Ok((scene, guard, hub))
}

#[test]
fn a_rewound_shot_sees_the_aimed_head_and_its_hit_box() -> Outcome {
    let (mut scene, guard, _) = guard()?;
    let mut seen = Vec::new();
    for _ in 0..20 {
        scene.step(0.25)?;
        seen.push((
            scene.time(),
            ["nose", "face"].map(|name| scene.socket(guard, name)),
        ));
    }
    let text = serde_json::to_string(&scene.save()).unwrap();
    let loaded = serde_json::from_str::<SavedScene>(&text)
        .unwrap()
        .into_scene(|_| Ok(model()))?;
    for scene in [scene, loaded] {
        for &(time, then) in &seen {
            let past = ["nose", "face"].map(|name| scene.socket_at(guard, name, time));
            assert_eq!(past, if time < 2.0 { [None; 2] } else { then });
        }
        for time in [2.1, 3.33, 4.99] {
            let (head, ahead) = (
                dvec3(time, time, 0.0),
                dvec3((time * 0.5).sin(), 0.0, (time * 0.5).cos()),
            );
            assert_near(
                scene.socket_at(guard, "nose", time).unwrap().translation,
                head + ahead,
            );
            assert_near(
                scene.socket_at(guard, "face", time).unwrap().translation,
                head + ahead * 2.0,
            );
        }
        assert_near(
            scene.socket_ahead(guard, "face", 1.0).unwrap().translation,
            [5.0, 6.0, 2.0],
        );
        assert_eq!(scene.socket_at(guard, "tail", 3.0), None);
    }
    Ok(())
}

#[test]
fn the_past_keeps_a_rig_that_has_gone_and_does_not_sweep_through_a_cut() -> Outcome {
    let (mut scene, guard, hub) = guard()?;
    let heading = |scene: &Scene, time| {
        let nose = scene.socket_at(guard, "head", time).unwrap().matrix3.z_axis;
        nose.x.atan2(nose.z)
    };
    scene.step(1.0)?;
    scene.teleport_turned(hub, position(&scene, hub), DQuat::from_rotation_y(-2.5))?;
    scene.step(1.0)?;
    scene.set_aims(guard, None)?;
    scene.step(1.0)?;
    for (time, expected) in [
        (0.5, 0.25),
        (1.0, 0.5),
        (1.9, 0.5),
        (2.0, -2.0),
        (2.5, -1.0),
        (3.0, 0.0),
    ] {
        assert!((heading(&scene, time) - expected).abs() < 1e-9, "at {time}");
    }
    Ok(())
}

#[test]
fn what_leaves_or_joins_a_bone_keeps_its_speed_in_the_world() -> Outcome {
    let (mut scene, guard, _) = guard()?;
    let hit_box = scene.find_socket(guard, "face").unwrap();
    run(&mut scene, 3, 0.25);
    let before = position(&scene, hit_box);
    scene.step(0.25)?;
    let now = position(&scene, hit_box);
    scene.attach_with(hit_box, &Attach::to(None).keep_velocity(true))?;
    let velocity = scene.velocity(hit_box).unwrap();
    assert_near(velocity.linear(), (now - before) / 0.25);
    assert_near(velocity.angular(), DVec3::Y * 0.5);
    scene.attach_with(
        hit_box,
        &Attach::to(guard).socket("nose").keep_velocity(true),
    )?;
    let velocity = scene.velocity(hit_box).unwrap();
    assert_near(
        velocity.linear().abs() + velocity.angular().abs(),
        DVec3::ZERO,
    );
    Ok(())
}
