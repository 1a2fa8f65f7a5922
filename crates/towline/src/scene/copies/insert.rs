//! Putting copies into a scene.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::copied_cause;
use super::extract::{Contents, Extract};
use crate::error::{Result, finite, finite_vector};
use crate::hierarchy::ParentFrame;
use crate::math::{Matrix, Mirror, fit, unit, unit_or};
use crate::runner::{Move, Reframe};
use crate::scene::state::{Clock, Stage};
use crate::solve::Jump;
use crate::store::Slot;
use crate::{Error, Event, NodeId, Pose, Scene};

/// Where an [`Extract`] goes, and what becomes of the references that leave it: see [`Scene::insert`].
#[derive(Debug, Clone)]
pub struct Insert {
    is_same_scene: bool,
    map: BTreeMap<NodeId, NodeId>,
    names: BTreeMap<NodeId, Arc<str>>,
    position: Option<DVec3>,
    rotation: Option<DQuat>,
}

impl Insert {
    /// Into the scene that it came from, or a snapshot or save of that. A reference that leaves it is kept.
    pub fn same_scene() -> Self {
        Self {
            is_same_scene: true,
            ..Self::other_scene()
        }
    }

    /// Into another scene. A reference that leaves it counts as dead, unless it is [mapped](Self::map).
    pub fn other_scene() -> Self {
        Self {
            is_same_scene: false,
            map: BTreeMap::new(),
            names: BTreeMap::new(),
            position: None,
            rotation: None,
        }
    }

    /// Makes the references to one of its [`outside_nodes`](Extract::outside_nodes) go to `new`, which may be
    /// [`NodeId::DANGLING`]. What names a socket of a mapped model finds the new model's. Any other `old` is ignored.
    #[must_use]
    pub fn map(mut self, old: NodeId, new: NodeId) -> Self {
        self.map.insert(old, new);
        self
    }

    /// Gives the copy of one of its [`nodes`](Extract::nodes) another name. What names that as a socket below a
    /// copy takes the new name too, unless another of the copies keeps the old one.
    #[must_use]
    pub fn rename(mut self, old: NodeId, name: &str) -> Self {
        self.names.insert(old, name.into());
        self
    }

    /// Puts the first node that was asked for at this world position. The other nodes, and all tracks and goals, move along.
    #[must_use]
    pub fn position(mut self, position: impl Into<DVec3>) -> Self {
        self.position = Some(position.into());
        self
    }

    /// Gives that node this world rotation, and turns the rest with it.
    #[must_use]
    pub fn rotation(mut self, rotation: impl Into<DQuat>) -> Self {
        self.rotation = Some(rotation.into());
        self
    }
}

/// What a local pose is relative to.
#[derive(Clone, Copy, PartialEq)]
struct Frame {
    world: Matrix,
    mirror: Mirror,
}

impl Frame {
    const WORLD: Self = Self {
        world: Matrix::IDENTITY,
        mirror: Mirror::NONE,
    };
}

/// An insert that is being worked out, while the scene is still unchanged.
struct Plan<'a, 'b> {
    from: Cow<'a, Scene>,
    to: &'b Scene,
    /// The extract's own handles of what it has copied, in ascending order.
    inside: Vec<NodeId>,
    /// What each of its stand-ins is in the scene, if that is alive.
    outside: BTreeMap<NodeId, NodeId>,
}

/// The new local pose of a node that no copied parent takes wholly along.
struct Reframed {
    node: NodeId,
    map: Matrix,
    local: Matrix,
    mirror: Mirror,
}

