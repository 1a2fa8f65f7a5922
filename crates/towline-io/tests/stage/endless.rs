//! The built-in scenes are left running in the viewer and the playground, so none may end.

use std::collections::{BTreeMap, BTreeSet};

use towline::glam::DVec3;
use towline_io::{Stage, built_in_scenes};

use crate::{advance, events, position};

const DT: f64 = 1.0 / 60.0;
const MINUTE: u64 = 3600;

/// What a scene did in one minute.
#[derive(Default)]
struct Minute {
    /// The least and greatest corner of the box that each entity kept to.
    ranges: BTreeMap<String, (DVec3, DVec3)>,
    /// Without their ticks.
    events: BTreeSet<String>,
}

fn watch(stage: &mut Stage, mut check: impl FnMut(&Stage)) -> Minute {
    let mut minute = Minute::default();
    stage.take_events();
    for _ in 0..MINUTE / 3 {
        advance(stage, 3, DT);
        check(stage);
        for entity in stage.entities() {
            let at = position(stage, entity.name());
            let range = minute.ranges.entry(entity.name().into());
            let (least, most) = range.or_insert((at, at));
            (*least, *most) = (least.min(at), most.max(at));
        }
    }
    let untimed = |event: &String| event.split_once(' ').unwrap().1.to_owned();
    minute.events = events(stage).iter().map(untimed).collect();
    minute
}

/// What must be true of a scene at any moment.
fn assert_holds_together(stage: &Stage) {
    let at = |name| position(stage, name);
    let holds = match stage.name() {
        // A log is 6 long. Between the two the frog is in the air.
        "frog" => {
            let on = |log| ((at("Frog") - at(log)).abs() - DVec3::Y * 0.9).abs();
            let sits = |log| on(log).cmple(DVec3::new(3.0, 1e-9, 1e-9)).all();
            sits("Log") || sits("Far log") || at("Frog").y > 0.9
        }
        // The line's ends are at z = 12 and 20, and the train would leave it toward +Z.
        "railway" => at("Wagon 3").z < 12.0 && at("Engine").z < 20.0,
        // His ankles rest 0.05 above what he stands on, and a new step takes a moment to climb.
        "stairs" => ["foot_l", "foot_r"].into_iter().all(|name| {
            let knight = stage.entity("Knight").unwrap().node();
            let foot = stage.scene().socket(knight, name).unwrap().translation;
            let is_on = |half: &&f64| foot.x > 1.7 && foot.z.abs() < **half - 0.3;
            foot.y > 0.18 * [2.0, 1.45, 0.9].iter().filter(is_on).count() as f64 - 0.02
        }),
        _ => true,
    };
    assert!(holds, "{} at tick {}", stage.name(), stage.tick());
}

#[test]
fn every_built_in_scene_does_in_its_fifth_minute_what_it_did_in_its_second() {
    for name in built_in_scenes() {
        let mut stage = Stage::open(name).unwrap();
        let first = watch(&mut stage, assert_holds_together);
        let early = watch(&mut stage, assert_holds_together);
        advance(&mut stage, 2 * MINUTE, DT);
        let late = watch(&mut stage, assert_holds_together);

        // A path that starts at tick 0 and loops is the only thing that may happen just once.
        let recurs = |event: &&String| !event.starts_with("pathActivated");
        let ended = Vec::from_iter(first.events.difference(&late.events).filter(recurs));
        assert!(ended.is_empty(), "{name} no longer has {ended:?}");
        assert_eq!(early.events, late.events, "{name}");

        let size = |&(least, most): &(DVec3, DVec3)| least.distance(most);
        assert!(
            late.ranges.values().any(|range| size(range) > 1.0),
            "{name}"
        );
        for (entity, before) in &early.ranges {
            let after = late.ranges[entity];
            // Two cycles of different lengths meet at other places in each minute.
            let room = 0.1 * size(before) + 1e-9;
            let has_strayed = (before.0 - after.0).max(after.1 - before.1).max_element() > room;
            assert!(
                !has_strayed && size(&after) >= 0.5 * size(before),
                "{name}: {entity} kept to {before:?}, and now to {after:?}"
            );
        }
        assert_eq!(stage.take_warnings(), [""; 0], "{name}");
    }
}

#[test]
fn no_built_in_scene_has_a_timeline_that_runs_out() {
    for name in built_in_scenes() {
        let saved = Stage::open(name).unwrap().to_bytes().unwrap();
        let saved: serde_json::Value = serde_json::from_slice(&saved).unwrap();
        let to_come = saved["$timeline"].as_array().map_or(0, Vec::len);
        assert_eq!(to_come, 0, "{name}");
    }
}
