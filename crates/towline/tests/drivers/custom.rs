//! Drivers written outside the crate.

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::{Deserialize, Serialize};

use crate::support::*;

/// Lays its node and two others along +Y from a target, a gap apart that widens by 1 a second.
#[derive(Clone, Serialize, Deserialize)]
struct Ladder {
    target: NodeId,
    rungs: [NodeId; 2],
    gap: f64,
}

impl CustomDriver for Ladder {
    fn reads(&self) -> Vec<NodeId> {
        vec![self.target]
    }

    fn writes(&self) -> Vec<NodeId> {
        self.rungs.into()
    }

    fn step(&mut self, node: NodeId, context: &mut DriverContext<'_>) {
        self.gap += context.dt();
        if let Some(target) = context.world_pose(self.target) {
            for (rung, place) in [node, self.rungs[0], self.rungs[1]].into_iter().zip(1..) {
                let height = self.gap * f64::from(place);
                context.set_world_position(rung, target.position + DVec3::Y * height);
            }
        }
    }
}

/// Moves its node along +Z at 1 a second, from wherever it finds it.
#[derive(Clone)]
struct Drift;

impl CustomDriver for Drift {
    fn reads(&self) -> Vec<NodeId> {
        Vec::new()
    }

    fn step(&mut self, node: NodeId, context: &mut DriverContext<'_>) {
        let from = context.world_pose(node).unwrap().position;
        context.set_world_position(node, from + DVec3::Z * context.dt());
    }
}

fn snap(target: NodeId) -> Follow {
    Follow::new(target).snap_position(true)
}

struct Rig {
    scene: Scene,
    hero: NodeId,
    rungs: [NodeId; 3],
    watcher: NodeId,
}

/// A hero at 10 a second, a marker on him, a ladder on that, and a watcher on its middle rung.
/// Nodes and links are made in an order that the seed picks, and some rungs ride others.
fn rig(seed: u64) -> Rig {
    let (mut scene, mut dice) = (Scene::new(), Dice::new(seed));
    let mut nodes = [(); 7].map(|()| scene.spawn(ORIGIN).unwrap());
    dice.0.shuffle(&mut nodes);
    let [hero, marker, low, middle, high, watcher, between] = nodes;
    let mut links = [0, 1, 2, 3, 4];
    dice.0.shuffle(&mut links);
    for link in links {
        match link {
            0 => scene.set_follow(marker, snap(hero)),
            1 => scene.set_follow(watcher, snap(middle)),
            2 => scene.set_driver(
                low,
                Ladder {
                    target: marker,
                    rungs: [middle, high],
                    gap: 0.0,
                },
            ),
            3 if seed.is_multiple_of(3) => scene.attach(middle, low, Keep::Local),
            3 if seed % 3 == 1 => scene.set_parents(&[(middle, between), (between, low)]),
            4 if seed.is_multiple_of(2) => scene.attach(high, middle, Keep::Local),
            _ => Ok(()),
        }
        .unwrap();
        // So that the order is mended link by link, as well as built afresh.
        scene.place_followers();
    }
    scene
        .set_velocity(hero, Velocity::new_2d([10.0, 0.0], 0.0))
        .unwrap();
    Rig {
        scene,
        hero,
        rungs: [low, middle, high],
        watcher,
    }
}

#[track_caller]
fn assert_on_time(scene: &mut Scene, watcher: NodeId) {
    for _ in 0..3 {
        scene.step(0.5).unwrap();
        assert_at(
            scene,
            watcher,
            [10.0 * scene.time(), 2.0 * scene.time(), 0.0],
        );
    }
}

fn reload(saved: SavedScene) -> Scene {
    let saved: SavedScene = serde_json::from_str(&serde_json::to_string(&saved).unwrap()).unwrap();
    saved.into_scene(|_| Err("no models".into())).unwrap()
}

#[test]
fn a_follower_of_the_middle_of_three_written_nodes_is_never_late() -> Outcome {
    for seed in 0..600 {
        let Rig {
            mut scene, watcher, ..
        } = rig(seed);
        assert_on_time(&mut scene, watcher);
        let snapshot = scene.snapshot();
        assert_on_time(&mut scene, watcher);
        let mut other = rig(seed + 1).scene;
        for scene in [&mut scene, &mut other] {
            scene.restore(&snapshot)?;
            assert_on_time(scene, watcher);
        }
        assert_eq!(scene.digest(), other.digest());
    }
    Ok(())
}

