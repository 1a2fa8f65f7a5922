//! Skeletons, clips, playback and sockets.

mod allocation;
mod blending;
mod expansion;
mod playback;
mod riders;
mod rigs;
mod sampling;
mod saving;
mod sockets;
