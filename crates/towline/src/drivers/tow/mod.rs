//! Trailers and ropes.

mod hitch;
mod options;

pub use options::Tow;

use crate::runner::{BoundTarget, Context, Copying, Driver, Hold, Job, Name, Space};
use crate::saved::stored;
use crate::store::{Slot, Table, tables};
use crate::{Error, NodeId, Scene};
#[cfg(feature = "serde")]
use crate::{runner::StoredUndo, saved::Form};
use hitch::Hitch;

tables! {
    pub(crate) struct Tows {
        trailers: Table<Trailer>,
        /// Each trailer's `last` at its checkpoint.
        earlier: Table<Option<Hitch>>,
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Trailer {
    tow: Tow,
    bound: BoundTarget,
    last: Option<Hitch>,
}

impl Driver for Tows {
    fn names(&self, holder: NodeId, visit: &mut impl FnMut(Name<'_>)) {
        let trailer = self.trailers.of(holder);
        let name = trailer.and_then(|trailer| trailer.bound.name(&trailer.tow.target));
        name.into_iter().for_each(visit);
    }

    fn bind(&mut self, holder: NodeId, found: &[NodeId], cx: &mut Context<'_>) {
        if let Some(trailer) = self.trailers.get_mut(holder.index()) {
            trailer.bound.node = found.first().copied();
            self.begin(holder.index(), cx);
        }
    }

    fn nodes(&self) -> impl Iterator<Item = &NodeId> {
        self.trailers.nodes().iter()
    }

    fn jobs_on(&self, slot: Slot) -> u8 {
        self.trailers.contains(slot).into()
    }

    fn reads(&self, job: Job, visit: &mut impl FnMut(NodeId)) {
        if let Some(trailer) = self.trailers.get(job.slot) {
            trailer.bound.node.into_iter().for_each(visit);
        }
    }

    fn hold(&self, job: Job) -> Option<Hold> {
        let target = self.trailers.get(job.slot)?.bound.node?;
        Some(Hold {
            target,
            position: true,
            rotation: true,
        })
    }

    fn place(&mut self, Job { slot, .. }: Job, cx: &mut Context<'_>) {
        let Some(Trailer { tow, bound, last }) = self.trailers.get_mut(slot) else {
            return;
        };
        let earlier = last.take();
        if let Some(hitch) = bound.locate(&tow.target, cx) {
            let coupling = tow.couple(slot, earlier.as_ref(), hitch, &mut cx.space);
            let placed = tow.pull(slot, earlier.as_ref(), coupling, &mut cx.space);
            cx.warn_unless(placed, slot);
            // A hitch that the node carries has been moved by that, which is no motion of its own.
            *last = bound
                .locate(&tow.target, cx)
                .map(|hitch| Hitch::now(slot, coupling.moved_to(hitch), &mut cx.space));
        }
    }

    fn checkpoint(&mut self, Job { slot, .. }: Job, space: &Space<'_>) -> bool {
        let last = self.trailers.get(slot).map(|trailer| trailer.last.clone());
        self.earlier.set(space.id(slot), last);
        true
    }

    fn rewind(&mut self, Job { slot, .. }: Job, _: &Space<'_>) -> bool {
        let both = self.trailers.get_mut(slot).zip(self.earlier.remove(slot));
        both.map(|(trailer, earlier)| trailer.last = earlier)
            .is_some()
    }

    fn close(&mut self, cx: &mut Context<'_>) {
        self.earlier.clear();
        for (node, trailer) in self.trailers.iter_mut().filter(|_| cx.dt > 0.0) {
            // A node without a pose has missed this step's motion.
            let has_pose = cx.space.has_pose(node.index());
            trailer.last = trailer.last.take().filter(|_| has_pose).map(Hitch::settled);
        }
    }

    fn new_axes(&mut self, node: Option<NodeId>, cx: &mut Context<'_>) {
        if node.is_some() {
            return;
        }
        for row in 0..self.trailers.len() {
            let node = self.trailers.nodes()[row];
            if (self.trailers.of(node)).is_some_and(|trailer| trailer.tow.hinges(0.0)) {
                self.begin(node.index(), cx);
            }
        }
    }

    fn copy(&mut self, from: &Self, copying: &mut Copying<'_>) {
        copying.rows(
            &mut self.earlier,
            &from.earlier,
            |earlier, axle, copying| {
                let hitch = from
                    .trailers
                    .of(axle)
                    .and_then(|trailer| trailer.bound.node);
                earlier
                    .iter_mut()
                    .for_each(|earlier| earlier.copy(hitch, axle, copying));
            },
        );
        copying.rows(
            &mut self.trailers,
            &from.trailers,
            |Trailer { tow, bound, last }, axle, copying| {
                last.iter_mut()
                    .for_each(|last| last.copy(bound.node, axle, copying));
                copying.target(&mut tow.target, None);
                copying.any_node(&mut bound.node);
            },
        );
    }
}

impl Tows {
    /// The hitch's motion counts from where it is now.
    fn begin(&mut self, slot: Slot, cx: &mut Context<'_>) {
        if let Some(Trailer { tow, bound, last }) = self.trailers.get_mut(slot) {
            let hitch = bound.locate(&tow.target, cx);
            *last = hitch.filter(|_| cx.space.has_pose(slot)).map(|hitch| {
                let coupling = tow.couple(slot, None, hitch, &mut cx.space);
                Hitch::now(slot, coupling, &mut cx.space)
            });
        }
        self.earlier.discard(slot);
        cx.outbox.relink(slot);
    }

    /// Gives a trailer other options for the same hitch.
    fn adjust(&mut self, node: NodeId, tow: Tow, cx: &mut Context<'_>) {
        let Some(trailer) = self.trailers.get_mut(node.index()) else {
            return;
        };
        let (old, bound) = (std::mem::replace(&mut trailer.tow, tow), trailer.bound);
        // A hitch that is put higher on its node does not lift the trailer.
        if old.target != trailer.tow.target
            && bound.node.is_some()
            && let [Some(old), Some(new)] =
                [&old, &trailer.tow].map(|tow| bound.locate(&tow.target, cx))
        {
            let raised = (new.point - old.point).dot(trailer.tow.hinge_axis(&mut cx.space));
            let earlier = self.earlier.get_mut(node.index()).and_then(Option::as_mut);
            for hitch in trailer.last.iter_mut().chain(earlier) {
                hitch.drop = hitch.drop.map(|drop| drop + raised);
            }
        }
        let drop = trailer.last.as_ref().and_then(|last| last.drop);
        match old.hinges(0.0) == trailer.tow.hinges(drop.unwrap_or_default()) {
            true => cx.outbox.redo(node.index()),
            false => self.begin(node.index(), cx),
        }
    }
}

/// # Towing
impl Scene {
    /// Hitches the node. The hitch's motion counts from where it is now. With the same hitch only
    /// the options change, and a fixed one that has changed has moved.
    pub fn set_tow(&mut self, node: NodeId, tow: impl Into<Option<Tow>>) -> Result<(), Error> {
        let tow = tow.into();
        let slot = self.check(node, tow.as_ref(), Tow::validate)?;
        let both = self.tow(node).zip(tow.as_ref());
        let is_same = both.is_some_and(|(old, new)| old.target.anchor == new.target.anchor);
        self.edit(|own: &mut Tows, cx| match tow {
            Some(tow) if is_same => own.adjust(node, tow, cx),
            tow => {
                let trailer = tow.map(|tow| Trailer {
                    bound: BoundTarget::new(&tow.target, NodeId::DANGLING),
                    tow,
                    last: None,
                });
                own.trailers.set(node, trailer);
                own.begin(slot, cx);
            }
        });
        if !is_same {
            self.bind_names::<Tows>(node);
        }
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
        "redos" => earlier: Rows<StoredCheckpoint>,
    }

    struct StoredTrailer for Trailer {
        "tow" => tow: Tow,
        "quarry" => bound: crate::runner::StoredBoundTarget,
        "last" => last: Option<hitch::stored::StoredHitch>,
    }
}

/// The journal's write, and the hitch.
#[cfg(feature = "serde")]
type StoredCheckpoint = (StoredUndo, Option<hitch::stored::StoredHitch>);

#[cfg(feature = "serde")]
impl Form<Option<Hitch>> for StoredCheckpoint {
    fn of(live: &Option<Hitch>) -> Self {
        (StoredUndo::blank(), Form::of(live))
    }

    fn live(self) -> Option<Hitch> {
        self.1.live()
    }
}

#[cfg(feature = "serde")]
impl crate::runner::Saved for Tows {
    const KEY: &str = "tow";
    type Form = stored::StoredTows;

    fn swap_journal(form: &mut Self::Form, part: &mut crate::runner::JournalPart) {
        for (node, (undo, _)) in &mut form.earlier {
            std::mem::swap(undo, part.own_write(*node));
        }
    }

    fn check(&mut self, _: &mut crate::runner::Loading<'_>) -> crate::error::Result {
        crate::error::each(&self.trailers, |trailer| trailer.tow.validate())
    }
}
