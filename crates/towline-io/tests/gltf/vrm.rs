//! The humanoid bones, springs and constraints of VRM files.

use serde_json::{Value, json};
use towline::glam::DVec3;
use towline::model::secondary::{Collider, Constraint, ConstraintKind, Joint, Shape, Tail};
use towline::{Axis, Model};
use towline_io::gltf;

/// A head, twice as large as its frame, with a strand that forks, and whose tip is turned a quarter about Z.
fn document(extensions: Value) -> Value {
    let half = 0.5_f64.sqrt();
    json!({
        "asset": {"version": "2.0"},
        "nodes": [
            {"name": "head", "children": [1], "scale": [2, 2, 2]},
            {"name": "strand", "children": [3, 2], "translation": [0, 1, 0]},
            {"name": "twig", "translation": [0, 0, 3]},
            {"name": "tip", "translation": [0, -4, 0], "rotation": [0, 0, half, half]},
        ],
        "extensions": extensions,
    })
}

fn read(document: &Value) -> Model {
    gltf::from_bytes(document.to_string().as_bytes(), None).unwrap()
}

fn new_springs() -> Value {
    let extended = |shape| json!({"node": 0, "shape": {"sphere": {"radius": 9}}, "extensions": {"VRMC_springBone_extended_collider": {"shape": shape}}});
    document(json!({"VRMC_springBone": {
        "colliders": [
            {"node": 0, "shape": {"capsule": {"offset": [1, 2, 3], "tail": [4, 5, 6], "radius": 0.5}}},
            extended(json!({"sphere": {"radius": 2, "inside": true}})),
            extended(json!({"plane": {}})),
        ],
        "colliderGroups": [{"colliders": [0]}, {"colliders": [2, 1]}],
        "springs": [{"center": 0, "colliderGroups": [1, 0], "joints": [
            {"node": 0},
            {"node": 1, "stiffness": 3, "dragForce": 0.25, "gravityPower": 2, "gravityDir": [0, 0, 1], "hitRadius": 0.1},
            {"node": 3, "dragForce": 7},
        ]}],
    }}))
}

#[test]
fn springs_of_1_0_have_the_specifications_defaults_and_their_extended_shapes() {
    let model = read(&new_springs());
    let chain = &model.secondary().chains()[0];
    let joint = |bone, tail, [stiffness, drag, radius]: [f64; 3], gravity| Joint {
        bone,
        tail: Tail::Bone(tail),
        stiffness,
        drag,
        gravity,
        radius,
    };
    let joints = [
        joint(0, 1, [1.0, 0.5, 0.0], DVec3::ZERO),
        joint(1, 3, [3.0, 0.25, 0.1], DVec3::Z * 2.0),
    ];
    assert_eq!(
        (&*chain.joints, &*chain.colliders, chain.center),
        (&joints[..], &[2, 1, 0][..], Some(0))
    );
    let (tail, normal) = (DVec3::new(4.0, 5.0, 6.0), DVec3::Z);
    let shapes = [
        (
            DVec3::new(1.0, 2.0, 3.0),
            Shape::Capsule {
                tail,
                radius: 0.5,
                inside: false,
            },
        ),
        (
            DVec3::ZERO,
            Shape::Sphere {
                radius: 2.0,
                inside: true,
            },
        ),
        (DVec3::ZERO, Shape::Plane { normal }),
    ];
    assert_eq!(
        model.secondary().colliders(),
        shapes.map(|(offset, shape)| Collider {
            bone: 0,
            offset,
            shape
        })
    );
}

#[test]
fn springs_of_0_x_take_whole_subtrees_and_unitys_axes() {
    let model = read(&document(json!({"VRM": {"secondaryAnimation": {
        "colliderGroups": [{"node": -1}, {"node": 0, "colliders": [{"offset": {"x": 1, "y": 2, "z": 3}, "radius": 0.5}]}],
        "boneGroups": [
            {"bones": [1, 2, -1], "center": -1, "colliderGroups": [0, 1], "stiffiness": 4, "gravityPower": 2, "gravityDir": {"x": 1, "y": 0, "z": 1}},
            {"bones": [3]},
        ],
    }}})));
    let secondary = model.secondary();
    assert_eq!(secondary.colliders()[0].offset, DVec3::new(1.0, 2.0, -3.0));
    let [first, second] = secondary.chains() else {
        panic!("{secondary:?}")
    };
    assert_eq!(
        (&*first.colliders, first.center, second.joints.len()),
        (&[0][..], None, 0)
    );
    let [strand, tip, twig] = *first.joints else {
        panic!("{first:?}")
    };
    assert_eq!((strand.bone, strand.tail), (1, Tail::Bone(3)));
    // 7 cm on from the parent, in a frame that is twice as large.
    for (joint, expected) in [(tip, DVec3::X * -0.035), (twig, DVec3::Z * 0.035)] {
        assert!(
            matches!(joint.tail, Tail::Point(tail) if tail.distance(expected) < 1e-12),
            "{joint:?}"
        );
        assert_eq!(
            (joint.stiffness, joint.gravity),
            (4.0, DVec3::new(2.0, 0.0, -2.0))
        );
    }
}

