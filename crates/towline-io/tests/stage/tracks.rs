use serde_json::{Value, json};

use crate::*;

/// Entities with a pose at the origin and these components, and a `Track` of ten units along X.
fn yard(mut entities: Value, timeline: Value) -> String {
    entities["Track"] = json!({"Rail": {"points": [[0, 0, 0], [10, 0, 0]]}});
    for components in entities.as_object_mut().unwrap().values_mut() {
        components["Transform"] = json!({});
        *components = json!({"components": components});
    }
    entities["$timeline"] = timeline;
    entities.to_string()
}

fn set(tick: u32, node: &str, components: Value) -> Value {
    json!({"tick": tick, "op": "set", "node": node, "components": components})
}

#[test]
fn a_set_keeps_a_riders_place_and_its_bounce_and_a_handler_hears_an_end() {
    let on = json!([{"event": "railEnd", "do": {"op": "blendTo", "node": "Lens", "to": "Cart", "seconds": 0}}]);
    let cart =
        json!({"OnRail": {"rail": "Track", "distance": 8, "speed": 3, "ends": "bounce"}, "On": on});
    let timeline = json!([
        set(2, "Cart", json!({"OnRail": {"wheelbase": 1}})),
        set(3, "Cart", json!({"OnRail": {"speed": 1}}))
    ]);
    let mut stage = load(&yard(json!({"Cart": cart, "Lens": {}}), timeline));
    assert_at(&stage, "Cart", [8.0, 0.0, 0.0]);
    for x in [9.0, 6.0, 7.0] {
        advance(&mut stage, 1, 1.0);
        assert_at(&stage, "Lens", [x, 0.0, 0.0]);
    }
    assert_eq!(events(&mut stage), ["1 railEnd Cart Track"]);
}

#[test]
fn a_boom_starts_on_its_target_where_the_rail_has_put_that() {
    let boom = json!({"Boom": {"target": {"entity": "Cart"}, "halfLife": 9, "lookAhead": 1}});
    let mut stage = load(&yard(
        json!({"Camera": boom, "Cart": {"OnRail": {"rail": "Track", "distance": 8}}}),
        json!([]),
    ));
    advance(&mut stage, 1, 0.1);
    assert_at(&stage, "Camera", [8.0, 0.0, -5.0]);
}

#[test]
fn mistakes_name_the_entity_and_the_field() {
    let behind = |rail, leader| json!({"OnRail": {"rail": rail, "behind": leader}});
    for (entities, words) in [
        (
            json!({"A": {"Rail": {"points": [[1, 1, 1], [1, 1, 1]]}}}),
            ["\"A\", Rail", "points"],
        ),
        (
            json!({"A": {"Tow": {"target": [0, 0, 0], "length": 0}}}),
            ["\"A\", Tow.length", "positive"],
        ),
        (
            json!({"A": {"Boom": {"target": [0, 0, 0], "length": -1}}}),
            ["\"A\", Boom.length", "positive"],
        ),
        (
            json!({"A": {"Boom": {"target": [0, 0, 0], "deadZone": [1, -1, 1]}}}),
            ["\"A\", Boom", "deadZone"],
        ),
        (
            json!({"A": behind("Track", "B"), "B": behind("Track", "A")}),
            ["\"B\", OnRail.behind", "cycle"],
        ),
        (
            json!({"A": behind("Track", "B"), "B": {"OnRail": {"rail": "A"}}}),
            ["\"A\", OnRail.behind", "another rail"],
        ),
    ] {
        assert_mentions(&error_of(yard(entities, json!([]))), &words);
    }
    let mut stage = load(&yard(json!({"A": {"OnRail": {"rail": "A"}}}), json!([])));
    assert_mentions(&stage.take_warnings()[0], &["\"A\" has no Rail"]);
}

#[test]
fn a_refused_set_changes_nothing_and_another_systems_rail_is_kept() {
    let entities = json!({"A": {"OnRail": {"rail": "Track", "distance": 5}}, "B": {"OnRail": {"rail": "Track", "behind": "A", "gap": 2}, "Rail": {"gauge": 1435}}});
    let mut stage = load(&yard(
        entities,
        json!([set(
            1,
            "A",
            json!({"Transform": {"sx": 2}, "OnRail": {"behind": "B"}})
        )]),
    ));
    advance(&mut stage, 1, 1.0);
    assert_eq!(events(&mut stage), ["1 refused A -"]);
    assert_eq!(
        stage
            .scene()
            .local(stage.entity("A").unwrap().node())
            .unwrap()
            .scale,
        DVec3::ONE
    );
    assert_at(&stage, "B", [3.0, 0.0, 0.0]);
    assert_eq!(
        stage.entity("B").unwrap().foreign_component("Rail"),
        Some("{\"gauge\":1435}")
    );
}

#[test]
fn the_chase_ducks_its_pillars() {
    let mut chase = Stage::open("chase").unwrap();
    let boom = chase.entity("Boom").unwrap().node();
    let lengths = Vec::from_iter((0..1200).map(|_| {
        advance(&mut chase, 1, 1.0 / 60.0);
        chase.scene().boom_pivot_and_length(boom).unwrap().1
    }));
    assert!(
        lengths.iter().any(|&length| length < 3.0) && lengths.iter().all(|&length| length > 1.0)
    );
    assert_at(&chase, "Lens", position(&chase, "Boom").into());
}
