//! A custom driver of any type.

use std::any::Any;
use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};

use super::{CustomDriver, DriverContext};
use crate::NodeId;

trait Erased: Any + Send + Sync {
    fn step(&mut self, node: NodeId, context: &mut DriverContext<'_>);

    fn boxed(&self) -> Box<dyn Erased>;

    fn copy_into(&self, other: &mut Box<dyn Erased>);

    fn type_name(&self) -> &'static str;
}

impl<D: CustomDriver> Erased for D {
    fn step(&mut self, node: NodeId, context: &mut DriverContext<'_>) {
        CustomDriver::step(self, node, context);
    }

    fn boxed(&self) -> Box<dyn Erased> {
        Box::new(self.clone())
    }

    fn copy_into(&self, other: &mut Box<dyn Erased>) {
        match (&mut **other as &mut dyn Any).downcast_mut::<D>() {
            Some(same) => same.clone_from(self),
            None => *other = self.boxed(),
        }
    }

    fn type_name(&self) -> &'static str {
        std::any::type_name::<D>()
    }
}

pub(crate) struct AnyDriver(Box<dyn Erased>);

// A scene that holds one stays usable after a panic, whatever state the driver was left in.
impl UnwindSafe for AnyDriver {}
impl RefUnwindSafe for AnyDriver {}

impl AnyDriver {
    pub(super) fn new(driver: impl CustomDriver) -> Self {
        Self(Box::new(driver))
    }

    pub(super) fn get<D: CustomDriver>(&self) -> Option<&D> {
        (&*self.0 as &dyn Any).downcast_ref()
    }

    pub(super) fn step(&mut self, node: NodeId, context: &mut DriverContext<'_>) {
        self.0.step(node, context);
    }
}

impl Clone for AnyDriver {
    fn clone(&self) -> Self {
        Self(self.0.boxed())
    }

    fn clone_from(&mut self, source: &Self) {
        source.0.copy_into(&mut self.0);
    }
}

impl fmt::Debug for AnyDriver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.type_name())
    }
}
