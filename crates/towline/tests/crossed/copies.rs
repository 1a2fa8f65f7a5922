//! Every driver as a copy goes on as its original does.

use std::collections::BTreeMap;

use towline::glam::DAffine3;

use crate::drivers::Orbit;
use crate::promises::filmed;
use crate::resuming::edit;
use crate::stage::{Carrier, Quarry, Stage, for_each_stage, for_each_stage_with, model_named};
use crate::support::*;

type Copies = BTreeMap<NodeId, NodeId>;

const WAYS: [fn(Extract) -> Extract; 3] = [
    |extract| extract,
    |extract| serde_json::from_str(&serde_json::to_string(&extract).unwrap()).unwrap(),
    |extract| postcard::from_bytes(&postcard::to_allocvec(&extract).unwrap()).unwrap(),
];

fn sent(extract: Extract, dice: &mut Dice) -> Extract {
    dice.pick(&WAYS)(extract).with_models(model_named).unwrap()
}

/// A scene with the same axes, other handles and this time.
fn other_scene(stage: &Stage, time: f64, dice: &mut Dice) -> Result<Scene, Error> {
    let mut scene = Scene::new();
    scene.set_axes(stage.scene.axes());
    scene.set_planar(stage.scene.is_planar());
    scene.register_driver::<Orbit>("orbit")?;
    let nodes = Vec::from_iter((0..9).map(|_| mover(&mut scene, [1.0, 0.0, 0.0])));
    for node in nodes.into_iter().filter(|_| dice.0.bool()) {
        scene.despawn(node)?;
    }
    scene.step(time)?;
    scene.take_events().for_each(drop);
    Ok(scene)
}

fn extract_everything(scene: &Scene) -> Result<Extract, Error> {
    scene.extract_all(&Vec::from_iter(scene.nodes()))
}

#[track_caller]
fn expect_alike(stage: &Stage, scene: &Scene, copies: &Copies, moved: DAffine3) {
    for (&node, &copy) in copies {
        let expected = stage.scene.world_matrix(node).map(|world| moved * world);
        let actual = scene.world_matrix(copy);
        let are_alike = match (actual, expected) {
            (Some(actual), Some(expected)) => actual.abs_diff_eq(expected, 1e-7),
            _ => actual == expected,
        };
        assert!(
            are_alike,
            "{}, at {} s: the copy of {node} has {actual:?}, not {expected:?}",
            stage.label,
            stage.scene.time()
        );
        assert_eq!(
            scene.jumped(copy),
            stage.scene.jumped(node),
            "{}: {node}",
            stage.label
        );
    }
}

#[test]
fn a_copy_in_another_scene_on_another_clock_and_at_another_place_matches_its_original() {
    for_each_stage_with(Quarry::Turning, |make, dice| {
        let (mut stage, _) = filmed(make());
        if dice.0.bool() {
            let (node, shift) = (dice.pick(&[stage.target, stage.root]), dice.point(5.0));
            stage.scene.teleport(node, stage.at(node) + shift)?;
        }
        let time = dice.pick(&[0.0, 0.123, 777.7]);
        let mut scene = other_scene(&stage, time, dice)?;
        // The orbit's arm is fixed in the world, and so are the stretch and the clip of a node that inherits no turn.
        let is_fixed = stage.driver.name == "custom"
            || stage.driver.name == "some channels"
                && matches!(stage.carrier, Carrier::Stretched | Carrier::OwnClip);
        let angle = dice.pick(&[0.0, 2.0]) * f64::from(!is_fixed);
        let turn = DQuat::from_axis_angle(stage.axes.up(), angle);
        let (mut how, mut moved) = (Insert::other_scene(), DAffine3::IDENTITY);
        if dice.0.bool() {
            moved = DAffine3::from_rotation_translation(turn, dice.point(100.0));
            let first = stage
                .scene
                .world_pose(stage.scene.nodes().next().unwrap())
                .unwrap();
            how = how
                .position(moved.transform_point3(first.position))
                .rotation(turn * first.rotation);
        }
        let copies = scene.insert(&sent(extract_everything(&stage.scene)?, dice), &how)?;
        let mut scene = scene.save().into_scene(model_named)?;
        scene.register_driver::<Orbit>("orbit")?;
        for _ in 0..8 {
            let dt = dice.between(0.01, 0.1);
            stage.scene.step(dt)?;
            scene.step(dt)?;
            expect_alike(&stage, &scene, &copies, moved);
        }
        for ago in [0.21, 0.99, 9.0] {
            let then = |scene: &Scene, node| {
                scene
                    .pose_at(node, scene.time() - ago)
                    .map(|pose| pose.position)
            };
            let [copy, original] = [
                then(&scene, copies[&stage.subject]),
                then(&stage.scene, stage.subject),
            ];
            assert_eq!(copy.is_some(), original.is_some(), "{}", stage.label);
            if let Some((copy, original)) = copy.zip(original) {
                stage.expect("the past", copy, moved.transform_point3(original));
            }
        }
        Ok(())
    });
}

