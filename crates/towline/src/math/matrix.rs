use std::ops::{Add, Mul, Sub};

use glam::{DAffine3, DMat3, DVec3};

use crate::Pose;

/// An affine matrix as three rows, so that a row fills one vector register.
///
/// `from_pose` and `then` define the bits of every world pose. The vector kernel does the same
/// operations in the same order.
#[derive(Debug, Clone, Copy, PartialEq)]
#[repr(transparent)]
pub(crate) struct Matrix(pub(crate) [[f64; 4]; 3]);

/// Below this volume, relative to its edges, a frame is flat but for rounding.
const FLAT: f64 = 1e-13;

impl Matrix {
    pub(crate) const IDENTITY: Self = Self([
        [1.0, 0.0, 0.0, 0.0],
        [0.0, 1.0, 0.0, 0.0],
        [0.0, 0.0, 1.0, 0.0],
    ]);

    #[inline(always)]
    pub(crate) fn from_pose(pose: &Pose) -> Self {
        Self(rows_of_pose(pose.numbers(), 1.0))
    }

    /// `self × local`.
    #[inline(always)]
    pub(crate) fn then(&self, local: &Self) -> Self {
        let [a, b, c] = &local.0;
        let row = |p: &[f64; 4]| {
            let entry = |j: usize| p[0] * a[j] + p[1] * b[j] + p[2] * c[j];
            [entry(0), entry(1), entry(2), entry(3) + p[3]]
        };
        Self([row(&self.0[0]), row(&self.0[1]), row(&self.0[2])])
    }

    #[inline]
    pub(crate) fn from_parts(linear: &DMat3, position: DVec3) -> Self {
        let (x, y, z) = (linear.x_axis, linear.y_axis, linear.z_axis);
        Self([
            [x.x, y.x, z.x, position.x],
            [x.y, y.y, z.y, position.y],
            [x.z, y.z, z.z, position.z],
        ])
    }

    #[inline]
    pub(crate) fn from_affine(affine: &DAffine3) -> Self {
        Self::from_parts(&affine.matrix3, affine.translation)
    }

    #[inline(always)]
    pub(crate) fn to_affine(self) -> DAffine3 {
        DAffine3 {
            matrix3: self.linear(),
            translation: self.position(),
        }
    }

    #[inline(always)]
    pub(crate) fn column(&self, index: usize) -> DVec3 {
        DVec3::new(self.0[0][index], self.0[1][index], self.0[2][index])
    }

    #[inline(always)]
    pub(crate) fn position(&self) -> DVec3 {
        self.column(3)
    }

    #[inline(always)]
    pub(crate) fn linear(&self) -> DMat3 {
        DMat3::from_cols(self.column(0), self.column(1), self.column(2))
    }

    #[inline(always)]
    pub(crate) fn direction(&self, direction: DVec3) -> DVec3 {
        self.column(0) * direction.x + self.column(1) * direction.y + self.column(2) * direction.z
    }

    #[inline(always)]
    pub(crate) fn point(&self, point: DVec3) -> DVec3 {
        self.direction(point) + self.position()
    }

    /// The first entry that is infinite or NaN.
    pub(crate) fn not_finite(&self) -> Option<f64> {
        self.0
            .as_flattened()
            .iter()
            .copied()
            .find(|entry| !entry.is_finite())
    }

    /// Whether the matrix keeps angles: it is a rotation and one scale for all axes.
    pub(crate) fn is_uniform(&self) -> bool {
        let (x, y, z) = (self.column(0), self.column(1), self.column(2));
        let size = x.length_squared();
        let errors = [
            y.length_squared() - size,
            z.length_squared() - size,
            x.dot(y),
            y.dot(z),
            z.dot(x),
        ];
        errors.iter().all(|error| error.abs() <= 1e-10 * size)
    }

