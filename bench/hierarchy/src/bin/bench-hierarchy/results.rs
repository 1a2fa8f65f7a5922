//! What a run measured, in milliseconds.

use bench_hierarchy::process::is_peer;

/// One workload on one shape.
pub(crate) struct Cell {
    pub(crate) shape: &'static str,
    pub(crate) workload: &'static str,
    pub(crate) times: Vec<(&'static str, f64)>,
}

impl Cell {
    /// towline's time with its default threads, or on one if only that ran.
    pub(crate) fn ours(&self) -> Option<f64> {
        let (library, ms) = *self.times.first()?;
        (!is_peer(library)).then_some(ms)
    }

    pub(crate) fn fastest_peer(&self) -> Option<(&'static str, f64)> {
        let peers = self.times.iter().filter(|(library, _)| is_peer(library));
        peers.min_by(|a, b| a.1.total_cmp(&b.1)).copied()
    }

    /// How many times as fast as the fastest peer towline is.
    pub(crate) fn ratio(&self) -> Option<f64> {
        Some(self.fastest_peer()?.1 / self.ours()?)
    }
}

/// Frames of steady churn, and an `all` frame of the same scene.
pub(crate) struct Hitch {
    pub(crate) all: f64,
    pub(crate) median: f64,
    pub(crate) worst: f64,
}

/// `all` frames of 250,000 and of 2.5 million nodes, and a still frame of the latter.
pub(crate) struct Scaling {
    pub(crate) small: f64,
    pub(crate) large: f64,
    pub(crate) large_still: f64,
}

#[derive(Default)]
pub(crate) struct Results {
    pub(crate) cells: Vec<Cell>,
    /// Shape, library and bytes a node.
    pub(crate) heap: Vec<(&'static str, &'static str, f64)>,
    /// Shape, the floor, and towline's `all` frame in turns with it.
    pub(crate) floors: Vec<(&'static str, f64, f64)>,
    pub(crate) hitch: Option<Hitch>,
    pub(crate) scaling: Option<Scaling>,
}

impl Results {
    pub(crate) fn cell(&self, shape: &str, workload: &str) -> Option<&Cell> {
        let mut cells = self.cells.iter();
        cells.find(|cell| cell.shape == shape && cell.workload == workload)
    }
}
