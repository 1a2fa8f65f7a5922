//! No follower lags, whatever order things were made in.

use crate::support::*;
use crate::world::{busy_scene, shuffled_scene};

fn beside(target: NodeId) -> Follow {
    Follow::new(target)
        .snap_position(true)
        .world_offset([1.0, 0.0, 0.0])
}

#[test]
fn shuffling_the_order_of_creation_changes_no_pose() -> Outcome {
    for seed in 0..60 {
        let (mut plain, plain_nodes) = busy_scene(seed);
        let (mut shuffled, shuffled_nodes) = shuffled_scene(seed, seed + 1000);
        let mut dice = Dice::new(seed);
        for tick in 0..80 {
            let dt = dice.between(0.01, 0.1);
            plain.step(dt)?;
            shuffled.step(dt)?;
            for (role, (&a, &b)) in plain_nodes.iter().zip(&shuffled_nodes).enumerate() {
                let (a, b) = (
                    plain.world_matrix(a).unwrap(),
                    shuffled.world_matrix(b).unwrap(),
                );
                assert!(
                    a.abs_diff_eq(b, 1e-9),
                    "seed {seed}, tick {tick}, role {role}"
                );
            }
        }
    }
    Ok(())
}

#[test]
fn a_chain_across_kinds_made_backwards_is_in_place_in_the_same_step() -> Outcome {
    let mut scene = Scene::new();
    let [missile, flame, lamp, wagon, leader, bone, body] =
        [(); 7].map(|()| scene.spawn(ORIGIN).unwrap());
    scene.tween(body, Tween::move_to([100.0, 0.0, 0.0], 10.0))?;
    scene.attach(bone, body, Keep::At(dvec3(0.0, 1.0, 0.0)))?;
    scene.set_follow(leader, Follow::new(bone).snap_position(true))?;
    // Shorter than a step, so the car needs the leader's pose of this very step.
    scene.set_leader(leader, Trail::by_time(0.25))?;
    scene.set_car(wagon, Car::new(leader, 0))?;
    scene.attach(lamp, wagon, Keep::At(dvec3(0.0, 0.0, 2.0)))?;
    scene.set_follow(flame, beside(lamp))?;
    scene.step(1.0)?;
    go(&mut scene, missile, Path::new(1000.0).to(flame));
    scene.step(1.0)?;
    assert_at(&scene, wagon, [17.5, 1.0, 0.0]);
    assert_at(&scene, flame, [18.5, 1.0, 2.0]);
    assert_at(&scene, missile, [18.5, 1.0, 2.0]);
    Ok(())
}

#[test]
fn rigid_follows_hold_after_every_step_while_links_change() -> Outcome {
    for seed in 0..40 {
        let (mut scene, mut dice) = (Scene::new(), Dice::new(seed));
        let mut nodes = Vec::from_iter((0..25).map(|_| scene.spawn(dice.pose(5.0)).unwrap()));
        dice.0.shuffle(&mut nodes);
        scene.set_velocity(nodes[0], Velocity::new([1.0, 2.0, 3.0], [0.0, 1.0, 0.0]))?;
        for _ in 0..100 {
            // Links only point to earlier entries, so there is no loop.
            let place = dice.0.usize(1..nodes.len());
            let (node, other) = (nodes[place], dice.pick(&nodes[..place]));
            match dice.0.u32(..8) {
                0..3 => scene.set_follow(node, beside(other))?,
                3 | 4 => scene.attach(node, other, Keep::Local)?,
                5 => scene.detach(node, Keep::Local)?,
                6 => scene.set_follow(node, None)?,
                _ => {
                    scene.despawn(node)?;
                    nodes[place] = scene.spawn(dice.pose(5.0))?;
                }
            }
            scene.step(0.1)?;
            for &node in &nodes {
                let target = scene.follow(node).map(|follow| follow.target());
                if let Some(place) = target.and_then(|target| scene.world_position(target)) {
                    assert_at(&scene, node, place + DVec3::X);
                }
            }
        }
    }
    Ok(())
}

#[test]
fn in_a_loop_the_lowest_handle_goes_first_however_it_was_linked() -> Outcome {
    for links in [[0, 1, 2], [2, 1, 0], [1, 2, 0]] {
        let mut scene = Scene::new();
        let watcher = scene.spawn(ORIGIN)?;
        let ring = [10.0, 20.0, 30.0].map(|x| scene.spawn(Pose::at(x, 0.0, 0.0)).unwrap());
        scene.set_follow(watcher, beside(ring[1]))?;
        for place in links {
            scene.set_follow(ring[place], beside(ring[(place + 1) % 3]))?;
        }
        scene.step(0.1)?;
        // The first reads the second's old place; the third reads the first, the second the third.
        for (node, x) in [
            (ring[0], 21.0),
            (ring[2], 22.0),
            (ring[1], 23.0),
            (watcher, 24.0),
        ] {
            assert_at(&scene, node, [x, 0.0, 0.0]);
        }
    }
    Ok(())
}

