//! What a driver from outside the crate sees.

use glam::{DAffine3, DQuat, DVec3};

use super::Links;
use super::alias::Alias;
use crate::math::{Matrix, Mirror, fit};
use crate::runner::{Context, Outbox, Space};
use crate::solve::Jump;
use crate::store::Slot;
use crate::{NodeId, Pose, Warning};

/// A driver of your own. It runs after everything that moves what it reads, and before everything
/// that reads what it writes. Snapshots hold a clone of it. See [`Scene::set_driver`](crate::Scene::set_driver).
///
/// ```
/// # use towline::{CustomDriver, DriverContext, NodeId, Pose, Scene};
/// /// Keeps its node on the ground below another.
/// #[derive(Clone)]
/// struct Shadow(NodeId);
///
/// impl CustomDriver for Shadow {
///     fn reads(&self) -> Vec<NodeId> {
///         vec![self.0]
///     }
///
///     fn step(&mut self, node: NodeId, context: &mut DriverContext<'_>) {
///         if let Some(body) = context.world_pose(self.0) {
///             context.set_world_position(node, body.position.with_y(0.0));
///         }
///     }
/// }
///
/// let mut scene = Scene::new();
/// let (bird, shadow) = (scene.spawn(Pose::at(3.0, 9.0, 0.0))?, scene.spawn(Pose::IDENTITY)?);
/// scene.set_driver(shadow, Shadow(bird))?;
/// scene.step(0.1)?;
/// assert_eq!(scene.world_pose(shadow), Some(Pose::at(3.0, 0.0, 0.0)));
/// # Ok::<(), towline::Error>(())
/// ```
pub trait CustomDriver: Clone + Send + Sync + 'static {
    /// The other nodes whose poses it reads. This is asked once, when the driver is set.
    fn reads(&self) -> Vec<NodeId>;

    /// The other nodes that it moves, and may read too. This is asked once, when the driver is set.
    fn writes(&self) -> Vec<NodeId> {
        Vec::new()
    }

    /// Moves `node`, on which the driver was set, and any of its [`writes`](Self::writes).
    ///
    /// It may be called more than once in a step, on clones of the driver from before the step:
    /// when a handler has moved what it read, or something has jumped. So it must change nothing but itself and what
    /// `context` offers. For the same bits on every machine, use [`math`](crate::math).
    fn step(&mut self, node: NodeId, context: &mut DriverContext<'_>);
}

/// The poses that a [`CustomDriver`] has asked for. Every read is fresh, also after a write.
///
/// A node that is dead or has no pose reads as `None`, and is left alone. So is one that the
/// driver did not list, with a [`Warning::UndeclaredNode`]. A pose that is not finite is not
/// written, with a [`Warning::Overflow`].
///
/// In a [planar](crate::Scene::set_planar) scene every world pose is read at the z of the driver's
/// node, and a write keeps its node's z and turns it only about Z.
pub struct DriverContext<'a> {
    // Not the whole `Context`, whose lent cast would keep this from being `Send` and `Sync`.
    space: Space<'a>,
    pub(super) outbox: &'a mut Outbox,
    dt: f64,
    time: f64,
    pub(super) node: NodeId,
    links: &'a Links,
    alias: Option<&'a Alias>,
    view: View,
}

/// What a driver is shown of the step's jumps.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum View {
    /// The poses as they are, and the jumps.
    Whole,
    /// The poses alone: no time passes, or the driver was set after the jumps.
    Poses,
    /// The poses as they would be without the jumps. What the driver then does tells how far it has really jumped.
    Unjumped,
}

impl<'a> DriverContext<'a> {
    pub(super) fn new(
        cx: &'a mut Context<'_>,
        node: NodeId,
        links: &'a Links,
        alias: Option<&'a Alias>,
        view: View,
    ) -> Self {
        Self {
            space: cx.space.reborrow(),
            outbox: cx.outbox,
            dt: cx.dt,
            time: alias.map_or(cx.time, |alias| cx.time - alias.delay),
            node,
            links,
            alias,
            view,
        }
    }

    /// The seconds to spend. They are zero when followers are placed with no time passing.
    pub fn dt(&self) -> f64 {
        self.dt
    }

    /// The scene's [`time`](crate::Scene::time), at the end of the seconds to spend. A copy goes on with its original's clock.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// The node's position, rotation and scale in its parent's frame.
    pub fn local_pose(&mut self, node: NodeId) -> Option<Pose> {
        let slot = self.readable(node)?;
        let local = *self.space.local(slot);
        let hidden = self.hidden_local_jump(slot);
        Some(hidden.map_or(local, |jump| jumped(local, jump.inverse())))
    }

    /// The node's world matrix, shear included.
    pub fn world_matrix(&mut self, node: NodeId) -> Option<DAffine3> {
        let slot = self.readable(node)?;
        let world = self.space.world(slot);
        let hidden = self.hidden_jump(slot);
        let mut shown = hidden
            .map_or(world, |jump| jump.inverse().matrix(&world))
            .to_affine();
        shown.translation = self.in_own_layer(shown.translation);
        Some(shown)
    }

    /// The position, rotation and scale nearest to the node's world matrix.
    pub fn world_pose(&mut self, node: NodeId) -> Option<Pose> {
        let slot = self.readable(node)?;
        let pose = self.space.pose(slot);
        let mut shown = match self.hidden_jump(slot) {
            Some(jump) => {
                let unjumped = jump.inverse().matrix(&self.space.world(slot));
                fit(&unjumped, Mirror::of(pose.scale)).pose
            }
            None => pose,
        };
        shown.position = self.in_own_layer(shown.position);
        Some(shown)
    }

