use std::borrow::Cow;

use super::{Model, ModelError};

/// A bone, by its name or by its index in the model. A `&str`, a `String` and a `usize` convert.
///
/// An index needs no search, and reaches bones with no name or a repeated one.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum BoneKey<'a> {
    /// As in [`Model::bone_index`].
    Name(Cow<'a, str>),
    /// A place in [`Model::bones`].
    Index(usize),
}

impl<'a> From<&'a str> for BoneKey<'a> {
    fn from(name: &'a str) -> Self {
        Self::Name(name.into())
    }
}

impl<'a> From<&'a String> for BoneKey<'a> {
    fn from(name: &'a String) -> Self {
        Self::Name(name.into())
    }
}

impl From<String> for BoneKey<'_> {
    fn from(name: String) -> Self {
        Self::Name(name.into())
    }
}

impl From<usize> for BoneKey<'_> {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

impl BoneKey<'_> {
    pub(crate) fn into_owned(self) -> BoneKey<'static> {
        match self {
            Self::Name(name) => name.into_owned().into(),
            Self::Index(index) => index.into(),
        }
    }
}

impl Model {
    /// The index of a bone that exists.
    ///
    /// # Errors
    ///
    /// [`ModelError::UnknownBone`].
    pub fn find_bone<'a>(&self, bone: impl Into<BoneKey<'a>>) -> Result<usize, ModelError> {
        match bone.into() {
            BoneKey::Name(name) => self
                .bone_index(&name)
                .ok_or_else(|| ModelError::UnknownBone(name.into_owned())),
            BoneKey::Index(index) if index < self.bones().len() => Ok(index),
            BoneKey::Index(index) => Err(ModelError::UnknownBone(index.to_string())),
        }
    }
}
