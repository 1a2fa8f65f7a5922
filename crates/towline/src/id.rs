use std::fmt;
use std::num::NonZeroU64;

/// Set in a slot's generation while the slot is empty, so that no handle matches it.
pub(crate) const VACANT: u32 = 1 << 31;

/// A handle to a node. It goes stale when the node dies and never names a later node.
///
/// Handles order by [`index`](Self::index), as their [`to_bits`](Self::to_bits) do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(NonZeroU64);

impl NodeId {
    /// A handle that never names a node, for a link whose other end does not exist.
    pub const DANGLING: Self = Self::new(u32::MAX, 1);

    /// Generations start at 1.
    #[inline]
    pub(crate) const fn new(index: u32, generation: u32) -> Self {
        match NonZeroU64::new((index as u64) << 32 | generation as u64) {
            Some(bits) => Self(bits),
            None => Self(NonZeroU64::MAX),
        }
    }

    /// A small number that no other living node has, for indexing the caller's own arrays.
    ///
    /// A new node takes the lowest index that is free.
    #[inline]
    pub const fn index(self) -> u32 {
        (self.0.get() >> 32) as u32
    }

    #[inline]
    pub(crate) const fn generation(self) -> u32 {
        self.0.get() as u32
    }

    /// The handle as a number that stays valid across snapshots and saved states.
    #[inline]
    pub const fn to_bits(self) -> u64 {
        self.0.get()
    }

    /// The inverse of [`to_bits`](Self::to_bits), or `None` for a number that no handle gives.
    #[inline]
    pub const fn from_bits(bits: u64) -> Option<Self> {
        let generation = bits as u32;
        if generation == 0 || generation >= VACANT {
            return None;
        }
        Some(Self::new((bits >> 32) as u32, generation))
    }
}

impl fmt::Display for NodeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}v{}", self.index(), self.generation())
    }
}

impl fmt::Debug for NodeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for NodeId {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u64(self.to_bits())
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for NodeId {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bits = u64::deserialize(deserializer)?;
        Self::from_bits(bits)
            .ok_or_else(|| serde::de::Error::custom(format!("{bits} is not a node handle")))
    }
}
