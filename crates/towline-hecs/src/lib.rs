//! towline for a hecs world.
