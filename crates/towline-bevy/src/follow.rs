//! One-way attachment.

use std::borrow::Cow;

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_reflect::prelude::*;
use serde::{Deserialize, Serialize};
use towline::NodeId;

use crate::inbox::setting_changed;
use crate::kinds::{Outcome, Setting};
use crate::{Towline, Tracked};

/// Tracks any entity that has a `Transform`, in world space, without becoming its child.
///
/// Every switch starts off. A target that is gone leaves the follower alone.
#[derive(Component, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[component(on_remove = setting_changed::<Self>)]
#[require(Tracked)]
#[non_exhaustive]
pub struct Follow {
    /// What is followed.
    #[entities]
    pub target: Entity,
    /// Follows the target's descendant of this `Name` instead, once it exists.
    pub socket: Option<Cow<'static, str>>,
    /// Adds the target's [`Velocity`](crate::Velocity) to the position.
    pub inherit_velocity: bool,
    /// Moves and turns with the target as a child would, whatever moves it.
    pub ride: bool,
    /// Takes the target's position, plus the offsets.
    pub snap_position: bool,
    /// Takes the target's rotation.
    pub snap_rotation: bool,
    /// Turns the [`Nose`](crate::Nose) to the target, keeping upright.
    pub look_at: bool,
    /// Added to the snapped position, in the target's frame.
    pub offset: Vec3,
    /// Added to the snapped position, in the world's frame.
    pub world_offset: Vec3,
    /// The point to look at, in the target's frame.
    pub look_offset: Vec3,
    /// The seconds in which the snaps close half the gap.
    pub half_life: Option<f32>,
    /// A half-life for rotation alone.
    pub turn_half_life: Option<f32>,
    /// Ends the approach this far from the target.
    pub stop_distance: Option<f32>,
    /// Limits the approach, in units a second.
    pub max_speed: Option<f32>,
}

/// Declares the builders of `Follow`, for it and for its template.
macro_rules! follow_builders {
    () => {
        /// Sets [`socket`](field@crate::Follow::socket).
        #[must_use]
        pub fn socket(mut self, name: impl Into<std::borrow::Cow<'static, str>>) -> Self {
            self.socket = Some(name.into());
            self
        }

        $crate::follow::follow_builders! {
            inherit_velocity: bool,
            ride: bool,
            snap_position: bool,
            snap_rotation: bool,
            look_at: bool,
            offset: bevy_math::Vec3,
            world_offset: bevy_math::Vec3,
            look_offset: bevy_math::Vec3,
            half_life: f32,
            turn_half_life: f32,
            stop_distance: f32,
            max_speed: f32,
        }
    };
    ($($field:ident: $value:ty,)*) => {$(
        #[doc = concat!("Sets [`", stringify!($field), "`](field@crate::Follow::", stringify!($field), ").")]
        #[must_use]
        pub fn $field(mut self, $field: $value) -> Self {
            self.$field = $field.into();
            self
        }
    )*};
}
pub(crate) use follow_builders;

impl Follow {
    /// Follows `target`, once a switch is turned on.
    pub fn new(target: Entity) -> Self {
        Self {
            target,
            socket: None,
            inherit_velocity: false,
            ride: false,
            snap_position: false,
            snap_rotation: false,
            look_at: false,
            offset: Vec3::ZERO,
            world_offset: Vec3::ZERO,
            look_offset: Vec3::ZERO,
            half_life: None,
            turn_half_life: None,
            stop_distance: None,
            max_speed: None,
        }
    }

    follow_builders!();

    /// Whether it is always exactly where its target puts it.
    pub(crate) fn is_pinned(&self) -> bool {
        let lags = [self.half_life, self.stop_distance]
            .into_iter()
            .flatten()
            .any(|lag| lag > 0.0);
        self.snap_position && !lags && self.max_speed.is_none()
    }

    fn resolve(&self, towline: &mut Towline, world: &World, node: NodeId) -> towline::Follow {
        let target = towline.track(world, self.target);
        let mut follow = towline::Follow::new(target)
            .inherit_velocity(self.inherit_velocity)
            .ride(self.ride)
            .snap_position(self.snap_position)
            .snap_rotation(self.snap_rotation)
            .look_at(self.look_at)
            .offset(self.offset)
            .world_offset(self.world_offset)
            .look_offset(self.look_offset);
        if let Some(name) = &self.socket {
            towline.want_socket(world, node, target, name);
            follow = follow.socket(name.as_ref());
        }
        if let Some(seconds) = self.half_life {
            follow = follow.half_life(seconds.into());
        }
        if let Some(seconds) = self.turn_half_life {
            follow = follow.turn_half_life(seconds.into());
        }
        if let Some(distance) = self.stop_distance {
            follow = follow.stop_distance(distance.into());
        }
        if let Some(speed) = self.max_speed {
            follow = follow.max_speed(speed.into());
        }
        follow
    }
}

impl Setting for Follow {
    fn apply(value: Option<&Self>, towline: &mut Towline, world: &World, node: NodeId) -> Outcome {
        let follow = value.map(|follow| follow.resolve(towline, world, node));
        towline.scene.set_follow(node, follow)
    }
}
