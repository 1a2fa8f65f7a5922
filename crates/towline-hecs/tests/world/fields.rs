//! The components that are made from the core's tables of fields.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::*;

/// Reads the component from the next line, and from what it writes today.
fn assert_reads<'a, T>(lines: &mut impl Iterator<Item = &'a str>, expected: T)
where
    T: Serialize + DeserializeOwned + PartialEq + std::fmt::Debug,
{
    let today = serde_json::to_string(&expected).unwrap();
    for json in [lines.next().unwrap(), &today] {
        assert_eq!(serde_json::from_str::<T>(json).unwrap(), expected);
    }
}

#[test]
fn components_that_were_stored_earlier_still_read() {
    let lines = &mut include_str!("../fixtures/components.jsonl").lines();
    let (other, point) = (World::new().spawn(()), DVec3::new(1.0, 2.0, 3.0));
    assert_reads(lines, Follow::new(other).snap_position(true));
    let follow = Follow::new(other).socket("hand").ride(true).look_at(true);
    assert_reads(lines, follow.world_offset(point).half_life(0.5).max_speed(4.0));
    let boom = Boom::new(Goal::on(other, point)).length(7.0).yaw(1.0);
    assert_reads(lines, boom.dead_zone(point).look_ahead(0.5));
    assert_reads(lines, Tow::new(other, 3.0).slack(true));
    let wagon = OnRail::new(other).speed(2.0).behind(other, 4.0);
    assert_reads(lines, wagon.ends(RailEnds::Bounce).upright(false));
    assert_reads(lines, OnRail::new(other).nearest(point));
    let aim = Aim::new(other).bone("head").yaw(-1.0, 2.0);
    assert_reads(lines, aim.max_turn_rate(3.0).axes(Axes::default()));
    assert_reads(lines, Reach::new(point).pole(other).bones(3).soften(0.25));
    let axes = [true, false, true];
    assert_reads(lines, Constraint::new(other).position_axes(axes).scale(true));
    assert_eq!(lines.next(), None);
}
