//! Triangles that share their corners, so that each is placed and lit once.

use std::collections::HashMap;
use std::hash::Hash;

use towline::glam::DVec3;

use super::Triangle;

/// A canvas keeps room for this many.
pub(crate) const MOST_POINTS: usize = 512;
pub(crate) const MOST_TRIANGLES: usize = 1024;

#[derive(Debug)]
pub(crate) struct Mesh {
    pub(crate) triangles: Vec<Triangle>,
    /// The x, the y and the z of each point.
    pub(crate) rough_points: [Vec<f32>; 3],
    /// For each triangle, which points its corners are.
    pub(crate) corners: Vec<[u16; 3]>,
    /// For each triangle, numbers that are equal where corners have the same point, normal and finish.
    pub(crate) facets: Vec<[u16; 3]>,
    /// How far the farthest point is from the origin.
    pub(crate) radius: f64,
}

impl From<Vec<Triangle>> for Mesh {
    fn from(triangles: Vec<Triangle>) -> Self {
        let bits = |v: DVec3| v.to_array().map(f64::to_bits);
        let (mut known_points, mut known_facets) = (HashMap::new(), HashMap::new());
        let (mut points, mut corners, mut facets) = (Vec::new(), Vec::new(), Vec::new());
        for triangle in &triangles {
            let indices = triangle.corners.map(|point| {
                let index = number(&mut known_points, bits(point));
                if usize::from(index) == points.len() {
                    points.push(point);
                }
                index
            });
            corners.push(indices);
            facets.push([0, 1, 2].map(|i| {
                let facet = (indices[i], bits(triangle.normals[i]), triangle.finish as u8);
                number(&mut known_facets, facet)
            }));
        }
        assert!(points.len() <= MOST_POINTS && triangles.len() <= MOST_TRIANGLES);
        Self {
            radius: points.iter().map(|p| p.length()).fold(0.0, f64::max),
            triangles,
            rough_points: [0, 1, 2].map(|axis| points.iter().map(|p| p[axis] as f32).collect()),
            corners,
            facets,
        }
    }
}

/// Counts different keys from zero.
fn number<K: Hash + Eq>(known: &mut HashMap<K, u16>, key: K) -> u16 {
    let next = known.len() as u16;
    *known.entry(key).or_insert(next)
}
