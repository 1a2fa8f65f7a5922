use super::{ModelSprings, Player};
use crate::model::secondary::Plan;
use crate::{Error, Idle, Mover, NodeId, Scene};

/// # A model's own springs
impl Scene {
    /// Switches the [springs and node constraints](crate::model::secondary) of the node's model on or off.
    ///
    /// They come after every rig, and their tails start at rest where the bones are now. The switch is
    /// the node's: it may be set before there is a model, and stays when that changes. Through
    /// [`swap_model`](Self::swap_model) the bones that are kept swing on. Setting it as it is resets nothing.
    ///
    /// # Errors
    ///
    /// [`Error::BadSprings`] if they are asked for and the model has a
    /// [refusal](crate::model::secondary::Secondary::refusal). Such a model that comes later plays none.
    pub fn set_model_springs(&mut self, node: NodeId, on: bool) -> Result<(), Error> {
        let slot = self.require(node)?;
        let refusal = self
            .model(node)
            .and_then(|model| model.secondary().refusal());
        if let Some(cause) = refusal.filter(|_| on).map(str::to_owned) {
            return Err(Error::BadSprings { node, cause });
        }
        if on != self.model_springs(node) {
            self.edit(|own: &mut ModelSprings, cx| {
                own.unlist(slot, cx);
                own.players.set(node, on.then(Player::default));
            });
            self.begin_model_springs(node);
        }
        Ok(())
    }

    /// Whether the springs of the node's model are switched on.
    pub fn model_springs(&self, node: NodeId) -> bool {
        self.state_of::<ModelSprings>().players.of(node).is_some()
    }

    /// The node has another model, or none, in the pose that its springs are to start from.
    pub(crate) fn begin_model_springs(&mut self, node: NodeId) {
        if self.model_springs(node) {
            let plan = self.model(node).map(|model| model.secondary().plan());
            let named = Vec::from_iter(plan.into_iter().flat_map(Plan::bones));
            // Bones that cannot get nodes count as dead.
            _ = self.expand_bones(node, &named);
            self.edit_drivers(|drivers, cx| drivers.model_springs.begin(node, &drivers.clips, cx));
        }
    }

    /// The constraint and the spring on a bone, or on a model's node one line for all its springs.
    pub(crate) fn explain_model_springs(&self, node: NodeId, movers: &mut Vec<Mover>) {
        for (holder, player) in self.state_of::<ModelSprings>().players.sorted() {
            if holder == node {
                let lacks = Idle::Lacks(node, "a model with springs or constraints");
                movers.push(Mover::new(
                    "model spring",
                    player.instance.is_none().then_some(lacks),
                ));
            }
            let Some((model, nodes)) = &player.instance else {
                continue;
            };
            let mut add = |driver, bones: &mut dyn Iterator<Item = usize>, needs_them: bool| {
                let mut mover = Mover::new(driver, self.unusable(node));
                for target in bones.map(|bone| nodes[bone]) {
                    mover.idle = mover.idle.or(self.unusable(target).filter(|_| needs_them));
                    if !mover.targets.contains(&target) {
                        mover.targets.push(target);
                    }
                }
                mover.holder = Some(holder);
                movers.push(mover);
            };
            let secondary = model.secondary();
            for constraint in secondary.constraints() {
                if nodes[constraint.bone] == node {
                    add(
                        "model constraint",
                        &mut std::iter::once(constraint.source),
                        true,
                    );
                }
            }
            for chain in secondary.chains() {
                if chain.joints.iter().any(|joint| nodes[joint.bone] == node) {
                    let met = chain
                        .colliders
                        .iter()
                        .map(|&met| secondary.colliders()[met].bone);
                    add("model spring", &mut met.chain(chain.center), false);
                }
            }
        }
    }
}
