//! What inspectors and saved worlds need of every component.

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::reflect::ReflectComponent;
use bevy_ecs::relationship::RelationshipHookMode;
use bevy_reflect::serde::{ReflectDeserializer, ReflectSerializer};
use serde::de::{DeserializeOwned, DeserializeSeed};
use towline_bevy::{
    Aim, Aims, BlendTo, Boom, Collider, Constraint, Constraints, Inherit, OnRail, Rail, RailEnds,
    Reach, Reaches, RigInput, Tow,
};

use crate::*;

/// Saves the component by serde and by reflection, and loads it for another target.
fn check<T>(make: fn(Entity) -> T)
where
    T: Component
        + bevy_reflect::Reflect
        + serde::Serialize
        + DeserializeOwned
        + PartialEq
        + std::fmt::Debug,
{
    let mut game = Game::new();
    let [old, new, holder] = [(); 3].map(|()| game.spawn(()));
    let json = serde_json::to_string(&make(old)).unwrap();
    assert_eq!(serde_json::from_str::<T>(&json).unwrap(), make(old));

    let registry = game.0.world().resource::<AppTypeRegistry>().clone();
    let registry = registry.read();
    let json = serde_json::to_string(&ReflectSerializer::new(&make(old), &registry)).unwrap();
    let loaded = ReflectDeserializer::new(&registry)
        .deserialize(&mut serde_json::Deserializer::from_str(&json));
    let component = registry.get_type_data::<ReflectComponent>(std::any::TypeId::of::<T>());
    component.unwrap().apply_or_insert_mapped(
        &mut game.entity(holder),
        &*loaded.unwrap(),
        &registry,
        &mut EntityHashMap::from_iter([(old, new)]),
        RelationshipHookMode::Run,
    );
    assert_eq!(game.get::<T>(holder), Some(&make(new)));
}

#[test]
fn every_component_is_saved_and_has_its_entities_mapped() {
    check(AttachedTo);
    check(OwnedBy);
    check(|_| towline_bevy::GlobalOnly);
    check(|target| {
        snap_to(target)
            .socket("hand")
            .half_life(0.2)
            .offset(Vec3::Y)
    });
    check(|leader| Car::new(leader, 3));
    check(|to| {
        let hand = Target::socket(to, "hand", Vec3::X);
        Path::new(2.0)
            .named("home")
            .to(Vec3::Z)
            .curve_to(hand, [to])
            .hold(1.0)
    });
    check(|to| Constraint::between([(Target::from(to), 2.0), (Vec3::X.into(), 1.0)]).weight(0.5));
    check(|to| Aim::new(to).bone("head").yaw(-1.0, 1.0).nose(Nose::bevy()));
    check(|to| Reach::new(Vec3::X).pole(to));
    check(|to| Constraints(vec![Constraint::new(to)]));
    check(|to| Aims(vec![Aim::new(to)]));
    check(|to| Reaches(vec![Reach::new(to)]));
    check(|to| towline_bevy::Spring::new().colliders([to]).center(to));
    check(|to| towline_bevy::Springs(vec![towline_bevy::Spring::new().colliders([to])]));
    check(|to| Boom::new(to).yaw(1.0));
    check(|to| BlendTo::new(to, 2.0));
    check(|to| Tow::new(to, 2.0).slack(true));
    check(|to| {
        OnRail::new(to)
            .behind(to, 2.0)
            .nearest(to)
            .ends(RailEnds::Bounce)
    });
    check(|_| Rail::default());
    check(|_| Collider::cuboid(Vec3::ONE));
    check(|_| Inherit::UNSCALED);
    check(|_| RigInput::default());
    check(|_| Socket::new("hand"));
    check(|_| LocalTransform(at(1.0, 2.0, 3.0)));
    check(|_| moving(1.0, 2.0, 3.0).external(true));
    check(|_| Helm::default().cruise_speed(3.0));
    check(|_| Leader::by_distance(2.0));
    check(|_| Gate::new(2, 3.0));
    check(|_| Obstacle::cuboid(Vec3::ONE));
    check(|_| Surface::cylinder(1.0, 2.0));
    check(|_| Nose::bevy());
    check(|_| RecordHistory::seconds(2.0));
    check(|_| {
        Play::new("walk")
            .mask("spine")
            .mode(ClipMode::Override)
            .time(0.5)
    });
    check(|_| Layers(vec![Play::default().layer(1)]));
    check(|_| Markers::new([("walk", 0.25, "step")]));
    check(|_| RootMotion::new("hips").external(true));
    check(|_| ClipBlending::VIA_REST);
    check(|_| Model::default());
    check(|to| Paths(vec![Path::new(2.0).to(to)]));
    check(|to| {
        let land = Handler::new(
            EventKind::PathComplete,
            Action::attach_to(to, Keep::World).on(to),
        );
        Handlers(vec![
            land.for_other(to),
            Handler::new(EventKind::Marker, Action::play(Play::new("run"))),
        ])
    });
    check(|_| Tracked);
    check(|_| Rider);
    check(|_| Remote::default().clock_offset(1e6 + 0.001));
    check(|_| OriginAnchor::within(2.0));
    check(|_| IgnoreOrigin);
    check(|_| Aim::new(Target::absolute(bevy_math::DVec3::splat(1e9 + 0.5))));
    check(|_| Resting);
    check(|_| PathEnded);
    check(|_| NoInterpolation);
}

#[test]
fn a_flight_that_had_ended_is_not_flown_again_by_a_copy() {
    let mut game = Game::new();
    let gull = game.spawn(Path::new(8.0).to(Vec3::X));
    game.run(2);
    game.transform(gull).translation.y = 5.0;
    let copy = game.entity(gull).clone_and_spawn();
    assert_eq!(game.run(9), []);
    game.assert_at(copy, [1.0, 5.0, 0.0]);
    game.entity(copy).insert(Path::new(8.0).to(Vec3::X));
    game.run(1);
    assert_eq!(game.get::<PathEnded>(copy), None);
    game.run(5);
    game.assert_at(copy, [1.0, 0.0, 0.0]);
}
