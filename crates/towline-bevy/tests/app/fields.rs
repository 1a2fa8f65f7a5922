//! The components that are made from the core's tables of fields.

use bevy_ecs::template::Template;
use bevy_math::BVec3;
use bevy_reflect::serde::ReflectDeserializer;
use bevy_reflect::{FromReflect, GetTypeRegistration, TypeRegistry};
use serde::de::{DeserializeOwned, DeserializeSeed};
use towline::fields::Blank;
use towline::{NodeId, Scene};
use towline_bevy::templates::*;

use crate::*;

/// Reads the component from the next two lines, which serde and reflection wrote.
fn assert_reads<'a, T>(lines: &mut impl Iterator<Item = &'a str>, expected: T)
where
    T: DeserializeOwned + FromReflect + GetTypeRegistration + PartialEq + std::fmt::Debug,
{
    let mut registry = TypeRegistry::new();
    registry.register::<T>();
    let by_serde: T = serde_json::from_str(lines.next().unwrap()).unwrap();
    assert_eq!(by_serde, expected);
    let mut json = serde_json::Deserializer::from_str(lines.next().unwrap());
    let reflected = ReflectDeserializer::new(&registry).deserialize(&mut json);
    assert_eq!(T::from_reflect(&*reflected.unwrap()), Some(expected));
}

#[test]
fn components_that_were_stored_earlier_still_read() {
    let lines = &mut include_str!("../fixtures/components.jsonl").lines();
    let (other, point) = (Entity::from_bits(7), Vec3::new(1.0, 2.0, 3.0));
    let follow = Follow::new(other).socket("hand").ride(true).look_at(true);
    assert_reads(
        lines,
        follow.world_offset(point).half_life(0.5).max_speed(4.0),
    );
    let boom = Boom::new(Target::on(other, point)).length(7.0).yaw(1.0);
    assert_reads(lines, boom.dead_zone(point).look_ahead(0.5));
    assert_reads(lines, Tow::new(other, 3.0).slack(true));
    let wagon = OnRail::new(other).speed(2.0).behind(other, 4.0);
    assert_reads(lines, wagon.ends(RailEnds::Bounce).upright(false));
    assert_reads(lines, OnRail::new(other).nearest(point));
    let aim = Aim::new(other).bone("head").yaw(-1.0, 2.0);
    assert_reads(lines, aim.max_turn_rate(3.0).nose(Nose::bevy()));
    assert_reads(lines, Reach::new(point).pole(other).bones(3).soften(0.25));
    let axes = BVec3::new(true, false, true);
    assert_reads(lines, Constraint::new(other).position(axes).scale(true));
    assert_reads(lines, Helm::default().cruise_speed(3.0).gate(2));
    assert_reads(lines, Path::new(2.0).to(other).hold(1.0).looped(true));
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
        Some(0.25)
    };
    ($old:expr, $other:ident, Vector) => {
        Vec3::ONE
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
        RailEnds::Bounce.into()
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
        let mut game = Game::new();
        let other = game.spawn(());
        let mut component = $name::blank();
        $(component.$field = sample!(component.$field, other, $kind $(<$inner>)?);)*
        let entity = game.spawn(component);
        game.run(1);
        let towline = game.0.world().resource::<Towline>();
        let read: fn(&Scene, NodeId) -> Option<&towline::$name> = $read;
        let options = read(towline.scene(), towline.node(entity).unwrap()).expect(stringify!($name));
        $(assert_ne!(options.$field, towline::$name::blank().$field, stringify!($field));)*
    }};
}

