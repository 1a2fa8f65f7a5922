//! What rolling back, and a callback that fails, leave behind.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::support::*;

#[test]
fn rolling_back_on_every_frame_keeps_the_change_list_short() -> Outcome {
    let mut scene = Scene::new();
    let snapshot = scene.snapshot();
    for _ in 0..500 {
        for _ in 0..10 {
            let spark = scene.spawn(ORIGIN)?;
            scene.despawn(spark)?;
            scene.spawn(ORIGIN)?;
        }
        scene.step(0.1)?;
        scene.restore(&snapshot)?;
    }
    assert!(scene.take_changes().len() <= 20);
    Ok(())
}

#[test]
fn a_restore_brings_back_who_jumped() -> Outcome {
    let mut scene = Scene::new();
    let hero = scene.spawn(ORIGIN)?;
    scene.teleport(hero, [50.0, 0.0, 0.0])?;
    scene.step(0.1)?;
    let snapshot = scene.snapshot();
    scene.step(0.1)?;
    assert!(!scene.jumped(hero));
    scene.restore(&snapshot)?;
    assert!(scene.jumped(hero));
    Ok(())
}

#[test]
fn the_state_digest_sees_a_velocity_before_it_moves_anything() {
    let [mut slow, mut twin, mut fast] = [1.0, 1.0, 2.0].map(|speed| {
        let mut scene = Scene::new();
        mover(&mut scene, [speed, 0.0, 0.0]);
        scene
    });
    for scene in [&mut slow, &mut twin, &mut fast] {
        scene.update();
    }
    assert_eq!(slow.digest(), fast.digest());
    assert_eq!(slow.state_digest(), twin.state_digest());
    assert_ne!(slow.state_digest(), fast.state_digest());
}

#[test]
fn a_window_refuses_older_times_and_saves_small() -> Outcome {
    let [window, history] = [true, false].map(|is_exact| {
        let mut scene = Scene::new();
        let runner = mover(&mut scene, [1.0, 0.0, 0.0]);
        match is_exact {
            true => scene.record_window(runner, 0.25).unwrap(),
            false => scene.record_history(runner, 0.25).unwrap(),
        }
        run(&mut scene, 400, 0.05);
        assert_near(
            scene.pose_at(runner, 19.76).unwrap().position,
            [19.76, 0.0, 0.0],
        );
        assert_eq!(scene.pose_at(runner, 19.74).is_none(), is_exact);
        bincode::serialize(&scene.save()).unwrap().len()
    });
    // Seven samples of 96 bytes, and the rest of the scene.
    assert!(window.max(history) < 1200, "{window} and {history} bytes");
    Ok(())
}

#[test]
#[cfg_attr(target_family = "wasm", ignore = "needs unwinding")]
fn a_scene_goes_on_after_a_callback_has_panicked() -> Outcome {
    let mut scene = Scene::new();
    let (node, ship) = (scene.spawn(ORIGIN)?, mover(&mut scene, [1.0, 0.0, 0.0]));
    let snapshot = scene.snapshot();
    let call = Command::Callback { node, tag: 0 };
    scene.add_handler(node, Handler::new(EventKind::PathComplete, call))?;
    go(&mut scene, node, Path::new(100.0).to(ship));
    let step = || scene.step_with(1.0, |_, _| panic!("the game's own bug"));
    assert!(catch_unwind(AssertUnwindSafe(step)).is_err());

    scene.step(1.0)?;
    assert_at(&scene, ship, [2.0, 0.0, 0.0]);
    scene.restore(&snapshot)?;
    assert_at(&scene, ship, [0.0; 3]);
    Ok(())
}