/// # Copies
impl Scene {
    /// Makes new nodes from an extract, and returns the new handle of each of its [`nodes`](Extract::nodes).
    /// They go on as the originals did, on this scene's clock and with its axes. The cost follows the size of the extract.
    ///
    /// A node whose outside parent is kept or mapped keeps its local pose, unless the extract is given a place.
    /// One whose parent counts as dead stays where it is in the world, and so do its goals. Copies that are made
    /// during a step take part in that step.
    ///
    /// # Errors
    ///
    /// [`Error::BadExtract`], [`Error::Driver`] for a saved driver that does not fit its registered type,
    /// [`Error::NoSuchNode`] for a map to a dead node, [`Error::SingularParent`], [`Error::Invalid`] or [`Error::TooManyNodes`].
    pub fn insert(
        &mut self,
        extract: &Extract,
        how: &Insert,
    ) -> std::result::Result<BTreeMap<NodeId, NodeId>, Error> {
        self.require_room(extract.nodes.len())?;
        let mut plan = Plan::new(self.opened(extract)?, self, extract, how)?;
        plan.find_sockets(extract, how);
        let first = extract.nodes.binary_search(&extract.first).ok();
        let moved = first.map_or(Ok(Move::default()), |first| {
            plan.move_of(plan.inside[first], how)
        })?;
        let (reframed, names) = (
            plan.reframed(&moved, how)?,
            plan.new_socket_names(extract, how),
        );
        let Plan {
            from,
            inside,
            outside,
            ..
        } = plan;
        let from = &*from;
        let pairs = self.spawn_copies(from, &inside);
        let mut copying = self.copying(from, &pairs);
        for (stand_in, old) in from.nodes().skip(inside.len()).zip(&extract.outside) {
            if let Some(node) = outside.get(&stand_in) {
                let worlds = from
                    .unjumped_world(stand_in)
                    .zip(self.unjumped_world(*node));
                let jump = worlds.map(|(then, now)| Jump::between(&then, &now));
                copying
                    .outside_moves
                    .insert(stand_in, Move::new(jump.unwrap_or_default()));
                let is_unchanged = how.is_same_scene && node == old && copying.delay() == 0.0;
                copying.unchanged.set(stand_in, is_unchanged.then_some(()));
            }
        }
        for reframed in reframed {
            if let Some(copy) = copying.copy_of(reframed.node) {
                copying
                    .reframes
                    .insert(reframed.node, self.reframe(copy.index(), &reframed));
            }
        }
        (copying.outside, copying.moved, copying.names) = (outside, moved, names);
        let links = self.copy_state(from, &mut copying);
        for (old, &(_, copy)) in extract.nodes.iter().zip(&pairs) {
            if let Some(name) = how.names.get(old) {
                self.labels_mut().set_name(copy, Some(name.clone()));
            }
        }
        for event in from.events.clone().take() {
            let cause = copied_cause(&event.cause, &mut copying);
            self.events
                .extend(cause.map(|cause| Event { cause, ..event }));
        }
        self.link_copies(from, copying, links);
        for &(node, copy) in &pairs {
            self.bind_socket_of(copy);
            if from
                .parent(node)
                .is_some_and(|parent| inside.binary_search(&parent).is_err())
            {
                self.bind_sockets_above(copy.index());
            }
        }
        // The next extract of this step then finds its writes without a search.
        self.state.driving.journal.index();
        let mut copies = BTreeMap::new();
        copies.extend(
            extract
                .nodes
                .iter()
                .zip(&pairs)
                .map(|(&old, pair)| (old, pair.1)),
        );
        Ok(copies)
    }

