use std::ops::{Deref, DerefMut};

use super::Slot;
use crate::NodeId;

/// State that is kept for some of the nodes.
pub(crate) trait PerNode {
    /// Drops what was kept for a node that has died.
    fn forget(&mut self, _slot: Slot) {}

    /// Whether there is nothing to save.
    #[cfg_attr(not(feature = "serde"), allow(dead_code))]
    fn is_blank(&self) -> bool {
        true
    }

    /// The bytes that a copy moves.
    fn size_in_bytes(&self) -> usize {
        0
    }

    /// Makes what was read from a file usable. The error is a node that is dead or listed twice.
    #[cfg_attr(not(feature = "serde"), allow(dead_code))]
    fn reindex(&mut self, _alive: &dyn Fn(NodeId) -> bool) -> Result<(), NodeId> {
        Ok(())
    }
}

/// Defines a struct of tables, so that no despawn, snapshot or load can leave one of them out.
macro_rules! tables {
    ($(#[$outer:meta])* $vis:vis struct $name:ident {
        $($(#[$inner:meta])* $field_vis:vis $field:ident: $kind:ty,)*
    }) => {
        $crate::store::reusing_clone! {
            $(#[$outer])*
            #[derive(Debug, Default)]
            $vis struct $name { $($(#[$inner])* $field_vis $field: $kind,)* }
        }

        impl $crate::store::PerNode for $name {
            #[inline(always)]
            fn forget(&mut self, slot: $crate::store::Slot) {
                $($crate::store::PerNode::forget(&mut self.$field, slot);)*
            }

            fn is_blank(&self) -> bool {
                $($crate::store::PerNode::is_blank(&self.$field))&&*
            }

            fn size_in_bytes(&self) -> usize {
                0 $(+ $crate::store::PerNode::size_in_bytes(&self.$field))*
            }

            fn reindex(
                &mut self,
                alive: &dyn Fn($crate::NodeId) -> bool,
            ) -> ::std::result::Result<(), $crate::NodeId> {
                $($crate::store::PerNode::reindex(&mut self.$field, alive)?;)*
                Ok(())
            }
        }
    };
}
pub(crate) use tables;

/// A buffer that is filled anew before each use. No copy, snapshot or saved state takes it along.
#[derive(Debug, Default)]
pub(crate) struct Scratch<T>(T);

impl<T> PerNode for Scratch<T> {}

impl<T: Default> Clone for Scratch<T> {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _: &Self) {}
}

impl<T> Deref for Scratch<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Scratch<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}
