//! The hierarchy as a saved state holds it: one record a node, and no index.

use super::{Form, stored_as, v1};
use crate::error::{Result, bad_state};
use crate::hierarchy::{Hierarchy, Link, LocalMatrix};
use crate::{NodeId, Pose};

stored_as!(v1::LocalMatrix for LocalMatrix { linear, stretch });

impl Hierarchy {
    pub(crate) fn save(&self) -> v1::Nodes {
        let link = |link, slot| self.links(link).parent(slot).map(|above| self.id(above));
        let living = self.slots().map(|slot| v1::Node {
            id: self.id(slot),
            pose: self.has_pose(slot).then(|| *self.local(slot)),
            matrix: self.matrix(slot).map(Form::of).map(Box::new),
            parent: link(Link::Parent, slot),
            owner: link(Link::Owner, slot),
        });
        v1::Nodes {
            living: living.collect(),
            dead: self.dead().collect(),
        }
    }

    pub(crate) fn load(saved: &v1::Nodes) -> Result<Self> {
        let mut loaded = Self::with_unclaimed_slots(saved.living.len() + saved.dead.len())?;
        let require_unclaimed = |loaded: &Self, node| match loaded.is_unclaimed(node) {
            true => Ok(()),
            false => Err(bad_state(node, "its index is out of range or used twice")),
        };
        for &node in &saved.dead {
            require_unclaimed(&loaded, node)?;
            loaded.claim_dead(node);
        }
        for node in &saved.living {
            require_unclaimed(&loaded, node.id)?;
            let pose = node.pose.map(Pose::checked).transpose();
            let pose = pose.map_err(|error| bad_state(node.id, error))?;
            loaded.claim_living(node.id, pose.as_ref());
            if let Some(matrix) = &node.matrix {
                let matrix: LocalMatrix = v1::LocalMatrix::clone(matrix).live();
                let is_finite = matrix.linear.is_finite()
                    && matrix.stretch.is_none_or(|stretch| stretch.is_finite());
                if pose.is_none() || !is_finite {
                    let cause = "its matrix is not finite or has no pose";
                    return Err(bad_state(node.id, cause));
                }
                loaded.set_matrix(node.id.index(), Some(matrix));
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
