//! The components that are made from the core's tables of fields.

use bevy_math::BVec3;
use bevy_reflect::serde::{ReflectDeserializer, ReflectSerializer};
use bevy_reflect::{FromReflect, GetTypeRegistration, TypeRegistry};
use serde::de::{DeserializeOwned, DeserializeSeed};

use crate::*;

/// Reads the component from the next two lines, which serde and reflection wrote.
fn assert_reads<'a, T>(lines: &mut impl Iterator<Item = &'a str>, expected: T)
where
    T: serde::Serialize + DeserializeOwned + FromReflect + GetTypeRegistration + PartialEq + std::fmt::Debug,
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
    assert_reads(lines, follow.world_offset(point).half_life(0.5).max_speed(4.0));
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
