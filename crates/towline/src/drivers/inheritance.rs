//! Where a saved state holds the links that pass on only some channels. It moves nothing.

use crate::Inherit;
use crate::runner::Copying;
use crate::runner::Driver;
use crate::saved::stored;
use crate::store::{PerNode, Table};

/// In a scene it is empty, as the hierarchy knows them.
#[derive(Debug, Clone, Default)]
pub(crate) struct Inheritance {
    #[cfg_attr(not(feature = "serde"), allow(dead_code))]
    pub(crate) links: Table<Inherit>,
}

impl PerNode for Inheritance {
    fn is_blank(&self) -> bool {
        self.links.is_empty()
    }

    fn reindex(&mut self, alive: &dyn Fn(crate::NodeId) -> bool) -> Result<(), crate::NodeId> {
        self.links.reindex(alive)
    }
}

impl Driver for Inheritance {
    fn copy(&mut self, _: &Self, _: &mut Copying<'_>) {}
}

stored! {
    struct StoredInheritance for Inheritance {
        "links" => links: Rows<Inherit>,
    }
}

#[cfg(feature = "serde")]
impl crate::runner::Saved for Inheritance {
    const KEY: &str = "inherit";
    type Form = stored::StoredInheritance;

    fn check(&mut self, loading: &mut crate::runner::Loading<'_>) -> crate::error::Result {
        for (node, &inherit) in std::mem::take(&mut self.links).iter() {
            loading.hierarchy.set_inherit(node.index(), inherit);
        }
        Ok(())
    }
}
