use crate::support::*;

#[test]
fn the_order_of_sources_changes_no_bit_and_the_mean_is_balanced() -> Outcome {
    for seed in 0..300 {
        let (mut scene, dice) = (Scene::new(), &mut Dice::new(seed));
        let node = scene.spawn(dice.pose(3.0))?;
        let mut sources = Vec::from_iter((0..dice.0.usize(2..6)).map(|_| {
            let pose = dice
                .pose(9.0)
                .with_rotation(DQuat::from_scaled_axis(dice.point(0.8)) * dice.pick(&[1.0, -1.0]));
            (scene.spawn(pose).unwrap(), dice.pick(&[1.0, 1.0, 3.0]))
        }));
        let poses = [(); 2].map(|()| {
            dice.0.shuffle(&mut sources);
            scene
                .set_constraints(node, [Constraint::between(sources.clone())])
                .unwrap();
            run(&mut scene, 1, 0.1);
            scene.world_pose(node).unwrap()
        });
        assert_eq!(poses[0], poses[1]);
        let pulls = sources.iter().map(|&(source, weight)| {
            let source = scene.world_pose(source).unwrap();
            let turn = source.rotation * poses[0].rotation.inverse();
            [
                source.position - poses[0].position,
                (turn * turn.w.signum()).to_scaled_axis(),
            ]
            .map(|pull| pull * weight)
        });
        let [shift, turn] = pulls.fold([DVec3::ZERO; 2], |sum, pull| {
            [sum[0] + pull[0], sum[1] + pull[1]]
        });
        assert!(shift.length() + turn.length() < 1e-9, "seed {seed}");
    }
    Ok(())
}

#[test]
fn it_is_true_in_the_world_under_scaled_and_mirrored_parents() -> Outcome {
    for seed in 0..200 {
        let (mut scene, dice) = (Scene::new(), &mut Dice::new(seed));
        let scale = dice.pick(&[
            dvec3(2.0, 2.0, 2.0),
            dvec3(-0.5, 0.5, 0.5),
            dvec3(3.0, -3.0, -3.0),
        ]);
        let parent = scene.spawn(dice.pose(3.0).with_scale(scale))?;
        let node = scene.spawn_child(parent, dice.pose(3.0))?;
        let source = scene.spawn(dice.pose(3.0).with_scale([1.0, 2.0, 3.0]))?;
        scene.set_constraints(node, [Constraint::new(source).scale(true)])?;
        run(&mut scene, 2, 0.1);
        let [actual, expected] = [node, source].map(|node| scene.world_matrix(node).unwrap());
        assert!(actual.abs_diff_eq(expected, 1e-9), "seed {seed}");
    }
    Ok(())
}

#[test]
fn dead_and_weightless_sources_drop_out() -> Outcome {
    let mut scene = Scene::new();
    let [node, a, b, c] =
        [1.0, 4.0, 8.0, 99.0].map(|x| scene.spawn(Pose::at(x, 0.0, 0.0)).unwrap());
    scene.set_constraints(
        node,
        [Constraint::between([(a, 1e308), (b, 1e308), (c, 0.0)])],
    )?;
    for (expected, victim) in [(6.0, a), (8.0, b), (1.0, c)] {
        run(&mut scene, 1, 0.1);
        assert_at(&scene, node, [expected, 0.0, 0.0]);
        scene.despawn(victim)?;
    }
    assert_invalid(scene.set_constraints(node, [Constraint::between([(node, -1.0)])]));
    Ok(())
}
