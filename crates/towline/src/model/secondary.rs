//! A model's own springs and node constraints.

/// What moves a model's bones after its clips.
#[derive(Clone, Default, PartialEq)]
pub struct Secondary;
