//! Where two peers' scenes differ, in terms of entities.

use std::fmt::{self, Debug};

use towline::{Difference, Scene};

use crate::Roster;

/// The first thing in which two scenes differ. It prints with the entity's name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Desync<E> {
    /// Whose it is, or whose bone's. There is none for the clock, or for a node that only the other scene has.
    pub entity: Option<E>,
    /// The node, driver and field, with both values.
    pub difference: Difference,
    message: String,
}

impl<E> fmt::Display for Desync<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl<E: Copy + Debug, X: Clone> Roster<E, X> {
    /// [`Scene::difference`] of the roster's `scene` and another.
    pub fn desync(&self, scene: &Scene, other: &Scene) -> Option<Desync<E>> {
        let difference = scene.difference(other)?;
        let entity = difference.node.and_then(|node| {
            let mut upward = std::iter::once(node).chain(scene.ownership().ancestors(node));
            upward.find_map(|node| self.last_entity(node))
        });
        let label = |node| match scene.contains(node) || entity.is_some() {
            true => self.label(scene, node),
            false => format!("node {node} of the other scene"),
        };
        Some(Desync {
            entity,
            message: difference.describe(label),
            difference,
        })
    }
}
