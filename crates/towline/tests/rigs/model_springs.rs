//! A model's own springs and node constraints.

use towline::model::Bone;
use towline::model::secondary::{self, Chain, ConstraintKind, Joint, Secondary, Shape, Tail};

use crate::springs::{TICK, at};
use crate::support::*;

/// Each bone is named by its index, and has a parent and an offset.
fn model(bones: &[(Option<usize>, [f64; 3])], secondary: Secondary) -> Result<Model, ModelError> {
    let bone = |(index, &(parent, offset)): (usize, &(Option<usize>, [f64; 3]))| {
        let bone = Bone::new(at(offset.into())).with_name(index.to_string());
        parent.into_iter().fold(bone, Bone::with_parent)
    };
    Model::new(bones.iter().enumerate().map(bone).collect(), Vec::new())?.with_secondary(secondary)
}

const LINE: [(Option<usize>, [f64; 3]); 4] = [
    (None, [0.0; 3]),
    (Some(0), [0.0; 3]),
    (Some(1), [0.5, 0.0, 0.0]),
    (Some(2), [0.5, 0.0, 0.0]),
];

fn chain(joints: &[Joint], colliders: Vec<secondary::Collider>) -> Secondary {
    let chain = Chain {
        joints: joints.to_vec(),
        colliders: (0..colliders.len()).collect(),
        center: None,
    };
    Secondary::new(vec![chain], colliders, Vec::new())
}

fn tail() -> Model {
    let joints = [
        Joint::new(2, Tail::Point(DVec3::X * 0.5)),
        Joint::new(1, Tail::Bone(2)),
    ];
    model(&LINE, chain(&joints, Vec::new())).unwrap()
}

fn playing(model: Model, speed: f64) -> Result<(Scene, NodeId), Error> {
    let mut scene = Scene::new();
    let node = scene.spawn(ORIGIN)?;
    scene.set_velocity(node, Velocity::new(DVec3::Z * speed, DVec3::Y * speed))?;
    scene.set_model_springs(node, true)?;
    scene.set_model(node, model)?;
    Ok((scene, node))
}

fn bone(scene: &Scene, node: NodeId, name: &str) -> DVec3 {
    scene.socket(node, name).unwrap().translation
}

#[test]
fn they_swing_as_the_rig_does_and_a_tail_needs_no_node() -> Outcome {
    let ((mut scene, node), (mut twin, twins)) = (playing(tail(), 2.0)?, playing(tail(), 2.0)?);
    twin.set_model_springs(twins, false)?;
    twin.set_springs(twins, [Spring::new().bone("3").bones(2).drag(0.5)])?;
    run(&mut scene, 100, 0.005);
    run(&mut twin, 10, 0.05);
    assert_near(bone(&scene, node, "3"), bone(&twin, twins, "3"));
    let rest = scene.point_to_world(node, DVec3::X).unwrap();
    assert!(bone(&scene, node, "3").distance(rest) > 0.05);
    scene.set_model_springs(node, false)?;
    assert_near(bone(&scene, node, "3"), rest);
    Ok(())
}

#[test]
fn each_shape_stops_a_falling_tail_where_it_should() -> Outcome {
    // A bone of length 1 falls from +X, and each shape stops its ball of 0.1 at 30° below that.
    let stop = dvec3(0.75f64.sqrt(), -0.5, 0.0);
    let (along, below) = (DVec3::Z * 3.0, DVec3::NEG_Y);
    for (offset, shape) in [
        (
            below,
            Shape::Sphere {
                radius: 0.9,
                inside: false,
            },
        ),
        (
            below - along,
            Shape::Capsule {
                tail: below + along,
                radius: 0.9,
                inside: false,
            },
        ),
        (
            stop.with_y(0.5),
            Shape::Sphere {
                radius: 1.1,
                inside: true,
            },
        ),
        (
            stop.with_y(0.5) - along,
            Shape::Capsule {
                tail: stop.with_y(0.5) + along,
                radius: 1.1,
                inside: true,
            },
        ),
        (
            below * 0.6,
            Shape::Plane {
                normal: DVec3::Y * 7.0,
            },
        ),
    ] {
        // The tail is two bones down.
        let joint = Joint {
            stiffness: 0.0,
            gravity: below * 0.1,
            radius: 0.1,
            ..Joint::new(1, Tail::Bone(3))
        };
        let secondary = chain(
            &[joint],
            vec![secondary::Collider {
                bone: 0,
                offset,
                shape,
            }],
        );
        for scale in [1.0, 0.01] {
            let (mut scene, node) = playing(model(&LINE, secondary.clone())?, 0.0)?;
            scene.set_model_springs(node, false)?;
            scene.set_scale(node, [scale; 3])?;
            scene.set_model_springs(node, true)?;
            run(&mut scene, 15, 1.0);
            let tail = bone(&scene, node, "3") / scale;
            assert!(tail.distance(stop) < 2e-3, "{shape:?} at {scale}: {tail}");
        }
    }
    Ok(())
}

