use super::Gate;
use super::field::ObstacleTree;
use super::pilot::Ball;
use crate::NodeId;
use crate::runner::Space;
use crate::store::{Sort, Table};

/// The gates and obstacles where they are now.
#[derive(Debug, Default)]
pub(super) struct Course {
    /// The gates with their indices, in the order of flying.
    pub(super) gates: Vec<(u32, NodeId, Ball)>,
    pub(super) field: ObstacleTree,
    /// Room for the results of a search, each with what it is ranked by.
    pub(super) found: Vec<(f64, Ball)>,
}

impl Course {
    /// The place of the gate with this index or the next higher, or after the last, of the first.
    pub(super) fn place_of(&self, index: u32) -> Option<usize> {
        self.gates
            .partition_point(|gate| gate.0 < index)
            .checked_rem(self.gates.len())
    }

    pub(super) fn survey_gates(&mut self, table: &Table<Gate>, space: &mut Space<'_>) {
        let gates = &mut self.gates;
        gates.clear();
        gates.extend(table.iter().filter_map(|(node, gate)| {
            let ball = Ball::new(space.position(space.posed(node)?), gate.radius);
            ball.centre.is_finite().then_some((gate.index, node, ball))
        }));
        gates.order_unstable_by_key(|&(index, node, _)| (index, node));
        gates.dedup_by_key(|gate| gate.0);
    }
}
