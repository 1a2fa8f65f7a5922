//! The stored forms of the types of `math`, `solve` and `model`, which know nothing of saving.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Form, stored_as, v1};
use crate::Play;
use crate::fields::stored_as_map;
use crate::math::Matrix;
use crate::open_serde::open_serde;
use crate::solve::rail::Plan;
use crate::solve::{Jump, Measure, Sample};
use crate::{Axes, ClipSample, History, Rail, Surface};

stored_as!(v1::Matrix for Matrix { 0 });
stored_as!(pub v1::Axes for Axes { forward, up });
stored_as!(pub v1::Surface for Surface { shape });
stored_as!(pub v1::History for History { samples, dropped, last_landing });
stored_as!(v1::Sample for Sample { time, distance, pose });
stored_as!(v1::Measure for enum Measure { Time, Distance });

crate::play_fields!(stored_as_map! { Play });

open_serde! {
    ClipSample from ClipSample::new(0, 0.0);
    "clip" => clip,
    "time" => time,
    "weight" => weight,
    "mask" => mask,
    "mode" => mode,
    "blending" => blending,
    "layer" => layer,
    ; pace
}

open_serde! {
    Plan from Plan::default();
    "points" => points,
    "curve" => curve,
    "closed" => closed,
}

impl Serialize for Rail {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.plan().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Rail {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::build(Plan::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}

/// A matrix from a file that is not finite counts as no jump. One that is nearly flat may be the
/// inverse of a jump, and stays.
impl Form<Jump> for v1::Matrix {
    fn of(live: &Jump) -> Self {
        Self(live.0.0)
    }

    fn live(self) -> Jump {
        let matrix = Matrix(self.0);
        matrix.not_finite().map_or(Jump(matrix), |_| Jump::NONE)
    }
}

#[cfg(test)]
mod tests {
    use glam::{DMat3, DVec3};

    use super::*;

    #[test]
    fn a_jump_that_is_too_flat_to_invert_is_loaded_as_it_was_saved() {
        let linear = DMat3::from_cols(DVec3::X, DVec3::Y, DVec3::new(1.0, 1.0, 1e-15));
        let jump = Jump(Matrix::from_parts(&linear, DVec3::ONE));
        assert!(jump.0.inverse().is_none());
        let stored = <v1::Matrix as Form<Jump>>::of(&jump);
        assert_eq!(Form::<Jump>::live(stored), jump);
    }
}
