//! Drivers under a parent with no depth, as `scale.z = 0` makes it in a 2D game.

use crate::support::*;

type Install = fn(&mut Scene, [NodeId; 3]) -> Outcome;

/// The world positions of an arm of two bones under a moving hull, which goes for a moving target.
fn run(depth: f64, install: Install) -> Result<[DVec3; 3], Error> {
    let mut scene = Scene::new();
    scene.set_axes(Axes::new(Axis::PosX, Axis::PosZ)?);
    let level = Pose::at(1.0, 2.0, 0.0).with_rotation(DQuat::from_rotation_z(0.4));
    let hull = scene.spawn(level.with_scale([2.0, 2.0, depth]))?;
    scene.set_velocity(hull, Velocity::new([1.0, 0.0, 0.0], [0.0, 0.0, 0.3]))?;
    let shoulder = scene.spawn_child(hull, Pose::at(1.0, 0.0, 0.0))?;
    let elbow = scene.spawn_child(shoulder, Pose::at(1.0, 0.5, 0.0))?;
    let hand = scene.spawn_child(elbow, Pose::at(1.0, -0.5, 0.0))?;
    let target = scene.spawn(Pose::at(3.0, 6.0, 0.0))?;
    scene.set_velocity(target, Velocity::new([0.0, -1.0, 0.0], [0.0; 3]))?;
    install(&mut scene, [shoulder, hand, target])?;
    (0..8).try_for_each(|_| scene.step(0.125))?;
    assert_eq!(scene.take_warnings().next(), None);
    Ok([shoulder, elbow, hand].map(|node| position(&scene, node)))
}

#[test]
fn every_driver_moves_in_the_plane_as_it_does_with_a_depth() -> Outcome {
    let drivers: [Install; 10] = [
        |scene, [own, _, to]| scene.set_aims(own, [Aim::new(to).yaw(-1.0, 1.0)]),
        |scene, [_, hand, to]| scene.set_reaches(hand, [Reach::new(to)]),
        |scene, [own, _, to]| scene.set_constraints(own, [Constraint::new(to).weight(0.5)]),
        |scene, [own, _, to]| scene.set_follow(own, Follow::new(to).look_at(true)),
        |scene, [own, _, to]| {
            scene.set_follow(own, Follow::new(to).snap_position(true).half_life(0.2))
        },
        |scene, [own, _, to]| scene.set_follow(own, Follow::new(to).ride(true)),
        |scene, [own, _, to]| scene.set_tow(own, Tow::new(to, 2.0)),
        |scene, [own, _, to]| scene.set_boom(own, Boom::new(to)),
        |scene, [own, _, to]| scene.blend_to(own, to, 2.0, Ease::Linear),
        |scene, [own, _, to]| {
            scene.set_path(own, "go", Path::new(1.0).to(to).face_forward(true))?;
            scene.activate_path(own, "go")
        },
    ];
    let idle = run(0.0, |_, _| Ok(()))?;
    for (row, install) in drivers.into_iter().enumerate() {
        let (flat, solid) = (run(0.0, install)?, run(2.0, install)?);
        assert!(flat[2].distance(idle[2]) > 0.1, "row {row} does nothing");
        let gaps = [0, 1, 2].map(|part| flat[part].distance(solid[part]));
        assert!(gaps.iter().all(|&gap| gap < 1e-9), "row {row}: {gaps:?}");
    }
    Ok(())
}
