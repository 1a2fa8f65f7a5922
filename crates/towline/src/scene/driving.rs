//! The way from a driver's calls to its state, and from what it reports to the rest of the scene.

use super::Scene;
use crate::drivers::{Drivers, Listed};
use crate::runner::{Context, Order, Pass, Shared, Space};
use crate::store::Slot;
use crate::{Error, NodeId};

impl Scene {
    #[inline(always)]
    pub(crate) fn state_of<D: Listed>(&self) -> &D {
        D::of(&self.state.driving.drivers)
    }

    #[inline(always)]
    pub(crate) fn shared(&self) -> &Shared {
        &self.state.shared
    }

    /// Lets a call change a driver's state, with no time passing. Its events wait for `raise_gathered`.
    #[inline(always)]
    pub(crate) fn edit<D: Listed, R>(
        &mut self,
        edit: impl FnOnce(&mut D, &mut Context<'_>) -> R,
    ) -> R {
        self.with_drivers(0.0, Pass::Final, |drivers, _, cx| {
            edit(D::of_mut(drivers), cx)
        })
    }

    #[inline(always)]
    pub(crate) fn drivers(&self) -> &Drivers {
        &self.state.driving.drivers
    }

    /// `edit`, for all drivers.
    #[inline(always)]
    pub(crate) fn edit_drivers(&mut self, edit: impl FnOnce(&mut Drivers, &mut Context<'_>)) {
        self.with_drivers(0.0, Pass::Final, |drivers, _, cx| edit(drivers, cx));
    }

    #[inline(always)]
    pub(super) fn with_drivers<R>(
        &mut self,
        dt: f64,
        pass: Pass,
        work: impl FnOnce(&mut Drivers, &mut Order, &mut Context<'_>) -> R,
    ) -> R {
        let state = &mut self.state;
        let mut cx = Context {
            space: Space::new(&mut self.hierarchy, &mut state.space),
            shared: &mut state.shared,
            journal: &mut state.driving.journal,
            outbox: &mut self.scratch.outbox,
            time: state.clock.time,
            dt,
            pass,
            cast: None,
        };
        let result = work(&mut state.driving.drivers, &mut self.order, &mut cx);
        if self.scratch.outbox.has_news() {
            self.take_news();
        }
        result
    }

    #[inline(never)]
    pub(super) fn take_news(&mut self) {
        let (outbox, state) = (&mut self.scratch.outbox, &mut self.state);
        if std::mem::take(&mut outbox.regrouped) {
            self.order.note_new_member();
        }
        for slot in outbox.relinked.drain(..) {
            self.order.note_new_jobs(slot);
            let hold = state.driving.drivers.hold_on(slot);
            state.space.holds.set(self.hierarchy.id(slot), hold);
        }
        let is_watching = self.hierarchy.is_watching();
        for slot in outbox.changed.drain(..).filter(|_| is_watching) {
            state.changed.insert(self.hierarchy.id(slot), ());
        }
        for warning in outbox.warnings.drain(..) {
            let Some((node, kind)) = warning.key() else {
                continue;
            };
            let given = state.warned.get_or_insert_with(node, || 0);
            if *given & kind == 0 {
                *given |= kind;
                self.warnings.push(warning);
            }
        }
    }

    /// The handle of a living slot.
    #[inline]
    pub(crate) fn id(&self, slot: Slot) -> NodeId {
        self.hierarchy.id(slot)
    }

    /// The slot of a living node.
    #[inline]
    pub(crate) fn require(&self, node: NodeId) -> Result<Slot, Error> {
        self.hierarchy.require(node)
    }

    #[inline]
    pub(crate) fn require_posed(&self, node: NodeId) -> Result<Slot, Error> {
        self.hierarchy.require_posed(node)
    }

    pub(crate) fn require_room(&self, nodes: usize) -> Result<(), Error> {
        self.hierarchy.require_room(nodes)
    }

    /// The slot of a living node, if the value to give it is valid.
    pub(crate) fn check<T>(
        &self,
        node: NodeId,
        value: Option<&T>,
        validate: fn(&T) -> Result<(), Error>,
    ) -> Result<Slot, Error> {
        let slot = self.require(node)?;
        value.map_or(Ok(()), validate).map(|()| slot)
    }
}
