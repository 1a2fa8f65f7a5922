//! A handle as a JavaScript number: 31 bits of generation above 22 of index, so all 53 are exact.

use towline::NodeId;

const INDEX_BITS: u32 = 22;
pub const MOST_INDICES: usize = 1 << INDEX_BITS;
const _: () = assert!(towline_io::limits::NODES <= MOST_INDICES);

pub fn to_number(node: NodeId) -> f64 {
    let generation = u64::from(node.to_bits() as u32);
    (generation << INDEX_BITS | u64::from(node.index())) as f64
}

/// `None` for a number that no handle gives.
#[inline]
pub fn from_number(number: f64) -> Option<NodeId> {
    let whole = number as u64;
    let generation = u32::try_from(whole >> INDEX_BITS)
        .ok()
        .filter(|_| whole as f64 == number)?;
    NodeId::from_bits((whole % MOST_INDICES as u64) << 32 | u64::from(generation))
}

/// For a read, where a number that is no handle is like the handle of a dead node.
#[inline]
pub fn or_dangling(number: f64) -> NodeId {
    from_number(number).unwrap_or(NodeId::DANGLING)
}
