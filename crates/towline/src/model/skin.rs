//! Which bones a mesh is bound to, and where they were then.

use std::sync::Arc;

use glam::DAffine3;

use super::{Model, ModelError};

/// The joints of a skinned mesh. A joint's *skinning matrix* is its world matrix times its inverse bind matrix.
#[derive(Debug, Clone, PartialEq)]
pub struct Skin {
    pub(super) joints: Vec<(usize, DAffine3)>,
}

impl Skin {
    /// From each joint's bone and inverse bind matrix, in the order by which the vertices name them.
    pub fn new(joints: impl IntoIterator<Item = (usize, DAffine3)>) -> Self {
        let joints = joints.into_iter().collect();
        Self { joints }
    }

    /// Each joint's bone and inverse bind matrix.
    pub fn joints(&self) -> &[(usize, DAffine3)] {
        &self.joints
    }
}

#[derive(Clone, Default, PartialEq)]
pub(super) struct Skins {
    list: Arc<[Skin]>,
    joints: usize,
    refusal: Option<Arc<str>>,
}

/// # Skins
impl Model {
    /// Gives the model its skins, for [`Scene::export_skins`](crate::Scene::export_skins).
    ///
    /// # Errors
    ///
    /// [`ModelError::BadSkin`] for a joint that is no bone, or a matrix that is not finite.
    pub fn with_skins(mut self, skins: Vec<Skin>) -> Result<Self, ModelError> {
        let count = self.bones().len();
        for (index, skin) in skins.iter().enumerate() {
            for (joint, (bone, matrix)) in skin.joints.iter().enumerate() {
                let cause = match *bone < count {
                    true if matrix.is_finite() => continue,
                    true => "its inverse bind matrix is not finite".to_owned(),
                    false => format!("it is node {bone}, but there are {count} nodes"),
                };
                return Err(ModelError::BadSkin(format!(
                    "skin {index}: joint {joint}: {cause}"
                )));
            }
        }
        let joints = skins.iter().map(|skin| skin.joints.len()).sum();
        let (list, refusal) = (skins.into(), None);
        Arc::make_mut(&mut self.extras).skins = Skins {
            list,
            joints,
            refusal,
        };
        Ok(self)
    }

    /// For a file whose skins could not be read. All else works, and asking for them is an error that gives `reason`.
    #[must_use]
    pub fn with_refused_skins(mut self, reason: &str) -> Self {
        let refusal = Some(reason.into());
        Arc::make_mut(&mut self.extras).skins = Skins {
            refusal,
            ..Skins::default()
        };
        self
    }

    /// The joints of all its skins together, which is how many skinning matrices an instance has.
    #[inline]
    pub fn joint_count(&self) -> usize {
        self.extras.skins.joints
    }

    /// The skins, in the asset's order.
    ///
    /// # Errors
    ///
    /// [`ModelError::BadSkin`] if they could not be read.
    #[inline]
    pub fn skins(&self) -> Result<&[Skin], ModelError> {
        match &self.extras.skins.refusal {
            None => Ok(&self.extras.skins.list),
            Some(reason) => Err(ModelError::BadSkin(reason.to_string())),
        }
    }
}
