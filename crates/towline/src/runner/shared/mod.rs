//! What is known of a node to several drivers, and so belongs to none.

mod colliders;
mod recorder;
mod tape;
mod trail;
mod velocity;

pub use colliders::Collider;
pub(crate) use recorder::{Recorder, Shortfall};
pub use trail::Trail;
pub use velocity::Velocity;
#[cfg(feature = "serde")]
pub(crate) use {recorder::stored::StoredRecorder, tape::stored::StoredTape};

use crate::Surface;
use crate::runner::Copying;
use crate::saved::stored;
use crate::store::{Table, tables};

tables! {
    /// What several drivers know of a node.
    pub(crate) struct Shared {
        pub(crate) velocities: Table<Velocity>,
        pub(crate) surfaces: Table<Surface>,
        pub(crate) recorders: Table<Recorder>,
        /// The nodes that one driver alone places, so that their velocities move nothing.
        pub(crate) taken: Table<()>,
        /// The nodes that have models.
        pub(crate) models: Table<()>,
        /// A copy of the colliders that the booms hold and save.
        pub(crate) colliders: Table<Collider>,
        pub(crate) collider_tree: colliders::ColliderTree,
        /// The pelvises of the nodes that have feet, whose jobs read every collider as booms do.
        pub(crate) pelvises: Table<()>,
    }
}

impl Shared {
    pub(crate) fn copy(&mut self, from: &Self, copying: &mut Copying<'_>) {
        copying.rows(&mut self.velocities, &from.velocities, Velocity::copy);
        copying.rows(&mut self.recorders, &from.recorders, Recorder::copy);
        copying.plain_rows(&mut self.surfaces, &from.surfaces);
        copying.plain_rows(&mut self.taken, &from.taken);
        copying.plain_rows(&mut self.models, &from.models);
        copying.plain_rows(&mut self.colliders, &from.colliders);
    }

    /// See `Driver::bytes_beside_tables`.
    pub(crate) fn bytes_beside_tables(&self) -> usize {
        let recorders = self.recorders.iter();
        recorders
            .map(|(_, recorder)| recorder.size_in_bytes())
            .sum()
    }
}

stored! {
    struct StoredShared for Shared {
        "velocities" => velocities: Rows<v1::Velocity>,
        "surfaces" => surfaces: Rows<v1::Surface>,
        "recorders" => recorders: Rows<crate::runner::StoredRecorder>,
        .. taken, models, colliders, collider_tree, pelvises
    }
}
