//! Following in 2D, on its own: four components and one function, with no scene.
//!
//! ```
//! use towline_hecs::flat::{Follow, Position, Rotation, follow_system};
//!
//! let mut world = hecs::World::new();
//! let ship = world.spawn((Position::new(3.0, 4.0), Rotation(0.5)));
//! let follow = Follow::new(ship).snap_position(true).snap_rotation(true);
//! let flame = world.spawn((Position::default(), Rotation::default(), follow));
//!
//! follow_system(&mut world, 1.0 / 60.0)?;
//! assert_eq!(*world.get::<&Position>(flame)?, Position::new(3.0, 4.0));
//! assert_eq!(*world.get::<&Rotation>(flame)?, Rotation(0.5));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use hecs::{Entity, View, World};
use towline::Error;
use towline::glam::DVec2;

use crate::fields::{Link, NO_LINK, own_argument};

type Vector = DVec2;

/// Where an entity is, in the world.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Position(pub DVec2);

impl Position {
    /// The point `(x, y)`.
    pub fn new(x: f64, y: f64) -> Self {
        Self(DVec2::new(x, y))
    }
}

/// Radians counter-clockwise, in the world.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Rotation(pub f64);

/// Units a second, in the world. Your movement system applies it; followers only read it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Velocity(pub DVec2);

impl Velocity {
    /// The velocity `(x, y)`.
    pub fn new(x: f64, y: f64) -> Self {
        Self(DVec2::new(x, y))
    }
}

towline::declare_options! {
    {
        /// Makes an entity track another. The switches start off, and apply in the order of the fields.
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        pub struct Follow
    }
    /// Follows `target`, once a switch is turned on.
    fn new(target: Link);
    /// What is followed. It is only ever read.
    target: Link, "target";
    /// Adds the target's [`Velocity`] × `dt` to the position, if it has one.
    inherit_velocity: bool, "inheritVelocity";
    /// Takes the target's position, plus the offsets.
    snap_position: bool, "snapPosition";
    /// Takes the target's rotation, if both have a [`Rotation`].
    snap_rotation: bool, "snapRotation";
    /// Added to the snapped position, turned by the target's rotation if it has one.
    offset: Vector, "offset";
    /// Added to the snapped position as it is.
    world_offset: Vector, "worldOffset";
}

/// Applies every [`Follow`]. Call it after your movement, with the same `dt`.
///
/// Targets are placed before their followers, so a chain never lags. In a loop the lowest entity id
/// goes first. A missing [`Position`] on either side, or a dead target, skips the follower and keeps
/// the link. The cost is linear in the number of followers, but for a sort.
///
/// # Errors
///
/// [`Error::Invalid`] if `dt` is negative or not finite. Nothing has moved.
pub fn follow_system(world: &mut World, dt: f64) -> Result<(), Error> {
    if !(dt.is_finite() && dt >= 0.0) {
        return Err(Error::Invalid {
            field: "dt",
            expected: "a finite number, zero or more",
            value: dt,
        });
    }
    let followers = world.query_mut::<(Entity, &Follow)>().with::<&Position>();
    let mut links: Vec<_> = followers.into_iter().map(|(e, f)| (e, *f)).collect();
    links.sort_unstable_by_key(|(entity, _)| entity.id());
    let mut bodies = world.view_mut::<Body>();
    for index in targets_first(&links) {
        let (follower, follow) = &links[index];
        apply(&mut bodies, *follower, follow, dt);
    }
    Ok(())
}

type Body<'a> = (
    &'a mut Position,
    Option<&'a mut Rotation>,
    Option<&'a Velocity>,
);

fn apply(bodies: &mut View<Body>, follower: Entity, follow: &Follow, dt: f64) -> Option<()> {
    let (&mut Position(anchor), angle, velocity) = bodies.get_mut(follow.target)?;
    let (angle, velocity) = (angle.copied(), velocity.copied());
    let (Position(position), rotation, _) = bodies.get_mut(follower)?;
    if let (true, Some(Velocity(velocity))) = (follow.inherit_velocity, velocity) {
        *position += velocity * dt;
    }
    if follow.snap_position {
        let mut offset = follow.offset;
        if let Some(Rotation(angle)) = angle.filter(|_| offset != DVec2::ZERO) {
            let (sin, cos) = towline::math::sin_cos(angle);
            offset = DVec2::new(cos, sin).rotate(offset);
        }
        *position = anchor + offset + follow.world_offset;
    }
    if follow.snap_rotation {
        *rotation? = angle?;
    }
    Some(())
}

/// Orders the indices of `links`, which are sorted by id, so that each comes after its target.
fn targets_first(links: &[(Entity, Follow)]) -> Vec<usize> {
    let target_of = |index: usize| {
        let target = links[index].1.target;
        let found = links.binary_search_by_key(&target.id(), |(entity, _)| entity.id());
        found.ok().filter(|&found| links[found].0 == target)
    };
    let mut order = Vec::with_capacity(links.len());
    let mut visited = vec![false; links.len()];
    for start in 0..links.len() {
        let first = order.len();
        let mut next = Some(start);
        while let Some(index) = next.filter(|&index| !visited[index]) {
            visited[index] = true;
            order.push(index);
            next = target_of(index);
        }
        let chain = &mut order[first..];
        chain.reverse();
        // A walk that meets itself has found a loop, which now heads the chain.
        if let Some(end) = chain.iter().position(|&index| Some(index) == next) {
            let ring = &mut chain[..=end];
            let lowest = (0..ring.len()).min_by_key(|&at| ring[at]).unwrap_or(0);
            ring.rotate_left(lowest);
        }
    }
    order
}
