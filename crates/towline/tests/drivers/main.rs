//! The drivers, through the public API: velocities, follows, trails, the helm, paths, surfaces,
//! tweens, handlers and saving. Expected values are worked by hand or come from a separate model.

// The models use the platform's trigonometry on purpose: it is not the code under test.
#![allow(clippy::disallowed_methods)]

mod allocation;
mod asking;
mod backlog;
mod batches;
mod commands;
mod copies;
mod corrections;
mod custom;
mod ease;
mod flat_frames;
mod follow;
mod handlers;
mod helm;
mod history;
mod meetings;
mod mending;
mod names;
mod options;
mod order;
mod paths;
mod planar;
mod remote;
mod rollback;
mod saving;
mod step;
mod support;
mod surfaces;
mod trails;
mod tweens;
mod world;
