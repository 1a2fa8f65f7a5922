//! Scenes that each release's own build saved in mid-step, with every driver in mid-motion.
//!
//! `scene-vN.json` and `scene-vN.postcard` hold what `in_mid_step` gave in that build, and
//! `scene-vN.later.json` its world matrices after `go_on`.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use towline::glam::{DAffine3, DQuat, DVec3};
use towline::{
    Command, CustomDriver, DriverContext, EventKind, Follow, Handler, Insert, NodeId, Pose, Remote,
    Sample, SavedScene, Scene, Tow,
};

use crate::{advance, load};

const DT: f64 = 1.0 / 60.0;

struct Fixture {
    json: &'static str,
    postcard: &'static [u8],
    later: &'static str,
}

macro_rules! fixture {
    ($version:literal) => {
        Fixture {
            json: include_str!(concat!("../fixtures/scene-", $version, ".json")),
            postcard: include_bytes!(concat!("../fixtures/scene-", $version, ".postcard")),
            later: include_str!(concat!("../fixtures/scene-", $version, ".later.json")),
        }
    };
}

const FIXTURES: [Fixture; 2] = [fixture!("v2"), fixture!("v3")];

/// Climbs above a node.
#[derive(Clone, Serialize, Deserialize)]
struct Kite {
    holder: NodeId,
    height: f64,
}

impl CustomDriver for Kite {
    fn reads(&self) -> Vec<NodeId> {
        vec![self.holder]
    }

    fn step(&mut self, node: NodeId, context: &mut DriverContext<'_>) {
        self.height += context.dt();
        if let Some(holder) = context.world_pose(self.holder) {
            context.set_world_position(node, holder.position + DVec3::Y * self.height);
        }
    }
}

/// Handlers are being run, with jumps pending and jobs to take back.
fn in_mid_step() -> Result<Scene, towline::Error> {
    let mut stage = load(include_str!("../fixtures/mid-motion.json"));
    let [hero, deck, knight, lift, gnat] =
        ["Hero", "Deck", "Knight", "Lift", "Gnat"].map(|name| stage.entity(name).unwrap().node());
    let scene = stage.scene_mut();
    scene.register_driver::<Kite>("kite")?;
    let kite = scene.spawn(Pose::IDENTITY)?;
    let (holder, height) = (hero, 0.0);
    scene.set_driver(kite, Kite { holder, height })?;
    scene.record_window(knight, 0.05)?;
    scene.set_bone_offset(knight, "chest", Pose::at(0.0, 0.01, 0.0))?;
    let landed = Command::Callback { node: gnat, tag: 7 };
    scene.add_handler(gnat, Handler::new(EventKind::PathComplete, landed))?;
    let [parrot, predicted] = [(); 2].map(|()| scene.spawn(Pose::IDENTITY).unwrap());
    scene.set_remote(parrot, Remote::new())?;
    scene.add_sample(parrot, &Sample::new(0.0, [1.0, 2.0, 3.0]))?;
    scene.add_sample(
        parrot,
        &Sample::new(9.0, [0.0; 3]).on(knight).socket("head"),
    )?;
    scene.correct(predicted, [1.0, 0.0, 0.0], None, 0.5)?;
    advance(&mut stage, 30, DT);

    let mut scene = stage.scene().clone();
    scene.teleport_turned(deck, [21.0, 0.0, 3.0], DQuat::from_xyzw(0.0, 0.6, 0.0, 0.8))?;
    scene.teleport(lift, [-9.0, 0.0, 5.0])?;
    scene.correct(predicted, [2.0, 0.0, 0.0], None, 0.5)?;
    scene.insert(
        &scene.extract(kite)?,
        &Insert::same_scene().position([5.0, 0.0, 0.0]),
    )?;
    let [gull, buoy] = [1.0, 2.0].map(|x| scene.spawn(Pose::at(x, 0.0, 0.0)).unwrap());
    scene.set_follow(gull, Follow::new(deck).snap_rotation(true).half_life(0.5))?;
    scene.set_tow(buoy, Tow::new(deck, 9.0).slack(true))?;
    scene.begin_step(DT)?;
    scene.place_followers();
    let mut copy = Scene::new();
    scene.finish_step_with(|scene, _| {
        scene.set_position(hero, [0.6, 0.0, 1.1]).unwrap();
        copy = scene.clone();
    })?;
    Ok(copy)
}

fn go_on(mut scene: Scene) -> Vec<Option<DAffine3>> {
    scene.finish_step().unwrap();
    (0..90).for_each(|_| scene.step(DT).unwrap());
    scene.nodes().map(|node| scene.world_matrix(node)).collect()
}

