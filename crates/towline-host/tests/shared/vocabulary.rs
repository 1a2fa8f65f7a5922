//! All that a scene file can say, which each adapter's tests hold it to.
//!
//! A new component, op or `Command` fails here until it is in the scene or the script below, and then
//! in each adapter until that can say it too.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use towline::glam::{DQuat, DVec3};
use towline::{Command, Ease, EventKind, Inherit, Keep, NodeId, Pose, RigKind, Scene, Tween};
use towline_host::{Action, AsTarget, BlendClip, Handler, Mode, Play, Reference, Sample};
use towline_io::Stage;

pub(crate) trait Adapter {
    type Entity: Copy;

    fn spawn(&mut self, position: [f64; 3]) -> Self::Entity;
    /// Gives the entity what the component of this name says in [`scene`].
    fn say(&mut self, entity: Self::Entity, component: &str, named: &dyn Fn(&str) -> Self::Entity);
    fn act(&mut self, entity: Self::Entity, action: Action<Self::Entity>);
    fn target(entity: Self::Entity) -> impl AsTarget<Self::Entity>;
    /// Copies the entity and all that it owns, and returns the copy of the one.
    fn copy(&mut self, entity: Self::Entity) -> Self::Entity;
    /// Steps by an eighth of a second, and returns the kinds of the events.
    fn step(&mut self) -> Vec<EventKind>;
    /// Saves its whole state as bytes, and loads those into `late`, whose entities have other handles.
    fn send_to(&mut self, late: &mut Self);
    fn scene(&self) -> &Scene;
    fn node(&self, entity: Self::Entity) -> Option<NodeId>;
    /// Where the host draws it.
    fn shown(&self, entity: Self::Entity) -> Option<DVec3>;
}

/// Entity `n` starts at (2n, 1, -n).
fn scene() -> Vec<(&'static str, Value)> {
    let ship = json!({ "entity": "ship" });
    let markers = json!([{ "clip": "march", "time": 0.25, "name": "right" }]);
    let wave = json!({ "op": "play", "clip": "swing", "layer": 2, "mode": "override", "mask": "arm_l", "loop": false });
    let draw = json!({ "op": "attach", "node": "sword", "to": "knight", "socket": "hand_r", "keep": "local" });
    let dock = json!([{ "to": { "entity": "ship", "surface": [0.25, 0.5, 1] } }]);
    vec![
        (
            "ship",
            json!({ "Velocity": { "vx": 1, "wy": 0.25 }, "Surface": { "shape": "sphere", "radius": 2 } }),
        ),
        (
            "tug",
            json!({ "Velocity6DOF": {}, "FreighterHead": { "carSpacingSeconds": 0.25, "cruiseSpeed": 4 } }),
        ),
        (
            "barge",
            json!({ "FreighterCar": { "index": 1, "headEntityId": "tug" } }),
        ),
        (
            "gate",
            json!({ "Waypoint": { "radius": 1 }, "Collider": { "radius": 3 } }),
        ),
        (
            "lamp",
            json!({ "Parent": ship, "Owner": ship, "Renderable": {} }),
        ),
        (
            "pet",
            json!({ "Follow": { "target": "ship", "lookAt": true }, "Axes": { "forward": "-z" } }),
        ),
        ("turret", json!({ "Aim": { "target": ship } })),
        (
            "grip",
            json!({ "Constraint": { "sources": [ship], "weight": 0.5 } }),
        ),
        (
            "knight",
            json!({
                "Model": { "src": "builtin:knight", "clip": "march", "markers": markers, "rootMotion": "hips", "blending": "viaRest" },
                "Reach": { "target": ship, "bone": "foot_l", "weight": 0.5 },
                "Feet": { "ankles": ["foot_l", "foot_r"], "maxStep": 8, "maxTilt": 0.5, "halfLife": 0.125 },
                "Spring": { "bone": "crest", "drag": 0.25, "colliders": ["ship"], "center": "ship" },
                "On": [{ "event": "marker", "name": "right", "do": wave }, { "event": "marker", "do": draw }],
            }),
        ),
        ("sword", json!({})),
        (
            "gull",
            json!({ "Paths": { "dock": { "speed": 2, "waypoints": dock } } }),
        ),
        (
            "camera",
            json!({ "Boom": { "target": { "entity": "tug" }, "yaw": -1.5 } }),
        ),
        (
            "line",
            json!({ "Rail": { "points": [[0, 0, 0], [0, 0, 64]] } }),
        ),
        ("tram", json!({ "OnRail": { "rail": "line", "speed": 1 } })),
        (
            "cart",
            json!({ "Tow": { "target": { "entity": "tram" }, "length": 2 } }),
        ),
        ("crate", json!({})),
        ("ghost", json!({ "Remote": { "delay": 0.5 } })),
    ]
}

