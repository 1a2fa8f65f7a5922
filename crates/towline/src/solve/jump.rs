use glam::{DMat3, DQuat, DVec3};

use crate::math::{Matrix, Mirror, fit};

/// What a jump did to a node: the map from where its points would be without it to where they are.
/// It is always finite.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Jump(pub(crate) Matrix);

/// What is left of two jumps that cancel, relative to their size.
const ROUNDING: f64 = 1e-12;

impl Default for Jump {
    fn default() -> Self {
        Self::NONE
    }
}

impl Jump {
    pub(crate) const NONE: Self = Self(Matrix::IDENTITY);

    /// The jump by `linear` about `from`, and then to `to`.
    fn new(linear: DMat3, from: DVec3, to: DVec3, least: f64) -> Self {
        let turns = !linear.abs_diff_eq(DMat3::IDENTITY, ROUNDING);
        let turned = Matrix::from_parts(&linear, to - linear * from);
        if turns && turned.inverse().is_some() {
            return Self(turned);
        }
        let shift = to - from;
        match shift.is_finite() && shift.abs().max_element() > least {
            true => Self(Matrix::from_parts(&DMat3::IDENTITY, shift)),
            false => Self::NONE,
        }
    }

    /// A teleport, however short.
    pub(crate) fn exact(from: DVec3, to: DVec3, turn: DQuat) -> Self {
        Self::new(DMat3::from_quat(turn), from, to, 0.0)
    }

    /// A jump that was worked out from others, so that the last digits are noise.
    pub(crate) fn derived(from: DVec3, to: DVec3, turn: DQuat) -> Self {
        Self::new(DMat3::from_quat(turn), from, to, noise(from, to))
    }

    /// The jump from one world matrix to another.
    pub(crate) fn between(from: &Matrix, to: &Matrix) -> Self {
        let undo = from
            .inverse()
            .map(|inverse| inverse.matrix(&Matrix::IDENTITY));
        let linear = undo.map_or(DMat3::IDENTITY, |undo| to.linear() * undo.linear());
        let (from, to) = (from.position(), to.position());
        Self::new(linear, from, to, noise(from, to))
    }

    pub(crate) fn if_any(self) -> Option<Self> {
        (self != Self::NONE).then_some(self)
    }

    pub(crate) fn only_shifts(&self) -> bool {
        self.0.linear() == DMat3::IDENTITY
    }

    /// This jump after an `earlier` one.
    pub(crate) fn after(&self, earlier: &Self) -> Self {
        if *self == Self::NONE || *earlier == Self::NONE {
            return if *self == Self::NONE { *earlier } else { *self };
        }
        let both = self.0.then(&earlier.0);
        let size = self.0.position().abs().max(earlier.0.position().abs());
        Self::new(
            both.linear(),
            DVec3::ZERO,
            both.position(),
            ROUNDING * size.max_element(),
        )
    }

    pub(crate) fn inverse(&self) -> Self {
        let undo = self
            .0
            .inverse()
            .map(|inverse| inverse.matrix(&Matrix::IDENTITY));
        undo.filter(|undo| undo.not_finite().is_none())
            .map_or(Self::NONE, Self)
    }

    /// The same turn about a pivot that has moved by `drift` since, which is no part of the jump.
    pub(crate) fn riding(&self, drift: DVec3) -> Self {
        Self::new(self.0.linear(), drift, self.0.position() + drift, 0.0)
    }

    pub(crate) fn point(&self, point: DVec3) -> DVec3 {
        self.0.point(point)
    }

    pub(crate) fn direction(&self, direction: DVec3) -> DVec3 {
        self.0.direction(direction)
    }

    pub(crate) fn matrix(&self, matrix: &Matrix) -> Matrix {
        self.0.then(matrix)
    }

    pub(crate) fn turn(&self) -> DQuat {
        fit(&self.0, Mirror::NONE).pose.rotation
    }
}

fn noise(from: DVec3, to: DVec3) -> f64 {
    1e-10 + ROUNDING * from.abs().max(to.abs()).max_element()
}
