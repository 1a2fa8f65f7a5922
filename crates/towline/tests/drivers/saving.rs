//! Snapshots and saved states continue bit for bit.

use crate::support::*;
use crate::world::busy_scene;

/// One tick of seeded play: an edit now and then, and a step. Returns all that a host could see.
fn play(scene: &mut Scene, seed: u64, tick: u64) -> (u64, Vec<NodeId>, String) {
    let mut dice = Dice::new(seed * 1000 + tick);
    let nodes = Vec::from_iter(scene.nodes());
    let (node, other) = (dice.pick(&nodes), dice.pick(&nodes));
    let edit = match dice.0.u32(..16) {
        0 => scene.despawn(node),
        1 => scene.spawn_child(node, dice.pose(3.0)).map(drop),
        2 => scene.teleport(node, dice.point(50.0)),
        3 => scene.attach(node, other, Keep::World),
        4 => scene.set_follow(node, Follow::new(other).snap_position(true).half_life(0.2)),
        5 => scene.attach_to_socket(node, other, "late", Keep::Local),
        6 => scene.set_name(node, "late"),
        _ => Ok(()),
    };
    scene.step(dice.between(0.01, 0.1)).unwrap();
    let events = Vec::from_iter(
        scene
            .take_events()
            .map(|event| (event.kind(), event.node(), event.other())),
    );
    (
        scene.digest(),
        scene.nodes().collect(),
        format!("{edit:?} {events:?}"),
    )
}

/// Plays to a random tick, then checks that what `resume` makes of the scene plays on the same.
fn assert_resumes(resume: impl Fn(&Scene) -> Scene) {
    for seed in 0..60 {
        let mut unbroken = busy_scene(seed).0;
        let pause = Dice::new(seed).0.u64(1..60);
        for tick in 0..pause {
            play(&mut unbroken, seed, tick);
        }
        if seed % 2 == 0 {
            // An edit that no step has seen yet must be carried over too.
            let node = Dice::new(seed).pick(&Vec::from_iter(unbroken.nodes()));
            unbroken.teleport(node, [9.0, 9.0, 9.0]).unwrap();
        }
        let mut resumed = resume(&unbroken);
        assert_eq!(
            (resumed.digest(), resumed.time()),
            (unbroken.digest(), unbroken.time())
        );
        for tick in pause..pause + 60 {
            assert_eq!(
                play(&mut resumed, seed, tick),
                play(&mut unbroken, seed, tick),
                "seed {seed}, tick {tick}"
            );
        }
    }
}

#[test]
fn a_restored_scene_matches_the_unbroken_run_after_another_future() {
    assert_resumes(|scene| {
        let mut scene = scene.clone();
        // A buffer that has held another scene must leave no trace.
        let mut snapshot = busy_scene(999).0.snapshot();
        scene.snapshot_into(&mut snapshot);
        for future in 0..2 {
            for tick in 0..20 {
                play(&mut scene, 777 + future, tick);
            }
            scene.restore(&snapshot).unwrap();
        }
        scene
    });
}

#[test]
fn the_portable_kernel_and_any_threads_give_the_same_bits() {
    assert_resumes(|scene| {
        let mut scene = scene.clone();
        scene.set_kernel(Kernel::Portable);
        scene.set_threads(3);
        scene
    });
}

#[test]
fn a_restore_reports_what_moved_went_and_came_back_and_handles_repeat() -> Outcome {
    let mut scene = Scene::new();
    let [_still, moved, killed] = [(); 3].map(|()| scene.spawn(ORIGIN).unwrap());
    let rider = scene.spawn_child(moved, ORIGIN)?;
    let snapshot = scene.snapshot();
    let future = |scene: &mut Scene| {
        scene.set_position(moved, DVec3::X).unwrap();
        scene.despawn(killed).unwrap();
        [(); 2].map(|()| scene.spawn(ORIGIN).unwrap())
    };
    let born = future(&mut scene);
    scene.update();
    scene.take_changes().count();
    scene.restore(&snapshot)?;
    let changes = Vec::from_iter(scene.take_changes());
    let those = |test: fn(&Change) -> bool| {
        Vec::from_iter(
            changes
                .iter()
                .filter(|change| test(change))
                .map(|change| change.node()),
        )
    };
    assert_eq!(those(|change| change.went()), born);
    assert_eq!(those(|change| change.came_back()), [killed]);
    assert!(
        [moved, rider]
            .iter()
            .all(|node| those(|change| change.position()).contains(node))
    );
    assert!(scene.contains(killed) && !born.iter().any(|&node| scene.contains(node)));
    assert_eq!(future(&mut scene), born);
    Ok(())
}

