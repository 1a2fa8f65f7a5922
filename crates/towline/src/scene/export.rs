use std::ops::Range;

use glam::DVec3;

use super::Scene;
use crate::{Error, Export, NodeId, Pose};

/// # Matrices for a renderer
impl Scene {
    /// One more than the highest [`index`](NodeId::index) that a node has had.
    #[inline]
    pub fn index_count(&self) -> usize {
        self.hierarchy.slot_count()
    }

    /// Updates, and writes every node's world matrix into the caller's slice as f32. When much has
    /// moved, each is rounded as it is composed, on as many [threads](Self::set_threads) as an update.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if the slice is too short or the origin is not finite. Nothing is written then.
    ///
    /// # Examples
    ///
    /// ```
    /// # use towline::{Export, Pose, Scene};
    /// let mut scene = Scene::new();
    /// let rock = scene.spawn(Pose::IDENTITY)?;
    /// let bird = scene.spawn(Pose::IDENTITY)?;
    /// let mut matrices = vec![[0.0; 16]; scene.index_count()];
    /// scene.export(Export::to(&mut matrices))?;
    ///
    /// scene.set_position(bird, [0.0, 5.0, 0.0])?;
    /// scene.export(Export::to(&mut matrices).only_changed(true))?;
    /// assert_eq!(matrices[bird.index() as usize][12..], [0.0, 5.0, 0.0, 1.0]);
    /// assert!(scene.exported().eq(Some(1..2)));
    /// # Ok::<(), towline::Error>(())
    /// ```
    pub fn export(&mut self, export: Export<'_>) -> Result<(), Error> {
        self.hierarchy.export(export)?;
        self.end_update();
        Ok(())
    }

    /// [`set_locals_with`](Self::set_locals_with) and [`export`](Self::export) in one pass over memory.
    ///
    /// # Errors
    ///
    /// Those of `export`, which change nothing, and those of `set_locals_with`, after which it still exports.
    pub fn export_with(
        &mut self,
        pose_of: impl Fn(NodeId) -> Option<Pose> + Sync,
        mut export: Export<'_>,
    ) -> Result<(), Error> {
        self.hierarchy.begin_export(&export)?;
        let unusual = self.hierarchy.set_and_compose(&pose_of, Some(&mut export));
        let outcome = self.set_unusual_locals(unusual);
        self.update();
        self.hierarchy.finish_export(export);
        outcome
    }

    /// The runs of indices that the last export wrote, ascending, for uploading only those.
    pub fn exported(&self) -> impl Iterator<Item = Range<usize>> {
        self.hierarchy.exported()
    }

    /// Fills `matrices` with the nodes' world matrices as column-major f32, ready for a GPU buffer.
    ///
    /// `origin`, usually the camera's position, is subtracted before rounding. A node that is dead
    /// or has no pose gets zeros and a last element of 1, which draws nothing and keeps bounds finite.
    pub fn export_f32(
        &self,
        nodes: impl IntoIterator<Item = NodeId>,
        origin: impl Into<DVec3>,
        matrices: &mut Vec<[f32; 16]>,
    ) {
        self.hierarchy
            .export_list(nodes.into_iter(), origin.into(), matrices);
    }
}
