use glam::{DMat3, DQuat, DVec3};

use crate::error::{Error, Result};

/// One direction of one coordinate axis.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Axis {
    /// +X.
    PosX,
    /// −X.
    NegX,
    /// +Y.
    PosY,
    /// −Y.
    NegY,
    /// +Z.
    PosZ,
    /// −Z.
    NegZ,
}

impl Axis {
    pub(crate) const fn vector(self) -> DVec3 {
        match self {
            Self::PosX => DVec3::X,
            Self::NegX => DVec3::NEG_X,
            Self::PosY => DVec3::Y,
            Self::NegY => DVec3::NEG_Y,
            Self::PosZ => DVec3::Z,
            Self::NegZ => DVec3::NEG_Z,
        }
    }
}

/// `Axes::basis` for each forward and up axis, which drivers ask for several times a job.
static BASES: [[DMat3; 6]; 6] = {
    use Axis::*;
    let (axes, mut bases) = ([PosX, NegX, PosY, NegY, PosZ, NegZ], [[DMat3::ZERO; 6]; 6]);
    let mut index = 0;
    while index < 36 {
        let (nose, top) = (axes[index / 6].vector(), axes[index % 6].vector());
        let side = DVec3::new(
            top.y * nose.z - nose.y * top.z,
            top.z * nose.x - nose.z * top.x,
            top.x * nose.y - nose.x * top.y,
        );
        bases[index / 6][index % 6] = DMat3::from_cols(side, top, nose);
        index += 1;
    }
    bases
};

/// Which way a body's nose and top point in its own frame. The default is glTF's: +Z forward, +Y up.
///
/// A top-down 2D game wants +X or +Y forward and +Z up; a Bevy camera −Z forward and +Y up.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Axes {
    pub(crate) forward: Axis,
    pub(crate) up: Axis,
}

impl Default for Axes {
    fn default() -> Self {
        Self {
            forward: Axis::PosZ,
            up: Axis::PosY,
        }
    }
}

impl Axes {
    /// Chooses the axes.
    ///
    /// # Errors
    ///
    /// [`Error::ParallelAxes`] if they lie on one line.
    pub fn new(forward: Axis, up: Axis) -> std::result::Result<Self, Error> {
        let axes = Self { forward, up };
        axes.validate().map(|()| axes)
    }

    pub(crate) fn validate(&self) -> Result {
        if self.forward().dot(self.up()) == 0.0 {
            Ok(())
        } else {
            Err(Error::ParallelAxes)
        }
    }

    /// The forward and the up axis, as [`new`](Self::new) takes them.
    pub const fn names(&self) -> (Axis, Axis) {
        (self.forward, self.up)
    }

    /// The direction of the nose.
    pub const fn forward(&self) -> DVec3 {
        self.forward.vector()
    }

    /// The direction of the top.
    pub const fn up(&self) -> DVec3 {
        BASES[0][self.up as usize].y_axis
    }

    /// The body's side, top and nose as columns.
    #[inline]
    pub(crate) fn basis(&self) -> DMat3 {
        BASES[self.forward as usize][self.up as usize]
    }

    /// `basis` for a body with any scale or shear. It is still a rotation.
    #[cold]
    pub(crate) fn stretched_basis(&self, stretch: &DMat3) -> DMat3 {
        let nose = (*stretch * self.forward()).normalize_or(self.forward());
        let across = |top: DVec3| top.reject_from_normalized(nose).try_normalize();
        let top = across(*stretch * self.up()).or_else(|| across(self.up()));
        let top = top.unwrap_or_else(|| nose.any_orthonormal_vector());
        DMat3::from_cols(top.cross(nose), top, nose)
    }
}

/// The rotation that points `body`'s nose, its last column, along `direction`, with the top toward `up`. Where that
/// leaves a choice it stays as near to `current` as it can, so that it is steady.
#[inline]
pub(crate) fn look(body: &DMat3, direction: DVec3, up: DVec3, current: DQuat) -> DQuat {
    let Some(nose) = direction.try_normalize() else {
        return current;
    };

    let across = |side: DVec3| (side.length_squared() > 1e-12).then(|| side.normalize());
    let side = across(up.cross(nose))
        .or_else(|| across((current * body.x_axis).reject_from_normalized(nose)))
        .unwrap_or_else(|| nose.any_orthonormal_vector());
    DQuat::from_mat3(&(DMat3::from_cols(side, nose.cross(side), nose) * body.transpose()))
}