#[test]
fn the_change_list_misses_nothing_across_steps_and_restores() -> Outcome {
    for seed in 0..20 {
        let mut scene = busy_scene(seed).0;
        let mut snapshot = scene.snapshot();
        let mut mirror = std::collections::BTreeMap::from_iter(
            scene.nodes().map(|node| (node, scene.world_matrix(node))),
        );
        for tick in 0..80 {
            match tick % 10 {
                3 => scene.snapshot_into(&mut snapshot),
                9 => scene.restore(&snapshot)?,
                _ => drop(play(&mut scene, seed, tick)),
            }
            for change in Vec::from_iter(scene.take_changes()) {
                mirror.insert(change.node(), scene.world_matrix(change.node()));
            }
            for node in scene.nodes() {
                assert_eq!(
                    mirror.get(&node),
                    Some(&scene.world_matrix(node)),
                    "seed {seed}, tick {tick}"
                );
            }
        }
    }
    Ok(())
}

#[test]
fn a_handler_that_was_pending_at_the_snapshot_runs_after_the_restore() -> Outcome {
    let mut scene = Scene::new();
    let [node, dock] = [(); 2].map(|()| scene.spawn(ORIGIN).unwrap());
    scene.add_handler(
        node,
        Handler::new(
            EventKind::Attached,
            Command::SetPosition { node, to: DVec3::X },
        ),
    )?;
    scene.attach(node, dock, Keep::World)?;
    let snapshot = scene.snapshot();
    scene.step(0.1)?;
    scene.restore(&snapshot)?;
    assert_at(&scene, node, DVec3::ZERO);
    scene.step(0.1)?;
    assert_at(&scene, node, DVec3::X);
    Ok(())
}

mod saved {
    use serde_json::Value;

    use super::*;

    fn load(saved: SavedScene) -> Result<Scene, Error> {
        saved.into_scene(|source| Err(format!("no model {source}")))
    }

    #[test]
    fn a_scene_saved_as_json_matches_the_unbroken_run() {
        assert_resumes(|scene| {
            let text = serde_json::to_string(&scene.save()).unwrap();
            load(serde_json::from_str(&text).unwrap()).unwrap()
        });
    }

    #[test]
    fn a_scene_saved_without_history_refills_it_without_a_jump() -> Outcome {
        let mut scene = Scene::new();
        let leader = mover(&mut scene, [10.0, 0.0, 0.0]);
        scene.set_leader(leader, Trail::by_time(1.0))?;
        let wagon = car(&mut scene, ORIGIN, leader, 0);
        run(&mut scene, 12, 0.25);
        let mut scene = load(scene.save().without_history())?;
        assert_eq!(scene.pose_at(leader, 2.5), None);
        for x in [22.5, 25.0, 27.5, 30.0, 32.5] {
            scene.step(0.25)?;
            assert_at(&scene, wagon, [x, 0.0, 0.0]);
        }
        Ok(())
    }

    #[test]
    fn a_newer_version_is_refused_by_its_number() {
        let mut state = serde_json::to_value(Scene::new().save()).unwrap();
        state["version"] = 4321.into();
        let message = match serde_json::from_value(state) {
            Ok(saved) => load(saved).map(drop).unwrap_err().to_string(),
            Err(error) => error.to_string(),
        };
        assert!(message.contains("4321"), "{message}");
    }

