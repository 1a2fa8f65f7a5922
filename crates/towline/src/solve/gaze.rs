use glam::{DMat3, DVec2, DVec3};

use crate::math::{atan2, sin_cos};

/// A direction as a yaw and a pitch, each a cosine and a sine. Easing these two, and not a whole
/// rotation, is what keeps a horizon level on the way.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Gaze {
    yaw: DVec2,
    pitch: DVec2,
}

impl Gaze {
    /// `world` has the world's side, up and forward as columns. Straight up or down, the yaw is
    /// that of `level`, any direction that is not.
    #[inline]
    pub(crate) fn new(direction: DVec3, world: &DMat3, level: impl FnOnce() -> DVec3) -> Self {
        let flat =
            |direction: DVec3| DVec2::new(direction.dot(world.z_axis), direction.dot(world.x_axis));
        let direction = direction.normalize_or(world.z_axis);
        let (across, rise) = (flat(direction), direction.dot(world.y_axis));
        let run = across.length();
        Self {
            yaw: match run > 1e-6 {
                true => across / run,
                false => flat(level()).normalize_or(DVec2::X),
            },
            pitch: DVec2::new(run, rise),
        }
    }

    /// The yaw and the pitch from `other` to this one, the short way, as x and y.
    #[inline]
    pub(crate) fn from(self, other: Self) -> DVec3 {
        let angle = |from: DVec2, to: DVec2| atan2(from.perp_dot(to), from.dot(to));
        DVec3::new(
            angle(other.yaw, self.yaw),
            angle(other.pitch, self.pitch),
            0.0,
        )
    }

    /// Turned by a yaw and a pitch, but not over the top.
    #[inline]
    pub(crate) fn turned(self, by: DVec3) -> Self {
        let turn = |from: DVec2, angle: f64| {
            let (sin, cos) = sin_cos(angle);
            from.rotate(DVec2::new(cos, sin))
        };
        let pitch = turn(self.pitch, by.y);
        Self {
            yaw: turn(self.yaw, by.x),
            pitch: if pitch.x < 0.0 {
                DVec2::new(0.0, by.y.signum())
            } else {
                pitch
            },
        }
    }

    #[inline]
    pub(crate) fn direction(self, world: &DMat3) -> DVec3 {
        self.level(world) * self.pitch.x + world.y_axis * self.pitch.y
    }

    /// The direction of the yaw alone.
    #[inline]
    pub(crate) fn level(self, world: &DMat3) -> DVec3 {
        world.z_axis * self.yaw.x + world.x_axis * self.yaw.y
    }
}
