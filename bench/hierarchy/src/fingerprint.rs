//! A summary of every world matrix that lets f32 and f64 results be compared across processes.

use crate::Hierarchy;

/// Enough that one wrong node stands out from the rounding of the others in its bucket.
const BUCKETS: usize = 8192;
/// What one level of the hierarchy may add to the relative error of an f32 result.
const ERROR_PER_LEVEL: f64 = 2e-7;

/// The number of nodes, and for each bucket of keys a weighted sum of their matrices.
#[derive(Debug, Clone)]
pub struct Fingerprint {
    nodes: f64,
    /// Each sum with the error that rounding could explain.
    buckets: Vec<[f64; 2]>,
}

impl Fingerprint {
    pub(crate) fn of(scene: &mut dyn Hierarchy, levels: u32) -> Self {
        let mut print = Self::empty();
        scene.read(&mut |key, matrix| print.add(key, matrix, levels));
        print
    }

    /// Of column-major matrices by key. A wrong last row spoils the sum.
    pub(crate) fn of_exported(matrices: &[[f32; 16]], levels: u32) -> Self {
        let mut print = Self::empty();
        for (key, matrix) in (0..).zip(matrices) {
            let is_affine = [3, 7, 11, 15].map(|at| matrix[at]) == [0.0, 0.0, 0.0, 1.0];
            let entry = |at: usize| {
                if is_affine {
                    matrix[at + at / 3].into()
                } else {
                    f64::NAN
                }
            };
            print.add(key, std::array::from_fn(entry), levels);
        }
        print
    }

    fn empty() -> Self {
        Self {
            nodes: 0.0,
            buckets: vec![[0.0; 2]; BUCKETS],
        }
    }

    fn add(&mut self, key: u32, matrix: [f64; 12], levels: u32) {
        self.nodes += 1.0;
        let [sum, slack] = &mut self.buckets[key as usize % BUCKETS];
        for (place, entry) in (12..).zip(matrix) {
            let term = f64::from(place) * entry;
            *sum += term;
            *slack += term.abs() * ERROR_PER_LEVEL * f64::from(levels + 2);
        }
    }

    pub(crate) fn into_numbers(self) -> Vec<f64> {
        let mut numbers = self.buckets.into_flattened();
        numbers.push(self.nodes);
        numbers
    }

    /// Reads a worker's answer. `None` if it is not a fingerprint.
    pub fn from_numbers(numbers: &[f64]) -> Option<Self> {
        let (buckets, &[nodes]) = numbers.as_chunks() else {
            return None;
        };
        (buckets.len() == BUCKETS).then(|| Self {
            nodes,
            buckets: buckets.to_vec(),
        })
    }

    /// How two results differ, if they do by more than rounding.
    pub fn difference(&self, other: &Self) -> Option<String> {
        if self.nodes != other.nodes {
            return Some(format!("{} nodes against {}", self.nodes, other.nodes));
        }
        let mut pairs = self.buckets.iter().zip(&other.buckets).enumerate();
        pairs.find_map(|(bucket, ([ours, slack], [theirs, _]))| {
            let agree = (ours - theirs).abs() <= *slack;
            (!agree).then(|| format!("{ours} against {theirs} for keys {bucket} mod {BUCKETS}"))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn print(nodes: u32, entry: impl Fn(u32) -> f64) -> Fingerprint {
        let mut print = Fingerprint::empty();
        (0..nodes).for_each(|key| print.add(key, [entry(key); 12], 18));
        Fingerprint::from_numbers(&print.into_numbers()).unwrap()
    }

    #[test]
    fn rounding_passes_but_one_wrong_or_missing_node_does_not() {
        let exact = print(250_000, |_| 0.1);
        let differs = |other| exact.difference(&other).is_some();
        assert!(!differs(print(250_000, |_| 0.1_f32.into())));
        assert!(differs(print(249_999, |_| 0.1)));
        for wrong in [0.101, f64::NAN] {
            assert!(differs(print(250_000, |key| if key == 7 {
                wrong
            } else {
                0.1
            })));
        }
    }
}
