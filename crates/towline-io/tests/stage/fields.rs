//! The components that are made from the core's tables of fields.

use serde_json::{Value, json};
use towline::fields::Blank;
use towline::{NodeId, Scene};
use towline_io::Stage;

/// A value of a kind that is no field's default.
fn sample(kind: &str, default: &Value) -> Value {
    match kind {
        "bool" => json!(default == false),
        "Number" | "Lag" => json!(0.25),
        "u32" | "BoneCount" => json!(3),
        "Vector" => json!([1, 1, 1]),
        "Text" => json!("tip"),
        "Limits" => json!([-1, 1]),
        "AxisSet" => json!("xz"),
        "Ends" => json!("bounce"),
        "Ease" => json!(towline::Ease::ALL[1].name()),
        "Link" | "Behind" => json!("Other"),
        "Target" | "Nearest" => json!({"entity": "Other"}),
        "Links" => json!(["Other"]),
        "Texts" => json!(["heel"]),
        "Sources" => json!([{"entity": "Other"}]),
        _ => panic!("no sample of a {kind}"),
    }
}

/// Gives each row's key in turn, beside those of `base`, and expects that field to change and no other.
macro_rules! assert_rows_arrive {
    (
        { $name:ident as $shape:literal, $base:tt, $read:expr }
        $(#[$new_doc:meta])* fn $new:ident $arguments:tt;
        $($(#[$doc:meta])* $field:ident: $kind:ident $(<$inner:ident>)? $(= $default:expr)?,
            $key:literal $(, $range:ident)?;)*
    ) => {{
        let schema: Value = serde_json::from_str(&towline_io::schema()).unwrap();
        let read: fn(&Scene, NodeId) -> Option<towline::$name> = $read;
        let changed = |fields: Value| {
            let stage = stage_with($shape, fields);
            let options = read(stage.scene(), stage.entity("Own").unwrap().node()).expect($shape);
            let blank = towline::$name::blank();
            let rows = [$(($key, options.$field != blank.$field)),*].into_iter();
            Vec::from_iter(rows.filter_map(|(key, differs)| differs.then_some(key)))
        };
        $(
            let property = &schema["definitions"][$shape]["properties"][$key];
            assert!(property["description"].as_str().unwrap().ends_with('.'), $key);
            let kind = [$(stringify!($inner),)? stringify!($kind)][0];
            let mut fields = json!($base);
            let mut expected = changed(fields.clone());
            if !expected.contains(&$key) {
                // The schema's default is the core's.
                if !property["default"].is_null() {
                    fields[$key] = property["default"].clone();
                    assert_eq!(changed(fields.clone()), expected, $key);
                }
                expected.push($key);
            }
            fields[$key] = sample(kind, &property["default"]);
            let mut found = changed(fields);
            found.sort();
            expected.sort();
            assert_eq!(found, expected);
        )*
    }};
}

/// `Own` has the component, and three ancestors for a reach.
fn stage_with(shape: &str, fields: Value) -> Stage {
    let below =
        |parent: &str| json!({"components": {"Transform": {"x": 1}, "Parent": {"entity": parent}}});
    let mut own = below("C");
    own["tags"] = json!(["freighter-head"]);
    match shape {
        "Path" => own["components"]["Paths"] = json!({"out": fields}),
        _ => own["components"][shape] = fields,
    }
    let root = json!({"components": {"Transform": {}}});
    let text = json!({"Other": root, "A": root, "B": below("A"), "C": below("B"), "Own": own});
    Stage::from_bytes(text.to_string(), "fields.json", None).unwrap()
}

#[test]
fn every_row_of_every_table_is_in_the_schema_and_reaches_the_scene() {
    towline::follow_fields!(assert_rows_arrive! {
        Follow as "Follow", {"target": "Other"}, |scene, node| scene.follow(node).cloned()
    });
    towline::boom_fields!(assert_rows_arrive! {
        Boom as "Boom", {"target": [1, 0, 0]}, |scene, node| scene.boom(node).cloned()
    });
    towline::tow_fields!(assert_rows_arrive! {
        Tow as "Tow", {"target": [1, 0, 0], "length": 2}, |scene, node| scene.tow(node).cloned()
    });
    towline::on_rail_fields!(assert_rows_arrive! {
        OnRail as "OnRail", {"rail": "Other"}, |scene, node| scene.on_rail(node).cloned()
    });
    towline::aim_fields!(assert_rows_arrive! {
        Aim as "Aim", {"target": [1, 0, 0]}, |scene, node| scene.aims(node).next().cloned()
    } with {});
    towline::reach_fields!(assert_rows_arrive! {
        Reach as "Reach", {"target": [1, 0, 0]}, |scene, node| scene.reaches(node).next().cloned()
    });
    towline::constraint_fields!(assert_rows_arrive! {
        Constraint as "Constraint", {"sources": [{"entity": "A"}]},
        |scene, node| scene.constraints(node).next().cloned()
    });
    towline::spring_fields!(assert_rows_arrive! {
        Spring as "Spring", {}, |scene, node| scene.springs(node).next().cloned()
    });
    towline::feet_fields!(assert_rows_arrive! {
        Feet as "Feet", {"ankles": ["toe"]}, |scene, node| scene.feet(node).cloned()
    });
    towline::helm_fields!(assert_rows_arrive! { Helm as "FreighterHead", {}, Scene::helm });
    towline::path_fields!(assert_rows_arrive! {
        Path as "Path", {"speed": 2, "waypoints": [{"to": [1, 0, 0]}]},
        |scene, node| scene.path(node, "out").cloned()
    });
}
