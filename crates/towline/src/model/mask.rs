use std::sync::Arc;

/// The bones of one model that a clip may move. Clones share the data.
///
/// [`Model::mask_from`](super::Model::mask_from) and [`Model::mask`](super::Model::mask) make one.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct BoneMask(Arc<[bool]>);

impl BoneMask {
    pub(super) fn new(kept: Arc<[bool]>) -> Self {
        Self(kept)
    }

    /// Whether the bone with this index is selected.
    pub fn contains(&self, bone: usize) -> bool {
        self.0.get(bone) == Some(&true)
    }

    /// All the other bones: the legs, from a mask of the upper body.
    #[must_use]
    pub fn inverted(&self) -> Self {
        Self(self.0.iter().map(|kept| !kept).collect())
    }

    /// One bit for each selected bone of 32, from `first` on.
    pub(super) fn bits(&self, first: usize) -> u32 {
        let kept = self.0.iter().skip(first).take(32).rev();
        kept.fold(0, |bits, &kept| bits << 1 | u32::from(kept))
    }

    pub(super) fn bone_count(&self) -> usize {
        self.0.len()
    }
}
