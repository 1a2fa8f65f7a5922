//! Draws towline scenes in the terminal, and the Flight text effect.
