//! Which nodes move in a frame, and to which poses.

use crate::forest::Forest;
use fastrand::Rng;

/// Few enough poses to stay in the first-level cache, so that fetching them costs nothing.
const POOL_SIZE: usize = 128;

/// A local pose in no library's type.
#[derive(Debug, Clone, Copy)]
pub struct Trs {
    /// The translation.
    pub position: [f64; 3],
    /// A unit quaternion, `x y z w`.
    pub rotation: [f64; 4],
    /// The scale.
    pub scale: [f64; 3],
}

/// The poses that every library gets, converted beforehand to its own type.
pub struct Pool<T>([T; POOL_SIZE]);

impl<T: Copy> Pool<T> {
    /// Draws the poses. No two share a position, a rotation or a scale.
    pub fn new(convert: impl Fn(Trs) -> T) -> Self {
        let mut rng = Rng::with_seed(1);
        let mut signed = || rng.f64() * 2.0 - 1.0;
        Self(std::array::from_fn(|_| {
            let turn = [signed(), signed(), signed(), 3.0];
            let length = turn.iter().map(|part| part * part).sum::<f64>().sqrt();
            convert(Trs {
                position: [signed(), signed(), signed()],
                rotation: turn.map(|part| part / length),
                scale: [1.0 + 0.002 * signed(); 3],
            })
        }))
    }

    /// The pose of a node at a tick. It is another one at each of 127 ticks that follow.
    #[inline]
    pub fn pose(&self, key: u32, tick: u32) -> T {
        self.0[key.wrapping_add(tick) as usize % POOL_SIZE]
    }
}

/// The nodes that move in one frame, as a list and as a set, for whichever suits a library.
pub struct Movers {
    keys: Vec<u32>,
    bits: Vec<u64>,
    is_everyone: bool,
}

impl Movers {
    fn new(mut keys: Vec<u32>, nodes: usize) -> Self {
        keys.sort_unstable();
        let mut bits = vec![0; nodes.div_ceil(64)];
        for &key in &keys {
            bits[key as usize / 64] |= 1 << (key % 64);
        }
        let is_everyone = keys.len() == nodes;
        Self {
            keys,
            bits,
            is_everyone,
        }
    }

    pub(crate) fn everyone(nodes: usize) -> Self {
        Self::new((0..nodes as u32).collect(), nodes)
    }

    /// The sets that a workload goes through, one a frame. `None` if it moves nothing by name.
    ///
    /// Random workloads have several, so that they do not find the same nodes in the cache.
    pub(crate) fn of(workload: &str, forest: &Forest) -> Option<Vec<Self>> {
        let nodes = forest.len();
        let keys = 0..nodes as u32;
        let mut rng = Rng::with_seed(2);
        let mut random = |sets: usize, count: usize| -> Vec<Vec<u32>> {
            let mut keys: Vec<_> = keys.clone().collect();
            let draw = |_| {
                rng.shuffle(&mut keys);
                keys[..count].to_vec()
            };
            (0..sets).map(draw).collect()
        };
        let sets = match workload {
            "all" | "whole" => vec![keys.collect()],
            "half" => random(4, nodes / 2),
            "1pct" => random(15, nodes / 100),
            "roots" => vec![forest.roots()],
            "leaf" => vec![Vec::from_iter(keys.rev().find(|&key| forest.is_leaf(key)))],
            "none" => vec![Vec::new()],
            _ => return None,
        };
        Some(sets.into_iter().map(|set| Self::new(set, nodes)).collect())
    }

    /// The keys, ascending.
    #[inline]
    pub fn keys(&self) -> &[u32] {
        &self.keys
    }

    /// Whether this node moves.
    #[inline]
    pub fn contains(&self, key: u32) -> bool {
        self.is_everyone || self.bits[key as usize / 64] >> (key % 64) & 1 == 1
    }
}
