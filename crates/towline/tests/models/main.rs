//! Skeletons, clips, playback and sockets.

mod allocation;
mod blending;
mod crowds;
mod expansion;
mod gaits;
mod hips;
mod humanoids;
mod layers;
mod markers;
mod playback;
mod retargeting;
mod riders;
mod rigs;
mod root_motion;
mod sampling;
mod saving;
mod sharing;
mod skins;
mod sockets;
mod swapping;
mod unexpanded;
