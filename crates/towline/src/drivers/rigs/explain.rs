//! What rigs tell of themselves.

use super::{Bound, Rig, Rigging};
use crate::{Idle, Mover, NodeId, Scene};

impl<R: Rig> Rigging<R> {
    /// The rigs that the node holds, that are on it, or that turn it as one of their joints.
    pub(crate) fn explain(&self, node: NodeId, scene: &Scene, movers: &mut Vec<Mover>) {
        for (holder, list) in self.rigs.sorted() {
            let moves = |bound: &&Bound<R>| {
                holder == node || bound.node == node || bound.chain.contains(&node)
            };
            movers.extend(list.iter().filter(moves).map(|bound| Mover {
                holder: (holder != node).then_some(holder),
                ..bound.explain(holder, scene)
            }));
        }
    }
}

impl<R: Rig> Bound<R> {
    fn explain(&self, holder: NodeId, scene: &Scene) -> Mover {
        // Names are looked up anew, as the rig itself does that only in the next step.
        let find = |model, name: Option<&str>| {
            let found = name.map_or(Some(model), |name| scene.find_socket(model, name));
            let idle = match (found, name) {
                (None, Some(name)) if scene.contains(model) => Some(Idle::NoSocket {
                    model,
                    name: name.to_owned(),
                }),
                _ => scene.unusable(found.unwrap_or(model)),
            };
            (found, idle)
        };
        let (own, idle) = find(holder, self.rig.bone_name());
        let mut mover = Mover::new(R::NAME, idle);
        mover.name = self.rig.bone_name().map(str::to_owned);
        let (mut reasons, mut point) = (Vec::new(), None);
        for (place, target) in self.rig.targets().enumerate() {
            let (node, idle) = target
                .base_node()
                .map_or((None, None), |base| find(base, target.socket_name()));
            if place == 0 && idle.is_none() {
                let local = target.place.point(|| scene.shared().surfaces.of(node?));
                point = local.and_then(|local| {
                    node.map_or(Some(local), |node| scene.point_to_world(node, local))
                });
            }
            mover.targets.extend(node);
            reasons.push(idle);
        }
        // A constraint needs any of its sources, and a reach does without its pole.
        let needs_first = self.rig.joints() > 0 && matches!(reasons.first(), Some(Some(_)));
        let is_stuck = reasons.iter().all(Option::is_some) || needs_first;
        (mover.targets).extend(self.rig.others().filter(|&other| scene.contains(other)));
        let missing = reasons.into_iter().next().flatten().filter(|_| is_stuck);
        let joints = own.map_or(0, |own| {
            scene
                .spatial()
                .ancestors(own)
                .take(self.rig.joints())
                .count()
        });
        let is_short = joints < self.rig.joints();
        mover.idle = (mover.idle.or(missing))
            .or(is_short.then_some(Idle::Lacks(own.unwrap_or(holder), "enough ancestors")))
            .or((self.rig.weight() == 0.0).then_some(Idle::NoWeight));
        if mover.idle.is_none() {
            let gap = own.and_then(|own| Some(point? - scene.world_position(own)?));
            let gap = gap.map(|gap| {
                if scene.is_planar() {
                    gap.with_z(0.0)
                } else {
                    gap
                }
            });
            self.rig
                .report(&self.memory.now, gap.map(|gap| gap.length()), &mut mover);
        }
        mover
    }
}
