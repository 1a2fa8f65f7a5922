//! A scene that is copied in any way, at any stage of a step, goes on bit for bit.

use crate::drivers::Orbit;
use crate::stage::{CRANE, STORK, for_each_stage, model_named};
use crate::support::*;

fn loaded(saved: SavedScene) -> Scene {
    let mut scene = saved.into_scene(model_named).unwrap();
    scene.register_driver::<Orbit>("orbit").unwrap();
    scene
}

/// None of these takes a cache along.
const COPIES: [fn(&Scene) -> Scene; 6] = [
    |scene| {
        let mut copy = Scene::new();
        copy.restore(&scene.snapshot()).unwrap();
        copy
    },
    |scene| {
        // Into one whose caches are of another future.
        let mut copy = scene.clone();
        for moment in 0..6 {
            play(&mut copy, 999, moment);
        }
        copy.restore(&scene.snapshot()).unwrap();
        copy
    },
    |scene| loaded(serde_json::from_str(&serde_json::to_string(&scene.save()).unwrap()).unwrap()),
    |scene| loaded(serde_json::from_value(serde_json::to_value(scene.save()).unwrap()).unwrap()),
    |scene| loaded(bincode::deserialize(&bincode::serialize(&scene.save()).unwrap()).unwrap()),
    |scene| loaded(postcard::from_bytes(&postcard::to_allocvec(&scene.save()).unwrap()).unwrap()),
];

pub(crate) fn edit(scene: &mut Scene, dice: &mut Dice) -> Outcome {
    let nodes = Vec::from_iter(scene.nodes());
    let (node, other, pose) = (dice.pick(&nodes), dice.pick(&nodes), dice.pose(20.0));
    let keep = dice.pick(&[Keep::World, Keep::Local, Keep::Position]);
    match dice.0.u32(..40) {
        34 | 35 => {
            let spring = Spring::new()
                .bones(dice.pick(&[1, 2]))
                .gravity([1.0, -2.0, 0.0]);
            let spring = dice
                .pick(&[None, Some(other)])
                .into_iter()
                .fold(spring, Spring::center);
            scene.set_springs(
                node,
                (dice.0.u8(..4) > 0).then(|| spring.colliders([other]).radius(0.5)),
            )
        }
        36 | 37 => {
            scene.set_model_springs(node, dice.0.u8(..4) > 0)?;
            scene.swap_model(node, STORK.clone())
        }
        38 => {
            scene.swap_model(node, STORK.clone().expanded(dice.0.bool()))?;
            scene.set_collider(other, Collider::sphere(6.0))?;
            scene.set_feet(node, Feet::new(["foot"]).max_step(9.0).half_life(0.2))
        }
        39 => scene.set_aims(node, [Aim::new(other).bones(1).half_life(0.2)]),
        0 | 1 => scene.set_position(node, pose.position),
        2 => scene.teleport(node, pose.position),
        3 => scene.teleport_turned(node, pose.position, pose.rotation),
        4 => scene.attach(node, other, keep),
        5 => scene.set_scale(node, [dice.pick(&[-1.0, 1.0]), 1.0, 1.0]),
        6 => scene.set_follow(
            node,
            Follow::new(other)
                .snap_position(true)
                .look_at(dice.0.bool())
                .half_life(0.2),
        ),
        7 => {
            let command = match dice.0.u32(..6) {
                0 => Command::Teleport {
                    node: other,
                    to: pose.position,
                },
                1 => Command::Attach {
                    node,
                    to: other,
                    socket: None,
                    keep,
                },
                2 => Command::SetPosition {
                    node: other,
                    to: pose.position,
                },
                _ => adjustment(other, node, dice),
            };
            scene.add_handler(node, Handler::new(EventKind::PathComplete, command))?;
            scene.set_path(node, "dash", Path::new(500.0).to(other))?;
            scene.activate_path(node, "dash")
        }
        8 => scene.remove_pose(node),
        9 => scene.set_local(node, pose),
        10 => scene.spawn_child(node, pose).map(drop),
        11 if node != nodes[0] && scene.owner(nodes[0]).is_none() => scene.despawn(node),
        12 => scene.record_window(node, 0.2),
        13 => scene.set_aims(node, dice.0.bool().then(|| Aim::new(other).half_life(0.2))),
        14 => scene.set_reaches(node, dice.0.bool().then(|| Reach::new(other).weight(0.7))),
        15 => scene.set_constraints(
            node,
            dice.0
                .bool()
                .then(|| Constraint::new(other).bone("arm").weight(0.5)),
        ),
        16 => scene.set_follow(node, Follow::new(other).ride(true)),
        17 => {
            let how = Attach::to(other).keep(keep).inherit(Inherit::new(
                dice.0.bool(),
                dice.0.bool(),
                false,
            ));
            scene.attach_with(node, &how.keep_velocity(dice.0.bool()))
        }
        18 if dice.0.bool() => {
            let one = |at: [f64; 2], phase| BlendClip::new(0_usize, at).phase(phase);
            let clips = [
                one([0.0, 0.0], 0.0).sync(false),
                one([1.0, 0.0], 0.3),
                one([0.0, 1.0], 0.6),
            ];
            scene.play(
                node,
                Play::blend(clips)
                    .at([0.2, 0.3])
                    .looped(dice.0.bool())
                    .fade(0.1),
            )
        }
        18 => scene.play(
            node,
            Play::new(0)
                .layer(1)
                .mode(model::Mode::Override)
                .speed(60.0)
                .looped(dice.0.bool())
                .fade(0.1),
        ),
        19 => scene.set_markers(node, [Marker::new(0, 0.1, "step")]),
        20 => scene.swap_model(
            node,
            dice.0.bool().then(|| CRANE.clone().expanded(dice.0.bool())),
        ),
        21 => scene.set_collider(node, dice.0.bool().then(|| Collider::cuboid([3.0; 3]))),
        22 => scene.set_boom(
            node,
            Boom::new(other)
                .length(30.0)
                .half_life(0.2)
                .look_ahead(0.1)
                .turn_half_life(0.1)
                .turn_with_target(dice.0.bool()),
        ),
        23 => scene.set_tow(
            node,
            Tow::new(other, 5.0)
                .slack(dice.0.bool())
                .free(dice.0.bool()),
        ),
        24 => scene.blend_to(node, other, dice.pick(&[0.0, 0.1]), Ease::Linear),
        25 => {
            scene.set_rail(
                other,
                Rail::new([DVec3::ZERO, pose.position, DVec3::X], RailCurve::Smooth)?,
            )?;
            scene.set_on_rail(
                node,
                OnRail::new(other)
                    .speed(300.0)
                    .ends(dice.pick(&[RailEnds::Loop, RailEnds::Bounce])),
            )
        }
        26 => scene.set_root_motion(node, RootMotion::new("arm").height(true)),
        27 => {
            scene.record_motion(dice.0.bool());
            Ok(())
        }
        32 => {
            scene.set_planar(dice.0.bool());
            Ok(())
        }
        28 if dice.0.bool() => scene.set_remote(node, (dice.0.u8(..4) > 0).then(Remote::new)),
        28..32 => scene.apply(&adjustment(node, other, dice)),
        _ => Ok(()),
    }
}

