use crate::History;
use crate::error::{Result, positive, require};
use crate::solve::Measure;

/// How a leader spaces its cars along its track. The default is 0.7 seconds apart.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Trail {
    pub(crate) measure: Measure,
    /// The seconds or the distance between cars.
    pub spacing: f64,
    /// The fixed number of samples that it keeps, if it does not size itself.
    pub capacity: Option<usize>,
    /// The number of cars for which it keeps history, whether they are there or not.
    pub reserved_cars: u32,
}

impl Default for Trail {
    fn default() -> Self {
        Self::by_time(0.7)
    }
}

impl Trail {
    /// Car `i` is where the leader was `(i + 1) × seconds` ago.
    pub fn by_time(seconds: f64) -> Self {
        Self {
            measure: Measure::Time,
            spacing: seconds,
            capacity: None,
            reserved_cars: 0,
        }
    }

    /// Car `i` is `(i + 1) × distance` back along the track, so cars stop when the leader does.
    pub fn by_distance(distance: f64) -> Self {
        Self {
            measure: Measure::Distance,
            ..Self::by_time(distance)
        }
    }

    /// Keeps a fixed ring of this many samples, instead of as many as the last car needs. Cars beyond it wait at its oldest sample.
    #[must_use]
    pub fn capacity(self, samples: usize) -> Self {
        Self {
            capacity: Some(samples),
            ..self
        }
    }

    /// Keeps enough history for this many cars, so that those that join later are in place at once.
    #[must_use]
    pub fn reserve_cars(self, reserved_cars: u32) -> Self {
        Self {
            reserved_cars,
            ..self
        }
    }

    /// Whether the spacing is a distance, and not a time.
    pub fn is_by_distance(&self) -> bool {
        self.measure == Measure::Distance
    }

    pub(crate) fn validate(&self) -> Result {
        positive("spacing", self.spacing)?;
        let samples = self.capacity.unwrap_or(2);
        let fits = (2..=History::MAX_SAMPLES).contains(&samples);
        require(fits, "capacity", "from 2 to 1048576", samples as f64)
    }
}

crate::saved::stored_as!(pub v1::Trail for Trail { measure, spacing, capacity, reserved_cars });
