//! Targets that turn, are on a bone, die, are replaced, or are teleported with all the world.

use crate::drivers::Bereft;
use crate::promises::filmed;
use crate::stage::{Carrier, Quarry, Stage, for_each_stage, for_each_stage_with};
use crate::support::*;

fn expect_alike(stage: &Stage, twin: &Stage, shift: DVec3) {
    stage.expect(
        "the subject",
        stage.at(stage.subject),
        twin.at(twin.subject) + shift,
    );
    stage.expect(
        "the muzzle",
        stage.at(stage.muzzle),
        twin.at(twin.muzzle) + shift,
    );
}

#[test]
fn each_rule_holds_for_a_target_that_turns_or_is_on_a_bone() {
    for quarry in [Quarry::Turning, Quarry::Bone] {
        for_each_stage_with(quarry, |make, dice| {
            let mut stage = make();
            let is_known = quarry == Quarry::Bone || !stage.driver.minds_turns;
            while is_known && stage.scene.time() < 1.0 {
                stage.scene.step(dice.between(0.005, 0.1))?;
                (stage.driver.holds)(&stage);
            }
            Ok(())
        });
    }
}

#[test]
fn a_dead_target_leaves_the_node_alone() {
    for_each_stage(|make, _| {
        let [mut stage, mut twin] = [make(), make()];
        for stage in [&mut stage, &mut twin] {
            run(&mut stage.scene, 10, 0.05);
        }
        let (subject, label) = (stage.subject, stage.label.clone());
        let before = stage.scene.local(subject);
        stage.scene.despawn(stage.target)?;
        stage.scene.step(0.001)?;
        twin.scene.step(0.001)?;
        match stage.driver.bereft {
            Bereft::Stays if stage.carrier == Carrier::OwnClip => {}
            Bereft::Stays => assert_eq!(stage.scene.local(subject), before, "{label}"),
            Bereft::GoesOn => assert!(
                stage.at(subject).distance(twin.at(subject)) < 0.01,
                "{label}"
            ),
            Bereft::HasItsInput => {
                run(&mut stage.scene, 6, 1.0);
                assert_eq!(
                    stage.scene.local(subject),
                    stage.scene.input_pose(subject),
                    "{label}"
                );
            }
        }
        assert!(!stage.scene.jumped(subject), "{label}");
        Ok(())
    });
}

#[test]
fn a_driver_goes_on_from_where_it_is_when_a_double_takes_its_targets_place() {
    for_each_stage(|make, _| {
        let [mut stage, mut twin] = [make(), make()];
        for tick in (0..10).take_while(|_| twin.driver.retargets) {
            if tick == 4 {
                let double = stage
                    .scene
                    .spawn(stage.scene.local(stage.target).unwrap())?;
                stage
                    .scene
                    .set_velocity(double, Velocity::new(stage.velocity, DVec3::ZERO))?;
                let old = std::mem::replace(&mut stage.target, double);
                (stage.driver.install)(&mut stage)?;
                stage.scene.despawn(old)?;
            }
            stage.scene.step(0.05)?;
            twin.scene.step(0.05)?;
            expect_alike(&stage, &twin, DVec3::ZERO);
        }
        Ok(())
    });
}

#[test]
fn nothing_pops_when_the_whole_world_is_teleported() {
    for_each_stage(|make, dice| {
        let ((mut stage, camera), (mut twin, _)) = (filmed(make()), filmed(make()));
        // A root's own goal is a place in the world, and a car has the old track to finish.
        if stage.carrier == Carrier::None || stage.driver.trails {
            return Ok(());
        }
        let (scene, shift) = (&mut stage.scene, dice.point(500.0));
        for root in Vec::from_iter(scene.nodes().filter(|&node| scene.parent(node).is_none())) {
            scene.teleport(root, position(scene, root) + shift)?;
        }
        for _ in 0..3 {
            stage.scene.step(0.05)?;
            twin.scene.step(0.05)?;
            expect_alike(&stage, &twin, shift);
            stage.expect("the camera", stage.at(camera), twin.at(camera) + shift);
        }
        Ok(())
    });
}
