//! Drivers that users write.

mod alias;
mod api;
mod erased;
mod installed;
#[cfg(feature = "serde")]
mod saving;

pub use api::{CustomDriver, DriverContext};

use std::sync::Arc;

use super::Listed;
use crate::runner::{Context, Copying, Driver, Job, Space};
use crate::store::{PerNode, Slot, Table, tables};
use crate::{Error, NodeId, Scene};
use erased::AnyDriver;
use installed::{Installed, Links};

tables! {
    pub(crate) struct Customs {
        /// Each node's drivers, in the order in which they were first set.
        drivers: Table<Vec<Installed>>,
        names: Names,
    }
}

#[cfg(feature = "serde")]
type Names = Arc<Vec<saving::Codec>>;
#[cfg(not(feature = "serde"))]
type Names = ();

impl PerNode for Names {}

impl Customs {
    fn job(slot: Slot, place: usize) -> Job {
        let (driver, part) = (Self::RANK, place as u8);
        Job { slot, driver, part }
    }

    fn get(&self, job: Job) -> Option<&Installed> {
        self.drivers.get(job.slot)?.get(usize::from(job.part))
    }

    fn get_mut(&mut self, job: Job) -> Option<&mut Installed> {
        self.drivers
            .get_mut(job.slot)?
            .get_mut(usize::from(job.part))
    }

    /// Where the node's driver of this type is among its others.
    fn place_of<D: CustomDriver>(&self, node: NodeId) -> Option<usize> {
        let mut own = self.drivers.of(node)?.iter();
        own.position(|installed| installed.driver.get::<D>().is_some())
    }
}

impl Customs {
    pub(crate) fn holders(&self) -> &[NodeId] {
        self.drivers.nodes()
    }

    /// The type of the job's driver.
    pub(crate) fn name_of(&self, job: Job) -> Option<String> {
        Some(format!("{:?}", self.get(job)?.driver))
    }
}

impl Driver for Customs {
    const SCALES: bool = true;
    /// A driver that only moves other nodes needs no pose of its own.
    const NEEDS_POSE: bool = false;

    fn nodes(&self) -> impl Iterator<Item = &NodeId> {
        self.drivers.nodes().iter()
    }

    fn jobs_on(&self, slot: Slot) -> u8 {
        self.drivers.get(slot).map_or(0, |own| own.len() as u8)
    }

    fn reads(&self, job: Job, visit: &mut impl FnMut(NodeId)) {
        if let Some(installed) = self.get(job) {
            installed.links.reads.iter().copied().for_each(visit);
        }
    }

    fn writes(&self, job: Job, visit: &mut impl FnMut(NodeId)) {
        if let Some(installed) = self.get(job) {
            installed.links.writes.iter().copied().for_each(visit);
        }
    }

    fn checkpoint(&mut self, job: Job, _: &Space<'_>) -> bool {
        self.get_mut(job).map(Installed::checkpoint).is_some()
    }

    fn place(&mut self, job: Job, cx: &mut Context<'_>) {
        if let Some(installed) = self.get_mut(job) {
            installed.step(cx.space.id(job.slot), cx);
        }
    }

    fn rewind(&mut self, job: Job, _: &Space<'_>) -> bool {
        self.get_mut(job).is_some_and(Installed::rewind)
    }

    fn is_repeatable(&self, _: Job) -> bool {
        false
    }

    fn close(&mut self, cx: &mut Context<'_>) {
        let all = self.drivers.iter_mut().flat_map(|(_, own)| own);
        for installed in all {
            installed.has_checkpoint = false;
            installed.is_fresh &= cx.dt == 0.0;
            if let Some(alias) = &mut installed.alias
                && cx.dt > 0.0
                && !alias.moves.is_empty()
            {
                Arc::make_mut(alias).moves = Vec::new();
            }
        }
    }

    fn copy(&mut self, from: &Self, copying: &mut Copying<'_>) {
        #[cfg(feature = "serde")]
        if copying.is_extracting() {
            self.names.clone_from(&from.names);
        }
        copying.rows(&mut self.drivers, &from.drivers, |list, node, copying| {
            list.iter_mut()
                .for_each(|installed| installed.copy(node, copying));
        });
    }
}

/// The custom drivers that have been taken from a node, for an adapter to give back.
#[doc(hidden)]
#[derive(Debug, Clone, Default)]
pub struct TakenDrivers(Vec<Installed>);

