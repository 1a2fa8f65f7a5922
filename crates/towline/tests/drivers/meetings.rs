//! Where two features meet, with values worked by hand.

use crate::support::*;

#[test]
fn a_parked_leader_that_jitters_keeps_its_cars() -> Outcome {
    let mut scene = Scene::new();
    let leader = mover(&mut scene, [1.0, 0.0, 0.0]);
    scene.set_leader(leader, Trail::by_distance(2.0))?;
    let wagon = car(&mut scene, ORIGIN, leader, 0);
    run(&mut scene, 100, 0.1);
    scene.set_velocity(leader, None)?;
    for tick in 0..5000 {
        scene.set_position(leader, [10.0, f64::from(tick % 2) * 1e-9, 0.0])?;
        scene.step(0.1)?;
    }
    assert!(position(&scene, wagon).distance(dvec3(8.0, 0.0, 0.0)) < 1e-4);
    assert!(scene.history(leader).unwrap().len() <= 480);
    Ok(())
}

#[test]
fn history_does_not_pass_through_a_flip_or_an_attach_that_jumps() -> Outcome {
    let mut scene = Scene::new();
    let (sprite, shelf) = (
        scene.spawn(ORIGIN)?,
        scene.spawn(Pose::at(100.0, 0.0, 0.0))?,
    );
    scene.record_history(sprite, 5.0)?;
    scene.step(1.0)?;
    scene.set_scale(sprite, [-1.0, 1.0, 1.0])?;
    scene.step(1.0)?;
    scene.attach(sprite, shelf, Keep::Local)?;
    scene.step(1.0)?;
    assert_near(scene.pose_at(sprite, 1.5).unwrap().scale, [1.0; 3]);
    assert_near(scene.pose_at(sprite, 2.5).unwrap().position, [0.0; 3]);
    assert_near(
        scene.pose_at(sprite, 3.0).unwrap().position,
        [100.0, 0.0, 0.0],
    );
    Ok(())
}

#[test]
fn a_turning_teleport_swings_only_the_followers_that_mind_the_turn() -> Outcome {
    let mut scene = Scene::new();
    let hero = scene.spawn(ORIGIN)?;
    let follow = Follow::new(hero).snap_position(true).half_life(1.0);
    let behind = Pose::at(0.0, 0.0, -10.0);
    let chaser = follower(&mut scene, behind, follow.clone().offset([0.0, 0.0, -2.0]));
    let overhead = follower(&mut scene, behind, follow);
    scene.record_history(hero, 5.0)?;
    scene.teleport_turned(hero, [100.0, 0.0, 0.0], DQuat::from_rotation_y(PI))?;
    scene.step(1.0)?;
    // Gaps of 8 and 10 are halved.
    assert_at(&scene, chaser, [100.0, 0.0, 6.0]);
    assert_at(&scene, overhead, [100.0, 0.0, -5.0]);
    assert_near(
        scene.point_velocity(hero, [1.0, 0.0, 0.0]).unwrap(),
        [0.0; 3],
    );
    Ok(())
}

#[test]
fn a_child_that_teleports_before_its_parent_jumps_by_both() -> Outcome {
    let mut scene = Scene::new();
    let ship = scene.spawn(ORIGIN)?;
    let deck = scene.spawn_child(ship, ORIGIN)?;
    let sailor = scene.spawn_child(deck, ORIGIN)?;
    let follow = Follow::new(sailor).snap_position(true).half_life(1.0);
    let camera = follower(&mut scene, ORIGIN, follow);
    scene.teleport(deck, [1.0, 0.0, 0.0])?;
    scene.teleport(sailor, [3.0, 0.0, 0.0])?;
    scene.teleport(ship, [0.0, 50.0, 0.0])?;
    scene.step(0.1)?;
    assert_at(&scene, camera, [3.0, 50.0, 0.0]);
    Ok(())
}

#[test]
fn a_batch_of_links_may_swap_parent_and_child_after_a_teleport_and_breaks_history() -> Outcome {
    let mut scene = Scene::new();
    let dock = scene.spawn(Pose::at(100.0, 0.0, 0.0))?;
    let ship = scene.spawn(ORIGIN)?;
    let boat = scene.spawn_child(ship, Pose::at(0.0, 1.0, 0.0))?;
    scene.record_history(boat, 5.0)?;
    scene.step(1.0)?;
    scene.teleport(ship, [0.0, 0.0, 5.0])?;
    scene.set_parents(&[(ship, ship), (ship, boat), (boat, dock)])?;
    scene.step(1.0)?;
    assert_at(&scene, ship, [100.0, 1.0, 5.0]);
    assert_near(scene.pose_at(boat, 1.5).unwrap().position, [0.0, 1.0, 0.0]);
    Ok(())
}
