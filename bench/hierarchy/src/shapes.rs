//! The forests that are measured.

use crate::Link;

/// The shapes in the table.
pub const SHAPES: [&str; 6] = ["wide", "binary", "chain", "rigs", "flat", "churned"];

/// The nodes of a shape in the order of spawning, which is also the order of their keys.
///
/// Besides [`SHAPES`] there are `flat-N`, `props-N` and `rigs-N`, for N roots. `churned` is given before its churn.
pub fn links_of(shape: &str) -> Option<Vec<Link>> {
    let mut links = Links::default();
    match shape {
        "wide" => links.tree(None, &[500, 500]),
        "binary" => links.tree(None, &[2; 17]),
        "chain" => _ = links.limb(None, 2500),
        "rigs" => return links_of("rigs-4000"),
        "flat" => return links_of("flat-250000"),
        "churned" => return links_of("rigs").map(level_by_level),
        _ => {
            let (kind, roots) = shape.split_once('-')?;
            for _ in 0..roots.parse::<u32>().ok()? {
                match kind {
                    "flat" => links.tree(None, &[]),
                    "props" => links.tree(None, &[10]),
                    "rigs" => links.humanoid(),
                    _ => return None,
                }
            }
        }
    }
    Some(links.0)
}

#[derive(Default)]
struct Links(Vec<Link>);

impl Links {
    /// Adds a chain and returns its tip.
    fn limb(&mut self, mut parent: Option<u32>, length: usize) -> Option<u32> {
        for _ in 0..length {
            let key = self.0.len() as u32;
            self.0.push(Link { key, parent });
            parent = Some(key);
        }
        parent
    }

    fn tree(&mut self, parent: Option<u32>, fan_outs: &[usize]) {
        let top = self.limb(parent, 1);
        if let [children, below @ ..] = fan_outs {
            (0..*children).for_each(|_| self.tree(top, below));
        }
    }

    fn humanoid(&mut self) {
        let hips = self.limb(None, 2);
        let chest = self.limb(hips, 3);
        let head = self.limb(chest, 2);
        for _crown_and_eyes in 0..3 {
            self.limb(head, 1);
        }
        for _arm in 0..2 {
            let hand = self.limb(chest, 4);
            for _finger in 0..5 {
                self.limb(hand, 4);
            }
        }
        for _leg in 0..2 {
            self.limb(hips, 5);
        }
    }
}

fn level_by_level(mut links: Vec<Link>) -> Vec<Link> {
    let mut depths = Vec::with_capacity(links.len());
    for link in &links {
        depths.push(link.parent.map_or(0, |parent| depths[parent as usize] + 1));
    }
    links.sort_by_key(|link| depths[link.key as usize]);
    let mut new_keys = vec![0; links.len()];
    for (key, link) in (0..).zip(&mut links) {
        new_keys[link.key as usize] = key;
        let parent = link.parent.map(|parent| new_keys[parent as usize]);
        *link = Link { key, parent };
    }
    links
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shapes_have_the_stated_nodes_and_roots_with_parents_first() {
        let expected = [
            (1 + 500 + 500 * 500, 1),
            ((1 << 18) - 1, 1),
            (2500, 1),
            (4000 * 68, 4000),
            (250_000, 250_000),
            (4000 * 68, 4000),
        ];
        for (shape, expected) in SHAPES.into_iter().zip(expected) {
            let links = links_of(shape).unwrap();
            let roots = links.iter().filter(|link| link.parent.is_none()).count();
            assert_eq!((links.len(), roots), expected, "{shape}");
            assert!(links.iter().all(|link| link.parent < Some(link.key)));
        }
    }
}
