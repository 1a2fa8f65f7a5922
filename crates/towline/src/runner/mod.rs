//! The housekeeping of all drivers, which then have only to solve.
//!
//! | Module | Does |
//! |---|---|
//! | `targets` | Binds the bones and sockets that drivers name, waits for them, and warns |
//! | `order` | Puts each job after those that move what it reads |
//! | `run`, `solver` | Gathers a job's inputs, has it solved, and commits the result |
//! | `journal`, `rerun` | Keeps what jobs overwrote, and does a disturbed one again |
//! | `copying` | Maps the handles, times and places of nodes that go to another scene |
//! | `space`, `shared` | Poses and jumps as drivers read and write them, and what else several know of a node |

mod context;
mod copying;
mod driver;
mod jobs;
mod journal;
mod order;
mod rerun;
mod run;
mod shared;
mod solver;
mod space;
mod target;
mod targets;

pub use context::Probe;
pub(crate) use context::{Cast, Context, Outbox, Pass};
pub(crate) use copying::{Copying, Move};
pub(crate) use driver::Driver;
pub(crate) use jobs::{Entry, Job, Jobs};
pub(crate) use journal::{Journal, Reframe};
pub(crate) use order::Order;
pub(crate) use rerun::{Rerun, take_back};
pub(crate) use run::run;
pub use shared::{Collider, Trail, Velocity};
pub(crate) use shared::{Recorder, Shared, Shortfall};
pub(crate) use solver::{Buffers, Solver, solve_all};
pub(crate) use space::{Hold, Inputs, Placement, SeenJump, Space, SpaceState, Turn};
pub use target::Target;
pub(crate) use target::{Anchor, Place};
pub(crate) use targets::{BoundTarget, Name, Sockets, TargetPose, Targets};
#[cfg(feature = "serde")]
pub(crate) use {
    driver::{Loading, Saved},
    journal::{JournalPart, StoredLayer, StoredLayers},
    shared::stored::StoredShared,
    shared::{StoredRecorder, StoredTape},
    space::stored::StoredSpaceState,
    space::{StoredJumps, StoredOwnJump, StoredSeenJump, StoredUndo},
    targets::stored::StoredBoundTarget,
};
