//! Changing a local position, rotation or scale over a time.

mod options;

pub use options::{Tween, TweenMotion};

use crate::runner::{Context, Copying, Driver};
use crate::saved::stored;
use crate::store::{Table, tables};
use crate::{Error, NodeId, Scene, Warning};
use options::Tweens;

tables! {
    pub(crate) struct Tweening {
        tweens: Table<Tweens>,
    }
}

impl Driver for Tweening {
    fn advance(&mut self, cx: &mut Context<'_>) {
        self.tweens.retain(|node, tweens| {
            if tweens.paused {
                return true;
            }
            let slot = node.index();
            let mut pose = *cx.space.local(slot);
            let (moves, turns) = tweens.overrule();
            let unfinished = tweens.advance(&mut pose, cx.dt);
            match pose.checked() {
                Ok(pose) if cx.space.has_pose(slot) => {
                    let held = cx.space.held(slot);
                    cx.space.set_local(slot, &cx.space.unless_held(slot, pose));
                    cx.space.put_back(slot, moves && !held.0, turns && !held.1);
                }
                Ok(_) => {}
                Err(_) => cx.outbox.warn(Warning::Overflow { node }),
            }
            unfinished
        });
    }

    fn advanced(&self) -> &[NodeId] {
        self.tweens.nodes()
    }

    fn is_animating(&self) -> bool {
        self.tweens.iter().any(|(_, tweens)| !tweens.paused)
    }

    fn copy(&mut self, from: &Self, copying: &mut Copying<'_>) {
        copying.rows(&mut self.tweens, &from.tweens, Tweens::copy);
    }
}

stored! {
    struct StoredTweening for Tweening {
        "tweens" => tweens: Rows<v1::Tweens>,
    }
}

#[cfg(feature = "serde")]
impl crate::runner::Saved for Tweening {
    const KEY: &str = "tween";
    type Form = stored::StoredTweening;

    fn check(&mut self, _: &mut crate::runner::Loading<'_>) -> Result<(), Error> {
        crate::error::each(&self.tweens, Tweens::validate)
    }
}

/// # Tweens
impl Scene {
    /// Starts a tween from the node's present local pose, in place of any other on the same one of position, rotation and scale.
    pub fn tween(&mut self, node: NodeId, tween: Tween) -> Result<(), Error> {
        let slot = self.require_posed(node)?;
        tween.validate()?;
        self.edit(|own: &mut Tweening, cx| {
            let tweens = own.tweens.get_or_insert_with(node, Tweens::default);
            tweens.start(tween, *cx.space.local(slot));
        });
        Ok(())
    }

    /// The node's unfinished tweens, each with the seconds for which it has run.
    pub fn tweens(&self, node: NodeId) -> impl Iterator<Item = (Tween, f64)> {
        let tweens = self.state_of::<Tweening>().tweens.of(node);
        tweens.into_iter().flat_map(Tweens::running)
    }

    /// Stops the node's tweens where they are.
    pub fn cancel_tweens(&mut self, node: NodeId) -> Result<(), Error> {
        let slot = self.require(node)?;
        self.edit(|own: &mut Tweening, _| own.tweens.discard(slot));
        Ok(())
    }

    /// Whether the node has tweens that are paused.
    pub fn tweens_are_paused(&self, node: NodeId) -> bool {
        let tweens = self.state_of::<Tweening>().tweens.of(node);
        tweens.is_some_and(|tweens| tweens.paused)
    }

    /// Pauses or resumes the node's tweens, if it has any.
    pub fn pause_tweens(&mut self, node: NodeId, paused: bool) -> Result<(), Error> {
        let slot = self.require(node)?;
        self.edit(|own: &mut Tweening, _| {
            if let Some(tweens) = own.tweens.get_mut(slot) {
                tweens.paused = paused;
            }
        });
        Ok(())
    }
}