    /// The extract's scene, checked, with this scene's types of driver, and as far into a step as this one is.
    fn opened<'a>(&self, extract: &'a Extract) -> Result<Cow<'a, Self>> {
        let mut scene = match &extract.contents {
            Contents::Checked(scene) => Cow::Borrowed(&**scene),
            #[cfg(feature = "serde")]
            Contents::Unchecked(saved) => {
                let refuse = &mut |_: &str| Err("give it with `Extract::with_models`".to_owned());
                Cow::Owned(extract.checked(saved, refuse)?)
            }
        };
        #[cfg(feature = "serde")]
        if scene.has_idle_drivers() {
            scene.to_mut().wake_drivers(self.driver_names())?;
        }
        let Clock { dt, stage, .. } = self.state.clock;
        let stage = if dt > 0.0 { stage } else { Stage::Between };
        if scene.state.clock.stage != stage {
            scene.to_mut().run_until(stage, dt)?;
        }
        Ok(scene)
    }

    /// Goes on to the next such stage of a step. Handlers wait for the scene that the nodes are going to.
    fn run_until(&mut self, stage: Stage, dt: f64) -> Result {
        while self.state.clock.stage != stage {
            match self.state.clock.stage {
                Stage::Between => self.begin_step(dt)?,
                Stage::Begun => self.place_followers(),
                Stage::Placed => {
                    self.close(self.state.clock.dt);
                    (self.state.clock.stage, self.state.clock.dt) = (Stage::Between, 0.0);
                }
            }
        }
        self.hierarchy.update();
        Ok(())
    }

    /// Where a node would be without its pending jump, which its followers have yet to answer.
    fn unjumped_world(&self, node: NodeId) -> Option<Matrix> {
        let slot = self.hierarchy.posed(node)?;
        let (world, jump) = (
            self.hierarchy.world(slot),
            self.state.space.jumps.of(slot, &self.hierarchy),
        );
        Some(jump.map_or(world, |jump| jump.inverse().matrix(&world)))
    }

    fn frame(&self, frame: ParentFrame) -> Frame {
        let mirror = self.hierarchy.world_and_inherited(frame.slot).1.mirror;
        let world = match frame.is_whole() {
            true => self.hierarchy.world(frame.slot),
            false => self.hierarchy.frame_now(frame),
        };
        Frame {
            world,
            mirror: frame.inherit.mirror(mirror),
        }
    }

    /// Gives a copy its new local pose.
    fn reframe(
        &mut self,
        slot: Slot,
        &Reframed {
            map, local, mirror, ..
        }: &Reframed,
    ) -> Reframe {
        let (before, change) = (*self.hierarchy.local(slot), fit(&map, Mirror::NONE));
        let is_rigid = change.exact && change.pose.scale.abs_diff_eq(DVec3::ONE, 1e-12);
        if map.linear() == Matrix::IDENTITY.linear() {
            self.hierarchy.set_position(slot, local.position());
        } else if is_rigid && self.hierarchy.matrix(slot).is_none() {
            let rotation = unit_or(change.pose.rotation * before.rotation, before.rotation);
            self.hierarchy
                .set_local(slot, &Pose::new(local.position(), rotation, before.scale));
        } else {
            self.hierarchy.set_local_matrix(slot, &local, mirror);
        }
        Reframe {
            before,
            after: *self.hierarchy.local(slot),
            map,
        }
    }
}

impl<'a, 'b> Plan<'a, 'b> {
    fn new(from: Cow<'a, Scene>, to: &'b Scene, extract: &Extract, how: &Insert) -> Result<Self> {
        let mut inside = Vec::from_iter(from.nodes());
        let mut outside = BTreeMap::new();
        for (stand_in, old) in inside.drain(extract.nodes.len()..).zip(&extract.outside) {
            match how.map.get(old) {
                Some(&NodeId::DANGLING) => {}
                Some(&new) => _ = outside.insert(stand_in, to.require(new).map(|_| new)?),
                None if how.is_same_scene && to.contains(*old) => {
                    _ = outside.insert(stand_in, *old)
                }
                None => {}
            }
        }
        Ok(Self {
            from,
            to,
            inside,
            outside,
        })
    }

    fn is_inside(&self, node: NodeId) -> bool {
        self.inside.binary_search(&node).is_ok()
    }

    /// A node that hangs on a socket of an outside model goes to the socket of what that is now, or waits for it.
    fn find_sockets(&mut self, extract: &Extract, how: &Insert) {
        let stand_ins = Vec::from_iter(self.from.nodes().skip(self.inside.len()));
        let is_mapped = |node| {
            stand_ins
                .binary_search(&node)
                .is_ok_and(|place| how.map.contains_key(&extract.outside[place]))
        };
        for node in self.inside.clone() {
            if let Some(parent) = self
                .from
                .parent(node)
                .filter(|&parent| !self.is_inside(parent) && !is_mapped(parent))
                && let Some((model, name)) = self
                    .from
                    .socket_link(node)
                    .filter(|&(model, _)| model != parent)
                && let Some(&new_model) = self.outside.get(&model)
                && (is_mapped(model) || !self.outside.contains_key(&parent))
            {
                if let Some(socket) = self.to.find_socket(new_model, name) {
                    self.outside.insert(parent, socket);
                } else if self.from.parent(model).is_none() {
                    let name = name.to_owned();
                    self.from.to_mut().set_link(
                        node.index(),
                        Some(model.index()),
                        Some(&name),
                        None,
                    );
                }
            }
        }
    }

    /// Each old name with the new one, where all the nodes of that name get the same.
    fn new_socket_names(&self, extract: &Extract, how: &Insert) -> Vec<(Arc<str>, Arc<str>)> {
        let mut names = BTreeMap::<Arc<str>, Option<&Arc<str>>>::new();
        for (&node, old) in self
            .inside
            .iter()
            .zip(&extract.nodes)
            .take_while(|_| !how.names.is_empty())
        {
            if let Some(name) = self.from.name(node) {
                let new = how.names.get(old);
                names
                    .entry(name.into())
                    .or_insert(new)
                    .take_if(|other| Some(*other) != new);
            }
        }
        names
            .into_iter()
            .filter_map(|(old, new)| Some((old, new?.clone())))
            .collect()
    }

