//! World poses of single nodes: reading them before an update, and writing them.

use glam::{DQuat, DVec3};

use super::nodes::{Frame, Inherited};
use super::{Hierarchy, ParentFrame};
use crate::error::{Result, finite, finite_vector};
use crate::math::{Channels, Matrix, Mirror, fit, unit};
use crate::store::Slot;
use crate::{Fit, Pose};

/// A node with no more ancestors than this is cheap to read without an update.
const SHALLOW: usize = 16;

impl Hierarchy {
    #[inline]
    pub(crate) fn is_current(&self, slot: Slot) -> bool {
        let has_exceptions = self.stale.len() | self.unstored.len() != 0;
        self.written.is_empty()
            && !(has_exceptions && (self.stale.contains(slot) || self.unstored.contains(slot)))
    }

    #[inline(always)]
    pub(crate) fn world(&self, slot: Slot) -> Matrix {
        if self.is_current(slot) {
            self.worlds.get(slot)
        } else {
            // Taken apart, or the quick case would pass through this call's memory too.
            let [x, y, z] = self.recompose(slot).0.0;
            Matrix([x, y, z])
        }
    }

    #[inline]
    pub(crate) fn world_and_inherited(&self, slot: Slot) -> (Matrix, Inherited) {
        if self.is_current(slot) {
            self.stored(slot)
        } else {
            self.recompose(slot)
        }
    }

    #[inline]
    pub(super) fn stored(&self, slot: Slot) -> (Matrix, Inherited) {
        (
            self.worlds.get(slot),
            self.nodes.metas[slot as usize].inherited,
        )
    }

    /// Multiplies down from the highest ancestor that is out of date, as an update would.
    fn recompose(&self, slot: Slot) -> (Matrix, Inherited) {
        if self.is_clean() {
            return self.stored_or_composed(slot);
        }
        let upward = || std::iter::successors(Some(slot), |&below| self.frame(below));
        let outdated = |&(_, above): &(usize, Slot)| {
            self.written.contains(above) || self.stale.contains(above)
        };
        let Some((depth, top)) = upward().enumerate().filter(outdated).last() else {
            return self.stored_or_composed(slot);
        };
        let (mut short, mut long) = ([0; 32], Vec::new());
        let chain = short.get_mut(..depth).unwrap_or_else(|| {
            long.resize(depth, 0);
            &mut long
        });
        chain
            .iter_mut()
            .zip(upward())
            .for_each(|(entry, above)| *entry = above);
        let descend = |above: Option<(Matrix, Inherited)>, slot| {
            let (matrix, inherited) = above.unzip();
            (
                self.nodes.compose_below(slot, matrix.as_ref(), || {
                    inherited.unwrap_or_default().mirror
                }),
                self.nodes.inherit(slot, inherited),
            )
        };
        let start = descend(self.frame(top).map(|parent| self.stored(parent)), top);
        chain
            .iter()
            .rev()
            .fold(start, |above, &slot| descend(Some(above), slot))
    }

    #[inline(always)]
    pub(crate) fn world_fit(&self, slot: Slot) -> Fit {
        if self.nodes.frame(slot) == Frame::ROOT {
            Fit {
                pose: *self.local(slot),
                exact: true,
            }
        } else {
            self.fit_composed(slot)
        }
    }

    /// The rotation of `world_fit`. A root's is not copied through memory, which would stall a loop.
    #[inline(always)]
    pub(crate) fn world_rotation(&self, slot: Slot) -> DQuat {
        if self.nodes.frame(slot) == Frame::ROOT {
            return self.local(slot).rotation;
        }
        self.fit_composed(slot).pose.rotation
    }

    #[inline(never)]
    fn fit_composed(&self, slot: Slot) -> Fit {
        let (matrix, inherited) = self.world_and_inherited(slot);
        fit(&matrix, inherited.mirror)
    }