#[test]
fn every_row_of_every_table_reaches_the_scene() {
    towline::follow_fields!(assert_rows_arrive! { Follow, Scene::follow });
    towline::boom_fields!(assert_rows_arrive! { Boom, Scene::boom });
    towline::tow_fields!(assert_rows_arrive! { Tow, Scene::tow });
    towline::on_rail_fields!(assert_rows_arrive! { OnRail, Scene::on_rail });
    towline::aim_fields!(assert_rows_arrive! { Aim, |scene, node| scene.aims(node).next() } with {});
    towline::reach_fields!(assert_rows_arrive! { Reach, |scene, node| scene.reaches(node).next() });
    towline::spring_fields!(
        assert_rows_arrive! { Spring, |scene, node| scene.springs(node).next() }
    );
    towline::feet_fields!(assert_rows_arrive! { Feet, Scene::feet });
    towline::constraint_fields!(
        assert_rows_arrive! { Constraint, |scene, node| scene.constraints(node).next() }
    );
}

#[test]
fn a_field_that_stored_data_lacks_has_its_default() {
    let other = Entity::from_bits(7);
    let fields = r#"{"rail": 7, "speed": 2.0}"#;
    let reflected = format!(r#"{{"towline_bevy::rails::OnRail": {fields}}}"#);
    let expected = OnRail::new(other).speed(2.0);
    assert!(expected.upright);
    assert_reads(&mut [fields, &reflected].into_iter(), expected);
}

#[test]
fn templates_put_each_named_entity_in_its_place() {
    fn built<T: Template>(template: T) -> T::Output {
        World::new()
            .spawn_empty()
            .build_template(&template)
            .unwrap()
    }
    let [a, b] = [7, 8].map(Entity::from_bits);
    let boom = BoomTemplate::socket(a, "head", Vec3::Y).yaw(1.0);
    assert_eq!(
        built(boom),
        Boom::new(Target::socket(a, "head", Vec3::Y)).yaw(1.0)
    );
    assert_eq!(built(CarTemplate::new(a, 2)), Car::new(a, 2));
    let ease = towline::Ease::InOutSine;
    assert_eq!(
        built(BlendToTemplate::new(a, 2.0).ease(ease)),
        BlendTo::new(a, 2.0).ease(ease)
    );
    assert_eq!(built(ReachTemplate::with_pole(a, b)), Reach::new(a).pole(b));
    assert_eq!(
        built(ReachTemplate::new(a).pole(Vec3::X)),
        Reach::new(a).pole(Vec3::X)
    );
    assert_eq!(
        built(ConstraintTemplate::mix(a, b, 0.25)),
        Constraint::between([(a, 0.75), (b, 0.25)])
    );
    assert_eq!(
        built(OnRailTemplate::wagon(a, b, 3.0)),
        OnRail::new(a).behind(b, 3.0)
    );
    assert_eq!(
        built(OnRailTemplate::dolly(a, b)),
        OnRail::new(a).nearest(b)
    );
    assert_eq!(
        built(TowTemplate::new(a, 2.0).free(true)),
        Tow::new(a, 2.0).free(true)
    );
    assert_eq!(
        built(FollowTemplate::new(a).half_life(0.5)),
        Follow::new(a).half_life(0.5)
    );
    assert_eq!(
        built(AimTemplate::default().nose(Nose::bevy())),
        Aim::new(Vec3::ZERO).nose(Nose::bevy())
    );
    assert_eq!(
        built(PathTemplate::toward(a, 2.0).hold(1.0)),
        Path::new(2.0).to(a).hold(1.0)
    );
}

#[test]
fn paths_helms_and_targets_are_read_back() {
    let other = Entity::from_bits(7);
    let hand = Target::socket(other, "hand", Vec3::X);
    let path = Path::new(2.0).named("home").to(hand).hold(0.5);
    assert_eq!((path.name(), path.speed, path.hold), ("home", 2.0, 0.5));
    let (end, _) = &path.waypoints()[0];
    assert_eq!(
        (end.entity(), end.socket_name()),
        (Some(other), Some("hand"))
    );
    assert_eq!(
        (end.local_point(), end.surface_spot()),
        (Some(Vec3::X), None)
    );
    assert_eq!(Helm::default().turn_rate(3.0).turn_rate, 3.0);
}