    /// The way from the world into this frame, or `None` if it is flat or has overflowed.
    #[inline]
    pub(crate) fn inverse(&self) -> Option<Inverse> {
        let (x, y, z) = (self.column(0), self.column(1), self.column(2));
        let volume = x.dot(y.cross(z));
        let edges = x.abs().max_element() * y.abs().max_element() * z.abs().max_element();
        let solid =
            volume.abs() > FLAT * edges && volume.is_normal() && self.position().is_finite();
        solid.then(|| Inverse {
            linear: DMat3::from_cols(
                y.cross(z) / volume,
                z.cross(x) / volume,
                x.cross(y) / volume,
            )
            .transpose(),
            origin: self.position(),
        })
    }

    /// The frame in which a driver works, and its inverse. One that is pressed into a plane, as by a
    /// 2D game's `scale.z = 0`, gets a depth. A line or a point gives `None`.
    #[inline(always)]
    pub(crate) fn solid(&self) -> Option<(Self, Inverse)> {
        match self.inverse() {
            Some(inverse) => Some((*self, inverse)),
            None => self.with_depth(),
        }
    }

    /// Puts the axis that a flat frame has lost back, at right angles to its plane.
    #[cold]
    fn with_depth(&self) -> Option<(Self, Inverse)> {
        let (x, y, z) = (self.column(0), self.column(1), self.column(2));
        // The cofactors of a flat matrix take the lost axis to the normal, and the plane to zero.
        let normal = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
        let squares = [0, 1, 2].map(|axis| normal.col(axis).length_squared());
        let area = (squares[0] + squares[1] + squares[2]).sqrt();
        let solid = Self::from_parts(&(self.linear() + normal / area.sqrt()), self.position());
        Some((solid, solid.inverse()?))
    }
}

/// The matrix of a pose's ten numbers, each of which is an f64 or four of them.
#[inline(always)]
pub(super) fn rows_of_pose<T>([tx, ty, tz, x, y, z, w, sx, sy, sz]: [T; 10], one: T) -> [[T; 4]; 3]
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<Output = T>,
{
    let (x2, y2, z2) = (x + x, y + y, z + z);
    let (xx, yy, zz) = (x * x2, y * y2, z * z2);
    let (xy, yz, zx) = (x * y2, y * z2, z * x2);
    let (wx, wy, wz) = (w * x2, w * y2, w * z2);
    [
        [(one - (yy + zz)) * sx, (xy - wz) * sy, (zx + wy) * sz, tx],
        [(xy + wz) * sx, (one - (zz + xx)) * sy, (yz - wx) * sz, ty],
        [(zx - wy) * sx, (yz + wx) * sy, (one - (xx + yy)) * sz, tz],
    ]
}

/// The determinant. glam has changed the order of the operations in its own, and so its last bits.
#[inline]
pub(crate) fn determinant(matrix: &DMat3) -> f64 {
    matrix.x_axis.dot(matrix.y_axis.cross(matrix.z_axis))
}

/// The inverse, which is not finite for a flat matrix. Its last bits differ from those of
/// `Matrix::inverse`, which divides by the determinant where this multiplies by its reciprocal.
#[inline]
pub(crate) fn inverted(matrix: &DMat3) -> DMat3 {
    let (x, y, z) = (matrix.x_axis, matrix.y_axis, matrix.z_axis);
    let scale = 1.0 / determinant(matrix);
    DMat3::from_cols(y.cross(z) * scale, z.cross(x) * scale, x.cross(y) * scale).transpose()
}

/// The inverse of a frame. It subtracts the origin first, which keeps small offsets exact far from the world's.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Inverse {
    linear: DMat3,
    origin: DVec3,
}

impl Inverse {
    #[inline(always)]
    pub(crate) fn direction(&self, direction: DVec3) -> DVec3 {
        self.linear * direction
    }

    #[inline(always)]
    pub(crate) fn point(&self, point: DVec3) -> DVec3 {
        self.linear * (point - self.origin)
    }

    pub(crate) fn matrix(&self, world: &Matrix) -> Matrix {
        Matrix::from_parts(
            &(self.linear * world.linear()),
            self.point(world.position()),
        )
    }
}
