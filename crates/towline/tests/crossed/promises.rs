//! What every driver promises, in every circumstance.

use crate::stage::{Carrier, Quarry, Stage, for_each_stage, for_each_stage_with};
use crate::support::*;

#[test]
fn each_rule_holds_after_every_step_however_long() {
    for_each_stage(|make, dice| {
        let mut stage = make();
        while stage.scene.time() < 2.0 {
            stage.scene.step(dice.between(0.005, 0.1))?;
            (stage.driver.holds)(&stage);
        }
        Ok(())
    });
}

#[test]
fn thirty_steps_a_second_move_as_240_do() {
    for_each_stage(|make, _| expect_one_motion(make, make().driver.is_exact));
}

/// These have no rule in closed form.
#[test]
fn shorter_steps_come_to_one_motion_behind_a_target_that_turns() {
    for_each_stage_with(Quarry::Turning, |make, _| match make().driver.minds_turns {
        true => expect_one_motion(make, |_| false),
        false => Ok(()),
    });
}

fn expect_one_motion(make: &dyn Fn() -> Stage, is_exact: fn(&Stage) -> bool) -> Outcome {
    let mut stages = [30, 240, 960].map(|rate| (rate, make()));
    let apart = |a: &Stage, b: &Stage| {
        a.at(a.subject).distance(b.at(b.subject)) + a.at(a.muzzle).distance(b.at(b.muzzle))
    };
    // The worst of several moments, because at any one two errors can cancel.
    let (mut between, mut error, mut less) = (0.0f64, 0.0f64, 0.0f64);
    for _ in 0..5 {
        for (rate, stage) in &mut stages {
            run(&mut stage.scene, *rate / 10, 1.0 / *rate as f64);
        }
        let [(_, coarse), (_, fine), (_, finest)] = &stages;
        between = between.max(apart(coarse, fine));
        error = error.max(apart(coarse, finest));
        less = less.max(apart(fine, finest));
    }
    let coarse = &stages[0].1;
    let label = &coarse.label;
    if is_exact(coarse) {
        assert!(between < 1e-9, "{label}: they are {between} apart");
    } else {
        // An arrival falls anywhere in a step, so the coarse run may come near by luck.
        let one_step = if coarse.driver.arrives {
            coarse.velocity.length() / 120.0
        } else {
            0.0
        };
        assert!(
            less < 1e-9 + one_step.max(error / 2.0),
            "{label}: {error} at 30 Hz, and still {less} at 240"
        );
    }
    Ok(())
}

/// Adds a history and a damped camera to the subject, and lets both settle in.
pub(crate) fn filmed(mut stage: Stage) -> (Stage, NodeId) {
    let follow = Follow::new(stage.subject)
        .snap_position(true)
        .half_life(0.3);
    let camera = follower(
        &mut stage.scene,
        ORIGIN,
        follow.world_offset([0.0, 5.0, 9.0]),
    );
    stage.scene.record_history(stage.subject, 5.0).unwrap();
    run(&mut stage.scene, 10, 0.05);
    (stage, camera)
}

/// The twin, in which nothing is teleported, says what has only moved.
#[test]
fn a_camera_cuts_and_a_history_breaks_by_as_much_as_the_node_really_jumps() {
    for_each_stage(|make, dice| {
        for victim in 0..3 {
            let ((mut stage, camera), (mut twin, _)) = (filmed(make()), filmed(make()));
            let victim = [stage.target, stage.root, stage.subject][victim];
            if (stage.driver.answers)(&stage, victim) {
                continue;
            }
            // A turning parent swings the gap round within the step, and that is a move.
            if victim == stage.subject
                && matches!(stage.carrier, Carrier::Turning | Carrier::Animated)
            {
                continue;
            }
            let to = stage.at(victim) + dice.point(30.0);
            stage.scene.teleport(victim, to)?;
            for _ in 0..if stage.driver.trails { 8 } else { 1 } {
                let before = (
                    stage.scene.time(),
                    stage.at(stage.subject) - twin.at(twin.subject),
                );
                let apart_before = if stage.driver.trails && stage.scene.time() > 0.51 {
                    before.1
                } else {
                    DVec3::ZERO
                };
                stage.scene.step(0.05)?;
                twin.scene.step(0.05)?;
                let apart = stage.at(stage.subject) - twin.at(twin.subject);
                stage.expect("the camera", stage.at(camera), twin.at(camera) + apart);
                let [midway, twins] = [&stage, &twin].map(|stage| {
                    stage
                        .scene
                        .pose_at(stage.subject, before.0 + 0.025)
                        .unwrap()
                });
                stage.expect(
                    "the history",
                    midway.position,
                    twins.position + apart_before,
                );
                let has_jumped = apart.distance(apart_before) > 1e-6;
                let has_turned = stage.barrel().distance(twin.barrel()) > 1e-6;
                let jumped = stage.scene.jumped(stage.subject);
                assert!(
                    jumped == has_jumped || has_turned,
                    "{}: `jumped` is {jumped}",
                    stage.label
                );
            }
        }
        Ok(())
    });
}

#[test]
fn a_follower_sees_the_same_of_a_target_that_teleports_and_turns() {
    for_each_stage(|make, dice| {
        let [mut stage, mut twin] = [make(), make()];
        if !stage.driver.keeps_view || stage.carrier != Carrier::None {
            return Ok(());
        }
        for stage in [&mut stage, &mut twin] {
            run(&mut stage.scene, 3, 0.05);
        }
        // Round the subject, so that a gaze stays as far above the horizon.
        let turn = DQuat::from_axis_angle(stage.axes.up(), dice.between(-3.0, 3.0));
        let (eye, pose) = (
            stage.at(stage.subject),
            stage.scene.world_pose(stage.target).unwrap(),
        );
        let to = eye + turn * (pose.position - eye);
        stage
            .scene
            .teleport_turned(stage.target, to, turn * pose.rotation)?;
        stage
            .scene
            .set_velocity(stage.target, Velocity::default())?;
        twin.scene.set_velocity(twin.target, Velocity::default())?;
        for _ in 0..3 {
            let [seen, twins] = [&mut stage, &mut twin].map(|stage| {
                stage.scene.step(0.05).unwrap();
                stage
                    .scene
                    .point_from_world(stage.subject, stage.at(stage.target))
                    .unwrap()
            });
            stage.expect("the target, as the subject sees it,", seen, twins);
        }
        Ok(())
    });
}

#[test]
fn what_a_host_does_after_followers_are_placed_counts_as_if_done_before() {
    for_each_stage(|make, dice| {
        let ((mut early, camera), (mut late, _)) = (filmed(make()), filmed(make()));
        for tick in 0..6 {
            // The subject itself is left alone, because a write to a follower stands.
            let node = if dice.0.bool() && early.root != early.subject {
                early.root
            } else {
                early.target
            };
            let (shift, is_teleport) = (dice.point(2.0), dice.0.bool());
            for (stage, is_late) in [(&mut early, false), (&mut late, true)] {
                stage.scene.begin_step(0.05)?;
                if is_late {
                    stage.scene.place_followers();
                }
                let to = stage.at(node) + shift;
                match is_teleport {
                    true => stage.scene.teleport(node, to)?,
                    false => stage.scene.set_world_position(node, to)?,
                }
                if tick % 2 == 0 {
                    stage.scene.place_followers();
                }
                stage.scene.finish_step()?;
            }
            for (what, node) in [
                ("the subject", late.subject),
                ("the muzzle", late.muzzle),
                ("the camera", camera),
            ] {
                late.expect(what, late.at(node), early.at(node));
            }
        }
        Ok(())
    });
}