fn opened(saved: SavedScene) -> Scene {
    let mut scene = saved
        .into_scene(|_| Ok(towline_io::gltf::knight()))
        .unwrap();
    scene.register_driver::<Kite>("kite").unwrap();
    scene
}

/// Everything in `old` is in `new` too, under the same key.
fn assert_kept(old: &Value, new: &Value, place: &str) {
    match (old, new) {
        (Value::Object(old), _) => old
            .iter()
            .for_each(|(key, old)| assert_kept(old, &new[key], &format!("{place}.{key}"))),
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            (old.iter().zip(new)).for_each(|(old, new)| assert_kept(old, new, place));
        }
        _ => assert_eq!(old, new, "at {place}"),
    }
}

/// What version 2 held of rigs and blends outside their layers, and later versions only in them.
fn move_to_layers(drivers: &mut Value) {
    for kind in ["constraints", "reaches", "aims"] {
        for holder in drivers[kind]["rigs"].as_array_mut().unwrap() {
            for rig in holder[1].as_array_mut().unwrap() {
                rig["undos"] = json!([]);
            }
        }
    }
    let mut layers = Vec::new();
    for row in drivers["blend"]["lenses"].as_array_mut().unwrap() {
        let (laid, mark) = (row[1]["laid"].take(), row[1]["mark"].take());
        let [input, output] = [(0, "before"), (1, "after")].map(|(side, key)| {
            let place = if laid.is_null() {
                &mark[key]
            } else {
                &laid[side]
            };
            json!({"position": place[0], "rotation": place[1]})
        });
        layers.push(json!([row[0], {"input": input, "output": output}]));
    }
    if drivers["blend"]["layers"].is_null() {
        assert!(!layers.is_empty());
        drivers["blend"]["layers"] = json!({"poses": layers});
    }
}

#[test]
fn every_stored_value_opens_under_its_key_from_json_and_from_postcard() {
    for fixture in FIXTURES {
        let mut stored: Value = serde_json::from_str(fixture.json).unwrap();
        stored["version"] = SavedScene::VERSION.into();
        move_to_layers(&mut stored["parts"]["drivers"]);
        for saved in [
            serde_json::from_str(fixture.json).unwrap(),
            postcard::from_bytes(fixture.postcard).unwrap(),
        ] {
            let again = serde_json::to_value(opened(saved).save()).unwrap();
            assert_kept(&stored, &again, "");
        }
    }
}

#[test]
fn every_driver_goes_on_as_it_did_in_its_release() {
    for fixture in FIXTURES {
        let later: Vec<Option<DAffine3>> = serde_json::from_str(fixture.later).unwrap();
        let now = go_on(opened(postcard::from_bytes(fixture.postcard).unwrap()));
        assert_eq!(now.len(), later.len());
        for (index, (now, then)) in now.iter().zip(&later).enumerate() {
            let [now, then] = [now, then].map(|world| world.unwrap_or(DAffine3::ZERO));
            assert!(
                now.abs_diff_eq(then, 1e-9),
                "node {index}: {now}, not {then}"
            );
        }
    }
}

/// With `TOWLINE_NEW_FIXTURE` set, this writes the fixture of today's version.
#[test]
fn the_newest_fixture_has_every_key_that_is_written_today() {
    fn keys(value: &Value, place: &str, all: &mut std::collections::BTreeSet<String>) {
        match value {
            Value::Object(fields) => fields.iter().for_each(|(key, field)| {
                all.insert(format!("{place}.{key}"));
                keys(field, &format!("{place}.{key}"), all);
            }),
            Value::Array(items) => items.iter().for_each(|item| keys(item, place, all)),
            _ => {}
        }
    }

    let scene = in_mid_step().unwrap();
    let json = serde_json::to_string(&scene.save()).unwrap();
    if std::env::var_os("TOWLINE_NEW_FIXTURE").is_some() {
        let postcard = postcard::to_allocvec(&scene.save()).unwrap();
        let later = serde_json::to_vec(&go_on(scene)).unwrap();
        let stem = format!("tests/fixtures/scene-v{}", SavedScene::VERSION);
        for (end, bytes) in [
            ("json", json.as_bytes()),
            ("postcard", &postcard),
            ("later.json", &later),
        ] {
            std::fs::write(format!("{stem}.{end}"), bytes).unwrap();
        }
    }
    let [today, stored] = [&*json, FIXTURES[FIXTURES.len() - 1].json].map(|text| {
        let mut all = Default::default();
        keys(&serde_json::from_str(text).unwrap(), "", &mut all);
        all
    });
    assert_eq!(
        today, stored,
        "a new key needs a new version, and its fixture"
    );
}
