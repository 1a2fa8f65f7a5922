//! One aim, shared among a head and the bones below it.

use crate::support::*;

/// A body with a spine of three bones that are turned every way, and an upright head.
fn figure(scale: [f64; 3], dice: &mut Dice) -> Result<(Scene, Vec<NodeId>), Error> {
    let mut scene = Scene::new();
    let mut nodes = vec![scene.spawn(ORIGIN.with_scale(scale))?];
    for link in 1..=4 {
        let node = scene.spawn_child(nodes[link - 1], dice.pose(1.0))?;
        scene.set_world_position(node, dvec3(0.0, 0.3, 0.05) * link as f64)?;
        nodes.push(node);
    }
    let above = nodes[1..4]
        .iter()
        .map(|&node| scene.local(node).unwrap().rotation);
    scene.set_rotation(nodes[4], above.product::<DQuat>().inverse())?;
    Ok((scene, nodes))
}

#[test]
fn the_head_hits_its_target_and_does_not_roll() -> Outcome {
    for seed in 0..60 {
        let dice = &mut Dice::new(seed);
        let scale = dice.pick(&[[1.0; 3], [-2.0, 2.0, 2.0], [1.0, 2.0, 0.7]]);
        let (mut scene, nodes) = figure(scale, dice)?;
        let (head, target) = (nodes[4], dice.point(3.0) + dvec3(0.0, 1.0, 5.0));
        scene.set_aims(head, [Aim::new(target).bones(3)])?;
        run(&mut scene, 2, 0.1);
        let axis = |axis| scene.direction_to_world(head, axis).unwrap().normalize();
        let miss = axis(DVec3::Z).distance((target - position(&scene, head)).normalize());
        assert!(
            miss < 1e-7 && axis(DVec3::X).y.abs() < 1e-9,
            "seed {seed}: {miss}"
        );
    }
    Ok(())
}

#[test]
fn each_bone_has_its_share_of_one_limit() -> Outcome {
    let (mut scene, nodes) = figure([1.0; 3], &mut Dice::new(1))?;
    let inputs = Vec::from_iter(
        nodes
            .iter()
            .map(|&node| scene.world_rotation(node).unwrap()),
    );
    let aim = Aim::new([9.0, 9.0, 0.0]).yaw(-1.0, 1.0).pitch(-0.4, 0.4);
    scene.set_aims(nodes[4], [aim.bones(3)])?;
    scene.step(0.1)?;
    for (link, (&node, &input)) in nodes.iter().zip(&inputs).enumerate() {
        let share = link as f64 / 4.0;
        let turn = DQuat::from_rotation_y(share) * DQuat::from_rotation_x(-0.4 * share);
        assert_turned(&scene, node, turn * input);
    }
    scene.set_aims(nodes[4], None)?;
    assert_turned(&scene, nodes[2], inputs[2]);
    Ok(())
}

/// The head's yaw and its x at each step, for a target that passes slowly behind it.
fn yaws_as_it_passes(aim: impl Fn(Aim) -> Aim, height: f64) -> Result<Vec<[f64; 2]>, Error> {
    let (mut scene, nodes) = figure([1.0; 3], &mut Dice::new(1))?;
    let target = scene.spawn(Pose::at(1.001, height, -2.0))?;
    scene.set_aims(nodes[4], [aim(Aim::new(target).bones(3))])?;
    scene.step(9.0)?;
    scene.set_velocity(target, Velocity::new(DVec3::NEG_X, DVec3::ZERO))?;
    Ok(Vec::from_iter((0..400).map(|_| {
        scene.step(0.005).unwrap();
        let head = position(&scene, nodes[4]);
        let nose = scene.direction_to_world(nodes[4], DVec3::Z).unwrap();
        [nose.x.atan2(nose.z), head.x]
    })))
}

#[test]
fn a_head_changes_sides_once_as_its_target_passes_behind() -> Outcome {
    for (most, height) in [(1.4, 1.2), (1.4, -3.0), (3.0, 1.2), (3.0, 4.0)] {
        let yaws = yaws_as_it_passes(|aim| aim.yaw(-most, most), height)?;
        let flips = yaws.windows(2).filter(|two| two[0][0] * two[1][0] < 0.0);
        assert_eq!(flips.count(), 1, "within {most}, at a height of {height}");
    }
    Ok(())
}

#[test]
fn an_eased_spine_without_limits_comes_round_by_the_front() -> Outcome {
    let places = yaws_as_it_passes(|aim| aim.max_turn_rate(8.0), 1.2)?;
    // The head is at most 0.15 from the axis of a bone, which turns by at most 8 × 0.005 in a step.
    for two in places.windows(2) {
        assert!((two[0][1] - two[1][1]).abs() < 0.15 * 0.04, "{two:?}");
    }
    assert!(places[0][1] > 0.05 && places[399][1] < -0.05);
    Ok(())
}

#[test]
fn a_head_without_limits_hits_a_target_behind_overhead_and_below() -> Outcome {
    for seed in 0..6000 {
        let dice = &mut Dice::new(seed);
        let (mut scene, nodes) = figure([1.0; 3], dice)?;
        let (head, way) = (nodes[4], dice.pick(&[DVec3::NEG_Z, DVec3::Y, DVec3::NEG_Y]));
        let off = dice.pick(&[0.0, 0.1, 0.6, 1.5]);
        let target = position(&scene, head) + way * dice.between(2.5, 9.0) + dice.point(1.0) * off;
        scene.set_aims(head, [Aim::new(target).bones(3)])?;
        scene.step(0.1)?;
        let nose = scene.direction_to_world(head, DVec3::Z).unwrap();
        let miss = nose.distance((target - position(&scene, head)).normalize());
        assert!(miss < 1e-5, "seed {seed}: {miss}");
    }
    Ok(())
}