    /// If the node has been teleported in this step, the map from where it would be to where it is.
    ///
    /// A driver that eases should apply it to the points that it remembers, so that it cuts. That
    /// what it writes has jumped too is worked out without its help.
    ///
    /// In the first step of a copy it also holds the move to the place where that was inserted.
    pub fn jump(&mut self, node: NodeId) -> Option<DAffine3> {
        let slot = self.readable(node)?;
        let teleport = self
            .space
            .teleport(slot)
            .filter(|_| self.view == View::Whole);
        let moved = self
            .alias
            .filter(|_| self.dt > 0.0)
            .and_then(|alias| alias.move_of(node));
        let moved = self.space.flat_jump(slot, moved.unwrap_or_default());
        let jump = teleport.unwrap_or_default().after(&moved).if_any()?;
        Some(jump.matrix(&Matrix::IDENTITY).to_affine())
    }

    /// Moves a node. Those below it go along, so write parents first.
    pub fn set_world_position(&mut self, node: NodeId, position: impl Into<DVec3>) {
        self.place(node, Some(position.into()), None);
    }

    /// Turns a node.
    pub fn set_world_rotation(&mut self, node: NodeId, rotation: impl Into<DQuat>) {
        self.place(node, None, Some(rotation.into()));
    }

    /// Sets a node's position, rotation and scale in its parent's frame.
    pub fn set_local_pose(&mut self, node: NodeId, pose: Pose) {
        if let Some(slot) = self.writable(node) {
            let hidden = self.hidden_local_jump(slot);
            match hidden.map_or(pose, |jump| jumped(pose, jump)).checked() {
                Ok(pose) => self
                    .space
                    .set_local(slot, &self.space.in_layer(slot, &pose)),
                Err(_) => self.outbox.warn(Warning::Overflow {
                    node: self.space.id(slot),
                }),
            }
        }
    }

    /// Sets a node's scale in its parent's frame.
    pub fn set_scale(&mut self, node: NodeId, scale: impl Into<DVec3>) {
        if let Some(local) = self.local_pose(node) {
            self.set_local_pose(node, local.with_scale(scale));
        }
    }

    /// Turns a node's nose to a world point and keeps it upright, as [`Follow::look_at`](crate::Follow::look_at) does.
    pub fn look_at(&mut self, node: NodeId, point: impl Into<DVec3>) {
        if let Some(slot) = self.writable(node) {
            let hidden = self.hidden_jump(slot).unwrap_or_default();
            let nose = self.space.flat(hidden.point(point.into())) - self.space.position(slot);
            self.space.place_along(slot, None, nose, self.space.up());
        }
    }

    fn in_own_layer(&self, point: DVec3) -> DVec3 {
        let layer = self.space.layer(self.node.index());
        layer.map_or(point, |layer| point + layer)
    }

    fn hidden_jump(&mut self, slot: Slot) -> Option<Jump> {
        (self.view == View::Unjumped).then(|| self.space.jump(slot))?
    }

    /// What the node has jumped other than with its parent, in the parent's frame.
    fn hidden_local_jump(&mut self, slot: Slot) -> Option<Jump> {
        if self.view != View::Unjumped || !self.space.has_own_jump(slot) {
            return None;
        }
        let whole = self.space.jump_or_none(slot);
        let own = whole.after(&self.space.carried(slot).inverse());
        let (frame, inverse) = self.space.world_above(slot).solid()?;
        let in_frame = inverse.matrix(&own.matrix(&frame));
        Some(Jump::between(&Matrix::IDENTITY, &in_frame))
    }

    fn place(&mut self, node: NodeId, mut position: Option<DVec3>, mut rotation: Option<DQuat>) {
        if let Some(slot) = self.writable(node) {
            if let Some(jump) = self.hidden_jump(slot) {
                position = position.map(|position| jump.point(position));
                rotation = rotation.map(|rotation| jump.turn() * rotation);
            }
            let placed = self.space.place(slot, position, rotation);
            if !placed {
                self.outbox.warn(Warning::Overflow {
                    node: self.space.id(slot),
                });
            }
        }
    }

    fn readable(&mut self, node: NodeId) -> Option<Slot> {
        match self
            .real(node)
            .filter(|node| self.links.reads.binary_search(node).is_ok())
        {
            Some(node) => self.space.posed(node),
            None => self.writable(node),
        }
    }

    /// The node that the driver means by a handle.
    fn real(&self, node: NodeId) -> Option<NodeId> {
        self.alias.map_or(Some(node), |alias| alias.node(node))
    }

    fn writable(&mut self, other: NodeId) -> Option<Slot> {
        let node = self.node;
        let real = self
            .real(other)
            .filter(|&real| real == node || self.links.writes.binary_search(&real).is_ok());
        if real.is_none() {
            self.outbox.warn(Warning::UndeclaredNode { node, other });
        }
        self.space.posed(real?)
    }
}

fn jumped(pose: Pose, jump: Jump) -> Pose {
    let position = jump.point(pose.position);
    Pose::new(position, jump.turn() * pose.rotation, pose.scale)
}

impl std::fmt::Debug for DriverContext<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("DriverContext")
            .field("node", &self.node)
            .field("dt", &self.dt())
            .finish_non_exhaustive()
    }
}