#[test]
fn constraints_take_a_roll_a_turn_or_a_direction_in_the_order_of_their_needs() -> Outcome {
    let on = |bone, source, kind, weight| secondary::Constraint {
        bone,
        source,
        kind,
        weight,
    };
    let constraints = vec![
        on(4, 3, ConstraintKind::Aim(Axis::NegY), 1.0),
        on(2, 1, ConstraintKind::Rotation, 0.5),
        on(1, 0, ConstraintKind::Roll(Axis::PosZ), 1.0),
    ];
    let root = (None, [0.0; 3]);
    let bones = [root, root, root, (Some(2), [1.0, 0.0, 0.0]), root];
    let (mut scene, node) = playing(
        model(&bones, Secondary::new(Vec::new(), Vec::new(), constraints))?,
        0.0,
    )?;
    let find = |scene: &Scene, name| scene.find_socket(node, name).unwrap();
    scene.set_rotation(
        find(&scene, "0"),
        DQuat::from_rotation_x(0.7) * DQuat::from_rotation_z(1.0),
    )?;
    run(&mut scene, 2, TICK);
    for (name, angle) in [("1", 1.0), ("2", 0.5), ("4", 0.5 + FRAC_PI_2)] {
        assert_turned(&scene, find(&scene, name), DQuat::from_rotation_z(angle));
    }
    let mover = scene
        .explain(find(&scene, "2"))
        .unwrap()
        .movers
        .pop()
        .unwrap();
    assert_eq!(
        (mover.driver, mover.targets),
        ("model constraint", vec![find(&scene, "1")])
    );
    Ok(())
}

#[test]
fn they_swing_on_through_a_swap_a_teleport_a_copy_and_the_death_of_another_bone() -> Outcome {
    let ((mut scene, node), (mut twin, twins)) = (playing(tail(), 2.0)?, playing(tail(), 2.0)?);
    run(&mut scene, 9, 0.013);
    scene.swap_model(node, tail())?;
    scene.teleport(node, position(&scene, node) + DVec3::X * 50.0)?;
    let copy = scene.insert(&scene.extract(node)?, &Insert::same_scene())?[&node];
    run(&mut scene, 3, 0.013);
    scene.despawn(scene.find_socket(node, "3").unwrap())?;
    run(&mut scene, 3, 0.013);
    run(&mut twin, 15, 0.013);
    for (node, name) in [(node, "2"), (copy, "3")] {
        assert_near(
            bone(&scene, node, name),
            bone(&twin, twins, name) + DVec3::X * 50.0,
        );
    }
    Ok(())
}

#[test]
fn the_past_has_them_and_a_steady_step_allocates_nothing() -> Outcome {
    let (mut scene, node) = playing(tail(), 2.0)?;
    run(&mut scene, 9, 0.013);
    assert_eq!(
        allocation_counter::measure(|| run(&mut scene, 9, 0.013)).count_total,
        0
    );
    scene.record_window(node, 2.0)?;
    run(&mut scene, 9, 0.013);
    let (time, then) = (scene.time(), bone(&scene, node, "3"));
    run(&mut scene, 9, 0.013);
    assert_near(scene.socket_at(node, "3", time).unwrap().translation, then);
    Ok(())
}

#[test]
fn springs_that_make_no_sense_are_refused_with_their_cause() -> Outcome {
    let joint = Joint::new(1, Tail::Bone(2));
    let copies = |bone, source| secondary::Constraint {
        bone,
        source,
        kind: ConstraintKind::Rotation,
        weight: 1.0,
    };
    for (secondary, cause) in [
        (chain(&[joint, joint], Vec::new()), "twice"),
        (
            chain(&[Joint { drag: 2.0, ..joint }], Vec::new()),
            "drag must be from 0 to 1",
        ),
        (
            chain(&[Joint::new(2, Tail::Bone(1))], Vec::new()),
            "below it",
        ),
        (
            chain(&[Joint::new(9, Tail::Bone(1))], Vec::new()),
            "a node of the model",
        ),
        (chain(&vec![joint; 4097], Vec::new()), "at most 4096"),
        (
            Secondary::new(Vec::new(), Vec::new(), vec![copies(1, 2), copies(2, 1)]),
            "lead back",
        ),
    ] {
        let error = model(&LINE, secondary).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    let (mut scene, node) = playing(model(&LINE, Secondary::refused("it is torn"))?, 1.0)?;
    scene.step(TICK)?;
    scene.set_model_springs(node, false)?;
    let error = scene.set_model_springs(node, true).unwrap_err();
    assert!(error.to_string().contains("it is torn") && !scene.model_springs(node));
    Ok(())
}