    /// For a node whose parent is not copied: its old frame, its new parent, and the frame that this gives it unless it waits.
    fn frames(&self, node: NodeId) -> (Frame, Option<NodeId>, Option<Frame>) {
        let (from, slot) = (&*self.from, node.index());
        let old = from
            .hierarchy
            .parent_frame(slot)
            .map_or(Frame::WORLD, |frame| from.frame(frame));
        let parent = from
            .parent(node)
            .and_then(|parent| self.outside.get(&parent).copied());
        let posed = parent
            .and_then(|parent| self.to.hierarchy.posed(parent))
            .filter(|_| from.awaited_socket(node).is_none());
        let inherit = from.hierarchy.inherit(slot);
        (
            old,
            parent,
            posed.map(|slot| self.to.frame(ParentFrame { slot, inherit })),
        )
    }

    /// The rigid move that takes the first node to its place: the given one, or else where its outside parent carries it.
    fn move_of(&self, first: NodeId, how: &Insert) -> Result<Move> {
        let from = &*self.from;
        let before = from.world_pose(first).unwrap_or_default();
        let upward = from
            .spatial()
            .ancestors(first)
            .take_while(|&above| self.is_inside(above));
        let (old, _, new) = self.frames(upward.last().unwrap_or(first));
        let mut after = before;
        if let Some(new) = new.filter(|&new| new != old)
            && let Some((_, undo)) = old.world.solid()
        {
            let carried = new.world.then(&undo.matrix(&Matrix::from_pose(&before)));
            after = fit(&carried, Mirror::of(before.scale) ^ old.mirror ^ new.mirror).pose;
        }
        let position = how.position.unwrap_or(after.position);
        let rotation = how.rotation.map_or(Ok(after.rotation), unit)?;
        finite_vector("position", position).and(finite_vector(
            "the way to the position",
            position - before.position,
        ))?;
        let turn = unit_or(rotation * before.rotation.conjugate(), DQuat::IDENTITY);
        Ok(Move::new(Jump::exact(before.position, position, turn)))
    }

    fn reframed(&self, moved: &Move, how: &Insert) -> Result<Vec<Reframed>> {
        let (from, is_placed) = (
            &*self.from,
            how.position.is_some() || how.rotation.is_some(),
        );
        let mut all = Vec::new();
        for &node in &self.inside {
            let slot = node.index();
            let is_top = from
                .parent(node)
                .is_none_or(|parent| !self.is_inside(parent));
            let (old, parent, new) = match from.hierarchy.parent_frame(slot) {
                _ if !from.hierarchy.has_pose(slot) => continue,
                _ if is_top => self.frames(node),
                // The channels that it does not inherit are the world's.
                Some(frame) if !(frame.is_whole() || moved.is_none()) => {
                    let (old, parent) = (
                        from.frame(frame),
                        from.frame(ParentFrame::whole(frame.slot)),
                    );
                    let world = frame
                        .inherit
                        .frame(&moved.jump.matrix(&parent.world), parent.mirror);
                    if world.solid().is_none() {
                        continue;
                    }
                    (old, from.parent(node), Some(Frame { world, ..old }))
                }
                _ => continue,
            };
            let mut map = moved.jump.matrix(&old.world);
            match (parent, new) {
                (Some(parent), Some(new)) if is_placed || !is_top => {
                    map = new
                        .world
                        .solid()
                        .ok_or(Error::SingularParent(parent))?
                        .1
                        .matrix(&map)
                }
                (None, _) if map != Matrix::IDENTITY => {}
                _ => continue,
            }
            let local = map.then(&from.hierarchy.local_matrix(slot));
            finite(
                "an entry of a copy's matrix",
                local.not_finite().unwrap_or_default(),
            )?;
            let mirror = Mirror::of(from.hierarchy.local(slot).scale)
                ^ old.mirror
                ^ new.unwrap_or(Frame::WORLD).mirror;
            all.push(Reframed {
                node,
                map,
                local,
                mirror,
            });
        }
        Ok(all)
    }
}