/// Takes a scene one stage further.
fn go_on(scene: &mut Scene, moment: u32) -> Outcome {
    match moment % 3 {
        0 => scene.begin_step(0.05),
        1 => {
            scene.place_followers();
            Ok(())
        }
        _ => scene.finish_step(),
    }
}

#[test]
fn a_copy_made_at_any_stage_of_a_step_keeps_its_outside_target_and_parent() {
    for_each_stage_with(Quarry::Turning, |make, dice| {
        let (mut stage, camera) = filmed(make());
        // A bone alone has no clip.
        let carrier = stage
            .scene
            .owner(stage.subject)
            .or(dice.0.bool().then_some(stage.root));
        let chosen = [
            stage.subject,
            stage.muzzle,
            camera,
            carrier.unwrap_or(camera),
        ];
        let (due, mut copies) = (dice.0.u32(..6), Copies::new());
        stage
            .scene
            .teleport(stage.target, stage.at(stage.target) + dice.point(5.0))?;
        for moment in 0..15 {
            if moment == due {
                let extract = sent(stage.scene.extract_all(&chosen)?, dice);
                copies = stage.scene.insert(&extract, &Insert::same_scene())?;
            }
            go_on(&mut stage.scene, moment)?;
            if moment % 3 == 2 {
                expect_alike(&stage, &stage.scene, &copies, DAffine3::IDENTITY);
            }
        }
        Ok(())
    });
}

#[test]
fn an_extract_from_one_stage_of_a_step_catches_up_with_a_scene_at_another() {
    for_each_stage(|make, dice| {
        let (mut stage, _) = filmed(make());
        let mut scene = other_scene(&stage, 3.3, dice)?;
        let taken = dice.0.u32(..3);
        let (due, mut extract, mut copies) = (taken + dice.0.u32(..3), None, Copies::new());
        for moment in 0..12 {
            if moment == taken {
                extract = Some(sent(extract_everything(&stage.scene)?, dice));
            }
            if let Some(extract) = extract.take_if(|_| moment == due) {
                copies = scene.insert(&extract, &Insert::other_scene())?;
            }
            go_on(&mut stage.scene, moment)?;
            go_on(&mut scene, moment)?;
            if moment % 3 == 2 {
                expect_alike(&stage, &scene, &copies, DAffine3::IDENTITY);
            }
        }
        Ok(())
    });
}

/// The edits give drivers, handlers and loops of every kind. On the same clock nothing rounds.
#[test]
fn a_copy_of_any_tangle_goes_on_with_the_same_poses_and_events() {
    for_each_stage(|make, dice| {
        let mut stage = make();
        for _ in 0..4 {
            _ = stage.scene.step(0.0625);
            (0..3).for_each(|_| _ = edit(&mut stage.scene, dice));
        }
        let mut scene = other_scene(&stage, 0.25, dice)?;
        let copies = scene.insert(
            &sent(extract_everything(&stage.scene)?, dice),
            &Insert::other_scene(),
        )?;
        stage.scene.take_events().for_each(drop);
        for _ in 0..4 {
            assert_eq!(scene.step(0.05).is_ok(), stage.scene.step(0.05).is_ok());
            expect_alike(&stage, &scene, &copies, DAffine3::IDENTITY);
            let [theirs, own] = [&mut stage.scene, &mut scene].map(|scene| {
                // A copy hears at once of a target that has been lost.
                Vec::from_iter(
                    scene
                        .take_events()
                        .filter(|event| event.kind() != EventKind::TargetLost),
                )
            });
            let copy_of = |event: &Event| *copies.get(&event.node()).unwrap_or(&NodeId::DANGLING);
            let expected = theirs.iter().map(|event| (event.kind(), copy_of(event)));
            assert_eq!(
                Vec::from_iter(own.iter().map(|event| (event.kind(), event.node()))),
                Vec::from_iter(expected),
                "{}",
                stage.label
            );
        }
        Ok(())
    });
}