/// A command that changes something under way.
fn adjustment(node: NodeId, other: NodeId, dice: &mut Dice) -> Command {
    let (paused, weight) = (dice.0.bool(), dice.pick(&[None, Some(0.0), Some(0.6)]));
    match dice.0.u32(..16) {
        0 => Command::StopBlend { node },
        1 => Command::SetLayer {
            node,
            layer: 0,
            weight,
            speed: Some(-2.0),
            at: paused.then_some([0.7, 0.2].into()),
        },
        2 => Command::SetBoneOffset {
            node,
            bone: "arm".into(),
            offset: dice.0.bool().then(|| Box::new(dice.pose(1.0))),
        },
        3 => Command::PauseClips { node, paused },
        4 => Command::PausePath { node, paused },
        5 => Command::PauseTweens { node, paused },
        6 => Command::SetRailSpeed { node, speed: -7.0 },
        7 => Command::RecordWindow {
            node,
            seconds: weight,
        },
        8 | 9 => Command::Correct {
            node,
            to: dice.point(9.0),
            rotation: paused.then(|| Box::new(dice.pose(1.0).rotation)),
            half_life: 0.2,
        },
        10 | 11 => {
            let sample =
                Sample::new(dice.between(0.0, 4.0), dice.point(9.0)).on(paused.then_some(other));
            let sample = Box::new(sample.jumps(dice.0.u32(..2)));
            Command::AddSample { node, sample }
        }
        _ => Command::SetRig {
            node,
            kind: dice.pick(&[
                RigKind::Constraint,
                RigKind::Reach,
                RigKind::Aim,
                RigKind::Spring,
                RigKind::Feet,
            ]),
            index: 0,
            weight,
            target: dice.0.bool().then(|| other.into()),
        },
    }
}

/// One of the six moments of a step: a stage, or the host's edit after it. Returns all that shows.
fn play(scene: &mut Scene, seed: u64, moment: u64) -> impl PartialEq + std::fmt::Debug + use<> {
    let dice = &mut Dice::new(seed * 1000 + moment);
    let outcome = match moment % 6 {
        0 => scene.begin_step(dice.pick(&[0.0, 0.02, 0.05, 0.1])),
        2 => {
            scene.place_followers();
            Ok(())
        }
        4 => scene.finish_step(),
        _ => edit(scene, dice),
    };
    let jumped = Vec::from_iter(scene.nodes().filter(|&node| scene.jumped(node)));
    let events = Vec::from_iter(scene.take_events());
    (
        scene.digest(),
        scene.state_digest(),
        jumped,
        events,
        outcome,
    )
}

#[test]
fn a_snapshot_a_save_or_the_loss_of_every_cache_changes_nothing_at_any_stage() {
    for_each_stage(|make, dice| {
        let (mut stage, seed) = (make(), dice.0.u64(..1_000_000));
        stage.scene.take_events().for_each(drop);
        let mut copy = stage.scene.clone();
        for moment in 0..42 {
            if dice.0.u32(..6) == 0 {
                copy = dice.pick(&COPIES)(&copy);
                copy.take_events().for_each(drop);
                assert_eq!(
                    copy.state_digest(),
                    stage.scene.state_digest(),
                    "{}, moment {moment}",
                    stage.label
                );
            }
            assert_eq!(
                play(&mut copy, seed, moment),
                play(&mut stage.scene, seed, moment),
                "{}, moment {moment}: {:?}",
                stage.label,
                copy.difference(&stage.scene)
            );
        }
        Ok(())
    });
}

#[test]
fn an_empty_scene_and_one_of_one_node_pass_through_every_format() {
    let mut scene = Scene::new();
    for _ in 0..2 {
        for copy in &COPIES[2..] {
            assert_eq!(copy(&scene).state_digest(), scene.state_digest());
        }
        scene.spawn(Pose::at(0.1, 0.2, 0.3)).unwrap();
    }
}
