//! Spinning, moving, turning and scaling over time.

use crate::support::*;

#[test]
fn a_spin_turns_about_the_local_or_the_parents_axis_and_whole_turns_come_back() -> Outcome {
    let (tilt, quarter) = (
        DQuat::from_rotation_x(0.35),
        DQuat::from_rotation_y(FRAC_PI_2),
    );
    for (local, expected) in [(true, tilt * quarter), (false, quarter * tilt)] {
        let mut scene = Scene::new();
        let node = scene.spawn(ORIGIN.with_rotation(tilt))?;
        scene.tween(node, Tween::spin([0.0, 5.0, 0.0], 3.0, 12.0).local(local))?;
        run(&mut scene, 10, 0.1);
        assert_turned(&scene, node, expected);
        run(&mut scene, 200, 0.07);
        assert_turned(&scene, node, tilt);
        assert!(!scene.is_animating());
    }
    Ok(())
}

#[test]
fn move_turn_and_scale_run_together_each_with_its_easing_and_end_exactly() -> Outcome {
    let mut scene = Scene::new();
    let node = scene.spawn(ORIGIN)?;
    scene.tween(
        node,
        Tween::move_to([0.8, 0.0, 0.0], 2.0).ease(Ease::InQuad),
    )?;
    scene.tween(
        node,
        Tween::turn_to(-DQuat::from_rotation_z(2.0), 2.0).ease(Ease::OutQuad),
    )?;
    scene.tween(node, Tween::scale_to([0.2, 1.0, 3.0], 2.0))?;
    scene.step(1.0)?;
    assert_at(&scene, node, [0.2, 0.0, 0.0]);
    assert_turned(&scene, node, DQuat::from_rotation_z(1.5));
    assert_near(scene.local(node).unwrap().scale, [0.6, 1.0, 2.0]);
    assert!(scene.is_animating());
    run(&mut scene, 10, 0.1);
    let end = scene.local(node).unwrap();
    assert_eq!(
        (end.position, end.scale),
        (dvec3(0.8, 0.0, 0.0), dvec3(0.2, 1.0, 3.0))
    );
    assert!(!scene.is_animating());
    Ok(())
}

#[test]
fn a_new_tween_takes_over_its_channel_from_where_the_node_is() -> Outcome {
    let mut scene = Scene::new();
    let node = scene.spawn(ORIGIN)?;
    scene.tween(node, Tween::move_to([10.0, 0.0, 0.0], 10.0))?;
    scene.step(1.0)?;
    scene.tween(node, Tween::move_to([1.0, 4.0, 0.0], 2.0))?;
    for y in [2.0, 4.0, 4.0] {
        scene.step(1.0)?;
        assert_at(&scene, node, [1.0, y, 0.0]);
    }
    Ok(())
}

#[test]
fn a_tween_can_be_paused_resumed_and_cancelled() -> Outcome {
    let mut scene = Scene::new();
    let node = scene.spawn(ORIGIN)?;
    scene.tween(node, Tween::move_to([10.0, 0.0, 0.0], 10.0))?;
    for (paused, x) in [(false, 1.0), (true, 1.0), (false, 2.0)] {
        scene.pause_tweens(node, paused)?;
        scene.step(1.0)?;
        assert_at(&scene, node, [x, 0.0, 0.0]);
    }
    scene.cancel_tweens(node)?;
    assert!(!scene.is_animating());
    scene.step(1.0)?;
    assert_at(&scene, node, [2.0, 0.0, 0.0]);
    Ok(())
}

#[test]
fn nothing_is_animating_once_the_animated_node_is_dead() -> Outcome {
    let mut scene = Scene::new();
    let node = scene.spawn(ORIGIN)?;
    scene.tween(node, Tween::spin(DVec3::Y, 1.0, 10.0))?;
    go(&mut scene, node, Path::new(1.0).to([9.0, 0.0, 0.0]));
    scene.despawn(node)?;
    assert!(!scene.is_animating());
    let heir = scene.spawn(ORIGIN)?;
    scene.step(1.0)?;
    assert_eq!(scene.local(heir), Some(ORIGIN));
    Ok(())
}

#[test]
fn a_tween_of_no_time_ends_on_the_next_step_and_senseless_ones_are_refused() -> Outcome {
    let mut scene = Scene::new();
    let node = scene.spawn(ORIGIN)?;
    assert_invalid(scene.tween(node, Tween::move_to(DVec3::X, -1.0)));
    assert_invalid(scene.tween(node, Tween::scale_to(DVec3::NAN, 1.0)));
    assert_invalid(scene.tween(node, Tween::spin(DVec3::ZERO, 1.0, 1.0)));
    assert_invalid(scene.tween(node, Tween::spin(DVec3::X, f64::INFINITY, 1.0)));
    scene.tween(node, Tween::move_to(DVec3::X, 0.0))?;
    scene.step(0.01)?;
    assert_at(&scene, node, DVec3::X);
    Ok(())
}
