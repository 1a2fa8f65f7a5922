use super::Gate;
use super::field::Field;
use super::pilot::{Ball, Surroundings};
use crate::NodeId;
use crate::runner::Space;
use crate::store::Table;

/// The gates and obstacles where they are now.
#[derive(Debug, Default)]
pub(super) struct Course {
    /// In the order of flying.
    pub(super) gates: Vec<(u32, NodeId, Ball)>,
    pub(super) field: Field,
    found: Vec<(f64, Ball)>,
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

    /// The obstacles other than the craft itself.
    pub(super) fn around(&mut self, craft: NodeId) -> Surroundings<'_> {
        self.found.clear();
        self.found.reserve(self.field.len());
        Surroundings {
            craft,
            field: &mut self.field,
            found: &mut self.found,
        }
    }
}
