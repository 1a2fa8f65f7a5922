//! Taking copies out of a scene.

use std::collections::BTreeSet;

use crate::hierarchy::Link;
use crate::scene::state::Stage;

use crate::{Error, NodeId, Scene};

/// Copies of some nodes with their drivers in mid-motion: see [`Scene::extract`] and [`Scene::insert`].
///
/// It has serde with that feature, under the rules and in the version of a `SavedScene`.
#[derive(Debug, Clone)]
pub struct Extract {
    pub(super) nodes: Vec<NodeId>,
    pub(super) outside: Vec<NodeId>,
    /// The one of `nodes` that [`Insert::position`](crate::Insert::position) places.
    pub(super) first: NodeId,
    /// Its nodes stand for `nodes` and then for `outside`, in ascending order.
    pub(super) contents: Contents,
}

#[derive(Debug, Clone)]
pub(super) enum Contents {
    Checked(Box<Scene>),
    #[cfg(feature = "serde")]
    Unchecked(Box<crate::SavedScene>),
}

impl Extract {
    /// The nodes that were extracted, in ascending order.
    pub fn nodes(&self) -> &[NodeId] {
        &self.nodes
    }

    /// The other nodes that they name as parents, owners, targets or in handlers.
    pub fn outside_nodes(&self) -> &[NodeId] {
        &self.outside
    }
}

/// # Copies
impl Scene {
    /// Copies the node and all that it owns: poses, links, names, tags, user data, handlers, models and
    /// every driver in mid-motion, with its history. The cost follows what is copied.
    ///
    /// # Examples
    ///
    /// ```
    /// # use towline::{Insert, Pose, Scene, Tween};
    /// let mut scene = Scene::new();
    /// let lift = scene.spawn(Pose::IDENTITY)?;
    /// scene.tween(lift, Tween::move_to([0.0, 8.0, 0.0], 4.0))?;
    /// scene.step(1.0)?;
    /// let extract = scene.extract(lift)?;
    /// let copies = scene.insert(&extract, &Insert::same_scene().position([5.0, 2.0, 0.0]))?;
    /// scene.step(3.0)?;
    /// assert_eq!(scene.world_position(copies[&lift]), Some([5.0, 8.0, 0.0].into()));
    /// # Ok::<(), towline::Error>(())
    /// ```
    pub fn extract(&self, node: NodeId) -> Result<Extract, Error> {
        self.extract_all(&[node])
    }

    /// [`extract`](Self::extract) for several nodes, whose references to each other stay within the extract.
    pub fn extract_all(&self, nodes: &[NodeId]) -> Result<Extract, Error> {
        self.extract_from(nodes, true)
    }

    /// [`extract_all`](Self::extract_all) without what the nodes own, but for the bones of their models.
    pub fn extract_only(&self, nodes: &[NodeId]) -> Result<Extract, Error> {
        self.extract_from(nodes, false)
    }

    fn extract_from(&self, chosen: &[NodeId], with_owned: bool) -> Result<Extract, Error> {
        let nodes = self.nodes_to_extract(chosen, with_owned)?;
        let mut scene = Self::with_capacity(nodes.len());
        let (space, old) = (&mut scene.state.space, &self.state.space);
        (space.axes, space.is_planar) = (old.axes, old.is_planar);
        scene.state.clock = self.state.clock;
        if self.state.clock.dt == 0.0 {
            scene.state.clock.stage = Stage::Between;
        }
        let pairs = scene.spawn_copies(self, &nodes);
        let mut copying = scene.copying(self, &pairs);
        copying.stand_ins = Some(Vec::new());
        let links = scene.copy_state(self, &mut copying);
        let outside = copying.stand_ins.take().unwrap_or_default();
        outside
            .iter()
            .for_each(|&node| scene.spawn_stand_in(self, node));
        scene.link_copies(self, copying, links);
        scene.hierarchy.update();
        (scene.events, scene.warnings) = Default::default();
        Ok(Extract {
            nodes,
            outside,
            first: chosen.first().copied().unwrap_or(NodeId::DANGLING),
            contents: Contents::Checked(Box::new(scene)),
        })
    }

    /// In ascending order, so that the copies' handles settle loops as the originals' do.
    fn nodes_to_extract(&self, chosen: &[NodeId], with_owned: bool) -> Result<Vec<NodeId>, Error> {
        let mut stack = chosen
            .iter()
            .map(|&node| self.require(node))
            .collect::<Result<Vec<_>, _>>()?;
        let (owners, mut seen) = (self.hierarchy.links(Link::Owner), BTreeSet::new());
        while let Some(slot) = stack.pop() {
            if seen.insert(self.id(slot)) {
                let bones = self.bones(self.id(slot)).iter();
                stack.extend(bones.filter_map(|&bone| self.hierarchy.slot(bone)));
                stack.extend(owners.children(slot).take_while(|_| with_owned));
            }
        }
        Ok(seen.into_iter().collect())
    }

    /// Makes a root that is where a node of `from` is in the world, with its surface and its pending jump.
    fn spawn_stand_in(&mut self, from: &Self, node: NodeId) {
        let (old, jumps) = (node.index(), &from.state.space.jumps);
        let (world, inherited) = from.hierarchy.world_and_inherited(old);
        let slot = self.hierarchy.spawn(None);
        if from.hierarchy.has_pose(old) && world.not_finite().is_none() {
            self.hierarchy
                .set_local_matrix(slot, &world, inherited.mirror);
        }
        let stand_in = self.id(slot);
        self.state.shared.surfaces.set(stand_in, from.surface(node));
        self.state
            .space
            .node_axes
            .set(stand_in, from.state.space.node_axes.get(old).copied());
        if let Some(jump) = jumps.of(old, &from.hierarchy) {
            self.space().set_jump(slot, jump, jumps.is_teleport(old));
        }
    }
}
