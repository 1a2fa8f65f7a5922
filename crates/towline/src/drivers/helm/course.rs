use super::pilot::Ball;
use super::{Gate, Obstacle};
use crate::NodeId;
use crate::driver::Space;
use crate::store::Table;

/// The gates and obstacles where they are now.
#[derive(Debug, Default)]
pub(super) struct Course {
    /// In the order of flying.
    pub(super) gates: Vec<(u32, NodeId, Ball)>,
    obstacles: Vec<(NodeId, Ball)>,
    others: Vec<Ball>,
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
            let centre = space.position(space.posed(node)?);
            centre.is_finite().then_some((
                gate.index,
                node,
                Ball {
                    centre,
                    radius: gate.radius,
                },
            ))
        }));
        gates.sort_unstable_by_key(|&(index, node, _)| (index, node));
        gates.dedup_by_key(|gate| gate.0);
    }

    pub(super) fn survey_obstacles(&mut self, table: &Table<Obstacle>, space: &mut Space<'_>) {
        let obstacles = &mut self.obstacles;
        obstacles.clear();
        obstacles.extend(table.iter().filter_map(|(node, obstacle)| {
            let pose = space.pose(space.posed(node)?);
            Some((
                node,
                Ball {
                    centre: pose.position,
                    radius: obstacle.radius(pose.scale),
                },
            ))
        }));
        // By place, so that the order of creation cannot reach the steering.
        obstacles.sort_unstable_by_key(|(_, ball)| {
            ball.centre.extend(ball.radius).to_array().map(f64::to_bits)
        });
    }

    /// The obstacles other than the craft itself.
    pub(super) fn obstacles_for(&mut self, craft: NodeId) -> &[Ball] {
        let others = self.obstacles.iter().filter(|(other, _)| *other != craft);
        self.others.clear();
        self.others.extend(others.map(|&(_, ball)| ball));
        &self.others
    }
}
