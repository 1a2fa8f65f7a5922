//! The way between what a scene holds and what a file does.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use glam::{DMat3, DQuat, DVec2, DVec3};

use crate::drivers;
use crate::model::{Blending, Mode};
use crate::store::{Ring, Table};
use crate::{Axis, BoneMask, Command, Ease, EventKind, Inherit, Marker, NodeId, Pose, Shape, Spot};

/// The stored form of `Live`.
pub(crate) trait Form<Live> {
    fn of(live: &Live) -> Self;

    /// The value is unchecked, and its tables wait for `PerNode::reindex`.
    fn live(self) -> Live;
}

/// A table, in the order of its handles.
pub(crate) type Rows<F> = Vec<(NodeId, F)>;

/// A stored form that is only tables. A driver's is left out of a file when they are all empty.
pub(crate) trait Emptiable {
    fn is_empty(&self) -> bool;
}

impl<F> Emptiable for Vec<F> {
    fn is_empty(&self) -> bool {
        Vec::is_empty(self)
    }
}

impl<F> Emptiable for BTreeMap<NodeId, F> {
    fn is_empty(&self) -> bool {
        BTreeMap::is_empty(self)
    }
}

impl<F> Emptiable for Option<F> {
    fn is_empty(&self) -> bool {
        self.is_none()
    }
}

impl Emptiable for Nothing {
    fn is_empty(&self) -> bool {
        true
    }
}

macro_rules! own_form {
    ($($kind:ty),*) => {$(
        impl Form<$kind> for $kind {
            fn of(live: &Self) -> Self {
                Clone::clone(live)
            }

            fn live(self) -> Self {
                self
            }
        }
    )*};
}

own_form!((), bool, u8, u32, u64, usize, f64, String, Arc<str>);
own_form!(DVec2, DVec3, DQuat, DMat3, [[f64; 4]; 3]);
// Every name in these is public, so it cannot change. Their enums gain variants only at the end.
own_form!(
    NodeId, Pose, Spot, Shape, Axis, Ease, EventKind, Command, BoneMask, Inherit, Mode, Blending
);
own_form!(crate::Sample);
// These are maps from names, so they may gain fields.
own_form!(
    Marker,
    crate::Rail,
    crate::OnRail,
    crate::Tow,
    crate::Remote,
    crate::Boom,
    crate::Feet,
    crate::Collider
);

impl<L, F: Form<L>> Form<Option<L>> for Option<F> {
    fn of(live: &Option<L>) -> Self {
        live.as_ref().map(F::of)
    }

    fn live(self) -> Option<L> {
        self.map(F::live)
    }
}

impl<L, F: Form<L>> Form<[L; 3]> for [F; 3] {
    fn of(live: &[L; 3]) -> Self {
        live.each_ref().map(F::of)
    }

    fn live(self) -> [L; 3] {
        self.map(F::live)
    }
}

impl<A, B, F: Form<A>, G: Form<B>> Form<(A, B)> for (F, G) {
    fn of((a, b): &(A, B)) -> Self {
        (F::of(a), G::of(b))
    }

    fn live(self) -> (A, B) {
        (self.0.live(), self.1.live())
    }
}

impl<L, F: Form<L>> Form<Arc<L>> for F {
    fn of(live: &Arc<L>) -> Self {
        <F as Form<L>>::of(live)
    }

    fn live(self) -> Arc<L> {
        Arc::new(<F as Form<L>>::live(self))
    }
}

impl<L, F: Form<L>> Form<Box<L>> for F {
    fn of(live: &Box<L>) -> Self {
        <F as Form<L>>::of(live)
    }

    fn live(self) -> Box<L> {
        Box::new(<F as Form<L>>::live(self))
    }
}

macro_rules! list_form {
    ($($list:ty $(where L: $bound:ident)?),*) => {$(
        impl<L $(: $bound)?, F: Form<L>> Form<$list> for Vec<F> {
            fn of(live: &$list) -> Self {
                live.iter().map(F::of).collect()
            }

            fn live(self) -> $list {
                self.into_iter().map(F::live).collect()
            }
        }
    )*};
}

list_form!(Vec<L>, VecDeque<L>, Arc<[L]>, Ring<L> where L: Clone);

impl<L, F: Form<L>> Form<BTreeMap<NodeId, L>> for BTreeMap<NodeId, F> {
    fn of(live: &BTreeMap<NodeId, L>) -> Self {
        map_of(live.iter().map(|(&node, value)| (node, F::of(value))))
    }

    fn live(self) -> BTreeMap<NodeId, L> {
        map_of(self.into_iter().map(|(node, value)| (node, value.live())))
    }
}

/// `collect` would add a copy of the sort for each type of value.
pub(super) fn map_of<V>(entries: impl Iterator<Item = (NodeId, V)>) -> BTreeMap<NodeId, V> {
    let mut map = BTreeMap::new();
    map.extend(entries);
    map
}

impl<L, F: Form<L>> Form<Table<L>> for Rows<F> {
    fn of(live: &Table<L>) -> Self {
        let rows = live.sorted();
        rows.map(|(node, value)| (node, F::of(value))).collect()
    }

    fn live(self) -> Table<L> {
        Table::unindexed(self.into_iter().map(|(node, value)| (node, value.live())))
    }
}

/// The form of a driver whose tables are all shared.
#[derive(serde::Serialize, serde::Deserialize)]
pub(crate) struct Nothing;

macro_rules! no_form {
    ($($driver:ty),*) => {$(
        impl Form<$driver> for Nothing {
            fn of(_: &$driver) -> Self {
                Self
            }

            fn live(self) -> $driver {
                Default::default()
            }
        }
    )*};
}

no_form!(drivers::history::Histories, drivers::velocity::Velocities);
