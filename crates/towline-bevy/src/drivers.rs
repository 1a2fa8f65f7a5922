//! Components for velocity, convoys and the helm.

use bevy_math::{Vec2, Vec3};
use towline::{Axes, Axis, Trail};

use crate::fields::*;

/// Moves the entity on every step. Both parts are in its parent's frame.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, PartialEq, Default)]
#[component(on_remove = setting_changed::<Self>)]
#[require(Tracked)]
#[non_exhaustive]
pub struct Velocity {
    /// Units a second.
    pub linear: Vec3,
    /// The axis of rotation, times radians a second.
    pub angular: Vec3,
    /// Followers read it and the helm writes it, but your physics moves the entity.
    pub external: bool,
}

impl Velocity {
    /// A velocity that towline integrates.
    pub fn new(linear: Vec3, angular: Vec3) -> Self {
        Self {
            linear,
            angular,
            external: false,
        }
    }

    /// A velocity in the plane z = 0, turning about Z.
    pub fn new_2d(linear: Vec2, angular: f32) -> Self {
        Self::new(linear.extend(0.0), Vec3::Z * angular)
    }

    /// Sets [`external`](field@Self::external).
    #[must_use]
    pub fn external(self, external: bool) -> Self {
        Self { external, ..self }
    }

    pub(crate) fn of(towline: &Towline, node: NodeId) -> Option<Self> {
        let velocity = towline.scene.velocity(node)?;
        let rounded = Self::new(velocity.linear().as_vec3(), velocity.angular().as_vec3());
        Some(rounded.external(velocity.is_external()))
    }
}

impl Setting for Velocity {
    fn apply(value: Option<&Self>, at: &mut Resolver) -> Outcome {
        if value.copied() == Self::of(at.towline, at.node) {
            return Ok(());
        }
        let velocity = value.map(|value| {
            towline::Velocity::new(value.linear, value.angular).external(value.external)
        });
        at.towline.scene.set_velocity(at.node, velocity)
    }
}

/// An autopilot that writes the entity's [`Velocity`]: through each [`Gate`] in turn and round
/// every [`Obstacle`]. With no gates it weaves.
///
/// It derefs to a [`towline::Helm`], whose gate and clock the plugin keeps up to date.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(opaque)]
#[reflect(Component, Clone, Debug, PartialEq, Default, Serialize, Deserialize)]
#[component(on_remove = setting_changed::<Self>)]
#[require(Velocity)]
pub struct Helm(pub(crate) towline::Helm);

towline::helm_fields!(option_builders! { Helm });
derefs!(Helm.0: towline::Helm);

impl Setting for Helm {
    fn apply(value: Option<&Self>, at: &mut Resolver) -> Outcome {
        at.towline.scene.set_helm(at.node, value.map(|helm| helm.0))
    }
}

/// Places the entity on a [`Leader`]'s track. Without a living leader it stays where it is.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[component(immutable, on_insert = setting_changed::<Self>, on_remove = setting_changed::<Self>)]
#[require(Tracked)]
#[non_exhaustive]
pub struct Car {
    /// Whose track it runs on.
    #[entities]
    pub leader: Entity,
    /// Its place in the convoy: 0 is one spacing behind the leader.
    pub index: u32,
}

impl Car {
    /// Car number `index` of `leader`.
    pub fn new(leader: Entity, index: u32) -> Self {
        Self { leader, index }
    }
}

impl Setting for Car {
    fn apply(value: Option<&Self>, at: &mut Resolver) -> Outcome {
        let car = value.map(|car| towline::Car::new(at.track(car.leader), car.index));
        at.towline.scene.set_car(at.node, car)
    }
}

