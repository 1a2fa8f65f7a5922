//! Exact, deterministic transform hierarchies, followers, trails, paths and sockets for games and simulations.
