//! Warnings that wait for the terminal to be given back: they would go with the alternate screen.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::output;
use crate::terminal::OnExit;

/// A list of warnings that every clone shares.
#[derive(Clone, Default)]
pub(super) struct Warnings(Arc<Mutex<Vec<String>>>);

impl Warnings {
    pub(super) fn list(&self) -> MutexGuard<'_, Vec<String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn report(&self) {
        self.list().drain(..).for_each(output::warn);
    }
}

impl OnExit for Warnings {
    fn after_exit(&self) {
        self.report();
    }
}
