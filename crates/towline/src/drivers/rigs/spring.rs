use super::{Remembered, Rig, Spring, Work, listed_rig};
use crate::drivers::springs::{Body, Frame, Joint, Swing};
use crate::model::secondary::Tail;
use crate::runner::{Copying, Space};
use crate::solve::limb::MOST_BONES;
use crate::solve::spring::Forces;
use crate::{NodeId, Target};

impl Remembered for Swing {
    #[cfg(feature = "serde")]
    type Stored = crate::drivers::springs::StoredSwing;

    const HAS_PLACES: bool = true;

    /// Joints that are in its next chain too swing on.
    fn release(&mut self) {}

    #[inline(always)]
    fn fetch(&self) {
        Self::fetch(self);
    }

    fn open(&mut self, space: &Space<'_>) {
        self.follow_teleports(space);
    }

    fn close(&mut self) {
        self.forget_teleports();
    }

    fn copy(&mut self, copying: &mut Copying<'_>) {
        Self::copy(self, copying);
    }

    #[cfg(feature = "serde")]
    fn check(&self) -> crate::error::Result {
        Self::check(self)
    }
}

impl Spring {
    /// Fills the strands, unless the chain is too short. With `is_laid` it may have been written.
    fn gather(&self, is_laid: bool, work: &mut Work<'_, '_>) -> Option<()> {
        let (strands, cx) = (&mut work.buffers.strands, &mut *work.cx);
        let slots = &mut [work.slot; MOST_BONES + 1][..=self.bones];
        for link in (0..self.bones).rev() {
            slots[link] = cx.space.frame(slots[link + 1])?.slot;
        }
        strands.clear(work.holder, is_laid.then_some(work.driver), cx);
        for &node in self.colliders.iter() {
            let frame = Frame::Anchor(strands.add_anchor(node, cx));
            if let Some(&collider) = cx.shared.colliders.of(node) {
                let body = strands.add_body(frame, Body::Scene(collider));
                strands.met.push(body);
            }
        }
        let center = self.center.map(|center| strands.add_anchor(center, cx));
        for (link, &slot) in slots.iter().enumerate() {
            let joint = (link < self.bones).then(|| Joint {
                tail: Tail::Bone(link + 1),
                forces: Forces {
                    stiffness: self.stiffness,
                    drag: self.drag,
                    gravity: self.gravity,
                    radius: self.radius,
                },
                center,
                met: 0..strands.met.len(),
            });
            strands.add_link(cx.space.id(slot), link.checked_sub(1), joint, cx);
        }
        Some(())
    }
}

impl Rig for Spring {
    type Memory = Swing;

    /// A spring that hangs from the tip of another needs that one's result.
    const GOES_DOWN: bool = true;

    listed_rig!("spring", "springs");

    fn targets(&self) -> impl Iterator<Item = &Target> {
        std::iter::empty()
    }

    fn targets_mut(&mut self) -> impl Iterator<Item = &mut Target> {
        std::iter::empty()
    }

    fn others(&self) -> impl Iterator<Item = NodeId> {
        self.colliders.iter().copied().chain(self.center)
    }

    fn copy(&mut self, copying: &mut Copying<'_>) {
        let colliders = std::sync::Arc::make_mut(&mut self.colliders);
        colliders.iter_mut().for_each(|node| copying.node(node));
        copying.any_node(&mut self.center);
    }

    fn joints(&self) -> usize {
        self.bones
    }

    fn begin(&self, work: &mut Work<'_, '_>, swing: &mut Swing) {
        if self.gather(true, work).is_some() {
            swing.begin(&mut work.buffers.strands, work.cx);
        }
    }

    fn solve(&self, work: &mut Work<'_, '_>, swing: &mut Swing) {
        match self.gather(false, work) {
            Some(()) => swing.place(&mut work.buffers.strands, self.weight, work.driver, work.cx),
            None => *swing = Swing::default(),
        }
    }
}
