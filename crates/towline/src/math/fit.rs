use std::ops::BitXor;

use glam::{DMat3, DQuat, DVec3};

use super::{Matrix, determinant, unit_or};
use crate::Pose;

/// The position, rotation and scale nearest to a matrix.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Fit {
    pub(crate) pose: Pose,
    pub(crate) exact: bool,
}

impl Fit {
    /// The nearest pose: the rotation of the polar decomposition, and the scale along its axes.
    pub fn pose(&self) -> Pose {
        self.pose
    }

    /// Whether the pose gives the matrix back, to rounding. It does not if the matrix has shear or has overflowed.
    pub fn is_exact(&self) -> bool {
        self.exact
    }
}

/// The axes with a negative scale, one bit each. A matrix cannot tell which they are.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Mirror(pub(crate) u8);

impl Mirror {
    pub(crate) const NONE: Self = Self(0);

    #[inline]
    pub(crate) fn of(scale: DVec3) -> Self {
        Self(scale.cmplt(DVec3::ZERO).bitmask() as u8)
    }

    #[inline]
    pub(crate) fn signs(self) -> DVec3 {
        let sign = |bit: u8| if self.0 & bit == 0 { 1.0 } else { -1.0 };
        DVec3::new(sign(1), sign(2), sign(4))
    }

    /// A rotation vector as seen in the mirror.
    pub(crate) fn reflect_axis(self, axis: DVec3) -> DVec3 {
        axis * self.signs() * self.signs().element_product()
    }

    /// A rotation as seen in the mirror.
    #[inline]
    pub(crate) fn reflect(self, rotation: DQuat) -> DQuat {
        if self == Self::NONE {
            return rotation;
        }
        DQuat::from_vec4(self.reflect_axis(rotation.xyz()).extend(rotation.w))
    }
}

impl BitXor for Mirror {
    type Output = Self;

    fn bitxor(self, other: Self) -> Self {
        Self(self.0 ^ other.0)
    }
}

/// Shear below this, relative to the scale, is rounding.
const SQUARE: f64 = 1e-12;

/// Fits `matrix`, with the negative scales on the axes of `mirror` if its handedness allows.
#[inline]
pub(crate) fn fit(matrix: &Matrix, mirror: Mirror) -> Fit {
    let position = matrix.position();
    let (x, y, z) = (matrix.column(0), matrix.column(1), matrix.column(2));
    let scale = DVec3::new(x.length(), y.length(), z.length()) * mirror.signs();
    let (x, y, z) = (x / scale.x, y / scale.y, z / scale.z);
    let shear = x.dot(y).abs() + y.dot(z).abs() + z.dot(x).abs();
    let volume = x.dot(y.cross(z));
    if shear <= SQUARE && (volume - 1.0).abs() <= SQUARE && position.is_finite() {
        let rotation = DQuat::from_mat3(&DMat3::from_cols(x, y, z));
        let rotation = unit_or(rotation, DQuat::IDENTITY);
        return Fit {
            pose: Pose {
                position,
                rotation,
                scale,
            },
            exact: true,
        };
    }
    fit_any(matrix, mirror)
}

/// The slow way, for shear, zero scale, an unexpected mirror or overflow.
#[cold]
fn fit_any(matrix: &Matrix, mirror: Mirror) -> Fit {
    let tame = |entry: f64| {
        if entry.is_nan() {
            0.0
        } else {
            entry.clamp(f64::MIN, f64::MAX)
        }
    };
    let tamed = Matrix(matrix.0.map(|row| row.map(tame)));
    let entries = tamed.linear().to_cols_array();
    let size = entries
        .iter()
        .fold(f64::MIN_POSITIVE, |most, entry| most.max(entry.abs()));
    let linear = DMat3::from_cols_array(&entries.map(|entry| entry / size));

    let mut upright = linear * DMat3::from_diagonal(mirror.signs());
    if determinant(&upright) < 0.0 {
        let lean = |axis: &usize| upright.col(*axis).normalize_or_zero()[*axis];
        let axis = (0..3)
            .min_by(|a, b| lean(a).total_cmp(&lean(b)))
            .unwrap_or(0);
        *upright.col_mut(axis) *= -1.0;
    }
    let rotation = nearest_rotation(&upright);
    let stretch = DMat3::from_quat(rotation).transpose() * linear;
    let scale = DVec3::new(stretch.x_axis.x, stretch.y_axis.y, stretch.z_axis.z);
    let exact =
        stretch.abs_diff_eq(DMat3::from_diagonal(scale), SQUARE) && matrix.not_finite().is_none();
    Fit {
        pose: Pose {
            position: tamed.position(),
            rotation,
            scale: (scale * size).map(tame),
        },
        exact,
    }
}

/// The rotation `R` with the largest trace of `RᵀM`. As a quaternion it is the leading eigenvector
/// of a symmetric matrix, which Jacobi's method finds whatever the rank of `M`.
fn nearest_rotation(m: &DMat3) -> DQuat {
    let (x, y, z) = (m.x_axis, m.y_axis, m.z_axis);
    let mut a = [
        [x.x + y.y + z.z, y.z - z.y, z.x - x.z, x.y - y.x],
        [y.z - z.y, x.x - y.y - z.z, x.y + y.x, z.x + x.z],
        [z.x - x.z, x.y + y.x, y.y - x.x - z.z, y.z + z.y],
        [x.y - y.x, z.x + x.z, y.z + z.y, z.z - x.x - y.y],
    ];
    let mut vectors = glam::DMat4::IDENTITY.to_cols_array_2d();
    for _sweep in 0..10 {
        for (p, q) in [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)] {
            if a[p][q].abs() < 1e-18 {
                continue;
            }
            let theta = (a[q][q] - a[p][p]) / (2.0 * a[p][q]);
            let tan = theta.signum() / (theta.abs() + (theta * theta + 1.0).sqrt());
            let cos = 1.0 / (tan * tan + 1.0).sqrt();
            let turn = |u: f64, v: f64| (cos * (u - tan * v), cos * (tan * u + v));
            for row in a.iter_mut().chain(&mut vectors) {
                (row[p], row[q]) = turn(row[p], row[q]);
            }
            let (row_p, row_q) = (a[p], a[q]);
            for (k, (u, v)) in row_p.into_iter().zip(row_q).enumerate() {
                (a[p][k], a[q][k]) = turn(u, v);
            }
        }
    }
    let best = (1..4).fold(0, |best, k| if a[k][k] > a[best][best] { k } else { best });
    let [w, x, y, z] = vectors.map(|row| row[best]);
    let rotation = DQuat::from_xyzw(x, y, z, w);
    unit_or(if w < 0.0 { -rotation } else { rotation }, DQuat::IDENTITY)
}