#[test]
fn constraints_are_read_with_their_axes_and_weights() {
    let mut document = document(json!({}));
    let constraints = [
        json!({"roll": {"source": 0, "rollAxis": "Y", "weight": 0.5}}),
        json!({"aim": {"source": 3, "aimAxis": "NegativeZ"}}),
        json!({"rotation": {"source": 1}}),
    ];
    for (node, constraint) in (1..).zip(constraints) {
        document["nodes"][node]["extensions"] =
            json!({"VRMC_node_constraint": {"constraint": constraint}});
    }
    let expected = [
        (1, 0, ConstraintKind::Roll(Axis::PosY), 0.5),
        (2, 3, ConstraintKind::Aim(Axis::NegZ), 1.0),
        (3, 1, ConstraintKind::Rotation, 1.0),
    ];
    let expected = expected.map(|(bone, source, kind, weight)| Constraint {
        bone,
        source,
        kind,
        weight,
    });
    assert_eq!(read(&document).secondary().constraints(), expected);
    document["nodes"][2]["extensions"]["VRMC_node_constraint"]["constraint"]["aim"]["aimAxis"] =
        json!("Z");
    let model = read(&document);
    let cause = model.secondary().refusal().unwrap();
    assert!(
        cause.contains("node 2 \"twig\"") && cause.contains("aim.aimAxis: expected one of"),
        "{cause}"
    );
}

#[test]
fn a_model_with_broken_springs_loads_and_keeps_the_cause() {
    for (place, value, cause) in [
        ("", json!(3), "VRMC_springBone: expected an object, found 3"),
        ("/springs", json!("\u{1b}"), r"\u{1b}"),
        ("/springs", json!({}), "springs: expected a list"),
        (
            "/springs/0/joints/1/node",
            json!(4),
            "springs[0].joints[1].node: expected an index below 4",
        ),
        (
            "/springs/0/joints/1/dragForce",
            json!(1.5),
            "\"strand\": its spring's drag must be from 0 to 1",
        ),
        (
            "/springs/0/joints/1/gravityDir",
            json!([1, 2]),
            "gravityDir: expected three numbers",
        ),
        (
            "/springs/0/joints/2/node",
            json!(0),
            "levels below it, not 0",
        ),
        (
            "/springs/0/colliderGroups",
            json!([2]),
            "colliderGroups[0]: expected an index below 2",
        ),
        (
            "/springs/0/colliderGroups",
            json!(vec![1; 600]),
            "limit of 1024 colliders",
        ),
        (
            "/springs/0/joints",
            json!(vec![json!({"node": 0}); 5000]),
            "limit of 4097 entries",
        ),
        (
            "/colliders/0/shape",
            json!({"cube": {}}),
            "no sphere, capsule or plane",
        ),
    ] {
        let mut document = new_springs();
        *document
            .pointer_mut(&format!("/extensions/VRMC_springBone{place}"))
            .unwrap() = value;
        let model = read(&document);
        let found = model.secondary().refusal().unwrap();
        assert!(found.contains(cause) && model.bones().len() == 4, "{found}");
    }
}

#[test]
fn each_version_declares_its_humanoid_bones_and_a_broken_map_is_left_out() {
    let new = json!({"humanoid": {"humanBones": {
        "hips": {"node": 0}, "leftThumbMetacarpal": {"node": 1}, "leftThumbProximal": {"node": 2}, "wing": {"node": 3},
    }}});
    let bones = [
        ("hips", 0),
        ("leftThumbProximal", 1),
        ("leftThumbIntermediate", 2),
        ("jaw", -1),
    ];
    let old = json!({"humanoid": {"humanBones": bones.map(|(bone, node)| json!({"bone": bone, "node": node}))}});
    let expected = [
        ("hips", 0),
        ("leftThumbMetacarpal", 1),
        ("leftThumbProximal", 2),
    ];
    for extensions in [
        json!({"VRMC_vrm": new}),
        json!({"VRMC_vrm_animation": new}),
        json!({"VRM": old}),
    ] {
        let found = read(&document(extensions)).humanoid_bones();
        assert_eq!(found, expected.map(|(name, bone)| (name.to_owned(), bone)));
    }
    let broken = json!({"VRMC_vrm": {"humanoid": {"humanBones": {"hips": {"node": 40}}}}});
    assert_eq!(read(&document(broken)).humanoid_bones(), []);
}
