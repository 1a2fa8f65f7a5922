//! Trailers and ropes.

mod hitch;
mod options;

pub use options::Tow;

use super::quarry::{Hunter, Quarry, if_socket};
use crate::driver::{Context, Driver, Hold, Job, Mark, Pass};
use crate::saved::stored;
use crate::store::{Slot, Table, tables};
use crate::{Error, NodeId, Scene, Target};
use hitch::Hitch;

tables! {
    pub(crate) struct Tows {
        trailers: Table<Trailer>,
        socketed: Table<()>,
        /// What it takes to tow again from where the step found the node.
        redos: Table<(Mark, Option<Hitch>)>,
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Trailer {
    tow: Tow,
    quarry: Quarry,
    last: Option<Hitch>,
}

impl Driver for Tows {
    fn prepare(scene: &mut Scene) {
        Self::find_sockets(scene);
    }

    fn anchors(&self) -> impl Iterator<Item = &NodeId> {
        self.trailers.nodes().iter()
    }

    fn jobs_on(&self, slot: Slot) -> u8 {
        self.trailers.contains(slot).into()
    }

    fn reads(&self, job: Job, visit: &mut impl FnMut(NodeId)) {
        self.trailers
            .get(job.slot)
            .and_then(|trailer| trailer.quarry.node)
            .into_iter()
            .for_each(visit);
    }

    fn hold(&self, job: Job) -> Option<Hold> {
        let target = self.trailers.get(job.slot)?.quarry.node?;
        Some(Hold {
            target,
            position: true,
            rotation: true,
        })
    }

    fn place(&mut self, Job { slot, .. }: Job, cx: &mut Context<'_>) {
        let Some(Trailer { tow, quarry, last }) = self.trailers.get_mut(slot) else {
            return;
        };
        let mark = (cx.pass != Pass::Final).then(|| cx.space.mark(slot));
        let earlier = last.take();
        if let Some(hitch) = quarry.sight(&tow.target, cx) {
            let coupling = tow.couple(slot, earlier.as_ref(), hitch, &mut cx.space);
            let placed = tow.pull(slot, earlier.as_ref(), coupling, &mut cx.space);
            cx.warn_unless(placed, slot);
            // A hitch that the node carries has been moved by that, which is no motion of its own.
            *last = quarry
                .sight(&tow.target, cx)
                .map(|hitch| Hitch::now(slot, coupling.moved_to(hitch), &mut cx.space));
        }
        if let Some(mut mark) = mark {
            cx.space.seal(slot, &mut mark);
            self.redos.insert(cx.space.id(slot), (mark, earlier));
        }
    }

    fn take_back(&mut self, Job { slot, .. }: Job, cx: &mut Context<'_>) -> bool {
        let redo = self
            .redos
            .remove(slot)
            .filter(|(mark, _)| cx.space.is_untouched(slot, mark));
        if let Some((trailer, (mark, earlier))) = self.trailers.get_mut(slot).zip(redo) {
            cx.space.take_back(slot, &mark);
            trailer.last = earlier;
        }
        true
    }

    fn close(&mut self, cx: &mut Context<'_>) {
        self.redos.clear();
        for (node, trailer) in self.trailers.iter_mut().filter(|_| cx.dt > 0.0) {
            // A node without a pose has missed this step's motion.
            trailer.last = trailer
                .last
                .take()
                .filter(|_| cx.space.has_pose(node.index()))
                .map(Hitch::settled);
        }
    }

    fn new_axes(&mut self, node: Option<NodeId>, cx: &mut Context<'_>) {
        if node.is_some() {
            return;
        }
        for row in 0..self.trailers.len() {
            let node = self.trailers.nodes()[row];
            if let Some(trailer) = self
                .trailers
                .of(node)
                .filter(|trailer| trailer.tow.hinges(0.0))
            {
                self.found(node, trailer.quarry, cx);
            }
        }
    }
}

impl Hunter for Tows {
    fn socketed(&self) -> &Table<()> {
        &self.socketed
    }

    fn quarry(&self, node: NodeId) -> Option<(&Target, Quarry)> {
        self.trailers
            .of(node)
            .map(|trailer| (&trailer.tow.target, trailer.quarry))
    }

    fn found(&mut self, node: NodeId, quarry: Quarry, cx: &mut Context<'_>) {
        let slot = node.index();
        if let Some(trailer) = self.trailers.get_mut(slot) {
            let hitch = quarry.sight(&trailer.tow.target, cx);
            trailer.quarry = quarry;
            trailer.last = hitch.filter(|_| cx.space.has_pose(slot)).map(|hitch| {
                let coupling = trailer.tow.couple(slot, None, hitch, &mut cx.space);
                Hitch::now(slot, coupling, &mut cx.space)
            });
        }
        self.redos.discard(slot);
        cx.outbox.relink(slot);
    }
}

impl Tows {
    /// Gives a trailer other options for the same hitch.
    fn adjust(&mut self, node: NodeId, tow: Tow, cx: &mut Context<'_>) {
        let Some(trailer) = self.trailers.get_mut(node.index()) else {
            return;
        };
        let (old, quarry) = (std::mem::replace(&mut trailer.tow, tow), trailer.quarry);
        // A hitch that is put higher on its node does not lift the trailer.
        if old.target != trailer.tow.target
            && quarry.node.is_some()
            && let [Some(old), Some(new)] =
                [&old, &trailer.tow].map(|tow| quarry.sight(&tow.target, cx))
        {
            let raised = (new.point - old.point).dot(trailer.tow.hinge_axis(&mut cx.space));
            let redo = self
                .redos
                .get_mut(node.index())
                .and_then(|redo| redo.1.as_mut());
            for hitch in trailer.last.iter_mut().chain(redo) {
                hitch.drop = hitch.drop.map(|drop| drop + raised);
            }
        }
        let drop = trailer.last.as_ref().and_then(|last| last.drop);
        match old.hinges(0.0) == trailer.tow.hinges(drop.unwrap_or_default()) {
            true => cx.outbox.redo(node.index()),
            false => self.found(node, quarry, cx),
        }
    }
}

/// # Towing
impl Scene {
    /// Hitches the node. The hitch's motion counts from where it is now. With the same hitch only
    /// the options change, and a fixed one that has changed has moved.
    pub fn set_tow(
        &mut self,
        node: NodeId,
        tow: impl Into<Option<Tow>>,
    ) -> std::result::Result<(), Error> {
        let tow = tow.into();
        let slot = self.check(node, tow.as_ref(), Tow::validate)?;
        let is_same = self
            .tow(node)
            .zip(tow.as_ref())
            .is_some_and(|(old, new)| old.target.anchor == new.target.anchor);
        let quarry = tow
            .as_ref()
            .filter(|_| !is_same)
            .map(|tow| Quarry::find(self, &tow.target));
        self.edit(
            |own: &mut Tows, cx| match (own.trailers.get_mut(slot), tow) {
                (Some(_), Some(tow)) if is_same => own.adjust(node, tow, cx),
                (_, tow) => {
                    let quarry = quarry.unwrap_or(Quarry { node: None });
                    own.socketed
                        .set(node, if_socket(tow.as_ref().map(|tow| &tow.target)));
                    own.trailers.set(
                        node,
                        tow.map(|tow| Trailer {
                            tow,
                            quarry,
                            last: None,
                        }),
                    );
                    own.found(node, quarry, cx);
                }
            },
        );
        Ok(())
    }

    /// What tows the node.
    pub fn tow(&self, node: NodeId) -> Option<&Tow> {
        Some(&self.state_of::<Tows>().trailers.of(node)?.tow)
    }
}

stored! {
    struct StoredTows for Tows {
        "trailers" => trailers: Rows<StoredTrailer>,
        "redos" => redos: Rows<(crate::driver::StoredMark, Option<hitch::stored::StoredHitch>)>,
        .. socketed
    }

    struct StoredTrailer for Trailer {
        "tow" => tow: Tow,
        "quarry" => quarry: crate::drivers::quarry::stored::StoredQuarry,
        "last" => last: Option<hitch::stored::StoredHitch>,
    }
}

#[cfg(feature = "serde")]
impl crate::driver::Saved for Tows {
    const KEY: &str = "tow";
    type Form = stored::StoredTows;

    fn check(&mut self, _: &mut crate::driver::Loading<'_>) -> crate::error::Result {
        for (node, trailer) in self.trailers.iter() {
            self.socketed
                .set(node, if_socket(Some(&trailer.tow.target)));
        }
        crate::error::each(&self.trailers, |trailer| trailer.tow.validate())
    }
}
