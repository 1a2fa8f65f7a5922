//! Humanoid bones, and clips from other files.

/// What a file says of its own humanoid bones.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Declared;
