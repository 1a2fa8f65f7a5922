use super::binding::forebears;
use super::{Aim, Constraint, Reach, Reframe, Rig, Rigging};
use crate::driver::Context;
use crate::error::require;
use crate::store::Slot;
use crate::{Error, NodeId, Pose, Scene};

/// The most rigs of one kind that a node may hold.
pub(super) const MOST_HELD: usize = 255;

/// Does something with each kind of rig, from the last to correct a node to the first.
macro_rules! each_kind {
    ($kind:ident => $work:expr) => {
        [
            {
                type $kind = Aim;
                $work
            },
            {
                type $kind = Reach;
                $work
            },
            {
                type $kind = Constraint;
                $work
            },
        ]
    };
}

/// # Rigs
///
/// A rig corrects a node's *input pose*: what the caller, a clip or another driver last gave it. It
/// never feeds on its own output. On one node the order is constraints, reaches, aims, after all
/// other drivers.
///
/// Each setter replaces all that the node holds of that kind, so `[]` or `None` removes them and
/// gives the input back. Each rig goes on from the old one on the same bone, so changing a weight,
/// a target or the rest of the list on every frame resets nothing.
impl Scene {
    /// Sets the node's constraints.
    pub fn set_constraints(
        &mut self,
        node: NodeId,
        constraints: impl IntoIterator<Item = Constraint>,
    ) -> Result<(), Error> {
        self.set_rigs(node, constraints.into_iter().take(MOST_HELD + 1).collect())
    }

    /// Sets the node's reaches.
    ///
    /// # Errors
    ///
    /// Also [`Error::ChainTooShort`]. A chain that turns out or becomes too short later is idle, with a warning.
    pub fn set_reaches(
        &mut self,
        node: NodeId,
        reaches: impl IntoIterator<Item = Reach>,
    ) -> Result<(), Error> {
        self.set_rigs(node, reaches.into_iter().take(MOST_HELD + 1).collect())
    }

    /// Sets the node's aims.
    pub fn set_aims(
        &mut self,
        node: NodeId,
        aims: impl IntoIterator<Item = Aim>,
    ) -> Result<(), Error> {
        self.set_rigs(node, aims.into_iter().take(MOST_HELD + 1).collect())
    }

    /// The constraints that the node holds.
    pub fn constraints(&self, node: NodeId) -> impl Iterator<Item = &Constraint> {
        self.rigs(node)
    }

    /// The reaches that the node holds.
    pub fn reaches(&self, node: NodeId) -> impl Iterator<Item = &Reach> {
        self.rigs(node)
    }

    /// The aims that the node holds.
    pub fn aims(&self, node: NodeId) -> impl Iterator<Item = &Aim> {
        self.rigs(node)
    }

    /// The node's [`local`](Self::local) pose without its rigs. Start from this to move a rigged
    /// node by some amount: a position, rotation or scale that you change becomes the input.
    #[inline]
    pub fn input_pose(&self, node: NodeId) -> Option<Pose> {
        let mut pose = self.local(node)?;
        if self.has_rigged_nodes() {
            each_kind!(R => pose = self.rigging::<R>().layers.under(node.index(), &pose));
        }
        Some(pose)
    }

    /// The nodes whose local poses rigs have changed, in no order and perhaps more than once.
    pub fn rigged(&self) -> impl Iterator<Item = NodeId> {
        self.rigged_nodes().into_iter().flatten().copied()
    }
}

impl Scene {
    #[inline(always)]
    pub(super) fn rigging<R: Rig>(&self) -> &Rigging<R> {
        R::of(self.drivers())
    }

    pub(super) fn edit_rigging<R: Rig>(
        &mut self,
        edit: impl FnOnce(&mut Rigging<R>, &mut Context<'_>),
    ) {
        self.edit_drivers(|drivers, cx| edit(R::of_mut(drivers), cx));
    }

    fn rigs<R: Rig + 'static>(&self, node: NodeId) -> impl Iterator<Item = &R> {
        self.rigging::<R>()
            .rigs
            .of(node)
            .into_iter()
            .flatten()
            .map(|bound| &bound.rig)
    }

    fn set_rigs<R: Rig>(&mut self, holder: NodeId, rigs: Vec<R>) -> Result<(), Error> {
        let (slot, count) = (self.require(holder)?, rigs.len());
        require(
            count <= MOST_HELD,
            "the number of rigs of one kind",
            "at most 255",
            count as f64,
        )?;
        let old = self
            .rigging::<R>()
            .rigs
            .get(slot)
            .map_or(&[][..], Vec::as_slice);
        let (forebears, mut news) = (forebears(old, &rigs), Vec::new());
        for (index, rig) in rigs.into_iter().enumerate() {
            rig.validate()?;
            let old = forebears[index].map(|forebear| &old[forebear]);
            if old.is_some_and(|old| old.rig == rig) {
                continue;
            }
            let found = self.find_for(holder, &rig, old);
            let (node, bones) = (found.node, rig.joints());
            if found.chain.len() < bones && self.contains(node) && !self.is_waiting(node) {
                return Err(Error::ChainTooShort {
                    node,
                    bones,
                    found: found.chain.len(),
                });
            }
            news.push((index, rig, found));
        }
        self.edit_rigging(|own: &mut Rigging<R>, cx| {
            let fresh = news.iter().filter(|new| forebears[new.0].is_none());
            own.relist(holder, &forebears, fresh.map(|(_, rig, _)| rig), cx);
            news.into_iter()
                .for_each(|(index, rig, found)| own.put(holder, index, rig, found, cx));
        });
        Ok(())
    }

    /// The nodes that hold the output of one kind of rig, for each kind.
    #[inline(always)]
    pub(crate) fn rigged_nodes(&self) -> [&[NodeId]; 3] {
        each_kind!(R => self.rigging::<R>().layers.nodes())
    }

    #[inline(always)]
    pub(crate) fn has_rigged_nodes(&self) -> bool {
        self.rigged_nodes().iter().any(|nodes| !nodes.is_empty())
    }

    #[inline(always)]
    pub(crate) fn is_rigged(&self, slot: Slot) -> bool {
        self.has_rigged_nodes()
            && each_kind!(R => self.rigging::<R>().layers.get(slot).is_some()).contains(&true)
    }

    pub(crate) fn lift_layers(&mut self) {
        each_kind!(R => self.edit_rigging::<R>(|own, cx| own.layers.lift_all(&mut cx.space)));
    }

    pub(crate) fn reframe_layers(&mut self, slot: Slot, reframe: &Reframe) {
        each_kind!(R => self.edit_rigging::<R>(|own, _| own.reframe(slot, reframe)));
    }
}

impl<R: Rig> Rigging<R> {
    fn reframe(&mut self, slot: Slot, reframe: &Reframe) {
        self.layers.reframe(slot, reframe);
        // A handler may attach the node after its jobs have been done, and before they are done again.
        if !self.may_have_undos {
            return;
        }
        let lists = self.rigs.iter_mut().flat_map(|(_, list)| list);
        for undo in lists
            .flat_map(|bound| &mut bound.undos)
            .filter(|undo| undo.node.index() == slot)
        {
            undo.layer.reframe(reframe);
        }
    }
}
