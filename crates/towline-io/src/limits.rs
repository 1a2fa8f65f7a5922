//! How large a scene file may be. A file past a limit is refused before it is parsed.

/// Bytes in a scene file, a saved state or a model.
pub const FILE_BYTES: u64 = 1 << 30;

/// Levels of brackets and braces inside one another. Chains of parents do not count.
pub const NESTING: usize = 64;

/// Numbers, strings and other values in one file.
pub const VALUES: usize = 100_000_000;

/// Nodes in a scene: its entities, those that it spawns and the nodes inside its models.
pub const NODES: usize = 4_000_000;

/// Numbers in the keys of all the different models with `clipsFrom` that a scene ever has.
pub const JOINED_NUMBERS: usize = 100_000_000;
