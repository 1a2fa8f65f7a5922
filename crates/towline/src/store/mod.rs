//! Containers that know nothing of poses.

mod bits;
mod paged;
mod per_node;
mod rewindable;
mod ring;
mod sort;
mod table;

pub(crate) use bits::Bits;
pub(crate) use paged::{Pages, SortedSet};
pub(crate) use per_node::{PerNode, Scratch, tables};
pub(crate) use rewindable::Rewindable;
pub(crate) use ring::Ring;
pub(crate) use sort::Sort;
pub(crate) use table::Table;

/// The index of a node's storage, which is the index of its handle.
pub(crate) type Slot = u32;

/// No slot. The top bit stays free for a flag.
pub(crate) const NONE: Slot = (1 << 31) - 1;

/// Defines a struct whose `clone_from` reuses the buffers of its fields, as the derived one does not.
macro_rules! reusing_clone {
    ($(#[$outer:meta])* $vis:vis struct $name:ident $(<$part:ident $(: $bound:ident)?>)? {
        $($(#[$inner:meta])* $field_vis:vis $field:ident: $kind:ty,)*
    }) => {
        $(#[$outer])*
        $vis struct $name $(<$part $(: $bound)?>)? { $($(#[$inner])* $field_vis $field: $kind,)* }

        impl $(<$part: Clone $(+ $bound)?>)? Clone for $name $(<$part>)? {
            fn clone(&self) -> Self {
                Self { $($field: Clone::clone(&self.$field),)* }
            }

            fn clone_from(&mut self, source: &Self) {
                $(self.$field.clone_from(&source.$field);)*
            }
        }
    };
}
pub(crate) use reusing_clone;
