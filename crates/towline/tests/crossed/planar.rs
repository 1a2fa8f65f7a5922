//! Every driver on layers moves as it does at z = 0.

use std::collections::BTreeSet;

use crate::promises::filmed;
use crate::stage::{Carrier, Quarry, Stage, for_each_prepared_stage, for_each_stage_with};
use crate::support::*;

fn is_carrier_level(stage: &Stage) -> bool {
    !matches!(stage.carrier, Carrier::Animated | Carrier::OwnClip)
}

fn planar(stage: &mut Stage) -> Outcome {
    stage.scene.set_planar(true);
    Ok(())
}

fn on_layers(stage: &mut Stage) -> Outcome {
    // Under a tilted parent a local z is no layer.
    let own = is_carrier_level(stage).then_some((stage.subject, 2.5));
    for (node, z) in [(stage.root, -7.0), (stage.target, 30.0)]
        .into_iter()
        .chain(own)
    {
        let position = stage.scene.local(node).unwrap().position;
        stage.scene.set_position(node, position.with_z(z))?;
    }
    planar(stage)
}

#[track_caller]
fn expect_alike_from_above(stage: &Stage, twin: &Stage, what: &str, node: NodeId) {
    stage.expect(what, stage.at(node).with_z(0.0), twin.at(node).with_z(0.0));
}

/// The world z of the node's origin and of each of its axes, which no turn about Z changes.
fn heights(stage: &Stage) -> [DVec3; 2] {
    let world = stage.scene.world_matrix(stage.subject).unwrap();
    [world.translation * DVec3::Z, world.matrix3.row(2)]
}

#[test]
fn layers_change_nothing_in_the_plane_whenever_and_however_they_change() {
    for_each_prepared_stage(Quarry::Flat, |make, dice| {
        let ((mut stage, camera), (mut twin, _)) = (filmed(make(on_layers)), filmed(make(planar)));
        for _ in 0..12 {
            let node = dice.pick(&[stage.target, stage.root]);
            let (shift, rise, edit) = (
                dice.point(9.0).with_z(0.0),
                dice.between(-9.0, 9.0),
                dice.0.u8(..4),
            );
            for (stage, rise) in [(&mut stage, rise), (&mut twin, 0.0)] {
                let (at, input) = (stage.at(node), stage.scene.input_pose(node).unwrap());
                match edit {
                    // A write to a rigged node would replace its input.
                    _ if stage.scene.local(node) != Some(input) => {}
                    0 => stage.scene.set_position(node, at + DVec3::Z * rise)?,
                    1 => stage.scene.teleport(node, at + DVec3::Z * rise)?,
                    2 => stage.scene.teleport(node, at + shift.with_z(rise))?,
                    _ => {}
                }
                stage.scene.step(0.05)?;
            }
            for (what, node) in [
                ("the subject", stage.subject),
                ("the muzzle", stage.muzzle),
                ("the camera", camera),
            ] {
                expect_alike_from_above(&stage, &twin, what, node);
            }
            assert_eq!(stage.at(camera).z, 0.0, "{}", stage.label);
        }
        Ok(())
    });
}

#[test]
fn layers_move_as_an_ordinary_scene_does_that_stays_in_the_plane() {
    let mut compared = BTreeSet::new();
    for_each_prepared_stage(Quarry::Flat, |make, _| {
        let (mut stage, mut twin) = (make(on_layers), make(|_| Ok(())));
        // An ordinary driver sets a node upright that a mirror has turned over.
        let is_upright = heights(&twin)[1].z > 0.0;
        for tick in (0..30).take_while(|_| is_upright) {
            stage.scene.step(0.05)?;
            twin.scene.step(0.05)?;
            let [height, axes] = heights(&twin);
            if !is_carrier_level(&twin) || height.length() + axes.truncate().length() > 1e-12 {
                break;
            }
            expect_alike_from_above(&stage, &twin, "the subject", stage.subject);
            expect_alike_from_above(&stage, &twin, "the muzzle", stage.muzzle);
            compared.extend((tick == 29).then_some(stage.driver.name));
        }
        Ok(())
    });
    // The options of these lead out of the plane.
    let all = crate::drivers::DRIVERS.iter().chain(crate::tracks::TRACKS);
    let left = all
        .chain(crate::drivers::CHAINS)
        .map(|driver| driver.name)
        .filter(|name| !compared.contains(name));
    assert_eq!(
        Vec::from_iter(left),
        [
            "velocity",
            "tween",
            "snap",
            "damped snap",
            "custom",
            "remote",
            "constraint",
            "rail",
            "dolly",
            "boom",
            "damped boom"
        ]
    );
}

#[test]
fn no_driver_changes_a_layer_or_tilts_a_node_however_the_rest_is_turned() {
    for quarry in [Quarry::Turning, Quarry::Flat] {
        for_each_stage_with(quarry, |make, _| {
            let mut stage = make();
            stage.scene.set_planar(true);
            let first = heights(&stage);
            let is_free = !["velocity", "tween"].contains(&stage.driver.name);
            for _ in 0..8 {
                stage.scene.begin_step(0.05)?;
                let mut before = heights(&stage);
                if is_free
                    && (stage.carrier == Carrier::None
                        || quarry == Quarry::Flat && is_carrier_level(&stage))
                {
                    before = first;
                }
                stage.scene.finish_step()?;
                stage.expect("the layer", heights(&stage)[0], before[0]);
                stage.expect("the tilt", heights(&stage)[1], before[1]);
            }
            Ok(())
        });
    }
}