/// The knight's `On`.
pub(crate) fn handlers<E: Copy>(named: &dyn Fn(&str) -> E) -> Vec<Handler<E>> {
    let wave = Play::new("swing")
        .layer(2)
        .mode(Mode::Override)
        .mask("arm_l")
        .looped(false);
    let draw = Action::attach_to_socket(named("knight"), "hand_r", Keep::Local).on(named("sword"));
    vec![
        Handler::new(EventKind::Marker, Action::play(wave)).for_name("right"),
        Handler::new(EventKind::Marker, draw),
    ]
}

/// Each entity with a command of a file, and the action that says the same.
#[rustfmt::skip]
fn script<A: Adapter>(named: &dyn Fn(&str) -> A::Entity) -> Vec<(&'static str, Value, Action<A::Entity>)> {
    let (ship, tram, camera) = (named("ship"), named("tram"), named("camera"));
    let half_turn = DQuat::from_xyzw(0.0, 1.0, 0.0, 0.0);
    let walking = Mode::Additive(Reference::Frame { clip: "walk".into(), time: 0.25 });
    let swing = Play::new("swing").layer(1).mode(walking).weight(0.5).fade(0.25).time(0.5).speed(2.0);
    let mut on_head = Sample::new(8.0, DVec3::Y);
    (on_head.frame, on_head.socket) = (Some(named("knight")), Some("head".into()));
    let grip = |how: towline::Attach| how.pose(Pose::at(0.0, 2.0, 0.0)).inherit(Inherit::POSITION);
    vec![
        ("gull", json!({ "op": "activatePath", "path": "dock" }), Action::activate_path("dock")),
        ("crate", json!({ "op": "recordWindow", "seconds": 1 }), Action::record_window(1.0)),
        ("crate", json!({ "op": "attach", "to": "ship" }), Action::attach_to(ship, Keep::World)),
        ("crate", json!({ "op": "attach", "to": "tram", "pose": { "y": 2 }, "inherit": ["position"] }), Action::attach_with(tram, grip)),
        ("crate", json!({ "op": "detach", "keepVelocity": true }), Action::attach_with(None, |how| how.keep_velocity(true))),
        ("lamp", json!({ "op": "detach", "keep": "local" }), Action::detach(Keep::Local)),
        ("crate", json!({ "op": "own", "by": "lamp" }), Action::set_owner(named("lamp"))),
        ("lamp", json!({ "op": "teleport", "to": [1, 2, 3] }), Action::teleport([1.0, 2.0, 3.0])),
        ("lamp", json!({ "op": "teleport", "to": [3, 2, 1], "rotation": [0, 1, 0, 0] }), Action::teleport_turned([3.0, 2.0, 1.0], half_turn)),
        ("lamp", json!({ "op": "set", "components": { "Transform": { "x": 4, "y": 5, "z": 6 } } }), Action::set_position([4.0, 5.0, 6.0])),
        ("gull", json!({ "op": "pausePath" }), Action::pause_path(true)),
        ("gull", json!({ "op": "pausePath", "paused": false }), Action::pause_path(false)),
        ("gull", json!({ "op": "deactivatePath" }), Action::deactivate_path()),
        ("gull", json!({ "op": "spin", "axis": [1, 0, 0], "turns": 1, "seconds": 2 }), Action::tween(Tween::spin(DVec3::X, 1.0, 2.0))),
        ("gull", json!({ "op": "moveTo", "to": [0, 9, 0], "seconds": 4 }), Action::tween(Tween::move_to([0.0, 9.0, 0.0], 4.0))),
        ("gull", json!({ "op": "turnTo", "to": [0, 1, 0, 0], "seconds": 4 }), Action::tween(Tween::turn_to(half_turn, 4.0))),
        ("gull", json!({ "op": "scaleTo", "to": 2, "seconds": 4 }), Action::tween(Tween::scale_to([2.0; 3], 4.0))),
        ("gull", json!({ "op": "pauseTweens" }), Action::pause_tweens(true)),
        ("gull", json!({ "op": "pauseTweens", "paused": false }), Action::pause_tweens(false)),
        ("gull", json!({ "op": "cancelTweens" }), Action::cancel_tweens()),
        ("knight", json!({ "op": "play", "clip": "swing", "layer": 1, "mode": "additive", "reference": { "clip": "walk", "time": 0.25 },
            "weight": 0.5, "fade": 0.25, "time": 0.5, "speed": 2 }), Action::play(swing)),
        ("knight", json!({ "op": "setLayer", "layer": 1, "weight": 0.75 }), Action::set_layer_weight(1, 0.75)),
        ("knight", json!({ "op": "setLayer", "speed": 0.5 }), Action::set_layer_speed(0, 0.5)),
        ("knight", json!({ "op": "play", "clips": [{ "clip": "swing", "at": 0, "sync": false }, { "clip": "walk", "at": [2, 0] }, { "clip": "march", "at": [0, 2], "phase": 0.5 }], "at": 1, "layer": 2 }),
            Action::play(Play::blend([BlendClip::new("swing", 0.0).sync(false), BlendClip::new("walk", 2.0), BlendClip::new("march", [0.0, 2.0]).phase(0.5)]).at(1.0).layer(2))),
        ("knight", json!({ "op": "setLayer", "layer": 2, "at": [0.5, 1] }), Action::set_layer_at(2, [0.5, 1.0])),
        ("knight", json!({ "op": "setBoneOffset", "bone": "arm_r", "offset": { "x": 1 } }), Action::set_bone_offset("arm_r", Pose::at(1.0, 0.0, 0.0))),
        ("knight", json!({ "op": "stopLayer", "layer": 1, "fade": 0.5 }), Action::stop_layer(1, 0.5)),
        ("knight", json!({ "op": "pauseClips" }), Action::pause_clips(true)),
        ("gull", json!({ "op": "blendTo", "to": "camera", "seconds": 1, "ease": "inOutSine" }), Action::blend_to(camera, 1.0, Ease::InOutSine)),
        ("gull", json!({ "op": "stopBlend" }), Action::stop_blend()),
        ("grip", json!({ "op": "set", "components": { "Constraint": { "weight": 0.25 } } }), Action::set_rig_weight(RigKind::Constraint, 0, 0.25)),
        ("turret", json!({ "op": "set", "components": { "Aim": { "target": { "entity": "tram" } } } }), Action::set_rig_target(RigKind::Aim, 0, A::target(tram))),
        ("tram", json!({ "op": "set", "components": { "OnRail": { "speed": 3 } } }), Action::set_rail_speed(3.0)),
        ("ghost", json!({ "op": "addSample", "time": 7, "position": [1, 2, 3] }), Action::add_sample(Sample::new(7.0, [1.0, 2.0, 3.0]))),
        ("ghost", json!({ "op": "addSample", "time": 8, "position": [0, 1, 0], "frame": "knight", "socket": "head" }), Action::add_sample(on_head)),
        ("lamp", json!({ "op": "despawn" }), Action::despawn()),
        ("pet", json!({ "op": "set", "components": {} }), Action::callback(7)),
        ("sword", json!({ "op": "correct", "to": [5, 5, 5], "halfLife": 0.25 }), Action::correct([5.0; 3], None, 0.25)),
    ]
}