    /// Changes one number, or shortens or lengthens one list, somewhere in `value`.
    fn damage(value: &mut Value, dice: &mut Dice) {
        match value {
            Value::Array(items) if !items.is_empty() => {
                let place = dice.0.usize(..items.len());
                match dice.0.u32(..12) {
                    0 => items.truncate(place),
                    1 => items.push(items[place].clone()),
                    _ => damage(&mut items[place], dice),
                }
            }
            Value::Object(fields) if !fields.is_empty() => {
                let place = dice.0.usize(..fields.len());
                damage(fields.values_mut().nth(place).unwrap(), dice);
            }
            whole if whole.is_u64() => {
                *whole = dice
                    .pick(&[0, 1, 7, u32::MAX.into(), (1 << 32) + 5, u64::MAX])
                    .into()
            }
            other => *other = dice.pick(&[0.0, -1.0, 1e-320, 1e308, -1e308]).into(),
        }
    }

    #[test]
    fn a_damaged_state_is_refused_or_runs_without_a_panic() {
        let mut scene = busy_scene(2).0;
        run(&mut scene, 5, 0.1);
        let state = serde_json::to_value(scene.save()).unwrap();
        let mut refused = 0;
        for seed in 0..600 {
            let mut state = state.clone();
            damage(&mut state, &mut Dice::new(seed));
            match serde_json::from_value(state).map(load) {
                Ok(Ok(mut scene)) => (0..4).for_each(|_| drop(scene.step(0.3))),
                Ok(Err(_)) => refused += 1,
                Err(_) => {}
            }
        }
        assert!(refused > 30, "only {refused} were refused");
    }
}

#[test]
fn a_teleport_before_the_snapshot_is_still_a_jump_after_the_restore() -> Outcome {
    let mut scene = Scene::new();
    let node = scene.spawn(ORIGIN)?;
    scene.teleport(node, DVec3::X)?;
    scene.restore(&scene.snapshot())?;
    scene.step(0.1)?;
    assert!(scene.jumped(node));
    Ok(())
}

/// The number is not a worked answer: it holds every build profile and platform to the same bits.
/// It changes when a driver's arithmetic does, and so does every replay that users have recorded.
#[test]
fn the_digest_of_a_run_with_every_driver_is_pinned() {
    let digest = (0..5).fold(0, |digest, seed| {
        let mut scene = busy_scene(seed).0;
        (0..200).fold(digest, |digest, tick| {
            digest ^ play(&mut scene, seed, tick).0.rotate_left(tick as u32)
        })
    });
    assert_eq!(digest, 0xfc9e_084b_2aed_8cf1, "it is now {digest:#018x}");
}

#[test]
fn every_type_of_options_comes_back_from_text_and_from_bytes() {
    fn check<T>(value: T)
    where
        T: serde::Serialize + serde::de::DeserializeOwned + PartialEq + std::fmt::Debug,
    {
        let text = serde_json::to_string(&value).unwrap();
        assert_eq!(serde_json::from_str::<T>(&text).unwrap(), value);
        let bytes = postcard::to_allocvec(&value).unwrap();
        assert_eq!(postcard::from_bytes::<T>(&bytes).unwrap(), value);
    }
    let node = NodeId::DANGLING;
    check(Play::new(2).time(0.5).speed(-1.0).layer(3).fade(0.25));
    check(ClipSample::new(1, 0.5).with_weight(0.25));
    check(Follow::new(node).socket("hand").half_life(0.5));
    check(Path::new(2.0).to(Target::node(node)).ease(Ease::Linear));
    check((
        Velocity::new_2d([1.0, 2.0], 3.0),
        Helm::default(),
        Kernel::Portable,
    ));
    check((
        Gate::new(1, 2.0),
        Obstacle::sphere(1.0),
        Surface::sphere(1.0),
    ));
    check((Trail::by_distance(2.0), Car::new(node, 1), Axes::default()));
    check(Handler::new(
        EventKind::Attached,
        Command::Detach {
            node,
            keep: Keep::Local,
        },
    ));
    let short: Play = serde_json::from_str(r#"{"clip": 4}"#).unwrap();
    assert_eq!(short, Play::new(4));
    assert!(serde_json::from_str::<Play>(r#"{"clop": 4}"#).is_err());
}