#[test]
fn writers_of_one_node_keep_their_rank_in_any_order_of_creation() -> Outcome {
    for seed in 0..100 {
        let Rig {
            mut scene,
            hero,
            rungs: [low, middle, _],
            watcher,
        } = rig(seed);
        scene.set_follow(middle, snap(hero).world_offset([0.0, 0.0, 50.0]))?;
        scene.set_driver(middle, Drift)?;
        scene.step(1.0)?;
        // The follow goes first, and then the custom drivers by the handles of their nodes.
        assert_at(
            &scene,
            watcher,
            [10.0, 2.0, if low < middle { 1.0 } else { 0.0 }],
        );
    }
    Ok(())
}

#[test]
fn when_a_handler_moves_its_target_a_driver_spends_the_steps_time_only_once() -> Outcome {
    for seed in 0..100 {
        let Rig {
            mut scene,
            hero,
            rungs: [low, ..],
            watcher,
        } = rig(seed);
        scene.set_driver(watcher, Drift)?;
        let timer = scene.spawn(ORIGIN)?;
        let command = Command::SetPosition {
            node: hero,
            to: dvec3(-7.0, 0.0, 0.0),
        };
        scene.add_handler(timer, Handler::new(EventKind::PathComplete, command))?;
        go(&mut scene, timer, Path::new(1.0).to(DVec3::X));
        scene.step(1.0)?;
        assert_at(&scene, watcher, [-7.0, 2.0, 1.0]);
        assert_eq!(scene.driver::<Ladder>(low).unwrap().gap, 1.0);
    }
    Ok(())
}

#[test]
fn a_written_node_may_die_or_move_under_a_follower() -> Outcome {
    for seed in 0..100 {
        let Rig {
            mut scene,
            hero,
            rungs: [low, middle, high],
            watcher,
        } = rig(seed);
        assert_on_time(&mut scene, watcher);
        scene.despawn(high)?;
        let carrier = follower(&mut scene, ORIGIN, snap(hero).world_offset([3.0; 3]));
        assert_on_time(&mut scene, watcher);
        scene.attach(middle, carrier, Keep::Local)?;
        assert_on_time(&mut scene, watcher);
        scene.detach(middle, Keep::World)?;
        scene.remove_driver::<Ladder>(low)?;
        scene.step(1.0)?;
        assert_at(&scene, watcher, [45.0, 9.0, 0.0]);
        assert!(scene.driver::<Ladder>(low).is_none());
    }
    Ok(())
}

#[test]
fn a_named_driver_is_saved_and_is_kept_idle_until_it_is_registered_again() -> Outcome {
    let Rig {
        mut scene,
        rungs: [low, ..],
        watcher,
        ..
    } = rig(1);
    scene.register_driver::<Ladder>("ladder")?;
    assert_on_time(&mut scene, watcher);

    let mut unaware = reload(scene.save());
    let mut loaded = reload(unaware.save());
    unaware.step(1.0)?;
    assert_at(&unaware, watcher, [15.0, 3.0, 0.0]);
    assert!(
        unaware
            .take_warnings()
            .eq([Warning::DriverNotRegistered { node: low }])
    );

    loaded.register_driver::<Ladder>("ladder")?;
    assert_on_time(&mut loaded, watcher);
    assert_on_time(&mut scene, watcher);
    assert_eq!(loaded.digest(), scene.digest());
    Ok(())
}

#[test]
fn a_driver_without_a_name_is_never_lost_unnoticed() {
    let Rig {
        scene,
        rungs: [low, ..],
        ..
    } = rig(2);
    let error = serde_json::to_string(&scene.save())
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("Ladder") && error.contains("register_driver"),
        "{error}"
    );
    let loaded = reload(scene.save().without_unnamed_drivers());
    assert!(loaded.contains(low) && loaded.driver::<Ladder>(low).is_none());
}

#[derive(Clone, Serialize, Deserialize)]
struct Wild {
    stranger: NodeId,
    far: f64,
}

impl CustomDriver for Wild {
    fn reads(&self) -> Vec<NodeId> {
        Vec::new()
    }

    fn step(&mut self, node: NodeId, context: &mut DriverContext<'_>) {
        assert!(context.dt() < 1.0, "the driver's own bug");
        assert_eq!(context.world_pose(self.stranger), None);
        context.set_world_position(self.stranger, DVec3::X);
        context.set_world_position(node, DVec3::splat(self.far));
    }
}

