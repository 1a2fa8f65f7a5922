//! `$planar`.

use towline::Axis;

use crate::{advance, assert_at, assert_mentions, error_of, load};

#[test]
fn a_planar_scene_keeps_its_layers_through_a_save() {
    let stage = load(
        r#"{ "$planar": true,
        "Hero": { "components": { "Transform": { "z": 10 }, "Velocity": { "vx": 3, "vy": 4 } } },
        "Pet": { "components": { "Transform": { "z": 1 }, "Follow": { "target": "Hero", "snapPosition": true } } } }"#,
    );
    let mut stage = load(&String::from_utf8(stage.to_bytes().unwrap()).unwrap());
    advance(&mut stage, 2, 0.5);
    assert_at(&stage, "Pet", [3.0, 4.0, 1.0]);
}

#[test]
fn planar_changes_the_default_axes_and_refuses_another_up() {
    let axes = |text| load(text).scene().axes().names();
    assert_eq!(axes(r#"{ "$planar": true }"#), (Axis::PosX, Axis::PosZ));
    assert_eq!(axes(r#"{ "$planar": false }"#), (Axis::PosZ, Axis::PosY));
    assert_eq!(
        axes(r#"{ "$planar": true, "$axes": { "forward": "+y" } }"#),
        (Axis::PosY, Axis::PosZ)
    );
    assert_mentions(
        &error_of(r#"{ "$planar": true, "$axes": { "up": "+y" } }"#),
        &["scene.json:1:29", "$axes", "$planar", "+z"],
    );
    assert_mentions(
        &error_of(r#"{ "$planar": [] }"#),
        &["scene.json:1:14", "$planar", "true or false"],
    );
}
