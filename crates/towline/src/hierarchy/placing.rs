//! Setting whole world poses.

use super::Hierarchy;
use super::nodes::LocalMatrix;
use crate::Pose;
use crate::error::Result;
use crate::math::{Matrix, Mirror, fit};
use crate::store::{Bits, Slot, Table};

/// A node's local state, to put back if a batch is refused.
type Undo = (Slot, Option<Pose>, Option<LocalMatrix>);

impl Hierarchy {
    /// Sets the local pose that gives this checked world pose.
    #[inline]
    pub(crate) fn set_world(&mut self, slot: Slot, pose: &Pose) -> Result {
        if self.frame(slot).is_none() {
            self.set_local(slot, pose);
            if self.nodes.frame(slot).is_special() {
                self.set_matrix(slot, None);
            }
            return Ok(());
        }
        self.refresh(slot);
        let now = self.world_fit(slot);
        if self.has_pose(slot) && now.exact && now.pose == *pose {
            return Ok(());
        }
        self.set_world_matrix(slot, &Matrix::from_pose(pose), Mirror::of(pose.scale))
    }

    pub(crate) fn set_world_matrix(
        &mut self,
        slot: Slot,
        world: &Matrix,
        mirror: Mirror,
    ) -> Result {
        if self.refresh(slot) == *world && self.has_pose(slot) {
            return Ok(());
        }
        let (local, mirror) = self.matrix_under(self.parent_frame(slot), world, mirror)?;
        self.keep_matrix(slot, &local, mirror);
        Ok(())
    }

    /// Stores a local matrix that stands for a world matrix. A root's is kept to the bit; under a
    /// parent the inverse has rounded it already, so one without shear becomes a plain pose.
    pub(crate) fn keep_matrix(&mut self, slot: Slot, local: &Matrix, mirror: Mirror) {
        match self.frame(slot).map(|_| fit(local, mirror)) {
            Some(fit) if fit.exact => {
                self.set_local(slot, &fit.pose);
                self.set_matrix(slot, None);
            }
            _ => self.set_local_matrix(slot, local, mirror),
        }
    }

    /// Sets checked world poses, ancestors first, or none of them. Returns the local poses that the
    /// nodes had, in that order.
    pub(crate) fn set_worlds(
        &mut self,
        wanted: &Table<Pose>,
    ) -> Result<impl Iterator<Item = (Slot, Option<Pose>)> + use<>> {
        let (mut seen, mut above, mut undo) = (Bits::default(), Vec::new(), Vec::<Undo>::new());
        let outcome = wanted.nodes().iter().try_for_each(|node| {
            let upward =
                std::iter::once(node.index()).chain(self.nodes.spatial.ancestors(node.index()));
            above.extend(upward.take_while(|&slot| seen.insert(slot)));
            above
                .drain(..)
                .rev()
                .filter_map(|slot| Some((slot, wanted.get(slot)?)))
                .try_for_each(|(slot, pose)| {
                    undo.push((
                        slot,
                        self.has_pose(slot).then(|| *self.local(slot)),
                        self.matrix(slot).copied(),
                    ));
                    self.set_world(slot, pose)
                })
        });
        if outcome.is_err() {
            for (slot, pose, matrix) in undo.drain(..).rev() {
                match pose {
                    Some(pose) => self.set_local(slot, &pose),
                    None => self.remove_pose(slot),
                }
                self.set_matrix(slot, matrix);
            }
        }
        outcome.map(|()| undo.into_iter().map(|(slot, pose, _)| (slot, pose)))
    }
}
