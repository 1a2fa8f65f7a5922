//! Timing, options and output shared by the benchmark suites.
//!
//! ```
//! use bench_harness::{Options, Report, Target, in_turns, time};
//! # fn ours() {}
//! # fn theirs() {}
//!
//! let options = Options::default(); // `Options::from_env()` in a suite
//! let mut report = Report::new(&options);
//! let [ours, theirs] = in_turns(
//!     options.rounds_or(15),
//!     [&mut || time(ours), &mut || time(theirs)],
//! );
//! report.cell("crowd", "step", "towline", ours);
//! report.cell("crowd", "step", "flat-loop", theirs);
//! report.target("crowd against the flat loop", ours / theirs, "x", Target::AtMost(2.0));
//! report.finish();
//! ```

mod heap;
mod options;
mod report;
mod table;
mod timing;

pub use heap::{ALLOCATOR, Allocator, allocations_in, heap_bytes};
pub use options::Options;
pub use report::{Report, Target};
pub use table::{Table, figure};
pub use timing::{geometric_mean, in_turns, median, time};

/// What a suite's `main` returns. An error, such as results that disagree, fails the run.
pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;