    /// Brings the node and its ancestors up to date, so that reading them costs O(1). Each is
    /// composed once for each time it goes stale, so a loop over a deep chain stays linear.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn refresh(&mut self, slot: Slot) -> Matrix {
        if self.is_current(slot) {
            self.worlds.get(slot)
        } else {
            // Taken apart, or the quick case would pass through this call's memory too.
            let [x, y, z] = self.refresh_chain(slot).0;
            Matrix([x, y, z])
        }
    }

    fn refresh_chain(&mut self, slot: Slot) -> Matrix {
        // A loop that moves a hub and reads it would otherwise mark all its children every time.
        if self.reads_without_marking > 0
            && self.nodes.spatial.ancestors(slot).nth(SHALLOW).is_none()
        {
            self.reads_without_marking -= 1;
            return self.recompose(slot).0;
        }
        let marked = self.mark_subtrees(usize::MAX).unwrap_or(0);
        self.reads_without_marking = if marked > 4 * SHALLOW { marked / 2 } else { 0 };
        let mut next = Some(slot);
        while let Some(slot) = next.filter(|&slot| self.stale.remove(slot)) {
            self.stack.push(slot);
            next = self.frame(slot);
        }
        while let Some(slot) = self.stack.pop() {
            self.compose_now(slot);
        }
        self.ensure_stored(slot);
        self.worlds.get(slot)
    }

    /// The parent must be up to date.
    #[inline]
    fn compose_now(&mut self, slot: Slot) {
        let parent = self.frame(slot).map(|parent| self.worlds.get(parent));
        self.worlds
            .set(slot, &self.nodes.compose(slot, parent.as_ref()));
        self.note_composed(slot);
    }

    #[inline(always)]
    fn note_composed(&mut self, slot: Slot) {
        if self.nodes.inherits {
            self.nodes.store_inherited(slot);
        }
        self.changes.recent.insert(slot);
    }

    #[inline(always)]
    pub(crate) fn fresh_pose(&mut self, slot: Slot) -> Pose {
        if self.frame(slot).is_some() {
            self.refresh(slot);
        }
        self.world_fit(slot).pose
    }

    #[inline(always)]
    pub(crate) fn fresh_rotation(&mut self, slot: Slot) -> DQuat {
        if self.nodes.frame(slot) != Frame::ROOT {
            self.refresh(slot);
        }
        self.world_rotation(slot)
    }

    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn fresh_position(&mut self, slot: Slot) -> DVec3 {
        let local = self.local(slot).position;
        self.parent_frame(slot)
            .map_or(local, |frame| self.frame_world(frame).point(local))
    }

    pub(crate) fn fresh_mirror(&mut self, slot: Slot) -> Mirror {
        self.refresh(slot);
        self.world_and_inherited(slot).1.mirror
    }

    /// A world point as a finite point in the frame of `parent`.
    #[inline]
    pub(crate) fn point_under(
        &mut self,
        parent: Option<ParentFrame>,
        point: DVec3,
    ) -> Result<DVec3> {
        let local = match parent {
            Some(parent) => self.frame_inverse(parent)?.point(point),
            None => point,
        };
        if !local.is_finite() {
            finite_vector("position", point).and(finite_vector("position", local))?;
        }
        Ok(local)
    }

    /// A world rotation as a unit rotation in the frame of `parent`.
    #[inline]
    pub(crate) fn rotation_under(
        &mut self,
        parent: Option<ParentFrame>,
        rotation: DQuat,
    ) -> Result<DQuat> {
        let rotation = unit(rotation)?;
        let Some(parent) = parent else {
            return Ok(rotation);
        };
        let above = self.frame_pose(parent).rotation;
        unit(
            self.frame_mirror(parent)
                .reflect(above.conjugate() * rotation),
        )
    }

    /// A world matrix and its mirror as finite ones in the frame of `parent`.
    pub(crate) fn matrix_under(
        &mut self,
        parent: Option<ParentFrame>,
        world: &Matrix,
        mirror: Mirror,
    ) -> Result<(Matrix, Mirror)> {
        let local = match parent {
            Some(parent) => (
                self.frame_inverse(parent)?.matrix(world),
                mirror ^ self.frame_mirror(parent),
            ),
            None => (*world, mirror),
        };
        world
            .not_finite()
            .or(local.0.not_finite())
            .map_or(Ok(()), |entry| finite("a matrix entry", entry))?;
        Ok(local)
    }

    /// Sets the world position, rotation or both of a node that has a pose.
    #[inline(never)]
    pub(crate) fn place(
        &mut self,
        slot: Slot,
        position: Option<DVec3>,
        rotation: Option<DQuat>,
    ) -> Result {
        let parent = self.parent_frame(slot);
        let mut pose = *self.local(slot);
        if let Some(position) = position {
            pose.position = self.point_under(parent, position)?;
        }
        if let Some(rotation) = rotation {
            pose.rotation = self.rotation_under(parent, rotation)?;
        }
        self.drive(slot, pose.position, pose.rotation);
        Ok(())
    }

    /// Writes a checked local position and rotation. A leaf is composed at once, while it is in the cache.
    #[cfg_attr(not(target_family = "wasm"), inline(always))]
    pub(crate) fn drive(&mut self, slot: Slot, position: DVec3, rotation: DQuat) {
        let parent = self.frame(slot);
        let at_once = !self.nodes.spatial.has_children(slot)
            && parent.is_none_or(|parent| self.is_current(parent));
        let (meta, local) = (
            &self.nodes.metas[slot as usize],
            &mut self.nodes.locals[slot as usize],
        );
        let pose = Pose {
            position,
            rotation,
            scale: local.scale,
        };
        if meta.flags != 0 || !at_once {
            return self.drive_later(slot, position, rotation);
        }
        let channels = Channels::between_places(local, &pose);
        if channels == Channels::NONE {
            return;
        }
        (local.position, local.rotation) = (position, rotation);
        self.channels[slot as usize] |= channels;
        let world = Matrix::from_pose(&pose);
        match parent {
            Some(parent) => self.worlds.set(slot, &self.worlds.get(parent).then(&world)),
            None => self.worlds.set(slot, &world),
        }
        self.stale.remove(slot);
        self.note_composed(slot);
    }

    #[inline(never)]
    fn drive_later(&mut self, slot: Slot, position: DVec3, rotation: DQuat) {
        self.set_local(
            slot,
            &Pose {
                position,
                rotation,
                scale: self.local(slot).scale,
            },
        );
    }
}