/// Declares an immutable component that holds one of the core's settings.
macro_rules! setting {
    ($(#[$attribute:meta])* $name:ident($inner:ty = $default:expr) => $setter:ident $(, $copy:ident)?) => {
        $(#[$attribute])*
        ///
        /// Insert another to change it.
        #[derive(Component, Clone, $($copy,)? Debug, PartialEq, Reflect, Serialize, Deserialize)]
        #[reflect(opaque)]
        #[reflect(Component, Clone, Debug, PartialEq, Default, Serialize, Deserialize)]
        #[component(immutable, on_insert = setting_changed::<Self>, on_remove = setting_changed::<Self>)]
        #[require(Tracked)]
        pub struct $name(pub(crate) $inner);

        impl Default for $name {
            fn default() -> Self {
                Self($default)
            }
        }

        impl From<$inner> for $name {
            fn from(setting: $inner) -> Self {
                Self(setting)
            }
        }

        impl std::ops::Deref for $name {
            type Target = $inner;

            fn deref(&self) -> &$inner {
                &self.0
            }
        }

        impl Setting for $name {
            fn apply(value: Option<&Self>, at: &mut Resolver) -> Outcome {
                at.towline.scene.$setter(at.node, value.map(|value| value.0.to_owned()))
            }
        }
    };
}
pub(crate) use setting;

setting! {
    /// Records the entity's track for its [`Car`]s. The default spaces them 0.7 seconds apart.
    Leader(Trail = Trail::default()) => set_leader, Copy
}

impl Leader {
    /// Each car is where the one before it was `seconds` ago.
    pub fn by_time(seconds: f32) -> Self {
        Self(Trail::by_time(seconds.into()))
    }

    /// Cars are `distance` apart along the track, and stop when the leader does.
    pub fn by_distance(distance: f32) -> Self {
        Self(Trail::by_distance(distance.into()))
    }

    /// Keeps enough track for this many cars, so that one that joins later is in place at once.
    #[must_use]
    pub fn reserve_cars(self, cars: u32) -> Self {
        Self(self.0.reserve_cars(cars))
    }
}

setting! {
    /// A checkpoint for every [`Helm`]. The default is the first, of radius 1.
    Gate(towline::Gate = towline::Gate::new(0, 1.0)) => set_gate, Copy
}

impl Gate {
    /// The gate at `index` in the course, cleared on coming within `radius`.
    pub fn new(index: u32, radius: f32) -> Self {
        Self(towline::Gate::new(index, radius.into()))
    }
}

setting! {
    /// Something that every [`Helm`] steers round. The default is a ball of radius 1.
    Obstacle(towline::Obstacle = towline::Obstacle::sphere(1.0)) => set_obstacle, Copy
}

impl Obstacle {
    /// A ball about the entity's origin.
    pub fn sphere(radius: f32) -> Self {
        Self(towline::Obstacle::sphere(radius.into()))
    }

    /// A box about the entity's origin.
    pub fn cuboid(half_extents: Vec3) -> Self {
        Self(towline::Obstacle::cuboid(half_extents))
    }
}

setting! {
    /// A solid that every [`Boom`](crate::Boom) stays in front of. The default is a ball of radius 1.
    Collider(towline::Collider = towline::Collider::sphere(1.0)) => set_collider, Copy
}

impl Collider {
    /// A ball about the entity's origin.
    pub fn sphere(radius: f32) -> Self {
        Self(towline::Collider::sphere(radius.into()))
    }

    /// A box about the entity's origin.
    pub fn cuboid(half_extents: Vec3) -> Self {
        Self(towline::Collider::cuboid(half_extents))
    }
}

setting! {
    /// A shape that paths can land on: see [`Target::spot`](crate::Target::spot). The default is
    /// a sphere of radius 1.
    Surface(towline::Surface = towline::Surface::sphere(1.0)) => set_surface, Copy
}

impl Surface {
    /// A rectangle that faces +Y.
    pub fn plane(half_x: f32, half_z: f32) -> Self {
        Self(towline::Surface::plane(half_x.into(), half_z.into()))
    }

    /// A box.
    pub fn cuboid(half_extents: Vec3) -> Self {
        Self(towline::Surface::cuboid(half_extents))
    }

    /// A sphere.
    pub fn sphere(radius: f32) -> Self {
        Self(towline::Surface::sphere(radius.into()))
    }

    /// A cylinder about Y.
    pub fn cylinder(radius: f32, half_height: f32) -> Self {
        Self(towline::Surface::cylinder(
            radius.into(),
            half_height.into(),
        ))
    }
}

setting! {
    /// This entity's own forward and up axes, for look-at, the helm and paths that face forward.
    Nose(Axes = Axes::default()) => set_node_axes, Copy
}

impl From<Nose> for Axes {
    fn from(nose: Nose) -> Self {
        nose.0
    }
}

impl Nose {
    /// −Z forward and +Y up, as Bevy's cameras, lights and `Transform::forward` have it.
    pub fn bevy() -> Self {
        Self(Axes::new(Axis::NegZ, Axis::PosY).expect("the axes are perpendicular"))
    }
}

setting! {
    /// Records the entity's world pose on every step, for [`Towline::transform_at`] and
    /// [`Towline::socket_at`]. They answer for exactly this long ago, by default a second.
    RecordHistory(f64 = 1.0) => record_window, Copy
}

impl RecordHistory {
    /// Keeps the last `seconds`.
    pub fn seconds(seconds: f64) -> Self {
        Self(seconds)
    }
}