#[test]
fn a_name_that_is_taken_or_holds_another_type_is_refused_and_changes_nothing() -> Outcome {
    let Rig {
        mut scene, watcher, ..
    } = rig(3);
    scene.register_driver::<Ladder>("ladder")?;
    let mut loaded = reload(scene.save());
    for refused in [
        scene.register_driver::<Ladder>("steps"),
        scene.register_driver::<Wild>("ladder"),
        loaded.register_driver::<Wild>("ladder"),
    ] {
        assert!(matches!(refused, Err(Error::Driver { .. })), "{refused:?}");
    }
    loaded.register_driver::<Ladder>("ladder")?;
    assert_on_time(&mut loaded, watcher);
    Ok(())
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs unwinding")]
fn a_driver_cannot_reach_nodes_that_it_did_not_list_or_spoil_the_scene() -> Outcome {
    let mut scene = Scene::new();
    let (node, stranger) = (scene.spawn(ORIGIN)?, scene.spawn(ORIGIN)?);
    scene.register_driver::<Wild>("wild")?;
    scene.set_driver(
        node,
        Wild {
            stranger,
            far: f64::INFINITY,
        },
    )?;
    // JSON itself has no infinity.
    let mut scene = reload(scene.save());
    scene.register_driver::<Wild>("wild")?;
    assert!(catch_unwind(AssertUnwindSafe(|| scene.step(2.0))).is_err());
    run(&mut scene, 2, 0.5);
    assert_eq!(
        [scene.local(node), scene.local(stranger)],
        [Some(ORIGIN); 2]
    );
    let other = stranger;
    let expected = [
        Warning::UndeclaredNode { node, other },
        Warning::Overflow { node },
    ];
    assert_eq!(Vec::from_iter(scene.take_warnings()), expected);
    Ok(())
}

#[test]
fn a_steady_step_and_a_rollback_of_custom_drivers_allocate_nothing() {
    let mut scene = rig(6).scene;
    let mut snapshot = scene.snapshot();
    let mut roll_back = || {
        scene.snapshot_into(&mut snapshot);
        run(&mut scene, 2, 0.1);
        scene.restore(&snapshot).unwrap();
        run(&mut scene, 1, 0.1);
    };
    (0..3).for_each(|_| roll_back());
    assert_eq!(allocation_counter::measure(roll_back).count_total, 0);
}

/// A driver may hand its context to a scoped thread.
const _: fn() = || {
    fn is_shareable<T: Send + Sync + std::panic::RefUnwindSafe>() {}
    is_shareable::<towline::DriverContext<'_>>();
};

/// Walks along its parent's +X at 1 a second, doubles its size in each step, and is as high as the time is late.
#[derive(Clone)]
struct Grower(NodeId);

impl CustomDriver for Grower {
    fn reads(&self) -> Vec<NodeId> {
        vec![self.0]
    }

    fn step(&mut self, node: NodeId, context: &mut DriverContext<'_>) {
        let mut local = context.local_pose(node).unwrap();
        local.position = dvec3(local.position.x + context.dt(), context.time(), 0.0);
        context.set_local_pose(node, local);
        context.set_scale(node, local.scale * 2.0);
    }
}

#[test]
fn a_driver_has_its_local_pose_scale_and_clock_once_a_step_whatever_is_moved_or_teleported()
-> Outcome {
    let mut scene = Scene::new();
    let deck = scene.spawn(Pose::at(0.0, 0.0, 9.0).with_scale([3.0; 3]))?;
    let (plant, sun) = (scene.spawn_child(deck, ORIGIN)?, scene.spawn(ORIGIN)?);
    scene.set_driver(plant, Grower(sun))?;
    scene.step(0.5)?;
    assert_eq!(
        scene.local(plant),
        Some(Pose::at(0.5, 0.5, 0.0).with_scale([2.0; 3]))
    );

    scene.begin_step(0.5)?;
    scene.place_followers();
    scene.set_position(sun, DVec3::Y)?;
    scene.finish_step()?;
    assert_eq!(
        scene.local(plant),
        Some(Pose::at(1.0, 1.0, 0.0).with_scale([4.0; 3]))
    );

    // The teleport is along its way, so it stands, and the step's own move is no part of it.
    scene.record_history(plant, 5.0)?;
    scene.teleport(plant, [33.0, 3.0, 9.0])?;
    scene.step(1.0)?;
    assert_eq!(
        scene.local(plant),
        Some(Pose::at(12.0, 2.0, 0.0).with_scale([8.0; 3]))
    );
    assert!(scene.jumped(plant));
    Ok(())
}