/// # Drivers of your own
impl Scene {
    /// Gives the node a driver, in place of any of the same type. It runs from the next step on,
    /// and dies with the node.
    ///
    /// On any one node, custom drivers write after the built-in ones: first by the handle of the
    /// node that they were set on, then in the order in which they were first set there.
    ///
    /// The driver of a [copy](Self::insert) holds its original's handles. So does one that replaces it
    /// and lists only those, as a changed clone does.
    ///
    /// # Errors
    ///
    /// [`Error::Driver`] if the node has drivers of 255 other types.
    pub fn set_driver<D: CustomDriver>(&mut self, node: NodeId, driver: D) -> Result<(), Error> {
        let slot = self.require(node)?;
        let (own, reads, writes) = (self.state_of::<Customs>(), driver.reads(), driver.writes());
        let old = own
            .place_of::<D>(node)
            .and_then(|place| own.get(Customs::job(slot, place)));
        let aliased = old
            .and_then(|old| old.alias.clone())
            .and_then(|alias| Some((alias.translate(node, &reads, &writes)?, alias)));
        let (links, alias) = aliased.unzip();
        let mut new = Installed {
            links: Arc::new(links.unwrap_or_else(|| Links::new(node, reads, writes))),
            alias,
            driver: AnyDriver::new(driver),
            before: None,
            has_checkpoint: false,
            is_fresh: false,
        };
        self.edit(|own: &mut Customs, cx| {
            new.is_fresh = new.meets_jumps(node, &cx.space);
            let place = own.place_of::<D>(node);
            let list = own.drivers.get_or_insert_with(node, Vec::new);
            match place {
                // Changing only its numbers, as a game may on every frame, leaves the order alone.
                Some(place) if list[place].links == new.links => {
                    new.is_fresh = list[place].is_fresh;
                    list[place] = new;
                    cx.outbox.redo(slot);
                    return Ok(());
                }
                Some(place) => list[place] = new,
                None if list.len() < u8::MAX.into() => list.push(new),
                None => {
                    let name = format!("{:?}", new.driver);
                    let cause = "its node has 255 others".into();
                    return Err(Error::Driver { name, cause });
                }
            }
            cx.outbox.relink(slot);
            Ok(())
        })
    }

    /// The node's driver of this type, as the last step left it.
    pub fn driver<D: CustomDriver>(&self, node: NodeId) -> Option<&D> {
        let own = self.state_of::<Customs>().drivers.of(node)?;
        own.iter().find_map(|installed| installed.driver.get())
    }

    /// Takes all the node's custom drivers away, between steps.
    #[doc(hidden)]
    pub fn take_drivers(&mut self, node: NodeId) -> TakenDrivers {
        self.edit(|own: &mut Customs, cx| {
            let slot = own.drivers.of(node).map(|_| node.index());
            slot.inspect(|&slot| cx.outbox.unlink(slot));
            let taken = slot.and_then(|slot| own.drivers.remove(slot));
            let taken = taken.unwrap_or_default();
            for place in (0..taken.len()).rev() {
                cx.journal.remove_job(Customs::job(node.index(), place));
            }
            TakenDrivers(taken)
        })
    }

    /// Gives back what [`take_drivers`](Self::take_drivers) took, unless the node has died or got others.
    #[doc(hidden)]
    pub fn return_drivers(&mut self, node: NodeId, TakenDrivers(mut drivers): TakenDrivers) {
        let has_others = self.state_of::<Customs>().drivers.of(node).is_some();
        if self.contains(node) && !drivers.is_empty() && !has_others {
            self.edit(|own: &mut Customs, cx| {
                for installed in &mut drivers {
                    installed.is_fresh = installed.meets_jumps(node, &cx.space);
                }
                own.drivers.insert(node, drivers);
                cx.outbox.relink(node.index());
            });
        }
    }

    /// Removes the node's driver of this type, if it has one. What it moved stays where it is.
    pub fn remove_driver<D: CustomDriver>(&mut self, node: NodeId) -> Result<(), Error> {
        let slot = self.require(node)?;
        self.edit(|own: &mut Customs, cx| {
            if let Some((place, list)) = own.place_of::<D>(node).zip(own.drivers.get_mut(slot)) {
                list.remove(place);
                cx.journal.remove_job(Customs::job(slot, place));
                if list.is_empty() {
                    own.drivers.remove(slot);
                }
                cx.outbox.unlink(slot);
            }
        });
        Ok(())
    }
}
