//! Ordering a system last within a set.
//!
//! What reads `GlobalTransform` runs after Bevy's propagation set, so the plugin must write it inside
//! that set. It cannot name the systems there, because a physics crate may add the same ones to the
//! schedule again, and Bevy refuses an order against a system that is there twice.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::graph::DiGraph;
use bevy_ecs::schedule::{
    FlattenedDependencies, InternedSystemSet, NodeId, ScheduleBuildError, ScheduleBuildPass,
    ScheduleGraph, SystemKey, SystemSetKey,
};
use bevy_platform::hash::FixedHasher;
use indexmap::IndexSet;

/// Puts the systems of `last` after all the others of `set`.
#[derive(Debug)]
pub(crate) struct LastInSet {
    last: InternedSystemSet,
    set: InternedSystemSet,
    members: BTreeMap<SystemSetKey, Vec<SystemKey>>,
}

impl LastInSet {
    pub(crate) fn new(last: impl SystemSet, set: impl SystemSet) -> Self {
        Self {
            last: last.intern(),
            set: set.intern(),
            members: BTreeMap::new(),
        }
    }
}

impl ScheduleBuildPass for LastInSet {
    type EdgeOptions = ();

    fn add_dependency(&mut self, _: NodeId, _: NodeId, _: Option<&()>) {}

    fn collapse_set(
        &mut self,
        set: SystemSetKey,
        systems: &IndexSet<SystemKey, FixedHasher>,
        _: &DiGraph<NodeId>,
    ) -> impl Iterator<Item = (NodeId, NodeId)> {
        self.members.insert(set, systems.iter().copied().collect());
        std::iter::empty()
    }

    fn build(
        &mut self,
        _: &mut World,
        graph: &mut ScheduleGraph,
        mut order: FlattenedDependencies<'_>,
    ) -> Result<(), ScheduleBuildError> {
        let mut members = std::mem::take(&mut self.members);
        let [last, all] = [self.last, self.set].map(|set| {
            let key = graph.system_sets.get_key(set);
            key.and_then(|key| members.remove(&key)).unwrap_or_default()
        });
        for &earlier in all.iter().filter(|system| !last.contains(system)) {
            last.iter()
                .for_each(|&later| order.add_edge(earlier, later));
        }
        Ok(())
    }
}
