//! What all rigs share: the input pose, waiting, and the change list.

use towline::model::Bone;

use crate::support::*;

/// A node at the origin that is pulled halfway to x = 8.
fn pulled() -> (Scene, NodeId, NodeId) {
    let mut scene = Scene::new();
    let (node, post) = (
        scene.spawn(ORIGIN).unwrap(),
        scene.spawn(Pose::at(8.0, 0.0, 0.0)).unwrap(),
    );
    scene
        .set_constraints(node, [Constraint::new(post).weight(0.5)])
        .unwrap();
    run(&mut scene, 3, 0.1);
    (scene, node, post)
}

#[test]
fn callers_and_other_drivers_move_the_input() -> Outcome {
    let (mut scene, node, _) = pulled();
    assert_eq!(
        (scene.input_pose(node), scene.local(node)),
        (Some(ORIGIN), Some(Pose::at(4.0, 0.0, 0.0)))
    );
    // The position is written back as it was read, so it is no new input.
    scene.set_local(node, scene.local(node).unwrap().with_scale([2.0; 3]))?;
    scene.set_velocity(node, Velocity::new([0.0, 2.0, 0.0], DVec3::ZERO))?;
    run(&mut scene, 4, 0.5);
    assert_at(&scene, node, [4.0, 2.0, 0.0]);
    scene.set_position(node, [-8.0, 0.0, 0.0])?;
    scene.place_followers();
    scene.step(0.0)?;
    assert_at(&scene, node, [0.0, 0.0, 0.0]);
    scene.set_constraints(node, None)?;
    assert_eq!(
        scene.local(node),
        Some(Pose::at(-8.0, 0.0, 0.0).with_scale([2.0; 3]))
    );
    Ok(())
}

#[test]
fn a_change_of_parent_that_keeps_the_node_in_place_keeps_its_input_there() -> Outcome {
    for keep in [Keep::World, Keep::Position] {
        let (mut scene, node, _) = pulled();
        let cart = scene.spawn(Pose::at(1.0, 2.0, 3.0).with_angle(1.0).with_scale([2.0; 3]))?;
        scene.attach(node, cart, keep)?;
        run(&mut scene, 2, 0.1);
        assert_at(&scene, node, [4.0, 0.0, 0.0]);
        scene.despawn(cart)?;
        run(&mut scene, 2, 0.1);
        assert_at(&scene, node, [4.0, 0.0, 0.0]);
    }
    Ok(())
}

#[test]
fn rigs_on_one_node_go_in_order_and_each_lets_go_alone() -> Outcome {
    let (mut scene, node, _) = pulled();
    scene.set_aims(
        node,
        [
            Aim::new([4.0, 0.0, -9.0]).weight(0.5),
            Aim::new([4.0, 0.0, -9.0]).weight(0.5),
        ],
    )?;
    run(&mut scene, 3, 0.1);
    assert!((nose(&scene, node).z + 0.5f64.sqrt()).abs() < 1e-12);
    scene.set_constraints(node, None)?;
    scene.set_aims(node, [Aim::new([9.0, 0.0, 0.0])])?;
    run(&mut scene, 1, 0.1);
    assert_at(&scene, node, DVec3::ZERO);
    assert_near(nose(&scene, node), DVec3::X);
    assert_eq!(scene.input_pose(node), Some(ORIGIN));
    Ok(())
}

#[test]
fn a_rig_at_rest_wakes_nobody() -> Outcome {
    let (mut scene, node, post) = pulled();
    let child = scene.spawn_child(node, ORIGIN)?;
    scene.take_changes().count();
    run(&mut scene, 2, 0.1);
    assert_eq!(scene.take_changes().count(), 0);
    // A host that looks in the middle of a step sees the input, and must hear of the output too.
    scene.begin_step(0.1)?;
    assert_eq!(scene.take_changes().count(), 2);
    scene.finish_step()?;
    assert_eq!(scene.take_changes().count(), 2);
    scene.set_position(post, DVec3::Y)?;
    run(&mut scene, 2, 0.1);
    assert_eq!(
        Vec::from_iter(scene.take_changes().map(|change| change.node())),
        [node, post, child]
    );
    Ok(())
}

#[test]
fn bones_and_sockets_are_waited_for_also_through_a_swap_of_model() -> Outcome {
    let model = |y| {
        Model::new(
            vec![Bone::new(Pose::at(0.0, y, 0.0)).with_name("head")],
            vec![],
        )
    };
    let mut scene = Scene::new();
    let (guard, thief) = (scene.spawn(ORIGIN)?, scene.spawn(Pose::at(3.0, 0.0, 0.0))?);
    scene.set_aims(
        guard,
        [Aim::new(Target::socket(thief, "head")).bone("head")],
    )?;
    run(&mut scene, 1, 0.1);
    for (who, height, rise) in [
        (guard, 1.0, None),
        (thief, 5.0, Some(0.8)),
        (guard, 9.0, Some(-0.8)),
        (thief, 13.0, Some(0.8)),
    ] {
        scene.set_model(who, model(height)?)?;
        run(&mut scene, 1, 0.1);
        assert_near(
            nose(&scene, scene.bones(guard)[0]),
            rise.map_or(DVec3::Z, |rise| dvec3(0.6, rise, 0.0)),
        );
        assert_eq!(scene.local(guard), Some(ORIGIN));
    }
    // A bone that outlives the holder of its rig gets its input back.
    let head = scene.bones(guard)[0];
    scene.set_owner(head, None)?;
    scene.despawn(guard)?;
    let heir = scene.spawn(ORIGIN)?;
    scene.set_aims(heir, [Aim::new(DVec3::X)])?;
    run(&mut scene, 1, 0.1);
    assert_near(nose(&scene, head), DVec3::Z);
    assert_near(nose(&scene, heir), DVec3::X);
    Ok(())
}

#[test]
fn steady_steps_and_rollbacks_allocate_nothing() -> Outcome {
    let (mut scene, node, post) = pulled();
    scene.set_velocity(post, Velocity::new(DVec3::Y, DVec3::X))?;
    let mut tip = node;
    for bones in 1..10 {
        tip = scene.spawn_child(tip, Pose::at(0.0, 0.0, 1.0))?;
        scene.set_reaches(
            tip,
            (bones > 1).then(|| Reach::new(post).bones(bones).weight(0.5)),
        )?;
    }
    scene.set_aims(tip, [Aim::new(post).half_life(0.2)])?;
    follower(&mut scene, ORIGIN, Follow::new(tip).ride(true));
    let mut snapshot = scene.snapshot();
    let mut frame = || {
        scene.step(0.1).unwrap();
        scene.snapshot_into(&mut snapshot);
        scene.begin_step(0.1).unwrap();
        scene.place_followers();
        scene.finish_step().unwrap();
        scene.restore(&snapshot).unwrap();
    };
    (0..3).for_each(|_| frame());
    assert_eq!(allocation_counter::measure(frame).count_total, 0);
    Ok(())
}
