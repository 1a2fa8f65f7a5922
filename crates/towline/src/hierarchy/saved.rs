//! The hierarchy as a saved state holds it: one record a node, and no index.

use super::nodes::LocalMatrix;
use super::{Hierarchy, Link};
use crate::error::{Result, bad_state};
use crate::id::VACANT;
use crate::saved::{Form, v1};
use crate::{NodeId, Pose};

impl Hierarchy {
    pub(crate) fn save(&self) -> v1::Nodes {
        let link = |link, slot| self.links(link).parent(slot).map(|above| self.id(above));
        let living = self.slots().map(|slot| v1::Node {
            id: self.id(slot),
            pose: self.has_pose(slot).then(|| *self.local(slot)),
            matrix: self
                .nodes
                .matrices
                .get(slot)
                .map(|matrix| Box::new(Form::of(matrix))),
            parent: link(Link::Parent, slot),
            owner: link(Link::Owner, slot),
        });
        let dead = (0..)
            .zip(&self.nodes.metas)
            .filter(|(_, meta)| !meta.is_alive());
        v1::Nodes {
            living: living.collect(),
            dead: dead
                .map(|(slot, meta)| NodeId::new(slot, meta.generation - VACANT))
                .collect(),
        }
    }

    pub(crate) fn load(saved: &v1::Nodes) -> Result<Self> {
        let mut loaded = Self::default();
        let slots = saved.living.len() + saved.dead.len();
        loaded.require_room(slots)?;
        loaded.reserve(slots);
        (0..slots).for_each(|_| _ = loaded.push_slot());

        let unclaimed =
            |loaded: &Self, node: NodeId| match loaded.nodes.metas.get(node.index() as usize) {
                Some(meta) if meta.generation == VACANT => Ok(node.index()),
                _ => Err(bad_state(node, "its index is out of range or used twice")),
            };
        for &node in &saved.dead {
            loaded.vacate(unclaimed(&loaded, node)?, node.generation());
        }
        for node in &saved.living {
            let slot = unclaimed(&loaded, node.id)?;
            let pose = node
                .pose
                .map(Pose::checked)
                .transpose()
                .map_err(|error| bad_state(node.id, error))?;
            loaded.occupy(slot, node.id.generation(), pose.as_ref());
            if let Some(matrix) = &node.matrix {
                let matrix: LocalMatrix = v1::LocalMatrix::clone(matrix).live();
                if pose.is_none()
                    || !matrix.linear.is_finite()
                    || matrix.stretch.is_some_and(|stretch| !stretch.is_finite())
                {
                    return Err(bad_state(
                        node.id,
                        "its matrix is not finite or has no pose",
                    ));
                }
                loaded.set_matrix(slot, Some(matrix));
            }
        }

        let pairs = |end: fn(&v1::Node) -> Option<NodeId>| -> Vec<_> {
            saved
                .living
                .iter()
                .filter_map(|node| Some((node.id, end(node)?)))
                .collect()
        };
        for (child, parent) in loaded.checked_links(Link::Parent, &pairs(|node| node.parent))? {
            loaded.set_parent(child, Some(parent), false);
        }
        for (child, owner) in loaded.checked_links(Link::Owner, &pairs(|node| node.owner))? {
            loaded.set_owner(child, Some(owner));
        }
        Ok(loaded)
    }
}
