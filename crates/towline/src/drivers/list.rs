//! Makes everything that is done to all drivers alike from one list of them. Dispatch is static.

use super::Drivers;
use crate::runner::Driver;

/// A driver that is in the list. Its calls need this, so one that is left out does not compile.
pub(crate) trait Listed: Driver {
    /// Its place in the list.
    const RANK: u8;

    fn of(drivers: &Drivers) -> &Self;

    fn of_mut(drivers: &mut Drivers) -> &mut Self;
}

/// Defines `Drivers`, which holds the state of each and passes every call of `Driver` on.
macro_rules! list {
    ($($name:ident: $kind:ty,)*) => {
        use $crate::runner::{Context, Driver, Entry, Job, Jobs, Name};
        use $crate::store::Slot;

        $crate::store::tables! {
            pub(crate) struct Drivers { $($name: $kind,)* }
        }

        #[allow(non_camel_case_types)]
        enum Rank { $($name,)* }

        $(impl Listed for $kind {
            const RANK: u8 = Rank::$name as u8;

            #[inline(always)]
            fn of(drivers: &Drivers) -> &Self {
                &drivers.$name
            }

            #[inline(always)]
            fn of_mut(drivers: &mut Drivers) -> &mut Self {
                &mut drivers.$name
            }
        })*

        impl Drivers {
            /// By rank.
            pub(crate) const NAMES: &[&str] = &[$(stringify!($name)),*];

            /// `Jobs::on`, with those that a later driver has put out of work.
            pub(crate) fn all_jobs_on(&self, slot: Slot) -> Vec<Job> {
                let counts = (0..).zip([$(self.$name.jobs_on(slot)),*]);
                let jobs = |(driver, count)| (0..count).map(move |part| Job { slot, driver, part });
                counts.flat_map(jobs).collect()
            }

            pub(crate) fn open(&mut self, cx: &mut Context<'_>) {
                $(self.$name.open(cx);)*
            }

            pub(crate) fn advance(&mut self, cx: &mut Context<'_>) {
                $(self.$name.advance(cx);)*
                $(self.$name.observe(cx);)*
            }

            pub(crate) fn advanced(&self, mut visit: impl FnMut($crate::NodeId)) {
                $(self.$name.advanced().iter().copied().for_each(&mut visit);)*
            }

            #[inline]
            pub(crate) fn has_jobs(&self) -> bool {
                $(self.$name.nodes().next().is_some())||*
            }

            pub(crate) fn bind(&mut self, rank: u8, holder: $crate::NodeId, found: &[$crate::NodeId], cx: &mut Context<'_>) {
                $(if rank == Rank::$name as u8 {
                    self.$name.bind(holder, found, cx);
                })*
                self.note_bound(rank, holder, cx);
            }

            pub(crate) fn prepare(&mut self, cx: &mut Context<'_>) {
                $(self.$name.prepare(cx);)*
            }

            pub(crate) fn before_handlers(&mut self, cause: &$crate::event::Cause, cx: &mut Context<'_>) {
                $(self.$name.before_handlers(cause, cx);)*
            }

            pub(crate) fn close(&mut self, cx: &mut Context<'_>) {
                $(self.$name.close(cx);)*
            }

            #[inline(always)]
            pub(crate) fn attaching(&mut self, slot: Slot, cx: &mut Context<'_>) {
                $(self.$name.attaching(slot, cx);)*
            }

            #[inline(always)]
            pub(crate) fn leaving(&mut self, slot: Slot, cx: &mut Context<'_>) {
                $(self.$name.leaving(slot, cx);)*
            }

            #[inline(always)]
            pub(crate) fn attached(&mut self, slot: Slot, cx: &mut Context<'_>) {
                $(self.$name.attached(slot, cx);)*
            }

            pub(crate) fn new_axes(&mut self, node: Option<$crate::NodeId>, cx: &mut Context<'_>) {
                $(self.$name.new_axes(node, cx);)*
            }

            #[inline(always)]
            pub(crate) fn minds_jumps(&self, slot: Option<Slot>) -> bool {
                $(self.$name.minds_jumps(slot))||*
            }

            /// The hold of the node's last job that has one.
            pub(crate) fn hold_on(&self, slot: Slot) -> Option<$crate::runner::Hold> {
                let mut hold = None;
                self.on(slot, |job| {
                    $(if job.driver == Rank::$name as u8 {
                        hold = self.$name.hold(job).or(hold);
                    })*
                });
                hold
            }

            pub(crate) fn copy(&mut self, from: &Self, copying: &mut $crate::runner::Copying<'_>) {
                $(self.$name.copy(&from.$name, copying);)*
            }

            pub(crate) fn copied(&mut self, copies: &[$crate::NodeId], cx: &mut Context<'_>) {
                $(self.$name.copied(copies, cx);)*
                self.bind_copied_springs(copies, cx);
            }

            pub(crate) fn bytes_beside_tables(&self) -> usize {
                0 $(+ self.$name.bytes_beside_tables())*
            }

            pub(crate) fn is_animating(&self) -> bool {
                $(self.$name.is_animating())||*
            }
        }

        // These ask every driver, which is too much code to copy for each caller.
        impl Drivers {
            fn visit_jobs(&self, slot: Slot, visit: &mut dyn FnMut(Job)) {
                let mut first = 0;
                $(if <$kind>::REPLACES_EARLIER && self.$name.jobs_on(slot) > 0 {
                    first = Rank::$name as u8;
                })*
                $(if Rank::$name as u8 >= first {
                    for part in 0..self.$name.jobs_on(slot) {
                        visit(Job { slot, driver: Rank::$name as u8, part });
                    }
                })*
            }

            fn visit_reads(&self, job: Job, mut visit: &mut dyn FnMut($crate::NodeId)) {
                $(if job.driver == Rank::$name as u8 {
                    self.$name.reads(job, &mut visit);
                })*
            }

            fn visit_writes(&self, job: Job, mut visit: &mut dyn FnMut($crate::NodeId)) {
                $(if job.driver == Rank::$name as u8 {
                    self.$name.writes(job, &mut visit);
                })*
            }
        }

        impl Jobs for Drivers {
            fn nodes(&self, mut visit: impl FnMut(Slot)) {
                $(self.$name.nodes().for_each(|node| visit(node.index()));)*
            }

            #[inline]
            fn on(&self, slot: Slot, mut visit: impl FnMut(Job)) {
                self.visit_jobs(slot, &mut visit);
            }

            fn names(&self, holder: $crate::NodeId, mut visit: impl FnMut(u8, Name<'_>)) {
                $(self.$name.names(holder, &mut |name| visit(Rank::$name as u8, name));)*
            }

            #[inline]
            fn reads(&self, job: Job, mut visit: impl FnMut($crate::NodeId)) {
                self.visit_reads(job, &mut visit);
            }

            fn groups(&self, mut visit: impl FnMut($crate::NodeId)) {
                if $(self.$name.reads_group())||* {
                    $(self.$name.group().iter().copied().for_each(&mut visit);)*
                }
            }

            #[inline]
            fn reads_group(&self, job: Job) -> bool {
                ($(job.driver == Rank::$name as u8 && self.$name.reads_group())||*)
                    && ($(!self.$name.group().is_empty())||*)
            }

            #[inline]
            fn writes(&self, job: Job, mut visit: impl FnMut($crate::NodeId)) {
                self.visit_writes(job, &mut visit);
            }

            fn has_layer(&self, job: Job) -> bool {
                $(job.driver == Rank::$name as u8 && <$kind>::HAS_LAYER)||*
            }

            fn goes_down(&self, job: Job) -> bool {
                $(job.driver == Rank::$name as u8 && <$kind>::GOES_DOWN)||*
            }

            fn place_all(&mut self, entries: &[Entry], cx: &mut Context<'_>) {
                for run in entries.chunk_by(|a, b| a.job.driver == b.job.driver) {
                    $(if run[0].job.driver == Rank::$name as u8 {
                        self.$name.place_all(run, cx);
                    })*
                }
            }

            fn take_back(&mut self, job: Job, cx: &mut Context<'_>) -> bool {
                $(job.driver == Rank::$name as u8 && $crate::runner::take_back(&mut self.$name, job, cx))||*
            }
        }

        #[cfg(feature = "serde")]
        list::stored_list! { $($name: $kind,)* }
    };
}
pub(crate) use list;

/// Defines `StoredDrivers`: a map from each driver's key to its form, without those that have
/// nothing to save. A new driver therefore changes no old file, in any serde format.
#[cfg(feature = "serde")]
macro_rules! stored_list {
    ($($name:ident: $kind:ty,)*) => {
        use $crate::runner::{Loading, Saved};
        use $crate::saved::Form;

        impl Drivers {
            pub(crate) fn check(&mut self, loading: &mut Loading<'_>) -> $crate::error::Result {
                $(self.$name.check(loading)?;)*
                self.bind_loaded_springs(loading);
                Ok(())
            }

            pub(crate) fn forget_history(&mut self) {
                $(self.$name.forget_history();)*
            }
        }

        #[derive(Default)]
        pub(crate) struct StoredDrivers { $(pub(crate) $name: Option<<$kind as Saved>::Form>,)* }

        impl Form<Driving> for StoredDrivers {
            fn of(Driving { drivers, journal, .. }: &Driving) -> Self {
                Self { $($name: drivers.$name.form_if_any(journal.part(<$kind>::RANK)),)* }
            }

            fn live(self) -> Driving {
                let mut live = Driving::default();
                $(if let Some(mut form) = self.$name {
                    let mut part = live.journal.part(<$kind>::RANK);
                    <$kind>::swap_journal(&mut form, &mut part);
                    live.journal.add_part(<$kind>::RANK, part);
                    live.drivers.$name = form.live();
                })*
                live
            }
        }

        impl serde::Serialize for StoredDrivers {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                use serde::ser::SerializeMap;
                let count = 0 $(+ usize::from(self.$name.is_some()))*;
                let mut map = serializer.serialize_map(Some(count))?;
                $(if let Some(form) = &self.$name {
                    map.serialize_entry(<$kind>::KEY, form)?;
                })*
                map.end()
            }
        }

        impl<'de> serde::Deserialize<'de> for StoredDrivers {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_map(Self::default())
            }
        }

        impl<'de> serde::de::Visitor<'de> for StoredDrivers {
            type Value = Self;

            fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str("the state of each driver")
            }

            fn visit_map<A: serde::de::MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
                while let Some(key) = map.next_key::<String>()? {
                    $(if key == <$kind>::KEY {
                        self.$name = Some(map.next_value()?);
                        continue;
                    })*
                    let cause = format!("the driver {key:?} is unknown; open it with a newer towline");
                    return Err(serde::de::Error::custom(cause));
                }
                Ok(self)
            }
        }
    };
}
#[cfg(feature = "serde")]
pub(crate) use stored_list;
