//! Colliders, and the scene's in the world, with a tree that is mended as they move.

use glam::{DMat3, DQuat, DVec3};

use crate::error::{Result, not_negative};
use crate::fields::check;
use crate::math::Matrix;
use crate::runner::Space;
use crate::solve::boxes::{Bounds, BoxTree, Enclosure};
use crate::solve::{Solid, Sweep};
use crate::store::{Bits, PerNode, Slot, Table};

/// A solid about a node's origin, which every [`Boom`](crate::Boom) stays in front of, [`Feet`](crate::Feet)
/// stand on, and a [`Spring`](crate::Spring) that lists it is pushed out of.
///
/// It takes the node's scale. A ball takes the largest, and a sheared box is the box round it.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Collider {
    /// The radius of a ball. It is zero for a box.
    pub radius: f64,
    /// The half-extents of a box. They are zero for a ball.
    pub half_extents: DVec3,
}

crate::open_serde::open_serde! {
    Collider from Collider::sphere(0.0);
    "radius" => radius,
    "half_extents" => half_extents,
}

impl Collider {
    /// A ball.
    pub fn sphere(radius: f64) -> Self {
        Self {
            radius,
            half_extents: DVec3::ZERO,
        }
    }

    /// A box, which may be flat.
    pub fn cuboid(half_extents: impl Into<DVec3>) -> Self {
        Self {
            radius: 0.0,
            half_extents: half_extents.into(),
        }
    }

    pub(crate) fn validate(&self) -> Result {
        not_negative("radius", self.radius)?;
        check!("half_extents", self.half_extents, Vector, not_negative);
        Ok(())
    }
}

/// Newer colliders than the tree are tried one by one, up to this many.
const MOST_LOOSE: usize = 64;
/// The tree is made anew when its colliders have moved this often, on average.
const MOST_MOVES: usize = 16;

/// A cache. No result depends on the shape of the tree.
#[derive(Debug, Default)]
pub(crate) struct ColliderTree {
    is_valid: bool,
    /// A collider that has gone, or has no pose, leaves a blank.
    solids: Vec<(Slot, Option<Solid>)>,
    places: Table<u32>,
    tree: BoxTree,
    moves: usize,
    outdated: Bits,
}

impl Clone for ColliderTree {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _: &Self) {
        self.is_valid = false;
    }
}

impl PerNode for ColliderTree {
    #[inline(always)]
    fn forget(&mut self, slot: Slot) {
        if let Some(place) = self.places.remove(slot) {
            self.solids[place as usize].1 = None;
        }
    }
}

impl Collider {
    fn solid(&self, slot: Slot, space: &mut Space<'_>) -> Option<Solid> {
        let world = Some(space.world(slot)).filter(|_| space.has_pose(slot))?;
        self.solid_at(&world, space.rotation(slot))
    }

    pub(crate) fn solid_at(&self, world: &Matrix, rotation: DQuat) -> Option<Solid> {
        let to_local = DMat3::from_quat(rotation).transpose();
        let [x, y, z] = [0, 1, 2].map(|axis| to_local * world.column(axis));
        let half = DMat3::from_cols(x.abs(), y.abs(), z.abs()) * self.half_extents;
        let radius = self.radius * x.length().max(y.length()).max(z.length());
        let solid = Solid {
            centre: world.position(),
            to_local,
            half,
            radius,
        };
        let Bounds { low, high } = solid.bounds();
        (low.is_finite() && high.is_finite()).then_some(solid)
    }
}

fn bounds_of(solid: Option<Solid>) -> Bounds {
    solid.map_or(Bounds::EMPTY, |solid| solid.bounds())
}

impl ColliderTree {
    /// The node has another collider, or none.
    pub(crate) fn note_change(&mut self, slot: Slot) {
        self.forget(slot);
        self.outdated.insert(slot);
    }

    /// Catches up, at a cost that follows what has moved.
    pub(crate) fn survey(&mut self, colliders: &Table<Collider>, space: &mut Space<'_>) {
        space.take_moved(&mut self.outdated);
        while let Some(slot) = self.outdated.pop_first() {
            let Some(collider) = colliders.get(slot).filter(|_| self.is_valid) else {
                continue;
            };
            let place = *self.places.get_or_insert_with(space.id(slot), || {
                self.solids.push((slot, None));
                self.solids.len() as u32 - 1
            }) as usize;
            self.solids[place].1 = collider.solid(slot, space);
            if place < self.tree.len() {
                self.tree.refit(place, bounds_of(self.solids[place].1));
                self.moves += 1;
            }
        }
        if !self.is_valid
            || self.solids.len() > self.tree.len() + MOST_LOOSE
            || self.moves > MOST_MOVES * self.tree.len()
        {
            self.solids.clear();
            self.places.clear();
            for (node, collider) in colliders.iter() {
                self.places.insert(node, self.solids.len() as u32);
                self.solids
                    .push((node.index(), collider.solid(node.index(), space)));
            }
            self.tree
                .rebuild(self.solids.len(), |place| bounds_of(self.solids[place].1));
            (self.is_valid, self.moves) = (true, 0);
        }
    }

    /// How far the ball gets, up to `length`. It passes what the `spared` nodes are or carry, and what
    /// has swallowed `target_origin`.
    pub(crate) fn free_length(
        &self,
        sweep: &Sweep,
        length: f64,
        (spared, target_origin): ([Option<Slot>; 2], DVec3),
        space: &Space<'_>,
    ) -> f64 {
        let mut free = length;
        let mut meet = |place: usize| {
            let (slot, solid) = &self.solids[place];
            let mut upward =
                std::iter::successors(Some(*slot), |&slot| Some(space.frame(slot)?.slot));
            if let Some(solid) = solid
                && let Some(hit) = sweep.hit(solid, free)
                && !solid.holds(target_origin, sweep.radius)
                && !upward.any(|above| spared.contains(&Some(above)))
            {
                free = hit;
            }
            free
        };
        self.tree
            .search(length, |bounds| sweep.entry(bounds), &mut meet);
        (self.tree.len()..self.solids.len()).for_each(|place| _ = meet(place));
        free
    }
}
