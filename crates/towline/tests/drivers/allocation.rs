//! A steady step allocates nothing. The counter sees only this thread, so other tests can run.

use crate::support::*;

#[test]
fn a_steady_step_of_every_driver_allocates_nothing() {
    for seed in 0..3 {
        let (mut scene, nodes) = crate::world::busy_scene(seed);
        // A leader that slows to a crawl needs ever more history for cars spaced by distance.
        for node in nodes {
            if scene.history(node).is_some() {
                scene.set_leader(node, Trail::by_time(0.2)).unwrap();
            }
        }
        let ring = Path::new(9.0)
            .to(DVec3::X)
            .curve_to(DVec3::ZERO, [DVec3::Y])
            .looped(true);
        let patrol = scene.spawn(ORIGIN).unwrap();
        go(&mut scene, patrol, ring);
        run(&mut scene, 2000, 1.0 / 30.0);
        for tick in 0..1000 {
            scene.take_events().count();
            scene.take_changes().count();
            let made = allocation_counter::measure(|| run(&mut scene, 1, 1.0 / 30.0)).count_total;
            // An event needs room.
            assert!(
                made == 0 || scene.take_events().len() > 0,
                "seed {seed}, tick {tick}"
            );
        }
    }
}

#[test]
fn snapshots_into_a_used_buffer_and_restores_allocate_nothing() {
    let mut scene = Scene::new();
    let leader = mover(&mut scene, DVec3::X);
    for _ in 0..100 {
        follower(
            &mut scene,
            ORIGIN,
            Follow::new(leader).snap_position(true).half_life(0.2),
        );
    }
    let mut snapshot = scene.snapshot();
    let mut roll_back = || {
        scene.snapshot_into(&mut snapshot);
        run(&mut scene, 3, 0.1);
        scene.restore(&snapshot).unwrap();
        run(&mut scene, 1, 0.1);
    };
    (0..3).for_each(|_| roll_back());
    assert_eq!(allocation_counter::measure(roll_back).count_total, 0);
}
