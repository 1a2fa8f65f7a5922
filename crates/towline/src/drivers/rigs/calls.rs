use super::binding::{names, predecessors};
use super::{Aim, Constraint, Reach, Rig, Rigging, Spring};
use crate::drivers::Listed;
use crate::error::require;
use crate::{Error, NodeId, Scene};

/// The most rigs of one kind that a node may hold.
pub(super) const MOST_HELD: usize = 255;

/// # Rigs
///
/// A rig corrects a node's *input pose*: what the caller, a clip or another driver last gave it. It
/// never feeds on its own output. On one node the order is constraints, feet, reaches, aims,
/// springs, after all other drivers.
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
    ///
    /// # Errors
    ///
    /// As [`set_reaches`](Self::set_reaches).
    pub fn set_aims(
        &mut self,
        node: NodeId,
        aims: impl IntoIterator<Item = Aim>,
    ) -> Result<(), Error> {
        self.set_rigs(node, aims.into_iter().take(MOST_HELD + 1).collect())
    }

    /// Sets the node's springs. New tails start at rest, where the input pose has them now.
    ///
    /// # Errors
    ///
    /// As [`set_reaches`](Self::set_reaches).
    pub fn set_springs(
        &mut self,
        node: NodeId,
        springs: impl IntoIterator<Item = Spring>,
    ) -> Result<(), Error> {
        self.set_rigs(node, springs.into_iter().take(MOST_HELD + 1).collect())
    }

    /// The springs that the node holds. Its model's own are not among them.
    pub fn springs(&self, node: NodeId) -> impl Iterator<Item = &Spring> {
        self.rigs(node)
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

    fn rigs<R: Rig + 'static>(&self, node: NodeId) -> impl Iterator<Item = &R>
    where
        Rigging<R>: Listed,
    {
        let list = self.state_of::<Rigging<R>>().rigs.of(node);
        list.into_iter().flatten().map(|bound| &bound.rig)
    }

    /// Gives the bones that rigs name their nodes, unless a new rig's chain would be too short.
    fn expand_named<R: Rig>(&mut self, holder: NodeId, rigs: &[R]) -> Result<(), Error>
    where
        Rigging<R>: Listed,
    {
        let named = || rigs.iter().flat_map(|rig| names(holder, rig, None));
        if named().all(|name| self.unexpanded_socket(name.model, name.name).is_none()) {
            return Ok(());
        }
        let old = self.state_of::<Rigging<R>>().rigs.of(holder);
        let is_new = |rig: &&R| old.into_iter().flatten().all(|old| old.rig != **rig);
        for rig in rigs.iter().filter(is_new) {
            let find = |name| self.foresee_socket(holder, name);
            let tip = rig.bone_name().map_or(Some((holder, None)), find);
            if let Some(tip @ (node, bone)) = tip {
                let bones = rig.joints();
                let found = self.foreseen_ancestors(tip).take(bones).count();
                if found < bones && (bone.is_some() || !self.is_waiting(node)) {
                    return Err(Error::ChainTooShort { node, bones, found });
                }
            }
        }
        named().for_each(|name| _ = self.expand_socket(name.model, name.name));
        Ok(())
    }

    #[inline(never)]
    fn set_rigs<R: Rig>(&mut self, holder: NodeId, rigs: Vec<R>) -> Result<(), Error>
    where
        Rigging<R>: Listed,
    {
        let (slot, count) = (self.require(holder)?, rigs.len());
        let field = "the number of rigs of one kind";
        require(count <= MOST_HELD, field, "at most 255", count as f64)?;
        rigs.iter().try_for_each(R::validate)?;
        self.expand_named(holder, &rigs)?;
        let old = self.state_of::<Rigging<R>>().rigs.get(slot);
        let old = old.map_or(&[][..], Vec::as_slice);
        let (predecessors, mut news) = (predecessors(old, &rigs), Vec::new());
        for (index, rig) in rigs.into_iter().enumerate() {
            let old = predecessors[index].map(|predecessor| &old[predecessor]);
            if old.is_some_and(|old| old.rig == rig) {
                continue;
            }
            let found = self.find_for(holder, &rig, old);
            let (node, bones) = (found.node, rig.joints());
            if found.chain.len() < bones && self.contains(node) && !self.is_waiting(node) {
                let found = found.chain.len();
                return Err(Error::ChainTooShort { node, bones, found });
            }
            news.push((index, rig, found));
        }
        let has_news = !news.is_empty();
        self.edit(|own: &mut Rigging<R>, cx| {
            let fresh = news.iter().filter(|new| predecessors[new.0].is_none());
            own.relist(holder, &predecessors, fresh.map(|(_, rig, _)| rig), cx);
            news.into_iter()
                .for_each(|(index, rig, found)| own.put(holder, index, rig, found, cx));
        });
        if has_news {
            self.bind_names::<Rigging<R>>(holder);
        }
        Ok(())
    }
}