#[test]
fn the_order_of_tangled_loops_depends_only_on_the_links_as_they_are() -> Outcome {
    for seed in 0..100 {
        let (mut edited, mut dice) = (Scene::new(), Dice::new(seed));
        let nodes = Vec::from_iter((0..10).map(|_| edited.spawn(ORIGIN).unwrap()));
        let mut fresh = edited.clone();
        for _ in 0..30 {
            let (node, other) = (dice.pick(&nodes), dice.pick(&nodes));
            if node != other && dice.0.u32(..4) > 0 {
                edited.set_follow(node, beside(other))?;
            } else if let Err(error) = edited.attach(node, other, Keep::Local) {
                assert!(matches!(error, Error::Cycle { .. }));
            }
            edited.step(0.1)?;
        }
        for &node in nodes.iter().rev() {
            fresh.set_local(node, edited.local(node).unwrap())?;
            fresh.set_follow(
                node,
                edited.follow(node).map(|follow| beside(follow.target())),
            )?;
            if let Some(parent) = edited.parent(node) {
                fresh.attach(node, parent, Keep::Local)?;
            }
        }
        edited.step(0.1)?;
        fresh.step(0.1)?;
        assert_eq!(edited.digest(), fresh.digest(), "seed {seed}");
    }
    Ok(())
}

#[test]
fn a_long_chain_made_backwards_neither_lags_nor_overflows_the_stack() -> Outcome {
    let mut scene = Scene::new();
    let nodes = Vec::from_iter((0..=100_000).map(|_| scene.spawn(ORIGIN).unwrap()));
    for pair in nodes.windows(2) {
        scene.set_follow(pair[0], beside(pair[1]))?;
    }
    scene.step(0.1)?;
    assert_at(&scene, nodes[0], [100_000.0, 0.0, 0.0]);
    Ok(())
}

#[test]
fn on_one_node_a_path_beats_velocity_a_follow_beats_both_and_a_trail_beats_all() -> Outcome {
    let mut scene = Scene::new();
    let leader = mover(&mut scene, [0.0, 0.0, 8.0]);
    scene.set_leader(leader, Trail::by_time(1.0))?;
    let belt = mover(&mut scene, [0.0, 0.0, 3.0]);
    let node = mover(&mut scene, [50.0, 0.0, 0.0]);
    go(&mut scene, node, Path::new(2.0).to([0.0, 20.0, 0.0]));
    scene.step(1.0)?;
    assert_at(&scene, node, [0.0, 2.0, 0.0]);
    scene.set_follow(node, Follow::new(belt).inherit_velocity(true))?;
    scene.step(1.0)?;
    assert_at(&scene, node, [0.0, 4.0, 3.0]);
    scene.set_car(node, Car::new(leader, 0))?;
    scene.step(1.0)?;
    assert_at(&scene, node, [0.0, 0.0, 16.0]);
    Ok(())
}

#[test]
fn a_knot_of_every_kind_of_link_replays_the_same_after_a_restore() -> Outcome {
    // Anything may read anything here, itself included. A restore sorts the followers afresh.
    for seed in 0..200 {
        let (mut scene, mut dice) = (Scene::new(), Dice::new(seed));
        let mut nodes = Vec::from_iter((0..8).map(|_| scene.spawn(dice.pose(5.0)).unwrap()));
        for _ in 0..40 {
            let place = dice.0.usize(..nodes.len());
            let (node, other) = (nodes[place], dice.pick(&nodes));
            match dice.0.u32(..10) {
                0 => scene.set_follow(node, beside(other))?,
                1 => scene.set_follow(node, beside(other).half_life(0.2).look_at(true))?,
                2 => {
                    scene.set_leader(other, Trail::by_time(0.05).capacity(dice.pick(&[2, 9])))?;
                    scene.set_car(node, Car::new(other, 0))?;
                }
                3 | 4 => go(&mut scene, node, Path::new(30.0).to(other)),
                5 => drop(scene.attach(node, other, Keep::World)),
                6 => scene.teleport(node, dice.point(9.0))?,
                7 => {
                    let command = Command::Teleport {
                        node: other,
                        to: dice.point(9.0),
                    };
                    scene.add_handler(node, Handler::new(EventKind::PathComplete, command))?;
                }
                8 => scene.set_car(node, None)?,
                _ => {
                    scene.despawn(node)?;
                    nodes[place] = scene.spawn(dice.pose(5.0))?;
                }
            }
            let mut restored = Scene::new();
            restored.restore(&scene.snapshot())?;
            scene.step(0.1)?;
            restored.step(0.1)?;
            assert_eq!(scene.digest(), restored.digest(), "seed {seed}");
        }
    }
    Ok(())
}