/// Runs the scene and the script as a file and through the adapter, and compares them on every step.
/// After each command another host joins, and must go on with the same bits.
pub(crate) fn check<A: Adapter>(new_host: impl Fn() -> A, slack: f64) {
    let (rows, host) = (scene(), &mut new_host());
    let start = |index: usize| [2.0 * index as f64, 1.0, -(index as f64)];
    let entities = Vec::from_iter((0..rows.len()).map(|index| host.spawn(start(index))));
    let named = |name: &str| entities[rows.iter().position(|row| row.0 == name).expect(name)];
    let mut file = String::new();
    for (index, (name, components)) in rows.iter().enumerate() {
        for component in components.as_object().unwrap().keys() {
            host.say(named(name), component, &named);
        }
        let ([x, y, z], mut components) = (start(index), components.clone());
        components["Transform"] = json!({ "x": x, "y": y, "z": z });
        let tags = json!(["freighter-head", "waypoint"]);
        file += &format!(
            "{name:?}: {},",
            json!({ "tags": tags, "components": components })
        );
    }
    let mut stage =
        Stage::from_bytes(format!("{{{file}}}").as_bytes(), "vocabulary.json", None).unwrap();

    let (script, mut events) = (script::<A>(&named), Vec::new());
    assert_is_complete(&rows, &script);
    let turns = script.len();
    let mut all = Vec::from_iter(rows.iter().map(|row| (row.0.to_string(), named(row.0))));
    for (turn, (name, mut command, action)) in script.into_iter().enumerate() {
        command["node"] = name.into();
        stage.run_command(&command.to_string()).unwrap();
        host.act(named(name), action);
        let mut late = new_host();
        host.send_to(&mut late);
        for _ in 0..2 {
            stage.step(0.125).unwrap();
            events.extend(host.step());
            assert!(!late.step().contains(&EventKind::Refused));
            let digests = [&*host, &late].map(|own| own.scene().state_digest());
            assert_eq!(digests[0], digests[1], "on joining after {command}");
            for &(ref name, entity) in &all {
                let expected = stage
                    .entity(name)
                    .map(|own| facts(stage.scene(), own.node()));
                let found = host.node(entity).map(|node| facts(host.scene(), node));
                let is_near = |(a, b): (&f64, &f64)| (a - b).abs() <= slack;
                let agree = match (&expected, &found, host.shown(entity)) {
                    (Some(expected), Some(found), Some(shown)) => {
                        expected.len() == found.len()
                            && expected.iter().zip(found).all(is_near)
                            && expected[9..12].iter().zip(&shown.to_array()).all(is_near)
                    }
                    (expected, found, shown) => {
                        expected.is_none() && found.is_none() && shown.is_none()
                    }
                };
                assert!(
                    agree,
                    "{name} after {command}: {found:?} is not {expected:?}"
                );
            }
        }
        // What the command has set going goes on in a copy. In the last turns, so does each entity in turn.
        let other = rows.get(turns - 1 - turn).map(|row| (row.0, "#"));
        for (name, mark) in [(name, "+")].into_iter().chain(other) {
            let copy = json!({ "op": "copy", "node": name, "suffix": format!("{mark}{turn}") });
            if stage.entity(name).is_some() {
                stage.run_command(&copy.to_string()).unwrap();
                all.push((format!("{name}{mark}{turn}"), host.copy(named(name))));
            }
        }
    }
    assert!(!events.contains(&EventKind::Refused) && events.contains(&EventKind::Callback));
}

