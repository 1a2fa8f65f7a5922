//! The components that are made from the core's tables of fields.

use ::towline::fields::Blank;
use ::towline::{NodeId, Scene};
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
    assert_reads(
        lines,
        follow.world_offset(point).half_life(0.5).max_speed(4.0),
    );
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
    assert_reads(
        lines,
        Constraint::new(other).position_axes(axes).scale(true),
    );
    assert_eq!(lines.next(), None);
}

/// A value of a kind that is no field's default.
macro_rules! sample {
    ($old:expr, $other:ident, Option<$kind:ident>) => {
        Some(sample!($old, $other, $kind))
    };
    ($old:expr, $other:ident, bool) => {
        !$old
    };
    ($old:expr, $other:ident, Number) => {
        0.25
    };
    ($old:expr, $other:ident, Lag) => {
        0.25
    };
    ($old:expr, $other:ident, Vector) => {
        DVec3::ONE
    };
    ($old:expr, $other:ident, Text) => {
        "tip".into()
    };
    ($old:expr, $other:ident, Limits) => {
        [-1.0, 1.0]
    };
    ($old:expr, $other:ident, BoneCount) => {
        3
    };
    ($old:expr, $other:ident, AxisSet) => {
        [true, false, true]
    };
    ($old:expr, $other:ident, Ends) => {
        RailEnds::Bounce
    };
    ($old:expr, $other:ident, Sources) => {
        vec![($other.into(), 2.0)]
    };
    ($old:expr, $other:ident, Behind) => {
        ($other, 2.0)
    };
    ($old:expr, $other:ident, Links) => {
        vec![$other]
    };
    ($old:expr, $other:ident, Texts) => {
        [format!("toe of {:?}", $other).into()].into()
    };
    ($old:expr, $other:ident, Link) => {
        $other
    };
    ($old:expr, $other:ident, $target:ident) => {
        $other.into()
    };
}

/// Changes every field of a component, and expects each to have changed in the scene.
macro_rules! assert_rows_arrive {
    (
        { $name:ident, $read:expr }
        $(#[$new_doc:meta])* fn $new:ident $arguments:tt;
        $($(#[$doc:meta])* $field:ident: $kind:ident $(<$inner:ident>)? $(= $default:expr)?,
            $key:literal $(, $range:ident)?;)*
    ) => {{
        let mut game = Game::default();
        let other = game.spawn((x(1.0),));
        let mut component = $name::blank();
        $(component.$field = sample!(component.$field, other, $kind $(<$inner>)?);)*
        let entity = game.spawn((x(0.0), component));
        game.run(1);
        let (towline, node) = (&game.towline, game.towline.node(&game.world, entity));
        let read: fn(&Scene, NodeId) -> Option<&::towline::$name> = $read;
        let options = read(towline.scene(), node.unwrap()).expect(stringify!($name));
        $(assert_ne!(options.$field, ::towline::$name::blank().$field, stringify!($field));)*
    }};
}

#[test]
fn every_row_of_every_table_reaches_the_scene() {
    ::towline::follow_fields!(assert_rows_arrive! { Follow, Scene::follow });
    ::towline::boom_fields!(assert_rows_arrive! { Boom, Scene::boom });
    ::towline::tow_fields!(assert_rows_arrive! { Tow, Scene::tow });
    ::towline::on_rail_fields!(assert_rows_arrive! { OnRail, Scene::on_rail });
    ::towline::aim_fields!(assert_rows_arrive! { Aim, |scene, node| scene.aims(node).next() } with {});
    ::towline::reach_fields!(
        assert_rows_arrive! { Reach, |scene, node| scene.reaches(node).next() }
    );
    ::towline::spring_fields!(
        assert_rows_arrive! { Spring, |scene, node| scene.springs(node).next() }
    );
    ::towline::feet_fields!(assert_rows_arrive! { Feet, Scene::feet });
    ::towline::constraint_fields!(
        assert_rows_arrive! { Constraint, |scene, node| scene.constraints(node).next() }
    );
}