/// The drawn matrix of a node, its bones' matrices, and whether it has an owner, a history and a collider.
fn facts(scene: &Scene, node: NodeId) -> Vec<f64> {
    let bones = (0..scene.bones(node).len()).map(|bone| scene.bone_now(node, bone));
    let matrices = [scene.drawn_matrix(node)].into_iter().chain(bones);
    let matrices = matrices.flat_map(|matrix| matrix.unwrap().to_cols_array());
    let has = [scene.owner(node).is_some(), scene.collider(node).is_some()];
    let past = scene
        .pose_at(node, scene.time() - 0.125)
        .filter(|_| scene.inherit(node) == Some(Inherit::POSITION));
    matrices
        .chain(has.map(f64::from))
        .chain(past.map(|pose| pose.position.z))
        .collect()
}

fn assert_is_complete<E: Copy>(scene: &[(&str, Value)], script: &[(&str, Value, Action<E>)]) {
    let schema: Value = serde_json::from_str(&towline_io::schema()).unwrap();
    let keys = |object: &Value| BTreeSet::from_iter(object.as_object().unwrap().keys().cloned());
    let mut components = BTreeSet::from_iter(scene.iter().flat_map(|(_, own)| keys(own)));
    components.extend(["Transform".into(), "Transform6DOF".into()]);
    assert_eq!(
        components,
        keys(&schema["definitions"]["Components"]["properties"])
    );

    // Spawning and copying are calls of the host's own.
    let ops = script
        .iter()
        .map(|(_, command, _)| command["op"].as_str().unwrap());
    let known = schema["definitions"]["Command"]["allOf"]
        .as_array()
        .unwrap()
        .iter();
    let known = known.filter_map(|rule| rule["if"]["properties"]["op"]["const"].as_str());
    assert_eq!(
        BTreeSet::from_iter(ops.chain(["spawn", "copy"])),
        known.collect()
    );

    let variant = |action: &Action<E>| match action.form() {
        Some(command) => keys(&serde_json::to_value(command).unwrap())
            .pop_first()
            .unwrap(),
        None => "Play".into(),
    };
    let mut given = BTreeSet::from_iter(script.iter().map(|(_, _, action)| variant(action)));
    // `AttachWith` says both.
    given.extend(["Attach".into(), "Detach".into()]);
    // serde's complaint lists every variant.
    let complaint = serde_json::from_value::<Command>(json!("?"))
        .unwrap_err()
        .to_string();
    assert_eq!(
        given,
        complaint
            .split('`')
            .skip(3)
            .step_by(2)
            .map(String::from)
            .collect()
    );
}
